"""Match a file's headers to the columns that a command reads."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any

from suiko.errors import SuikoError

_MAX_LISTED_HEADERS = 12
_MAX_HEADER_LIST_LENGTH = 200


@dataclass(frozen=True)
class Columns:
    """The columns that a command reads. Each column name maps to its accepted headers, in order of preference."""

    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)
    has_options: bool = False
    """Whether the command has a --NAME-column option for each column."""

    def override_headers(self, **headers: str | None) -> Columns:
        """Return a copy in which each column in `headers` is required under that header. None is ignored."""
        overrides = {name: [header] for name, header in headers.items() if header}
        optional = {name: aliases for name, aliases in self.optional.items() if name not in overrides}
        return Columns({**self.required, **overrides}, optional, has_options=True)

    def has_required_headers(self, headers: Iterable[str]) -> bool:
        """Return whether `headers` has a header for every required column."""
        keys = set(map(_normalize_header, headers))
        return all(keys.intersection(map(_normalize_header, aliases)) for aliases in self.required.values())

    def match_primary_headers(self, headers: Collection[str]) -> dict[str, str]:
        """Return {header: column name} for each column's preferred header only. A missing column is no error."""
        name_by_key = {_normalize_header(aliases[0]): name for name, aliases in self._aliases_by_name.items()}
        name_by_header = {}
        for header in headers:
            if name := name_by_key.pop(_normalize_header(header), None):
                name_by_header[header] = name
        return name_by_header

    def resolve_headers(self, headers: Collection[str]) -> dict[str, str]:
        """Return {header: column name}. Raise SuikoError if a column is ambiguous, or required and missing."""
        name_by_header = {}
        for name, aliases in self._aliases_by_name.items():
            matches = _find_matching_headers(headers, aliases)
            if len(matches) > 1:
                raise SuikoError(f"{' and '.join(map(repr, matches))} are the same column; rename one")
            if matches:
                name_by_header[matches[0]] = name
            elif name in self.required:
                raise self._make_missing_column_error(name, headers)
        return name_by_header

    @property
    def _aliases_by_name(self) -> dict[str, Sequence[str]]:
        return {**self.optional, **self.required}

    def _make_missing_column_error(self, name: str, headers: Collection[str]) -> SuikoError:
        expected = " or ".join(map(repr, self.required[name]))
        actual = ", ".join(map(repr, islice(headers, _MAX_LISTED_HEADERS)))[:_MAX_HEADER_LIST_LENGTH] or "nothing"
        option_hint = f", or name that column with --{name}-column" if self.has_options else ""
        return SuikoError(f"no column {expected} (found {actual}); rename the column that holds it{option_hint}")


@lru_cache(maxsize=1024)
def _normalize_header(header: str) -> str:
    return re.sub(r"[\s_\ufeff-]", "", unicodedata.normalize("NFKC", header)).casefold()


def _find_matching_headers(headers: Collection[str], aliases: Sequence[str]) -> list[str]:
    """Return the headers that match the first of `aliases` that has a match."""
    for alias in aliases:
        key = _normalize_header(alias)
        if matches := [header for header in headers if _normalize_header(header) == key]:
            return matches
    return []


def merge_columns(
    primary: Mapping[str, Any], extra: Mapping[str, Any], reserved_names: Collection[str] = ()
) -> dict[str, Any]:
    """Return one row with both sets of columns. A conflicting name in `extra` gets the prefix input_ until unique."""
    row = dict(primary)
    for name, value in extra.items():
        unique_name = name
        while unique_name in row or unique_name in reserved_names or (unique_name != name and unique_name in extra):
            unique_name = f"input_{unique_name}"
        row[unique_name] = value
    return row
