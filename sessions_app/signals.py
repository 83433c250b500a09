"""What sessions tell the layers above. Each is sent inside the transaction, and no receiver answers."""

from django.dispatch import Signal

# With `actor`, the locked `session` and the new `messages`.
appended = Signal()

# With the locked `session`, `after_seq`, `through_seq` and `rescue`: these messages are to be learnt from.
ready_for_extraction = Signal()

# With `removed`, a `copies.Removed`.
text_removed = Signal()

# With `person_id` and `session_ids`: the person's part of these locked sessions is erased, and other people's stays.
person_withdrawn = Signal()
