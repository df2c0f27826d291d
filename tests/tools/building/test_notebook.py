"""`%%cuseal`, in a real kernel of IPython."""

import tempfile

import pytest

from support import ROOT
from support.frameworks import framework
from support.toolchain import on

pytestmark = pytest.mark.xdist_group("compile")


def outputs_of(notebook, **options):
    # Another process may take a free TCP port before the kernel binds it.
    with tempfile.TemporaryDirectory() as sockets:
        config = framework("traitlets.config").Config(
            {"KernelManager": {"transport": "ipc", "ip": f"{sockets}/kernel"}}
        )
        framework("nbclient").NotebookClient(notebook, config=config, **options).execute()
    return [
        "".join(each.get("text") or each.get("evalue") or "" for each in cell.outputs)
        for cell in notebook.cells
        if cell.cell_type == "code"
    ]


def test_the_example(device, monkeypatch):
    for name, value in on(device).items():
        monkeypatch.setenv(name, value)
    outputs = outputs_of(framework("nbformat").read(ROOT / "examples/notebook/softplus.ipynb", 4))
    assert "".join(outputs).splitlines() == [
        "0.6931",
        f"values and gradients equal PyTorch's on {device}",
    ]


def test_options_and_errors():
    cells = [
        "%load_ext cuseal",
        '%%cuseal mine -D "N=1 + 2" --nvcc-flag -lineinfo\nextern "C" int n() { return N; }',
        "print(mine.n(), 'n' in dir())",
        "%%cuseal\n\nint x = y;",
    ]
    formats = framework("nbformat").v4
    notebook = formats.new_notebook(cells=list(map(formats.new_code_cell, cells)))
    *_, printed, error = outputs_of(notebook, allow_errors=True)
    assert printed == "3 False\n"
    assert error.startswith('source.cu(3): error: identifier "y" is undefined')
