"""What a text's words alone show about a statement. Sharing words with it is far from stating it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import regex

from core.search.common_words import WEAK_CHARACTERS, WEAK_WORDS
from core.search.terms import fold, terms
from core.text.sentences import Span, clauses
from facts.evidence import cues
from sessions_app.models import Role

STEM_LENGTH = 6  # letters: most languages are not stemmed, and "diabetic" is to match "diabetes"
MAX_LEAD = 5  # words between a sentence's subject and the first key term
NARRATION = frozenset(terms(" ".join(cues.NARRATORS)))
UNINFORMATIVE = NARRATION | WEAK_WORDS | WEAK_CHARACTERS | {"000"}

_TOKENS = regex.compile(r"[\p{L}\p{N}\p{M}]+(?:[-_./:@',][\p{L}\p{N}]+)*(?:\+\+|#)?|[,:()]")
_ELISION = regex.compile(r"\b[ld]'")  # as in l'utilisateur
_FIRST_CLAIM = regex.compile(r",(?! but )\s|;| (?:and|who|which) ")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]")
_UNSPACED_NARRATOR = regex.compile(r"^(?:用户|ユーザー|사용자|我|私|나|저)[はがの的는가의]?|\W+$")
_UNSPACED_SUBJECT = regex.compile(r"(?:用户|ユーザー|사용자|[我私僕你나저])[はがの的는가의]?\s?$")
_SPECIFIC = regex.compile(r"(?<=[\w,] )\p{Lu}\w+|\d+|(?<=\w[-_/.])\w+")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_DATE = regex.compile(rf"\b(?:(?:\d\d? )?{_MONTH}(?: \d\d?\b)?|20\d\d(?:-\d\d-\d\d)?)\b")
_HIRAGANA = regex.compile(r"\p{Hiragana}+")


def key_terms(text: str) -> set[str]:
    return {stem(term) for term in terms(text) if term not in UNINFORMATIVE and not _HIRAGANA.fullmatch(term)}


def names(text: str, topic: str) -> bool:
    """Whether it has all of the topic's words. Whole stems are compared: an internship is not the internet."""
    wanted = set(terms(topic)) - UNINFORMATIVE
    return bool(wanted) and wanted <= set(terms(text))


def specifics(text: str) -> set[str]:
    """The key terms of its names, numbers and identifiers. Dates are left out, since agents work those out."""
    return key_terms(" ".join(_SPECIFIC.findall(_DATE.sub("", text))))


def stem(term: str) -> str:
    if term.isdigit():  # 145000 is 145k, and $145,000
        return term.removesuffix("000") or term
    return term[:STEM_LENGTH] if term.isalpha() else term


@dataclass
class Token:
    word: str
    terms: set[str]  # none for a small word or a mark


def tokens(text: str) -> list[Token]:
    return [
        Token(word, set() if is_small(word) else key_terms(word))
        for word in _TOKENS.findall(_ELISION.sub("", fold(text)))
    ]


def is_small(word: str) -> bool:
    groups = (cues.FILLERS, cues.FIRST_PERSON, cues.SECOND_PERSON, cues.THIRD_PERSON)
    return cues.is_negation(word) or any(word in group for group in groups)


class Statement:
    """A fact's text, taken apart once to be looked for in many messages. `owner_names` stand for the person."""

    def __init__(self, text: str, owner_names: Iterable[str] = ()) -> None:
        self.text = text
        self.subjects = {*cues.NARRATORS, *(fold(name) for name in owner_names)}
        self.own_names = key_terms(" ".join(owner_names))
        self.terms = self.terms_of(text)
        opening = [token.word.removesuffix("'s") for token in tokens(text)[:2]]
        # Agents also leave the subject out, as in "Has diabetes".
        self.is_personal = bool(
            (self.subjects | cues.FIRST_PERSON - {"we", "our"}).intersection(opening)
            or regex.match(
                r"(?:用户|ユーザー|사용자|我|私)|(?:Has|Is|Lives|Works|Prefers|(?:Dis)?[Ll]ikes|Takes|Wears|Owns)\b",
                text,
            )
        )
        self.specifics = specifics(text) - self.own_names
        self.numbers = {term for term in self.specifics if term.isdigit()}
        first = _FIRST_CLAIM.split(text)[0]
        # "User's mother" is no claim, though a comma follows it in "User's mother, Ilse, has dementia".
        is_claim = self.is_personal and not regex.search(r"['’]s(?: \w+){1,2}$", first)
        self.claims = list(dict.fromkeys([text, first] if is_claim else [text]))

    def terms_of(self, text: str) -> set[str]:
        said = tokens(_UNSPACED_NARRATOR.sub("", text))
        return {term for token in said for term in token.terms} - self.own_names

    def coverage(self, text: str) -> float:
        return len(self.terms & key_terms(text)) / len(self.terms) if self.terms else float(self.text in text)

    def search_terms(self) -> list[list[str]]:
        """For each claim, terms that the index has for any passage that states it."""
        found = [{term for term in terms(claim) if stem(term) in self.terms} for claim in self.claims]
        return [sorted(some) for some in found if some]

    def is_same_as(self, text: str) -> bool:
        """The same key terms in the same order, whoever narrates: "I keep bees" and "The user keeps bees"."""
        mine, theirs = tokens(self.text), tokens(text)
        one, two = ([kept for token in said if (kept := token.terms - self.own_names)] for said in (mine, theirs))
        words, others = ([token.word for token in said] for said in (mine, theirs))
        is_same = bool(one) and one == two and agrees(words, set(others), False) and agrees(others, set(words), False)
        return is_same or fold(text).split() == fold(self.text).split()

    def is_about_others(self, text: str) -> bool:
        return any(who not in fold(self.text) and who not in self.subjects for who in cues.other_people(text))

    def stated_in(self, text: str, role: str = Role.USER) -> list[Span]:
        """The clauses that plainly state it, as "since I live in Berlin" does and "live music in Berlin" does not."""
        if self.terms.isdisjoint(key_terms(text)):
            return []
        text = cues.without_quotes(text) if self.is_personal and self.text == cues.without_quotes(self.text) else text
        if len(clauses(self.text)) > 1 and (start := text.find(self.text)) >= 0:
            return [(start, start + len(self.text))]
        pronouns = cues.SECOND_PERSON if role == Role.ASSISTANT else cues.FIRST_PERSON
        found = clauses(text)
        return [(a, b) for a, b in found if any(self.states(claim, text[a:b], pronouns) for claim in self.claims)]

    def states(self, claim: str, clause: str, pronouns: Collection[str]) -> bool:
        wanted, is_question = self.terms_of(claim), clause.rstrip("\"'*) ").endswith(("?", "？"))
        if not wanted or not wanted <= key_terms(clause) | self.own_names:
            return False
        if _UNSPACED.search(claim):
            before, said_it, _ = clause.partition(_UNSPACED_NARRATOR.sub("", claim))
            is_own = not self.is_personal or bool(_UNSPACED_SUBJECT.search(before))
            return bool(said_it) and is_own and not is_question
        if not self.is_personal and (is_question or len(wanted) < 2):
            return False
        said, own = tokens(clause), {token.word for token in tokens(claim)}
        for first, last in windows(said, wanted):
            start = self.subject_before(said, first, pronouns) if self.is_personal else max(first - 1, 0)
            runs_on = last + 1 < len(said) and said[last + 1].terms - self.terms  # "I am a diabetes nurse"
            if not self.is_personal and not in_order(said[first : last + 1], tokens(claim)):  # who reports to whom?
                continue
            if start is None or runs_on or (start and said[start - 1].word in cues.QUESTION_OPENERS - own):
                continue
            if not self.has_same_form(said[start : last + 1], claim):
                continue
            if agrees([token.word for token in said[max(start - 1, 0) : last + 1]], own, start > 0):
                return True
        return False

    def has_same_form(self, said: list[Token], claim: str) -> bool:
        """ "My consultation" has the stem of "is a consultant", and "I'm a Cancer" the key term of "has cancer"."""
        own = {token.word for token in tokens(claim)}
        forms = {base_form(word) for word in own}
        if any(
            token.terms & self.terms and token.word.isalpha() and base_form(token.word) not in forms for token in said
        ):
            return False
        words = {token.word for token in said}
        has_it = bool(own & cues.HAVING) or any(word.endswith("'s") or word in cues.POSSESSIVES for word in own)
        if not self.is_personal or "diagnosed" in words:
            return True
        if said[0].word in cues.POSSESSIVES:
            return has_it
        return not any(words & verbs and not own & verbs for verbs in (cues.BEING, cues.HAVING))

    def subject_before(self, said: list[Token], first: int, pronouns: Collection[str]) -> int | None:
        for place in range(first - 1, max(first - MAX_LEAD - 1, -1), -1):
            word = said[place].word
            if (word in pronouns and word != "me") or word.removesuffix("'s") in self.subjects:
                return place
            if said[place].terms or word in cues.THIRD_PERSON or not word[0].isalpha():
                break
        return None


def base_form(word: str) -> str:
    return regex.sub(r"(?:es|s|e|t)$", "", word)  # lives and live; wohnt and wohne


def windows(said: list[Token], wanted: set[str]) -> Iterator[tuple[int, int]]:
    """Stretches that hold all the wanted terms, with few other words among them."""
    for first in (place for place, token in enumerate(said) if token.terms & wanted):
        missing, others = set(wanted), 0
        for last in range(first, len(said)):
            others += bool(said[last].terms) and not said[last].terms & wanted
            missing -= said[last].terms
            if others > len(wanted) // 4:
                break
            if not missing:
                yield first, last
                break


def in_order(said: list[Token], claim: list[Token]) -> bool:
    rest = iter(said)
    return all(any(token.terms & wanted.terms for token in rest) for wanted in claim if wanted.terms)


def agrees(words: list[str], own: set[str], has_word_before: bool) -> bool:
    """Whether the small words and the tense leave the claim as it is. `own` are the claim's words."""
    inside = set(words[has_word_before:]) - own
    is_past = any(word.endswith("ed") and word not in cues.FILLERS for word in inside)
    same_sign = any(map(cues.is_negation, words[has_word_before:])) == any(map(cues.is_negation, own))
    is_hedged = bool(cues.HEDGES & set(words) - own)
    return same_sign and not is_past and not is_hedged and cues.PREPOSITIONS.isdisjoint(inside)
