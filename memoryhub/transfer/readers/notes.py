"""MEMORY.md and USER.md: entries between lines of `§`, or else Markdown bullets and paragraphs under headings."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from pathlib import PurePath
from typing import IO

from core.text.cleaning import clean
from facts.models import Kind
from memoryhub.transfer.readers.items import Damaged, ImportedMemory, Item, Options, Unfit
from memoryhub.transfer.readers.streams import NOT_UTF8, UNDECODED, as_text

MAX_BYTES, MAX_LINES = 16 * 1024**2, 250_000  # it is read whole
BULLET = re.compile(r"(?:[-*+–—−→⇒✓✔]|\d{1,3}[.)])(?:\s+|$)|[•◦▪▫‣⁃●○■□·∙・◆◇▸►➢➤]\s*")
TIGHT_BULLET = re.compile(r"-(?=[^\W\d_])(?![a-z]\b|\S*=)")  # as in "-Likes tea", but not "-5", "-v" or "-std=c11"
HEADING = re.compile(r"(#{1,6})(?:\s+(.*))?")
BOLD_LINE = re.compile(r"\*\*([^*]{1,80}[^*.!?])\*\*:?")
RULE = re.compile(r"[-*_=][-*_= ]{2,}")
TABLE_RULE = re.compile(r"\|[-:| ]+")
FENCES = ("```", "~~~")
FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n\s*+[a-z][\w-]*:.*?\n---[ \t]*(?:\n|$)", re.S)
COMMENT = re.compile(r"^[ \t]*<!--.*?-->", re.S | re.M)
# A heading that names the file, and so says nothing about what stands under it.
TITLE = re.compile(r"\b(?:memory|memories|notes|user)\b", re.I)

Line = tuple[int, str]


@dataclass
class Entry:
    line: int
    lines: list[str]
    under: list[str] = field(default_factory=list)  # the heading, and the bullets that introduce it
    indent: int = -1  # of a bullet

    @property
    def text(self) -> str:
        return "".join(self.lines).strip()


def read(stream: IO[bytes], name: str, file_time: datetime, options: Options) -> Iterator[Item]:
    text = as_text(stream).read(MAX_BYTES + 1)
    if len(text) > MAX_BYTES or text.count("\n") > MAX_LINES:
        raise Unfit(f"A memory file may be {MAX_BYTES >> 20} MB and {MAX_LINES:,} lines at most. Split it.")
    about_user = PurePath(name).name.lower().startswith("user")
    details = {"kind": Kind.PREFERENCE if about_user else Kind.FACT, "project": options.project, "stated_at": file_time}
    for entry in entries(text):
        place, content = f"line {entry.line}", ": ".join([*entry.under, entry.text])
        if UNDECODED.search(content):
            yield Damaged(place, NOT_UTF8)
        elif entry.text:
            yield ImportedMemory(place, clean(content), clean(entry.text), details=details)


def entries(text: str) -> Iterable[Entry]:
    if front := FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    before, end, after = text.rpartition("-->")  # a comment that is never closed is text
    text = COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), before + end) + after
    lines = [(number, line.rstrip().expandtabs(4)) for number, line in enumerate(text.split("\n"), 1)]
    return between_marks(lines) if any(line.strip() == "§" for _, line in lines) else Outline().read(lines)


def between_marks(lines: list[Line]) -> Iterator[Entry]:
    for is_mark, group in groupby((line for line in lines if line[1]), lambda line: line[1].strip() == "§"):
        if not is_mark:
            kept = list(group)
            yield Entry(kept[0][0], [f"{text}\n" for _, text in kept])


class Outline:
    """Each bullet, paragraph and table row is an entry. "Peanuts" means little without "Allergies" above it."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.headings: dict[int, str] = {}
        self.parents: list[Entry] = []
        self.introductions: set[int] = set()  # by line
        self.open: Entry | None = None  # what a plain line would go on with
        self.fence = ""
        self.tight = False  # whether the file's bullets go without a space

    def read(self, lines: list[Line]) -> list[Entry]:
        self.tight = not any(line.startswith("- ") for _, line in lines)
        for number, line in lines:
            self.take(number, line, line.strip())
        return [entry for entry in self.entries if entry.line not in self.introductions]

    def take(self, number: int, line: str, text: str) -> None:
        if self.fence or (text.startswith(FENCES) and text[:3] not in text[3:].lstrip("`~")):
            self.code(number, line, text)
        elif not text:
            self.open = None
        elif heading := HEADING.fullmatch(text):
            self.head(len(heading[1]), (heading[2] or "").rstrip("# "))
        elif bold := BOLD_LINE.fullmatch(line):
            self.head(7, bold[1])
        elif RULE.fullmatch(text):
            self.rule(text)
        elif text.startswith("|"):
            self.row(number, text)
        elif bullet := BULLET.match(text) or (self.tight and TIGHT_BULLET.match(line)):
            self.add(number, text[bullet.end() :], indent=len(line) - len(line.lstrip()))
        elif self.open:
            self.open.lines.append(f" {text}")
        else:
            self.add(number, text)

    def head(self, level: int, text: str) -> None:
        self.headings = {above: name for above, name in self.headings.items() if above < level}
        if text and not (level == 1 and TITLE.search(text)):
            self.headings[level] = introducing(text)
        self.parents, self.open = [], None

    def rule(self, text: str) -> None:
        """It may underline a heading, though under a sentence it is more likely meant to separate."""
        above = self.open.text if self.open and self.open.indent < 0 else ""
        if text[0] in "=-" and 0 < len(above.split()) <= 5 and above[-1] not in ".!?。" and ": " not in above:
            self.head(1 if text[0] == "=" else 2, self.entries.pop().text)
        self.parents, self.open = [], None

    def row(self, number: int, text: str) -> None:
        if not TABLE_RULE.fullmatch(text):
            self.add(number, text.strip("| "), indent=0)
            self.open = None
        elif self.parents:  # the row above names the columns
            self.parents[-1].indent = -1
            self.parents[-1].lines.append(":")

    def code(self, number: int, line: str, text: str) -> None:
        """A block belongs to the entry above it."""
        if not self.parents:
            self.add(number, "")
        if text:
            self.parents[-1].lines.append(f"\n{line}")
        self.fence = text[:3] if not self.fence else "" if text.startswith(self.fence) else self.fence
        self.open = None

    def add(self, number: int, text: str, indent: int = -1) -> None:
        while self.parents and self.parents[-1].indent >= indent:
            self.parents.pop()
        leading = [parent for parent in self.parents[-6:] if introduces(parent)]
        self.introductions.update(parent.line for parent in leading if text)
        under = [*self.headings.values(), *(introducing(parent.text) for parent in leading)]
        self.open = Entry(number, [text], under, indent)
        self.entries.append(self.open)
        self.parents.append(self.open)


def introduces(parent: Entry) -> bool:
    """Whether it is there to name what follows, as "Allergies:" is, or a bullet of a word or two above others."""
    if len(parent.lines) > 3 or sum(map(len, parent.lines)) > 200:
        return False
    text = parent.text.rstrip("*_")
    return text.endswith((":", "：")) or (parent.indent >= 0 and 0 < len(text.split()) <= 2 and text[-1].isalnum())


def introducing(text: str) -> str:
    return text[:200].strip("*_ ").rstrip(":：*_ ")
