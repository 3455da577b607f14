"""Stream a file's rows through a command in batches, so that an error or an interruption loses no finished row."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from suiko.arguments import check_language
from suiko.errors import SuikoError
from suiko.inputs import ExtractRequest, SummaryRequest
from suiko.io.columns import Columns, merge_columns
from suiko.io.reading import Row, read_rows_with_errors
from suiko.io.sinks import INPUT_HASH_FIELD, RowCallback, Sink
from suiko.io.writing import open_sink

_INPUT_HASH_LENGTH = 16
_PROGRESS_INTERVAL_SECONDS = 2

type OutputRow = dict[str, Any]


class FileOptions(NamedTuple):
    """The command-line options that every file command has."""

    source: str
    output_path: Path | None
    language: str | None
    headers: Mapping[str, str | None]
    """The value of --NAME-column for each column name."""


@dataclass(frozen=True, kw_only=True)
class FileCommand[Request: (SummaryRequest, ExtractRequest)]:
    """How one command turns input rows into output rows."""

    view: str
    columns: Columns
    companion_column: str
    """The column that is passed to `make_request` with the article: "summary" or "extract"."""
    request_class: type[Request]
    make_request: Callable[[Any, Any, str | None], Request]
    process_batch: Callable[[Sequence[Request]], list[list[OutputRow]]]
    """Return the output rows of each request."""
    batch_size: int
    has_output_per_input: bool = True
    """Whether each input row has exactly one output row, with an `error` field."""
    resume_settings: list[Any] | None = None
    """If set, a row that an interrupted run finished with equal settings is reused."""
    on_row: RowCallback | None = None


class _PendingRow(NamedTuple):
    """The data that is needed to write a row once its batch is processed."""

    row_id: Any
    input_hash: str | None
    extra_values: dict[str, Any]


@dataclass
class _RunStatus:
    """The successes and errors of a run's rows."""

    success_count: int = 0
    first_error: str | None = None
    validation_errors: list[str] = field(default_factory=list)
    """The errors that make the exit code 1. An empty text is not one of them."""

    def record_row(self, location: str, error: str | None) -> None:
        if error is None:
            self.success_count += 1
        elif self.first_error is None:
            self.first_error = f"{location}: {error}"

    def record_validation_error(self, message: str) -> None:
        if self.validation_errors:  # The first one is reported when the run ends.
            _print_warning(message)
        self.validation_errors.append(message)

    def describe_errors(self) -> str:
        message = self.validation_errors[0] if self.validation_errors else self.first_error
        if len(self.validation_errors) > 1:
            message = f"{message} ({len(self.validation_errors) - 1} more rows were refused)"
        outcome = "all other rows are done" if self.success_count else "no row succeeded"
        return f"{message}; {outcome}"


def process_file(command: FileCommand[Any], options: FileOptions) -> None:
    """Write the output of every input row. Then raise SuikoError if any row was invalid."""
    check_language(options.language)
    columns = command.columns.override_headers(**options.headers)
    status = _RunStatus()

    def record_output_row(row: OutputRow) -> None:
        if command.on_row:
            command.on_row(row)
        if command.has_output_per_input:
            status.record_row(f"row {row['id']}", row["error"])

    row_count = 0
    with (
        open_sink(options.output_path, command.view, options.source, record_output_row) as sink,
        tqdm(
            desc=command.view, unit=" rows", mininterval=_PROGRESS_INTERVAL_SECONDS, delay=_PROGRESS_INTERVAL_SECONDS
        ) as progress_bar,
    ):
        numbered_rows = enumerate(read_rows_with_errors(options.source, columns), 1)
        for batch in _iterate_batches(numbered_rows, command.batch_size):
            _process_rows(command, batch, options.language, sink, status)
            row_count += len(batch)
            progress_bar.update(len(batch))
        if not row_count:
            raise SuikoError(
                f"{options.source} has no rows; it needs one for each article, under a header if it is a table"
            )
        if not status.success_count and options.output_path and options.output_path.exists():
            sink.discard_rows()
            raise SuikoError(f"{status.describe_errors()}, so {options.output_path} is unchanged")
    if status.validation_errors:
        raise SuikoError(status.describe_errors())


def _process_rows(
    command: FileCommand[Any], batch: list[tuple[int, Row]], language: str | None, sink: Sink, status: _RunStatus
) -> None:
    """Validate the numbered rows in `batch`, and write the output of those that `sink` cannot reuse."""
    consumed_columns = ("id", "article", command.companion_column)
    requests = []
    pending_rows = []
    for row_number, row in batch:
        request = _validate_row(command, row, language, status)
        if not command.has_output_per_input:  # Such a row can succeed without any output.
            status.record_row(row.location, request.error)
        input_hash = None
        if command.resume_settings:
            input_hash = _compute_input_hash([command.resume_settings, language, row_number, row.values])
            if sink.reuse_row(input_hash):
                continue
        row_id = row_number if row.values.get("id") in (None, "") else row.values["id"]
        extra_values = {name: value for name, value in row.values.items() if name not in consumed_columns}
        requests.append(request)
        pending_rows.append(_PendingRow(row_id, input_hash, extra_values))

    for pending_row, results in zip(pending_rows, command.process_batch(requests), strict=True):
        for result in results:
            output_row = merge_columns(
                {"id": pending_row.row_id, **result}, pending_row.extra_values, [INPUT_HASH_FIELD]
            )
            sink.write_row(output_row, pending_row.input_hash)
    sink.flush_rows()


def _validate_row(
    command: FileCommand[Any], row: Row, language: str | None, status: _RunStatus
) -> SummaryRequest | ExtractRequest:
    """Return the request for `row`. An invalid row is recorded in `status`, and gives a request with `error` set."""
    try:
        if row.error:
            raise SuikoError(row.error)
        request = command.make_request(row.values["article"], row.values.get(command.companion_column), language)
    except SuikoError as error:
        status.record_validation_error(f"{row.location}: {error}")
        return command.request_class(error=str(error))
    if request.error:
        _print_warning(f"{row.location}: {request.error}")
    return request


def _compute_input_hash(inputs: list[Any]) -> str:
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()[:_INPUT_HASH_LENGTH]


def _print_warning(message: str) -> None:
    tqdm.write(f"suiko: {message}", file=sys.stderr)


def _iterate_batches[Item](items: Iterable[Item], batch_size: int) -> Iterator[list[Item]]:
    """Like `itertools.batched`, but yield the incomplete batch before re-raising a SuikoError from `items`."""
    batch = []
    try:
        for item in items:
            batch.append(item)
            if len(batch) == batch_size:
                yield batch
                batch = []
    except SuikoError:
        yield batch
        raise
    yield batch
