"""The headers, the library and the Rust declarations say the same thing."""

import re

import pytest

from support import INCLUDES, LIBRARY, ROOT, global_symbols, run

HEADERS = sorted(path for layer in ("capi", "kit") for path in ROOT.glob(f"{layer}/include/*/*.h"))
STRICT = ["-pedantic-errors", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", *INCLUDES]
C99 = ["cc", "-x", "c", "-std=c99", "-Wstrict-prototypes", *STRICT, "-"]
CXX = ["c++", "-x", "c++", "-std=c++11", *STRICT, "-"]
UMBRELLA = "#include <cuseal/cuseal.h>\n"


def functions_in(source):
    return set(re.findall(r"\b(cuseal_\w+) *\((?!\*)", source))


@pytest.fixture
def cbindgen(tmp_path):
    def generate(export):
        config = tmp_path / "cbindgen.toml"
        config.write_text(
            'language = "C"\nno_includes = true\ndocumentation = false\n'
            '[parse]\nparse_deps = true\ninclude = ["cuseal-abi"]\n'
            f'extra_bindings = ["cuseal-abi"]\n[export]\n{export}\n'
        )
        output = tmp_path / "rust.h"
        run("cbindgen", "--config", config, "--crate", "cuseal-sys", "-o", output, cwd=ROOT)
        return output.read_text()

    return generate


@pytest.mark.parametrize("compiler", [C99, CXX], ids=["c99", "c++"])
@pytest.mark.parametrize("header", HEADERS, ids=lambda path: path.name)
def test_a_header_compiles_alone_and_twice(header, compiler):
    run(*compiler, input=f"#include <cuseal/{header.name}>\n" * 2, env={"CPATH": None})


def test_the_umbrella_includes_every_header_and_nothing_of_cuda():
    included = run("cc", "-x", "c", "-M", *INCLUDES, "-", input=UMBRELLA)
    assert [header for header in HEADERS if str(header) not in included] == []
    assert "cuda" not in included.replace(str(ROOT), "")


def test_the_header_the_library_and_cbindgen_list_the_same_functions(cbindgen):
    declared = functions_in(run("cc", "-x", "c", "-E", "-P", *INCLUDES, "-", input=UMBRELLA))
    assert "cuseal_plot_nonces" in declared
    assert global_symbols(LIBRARY) == declared
    assert functions_in(cbindgen("")) == declared


def test_the_prototypes_from_cbindgen_redeclare_ours(cbindgen):
    prototypes = cbindgen('item_types = ["functions"]')
    assert functions_in(prototypes)
    run(*C99, input=UMBRELLA + prototypes)


def test_the_types_and_constants_from_cbindgen_agree_with_ours(cbindgen):
    theirs = cbindgen(
        'prefix = "rust_"\nitem_types = ["constants", "structs", "typedefs"]\n'
        'include = ["cuseal_object", "cuseal_strided_array"]'  # No function names them.
    )
    ours = re.sub(r"/\*.*?\*/", "", "".join(h.read_text() for h in HEADERS), flags=re.DOTALL)

    constants = re.findall(r"#define (CUSEAL_\w+) \S", ours)
    facts = [f"{name} == rust_{name}" for name in constants]
    structs = re.findall(r"typedef struct (\w+) \{(.*?)\}", ours, flags=re.DOTALL)
    for name, body in structs:
        facts += [f"{of}({name}) == {of}(rust_{name})" for of in ("sizeof", "_Alignof")]
        for field in re.findall(r"(\w+)(?:\[\d+\])?;", body):
            facts.append(f"offsetof({name}, {field}) == offsetof(rust_{name}, {field})")
            facts.append(f"sizeof((({name}*)0)->{field}) == sizeof(((rust_{name}*)0)->{field})")
    assert "CUSEAL_DEVICE_LOST" in constants
    assert "cuseal_tensor" in dict(structs)

    checks = "".join(f'_Static_assert({fact}, "{fact}");\n' for fact in facts)
    source = f"#include <stddef.h>\n{UMBRELLA}{theirs}{checks}"
    run("cc", "-x", "c", "-std=c11", "-fsyntax-only", *INCLUDES, "-", input=source)


@pytest.mark.parametrize("crate", ["cuseal-abi", "cuseal-sys"])
def test_the_committed_declarations_are_what_bindgen_makes(tmp_path, crate):
    def items(folder):
        # Versions of bindgen differ in what they derive, in their order, and in opaque structs.
        source = re.sub(r"#\[derive.*|_unused.*", "", (folder / crate / "src/raw.rs").read_text())
        return sorted(line.strip() for line in source.splitlines() if line.strip())

    run(ROOT / "scripts/bindgen.sh", tmp_path)
    assert items(ROOT / "bindings/rust") == items(tmp_path), "run scripts/bindgen.sh"
