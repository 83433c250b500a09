from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from core.commands import ProductCommand
from memoryhub.ops.evaluation import cases, scoring

COUNTED = {
    "recall": "needed facts were injected",
    "precision": "lines of turn blocks were needed",
    "faithfulness": "injected lines trace to a live fact",
    "silence": "off-topic prompts got no turn block",
    "answers": "of the model's answers were right",
}


class Command(ProductCommand):
    help = "Score recall on a file of cases, with this installation's settings. Nothing is left in the database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, default=cases.SHIPPED, help="by default, the shipped cases")
        parser.add_argument("--faults", action="store_true", help="list what went wrong")

    def handle(self, *args: Any, file: Path, faults: bool, **options: Any) -> None:
        for name, score in scoring.evaluate(cases.read(file)).items():
            if score.total:
                share = score.good / score.total
                self.stdout.write(f"{name:<13}{share:>5.0%}  {score.good} of {score.total} {COUNTED[name]}")
            for fault in score.faults if faults else []:
                self.stdout.write(f"    {fault}")
