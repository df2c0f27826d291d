"""What the name of a symbol says about the library that should define it."""

import re
from dataclasses import dataclass

TOOLKIT_LIBRARIES = "/usr/local/cuda/lib64"


@dataclass(frozen=True)
class Provider:
    cause: str
    library: str  # A pattern for NAME in -lNAME. Empty where no library helps.
    flags: tuple[str, ...] = ()  # What links it.


def _toolkit(cause: str, library: str, *names: str, folder: str = "") -> Provider:
    return Provider(cause, library, (f"-L{TOOLKIT_LIBRARIES}{folder}", *(f"-l{n}" for n in names)))


CUDART = _toolkit("missing-cudart", "cudart(_static)?", "cudart_static", "rt", "dl", "pthread")
LIBSTDCXX = Provider("missing-libstdcxx", r"(stdc|supc|c)\+\+", ("-lstdc++",))

# Users call their own functions cudaThis and cuThat, so a prefix is not enough.
_AREAS = (
    "Array|Ctx|Destroy(External|Surface|Texture)|Device|Driver|EGL|Event|External|Func|GL|"
    "Get(Channel|Device|Driver|Error|Export|Func|Kernel|Last|Mipmapped|Proc|Surface|Symbol|Texture)"
    "|Graph|ImportExternal|Ipc|Kernel(Get|Set)|Launch(Coop|Grid|Host|Kernel)|Library|Logs|Mem|"
    "Mipmapped|Occupancy|Pointer|Profiler|SignalExternal|Stream|Thread|UserObject|VDPAU|WaitExternal"
)
# A forum may have taken the leading underscores for emphasis.
_BY_PATTERN = {
    r"(cuda(SetupArgument|ConfigureCall|Launch|(Unb|B)indTexture\w*|BindSurfaceToArray|"
    r"Get(Texture|Surface)Reference)$|_*cuda(Register(Texture|Surface)|TextureFetch))": Provider(
        "removed-api", ""
    ),
    r"_*(cudaRegisterL|fatbinwrap_)": Provider("missing-device-link", ""),
    rf"__cuda[A-Z]|cuda({_AREAS}|Choose|Create(Channel|Surface|Texture)|Free|Host|Init(Device|Module)|"
    r"Malloc|Peek|(Pop|Push)Call|(Unr|R)egister(Fat|Fun|Var)|Runtime|Set(Device|Valid))": CUDART,
    rf"cu({_AREAS}|Checkpoint|Coredump|Dev[A-Z]|Flush|Green|Init$|Launch$|Link|Module|Multicast|"
    r"Param|Surf|TensorMap|Tex)": _toolkit(
        "missing-driver-library", "cuda", "cuda", folder="/stubs"
    ),
    r"nvml[A-Z]": _toolkit("missing-cuda-library", "nvidia-ml", "nvidia-ml", folder="/stubs"),
    r"culibos": _toolkit("missing-culibos", "culibos", "culibos"),
    **{
        rf"{name}[A-Z]": _toolkit("missing-cuda-library", rf"{name}(_static\w*)?", name)
        for name in [
            "cublasLt",
            "cublas",
            "cudnn",
            "cufft",
            "curand",
            "cusolver",
            "cusparse",
            "cupti",
            "cutensor",
            "nccl",
            "nvjpeg",
            "nvrtc",
        ]
    },
    r"_*(gxx_personality|cxa_(guard|throw|rethrow|(begin|end)_catch|(allocate|free)_exception|pure))"
    r"|operator (new|delete)|(vtable for )?__cxxabiv1|std::(__throw_|terminate|ios_base::Init|cout)"
    r"|_Z(n[wa]m|d[la]Pv|TVN10__cxxabiv1|St\d+__throw_|St9terminate|NSt8ios_base4Init)": LIBSTDCXX,
    r"(shm_(open|unlink)|clock_gettime)$": Provider("missing-system-library", "rt", ("-lrt",)),
    r"dl(v?sym|m?open|close|error|addr|info)$": Provider("missing-system-library", "dl", ("-ldl",)),
    r"pthread_|sem_\w+$": Provider("missing-system-library", "pthread", ("-lpthread",)),
}
_PROVIDERS = list(_BY_PATTERN.values())
_PROVIDED = re.compile("|".join(f"(?P<_{i}>{pattern})" for i, pattern in enumerate(_BY_PATTERN)))
# How such a symbol starts inside a line, with no group of its own.
OF_KNOWN_LIBRARY = "|".join(_BY_PATTERN).replace("(", "(?:").replace("$", r"\b")


def provider_of(symbol: str) -> Provider | None:
    """`symbol` may be mangled or demangled, and has no version."""
    match = _PROVIDED.match(symbol)
    if match is None or match.lastgroup is None:
        return None
    provider = _PROVIDERS[int(match.lastgroup[1:])]
    # The others are C functions, which a linker prints without parameters.
    return provider if provider is LIBSTDCXX or "(" not in symbol else None


def is_runtime_internal(symbol: str) -> bool:
    """Whether two libraries that both export it would bind to each other's CUDA or C++ runtime."""
    return _INTERNAL.match(symbol) is not None or provider_of(symbol) in (CUDART, LIBSTDCXX)


_INTERNAL = re.compile(
    r"__(cuda|fatbin|device_stub|nv_)|_Z\d*__device_stub|"
    r"_Z[A-Z]*(S[tasiod]|9__gnu_cxx|3cub|6thrust|4cuda)"
)


def other_linkage_pattern(symbol: str) -> re.Pattern[str] | None:
    """Matches the same function under the other linkage."""
    if mangled := re.match(r"_Z(\d{1,3})(?=[A-Za-z_])", symbol):
        return re.compile(re.escape(symbol[mangled.end() :][: int(mangled[1])]) + "$")
    if demangled := re.match(r"(\w+)\(", symbol, re.ASCII):
        return re.compile(demangled[1] + "$")
    if re.fullmatch(r"\w+", symbol, re.ASCII):
        return re.compile(rf"_Z(N\d\w*?)?{len(symbol)}{symbol}")
    return None
