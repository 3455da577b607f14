"""The results of `pairs`, `summarize` and `score`. Each renders as HTML in a notebook."""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from suiko.qags.metric import QuestionResult
    from suiko.rewriting.edit_offsets import EditWithOffsets
    from suiko.text.aligned_text import Span

_DECIMAL_COUNT = 4
_DECISION_THRESHOLD = 0.5
_MAX_UNSUPPORTED_SCORE = 0.4999


def to_json_value(value: Any) -> Any:
    """Return `value` as nested dicts and lists, with rounded floats."""
    if is_dataclass(value):
        return {attribute.name: to_json_value(getattr(value, attribute.name)) for attribute in fields(value)}
    if hasattr(value, "_asdict"):
        return value._asdict()
    if isinstance(value, list):
        return [to_json_value(item) for item in value]
    if not isinstance(value, float):
        return value
    if _MAX_UNSUPPORTED_SCORE < value < _DECISION_THRESHOLD:  # Rounding must not change the verdict.
        return _MAX_UNSUPPORTED_SCORE
    return round(value, _DECIMAL_COUNT)


def render_rows(view: str, rows: list[dict[str, Any]]) -> str:
    """Return `rows` as an HTML fragment, using the template named `view`."""
    from suiko.io.html import render_fragment

    return render_fragment(view, rows)


class Result:
    """Base class of the result dataclasses."""

    view: ClassVar[str]
    """The name of the HTML template."""

    def to_dict(self) -> dict[str, Any]:
        """Return the row that the command writes."""
        return to_json_value(self)

    def __getitem__(self, name: str) -> Any:
        return self.to_dict()[name]

    def _repr_html_(self) -> str:
        return render_rows(self.view, [self.to_dict()])


@dataclass(frozen=True)
class Summary(Result):
    """The result of `summarize` for one article."""

    view = "summaries"

    extract: list[str] = field(default_factory=list)
    summary: str = ""
    """One sentence per line."""
    edits: list[list[EditWithOffsets]] = field(default_factory=list)
    """One edit script for each sentence of the extract."""
    language: str | None = None
    rewritten: bool = False
    """Whether the extract was passed to a rewriter."""
    error: str | None = None

    def __str__(self) -> str:
        return self.summary


@dataclass(frozen=True)
class CheckedSentence:
    """One claim, with its character offsets in the summary and its verdict."""

    text: str
    start: int
    end: int
    score: float
    supported: bool
    evidence: Span
    """The article sentence that is most relevant to the claim."""
    more_evidence: list[Span]
    doubtful: list[Span]
    """The summary spans that the article does not support. Empty if `supported`."""
    questions: list[QuestionResult]


@dataclass(frozen=True)
class Score(Result):
    """The result of `score` for one summary."""

    view = "scores"

    score: float | None = None
    """The lowest of the sentences' scores. 0.5 or more means supported."""
    supported: bool | None = None
    qags: float | None = None
    coverage: float | None = None
    sentences: list[CheckedSentence] = field(default_factory=list)
    skipped: list[Span] = field(default_factory=list)
    """The summary spans that contain no claim."""
    language: str | None = None
    signature: str | None = None
    error: str | None = None


class Results[AnyResult: Result](list[AnyResult]):
    """A list of results that renders as one HTML fragment."""

    def to_dict(self) -> list[dict[str, Any]]:
        """Return the command's row for each result."""
        return [result.to_dict() for result in self]

    def _repr_html_(self) -> str:
        rows = [{"id": index, **row} for index, row in enumerate(self.to_dict())]
        return render_rows(self[0].view, rows) if self else ""
