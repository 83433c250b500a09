import json
import subprocess

import pytest

from memoryhub.client import keys, projects, transcripts
from memoryhub.client.transcripts import Damaged
from tests.client.agents import repository


def claude(role, content, uuid="", **more):
    return {"type": role, "sessionId": "s1", "uuid": uuid, "message": {"content": content}} | more


def event(kind, text):
    return {"type": "event_msg", "payload": {"type": kind, "message": text}}


def copy(role, text):
    content = [{"type": "input_text", "text": text}]
    return {"type": "response_item", "payload": {"type": "message", "role": role, "content": content}}


def meta(**payload):
    return {"type": "session_meta", "payload": payload}


def read(*records, **options):
    lines = [record if isinstance(record, bytes) else json.dumps(record).encode() for record in records]
    return list(transcripts.read(lines, "file", **options))


def texts(*records):
    return [turn.message["content"] for turn in read(*records)]


def test_ids_never_change_and_count_repeats():
    found = read(claude("user", "Start"), claude("assistant", "Ok"), claude("assistant", "Ok\n"))
    assert [turn.message["id"] for turn in found] == ["3c8319527101b56c-1", "81f2a7fdc4c3c0b2-1", "81f2a7fdc4c3c0b2-2"]


def test_claude_code_keeps_only_what_was_said():
    typed = {"type": "queued_command", "commandMode": "prompt", "prompt": "Also the docs"}
    blocks = [{"type": "text", "text": "<ide_opened_file>a.py</ide_opened_file>"}, {"type": "text", "text": "Fix it"}]
    assert texts(
        claude("user", blocks, "u1"),
        claude("user", blocks, "u1"),
        claude("user", "meta", isMeta=True),
        claude("user", "subagent", isSidechain=True),
        claude("user", "summary", isCompactSummary=True),
        claude("user", [{"type": "tool_result", "content": "output"}]),
        claude("user", "[Request interrupted by user]"),
        claude("user", "<local-command-stdout>Done</local-command-stdout>"),
        claude("user", "<command-name>/review</command-name>\n<command-args>a.py</command-args>"),
        claude("assistant", "Why <system-reminder>x</system-reminder> shows\n<system-reminder>y</system-reminder>"),
        {"type": "attachment", "sessionId": "s1", "attachment": typed},
        {"type": "new-kind"},
    ) == ["Fix it", "/review a.py", "Why <system-reminder>x</system-reminder> shows", "Also the docs"]


def test_codex_turns_count_once_and_instructions_not_at_all():
    assert texts(
        meta(id="c1"),
        copy("user", "Instructions of a kind that nobody has listed"),
        copy("user", "yes"),
        event("user_message", "yes"),
        copy("assistant", "Done"),
        event("agent_message", "Done"),
        copy("user", "Warning: use the patch tool"),
        copy("assistant", "Done"),
        event("agent_message", "Done"),
        event("user_message", "yes"),
    ) == ["yes", "Done", "Done", "yes"]


def test_a_codex_file_without_events_is_read_from_its_copies():
    asked = [copy("user", "<environment_context>x</environment_context>"), copy("user", "Go"), copy("assistant", "Ok")]
    assert texts(meta(id="c1"), *asked, *asked) == ["Go", "Ok", "Go", "Ok"]


def test_a_fork_is_its_own_session_and_a_subagent_is_none():
    git = {"repository_url": "git@example.com:acme/shop.git"}
    [turn] = read(meta(id="fork", git=git), meta(id="parent"), event("user_message", "Hi"))
    assert turn[:2] == ("fork", "example.com/acme/shop")
    assert not read(meta(id="c2", source={"subagent": "review"}), event("user_message", "Review this"))


def test_damage_is_reported_by_line_and_the_rest_is_read():
    good = json.dumps(claude("user", "a\x00b\ud83d", timestamp="2026-03-09T14:00:00Z")).encode()
    found = read(b"\xef\xbb\xbf" + good + b"\r\n", b"\r\n", good[:30], b"\xff", b"[1]", claude("user", 7), local=False)
    assert found[0].message["content"] == "ab\ufffd"
    assert found[0].message["at"] == "2026-03-09T14:00:00+00:00"
    assert [(type(one), one.line) for one in found[1:]] == [(Damaged, line) for line in (3, 4, 5, 6)]


@pytest.mark.parametrize("odd", [None, 1, [], {}, [[]], {"type": []}, [{"type": {}}], "x"])
def test_no_field_of_the_wrong_type_stops_the_reading(odd):
    payload = dict.fromkeys(["id", "git", "source", "cwd", "role", "content", "message", "item"], odd)
    records = [{"type": odd}, claude("user", odd, odd, sessionId=odd, cwd=odd, timestamp=odd), meta(**payload)]
    records += [{"type": "attachment", "attachment": odd}, {"type": "event_msg", "payload": odd}]
    for kind in ("user_message", "item_completed", "message", odd):
        records += [{"type": outer, "payload": payload | {"type": kind}} for outer in ("event_msg", "response_item")]
    assert read(*records, claude("user", "last"))[-1].message["content"] == "last"


def test_a_text_past_the_limit_is_split_and_whole():
    text = "漢" * 400_000
    parts = [turn.message for turn in read(claude("user", text))]
    assert "".join(part["content"] for part in parts) == text
    assert len({part["id"] for part in parts}) == len(parts) == 2


def test_any_session_id_makes_a_key():
    assert keys.session_key("019b2ea4-aaaa") == "019b2ea4-aaaa"
    assert all(keys.session_key(odd).isalnum() for odd in ("..", "a/b", "é", "x" * 300, "a\n"))


def test_a_file_from_elsewhere_is_not_looked_up_here(tmp_path):
    line = claude("user", "Hi", cwd=str(repository(tmp_path, "https://example.com/acme/shop")))
    assert read(line)[0].project == "example.com/acme/shop"
    assert read(line, local=False)[0].project == str(tmp_path)


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Acme/shop.git",
        "https://ada:p@ss@example.com/acme/shop/",
        "ssh://git@example.com:2222/acme/shop.git",
    ],
)
def test_a_remote_has_one_name_and_no_credentials(url):
    assert projects.of_remote(url) == "example.com/acme/shop"


def test_the_project_of_real_repositories(tmp_path):
    def git(*arguments):
        who = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
        subprocess.run(["git", *who, *arguments], cwd=main, env={"HOME": str(tmp_path)}, check=True)

    main, tree = tmp_path / "main", tmp_path / "tree"
    (main / "src").mkdir(parents=True)
    assert projects.of_folder(main / "src") == str(main / "src")
    git("init")
    git("commit", "--allow-empty", "-m", "First")
    git("worktree", "add", str(tree))
    assert projects.of_folder(main / "src") == projects.of_folder(tree) == str(main)
    git("remote", "add", "upstream", "https://example.com/acme/shop.git")
    assert projects.of_folder(tree) == "example.com/acme/shop"
    git("remote", "add", "origin", "git@example.com:ada/shop.git")
    assert projects.of_folder(main / "src") == projects.of_folder(tree) == "example.com/ada/shop"
