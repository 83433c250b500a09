from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from memoryhub.commands import ProductCommand
from memoryhub.errors import NotFound
from memoryhub.runtime import history
from memoryhub.runtime.backups import archive


class Command(ProductCommand):
    help = "Copy the whole database to a file. MemoryHub can go on serving meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with history.held_still():
            # An empty backup would hide a wrong setting until the day it is needed.
            if not history.applied():
                raise NotFound("There is nothing to back up. Check MEMORYHUB_HOME and MEMORYHUB_DATABASE_URL.")
            archive.write(file)
        self.stdout.write(f"Backed up to {file} ({file.stat().st_size:,} bytes).")
