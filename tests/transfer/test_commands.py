import pytest
from django.core.management import CommandError, call_command

from core import limits
from facts.models import Fact
from memoryhub.transfer import export
from tests.transfer.samples import FORMATS, TALK, live, records, said, zipped


def test_a_folder_is_imported_with_each_projects_notes(alice, tmp_path, capsys):
    for name, data in {
        "hive/s1.jsonl": FORMATS["claude-code"][1].encode(),
        "hive/memory/MEMORY.md": b"- Run make first.",
        "hive/README.md": b"- Not a memory.",
        "notes.zip": zipped({"USER.md": "Likes tea."}),
        "broken\x1b.zip": b"PK",
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    call_command("import", str(tmp_path), person="alice")
    out, err = capsys.readouterr()
    assert out == "Added 2 facts, 1 session, 2 messages.\nFiles skipped: 1.\n"
    assert err == "broken?.zip: It is not a whole zip file. Download it again.\n"
    assert dict(Fact.objects.values_list("content", "project")) == {
        "Run make first.": "/no/such/hive",
        "Likes tea.": "",
    }
    assert said(alice) == list(TALK) and alice.person.activity.latest("pk").details["messages"] == 2


def test_a_terminal_gets_a_progress_bar(alice, tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    (tmp_path / "MEMORY.md").write_text("- Tea.")
    call_command("import", str(tmp_path / "MEMORY.md"), person="alice")
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "person", "reason"),
    [
        ("none.json", "alice", "no such file"),
        ("huge.json", "alice", "2 GB at most"),
        ("bad.json", "alice", "No record could be read"),
        ("folder", "alice", "nothing to import"),
        ("bad.json", "nobody", "nobody called"),
    ],
)
def test_a_refusal_is_one_sentence(alice, tmp_path, name, person, reason):
    (tmp_path / "folder").mkdir()
    (tmp_path / "bad.json").write_text('[{"memory": 7}]')
    with (tmp_path / "huge.json").open("wb") as sparse:
        sparse.truncate(limits.IMPORT_BYTES + 1)
    with pytest.raises(CommandError, match=reason):
        call_command("import", str(tmp_path / name), person=person)


def test_an_export_is_private_and_takes_its_style_from_its_name(alice, bob, tmp_path):
    alice.remember("Likes tea.")
    for name in ("all.jsonl", "facts.md"):
        call_command("export", person="alice", output=str(tmp_path / name))
    assert {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()} == {
        "all.jsonl": 0o600,
        "facts.md": 0o600,
    }
    assert "\n- Likes tea. " in (tmp_path / "facts.md").read_text()
    assert len(records((tmp_path / "all.jsonl").read_text(), "fact")) == 1
    call_command("import", str(tmp_path / "all.jsonl"), person="bob")
    assert live(bob) == ["Likes tea."]


def test_a_failed_export_leaves_the_earlier_one(alice, tmp_path, monkeypatch):
    def full(actor):
        raise OSError(28, "No space left on device")

    (earlier := tmp_path / "all.jsonl").write_text("earlier")
    monkeypatch.setattr(export, "facts", full)
    with pytest.raises(CommandError, match=r"Cannot write .* No space"):
        call_command("export", person="alice", output=str(earlier))
    assert list(tmp_path.iterdir()) == [earlier] and earlier.read_text() == "earlier"
