"""The main fields of the server's replies. `/api/v1/docs` lists them all."""

from typing import NotRequired, TypedDict


class Fact(TypedDict):
    id: str
    content: str
    kind: str
    circles: list[str]


class Remembered(TypedDict):
    created: list[str]
    superseded: list[str]
    reinforced: list[str]
    related: list[Fact]
    status: str
    redacted: int
    notice: NotRequired[str]


class Hit(TypedDict):
    session: str
    seq: int
    role: str
    content: str
    at: str


class Appended(TypedDict):
    accepted: int
    duplicates: int
    last_seq: int
    redacted: int


class Recalled(TypedDict):
    snapshot: str
    text: str
    degraded: list[str]
