import re

import nbformat
import pytest
from study.helpers import read_code_cells

from suiko import SuikoError
from suiko.study import notebook_registry
from suiko.study.parameters import read_parameters, validate_parameters
from suiko.study.runner import parse_parameter_options

pytestmark = pytest.mark.quick

PARAMETERS_SOURCE = """
count: int = 1
rate = None  # type: float  None is the profile's
rates = None  # type: list[float]
is_enabled: bool = False
label: str = "a"
source = None  # type: Path
unannotated = 3
"""


@pytest.fixture
def new_notebook_name(tmp_path, monkeypatch):
    cell = nbformat.v4.new_code_cell(PARAMETERS_SOURCE, metadata={"tags": ["parameters"]})
    kernel_spec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": kernel_spec})
    notebook_directory = tmp_path / "{notebooks}"
    notebook_directory.mkdir()
    nbformat.write(notebook, notebook_directory / "12_new.ipynb")
    monkeypatch.setattr(notebook_registry, "NOTEBOOK_DIRECTORY", notebook_directory)
    return "12_new"


def test_parse_parameter_options_uses_declared_types(new_notebook_name):
    options = {"count": "2", "rate": "0.5", "rates": "0.5,1", "is_enabled": "True", "label": "7", "source": "."}
    expected = {"count": 2, "rate": 0.5, "rates": [0.5, 1], "is_enabled": True, "label": "7", "source": "."}
    assert parse_parameter_options([new_notebook_name], list(options.items())) == {new_notebook_name: expected}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("count", "1.5", "count is '1.5'; give a whole number above 0"),
        ("count", "0", "count is 0; give a whole number above 0"),
        ("rate", "nan", "a number of 0 or more"),
        ("rates", "0.5,-1", "numbers such as"),
        ("is_enabled", "1", "true or false"),
        ("source", "missing.csv", "missing.csv does not exist"),
        ("unannotated", "3", "annotate it"),
    ],
)
def test_parse_parameter_options_rejects_invalid_text(new_notebook_name, name, text, message):
    with pytest.raises(SuikoError, match=message):
        parse_parameter_options([new_notebook_name], [(name, text)])


def test_validate_parameters_accepts_none_only_as_default(new_notebook_name):
    validate_parameters(new_notebook_name, {"rate": None})
    with pytest.raises(SuikoError, match="count is None"):
        validate_parameters(new_notebook_name, {"count": None})


@pytest.mark.parametrize(
    ("notebook_name", "name"),
    [
        ("02_model_training", "teacher"),
        ("04_qags_japanese", "qa_data"),
        ("08_compare_systems", "file"),
        ("09_human_evaluation", "ratings"),
    ],
)
def test_notebook_rejects_missing_input_path(notebook_name, name):
    with pytest.raises(SuikoError, match="does not exist"):
        validate_parameters(notebook_name, {name: "missing"})


@pytest.mark.parametrize("notebook_name", notebook_registry.NOTEBOOKS)
def test_notebook_passes_every_parameter_to_run(notebook_name):
    parameter_cell, setup_cell, *_ = read_code_cells(notebook_name)
    names = re.findall(r"^\w+", parameter_cell.source, re.MULTILINE)
    assert list(read_parameters(notebook_name)) == names
    assert "run = Run(" in setup_cell.source
    assert all(re.search(rf"\b{name}\b", setup_cell.source) for name in names)
