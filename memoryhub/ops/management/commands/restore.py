from argparse import ArgumentParser
from datetime import datetime
from pathlib import Path
from typing import Any

from core.accounts.models import Tombstone
from core.commands import ProductCommand
from memoryhub.ops.backups.archive import has_other_key
from memoryhub.ops.backups.restoring import restore

OTHER_KEY = (
    "The backup was made under another secret key. Until this installation has that key, what was erased can come back "
    "in a forked session, or for an erased end user. Copy `secret-key` from the old home, or set MEMORYHUB_SECRET_KEY."
)


class Command(ProductCommand):
    help = "Load a backup into this installation."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--overwrite",
            "--force",
            action="store_true",
            help="replace the data that is here; what was erased or revoked since the backup stays so",
        )

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        taken_at = datetime.fromisoformat(restore(file, overwrite=overwrite).taken_at)
        self.stdout.write(f"Restored the backup of {taken_at:%Y-%m-%d %H:%M} UTC.")
        if has_other_key(file) and Tombstone.objects.exists():
            self.stdout.write(OTHER_KEY)
