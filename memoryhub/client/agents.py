"""Where Claude Code and Codex keep their settings, and the entries that MemoryHub adds to them."""

import os
import re
import shlex
import sys
from collections.abc import Callable, MutableMapping
from pathlib import Path
from typing import Any

from memoryhub.client.hook import END, EVENTS

NAME = "memoryhub"
# By full path, as an agent's PATH may lack it. -P keeps a project's own modules from being imported in place of ours.
COMMAND = [sys.executable, "-P", "-m", "memoryhub"]
OUR_HOOK = re.compile(r"""(?:(?:'[^']*'|\S+)(?: -P)? -m |\S*/)?memoryhub hook""")

Settings = MutableMapping[str, Any]
Edit = Callable[[Settings, bool], None]  # adds our entries, or with False takes them out


class Misshapen(Exception):
    pass


def files_of(agent: str) -> dict[Path, Edit]:
    if agent == "codex":
        folder = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
        return {folder / "hooks.json": edit_hooks, folder / "config.toml": server_under("mcp_servers")}
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    return {
        Path(moved or Path.home() / ".claude") / "settings.json": edit_hooks,
        Path(moved or Path.home()) / ".claude.json": server_under("mcpServers", type="stdio"),
    }


def hook_command() -> str:
    return shlex.join([*COMMAND, "hook"])


def edit_hooks(settings: Settings, adding: bool) -> None:
    events = section(settings, "hooks", {})
    for event in EVENTS:
        groups = section(events, event, [])
        ours = [(group, hook) for group in groups for hook in hooks_in(group) if is_our_hook(hook)]
        if adding and ours:
            ours.pop(0)[1]["command"] = hook_command()  # in place, so that a time-out which was changed stays
        elif adding:
            groups.append({"hooks": [{"type": "command", "command": hook_command(), "timeout": timeout(event)}]})
        for group, hook in ours:
            group["hooks"][:] = [other for other in group["hooks"] if other is not hook]
            groups[:] = [other for other in groups if other is not group or group["hooks"]]
        if not groups:
            del events[event]
    if not events:
        del settings["hooks"]


def timeout(event: str) -> int:
    """A backstop, in seconds: the hook keeps its own, shorter deadline."""
    return 1 if event == END else 10


def hooks_in(group: Any) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def is_our_hook(hook: Any) -> bool:
    return isinstance(hook, dict) and bool(OUR_HOOK.fullmatch(str(hook.get("command"))))


def is_our_server(entry: Any) -> bool:
    """Options may have been added to it."""
    arguments = entry.get("args") if isinstance(entry, dict) else None
    return isinstance(arguments, list) and arguments[: len(COMMAND)] == [*COMMAND[1:], "mcp"]


def holds_ours(value: Any) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return is_our_hook(value) or is_our_server(value) or any(map(holds_ours, inner))


def server_under(key: str, **fields: str) -> Edit:
    def edit(settings: Settings, adding: bool) -> None:
        servers = section(settings, key, {})
        entry = {"command": COMMAND[0], "args": [*COMMAND[1:], "mcp"]}
        if NAME not in servers:
            if adding:
                servers[NAME] = fields | entry
        elif not is_our_server(servers[NAME]):
            if adding:
                raise Misshapen(f"it has another MCP server named {NAME}, which needs a new name")
        elif not adding:
            del servers[NAME]
        elif servers[NAME].get("command") != entry["command"]:
            servers[NAME]["command"] = entry["command"]
        if not servers:
            del settings[key]

    return edit


def section(settings: Settings, key: str, empty: Any) -> Any:
    if key not in settings:
        settings[key] = empty
    if not isinstance(settings[key], type(empty)):
        raise Misshapen(f"its `{key}` is not {'a list' if isinstance(empty, list) else 'an object'}")
    return settings[key]
