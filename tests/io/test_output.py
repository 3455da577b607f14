import json
import os
import stat

import pytest
from helpers import CASES_DIRECTORY

from suiko import SuikoError
from suiko.cli import main
from suiko.io.atomic import write_atomically, write_text
from suiko.io.writing import OUTPUT_SUFFIXES, open_sink

pytestmark = pytest.mark.quick

VALID_ROW = {"article": "The pool will close in March.", "summary": "The pool will close."}
WRONG_LANGUAGE_PATH = CASES_DIRECTORY / "files" / "wrong_language.jsonl"


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def create_file(path, mode=0o644):
    path.write_text("previous")
    path.chmod(mode)
    return path


def write_input(directory, *rows):
    path = directory / "in.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


@pytest.mark.parametrize("mode", [0o600, 0o666])
@pytest.mark.parametrize("suffix", OUTPUT_SUFFIXES)
def test_output_keeps_its_mode_and_symlink(tmp_path, suffix, mode):
    target_path = create_file(tmp_path / "target", mode)
    link_path = tmp_path / f"out{suffix}"
    link_path.symlink_to(target_path)
    assert main(["pairs", write_input(tmp_path, VALID_ROW), "-o", str(link_path)]) == 0
    assert link_path.is_symlink()
    assert get_mode(target_path) == mode
    assert "The pool will close." in target_path.read_text()


def test_open_sink_gives_temporary_files_the_output_mode(tmp_path):
    output_path = create_file(tmp_path / "out.csv", 0o600)
    partial_path = create_file(tmp_path / "out.csv.partial.jsonl", 0o644)
    with open_sink(output_path, "pairs", "missing", lambda row: None) as sink:
        sink.write_row({"edits": []}, None)
        assert get_mode(partial_path) == 0o600
    with write_atomically(output_path) as temporary_path:
        assert get_mode(temporary_path) == 0o600


def test_write_text_creates_file_with_default_mode(tmp_path):
    (tmp_path / "reference").touch()
    write_text(tmp_path / "new", "text")
    assert get_mode(tmp_path / "new") == get_mode(tmp_path / "reference")


def test_write_text_writes_through_a_symlink(tmp_path):
    target_path = create_file(tmp_path / "target", 0o640)
    (tmp_path / "link").symlink_to(target_path)
    write_text(tmp_path / "link", "new")
    assert (target_path.read_text(), get_mode(target_path)) == ("new", 0o640)


def test_write_text_refuses_read_only_and_special_files(tmp_path):
    with pytest.raises(SuikoError, match="read-only"):
        write_text(create_file(tmp_path / "file", 0o444), "new")
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(SuikoError, match="not a regular file"):
        write_text(tmp_path / "pipe", "new")


@pytest.mark.parametrize("command", ["pairs", "summarize", "score"])
def test_command_rejects_read_only_output_before_reading_input(tmp_path, capsys, command):
    output_path = create_file(tmp_path / "out.jsonl", 0o444)
    assert main([command, "missing.jsonl", "-o", str(output_path)]) == 1
    assert "out.jsonl is read-only" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [output_path]


@pytest.mark.parametrize("suffix", OUTPUT_SUFFIXES)
@pytest.mark.parametrize("command", ["pairs", "summarize", "score"])
@pytest.mark.parametrize("row", [json.loads(WRONG_LANGUAGE_PATH.read_text()), {"article": "", "summary": "A pool."}])
def test_command_preserves_output_when_no_row_succeeds(tmp_path, capsys, row, command, suffix):
    output_path = create_file(tmp_path / f"out{suffix}")
    assert main([command, write_input(tmp_path, row), "-o", str(output_path)]) == 1
    assert f"no row succeeded, so {output_path} is unchanged" in capsys.readouterr().err
    assert output_path.read_text() == "previous"
    assert {path.name for path in tmp_path.iterdir()} == {"in.jsonl", output_path.name}


def test_pairs_command_succeeds_without_pairs(tmp_path):
    output_path = create_file(tmp_path / "out.jsonl")
    assert main(["pairs", write_input(tmp_path, VALID_ROW), "--threshold", "0", "-o", str(output_path)]) == 0
    assert output_path.read_text() == ""


def test_command_reports_that_no_row_succeeded(capsys):
    assert main(["pairs", str(WRONG_LANGUAGE_PATH)]) == 1
    assert capsys.readouterr().err.endswith("; no row succeeded\n")
