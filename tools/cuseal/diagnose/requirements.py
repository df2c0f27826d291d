"""The CUDA release that a package's requirements imply."""

import contextlib
import re
import zipfile
import zlib
from collections.abc import Iterator
from email.parser import HeaderParser
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from cuseal.diagnose.releases import Release, release_in, release_in_tag

_LONGEST_METADATA = 1 << 20
_OF_ONE_RELEASE = re.compile(r"nvidia-.*-cu\d\d|cupy-cuda\d+x?|jax-cuda\d+-(plugin|pjrt)")


def requirements_in(metadata: str) -> Iterator[Requirement]:
    """Broken ones are skipped."""
    for line in HeaderParser().parsestr(metadata).get_all("Requires-Dist", []):
        with contextlib.suppress(InvalidRequirement):
            yield Requirement(line)


def is_extra(requirement: Requirement) -> bool:
    return "extra" in str(requirement.marker)


def lower_bound(requirement: Requirement) -> Release | None:
    bounds = (each.version for each in requirement.specifier if each.operator[0] in "=>~")
    return release_in(next(bounds, ""))


def release_required_by(requirement: Requirement) -> Release | None:
    name = canonicalize_name(requirement.name)
    is_runtime = name.startswith("nvidia-cuda-runtime") or name == "cuda-toolkit"
    named = release_in_tag(name) if _OF_ONE_RELEASE.fullmatch(name) else None
    return (lower_bound(requirement) if is_runtime else None) or named


def release_required_by_wheel(path: Path) -> Release | None:
    """Extras aside. None for a file of another kind, too."""
    with (
        contextlib.suppress(zipfile.BadZipFile, zlib.error, EOFError),
        zipfile.ZipFile(path) as wheel,
    ):
        for name in wheel.namelist():
            if re.fullmatch(r"[^/]+\.dist-info/METADATA", name):
                with wheel.open(name) as member:
                    metadata = member.read(_LONGEST_METADATA).decode(errors="replace")
                required = (each for each in requirements_in(metadata) if not is_extra(each))
                return min(filter(None, map(release_required_by, required)), default=None)
    return None
