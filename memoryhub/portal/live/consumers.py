"""The portal's socket. It says only which topics changed; the page then fetches them as it always does."""

import asyncio
import time
from contextlib import suppress
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from channels.routing import URLRouter
from django.conf import settings
from django.contrib import auth
from django.db import Error as DatabaseTrouble
from django.http import HttpRequest, parse_cookie
from django.urls import re_path

from core.accounts.actor import Actor
from core.accounts.labels import Label, is_cleared
from core.accounts.models import Person
from memoryhub.portal.live.listener import Inbox, listener
from memoryhub.portal.live.notices import FACTS, JOBS

LOGGED_OUT, TRY_AGAIN = 4401, 4503
PAUSE_SECONDS = 0.5  # between messages, so that a burst of writes costs a page two fetches a second
HEARTBEAT_SECONDS = 25


def is_our_origin(origin: str, host: str) -> bool:
    """Browsers send cookies with a socket that any site opens, and another port is another site."""
    public = urlsplit(settings.PUBLIC_URL.lower())
    public_host = public.netloc.removesuffix(":443" if public.scheme == "https" else ":80")
    ours = {f"{public.scheme}://{public_host}"} if public_host else set()
    if host and host != public_host:
        ours |= {f"http://{host}", f"https://{host}"}
    return origin in ours


def logged_in(session_key: str) -> Person | None:
    request = HttpRequest()
    request.session = import_module(settings.SESSION_ENGINE).SessionStore(session_key)
    person = auth.get_user(request)
    return person if isinstance(person, Person) else None


def news(session_key: str, topics: set[str], labels: set[Label]) -> list[str] | None:
    """What this log-in may hear at this moment, or None if it has ended."""
    if not (person := logged_in(session_key)):
        return None
    actor = Actor(person)
    if any(is_cleared(actor, label) for label in labels):
        topics = topics | {FACTS}
    return sorted(topics & {JOBS, FACTS})


class Updates(AsyncJsonWebsocketConsumer):  # type: ignore[misc]
    relaying: asyncio.Task[None] | None = None

    async def __call__(self, *arguments: Any) -> None:
        try:
            await super().__call__(*arguments)
        finally:
            if self.relaying:
                self.relaying.cancel()

    async def connect(self) -> None:
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in self.scope["headers"]}
        if self.scope["path"] != "/live" or not is_our_origin(headers.get("origin", ""), headers.get("host", "")):
            await self.close()
            return
        await self.accept()  # even without a log-in, since a browser can read a close code but not a refusal
        session_key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME, "")
        self.relaying = asyncio.create_task(self.relay(session_key))

    async def receive(self, *arguments: Any, **options: Any) -> None:
        """Nothing that a browser sends has any effect."""

    async def relay(self, session_key: str) -> None:
        with suppress(OSError):  # The browser left just as it was being written to.
            try:
                if person := await database_sync_to_async(logged_in)(session_key):
                    await self.follow(Inbox(person.pk), session_key)
            except DatabaseTrouble:
                await self.close(TRY_AGAIN)
            else:
                await self.close(LOGGED_OUT)

    async def follow(self, inbox: Inbox, session_key: str) -> None:
        """Returns when the log-in ends."""
        listener.add(inbox)
        heartbeat = time.monotonic() + HEARTBEAT_SECONDS
        try:
            while True:
                taken = await inbox.take(timeout=heartbeat - time.monotonic())
                if (topics := await database_sync_to_async(news)(session_key, *taken)) is None:
                    return
                if topics or time.monotonic() >= heartbeat:
                    await self.send_json(topics)
                    heartbeat = time.monotonic() + HEARTBEAT_SECONDS
                await asyncio.sleep(PAUSE_SECONDS)
        finally:
            listener.remove(inbox)


# Every path comes here: one with no route would be logged as a server error, where it should just be refused.
application = URLRouter([re_path("", Updates.as_asgi())])
