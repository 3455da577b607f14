"""A run's output directory, which holds the results of one profile.

An artifact is an exported table, figure or example. Records list artifacts under the key "exhibits".
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from suiko.errors import SuikoError
from suiko.io.atomic import write_text

RUN_FORMAT = 1
MANIFEST_FILE_NAME = "manifest.json"
REPORT_FILE_NAMES = ("README.md", "index.html")
_EXTENSIONS_BY_KIND = {"figures": ("png", "pdf", "svg"), "tables": ("csv", "md", "tex", "html"), "examples": ("html",)}

type Record = dict[str, Any]
"""What one notebook used and produced: the content of records/NOTEBOOK.json."""


def get_demo_notice(*, uses_user_data: bool) -> str:
    """Return the warning that accompanies every result of the demo profile."""
    if uses_user_data:
        return "Demo: figures come from a few rows of your data or of the embedded sample and measure nothing."
    return "Demo: the small, model-written embedded sample stands in for every corpus, so the figures measure nothing."


def prepare_output_directory(output_directory: Path, profile: str) -> Path:
    """Check that writing the results of `profile` overwrites nothing else, and return the absolute path."""
    output_directory = output_directory.resolve()
    if profile == "demo" and output_directory.name == "reports":
        raise SuikoError(f"{output_directory} is for the results of a full run; give the demo another folder")
    manifest_path = output_directory / MANIFEST_FILE_NAME
    if manifest_path.exists():
        _check_manifest(manifest_path, profile)
        return output_directory
    conflicts = [name for name in REPORT_FILE_NAMES if (output_directory / name).exists()]
    conflicts += [path.name for path in output_directory.glob("notebooks/[01]?_*.ipynb")]
    if conflicts:
        raise SuikoError(f"{output_directory} has a {conflicts[0]} that the run would overwrite; name an empty folder")
    write_text(manifest_path, json.dumps({"format": RUN_FORMAT, "profile": profile}))
    return output_directory


def _check_manifest(manifest_path: Path, profile: str) -> None:
    try:
        manifest = json.loads(manifest_path.read_bytes())
        stored_format = manifest["format"]
        stored_profile = manifest["profile"]
    except (ValueError, KeyError, TypeError) as error:
        raise SuikoError(f"{manifest_path} is not a suiko manifest; name another folder") from error
    if stored_format > RUN_FORMAT:
        raise SuikoError(f"{manifest_path.parent} was written by a newer suiko; upgrade suiko or name another folder")
    if stored_profile != profile:
        raise SuikoError(
            f"{manifest_path.parent} holds a run of the {stored_profile} profile; name another folder for {profile}"
        )


def read_manifest(output_directory: Path) -> dict[str, Any]:
    """Return the run's `format`, its `profile` and, once a report is written, its records under `notebooks`."""
    return json.loads((output_directory / MANIFEST_FILE_NAME).read_bytes())


def get_record_path(output_directory: Path, notebook_name: str) -> Path:
    """Return the path of a notebook's record, which may not exist."""
    return output_directory / "records" / f"{notebook_name}.json"


def read_records(output_directory: Path) -> dict[str, Record]:
    """Return the record of each finished notebook, by notebook name."""
    paths = sorted(output_directory.glob("records/[!.]*.json"))
    return {path.stem: json.loads(path.read_bytes()) for path in paths}


def list_artifact_files(artifacts: Iterable[Mapping[str, str]]) -> list[str]:
    """Return the relative path of each artifact in each of its formats."""
    return [
        f"{artifact['kind']}/{artifact['name']}.{extension}"
        for artifact in artifacts
        for extension in _EXTENSIONS_BY_KIND[artifact["kind"]]
    ]


def find_recorded_files(output_directory: Path) -> set[str]:
    """Return the relative paths of all artifacts that the manifest or a record lists."""
    manifest_records = read_manifest(output_directory).get("notebooks", {})
    records = [*manifest_records.values(), *read_records(output_directory).values()]
    return {path for record in records for path in list_artifact_files(record["exhibits"])}


def reserve_files(output_directory: Path, relative_paths: Sequence[str]) -> None:
    """Raise SuikoError if one of `relative_paths` exists and no run wrote it.

    The paths are logged before the files are written, since a run may stop before it stores its record.
    """
    log_path = output_directory / "records" / "written.txt"
    logged_paths = set(log_path.read_text("utf-8").splitlines()) if log_path.exists() else set()
    for relative_path in relative_paths:
        path = output_directory / relative_path
        if relative_path in logged_paths or not path.exists():
            continue
        if relative_path not in find_recorded_files(output_directory):
            raise SuikoError(f"{path} is not a file of this study's; move it, or name another folder")
    write_text(log_path, "".join(f"{relative_path}\n" for relative_path in sorted(logged_paths.union(relative_paths))))
