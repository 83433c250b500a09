"""The `memoryhub` command. Each branch imports what it needs, so that one without Django does not pay for it."""

import os
import sys

from memoryhub.runtime.errors import StartError

# These run beside an agent, where there may be no installation.
CLIENT_COMMANDS = {"connect": "connect", "hook": "hook", "mcp": "stdio"}


def main() -> None:
    # Not setdefault: the variable may be left over from another project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "memoryhub.settings"
    command = sys.argv[1] if sys.argv[1:] else "help"
    try:
        if command in CLIENT_COMMANDS:
            __import__(f"memoryhub.client.{CLIENT_COMMANDS[command]}", fromlist=["main"]).main(sys.argv[2:])
        elif command == "serve":
            from memoryhub.runtime import serve

            serve.main(sys.argv[2:])
        else:
            from memoryhub.runtime import django_command

            django_command.main(sys.argv[1:])
            if command in ("help", "-h", "--help") and not sys.argv[2:]:
                print("\n    ".join(["\n[agents]", *CLIENT_COMMANDS]))
    except StartError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
