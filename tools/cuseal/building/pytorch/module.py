"""An extension as a module that Python imports: a small library of its name, and beside that a
package with the sealed library and a private copy of the caller.
"""

import shutil
import subprocess
from pathlib import Path

from cuseal._installation import KIT
from cuseal.building import recipe, wheel

_FRONT = '''\
"""A PyTorch extension, sealed with cuseal."""

import sys

from ._caller.library import load

module = load(__path__[0] + "/{library}", {name!r})
for each in vars(module).values():
    if type(each) is type(sys):
        sys.modules[each.__name__] = each
'''


def package_beside(path: Path) -> Path:
    return path.with_name(f"{path.name.partition('.')[0]}_sealed")


def write_module(name: str, request: recipe.Request, path: Path, folder: Path) -> list[str]:
    """Builds the module `name`, such as pkg._C, to `path`. Returns what it needs from pip."""
    own_name = name.rpartition(".")[2]
    library = recipe.build(request, f"lib{own_name}.so", folder)
    files = {
        "__init__.py": _FRONT.format(library=library.name, name=name).encode(),
        library.name: library.read_bytes(),
        **wheel.files_of_caller(library, request, folder),
        **{
            f"licenses/{each}": file.read_bytes()
            for each, file in wheel.licences_of_what_is_absorbed(folder)
        },
    }
    package = package_beside(path)
    shutil.rmtree(package, ignore_errors=True)
    for each, content in files.items():
        (package / each).parent.mkdir(parents=True, exist_ok=True)
        (package / each).write_bytes(content)

    # With no library of its own, it needs no certain glibc.
    flags = [
        "-shared",
        "-fPIC",
        "-O1",
        "-s",
        "-nostdlib",
        "-fno-exceptions",
        "-fno-stack-protector",
    ]
    names = [
        f'-DMODULE="{name}"',
        f'-DPACKAGE="{package.name}"',
        f"-DINITIALIZER=PyInit_{own_name}",
    ]
    path.unlink(missing_ok=True)
    subprocess.run(
        [*recipe.compiler_of(folder), *flags, *names, f"{KIT}/torch/importer.cpp", "-o", path],
        check=True,
    )
    return wheel.requirements(request, folder)
