"""Helpers that the study's test modules share."""

import json
import re
import subprocess

import nbformat

from suiko.study.notebook_registry import get_notebook_path

LATEX_TIMEOUT_SECONDS = 120


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def read_record(output_directory, notebook_name):
    return json.loads((output_directory / "records" / f"{notebook_name}.json").read_bytes())


def write_record(output_directory, notebook_name, record):
    (output_directory / "records" / f"{notebook_name}.json").write_text(json.dumps(record))


def read_code_cells(notebook_name):
    cells = nbformat.read(get_notebook_path(notebook_name), as_version=4).cells
    return [cell for cell in cells if cell.cell_type == "code"]


def execute_cells(cells, **parameters):
    """Execute `cells` in this process, where the libraries and models are already loaded."""
    namespace = {}
    for cell in cells:
        exec(cell.source, namespace)
        if "parameters" in cell.metadata.get("tags", ()):
            namespace |= parameters


def assert_tables_fit_page(table_directory, working_directory, class_options):
    """Compile each .tex file of `table_directory` into an article, and assert that no box overflows."""
    inputs = "".join(f"\\input{{{path}}}\\clearpage\n" for path in table_directory.glob("*.tex"))
    preamble = f"\\documentclass[{class_options}]{{article}}\\usepackage{{booktabs}}"
    (working_directory / "all.tex").write_text(f"{preamble}\\begin{{document}}\n{inputs}\\end{{document}}")
    process = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"],
        cwd=working_directory,
        capture_output=True,
        stdin=subprocess.DEVNULL,
        timeout=LATEX_TIMEOUT_SECONDS,
    )
    assert process.returncode == 0, process.stdout[-800:]
    assert not re.findall(rb"Overfull.*|.*too large.*", process.stdout)
