from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from core.commands import ProductCommand
from core.errors import NotFound
from memoryhub.ops import history
from memoryhub.ops.backups import archive


class Command(ProductCommand):
    help = "Copy the whole database to a file. MemoryHub can go on serving meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with history.migration_lock():
            # An empty backup would hide a wrong setting until the day it is needed.
            if not history.applied():
                raise NotFound("There is nothing to back up. Check MEMORYHUB_HOME and MEMORYHUB_DATABASE_URL.")
            archive.write(file)
        self.stdout.write(f"Backed up to {file} ({file.stat().st_size:,} bytes).")
