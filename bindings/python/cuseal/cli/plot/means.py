"""The devices and the memory that the flags allow."""

import argparse
import os
from pathlib import Path
from typing import Any


def means_of(options: argparse.Namespace) -> dict[str, Any]:
    devices = (options.device or ("auto" if options.cpu is None else "cpu")).split(",")
    limit = options.mem or 1 << 30
    # The limit is for the whole process, unless the interpreter alone takes most of it.
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    memory = max(limit - resident, min(limit, 8 << 20))
    return {"device": devices, "threads": options.cpu, "memory": memory}
