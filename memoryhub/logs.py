import logging
import traceback
from typing import Any


class Discreet(logging.Formatter):
    """Logs where an exception came from but not its message, in which a database or library may quote a memory."""

    def formatException(self, ei: Any) -> str:
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + f"{kind.__module__}.{kind.__qualname__}"
