"""Try recall: what an agent would be given for a prompt, and why each item ranked."""

from dataclasses import replace
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from core import limits
from core.accounts.actor import Actor
from core.accounts.labels import Label
from core.text.tokens import estimate
from memoryhub.portal.decorators import page
from memoryhub.portal.forms import Form, Lines
from memoryhub.recall import recall, turn

SIGNALS = {
    "vector": "Similar meaning",
    "keyword": "Shared keywords",
    "trigram": "Similar spelling",
    "words": "Close words",
    "context_keyword": "Keywords nearby",
    "context_words": "Close words nearby",
    "reply": "Answers the question",
    "speaker": "Names the speaker",
    "user": "Said by a person",
    "length": "Says enough",
    "when": "Mentions a time",
    "date": "Said around then",
    "awaiting_vector": "Meaning, estimated",
}


class Prompt(Form):
    query = Lines(label="Prompt", max_length=limits.MESSAGE_BYTES, widget=forms.Textarea({"rows": 2}))
    circle = forms.TypedChoiceField(label="Asked in", required=False, coerce=int)
    project = forms.CharField(required=False, max_length=500, widget=forms.TextInput({"placeholder": "Any"}))
    budget_tokens = forms.IntegerField(label="Token budget", min_value=1, max_value=10**6, initial=recall.TOKENS)

    def __init__(self, data: Any, actor: Actor) -> None:
        super().__init__(data)
        chats = [(circle.pk, f"A group chat in {circle.name}") for circle in actor.person.circles.order_by("name")]
        self.fields["circle"].choices = [("", "A private chat"), *chats]  # type: ignore[attr-defined]


@page
def try_recall(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = Prompt.posted(request, actor=actor)
    if not form.is_valid():
        return form.render_page(request, "facts/recall.html")
    if circle := form.cleaned_data.pop("circle"):
        actor = replace(actor, session_label=Label.of([circle]))
    recalled = recall.recall(actor, **form.cleaned_data)
    strongest = max((value for item in recalled.items for value in item.hit.signals.values()), default=1)
    context = {"items": list(map(explained, recalled.items)), "strongest": strongest, "tokens": estimate(recalled.text)}
    return form.render_page(request, "facts/recall.html", recalled=recalled, **context)


def explained(item: turn.Item) -> dict[str, Any]:
    signals = sorted(item.hit.signals.items(), key=lambda signal: -signal[1])
    named = [(SIGNALS.get(name, name), value) for name, value in signals]
    return {"kind": item.kind, "row": item.hit.row, "score": item.hit.score, "signals": named}
