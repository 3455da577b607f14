"""Render results as HTML fragments for notebooks, or as standalone pages. The templates escape all text.

A view is the name of a template. The views "pairs", "summaries" and "scores" take `get_rows`, a function that
returns a new iterable of the rows, so that a page can make two passes without holding them in memory.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from suiko.io.edit_runs import group_edit_runs
from suiko.io.spans import has_visible_letters, split_highlights

if TYPE_CHECKING:
    from jinja2 import Environment


def render_fragment(view: str, rows: list[dict[str, Any]]) -> str:
    """Return `rows` as an HTML element with its styles."""
    return _get_environment().get_template("fragment.html").render(view=view, get_rows=lambda: rows)


def render_page(view: str, **context: Any) -> Iterator[str]:
    """Yield the chunks of a complete HTML page. `context` has the template's variables."""
    return _get_environment().get_template("page.html").generate(view=view, **context)


def _aggregate_scores(rows: Iterable[dict[str, Any]]) -> tuple[Counter[bool | None], list[str]]:
    """Return the row count for each value of `supported`, and the distinct signatures."""
    verdict_counts: Counter[bool | None] = Counter()
    signatures = set()
    for row in rows:
        verdict_counts[row["supported"]] += 1
        if row["signature"]:
            signatures.add(row["signature"])
    return verdict_counts, sorted(signatures)


@cache
def _get_environment() -> Environment:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("suiko.io"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["split_highlights"] = split_highlights
    environment.globals["group_edit_runs"] = group_edit_runs
    environment.globals["aggregate_scores"] = _aggregate_scores
    environment.tests["has_visible_letters"] = has_visible_letters
    return environment
