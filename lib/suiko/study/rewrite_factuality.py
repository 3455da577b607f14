"""The experiment of notebook 07: score each sentence of each system's summaries for factual consistency."""

from typing import Any

import pandas as pd

from suiko.study.experiments import generate_abstractive_summaries, generate_summaries, score_claims
from suiko.study.run import Run
from suiko.study.stages import nli
from suiko.study.stages.abstractive import BASELINE_MODEL_NAME

CHECKER_LABEL = "suiko score"


def generate_system_sentences(run: Run, dataset: pd.DataFrame) -> pd.DataFrame:
    """Return article, system and text for each summary sentence. The demo omits the abstractive baseline."""
    summaries_by_system: dict[str, Any] = {
        rewriter: generate_summaries(run, dataset, "best", rewriter).summary
        for rewriter in ("none", "polish", "edits", "seq2seq")
    }
    if not run.is_demo:
        summaries_by_system[BASELINE_MODEL_NAME] = generate_abstractive_summaries(run, dataset)
    summaries = pd.DataFrame(summaries_by_system).assign(article=dataset.article)
    summaries = summaries.melt("article", var_name="system", value_name="text")
    sentences = summaries.assign(text=summaries.text.str.split("\n")).explode("text")
    return sentences[sentences.text.str.contains(r"\w")]


def score_system_sentences(run: Run, sentences: pd.DataFrame) -> pd.DataFrame:
    """Return article, system, judge and score, by suiko's checker and by an independent NLI model.

    A sentence on which a judge abstains has no row for it. The demo uses a base-size NLI model.
    """
    distinct_sentences = sentences[["article", "text"]].drop_duplicates()
    distinct_sentences = distinct_sentences.sort_values("article", kind="stable", ignore_index=True)
    claims = score_claims(run, "rewrites", distinct_sentences.rename(columns={"text": "summary"}), "en")
    model_name = nli.SMALL_NLI_MODEL_NAME if run.is_demo else nli.EVALUATOR_MODEL_NAME
    nli_scores = run.compute_cached("judging", nli.score_by_evidence, distinct_sentences, model_name)
    scores_by_judge = {
        CHECKER_LABEL: claims.groupby("summary").score.min(),
        model_name.partition("/")[2]: nli_scores.score,
    }
    scored = sentences.merge(distinct_sentences.assign(**scores_by_judge))
    return scored.melt(["article", "system"], list(scores_by_judge), var_name="judge", value_name="score").dropna()
