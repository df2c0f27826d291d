"""The command `cuseal`. Each subcommand is a module with `add_parser` and `run`."""

import argparse
import sys

import cuseal
from cuseal.cli import devices


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="cuseal", description=cuseal.__doc__)
    parser.add_argument("--version", action="version", version=f"cuseal {cuseal.__version__}")
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in (devices,):
        command.add_parser(subcommands.add_parser).set_defaults(run=command.run)

    options = parser.parse_args(arguments)
    try:
        return int(options.run(options))
    except cuseal.Error as error:
        print(f"cuseal: {error}", file=sys.stderr)
        return 1
