"""Read the verifier's training corpora, split by article, without the articles that the checker is evaluated on."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from suiko.data.labeled_summaries import (
    ARTICLE_KEY_LENGTH,
    MIN_ERROR_SPAN_LENGTH,
    TRAINING_CORPUS_NAMES,
    LabeledSummary,
    convert_to_summaries,
    hash_article,
    read_labeled_summaries,
)
from suiko.errors import SuikoError

_RAGTRUTH_TASKS = {"ragtruth-summaries": "Summary", "ragtruth-answers": "QA"}
_FILE_PATTERNS = {
    "minicheck": "minicheck/*",
    "vitaminc": "vitaminc/real.*",
    "bump": "bump/train.*",
    "diasumfact": "diasumfact/qmsum.*",
    "billsum": "summedits/billsum.*",
    "shakespeare": "summedits/shakespeare.*",
    "jnli": "jnli/train.*",
    "jamp": "jamp/train.*",
    "asdc": "asdc/train.*",
}
_EVALUATION_FILE_PATTERNS = ("ragtruth/*", "qags/*.jsonl", "frank/*", "tofueval/*")
_FOLD_COUNT = 10
_MIN_SENTENCE_BYTES = 50
_MAX_SHARED_SENTENCE_RATIO = 0.3


def read_summaries(data_directory: Path, corpus_name: str, split: str) -> list[LabeledSummary]:
    """Return the summaries of `split`: "train", which excludes held-out articles, or "validation"."""
    summaries = _read_split(data_directory, corpus_name, split)
    if split != "train":
        return summaries
    return [summary for summary in summaries if not is_held_out(data_directory, summary.article)]


def read_records(data_directory: Path, pattern: str) -> list[dict[str, Any]]:
    """Return the rows of the JSON Lines files that match `pattern`, without their null fields."""
    paths = sorted(data_directory.glob(pattern))
    if not paths:
        raise SuikoError(f"no file matches {data_directory / pattern}; set --data to the directory of the corpora")
    records = []
    for path in paths:
        frame = pd.read_json(path, lines=True, dtype=False)
        for record in frame.to_dict("records"):
            records.append({key: value for key, value in record.items() if isinstance(value, list) or pd.notna(value)})
    return records


def assign_split(key: str) -> str:
    """Return "validation" for a tenth of all values of `key`, and "train" for the others."""
    return "validation" if hash_article(key) % _FOLD_COUNT == 0 else "train"


@cache
def is_held_out(data_directory: Path, article: str) -> bool:
    """Return whether `article` is in a validation or test set.

    Corpora share articles but tokenize them differently, so sentences are compared as well as prefixes.
    """
    held_out_prefixes, held_out_keys = _read_held_out_keys(data_directory)
    if article[:ARTICLE_KEY_LENGTH] in held_out_prefixes:
        return True
    sentence_keys = _extract_sentence_keys(article)
    return len(sentence_keys & held_out_keys) > _MAX_SHARED_SENTENCE_RATIO * len(sentence_keys)


def _read_split(data_directory: Path, corpus_name: str, split: str) -> list[LabeledSummary]:
    if corpus_name in _RAGTRUTH_TASKS:
        return list(_read_ragtruth(data_directory, _RAGTRUTH_TASKS[corpus_name], split))
    if corpus_name in _FILE_PATTERNS:
        return list(_read_flat_corpus(data_directory, _FILE_PATTERNS[corpus_name], split))
    return convert_to_summaries(read_labeled_summaries(data_directory, corpus_name, split))


def _read_ragtruth(data_directory: Path, task_type: str, split: str) -> Iterator[LabeledSummary]:
    articles_by_id = {
        source["source_id"]: source["source_info"]["passages"] if task_type == "QA" else source["source_info"]
        for source in read_records(data_directory, "ragtruth-train/source_info.*")
        if source["task_type"] == task_type
    }
    for response in read_records(data_directory, "ragtruth-train/response.*"):
        article = articles_by_id.get(response["source_id"])
        if not article or response["split"] != "train" or response["quality"] != "good":
            continue
        if assign_split(article) == split:
            error_spans = [(label["start"], label["end"]) for label in response["labels"]]
            yield LabeledSummary(article, response["response"], faithful=not error_spans, error_spans=error_spans)


def _read_flat_corpus(data_directory: Path, pattern: str, split: str) -> Iterator[LabeledSummary]:
    """Read a corpus in which each record holds an article, a summary and a label."""
    for record in read_records(data_directory, pattern):
        if assign_split(record.get("page", record["article"])) != split:
            continue
        error_spans = [
            (error["start"], max(error["end"], error["start"] + MIN_ERROR_SPAN_LENGTH))
            for error in record.get("errors", ())
        ]
        original_summary = record.get("original_summary", "")
        yield LabeledSummary(record["article"], record["summary"], bool(record["label"]), error_spans, original_summary)


def _extract_sentence_keys(article: str) -> set[str]:
    """Return the long sentences of `article` in a form that case and tokenization do not change."""
    keys = (re.sub(r"\W", "", sentence) for sentence in re.split(r"[.。]", article.lower()))
    return {key for key in keys if len(key.encode()) >= _MIN_SENTENCE_BYTES}


@cache
def _read_held_out_keys(data_directory: Path) -> tuple[set[str], set[str]]:
    """Return the prefixes of all held-out articles, and the sentence keys of those that results are reported on."""
    prefixes = set()
    reported_articles = set()
    for corpus_name in TRAINING_CORPUS_NAMES:
        for split in ("validation", "test"):
            articles = set(read_labeled_summaries(data_directory, corpus_name, split).article)
            prefixes |= {article[:ARTICLE_KEY_LENGTH] for article in articles}
            if corpus_name in ("summedits", "jhars"):
                reported_articles |= articles
    for corpus_name in _RAGTRUTH_TASKS:
        reported_articles |= {summary.article for summary in _read_split(data_directory, corpus_name, "validation")}
    for pattern in _EVALUATION_FILE_PATTERNS:
        reported_articles |= {record["article"] for record in read_records(data_directory, pattern)}
    sentence_keys = {key for article in reported_articles for key in _extract_sentence_keys(article)}
    return prefixes, sentence_keys
