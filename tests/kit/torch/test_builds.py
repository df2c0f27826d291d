"""The ways in: `cuseal wheel`, cuseal.cpp_extension, and the flags that extensions give them."""

import re
import shutil
import sys
import zipfile

import numpy as np
import pytest

import cuseal
from cuseal.building.pytorch.request import for_pytorch, with_link_flags
from cuseal.building.recipe import Request
from cuseal.cpp_extension import load_inline
from support import ROOT, fails, python, run
from support.toolchain import CUSEAL

pytestmark = pytest.mark.xdist_group("extension")
EXAMPLE = ROOT / "examples/pytorch-extension"
# What setup.py files ask of PyTorch, and how they change their flags.
CURIOSITY = """
import os, torch
from torch.utils import cpp_extension
assert torch.__version__ >= (2, 1) and torch.__version__ < "2.10" and torch.version.hip is None
assert torch.cuda.is_available() and torch.cuda.get_device_capability() >= (7, 5)
assert os.path.exists(f"{cpp_extension.CUDA_HOME}/bin/nvcc")
os.environ["TORCH_CUDA_ARCH_LIST"] = "3.7+PTX"
print("chatter")
"""


def files_in(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The example's wheel, unpacked."""
    folder = tmp_path_factory.mktemp("relu")
    project = shutil.copytree(EXAMPLE, folder / "my project")
    script = project / "setup.py"
    script.write_text(CURIOSITY + script.read_text())
    before = files_in(project)
    output = run(*CUSEAL, "wheel", project, "-o", folder / "dist")
    [wheel] = (folder / "dist").iterdir()
    assert re.fullmatch(r"relu-1\.0-cp311-abi3-linux_\w+\.whl", wheel.name)
    assert output.split("\n") == ["chatter", str(wheel), ""]
    assert files_in(project) == before
    zipfile.ZipFile(wheel).extractall(folder / "site")
    return folder / "site"


def test_a_wheel_runs_with_neither_cuseal_nor_pytorch(site):
    program = """
import sys; sys.modules.update(torch=None, cuseal=None)
import pickle, numpy, relu
print(pickle.loads(pickle.dumps(relu.relu))(x=numpy.array([-1.0, 2.0])), relu._C.__name__)
"""
    assert python(program, cwd=site) == "[0. 2.] relu._C\n"


def test_the_wheel_passes_the_audit(site):
    [wheel] = site.with_name("dist").iterdir()
    assert "all 3 binaries sealed" in run(*CUSEAL, "check", wheel)


def test_pytorch_may_only_open_the_file(site, device):
    program = f"""
import glob, torch
torch.ops.load_library(*glob.glob("relu/_C*.so"))
x = torch.tensor([-1.0, 2.0], device={device!r})
print(torch.ops.example.relu(x).tolist(), __import__("relu").relu(x).tolist())
"""
    assert python(program, cwd=site) == "[0.0, 2.0] [0.0, 2.0]\n"


def test_a_changed_import_is_the_whole_port(tmp_path):
    project = shutil.copytree(EXAMPLE, tmp_path / "project")
    script = project / "setup.py"
    script.write_text(script.read_text().replace("torch.utils.cpp", "cuseal.cpp"))
    run(sys.executable, "setup.py", "build_ext", "--inplace", cwd=project, env={"MAX_JOBS": 2})
    program = "import numpy, relu; print(relu.relu(-numpy.ones(1)))"
    assert python(program, cwd=project) == "[0.]\n"


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        (None, "has no setup.py"),
        ("import setuptools; setuptools.setup(name='a')", "has no CUDAExtension"),
        ("raise SystemExit('its own reason')", "its own reason"),
    ],
)
def test_a_project_that_cannot_be_built(tmp_path, script, complaint):
    if script:
        (tmp_path / "setup.py").write_text(script)
    assert complaint in fails(*CUSEAL, "wheel", tmp_path, "-o", tmp_path / "dist")


def test_load_inline_runs_the_latest_code(torch):
    for factor in (2, 3):
        source = f"""at::Tensor times(at::Tensor x) {{ return x * {factor} + OFFSET; }}
            int no_return(int count) {{ while (count-- > 0) {{}} }}
            TORCH_LIBRARY(sealed_inline, m) {{ m.def("times", times); }}"""
        flags = ["-w -DOFFSET=1", "-std=c++14", "-D_GLIBCXX_USE_CXX11_ABI=0"]
        module = load_inline(
            "inlined", source, functions={"times": 'A "doc".', "no_return": ""}, extra_cflags=flags
        )
        assert (
            module.times(np.ones(1)) == torch.ops.sealed_inline.times(torch.ones(1)) == factor + 1
        )
    module.no_return(3)
    assert module is __import__("inlined")
    assert module.times.__doc__.startswith('A "doc".')


@pytest.mark.parametrize("file", ["main.cpp", "cuda.cu"])
def test_a_missing_call_is_named_with_its_line(file):
    source = """void f(at::Tensor x) {
      x.matmul(x);
      torch::softmax(x, 0);
      x.max(1);
    }"""
    sources = ("", source) if file == "cuda.cu" else (source,)
    with pytest.raises(cuseal.CompileError) as caught:
        load_inline("missing", *sources)
    named = re.findall(
        rf"cuseal: \S*{file}:(\d): the kit does not supply `(.*)`", str(caught.value)
    )
    assert named[:2] == [("2", "at::Tensor::matmul"), ("3", "torch::softmax")]
    assert re.search(rf"{file}[:(]4", str(caught.value))


def test_a_type_that_cannot_cross_stops_the_build():
    source = 'PYBIND11_MODULE(a, m) {\n m.def("f", [](std::map<int, int>) {}); }'
    with pytest.raises(RuntimeError, match=r"main\.cpp:2: `f` takes or returns std::map<int, int"):
        load_inline("crossing", source, extra_cflags=["-O0"])


@pytest.mark.parametrize(
    ("variable", "flags", "expected"),
    [
        ("8.0 8.6+PTX", ["-arch=sm_90"], "80-real 86-real 86-virtual"),
        ("3.7+PTX;8.0", [], r"\d\d-virtual 80-real"),
        ("Hopper", [], "90-real 90-virtual"),
        ("9.0", ["-gencode", "arch=compute_90a,code=sm_90a"], "90a-real"),
        ("", ["-gencode arch=compute_35,code=sm_35", "-arch", "sm_86"], "86-real 86-virtual"),
        ("", ["-O3"], ""),
    ],
)
def test_architectures(monkeypatch, variable, flags, expected):
    monkeypatch.delenv("CUDAARCHS")
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", variable)
    request = for_pytorch(Request([], nvcc_flag=flags))
    assert re.fullmatch(expected, " ".join(request.arch))
    assert set(request.nvcc_flag) <= {"-O3"}


def test_paths_and_libraries(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my headers").mkdir()
    (tmp_path / "a.cu").write_text('#include "b.h"\n// cusolverDnCreate(&handle);')
    (tmp_path / "b.h").write_text("auto handle = at::cuda::getCurrentCUDABlasHandle();")
    request = Request(["a.cu"], nvcc_flag=["-Imy headers", "-Xcompiler -fopenmp"], library=["c10"])
    request = for_pytorch(with_link_flags(request, ["-lcufft -l z", "-Lthere", "-lcuda", "-O0"]))
    assert request.nvcc_flag == ["-I", str(tmp_path / "my headers"), "-Xcompiler", "-fopenmp"]
    assert (request.library, request.library_dir) == (["z"], ["there"])
    assert request.shared == ["cublas", "cufft"]
