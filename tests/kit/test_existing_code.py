"""Sources, objects and archives are sealed as they are."""

import sys

import pytest

from support import audit, fails, global_symbols, run
from support.toolchain import call, expected, nvcc, on, seal

pytestmark = pytest.mark.xdist_group("existing code")
ANSWERS = {"my_squares": 285, "my_sum": 5050, "my_children": 15, "my_threads": 77}


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("existing")
    run("ar", "rcs", folder / "libold.a", nvcc(folder / "square.o", "-dc", "square.cu"))
    whole_program = nvcc(folder / "threads.o", "-c", "-DMENDED", "forgotten.cu")
    sources = ["squares.cu", "thrust_and_cub.cu", "nested.cu", "throws.cpp"]
    return seal(
        folder / "libmy.so", folder / "libold.a", whole_program, *sources, "--export", "my_*"
    )


def test_the_result_is_sealed_and_stands_alone(library):
    assert audit(library, ["my_*"]) == []
    assert global_symbols(library) == {*ANSWERS, "my_parse", "my_uncaught", "my_kit__runtime"}


@pytest.mark.parametrize(("function", "answer"), ANSWERS.items())
def test_each_function_gives_its_answer(library, device, function, answer):
    assert call(library, function, on(device)) == expected(device, answer)


def test_exceptions_work_inside(library):
    assert call(library, "my_parse") == 42


@pytest.mark.gpu
def test_ptx_alone_serves_a_later_gpu_even_across_files(tmp_path):
    library = seal(tmp_path / "libmy.so", "square.cu", "squares.cu", "--arch", "compute_75")
    assert call(library, "my_squares") == 285


def test_what_thrust_throws_with_no_gpu_gets_the_true_cause(library):
    program = "import cuseal, sys; cuseal.load(sys.argv[1]).my_uncaught()"
    errors = fails(sys.executable, "-c", program, library, env=on("cpu"))
    assert "cuseal.NoDeviceError: my_uncaught: " in errors
