"""What the model is shown: a chunk of an episode and the nearest live facts, each under a small number."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import tzinfo
from itertools import zip_longest

from django.conf import settings
from django.db.models import QuerySet

from core.accounts import nesting
from core.accounts.actor import Actor
from core.accounts.labels import within
from core.search import engine
from core.search.models import INDEX_COLUMNS
from core.text.fence import quoted
from core.text.tokens import clip, estimate
from facts.models import Episode, Fact
from sessions_app.models import Message, Role, Session

MAX_KNOWN = 15
KNOWN_TOKENS = 60
LINE_TOKENS = 12
SENTENCE_END = re.compile(r"[.!?]\s|[。！？\n]")


@dataclass
class ChunkMessage:
    message: Message
    text: str  # all of it, or the part that fits


@dataclass
class EpisodeChunk:
    messages: list[ChunkMessage]
    read_seq: int  # where the episode stands once this is read
    read_characters: int


def next_chunk(episode: Episode) -> EpisodeChunk:
    """As much as one call takes. Tool output and system prompts are never part of it."""
    messages = Message.objects.filter(session=episode.session_id, seq__gt=episode.read_seq, seq__lte=episode.last_seq)
    messages = messages.spoken().unforgotten().select_related("owner").order_by("seq")
    said: list[ChunkMessage] = []
    remaining = settings.LLM_INPUT_TOKENS
    for message in messages.iterator(chunk_size=50):
        start = episode.read_characters if message.seq == episode.read_seq + 1 else 0
        text = message.content[start:]
        if estimate(text) + LINE_TOKENS <= remaining:
            said.append(ChunkMessage(message, text))
            remaining -= estimate(text) + LINE_TOKENS
        elif said:
            return EpisodeChunk(said, message.seq - 1, 0)
        else:
            part = whole_sentences(clip(text, remaining))
            return EpisodeChunk([ChunkMessage(message, part)], message.seq - 1, start + len(part))
    return EpisodeChunk(said, episode.last_seq, 0)


def whole_sentences(text: str) -> str:
    ends = [end.end() for end in SENTENCE_END.finditer(text, len(text) // 2)]
    return text[: ends[-1]] if ends else text


def seen_from(session: Session) -> QuerySet[Fact]:
    """What is learnt in a shared session is shared, so its model sees only what that session's label covers."""
    if session.circles:
        covered = within(nesting.inside(session.circles), session.rank, session.classes)
        return Fact.objects.filter(covered).for_project(session.project).live().defer(*INDEX_COLUMNS)
    return Fact.objects.visible_to(Actor(session.owner, project=session.project)).live()


def nearest(facts: QuerySet[Fact], texts: Iterable[str]) -> list[Fact]:
    """Each text's nearest fact first, then each one's second nearest, and so on."""
    rankings = [engine.search(facts, text, limit=MAX_KNOWN).hits for text in texts]
    in_turn = [hit for place in zip_longest(*rankings) for hit in place if hit]
    in_turn.sort(key=lambda hit: not hit.relevant)
    return list({hit.row.pk: hit.row for hit in in_turn}.values())[:MAX_KNOWN]


def known_facts(facts: list[Fact], zone: tzinfo) -> str:
    """Each says whose it is where that is in doubt, or one person's "I prefer" would seem to correct another's."""
    lines = []
    for number, fact in enumerate(facts, 1):
        whose = f"(about {fact.subject}) " if fact.subject else f"(from {fact.owner.name}) " if fact.circles else ""
        text = quoted(whose + clip(fact.content, KNOWN_TOKENS))
        lines.append(f"{number}. [{fact.valid_from.astimezone(zone):%Y-%m-%d}] {text}\n")
    return f"<known_facts>\n{''.join(lines)}</known_facts>\n"


def transcript(said: list[ChunkMessage]) -> str:
    lines = []
    for number, one in enumerate(said, 1):
        message = one.message
        name = message.speaker or (message.owner.name if message.circles and message.role == Role.USER else "")
        who = f"{message.role} {name}".strip()
        lines.append(f"{number}. [{message.clock_time:%Y-%m-%d}] {quoted(f'{who}: {one.text}')}\n")
    return f"<messages>\n{''.join(lines)}</messages>"
