"""Read the rows of an input file: JSON Lines, JSON, CSV, TSV, xlsx, Parquet or one document."""

import gzip
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from suiko.errors import SuikoError
from suiko.io.cells import CellError, Record, UncachedFormula
from suiko.io.columns import Columns, merge_columns
from suiko.io.decoding import open_text
from suiko.io.json_records import make_json_serializable
from suiko.io.table_records import read_workbook_records
from suiko.io.text_records import read_text_records

INPUT_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".parquet", ".txt", ".md", ".html", ".htm")
STANDARD_INPUT = "-"
_PARQUET_BATCH_SIZE = 256


class Row(NamedTuple):
    """One input row."""

    location: str
    """The file and position, for messages: "news.csv, row 3"."""
    values: dict[str, Any]
    """The requested columns by column name, and every other column by its header."""
    error: str | None = None


def read_rows(source: str | Path, columns: Columns) -> Iterator[Row]:
    """Yield every row of `source`. Raise SuikoError at the first invalid row."""
    for row in read_rows_with_errors(source, columns):
        if row.error:
            raise SuikoError(f"{row.location}: {row.error}")
        yield row


def read_rows_with_errors(source: str | Path, columns: Columns) -> Iterator[Row]:
    """Yield every row of `source`, a path or "-" for standard input. An invalid row has its `error` set.

    Raise SuikoError if every row is invalid, because the cause is then the file as a whole.
    """
    source_name = "standard input" if str(source) == STANDARD_INPUT else str(source)
    leading_invalid_rows: list[Row] = []
    with _translate_read_errors(source_name), _open_source(source) as file:
        records = _read_records(file, source_name, columns)
        rows = (_make_row(f"{source_name}, {position}", record, columns) for position, record in records)
        for row in rows:
            if not row.error:
                yield from chain(leading_invalid_rows, [row], rows)
                return
            leading_invalid_rows.append(row)
    if leading_invalid_rows:
        first_row = leading_invalid_rows[0]
        raise SuikoError(f"{first_row.location}: {first_row.error}")


def _make_row(location: str, record: Mapping[str, Any] | SuikoError, columns: Columns) -> Row:
    if isinstance(record, SuikoError):
        return Row(location, {}, str(record))
    error = None
    try:
        name_by_header = columns.resolve_headers(record)
    except SuikoError as header_error:
        name_by_header = columns.match_primary_headers(record)
        error = str(header_error)

    requested_values = {name: record[header] for header, name in name_by_header.items()}
    extra_values = {header: value for header, value in record.items() if header not in name_by_header}
    for name, value in requested_values.items():
        if isinstance(value, UncachedFormula):
            error = f"the {name} is a formula with no cached value; open the workbook in Excel and save it again"
        elif isinstance(value, CellError) and name != "id":
            error = f"the {name} is the formula error {value}; correct that cell"
    return Row(location, merge_columns(requested_values, extra_values), error)


@contextmanager
def _open_source(source: str | Path) -> Iterator[IO[bytes]]:
    """Yield `source` as a seekable binary file, decompressing a .gz file."""
    if str(source) == STANDARD_INPUT:
        with tempfile.TemporaryFile() as seekable_copy:  # A pipe is not seekable.
            shutil.copyfileobj(sys.stdin.buffer, seekable_copy)
            seekable_copy.seek(0)
            yield seekable_copy
        return
    path = Path(source).expanduser()
    is_compressed = str(source).lower().endswith(".gz")
    with gzip.open(path) if is_compressed else path.open("rb") as file:
        yield cast("IO[bytes]", file)


@contextmanager
def _translate_read_errors(source_name: str) -> Iterator[None]:
    """Re-raise a read failure as a SuikoError that starts with `source_name`."""
    try:
        yield
    except SuikoError as error:
        starts_with_position = re.match(r"(line|row)\b", str(error))
        separator = "," if starts_with_position else ":"
        raise SuikoError(f"{source_name}{separator} {error}") from error
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise SuikoError(f"{source_name}: {error.strerror}; check the path") from error
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise SuikoError(
            f"{source_name}: the file is damaged, or its format does not match its extension ({error}); save it again"
        ) from error


def _read_records(file: IO[bytes], source_name: str, columns: Columns) -> Iterator[Record]:
    suffix = Path(source_name.lower().removesuffix(".gz")).suffix
    if suffix and suffix not in INPUT_SUFFIXES:
        raise SuikoError(f"cannot read {suffix} files; save it as one of {', '.join(INPUT_SUFFIXES)}")
    if suffix == ".parquet":
        return _read_parquet_records(file)
    if suffix == ".xlsx":
        return read_workbook_records(file, columns)
    return read_text_records(open_text(file), suffix, columns)


def _read_parquet_records(file: IO[bytes]) -> Iterator[Record]:
    from pyarrow.parquet import ParquetFile

    batches = ParquetFile(file).iter_batches(_PARQUET_BATCH_SIZE)
    records = chain.from_iterable(batch.to_pylist() for batch in batches)
    for row_number, record in enumerate(records, 1):
        yield f"row {row_number}", make_json_serializable(record)
