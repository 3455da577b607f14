"""Measure commands' wall time and peak memory, including startup: python benchmarks/commands.py DATA [FILTER]"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from suiko.data.corpora import Corpora

ROW_COUNTS_BY_COMMAND_AND_LANGUAGE = {
    ("pairs", "English"): (1, 100_000),
    ("pairs", "Japanese"): (1000,),
    ("summarize", "English"): (1, 500),
    ("summarize", "Japanese"): (1, 1000),
    ("score", "English"): (1, 50),
    ("score", "Japanese"): (1, 50),
    ("score --no-questions", "English"): (1, 50, 500),
    ("score --no-questions", "Japanese"): (1, 50, 500),
}
LONG_ARTICLE_LENGTH = 200_000
MAXRSS_UNITS_PER_GIGABYTE = 2**30 if sys.platform == "darwin" else 2**20

# A child process inherits its parent's peak memory, so a small intermediate process starts the command.
PEAK_MEMORY_SCRIPT = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def measure_command(label: str, *python_arguments: str) -> None:
    """Run Python with `python_arguments`, and print a table row with its seconds and peak gigabytes."""
    command = [sys.executable, "-c", PEAK_MEMORY_SCRIPT, sys.executable, *python_arguments]
    start_time = time.perf_counter()
    max_rss = int(subprocess.check_output(command, env=os.environ | {"TQDM_DISABLE": "1"}))
    seconds = time.perf_counter() - start_time
    print(f"| {label} | {seconds:.2f} | {max_rss / MAXRSS_UNITS_PER_GIGABYTE:.2f} |", flush=True)


def generate_cases(corpora: Corpora) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Yield each case's command, description and input rows."""
    datasets = {"English": corpora.load_news("test"), "Japanese": corpora.load_livedoor("general")}
    for (command, language), row_counts in ROW_COUNTS_BY_COMMAND_AND_LANGUAGE.items():
        dataset = datasets[language].rename(columns={"highlights": "summary"})
        for row_count in row_counts:
            unit = "row" if row_count == 1 else "rows"
            rows = dataset.sample(row_count, replace=row_count > len(dataset), random_state=0)
            yield command, f"{language}, {row_count:,} {unit}", rows
        if command != "pairs":
            long_article = " ".join(dataset.article)[:LONG_ARTICLE_LENGTH]
            rows = dataset.head(1).assign(article=long_article)
            yield command, f"{language}, {LONG_ARTICLE_LENGTH:,} characters", rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("filter", nargs="?", default="", help="run only the cases whose label contains this text")
    options = parser.parse_args()

    print("| Command | Seconds | Peak GB |\n| --- | ---: | ---: |")
    measure_command("`import suiko`", "-c", "import suiko")
    measure_command("`suiko --help`", "-m", "suiko", "--help")
    with tempfile.TemporaryDirectory() as directory:
        input_path = Path(directory, "input.jsonl")
        for command, description, rows in generate_cases(Corpora(options.data, seed=1)):
            label = f"`{command}`, {description}"
            if options.filter in label:
                rows.to_json(input_path, orient="records", lines=True)
                measure_command(label, "-m", "suiko", *command.split(), str(input_path))


if __name__ == "__main__":
    main()
