"""The export format, as docs/transfer.md describes it. A new field keeps the version; a changed meaning raises it."""

FORMAT = "memoryhub"
VERSION = 1
