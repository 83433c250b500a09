from typing import TYPE_CHECKING, Any, ClassVar, Self
from uuid import uuid4
from zoneinfo import ZoneInfo

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone

if TYPE_CHECKING:
    from core.accounts.actor import Actor

EVERYONE = "member"
ERASED = "(erased)"  # stands where an erased name stood


class Person(AbstractBaseUser):
    # A service's end users are "<the service account's id>/<name>". No portal account's name holds a slash.
    username = models.CharField("name", max_length=230, unique=True)
    namespace = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="end_users")
    time_zone = models.CharField(max_length=64, default="UTC")
    rank = models.PositiveSmallIntegerField(default=0)
    classes = ArrayField(models.TextField(), default=list, blank=True)
    is_active = models.BooleanField("active", default=True)
    is_staff = models.BooleanField("staff", default=False)
    link_nonce = models.CharField(max_length=32, blank=True, editable=False)  # of their newest invitation or reset link
    first_admin_at = models.DateTimeField(null=True, editable=False)  # when they used a first-run link
    erased_at = models.DateTimeField(null=True, editable=False)  # set while an end user's row has no name
    created_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()
    USERNAME_FIELD = "username"

    class Meta:
        verbose_name_plural = "people"

    @property
    def name(self) -> str:
        return self.username.split("/", 1)[-1]

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def has_perm(self, perm: str, obj: Any = None) -> bool:
        return self.is_active and self.is_staff

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_active and self.is_staff


class CircleQuerySet(models.QuerySet["Circle"]):
    def visible_to(self, actor: "Actor") -> Self:
        if actor.shared_label:
            return self.filter(pk__in=actor.readable_circles & actor.shared_circles)
        if actor.is_service or actor.person.is_staff:
            return self.filter(namespace=actor.person if actor.is_service else None)
        return self.filter(pk__in=actor.readable_circles)


class Circle(models.Model):
    name = models.CharField(max_length=100)
    namespace = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    members = models.ManyToManyField(Person, related_name="circles", blank=True)
    contains = models.ManyToManyField("self", symmetrical=False, related_name="contained_in", blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = CircleQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["namespace", "name"], name="circle_name", nulls_distinct=False)]

    def __str__(self) -> str:
        return self.name

    @property
    def is_everyone(self) -> bool:
        return self.name == EVERYONE and self.namespace_id is None


class Scope(models.TextChoices):
    READ = "read"
    WRITE = "write"
    FORGET = "forget"
    ERASE = "erase"


class Token(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid4)
    person = models.ForeignKey(Person, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    is_service = models.BooleanField("service", default=False)
    scopes = ArrayField(models.TextField(choices=Scope.choices))
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name or f"token {self.id.hex[:8]}"

    @property
    def state(self) -> str:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at and self.expires_at <= timezone.now() else "active"

    @property
    def is_usable(self) -> bool:
        return self.state == "active" and self.person.is_active


class AuditEntry(models.Model):
    """Who did what to whose data. It holds ids and names, never a memory's text."""

    actor = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    token = models.ForeignKey(Token, models.SET_NULL, null=True, related_name="+", db_index=False)
    person = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="activity")
    action = models.CharField(max_length=50)
    details = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "audit log"


class Tombstone(models.Model):
    """The id or keyed digest of something forgotten or erased, so that sending it again does not bring it back."""

    id = models.UUIDField(primary_key=True)
    said_until = models.DateTimeField(null=True)  # for a digest of words: said after this, they are new
