"""GPU architectures, from the ways in which extensions name them to the kit's."""

import os
import re
import subprocess
from collections.abc import Sequence

from cuseal._caller.errors import InvalidArgumentError
from cuseal._toolkit import find_toolkit

# With the value, which may be the next word.
FLAG = re.compile(r"(--?(?:gencode|generate-code|arch|gpu-architecture|code|gpu-code))(?:=(.*))?")
_FAMILIES = {
    "Kepler": "3.5",
    "Maxwell": "5.0;5.2",
    "Pascal": "6.0;6.1",
    "Volta": "7.0",
    "Turing": "7.5",
    "Ampere": "8.0;8.6",
    "Ada": "8.9",
    "Hopper": "9.0",
    "Blackwell": "10.0;12.0",
}


def in_environment() -> list[str]:
    """What TORCH_CUDA_ARCH_LIST names, such as "8.6;9.0+PTX" or "Hopper"."""
    found = []
    for word in re.findall(r"[^;,\s\"']+", os.environ.get("TORCH_CUDA_ARCH_LIST", "")):
        name = word.removesuffix("+PTX")
        if name.lower() in ("all", "native"):
            return [name.lower()]
        if not re.fullmatch(r"\d+\.\d[af]?", name) and name not in _FAMILIES:
            raise InvalidArgumentError(
                f"TORCH_CUDA_ARCH_LIST has {word!r}, and not one such as 9.0"
            )
        numbers = _FAMILIES.get(name, name).replace(".", "").split(";")
        found += [f"{each}-real" for each in numbers]
        found += [f"{numbers[-1]}-virtual"] * (name != word or name in _FAMILIES)
    return found


def in_flags(values: Sequence[str]) -> list[str]:
    """What the values of nvcc's flags name. The newest also gets PTX, for the GPUs after it."""
    if named := [each for each in values if each in ("all", "all-major", "native")]:
        return named[:1]
    text = " ".join(values)
    numbers = re.findall(r"sm_(\d+[af]?)", text)
    plain = [int(each) for each in re.findall(r"(?:sm|compute)_(\d+)\b", text)]
    return [f"{each}-real" for each in numbers] + [f"{max(plain, default=0)}-virtual"] * bool(plain)


def buildable(wanted: Sequence[str], of_flags: Sequence[str]) -> list[str]:
    """Leaves out those that are too old for nvcc, and keeps a suffix that the code asks for."""
    if not wanted or not wanted[0][0].isdigit() or (toolkit := find_toolkit()) is None:
        return list(wanted)
    listing = subprocess.check_output([toolkit["nvcc"], "--list-gpu-code"], text=True)
    oldest = min(map(int, re.findall(r"sm_(\d+)", listing)))
    suffixed = {re.sub("[af]-", "-", each): each for each in of_flags if re.search("[af]-", each)}
    kept = []
    for each in wanted:
        if int(re.split(r"\D", each)[0]) >= oldest:
            kept.append(suffixed.get(each, each))
        elif each.endswith("-virtual"):
            kept.append(f"{oldest}-virtual")
    return list(dict.fromkeys(kept)) or [str(oldest)]
