"""Destinations for result rows: standard output, or a journal file from which an interrupted run resumes."""

import json
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from suiko.io.atomic import touch_with_permissions

INPUT_HASH_FIELD = "_input"
_UNICODE_LINE_SEPARATORS = "\x85\u2028\u2029"

type RowCallback = Callable[[dict[str, Any]], None]


def encode_json_line(row: dict[str, Any]) -> bytes:
    """Return `row` as one line of strict JSON in UTF-8."""
    text = json.dumps(row, ensure_ascii=False, allow_nan=False)
    for separator in _UNICODE_LINE_SEPARATORS:  # Some readers split lines at these characters.
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return f"{text}\n".encode(errors="backslashreplace")


class Sink:
    """Write rows to standard output. `on_row` is called with every row, whether written or reused."""

    def __init__(self, on_row: RowCallback) -> None:
        self._on_row = on_row

    def reuse_row(self, input_hash: str) -> bool:
        """Reuse an interrupted run's next row if it has `input_hash`, and return whether it did."""
        return False

    def write_row(self, row: dict[str, Any], input_hash: str | None) -> None:
        """Append `row`. A row without `input_hash` cannot be reused."""
        self._on_row(row)
        sys.stdout.buffer.write(encode_json_line(row))

    def flush_rows(self) -> None:
        """Pass buffered rows to the operating system."""
        sys.stdout.buffer.flush()

    def discard_rows(self) -> None:
        """Delete the rows written so far. Rows on standard output cannot be deleted."""


class JournalSink(Sink):
    """Append rows, each with the hash of its input, to OUT.partial.jsonl beside `output_path`."""

    def __init__(self, output_path: Path, on_row: RowCallback) -> None:
        super().__init__(on_row)
        self.path = output_path.with_name(f"{output_path.name}.partial.jsonl")
        self._output_path = output_path
        self._file: IO[bytes] | None = None
        self._reused_byte_count = 0
        self._previous_entries = self._read_entries()

    def reuse_row(self, input_hash: str) -> bool:
        row, byte_count = next(self._previous_entries, ({}, 0))
        if row.get(INPUT_HASH_FIELD) != input_hash:
            self._previous_entries.close()  # No row after the first mismatch is reused.
            return False
        self._on_row(row)
        self._reused_byte_count += byte_count
        return True

    def write_row(self, row: dict[str, Any], input_hash: str | None) -> None:
        self._on_row(row)
        entry = {**row, INPUT_HASH_FIELD: input_hash} if input_hash else row
        self._open_file().write(encode_json_line(entry))

    def flush_rows(self) -> None:
        if self._file:
            self._file.flush()

    def discard_rows(self) -> None:
        self.close_file()
        self.path.unlink()

    def close_file(self) -> None:
        """Close the journal, creating it if no row was written."""
        self._previous_entries.close()  # Windows cannot remove an open file.
        self._open_file().close()

    def read_rows(self) -> Iterator[dict[str, Any]]:
        """Yield the journal's rows without their input hashes."""
        with self.path.open("rb") as file:
            for line in file:
                row = json.loads(line)
                row.pop(INPUT_HASH_FIELD, None)
                yield row

    def has_input_hashes(self) -> bool:
        """Return whether the journal's rows have input hashes."""
        first_row, _ = next(self._read_entries(), ({}, 0))
        return INPUT_HASH_FIELD in first_row

    def _read_entries(self) -> Generator[tuple[dict[str, Any], int]]:
        """Yield each row with its size in bytes, up to the first truncated or invalid line."""
        with suppress(FileNotFoundError, ValueError), self.path.open("rb") as file:
            for line in file:
                if line.endswith(b"\n"):
                    yield json.loads(line), len(line)

    def _open_file(self) -> IO[bytes]:
        """Return the journal for appending. The first call truncates it after the reused rows."""
        if self._file is None:
            touch_with_permissions(self.path, self._output_path)
            self._file = self.path.open("ab")
            self._file.truncate(self._reused_byte_count)
        return self._file
