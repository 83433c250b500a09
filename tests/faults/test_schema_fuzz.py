"""Schemathesis sends what the OpenAPI schema allows, and what it does not. FUZZ_EXAMPLES=100 makes it a long run."""

import os
from collections import Counter
from contextlib import suppress
from uuid import uuid4

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis.core.control import SkipTest

from tests.turns import chatter

pytestmark = pytest.mark.fuzz

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 4))
SEEDED = settings(derandomize=True, deadline=None, phases=[Phase.generate], suppress_health_check=list(HealthCheck))


def rows_to_name(api):
    """Made afresh for each operation, since some of them erase."""
    key = uuid4().hex
    api.post(f"/api/v1/sessions/{key}/messages", json={"messages": chatter(6)}).raise_for_status()
    api.post("/api/v1/circles", json={"name": "backend", "members": ["ada"]}).raise_for_status()
    fact = api.post("/api/v1/tools/memory_remember", json={"content": f"I keep bees in {key}."}).json()["created"][0]
    return {"session": key, "id": fact, "seq": 2, "name": "backend"}


@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_no_input_is_a_server_error(server, mode):
    statuses = Counter()

    def send(case):
        status = case.call(headers={"Authorization": f"Bearer {server.token}"}, timeout=30).status_code
        assert status < 500, f"{case.as_curl_command()}\n{server.log.read_text()}"
        statuses[status] += 1

    def fuzz(operation, known):
        @settings(SEEDED, max_examples=EXAMPLES)
        @given(operation.as_strategy(generation_mode=mode))
        def run(case):
            send(case)
            # Again with rows that exist, so that the body gets past the 404.
            case.headers, case.path_parameters = {}, {name: known[name] for name in case.path_parameters or {}}
            send(case)

        with suppress(Unsatisfiable, SkipTest):  # an operation may take nothing that could be wrong
            run()

    with server.client(server.token) as api:
        for operation in schemathesis.openapi.from_url(f"{server.url}/api/v1/schema").get_all_operations():
            fuzz(operation.ok(), rows_to_name(api))
    print(f"{statuses.total()} requests: {dict(statuses)}")
    assert statuses[200] > 20 and statuses[400] > 20
