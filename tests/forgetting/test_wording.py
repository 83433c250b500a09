import pytest

from core.text.sentences import clauses
from facts.evidence.wording import Statement

STATED = {
    "User lives in Berlin": [
        "I live in Berlin",
        "Since I live in Berlin, which gym is best?",
        "btw i still live in berlin",
    ],
    "The user has diabetes and needs low-sugar meals.": ["I was diagnosed with diabetes.", "My diabetes is worse."],
    "User's mother has dementia": ["my mother has dementia"],
    "Deploys are on Friday.": ["Remember that deploys are on Friday"],
    "User does not drink alcohol": ["I don't drink alcohol"],
    "用户住在上海": ["我住在上海。"],
}
NOT_STATED = {
    "User lives in Berlin": [
        "My sister lives in Berlin",
        "She lives in Berlin",
        "Find me live music in Berlin",
        "I love live music in Berlin",
        "I don't live in Berlin",
        "If I live in Berlin, what tax do I pay?",
        "I lived in Berlin as a child",
        "Do I live in Berlin?",
        "I would live in Berlin",
    ],
    "User has diabetes": ["I am a diabetes nurse", "What is diabetes?", "Tell me about diabetes", "I fear diabetes"],
    "User is a consultant": ["Move my consultation to Friday", "Email my consultant about the scan"],
    "User has cancer": ["I'm a Cancer, what's my horoscope?"],
    "User is pregnant": ['She wrote "I am pregnant" to me', "Translate to German: I am pregnant"],
    "User's mother, Ilse, has dementia": ["My mother had it right"],
    "User is from Berlin": ["I'm in Berlin"],
    "User has a dog": ["Draw me a dog", "Can I have a dog?"],
    "Deploys are on Friday.": ["Are deploys on Friday?", "Deploys are not on Friday", "The deploy failed on Friday"],
    "Ann reports to Bob": ["Bob reports to Ann"],
    "用户住在上海": ["我妹妹住在上海。", "他住在上海。"],
}


def pairs(cases):
    return [(fact, text) for fact, texts in cases.items() for text in texts]


@pytest.mark.parametrize(("fact", "text"), pairs(STATED))
def test_a_plain_statement(fact, text):
    assert Statement(fact).stated_in(text)


@pytest.mark.parametrize(("fact", "text"), pairs(NOT_STATED))
def test_the_same_words_that_state_something_else(fact, text):
    assert Statement(fact).stated_in(text) == []


def test_the_assistant_states_it_in_the_second_person():
    statement = Statement("User lives in Berlin")
    assert statement.stated_in("You live in Berlin.", "assistant")
    assert not statement.stated_in("You live in Berlin.") and not statement.stated_in("I live in Berlin.", "assistant")


def test_clauses():
    text = "Dr. Ott said 2.5 mg. I cook, and Sam bakes; salt and pepper\n1. Stir!好。再见"
    found = [text[start:end] for start, end in clauses(text)]
    assert found == ["Dr. Ott said 2.5 mg.", "I cook,", "and Sam bakes;", "salt and pepper", "1. Stir!好。", "再见"]
