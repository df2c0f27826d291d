"""The cell magic `%%cuseal`."""

import argparse
import shlex
from typing import Any, NoReturn

from cuseal._caller.errors import CompileError
from cuseal.building.compiling import compile
from cuseal.building.options import joined_flags

_OPTIONS = {
    "include_dirs": ("-I", "--include"),
    "defines": ("-D", "--define"),
    "flags": ("--nvcc-flag",),
    "kernels": ("--kernel",),
    "export_cxx": ("--export-cxx",),
    "shared": ("--shared",),
    "libraries": ("--library",),
    "library_dirs": ("-L", "--library-dir"),
}


def register(shell: Any) -> None:
    from IPython.core.error import UsageError

    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            raise UsageError(message)

    parser = Parser(prog="%%cuseal", add_help=False, allow_abbrev=False)
    parser.add_argument("name", nargs="?")
    for argument, flags in _OPTIONS.items():
        parser.add_argument(*flags, dest=argument, action="append", default=[])

    def cuseal(line: str, cell: str) -> None:
        """Compiles the cell, as cuseal.compile does, and defines its functions, kernels and types.

        `%%cuseal NAME` defines one module of that name instead. The options are those of
        `cuseal build`: -I, -D, -l, -L, --nvcc-flag, --kernel, --export-cxx and --shared. Any other
        goes to nvcc.
        """
        known, flags = parser.parse_known_args(joined_flags(shlex.split(line)))
        options = vars(known) | {"flags": known.flags + flags}
        name = options.pop("name")
        if name is not None and not name.isidentifier():
            parser.error(f"{name!r} cannot be the name of a module")
        try:
            library = compile("\n" + cell, **options)  # The magic is the cell's first line.
        except CompileError as error:
            raise error.with_traceback(None) from None
        shell.push(
            {name: library} if name else {each: getattr(library, each) for each in library.__all__}
        )

    shell.register_magic_function(cuseal, "cell")
