"""What an import did. It is a job's result, so it holds counts, places and reasons, and no text from a memory."""

from dataclasses import dataclass, field, fields
from typing import Any, Self

MAX_LISTED = 100


@dataclass
class Report:
    facts: int = 0
    sessions: int = 0
    messages: int = 0
    known: int = 0  # facts and messages that were here already
    forgotten: int = 0  # facts and messages left out because they were forgotten or erased here
    redacted: int = 0
    damaged: int = 0
    skipped_files: int = 0
    problems: list[str] = field(default_factory=list)  # the first damaged records and skipped files
    remarks: dict[str, int] = field(default_factory=dict)  # each with how often it applied
    refused: str = ""
    cancelled: bool = False

    done: int = 0  # bytes
    total: int = 0
    file: int = 0  # where to go on from: this file, after so many of its items
    items: int = 0

    @classmethod
    def of(cls, result: dict[str, Any]) -> Self:
        return cls(**{one.name: result[one.name] for one in fields(cls) if one.name in result})

    def damage(self, place: str, reason: str) -> None:
        self.damaged += 1
        self.list_problem(f"{place}: {reason}")

    def skip(self, name: str, reason: str) -> None:
        self.skipped_files += 1
        if self.skipped_files <= MAX_LISTED // 4:  # a folder may hold many, which must not crowd out the damage
            self.list_problem(f"{name}: {reason}")

    def list_problem(self, problem: str) -> None:
        if len(self.problems) < MAX_LISTED:
            self.problems.append(problem)

    def remark(self, text: str) -> None:
        if text in self.remarks or len(self.remarks) < MAX_LISTED:
            self.remarks[text] = self.remarks.get(text, 0) + 1

    @property
    def percent(self) -> int:
        return 100 * self.done // self.total if self.total else 0

    @property
    def unlisted(self) -> int:
        return self.damaged + self.skipped_files - len(self.problems)

    @property
    def summary(self) -> list[str]:
        added = amounts({"facts": self.facts, "sessions": self.sessions, "messages": self.messages})
        others = {
            "Already here": self.known,
            "Left out because forgotten or erased": self.forgotten,
            "Secrets redacted": self.redacted,
            "Damaged records": self.damaged,
            "Files skipped": self.skipped_files,
        }
        return [
            f"Added {added or 'nothing'}.",
            *(f"{name}: {count:,}." for name, count in others.items() if count),
            *(text if count == 1 else f"{text} ({count:,} times)" for text, count in self.remarks.items()),
        ]


def amounts(counts: dict[str, int]) -> str:
    """For example "1 fact, 2 sessions"."""
    return ", ".join(f"{count:,} {name if count > 1 else name[:-1]}" for name, count in counts.items() if count)
