import re
import shutil
from pathlib import Path

import pytest
from study.helpers import read_record, write_record

from suiko import SuikoError
from suiko.study.output_directory import prepare_output_directory
from suiko.study.report import publish_report, write_report


@pytest.fixture
def output_directory(demo_run_directory, tmp_path):
    return shutil.copytree(demo_run_directory, tmp_path / "run")


def test_write_report_links_verdicts_to_sections(tmp_path):
    output_directory = shutil.copytree(Path(__file__).parents[1] / "format_1" / "run", tmp_path / "run")
    claim = {"text": "it [holds]", "verdict": "reproduced", "table": "pair_counts"}
    claim |= dict.fromkeys(("theirs", "ours", "rows", "differs"), "")
    changes = {"claims": [claim], "title": "Do they keep the facts?", "finding": "Yes."}
    write_record(output_directory, "01_pair_analysis", read_record(output_directory, "01_pair_analysis") | changes)
    write_report(output_directory)
    html = (output_directory / "index.html").read_text()
    assert '<a href="#tables-pair_counts">it [holds]</a>' in html.partition("Findings")[0]
    assert set(re.findall(r'href="#([^"]+)"', html)) - {"top"} <= set(re.findall(r'id="([^"]+)"', html))
    markdown = (output_directory / "README.md").read_text()
    assert r"[it \[holds\]](#pair_counts)" in markdown
    assert "[Do they keep the facts?](#do-they-keep-the-facts)" in markdown
    assert not re.search(r"\?(</a>)?[.:]", html + markdown)


def test_write_report_starts_with_claims_by_verdict(output_directory):
    record = read_record(output_directory, "03_rewriting_experiments")
    record["claims"][0] |= {"verdict": "not reproduced", "text": "it gains", "differs": "a small model"}
    record["claims"][1] |= {"verdict": "reproduced", "text": "it is short"}
    write_record(output_directory, "03_rewriting_experiments", record)
    write_report(output_directory)
    for file_name in ("README.md", "index.html"):
        first_section = (output_directory / file_name).read_text().partition("Findings")[0]
        text = re.sub(r"</?[ab]\b[^>]*>|\]\(#[^)]*\)|[\[*]", "", first_section)
        assert re.search(r"paper, reproduced\. it is short\.[\n<]", text)
        assert "paper, not reproduced. it gains. What differs: a small model." in text


def test_publish_report_keeps_unrecorded_files(demo_run_directory, tmp_path):
    publish_directory = prepare_output_directory(tmp_path, "demo")
    publish_report(demo_run_directory, publish_directory)
    (publish_directory / "figures" / "pair_distances.v2.png").write_text("user's image")
    publish_report(demo_run_directory, publish_directory)
    paths = publish_directory.glob("figures/pair_distances.*")
    assert {path.name.removeprefix("pair_distances.") for path in paths} == {"png", "pdf", "svg", "v2.png"}


@pytest.mark.parametrize("change", [{"code": "older"}, {"parts": {"reader": {"from": "this run", "weights": "older"}}}])
def test_publish_report_rejects_stale_record(output_directory, tmp_path, change):
    record = read_record(output_directory, "04_qags_japanese")
    assert all(artifact["commit"] for artifact in record["exhibits"])
    assert record["parts"]["reader"]["weights"] in record["exhibits"][-1]["weights"]
    write_record(output_directory, "04_qags_japanese", record | change)
    publish_directory = prepare_output_directory(tmp_path / "published", "demo")
    with pytest.raises(SuikoError, match=r"suiko study 04\)"):
        publish_report(output_directory, publish_directory)
    assert not (publish_directory / "index.html").exists()
