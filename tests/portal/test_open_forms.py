"""Saving a form that has been open for a while does not undo what an agent set meanwhile."""

from collections import defaultdict
from html.parser import HTMLParser

import pytest

from tests.portal.conftest import words


class Filled(HTMLParser):
    """What a browser would send of the page's main part, with nothing touched."""

    def __init__(self, page):
        super().__init__()
        self.values, self.field, self.in_textarea = defaultdict(list), None, False
        self.feed(page.partition("<main")[2] or page)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.field, self.in_textarea = attributes.get("name", self.field), tag == "textarea"
        is_input = tag == "input" and "name" in attributes
        if "selected" in attributes or (is_input and (attributes["type"] != "checkbox" or "checked" in attributes)):
            self.values[self.field].append(attributes.get("value", ""))

    def handle_data(self, data):
        if self.in_textarea:
            self.values[self.field], self.in_textarea = [data.removeprefix("\n")], False


def save(portal, path, page, expect=200, **typed):
    response = portal.post(path, Filled(page.text).values | typed, follow=True)
    assert response.status_code == expect, words(response)
    return response


@pytest.mark.parametrize("typed", [{"subject": "trips"}, {"content": "Away in Rome"}])
def test_an_edit_keeps_what_it_did_not_touch(alice, portal, typed):
    pk = alice.remember("Away\r\nfor now", tags=["a", "b"], valid_until="2090-01-01T10:00:30Z")
    page = portal.get(path := f"/memories/{pk}/edit")
    meanwhile = {"tags": ["travel"], "kind": "event", "project": "home", "valid_until": "2091-01-01T10:00:00Z"}
    alice.patch(f"facts/{pk}", **meanwhile)
    save(portal, path, page, **typed)
    [fact] = alice.get("facts")["results"]
    assert fact == fact | meanwhile | typed


def test_a_field_that_both_changed_is_replaced_only_on_saving_again(alice, portal):
    pk = alice.remember("Away")
    page = portal.get(path := f"/memories/{pk}/edit")
    alice.patch(f"facts/{pk}", tags=["travel"], subject="trips")
    page = save(portal, path, page, 400, tags="holiday")
    assert "set to “travel” after you opened the page" in words(page)
    assert alice.get(f"facts/{pk}")["tags"] == ["travel"]
    save(portal, path, page)
    fact = alice.get(f"facts/{pk}")
    assert (fact["tags"], fact["subject"]) == (["holiday"], "trips")


def label(caller, pk):
    fact = caller.get(f"facts/{pk}")
    return fact["circles"], fact["rank"], fact["classes"]


def test_the_share_form_does_not_share_again_what_was_made_private(alice, portal):
    pk = alice.remember("Raises come in May.", circles=["backend"])
    page = portal.get(path := f"/memories/{pk}/share")
    alice.post(f"facts/{pk}/share", circles=[], classes=["hr"])
    save(portal, path, page, rank=1)
    assert label(alice, pk) == ([], 1, ["hr"])


def test_the_share_form_asks_before_it_replaces_other_circles(alice, portal):
    pk = alice.remember("Raises come in May.")
    page = portal.get(path := f"/memories/{pk}/share")
    alice.post(f"facts/{pk}/share", circles=["backend"], rank=2)
    page = save(portal, path, page, 400, circles="member")
    assert "set to “backend”" in words(page)
    save(portal, path, page)
    assert label(alice, pk) == (["member"], 2, [])
    save(portal, path, portal.get(path), circles=[])
    assert label(alice, pk) == ([], 2, [])
