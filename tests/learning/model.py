"""What the scripted chat model answers, and how a test gets a conversation learnt from."""

import re

from tests.cast import run_jobs


def fact(content, *sources, kind="fact", **fields):
    blank = {"subject": None, "when": None, "until": None, "ahead": False, "relation": "new", "target": None}
    return {"content": content, "kind": kind, "sources": list(sources or [1]), **blank, **fields}


def shown(request):
    return request["messages"][-1]["content"]


def number_of(text, request):
    """The small number under which the model was offered a known fact."""
    known = shown(request).partition("</known_facts>")[0]
    return int(re.search(rf"^(\d+)\. .*{re.escape(text)}", known, re.M)[1])


def finds(*facts):
    """A reply to an extraction. A `target` that is text stands for the number of the known fact that holds it."""

    def reply(request):
        return {
            "facts": [
                one | {"target": number_of(one["target"], request)} if isinstance(one["target"], str) else one
                for one in facts
            ]
        }

    return reply


def is_profile(request):
    return request["messages"][0]["content"].startswith("Condense")


def plain_profile(request):
    listed = re.findall(r"^(\d+)\. \(\w+\) (.*)$", shown(request), re.M)
    return {"lines": [{"section": "identity", "text": text, "facts": [int(number)]} for number, text in listed]}


def by_default(request):
    return plain_profile(request) if is_profile(request) else {"facts": []}


def learn(caller, session, *messages):
    """Store a conversation, finish it, let the workers run, and return its ingest job."""
    caller.say(session, *messages)
    caller.post(f"sessions/{session}/finish")
    run_jobs()
    return caller.get("jobs?kind=ingest")["results"][0]
