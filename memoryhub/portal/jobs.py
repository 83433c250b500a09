from typing import Any

from django.contrib.sessions.backends.db import SessionStore
from django.dispatch import receiver

from memoryhub.jobs.chores import housekeeping


@receiver(housekeeping)
def drop_expired_log_ins(**kwargs: Any) -> None:
    SessionStore.clear_expired()
