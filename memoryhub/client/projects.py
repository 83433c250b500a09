"""The project of a folder: its git remote, or else its repository's root, or else the folder itself."""

import re
from pathlib import Path

MAX_LENGTH = 500
REMOTE = re.compile(r'^\s*\[remote "([^"\n]*)"\][^\[]*?^\s*url\s*=\s*"?([^"\n]*?)"?\s*(?:[ \t][#;].*)?$', re.M | re.I)
URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/]*@)?([^/:]+)(?::\d*)?/+([^?#]+).*", re.I)
SCP_STYLE = re.compile(r"(?:[^/]*@)?([^/:]{2,}):(?!//)/?(.+)")


def of_folder(folder: str | Path) -> str:
    """Reads git's files and runs nothing. Worktrees and subfolders belong to their repository."""
    try:
        path = Path(folder)
        if not path.is_absolute():
            return named(str(folder))
        path = path.resolve()
        root = next((place for place in (path, *path.parents) if (place / ".git").exists()), None)
        return of_repository(root) if root else named(str(path))
    except (OSError, ValueError, RuntimeError):
        return named(str(folder))


def of_repository(root: Path) -> str:
    git = root / ".git"
    if git.is_file():
        git = root / read(git).removeprefix("gitdir:").strip()
    if common := read(git / "commondir").strip():
        git = (git / common).resolve()
        root = git.parent if git.name == ".git" else git
    remotes = dict(REMOTE.findall(read(git / "config")))
    return of_remote(remotes.get("origin") or next(iter(remotes.values()), "")) or named(str(root))


def of_remote(url: str) -> str:
    """`host/owner/name`, the same over SSH and HTTPS and without credentials. Empty for a remote on this machine."""
    match = URL.fullmatch(url.strip()) or SCP_STYLE.fullmatch(url.strip())
    return named(f"{match[1]}/{match[2].rstrip('/').removesuffix('.git')}".lower()) if match else ""


def named(text: str) -> str:
    """The text as a project's name, which travels in a header. The end of a long path is what tells it apart."""
    return re.sub("[\x00-\x1f\x7f\ud800-\udfff]", "?", text)[-MAX_LENGTH:].strip()


def read(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""
