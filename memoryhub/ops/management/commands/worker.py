import gc
import logging
import os
from multiprocessing import Event
from typing import Any

from django.core.management import call_command
from django.core.management.base import BaseCommand
from django_q import cluster
from django_q.conf import Conf
from django_q.queues import Queue

from core.providers.embedder import load_before_forking

logger = logging.getLogger(__name__)


class Sentinel(cluster.Sentinel):  # type: ignore[misc]
    """A process that is killed while it waits on django-q2's queues takes their lock with it, and stalls the rest.

    django-q2 would replace that process alone. This replaces the queues too, and everything that uses them.
    """

    def reincarnate(self, process: Any) -> None:
        killed = (process.exitcode or 0) < 0
        mid_task = process in self.pool and process.timer.value > 0
        if mid_task or not killed:
            super().reincarnate(process)
            return
        logger.warning("A worker process was killed; starting the cluster again.")
        for member in [*self.pool, self.monitor, self.pusher]:
            member.kill()
            member.join()
        self.pool.clear()  # In place, since the caller is looping over it.
        self.task_queue, self.result_queue, self.event_out = Queue(maxsize=Conf.QUEUE_LIMIT), Queue(), Event()
        self.spawn_cluster()


class Command(BaseCommand):
    help = "Run the background workers alone."

    def handle(self, *args: Any, **options: Any) -> None:
        os.nice(5)  # On a shared machine, someone who is waiting for a reply goes first.
        cluster.Sentinel = Sentinel  # django-q2 has no setting for it.
        load_before_forking()
        gc.freeze()  # Otherwise each fork's collector writes to, and so copies, the memory that they share.
        call_command("qcluster")
