"""Names of people, circles, classes, keys and projects mean the same on every route."""

from unicodedata import normalize


def test_end_users_whose_names_only_look_alike_are_different_people(service):
    service.acting_for("x2").remember("I keep bees.")
    for name in ("x²", "ｘ2"):
        assert service.with_headers(**{"Memoryhub-Person": name.encode().decode("latin-1")}).facts() == []


def test_a_name_with_a_combining_accent_is_the_same_name(service):
    name = normalize("NFD", "équipe")
    service.post("circles", name=name, members=["ann", "ben"])
    service.patch("people/ben", classes=[name])
    ann, ben = service.acting_for("ann"), service.acting_for("ben")
    fact = ann.remember("Lunch is at noon.", circles=[name])
    ann.post(f"facts/{fact}/share", circles=[name], classes=[name])
    assert ben.facts("circle=e%CC%81quipe") == ["Lunch is at noon."]

    ann.say("chat", "Hello")
    ann.tool("session_scratchpad", session="chat", key=name, value="four")
    assert list(ann.tool("session_scratchpad", session="chat", key=name)["values"].values()) == ["four"]


def test_the_project_header_overrides_the_argument_in_lists_and_edits(alice):
    for project in ("shop", "bank"):
        fact = alice.remember(f"The {project} runs on Django.", project=project)
        alice.post("sessions", key=project, project=project)
    in_bank = alice.with_headers(**{"Memoryhub-Project": "bank"})
    for query in ("", "project=shop"):
        assert in_bank.facts(query) == ["The bank runs on Django."]
        assert [session["key"] for session in in_bank.get(f"sessions?{query}")["results"]] == ["bank"]
    assert in_bank.patch(f"facts/{fact}", project="shop")["project"] == "bank"
