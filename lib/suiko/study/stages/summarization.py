"""Run a rewriter over sentence pairs, and any extractor and rewriter over articles."""

from collections.abc import Callable, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import pandas as pd

from suiko.metrics.fluency import compute_loss_per_token
from suiko.metrics.rouge import compute_rouge
from suiko.models.artifacts import ModelDirectories
from suiko.results import Summary
from suiko.rewriting.edit_scripts import apply_edit_script
from suiko.rewriting.examples import generate_examples
from suiko.rewriting.extractors import Extractor, extract_oracle
from suiko.rewriting.generation import generate_edits
from suiko.study.stages.progress import track_progress
from suiko.summarization.article import Article
from suiko.summarization.paper_rewriters import load_rewriter
from suiko.summarization.rouge_tokens import count_rouge_tokens
from suiko.summarization.summarizer import Summarizer
from suiko.text.language import Language
from suiko.text.sentences import Sentence

_ARTICLE_BATCH_SIZE = 128
_PAIR_BATCH_SIZE = 512

type Rewriter = Callable[[list[str], str], Sequence[str]]
"""Maps an extract's sentences and their article to the summary's sentences."""


def decode_pairs(dataset: pd.DataFrame, threshold: float, model_directory: Path) -> pd.DataFrame:
    """Greedily rewrite the source of each pair within `threshold`, given the reference's earlier sentences."""
    model = load_rewriter(model_directory)
    pairs = [
        (example, distance)
        for example, distance in generate_examples(dataset.article, dataset.highlights, threshold)
        if model.can_rewrite(" ".join(example.rewrite_input.source_words))
    ]
    rows = []
    for batch in track_progress(batched(pairs, _PAIR_BATCH_SIZE, strict=False), model_directory.name):
        edit_scripts = generate_edits(model, [example.rewrite_input for example, _ in batch])
        for (example, distance), edits in zip(batch, edit_scripts, strict=True):
            source_words = example.rewrite_input.source_words
            output_words = apply_edit_script(source_words, edits)
            rows.append((" ".join(source_words), example.target, " ".join(output_words), distance))
    return pd.DataFrame(rows, columns=["source", "target", "output", "distance"])


def _get_precomputed_extract(row: dict[str, str], extractor: str | Extractor, language: Language) -> list[str]:
    """Return the extract that replaces `extractor`, or an empty list if the summarizer must run it."""
    if extractor == "oracle":
        sentences = [sentence.text for sentence in Article(row["article"], language).sentences]
        return [sentences[index] for index in extract_oracle(sentences, row["highlights"])]
    return row["extract"].split("\n") if row.get("extract") else []


def _make_summary_row(
    row: dict[str, str], result: Summary, rewriter: str | Rewriter, language: Language
) -> dict[str, Any]:
    output = rewriter(result.extract, row["article"]) if callable(rewriter) else result.summary
    summary = output if isinstance(output, str) else "\n".join(output)
    lines = summary.split("\n")
    return {
        "id": row["id"],
        "extract": "\n".join(result.extract),
        "summary": summary,
        "reference": row["highlights"],
        "words": sum(count_rouge_tokens(Sentence.from_text(line, language).rouge_tokens) for line in lines),
        "characters": sum(map(len, lines)),
        "added": sum(edit.op == "ADD" for edits in result.edits for edit in edits),
    }


def summarize_articles(
    dataset: pd.DataFrame,
    extractor: str | Extractor,
    rewriter: str | Rewriter,
    strength: float,
    language: Language,
    model_directories: ModelDirectories,
    num_beams: int | None = None,
) -> pd.DataFrame:
    """Return each article's summary, its length and its ROUGE in percent.

    `extractor` may also be "oracle". If `dataset` has an `extract` column, it replaces the extractor.
    """
    builtin_rewriter = "none" if callable(rewriter) else rewriter
    summarizer = Summarizer(extractor, builtin_rewriter, strength, None, model_directories, num_beams=num_beams)
    rows = []
    for batch in track_progress(batched(dataset.to_dict("records"), _ARTICLE_BATCH_SIZE, strict=False), "summarising"):
        requests = [(row["article"], _get_precomputed_extract(row, extractor, language), language) for row in batch]
        for row, result in zip(batch, summarizer(requests), strict=True):
            rows.append(_make_summary_row(row, result, rewriter, language))
    summaries = pd.DataFrame(rows)
    rouge_scores = compute_rouge(summaries.summary.tolist(), summaries.reference.tolist(), language)
    return summaries.join(100 * pd.DataFrame(rouge_scores))


def compute_fluency(texts: list[str]) -> pd.DataFrame:
    """Return a language model's `loss` per token on each text."""
    return pd.DataFrame({"loss": compute_loss_per_token(texts)})
