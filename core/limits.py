"""The stated limits. Input past one is refused, by name, before any work is done on it."""

FACT_CHARACTERS = 4_000
MESSAGE_BYTES = 1024**2
BATCH_MESSAGES = 1_000
BODY_BYTES = 16 * 1024**2
IMPORT_BYTES = 2 * 1024**3
JSON_DEPTH = 32
JSON_VALUES = 1_000_000
REQUESTS_PER_SECOND = 1_000
RESULTS = 100
RANK = 1_000
