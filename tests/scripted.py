"""A scripted OpenAI-compatible server behind real HTTP on loopback: the only stand-in that the tests use."""

import json
import math
import re
import threading
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Status:
    """An HTTP error. Like real ones, its body quotes the request."""

    code: int


@dataclass
class Cut:
    """A reply that stopped at the token limit."""

    text: str


@dataclass
class Stall:
    """Silence, then the default reply. With `drip`, blanks keep the connection busy meanwhile, as gateways do."""

    seconds: float
    drip: bool = False


@dataclass
class Raw:
    """A 200 with exactly this body: bytes as they are, anything else as JSON."""

    body: object


class Provider:
    """Use as `with Provider() as provider:`. It serves from the moment it is made until `close()`."""

    def __init__(self, port=0):
        self.replies = deque()
        self.default = "OK"
        self.requests = []  # bodies sent to /chat/completions and /messages
        self.headers = []  # of every request, with names in lower case
        self.usage = {"input": 100, "output": 20, "cached": 40}  # the input includes the cached
        self.dimensions = 384
        self.embedding_failures = []  # statuses, as numbers or Status, answered first
        self.embedded = []  # every text that was given a vector
        self.connections = 0
        self.closed = threading.Event()
        self._faults = []
        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def say(self, *replies):
        """Queue replies: text, a dict (sent as JSON text), one of the classes above, or a function of the request."""
        self.replies.extend(replies)

    def vector(self, text):
        counts = [0.0] * self.dimensions
        for word in re.findall(r"\w+", text.lower()) or [""]:
            counts[zlib.crc32(word.encode()) % self.dimensions] += 1
        length = math.hypot(*counts)
        return [count / length for count in counts]

    def close(self):
        """Stop serving, and raise what a scripted function raised: in the server's thread it would go unseen."""
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()
        if self._faults:
            raise self._faults.pop(0)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def next_reply(self, body):
        self.requests.append(body)
        try:
            reply = self.replies.popleft()
        except IndexError:
            reply = self.default
        return self.played(reply, body)

    def played(self, reply, body):
        try:
            return reply(body) if callable(reply) else reply
        except Exception as fault:
            self._faults.append(fault)
            return Status(500)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.provider = self.server.provider
        self.provider.connections += 1
        with suppress(ConnectionError):  # A client that timed out has hung up.
            super().handle()

    def log_message(self, *args):
        pass

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.provider.closed.is_set():  # A kept-alive connection outlives the listener.
            raise ConnectionAbortedError
        self.provider.headers.append({name.lower(): value for name, value in self.headers.items()})
        match self.path.partition("?")[0]:
            case "/v1/chat/completions":
                self.converse(self.openai_reply)
            case "/v1/messages":
                self.converse(self.anthropic_reply)
            case "/v1/embeddings":
                self.embed()
            case _:
                self.refuse(404)

    def converse(self, shape):
        reply, blanks = self.provider.next_reply(self.body), 0
        if isinstance(reply, Stall):
            if reply.drip:
                blanks = int(reply.seconds / 0.05)
            else:
                self.provider.closed.wait(reply.seconds)
            reply = "" if isinstance(self.provider.default, Stall) else self.provider.default
            reply = self.provider.played(reply, self.body)
        match reply:
            case Status(code):
                self.refuse(code)
            case Raw(body):
                self.send(200, body)
            case Cut(text):
                self.send(200, shape(text, cut=True), blanks)
            case _:
                text = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
                self.send(200, shape(text, cut=False), blanks)

    def openai_reply(self, text, cut):
        usage = self.provider.usage
        message = {"role": "assistant", "content": text}
        return {
            "id": "chatcmpl-scripted",
            "object": "chat.completion",
            "created": 0,
            "model": self.body.get("model"),
            "choices": [{"index": 0, "message": message, "finish_reason": "length" if cut else "stop"}],
            "usage": {
                "prompt_tokens": usage["input"],
                "completion_tokens": usage["output"],
                "total_tokens": usage["input"] + usage["output"],
                "prompt_tokens_details": {"cached_tokens": usage["cached"]},
            },
        }

    def anthropic_reply(self, text, cut):
        usage = self.provider.usage
        return {
            "id": "msg_scripted",
            "type": "message",
            "role": "assistant",
            "model": self.body.get("model"),
            "content": [{"type": "text", "text": text}],
            "stop_reason": "max_tokens" if cut else "end_turn",
            "stop_sequence": None,
            "usage": {
                "input_tokens": usage["input"] - usage["cached"],
                "output_tokens": usage["output"],
                "cache_read_input_tokens": usage["cached"],
                "cache_creation_input_tokens": 0,
            },
        }

    def embed(self):
        provider, given = self.provider, self.body["input"]
        texts = [given] if isinstance(given, str) else given
        if provider.embedding_failures:
            failure, *provider.embedding_failures = provider.embedding_failures
            return self.refuse(getattr(failure, "code", failure))
        if not 0 < len(texts) <= 2048 or not all(texts):  # OpenAI's own limits.
            return self.refuse(400)
        provider.embedded.extend(texts)
        data = [{"object": "embedding", "index": n, "embedding": provider.vector(text)} for n, text in enumerate(texts)]
        usage = {"prompt_tokens": len(texts), "total_tokens": len(texts)}
        self.send(200, {"object": "list", "model": self.body.get("model"), "data": data, "usage": usage})

    def refuse(self, code):
        self.send(code, {"error": {"type": "scripted", "message": f"Refused: {self.body}"}})

    def send(self, code, body, blanks=0):
        payload = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(blanks + len(payload)))
        self.end_headers()
        for _ in range(blanks):
            self.wfile.write(b" ")
            self.provider.closed.wait(0.05)
        self.wfile.write(payload)


@pytest.fixture
def provider():
    with Provider() as server:
        yield server


@pytest.fixture
def chat_model(provider, settings):
    settings.LLM_BASE_URL = provider.url
    settings.LLM_MODEL = "scripted"
    settings.LLM_API_KEY = ""
    return provider
