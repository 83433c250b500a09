"""What sessions tell the layers above. Each is sent inside the transaction, and no receiver answers."""

from django.dispatch import Signal

# With `actor`, the locked `session` and the new `messages`.
appended = Signal()

# With the locked `session`, `after_seq`, `through_seq` and `rescue`: these messages are to be learnt from.
ready_for_extraction = Signal()

# With `actor` and the `ids` of messages that they are being shown.
messages_shown = Signal()

# With `removed`, a `copies.Removed`.
text_removed = Signal()

# With `forgetting_id`: the copies that it took are to be put back.
text_restored = Signal()

# With new `messages` and the `ids` in them of what was forgotten or erased.
copies_arrived = Signal()

# With `person_id` and `session_ids`: the person's part of these locked sessions is erased, and other people's stays.
person_withdrawn = Signal()
