import shutil
import tempfile
from pathlib import Path

import cuseal
from support.surface import BASELINES, c, python, rust, tools

baseline = BASELINES / cuseal.__version__.rpartition(".")[0]
baseline.mkdir(exist_ok=True)
with tempfile.TemporaryDirectory() as folder:
    shutil.copy(c.describe(c.preprocessed(), Path(folder)), baseline / "libcuseal.abi")
for kind, module in {"c": c, "python": python, "rust": rust, "tools": tools}.items():
    (baseline / f"{kind}.txt").write_text("\n".join(sorted(set(module.names()))) + "\n")
