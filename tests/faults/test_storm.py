import pytest

from tests.faults.storm import Models, serving, storm


@pytest.mark.fault
def test_kills_and_stalls_lose_nothing_and_repeat_nothing(tmp_path):
    with Models() as models, serving(tmp_path, models) as server:
        writers, _ = storm(server, models, kills=5, seed=1, stall_seconds=4)
        assert all(writer.check() >= 20 for writer in writers)
        assert sum(sum(writer.refusals.values()) for writer in writers) > 0
        assert "Crate" not in server.log.read_text()
