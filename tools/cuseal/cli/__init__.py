"""The command `cuseal`. Each subcommand is a module with `add_parser` and `run`.

Only `run` may import the native library, so that the command starts even when that does not load.
"""

import argparse
import sys

import cuseal
from cuseal._installation import PREFIX
from cuseal._terminal import printable
from cuseal.building.options import joined_flags
from cuseal.cli import bindings, build, check, devices, doctor, explain, interleave, plot, wheel


class _PrintPrefix(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(PREFIX)
        parser.exit()


class _PrintVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(f"cuseal {cuseal.__version__}")
        parser.exit()


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="cuseal", description=cuseal.__doc__)
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="print the version")
    parser.add_argument(
        "--cmake-prefix",
        action=_PrintPrefix,
        nargs=0,
        help="print the folder for CMAKE_PREFIX_PATH",
    )
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (build, wheel, bindings, explain, check, doctor, devices, interleave, plot):
        command.add_parser(subcommands.add_parser).set_defaults(run=command.run)
    return parser


def main(arguments: list[str] | None = None) -> int:
    words = joined_flags(sys.argv[1:] if arguments is None else arguments)
    try:
        options = make_parser().parse_args(words)
        return int(options.run(options))
    except BrokenPipeError:
        sys.stdout = sys.stderr  # Or flushing it at exit would fail again.
        return 1
    except (cuseal.Error, ImportError, MemoryError, OSError) as error:
        for line in f"cuseal: {str(error) or 'out of memory'}".split("\n"):
            print(printable(line), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
