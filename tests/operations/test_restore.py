import json
import stat
import zipfile
from datetime import timedelta
from io import StringIO

import psycopg
import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.models import F

from core.accounts import circles, links, people, tokens
from core.accounts.actor import Operator
from core.accounts.models import Circle, Person
from core.events import emit
from core.locks import every_table_is_locked
from facts.events import FactRevealed
from facts.forgetting.erase import offboard
from facts.models import Fact, Forgetting
from memoryhub.ops import history
from memoryhub.ops.backups.archive import MANIFEST
from tests.cast import Caller, caller, run_jobs
from tests.forgetting.talk import left
from tests.live.tabs import log_in
from tests.scan import tables_holding

pytestmark = pytest.mark.django_db(transaction=True)


class Backup:
    def __init__(self, path):
        self.path = path

    def take(self):
        call_command("backup", self.path, stdout=StringIO())

    def restore(self, overwrite=True):
        call_command("restore", self.path, overwrite=overwrite, stdout=StringIO())

    def rewrite(self, change):
        with zipfile.ZipFile(self.path) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        change(members)
        with zipfile.ZipFile(self.path, "w") as archive:
            for name, content in members.items():
                archive.writestr(name, content)


@pytest.fixture
def backup(tmp_path):
    return Backup(tmp_path / "backup.zip")


def contents():
    with connection.cursor() as cursor:
        for table in sorted(set(history.tables()) - {"accounts_auditentry", "jobs_job"}):
            cursor.execute(f"SELECT t::text FROM {table} t ORDER BY 1")
            yield table, cursor.fetchall()


def test_every_table_is_either_backed_up_or_a_librarys():
    others = set(connection.introspection.table_names()) - set(history.tables())
    assert [table for table in others if not table.startswith(("django_", "auth_", "axes_"))] == []


def test_an_empty_installation_gets_the_same_rows_and_gives_no_id_out_twice(backup, alice, bob):
    alice.remember("Tabs\tand \\N and\nlines, 咖啡 ☕", circles=["backend"], tags=['a "b", {c}'])
    alice.say("chat", "I keep bees", "\\.")
    run_jobs()
    gone = circles.add(Operator(), "gone").pk
    circles.delete(Operator(), circles.named("gone"))
    before = list(contents())
    backup.take()
    assert stat.S_IMODE(backup.path.stat().st_mode) == 0o600
    call_command("flush", interactive=False)
    backup.restore(overwrite=False)
    assert list(contents()) == before
    assert circles.add(Operator(), "new").pk > gone


def test_what_was_erased_or_forgotten_since_stays_so(backup, alice, bob):
    kept, erased, forgotten = (alice.remember(f"The {word} is mine") for word in ("kayak", "quokka", "wombat"))
    waited = alice.remember("The dingo is mine")
    alice.delete(f"facts/{waited}")
    alice.say("chat", "Hello numbat", "Hello bilby", "Hello platypus")
    alice.say("other", {"id": "1", "role": "user", "content": "Hello echidna"})
    bob.remember("The koala is mine")
    bob.say("chat", "Hello wallaby")
    for one, key in ((alice, "group"), (bob, "theirs")):
        session = one.post("sessions", key=key, circle="backend", title=f"About the {key} emu")["id"]
        for member in (alice, bob):
            member.say(session, "Morning")
        one.patch(f"sessions/{session}/scratchpad", values={"bird": f"{key} emu"})
    backup.take()

    alice.remember("Something newer")
    alice.delete(f"facts/{erased}?erase=true")
    alice.delete(f"forgotten/{Fact.objects.get(pk=waited).forgetting_id}")
    alice.delete(f"facts/{forgotten}")
    alice.delete("sessions/chat/messages/1?erase=true")
    alice.delete("sessions/chat/messages/2")
    alice.delete("sessions/other")
    alice.delete("sessions/group")
    bob.delete("me")
    Forgetting.objects.update(created_at=F("created_at") - timedelta(days=3))
    waiting = set(Forgetting.objects.values_list("pk", "created_at"))

    for _ in range(2):  # The second finds the first's work, not the original erasures.
        backup.restore()
        for word in ("quokka", "dingo", "numbat", "echidna", "koala", "wallaby", "group emu", "theirs emu"):
            assert tables_holding(word) == [], word
        assert alice.facts() == ["The kayak is mine"]
        assert alice.discover("Hello") == ["Hello platypus"]
        assert set(Forgetting.objects.values_list("pk", "created_at")) == waiting
    assert alice.say("other", {"id": "1", "role": "user", "content": "Hello echidna"})["accepted"] == 0
    alice.post(f"facts/{forgotten}/restore")
    assert set(Fact.objects.live().values_list("content", flat=True)) == {"The kayak is mine", "The wombat is mine"}
    assert alice.get(f"facts/{kept}")


def test_access_that_was_taken_away_since_stays_so(backup, alice, bob, erin, oscar, staff):
    spare = Caller(alice.person, tokens.issue(Operator(), alice.person, name="spare"))
    people.set_clearance(Operator(), bob.person, 5, ["hr", "legal"])
    alice.remember("Builds use Bazel", circles=["backend"])
    narrowed = alice.remember("Lunch is at noon", circles=["member"])
    circles.add(Operator(), "gone")
    links.set_password(bob.actor, "the leaked one")
    backup.take()

    tokens.revoke(Operator(), alice.person.tokens.get(name="spare"))
    circles.change(Operator(), circles.named("backend"), remove_members=[bob.person])
    circles.change(Operator(), circles.named("engineering"), remove_contains=[circles.named("backend")])
    circles.delete(Operator(), circles.named("gone"))
    people.set_clearance(Operator(), bob.person, 2, ["hr", "new"])
    people.set_active(Operator(), oscar.person, False)
    people.set_staff(Operator(), staff.person, False)
    links.set_password(bob.actor, "the new one")
    alice.post(f"facts/{narrowed}/share", circles=[])
    emit(FactRevealed(caller("newcomer", admin=True).actor, alice.person.pk, fact=narrowed))
    browser = log_in(alice.person)
    backup.restore()

    for refused in (spare, oscar):
        refused.get("facts", expect=401)
    assert (len(alice.facts()), bob.facts(), erin.facts()) == (2, [], [])
    assert (bob.actor.person.rank, bob.actor.person.classes) == (2, ["hr"])
    assert bob.actor.person.check_password("the new one")
    assert not Person.objects.filter(is_staff=True).exists()
    assert not oscar.actor.person.is_active
    assert not Circle.objects.filter(name="gone").exists()
    assert alice.person.activity.get(action="fact.reveal").details["by"] == "newcomer"
    assert browser.get("/account").status_code == 302


def test_an_offboarding_is_repeated_with_its_hand_over(backup, alice, bob):
    alice.remember("I keep bees")
    alice.remember("Builds use Bazel", circles=["backend"])
    backup.take()
    people.set_active(Operator(), alice.person, False)
    offboard(Operator(), alice.person, heir=caller("heir", "backend").person)
    backup.restore()
    assert tables_holding("keep bees") == []
    assert bob.facts() == ["Builds use Bazel"]
    assert Fact.objects.get().owner.name == "heir"


def test_an_erasure_is_not_repeated_on_what_came_after_it_or_on_strangers(backup, alice):
    alice.delete("me")
    alice.remember("I keep bees")
    backup.take()
    backup.restore()
    assert alice.facts() == ["I keep bees"]

    call_command("flush", interactive=False)
    stranger = Person.objects.create(pk=alice.person.pk, username="stranger")
    people.set_active(Operator(), stranger, False)
    offboard(Operator(), stranger, heir=None)
    backup.restore()
    assert alice.facts() == ["I keep bees"]


def test_another_installations_erasures_do_not_reach_the_same_ids_in_a_backup(backup, alice):
    alice.say("chat", {"id": "1", "role": "user", "content": "I keep bees"})
    backup.take()
    call_command("flush", interactive=False)
    person = Person.objects.create(pk=alice.person.pk, username="stranger")
    stranger = Caller(person, tokens.issue(Operator(), person, scopes=["read", "write", "forget", "erase"]))
    stranger.say("chat", {"id": "1", "role": "user", "content": "Only a trial"})
    stranger.delete("sessions/chat")
    backup.restore()
    assert alice.discover("bees") == ["I keep bees"]


def test_a_file_first_imported_since_does_not_bring_back_what_was_erased_from_it(backup, alice, tmp_path):
    backup.take()
    notes = tmp_path / "MEMORY.md"
    notes.write_text("- The kayak is mine\n- The quokka is mine\n")
    call_command("import", str(notes), person="alice")
    alice.delete(f"facts/{Fact.objects.get(content__contains='quokka').pk}?erase=true")
    backup.restore()
    call_command("import", str(notes), person="alice")
    assert alice.facts() == ["The kayak is mine"]


def test_a_restore_does_not_wait_for_a_request_that_is_waiting_for_it(backup, alice):
    fact = alice.remember("I keep bees")
    backup.take()
    alice.delete(f"facts/{fact}?erase=true")
    with psycopg.connect(**connection.get_connection_params()) as request:
        request.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"person {alice.person.pk}"])
        connection.cursor().execute("SET statement_timeout = '20s'")
        try:
            backup.restore()
        finally:
            connection.close()
    assert tables_holding("keep bees") == []
    assert not every_table_is_locked.get()


def from_a_later_version(members):
    manifest = json.loads(members[MANIFEST])
    members[MANIFEST] = json.dumps(manifest | {"migrations": [*manifest["migrations"], ["facts", "9999_later"]]})


def flip_a_byte(backup):
    backup.rewrite(lambda members: None)  # uncompressed
    backup.path.write_bytes(backup.path.read_bytes().replace(b"keep bees", b"keep beer"))


def damage_the_index(backup, offset, value):
    """In the zip's record of its last member, which is the manifest."""
    data = bytearray(backup.path.read_bytes())
    data[data.rindex(b"PK\x01\x02") + offset] = value
    backup.path.write_bytes(data)


def test_a_refused_or_failed_restore_changes_nothing(backup, alice):
    alice.remember("I keep bees")
    backup.take()
    whole = backup.path.read_bytes()
    alice.remember("Something newer")
    before = list(contents())
    with pytest.raises(CommandError, match="--overwrite"):
        backup.restore(overwrite=False)
    for spoil, message in [
        (lambda: backup.path.unlink(), "Cannot read"),
        (lambda: backup.path.write_bytes(whole[: len(whole) // 2]), "damaged"),
        (lambda: flip_a_byte(backup), "damaged"),
        (lambda: damage_the_index(backup, 6, 255), "damaged"),  # the version
        (lambda: damage_the_index(backup, 8, 1), "damaged"),  # the flag for a password
        (lambda: damage_the_index(backup, 10, 9), "damaged"),  # the compression method
        (lambda: backup.rewrite(lambda members: members.pop(MANIFEST)), "not made by"),
        (lambda: backup.rewrite(lambda members: members.pop("facts_fact")), "damaged"),
        (lambda: backup.rewrite(lambda members: members.update(accounts_person=b"")), "Nothing was changed"),
        (lambda: backup.rewrite(from_a_later_version), "later version"),
    ]:
        backup.path.write_bytes(whole)
        spoil()
        with pytest.raises(CommandError, match=message):
            backup.restore()
        assert list(contents()) == before


def test_a_backup_replaces_only_a_backup(backup, alice, tmp_path):
    backup.take()
    backup.take()
    backup.path.write_text("My notes")
    with pytest.raises(CommandError, match="not a backup"):
        backup.take()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["My notes"]
    with pytest.raises(CommandError, match="Cannot write"):
        Backup(tmp_path / "missing" / "backup.zip").take()


def test_sentences_that_were_erased_or_forgotten_since_stay_so(alice, backup):
    alice.say("one", "I keep bees. The printer needs toner.")
    alice.say("two", "I play chess. The lift needs repair.")
    bees, chess = alice.remember("User keeps bees", session="one"), alice.remember("User plays chess", session="two")
    backup.take()
    alice.delete(f"facts/{bees}?erase=true")
    alice.delete(f"facts/{chess}")
    backup.restore()
    assert tables_holding("bees") == []
    assert (left(alice, "one"), left(alice, "two")) == (
        ["[forgotten] The printer needs toner."],
        ["[forgotten] The lift needs repair."],
    )
    alice.post(f"facts/{chess}/restore")
    assert left(alice, "two") == ["I play chess. The lift needs repair."]


@pytest.mark.parametrize("erased", [False, True])
def test_titles_and_notes_that_went_with_a_newer_fact_stay_away(alice, backup, erased):
    alice.post("sessions", key="chat", title="Diabetic dinners")
    alice.say("chat", "I have diabetes, what should I cook?")
    alice.patch("sessions/chat/scratchpad", values={"diet": "user has diabetes", "diabetes": "yes"})
    backup.take()
    pk = alice.remember("User has diabetes", session="chat")
    alice.delete(f"facts/{pk}?erase={erased}")
    backup.restore()
    assert "diabet" not in str([alice.get(f"sessions/chat{path}") for path in ("", "/scratchpad")]).lower()
    if erased:
        assert tables_holding("diabet") == []
    else:
        alice.post(f"forgotten/{Forgetting.objects.get().pk}/restore")
        assert alice.get("sessions/chat")["title"] == "Diabetic dinners"


def test_a_message_with_an_erased_and_a_forgotten_sentence_keeps_the_rest(alice, backup):
    alice.say("chat", "I keep bees, and I play chess. The printer needs toner.")
    bees, chess = (alice.remember(text, session="chat") for text in ("User keeps bees", "User plays chess"))
    backup.take()
    alice.delete(f"facts/{chess}")
    alice.delete(f"facts/{bees}?erase=true")
    backup.restore()
    alice.delete(f"facts/{chess}?erase=true")
    assert left(alice) == ["[forgotten] The printer needs toner."]


def test_an_agents_summary_that_went_with_a_newer_fact_stays_away(alice, backup):
    alice.say("plan", "Plan my week")
    alice.post("sessions/plan/compact", summary="Planning the week. User has diabetes.")
    backup.take()
    alice.delete(f"facts/{alice.remember('User has diabetes')}?erase=true")
    backup.restore()
    assert tables_holding("diabet") == []
