"""Turn text into the terms that keywords match on. Stored text and queries go through the same steps."""

import unicodedata
from itertools import pairwise

import regex
from Stemmer import Stemmer

from core.search.common_words import STOP_WORDS

# Raise this with any change to the terms of a text: rows of another version are indexed again.
VERSION = 1
# A passage's terms also have markers: its speaker's name, a question, a mention of time. No word gives these.
SPEAKER, ASKS, TELLS_TIME = "@", "?", "~"
MAX_TERM_LENGTH = 64

_CJK = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_CJK}{_UNSPACED}\p{{Hangul}}]]"
_WORD = regex.compile(
    rf"(?P<spaced>{_LETTER}+(?:[-_./:@']{_LETTER}+)*(?:(?:\+\+|#)(?![a-z]))?)"
    rf"|(?P<cjk>[{_CJK}]+)|(?P<hangul>\p{{Hangul}}+)|(?P<unspaced>[[{_UNSPACED}]--\p{{P}}]+)"
    r"|(?P<emoji>\p{Extended_Pictographic})",
    regex.VERSION1,
)
_PARTS = regex.compile(r"\d+|[^-_./:@\d]+")
_CONTRACTION = regex.compile(r"'(?:s|d|m|ll|re|ve)$")
# Accents, Hebrew and Arabic vowel points, and invisible characters. In other scripts, marks are part of the spelling.
_OPTIONAL_MARKS = regex.compile(r"[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u00ad\u200c\u200d\ufe0f]")
_PLAIN_LETTERS = str.maketrans("øłđı’", "oldi'")
_KOREAN_ENDING = regex.compile(
    r"(?:(?:에서|에게|한테|으로|부터|까지|처럼|보다|이랑|하고|[에로와과랑])[은는도만의]?|[은는이가을를의도만]|입니다|이에요|예요|이야|이다)$"
)
# A word's language is unknown, but its script often settles which stemmer can help.
_STEMMERS = {"CYRILLIC": "russian", "GREEK": "greek", "ARABIC": "arabic", "DEVANAGARI": "hindi"}


def terms(text: str) -> list[str]:
    return [term for word in words(text) for term in word]


def words(text: str) -> list[list[str]]:
    """The terms of each word, or of each run of a script that has no spaces. Stop words are left out."""
    english = Stemmer("english", 0)  # not thread-safe, and its cache would hold people's words
    found = []
    for chunk in fold(text).split():
        plain = chunk.strip('.,!?;:"()*')
        if plain in STOP_WORDS:
            continue
        if plain.isascii() and plain.isalpha():  # most words, and several times as fast
            found.append([english.stemWord(plain)[:MAX_TERM_LENGTH]])
        else:
            each = (_by_script(match[0], match.lastgroup, english) for match in _WORD.finditer(chunk))
            found += [[term[:MAX_TERM_LENGTH] for term in word] for word in each if word]
    return found


def _by_script(word: str, script: str | None, english: Stemmer) -> list[str]:
    if script == "spaced":
        return _spaced(word, english)
    if script == "cjk":
        return _cjk(word)
    return _hangul(word) if script == "hangul" else _bigrams(regex.findall(r"\X", word))


def fold(text: str) -> str:
    """Drop the differences of case, width and accents."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", text)).translate(_PLAIN_LETTERS)


def _spaced(word: str, english: Stemmer) -> list[str]:
    if word in STOP_WORDS:
        return []
    if word.isalpha():
        return [_stem(word, english)]
    parts = _PARTS.findall(_CONTRACTION.sub("", word))
    # An identifier also counts whole, however it is punctuated: QX-4471, qx_4471 and QX4471 are the same.
    whole = [_stem("".join(parts), english)] if len(parts) > 1 else []
    return whole + [_stem(piece, english) for part in parts for piece in part.split("'") if piece not in STOP_WORDS]


def _stem(word: str, english: Stemmer) -> str:
    language = None if word.isascii() else _STEMMERS.get(unicodedata.name(word[0], "").partition(" ")[0])
    return (Stemmer(language, 0) if language else english).stemWord(word) or word


def _cjk(run: str) -> list[str]:
    # One ideograph can be a word (猫); one kana cannot.
    return _bigrams(list(run)) + (regex.findall(r"\p{Han}", run) if len(run) > 1 else [])


def _hangul(word: str) -> list[str]:
    # Bigrams see through a particle, except after a word of one syllable (집에서).
    short = len(word) > 1 and _KOREAN_ENDING.fullmatch(word, 1)
    return _bigrams(list(word)) + ([word[0]] if short else [])


def _bigrams(letters: list[str]) -> list[str]:
    return [first + second for first, second in pairwise(letters)] or letters
