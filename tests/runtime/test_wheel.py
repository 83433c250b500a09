import shutil
from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder


def test_the_wheel_holds_the_code_with_templates_and_static_files_inside_the_package(pytestconfig, tmp_path):
    shipped = {
        "memoryhub/cli.py": "memoryhub/cli.py",
        "facts/migrations/0001_initial.py": "facts/migrations/0001_initial.py",
        "sessions_app/models.py": "sessions_app/models.py",
        "templates/facts/list.html": "memoryhub/templates/facts/list.html",
        "static/site.css": "memoryhub/static/site.css",
    }
    for name in [*shipped, "tests/server.py", "README.md"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    shutil.copy(pytestconfig.rootpath / "pyproject.toml", tmp_path)

    [path] = WheelBuilder(str(tmp_path)).build(directory=str(tmp_path / "dist"), versions=["standard"])
    with ZipFile(path) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == set(shipped.values())
