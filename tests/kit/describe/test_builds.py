"""What a build of plain CUDA takes in, and what it says."""

import json
import os
import sys

import pytest

import cuseal
from support import ROOT, attempt, audit, fails, global_symbols, needed_libraries, python, run
from support.toolchain import CUSEAL, SOURCES, cxx, nvcc, seal

POINT = """namespace plane {
struct Base { short tag; };
struct Point : Base { double x; float y; };
}
extern "C" double my_sum(plane::Point at, int more) { return at.tag + at.x + at.y + more; }
"""
KERNELS = """extern "C" int my_one() { return 1; }
int helper(int x) { return x; }
static __global__ void fill(int* x) { *x = 1; }
auto* used = fill;
__global__ void divide(double* x) { x[0] /= x[1]; }
"""


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "flags", ["-g", "-gdwarf-4 -O2", "-gdwarf-3", "-g -gz", "-g -gdwarf64", "-g -O2 -flto"]
)
def test_an_archive_is_described_by_its_own_debug_information(write, tmp_path, flags):
    run(
        "ar",
        "rcs",
        tmp_path / "old.a",
        cxx(tmp_path / "a.o", write("a.cpp", POINT), *flags.split()),
    )
    library = seal(tmp_path / "libold.so", tmp_path / "old.a", "--export", "my_*")
    assert cuseal.load(library).my_sum({"tag": 1, "x": 0.5, "y": 0.25}, 10) == 11.75


def test_an_object_without_it_is_exported_and_says_how_to_mend_that(write, tmp_path):
    library, source = tmp_path / "libbare.so", cxx(tmp_path / "a.o", write("a.cpp", POINT))
    assert "my_sum is exported, but has no bindings: its object has no debug information" in run(
        *CUSEAL, "build", source, "--export", "my_*", "-o", library
    )
    assert global_symbols(library) == {"my_sum"}


def test_a_class_is_told_to_export_functions_that_make_and_free_it(write, tmp_path):
    source = """struct Sum { Sum(int); ~Sum(); int total; };
Sum::Sum(int first) : total(first) {}
Sum::~Sum() {}
namespace twice { int twice(int x) { return 2 * x; } }"""
    library, exports = tmp_path / "libsum.so", ["--export-cxx=Sum::*", "--export-cxx=twice"]
    output = run(*CUSEAL, "build", write("a.cpp", source), *exports, "-o", library)
    for name in ("Sum::Sum(int)", "Sum::~Sum()"):
        assert f"{name} is exported, but has no bindings: it is a constructor or a" in output
    assert "debug information" not in output
    assert cuseal.load(library).twice(4) == 8


def test_c_is_described_too(write, tmp_path):
    source = write(
        "a.c",
        "typedef struct { _Bool on; } flags; enum { n = 2 };"
        "int my_on(const flags f, const int x[n]) { return f.on * x[1]; }",
    )
    library = cuseal.load(seal(tmp_path / "libc99.so", source, "--export", "my_*"))
    assert library.my_on({"on": True}, memoryview(bytes([0] * 4 + [7, 0, 0, 0])).cast("i")) == 7


@pytest.mark.parametrize("suffix", ["so", "a"])
def test_it_is_sealed_and_has_no_debug_information(write, tmp_path, suffix):
    library = seal(
        tmp_path / f"libk.{suffix}",
        write("a.cu", KERNELS),
        "--export",
        "my_one",
        "--kernel",
        "fill",
    )
    assert global_symbols(library) == {"my_one", "k_fill__launch", "k_kit__runtime"}
    assert audit(library, ["my_one"]) == []
    assert ".debug_info" not in run("readelf", "-S", library)


def test_debug_information_that_was_asked_for_stays(write, tmp_path):
    library = seal(
        tmp_path / "libk.so", write("a.cu", KERNELS), "--export", "my_*", "--nvcc-flag=-g"
    )
    assert ".debug_info" in run("readelf", "-S", library)


def test_a_build_says_what_it_found_and_how_to_export_it(write, tmp_path):
    build = [*CUSEAL, "build", write("a.cu", KERNELS), "-o", tmp_path / "libnone.so"]
    for more in ([], ["--kernel", "saxpy*"], ["--export", "fill"]):
        output = fails(*build, *more)
        assert 'extern "C" functions, for --export: my_one\n' in output
        assert "kernels, for --kernel: divide, fill\n" in output
        assert "C++ functions, for --export-cxx: helper\n" in output
    assert not (tmp_path / "libnone.so").exists()


def test_it_names_no_rdc_only_where_that_would_help(write, tmp_path):
    build = [*CUSEAL, "build", "--export", "my_*", "-o", tmp_path / "librdc.so"]
    source = write("a.cu", KERNELS)
    assert "the kernel divide(double *) makes calls" in (output := run(*build, source))
    assert "--no-rdc" in output
    assert run(*build, source, SOURCES / "square.cu", SOURCES / "squares.cu") == ""
    assert run(*build, write("a.cu", KERNELS.replace("/=", "*="))) == ""


def test_the_device_link_keeps_a_kernel_that_only_the_caller_launches(write, tmp_path):
    build = [
        *CUSEAL,
        "build",
        write("a.cu", KERNELS),
        "--kernel",
        "divide",
        "-o",
        tmp_path / "libk.so",
    ]
    assert "Function properties for '_Z6dividePd'" in run(*build, "--nvcc-flag=-Xnvlink=-v")


def test_files_that_define_one_device_variable_are_compiled_apart(write, tmp_path):
    source = "__constant__ int size; __global__ void {}(int* x) {{ *x = size; }}"
    sources = [write(f"{name}.cu", source.format(name)) for name in "ab"]
    build = [*CUSEAL, "build", *sources, "--kernel", "*", "-o", tmp_path / "libtwo.so"]
    assert run(*build).endswith("each is compiled by itself, as with --no-rdc.\n")
    assert run(*build) == ""
    assert cuseal.load(tmp_path / "libtwo.so").__all__ == ["a", "b"]


def test_code_that_is_not_cxx20_is_compiled_as_nvcc_would(write, tmp_path):
    source = """#include <math.h>
        __host__ __device__ float lerp(float a, float b, float t) { return a + t * (b - a); }
        extern "C" float my_half(float x) { return lerp(0.F, x, 0.5F); }"""
    build = [
        *CUSEAL,
        "build",
        write("a.cu", source),
        "--export",
        "my_*",
        "-o",
        tmp_path / "libold.so",
    ]
    assert run(*build).startswith("cuseal: note: this code is not C++20")
    assert cuseal.load(tmp_path / "libold.so").my_half(3) == 1.5
    write("a.cu", 'extern "C" int my_new() { return [](auto x) requires true { return x; }(20); }')
    assert run(*build) == ""


def test_types_and_templates_that_two_files_have(write, tmp_path):
    source = """template <class T, class F> __global__ void map(T* x, F f) {{ *x = f(*x); }}
        struct Same {{ __device__ int operator()(int x) const {{ return x; }} }};
        namespace {{ struct Options {{ struct {{ {0} x; }} size; }}; }}
        struct Holder_{0} {{ Options options; }};
        extern "C" __device__ int my_device_{0}(int x) {{ return x; }}
        extern "C" double my_{0}(Holder_{0} holder, int* x) {{
          if (x) map<<<1, 1>>>(x, Same());
          return holder.options.size.x;
        }}"""
    sources = [write(f"{name}.cu", source.format(name)) for name in ("int", "double")]
    exports = ["--export", "my_*", "--kernel", "map", "--no-rdc"]
    library = cuseal.load(seal(tmp_path / "libtwo.so", *sources, *exports))
    assert (library.my_int([[[3]]], None), library.my_double([[[0.5]]], None)) == (3, 0.5)
    with pytest.raises(cuseal.UnsupportedError, match="it is a __device__ function"):
        library.my_device_int(1)
    with pytest.raises(ValueError, match="`x` is in pageable host memory"):
        library["map<int, Same>"][1, 1](memoryview(bytearray(4)).cast("i"))


def test_kernels_of_one_name_and_of_an_archive(write, tmp_path):
    nvcc(
        tmp_path / "old.a",
        "-lib",
        "-Xcompiler=-g",
        write("old.cu", "__global__ void in_archive(int*) {}"),
    )
    twins = [
        write(
            f"{name}.cu",
            f"static __global__ void twin(int*) {{}}"
            f"namespace {name} {{ __global__ void k(int*) {{}} }}",
        )
        for name in "ab"
    ]
    output = run(
        *CUSEAL, "build", *twins, tmp_path / "old.a", "--kernel", "*", "-o", tmp_path / "libk.so"
    )
    assert "twin is left out: several files have a static kernel of this name" in output
    assert sorted(cuseal.load(tmp_path / "libk.so").__all__) == ["a_k", "b_k", "in_archive", "twin"]


def test_a_library_that_is_kept_shared_is_found_in_a_wheel(write, tmp_path):
    wheel = tmp_path / "site/nvidia/big"
    for folder in ("lib", "include"):
        (wheel / folder).mkdir(parents=True)
    (wheel / "include/big.h").write_text('extern "C" int big();')
    flags = ["-shared", "-Wl,-soname,libbig.so.7", "-o", wheel / "lib/libbig.so.7"]
    run("cc", *flags, write("big.c", "int big(void) { return 7; }"))
    source = write("a.cu", '#include <big.h>\nextern "C" int my_big() { return big(); }')
    library = tmp_path / "libuser.so"
    build = [*CUSEAL, "build", source, "--export", "my_*", "--shared", "big", "-o", library]
    assert "libbig.so is not in the toolkit" in " ".join(fails(*build).split())

    env = {
        "PYTHONPATH": os.pathsep.join([str(tmp_path / "site"), os.environ.get("PYTHONPATH", "")])
    }
    run(*build, env=env)
    assert "libbig.so.7" in needed_libraries(library)
    [report] = json.loads(run(*CUSEAL, "check", "--json", library))["files"]
    assert (report["sealed"], report["shared"]) == (True, ["libbig.so.7"])
    program = "import cuseal, sys; print(cuseal.load(sys.argv[1]).my_big())"
    assert python(program, library, env=env) == "7\n"
    assert "did not load: libbig.so.7" in attempt(sys.executable, "-c", program, library).stdout


@pytest.mark.gpu
def test_cublas_can_stay_shared(write, tmp_path, torch):
    source = """#include <cublas_v2.h>
        extern "C" float my_dot(const float* x, int count, cudaStream_t stream) {
          cublasHandle_t handle; cublasCreate(&handle); cublasSetStream(handle, stream);
          float dot = 0; cublasSdot(handle, count, x, 1, x, 1, &dot); cublasDestroy(handle);
          return dot;
        }"""
    library = seal(
        tmp_path / "libdot.so", write("a.cu", source), "--export", "my_*", "--shared", "cublas"
    )
    assert library.stat().st_size < 3 << 20
    assert cuseal.load(library).my_dot(torch.arange(4.0, device="cuda"), 4) == 14


@pytest.mark.parametrize(
    "finding", ["find_package(cuseal REQUIRED)", "add_subdirectory({} cuseal)"]
)
def test_cmake_describes_what_it_absorbs(write, tmp_path, prefix, finding):
    write("a.cu", KERNELS + "template <class T> __global__ void any(T*) {}")
    write("point.cpp", POINT)
    lists = f"""cmake_minimum_required(VERSION 3.25)
        project(mine LANGUAGES CXX)
        {finding.format(ROOT)}
        add_library(point STATIC point.cpp)
        cuseal_add_library(mine SOURCES a.cu LIBRARIES point EXPORTS "my_*"
                           KERNELS fill "any<float*>" BINDINGS json)"""
    write("CMakeLists.txt", lists)
    run("cmake", "-GNinja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("ninja", cwd=tmp_path / "build")
    functions = json.loads((tmp_path / "build/mine.json").read_text())["functions"]
    assert [each["name"] for each in functions] == ["any_float_ptr", "fill", "my_one", "my_sum"]
    assert "no work to do" in run("ninja", cwd=tmp_path / "build")
