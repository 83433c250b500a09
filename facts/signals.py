from django.dispatch import Signal

# With the locked `person_id`, inside the transaction: all that they own is to be erased.
person_erased = Signal()
