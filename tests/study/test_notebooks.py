import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from helpers import ACCELERATE_LAUNCH_ARGUMENTS
from study.helpers import assert_tables_fit_page, execute_cells, read_code_cells, read_record

import suiko
from suiko.study.notebook_registry import NOTEBOOK_DIRECTORY, NOTEBOOKS, get_notebook_path

NOTEBOOK_TIMEOUT_SECONDS = 1200


@pytest.fixture
def output_directory(demo_run_directory, tmp_path):
    return shutil.copytree(demo_run_directory, tmp_path / "run")


def read_table(output_directory, name):
    return pd.read_csv(output_directory / "tables" / f"{name}.csv")


def test_notebooks_are_stored_without_outputs():
    assert [path.stem for path in sorted(NOTEBOOK_DIRECTORY.glob("*.ipynb"))] == list(NOTEBOOKS)
    for path in NOTEBOOK_DIRECTORY.rglob("*.ipynb"):
        assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells)


def test_study_exports_every_artifact_in_every_format(demo_run_directory):
    records = json.loads((demo_run_directory / "manifest.json").read_bytes())["notebooks"]
    assert list(records) == list(NOTEBOOKS)
    extensions = {"figures": ("png", "pdf", "svg"), "tables": ("csv", "md", "tex"), "examples": ("html",)}
    for notebook_name, record in records.items():
        assert (demo_run_directory / "notebooks" / f"{notebook_name}.html").exists()
        assert record["finding"]
        for artifact in record["exhibits"]:
            for extension in extensions[artifact["kind"]]:
                assert (demo_run_directory / artifact["kind"] / f"{artifact['name']}.{extension}").stat().st_size
    assert "embedded sample" in (demo_run_directory / "tables" / "table_2.md").read_text()
    claims = [claim for record in records.values() for claim in record["claims"]]
    assert {claim["verdict"] for claim in claims} == {"no verdict in the demo"}
    assert all((demo_run_directory / "tables" / f"{claim['table']}.csv").exists() for claim in claims)


def test_notebook_html_links_only_to_local_files(demo_run_directory):
    html = (demo_run_directory / "notebooks" / "01_pair_analysis.html").read_text()
    links = re.findall(r'href="(\.\./[^"]+)"', html)
    assert len(links) > 10
    assert all((demo_run_directory / "notebooks" / link).exists() for link in links)
    assert "<script" not in html


def test_human_evaluation_reproduces_published_significance(demo_run_directory):
    table = read_table(demo_run_directory, "table_3")
    assert table.stars.tolist() == ["**", "*", "*"]
    assert set(table.ratings) == {"the paper's"}


def test_compare_systems_ranks_in_pairs_and_finds_best_threshold(demo_run_directory):
    ranking = read_table(demo_run_directory, "systems")
    assert ranking.system.tolist() == ["faithful", "careless"]
    assert ranking["against the best"].tolist() == pytest.approx((ranking.score - ranking.score[0]).tolist(), abs=1e-4)
    assert read_table(demo_run_directory, "agreement")["% agreement"][1] == 100


def test_sliders_are_static_under_papermill(demo_run_directory):
    cells = nbformat.read(demo_run_directory / "notebooks" / "10_explore.ipynb", 4).cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert sum("<img" in output.get("data", {}).get("text/html", "") for output in outputs) == 3
    assert "widget-view" not in json.dumps(outputs)


def test_second_run_reuses_stages_and_tables(demo_run_directory, output_directory, capsys):
    execute_cells(read_code_cells("06_threshold_effects"), out=str(output_directory))
    captured = capsys.readouterr()
    assert "computing" not in captured.out
    assert "training" not in captured.err
    for path in (demo_run_directory / "tables").glob("*.csv"):
        assert path.read_bytes() == (output_directory / "tables" / path.name).read_bytes()


def test_threshold_sweep_times_each_model(demo_run_directory):
    stage_names = read_record(demo_run_directory, "06_threshold_effects")["stages"]
    for prefix in ("training", "lead3"):
        assert sum(name.startswith(prefix) for name in stage_names) == 6


def test_threshold_sweep_omits_baseline(demo_run_directory, output_directory, run_main):
    exit_code, _, _ = run_main("study", "06", "--out", output_directory, "-p", "baseline", "false")
    assert exit_code == 0
    expected_table = read_table(demo_run_directory, "threshold_sweep").query("model == 'edits'").reset_index(drop=True)
    assert read_table(output_directory, "threshold_sweep").equals(expected_table)


def test_papermill_runs_notebook_on_japanese_corpus(tmp_path, japanese_dataset):
    texts = japanese_dataset[["article", "summary"]].rename(columns=str.title)
    for split, rows in {"train": texts[:6], "validation": texts[6:10], "test": texts[10:]}.items():
        rows.to_csv(tmp_path / f"{split}.csv", index=False)
    output_directory = tmp_path / "out"
    options = ["-p", "data", tmp_path, "-p", "out", output_directory, "-p", "threshold", "5"]
    command = [sys.executable, "-m", "papermill", get_notebook_path("01_pair_analysis"), tmp_path / "executed.ipynb"]
    subprocess.run([*command, *options], check=True, timeout=NOTEBOOK_TIMEOUT_SECONDS)
    assert read_table(output_directory, "pair_counts").kept.tolist() == [18, 12, 12, 42]
    claim, _ = read_record(output_directory, "01_pair_analysis")["claims"]
    assert "kept at 5" in claim["text"]


def test_study_rejects_several_notebooks_in_several_processes(tmp_path, run_main, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORLD_SIZE", "2")
    exit_code, _, stderr = run_main("study")
    assert exit_code == 1
    assert "only one notebook" in stderr


def test_study_trains_under_accelerate_launch(demo_run_directory, tmp_path):
    # With the demo's cached stages, only the training runs again.
    output_directory = tmp_path / "runs" / "demo"
    shutil.copytree(demo_run_directory / "stages", output_directory / "stages")
    command = [sys.executable, *ACCELERATE_LAUNCH_ARGUMENTS, "-m", "suiko", "study", "04"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=NOTEBOOK_TIMEOUT_SECONDS)
    assert (output_directory / "models" / "reader" / "README.md").exists()


def test_extending_page_examples_become_table_rows(output_directory):
    """Execute notebook 03 up to the table `our_systems`, with the page's code after the cell that lists the systems."""
    page_text = (Path(__file__).parents[2] / "docs" / "extending.md").read_text()
    example_code = "\n".join(re.findall(r"```python\n(.*?)```", page_text, re.DOTALL))
    cells = []
    for cell in read_code_cells("03_rewriting_experiments"):
        if "run.save_example" not in cell.source:
            cells.append(cell)
        if "systems" in cell.metadata.get("tags", ()):
            cells.append(nbformat.v4.new_code_cell(example_code))
        if '"our_systems"' in cell.source:
            break
    execute_cells(cells, out=str(output_directory))
    table = read_table(output_directory, "our_systems").set_index(["extractor", "rewriter"])
    systems = [("select_longest", "none"), ("lead3", "keep_first_clause")]
    assert table.loc[systems, ["low", "new words high"]].notna().all(axis=None)


def test_trained_models_load_through_api(demo_run_directory, english_dataset, japanese_dataset):
    assert suiko.summarize(english_dataset.article[0], model=demo_run_directory / "models").summary
    texts = (japanese_dataset.article[0], japanese_dataset.summary[0])
    trained_score = suiko.score(*texts, model=demo_run_directory, questions=False)
    bundled_score = suiko.score(*texts, questions=False)
    assert trained_score.signature != bundled_score.signature


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
@pytest.mark.parametrize("class_options", ["onecolumn", "twocolumn"])
def test_exported_tables_fit_page(demo_run_directory, tmp_path, class_options):
    assert_tables_fit_page(demo_run_directory / "tables", tmp_path, class_options)
