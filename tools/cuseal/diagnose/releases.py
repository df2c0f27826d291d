"""How releases of CUDA, of the driver and of PTX correspond, and which GPUs each supports."""

import re
from dataclasses import dataclass

Release = tuple[int, ...]  # Of CUDA, such as (12, 4), or (12,) where only the major is known.

# The latest CUDA that each branch of the driver serves in full.
_BRANCHES: dict[int, Release] = {
    367: (8, 0),
    384: (9, 0),
    390: (9, 1),
    396: (9, 2),
    410: (10, 0),
    418: (10, 1),
    440: (10, 2),
    450: (11, 0),
    455: (11, 1),
    460: (11, 2),
    465: (11, 3),
    470: (11, 4),
    495: (11, 5),
    510: (11, 6),
    515: (11, 7),
    520: (11, 8),
    525: (12, 0),
    530: (12, 1),
    535: (12, 2),
    545: (12, 3),
    550: (12, 4),
    555: (12, 5),
    560: (12, 6),
    565: (12, 7),
    570: (12, 8),
    575: (12, 9),
    580: (13, 0),
    590: (13, 1),
    595: (13, 2),
}
# The first CUDA that knows each GPU.
_GPUS: dict[int, Release] = {
    60: (8, 0),
    70: (9, 0),
    75: (10, 0),
    80: (11, 0),
    86: (11, 1),
    87: (11, 4),
    89: (11, 8),
    100: (12, 8),
    103: (12, 9),
    110: (13, 0),
    120: (12, 8),
    121: (12, 9),
}
# Where PTX's minor version does not follow CUDA's.
_IRREGULAR_PTX: dict[Release, Release] = {
    (6, 3): (10, 0),
    (6, 4): (10, 1),
    (6, 5): (10, 2),
    (8, 6): (12, 7),
    (8, 7): (12, 8),
    (8, 8): (12, 9),
}
# By how much a library's major version exceeds CUDA's. Others keep theirs across releases.
_SONAME_OFFSETS = {"cudart": 0, "cublas": 0, "cublasLt": 0, "nvrtc": 0, "nvJitLink": 0, "cufft": -1}


@dataclass(frozen=True)
class Driver:
    cuda: Release  # The latest that it serves in full.
    version: str = ""  # Such as 550.54.14, where that is known.
    may_be_later: bool = False  # Its branch is newer than the table.

    def __str__(self) -> str:
        cuda = f"CUDA {dotted(self.cuda)}{' or later' * self.may_be_later}"
        return f"driver {self.version} ({cuda})" if self.version else f"a driver for {cuda}"


def driver_named(name: str) -> Driver:
    """From a driver's version, such as 535 or 550.54.14, or from a CUDA release, such as 12.2."""
    pattern = r"(?:r|cuda[ -]?)?(\d{1,4}(?:\.\d{1,3}){0,2})"
    if match := re.fullmatch(pattern, name.strip(), re.ASCII | re.IGNORECASE):
        first, second, *_ = *map(int, match[1].split(".")), 0
        if 8 <= first < 30 and second < 10:
            return Driver((first, second))
        if first >= min(_BRANCHES) and first < 1000:
            branch = max(each for each in _BRANCHES if each <= first)
            return Driver(_BRANCHES[branch], match[1], first > max(_BRANCHES))
    raise ValueError(f"{name!r} is not a driver such as 550.54.14, or a CUDA release such as 12.4")


def dotted(release: Release) -> str:
    return ".".join(map(str, release))


def release_in(text: object) -> Release | None:
    """From 12.4, 12.5.1 or 12.x."""
    match = re.match(r"(\d{1,2})(?:\.(\d{1,2}))?(?!\d)", str(text), re.ASCII)
    return tuple(int(part) for part in match.groups() if part) if match else None


def release_in_tag(text: str) -> Release | None:
    """From 2.4.0+cu121, 0.4.7+cuda11.cudnn86, cupy-cuda12x or conda's py311_cuda11.8_0."""
    match = re.search(r"(?<![a-z])cu(?:da)?_?(1\d|[89])\.?(\d)?", text, re.ASCII)
    return tuple(int(part) for part in match.groups() if part) if match else None


def release_of_ptx(version: Release) -> Release:
    return _IRREGULAR_PTX.get(version, (version[0] + 4, version[1]))


def release_of_library(soname: str) -> Release | None:
    """auditwheel adds a hash to the name of a library that it bundles."""
    match = re.match(r"lib([A-Za-z]+)(?:-[0-9a-f]+)?\.so\.(\d\d?)(?:\.(\d))?", soname, re.ASCII)
    if match is None or match[1] not in _SONAME_OFFSETS:
        return None
    major = int(match[2]) - _SONAME_OFFSETS[match[1]]
    if major > 11 or (major == 11 and match[1] != "cufft"):
        return (major,)
    # Before CUDA 11, only the runtime's name follows the release.
    return (major, int(match[3] or 0)) if match[1] == "cudart" else None


def oldest_driver_for_runtime(cuda: Release) -> Release:
    """From CUDA 11 on, any driver of the same major release will do."""
    return (cuda[0], 0) if cuda[0] >= 11 else (*cuda, 0)[:2]


def first_release_for(gpu: int) -> Release:
    return _GPUS[max(each for each in _GPUS if each <= max(gpu, min(_GPUS)))]


def last_major_for(gpu: int) -> int | None:
    """The last CUDA that compiles for the GPU, if a later one has dropped it."""
    return 10 if gpu < 35 else 11 if gpu < 50 else 12 if gpu < 75 else None


def last_branch_for(gpu: int) -> int | None:
    """The last driver that supports the GPU, if a later one has dropped it."""
    return 470 if gpu < 50 else 580 if gpu < 75 else None


def drivers_from(cuda: Release) -> str:
    """In words, the drivers that serve a release in full."""
    for branch, served in _BRANCHES.items():
        if served >= cuda:
            return f"driver {branch} or later (CUDA {dotted(served)})"
    return f"a driver for CUDA {dotted(cuda)} or later"
