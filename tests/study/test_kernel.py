import subprocess
import sys

import nbformat
import pytest

from suiko import SuikoError
from suiko.study import kernel

pytestmark = pytest.mark.quick


def make_notebook(source):
    cells = [nbformat.v4.new_code_cell(source)]
    return nbformat.v4.new_notebook(cells=cells, metadata={"language_info": {"name": "python"}})


def test_execute_notebook_ignores_modules_in_working_directory(tmp_path, monkeypatch):
    for module_name in ("rapidfuzz", "ipykernel_launcher"):
        (tmp_path / f"{module_name}.py").write_text("raise ImportError('shadowed')")
    monkeypatch.chdir(tmp_path)
    kernel.execute_notebook(make_notebook("import rapidfuzz; print(rapidfuzz.__file__)"), tmp_path / "out.ipynb", {})
    assert "site-packages" in nbformat.read(tmp_path / "out.ipynb", 4).cells[-1].outputs[0].text


def test_execute_notebook_reports_dead_kernel(tmp_path):
    with pytest.raises(SuikoError, match="lack of memory"):
        kernel.execute_notebook(make_notebook("import os; os._exit(1)"), tmp_path / "out.ipynb", {})


FAILED_START_SCRIPT = """
import shutil, sys
from pathlib import Path
from suiko import SuikoError
from suiko.study import kernel

sys.executable = shutil.which("false")
try:
    kernel.execute_notebook(Path("in.ipynb"), Path("out.ipynb"), {})
except SuikoError as error:
    sys.exit(str(error))
"""


def test_execute_notebook_reports_failed_start_in_one_line(tmp_path):
    nbformat.write(make_notebook("1"), tmp_path / "in.ipynb")
    command = [sys.executable, "-c", FAILED_START_SCRIPT]
    process = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert process.stderr.splitlines()[-1].startswith("out: its kernel did not start")
    assert "Traceback" not in process.stderr
