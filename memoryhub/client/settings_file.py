"""An edit of an agent's settings file, JSON or TOML, that keeps everything else in it."""

import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from memoryhub.client import files
from memoryhub.client.agents import NAME, Edit, Misshapen, holds_ours
from memoryhub.client.errors import MemoryHubError
from memoryhub.client.keys import digest


class Change:
    """Worked out when it is made, and written by `apply`, so that one bad file leaves all of them as they were."""

    def __init__(self, path: Path, edit: Edit, adding: bool) -> None:
        self.path, self.edit, self.adding = path, edit, adding
        self.original = files.folder() / "before" / f"{digest(str(path))}-{path.name}"
        self.before = path.read_bytes() if path.exists() else None
        try:
            self.had_ours = holds_ours(parsed(path, self.before))
            self.after = self.edited(True) if adding else self.undone()
        except (ValueError, Misshapen, TOMLKitError) as error:
            raise MemoryHubError(f"Cannot edit {path}: {error}. Mend it and try again. Nothing was changed.") from None

    def wanted(self, content: bytes | None, adding: bool) -> dict[str, Any]:
        settings = parsed(self.path, content)
        self.edit(settings, adding)
        return settings

    def undone(self) -> bytes | None:
        """The file as it first was, byte for byte, unless something else in it has changed since."""
        if not self.had_ours:
            return self.before
        original = self.original.read_bytes() if self.original.exists() else None
        after = self.edited(False)
        unchanged = self.wanted(original, False) == self.wanted(self.before, False)
        return original if unchanged and comments(original) == comments(after) else after

    def edited(self, adding: bool) -> bytes | None:
        wanted, text = self.wanted(self.before, adding), (self.before or b"").decode("utf-8-sig")
        if wanted == parsed(self.path, self.before):
            return self.before
        if self.path.suffix == ".toml":
            return self.edited_toml(text, wanted, adding).encode()
        indent = re.search(r"\n([ \t]+)\S", text)
        text = json.dumps(wanted, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        return text.encode(errors="backslashreplace")

    def edited_toml(self, text: str, wanted: dict[str, Any], adding: bool) -> str:
        """After a dotted key, tomlkit puts a new table where it takes in the keys below. So the result is checked."""
        document = tomlkit.parse(text)
        self.edit(document, adding)
        attempts = [tomlkit.dumps(document)]
        if adding:
            attempts.append(f"{text}\n" + tomlkit.dumps({"mcp_servers": {NAME: wanted["mcp_servers"][NAME]}}))
        for attempt in attempts:
            with suppress(tomllib.TOMLDecodeError):
                if {"mcp_servers": {}} | tomllib.loads(attempt) == {"mcp_servers": {}} | wanted:
                    return attempt
        raise Misshapen(f"write its servers as tables, such as [mcp_servers.{NAME}]")

    def apply(self) -> bool:
        """Returns whether the file changed."""
        if self.adding and self.before is not None and not self.had_ours:
            files.made(self.original.parent)
            files.write(self.original, self.before)
        target = self.path.resolve()  # A link, as into a repository of dotfiles, stays a link.
        if self.after is None:
            target.unlink(missing_ok=True)
        elif self.after != self.before:
            target.parent.mkdir(parents=True, exist_ok=True)
            files.write(target, self.after, target.stat().st_mode & 0o777 if target.exists() else 0o600, flush=True)
        if not self.adding or self.before is None:
            self.original.unlink(missing_ok=True)
        return self.after != self.before


def parsed(path: Path, content: bytes | None) -> dict[str, Any]:
    if not (text := (content or b"").decode("utf-8-sig")).strip():
        return {}
    settings = tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)
    if not isinstance(settings, dict):
        raise Misshapen("it is not a JSON object")
    return settings


def comments(content: bytes | None) -> list[bytes]:
    return re.findall(rb'#[^"\r\n]*', content or b"")


def is_connected(path: Path) -> bool:
    """A file that cannot be parsed may well hold our entries."""
    try:
        return path.exists() and holds_ours(parsed(path, path.read_bytes()))
    except (ValueError, Misshapen):
        return True
