"""What was forgotten or erased stays away when it is sent again, under any key. What is new is stored."""

from datetime import UTC, datetime, timedelta
from uuid import UUID, uuid4, uuid5

import pytest

from core.accounts import tombstones
from memoryhub.client.turns import Tally
from sessions_app import resends
from sessions_app.models import Message, Session
from tests.client.agents import ClaudeCode, environment
from tests.scan import tables_holding
from tests.transfer.samples import chatgpt, claude_code, codex, exported, lines, records, take_in
from tests.turns import assistant, call, result, use, user

SECRET, ECHO = "I was diagnosed with coeliac disease.", "Then avoid gluten, as coeliac disease demands."
TALK = ["What shall I cook tonight?", "Is there anything you cannot eat?", SECRET, ECHO, "yes", "Done."]
START = datetime(2025, 6, 14, 10, tzinfo=UTC)
LONG_IDS = [uuid4().hex for _ in TALK]
STYLES = {
    "bare": lambda n: {},
    "counted": lambda n: {"id": str(n)},
    "new ids": lambda n: {"id": uuid4().hex},
    "long ids": lambda n: {"id": LONG_IDS[n]},
    "timed": lambda n: {"at": (START + timedelta(seconds=20 * n)).isoformat()},
}


def turns(texts=TALK, style=STYLES["counted"]):
    return [(assistant if n % 2 else user)(text, **style(n)) for n, text in enumerate(texts)]


def texts(caller, session):
    return [message["content"] for message in caller.get(f"sessions/{session}/messages")["messages"]]


def later(seconds):
    return (datetime.now(UTC) + timedelta(seconds=seconds)).isoformat()


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_a_fork_brings_back_nothing_of_an_erased_session(alice, bob, style):
    alice.say("chat", *turns(style=style))
    alice.delete("sessions/chat")
    assert alice.say("fork", *turns(style=style), "And for dessert?")["duplicates"] == len(TALK)
    assert texts(alice, "fork") == ["And for dessert?"]
    assert tables_holding("coeliac") == []
    assert bob.say("fork", *turns(style=style))["accepted"] == len(TALK)


@pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)
def test_a_fork_lacks_just_the_forgotten_turn_until_that_is_restored(alice, style):
    alice.say("chat", *turns(style=style))
    forgetting = alice.delete("sessions/chat/messages/3")["id"]
    alice.say("fork", *turns(style=style))
    assert texts(alice, "fork") == [text for text in TALK if text != SECRET]
    alice.post(f"forgotten/{forgetting}/restore")
    alice.say("again", *turns(style=style))
    assert texts(alice, "again") == TALK


@pytest.mark.parametrize("style", ["long ids", "timed"])
def test_a_fork_may_come_one_turn_at_a_time(alice, style):
    alice.say("chat", *turns(style=STYLES[style]))
    alice.delete("sessions/chat/messages/3?erase=true")
    assert [alice.say("fork", turn)["accepted"] for turn in turns(style=STYLES[style])] == [1, 1, 0, 1, 1, 1]


def test_a_turn_that_a_fork_lacks_stays_away_when_it_is_resent_alone(alice):
    short = turns([SECRET, "Noted."])
    alice.say("chat", *short)
    alice.delete("sessions/chat")
    assert alice.say("fork", *short)["accepted"] == alice.say("fork", short[0])["accepted"] == 0


def test_the_same_words_said_afresh_are_new(alice):
    greeting = turns(["hi", "Hello! How can I help you today?"])
    for key, said in enumerate([turns(), greeting, turns([SECRET, "Noted."])]):
        alice.say(key, *said)
        alice.delete(f"sessions/{key}")
    afresh = [
        *([turn] for turn in turns()),
        [{"role": "system", "content": "You are a cook."}, user(TALK[0], id="0")],
        greeting,
        turns(["yes", "Done."]),
        turns([SECRET, "Noted."], STYLES["bare"]),
        [user(SECRET, at=later(0))],
        turns(style=lambda n: {"id": str(n), "at": later(5 * n)}),
    ]
    for number, batch in enumerate(afresh):
        assert alice.say(f"new-{number}", *batch)["duplicates"] == 0, batch


def restamped(messages):
    return [message | {"at": later(0)} for message in messages]


def renamed(messages):
    return [message | {"id": uuid4().hex} for message in messages]


def renewed(messages):
    return restamped(renamed(messages))


@pytest.mark.parametrize("style", ["bare", "counted"])
def test_an_erased_greeting_is_no_fork_however_it_is_sent(alice, style):
    greeting = ["Hi, how are you?", "I'm doing well, thanks! How can I help?"]
    alice.say("chat", *turns(greeting, STYLES[style]))
    alice.delete("sessions/chat")
    for said in (greeting, [*greeting, "Book lunch.", "Booked."]):
        for sent_as in (list, restamped, renamed):
            assert alice.say(uuid4().hex, *sent_as(turns(said, STYLES[style])))["duplicates"] == 0
    assert alice.say("chat", *restamped(turns(greeting)))["duplicates"] == 0


def test_new_times_do_not_bring_more_than_a_greeting_back_under_its_key(alice):
    alice.say("chat", *turns([SECRET, ECHO]))
    alice.delete("sessions/chat")
    assert alice.say("chat", *restamped(turns([SECRET, ECHO])))["accepted"] == 0


@pytest.mark.parametrize("sent_as", [restamped, renamed])
def test_one_exchange_with_a_new_time_or_id_is_new_however_long(alice, sent_as):
    exchange = [user(SECRET), call("diet", "call_0"), result("call_0", "Avoid all gluten."), assistant(ECHO)]
    alice.say("chat", *exchange)
    alice.delete("sessions/chat")
    assert alice.say("fork", *exchange)["accepted"] == alice.say("short", *exchange[:2])["accepted"] == 0
    assert alice.say("new", *sent_as(exchange))["accepted"] == 4


def test_new_times_and_ids_call_for_a_longer_run(alice):
    alice.say("chat", *turns([SECRET, "Noted.", *TALK[:2]]))
    alice.delete("sessions/chat")
    short, long = turns([SECRET, "Noted.", "And now?"]), turns([SECRET, "Noted.", *TALK[:2]])
    dropped = [alice.say(uuid4().hex, *one)["duplicates"] for one in (short, restamped(short), renamed(short))]
    assert dropped == [2, 0, 0]
    assert alice.say("fork", *renewed(long))["accepted"] == 0


def test_a_forgotten_message_may_be_said_again_by_a_host_that_resends_all(alice):
    said = [SECRET, ECHO]
    alice.say("chat", *turns(said))
    alice.delete("sessions/chat/messages/1")
    assert alice.say("chat", *turns(said * 2))["accepted"] == 2


@pytest.mark.parametrize("tool", ["weather", "memory_search"])
@pytest.mark.parametrize("style", ["bare", "counted"])
def test_a_new_answer_keeps_its_question(alice, tool, style):
    def exchange(degrees):
        question = [user("What is the weather in Oslo, in Norway?"), call(tool, "call_0", query="Oslo")]
        answer = [result("call_0", {"degrees": degrees}), assistant(f"It is {degrees} degrees."), user("Thanks.")]
        return [one | STYLES[style](n) for n, one in enumerate(question + answer)]

    alice.say("chat", *exchange(3))
    alice.delete("sessions/chat")
    assert alice.say("new", *exchange(9))["duplicates"] == 0
    assert alice.say("fork", *exchange(3))["accepted"] == 0


def test_but_a_fork_that_ends_in_a_new_answer_is_still_a_fork(alice):
    alice.say("chat", *turns())
    alice.delete("sessions/chat")
    alice.say("fork", *turns([*TALK[:3], "Try rice."]))
    assert texts(alice, "fork") == ["Try rice."]


def test_a_senders_clock_may_be_ahead(alice):
    early = user(SECRET, at=later(600))
    alice.say("chat", early)
    alice.delete("sessions/chat")
    assert alice.say("fork", early)["accepted"] == 0


def test_a_message_that_is_forgotten_in_part_is_known_by_its_whole_text(alice):
    alice.say("chat", *turns())
    withheld = {"content": SECRET, "speaker": "", "tool_calls": []}
    Message.objects.filter(seq=3).update(content="I was diagnosed.", withheld=withheld)
    alice.delete("sessions/chat")
    assert alice.say("chat", turns()[2])["accepted"] == alice.say("fork", *turns())["accepted"] == 0


@pytest.mark.parametrize(
    "transcript",
    [
        lambda key: lines(*claude_code(key, *TALK)),
        lambda key: lines(*codex(key, *TALK)),
        lambda key: lines(*(one | {"timestamp": later(0)} if key == "fork" else one for one in codex(key, *TALK))),
    ],
    ids=["claude code", "codex", "with new times"],
)
def test_an_imported_fork_lacks_them_too(alice, transcript):
    take_in(alice, "a.jsonl", transcript("chat"))
    alice.delete("sessions/chat/messages/3?erase=true")
    report = take_in(alice, "b.jsonl", transcript("fork"))
    assert (report.messages, report.forgotten) == (5, 1)
    assert tables_holding("diagnosed") == []


def test_hooks_keep_a_forked_turn_away_and_store_it_when_it_is_said_again(account, tmp_path):
    agent, fork = (ClaudeCode(environment(tmp_path, account.url, account.token), tmp_path) for _ in range(2))
    agent.prompt(SECRET)
    account.erase(f"sessions/{agent.session}")
    agent.said("assistant", "Noted.")
    fork.transcript.write_text(agent.transcript.read_text().replace(agent.session, fork.session))
    fork.prompt(SECRET)
    fork.reply(ECHO)
    assert [text for _, text in account.conversation(fork.session)] == ["Noted.", SECRET, ECHO]


def test_an_export_under_other_ids_brings_back_neither_turns_nor_title(alice):
    alice.post("sessions", key="chat", title="Coeliac")
    alice.say("chat", *turns(TALK[:4], STYLES["bare"]), *turns()[4:])
    text = exported(alice)
    alice.delete("sessions/chat")
    for record in records(text, "session", "message"):
        text = text.replace(record["id"], str(uuid4()))
    for key in ("chat", "fork"):
        again = text.replace('"chat"', f'"{key}"').replace(records(text, "session")[0]["id"], str(uuid4()))
        assert take_in(alice, "e.jsonl", again).forgotten == len(TALK)
    assert tables_holding("coeliac") == []


def test_an_erased_title_comes_back_only_by_renaming(alice, bob):
    title = "I have coeliac disease"
    alice.post("sessions", key="chat", title=title)
    alice.delete("sessions/chat")
    for key in ("chat", "fork"):
        alice.post("sessions", key=key, title=title)
    alice.post("episodes", title=title, messages=[user("Hello.")])
    take_in(alice, "c.json", [chatgpt("c1", "Hello.", title=title)])
    assert tables_holding("coeliac") == []
    assert alice.patch("sessions/fork", title=title)["title"] == title
    assert bob.post("sessions", key="chat", title=title)["title"] == title


def test_a_common_title_is_kept_only_from_the_erased_session_and_its_forks(alice):
    alice.post("sessions", key="chat", title="New chat")
    alice.say("chat", *turns())
    alice.delete("sessions/chat")
    for key in ("chat", "fork", "other"):
        alice.post("sessions", key=key, title="New chat")
    alice.say("fork", *turns(), "And for dessert?")
    alice.say("other", "Hello.")
    assert [alice.get(f"sessions/{key}")["title"] for key in ("chat", "fork", "other")] == ["", "", "New chat"]


def test_a_forgotten_title_is_blocked_however_short_until_it_is_restored(alice):
    alice.post("sessions", key="chat", title="Coeliac")
    resends.block_title(session := Session.objects.get())
    assert alice.post("sessions", key="fork", title="coeliac")["title"] == ""
    resends.unblock_title(session)
    assert alice.post("sessions", key="again", title="Coeliac")["title"] == "Coeliac"


@pytest.mark.parametrize("bobs_id", [None, "1", "9"], ids=["private", "shares the id with Bob", "Bob's messages stay"])
def test_new_text_may_take_an_erased_sessions_key_and_ids(alice, bob, bobs_id):
    if bobs_id:
        bob.say(alice.post("sessions", key="chat", circle="backend")["id"], user("Hello.", id=bobs_id))
    erased = []
    for text in ("I keep bees.", "yes", "My key is password=hunter22x"):
        message = user(text, id="1")
        assert [alice.say("chat", one)["accepted"] for one in (*erased, message, message)] == [0] * len(erased) + [1, 0]
        alice.delete("sessions/chat")
        erased.append(message)


def test_an_id_stays_taken_when_just_its_message_is_erased(alice, bob):
    room = alice.post("sessions", key="room", circle="backend")["id"]
    alice.say(room, user("Hello.", id="1"))
    bob.say(room, "Hi.")
    alice.delete(f"sessions/{room}")
    alice.say(room, user(SECRET, id="1"), user(ECHO, id="2"))
    for seq in (3, 4):
        alice.delete(f"sessions/{room}/messages/{seq}?erase=true")
    assert alice.say(room, user(f"{SECRET} (edited)", id="1"), user(f"{ECHO} (edited)", id="2"))["accepted"] == 0


def test_a_scrubbed_tool_call_is_still_known_when_it_is_resent(alice):
    sent = [one | {"id": str(n)} for n, one in enumerate(use(alice, "memory_remember", "c1", content=SECRET))]
    alice.say("chat", *sent)
    alice.delete(f"facts/{alice.get('facts')['results'][0]['id']}?erase=true")
    alice.delete("sessions/chat")
    assert [alice.say("chat", one)["accepted"] for one in sent] == [0, 0]


def test_so_is_a_reply_to_forgetting_that_was_stored_without_its_excerpts(alice):
    sent = [call("memory_forget", "c1") | {"id": "1"}, result("c1", {"excerpt": SECRET}) | {"id": "2"}]
    alice.say("chat", *sent)
    alice.delete("sessions/chat")
    assert alice.say("chat", sent[1])["accepted"] == 0


def test_members_of_a_group_have_their_own_ids(alice, bob):
    room = alice.post("sessions", key="room", circle="backend")["id"]
    for expected in (2, 0):
        assert [one.say(room, *turns(["yes", "Noted."]))["accepted"] for one in (alice, bob)] == [expected] * 2
    assert take_in(bob, "e.jsonl", exported(bob)).known == 2
    bob.delete(f"sessions/{room}/messages/3?erase=true")
    assert bob.say(room, user("yes", id="0"))["accepted"] == 0
    assert texts(alice, room) == ["yes", "Noted.", "", "Noted."]


def test_a_host_may_resend_one_members_message_in_anothers_name(alice, bob):
    room = alice.post("sessions", key="room", circle="backend")["id"]
    history = [user(SECRET, id="1", speaker="Al"), assistant(ECHO, id="2")]
    alice.say(room, *history)
    assert bob.say(room, *history)["accepted"] == 0
    alice.delete(f"sessions/{room}/messages/1?erase=true")
    assert bob.say(room, *history)["accepted"] == 0


def test_an_erased_rooms_turns_and_title_stay_away_whoever_opens_it_again(alice, bob):
    hers, his = user(SECRET, id="1", speaker="Al"), user("yes", id="2")
    room = alice.post("sessions", key="room", circle="backend", title="Coeliac")["id"]
    alice.say(room, hers)
    bob.say(room, his)
    for member in (bob, alice):
        member.delete(f"sessions/{room}")
    assert bob.post("sessions", key="room", circle="backend", title="Coeliac")["title"] == ""
    assert [bob.say("room", one)["accepted"] for one in (hers, his, user("no", id="2"))] == [0, 0, 1]
    bob.delete("sessions/room")
    bob.post("sessions", key="room")
    assert bob.say("room", his)["accepted"] == 0


def test_a_rooms_title_is_free_again_once_it_is_restored(alice, bob):
    alice.post("sessions", key="room", circle="backend", title=SECRET)
    alice.say("room", SECRET)
    forgetting = alice.delete("sessions/room/messages/1")["id"]
    assert alice.get("sessions/room")["title"] == ""
    alice.post(f"forgotten/{forgetting}/restore")
    assert bob.post("sessions", key="room", circle="backend", title=SECRET)["title"] == SECRET


def id_in_0_1_0(person, key, client_id):
    return uuid5(UUID("0d3c6f1e-5a52-4c0b-9a0e-6f7d1b2c8e41"), f"{person.pk}/{key}/{client_id}")


def test_the_rows_and_tombstones_of_0_1_0_keep_messages_away(alice):
    [turn] = Tally({}).hear("hook", "user", SECRET)
    assert turn["id"] == "99fcdeaa3f5bc5ff-1"
    tombstones.add_tombstones(id_in_0_1_0(alice.person, "chat", one) for one in ("1", turn["id"]))
    assert alice.say("chat", turn, user("I keep bees.", id="1"), user("Hello.", id="2"))["accepted"] == 1
    assert Message.objects.get().pk == id_in_0_1_0(alice.person, "chat", "2")


def test_so_they_do_for_text_that_was_cleaned_differently_when_it_was_stored(alice):
    [turn] = Tally({}).hear("hook", "user", "Set the limit to 1000.")
    kept = user("Use password=hunter22x", id="1")
    alice.say("chat", turn, kept)
    Message.objects.filter(seq=1).update(content="Set the limit to [redacted].")
    Message.objects.filter(seq=2).update(content=kept["content"])
    alice.delete("sessions/chat")
    assert [alice.say("chat", one)["accepted"] for one in (turn, kept)] == [0, 0]


def test_under_another_secret_key_the_id_alone_keeps_a_message_away(alice, settings):
    alice.say("chat", user(SECRET, id="1"))
    alice.delete("sessions/chat")
    settings.SECRET_KEY = "another"
    assert alice.say("chat", user(SECRET, id="1"))["accepted"] == 0
