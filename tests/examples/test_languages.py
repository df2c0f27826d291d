"""Go, Java, Julia and C# call a user's library, with the toolchains of scripts/languages.sh."""

import pytest

from support import BUILD, INCLUDES, ROOT, fails, run
from support.toolchain import on

pytestmark = [pytest.mark.dist, pytest.mark.xdist_group("languages")]

SWIGLU = BUILD / "libswiglu.so"
TOOLCHAINS = ROOT / "build/languages"
EXAMPLES = ROOT / "examples"
COMMANDS = {
    "Go": ["go", "run", EXAMPLES / "go/main.go"],
    "Java": [
        TOOLCHAINS / "openjdk/bin/java",
        "--enable-native-access=ALL-UNNAMED",
        EXAMPLES / "java/Swiglu.java",
    ],
    "Julia": [TOOLCHAINS / "julia/bin/julia", EXAMPLES / "julia/swiglu.jl"],
    "C#": [
        TOOLCHAINS / "dotnet-sdk/lib/dotnet/dotnet",
        "run",
        "--disable-build-servers",
        EXAMPLES / "csharp/Swiglu.cs",
    ],
}

# The mock runs no kernel, but its memory is the host's, so the CPU path can stand in for one.
FORWARD_FOR_THE_MOCK = """
#include <cuseal/entry.h>

const cuseal_runtime* swiglu_kit__runtime(void);

cuseal_status swiglu_forward(cuseal_stream stream, const cuseal_tensor* gate,
                             const cuseal_tensor* value, cuseal_tensor* out) {
  const cuseal_runtime* runtime = swiglu_kit__runtime();
  if (runtime->stream_synchronize(stream) != CUSEAL_OK) __builtin_trap();
  cuseal_tensor tensors[] = {*gate, *value, *out};
  cuseal_value arguments[3], result;
  for (int i = 0; i < 3; ++i) {
    const cuseal_device device = tensors[i].device;
    if (device.device_type != CUSEAL_CUDA || device.device_id != stream.device_id) __builtin_trap();
    tensors[i].device = (cuseal_device){CUSEAL_CPU, 0};
    arguments[i] = (cuseal_value){CUSEAL_VALUE_TENSOR, .pointer = &tensors[i]};
  }
  const cuseal_context cpu = {sizeof cpu, {CUSEAL_CPU}};
  return runtime->find("swiglu_forward")(&cpu, arguments, 3, &result);
}
"""


def answer(language, device):
    return f"SwiGLU from {language} on {device}: [-0.8068, 0.0000, 5.2848]\n"


@pytest.fixture(scope="module")
def offline(tmp_path_factory):
    """An environment in which the toolchains stay quiet, off the network and out of the home."""
    return {
        "HOME": tmp_path_factory.mktemp("home"),
        "XDG_DATA_HOME": None,
        "GOPROXY": "off",
        "DOTNET_ROOT": TOOLCHAINS / "dotnet-sdk/lib/dotnet",
        "DOTNET_NOLOGO": 1,
        "DOTNET_CLI_TELEMETRY_OPTOUT": 1,
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true",
        "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    }


@pytest.fixture(scope="module")
def swiglu_for_the_mock(tmp_path_factory):
    """It depends on the real library, so a lookup finds every other symbol there."""
    path = tmp_path_factory.mktemp("swiglu") / "libforward.so"
    link = [SWIGLU, f"-Wl,-rpath,{BUILD}", "-o", path]
    run(
        "cc", "-shared", "-fPIC", *INCLUDES, "-xc", "-", "-xnone", *link, input=FORWARD_FOR_THE_MOCK
    )
    return path


@pytest.mark.parametrize("language", COMMANDS)
def test_an_example_computes_on_the_best_device(language, device, offline):
    output = run(*COMMANDS[language], SWIGLU, env=offline | on(device))
    assert output == answer(language, "cuda:0" if device == "cuda" else "cpu")


@pytest.mark.parametrize("language", COMMANDS)
def test_an_example_keeps_its_tensors_on_the_gpu(language, offline, mock, swiglu_for_the_mock):
    output = run(*COMMANDS[language], swiglu_for_the_mock, env=offline | mock)
    assert output == answer(language, "cuda:0")


@pytest.mark.parametrize("language", COMMANDS)
def test_an_example_fails_with_the_librarys_message(language, offline, mock):
    output = fails(*COMMANDS[language], SWIGLU, env=offline | mock | {"MOCK_MEMORY": 1})
    assert output.startswith("buffer_allocate: out of memory on cuda:0: 12 bytes are needed")
