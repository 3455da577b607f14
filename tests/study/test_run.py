import json
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from study.helpers import read_files

import suiko
from suiko import SuikoError
from suiko.metrics.significance import Estimate
from suiko.study.output_directory import prepare_output_directory, reserve_files
from suiko.study.run import Run
from suiko.study.verdicts import decide_verdict
from suiko.training.fingerprint import compute_fingerprint


@pytest.fixture
def shell(tmp_path_factory):
    yield InteractiveShell.instance(ipython_dir=str(tmp_path_factory.mktemp("ipython")), display_page=False)
    InteractiveShell.instance().restore_sys_module_state()
    InteractiveShell.clear_instance()


@pytest.mark.parametrize(
    "parameters",
    [
        {"threshold": -1},
        {"seed": 2**40},
        {"profile": "gpu"},
        {"weights": "none"},
        {"data": "missing"},
        {"steps": 0},
        {"teacher": Path(__file__).parent},
    ],
)
def test_run_blocks_exports_after_invalid_parameter(tmp_path, parameters):
    defaults = {"profile": "demo", "data": None, "out": str(tmp_path), "seed": 0}
    run = Run("02_model_training", **defaults)
    run.table("counts", pd.DataFrame({"count": [1]}), "Before.")
    expected_files = read_files(tmp_path)
    with pytest.raises(SuikoError):
        Run("02_model_training", **defaults | parameters)
    for write_output in (
        lambda: run.table("counts", pd.DataFrame({"count": [2]}), "After."),
        lambda: run.figure("counts", Figure(), "After."),
        lambda: run.compute_cached("counting", pd.DataFrame),
        run.finish_notebook,
    ):
        with pytest.raises(SuikoError, match="nothing is exported"):
            write_output()
    assert read_files(tmp_path) == expected_files


def test_run_blocks_exports_until_failed_cell_succeeds(tmp_path, shell):
    shell.user_ns["run"] = Run("11_rewriter_factors", "demo", None, str(tmp_path), 0)
    shell.run_cell("import suiko; raise suiko.SuikoError('there is no factor')", cell_id="factors")
    assert "there is no factor" in str(shell.run_cell("run.finish_notebook()", cell_id="finding").error_in_exec)
    assert not (tmp_path / "records").exists()
    shell.run_cell("pass", cell_id="factors")
    assert shell.run_cell("run.finish_notebook()", cell_id="finding").success


def test_run_reports_invalid_parameter_in_one_line(tmp_path):
    with pytest.raises(SuikoError) as error:
        Run("01_pair_analysis", "demo", None, str(tmp_path), 0, threshold="high")
    assert error.value._render_traceback_() == ["suiko: threshold is 'high'; give a number of 0 or more"]


def test_omit_figure_deletes_export_of_unfinished_run(tmp_path):
    Run("01_pair_analysis", "demo", None, str(tmp_path), 0).figure("added_words", Figure(), "Words.")
    run = Run("01_pair_analysis", "demo", None, str(tmp_path), 0)
    run.omit_figure("added_words", "No word is added.")
    run.finish_notebook()
    assert not list(tmp_path.glob("figures/*"))


def test_output_directory_protects_other_results(tmp_path):
    prepare_output_directory(tmp_path / "run", "cpu")
    with pytest.raises(SuikoError, match="holds a run of the cpu profile"):
        prepare_output_directory(tmp_path / "run", "demo")
    (tmp_path / "README.md").write_text("user's text")
    with pytest.raises(SuikoError, match="would overwrite"):
        prepare_output_directory(tmp_path, "cpu")
    (tmp_path / "run" / "user.png").write_text("user's image")
    with pytest.raises(SuikoError, match="not a file of this study's"):
        reserve_files(tmp_path / "run", ["user.png"])


@pytest.mark.parametrize(
    ("estimate", "expected"),
    [
        (Estimate(2, 1, 3), "reproduced"),
        (Estimate(1, -1, 3), "inconclusive"),
        (Estimate(0, 0, 0), "not reproduced"),
        (None, "not tested"),
    ],
)
def test_decide_verdict_uses_interval(estimate, expected):
    assert decide_verdict(estimate, 0, float("inf")) == expected


def test_stage_fingerprint_depends_on_input_content(tmp_path, english_dataset):
    def fingerprint_inputs(dataset, weights_name, threshold):
        metadata = {"format": 3, "architecture": "MatchSum", "config": {}, "weights": weights_name}
        (tmp_path / "part.json").write_text(json.dumps(metadata))
        return compute_fingerprint(dataset, tmp_path, threshold)

    fingerprint = fingerprint_inputs(english_dataset, "first", 0.95)
    assert fingerprint_inputs(english_dataset.copy(), "first", 0.95) == fingerprint
    other_fingerprints = [
        fingerprint_inputs(english_dataset, "second", 0.95),
        fingerprint_inputs(english_dataset, "first", 0.75),
        fingerprint_inputs(english_dataset.assign(summary=""), "first", 0.95),
    ]
    assert len({fingerprint, *other_fingerprints}) == 4


FINGERPRINT_SCRIPT = """
import sys
from suiko.text.sentences import select_body_sentences
from suiko.training import fingerprint

for path in sys.argv[1:]:
    with open(path, "a") as file:
        file.write("\\n")
    fingerprint._compute_code_hash.cache_clear()
    print(fingerprint.compute_fingerprint(select_body_sentences))
"""


def test_stage_fingerprint_depends_only_on_imported_code(tmp_path):
    ignore_weights = shutil.ignore_patterns("weights")
    package_directory = shutil.copytree(Path(suiko.__file__).parent, tmp_path / "suiko", ignore=ignore_weights)
    changed_files = ["cli.py", "summarization/search.py", "text/aligned_text.py", "text/common_words.txt"]
    command = [sys.executable, "-c", FINGERPRINT_SCRIPT, *(package_directory / name for name in changed_files)]
    fingerprints = subprocess.check_output(command, cwd=tmp_path, timeout=120).split()
    assert fingerprints[0] == fingerprints[1] != fingerprints[2] != fingerprints[3]
