"""Make this version's dump: `python -m tests.operations.make_dump`. A released version's dump is never made again."""

import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from tests.server import Server

DUMPS = Path(__file__).parent / "dumps"
TOKEN = "not-a-secret-{}"


def fill():
    """Runs inside the installation."""
    from django.conf import settings

    from core.accounts import circles, tokens
    from core.accounts.actor import Operator
    from tests.cast import caller, run_jobs

    settings.ALLOWED_HOSTS.append("testserver")
    alice, erin, helpdesk = caller("alice", "backend"), caller("erin", "engineering"), caller("helpdesk", service=True)
    circles.change(Operator(), circles.named("engineering"), add_contains=[circles.named("backend")])

    desk = alice.remember("My desk is on floor 2", valid_from="2026-01-05T09:00:00Z")
    alice.remember("My desk moved to floor 5", valid_from="2026-04-01T09:00:00Z", supersedes=[desk])
    alice.remember("I adopted a beagle puppy", kind="identity", tags=["pets"])
    alice.remember("Builds use Bazel", kind="convention", circles=["backend"], project="example.com/shop")
    alice.remember("我每周三下午去游泳馆训练")
    helpdesk.acting_for("customer-7").remember("I prefer e-mail to calls")
    said = ["The boiler was serviced yesterday", "My locker is number 88"]
    alice.say("chat", *({"id": f"m{n}", "role": "user", "content": text} for n, text in enumerate(said)))
    alice.patch("sessions/chat/scratchpad", values={"step": 3})
    alice.delete("sessions/chat/messages/2?erase=true")
    run_jobs()
    alice.say("unindexed", "The parcel is in the shed")  # Its job is still queued.
    for one in (alice, erin, helpdesk):
        one.person.tokens.update(digest=tokens.digest(TOKEN.format(one.person.name)))


def main():
    path = DUMPS / f"{version('memoryhub')}.zip"
    with tempfile.TemporaryDirectory() as home:
        installation = Server(home, PYTHONPATH=str(Path(__file__).parents[2]))
        installation.run("shell", "--no-imports", "-c", "from tests.operations.make_dump import fill; fill()")
        print(installation.run("backup", path), file=sys.stderr)


if __name__ == "__main__":
    main()
