"""Execute a notebook with papermill in the current interpreter, regardless of the user's installed kernels."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import nbformat
import papermill
from nbclient.exceptions import DeadKernelError

from suiko.errors import SuikoError
from suiko.io.atomic import replace_file
from suiko.study.notebook_registry import escape_braces
from suiko.study.parameters import VALIDATED_VARIABLE

# With the default threshold, garbage collection takes a fifth of the time that importing torch and transformers does.
_KERNEL_SETUP_CODE = "__import__('gc').set_threshold(200_000)"
_KERNEL_NAME = "suiko-study"
# With these, glibc reuses the memory of large tensors instead of requesting it from the system at every step.
_MALLOC_ENVIRONMENT = {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**31)}


@contextmanager
def _register_kernel() -> Iterator[None]:
    """Make `sys.executable` available to Jupyter as the kernel `_KERNEL_NAME`."""
    # -P keeps the working directory off `sys.path`, where a user's datasets.py would shadow the library.
    # A cell's error reaches papermill at any log level. Below CRITICAL, each shutdown logs a spurious error.
    command = [sys.executable, "-P", "-m", "ipykernel_launcher", "--log-level=CRITICAL", "-f", "{connection_file}"]
    command.append(f"--IPKernelApp.code_to_run={_KERNEL_SETUP_CODE}")
    environment = _MALLOC_ENVIRONMENT | {VALIDATED_VARIABLE: "1"}
    kernel_spec = {"argv": command, "display_name": "suiko", "language": "python", "env": environment}
    with tempfile.TemporaryDirectory() as jupyter_directory:
        kernel_spec_path = Path(jupyter_directory, "kernels", _KERNEL_NAME, "kernel.json")
        kernel_spec_path.parent.mkdir(parents=True)
        kernel_spec_path.write_text(json.dumps(kernel_spec))
        with mock.patch.dict(os.environ, JUPYTER_PATH=jupyter_directory):
            yield


def execute_notebook(notebook: Path | nbformat.NotebookNode, output_path: Path, parameters: dict[str, Any]) -> None:
    """Execute `notebook` with validated `parameters`. The result replaces `output_path` only if every cell succeeds."""
    output_path.parent.mkdir(parents=True, exist_ok=True)
    unfinished_path = output_path.with_suffix(".unfinished.ipynb")
    try:
        with _register_kernel():
            executed_notebook = papermill.execute_notebook(
                escape_braces(notebook) if isinstance(notebook, Path) else notebook,
                escape_braces(unfinished_path),
                parameters,
                kernel_name=_KERNEL_NAME,
                progress_bar=False,
                stdout_file=sys.stderr,
                stderr_file=sys.stderr,
            )
    except DeadKernelError as error:
        raise SuikoError(
            f"{output_path.stem}: its kernel died, most likely for lack of memory; close other programs or use smaller "
            "sizes, then run the same command again to resume"
        ) from error
    except RuntimeError as error:  # jupyter_client's error for a kernel that exits or times out during start-up
        raise SuikoError(
            f"{output_path.stem}: its kernel did not start ({error}); check the available memory and that "
            f"`{sys.executable} -m ipykernel --version` runs, then run the same command again"
        ) from error
    except papermill.PapermillExecutionError as error:
        if error.ename == "SuikoError":
            raise SuikoError(f"{output_path.stem}: {error.evalue}") from error
        raise SuikoError(f"{output_path.stem}: {error.ename}: {error.evalue} (see {unfinished_path})") from error
    # The temporary kernel no longer exists, so name JupyterLab's default one.
    executed_notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(executed_notebook, unfinished_path)
    replace_file(unfinished_path, output_path)
