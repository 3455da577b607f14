import csv
import json
import resource
import subprocess
import sys
import time

import pandas as pd
import pytest
from helpers import CASES_DIRECTORY

from suiko.cli import main
from suiko.io.atomic import acquire_file_lock

TIMEOUT_SECONDS = 300


def write_json_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def parse_json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def sample_path(tmp_path, english_dataset):
    return write_json_lines(tmp_path / "in.jsonl", english_dataset[["id", "article", "summary"]].to_dict("records"))


def test_cli_and_lead3_do_not_import_torch_or_pandas():
    call = "suiko.summarize('雨が降った。', extractor='lead3', strength=0)"
    code = f"import suiko.cli, sys; {call}; print({{'torch', 'pandas'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=TIMEOUT_SECONDS).strip() == "set()"


def test_pairs_writes_ordered_rows_within_threshold(sample_path, capsys):
    assert main(["pairs", sample_path, "--threshold", "0.5"]) == 0
    rows = parse_json_lines(capsys.readouterr().out)
    assert list(rows[0]) == ["id", "source", "target", "distance", "edits"]
    assert [row["id"] for row in rows] == sorted(row["id"] for row in rows)
    assert max(row["distance"] for row in rows) <= 0.5


def test_summarize_reads_plain_text_from_standard_input(run_main, english_dataset):
    exit_code, stdout, _ = run_main("summarize", "-", stdin=english_dataset.article[0].encode("utf-16"))
    (row,) = parse_json_lines(stdout)
    assert exit_code == 0
    assert len(row["summary"].splitlines()) <= len(row["extract"]) == len(row["edits"]) > 1


def test_score_writes_empty_and_invalid_rows_in_order(tmp_path, capsys, japanese_dataset):
    row = japanese_dataset.iloc[0]
    pairs = [(row.article, " "), ("Город закроет бассейн.", "Да."), (row.article, row.false_sentence)]
    input_path = write_json_lines(
        tmp_path / "in.jsonl", [{"article": article, "summary": summary, "score": "mine"} for article, summary in pairs]
    )
    assert main(["score", input_path, "--no-coverage"]) == 1
    output = capsys.readouterr()
    empty, unsupported_language, scored = parse_json_lines(output.out)
    assert (empty["id"], empty["score"], empty["error"]) == (1, None, "the summary is empty")
    assert unsupported_language["score"] is None
    assert scored["score"] < 0.5
    assert scored["input_score"] == "mine"
    assert "in.jsonl, line 2: the text is neither English nor Japanese" in output.err


@pytest.mark.parametrize("command", ["pairs", "summarize", "score"])
def test_command_escapes_input_text_in_every_format(tmp_path, command):
    text = "=1+1 is what the <script>alert(1)</script> page said to KEEP </s> _&% today."
    input_path = write_json_lines(
        tmp_path / "in.jsonl", [{"id": "=2+2", "article": text, "summary": text, "<b>": "東京"}]
    )
    for suffix in ("csv", "html", "json"):
        assert main([command, input_path, "-o", str(tmp_path / f"out.{suffix}")]) == 0
    page = (tmp_path / "out.html").read_text()
    assert "<script" not in page
    assert "&lt;b&gt;: 東京" in page
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as table:
        (row,) = csv.DictReader(table)
    assert row["id"] == "'=2+2"
    assert not any(cell.startswith("=") for cell in row.values())
    assert json.loads((tmp_path / "out.json").read_bytes())[0]["id"] == "=2+2"


def test_command_rejects_output_that_is_the_input(sample_path, tmp_path, capsys):
    original_content = (tmp_path / "in.jsonl").read_bytes()
    (tmp_path / "link.jsonl").symlink_to(sample_path)
    for output in (sample_path, tmp_path / "link.jsonl"):
        assert main(["pairs", sample_path, "-o", str(output)]) == 1
        assert "would overwrite the input" in capsys.readouterr().err
    assert (tmp_path / "in.jsonl").read_bytes() == original_content


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["score", "nowhere.csv"], "nowhere.csv: No such file"),
        (["score", "FILE", "--model", "nowhere"], "nowhere holds no trained model"),
        (["score", "FILE", "--language", "fr"], "'fr' is not supported"),
        (["summarize", "FILE", "--strength", "2"], "from 0"),
        (["summarize", "FILE", "--extractor", "worst"], "choose from best"),
        (["summarize", "FILE", "--rewriter", "other"], "choose from polish"),
        (["summarize", "FILE", "--max-words", "0"], "above 0"),
        (["score", "FILE", "--fail-under", "50"], "from 0 to 1"),
        (["pairs", "FILE", "-o", "out.pdf"], "ends in .jsonl"),
        (["study", "-p", "treshold", "1"], "did you mean threshold?"),
        (["study", "-p", "steps", "many"], "a whole number"),
        (["study", "-p", "whole_split", "maybe"], "true or false"),
        (["study", "06", "-p", "baseline", "0"], "true or false"),
        (["study", "99"], "no notebook '99'"),
        (["study", "--profile", "cpu", "--data", "."], "needs train, validation and test"),
        (["study", "--out", "reports"], "give the demo another folder"),
    ],
)
def test_command_reports_invalid_argument_in_one_line(sample_path, tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main([sample_path if argument == "FILE" else argument for argument in arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_score_resumes_after_kill_and_preserves_previous_output(tmp_path):
    # The empty rows need no model, so the process is killed while it imports the models for the third row.
    summaries = ["", "", "The pool will close.", "The pool will not close."]
    rows = [
        {"id": f"en-{index}", "article": "The pool will close.", "summary": summary}
        for index, summary in enumerate(summaries)
    ]
    output_path = tmp_path / "out.jsonl"
    output_path.write_text("previous\n")
    journal_path = tmp_path / "out.jsonl.partial.jsonl"
    arguments = ["score", write_json_lines(tmp_path / "in.jsonl", rows), "--no-questions", "-o", str(output_path)]

    process = subprocess.Popen([sys.executable, "-m", "suiko", *arguments])
    deadline = time.monotonic() + TIMEOUT_SECONDS
    try:
        while not journal_path.exists() or journal_path.read_bytes().count(b"\n") < 2:
            assert process.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.01)
    finally:
        process.kill()
        process.wait(timeout=TIMEOUT_SECONDS)
    assert output_path.read_text() == "previous\n"

    # The sentinel reaches the output only if its row is reused. The truncated last line must be discarded.
    journal_text = journal_path.read_text().replace("the summary is empty", "sentinel", 1)
    journal_path.write_text(journal_text + '{"id": "en-2')
    assert main(arguments) == 0
    output_rows = parse_json_lines(output_path.read_text())
    assert [row["id"] for row in output_rows] == [row["id"] for row in rows]
    assert [row["error"] for row in output_rows] == ["sentinel", "the summary is empty", None, None]
    assert not journal_path.exists()


def test_summarize_continues_after_invalid_json_line(sample_path, tmp_path, capsys):
    with (tmp_path / "in.jsonl").open("a") as file:
        file.write('{broken\n{"article": "The pool will close."}\n')
    output = tmp_path / "out.jsonl"
    assert main(["summarize", sample_path, "--extractor", "lead3", "--strength", "0", "-o", str(output)]) == 1
    assert "line 25: broken JSON" in capsys.readouterr().err
    assert [row["id"] for row in parse_json_lines(output.read_text()) if row["error"]] == [25]
    assert parse_json_lines(output.read_text())[-1]["summary"] == "The pool will close."


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("input-source.csv", [], {"input_input_source": "BBC", "input_source": "feed"}),
        ("input-id.csv", ["--id-column", "example_id"], {"id": "c", "input_input_id": "a", "input_id": "b"}),
        ("column-rewritten.csv", [], {"rewritten": "1"}),
        ("empty-ids.csv", [], {"id": 1}),
    ],
)
def test_command_copies_every_input_column(tmp_path, capsys, name, options, expected):
    arguments = ["pairs", str(CASES_DIRECTORY / "files" / name), *options]
    assert main(arguments) == main([*arguments, "-o", str(tmp_path / "out.csv")]) == 0
    assert expected.items() <= parse_json_lines(capsys.readouterr().out)[0].items()


def test_command_writes_strict_json(tmp_path, capsys):
    text = "The pool will close."
    columns = {"article": [text], "summary": [text], "odd": [[1.0, float("nan"), float("inf")]], "raw": [b"\x00ab"]}
    pd.DataFrame(columns).to_parquet(tmp_path / "in.parquet")
    assert main(["pairs", str(tmp_path / "in.parquet")]) == 0
    row = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert (row["odd"], row["raw"]) == ([1.0, None, None], "AGFi")


def test_command_rejects_locked_output(sample_path, tmp_path, run_suiko):
    with acquire_file_lock(tmp_path / "out.jsonl"):
        exit_code, _, stderr = run_suiko("pairs", sample_path, "-o", tmp_path / "out.jsonl")
    assert exit_code == 1
    assert "another suiko is writing" in stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.jsonl"]


def test_command_preserves_output_when_disk_is_full(sample_path, tmp_path):
    output = tmp_path / "out.csv"
    output.write_text("previous")
    process = subprocess.run(
        [sys.executable, "-B", "-m", "suiko", "pairs", sample_path, "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert process.returncode == 1
    assert "disk space" in process.stderr
    assert "Traceback" not in process.stderr
    assert output.read_text() == "previous"


@pytest.mark.parametrize(
    ("first_summary", "exit_code"), [("The pool will close.", 0), ("The pool will not close.", 3), ("N/A", 3)]
)
def test_fail_under_sets_exit_code_after_writing_every_row(tmp_path, first_summary, exit_code):
    rows = [{"article": "The pool will close.", "summary": text} for text in (first_summary, "The pool will close.")]
    output = tmp_path / "out.jsonl"
    arguments = [
        "score",
        write_json_lines(tmp_path / "in.jsonl", rows),
        "--no-questions",
        "--fail-under",
        "0.5",
        "-o",
        str(output),
    ]
    assert main(arguments) == exit_code
    assert [row["qags"] for row in parse_json_lines(output.read_text())] == [None, None]


def test_summarize_preserves_output_when_no_summary_fits_limit(tmp_path):
    input_path = write_json_lines(tmp_path / "in.jsonl", [{"article": "The pool will close in March."}])
    output_path = tmp_path / "out.jsonl"
    output_path.write_text("previous")
    assert main(["summarize", input_path, "--max-chars", "1", "-o", str(output_path)]) == 1
    assert output_path.read_text() == "previous"
