"""Text as agents send it may hold NUL, and the half of an emoji that was cut in two."""

import re

ESCAPE = re.compile(rb"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f]\w\w))", re.I)


def mend_escapes(json_text: bytes) -> bytes:
    """The same JSON, at the same length, for a parser that refuses the escape of a lone surrogate."""
    return ESCAPE.sub(lambda match: rb"\ufffd" if match[1] else match[0], json_text)


def clean(text: str) -> str:
    """As the server does. The client has its own, since it imports nothing of the server's."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text.replace("\x00", ""))
