"""The slow steps that several notebooks share. Each is cached, and returns a tidy frame for the notebook to analyze."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import batched
from pathlib import Path

import pandas as pd

from suiko.api import DEFAULT_STRENGTH
from suiko.data import sample
from suiko.data.corpora import SPLITS
from suiko.data.user_summaries import read_user_summaries
from suiko.factcheck.calibration import compute_claim_score, load_calibration_weights
from suiko.factcheck.checker import ENGLISH_READER_CONFIG
from suiko.models.artifacts import BUNDLED_MODELS_DIRECTORY, read_metadata
from suiko.rewriting.extractors import Extractor
from suiko.study.run import Run
from suiko.study.stages.abstractive import BASELINE_MODEL_NAME, summarize_abstractively
from suiko.study.stages.answering import answer_summary_questions
from suiko.study.stages.checking import tabulate_claim_features
from suiko.study.stages.pairing import align_articles
from suiko.study.stages.scoring import compute_summary_scores
from suiko.study.stages.summarization import Rewriter, compute_fluency, decode_pairs, summarize_articles
from suiko.summarization.salience import TAGGER_MODEL_NAMES
from suiko.summarization.summarizer import PAPER_REWRITER_MODEL_NAMES
from suiko.text.language import Language
from suiko.text.sentences import format_sentence_per_line

STRENGTHS = (0.0, 0.25, 0.5, 0.75, 1.0)
SENTENCE_SEPARATOR = "\n\n"
"""Joins a labeled summary's sentences, so that no claim spans two of them."""
# Each shard is cached separately, so an interrupted run keeps most of its work.
_SHARD_SIZE = 500
_ABSTRACTIVE_SHARD_SIZE = 50
_SAMPLE_SUMMARY_COUNT = 4
_VERIFIER_NAMES = ("english-verifier", "verifier")
_CLAIM_TAGGER_NAMES = ("english-claim-tagger", "claim-tagger")

type System = tuple[str | Extractor, str | Rewriter]
type Metric = Callable[[str, str], float]
"""Maps a summary and its reference to a number."""


def align_corpus(run: Run, splits: Sequence[str] = SPLITS) -> pd.DataFrame:
    """Return a row for each summary sentence and each pairing method, with its distance and its operation counts."""
    frames = []
    for split in splits:
        dataset = run.load_dataset("cnndm", split)
        pairs = run.compute_cached(
            f"aligning {split}", align_articles, dataset, run.language, max_process_count=os.cpu_count() or 1
        )
        frames.append(pairs.assign(split=split))
    return pd.concat(frames, ignore_index=True)


def rewrite_pairs(run: Run, dataset: pd.DataFrame, threshold: float, model: str | Path) -> pd.DataFrame:
    """Return source, target, output and distance. `model` is "rewriter", "baseline" or a model directory."""
    model_directory = run.resolve_model(model) if isinstance(model, str) else model
    stage_name = f"rewriting pairs: {model_directory.parent.name}/{model_directory.name}"
    return run.compute_cached(stage_name, decode_pairs, dataset, threshold, model_directory)


def compare_rewriters(run: Run, dataset: pd.DataFrame, threshold: float) -> pd.DataFrame:
    """Return the pairs within `threshold`, with the rewriters' outputs as `baseline` and `edit model`."""
    pairs = rewrite_pairs(run, dataset, threshold, "baseline").rename(columns={"output": "baseline"})
    pairs["edit model"] = rewrite_pairs(run, dataset, threshold, "rewriter").output
    return pairs


def _list_extraction_models(extractor: str | Extractor, rewriter: str | Rewriter, language: Language) -> list[str]:
    """Return the names of the models that a system needs, apart from the paper's rewriters."""
    model_names = []
    if extractor in ("best", "matchsum") or rewriter == "polish":
        model_names.append(TAGGER_MODEL_NAMES[language])
        if language == "en":
            model_names.append("parser")
    if extractor == "matchsum":
        model_names.append("matchsum")
    return model_names


def _get_component_name(component: str | Extractor | Rewriter) -> str:
    return getattr(component, "__name__", str(component))


def generate_summaries(
    run: Run,
    dataset: pd.DataFrame,
    extractor: str | Extractor,
    rewriter: str | Rewriter = "none",
    strength: float = DEFAULT_STRENGTH,
    *,
    language: Language | None = None,
    rewriter_directory: Path | None = None,
    num_beams: int | None = None,
) -> pd.DataFrame:
    """Return a row for each article: id, extract, summary, reference, length, ROUGE, extractor and rewriter.

    `rewriter_directory` and `num_beams` apply to the paper's rewriters. The results of a callable `extractor` or
    `rewriter` are never cached, since the cache key cannot detect a change in its code.
    """
    language = language or run.language
    extractor_name = _get_component_name(extractor)
    rewriter_name = _get_component_name(rewriter)
    system_name = f"{extractor_name} + {rewriter_name}"
    if rewriter_directory:
        system_name += f" + {'beam-search' if num_beams else rewriter_directory.parent.name}"

    model_directories = run.resolve_models(*_list_extraction_models(extractor, rewriter, language))
    if isinstance(rewriter, str) and rewriter in PAPER_REWRITER_MODEL_NAMES:
        model_name = PAPER_REWRITER_MODEL_NAMES[rewriter]
        model_directories |= {model_name: rewriter_directory or run.resolve_model(model_name)}
    if extractor == "matchsum" and rewriter != "none":
        # MatchSum takes as long as the rewriting, so all rewriters share its cached extracts.
        extracts = generate_summaries(run, dataset, extractor, language=language).extract
        dataset = dataset.assign(extract=extracts.to_numpy())

    frames = []
    for start in range(0, len(dataset), _SHARD_SIZE):
        shard = dataset.iloc[start : start + _SHARD_SIZE]
        inputs = (shard, extractor, rewriter, strength, language, model_directories, num_beams)
        if callable(extractor) or callable(rewriter):
            frames.append(summarize_articles(*inputs))
        else:
            stage_name = f"{system_name} at {strength}, {len(dataset):,} rows, from {start}"
            frames.append(run.compute_cached(stage_name, summarize_articles, *inputs))
    return pd.concat(frames, ignore_index=True).assign(extractor=extractor_name, rewriter=rewriter_name)


def list_paper_systems(run: Run) -> list[System]:
    """Return the systems of the rewriting paper's Table 2 that support the corpus's language."""
    if run.language != "en":
        return [("lead3", "none")]
    return [(extractor, rewriter) for extractor in ("lead3", "matchsum") for rewriter in ("none", "seq2seq", "edits")]


def evaluate_systems(
    run: Run,
    dataset: pd.DataFrame,
    systems: Iterable[System],
    metrics: Mapping[str, Metric],
    *,
    language: Language | None = None,
) -> pd.DataFrame:
    """Return `generate_summaries` of each system, with the row index as `article` and a column for each metric."""
    results = pd.concat(
        generate_summaries(run, dataset, extractor, rewriter, language=language) for extractor, rewriter in systems
    )
    for metric_name, compute_metric in metrics.items():
        results[metric_name] = list(map(compute_metric, results.summary, results.reference, strict=True))
    return results.rename_axis("article").reset_index()


def sweep_strengths(run: Run, dataset: pd.DataFrame) -> pd.DataFrame:
    """Return the default system's summaries at each of `STRENGTHS`, with a `strength` column."""
    return pd.concat(
        generate_summaries(run, dataset, "best", "polish", strength).assign(strength=strength) for strength in STRENGTHS
    )


def measure_fluency(run: Run, summaries: pd.DataFrame) -> pd.DataFrame:
    """Return `summaries` with a language model's `loss` per token on each `summary`."""
    fluency = run.compute_cached("fluency", compute_fluency, summaries.summary.tolist())
    return summaries.assign(loss=fluency.loss.to_numpy())


def generate_abstractive_summaries(run: Run, dataset: pd.DataFrame) -> list[str]:
    """Return the abstractive baseline's summaries, with one sentence per line."""
    summaries: list[str] = []
    for shard_index, articles in enumerate(batched(dataset.article, _ABSTRACTIVE_SHARD_SIZE, strict=False)):
        stage_name = f"{BASELINE_MODEL_NAME}, piece {shard_index}"
        summaries.extend(run.compute_cached(stage_name, summarize_abstractively, list(articles)).summary)
    return [format_sentence_per_line(summary, "en") for summary in summaries]


def answer_questions(run: Run, set_name: str, texts: pd.DataFrame, language: Language) -> pd.DataFrame:
    """Run QAGS on each row's `article` and `summary`. Return summary (the row index), question, role and F1."""
    reader_source = run.resolve_model("reader") if language == "ja" else ENGLISH_READER_CONFIG
    text_pairs = texts[["article", "summary"]]
    return run.compute_cached(f"QAGS: {set_name}", answer_summary_questions, text_pairs, reader_source, language)


def score_claims(run: Run, set_name: str, texts: pd.DataFrame, language: Language) -> pd.DataFrame:
    """Return a row for each claim of each row's `summary`, with its features and its calibrated `score`."""
    model_names = ("verifier", "claim-tagger") if language == "ja" else (*_VERIFIER_NAMES, *_CLAIM_TAGGER_NAMES)
    model_directories = run.resolve_models(*model_names)
    claims = run.compute_cached(
        f"checking {set_name}", tabulate_claim_features, texts[["article", "summary"]], language, model_directories
    )
    weights = {
        (name, is_cross_lingual): load_calibration_weights(model_directories[name], is_cross_lingual=is_cross_lingual)
        for name, is_cross_lingual in set(zip(claims.part, claims.translated, strict=True))
    }
    scores = [compute_claim_score(row, weights[row["part"], row["translated"]]) for row in claims.to_dict("records")]
    return claims.assign(score=scores)


def score_labeled_sentences(
    run: Run, corpus: pd.DataFrame, set_name: str = "JaFaithSum", language: Language = "ja"
) -> pd.DataFrame:
    """Return the sentences that have a resolved label, each with the lowest score of its claims within its summary."""
    texts = corpus.assign(summary=corpus.sentences.str.join(SENTENCE_SEPARATOR)).reset_index(drop=True)
    sentences = texts[["article", "sentences", "labels"]].explode(["sentences", "labels"])
    sentences = sentences.rename(columns={"sentences": "text", "labels": "label"}).rename_axis("summary").reset_index()
    lengths = sentences.text.str.len() + len(SENTENCE_SEPARATOR)
    sentences["start"] = lengths.groupby(sentences.summary).cumsum() - lengths

    # A claim belongs to the last sentence that starts at or before it.
    claims = score_claims(run, set_name, texts, language)[["summary", "start", "score", "local_overlap"]]
    sentence_starts = sentences[["summary", "start"]].astype(int).reset_index(names="sentence_index")
    claims = pd.merge_asof(claims.sort_values("start"), sentence_starts.sort_values("start"), on="start", by="summary")
    min_scores = claims.groupby("sentence_index")[["score", "local_overlap"]].min()
    sentences = sentences.join(min_scores.reindex(sentences.index, fill_value=1.0))
    return sentences.assign(faithful=sentences.label == "faithful").query("label != 'unresolved'")


def score_summaries(run: Run, texts: pd.DataFrame) -> pd.DataFrame:
    """Return `texts`, sorted by article, with the score, qags and coverage of each row."""
    texts = texts.sort_values("article", kind="stable", ignore_index=True)
    model_directories = run.resolve_models("reader", *_VERIFIER_NAMES, *_CLAIM_TAGGER_NAMES)
    # A verifier without a calibration falls back to the bundled one.
    calibrations = [
        read_metadata(directory).get("calibration")
        for name in _VERIFIER_NAMES
        for directory in (model_directories[name], BUNDLED_MODELS_DIRECTORY / name)
    ]
    scores = run.compute_cached(
        "scoring",
        compute_summary_scores,
        texts.article.tolist(),
        texts.summary.tolist(),
        model_directories,
        calibrations,
    )
    return texts.join(scores)


def score_user_summaries(run: Run, file: str | None) -> pd.DataFrame:
    """Return `score_summaries` of the table `file`, or of a few rows of the embedded sample if it is None."""
    if file:
        texts = read_user_summaries(file)
    else:
        texts = sample.load_labeled_summaries("japanese").head(_SAMPLE_SUMMARY_COUNT)
        texts = texts.assign(label=texts.faithful.astype(float))
    return score_summaries(run, texts[["article", "summary", "system", "label"]])
