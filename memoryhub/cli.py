"""The `memoryhub` command. Each branch imports what it needs, so that one without Django does not pay for it."""

import os
import sys

from memoryhub.runtime.errors import StartError


def main() -> None:
    # Not setdefault: the variable may be left over from another project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "memoryhub.settings"
    try:
        if sys.argv[1:2] == ["serve"]:
            from memoryhub.runtime import serve

            serve.main(sys.argv[2:])
        else:
            from memoryhub.runtime import django_command

            django_command.main(sys.argv[1:])
    except StartError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
