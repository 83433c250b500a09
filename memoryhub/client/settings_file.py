"""An edit of an agent's settings file, JSON or TOML, that keeps everything else in it."""

import json
import re
from pathlib import Path
from typing import Any

import tomlkit

from memoryhub.client import files
from memoryhub.client.agents import Edit, Misshapen
from memoryhub.client.errors import MemoryHubError
from memoryhub.client.turns import digest


class Change:
    """Worked out when it is made, and written by `apply`, so that one bad file leaves all of them as they were."""

    def __init__(self, path: Path, edit: Edit, adding: bool) -> None:
        self.path, self.edit, self.adding = path, edit, adding
        self.original = files.folder() / "before" / f"{digest(str(path))}-{path.name}"
        self.before = path.read_bytes() if path.exists() else None
        try:
            self.after = self.edited(self.before, True) if adding else self.undone()
        except (ValueError, Misshapen, tomlkit.exceptions.TOMLKitError) as error:
            raise MemoryHubError(f"Cannot edit {path}: {error}. Mend it and try again. Nothing was changed.") from None

    def undone(self) -> bytes | None:
        """The file as it first was, byte for byte, unless something else in it has changed since."""
        after = self.edited(self.before, False)
        if not holds_ours(self.before):
            return self.before
        original = self.original.read_bytes() if self.original.exists() else None
        return original if self.parsed(self.edited(original, False)) == self.parsed(after) else after

    def edited(self, content: bytes | None, adding: bool) -> bytes | None:
        settings = self.parsed(content)
        self.edit(settings, adding)
        if settings == self.parsed(content):
            return content
        if self.path.suffix == ".toml":
            return tomlkit.dumps(settings).encode()
        indent = re.search(rb"\n([ \t]+)\S", content or b"")
        text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False) + "\n"
        return text.encode(errors="backslashreplace")

    def parsed(self, content: bytes | None) -> Any:
        text = (content or b"").decode("utf-8-sig")
        settings = tomlkit.parse(text) if self.path.suffix == ".toml" else json.loads(text if text.strip() else "{}")
        if not isinstance(settings, dict):
            raise Misshapen("it is not a JSON object")
        return settings

    def apply(self) -> bool:
        """Returns whether the file changed."""
        if self.adding and self.before is not None and not holds_ours(self.before):
            files.made(self.original.parent)
            files.write(self.original, self.before)
        target = self.path.resolve()  # A link, as into a repository of dotfiles, stays a link.
        if self.after is None:
            target.unlink(missing_ok=True)
        elif self.after != self.before:
            target.parent.mkdir(parents=True, exist_ok=True)
            files.write(target, self.after, target.stat().st_mode & 0o777 if target.exists() else 0o600, flush=True)
        if not self.adding:
            self.original.unlink(missing_ok=True)
        return self.after != self.before


def holds_ours(content: bytes | None) -> bool:
    return bool(re.search(rb'memoryhub hook"|"-m",\s*"memoryhub",\s*"mcp"', content or b""))
