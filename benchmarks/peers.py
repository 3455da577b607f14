"""Compare suiko's throughput with baselines', on the same cores: python benchmarks/peers.py DATA [NAME...]

suiko is timed as a whole command. The baseline models are too slow for as many rows, so they run on the first
--peer-rows rows, and their import time is excluded.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import batched, chain
from pathlib import Path
from typing import Any

import pandas as pd
from rouge_score.rouge_scorer import RougeScorer

import suiko
from suiko.data.corpora import Corpora
from suiko.factcheck.checker import ENGLISH_READER_CONFIG
from suiko.metrics.rouge import compute_rouge
from suiko.models.artifacts import BUNDLED_MODELS_DIRECTORY
from suiko.models.device import get_dtype
from suiko.models.serialization import get_cached_model
from suiko.qags.metric import compute_expected_answers, generate_questions
from suiko.qags.reader import ExtractiveQAModel, QAExample
from suiko.study.stages.abstractive import AbstractiveSummarizer
from suiko.study.stages.answering import answer_summary_questions
from suiko.study.stages.nli import LARGE_NLI_MODEL_NAME, score_by_chunks
from suiko.text.document import Document
from suiko.text.language import Language
from suiko.text.sentences import format_sentence_per_line, split_sentences

PAIRS_ROW_COUNT = 200
SUMMARIZE_ROW_COUNT = 400
BASELINE_BATCH_SIZE = 4


def measure_throughput[Result](function: Callable[[], Result], row_count: int) -> tuple[float, Result]:
    """Call `function`, which processes `row_count` rows. Return the rows per second and its result."""
    start_time = time.perf_counter()
    result = function()
    return row_count / (time.perf_counter() - start_time), result


def measure_command(rows: pd.DataFrame, command_name: str, *options: str) -> tuple[float, list[dict[str, Any]]]:
    """Run a suiko command on `rows`. Return the rows per second and the output rows."""
    run_command = partial(
        subprocess.check_output,
        [sys.executable, "-m", "suiko", command_name, "-", *options],
        input=rows.to_json(orient="records", lines=True).encode(),
        env=os.environ | {"TQDM_DISABLE": "1"},
    )
    rate, output = measure_throughput(run_command, len(rows))
    return rate, [json.loads(line) for line in output.splitlines()]


def print_comparison(label: str, rate: float, baseline_rate: float, note: str = "") -> None:
    """Print both rates, in rows per second, and their ratio."""
    speedup = rate / baseline_rate
    print(f"{label}: {rate:.3g} a second against {baseline_rate:.3g}, {speedup:.1f} times. {note}", flush=True)


def benchmark_pairs(corpora: Corpora, baseline_row_count: int) -> None:
    """Compare `suiko.pairs` with alignment by ROUGE-L recall. Both process all the rows."""
    dataset = corpora.load_news("test").head(PAIRS_ROW_COUNT)
    sentence_lists = []
    for article, summary in zip(dataset.article, dataset.highlights, strict=True):
        sources = [sentence.text for sentence in split_sentences(article, "en")]
        targets = [sentence.text for sentence in split_sentences(summary, "en")]
        sentence_lists.append((sources, targets))

    def align_by_rouge(scorer: RougeScorer) -> list[str]:
        best_sources = []
        for sources, targets in sentence_lists:
            for target in targets:
                recalls = [scorer.score(target, source)["rougeL"].recall for source in sources]
                best_sources.append(sources[recalls.index(max(recalls))])
        return best_sources

    suiko.pairs(dataset.article[0], dataset.highlights[0])  # warm-up
    rate, _ = measure_throughput(partial(suiko.pairs, dataset.article, dataset.highlights), PAIRS_ROW_COUNT)
    for use_stemmer in (True, False):
        scorer = RougeScorer(["rougeL"], use_stemmer=use_stemmer)
        baseline_rate, _ = measure_throughput(partial(align_by_rouge, scorer), PAIRS_ROW_COUNT)
        label = f"pairs against rouge-score, {use_stemmer=}"
        print_comparison(label, rate, baseline_rate, "The baseline's time excludes sentence splitting")


def benchmark_summarize(corpora: Corpora, baseline_row_count: int) -> None:
    """Compare `suiko summarize` with bart-large-cnn."""
    english_dataset = corpora.load_news("cased-test").head(SUMMARIZE_ROW_COUNT)
    japanese_dataset = corpora.load_livedoor("general").head(SUMMARIZE_ROW_COUNT)
    baseline_dataset = english_dataset.head(baseline_row_count)
    baseline = AbstractiveSummarizer(get_dtype())

    def generate_baseline_summaries() -> list[str]:
        summaries = []
        for articles in batched(baseline_dataset.article, BASELINE_BATCH_SIZE, strict=False):
            summaries += [format_sentence_per_line(summary, "en") for summary in baseline(list(articles))]
        return summaries

    def compute_mean_rouge(summaries: list[str]) -> list[float]:
        scores = pd.DataFrame(compute_rouge(summaries, baseline_dataset.highlights.tolist()))
        return (100 * scores.mean()).round(1).tolist()

    english_rate, output_rows = measure_command(english_dataset[["article"]], "summarize")
    japanese_rate, _ = measure_command(japanese_dataset[["article"]], "summarize")
    baseline_rate, baseline_summaries = measure_throughput(generate_baseline_summaries, baseline_row_count)
    rouge = compute_mean_rouge([row["summary"] for row in output_rows[:baseline_row_count]])
    note = f"ROUGE on {baseline_row_count} rows: {rouge} against {compute_mean_rouge(baseline_summaries)}"
    print_comparison("summarize against bart-large-cnn", english_rate, baseline_rate, note)
    print_comparison("Japanese summarize against that same rate", japanese_rate, baseline_rate)


def benchmark_score(corpora: Corpora, baseline_row_count: int) -> None:
    """Compare `suiko score --no-questions` with a large NLI model. Notebook 05 compares their accuracy."""
    rows = corpora.load_labeled_summaries("ragtruth", "test")[["article", "summary"]]
    rate, _ = measure_command(rows, "score", "--no-questions")
    run_baseline = partial(score_by_chunks, rows.head(baseline_row_count), LARGE_NLI_MODEL_NAME)
    baseline_rate, _ = measure_throughput(run_baseline, baseline_row_count)
    print_comparison(f"score --no-questions on {len(rows)} summaries against a large NLI model", rate, baseline_rate)


def answer_without_batching(rows: pd.DataFrame, reader: ExtractiveQAModel, language: Language) -> None:
    """Answer each summary's questions one at a time, on the whole article."""
    for article, summary in rows.to_numpy():
        questions_by_sentence = generate_questions(Document(summary, language).sentences)
        for generated_question in chain.from_iterable(questions_by_sentence):
            (expected_answer,) = compute_expected_answers(reader, [generated_question])
            if expected_answer:
                reader.predict_answers([QAExample(generated_question.question.text, article)])


def benchmark_qags(corpora: Corpora, baseline_row_count: int) -> None:
    """Compare QAGS with `answer_without_batching`, using the same questions and reader."""
    datasets: dict[Language, pd.DataFrame] = {
        "en": corpora.load_news("cased-test"),
        "ja": corpora.load_livedoor("general"),
    }
    for language, dataset in datasets.items():
        rows = dataset.rename(columns={"highlights": "summary"})[["article", "summary"]].head(baseline_row_count)
        reader_source = BUNDLED_MODELS_DIRECTORY / "reader" if language == "ja" else ENGLISH_READER_CONFIG
        answer_summary_questions(rows.head(1), reader_source, language)  # warm-up
        reader = get_cached_model(ExtractiveQAModel, reader_source)
        rate, _ = measure_throughput(partial(answer_summary_questions, rows, reader_source, language), len(rows))
        baseline_rate, _ = measure_throughput(partial(answer_without_batching, rows, reader, language), len(rows))
        print_comparison(f"QAGS against the unbatched loop, {language}", rate, baseline_rate)


BENCHMARKS = {
    "pairs": benchmark_pairs,
    "summarize": benchmark_summarize,
    "score": benchmark_score,
    "qags": benchmark_qags,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=list(BENCHMARKS))
    parser.add_argument("--peer-rows", type=int, default=8)
    options = parser.parse_args()
    for name in options.names:
        BENCHMARKS[name](Corpora(options.data, seed=1), options.peer_rows)


if __name__ == "__main__":
    main()
