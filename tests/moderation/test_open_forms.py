from core.accounts import people
from core.accounts.actor import Operator
from tests.portal.test_open_forms import Filled


def test_an_open_clearance_form_does_not_give_back_a_class_that_was_taken_meanwhile(admin, bob):
    people.set_clearance(Operator(), bob.person, 1, ["hr", "pay"])
    page = admin.ask("accounts/person", "set_clearance", bob.person)
    people.set_clearance(Operator(), bob.person, 1, ["pay"])
    admin.post("accounts/person/", **Filled(page).values | {"rank": 2})
    assert (bob.actor.person.rank, bob.actor.person.classes) == (2, ["pay"])
