"""Every version must migrate and read the dump of each earlier one. Mend the migrations, not the dump."""

from importlib.metadata import version
from io import StringIO

import pytest
from django.core.management import call_command

from core.accounts import people
from tests.cast import Caller, run_jobs
from tests.operations.make_dump import DUMPS, TOKEN


@pytest.mark.parametrize("name", sorted({f"{version('memoryhub')}.zip", *(path.name for path in DUMPS.glob("*.zip"))}))
def test_a_dump_is_migrated_and_read(transactional_db, name):
    call_command("restore", DUMPS / name, stdout=StringIO())
    alice, erin, helpdesk = (Caller(people.named(one), TOKEN.format(one)) for one in ("alice", "erin", "helpdesk"))
    run_jobs()

    assert alice.get("status") == {"pending_jobs": 0, "failed_jobs": 0}
    assert alice.search("which dog breed?")[0] == "I adopted a beagle puppy"
    assert alice.search("游泳")[0] == "我每周三下午去游泳馆训练"
    assert alice.search("desk")[0] == "My desk moved to floor 5"
    assert alice.search("desk", as_of="2026-02-01T00:00:00Z") == ["My desk is on floor 2"]
    assert erin.facts() == ["Builds use Bazel"]
    assert helpdesk.acting_for("customer-7").facts() == ["I prefer e-mail to calls"]
    assert alice.discover("boiler")[0] == "The boiler was serviced yesterday"
    assert alice.discover("where is the package?")[0] == "The parcel is in the shed"
    assert alice.get("sessions/chat/scratchpad")["values"] == {"step": 3}

    erased = {"id": "m1", "role": "user", "content": "My locker is number 88"}
    assert alice.say("chat", erased, "One more")["last_seq"] == 3
    assert "My locker is number 88" not in alice.discover("locker")
