"""Everything that users may rely on. `make baseline` records it, for each minor release.

A list has a line for each name: the name, and then facts about it, between bars. A later version
may add lines and facts, and must keep those that are there.
"""

from packaging.version import Version

from support import ROOT

BASELINES = ROOT / "tests/abi/baseline"
RELEASES = sorted((path.name for path in BASELINES.iterdir()), key=Version)


def line(name, *facts):
    return " | ".join([name, *facts])


def broken(before, now):
    """The facts of the earlier list that no longer hold."""

    def facts(lines):
        rows = [each.split(" | ") for each in lines]
        return {line(name, fact) for name, *rest in rows for fact in ["exists", *rest]}

    return sorted(facts(before) - facts(now))
