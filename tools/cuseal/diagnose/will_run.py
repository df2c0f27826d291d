"""Whether binaries run on a given GPU with a given driver, sealed or not."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from cuseal.diagnose import releases
from cuseal.diagnose.coverage import GPUS, DeviceCode, Part, in_ranges, listed
from cuseal.diagnose.elf import Binary
from cuseal.diagnose.fatbin import Kind
from cuseal.diagnose.problems import Problem
from cuseal.diagnose.releases import Driver, Release, dotted, drivers_from
from cuseal.diagnose.seal import audit, foreign_libraries

# What tells apart a wheel's builds of one library, as in libmine_cuda118.so and libmine_cuda124.so.
_VARIANT = re.compile(r"(?<![a-z])(cuda|cu|sm)_?\d+[af]?")
_OF_CUDA = re.compile(
    r"lib(cu(da|blas|dnn|fft|rand|solver|sparse|tensor)|nccl|npp|nvrtc|nvJitLink)"
)


@dataclass
class Verdict:
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # Conditions that the files cannot settle.
    uses_cuda: bool = False
    gpus: list[int] | None = None  # Those judged for which there is code. None with no kernels.
    oldest_driver: Release = ()  # For the GPUs that were named, or else for the least demanding.


@dataclass(frozen=True)
class _Need:
    """A reason for which older drivers will not do."""

    driver: Release
    cause: str
    reason: str
    alternative: str  # The build that would not have this need.


def cuda_of(binary: Binary) -> Release | None:
    """The CUDA that it was built with, by its GPU code, its runtime and the libraries it needs."""
    libraries = map(releases.release_of_library, [binary.soname, *binary.needed])
    return max(
        filter(None, [binary.device_code.toolkit(), binary.runtime, *libraries]), default=None
    )


def judge(
    files: Sequence[Mapping[str, Binary]], gpus: Sequence[int], driver: Driver | None
) -> Verdict:
    """Each of `files` holds the binaries of one file, by name."""
    groups = [group for file in files for group in _variants(file)]
    subjects = [subject for group in groups for subject in group]
    verdict = Verdict(uses_cuda=any(subject.uses_cuda for subject in subjects))
    served = [
        gpu
        for gpu in gpus or GPUS
        if all(any(not each.code_for(gpu).gaps_for(gpu) for each in group) for group in groups)
    ]
    has_kernels = any(subject.code.has_kernels for subject in subjects)
    verdict.gpus = served if has_kernels else None

    def oldest_driver(gpu: int | None) -> Release:
        return max((min(each.oldest_driver(gpu) for each in group) for group in groups), default=())

    def problems(gpu: int | None) -> list[Problem]:
        # All advice names one driver, which settles every problem.
        enough = max(map(oldest_driver, gpus)) if gpus else oldest_driver(gpu)
        found: list[Problem] = []
        if gpu and driver and verdict.uses_cuda:
            found += _machine_problems(gpu, driver, enough)
        for group in groups:
            of_each = [list(each.problems(gpu, driver, enough)) for each in group]
            found.extend(sorted(of_each, key=len)[0])
        return found

    if gpus:
        verdict.problems = [problem for gpu in gpus for problem in problems(gpu)]
        verdict.oldest_driver = max(map(oldest_driver, gpus))
    elif has_kernels and served:
        verdict.problems = min(map(problems, sorted(served, key=oldest_driver)), key=len)
        verdict.oldest_driver = min(map(oldest_driver, served))
    else:
        verdict.problems, verdict.oldest_driver = problems(None), oldest_driver(None)
        if has_kernels:
            brief = "no GPU has code in every part"
            verdict.problems.append(Problem("no-kernel-image", brief, "", brief=brief))
    verdict.problems = list(dict.fromkeys(verdict.problems))
    if not verdict.problems:
        notes = (note for each in subjects for gpu in gpus for note in each.notes(gpu, driver))
        verdict.notes = [*dict.fromkeys(notes), *_libraries_left_to_the_machine(subjects)]
        if driver and not gpus and has_kernels:
            working = in_ranges([gpu for gpu in served if not problems(gpu)])
            verdict.notes.insert(0, f"With this driver it serves {working}.")
    return verdict


def _machine_problems(gpu: int, driver: Driver, enough: Release) -> Iterator[Problem]:
    """No build helps where the driver does not know the GPU."""
    first, last = releases.first_release_for(gpu), releases.last_branch_for(gpu)
    if driver.cuda < first:
        brief = f"sm_{gpu} needs {drivers_from(first)}"
        evidence, advice = f"{brief}, not {driver}", f"Install {drivers_from(enough)}."
        yield Problem("driver-too-old", evidence, advice, brief=brief)
    elif last and driver.cuda > releases.driver_named(str(last)).cuda:
        brief = f"the last driver for sm_{gpu} is {last}"
        yield Problem("no-device", f"{brief}, not {driver}", f"Install driver {last}.", brief=brief)


class _Subject:
    """One binary under judgement."""

    def __init__(self, name: str, binary: Binary) -> None:
        self.name, self.binary = name, binary
        self.code = binary.device_code if binary.device_code.has_kernels else DeviceCode()
        self.cuda = cuda_of(binary)
        self.uses_cuda = bool(
            self.cuda or self.code.parts or any(map(_OF_CUDA.match, binary.needed))
        )
        is_linked = binary.kind in ("shared library", "program")
        violations = audit(binary) if is_linked and binary.device_code.parts else []
        self._unlinked = [each for each in violations if each.cause == "missing-device-link"]

    def code_for(self, gpu: int) -> DeviceCode:
        """Parts for exactly one other GPU, such as sm_90a, are left out: callers choose those."""

        def is_for_another(part: Part) -> bool:
            return all(c.suffix == "a" and not c.serves(gpu) for c in part.fat_binary.code)

        rest = replace(self.code, parts=[p for p in self.code.parts if not is_for_another(p)])
        return rest if rest.has_kernels else self.code

    def oldest_driver(self, gpu: int | None) -> Release:
        known_from = releases.first_release_for(gpu) if gpu and self.uses_cuda else ()
        return max([known_from, *(need.driver for need in self._needs(gpu))])

    def problems(
        self, gpu: int | None, driver: Driver | None, enough: Release
    ) -> Iterator[Problem]:
        obtain = "install a wheel built" if self.binary.member else "use a build"
        for violation in self._unlinked:
            advice = "Install another release of the wheel." if self.binary.member else ""
            evidence = f"{self.name} {violation.evidence}"
            yield Problem(violation.cause, evidence, advice, brief="it lacks its device link")
        if gpu is not None:
            for gap in self.code_for(gpu).gaps_for(gpu):
                yield Problem(
                    "no-kernel-image",
                    f"{self.name} cannot serve sm_{gpu}: {gap.owner} has {listed(gap.code)}",
                    f"{obtain.capitalize()} for sm_{gpu}, which takes {_toolkits_for(gpu)}.",
                    brief=f"{gap.owner} has no code for sm_{gpu}",
                )
        unmet = [need for need in self._needs(gpu) if driver and driver.cuda < need.driver]
        if unmet and driver:
            need = unmet[0]
            brief = f"{need.reason}, which needs {drivers_from(need.driver)}"
            # No other build helps if the driver does not know the GPU.
            knows_gpu = gpu is None or driver.cuda >= releases.first_release_for(gpu)
            alternative = need.alternative.format(major=driver.cuda[0], cuda=dotted(driver.cuda))
            yield Problem(
                need.cause,
                f"{self.name}: {brief}",
                f"Install {drivers_from(enough)}{f', or {obtain} {alternative}' * knows_gpu}.",
                is_likely=driver.may_be_later,
                brief=brief,
            )

    def notes(self, gpu: int, driver: Driver | None) -> Iterator[str]:
        code = self.code_for(gpu)
        if code.parts and not code.gaps_for(gpu):
            if not _has_machine_code(code, gpu):
                yield f"On sm_{gpu} the driver compiles PTX first, which takes time."
            if len(code.parts) < len(self.code.parts):
                yield f"Some kernels are for other GPUs alone, and fail if called on sm_{gpu}."
        if driver and self.cuda and self.cuda[0] == driver.cuda[0] and self.cuda > driver.cuda:
            yield (
                f"It relies on minor-version compatibility: calls added after CUDA "
                f"{dotted(driver.cuda)}, and PTX made at run time, fail."
            )

    def _needs(self, gpu: int | None) -> Iterator[_Need]:
        if self.cuda:
            oldest = releases.oldest_driver_for_runtime(self.cuda)
            reason = f"it was built with CUDA {dotted(self.cuda)}"
            yield _Need(oldest, "driver-too-old", reason, "for CUDA {major}")
        if gpu is None or not self.code.parts or (code := self.code_for(gpu)).gaps_for(gpu):
            return
        steps = {each for part in code.parts for each in part.fat_binary.oldest_drivers.values()}
        oldest = next(step for step in sorted(steps) if not code.loadable_by(step).gaps_for(gpu))
        if not _has_machine_code(code, gpu):
            reason = f"only PTX of CUDA {dotted(oldest)} fits sm_{gpu}"
            alternative = f"with machine code for sm_{gpu} or with CUDA {{cuda}}"
            yield _Need(oldest, "ptx-too-new", reason, alternative)
        else:
            reason = "its GPU code is compressed with Zstandard"
            yield _Need(oldest, "driver-too-old", reason, "with CUDA {cuda}")


def _has_machine_code(code: DeviceCode, gpu: int) -> bool:
    return not code.without(Kind.PTX).gaps_for(gpu)


def _toolkits_for(gpu: int) -> str:
    if last := releases.last_major_for(gpu):
        return f"CUDA {last} or earlier"
    return f"CUDA {dotted(releases.first_release_for(gpu))} or later"


def _variants(file: Mapping[str, Binary]) -> list[list[_Subject]]:
    """Groups of which one member must run."""
    groups: dict[str, list[_Subject]] = {}
    for name, binary in file.items():
        groups.setdefault(_VARIANT.sub(r"\1", binary.member), []).append(_Subject(name, binary))
    return list(groups.values())


def _libraries_left_to_the_machine(subjects: Sequence[_Subject]) -> Iterator[str]:
    binaries = [subject.binary for subject in subjects]
    present = {name for each in binaries for name in (each.soname, each.member.split("/")[-1])}
    needed = {name for binary in binaries for name in foreign_libraries(binary)}
    if absent := sorted(needed - present - {"libcuda.so.1"}):
        yield f"It must find there: {' '.join(absent)}."
