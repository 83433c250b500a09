"""Both agents' events through the real command: overlapping, killed, and with the server away for a stretch."""

import random
import time
from uuid import uuid4

import pytest

from memoryhub.client import transcripts
from tests.client.agents import ClaudeCode, Codex, environment

TURNS = 18
KILLED, DOUBLED = 0.35, 0.3


def play(agent, turn, chance, running, lifetime):
    """Waits for no hook but those that it kills. Texts repeat, as "yes" and "Done." do."""

    def fire(name, **fields):
        process = agent.spawn(name, **fields)
        if chance.random() < KILLED:
            time.sleep(chance.uniform(0, lifetime))
            process.kill()
        running.append(process)
        if chance.random() < DOUBLED:
            running.append(agent.spawn(name, **fields))

    prompt, reply = ("yes", "Done.") if turn % 3 == 0 else (f"Question {turn} – 茶?", f"Answer {turn}.\n\nIn full.")
    agent.turn = uuid4().hex
    fire("UserPromptSubmit", prompt=prompt)
    agent.said("user", prompt)
    if turn % 4 == 0:
        agent.said("assistant", "Let me look.")
    fire("Stop", last_assistant_message=reply)
    agent.said("assistant", reply)
    if turn % 7 == 6:
        fire("PreCompact", trigger="auto")


def finish(running):
    while running:
        with running.pop() as process:
            process.stdout.read()
        assert process.returncode in (0, -9)


@pytest.mark.fault
def test_the_stored_sessions_equal_the_conversations(account, node, tmp_path):
    env = environment(tmp_path, node.start().url, account.token)
    agents, chance, running = [ClaudeCode(env, tmp_path), Codex(env, tmp_path)], random.Random(6), []
    for agent in agents:
        started = time.monotonic()
        agent.start()
    lifetime = min(time.monotonic() - started, 0.5)  # so that kills land all through a hook's work on any machine
    for turn in range(TURNS):
        for agent in agents:
            play(agent, turn, chance, running, lifetime)
        if turn == 5:
            node.stop()  # with hooks under way
        if turn % 3 == 2:
            finish(running)
        if turn == 11:
            assert all(len(account.conversation(agent.session)) < 15 for agent in agents)
            node.start()
    for agent in agents:
        agent.hook("Stop", last_assistant_message=None)
        assert account.conversation(agent.session) == agent.conversation

        with agent.transcript.open("rb") as file:
            imported = [turn.message for turn in transcripts.read(file, "file")]
        appended = account.hub.within(session=agent.session).append(*imported)
        assert (appended["accepted"], appended["duplicates"]) == (0, len(agent.conversation))


@pytest.mark.parametrize("turn_ids", [True, False])
def test_without_a_transcript_the_events_are_enough(account, away, tmp_path, turn_ids):
    agent = Codex(environment(tmp_path, away, account.token), tmp_path, transcript=False, turn_ids=turn_ids)
    for url in (away, away, account.url):
        agent.env["MEMORYHUB_URL"] = url
        agent.prompt("yes")
        agent.reply("Done.")
        agent.hook("Stop", last_assistant_message="Done.")
    assert account.conversation(agent.session) == [("user", "yes"), ("assistant", "Done.")] * 3


def test_the_command_imports_what_the_hooks_stored_as_nothing_new(server, account, tmp_path):
    agent = ClaudeCode(environment(tmp_path, account.url, account.token), tmp_path, turn_ids=False)
    for _ in range(2):
        agent.prompt("Run the tests")
        agent.reply("They pass.")
    agent.said("user", "No hook saw this")
    server.run("import", agent.transcript, "--person", account.name)
    assert account.conversation(agent.session) == agent.conversation
