"""Measure the checker's accuracy on test summaries at the default threshold.

Usage: python benchmarks/checker.py DATA [DATASET...]
"""

import sys
from pathlib import Path

import pandas as pd

import suiko
from suiko.metrics.significance import auc
from suiko.study.corpora import Corpora
from suiko.study.stages.japanese_examples import planted_pairs

DATASETS = ("ragtruth", "ragtruth-answers", "summedits", "jhars", "assembly", "jafaithsum", "synthetic")
_MAX_ROW_COUNT = 330
_MAX_ANSWER_COUNT = 100
_PAIRS_PER_ERROR_TYPE = 10


def load_test_rows(corpora: Corpora, name: str) -> pd.DataFrame:
    """Return `article`, `summary` and `faithful`. JaFaithSum has one row for each sentence."""
    if name == "jafaithsum":
        rows = corpora.jafaithsum().explode(["sentences", "labels"]).query("labels != 'unresolved'")
        return rows.assign(summary=rows.sentences, faithful=rows.labels == "faithful")
    if name == "synthetic":
        rows = planted_pairs(corpora.wikinews("test"), _PAIRS_PER_ERROR_TYPE, corpora.seed)
        return rows.rename(columns={"claim": "summary", "supported": "faithful"})
    return corpora.labelled(name, "test").head(_MAX_ANSWER_COUNT if name == "ragtruth-answers" else _MAX_ROW_COUNT)


def main() -> None:
    data_directory, *names = sys.argv[1:]
    print("| Dataset | Faithful, wrong | AUC | Faithful flagged | Wrong caught |\n| --- | ---: | --- | ---: | ---: |")
    for name in names or DATASETS:
        rows = load_test_rows(Corpora(Path(data_directory)), name).reset_index(drop=True)
        results = suiko.score(rows.article, rows.summary, questions=False)
        rows = rows.assign(score=[result.score for result in results]).dropna(subset="score")
        area, low, high = auc(rows.faithful, rows.score, rows.article, 0)
        flagged = (rows.score < 0.5).groupby(rows.faithful).mean()
        counts = f"{rows.faithful.sum()}, {(~rows.faithful).sum()}"
        interval = f"{area:.2f} ({low:.2f} to {high:.2f})"
        print(f"| {name} | {counts} | {interval} | {flagged[True]:.0%} | {flagged[False]:.0%} |", flush=True)
        if name == "synthetic":
            errors = rows[~rows.faithful]
            print((errors.score < 0.5).groupby(errors.kind).mean().round(2).to_dict(), file=sys.stderr)


if __name__ == "__main__":
    main()
