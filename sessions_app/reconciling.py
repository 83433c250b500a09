"""What forgetting took from sessions in place, to be taken again when a backup has replaced their rows."""

from collections.abc import Collection
from uuid import UUID

from core.accounts import tombstones
from core.accounts.models import Tombstone
from sessions_app import cuts, message_erasure, resends, scratchpad, summary_copies, withholding
from sessions_app.models import FORGOTTEN, Cut, Message, Note, Session, Withheld


class Taken:
    """Made before the tables are replaced."""

    def __init__(self) -> None:
        stored = Message.objects.unerased().filter(pk__in=Tombstone.objects.values("pk"))
        # Of these, some sentences were erased.
        self.trimmed = {one.pk: one.original for one in stored if cuts.has_gaps(one.original["content"])}
        self.cuts = list(Cut.objects.filter(message__in=self.trimmed))
        self.withheld = list(Withheld.objects.all())
        self.titles = set(Session.objects.exclude(title="").values_list("pk", "title"))
        self.epochs = dict(Session.objects.filter(epoch__gt=0).values_list("pk", "epoch"))
        self.summaries = set(summary_copies.by_agents().values_list("session", "epoch"))
        self.notes = set(Note.objects.values_list("session", "key"))
        self.scrubbed = set(Note.objects.filter(value=FORGOTTEN).values_list("session", "key"))

    def take_copies(self) -> None:
        for session in Session.objects.exclude(title="").iterator():
            if (session.pk, session.title) not in self.titles and not resends.allowed_title(session, session.title):
                Session.objects.filter(pk=session.pk).update(title="")
        for note in Note.objects.defer("value").iterator():
            if (place := (note.session_id, note.key)) in self.scrubbed:
                Note.objects.filter(pk=note.pk).update(value=FORGOTTEN)
            elif place not in self.notes and tombstones.tombstoned([scratchpad.key_digest(note)]):
                note.delete()
        # Nothing but forgetting removes a summary from a session that stays.
        for session_id, epoch, seq in list(summary_copies.by_agents().values_list("session", "epoch", "through_seq")):
            if epoch <= self.epochs.get(session_id, 0) and (session_id, epoch) not in self.summaries:
                summary_copies.withhold_from(session_id, seq, None)

    def take_the_rest(self, forgetting_ids: Collection[UUID]) -> None:
        """The forgettings that wait are back by now."""
        epochs = dict(
            Session.objects.filter(pk__in=[row.session_id for row in self.withheld]).values_list("pk", "epoch")
        )
        for row in self.withheld:
            is_newer = row.model == "summary" and int(row.key) > epochs.get(row.session_id, 0)
            if row.forgetting_id in forgetting_ids and row.session_id in epochs and not is_newer:
                withholding.withhold_too(row.forgetting_id, [row])
        message_erasure.overwrite(self.trimmed, [cut for cut in self.cuts if cut.forgetting_id in forgetting_ids])
