"""Read summaries whose factual errors were labeled by annotators or models, split by article."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from suiko.io.columns import Columns
from suiko.io.reading import read_rows

_FILE_STEMS = {
    "ragtruth": "ragtruth/summaries",
    "ragtruth-answers": "ragtruth/answers",
    "summedits": "summedits/edits",
    "jhars": "jhars/answers",
    "assembly": "assembly/summaries",
    "cg2c": "cg2c/train",
    "defacto": "defacto/train",
}
CORPUS_NAMES = tuple(_FILE_STEMS)
# The license of "assembly" does not allow training.
TRAINING_CORPUS_NAMES = tuple(name for name in CORPUS_NAMES if name != "assembly")
_REPORTED_CORPUS_NAMES = ("ragtruth", "summedits", "jhars")
SUMMARY_COLUMNS = ["article", "summary", "faithful", "wrong", "original"]
"""The columns that hold the fields of `LabeledSummary`, in the same order."""
ARTICLE_KEY_LENGTH = 200
"""An article is identified by this many leading characters."""
MIN_ERROR_SPAN_LENGTH = 2
"""A longer error span marks a claim only if it overlaps the claim by this many characters."""
_FOLD_COUNT = 4
_FOLDS_BY_SPLIT = {"train": (2, 3), "validation": (1,), "test": (0,)}


class LabeledSummary(NamedTuple):
    """A summary of an article, with its faithfulness label."""

    article: str
    summary: str
    faithful: bool
    error_spans: Sequence[Sequence[int]] = ()
    """The (start, end) character offsets of each error in `summary`, if they are known."""
    original_summary: str = ""
    """If `summary` was edited, the faithful summary that it differs from."""


def convert_to_summaries(frame: pd.DataFrame) -> list[LabeledSummary]:
    """Return the rows of `frame`, which has `SUMMARY_COLUMNS`, as tuples."""
    return [LabeledSummary(*row) for row in frame.itertuples(index=False)]


def hash_article(article: str) -> int:
    """Return a hash of the start of `article` that is equal in every process."""
    return zlib.crc32(article[:ARTICLE_KEY_LENGTH].encode())


def find_corpus_file(data_directory: Path, corpus_name: str) -> Path | None:
    """Return the file of `corpus_name`, with any suffix, or None if `data_directory` has none."""
    return next(data_directory.glob(f"{_FILE_STEMS[corpus_name]}.*"), None)


def read_labeled_summaries(data_directory: Path, corpus_name: str, split: str) -> pd.DataFrame:
    """Return the rows of `split`. Columns: `SUMMARY_COLUMNS`.

    Articles are split 2:1:1 into train, validation and test by their hash. If no result is reported on the corpus,
    its test articles are also in the train split. A corpus that is not trained on is not split.
    """
    path = find_corpus_file(data_directory, corpus_name) or Path(corpus_name)
    frame = pd.DataFrame(_read_summaries(path), columns=SUMMARY_COLUMNS)
    if corpus_name not in TRAINING_CORPUS_NAMES:
        return frame
    folds = _FOLDS_BY_SPLIT[split]
    if split == "train" and corpus_name not in _REPORTED_CORPUS_NAMES:
        folds += _FOLDS_BY_SPLIT["test"]
    row_folds = frame.article.map(lambda article: hash_article(article) % _FOLD_COUNT)
    return frame[row_folds.isin(folds)]


def _read_summaries(path: Path) -> Iterator[LabeledSummary]:
    """Yield each row's summary, followed by its corrected version if it has one."""
    for row in read_rows(path, Columns({})):
        record = row.values
        article = record["article"]
        corrected_summary = record.get("corrected")
        original_summary = record.get("original_summary") or corrected_summary or ""
        error_spans = _find_error_spans(record)
        yield LabeledSummary(article, record["summary"], bool(record["label"]), error_spans, original_summary)
        if corrected_summary:
            yield LabeledSummary(article, corrected_summary, faithful=True, error_spans=[])


def _find_error_spans(record: dict[str, Any]) -> list[list[int]]:
    """Return the annotated error spans, and the span of each sentence that is labeled as a hallucination."""
    error_spans = [[error["start"], error["end"]] for error in record.get("errors", ())]
    for sentence in record.get("sentences", ()):
        if sentence["kind"] != "No_hallucination":
            text = sentence["text"].strip()
            start = record["summary"].find(text)
            error_spans.append([start, start + len(text)])
    return error_spans
