"""An extension from C and from Rust, through generated bindings."""

import json
from pathlib import Path

import pytest

from support import INCLUDES, run
from support.toolchain import CUSEAL, on, rustc_with_abi

pytestmark = pytest.mark.xdist_group("extension")
SOURCES = Path(__file__).with_name("sources")


def test_from_c(extension_path, tmp_path):
    run(*CUSEAL, "bindings", extension_path, "--lang", "c", "-o", tmp_path / "ext.h")
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-fsanitize=address", f"-I{tmp_path}"]
    run("cc", *flags, *INCLUDES, SOURCES / "caller.c", extension_path, "-o", tmp_path / "caller")
    output = run(tmp_path / "caller", env={"LD_LIBRARY_PATH": extension_path.parent})
    assert output == "8 arrays, 3 4, none has 0\n5\next_fail: a value\n"


@pytest.mark.rust
def test_from_rust(extension_path, tmp_path, device):
    run(*CUSEAL, "bindings", extension_path, "--lang", "rust", "-o", tmp_path / "ext.rs")
    (tmp_path / "main.rs").write_text("""
        mod ext { include!("ext.rs"); }
        fn main() -> cuseal_abi::Result<()> {
            let runtime = ext::kit__runtime();
            let stream = runtime.stream(runtime.best_device())?;
            let mut x = stream.upload(&[1f32, 2.])?;
            let y = unsafe { ext::scale(&stream, x.view_mut(), 1.5)? };
            println!("{:?}", y.downcast::<f32>()?.to_vec()?);
            Ok(())
        }""")
    rustc_with_abi(tmp_path, "-Dwarnings", f"-L{extension_path.parent}", "-lext")
    env = on(device) | {"LD_LIBRARY_PATH": extension_path.parent}
    assert run(tmp_path / "main", env=env) == "[1.5, 3.0]\n"


def test_the_description_says_where_each_function_stands(extension_path):
    module = json.loads(run(*CUSEAL, "bindings", extension_path, "--lang", "json"))["module"]
    assert {"role": "method", "path": "Counter.add", "value": "Counter_add"} in module
    assert {"role": "kernel", "path": "sealed_tests::twice CPU", "value": "twice"} in module
