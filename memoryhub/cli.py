"""The `memoryhub` command. Each branch imports what it needs, so that one without Django does not pay for it."""

import os
import sys

# These run beside an agent, where there may be no installation, and PYTHONPATH may hold another project's `core`.
CLIENT_COMMANDS = ("connect", "hook", "mcp")


def main() -> None:
    command = sys.argv[1] if sys.argv[1:] else "help"
    try:
        if command in CLIENT_COMMANDS:
            run_client(command, sys.argv[2:])
        else:
            run_server(command, sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(130)


def run_client(command: str, arguments: list[str]) -> None:
    if command == "hook":
        from memoryhub.client import hook

        hook.main(arguments)
    elif command == "connect":
        from memoryhub.client import connect

        connect.main(arguments)
    else:
        from memoryhub.client import stdio

        stdio.main(arguments)


def run_server(command: str, arguments: list[str]) -> None:
    from core.errors import StartError

    # Not setdefault: the variable may be left over from another project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "memoryhub.settings"
    try:
        if command == "serve":
            from memoryhub.ops import serve

            serve.main(arguments)
        else:
            from memoryhub.ops import django_command

            django_command.main(sys.argv[1:])
            if command in ("help", "-h", "--help") and not arguments:
                print("\n    ".join(["\n[agents]", *CLIENT_COMMANDS]))
    except StartError as error:
        sys.exit(str(error))
