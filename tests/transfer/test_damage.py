import json
import zipfile

import pytest
import zstandard

from core import limits
from memoryhub.transfer.readers import files, streams
from memoryhub.transfer.readers.items import Unfit
from tests.transfer.samples import FORMATS, chatgpt, claude, claude_code, lines, live, memory, said, take_in, zipped

MIDDLE = json.dumps(chatgpt("b", 'Zebra {"a": 1}')).encode()
HARMS = {
    "lost quote": MIDDLE.replace(b'"Zebra', b"Zebra"),
    "lost last quote": MIDDLE.replace(b'"Bees"', b'"Bees'),
    "lost brace": MIDDLE[:-1],
    "lost bracket": MIDDLE.replace(b"]", b""),
    "cut in half": MIDDLE[: len(MIDDLE) // 2],
    "not UTF-8": MIDDLE.replace(b"Zebra", b"Z\xe9bra"),
    "no object": b"42",
    "wrong type": b'{"id": "b", "mapping": "Zebra"}',
    "too deep": b'{"mapping": ' + b"[" * 5000 + b"]" * 5000 + b"}",
}


@pytest.mark.parametrize("piece", [7, streams.CHUNK_LENGTH])
@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_conversation_is_reported_with_its_place_and_the_rest_goes_in(alice, monkeypatch, harm, piece):
    monkeypatch.setattr(streams, "CHUNK_LENGTH", piece)
    first, last = (json.dumps(chatgpt(pk, text)).encode() for pk, text in [("a", "First."), ("c", "Last.")])
    report = take_in(alice, "c.json", b"[" + b",\n".join([first, HARMS[harm], last]) + b"]")
    assert said(alice) == ["First.", "Last."]
    assert report.damaged == 1 and report.problems[0].startswith("c.json, record 2 (line 2): ")
    assert "bra" not in str(report)


@pytest.mark.parametrize(("cut", "kept", "reason"), [(-1, 2, "cut short"), (-30, 1, "ends in the middle")])
def test_a_file_that_was_cut_short_gives_what_it_has(alice, cut, kept, reason):
    report = take_in(alice, "c.json", json.dumps([claude("a", "One."), claude("b", "Two.")])[:cut])
    assert report.messages == kept and report.damaged == 1 and reason in report.problems[0]


def test_a_damaged_message_memory_or_line_costs_only_itself(alice):
    conversation = claude("a", "One.", "Zebra.", "Three.")
    conversation["chat_messages"][1]["created_at"] = "Zebra"
    good = lines(*claude_code("s", "Four.", "Five.")).splitlines()
    reports = [
        take_in(alice, "c.json", [conversation]),
        take_in(alice, "s.jsonl", f'{{"Zebra\n{good[0]}\n{good[1]}\n'),
        take_in(alice, "m.json", [memory("a", ["Zebra"]), memory("b", "Six.")]),
        take_in(alice, "MEMORY.md", b"- Seven.\n- Z\xe9bra\n- " + b"Zebra " * 700),
    ]
    assert said(alice) + live(alice) == ["One.", "Three.", "Four.", "Five.", "Seven.", "Six."]
    assert [problem for report in reports for problem in report.problems] == [
        "c.json, record 1 (line 1), message 2: `created_at`: It is not an ISO 8601 time, such as 2026-03-09T14:00:00Z.",
        "s.jsonl, line 1: It is not valid JSON.",
        "m.json, record 1 (line 1): `memory`: It is not a string.",
        "MEMORY.md, line 2: It is not UTF-8. Save the file as UTF-8.",
        "MEMORY.md, line 3: A memory is 1 to 4,000 characters long.",
    ]


def test_a_record_past_the_limit_is_passed_over(alice, monkeypatch):
    monkeypatch.setattr(streams, "RECORD_BYTES", 2000)
    monkeypatch.setattr(streams, "CHUNK_LENGTH", 100)
    listed = take_in(alice, "c.json", [chatgpt("a", "x" * 9000), chatgpt("b", "One.")])
    lined = take_in(alice, "s.jsonl", lines(*claude_code("s", "x" * 9000, "Two.")))
    assert said(alice) == ["One.", "Two."]
    assert [problem.split(": ")[1] for problem in listed.problems + lined.problems] == [streams.TOO_LONG] * 2


def test_the_report_stays_short_and_a_hopeless_file_is_given_up(alice, monkeypatch):
    monkeypatch.setattr(streams, "MAX_WASTED", 200 * streams.CHUNK_LENGTH)
    report = take_in(alice, "m.json", '[{"memory": "One."},' + '{"memory": ?},' * 100_000)
    assert live(alice) == ["One."] and len(report.problems) == 100 and 100 < report.damaged < 300


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("MEMORY.md", " \n", "empty"),
        ("MEMORY.md", "- Tea.".encode("utf-16"), "save it as UTF-8"),
        ("MEMORY.md", "# Memory\n", "no message or memory"),
        ("s.jsonl", '{"type": "newer", "sessionId": "s"}\n', "no message or memory"),
        ("projects.json", '[{"uuid": "p", "name": "Hive"}]', "no conversations or memories"),
        ("a.zip", zipped({"MEMORY.md": "- Tea."})[:-10], "not a whole zip"),
        ("settings.json", '{"memory": "2g"}', "no conversations or memories"),
        ("c.json", f"```json\n{FORMATS['claude'][1]}\n```", "other text before its JSON"),
        ("s.json", json.dumps(claude_code("s", "One."), indent=1), "one JSON object a line"),
        ("MEMORY.md", "- a\n" * 250_001, "250,000 lines at most"),
        ("a.zip", zipped({"a.png": "x"}), "nothing to import"),
        ("a.zip", zipped({"MEMORY.md": "- Tea."}, zipfile.ZIP_BZIP2), "unusual method"),
        ("a.zip", zipped({"b.zip": zipped({"MEMORY.md": "- Tea."})}), "inside another archive"),
        ("a.zip", zipped({"MEMORY.md": "- Tea."}, zipfile.ZIP_STORED).replace(b"Tea", b"Pea"), "packing is damaged"),
        ("a.jsonl.zst", b"not zstandard", "packing is damaged"),
        ("e.jsonl", '{"type": "header", "format": "memoryhub", "version": 2}', "Upgrade MemoryHub"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_imported_is_refused_with_the_cause(alice, name, data, reason):
    with pytest.raises(Unfit, match=reason):
        take_in(alice, name, data)
    assert live(alice) == []


def test_a_bad_file_in_a_zip_is_skipped_by_name(alice):
    report = take_in(alice, "a.zip", zipped({"user.json": "{}", "conversations.json": FORMATS["claude"][1]}))
    assert report.messages == 2 and report.skipped_files == 1 and report.problems[0].startswith("a.zip/user.json: ")


def test_what_expands_too_far_is_refused(alice, monkeypatch):
    padded = b"\n" * (files.HARMLESS_BYTES + 1)
    with pytest.raises(Unfit, match="200 times its size"):
        take_in(alice, "a.zip", zipped({"MEMORY.md": "- Tea.", "conversations.json": padded}))
    with pytest.raises(Unfit, match="200 times its size"):
        take_in(alice, "a.jsonl.zst", zstandard.compress(FORMATS["codex"][1].encode() + padded.replace(b"\n", b" ")))
    monkeypatch.setattr(limits, "IMPORT_BYTES", 10_000)
    with pytest.raises(Unfit, match="expands to more than 2 GB"):
        take_in(alice, "a.zip", zipped({"a/MEMORY.md": "- Tea.\n" * 1000, "b/MEMORY.md": "- Tea.\n" * 1000}))
    assert live(alice) == []


def test_a_zip_of_too_many_files_is_refused(alice, monkeypatch):
    monkeypatch.setattr(files, "MAX_ZIP_DIRECTORY_BYTES", 70_000)
    with pytest.raises(Unfit, match="too many files"):
        take_in(alice, "a.zip", zipped({f"{number}.json": "" for number in range(2000)}))
