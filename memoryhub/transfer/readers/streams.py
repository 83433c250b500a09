"""Cuts a stream into records in bounded memory, and finds the next one after a damaged one."""

import io
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import IO, Any

from memoryhub.transfer.readers.items import Damaged

RECORD_BYTES = 32 * 1024**2
TOO_LONG = f"It is past the limit of {RECORD_BYTES >> 20} MB for one record."
NOT_UTF8 = "It is not UTF-8. Save the file as UTF-8."
UNDECODED = re.compile("[\udc80-\udcff]")

CHUNK_LENGTH = 256 * 1024
# Each failed attempt costs time in proportion to the text in hand. This bounds their sum to a few seconds.
MAX_WASTED = 4 * 10**9
FILLER = re.compile(r"[\s,]*")
OBJECT_START = re.compile(r'\{\s*"')
DECODER = json.JSONDecoder(strict=False)


def as_text(stream: IO[bytes]) -> IO[str]:
    """Bytes that are not UTF-8 come out as UNDECODED, and spoil only their own record."""
    return io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")


def lines(stream: IO[bytes]) -> Iterator[bytes | None]:
    """None stands for a line that is past the limit."""
    text = as_text(stream)
    while line := text.readline(RECORD_BYTES):
        whole = len(line) < RECORD_BYTES or line.endswith("\n")
        while not whole and line and not line.endswith("\n"):
            line = text.readline(CHUNK_LENGTH)
        yield line.encode(errors="surrogateescape") if whole else None


@dataclass
class Failure:
    reason: str
    reach: int  # how many characters were read before it


class Window:
    """The part of a text that is in hand, and a position in it."""

    def __init__(self, source: IO[str]) -> None:
        self.source = source
        self.text, self.at, self.line, self.passed = "", 0, 1, 0

    def move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.passed += to - self.at
        self.at = to

    def extend(self) -> bool:
        buffered = len(self.text) - self.at
        more = self.source.read(max(CHUNK_LENGTH, min(buffered, RECORD_BYTES - buffered)))
        if more:
            self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)

    def next_character(self) -> str:
        """The next that is neither white space nor a comma. Empty at the end."""
        while True:
            filler = FILLER.match(self.text, self.at)
            self.move(filler.end() if filler else self.at)
            if self.at < len(self.text) or not self.extend():
                return self.text[self.at : self.at + 1]

    def find_object(self) -> bool:
        while not (found := OBJECT_START.search(self.text, self.at)):
            self.move(max(self.at, len(self.text) - 1024))
            if not self.extend():
                return False
        self.move(found.start())
        return True

    def decode(self) -> tuple[Any, int] | Failure:
        """The value at the position, and where it ends."""
        while True:
            try:
                return DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                buffered = len(self.text) - self.at
                if error.pos < len(self.text) - 16 and not error.msg.startswith("Unterminated"):
                    return Failure("It is not valid JSON.", error.pos - self.at)
            except (ValueError, RecursionError):
                return Failure("It is nested too deep, or holds too long a number.", 0)
            if buffered >= RECORD_BYTES:
                return Failure(TOO_LONG, buffered)
            if not self.extend():
                return Failure("The file ends in the middle of it.", buffered)


def objects(stream: IO[bytes], start: int, keys: Collection[str]) -> Iterator[tuple[str, Any] | Damaged]:
    """The values of the list that opens before character `start`, or with 0 the file's values, each with its place.

    A streaming parser stops for good at the first fault. This looks on for the next object with one of `keys`.
    """
    window, number, wasted, damaged_until = Window(as_text(stream)), 0, 0, 0
    while len(window.text) < start and window.extend():
        pass
    window.move(start)
    in_step, unclosed = True, start > 0
    while window.next_character() if in_step else window.find_object():
        if window.text[window.at] == "]":
            in_step = unclosed = False
            continue
        place = f"record {number + 1} (line {window.line})"
        decoded = window.decode()
        if isinstance(decoded, Failure):
            read = window.text[window.at : window.at + decoded.reach]
            if in_step or (window.passed >= damaged_until and any(f'"{key}"' in read for key in keys)):
                number, damaged_until = number + 1, window.passed + decoded.reach
                yield Damaged(place, decoded.reason)
            if (wasted := wasted + max(CHUNK_LENGTH, len(window.text))) > MAX_WASTED:
                yield Damaged(place, "The file is too damaged to read on from here.")
                return
            in_step = unclosed = False
            window.move(window.at + 1)
            continue
        value, end = decoded
        if in_step or not value.keys().isdisjoint(keys):
            in_step, number = True, number + 1
            yield Damaged(place, NOT_UTF8) if UNDECODED.search(window.text, window.at, end) else (place, value)
        window.move(end)
    if unclosed:
        yield Damaged(f"line {window.line}", "The file ends before its list does. It may have been cut short.")
