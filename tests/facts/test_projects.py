"""With the project fixed by the host, another project's facts and sessions do not exist."""

import json

import pytest

from tests.turns import user

OURS, THEIRS, GLOBAL = "The shop runs on port 80.", "The blog runs on port 81.", "Every port is listed in the wiki."


@pytest.fixture
def shop(alice):
    return alice.with_headers(**{"Memoryhub-Project": "shop"})


@pytest.fixture
def theirs(alice):
    alice.remember(OURS, project="shop")
    alice.remember(GLOBAL)
    return alice.remember(THEIRS, project="blog")


@pytest.fixture
def blog_chat(alice):
    alice.post("sessions", key="chat", project="blog")
    alice.say("chat", "I prefer short answers about the blog.")


def test_another_projects_fact_is_neither_read_nor_changed(alice, shop, theirs):
    for path in ("", "/history"):
        shop.get(f"facts/{theirs}{path}", expect=404)
    shop.patch(f"facts/{theirs}", content="Changed.", expect=404)
    shop.post(f"facts/{theirs}/share", circles=["backend"], expect=404)
    shop.post(f"facts/{theirs}/status", status="archived", expect=404)
    shop.delete(f"facts/{theirs}", expect=404)
    shop.tool("memory_read", fact_ids=[theirs], expect=404)
    shop.tool("memory_remember", content="It runs on port 82.", supersedes=[theirs], expect=404)
    alice.search("blog")  # leaves this token a receipt
    shop.tool("memory_forget", fact_ids=[theirs], expect=404)
    assert set(alice.facts()) == {OURS, THEIRS, GLOBAL}


def test_no_argument_names_another_project(shop, theirs):
    assert set(shop.facts("project=blog")) == set(shop.search("port", project="blog")) == {OURS, GLOBAL}
    assert THEIRS not in json.dumps(shop.post("recall", query="Which port does the blog run on?", project="blog"))
    fact = shop.remember("Deploys are manual.", project="blog")
    assert shop.patch(f"facts/{fact}", project="")["project"] == "shop"
    assert shop.get(f"facts/{shop.remember('I like tea.', kind='preference', project='blog')}")["project"] == ""
    assert shop.post("sessions", key="new", project="blog")["project"] == "shop"


def test_staff_are_held_to_the_project_too(alice, staff):
    shared = alice.remember(THEIRS, project="blog", circles=["backend"])
    staff.with_headers(**{"Memoryhub-Project": "shop"}).delete(f"facts/{shared}", expect=404)
    staff.with_headers(**{"Memoryhub-Project": "blog"}).delete(f"facts/{shared}")


def test_what_another_project_forgot_is_not_listed_or_restored(alice, shop, theirs, blog_chat):
    alice.delete(f"facts/{theirs}")
    alice.delete("sessions/chat/messages/1")
    ours = shop.remember("Deploys are manual.")
    shop.delete(f"facts/{ours}")
    shop.say("own", "Hello.")
    shop.delete("sessions/own/messages/1")
    assert [one["fact_ids"] for one in shop.get("forgotten")["results"]] == [[], [ours]]
    shop.post(f"facts/{theirs}/restore", expect=404)
    assert len(alice.get("forgotten")["results"]) == 4


def test_another_projects_session_is_not_read(alice, shop, blog_chat):
    for path in ("", "/messages", "/summaries", "/scratchpad"):
        shop.get(f"sessions/chat{path}", expect=404)
    shop.delete("sessions/chat", expect=404)
    shop.tool("session_search", session="chat", expect=404)
    assert shop.discover("blog") == shop.get("sessions")["results"] == shop.tool("session_search")["sessions"] == []
    fact = alice.remember("I prefer short answers about the blog.", kind="preference", session="chat")
    assert [len(one.tool("memory_read", fact_ids=[fact])["facts"][0]["sources"]) for one in (alice, shop)] == [1, 0]


def test_a_conversation_goes_on_after_its_host_has_changed_project(alice, shop, theirs, blog_chat):
    assert shop.say("chat", user("Which port?"))["last_seq"] == 2
    inside = shop.inside("chat")
    assert set(inside.search("port")) == {OURS, GLOBAL}
    inside.tool("session_scratchpad", key="step", value="1")
    context = json.dumps(shop.post("sessions/chat/context", style="openai"))
    assert "short answers" in context and THEIRS not in context
    shop.post("sessions/chat/usage", input_tokens=5)
    assert shop.post("sessions/chat/finish")["project"] == "blog"


def test_a_sessions_own_project_is_only_a_default(alice, theirs):
    alice.post("sessions", key="work", project="shop")
    inside = alice.inside("work")
    assert set(inside.search("port")) == {OURS, GLOBAL}
    assert set(inside.search("port", project="blog")) == {THEIRS, GLOBAL}
    assert inside.tool("memory_read", fact_ids=[theirs])["facts"][0]["content"] == THEIRS


def test_an_export_is_whole_whatever_the_project(shop, theirs, blog_chat):
    exported = shop.raw("GET", "export").getvalue().decode()
    assert THEIRS in exported and "short answers" in exported


def test_forgetting_still_points_to_mentions_in_other_projects(alice, shop, blog_chat):
    fact = shop.remember("Blog replies should be brief.", kind="preference", session="elsewhere")
    [mention] = shop.delete(f"facts/{fact}")["also_mentioned_in"]
    shop.delete(f"sessions/{mention['session']}/messages/{mention['seq']}")
    assert alice.discover("short answers") == []


def test_a_forgotten_fact_is_in_the_project_of_its_newest_version(alice, shop):
    moved = alice.patch(f"facts/{alice.remember(OURS, project='shop')}", content=THEIRS, project="blog")["id"]
    alice.delete(f"facts/{moved}")
    shop.post(f"facts/{moved}/restore", expect=404)
    shop.delete(f"facts/{moved}?erase=true", expect=404)
    alice.with_headers(**{"Memoryhub-Project": "blog"}).post(f"facts/{moved}/restore", expect=200)


@pytest.mark.parametrize("named", ["", "blog"])
@pytest.mark.parametrize("text", [{}, {"content": "Every port is listed in the handbook."}])
def test_an_edit_does_not_take_a_global_fact_from_other_projects(alice, shop, named, text):
    edited = shop.patch(f"facts/{alice.remember(GLOBAL)}", project=named, **text)
    assert edited["project"] == ""
    assert alice.search("port", project="blog") == [edited["content"]]


def test_an_edit_can_move_a_global_fact_into_the_fixed_project(alice, shop):
    assert shop.patch(f"facts/{alice.remember(GLOBAL)}", project="shop")["project"] == "shop"


def test_a_continued_session_can_be_read_from_inside(alice, shop, blog_chat):
    alice.post("sessions", key="other", project="blog")
    inside = shop.inside("chat")
    inside.patch("sessions/chat/scratchpad", values={"step": 1})
    assert inside.get("sessions/chat/scratchpad")["values"] == {"step": 1}
    assert inside.get("sessions/chat")["last_seq"] == len(inside.get("sessions/chat/messages")["messages"]) == 1
    assert inside.get("sessions/chat/summaries")["results"] == []
    for path in ("", "/messages", "/summaries", "/scratchpad"):
        inside.get(f"sessions/other{path}", expect=404)


def test_a_message_that_was_forgotten_from_another_project_can_be_restored_from_there(alice, shop, blog_chat):
    shop.post(f"forgotten/{shop.delete('sessions/chat/messages/1')['id']}/restore", expect=204)
    assert len(alice.discover("short answers")) == 1


def test_another_projects_fact_is_not_restored_by_the_id_of_its_forgetting(alice, shop, theirs):
    alice.delete(f"facts/{theirs}")
    shop.post(f"forgotten/{alice.get('forgotten')['results'][0]['id']}/restore", expect=404)
