import gc
import os
from pathlib import Path

import pytest

pytest_plugins = ["tests.database", "tests.scripted", "tests.cast", "tests.browser", "tests.client.site"]

MAX_WORKERS = 4  # Each has a PostgreSQL and servers of its own.

gc.set_threshold(50_000)  # At the default of 700, collecting garbage slows the import of the test modules.


def names_one_file(config):
    return len(config.args) == 1 and Path(config.args[0].partition("::")[0]).is_file()


def pytest_configure(config):
    """A file or a test that is asked for by name runs whatever its markers, unless the command has its own `-m`."""
    if names_one_file(config) and config.option.markexpr in config.getini("addopts"):
        config.option.markexpr = ""


def pytest_xdist_auto_num_workers(config):
    """What `-n auto` means. One file runs in this process, which starts sooner and can show its output."""
    if names_one_file(config):
        return 0
    return min(os.cpu_count() or 1, MAX_WORKERS)


@pytest.hookimpl(tryfirst=True)  # before `-m` deselects
def pytest_collection_modifyitems(items):
    for item in items:
        if "chromium" in item.fixturenames:
            item.add_marker(pytest.mark.browser)


def pytest_collection_finish():
    gc.freeze()  # Otherwise every full collection walks all that the test modules have imported.
