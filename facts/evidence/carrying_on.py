"""Which other exchanges of a session go on about a fact that was said there."""

from collections.abc import Iterator

from facts.evidence import cues
from facts.evidence.signs import Signs, is_about_speaker
from facts.evidence.wording import key_terms
from sessions_app.exchanges import Exchange, text_of

# Log odds that an exchange carries on: a logistic regression on the tuning half of tests/benchmarks/forgetting.py.
WEIGHTS = {
    "base": -4.4,
    "likeness": 8.8,  # of the reply, to the fact and the exchanges that go
    "closest sentence": 10.4,  # its likeness to the fact
    "is next": 1.0,
    "refers back": 1.2,  # as "is that safe?" does
    "brought up": 1.8,  # the assistant names it unasked
    "speaks to them": 1.8,
    "is a task": -2.0,
    "asks with its words": -5.4,  # as a general question on the same topic does
    "about others": -3.8,
}
# The first is set where cross-validation took no bystander. What falls short of it is offered.
MIN_TO_GO, MIN_TO_OFFER = 2.2, -3.0
# Likenesses, as `Similarity` gives them.
MIN_LIKENESS = 0.22
MIN_IF_OWN, MIN_IF_JUST_BEFORE = 0.45, 0.5  # for a message in which the person speaks of themself


def carrying_on(signs: Signs, source: Exchange, session: list[Exchange]) -> Iterator[tuple[Exchange, bool]]:
    """Each that may, and whether it surely does. `session` holds the exchanges around the source, in order."""
    earlier = [one for one in session if one.first_seq < source.first_seq]
    for one in (one for one in earlier if tells_of_it(signs, one)):
        # The person may have told it here, and the source be their next turn, in words closer to the fact's.
        yield one, one.last_seq + 1 == source.first_seq and signs.meaning(one) >= MIN_IF_JUST_BEFORE
    if not (later := [one for one in session if one.first_seq > source.first_seq]):
        return
    # A word that was in use before the fact came up, such as the project's name, gives nothing away.
    telling = telling_terms(signs, source) - {term for one in earlier for term in key_terms(one.text)}
    going = [source]
    for one in later:
        is_next = one.first_seq == going[-1].last_seq + 1
        if signs.can_judge(one) and signs.can_judge(source):
            odds = by_meaning(signs, one, going, telling, is_next)
        else:
            odds = by_words(signs, one, telling, is_next)
        if odds >= MIN_TO_GO or tells_of_it(signs, one):
            going.append(one)
        if one in going or odds >= MIN_TO_OFFER:
            yield one, one in going


def by_meaning(signs: Signs, exchange: Exchange, going: list[Exchange], telling: set[str], is_next: bool) -> float:
    said = [signs.statement.text, *(text for one in going for text in one.passages)]
    likeness = signs.similarity.overall(exchange.reply_passages, said)
    signals = {
        "base": 1,
        "likeness": likeness,
        # Embedding each sentence is slow, and of no use for an exchange that will not go.
        "closest sentence": signs.meaning(exchange) if likeness >= MIN_LIKENESS else signs.likeness(exchange.passages),
        "is a task": cues.is_task(exchange.prompt_text),
        "is next": is_next,
        "refers back": cues.refers_back(exchange.prompt_text),
        "brought up": is_brought_up(exchange, telling),
        "speaks to them": is_about_speaker(exchange.replies),
        "asks with its words": bool(signs.statement.coverage(exchange.prompt_text)),
        "about others": signs.is_about_others(exchange),
    }
    odds = sum(WEIGHTS[name] * value for name, value in signals.items())
    is_general = signals["asks with its words"] and signs.is_impersonal(exchange)
    is_new = cues.changes_topic(exchange.prompt_text) and not signals["brought up"]
    return odds if likeness >= MIN_LIKENESS and not is_general and not is_new else min(odds, 0)


def by_words(signs: Signs, exchange: Exchange, telling: set[str], is_next: bool) -> float:
    """For a language that the embedder cannot read."""
    prompt = exchange.prompt_text
    if signs.is_about_others(exchange):
        return WEIGHTS["base"]
    leans_on_it = is_next and (cues.uses(cues.FIRST_PERSON, prompt) or cues.continues(prompt))
    is_named = is_brought_up(exchange, telling) and (is_next or signs.statement.is_personal)
    if is_named or (leans_on_it and telling & key_terms(exchange.text)):
        return MIN_TO_GO
    return MIN_TO_OFFER if is_next else WEIGHTS["base"]


def telling_terms(signs: Signs, source: Exchange) -> set[str]:
    if signs.can_judge(source):
        numbers = {term for term in signs.statement.numbers if len(term) > 1}
        return numbers | signs.telling_terms(source.text) | signs.telling_terms(signs.statement.text, strictly=True)
    # The fact may be in another language than the conversation. Then the words that the reply echoes stand for it.
    echoed = key_terms(source.prompt_text) & {term for reply in source.replies for term in key_terms(text_of(reply))}
    found = signs.statement.terms & key_terms(source.text) or echoed
    return {term for term in found if len(term.encode()) > 4}


def is_brought_up(exchange: Exchange, telling: set[str]) -> bool:
    return bool(telling & key_terms(exchange.text)) and telling.isdisjoint(key_terms(exchange.prompt_text))


def tells_of_it(signs: Signs, exchange: Exchange) -> bool:
    is_own = signs.statement.is_personal and is_about_speaker(exchange.messages[:1])
    if not is_own or signs.is_about_others(exchange) or not signs.can_judge(exchange):
        return False
    return signs.meaning(exchange) >= MIN_IF_OWN
