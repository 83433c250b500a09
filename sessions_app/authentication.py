"""The session that a REST call is made from."""

from rest_framework.request import Request

from core.accounts.actor import Actor
from core.accounts.authentication import TokenAuthentication
from core.accounts.models import Person
from sessions_app import access

SESSION_HEADER = "Memoryhub-Session"


class CallingSessionAuthentication(TokenAuthentication):
    """A view's `opens(handle)` says that this very request may open the calling session, and concerns no other."""

    def authenticate(self, request: Request) -> tuple[Person, Actor]:
        person, actor = super().authenticate(request)  # checks the scope first, since naming a session may open it
        view, handle = (request.parser_context or {})["view"], request.headers.get(SESSION_HEADER)
        if handle is not None and hasattr(view, "opens") and view.opens(handle):
            return person, actor
        return person, access.calling_from(actor, handle)
