from datetime import datetime, timedelta
from typing import Any, ClassVar, Self
from uuid import uuid4

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.labels import SHARED, Labelled, readable
from core.search.models import INDEX_COLUMNS, Indexed, Neighbours, search_indexes

FORGOTTEN = "[forgotten]"


class SessionQuerySet(models.QuerySet["Session"]):
    def visible_to(self, actor: Actor) -> Self:
        return self.filter(readable(actor))


class Status(models.TextChoices):
    ACTIVE = "active"
    FINISHED = "finished"
    ARCHIVED = "archived"


class Session(Labelled):
    """A conversation. Its label and project are fixed when it opens, so its messages and passages carry copies."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    # The person among whose keys this one is unique: the owner, or for a service's shared session the service.
    keyspace = models.BigIntegerField()
    key = models.CharField(max_length=200)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    project = models.TextField(blank=True)
    title = models.TextField(blank=True)
    status = models.CharField(max_length=10, choices=Status.choices, default=Status.ACTIVE)
    created_at = models.DateTimeField(default=timezone.now)
    last_message_at = models.DateTimeField(default=timezone.now)
    appended_at = models.DateTimeField(default=timezone.now)  # by our clock, unlike a message's own time
    last_seq = models.IntegerField(default=0)
    extracted_seq = models.IntegerField(default=0)  # messages up to here are in an episode, or are to be left alone

    budget_tokens = models.IntegerField(null=True)  # room for the summary and messages; compaction needs one
    context_tokens = models.BigIntegerField(default=0)  # what the summary and the messages after it take
    epoch = models.IntegerField(default=0)
    compact_through = models.IntegerField(default=0)  # a summary is wanted up to here, whatever the budget
    revision = models.IntegerField(default=0)  # counts changes of text, so that work on the old text is dropped

    model_calls = models.BigIntegerField(default=0)
    input_tokens = models.BigIntegerField(default=0)  # cached ones included
    output_tokens = models.BigIntegerField(default=0)
    cache_read_tokens = models.BigIntegerField(default=0)
    cache_write_tokens = models.BigIntegerField(default=0)

    objects = SessionQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["keyspace", "key"], name="session_key")]
        indexes = [
            GinIndex(fields=["circles"], name="session_circles", condition=SHARED, fastupdate=False),
            models.Index(fields=["appended_at"], condition=Q(last_seq__gt=models.F("extracted_seq")), name="unread"),
        ]

    @property
    def cache_hit_rate(self) -> float | None:
        return round(self.cache_read_tokens / self.input_tokens, 4) if self.input_tokens else None

    def handle_for(self, actor: Actor) -> str:
        """What the actor passes as `session` to mean this one: its key if that is theirs to use, else its id."""
        return self.key if self.keyspace in (actor.person.pk, actor.person.namespace_id) else str(self.pk)


class Role(models.TextChoices):
    USER = "user"
    ASSISTANT = "assistant"
    SYSTEM = "system"
    TOOL = "tool"


SPOKEN = [Role.USER, Role.ASSISTANT]


class MessageQuerySet(models.QuerySet["Message"]):
    def visible_to(self, actor: Actor) -> Self:
        return self.filter(readable(actor, "session__project"))

    def spoken(self) -> Self:
        """What people and the assistant said: no system prompt, tool result or bare tool call."""
        return self.filter(role__in=SPOKEN).exclude(content="", forgotten_at=None)

    def unforgotten(self) -> Self:
        return self.filter(forgotten_at=None)

    def unerased(self) -> Self:
        """Those that were never forgotten, and those that can still be restored."""
        return self.filter(Q(forgotten_at=None) | Q(withheld__isnull=False))


class Message(Labelled):
    # Derived from the session's key and the client's id, if it gave one. That is what makes a resend a no-op.
    id = models.UUIDField(primary_key=True, default=uuid4)
    client_id = models.TextField(blank=True)
    session = models.ForeignKey(Session, models.CASCADE, related_name="messages", db_index=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    seq = models.IntegerField()
    role = models.CharField(max_length=16, choices=Role.choices)
    speaker = models.TextField(blank=True)
    at = models.DateTimeField()
    utc_offset = models.SmallIntegerField(default=0, db_default=0)  # in minutes, as `at` was sent
    content = models.TextField(blank=True)
    tool_calls = models.JSONField(default=list)  # each {"id", "name", "arguments"}, the last being JSON text
    tool_call_id = models.TextField(blank=True)
    is_error = models.BooleanField(default=False)
    tokens = models.IntegerField()

    is_tool_copy = models.BooleanField(default=False)  # a call of one of our own tools, or its result
    mentions = ArrayField(models.UUIDField(), default=list)  # the ids in a tool copy
    forgotten_at = models.DateTimeField(null=True)  # set only if all of it was
    withheld = models.JSONField(null=True)  # its text, for as long as what was forgotten of it can be restored

    objects = MessageQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "seq"], name="message_seq")]
        indexes = [
            GinIndex(fields=["mentions"], condition=Q(is_tool_copy=True), name="message_mentions"),
            models.Index(fields=["owner"], condition=Q(is_tool_copy=True), name="message_tool_copies"),
        ]

    @property
    def text(self) -> str:
        return FORGOTTEN if self.forgotten_at else self.content

    @property
    def original(self) -> dict[str, Any]:
        """Its text before anything was forgotten, less what has been erased."""
        return self.withheld or {"content": self.content, "speaker": self.speaker, "tool_calls": self.tool_calls}

    @property
    def clock_time(self) -> datetime:
        """What the speaker's clock showed. For a person who has set no zone, the message's own offset tells."""
        offset = self.utc_offset if self.owner.time_zone == "UTC" else 0
        return (self.at + timedelta(minutes=offset)).astimezone(self.owner.zone)


class PassageManager(models.Manager["Passage"]):
    def visible_to(self, actor: Actor) -> models.QuerySet["Passage"]:
        return self.filter(readable(actor)).defer(*INDEX_COLUMNS)


class Passage(Indexed, Labelled):
    """The searchable form of a spoken message. A long message has several."""

    TIME_FIELD = "at"
    TIE_BREAKERS = ("at", "seq")
    NEIGHBOURS = Neighbours(group="session", position="seq", speaker="speaker", role="role")

    seq = models.IntegerField()
    role = models.CharField(max_length=16)
    speaker = models.CharField(max_length=200, blank=True, default="")
    at = models.DateTimeField()
    session = models.ForeignKey(Session, models.CASCADE, related_name="+", db_index=False)
    message = models.ForeignKey(Message, models.CASCADE, related_name="passages")
    part = models.IntegerField(default=0)
    project = models.TextField(blank=True)

    objects: ClassVar[PassageManager] = PassageManager()

    class Meta(Indexed.Meta):
        indexes = [
            *search_indexes("passage", "at", "session", "seq", "project"),
            models.Index(fields=["session", "seq"], name="passage_place"),
            GinIndex(fields=["circles"], name="passage_circles", condition=SHARED, fastupdate=False),
        ]


class Summary(models.Model):
    """Stands, in a context, for every message up to `through_seq`."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="summaries", db_index=False)
    epoch = models.IntegerField()
    through_seq = models.IntegerField()
    content = models.TextField()
    written_by = models.CharField(max_length=10)  # model, extract or agent
    rescued = models.IntegerField()  # messages that this compaction queued for extraction
    tokens_saved = models.BigIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "epoch"], name="summary_epoch")]


class Note(models.Model):
    """One key of a session's scratchpad."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="notes", db_index=False)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    key = models.CharField(max_length=200)
    value = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "key"], name="note_key")]


class Cut(models.Model):
    """What one act of forgetting hides of one message. The message shows its `withheld` text less all of its cuts."""

    forgetting_id = models.UUIDField(null=True, db_index=True)  # none in an unsaved cut that is made for good
    message = models.ForeignKey(Message, models.CASCADE, related_name="cuts")
    part = models.JSONField(default=dict)  # as `cuts.without` reads it. Empty means the whole message.


class Withheld(models.Model):
    """A title, note or agent's summary that an act of forgetting took, until that is restored or erased.

    If several acts concern it, each has a row, and it returns only when all of them are restored.
    """

    forgetting_id = models.UUIDField(db_index=True)
    session = models.ForeignKey(Session, models.CASCADE, related_name="+")
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    model = models.CharField(max_length=10)  # session, note or summary
    key = models.TextField()  # a note's key, or a summary's epoch
    fields = models.JSONField()
