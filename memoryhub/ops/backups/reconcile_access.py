"""What was erased or revoked after a backup was taken stays so when that backup overwrites the database.

The audit log says what was touched, and the database that is being replaced says how it ended up. Access is only ever
taken away here: what was granted later is lost with everything else that is newer than the backup.
"""

from django.db.models import Q

from core.accounts import tombstones
from core.accounts.events import (
    CircleDeleted,
    CircleLeft,
    CircleUnnested,
    ClearanceSet,
    EndUserErased,
    FirstAdminMade,
    PasswordSet,
    PersonDeactivated,
    PersonInvited,
    ResetLinkMade,
    StaffSet,
    TokenAdded,
    TokenRevoked,
)
from core.accounts.models import AuditEntry, Circle, Person, Token, Tombstone
from facts.events import FactRevealed, FactsErased, FactsForgotten, FactShared, MessageForgotten
from memoryhub.ops.events import BackupRestored
from sessions_app.events import SessionErased

CIRCLE_ACTIONS = [CircleLeft.action, CircleUnnested.action, CircleDeleted.action]
IDENTITY = ("username", "namespace_id", "erased_at", "created_at")
# Besides those that are acted on: a restore must not wipe the record of what staff did to somebody.
KEPT_ACTIONS = [
    *CIRCLE_ACTIONS,
    FactsErased.action,
    FactsForgotten.action,
    FactRevealed.action,
    FactShared.action,
    MessageForgotten.action,
    SessionErased.action,
    TokenAdded.action,
    TokenRevoked.action,
    BackupRestored.action,
]


class AccessChanges:
    """Made before the tables are replaced."""

    def __init__(self) -> None:
        # By time, since an earlier restore gave the entries that it kept higher ids than those that it made.
        self.entries = list(AuditEntry.objects.filter(kept()).order_by("created_at", "pk"))
        self.people = Person.objects.in_bulk()
        self.revoked = dict(Token.objects.exclude(revoked_at=None).values_list("pk", "revoked_at"))
        self.said_until = dict(Tombstone.objects.values_list("pk", "said_until"))
        self.tombstones = set(self.said_until)
        self.circles = set(Circle.objects.values_list("pk", flat=True))
        self.members = set(Circle.members.through.objects.values_list("circle", "person"))
        self.nested = set(Circle.contains.through.objects.values_list("from_circle", "to_circle"))
        self.same_people: dict[int, Person] = {}  # as restored

    def reapply(self) -> bool:
        """Returns whether the backup is of this installation. If it is not, nothing is applied to it."""
        # In a backup of another installation, the same ids mean other people.
        for person in Person.objects.filter(pk__in=list(self.people)):
            if person.created_at == self.people[person.pk].created_at:
                self.same_people[person.pk] = person
        if not self.same_people:
            return False  # Messages' ids are made from their owners', so even tombstones would hit strangers.
        known = set(AuditEntry.objects.filter(kept()).values_list("created_at", "action"))
        self.entries = [one for one in self.entries if (one.created_at, one.action) not in known]

        for token in Token.objects.filter(pk__in=list(self.revoked), revoked_at=None):
            Token.objects.filter(pk=token.pk).update(revoked_at=self.revoked[token.pk])
        self.keep_erased_end_users()
        for entry in self.entries:
            if entry.action in CIRCLE_ACTIONS:
                self.narrow_circle(entry)
            elif entry.action == TokenRevoked.action:  # An earlier restore may have taken the token's row away.
                Token.objects.filter(pk=entry.details["token"], revoked_at=None).update(revoked_at=entry.created_at)
            elif entry.person_id in self.same_people:
                self.narrow_person(self.same_people[entry.person_id], entry.action)
        tombstones.add_dated(self.said_until)
        return True

    def keep_erased_end_users(self) -> None:
        """Those who came after the backup. Their tombstones are made from their ids, so their rows must stay."""
        for entry in self.entries:
            person = self.people.get(entry.person_id or 0)
            if entry.action == EndUserErased.action and person and person.namespace_id in self.same_people:
                known = {name: getattr(person, name) for name in IDENTITY}
                if not Person.objects.filter(Q(pk=person.pk) | Q(username=person.username)).exists():
                    self.same_people[person.pk] = Person.objects.create(pk=person.pk, password="!", **known)

    def narrow_person(self, person: Person, action: str) -> None:
        latest = self.people[person.pk]
        if action == ClearanceSet.action:
            person.rank = min(person.rank, latest.rank)
            person.classes = sorted(set(person.classes) & set(latest.classes))
        elif action == StaffSet.action:
            person.is_staff &= latest.is_staff
        elif action in (PersonInvited.action, ResetLinkMade.action):
            person.link_nonce = ""
        elif action == FirstAdminMade.action:
            person.first_admin_at = latest.first_admin_at
        elif action in (PersonDeactivated.action, PasswordSet.action):
            person.is_active &= latest.is_active
            person.password = latest.password
        else:
            return
        person.save()

    def narrow_circle(self, entry: AuditEntry) -> None:
        """An entry has only a name, which several namespaces may use, or a new circle after the old one's end."""
        for circle in Circle.objects.filter(name=entry.details["circle"], created_at__lt=entry.created_at):
            if entry.action == CircleDeleted.action and circle.pk not in self.circles:
                circle.delete()
            elif entry.action == CircleLeft.action and (circle.pk, entry.person_id) not in self.members:
                circle.members.remove(*circle.members.filter(pk=entry.person_id or 0))
            elif entry.action == CircleUnnested.action:
                inner = circle.contains.filter(name=entry.details["contains"])
                circle.contains.remove(*(one for one in inner if (circle.pk, one.pk) not in self.nested))

    def keep_entries(self) -> None:
        present = {None, *self.same_people}
        for entry in self.entries:
            if entry.person_id in present:
                if entry.actor_id not in present:
                    entry.details["by"], entry.actor = self.people[entry.actor_id].username, None
                entry.pk = entry.token = None
        AuditEntry.objects.bulk_create([entry for entry in self.entries if not entry.pk], batch_size=1000)


def kept() -> Q:
    return Q(action__in=KEPT_ACTIONS) | Q(action__startswith="person.")
