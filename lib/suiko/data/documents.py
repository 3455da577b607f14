"""Load the model-written minutes, calls, notices and reports, whose claims have a true and a false wording."""

import re
from collections.abc import Iterator
from itertools import batched

import pandas as pd

from suiko.data.labeled_summaries import SUMMARY_COLUMNS
from suiko.data.sample import SAMPLE_DIRECTORY

_CLAIM_TEMPLATE = re.compile(r"(?P<prefix>.*)\{(?P<true>.*)\|(?P<false>.*)\}(?P<suffix>.*)", re.DOTALL)
_FOLD_COUNT = 4
_FOLDS_BY_SPLIT = {"train": (0, 2), "validation": (1,), "test": (3,)}
_CLAIMS_PER_SUMMARY = 5


def read_document_claims(split: str) -> pd.DataFrame:
    """Return one row per claim.

    Columns: article, language (of the article), translated (whether the claim is in the other language),
    true, false (the two wordings) and wrong (the error spans of `false`).
    """
    rows = []
    for path in sorted((SAMPLE_DIRECTORY / "documents").glob("*.jsonl")):
        is_translated = path.stem == "translated"
        documents = pd.read_json(path, lines=True, dtype=False).to_dict("records")
        for document_index, document in enumerate(documents):
            if document_index % _FOLD_COUNT not in _FOLDS_BY_SPLIT[split]:
                continue
            for template in document["claims"]:
                rows.append((document["article"], document["language"], is_translated, *_expand_template(template)))
    return pd.DataFrame(rows, columns=["article", "language", "translated", "true", "false", "wrong"])


def make_single_claim_summaries(claims: pd.DataFrame) -> pd.DataFrame:
    """Return each wording of `claims` as a summary. Columns: `SUMMARY_COLUMNS`."""
    rows: list[tuple[object, ...]] = []
    for claim in claims.itertuples():
        rows.append((claim.article, claim.true, True, [], ""))
        rows.append((claim.article, claim.false, False, claim.wrong, ""))
    return pd.DataFrame(rows, columns=SUMMARY_COLUMNS)


def make_single_error_summaries(claims: pd.DataFrame) -> pd.DataFrame:
    """Return, for each batch of `claims`, the faithful summary and every summary with exactly one false claim.

    Columns: article, summary, faithful.
    """
    rows = []
    for article, wording_pairs in _batch_wordings(claims):
        true_sentences = [true_wording for true_wording, _ in wording_pairs]
        rows.append((article, "\n\n".join(true_sentences), True))
        for error_index, (_, false_wording) in enumerate(wording_pairs):
            sentences = true_sentences.copy()
            sentences[error_index] = false_wording
            rows.append((article, "\n\n".join(sentences), False))
    return pd.DataFrame(rows, columns=["article", "summary", "faithful"])


def make_alternating_summaries(claims: pd.DataFrame) -> pd.DataFrame:
    """Return summaries whose claims alternate between true and false, so that each wording occurs once.

    Columns: article, sentences, labels.
    """
    rows = []
    for article, wording_pairs in _batch_wordings(claims):
        for true_parity in (0, 1):
            sentences = []
            labels = []
            for index, (true_wording, false_wording) in enumerate(wording_pairs):
                is_true = index % 2 == true_parity
                sentences.append(true_wording if is_true else false_wording)
                labels.append("faithful" if is_true else "planted")
            rows.append((article, sentences, labels))
    return pd.DataFrame(rows, columns=["article", "sentences", "labels"])


def _expand_template(template: str) -> tuple[str, str, list[list[int]]]:
    """Return the true wording, the false wording and the latter's error spans."""
    match = _CLAIM_TEMPLATE.fullmatch(template)
    if match is None:
        raise ValueError(f"the claim template {template!r} has no {{true|false}} slot")
    prefix, true_text, false_text, suffix = match.groups()
    error_spans = [[len(prefix), len(prefix) + len(false_text)]] if false_text else []
    return prefix + true_text + suffix, prefix + false_text + suffix, error_spans


def _batch_wordings(claims: pd.DataFrame) -> Iterator[tuple[str, tuple[tuple[str, str], ...]]]:
    """Yield an article with up to `_CLAIMS_PER_SUMMARY` of its (true, false) wordings."""
    for article, article_claims in claims.groupby("article", sort=False):
        wording_pairs = zip(article_claims["true"], article_claims["false"], strict=True)
        for batch in batched(wording_pairs, _CLAIMS_PER_SUMMARY, strict=False):
            yield article, batch
