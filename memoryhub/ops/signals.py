"""Turns a request to stop into SystemExit, so that the stack unwinds and what was started is stopped."""

import os
import signal
import sys
import threading
from types import FrameType


def exit_on(*numbers: int, status: int) -> None:
    """Covers SIGTERM, SIGHUP and any further `numbers`."""
    leaving = False

    def leave(number: int, frame: FrameType | None) -> None:
        nonlocal leaving
        if not leaving:  # A second signal must not cut the clean-up short.
            leaving = True
            sys.exit(status)

    def try_again(unraisable: "sys.UnraisableHookArgs") -> None:
        # Python drops an exception that is raised while a finaliser happens to be running.
        nonlocal leaving
        if unraisable.exc_type is SystemExit:
            leaving = False
            threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGTERM]).start()
        else:
            sys.__unraisablehook__(unraisable)

    sys.unraisablehook = try_again
    for number in (signal.SIGTERM, *numbers):
        signal.signal(number, leave)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As it is under nohup.
        signal.signal(signal.SIGHUP, leave)
