"""How strongly an exchange points to a statement, in words and in meaning."""

from collections.abc import Callable, Collection, Iterable
from itertools import pairwise

from core.search.similarity import Similarity, is_english
from core.text.sentences import Span, clauses, sentences
from facts.evidence import cues
from facts.evidence.wording import Statement, tokens
from sessions_app.exchanges import Exchange, both_ends, text_of
from sessions_app.models import SPOKEN, Message, Passage, Role

MAX_SPLIT_CHARACTERS = 2_000  # a longer message is compared passage by passage
MAX_WORDS = 120
# The likeness of one word to the fact.
MIN_IF_TELLING, MIN_IF_SURELY_TELLING = 0.3, 0.5
WEIGHT_OF_WORDS = 0.5
BONUS_IF_STATED = 0.5
PENALTY_IF_ABOUT_OTHERS = 0.1


class Signs:
    def __init__(self, statement: Statement, similarity: Similarity) -> None:
        self.statement, self.similarity = statement, similarity

    def prepare(self, exchanges: Collection[Exchange], closely: bool = True) -> None:
        ids = [message.pk for exchange in exchanges for message in exchange.messages]
        self.similarity.load(Passage.objects.filter(message__in=ids))
        texts = (text for one in exchanges for text in (pieces(one) if closely else one.passages))
        self.similarity.prepare([self.statement.text, *texts])

    def can_judge(self, exchange: Exchange) -> bool:
        return self.can_judge_text(exchange.text)

    def can_judge_text(self, text: str) -> bool:
        return self.similarity.can_judge(text) and self.similarity.can_judge(self.statement.text)

    def likeness(self, texts: Collection[str]) -> float:
        return self.similarity.between([self.statement.text], texts)

    def meaning(self, exchange: Exchange) -> float:
        return self.likeness(pieces(exchange))

    def strength(self, exchange: Exchange) -> float:
        score = self.meaning(exchange) + WEIGHT_OF_WORDS * self.statement.coverage(exchange.text)
        if any(map(self.stated_in, exchange.messages)):
            return score + BONUS_IF_STATED
        return score - PENALTY_IF_ABOUT_OTHERS * self.is_about_others(exchange)

    def stated_in(self, message: Message) -> list[Span]:
        return self.statement.stated_in(text_of(message), message.role)

    def is_about_others(self, exchange: Exchange) -> bool:
        return self.statement.is_about_others(exchange.prompt_text)

    def is_impersonal(self, exchange: Exchange) -> bool:
        """A general question or task, such as "How long is an elephant pregnant?", for a fact about the person."""
        prompt = exchange.prompt_text
        if not self.statement.is_personal or not (cues.is_task(prompt) or prompt.endswith("?")):
            return False
        # Many other languages leave the pronoun out.
        is_own = cues.uses(cues.FIRST_PERSON, prompt) or not is_english(exchange.text)
        return not is_own and not any(map(self.stated_in, exchange.messages))

    def telling_terms(self, text: str, strictly: bool = False) -> set[str]:
        """Those of its words that by themselves are close to the fact, as "chemo" is to "has cancer"."""
        words = {}
        for token, after in pairwise([*tokens(text)[:MAX_WORDS], None]):
            if token and token.terms - self.statement.own_names:
                words[token.word] = token.terms
                if after and after.word in cues.PARTICLES:  # "laid off" tells more than "laid"
                    words[f"{token.word} {after.word}"] = token.terms
        self.similarity.prepare(words)
        limit = MIN_IF_SURELY_TELLING if strictly else MIN_IF_TELLING
        return {term for word, terms in words.items() if self.likeness([word]) >= limit for term in terms if term[1:]}

    def is_given_away_by(self, text: str, going: set[str], staying: Callable[[], set[str]]) -> bool:
        """For a title, a note or a summary, which speak of the person in any voice or in none.

        `going` are the key terms of the messages that go from its session, and `staying` those of the rest.
        """
        if any(self.statement.stated_in(text, role) for role in SPOKEN):
            return True
        said = [text[start:end] for start, end in clauses(text)] if going else []
        return any(self.is_made_from(one, going, staying) for one in said if not self.statement.is_about_others(one))

    def is_made_from(self, clause: str, going: set[str], staying: Callable[[], set[str]]) -> bool:
        terms = self.statement.terms_of(clause)
        shared = terms & (going | self.statement.terms)
        if len(shared) > max(len(terms) / 2, 1):
            return True
        can_judge = shared and self.can_judge_text(clause)
        telling = shared & (self.telling_terms(clause) if can_judge else self.statement.terms)
        return bool(telling and telling - staying())  # or it may be made from the messages that stay


def is_about_speaker(messages: Iterable[Message]) -> bool:
    pronouns = {Role.USER.value: cues.FIRST_PERSON, Role.ASSISTANT.value: cues.SECOND_PERSON}
    return any(cues.uses(pronouns[message.role], text_of(message)) for message in messages)


def pieces(exchange: Exchange) -> list[str]:
    """A fact is often one sentence of a message that is about something else."""
    texts = [text for text in map(text_of, exchange.messages) if len(text) <= MAX_SPLIT_CHARACTERS]
    return exchange.passages + both_ends([text[start:end] for text in texts for start, end in sentences(text)])
