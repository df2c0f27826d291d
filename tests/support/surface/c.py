"""The C ABI, by libabigail, and the constants that it cannot see."""

import re
from xml.etree import ElementTree

from support import INCLUDES, attempt, run
from support.surface import BASELINES, RELEASES, line


def abi_of(release):
    return BASELINES / release / "libcuseal.abi"


def preprocessed(includes=INCLUDES, *flags):
    return run("cc", "-xc", "-E", "-P", *flags, *includes, "-", input="#include <cuseal/cuseal.h>")


def names(includes=INCLUDES):
    for name, value in re.findall(r"#define (CUSEAL_\w+) (\S.*)", preprocessed(includes, "-dM")):
        yield name if name == "CUSEAL_ABI_MINOR" else line(name, value.strip())


def describe(source, folder):
    """libcuseal has no debug information, so abidw reads empty functions of its prototypes."""
    major = re.search(r"CUSEAL_ABI_MAJOR (\d+)", preprocessed(INCLUDES, "-dM"))[1]
    flags = ["-g", "-shared", "-fPIC", f"-Wl,-soname,libcuseal.so.{major}", "-o", "empty.so"]
    functions = re.sub(r"(\bcuseal_\w+\([^;]*\));", r"\1 {}", source)
    run("cc", "-xc", *flags, "-", input=functions, cwd=folder)
    plain = ["--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-elf-needed"]
    run("abidw", *plain, "--type-id-style", "hash", "--out-file", "now.abi", "empty.so", cwd=folder)
    return folder / "now.abi"


def without_growth(source, release=RELEASES[-1]):
    """A struct that starts with its size may grow at its end. abidiff's own rule for that would
    also pass over a change to its other fields."""
    counts = {
        struct.get("name"): len(struct.findall("data-member"))
        for struct in ElementTree.parse(abi_of(release)).iter("class-decl")
    }

    def shorten(struct):
        fields = re.findall("[^;]*;", struct[2])[: counts.get(struct[1])]
        return f"struct {struct[1]} {{{''.join(fields)}}}"

    return re.sub(r"struct (\w+) \{(\s*uint32_t size;[^}]*)\}", shorten, source)


def breaks(library_or_description, release=RELEASES[-1]):
    result = attempt("abidiff", "--no-added-syms", abi_of(release), library_or_description)
    return result.stdout if result.returncode else ""
