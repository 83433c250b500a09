import sys
from typing import Any

from core.commands import ProductCommand
from memoryhub.ops import doctor, signals


class Command(ProductCommand):
    help = "Check the database, extensions, locale, workers and models, and say how to mend each."

    def handle(self, *args: Any, **options: Any) -> None:
        signals.exit_on(status=1)
        failed = False
        for verdict, name, sentence in doctor.examine():
            self.stdout.write(f"{verdict:8}{name:12}{sentence}")
            failed |= verdict == doctor.FAILED
        if failed:
            sys.exit(1)
