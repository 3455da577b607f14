import json
import shutil

import pandas as pd
import pytest
from study.helpers import execute_cells, read_code_cells, read_record

from suiko import SuikoError
from suiko.study import human_evaluation, rating_sheets


def run_notebook(output_directory, **parameters):
    """Execute notebook 09 in this process, and return its finding."""
    parameters = {"out": str(output_directory), "rated_articles": 3} | parameters
    execute_cells(read_code_cells("09_human_evaluation"), **parameters)
    return read_record(output_directory, "09_human_evaluation")["finding"]


def write_extract_votes(output_directory, path, raters):
    rewrite_sides = json.loads((output_directory / "ratings" / "key.json").read_bytes())["rewrite"]
    rows = [
        {"item": item, "rater": rater, **dict.fromkeys(rating_sheets.CRITERIA, "B" if side == "A" else "A")}
        for item, side in rewrite_sides.items()
        for rater in raters
    ]
    pd.DataFrame(rows).to_csv(path, index=False)


def test_votes_survive_later_runs(tmp_path, english_dataset):
    for split in ("train", "validation", "test"):
        english_dataset[["article", "summary"]].to_csv(tmp_path / f"{split}.csv", index=False)
    output_directory = tmp_path / "run"
    sheet_path = tmp_path / "sheet.csv"
    table_path = output_directory / "tables" / "table_3.csv"
    assert "published votes" in run_notebook(output_directory, data=str(tmp_path))
    assert len(pd.read_csv(output_directory / "ratings" / "mturk.csv")) == 3

    write_extract_votes(output_directory, sheet_path, ["Ann Lee", "ann lee", "Bo"])
    finding = run_notebook(output_directory, ratings=sheet_path)
    assert "your 2 raters, the extract is preferred at p < 0.05 on redundancy (6 to 0)" in finding
    assert pd.read_csv(table_path).raters.tolist() == [2, 2, 2]
    expected_table = table_path.read_bytes()

    # An output directory of release 0.4.0 has no stored votes.
    shutil.rmtree(output_directory / "votes")
    moved_path = sheet_path.rename(tmp_path / "moved.csv")
    with pytest.raises(SuikoError, match="holds the ratings from"):
        run_notebook(output_directory)
    moved_path.rename(sheet_path)
    assert run_notebook(output_directory).startswith(finding)

    sheet_path.write_text("damaged,sheet\n")
    with pytest.raises(SuikoError, match="no column 'item'"):
        run_notebook(output_directory, ratings=sheet_path)
    assert run_notebook(output_directory, rated_articles=2, seed=1).startswith(finding)
    assert table_path.read_bytes() == expected_table

    write_extract_votes(output_directory, sheet_path, ["Cy"])
    assert "your 1 rater," in run_notebook(output_directory, ratings=sheet_path)
    assert "Ann Lee" in (output_directory / "votes" / "1.json").read_text()


def test_finding_reports_too_few_changed_summaries(tmp_path):
    finding = run_notebook(tmp_path, rated_articles=500)
    item_count = len(pd.read_csv(tmp_path / "ratings" / "mturk.csv"))
    assert f"500 requested, but the test corpus has {item_count}." in finding


def test_describe_winners_names_each_outcome():
    columns = {"rewrite": [14, 0, 3, 2], "extract": [0, 14, 5, 2], "sign test p": [0.001, 0.001, 0.7, 1]}
    assert human_evaluation.describe_winners(pd.DataFrame(columns, list("abcd"))).split("; ") == [
        "the rewrite is preferred at p < 0.05 on a (14 to 0)",
        "the extract is preferred at p < 0.05 on b (14 to 0)",
        "the extract leads, but not significantly, on c (5 to 3)",
        "the rewrite and the extract tie on d (2 to 2)",
    ]
