import os
import platform
import shutil
from pathlib import Path

import pytest

from support import ROOT, run
from support.toolchain import NVCC

# What reaches a package index, and what finds Rust's own programs.
KEPT = ("PIP_", "SSL_", "REQUESTS_", "HTTP", "NO_PROXY", "RUSTUP_", "CARGO_HOME", "HOME")


@pytest.fixture(scope="session")
def stranger():
    """Runs a command with an empty environment, and the checkout and the toolkit hidden."""
    hide = """while [ "$1" != -- ]; do
      if [ -d "$1" ]; then mount -t tmpfs none "$1"; else mount --bind /dev/null "$1"; fi; shift
    done; shift; exec env -i "$@"
    """
    wrappers = [
        path for path in map(Path, ["/usr/bin/nvcc", "/usr/local/bin/nvcc"]) if path.exists()
    ]
    tools = [Path(shutil.which(tool)).parent for tool in ("cargo", "cc", "cmake")]
    kept = {name: value for name, value in os.environ.items() if name.upper().startswith(KEPT)}

    def execute(*command, env=None, visible=(), **options):
        hidden = {"toolkit": [*wrappers, NVCC.parents[1]], "checkout": [ROOT]}
        paths = [path for name in hidden if name not in visible for path in hidden[name]]
        variables = kept | {"PATH": os.pathsep.join(map(str, tools))} | (env or {})
        settings = [f"{name}={value}" for name, value in variables.items()]
        namespace = ["unshare", "--map-root-user", "--mount", "sh", "-ec", hide, "-"]
        return run(*namespace, *paths, "--", *settings, *command, **{"cwd": "/"} | options)

    return execute


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    return shutil.copytree(ROOT / "dist", tmp_path_factory.mktemp("packages") / "dist")


@pytest.fixture(scope="session")
def tarball(packages, tmp_path_factory):
    """Unpacked into a path with a space."""
    [archive] = packages.glob(f"*-linux-{platform.machine()}.tar.gz")
    folder = tmp_path_factory.mktemp("tarball")
    run("tar", "-xf", archive, "-C", folder)
    return next(folder.iterdir()).rename(folder / "my cuseal")


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The URL of a repository with the files of the working tree, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    git = ["git", f"--git-dir={folder}", "-c", "user.name=test", "-c", "user.email=test@invalid"]
    run("git", "init", "--bare", folder)
    files = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    run(*git, f"--work-tree={ROOT}", "add", "--pathspec-from-file=-", input=files, cwd=ROOT)
    run(*git, f"--work-tree={ROOT}", "commit", "-m", "Everything")
    return f"file://localhost{folder}"  # With no host, older pips take it for a path.
