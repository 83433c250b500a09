"""Claude Code's and Codex's transcripts, through the hooks' own reader, so that both give a turn the same id."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePath
from typing import IO

from core.errors import Invalid
from core.text.secrets import redact
from memoryhub.client import transcripts
from memoryhub.transfer.readers import streams
from memoryhub.transfer.readers.items import ROW, Conversation, Damaged, Item, Options
from sessions_app.shapes import read_message

MAX_BATCH_WEIGHT = 100 * ROW


def read(stream: IO[bytes], name: str, file_time: datetime, options: Options) -> Iterator[Item]:
    stem = PurePath(name).name.removesuffix(".zst").removesuffix(".jsonl")
    reader = transcripts.Reader(stem, local=options.local, project=options.project)
    batch: Conversation | None = None
    at, weight = file_time, 0
    for number, line in enumerate(streams.lines(stream), 1):
        place = f"line {number}"
        try:
            if line is None:
                raise transcripts.Unreadable(streams.TOO_LONG)
            turns = [(turn, read_message(turn.message, "message")) for turn in reader.line(line)]
        except (transcripts.Unreadable, Invalid) as error:
            yield Damaged(place, str(error))
            continue
        for turn, message in turns:
            if batch and (batch.key != turn.session or weight > MAX_BATCH_WEIGHT):
                yield batch
                batch, weight = None, 0
            batch = batch or Conversation(place, turn.session, [], project=redact(turn.project)[0][:500])
            at = message.at = message.at or at
            batch.messages.append(message)
            weight += ROW + len(turn.message["content"])
    if batch:
        yield batch
