import json
import subprocess
import tomllib

import pytest

from tests.client.agents import MEMORYHUB, ClaudeCode, environment

THEIR_HOOK = {"matcher": "", "hooks": [{"type": "command", "command": "notify-send memoryhub hook"}]}
SETTINGS = json.dumps({"model": "é", "hooks": {"Stop": [THEIR_HOOK], "PreCompact": []}}, indent=4)
THEIRS = {
    "claude-code": {
        ".claude/settings.json": "\ufeff" + SETTINGS.replace("\n", "\r\n"),
        ".claude.json": '{"numStartups": 3, "mcpServers": {"other": {"command": "x"}}}',
    },
    "codex": {
        ".codex/hooks.json": SETTINGS,
        ".codex/config.toml": '# Mine\nmodel = "o9"  # the best\n\n[mcp_servers.other]\ncommand = "x"\n\n[ui]\nx = 1\n',
    },
}
both = pytest.mark.parametrize("agent", THEIRS)


@pytest.fixture
def connect(account, tmp_path):
    def run(*arguments, fails="", **changed):
        env = environment(tmp_path, account.url, account.token) | changed
        command = [*MEMORYHUB, "connect", *arguments]
        result = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert result.returncode == bool(fails) and fails in result.stderr, result.stderr
        assert account.token not in result.stdout + result.stderr and "Traceback" not in result.stderr
        return result.stdout

    return run


def put(home, contents):
    for name, text in contents.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)


def everything(home):
    return {str(path.relative_to(home)): path.read_bytes().decode() for path in home.rglob("*") if path.is_file()}


def servers(path):
    text = path.read_text()
    return tomllib.loads(text)["mcp_servers"] if path.suffix == ".toml" else json.loads(text)["mcpServers"]


@both
def test_it_keeps_what_is_there_runs_twice_and_undoes_itself(account, connect, tmp_path, agent):
    put(tmp_path, THEIRS[agent])
    hooks_file, servers_file = (tmp_path / name for name in THEIRS[agent])
    connect(agent)
    settings = json.loads(hooks_file.read_text())
    assert settings["model"] == "é" and settings["hooks"]["Stop"][0] == THEIR_HOOK and len(settings["hooks"]) == 6
    assert servers(servers_file).keys() == {"other", "memoryhub"}
    assert agent != "codex" or servers_file.read_text().startswith('# Mine\nmodel = "o9"  # the best\n')

    once = everything(tmp_path)
    assert [name for name, text in once.items() if account.token in text] == [".memoryhub/connection.json"]
    assert (tmp_path / ".memoryhub/connection.json").stat().st_mode & 0o777 == 0o600
    connect(agent, MEMORYHUB_TOKEN="")
    assert everything(tmp_path) == once
    for _ in range(2):
        connect(agent, "--undo")
        assert everything(tmp_path) == THEIRS[agent]


def test_the_installed_hook_runs_on_the_saved_token_in_any_project(account, connect, tmp_path, monkeypatch):
    connect("claude-code")
    put(tmp_path, {"project/json.py": "raise SystemExit(2)"})
    monkeypatch.chdir(tmp_path / "project")
    agent = ClaudeCode(environment(tmp_path, account.url), tmp_path / "project")
    [group] = json.loads((tmp_path / ".claude/settings.json").read_text())["hooks"]["UserPromptSubmit"]
    agent.command = ["sh", "-c", group["hooks"][0]["command"]]
    agent.prompt("Hello")
    assert account.conversation(agent.session) == [("user", "Hello")]

    agent.env["MEMORYHUB_URL"] = account.url.replace("127.0.0.1", "localhost")
    assert "no usable token" in agent.start()["systemMessage"]


def test_undo_keeps_later_changes_and_the_token_while_an_agent_needs_it(connect, tmp_path):
    connect("claude-code")
    connect("codex")
    config = tmp_path / ".codex/config.toml"
    config.write_text(config.read_text() + '\n[mcp_servers.later]\ncommand = "y"\n')
    connect("codex", "--undo")
    assert everything(tmp_path).keys() >= {".memoryhub/connection.json"}
    connect("claude-code", "--undo")
    assert everything(tmp_path).keys() == {".codex/config.toml"} and servers(config) == {"later": {"command": "y"}}


def test_a_linked_file_stays_linked_and_a_moved_python_is_followed(connect, tmp_path):
    old = {"type": "command", "command": "'/old place/python' -P -m memoryhub hook", "timeout": 20}
    put(tmp_path, {"dotfiles/settings.json": json.dumps({"hooks": {"Stop": [{"hooks": [old, old]}]}})})
    target, link = tmp_path / "dotfiles/settings.json", tmp_path / "moved/settings.json"
    target.chmod(0o644)
    link.parent.mkdir()
    link.symlink_to(target)
    connect("claude-code", CLAUDE_CONFIG_DIR=str(link.parent))
    [[hook]] = [group["hooks"] for group in json.loads(target.read_text())["hooks"]["Stop"]]
    assert hook["timeout"] == 20 and "old place" not in hook["command"]
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o644


@pytest.mark.parametrize(
    "toml",
    [
        'mcp_servers = { other = { command = "x" } }\n',
        'mcp_servers.other.command = "x"\nmodel = "o9"',
        "a = 1\r\n[b]\r\n",
    ],
)
def test_every_way_of_writing_toml_survives(connect, tmp_path, toml):
    put(tmp_path, {".codex/config.toml": toml})
    connect("codex")
    after = tomllib.loads((tmp_path / ".codex/config.toml").read_text())
    assert after["mcp_servers"].pop("memoryhub")["args"][-1] == "mcp"
    assert after == {"mcp_servers": {}} | tomllib.loads(toml)


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        ("claude-code", ".claude.json", '{"a": 1,}'),
        ("claude-code", ".claude/settings.json", '{"hooks": {"Stop": {}}}'),
        ("claude-code", ".claude.json", '{"mcpServers": {"memoryhub": {"url": "https://example.com"}}}'),
        ("codex", ".codex/config.toml", "model = "),
    ],
)
def test_a_file_that_cannot_be_edited_is_named_and_nothing_changes(connect, tmp_path, agent, name, text):
    put(tmp_path, {name: text})
    connect(agent, fails=name)
    assert everything(tmp_path) == {name: text}


def test_nothing_changes_unless_the_round_trip_works(account, connect, away, tmp_path):
    connect("codex", fails="does not answer", MEMORYHUB_URL=away)
    connect("codex", fails="unknown, revoked or expired", MEMORYHUB_TOKEN="mh_wrong")
    connect("codex", fails="no usable token", MEMORYHUB_TOKEN="")
    connect("codex", fails="service token", MEMORYHUB_TOKEN=account.service_token)
    connect("codex", fails="/mcp", MEMORYHUB_URL=f"{account.url}/mcp")
    assert everything(tmp_path) == {}


@pytest.mark.parametrize("undone", [False, True])
def test_waiting_turns_follow_a_renewed_token_but_not_another_persons(server, account, connect, away, tmp_path, undone):
    connect("codex", MEMORYHUB_TOKEN=account.read_token)
    agent = ClaudeCode(environment(tmp_path, away), tmp_path)
    agent.prompt("The launch is codenamed heron")
    if undone:
        assert "never sent" in connect("codex", "--undo")
    other = server.new_account()
    with other.hub:
        connect("codex", MEMORYHUB_TOKEN=other.token)
        ClaudeCode(environment(tmp_path, account.url), tmp_path).start()
        assert agent.session not in json.dumps(other.hub.request("GET", "sessions"))
    connect("codex")
    ClaudeCode(environment(tmp_path, account.url), tmp_path).start()
    assert account.conversation(agent.session) == agent.conversation


def test_a_variable_that_would_override_what_was_saved_is_named(account, tmp_path):
    env = environment(tmp_path, account.url + "/", account.read_token)
    command = [*MEMORYHUB, "connect", "codex", "--token", account.token]
    warned = subprocess.run(command, env=env, capture_output=True, text=True, check=True).stderr
    assert "MEMORYHUB_TOKEN is set" in warned and "MEMORYHUB_URL" not in warned
