"""Block exports after a SuikoError, since a live kernel's later cells still hold the variables of the previous run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from IPython import get_ipython
from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult

from suiko.errors import SuikoError


@dataclass(frozen=True)
class _BlockingError:
    message: str
    cell_key: str | None
    """The cell whose next execution clears the error. With None, only a new `Run` clears it."""


_blocking_error: _BlockingError | None = None


def check_exports_allowed() -> None:
    """Raise SuikoError if an earlier error has not been cleared."""
    if _blocking_error:
        raise SuikoError(
            f"nothing is exported after the error above ({_blocking_error.message}); fix it and run all cells"
        )


@contextmanager
def block_exports_on_error() -> Iterator[None]:
    """Wrap the validation of a new `Run`, and record any SuikoError that a later cell raises."""
    global _blocking_error
    _blocking_error = None
    if shell := get_ipython():
        # IPython ignores a callback that is already registered.
        shell.events.register("pre_run_cell", _clear_cell_error)
        shell.events.register("post_run_cell", _record_cell_error)
    try:
        yield
    except Exception as error:
        _blocking_error = _BlockingError(str(error), None)
        raise


def _get_cell_key(execution_info: ExecutionInfo) -> str | None:
    return execution_info.cell_id or execution_info.raw_cell


def _clear_cell_error(execution_info: ExecutionInfo) -> None:
    global _blocking_error
    if _blocking_error and _blocking_error.cell_key == _get_cell_key(execution_info):
        _blocking_error = None


def _record_cell_error(result: ExecutionResult | None) -> None:
    global _blocking_error
    if _blocking_error is None and result and isinstance(result.error_in_exec, SuikoError):
        _blocking_error = _BlockingError(str(result.error_in_exec), _get_cell_key(result.info))
