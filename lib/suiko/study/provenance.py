"""Identify the code that produced a result, and detect stale results."""

import hashlib
import shutil
import subprocess
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from suiko.errors import SuikoError
from suiko.models.artifacts import read_metadata
from suiko.study.notebook_registry import get_notebook_number, get_notebook_path
from suiko.study.output_directory import Record

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
_SOURCE_SUFFIXES = (".py", ".json", ".jsonl", ".txt")
_HASH_LENGTH = 16


def get_commit() -> str:
    """Return the commit of suiko's checkout, with "-dirty" if it has changes. An installed copy gives its version."""
    repository_directory = _PACKAGE_DIRECTORY.parents[1]
    if not (repository_directory / ".git").exists() or not shutil.which("git"):
        return metadata.version("suiko")
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    completed_process = subprocess.run(command, cwd=repository_directory, capture_output=True, text=True)
    return completed_process.stdout.strip() or "unknown"


def compute_code_hash(notebook_name: str) -> str:
    """Hash the notebook, the library, its sample, and the bundled models' metadata, which names their weights."""
    library_paths = sorted(path for path in _PACKAGE_DIRECTORY.rglob("*") if path.suffix in _SOURCE_SUFFIXES)
    paths = [get_notebook_path(notebook_name), *library_paths]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:_HASH_LENGTH]


def _is_stale(output_directory: Path, notebook_name: str, record: Record) -> bool:
    for model_name, model_entry in record["parts"].items():
        if model_entry["from"] == "shipped":
            continue
        if read_metadata(output_directory / "models" / model_name)["weights"] != model_entry["weights"]:
            return True
    return record.get("code") != compute_code_hash(notebook_name)


def check_records_current(output_directory: Path, records: Mapping[str, Record]) -> None:
    """Raise SuikoError if the code has changed, or a model was retrained, since one of `records` was written."""
    stale_names = [name for name, record in records.items() if _is_stale(output_directory, name, record)]
    if stale_names:
        numbers = " ".join(map(get_notebook_number, stale_names))
        raise SuikoError(
            f"{output_directory} holds results of other code or weights, so it is not published; run those notebooks "
            f"again (suiko study {numbers}), which reuses every stage that is unchanged"
        )
