"""Lines in the manner of bug reports, from programs and systems that are not installed here."""

import pytest

from support.diagnosis import explain, ids

IMPORT = "ImportError: /env/site-packages/torch/lib/libtorch_cuda.so: undefined symbol: "
REPORTS = {
    "toolkit-mismatch?": [
        IMPORT + "__nvJitLinkAddData_12_1, version libnvJitLink.so.12",
        IMPORT + "cudaGetDriverEntryPointByVersion, version libcudart.so.12",
    ],
    "toolkit-mismatch? missing-cuda-library?": [IMPORT + "ncclCommRegister"],
    "toolkit-mismatch": [
        "symbol cublasLtGetStatusString version libcublasLt.so.11 not defined in file libcublasLt",
        "ptxas a.ptx, line 5; fatal   : Unsupported .version 8.3; current version is '8.1'",
    ],
    "libstdcxx-too-old": [IMPORT + "_ZSt28__throw_bad_array_new_lengthv, version GLIBCXX_3.4.29"],
    "missing-cudart": ["c++ a.o -lcudart -o good\n" + IMPORT + "__cudaPopCallConfiguration"],
    "unsupported-arch": [
        "nvrtc: error: invalid value for --gpu-architecture (-arch)",
        "ValueError: Unknown CUDA arch (12.0) or GPU not supported",
    ],
    "not-pic": [
        "relocation R_AARCH64_ADR_PREL_PG_HI21 against symbol `x' can not be used when making",
        "relocation R_X86_64_32 against `.rodata' can not be used when making a shared\nobject",
    ],
    "library-not-found": [
        "ld: cannot find /usr/local/cuda/lib64/libcudart.so: No such file or directory",
        "make: *** No rule to make target '/opt/cuda/lib64/libcublas.so', needed by 'app'.",
        'Unable to dynamically load the "cublas" shared library',
        "nvcc -shared a.cu -o libmine.so\nld: cannot find -lmine",
        "nvcc -shared a.cu -o libmine.so.1\nlibmine.so.1: cannot open shared object file",
    ],
    "no-kernel-image": ["CUDA kernel mul_mat_q has no device code compatible with CUDA arch 520"],
    "no-kernel-image?": ["capability sm_120 is not compatible with the current PyTorch"],
    "stub-driver": ["failed call to cuInit: UNKNOWN ERROR (34)"],
    "driver-library-mismatch": [
        "Failed to initialize NVML: Driver/library version mismatch",
        "Error 803: system has unsupported display driver / cuda driver combination",
        "failed call to cuInit: CUDA_ERROR_SYSTEM_DRIVER_MISMATCH",
    ],
    "forward-compat-unsupported": [
        "Error 804: forward compatibility was attempted on non supported HW",
        "failed call to cuInit: CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE",
    ],
    "fabric-manager-not-running": [
        "Error 802: system not yet initialized",
        "ggml_cuda_init: failed to initialize CUDA: system not yet initialized",
    ],
    "driver-unknown-error": [
        "RuntimeError: CUDA unknown error - this may be due to an incorrectly set up environment",
        "failed call to cuInit: CUDA_ERROR_UNKNOWN: unknown error",
        "cuInit(0) failed: UNKNOWN ERROR (999)",
    ],
    "device-busy": [
        "CUDA error: all CUDA-capable devices are busy or unavailable",
        "cuDevicePrimaryCtxRetain: CUDA_ERROR_DEVICE_UNAVAILABLE",
    ],
    "fork-after-init?": ["ggml_cuda_init: failed to initialize CUDA: initialization error"],
    "device-lost": ["CUDA error: device-side assert triggered", "CUDA error: misaligned address"],
    "": [
        IMPORT + "iJIT_NotifyEvent",
        "CUDA tests failed: 3",
        "audio: system not yet initialized",
        "cuLaunchKernel: CUDA_ERROR_UNKNOWN",
        "cuda_tests failed 3 of 50",
        "[       OK ] Errors.cudaErrorNoDevice (0 ms)",
        "cc src.c.o -o cmTC_1a\nsrc.c:(.text+0x46): undefined reference to `pthread_create'",
        *(f"a.cu: undefined reference to `{name}'" for name in ("deflate", "nvtxMarkA", "sqrtl")),
        "a.cu: undefined reference to `typeinfo for Layer'",
    ],
}


@pytest.mark.parametrize(
    ("log", "expected"), [(log, expected) for expected, logs in REPORTS.items() for log in logs]
)
def test_a_report(log, expected):
    assert ids(explain(log)) == expected.split()
