import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.errors import StartError
from memoryhub.ops import installation


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMORYHUB_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def test_racing_starts_agree_on_one_secret_key_that_only_the_owner_reads(home):
    with ThreadPoolExecutor(16) as pool:
        [key] = set(pool.map(lambda _: installation.secret_key(), range(16)))
    assert len(key) >= 50
    assert (home / "secret-key").stat().st_mode & 0o777 == 0o600
    assert home.stat().st_mode & 0o777 == 0o700


def test_a_given_secret_key_wins(monkeypatch):
    monkeypatch.setenv("MEMORYHUB_SECRET_KEY", "given")
    assert installation.secret_key() == "given"


def test_stray_variables_change_nothing(monkeypatch):
    for name, value in {"DATABASE_URL": "postgresql:///other", "PGOPTIONS": "-c search_path=other"}.items():
        monkeypatch.setenv(name, value)
    assert installation.database()["NAME"] == "memoryhub"
    assert "PGOPTIONS" not in os.environ


@pytest.mark.parametrize("url", ["hunter2", "mysql://a:hunter2@db/x", "postgresql://a:hunter2@db", "postgres://a:b:c/"])
def test_a_bad_database_url_is_refused_without_being_quoted(monkeypatch, url):
    monkeypatch.setenv("MEMORYHUB_DATABASE_URL", url)
    with pytest.raises(StartError, match="must look like") as refusal:
        installation.database()
    assert "hunter2" not in str(refusal.value)


def test_a_home_that_is_a_file_is_refused(home):
    home.touch()
    with pytest.raises(StartError, match="set MEMORYHUB_HOME"):
        installation.home()


@pytest.mark.parametrize("module", ["memoryhub.cli", "memoryhub.ops.serve"])
def test_the_command_line_and_the_supervisor_import_nothing_heavy(module, home):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True)
    assert not {"django", "psycopg", "rattler", "numpy"} & set(loaded.split())
    assert not home.exists()
