"""Makes a wheel of a project by running its setup.py, in a process of its own, with no PyTorch."""

import importlib
import json
import os
import runpy
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

from cuseal._caller.errors import CompileError, Error
from cuseal.building import recipe, wheel
from cuseal.building.pytorch import architectures


def make_wheel(project: Path, changes: dict[str, Any], output: Path, build_dir: str | None) -> Path:
    """`changes` are fields of a Request, which each extension gets."""
    wheel.require_stable_abi()
    project = project.resolve()
    if not (project / "setup.py").is_file():
        raise Error(f"{project} has no setup.py")
    # The user's choice counts, even if the setup.py sets the variable.
    chosen = (
        changes.get("arch")
        or architectures.in_environment()
        or os.environ.get("CUDAARCHS", "").split()
    )
    folder = Path(build_dir or recipe.build_folder_for(project)).absolute()
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.absolute(), prefix=".cuseal-") as temporary:
        settings = json.dumps([changes | {"arch": chosen}, str(folder), temporary])
        # What the script prints must not mix with the wheel's name.
        status = subprocess.run(
            [sys.executable, "-P", "-m", __name__, settings],
            cwd=project,
            stdout=sys.stderr.fileno(),
            check=False,
        )
        made = list(Path(temporary, "dist").glob("*.whl"))
        if status.returncode != 0 or not made:
            raise Error(f"{project / 'setup.py'} has made no wheel; the reason is above")
        return made[0].replace(output / made[0].name)


def _run_setup(changes: dict[str, Any], folder: str, temporary: str) -> None:
    import setuptools
    from setuptools.command.bdist_wheel import bdist_wheel

    from cuseal.building.pytorch import stand_in
    from cuseal.building.pytorch.commands import BuildExtension, CppExtension

    class SealedWheel(bdist_wheel):
        """In place of the project's own, which may download one that was built for a PyTorch."""

        def get_tag(self) -> tuple[str, str, str]:
            if all(isinstance(each, CppExtension) for each in self.distribution.ext_modules or ()):
                tag = wheel.tag_for(changes.get("portable", False), changes.get("target", ""))
                python, abi, system = tag.split("-")
                return python, abi, system
            return super().get_tag()

    def setup(**options: Any) -> Any:
        if not any(isinstance(each, CppExtension) for each in options.get("ext_modules") or ()):
            raise Error("the setup.py has no CUDAExtension and no CppExtension")
        for each in options["ext_modules"]:
            if recipe.is_cross(changes.get("target", "")) and not isinstance(each, CppExtension):
                raise Error(f"setuptools would build {each.name} for this machine, not for Arm")
        commands = dict(options.get("cmdclass", {}), bdist_wheel=SealedWheel)
        theirs = commands.get("build_ext", BuildExtension)
        if not issubclass(theirs, BuildExtension):
            commands["build_ext"] = (
                BuildExtension
                if issubclass(BuildExtension, theirs)
                else type("build_ext", (theirs, BuildExtension), {})
            )
        commands.setdefault("build_ext", theirs)
        # Nothing is written into the project.
        folders = {
            "egg_info": {"egg_base": os.path.relpath(temporary)},
            "build": {"build_base": f"{temporary}/build", "build_temp": folder},
        }
        return run_commands(
            **options | {"cmdclass": commands, "options": options.get("options", {}) | folders}
        )

    # What `setup_requires` names is PyTorch, or a tool for its build.
    core: Any = importlib.import_module("distutils.core")
    run_commands, core.setup = core.setup, setup
    vars(setuptools)["setup"] = lambda **options: setup(**options | {"setup_requires": []})
    BuildExtension._changes = changes
    stand_in.install(changes["arch"])
    sys.argv = ["setup.py", "--quiet", "bdist_wheel", "--dist-dir", f"{temporary}/dist"]
    warnings.filterwarnings("ignore", "setup.py install is deprecated")  # It is bdist_wheel's own.
    sys.pycache_prefix, sys.dont_write_bytecode = f"{temporary}/bytecode", False
    sys.path.insert(0, str(Path.cwd()))
    runpy.run_path(str(Path("setup.py").absolute()), run_name="__main__")


if __name__ == "__main__":
    try:
        _run_setup(*json.loads(sys.argv[1]))
    except CompileError:
        sys.exit(1)
    except Error as error:
        sys.exit(f"cuseal: {error}")
