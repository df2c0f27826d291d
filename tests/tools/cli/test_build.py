"""`cuseal build`: its options, when it rebuilds, and what it refuses."""

import ctypes

import pytest

from support import fails, global_symbols, needed_libraries, run
from support.toolchain import CUSEAL, SOURCES, call, seal


@pytest.fixture
def folder(tmp_path):
    """With a space in its name."""
    (tmp_path / "my code").mkdir()
    return tmp_path / "my code"


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def refusal(folder, *arguments):
    errors = fails(*CUSEAL, "build", *arguments, "-o", "libmy.so", cwd=folder)
    assert not (folder / "libmy.so").exists()
    assert "Traceback" not in errors
    return " ".join(errors.split())


def test_it_rebuilds_when_a_header_or_an_option_changes_and_not_otherwise(folder):
    header = write(folder / "my headers/number.h", "#define NUMBER 1")
    source = write(
        folder / "a b.cu", '#include "number.h"\nextern "C" int my_n() { return NUMBER + MORE; }'
    )

    def build(more):
        options = ["-I", header.parent, f"-DMORE={more}", "--export", "my_*"]
        library = seal(folder / "lib my.so", source, *options)
        return call(library, "my_n"), library.stat().st_mtime_ns

    first = build(0)
    assert first[0] == 1
    write(folder / "my headers/unused.h", "")
    assert build(0) == first
    header.write_text("#define NUMBER 2")
    assert build(0)[0] == 2
    assert build(10)[0] == 12
    assert (folder / "lib my.so").stat().st_size < 1.5e6


@pytest.mark.parametrize("suffix", ["cu", "c"])
def test_a_definition_stays_text(folder, suffix):
    text = "a b, c; $(touch x) `touch x` ${HOME} $<1:y> ]=] 'q' # > &"
    linkage = 'extern "C"' if suffix == "cu" else ""
    source = write(
        folder / f"a.{suffix}", f"{linkage} const char* my_text(void) {{ return TEXT; }}"
    )
    library = ctypes.CDLL(seal(folder / "libmy.so", source, f'-DTEXT="{text}"'))
    library.my_text.restype = ctypes.c_char_p
    assert library.my_text().decode() == text


def test_an_ordinary_library_stays_a_declared_dependency(folder):
    run(
        "cc", "-shared", "-xc", "-", "-o", folder / "libother.so", input="int other() { return 9; }"
    )
    source = write(folder / "a.c", "int other(void); int my_n(void) { return other(); }")
    library = seal(folder / "libmy.so", source, "-L", folder, "--library", "other")
    assert "libother.so" in needed_libraries(library)
    assert call(library, "my_n", {"LD_LIBRARY_PATH": folder}) == 9


def test_architectures_flags_and_whole_program_mode_reach_nvcc(folder):
    source = write(
        folder / "a.cu",
        "#if defined(__CUDACC_RDC__) || !defined(__CUDACC_EXTENDED_LAMBDA__)\n#error\n#endif\n"
        'extern "C" int my_n() { int n = 0; for (int a : {__CUDA_ARCH_LIST__}) n += a; return n; }',
    )
    flags = ["--nvcc-flag", "--extended-lambda", "--nvcc-flag", "-include=initializer_list"]
    library = seal(folder / "libmy.so", source, "--no-rdc", "--arch", "sm_80,8.6", *flags)
    assert call(library, "my_n") == 800 + 860


def test_a_compilers_error_is_passed_on(folder):
    source = write(folder / "a.cu", "\n__global__ void kernel() { nonsense(); }")
    assert 'a.cu(2): error: identifier "nonsense" is undefined' in refusal(folder, source)


def test_a_source_that_was_left_out_is_asked_for(folder):
    assert "Add the file" in refusal(folder, SOURCES / "squares.cu", "--export", "my_*")


def test_a_pattern_warns_of_a_function_that_lacks_c_linkage(folder):
    source = write(folder / "a.cpp", 'extern "C" void my_a() {}\nvoid my_b(int) {}')
    output = run(*CUSEAL, "build", source, "--export", "my_*", "-o", folder / "libmy.so")
    assert "my_b(int) matches `my_*`, but has C++ linkage" in output
    assert global_symbols(folder / "libmy.so") == {"my_a", "my_kit__runtime"}


@pytest.mark.parametrize(
    ("code", "flags", "message"),
    [
        ("void other(void) {}", [], "`my_n` matches no function"),
        ("void my_n(void) {}", ["-fvisibility=hidden"], "`my_n` matches only hidden functions"),
        ("void cublasSscal(void); void my_n(void) { cublasSscal(); }", [], "Add --shared cublas"),
        ("int n; int* my_n(void) { return &n; }", ["-fno-pic"], "old.o was built without -fPIC"),
        (
            "void cudaSetupArgument(void); void my_n(void) { cudaSetupArgument(); }",
            [],
            "old.o is from a CUDA toolkit too old to link: it calls cudaSetupArgument",
        ),
    ],
)
def test_an_object_that_cannot_be_sealed_is_named(folder, code, flags, message):
    run("cc", "-c", "-fPIC", *flags, "-xc", "-", "-o", folder / "old.o", input=code)
    errors = refusal(folder, "old.o", "--export", "my_n")
    assert message in errors
    assert ".cmake" not in errors


def test_an_extension_that_is_built_as_plain_code_is_told_the_option(folder):
    assert "add --torch" in refusal(folder, write(folder / "a.cpp", "#include <torch/extension.h>"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.cu"], "missing.cu does not exist"),
        (["libz.so.1"], "name a shared library with --library"),
        ([SOURCES / "square.cu", "--arch", "hopper"], "`hopper` is not an architecture"),
        ([SOURCES / "square.cu", "--prefix", "1x"], "cannot begin the name of a C function"),
    ],
)
def test_a_bad_argument_is_named(folder, arguments, message):
    assert message in refusal(folder, *arguments)


def test_a_missing_archive_of_nvidias_says_where_to_get_it(folder):
    message = refusal(folder, SOURCES / "square.cu", "--library", "nppnothing")
    assert "libnppnothing_static.a is not in the toolkit" in message
    assert "conda-forge has it in libnpp-static" in message


def test_a_failed_build_leaves_the_old_library(folder):
    source = write(folder / "a.c", "int my_n(void) { return 1; }")
    library = seal(folder / "libmy.so", source)
    source.write_text("int my_n(")
    fails(*CUSEAL, "build", source, "-o", library)
    assert call(library, "my_n") == 1
