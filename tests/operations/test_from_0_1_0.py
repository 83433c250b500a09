"""What was waiting in 0.1.0 goes on. That release made the backup and the export, of one installation.

Stella is its first admin, and Newcomer has an invitation and then a reset link. Alice has a held edit, an edit that she
approved and then took back as a draft, a stored search that found her ferret, and a forgotten locker number.
"""

import json
from datetime import timedelta
from io import StringIO

import pytest
from django.core import signing
from django.core.management import call_command
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.module_loading import import_string
from django_q.models import Schedule

from core.accounts import links, people
from core.accounts.models import Person
from core.errors import NotFound
from core.jobs import housekeeping
from facts.models import Fact, Forgetting
from tests.cast import Caller, run_jobs
from tests.operations.make_dump import DUMPS, TOKEN
from tests.scan import tables_holding

FOLDER = DUMPS / "0.1.0-waiting"


def link_of_0_1_0(person, action):
    stamp = f"{person.password} {person.activity.get(action=action).pk}"
    return signing.dumps([person.pk, salted_hmac("links", stamp, algorithm="sha256").hexdigest()[:24]], salt="join")


def test_held_edits_links_and_erasure_go_on_after_the_migration(transactional_db):
    call_command("restore", FOLDER / "backup.zip", stdout=StringIO())
    alice, newcomer = Caller(people.named("alice"), TOKEN.format("alice")), people.named("newcomer")

    for draft in alice.get("facts?status=draft")["results"]:
        alice.post(f"facts/{draft['id']}/status", status="active")
    assert list(Fact.objects.past().values_list("content", flat=True)) == ["Builds use Bazel"]

    assert links.holder(link_of_0_1_0(newcomer, "person.reset_link")) == newcomer
    with pytest.raises(NotFound):
        links.holder(link_of_0_1_0(newcomer, "person.invite"))
    Person.objects.filter(username="stella").update(is_active=False)
    with pytest.raises(NotFound):
        links.check_first_run(signing.dumps(0, salt="first-run"))

    alice.delete(f"facts/{Fact.objects.get(content__contains='ferret').pk}")
    Forgetting.objects.update(created_at=timezone.now() - timedelta(days=8))
    housekeeping.tick()
    run_jobs()
    assert tables_holding("Biscuit") == tables_holding("locker") == []


def test_its_schedule_is_replaced_by_one_whose_function_exists(db):
    Schedule.objects.create(name="housekeeping", func="memoryhub.jobs.chores.tick", schedule_type="I", minutes=1)
    for worker in ("first", "second"):
        housekeeping.start(worker)
    assert import_string(Schedule.objects.get().func) is housekeeping.tick
    assert Schedule.objects.get().name != "housekeeping", "or 0.1.0 would not make its own after going back"


def test_its_export_is_imported_whole(alice):
    def contents(export):
        records = map(json.loads, export.splitlines())
        kept = ("type", "key", "content", "tool_calls", "status", "circles", "version", "counts")
        return [
            {name: record.get(name) for name in kept} | {"sources": len(record.get("sources", []))}
            for record in records
        ]

    call_command("import", FOLDER / "export.jsonl", person="alice", stdout=StringIO())
    assert contents(alice.raw("GET", "export").getvalue()) == contents((FOLDER / "export.jsonl").read_bytes())
