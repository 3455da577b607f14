"""`suiko study`: validate the options, execute the notebooks, and write the report."""

import difflib
import os
import re
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nbformat
from nbconvert import HTMLExporter

from suiko.errors import SuikoError
from suiko.io.atomic import write_text
from suiko.study.kernel import execute_notebook
from suiko.study.notebook_registry import NOTEBOOKS, check_corpora, get_notebook_path, select_notebooks
from suiko.study.output_directory import get_demo_notice, prepare_output_directory, read_records
from suiko.study.parameters import read_parameters
from suiko.study.provenance import check_records_current
from suiko.study.report import publish_report, write_report

_PARAMETERS_WITH_OPTIONS = ("profile", "data", "out")
_WORKER_CELL_TAGS = {"parameters", "training"}
_OUTPUT_PATHS_BY_LABEL = {
    "Report": "index.html",
    "Executed notebooks": "notebooks",
    "Figures (PNG, PDF, SVG)": "figures",
    "Tables (CSV, LaTeX, Markdown)": "tables",
}
_SCRIPT_ELEMENT = re.compile(r"<script\b[^>]*>.*?</script>", re.DOTALL)

type ParametersByNotebook = dict[str, dict[str, Any]]


def parse_parameter_options(notebook_names: Sequence[str], options: Sequence[Sequence[str]]) -> ParametersByNotebook:
    """Assign each `-p NAME TEXT` option to the notebooks that declare it. papermill only warns of an unknown name."""
    declarations = {notebook_name: read_parameters(notebook_name) for notebook_name in notebook_names}
    declared_names = {name for parameters in declarations.values() for name in parameters}
    valid_names = sorted(declared_names.difference(_PARAMETERS_WITH_OPTIONS))
    for name, _ in options:
        if name in _PARAMETERS_WITH_OPTIONS:
            raise SuikoError(f"{name} is not set with -p; use --{name}")
        if name not in valid_names:
            close_matches = difflib.get_close_matches(name, valid_names, n=1)
            suggestion = f"did you mean {close_matches[0]}? " if close_matches else ""
            raise SuikoError(
                f"no chosen notebook has the parameter {name!r}; {suggestion}They have: {', '.join(valid_names)}"
            )
    return {
        notebook_name: {name: parameters[name].parse_text(text) for name, text in options if name in parameters}
        for notebook_name, parameters in declarations.items()
    }


def run_study(
    notebook_selectors: Sequence[str],
    profile: str,
    data_directory: Path | None,
    output_directory: Path | None,
    parameter_options: Sequence[Sequence[str]],
    publish_directory: Path | None,
) -> None:
    """Execute the selected notebooks in order, and update the report after each."""
    notebook_names = select_notebooks(notebook_selectors)
    parameters_by_notebook = parse_parameter_options(notebook_names, parameter_options)
    check_corpora(notebook_names, profile, data_directory)
    if publish_directory and profile == "demo":
        raise SuikoError("the demo's figures measure nothing, so they are not published; use --profile cpu or paper")
    if int(os.environ.get("WORLD_SIZE", "1")) > 1 and len(notebook_names) > 1:
        raise SuikoError("several processes can share only one notebook at a time; name one, such as: suiko study 02")
    output_directory = prepare_output_directory(output_directory or Path("runs", profile), profile)
    if publish_directory:
        publish_directory = prepare_output_directory(publish_directory, profile)
        # Fail now, not after hours of work, if a notebook that is not run again is stale.
        records = read_records(output_directory)
        check_records_current(output_directory, {name: records[name] for name in records if name not in notebook_names})

    common_parameters = {
        "profile": profile,
        "data": str(data_directory.resolve()) if data_directory else None,
        "out": str(output_directory),
    }
    parameters_by_notebook = {name: common_parameters | values for name, values in parameters_by_notebook.items()}
    if os.environ.get("RANK", "0") != "0":
        for notebook_name, parameters in parameters_by_notebook.items():
            _execute_training_cells(notebook_name, parameters)
        return

    start_time = time.perf_counter()
    _execute_notebooks(parameters_by_notebook, output_directory)
    if publish_directory:
        publish_report(output_directory, publish_directory)
    notice = get_demo_notice(uses_user_data=data_directory is not None) if profile == "demo" else ""
    print(f"\nDone in {time.perf_counter() - start_time:.0f} s.", notice)
    for label, relative_path in _OUTPUT_PATHS_BY_LABEL.items():
        print(f"  {label:<31}{output_directory / relative_path}")
    if not notebook_selectors:
        other_names = [name for name in NOTEBOOKS if name not in notebook_names]
        print(f"`suiko study all` also runs {', '.join(other_names)}.")


def _execute_notebooks(parameters_by_notebook: ParametersByNotebook, output_directory: Path) -> None:
    html_exporter = HTMLExporter()  # shared, so that its templates are compiled once
    for number, (notebook_name, parameters) in enumerate(parameters_by_notebook.items(), start=1):
        print(f"[{number}/{len(parameters_by_notebook)}] {notebook_name}", file=sys.stderr, flush=True)
        executed_path = output_directory / "notebooks" / f"{notebook_name}.ipynb"
        execute_notebook(get_notebook_path(notebook_name), executed_path, parameters)
        html, _ = html_exporter.from_filename(str(executed_path))
        # The page's scripts only fetch libraries from other hosts.
        write_text(executed_path.with_suffix(".html"), _SCRIPT_ELEMENT.sub("", html))
        write_report(output_directory)


def _execute_training_cells(notebook_name: str, parameters: dict[str, Any]) -> None:
    """Under `accelerate launch`, every process but the first executes only the cells that train."""
    notebook = nbformat.read(get_notebook_path(notebook_name), as_version=4)
    notebook.cells = [cell for cell in notebook.cells if _WORKER_CELL_TAGS.intersection(cell.metadata.get("tags", ()))]
    if len(notebook.cells) > 1:
        with tempfile.TemporaryDirectory() as temporary_directory:
            execute_notebook(notebook, Path(temporary_directory, f"{notebook_name}.ipynb"), parameters)
