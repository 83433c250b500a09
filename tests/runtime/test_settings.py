import re
import runpy
from pathlib import Path

import pytest

from core.errors import StartError
from tests.runtime.test_commands import refusal
from tests.server import Server

ROOT = Path(__file__).parents[2]


def settings_with(monkeypatch, name, value):
    monkeypatch.setenv(f"MEMORYHUB_{name}", value)
    return runpy.run_path(str(ROOT / "memoryhub/settings.py"))


@pytest.mark.parametrize(
    "name, value",
    [
        *[("WORKERS", value) for value in ("abc", "2.5", "-1", "100000")],
        *[("LLM_TIMEOUT", value) for value in ("2m", "0", "nan", "inf")],
        ("LLM_INPUT_TOKENS", "8"),
        ("RECALL_DEADLINE", "-1"),
        ("EMBEDDING_THRESHOLD", "35"),
        ("SEARCH_FULL_SCAN", "2,000"),
        ("SEARCH_WEIGHTS", "{date: 2}"),
        ("LLM_BASE_URL", "localhost:11434/v1"),
        ("EMBEDDING_BASE_URL", "http://ada:hunter2@localhost:port/v1"),
        *[("PUBLIC_URL", value) for value in ("memory.example.com", "https://example.com/memory", "https://[")],
    ],
)
def test_a_wrong_value_is_refused_by_name(monkeypatch, name, value):
    with pytest.raises(StartError, match=f"^MEMORYHUB_{name} must") as refused:
        settings_with(monkeypatch, name, value)
    assert "hunter2" not in str(refused.value)


def test_the_public_url_is_secure_in_any_case_of_letters(monkeypatch):
    found = settings_with(monkeypatch, "PUBLIC_URL", " HTTPS://Memory.Example.com:8443/ ")
    assert found["CSRF_TRUSTED_ORIGINS"] == ["https://memory.example.com:8443"]
    assert found["SESSION_COOKIE_SECURE"] and found["SECURE_SSL_REDIRECT"]


@pytest.mark.parametrize(
    "command, name", [("serve --port=0", "WORKERS"), ("doctor", "WORKERS"), ("web --port=0", "EMBEDDING_POOLING")]
)
def test_a_command_says_so_in_one_sentence(tmp_path, command, name):
    server = Server(tmp_path, **{f"MEMORYHUB_{name}": "abc"})
    assert refusal(server, *command.split()).startswith(f"MEMORYHUB_{name} must")


def test_the_manual_lists_every_setting():
    names = set(re.findall(r'environment\.\w+\("(\w+)"', (ROOT / "memoryhub/settings.py").read_text()))
    manual = "".join((ROOT / f"docs/{page}.md").read_text() for page in ("settings", "search"))
    assert "WORKERS" in names
    assert {name for name in names if f"`MEMORYHUB_{name}`" not in manual} == set()
