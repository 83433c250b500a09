"""`memoryhub connect`: gives Claude Code or Codex the hooks and the MCP server, or takes them out again."""

import argparse
import getpass
import os
import subprocess
import sys
from contextlib import suppress

from memoryhub.client import agents, files, spool, wire
from memoryhub.client.connection import DEFAULT_URL, Connection, saved_at
from memoryhub.client.errors import MemoryHubError, Refused, Unavailable
from memoryhub.client.settings_file import Change, is_connected

AGENTS = {"claude-code": "Claude Code", "codex": "Codex"}
NEXT = {
    "claude-code": "Start Claude Code anew, and it remembers.",
    "codex": "Start Codex anew and trust the new hooks under /hooks: until then, it skips them.",
}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("memoryhub connect", description="Give a coding agent this memory.")
    parser.add_argument("agent", choices=AGENTS)
    parser.add_argument("--url", help=f"the server (default: MEMORYHUB_URL, the one saved before, or {DEFAULT_URL})")
    parser.add_argument("--token", help="a personal token (default: MEMORYHUB_TOKEN, the one saved before, or ask)")
    parser.add_argument("--undo", action="store_true", help="take out what was added")
    options = parser.parse_args(arguments)
    try:
        if options.undo:
            undo(options.agent)
        else:
            connect(options.agent, Connection(options.url, options.token))
    except (MemoryHubError, OSError) as error:
        sys.exit(str(error))


def connect(agent: str, connection: Connection) -> None:
    if not connection.token and sys.stdin.isatty():
        with suppress(EOFError):
            connection.token = getpass.getpass("Token (`memoryhub token add NAME` makes one): ").strip()
    person = check_server(connection)
    check_command()
    # Read only now, since a running agent writes to these files too.
    changes = [Change(path, edit, True) for path, edit in agents.files_of(agent).items()]
    connection.save(person)
    print(f"{connection.url} answers and takes the token of {person}, which is kept in {saved_at()}.")
    for name, saved in (("MEMORYHUB_URL", connection.url), ("MEMORYHUB_TOKEN", connection.token)):
        if os.environ.get(name, "").strip().rstrip("/") not in ("", saved):
            print(f"{name} is set to another value, which the hooks would use. Unset it.", file=sys.stderr)
    for change in changes:
        print(f"{'Updated' if change.apply() else 'Already set up:'} {change.path}")
    print(f"{NEXT[agent]}\nTo undo this: memoryhub connect {agent} --undo")


def check_server(connection: Connection) -> str:
    """A round trip by the hook's own route, which stores nothing. Returns whose the token is."""
    try:
        wire.call(connection, "POST", "recall", {"query": ""})
        offered = [tool["name"] for tool in wire.call(connection, "GET", "tools")["mcp"]]
        person: str = wire.call(connection, "GET", "me")["name"]
    except KeyError:
        raise MemoryHubError(f"Another program than MemoryHub answers at {connection.url}. Pass --url.") from None
    except Unavailable as error:
        raise MemoryHubError(f"{error} Start `memoryhub serve`, or pass --url. Nothing was changed.") from None
    except Refused as refusal:
        trouble = str(refusal)
        if refusal.field == "Memoryhub-Person":
            trouble = "This is a service token, and a coding agent needs a personal one."
        elif refusal.status == 404:
            trouble = f"There is no MemoryHub at {connection.url}. Give the server's address, without a route."
        raise MemoryHubError(f"{trouble} Nothing was changed.") from None
    if "memory_remember" not in offered:
        print("This token lacks the `write` scope: the agent will recall, but store nothing.", file=sys.stderr)
    return person


def check_command() -> None:
    """An agent starts the hook from any folder, and without this shell's PYTHONPATH."""
    bare = {"HOME": str(files.folder().parent)}
    result = subprocess.run([*agents.COMMAND, "hook", "--help"], env=bare, cwd="/", capture_output=True, check=False)
    if b"usage: memoryhub hook" not in result.stdout:
        raise MemoryHubError(f"`{agents.hook_command()}` does not start. Install MemoryHub for that Python.")


def undo(agent: str) -> None:
    for change in [Change(path, edit, False) for path, edit in agents.files_of(agent).items()]:
        print(f"{'Took MemoryHub out of' if change.apply() else 'Nothing to take out of'} {change.path}")
    paths = [path for other in AGENTS for path in agents.files_of(other)]
    if not any(map(is_connected, paths)) and saved_at().exists():
        saved_at().unlink()
        print("Removed the saved token. It stays valid until it is revoked.")
    if spool.listed("waiting"):
        print(f"Turns that were never sent are in {spool.folder()}. They go out if the same person connects again.")
