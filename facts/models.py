from datetime import datetime, timedelta
from typing import Self
from uuid import uuid4

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import Upper
from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.labels import SHARED, Labelled, in_project, owned_or_writable, readable
from core.accounts.models import Token
from core.search.models import INDEX_COLUMNS, Indexed, search_indexes
from sessions_app.models import Message, Session

RESTORE_WINDOW = timedelta(days=7)


class Kind(models.TextChoices):
    IDENTITY = "identity"
    PREFERENCE = "preference"
    FACT = "fact"
    EVENT = "event"
    TEMPORARY = "temporary"
    ENVIRONMENT = "environment"
    CONVENTION = "convention"
    EXPERIENCE = "experience"


# They describe the person, so they follow them from project to project.
PERSONAL_KINDS = (Kind.IDENTITY, Kind.PREFERENCE)
# They are found by working, and may well differ from one project to the next.
WORK_KINDS = (Kind.ENVIRONMENT, Kind.CONVENTION, Kind.EXPERIENCE)


class Status(models.TextChoices):
    DRAFT = "draft"
    ACTIVE = "active"
    DEPRECATED = "deprecated"
    ARCHIVED = "archived"


REVIEWED = ~Q(status=Status.DRAFT)
SHARED_AND_REVIEWED = SHARED & REVIEWED  # what anyone but its owner may be shown. `Fact.is_shared` asks it of one.
SUPERSEDED, EXPIRED = "superseded", "expired"


def ended() -> Q:
    """The opposite of `current`, spelt so that the index `fact_ending` serves it."""
    return Q(superseded_at__isnull=False) | Q(valid_until__lte=timezone.now())


def after(field: str, moment: datetime) -> Q:
    return Q(**{field: None}) | Q(**{f"{field}__gt": moment})


class FactQuerySet(models.QuerySet["Fact"]):
    def visible_to(self, actor: Actor) -> Self:
        allowed = SHARED & in_project(actor.project) if actor.moderating else readable(actor)
        reviewed = Q(owner=actor.person.pk) | REVIEWED
        return self.filter(allowed, reviewed, forgetting=None).defer(*INDEX_COLUMNS)

    def viewable_by(self, actor: Actor) -> Self:
        """As `visible_to`, but a fact that is not active shows only to those who may bring it back."""
        facts = self.visible_to(actor)
        return facts if actor.moderating else facts.filter(Q(status=Status.ACTIVE) | owned_or_writable(actor))

    def shared(self) -> Self:
        return self.filter(SHARED_AND_REVIEWED)

    def current(self) -> Self:
        """Live but for its status."""
        return self.filter(after("valid_until", timezone.now()), superseded_at=None, forgetting=None)

    def live(self) -> Self:
        return self.current().filter(status=Status.ACTIVE)

    def not_live(self) -> Self:
        return self.filter(ended() | ~Q(status=Status.ACTIVE))

    def past(self) -> Self:
        """Superseded and expired versions."""
        return self.with_history().filter(ended())

    def with_history(self) -> Self:
        """Live facts, and their superseded and expired versions."""
        return self.filter(status=Status.ACTIVE, forgetting=None)

    def true_at(self, moment: datetime | None) -> Self:
        if moment is None:
            return self.live()
        unended = after("superseded_at", moment) & after("valid_until", moment)
        return self.with_history().filter(unended, valid_from__lte=moment)

    def for_project(self, project: str | None) -> Self:
        return self.filter(in_project(project))


class Fact(Indexed, Labelled):
    """One version of a statement. Its text never changes: an edit makes a new version that supersedes it."""

    TIME_FIELD = "valid_from"
    TIE_BREAKERS = ("reinforced", "valid_from")

    kind = models.CharField(max_length=12, choices=Kind.choices, default=Kind.FACT)
    status = models.CharField(max_length=12, choices=Status.choices, default=Status.ACTIVE)
    tags = ArrayField(models.TextField(), default=list, blank=True)
    subject = models.TextField(blank=True)
    project = models.TextField(blank=True)
    origin_project = models.TextField(blank=True)  # where it was said, if superseding has made it global since
    digest = models.UUIDField()  # of the text, to find an exact repeat

    created_at = models.DateTimeField(default=timezone.now)
    stated_at = models.DateTimeField()  # the source's own time, which decides what supersedes what
    valid_from = models.DateTimeField()
    valid_until = models.DateTimeField(null=True, blank=True)
    superseded_at = models.DateTimeField(null=True, blank=True)
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="supersedes")
    # For an edit that is held as a draft: the version that was edited, which stands until this one is approved.
    edit_of = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+", db_index=False)
    version = models.IntegerField(default=1)
    reinforced = models.IntegerField(default=0)

    session = models.ForeignKey(Session, models.SET_NULL, null=True, blank=True, related_name="+")
    sources = models.ManyToManyField(Message, related_name="facts", blank=True)
    forgetting = models.ForeignKey("Forgetting", models.CASCADE, null=True, blank=True, related_name="facts")

    objects = FactQuerySet.as_manager()

    class Meta(Indexed.Meta):
        indexes = [
            *search_indexes(
                "fact", "status", "forgetting", "superseded_at", "valid_from", "valid_until", "kind", "project"
            ),
            models.Index(fields=["digest"], name="fact_digest"),
            models.Index(fields=["edit_of"], condition=Q(edit_of__isnull=False), name="fact_held_edit"),
            models.Index(fields=["owner", "kind", "-created_at"], name="fact_by_kind"),
            models.Index(fields=["owner", "-created_at"], name="fact_newest"),
            models.Index(fields=["-created_at", "-id"], name="fact_recent"),
            # These three cover few rows, which recall and the portal would otherwise read all the others to find.
            models.Index(
                fields=["owner", "status"],
                condition=~Q(status="active") | Q(superseded_at__isnull=False) | Q(valid_until__isnull=False),
                name="fact_ending",
            ),
            models.Index(
                fields=["owner", "kind", "-stated_at", "id"],
                condition=Q(kind__in=["preference", "environment", "convention"]),
                name="fact_for_snapshot",
            ),
            models.Index("owner", Upper("subject"), "kind", "created_at", condition=~Q(subject=""), name="fact_about"),
            GinIndex(fields=["circles"], name="fact_circles", condition=SHARED, fastupdate=False),
        ]

    def __str__(self) -> str:
        return f"fact {self.pk}"

    @property
    def is_shared(self) -> bool:
        return bool(self.circles) and self.status != Status.DRAFT

    @property
    def state(self) -> str:
        """How it ended, or else its status. So it is "active" only if the fact is live."""
        if self.superseded_at:
            return SUPERSEDED
        return EXPIRED if self.valid_until and self.valid_until <= timezone.now() else self.status

    @property
    def is_current(self) -> bool:
        return self.state == self.status

    @property
    def can_undo_supersede(self) -> bool:
        return self.state == SUPERSEDED and self.status == Status.ACTIVE


class Episode(models.Model):
    """Something to learn from: a remembered statement, or a stretch of a session. It holds ids and no text."""

    # Derived from the owner and the client's id, if it gave one. That is what makes a resend a no-op.
    id = models.UUIDField(primary_key=True, default=uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    fact = models.ForeignKey(Fact, models.SET_NULL, null=True, related_name="+")
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="+")
    read_seq = models.IntegerField(default=0)  # the stretch starts after this, which moves on as it is read
    last_seq = models.IntegerField(default=0)
    read_characters = models.IntegerField(default=0)  # of the next message, if it is too long to read at once
    rescue = models.BooleanField(default=False)  # these messages are about to leave the agent's context
    reply = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)


class ReceiptQuerySet(models.QuerySet["Receipt"]):
    def visible_to(self, actor: Actor) -> Self:
        return self.filter(person=actor.person)


class Receipt(models.Model):
    """Which token was shown which facts, in which session, when."""

    # Written on every search, so it takes no lock on the rows that it points to.
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, db_constraint=False, db_index=False)
    token = models.ForeignKey(Token, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    session = models.ForeignKey(Session, models.DO_NOTHING, null=True, db_constraint=False, db_index=False)
    fact_ids = ArrayField(models.UUIDField())
    via = models.CharField(max_length=20)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = ReceiptQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["person", "-created_at"], name="receipt_newest")]


class ForgettingQuerySet(models.QuerySet["Forgetting"]):
    def visible_to(self, actor: Actor) -> Self:
        if actor.shared_label:
            return self.none()
        rows = self.filter(by_staff=True) if actor.moderating else self.filter(owner=actor.person)
        if actor.project is None:
            return rows
        facts = Fact.objects.filter(forgetting=OuterRef("pk"))
        messages = Message.objects.filter(in_project(actor.project, "session__project"), forgettings=OuterRef("pk"))
        newest = facts.exclude(superseded_by__forgetting=F("forgetting"))
        return rows.filter(Exists(newest.for_project(actor.project)) | (~Exists(facts) & Exists(messages)))


class Forgetting(models.Model):
    """What went in one act of forgetting, for as long as it can be restored."""

    id = models.UUIDField(primary_key=True, default=uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    by_staff = models.BooleanField(default=False)
    reason = models.TextField(blank=True)
    messages = models.ManyToManyField(Message, related_name="forgettings")
    # Versions that stay but were superseded by one that went: id -> [that one, since when, its stand-in].
    relinked = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = ForgettingQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "forgotten facts"  # the only kind of forgetting that admin shows

    @property
    def erased_at(self) -> datetime:
        return self.created_at + RESTORE_WINDOW


class Derived(models.Model):
    """Text made from facts. It is deleted when one of them is forgotten, and not served once one is not live."""

    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    fact_ids = ArrayField(models.UUIDField())
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Profile(Derived):
    """A profile that a chat model condensed. Without one, a rule picks the lines as they are asked for."""

    lines = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person"], name="profile_person")]
        indexes = [GinIndex(fields=["fact_ids"], name="profile_facts")]


class Snapshot(Derived):
    """What a session's agent is told at the start, frozen so that prompt caches keep hitting."""

    session = models.ForeignKey(Session, models.CASCADE, related_name="+", db_index=False)
    epoch = models.IntegerField()
    project = models.TextField(blank=True)
    text = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "person"], name="snapshot_session")]
        indexes = [GinIndex(fields=["fact_ids"], name="snapshot_facts")]
