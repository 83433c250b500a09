"""The manual's examples work as written, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.server import Server

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The server is up already, on a free port, so `uv run` has nothing left to install.
PRELUDE = f'set -e; uv() {{ shift; "{sys.executable}" -m "$@"; }}'


def examples(page):
    return re.findall(r"^```sh\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def test_the_quick_start_and_the_examples_run(tmp_path):
    blocks = [
        examples("README.md")[1],
        *(one for page in ("concepts", "api", "sessions") for one in examples(f"docs/{page}.md")),
    ]
    with Server(tmp_path) as server:
        script = "\n".join([PRELUDE, *blocks]).replace("http://127.0.0.1:8000", server.url)
        env = server.env | {"MEMORYHUB_URL": server.url, "no_proxy": "127.0.0.1"}
        result = subprocess.run(["bash", "-c", script], env=env, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert '"content":"I am allergic to peanuts."' in result.stdout
    assert "about:blank" not in result.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!https?:)(.+?)\)", page.read_text())):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
