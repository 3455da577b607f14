"""Cell and row types shared by the readers."""

from collections.abc import Mapping
from typing import Any

from suiko.errors import SuikoError

type SparseRow = dict[int, str]
"""Cell texts by column number, from 1. A missing column is empty."""

type Record = tuple[str, Mapping[str, Any] | SuikoError]
"""A position in a file, such as "row 3", with its values by header or with its parse error."""


class CellError(str):
    """A formula's error value, such as #N/A or #REF!."""


class UncachedFormula(str):
    """The source text of a formula whose result the workbook does not store."""
