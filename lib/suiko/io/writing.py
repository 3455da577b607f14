"""Write a command's output file atomically, as JSON Lines, JSON, CSV or HTML."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from suiko.errors import SuikoError
from suiko.io.atomic import acquire_file_lock, check_writable, replace_file, write_atomically
from suiko.io.csv_output import flatten_row, write_csv
from suiko.io.html import render_page
from suiko.io.reading import STANDARD_INPUT
from suiko.io.sinks import JournalSink, RowCallback, Sink, encode_json_line

OUTPUT_SUFFIXES = (".jsonl", ".json", ".csv", ".html")
_STDIN_FILE_DESCRIPTOR = 0


@contextmanager
def open_sink(output_path: Path | None, view: str, source: str, on_row: RowCallback) -> Iterator[Sink]:
    """Yield the sink for `output_path`, or for standard output if it is None.

    `output_path` is replaced only if the block raises no exception. Until then, rows are in OUT.partial.jsonl.
    `source` is the input, which must be a different file.
    """
    if output_path is None:
        yield Sink(on_row)
        return
    suffix = output_path.suffix.lower()
    if suffix not in OUTPUT_SUFFIXES or output_path.is_dir():
        raise SuikoError(f"cannot write {output_path}; name a file that ends in {', '.join(OUTPUT_SUFFIXES)}")
    check_writable(output_path)
    output_path = output_path.resolve()
    journal = JournalSink(output_path, on_row)
    if _is_same_file(source, output_path) or _is_same_file(source, journal.path):
        raise SuikoError(f"{output_path} would overwrite the input; give -o another name")

    with acquire_file_lock(output_path):
        try:
            yield journal
        except SuikoError as error:
            if journal.path.exists():
                raise SuikoError(f"{error} (finished rows are kept in {journal.path.name})") from error
            raise
        journal.close_file()
        if suffix == ".jsonl" and not journal.has_input_hashes():
            replace_file(journal.path, output_path)
        else:
            with write_atomically(output_path) as temporary_path:
                _write_rows(temporary_path, suffix, view, journal.read_rows)
            journal.path.unlink()


def _is_same_file(source: str, path: Path) -> bool:
    with suppress(OSError):  # The reader reports a missing input.
        is_standard_input = source == STANDARD_INPUT
        source_stat = os.fstat(_STDIN_FILE_DESCRIPTOR) if is_standard_input else Path(source).expanduser().stat()
        return os.path.samestat(source_stat, path.stat())
    return False


def _write_rows(path: Path, suffix: str, view: str, get_rows: Callable[[], Iterator[dict[str, Any]]]) -> None:
    if suffix == ".csv":
        header = list(dict.fromkeys(name for row in get_rows() for name in row))
        write_csv(path, header, (flatten_row(row, view) for row in get_rows()))
        return
    with path.open("wb") as file:
        if suffix == ".html":
            file.writelines(chunk.encode(errors="replace") for chunk in render_page(view, get_rows=get_rows))
        elif suffix == ".json":
            file.write(b"[\n")
            for row_index, row in enumerate(get_rows()):
                if row_index:
                    file.write(b",")
                file.write(encode_json_line(row))
            file.write(b"]\n")
        else:
            file.writelines(map(encode_json_line, get_rows()))
