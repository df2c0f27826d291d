"""Writes the runtime's header of causes, and the troubleshooting page, from kit/causes.toml."""

import json
import subprocess
from pathlib import Path

from cuseal.diagnose.causes import Advice, Cause, read_causes, read_situations

ROOT = Path(__file__).parent.parent
CAUSES = read_causes(ROOT / "kit/causes.toml")
SITUATIONS = read_situations(ROOT / "kit/situations.toml").by_name
BUILD_SYSTEMS = {"cargo": "Cargo", "cmake": "CMake", "make": "make", "command": "Shell"}

HEADER = """\
// The known reasons why CUDA does not start. Written by scripts/causes.py.
#pragma once

#include <cuseal/types.h>

namespace cuseal {{

struct Cause {{
  const char* id;
  cuseal_status status;
  const char* fix;
}};

namespace cause {{

{}

}}  // namespace cause
}}  // namespace cuseal
"""

PAGE = """\
<!-- Written by scripts/causes.py. -->
# Troubleshooting

Search this page for your error, or let [`cuseal explain`](diagnosing.md) read your log. One failure
often has several of these causes. Paths under `/usr/local/cuda` stand for your toolkit's.
{}"""


def header(path: Path) -> str:
    constants = [
        f"inline constexpr Cause {id.replace('-', '_')}"
        f'{{"{id}", {cause.status}, {json.dumps(cause.fix)}}};'
        for id, cause in CAUSES.items()
        if cause.status
    ]
    command = ["clang-format", f"--assume-filename={path}"]
    return subprocess.check_output(command, input=HEADER.format("\n".join(constants)), text=True)


def title(advice: Advice) -> str:
    first, *others = (SITUATIONS[name].title for name in advice.when)
    return ", ".join([first, *(other[0].lower() + other[1:] for other in others)])


def section(cause: Cause) -> str:
    fixes = [(BUILD_SYSTEMS[key], text) for key, text in cause.recipes.items()]
    # Advice with a {name} has a meaning only beside a log.
    fixes += [(title(each), each.fix) for each in cause.advice if each.when and "{" not in each.fix]
    recipes = "".join(f"\n- **{heading}:** {text}" for heading, text in fixes)
    body = f"`{cause.id}`. {cause.reason} {cause.fix}\n{recipes}".strip()
    return f"\n## `` {cause.symptom} ``\n\n{body}\n"


def files() -> dict[Path, str]:
    path = ROOT / "kit/include/cuseal/kit/causes.hpp"
    page = PAGE.format("".join(map(section, CAUSES.values())))
    return {path: header(path), ROOT / "docs/troubleshooting.md": page}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
