"""Align a corpus once, by both pairing methods. A threshold is then only a filter on the result."""

from collections import Counter
from typing import Any

import datasets
import pandas as pd

from suiko.rewriting.alignment import Alignment
from suiko.rewriting.edit_scripts import OPERATIONS, compute_edit_script
from suiko.text.language import Language

_MIN_ARTICLES_PER_PROCESS = 2000
_COLUMNS = ["article", "pairing", "source", "target", "distance", "recall", "added", *OPERATIONS]


def _align_batch(batch: dict[str, list[str]], article_indices: list[int], language: Language) -> dict[str, list[Any]]:
    rows = []
    for article_index, article, summary in zip(article_indices, batch["article"], batch["highlights"], strict=True):
        alignment = Alignment(article, summary, language)
        for pairing in ("distance", "rouge-l"):
            for pair in alignment.make_pairs(pairing):
                source_words = alignment.source_words[pair.source_index]
                target_words = alignment.target_words[pair.target_index]
                edits = compute_edit_script(source_words, target_words)
                added_words = " ".join(edit.word for edit in edits if edit.op == "ADD")
                operation_counts = Counter(edit.op for edit in edits)
                row = [article_index, pairing, pair.source, pair.target, pair.distance, pair.recall, added_words]
                rows.append(row + [operation_counts[operation] for operation in OPERATIONS])
    return pd.DataFrame(rows, columns=_COLUMNS).to_dict("list")


def align_articles(dataset: pd.DataFrame, language: Language, max_process_count: int = 1) -> pd.DataFrame:
    """Return a row for each summary sentence and each pairing method."""
    texts = datasets.Dataset.from_pandas(dataset[["article", "highlights"]], preserve_index=False)
    process_count = min(max_process_count, len(dataset) // _MIN_ARTICLES_PER_PROCESS)
    return texts.map(
        _align_batch,
        fn_kwargs={"language": language},
        with_indices=True,
        batched=True,
        remove_columns=texts.column_names,
        num_proc=process_count if process_count > 1 else None,
    ).to_pandas()
