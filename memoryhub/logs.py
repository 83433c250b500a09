import logging
import traceback
from typing import Any


class RedactingFormatter(logging.Formatter):
    """Logs where an exception came from but not its message, in which a database or library may quote a memory."""

    def format(self, record: logging.LogRecord) -> str:
        # A path can hold a one-time link, so its route stands in for it.
        match = getattr(getattr(record, "request", None), "resolver_match", None)
        if match and record.name == "django.request" and isinstance(record.args, tuple) and record.args:
            record.args = (*record.args[:-1], f"/{match.route}")
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + f"{kind.__module__}.{kind.__qualname__}"
