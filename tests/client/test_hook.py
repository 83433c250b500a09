import json
import os
import shutil
import socket
import subprocess
import sys
import time

import pytest

from memoryhub.client import capture, wire
from tests.client.agents import MEMORYHUB, ClaudeCode, Codex, environment, injected, repository
from tests.nodes import Node
from tests.server import wait_for


@pytest.fixture
def env(account, tmp_path):
    return environment(tmp_path / "home", account.url, account.token)


@pytest.fixture
def agent(env, tmp_path):
    return ClaudeCode(env, repository(tmp_path / "shop", "git@example.com:acme/shop.git"))


def kept(tmp_path):
    return [path for path in (tmp_path / "home/.memoryhub").rglob("*") if path.is_file()]


def test_the_start_gets_the_snapshot_and_a_prompt_what_it_needs(account, agent):
    account.hub.remember("Prefers tabs to spaces", kind="preference")
    account.hub.remember("The staging database listens on port 5544")
    started = agent.start()
    assert started == {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": injected(started)}}
    assert "memory_remember" in injected(started) and "Prefers tabs" in injected(started)
    block = agent.prompt("Which port does the staging database listen on?")
    assert "5544" in block and "tabs" not in block
    assert agent.prompt("Write a limerick about zebras") == ""


def test_a_snapshot_that_was_missed_comes_with_the_next_prompt_and_once(account, agent, away):
    account.hub.remember("Prefers tabs to spaces", kind="preference")
    agent.env["MEMORYHUB_URL"] = away
    assert agent.start().keys() == {"systemMessage"}
    agent.env["MEMORYHUB_URL"] = account.url
    assert "Prefers tabs" in agent.prompt("Hello")
    assert agent.prompt("Write a limerick about zebras") == ""


def test_what_is_said_in_one_project_stays_there(account, agent, env, tmp_path):
    agent.prompt("Deploys go through the zeppelin pipeline")
    account.settle()
    clone = repository(tmp_path / "clone", "https://example.com/acme/shop")
    other = repository(tmp_path / "blög", "https://example.com/acme/blög")
    assert Codex(env, other).prompt("Which pipeline do deploys go through?") == ""
    assert "zeppelin" in Codex(env, clone).prompt("Which pipeline do deploys go through?")


def test_the_rescue_learns_from_the_turns_before_compaction(transactional_db, alice, provider, tmp_path):
    provider.default = {"facts": []}
    model = {"MEMORYHUB_LLM_BASE_URL": provider.url, "MEMORYHUB_LLM_MODEL": "scripted"}
    with Node(tmp_path / "web", **model).web() as web, Node(tmp_path / "worker", **model).worker():
        agent = Codex(environment(tmp_path / "home", web.url, alice.token), tmp_path)
        agent.said("user", "Deploys go through the zeppelin pipeline")
        agent.hook("Stop")
        assert not provider.requests
        agent.hook("PreCompact", trigger="auto")
        wait_for(lambda: "zeppelin" in json.dumps(provider.requests), 30)


def test_after_compaction_the_sessions_own_turns_are_recalled(account, agent):
    agent.start()
    agent.prompt("Deploys go through the zeppelin pipeline")
    agent.reply("Noted.")
    assert agent.prompt("Which pipeline do deploys go through?") == ""
    assert agent.hook("PreCompact", trigger="auto") == agent.hook("PostCompact", compact_summary="A chat") == {}
    wait_for(lambda: account.hub.request("GET", f"sessions/{agent.session}")["epoch"] == 1)
    assert "zeppelin" in agent.prompt("Which pipeline do our deploys go through, again?")
    # Its deadline is short, and a busy machine may miss it.
    wait_for(lambda: not agent.hook("SessionEnd") and status(account, agent) == "finished")


def status(account, agent):
    return account.hub.request("GET", f"sessions/{agent.session}")["status"]


def test_the_person_is_told_at_the_start_and_only_then(account, agent, away):
    for url, token, told in [
        (away, account.token, "does not answer"),
        (account.url, "mh_wrong", "unknown, revoked or expired"),
        (account.url, "", "no usable token"),
        ("not an address", account.token, "MEMORYHUB_URL"),
    ]:
        agent.env |= {"MEMORYHUB_URL": url, "MEMORYHUB_TOKEN": token}
        reply = agent.start()
        assert reply.keys() == {"systemMessage"} and told in reply["systemMessage"]
        assert agent.prompt(told) == ""
    agent.env |= {"MEMORYHUB_URL": account.url, "MEMORYHUB_TOKEN": account.token}
    agent.reply("Back.")
    assert account.conversation(agent.session) == agent.conversation


def test_waiting_turns_are_private_and_go_with_any_hook_of_the_same_token(account, env, away, tmp_path):
    first = Codex(env | {"MEMORYHUB_URL": away}, tmp_path, transcript=False)
    first.prompt("The launch is codenamed heron")
    assert any(b"heron" in path.read_bytes() for path in kept(tmp_path))
    assert not any(path.stat().st_mode & 0o077 for path in [*kept(tmp_path), tmp_path / "home/.memoryhub"])
    assert "`write`" in Codex(env | {"MEMORYHUB_TOKEN": account.read_token}, tmp_path).start()["systemMessage"]
    assert any(b"heron" in path.read_bytes() for path in kept(tmp_path))
    Codex(env, tmp_path).start()
    assert account.conversation(first.session) == first.conversation
    assert not any(b"heron" in path.read_bytes() for path in kept(tmp_path))


def test_waiting_turns_never_reach_another_person(server, account, env, away, tmp_path):
    first = Codex(env | {"MEMORYHUB_URL": away}, tmp_path)
    first.prompt("The launch is codenamed heron")
    token = server.new_account().token
    other = Codex(env | {"MEMORYHUB_TOKEN": token}, tmp_path)
    other.start()
    with server.client(token) as client:
        assert [session["key"] for session in client.get("/api/v1/sessions").json()["results"]] == [other.session]


def test_a_reply_whose_hook_never_ran_is_picked_up_by_the_next_session(account, agent, env, tmp_path):
    agent.prompt("Hello")
    agent.said("assistant", "Hi.")
    Codex(env, tmp_path).start()
    assert account.conversation(agent.session) == agent.conversation


def test_what_was_erased_stays_erased_when_the_transcript_is_read_again(account, agent, tmp_path):
    agent.prompt("My old address is 12 Larch Road")
    agent.reply("Noted.")
    account.erase(f"sessions/{agent.session}")
    shutil.rmtree(tmp_path / "home/.memoryhub")
    agent.start("resume")
    agent.prompt("Hello again")
    assert account.conversation(agent.session) == [("user", "Hello again")]


def test_half_written_damaged_and_rewritten_files_lose_nothing(account, agent, tmp_path):
    agent.prompt("One")
    whole = agent.transcript.read_bytes() + b"{broken\n" + json.dumps(agent.line("assistant", "Two")).encode() + b"\n"
    for content in (whole[:-20], whole, b'{"type": "mode"}\n' + whole):
        agent.transcript.write_bytes(content)
        agent.hook("Stop")
    for path in kept(tmp_path):
        path.write_text('{"sess')
    agent.prompt("One")
    agent.hook("Stop")
    assert account.conversation(agent.session) == [("user", "One"), ("assistant", "Two"), ("user", "One")]


def test_a_long_history_and_a_huge_prompt_arrive_whole(account, agent):
    for number in range(230):
        agent.said("user", f"Line {number}")
    agent.prompt("word " * 250_000 + "end")
    agent.hook("Stop")
    stored = [text for _, text in account.conversation(agent.session)]
    account.erase(f"sessions/{agent.session}")  # or the shared server's workers would embed it during later tests
    assert [*stored[:230], "".join(stored[230:])] == [text for _, text in agent.conversation]


def test_reading_goes_on_where_the_time_ran_out(tmp_path):
    agent = ClaudeCode({"HOME": tmp_path}, tmp_path)
    for _ in range(3):
        agent.said("user", "yes")
    state, hooks = {"session": agent.session, "turns": []}, 1
    capture.follow(state, str(agent.transcript))
    while not capture.catch_up(state, until=0):
        state, hooks = json.loads(json.dumps(state)), hooks + 1
    assert hooks == 6 and [turn["id"][-2:] for turn in state["turns"]] == ["-1", "-2", "-3"]


@pytest.mark.parametrize("given", [b"", b"[]", b"\xff{", b'{"hook_event_name": "Stop", "session_id": 7}', b"[" * 10**5])
def test_bad_input_is_silent_and_exits_with_0(server, tmp_path, given):
    env = environment(tmp_path, server.url, "mh_wrong")
    result = subprocess.run([*MEMORYHUB, "hook", "--no-such-option"], input=given, env=env, capture_output=True)
    assert (result.returncode, result.stdout) == (0, b"")


def test_a_silent_server_or_an_open_input_costs_only_the_deadline(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        agent = Codex(environment(tmp_path, url, "mh_any", MEMORYHUB_HOOK_DEADLINE="1"), tmp_path)
        started = time.monotonic()
        with subprocess.Popen(agent.command, env=agent.env, stdin=subprocess.PIPE) as waiting:
            assert "did not answer in time" in agent.start()["systemMessage"]
            assert agent.prompt("Hello") == ""
            assert waiting.wait(10) == 0
        assert time.monotonic() - started < 10


def test_a_spool_that_cannot_be_written_is_reported(account, agent, tmp_path):
    account.hub.remember("The staging database listens on port 5544")
    (tmp_path / "home/.memoryhub").write_text("a file is in the way")
    reply = agent.start()
    assert reply.keys() == {"systemMessage"} and ".memoryhub" in reply["systemMessage"]
    assert "kept" not in reply["systemMessage"]
    assert agent.prompt("Which port does the staging database listen on?") == ""


def test_the_hook_loads_nothing_heavy():
    code = "import sys, memoryhub.cli; from memoryhub.client import hook, capture, presence; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], env={"PATH": os.defpath}, text=True).split()
    assert not {"django", "httpx2", "mcp", "ssl", "hashlib", "http.client", "dataclasses", "argparse"}.intersection(
        loaded
    )


def test_a_proxys_chunked_answer_is_read():
    head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    assert wire.parsed(head + b'4\r\n{"a"\r\nA;x=y\r\n:\r\n123456}\r\n0\r\n\r\n') == (200, b'{"a":\r\n123456}')
    with pytest.raises(ValueError):
        wire.parsed(head + b'4\r\n{"a"\r\n')
