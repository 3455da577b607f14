"""The experiments of notebook 04: the Japanese reader, and QAGS-Japanese on matched and swapped summaries."""

import numpy as np
import pandas as pd

from suiko.study.experiments import answer_questions
from suiko.study.run import Run
from suiko.study.stages.answering import answer_squad_questions, classify_question_outcomes
from suiko.study.stages.similarity import compare_with_references

LLM_SET_NAME = "JaFaithSum, LLM summaries"


def evaluate_reader(run: Run, questions: int | None) -> pd.DataFrame:
    """Return F1, exact match and margin, all times 100, and set, for up to `questions` of people's questions a set."""
    max_rows = run.get_sample_size("questions", questions)
    datasets = {"JaQuAD dev": run.load_dataset("jaquad", "dev", max_rows=max_rows)}
    if run.has_corpus("jsquad"):
        datasets["JSQuAD validation"] = run.load_dataset("jsquad", max_rows=max_rows)
    frames = []
    for set_name, squad in datasets.items():
        scores = run.compute_cached(f"reading {set_name}", answer_squad_questions, squad, run.resolve_model("reader"))
        frames.append((100 * scores).assign(set=set_name))
    return pd.concat(frames)


def load_faithful_summaries(run: Run, summaries: int | None) -> dict[str, pd.DataFrame]:
    """Return up to `summaries` faithful Japanese summaries of distinct articles, by set name."""
    max_rows = run.get_sample_size("summaries", summaries)
    llm_summaries = run.load_dataset("jafaithsum").query("faithful").drop_duplicates("article")
    summary_sets = {LLM_SET_NAME: llm_summaries.iloc[:max_rows]}
    if run.has_corpus("livedoor"):
        for subset in ("traffic", "general"):
            livedoor = run.load_dataset("livedoor", subset, max_rows=max_rows)
            summary_sets[f"livedoor {subset}, editors' summaries"] = livedoor.rename(columns={"highlights": "summary"})
    return summary_sets


def _swap_articles(texts: pd.DataFrame) -> pd.DataFrame:
    """Give each summary the next row's article and reference."""
    columns = [column for column in ("article", "reference") if column in texts]
    return texts.assign(**{column: np.roll(texts[column], -1) for column in columns})


def _score_summary_set(run: Run, label: str, texts: pd.DataFrame, questions: pd.DataFrame) -> pd.DataFrame:
    """Return row, metric and value. The surface metrics need a `reference`."""
    scores = pd.DataFrame({"QAGS-Japanese": questions.groupby("summary").F1.mean()}, index=range(len(texts)))
    if "reference" in texts:
        surface_scores = run.compute_cached(
            f"surface metrics: {label}", compare_with_references, texts.summary.tolist(), texts.reference.tolist()
        )
        scores = scores.join(surface_scores)
    return scores.melt(var_name="metric", ignore_index=False).reset_index(names="row")


def score_matched_and_swapped(run: Run, summary_sets: dict[str, pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the matched summaries' questions, and each metric's value on each matched and swapped summary.

    Both frames have the set name as `summaries`, and "matched" or "swapped" as `condition`.
    """
    question_frames = []
    score_frames = []
    for set_name, matched_texts in summary_sets.items():
        for condition, texts in {"matched": matched_texts, "swapped": _swap_articles(matched_texts)}.items():
            label = f"{set_name}, {condition}"
            questions = answer_questions(run, label, texts, "ja")
            scores = _score_summary_set(run, label, texts, questions)
            question_frames.append(questions.assign(summaries=set_name, condition=condition))
            score_frames.append(scores.assign(summaries=set_name, condition=condition))
    return pd.concat(question_frames).query("condition == 'matched'"), pd.concat(score_frames, ignore_index=True)


def diagnose_questions(run: Run, texts: pd.DataFrame) -> pd.DataFrame:
    """Return the role and the outcome of each question about the faithful summaries in `texts`."""
    reader_directory = run.resolve_model("reader")
    return run.compute_cached(
        "faults", classify_question_outcomes, texts.article.tolist(), texts.summary.tolist(), reader_directory
    )
