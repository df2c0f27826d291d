"""Where the Python package keeps what is not Python. pathlib would slow a cached `compile`."""

import os

# ruff: noqa: PTH111, PTH120

PREFIX = os.path.dirname(__file__)
KIT = f"{PREFIX}/share/cuseal/kit"
CALLER_SOURCES = f"{PREFIX}/share/cuseal/caller"
BINDINGS_PROGRAM = f"{PREFIX}/libexec/cuseal/cuseal_bindings"


def cache_folder() -> str:
    return f"{os.environ.get('XDG_CACHE_HOME') or os.path.expanduser('~/.cache')}/cuseal"
