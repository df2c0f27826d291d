"""Which GPUs a file serves. CUDA loads each part by itself, so each needs code that fits."""

import enum
import itertools
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field, replace

from cuseal.diagnose.fatbin import Code, FatBinary, Kind
from cuseal.diagnose.releases import Release

GPUS = (50, 52, 60, 61, 70, 75, 80, 86, 87, 89, 90, 100, 103, 110, 120, 121)
_PARTS_SAMPLED = 16  # Each may have to be unpacked.


class Role(enum.Enum):
    WHOLE_PROGRAM = enum.auto()
    RELOCATABLE = enum.auto()
    DEVICE_LINKED = enum.auto()  # What nvlink made of the relocatable parts.


@dataclass
class Part:
    """The GPU code of one source file, or of one device link."""

    fat_binary: FatBinary
    role: Role
    has_symbol: bool  # nvcc gives each part one, and NVIDIA strips those of its own libraries.
    member: str = ""  # Its object, in an archive.


@dataclass(frozen=True)
class Gap:
    """Code of which none fits a GPU."""

    owner: str  # In words, such as "its member a.o".
    code: frozenset[Code]


@dataclass
class DeviceCode:
    """All the GPU code of a file."""

    parts: list[Part] = field(default_factory=list)
    is_linked: bool = False  # Into a library or a program, so that no device link is to come.
    is_nvidia_library: bool = False
    has_nvidia_library: bool = False  # Absorbed, or among the members of an archive.

    @property
    def union(self) -> frozenset[Code]:
        return _union_of(self.parts)

    @property
    def has_kernels(self) -> bool:
        return any(part.fat_binary.has_kernels for part in self.parts)

    def toolkit(self) -> Release | None:
        """The latest CUDA that compiled a part, where that shows."""
        sample = self.parts[:: len(self.parts) // _PARTS_SAMPLED + 1]
        return max(filter(None, (part.fat_binary.toolkit() for part in sample)), default=None)

    def loadable_by(self, driver: Release) -> "DeviceCode":
        return self._limited_to(lambda _, oldest_driver: oldest_driver <= driver)

    def without(self, kind: Kind) -> "DeviceCode":
        return self._limited_to(lambda code, _: code.kind is not kind)

    def _limited_to(self, keeps: Callable[[Code, Release], bool]) -> "DeviceCode":
        parts = [replace(part, fat_binary=part.fat_binary.limited_to(keeps)) for part in self.parts]
        return replace(self, parts=parts)

    def gaps_for(self, gpu: int) -> list[Gap]:
        if self.parts and not _fits(self.union, gpu, with_lto=not self.is_linked):
            return [Gap("it", self.union)]
        return list(dict.fromkeys(self._gaps_of_parts(gpu)))

    def _gaps_of_parts(self, gpu: int) -> Iterator[Gap]:
        # NVIDIA's libraries have parts for one GPU each, and choose among them as they run.
        theirs = [part for part in self.parts if self._is_nvidias(part)]
        if not _fits(_union_of(theirs), gpu) and any(
            part.fat_binary.has_kernels for part in theirs
        ):
            yield Gap("NVIDIA's library in it", _union_of(theirs))
        yield from map(_gap_of, self._unfit(Role.WHOLE_PROGRAM, gpu))
        yield from map(_gap_of, self._unfit_in_device_link(gpu))

    def _unfit_in_device_link(self, gpu: int) -> list[Part]:
        if unfit := self._unfit(Role.DEVICE_LINKED, gpu):
            # The driver then links the relocatable parts anew, though never from LTO IR.
            lacking = self._unfit(Role.RELOCATABLE, gpu)
            return unfit if lacking or not self._with(Role.RELOCATABLE) else []
        linked = _union_of(self._with(Role.DEVICE_LINKED))
        if targets := [code.capability for code in linked if code.serves(gpu)]:
            # nvlink leaves out a part that has nothing for its target, with only a warning.
            left_out = self._unfit(Role.RELOCATABLE, max(targets), with_lto=True)
            return [part for part in left_out if part.fat_binary.has_kernels]
        return self._unfit(Role.RELOCATABLE, gpu, with_lto=not self.is_linked)

    def _is_nvidias(self, part: Part) -> bool:
        return self.is_nvidia_library or (self.has_nvidia_library and not part.has_symbol)

    def _with(self, role: Role) -> list[Part]:
        return [part for part in self.parts if part.role is role]

    def _unfit(self, role: Role, gpu: int, with_lto: bool = False) -> list[Part]:
        """Parts with no kernel do no harm, and nvcc adds one to every link that it does."""
        return [
            part
            for part in self._with(role)
            if not self._is_nvidias(part)
            and not _fits(part.fat_binary.code, gpu, with_lto)
            and (role is Role.RELOCATABLE or part.fat_binary.has_kernels)
        ]


def listed(code: Iterable[Code]) -> str:
    """Machine code, then PTX, then LTO IR."""
    ordered = sorted(code, key=lambda each: (each.kind is not Kind.MACHINE_CODE, each.kind, each))
    return ", ".join(map(str, ordered))


def in_ranges(gpus: Container[int]) -> str:
    """Such as "sm_60 to sm_75, sm_90"."""
    runs = [list(run) for is_in, run in itertools.groupby(GPUS, gpus.__contains__) if is_in]
    return ", ".join(f"sm_{run[0]}" + f" to sm_{run[-1]}" * (len(run) > 1) for run in runs)


def _union_of(parts: Iterable[Part]) -> frozenset[Code]:
    return frozenset().union(*(part.fat_binary.code for part in parts))


def _fits(code: Iterable[Code], gpu: int, with_lto: bool = False) -> bool:
    return any(each.serves(gpu) for each in code if with_lto or each.kind is not Kind.LTO_IR)


def _gap_of(part: Part) -> Gap:
    unnamed = "its device link" if part.role is Role.DEVICE_LINKED else "one of its parts"
    return Gap(f"its member {part.member}" if part.member else unnamed, part.fat_binary.code)
