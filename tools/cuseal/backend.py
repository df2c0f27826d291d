"""A build backend, so that `pip install .` makes what `cuseal wheel` does. See docs/wheels.md."""

import dataclasses
import glob
import io
import sys
import tarfile
from pathlib import Path
from typing import Any

from pyproject_metadata import StandardMetadata

from cuseal._caller.errors import Error
from cuseal.building.options import completed
from cuseal.building.recipe import Request
from cuseal.building.wheel import Project, make_wheel

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_NOT_SOURCES = {"build", "dist", "target", "__pycache__"}


def build_wheel(
    wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None
) -> str:
    project, request = _read_project()
    return make_wheel(project, request, Path(wheel_directory)).name


# There is no Python to edit, so an editable installation is an ordinary one.
build_editable = build_wheel


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    """It holds the project's folder, without hidden files, environments and what builds leave."""
    project, _ = _read_project()
    path = Path(sdist_directory, f"{project.stem}.tar.gz").absolute()

    def if_source(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        name = Path(*Path(member.name).parts[1:])
        is_left_out = name.name.startswith(".") or str(name) in {*_NOT_SOURCES, "PKG-INFO"}
        return None if is_left_out or (name / "pyvenv.cfg").exists() else member

    with tarfile.open(path, "w:gz") as archive:
        archive.add(".", project.stem, filter=if_source)
        content = project.metadata.encode()
        header = tarfile.TarInfo(f"{project.stem}/PKG-INFO")
        header.size = len(content)
        archive.addfile(header, io.BytesIO(content))
    return path.name


def _read_project() -> tuple[Project, Request]:
    document = tomllib.loads(Path("pyproject.toml").read_text("utf-8-sig"))
    about = StandardMetadata.from_pyproject(document)
    if about.dynamic or about.scripts or about.gui_scripts or about.entrypoints:
        raise Error("this backend takes no `dynamic` field, script or entry point in [project]")
    licences = {str(path): path for path in about.license_files or ()}
    project = Project(
        document["project"]["name"], str(about.version), str(about.as_rfc822()), licences
    )
    return project, _request_in(document.get("tool", {}).get("cuseal", {}))


def _request_in(table: dict[str, Any]) -> Request:
    """The keys are the options of `cuseal build`."""
    fields = {field.name.replace("_", "-"): field for field in dataclasses.fields(Request)}
    values: dict[str, Any] = {}
    for key, given in table.items():
        if key not in fields:
            raise Error(f"[tool.cuseal] has no key `{key}`: its keys are {', '.join(fields)}")
        kind = type(fields[key].default) if fields[key].type in (bool, str) else list
        value = [given] if kind is list and isinstance(given, str) else given
        if not isinstance(value, kind) or (isinstance(value, list) and {*map(type, value)} - {str}):
            wanted = {bool: "true or false", str: "a string"}.get(kind, "a list of strings")
            raise Error(f"`{key}` in [tool.cuseal] must be {wanted}")
        values[fields[key].name] = value
    if not values.get("sources"):
        raise Error('[tool.cuseal] needs `sources`, as in sources = ["src/*.cu"]')
    values["sources"] = [path for each in values["sources"] for path in _matches(each)]
    return completed(Request(**values))


def _matches(pattern: str) -> list[str]:
    return sorted(glob.glob(pattern, recursive=True)) or [pattern]  # noqa: PTH207
