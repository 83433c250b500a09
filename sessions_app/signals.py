"""How sessions reach the layer above. Each is sent inside the transaction, with the session locked."""

from django.dispatch import Signal

# With `actor`, `session` and the new `messages`.
appended = Signal()

# With `session`.
finished = Signal()

# With `session` and `through_seq`: messages up to there are about to leave the agent's context.
# A receiver returns how many of them it queued to be learnt from.
compacting = Signal()
