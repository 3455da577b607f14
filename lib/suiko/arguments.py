"""Validate the types and ranges of the public functions' arguments."""

import io
import math
import os
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from suiko.errors import SuikoError
from suiko.text.language import resolve_language


def _make_value_error(value: Any, name: str, fix: str) -> SuikoError:
    return SuikoError(f"`{name}` is {' '.join(reprlib.repr(value).split())}; {fix}")


def check_number(value: Any, name: str, fix: str, minimum: float, maximum: float = math.inf) -> None:
    """Raise SuikoError, ending with `fix`, unless `value` is a real number from `minimum` to `maximum`."""
    if isinstance(value, bool) or not isinstance(value, Real) or not minimum <= float(value) <= maximum:
        raise _make_value_error(value, name, fix)


def check_length_limit(value: Any, name: str) -> None:
    """Raise SuikoError unless `value` is a positive integer or None."""
    if value is not None and (isinstance(value, bool) or not isinstance(value, Integral) or value < 1):
        raise _make_value_error(value, name, "give a whole number above 0")


def check_choice(value: Any, name: str, choices: Sequence[str]) -> None:
    """Raise SuikoError unless `value` is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise _make_value_error(value, name, f"choose from {', '.join(choices)}")


def check_flag(value: Any, name: str) -> None:
    """Raise SuikoError unless `value` is a scalar equal to True or False."""
    is_scalar = isinstance(value, Integral) or getattr(value, "ndim", None) == 0
    if not is_scalar or value not in (True, False):
        raise _make_value_error(value, name, "give True or False")


def check_directory(value: Any, name: str) -> None:
    """Raise SuikoError unless `value` is a path or None."""
    if not isinstance(value, str | os.PathLike | None):
        raise _make_value_error(value, name, "give the path of a directory, or None")


def check_language(value: Any) -> None:
    """Raise SuikoError unless `value` is a supported language or None."""
    if not isinstance(value, str | None):
        raise _make_value_error(value, "language", "give 'en', 'ja' or None")
    resolve_language(value, "")


def convert_to_list(value: Any, name: str) -> list[Any]:
    """Return the items of `value`. Raise SuikoError unless it is an ordered, one-dimensional iterable of texts."""
    if fix := _suggest_sequence_fix(value, name):
        description = "is None" if value is None else f"has type {type(value).__name__}"
        raise SuikoError(f"`{name}` {description}; {fix}")
    return value.to_pylist() if hasattr(value, "to_pylist") else list(value)


def convert_to_pairs(articles: Any, companions: Any, companions_name: str) -> list[tuple[Any, Any]]:
    """Pair each article with its summary or extract in `companions`. One string in `articles` is repeated."""
    if isinstance(articles, str):
        return [(articles, companion) for companion in convert_to_list(companions, companions_name)]
    articles = convert_to_list(articles, "articles")
    if isinstance(companions, str):
        raise SuikoError(f"`articles` is a sequence and `{companions_name}` is one string; give one for each article")
    if companions is None and companions_name == "extract":
        return [(article, None) for article in articles]
    companions = convert_to_list(companions, companions_name)
    if len(articles) != len(companions):
        raise SuikoError(
            f"`articles` has {len(articles)} items and `{companions_name}` has {len(companions)}; "
            "give one for each article"
        )
    return list(zip(articles, companions, strict=True))


def _suggest_sequence_fix(value: Any, name: str) -> str | None:
    """Return how to correct `value`, or None if iterating it yields its texts."""
    if isinstance(value, bytes | bytearray | memoryview):
        return f"give a string, such as {name}.decode()"
    if isinstance(value, os.PathLike):
        return f"give the file's text, such as {name}.read_text()"
    if isinstance(value, io.IOBase):
        return f"give {name}.read() for one text, or list({name}) for one text a line"
    if isinstance(value, Mapping):
        return f"give one of its values, such as {name}[key], or list({name}.values())"
    if isinstance(value, set | frozenset):
        return "give a list, because results are matched to inputs by index"
    if any(hasattr(type(value), attribute) for attribute in ("columns", "column_names")):
        return f"give one column, such as {name}[column_name]"
    if (dimension_count := getattr(value, "ndim", 1)) > 1:
        return f"give a one-dimensional sequence, such as {name}[:, 0], not one with {dimension_count} dimensions"
    if dimension_count == 0 or not (isinstance(value, Iterable) or hasattr(value, "__getitem__")):
        return "give a string or a sequence of strings"
    return None
