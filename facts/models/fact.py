from datetime import datetime
from typing import Any, Self

from django.conf import settings
from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import Q
from django.db.models.functions import Upper
from django.utils import timezone

from core.accounts.actor import Actor
from core.accounts.labels import SHARED, Labelled, in_project, owned_or_writable, readable
from core.search.models import INDEX_COLUMNS, Indexed, search_indexes
from sessions_app.models import Message, Session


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


class QueryTime(models.Expression):
    """Our clock, read as the query is sent. A queryset that is kept must not miss what was superseded meanwhile."""

    output_field = models.DateTimeField()

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (timezone.now(),)


def ended() -> Q:
    """The opposite of `current`, spelt so that the index `fact_ending` serves it."""
    return Q(superseded_at__lte=QueryTime()) | Q(valid_until__lte=QueryTime())


def unended(moment: datetime | QueryTime) -> Q:
    return (Q(superseded_at=None) | Q(superseded_at__gt=moment)) & (Q(valid_until=None) | Q(valid_until__gt=moment))


def is_upcoming() -> Q:
    waiting = Fact.objects.live().filter(superseded_at__gt=QueryTime(), superseded_by__isnull=False)
    return Q(valid_from__gt=QueryTime(), pk__in=waiting.values("superseded_by")) & ~Q(kind=Kind.EVENT)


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
        return self.filter(unended(QueryTime()), forgetting=None)

    def live(self) -> Self:
        return self.current().filter(status=Status.ACTIVE)

    def upcoming(self) -> Self:
        """Corrections that are dated in the future. Until then, the facts that they replace still hold."""
        return self.filter(is_upcoming())

    def in_effect(self) -> Self:
        """Live, less the upcoming corrections. Plans and events are in effect whatever their date."""
        return self.live().exclude(is_upcoming())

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
        return self.with_history().filter(unended(moment), valid_from__lte=moment)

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
    superseded_at = models.DateTimeField(null=True, blank=True)  # in the future, while a correction is upcoming
    superseded_by = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="supersedes")
    # For an edit that is held as a draft: the version that was edited, which stands until this one is approved.
    edit_of = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+", db_index=False)
    # For a correction that is not active: the facts that it supersedes once it is.
    will_supersede = ArrayField(models.UUIDField(), default=list, blank=True)
    # Who wrote these words, if they came from an edit. The fact keeps its owner.
    editor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+", db_index=False
    )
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
            models.Index(fields=["superseded_at"], condition=Q(superseded_at__isnull=False), name="fact_superseded"),
            models.Index(fields=["editor"], condition=Q(editor__isnull=False), name="fact_editor"),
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
    def is_teammates_edit(self) -> bool:
        return self.editor_id not in (None, self.owner_id)

    @property
    def state(self) -> str:
        """How it ended, or else its status. So it is "active" only if the fact is live."""
        now = timezone.now()
        if self.superseded_at and self.superseded_at <= now:
            return SUPERSEDED
        return EXPIRED if self.valid_until and self.valid_until <= now else self.status

    @property
    def has_begun(self) -> bool:
        return self.valid_from <= timezone.now()

    @property
    def was_replaced_before_it_began(self) -> bool:
        return self.superseded_at is not None and self.superseded_at < self.valid_from

    @property
    def ends_at(self) -> datetime | None:
        return min(filter(None, [self.superseded_at, self.valid_until]), default=None)

    @property
    def is_current(self) -> bool:
        return self.state == self.status

    @property
    def can_undo_supersede(self) -> bool:
        return bool(self.superseded_at) and self.status == Status.ACTIVE
