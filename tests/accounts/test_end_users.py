"""Erasing a service's end user, name and all."""

import json
from io import StringIO

import pytest
from django.core.management import call_command

from core.accounts import people, tokens
from core.accounts.actor import Operator
from facts.forgetting.erase import offboard
from tests.cast import Caller, caller, run_jobs
from tests.scan import tables_holding
from tests.transfer.samples import NOTES, take_in
from tests.turns import call, result, use, user

MARIA = "maria@example.com"
ROOM = f"support:{MARIA}"
SAID = user("I keep bees.", id="1")
ANSWER = user("How can I help?", id="1")


def erase_herself(service):
    service.acting_for(MARIA).delete("me", expect=204)


def delete_her(service):
    service.delete(f"people/{MARIA}", expect=204)


either_way = pytest.mark.parametrize("erase", [erase_herself, delete_her])


def fill(service):
    service.post("circles", name="desk", members=[MARIA, "ben"])
    service.patch(f"people/{MARIA}", rank=3, time_zone="Europe/Lisbon")
    maria, ben = service.acting_for(MARIA), service.acting_for("ben")
    maria.say(f"dm:{MARIA}", SAID)
    maria.remember("My hives are in Porto.", circles=["desk"])
    maria.post("sessions", key=ROOM, circle="desk", title=f"Bees of {MARIA}")
    maria.say(ROOM, SAID)
    ben.say(ROOM, ANSWER, *(user(text, speaker=f"Maria <{MARIA}>") for text in ("Passed on.", "A slip.")))
    ben.post(f"sessions/{ROOM}/compact", through_seq=4)
    ben.post("sessions", key="notes", circle="desk", title=f"About {MARIA}")
    run_jobs()
    ben.post(f"sessions/{ROOM}/context", style="openai")
    ben.delete(f"sessions/{ROOM}/messages/4")
    return ben


def names(service):
    return [person["name"] for person in service.get("people")["results"]]


@either_way
def test_no_table_holds_the_name_and_the_others_talk_on(service, erase):
    ben = fill(service)
    erase(service)
    assert tables_holding("maria") == tables_holding("bees") == tables_holding("Porto") == []
    assert names(service) == service.get("circles/desk")["members"] == ["ben"]
    service.get(f"people/{MARIA}", expect=404)

    assert ben.say(ROOM, ANSWER, "Still here.")["accepted"] == 1
    messages = ben.get(f"sessions/{ROOM}/messages")["messages"]
    assert [one["content"] for one in messages] == ["", "How can I help?", "Passed on.", "", "Still here."]
    assert ben.discover("passed on")[0] == "Passed on."
    run_jobs()
    assert tables_holding("maria") == []

    ben.delete(f"sessions/{ROOM}")
    ben.say(ROOM, "Anybody there?", expect=404)


@either_way
def test_what_was_erased_stays_away_when_she_is_made_again(service, erase):
    fill(service)
    take_in(service.acting_for(MARIA), "MEMORY.md", NOTES)
    erase(service)
    service.patch("circles/desk", add_members=[MARIA])
    maria = service.acting_for(MARIA)
    assert [maria.say(key, SAID)["accepted"] for key in (f"dm:{MARIA}", ROOM)] == [0, 0]
    assert take_in(maria, "MEMORY.md", NOTES).facts == 0
    assert maria.say(f"dm:{MARIA}", user("I keep goats.", id="1"))["accepted"] == 1


def test_her_access_outlasts_her_own_erasure_but_not_the_services(service):
    fill(service)
    erase_herself(service)
    assert service.acting_for(MARIA).get("me")["rank"] == 3
    assert service.acting_for(MARIA).say(ROOM, "I am back.")["accepted"] == 1

    erase_herself(service)
    delete_her(service)
    service.delete(f"people/{MARIA}", expect=404)
    maria = service.acting_for(MARIA)
    assert maria.get("me") == {"name": MARIA, "time_zone": "UTC", "active": True, "rank": 0, "classes": []}
    assert maria.get("sessions")["results"] == []
    maria.say(ROOM, "Let me in.", expect=404)


def test_she_can_be_taken_out_of_a_circle_while_she_has_no_name(service):
    fill(service)
    erase_herself(service)
    service.patch("circles/desk", remove_members=[MARIA])
    assert tables_holding("maria") == []
    service.acting_for(MARIA).say(ROOM, "Let me in.", expect=404)


def test_only_her_own_service_erases_her_and_only_with_the_scope(service, alice, staff):
    service.acting_for(MARIA)
    unscoped = Caller(service.person, tokens.issue(Operator(), service.person, service=True))
    for refused, status in ((unscoped, 403), (alice, 403), (staff, 403), (caller("shop", service=True), 404)):
        refused.delete(f"people/{MARIA}", expect=status)
    service.delete("people/alice", expect=404)
    assert names(service) == [MARIA]


def test_a_short_name_is_left_where_it_means_something_else(service):
    service.post("circles", name="with", members=["ann", "ben"])
    service.post("circles", name="without", members=["ben"])
    ben = service.acting_for("ben")
    for key, circle, speaker in (("planning", "with", "Ann Lee"), ("ann", "without", "ann")):
        ben.post("sessions", key=key, circle=circle, title=key)
        ben.say(key, user("Hello.", speaker=speaker))
    service.delete("people/ann")
    for key, speaker in (("planning", "Ann Lee"), ("ann", "ann")):
        assert {ben.get(f"sessions/{key}")[name] for name in ("key", "title")} == {key}
        assert ben.get(f"sessions/{key}/messages")["messages"][0]["speaker"] == speaker


def stored(caller, session):
    return [message["content"] for message in caller.get(f"sessions/{session}/messages")["messages"]]


@pytest.mark.parametrize("name", [MARIA, "Zoë", "7"])
def test_the_name_leaves_others_stored_results_of_our_tools(service, name):
    service.post("circles", name="desk", members=[name, "ben"])
    her, ben = (
        Caller(None, service.token, **{"Memoryhub-Person": name.encode().decode("latin-1")}),
        service.acting_for("ben"),
    )
    fact = ben.remember("The desk opens at 9.", circles=["desk"])
    her.patch(f"facts/{fact}", content="The desk opens at 7.")
    found = ben.tool("memory_search", query="desk opens")
    nameless = json.loads(json.dumps(found).replace(f'"editor": {json.dumps(name)}', '"editor": "(erased)"'))
    assert nameless != found
    forms = [json.dumps, str, lambda reply: json.dumps([{"type": "text", "text": json.dumps(reply)}])]
    for number, form in enumerate(forms):
        answer = {"role": "tool", "tool_call_id": "c", "content": form(found)}
        ben.say(f"own-{number}", call("mcp__notes__memory_search", "c"), answer)
    ben.say("other", call("mcp__crm__memory_search", "c"), result("c", {"owner": name}))

    her.delete("me")
    assert [stored(ben, f"own-{number}")[1] for number in range(3)] == [form(nameless) for form in forms]
    assert json.loads(stored(ben, "other")[1]) == {"owner": name}


def test_it_leaves_snapshots_and_what_can_still_be_restored(service):
    ben = fill(service)
    fact = ben.remember("Tickets are numbered.", kind="convention", circles=["desk"])
    service.acting_for(MARIA).patch(f"facts/{fact}", content="Tickets are numbered from one.")
    assert MARIA in ben.post("recall", query="tickets", session="notes")["snapshot"]
    ben.say("own", *use(ben, "session_search", "c1", query="passed on"), *use(ben, "session_search", "c2"))
    ben.say("notes", "About the queue.")
    ben.patch("sessions/notes", title=f"About the queue. {MARIA}")
    forgettings = [ben.delete(f"sessions/{place}")["id"] for place in ("own/messages/2", "notes/messages/1")]
    delete_her(service)
    assert tables_holding("maria") == []
    for forgetting in forgettings:
        ben.post(f"forgotten/{forgetting}/restore")
    assert "Passed on." in stored(ben, "own")[1]
    assert ben.get("sessions/notes")["title"] == "About the queue. (erased)"


def test_a_project_that_is_named_after_her_keeps_its_rows_and_no_others(service):
    customers = [MARIA, "noor@example.com"]
    service.post("circles", name="desk", members=[*customers, "ben"])
    ben = service.acting_for("ben")
    for key, name in zip("ab", customers, strict=True):
        service.acting_for(name).post("sessions", key=key, circle="desk", project=f"ticket-{name}")
        ben.say(key, "The refund is on its way.")
        ben.inside(key).remember(f"Refund {key} is paid.", kind="convention", circles=["desk"])
        ben.post("recall", query="refund", session=key)
        take_in(ben, "MEMORY.md", NOTES, project=f"ticket-{name}")
        service.delete(f"people/{name}")
    assert tables_holding("example.com") == []
    assert ben.inside("a").search("refund") == ["Refund a is paid."]
    assert len(ben.inside("a").discover("refund")) == 1


@pytest.mark.parametrize(
    ("name", "key", "text"),
    [("7", "room-7", "Sprint 7 review"), ("may", "may", "We may ship in May"), ("april", "plan", "April planning")],
)
def test_a_word_or_a_number_is_left_in_her_own_circles_too(service, name, key, text):
    service.post("circles", name="desk", members=[name, "ben"])
    ben = service.acting_for("ben")
    ben.post("sessions", key=key, circle="desk", title=text, project=text)
    service.acting_for(name).say(key, "Hello.")
    ben.say(key, user("Hi.", speaker=text), user("Passed on.", speaker=name))
    service.delete(f"people/{name}")
    assert [ben.get(f"sessions/{key}")[field] for field in ("key", "title", "project")] == [key, text, text]
    assert [one["speaker"] for one in ben.get(f"sessions/{key}/messages")["messages"]] == ["", text, "(erased)"]


@pytest.mark.parametrize(("name", "title"), [("maria", "Help"), ("user-1042", "Help for USER-1042")])
def test_a_longer_name_leaves_a_key_and_an_id_leaves_a_title(service, name, title):
    service.post("circles", name="desk", members=[name, "ben"])
    service.acting_for("ben").post("sessions", key=f"support:{name}", circle="desk", title=title)
    service.delete(f"people/{name}")
    assert tables_holding(name) == []


def test_somebody_whose_address_holds_hers_keeps_it(service):
    other = f"ana.{MARIA}"
    service.post("circles", name="desk", members=[MARIA, other])
    ana = service.acting_for(other)
    ana.post("sessions", key=other, circle="desk", title=f"{other} and {MARIA}", project=other)
    ana.say(other, "Hello.")
    delete_her(service)
    session = ana.get(f"sessions/{other}")
    assert [session[field] for field in ("key", "title", "project")] == [other, f"{other} and (erased)", other]
    assert ana.get(f"sessions/{other}/messages")["messages"][0]["speaker"] == other


def run(*command, **options):
    call_command(*command, stdout=(printed := StringIO()), **options)
    return printed.getvalue()


def test_an_older_backup_brings_back_neither_her_nor_one_who_came_after_it(transactional_db, service, tmp_path):
    ben = fill(service)
    run("backup", tmp_path / "backup.zip")
    maria = people.named(MARIA, service.person.pk)
    people.set_active(Operator(), maria, False)
    offboard(Operator(), maria, heir=ben.person)
    delete_her(service)
    service.acting_for("noor@example.com").say("chat", SAID)
    service.delete("people/noor@example.com")

    for _ in range(2):
        assert "secret key" not in run("restore", tmp_path / "backup.zip", overwrite=True)
        assert tables_holding("example.com") == tables_holding("bees") == []
        assert names(service) == ["ben"]
    assert ben.facts() == ["My hives are in Porto."]
    assert service.acting_for("noor@example.com").say("chat", SAID)["accepted"] == 0
    service.acting_for(MARIA).say(ROOM, "Let me in.", expect=404)


def test_a_restore_under_another_secret_key_warns_and_the_room_is_still_found(
    transactional_db, service, tmp_path, settings
):
    ben = fill(service)
    delete_her(service)
    run("backup", tmp_path / "backup.zip")
    call_command("flush", interactive=False)
    settings.SECRET_KEY = "another"
    assert "another secret key" in run("restore", tmp_path / "backup.zip")
    assert ben.say(ROOM, ANSWER, "Still here.")["last_seq"] == 5
