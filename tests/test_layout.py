"""What import-linter cannot see: imports by string, and cycles among the packages inside a layer."""

import ast
import re
from graphlib import TopologicalSorter
from itertools import takewhile
from pathlib import Path

from core import limits
from core.text import cleaning
from memoryhub.client import text, turns

ROOT = Path(__file__).parent.parent
PACKAGES = ("core", "sessions_app", "facts", "memoryhub")
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes())
    for package in PACKAGES
    for path in (ROOT / package).rglob("*.py")
    if "migrations" not in path.parts
}
# Django takes these by name. Each stands above all that it names.
CONFIGURATION = re.compile(r"memoryhub\.(settings|urls|asgi|cli|apps)|memoryhub\.portal\.(settings|urls)")


def nodes(kind):
    return [(module, node) for module, tree in SOURCES.items() for node in ast.walk(tree) if isinstance(node, kind)]


def test_no_module_of_ours_is_named_in_a_string_from_outside_its_package():
    named = [
        (module, node.value)
        for module, node in nodes(ast.Constant)
        if isinstance(node.value, str) and re.fullmatch(rf"({'|'.join(PACKAGES)})(\.\w[\w:]*)+\.?", node.value)
    ]
    assert ("core.jobs.broker", "core.jobs.worker.work") in named
    strays = [
        (module, name)
        for module, name in named
        if not CONFIGURATION.fullmatch(module) and not name.startswith(module.rpartition(".")[0])
    ]
    assert strays == []


def test_no_packages_import_each_other():
    imports = {}
    for module, node in nodes(ast.ImportFrom):
        for alias in node.names if node.module.split(".")[0] in PACKAGES else []:
            source, target = module.split("."), f"{node.module}.{alias.name}".split(".")
            depth = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(source, target, strict=False)))) + 1
            importer, imported = Path(*source[:depth]), Path(*target[:depth])
            if (ROOT / importer).is_dir() and (ROOT / imported).is_dir():
                imports.setdefault(importer, set()).add(imported)
    assert Path("core") in imports[Path("facts")]
    TopologicalSorter(imports).prepare()


def test_the_client_repeats_two_rules_of_the_servers_exactly():
    assert turns.MAX_MESSAGE_BYTES == limits.MESSAGE_BYTES
    sample = "".join(map(chr, range(0x10001)))
    assert text.clean(sample) == cleaning.clean(sample)
