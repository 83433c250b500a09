"""The Python client."""

import json
import random
import re
import time
from collections.abc import Mapping
from copy import copy
from datetime import date
from typing import Any, Literal, Self, cast
from uuid import UUID, uuid4

import httpx2

from memoryhub.client.connection import Connection
from memoryhub.client.errors import MemoryHubError, Refused, Unavailable, reply_of
from memoryhub.client.replies import Appended, Fact, Hit, Recalled, Remembered

Json = dict[str, Any]
Style = Literal["openai", "anthropic"]
NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
REPEATABLE_TOOLS = ("memory_remember", "memory_search", "memory_read", "session_search", "session_scratchpad")
FIRST_PAUSE = 0.25


class MemoryHub:
    """`person`, `session`, `circle` and `project` go with every call as headers, so that no tool call can name others.

    Further keyword arguments of a method are the route's own. One client may be shared between threads.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        person: str | None = None,
        session: str | None = None,
        circle: str | None = None,
        project: str | None = None,
        timeout: float = 10,
        retries: int = 3,
        transport: httpx2.BaseTransport | None = None,
    ) -> None:
        self.connection = Connection(url, token)
        self.connection.address()
        self.fixed = {"person": person, "session": session, "circle": circle, "project": project}
        self.retries = retries
        self.http = httpx2.Client(timeout=timeout, transport=transport or httpx2.HTTPTransport())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.http.close()

    def within(self, **fixed: str | None) -> Self:
        """This client for another `person`, `session`, `circle` or `project`. The two share their connections."""
        if unknown := fixed.keys() - self.fixed.keys():
            raise TypeError(f"within() takes person, session, circle and project, not {unknown.pop()}")
        other = copy(self)
        other.fixed = self.fixed | fixed
        return other

    def remember(self, content: str, **options: Any) -> Remembered:
        return cast(Remembered, self.call("memory_remember", {"content": content, **options}))

    def search(self, query: str, **options: Any) -> list[Fact]:
        return cast(list[Fact], self.call("memory_search", {"query": query, **options})["facts"])

    def forget(self, *fact_ids: str, reason: str = "") -> list[str]:
        """Takes only ids that this token was shown."""
        return cast(list[str], self.call("memory_forget", {"fact_ids": fact_ids, "reason": reason})["forgotten"])

    def forget_messages(self, *message_ids: str, reason: str = "") -> list[str]:
        """Takes only ids that this token was shown."""
        reply = self.call("memory_forget", {"message_ids": message_ids, "reason": reason})
        return [message["message_id"] for message in reply["messages"]]

    def search_messages(self, query: str, **options: Any) -> list[Hit]:
        return cast(list[Hit], self.call("session_search", {"query": query, **options}).get("hits", []))

    def recall(self, query: str = "", **options: Any) -> Recalled:
        return cast(Recalled, self.request("POST", "recall", {"query": query, **options}, repeatable=True))

    def open(self, **options: Any) -> Json:
        """Open the session ahead of its first message, to give it a `circle` or a `title`."""
        return self.request("POST", "sessions", {"key": self.session(), **options}, repeatable=True)

    def append(self, *messages: Any, **options: Any) -> Appended:
        """Store messages, as dicts or as either vendor's SDK returns them. Each gets an id if it has none."""
        batch = [message | {"id": message.get("id") or uuid4().hex} for message in map(plain, messages)]
        path = f"sessions/{self.session()}/messages"
        return cast(Appended, self.request("POST", path, {"messages": batch, **options}, repeatable=True))

    def context(self, style: Style, **options: Any) -> Json:
        """The arguments for the next model call, bar the model: tools, system prompt, messages and memory."""
        path = f"sessions/{self.session()}/context"
        return cast(Json, self.request("POST", path, {"style": style, **options}, repeatable=True)["request"])

    def finish(self) -> None:
        self.request("POST", f"sessions/{self.session()}/finish", repeatable=True)

    def tools(self, style: Style) -> list[Json]:
        """The tools that this token may call, in that vendor's form."""
        return cast(list[Json], self.request("GET", "tools")[style])

    def run(self, tool_call: Any) -> Json:
        """Run OpenAI's tool call or Anthropic's `tool_use` block, and return the tool message or `tool_result` block.

        A call that the model got wrong comes back as an error for it to read. A refused token is raised.
        """
        call = plain(tool_call)
        function = call.get("function", call)
        try:
            reply, failed = self.call(function["name"], arguments_of(function)), False
        except Refused as refusal:
            if refusal.status in (401, 429) or refusal.field.startswith("Memoryhub-"):
                raise
            reply, failed = {"error": str(refusal)}, True
        content = json.dumps(reply, ensure_ascii=False)
        if call.get("type") == "tool_use":
            return {"type": "tool_result", "tool_use_id": call["id"], "content": content, "is_error": failed}
        return {"role": "tool", "tool_call_id": call["id"], "content": content}

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Json:
        if not re.fullmatch(r"\w{1,100}", tool, re.A):
            raise Refused("There is no such tool.", 404)
        if tool == "memory_remember":  # Under an id, a second delivery changes nothing.
            arguments = {**arguments, "id": arguments.get("id") or uuid4().hex}
        return self.request("POST", f"tools/{tool}", arguments, repeatable=tool in REPEATABLE_TOOLS)

    def request(self, method: str, path: str, data: Any = None, *, repeatable: bool = False) -> Json:
        """Call any route under `/api/v1/`. What may have taken effect is sent again only if it is `repeatable`."""
        url, repeatable = self.connection.url, repeatable or method == "GET"
        headers = [(name.encode(), value) for name, value in self.connection.headers(**self.fixed).items()]
        headers.append((b"Content-Type", b"application/json"))
        body = None if data is None else json.dumps(data, default=as_text)
        for attempt in range(self.retries + 1):
            last = attempt == self.retries
            try:
                response = self.http.request(method, f"{url}/api/v1/{path}", content=body, headers=headers)
            except httpx2.RequestError as error:
                if last or not (repeatable or isinstance(error, NEVER_SENT)):
                    raise Unavailable(f"{url} does not answer ({error or type(error).__name__}).") from error
            else:
                status = response.status_code
                if last or not (status == 429 or (repeatable and status in (502, 503, 504))):
                    break
            time.sleep(FIRST_PAUSE * 2**attempt * random.uniform(1, 1.5))
        return reply_of(url, status, response.content)

    def session(self) -> str:
        if not (session := self.fixed["session"]):
            raise MemoryHubError("This needs a session. Pass `session=` to MemoryHub() or to within().")
        if not re.fullmatch(r"(?!\.+\Z)[\w.:@-]{1,200}", session, re.A):
            raise Refused("A session key is 1 to 200 of the characters A-Z a-z 0-9 . _ : @ -", 400, "session")
        return session


def plain(value: Any) -> Json:
    return dict(value) if isinstance(value, Mapping) else cast(Json, value.model_dump(mode="json", exclude_none=True))


def as_text(value: Any) -> Any:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    if hasattr(value, "model_dump"):
        return plain(value)
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON")


def arguments_of(function: Json) -> Json:
    arguments = function.get("input", function.get("arguments")) or {}
    try:
        arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise Refused("The arguments must be one JSON object.")
    return arguments
