"""Which server to call, and with which token: an argument, or else the environment, or else what `connect` saved."""

import os
import re
from pathlib import Path

from memoryhub.client import files
from memoryhub.client.errors import MemoryHubError, Refused

DEFAULT_URL = "http://127.0.0.1:8000"
URL = re.compile(r"(https?)://(([\w.-]+|\[[0-9a-fA-F:.]+\])(?::(\d{1,5}))?)(/[\w./~%-]*)?", re.A)


def saved_at() -> Path:
    return files.folder() / "connection.json"


class Connection:
    def __init__(self, url: str | None = None, token: str | None = None) -> None:
        saved = {} if url and token else files.load(saved_at())
        self.url = (url or os.environ.get("MEMORYHUB_URL") or saved.get("url") or DEFAULT_URL).strip().rstrip("/")
        # The saved token goes to the server that it was saved for, and to no other.
        saved_token = saved.get("token", "") if saved.get("url") == self.url else ""
        self.token = (token or os.environ.get("MEMORYHUB_TOKEN") or saved_token).strip()
        self.is_saved = self.token in ("", saved.get("token"))
        self.saved_for: str = saved.get("person", "")

    def address(self) -> tuple[str, str, str, int, str]:
        """The scheme, the Host header, the host, the port and the path."""
        if not (match := URL.fullmatch(self.url)) or int(match[4] or 0) > 65535:
            raise MemoryHubError(f"The server's address must look like {DEFAULT_URL}. Check MEMORYHUB_URL.")
        port = int(match[4] or (443 if match[1] == "https" else 80))
        return match[1], match[2], match[3].strip("[]"), port, match[5] or ""

    def headers(self, **fixed: str | None) -> dict[str, bytes]:
        """`fixed` may name a `person`, a `session`, a `circle` and a `project`."""
        if not re.fullmatch(r"[!-~]+", self.token):
            mend = "Set MEMORYHUB_TOKEN, or run `memoryhub connect`. `memoryhub token add NAME` makes a token."
            raise Refused(f"There is no usable token for {self.url}. {mend}", 401, "Authorization")
        headers = {"Authorization": f"Bearer {self.token}".encode()}
        for name, value in fixed.items():
            if value is None:
                continue
            if value != value.strip() or re.search("[\x00-\x1f\x7f\ud800-\udfff]", value):
                raise Refused(f"{name}: Leave out control characters, and blanks at either end.", 400, name)
            headers[f"Memoryhub-{name.title()}"] = value.encode()
        return headers

    def save(self, person: str) -> None:
        files.save(saved_at(), {"url": self.url, "token": self.token, "person": person})
