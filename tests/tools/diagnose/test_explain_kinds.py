"""Failures of people who install or run someone else's code, and the advice that each gets."""

import io
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuseal.diagnose.block import Block
from cuseal.diagnose.causes import CAUSES, SITUATIONS
from cuseal.diagnose.explain import explain as findings_in
from support.diagnosis import explain

SITE = "/srv/env/lib/python3.12/site-packages"
UNOPENED = "cannot open shared object file: No such file or directory"
KINDS = {
    "toolkit-not-found": [
        "OSError: CUDA_HOME environment variable is not set. Please set it to your CUDA root.",
        "CMake Error at CMakeLists.txt:4 (project):\n  No CMAKE_CUDA_COMPILER could be found.",
        "-- Executing NVCC-NOTFOUND --version resulted in error: 1",
        "make: nvcc: No such file or directory",
    ],
    "header-not-found": [
        "./gpu.go:7:10: fatal error: cuda.h: No such file or directory",
        "a.cpp(2): fatal error C1083: Cannot open include file: 'cuda_runtime.h': No such file",
    ],
    "toolkit-unsupported": [
        "thread 'main' panicked at build.rs:9:5:\nUnsupported cuda toolkit version: `13.4`."
    ],
    "host-compiler-unsupported": [
        "host_config.h:143:2: error: #error -- unsupported GNU version! gcc versions later than 13",
        "fatal error C1189: #error:  -- unsupported Microsoft Visual Studio version!",
    ],
    "host-compiler-not-found": ["nvcc fatal   : Cannot find compiler 'cl.exe' in PATH"],
    "glibc-headers-too-new": [
        "/usr/include/bits/mathcalls.h(79): error: exception specification is incompatible with "
        'that of previous function "cospi"'
    ],
    "visual-studio-integration-missing": [
        "CMake Error at Id.cmake:614 (message):\n  No CUDA toolset found."
    ],
    "no-gpu-at-build": [
        "    arch_list[-1] += '+PTX'\nIndexError: list index out of range",
        "Step 4/9 : RUN ./compile.sh\n./compile.sh: line 3: nvidia-smi: command not found",
    ],
    "compiler-out-of-memory": [
        "nvcc error   : 'cicc' died due to signal 9 (Kill signal)",
        "g++: fatal error: Killed signal terminated program cc1plus",
    ],
    "unsupported-arch": ["nvcc fatal   : Unsupported gpu architecture 'compute_120'"],
    "arch-too-low": [
        "ptxas a.ptx, line 9; error   : Feature 'cp.async' requires .target sm_80 or higher"
    ],
    "torch-cuda-mismatch": [
        "RuntimeError:\nThe detected CUDA version (11.8) mismatches the version that was used to "
        "compile\nPyTorch (12.4)."
    ],
    "torch-abi-mismatch": [
        f"ImportError: {SITE}/ops/_C.so: undefined symbol: _ZN3c104cuda9SetDeviceEi",
        f"ImportError: {SITE}/ops/_C.so: undefined symbol: _ZN2at4_ops5zeros4callEv",
    ],
    "cpu-only-build": ["AssertionError: Torch not compiled with CUDA enabled"],
    "wheel-needs-cuda-library": [
        f'  File "{SITE}/ops/__init__.py", line 1\nImportError: libcudart.so.11.0: {UNOPENED}'
    ],
    "library-not-found": [
        f"./render: error while loading shared libraries: libcublas.so.12: {UNOPENED}"
    ],
    "dll-not-found": [
        "Could not locate cudnn_ops64_9.dll. Please make sure it is in your library path!",
        "System.DllNotFoundException: Unable to load DLL 'nppig64_12': not found",
    ],
    "onnxruntime-cuda-provider": [
        "[ONNXRuntimeError] : 1 : FAIL : Failed to load library libonnxruntime_providers_cuda.so "
        f"with error: libcudnn.so.9: {UNOPENED}"
    ],
    "cudnn-mismatch": [
        "Loaded runtime CuDNN library: 9.1.0 but source was compiled with: 9.3.0.",
        "cuDNN compiled (8902) and runtime (8600) versions mismatch",
    ],
    "toolkit-mismatch": [
        f"ImportError: {SITE}/nvidia/cusparse/lib/libcusparse.so.12: undefined symbol: "
        "__nvJitLinkAddData_12_4, version libnvJitLink.so.12"
    ],
    "libstdcxx-too-old": ["libstdc++.so.6: version `GLIBCXX_3.4.32' not found (required by a.so)"],
    "jit-tools-missing": [
        "RuntimeError: Failed to find C compiler. Please specify via CC environment variable."
    ],
    "libdevice-not-found": ["INTERNAL: libdevice not found at ./libdevice.10.bc"],
    "no-driver": [
        f"./serve: error while loading shared libraries: libcuda.so.1: {UNOPENED}",
        'Unable to dynamically load the "cuda" shared library',
    ],
    "driver-too-old": [
        "nvidia-container-cli: requirement error: unsatisfied condition: cuda>=12.8"
    ],
    "no-device": ["RuntimeError: No CUDA GPUs are available"],
    "driver-library-mismatch": ["Failed to initialize NVML: Driver/library version mismatch"],
    "forward-compat-unsupported": [
        "Error 804: forward compatibility was attempted on non supported HW"
    ],
    "fabric-manager-not-running": [
        "cudaGetDeviceCount() failed. Error 802: system not yet initialized"
    ],
    "driver-unknown-error": [
        "UserWarning: CUDA initialization: CUDA unknown error - this may be due to"
    ],
    "container-without-gpu-runtime": [
        'docker: could not select device driver "" with capabilities: [[gpu]].'
    ],
    "invalid-ptx": ["CUDA error: a PTX JIT compilation failed"],
    "missing-cudart": [
        "a.obj : error LNK2019: unresolved external symbol cudaMalloc referenced in function f"
    ],
    "missing-device-link": [
        "a.obj : error LNK2001: unresolved external symbol __cudaRegisterLinkedBinary_1_a_cu"
    ],
    "missing-driver-library": ["a.c:(.text+0x1): 未定义引用 cuDeviceGet'"],
    "link-order": [
        "g++ -o app -lcudart app.co\napp.co:(.text+0x8): undefined reference to`cudaMalloc'",
    ],
    "device-symbol-duplicated": [
        "nvlink error   : Multiple definition of '_Z1fv' in 'b.o', first defined in 'a.o'"
    ],
}


def causes(log):
    return findings_in(io.BytesIO(log.encode()), []).root_first()


def fix(log):
    return causes(log)[0].fix("command")


@pytest.mark.parametrize(
    ("context", "error", "words"),
    [
        (
            f"nvcc -I{SITE}/a a.cu",
            "nvcc fatal : Unsupported gpu architecture 'compute_61'",
            "at 75",
        ),
        (f"nvcc -I{SITE}/a a.cu", "nvcc fatal : Unsupported gpu architecture 'sm_120'", "at 75"),
        ("running build_ext", "nvcc fatal : Unsupported gpu architecture 'compute_70'", "earlier"),
        ("running build_ext", "nvcc fatal : Unsupported gpu architecture 'compute_75'", "later"),
        (f"{SITE}/a.py", "Value 'sm_61' is not defined for option 'gpu-name'", "an earlier CUDA"),
        (f"{SITE}/a.py", "Value 'sm_120' is not defined for option 'gpu-name'", "a later CUDA"),
    ],
)
def test_an_old_architecture_and_a_new_one_get_opposite_fixes(context, error, words):
    assert words in fix(f"{context}\n{error}")


@pytest.mark.parametrize(("id", "log"), [(id, log) for id, logs in KINDS.items() for log in logs])
def test_the_cause_comes_first_whatever_surrounds_it(id, log):
    stamped = "".join(f"2026-03-04T05:06:07Z \x1b[31m{line}\x1b[0m\r\n" for line in log.split("\n"))
    assert [causes(each)[0].id for each in (log, stamped, f"Starting\n{log}\nDone.\n")] == [id] * 3


@pytest.mark.parametrize(
    "log",
    [
        "E cuda_fft.cc:485] Unable to register cuFFT factory: Attempting to register factory",
        f"W dso_loader.cc:64] Could not load dynamic library 'libnvinfer.so.7': {UNOPENED}",
        "W py_utils.cc:38] TF-TRT Warning: Could not find TensorRT",
        f"node:1:1 [0] NCCL INFO NET/Plugin: Could not find: libnccl-net.so: {UNOPENED}",
    ],
)
def test_a_routine_warning_is_no_failure(log):
    findings = findings_in(io.BytesIO(log.encode()), [])
    assert (findings.root_first(), findings.first_error) == ([], None)


def test_the_first_error_of_a_sealing_is_what_the_kit_has_said():
    said = "cuseal: the export `a` matches no function."
    log = f"cuseal: note: a\nFAILED: a.so\n{said}\ncuseal: the build failed; the message is above."
    assert findings_in(io.BytesIO(log.encode()), []).first_error.line == said


def test_advice_has_the_versions_and_names_of_the_log():
    assert "cuDNN 9.1.0 was loaded, and 9.3.0" in fix(KINDS["cudnn-mismatch"][0])
    assert "cudnn_ops64_9.dll" in fix(KINDS["dll-not-found"][0])
    assert "CUDA 12.8" in fix(KINDS["driver-too-old"][0])


def test_someone_on_windows_hears_nothing_of_the_linux_loader():
    log = 'File "C:\\Users\\me\\run.py", line 1\n' + KINDS["cudnn-mismatch"][0]
    assert "LD_LIBRARY_PATH" not in fix(log)


def test_someone_who_installed_a_package_gets_no_compiler_flag():
    failure = "CUDA error: no kernel image is available for execution on the device"
    assert "-arch" in fix(failure) or "-gencode" in fix(failure)
    assert not re.search("-arch|-gencode", fix(f'File "{SITE}/torch/nn/linear.py"\n{failure}'))


def test_only_a_program_with_workers_is_told_of_fork():
    failure = "CUDA error: initialization error"
    assert causes(f"in DataLoader worker process 0\n{failure}")[0].id == "fork-after-init"
    in_container = "docker: nvidia-container-cli: initialization error: driver rpc error"
    assert "fork-after-init" not in [cause.id for cause in causes(in_container)]


def test_an_unknown_cause_shows_the_first_real_error():
    error = "a.cu(3): error: expected a declaration"
    report = explain(
        f"error: subprocess-exited-with-error\ncompiling\n{error}\nmake: *** Error 1\n"
    )
    assert (report["causes"], report["unknown_error"]["line"]) == ([], error)
    assert "compiling" in report["unknown_error"]["context"]


def test_the_tables_name_only_what_they_define():
    for cause in CAUSES.values():
        assert set(cause.hides) <= CAUSES.keys(), cause.id
        for each in (*cause.signs, *cause.advice):
            assert {*each.when, *each.unless} <= SITUATIONS.by_name.keys(), cause.id


def test_every_pattern_is_in_lower_case_and_advice_asks_for_what_one_captures():
    for cause in CAUSES.values():
        captured = set()
        for sign in cause.signs:
            letters = re.sub(r"\\.|\(\?P<", "", sign.text)
            assert letters == letters.lower(), sign.text
            captured |= re.compile(sign.text).groupindex.keys()
        for advice in cause.advice:
            assert set(re.findall(r"{(\w+)}", advice.fix)) <= captured, cause.id


PIECES = st.sampled_from(["abcd", "cdab", "b?", "(?:ab|cd)", "[ab]{0,2}", r"\.", "d+", "|", " "])


@settings(max_examples=300, derandomize=True)
@given(st.lists(PIECES, min_size=1, max_size=5).map("".join), st.data())
def test_a_block_never_skips_a_pattern_that_matches(pattern, data):
    match = data.draw(st.from_regex(pattern, fullmatch=True))
    # The match lies across two of the pieces that are hashed together.
    text = "x" * data.draw(st.integers(32760, 32770)) + match.upper()
    assert any(Block(text).matches_in_any_case(pattern))
