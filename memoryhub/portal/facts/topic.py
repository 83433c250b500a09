"""Forget everything about a topic. The topic is posted, so that it stays out of the browser's history."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from core.accounts.actor import Actor
from facts.forgetting import forget, topics
from facts.forgetting.reach import Reach
from facts.models import RESTORE_WINDOW
from memoryhub.portal.decorators import page
from memoryhub.portal.facts.going import Going
from memoryhub.portal.forms import Form
from sessions_app import access, scratchpad, summary_copies, titles


class TopicForm(Form):
    topic = forms.CharField(max_length=200, widget=forms.TextInput({"autocomplete": "off", "dir": "auto"}))


@page
def forget_about(request: HttpRequest, actor: Actor) -> HttpResponse:
    form, context = TopicForm.posted(request), dict[str, Any](days=RESTORE_WINDOW.days)
    if form.is_valid():
        found = topics.find(actor, form.cleaned_data["topic"])
        naming = forget.removed_by(Reach(actor, topic=form.cleaned_data["topic"]))
        context |= {
            "titled": titles.revealing(naming),
            "summaries": [one for one in summary_copies.revealing(naming) if access.reads_whole(actor, one.session)],
            "notes": scratchpad.revealing(naming),
            "facts": [(fact, fact in found.naming) for fact in found.facts],
            "going": found.reach and Going(found.reach, found.facts),
            "said": [(message, message in found.naming) for message in found.messages],
            "is_cut": found.is_cut,
            "degraded": found.degraded,
        }
    return form.render_page(request, "facts/forget_about.html", **context)
