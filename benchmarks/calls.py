"""Time the Python functions with their models loaded: python benchmarks/calls.py DATA"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import timeit

import pandas as pd

import suiko
from suiko.data.corpora import Corpora

FUNCTION_AND_ROW_COUNT_BY_NAME: dict[str, tuple[Callable[..., object], int]] = {
    "pairs": (suiko.pairs, 1000),
    "summarize": (lambda articles, _: suiko.summarize(articles), 100),
    "score": (suiko.score, 10),
}


def measure_seconds(function: Callable[..., object], dataset: pd.DataFrame) -> float:
    """Return the wall time of one call of `function` on the articles and summaries of `dataset`."""
    return timeit(partial(function, dataset.article, dataset.highlights), number=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    corpora = Corpora(parser.parse_args().data, seed=1)
    datasets = {"English": corpora.load_news("test"), "Japanese": corpora.load_livedoor("general")}

    print("| Call | First, with loading | 1 row | Rows | Seconds |\n| --- | ---: | ---: | ---: | ---: |")
    for name, (function, row_count) in FUNCTION_AND_ROW_COUNT_BY_NAME.items():
        for language, dataset in datasets.items():
            cold_seconds = measure_seconds(function, dataset[:1])
            warm_seconds = measure_seconds(function, dataset[1:2])
            batch_seconds = measure_seconds(function, dataset[2:].head(row_count))
            cells = f"{cold_seconds:.2f} | {warm_seconds:.3f} | {row_count:,} | {batch_seconds:.1f}"
            print(f"| `{name}`, {language} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
