"""Which other exchanges of a session go on about a fact that was said there."""

from collections.abc import Iterator

from facts.evidence import cues
from facts.evidence.signs import SHORT_ANSWER, Signs, is_about_speaker
from facts.evidence.wording import key_terms
from sessions_app.exchanges import Exchange, passages_of, text_of

# Likenesses, as `Similarity.between` gives them. The first two are to the fact and to the exchange before, added up.
MIN_IF_CONTINUING = 0.28
MIN_IF_NEXT = 0.4
MIN_IF_NAMED = 0.28
MIN_IF_LATER = 0.45
MIN_IF_EARLIER = 0.55
# A reply that is this close to the fact, and so much closer than the message that it answers, draws on the fact.
MIN_IN_REPLY, MIN_GAIN = 0.38, 0.15


def carrying_on(signs: Signs, source: Exchange, session: list[Exchange]) -> Iterator[Exchange]:
    """`session` holds the exchanges around the source, in order."""
    earlier = [one for one in session if one.first_seq < source.first_seq]
    yield from (one for one in earlier if is_about_it(signs, one, MIN_IF_EARLIER, set()))
    if not (later := [one for one in session if one.first_seq > source.first_seq]):
        return
    # A word that was in use before the fact came up, such as the project's name, gives nothing away.
    telling = telling_terms(signs, source) - {term for one in earlier for term in key_terms(one.text)}
    previous: Exchange | None = source
    for one in later:
        goes = (previous and follows(signs, one, previous, telling)) or is_about_it(signs, one, MIN_IF_LATER, telling)
        previous = one if goes else None
        if goes:
            yield one


def telling_terms(signs: Signs, source: Exchange) -> set[str]:
    if signs.can_judge(source):
        numbers = {term for term in signs.statement.specifics if term.isdigit() and len(term) > 1}
        return numbers | signs.telling_terms(source.text) | signs.telling_terms(signs.statement.text, strictly=True)
    # The fact may be in another language than the conversation. Then the words that the reply echoes stand for it.
    echoed = key_terms(source.prompt_text) & {term for reply in source.replies for term in key_terms(text_of(reply))}
    found = signs.statement.terms & key_terms(source.text) or echoed
    return {term for term in found if len(term.encode()) > 4}


def may_follow(signs: Signs, exchange: Exchange) -> bool:
    """For the exchange right after one that goes."""
    prompt = exchange.prompt_text
    if cues.changes_topic(prompt) or signs.is_about_others(exchange):
        return False
    return not signs.can_judge(exchange) or leans_on_it(prompt) or cues.uses(cues.FIRST_PERSON, prompt)


def leans_on_it(prompt: str) -> bool:
    return cues.refers_back(prompt) or len(cues.request_in(prompt).split()) <= SHORT_ANSWER


def follows(signs: Signs, exchange: Exchange, previous: Exchange, telling: set[str]) -> bool:
    prompt, is_named = exchange.prompt_text, bool(telling & key_terms(exchange.text))
    if cues.changes_topic(prompt) or signs.is_about_others(exchange):
        return False
    if is_brought_up(exchange, telling):
        return True
    if not signs.can_judge(exchange):
        return is_named and (cues.uses(cues.FIRST_PERSON, prompt) or cues.continues(prompt))
    in_reply = signs.likeness([text for reply in exchange.replies for text in passages_of(reply)])
    if in_reply >= max(MIN_IN_REPLY, signs.likeness([prompt]) + MIN_GAIN) and not signs.statement.coverage(prompt):
        return True
    if not may_follow(signs, exchange):
        return False
    likeness = signs.meaning(exchange) + signs.similarity.between(exchange.passages, previous.passages)
    if cues.continues(prompt):
        return likeness >= MIN_IF_CONTINUING
    return likeness >= MIN_IF_NEXT and (leans_on_it(prompt) or (is_named and signs.meaning(exchange) >= MIN_IF_LATER))


def is_brought_up(exchange: Exchange, telling: set[str]) -> bool:
    """The assistant names it unasked, so it knows it from the conversation."""
    return bool(telling & key_terms(exchange.text)) and telling.isdisjoint(key_terms(exchange.prompt_text))


def is_about_it(signs: Signs, exchange: Exchange, min_likeness: float, telling: set[str]) -> bool:
    if not signs.statement.is_personal or signs.is_about_others(exchange):
        return False
    if is_brought_up(exchange, telling):
        return not signs.can_judge(exchange) or signs.meaning(exchange) >= MIN_IF_NAMED
    is_own = signs.can_judge(exchange) and is_about_speaker(exchange.messages[:1])
    return is_own and signs.meaning(exchange) >= min_likeness
