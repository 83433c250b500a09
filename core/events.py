"""A write says what it did by emitting an event. The activity log and live updates both follow from events.

An event holds ids and names, never a memory's text. To hear one class of event and its subclasses:

    @receiver(emitted, sender=FactEvent)
    def hear(event: FactEvent, **kwargs: Any) -> None: ...
"""

from django.dispatch import Signal

emitted = Signal()


class Event:
    pass


def emit(event: Event) -> None:
    """Receivers run at once, inside the write's transaction."""
    for kind in type(event).__mro__:
        if issubclass(kind, Event):
            emitted.send(kind, event=event)
