"""Validate every row. `evaluate` checks only the first, and Arrow casts a later string to a list of characters."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeGuard

import datasets

from suiko.errors import SuikoError


class RowValidationMixin:
    """Not an `evaluate.Metric`, because `evaluate.load` instantiates the first one that a script imports."""

    features: datasets.Features

    def add_batch(self, **columns: Any) -> None:
        """Add rows. Where a row may have several references, one string stands for a list of one."""
        for name, feature in self.features.items():
            values = columns.get(name)
            if not _is_sequence(values):
                raise SuikoError(f"{name} has type {type(values).__name__}; pass a sequence with one item for each row")
            validate = _validate_text_list if isinstance(feature, datasets.List) else _validate_text
            columns[name] = [validate(value, f"{name}[{index}]") for index, value in enumerate(values)]
        super().add_batch(**columns)  # type: ignore[misc]

    def add(self, **row: Any) -> None:
        """Add one row. `prediction` and `reference` are aliases of the plural names."""
        self.add_batch(**{name.removesuffix("s") + "s": [value] for name, value in row.items()})


def _is_sequence(value: object) -> TypeGuard[Iterable[Any]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _validate_text(value: Any, location: str) -> str:
    """Return `value` as a string. None becomes "", as in `suiko.score`."""
    if value is not None and not isinstance(value, str):
        raise SuikoError(f"{location} has type {type(value).__name__}; pass a string")
    return value or ""


def _validate_text_list(value: Any, location: str) -> list[str]:
    texts = list(value) if _is_sequence(value) else [value]
    if not texts or not all(isinstance(text, str) for text in texts):
        raise SuikoError(f"{location} is {value!r:.60}; pass a string or a non-empty list of strings")
    return texts
