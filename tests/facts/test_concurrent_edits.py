"""Two changes to one fact at the same time both hold."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from facts import statements


@pytest.fixture
def overtaken(monkeypatch):
    """Makes a call in the gap between the next edit's first read and its lock."""
    prepare = statements.prepare

    def arrange(call):
        def slow(*arguments, **options):
            monkeypatch.setattr(statements, "prepare", prepare)
            call()
            return prepare(*arguments, **options)

        monkeypatch.setattr(statements, "prepare", slow)

    return arrange


def test_tags_and_subject_that_are_sent_at_once(meanwhile, alice, bob):
    path = f"facts/{alice.remember('Deploys are on Friday.', circles=['backend'])}"
    with ThreadPoolExecutor(2) as pool:
        for word in "abcde":
            tags = pool.submit(meanwhile(alice.send), "PATCH", path, {"tags": [word]})
            subject = pool.submit(meanwhile(bob.send), "PATCH", path, {"subject": word})
            tags.result(), subject.result()
            fact = alice.get(path)
            assert (fact["tags"], fact["subject"]) == ([word], word)


def test_new_words_keep_the_details_and_the_audience_that_were_set_meanwhile(alice, bob, overtaken):
    pk = alice.remember("I earn 50.", circles=["backend"])

    def others():
        alice.tool("memory_remember", content="I earn 50.", circles=["backend"], tags=["pay"])
        alice.post(f"facts/{pk}/share", circles=[])

    overtaken(others)
    assert alice.patch(f"facts/{pk}", content="I earn 60.")["tags"] == ["pay"]
    assert (alice.facts(), bob.facts()) == (["I earn 60."], [])
    assert alice.search("salary") == ["I earn 60."], "it has its vector at once"


def test_two_changes_cannot_add_up_to_a_temporary_fact_without_an_end(alice, overtaken):
    pk = alice.remember("I am in Oslo.", valid_until="2090-01-01")
    overtaken(lambda: alice.patch(f"facts/{pk}", valid_until=None))
    assert alice.patch(f"facts/{pk}", kind="temporary", expect=400)["field"] == "valid_until"
