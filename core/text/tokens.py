"""A token count without a tokenizer, since every vendor has its own. It errs high, so that budgets hold."""

from bisect import bisect_right

# What each byte of UTF-8 adds, in sixteenths of a token. A character beyond ASCII is charged at its first byte.
COSTS = [
    (range(0x00, 0x80), 12),  # punctuation and line breaks
    (b" ", 3),
    (b"abcdefghijklmnopqrstuvwxyz", 3),
    (b"ABCDEFGHIJKLMNOPQRSTUVWXYZ", 9),
    (b"0123456789", 16),
    (range(0xC2, 0xD0), 20),  # accented Latin, which also splits its word
    (b"\xce\xcf", 10),  # Greek
    (range(0xD0, 0xD5), 7),  # Cyrillic
    (range(0xD5, 0xE0), 10),  # Hebrew, Arabic
    (b"\xe0", 12),  # the scripts of India, Thai
    (range(0xE1, 0xF0), 18),  # symbols, Chinese, Japanese, Korean
    (range(0xF0, 0xF8), 44),  # emoji
]
WEIGHTS = bytes(next((cost for group, cost in reversed(COSTS) if byte in group), 0) for byte in range(256))


def estimate(text: str) -> int:
    """Never falls as text grows at its end, which `clip` relies on."""
    data = text.encode(errors="surrogatepass")
    return -(-sum(data.translate(WEIGHTS)) // 16)


def clip(text: str, tokens: int) -> str:
    """The longest prefix whose estimate is at most `tokens`."""
    text = text[: max(0, tokens) * 16]  # No character is free, so nothing longer can fit.
    return text[: bisect_right(range(1, len(text) + 1), tokens, key=lambda end: estimate(text[:end]))]
