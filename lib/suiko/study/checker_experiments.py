"""Score the test sets of notebook 05 with the fact checker and its baselines."""

import numpy as np
import pandas as pd

from suiko.data.documents import make_alternating_summaries, read_document_claims
from suiko.study.experiments import SENTENCE_SEPARATOR, answer_questions, score_claims, score_labeled_sentences
from suiko.study.run import Run
from suiko.study.stages import nli
from suiko.study.stages.checking import predict_entailment_logits
from suiko.study.stages.similarity import compare_with_articles
from suiko.text.language import Language
from suiko.training.examples.japanese import build_minimal_pairs

JAFAITHSUM_SET_NAME = "JaFaithSum sentences"
_CORPORA_BY_SET_NAME: dict[str, tuple[str, Language]] = {
    "RAGTruth": ("ragtruth", "en"),
    "SummEdits": ("summedits", "en"),
    "JHARS": ("jhars", "ja"),
    "Tokyo assembly": ("assembly", "ja"),
}
_NLI_BASELINE_SET_NAMES = ("RAGTruth", "SummEdits")
_QAGS_SUBSETS_BY_SET_NAME = {"CNN/DM": "cnndm", "XSum": "xsum"}
_DOCUMENT_SET_NAMES = {
    ("en", False): "English documents, model-written",
    ("ja", False): "Japanese documents, model-written",
    ("en", True): "Japanese on English documents, model-written",
    ("ja", True): "English on Japanese documents, model-written",
}
"""By the document's language, and whether its claims are in the other language."""


def _score_by_min_claim(run: Run, set_name: str, texts: pd.DataFrame, language: Language) -> pd.DataFrame:
    """Return `texts` with the lowest `score` and `local_overlap` of each summary's claims, or 0 if it has none."""
    claims = score_claims(run, set_name, texts, language)
    min_scores = claims.groupby("summary")[["score", "local_overlap"]].min()
    return texts.reset_index(drop=True).join(min_scores.reindex(range(len(texts)), fill_value=0))


def score_test_sets(run: Run, max_rows: int | None) -> pd.DataFrame:
    """Return set, article, faithful, score and local_overlap for each labeled summary or sentence.

    JaFaithSum and the model-written documents have a row for each sentence, with its `text` and `label`.
    """
    frames = []
    for set_name, (corpus_name, language) in _CORPORA_BY_SET_NAME.items():
        if run.has_corpus(corpus_name):
            texts = run.load_dataset(corpus_name, "test", max_rows=max_rows)[["article", "summary", "faithful"]]
            frames.append(_score_by_min_claim(run, set_name, texts, language).assign(set=set_name))

    jafaithsum = run.load_dataset("jafaithsum", max_rows=max_rows)
    frames.append(score_labeled_sentences(run, jafaithsum).assign(set=JAFAITHSUM_SET_NAME))

    for (is_cross_lingual, language), claims in read_document_claims("test").groupby(["translated", "language"]):
        set_name = _DOCUMENT_SET_NAMES[language, is_cross_lingual]
        summaries = make_alternating_summaries(claims.head(1) if run.is_demo else claims)
        sentences = score_labeled_sentences(run, summaries, set_name, language)
        frames.append(sentences.assign(set=set_name, local_overlap=np.nan))
    return pd.concat(frames, ignore_index=True)


def score_with_nli_baseline(run: Run, scored: pd.DataFrame, peer_summaries: int | None) -> pd.DataFrame:
    """Return a label-balanced subsample of each English corpus in `scored`, with a large NLI model's `nli_score`.

    `scored` is the result of `score_test_sets`. The demo uses a base-size model.
    """
    sample_size = run.get_sample_size("peer summaries", peer_summaries)
    model_name = nli.SMALL_NLI_MODEL_NAME if run.is_demo else nli.LARGE_NLI_MODEL_NAME
    subsample = scored[scored["set"].isin(_NLI_BASELINE_SET_NAMES)]
    if sample_size:
        subsample = subsample.groupby(["set", "faithful"]).head(sample_size // 2)
    subsample = subsample.assign(nli_score=np.nan)
    for set_name, texts in subsample.groupby("set", sort=False):
        text_pairs = texts[["article", "summary"]]
        scores = run.compute_cached(f"large NLI on {set_name}", nli.score_by_chunks, text_pairs, model_name)
        subsample.loc[texts.index, "nli_score"] = scores.score.to_numpy()
    return subsample


def load_minimal_pairs(run: Run, split: str, count_per_kind: int | None, stage_name: str) -> pd.DataFrame:
    """Return Wikinews sentences with one synthetic error or paraphrase each: article, summary, kind and faithful."""
    wikinews = run.load_dataset("wikinews-ja", split)
    pairs = run.compute_cached(stage_name, build_minimal_pairs, wikinews, count_per_kind, run.seed)
    return pairs.rename(columns={"claim": "summary", "supported": "faithful"})


def score_minimal_pairs(run: Run, count_per_kind: int | None) -> pd.DataFrame:
    """Return the test split's `load_minimal_pairs` with the checker's `score`."""
    pairs = load_minimal_pairs(run, "test", count_per_kind, "planting errors")
    return _score_by_min_claim(run, "planted pairs", pairs, "ja")


def score_janli(run: Run, max_rows: int | None) -> pd.DataFrame:
    """Return JaNLI's test pairs with the verifier's entailment logit as `support`."""
    janli = run.load_dataset("janli", "test", max_rows=max_rows)
    premises = (janli.evidence + "。").tolist()
    hypotheses = (janli.text + "。").tolist()
    logits = run.compute_cached("JaNLI", predict_entailment_logits, premises, hypotheses, run.resolve_model("verifier"))
    return janli.assign(support=logits.support.to_numpy(), set="JaNLI test")


def score_qags_sets(run: Run, max_rows: int | None) -> pd.DataFrame:
    """Return set, human (the annotators' score) and each metric, for the summaries that QAGS's authors had labeled."""
    frames = []
    for set_name, subset in _QAGS_SUBSETS_BY_SET_NAME.items():
        texts = run.load_dataset("qags", subset, max_rows=max_rows)
        texts = texts.assign(summary=texts.sentences.str.join(SENTENCE_SEPARATOR))
        summaries = texts.sentences.str.join("\n").tolist()
        scores = run.compute_cached(
            f"surface metrics: {set_name}", compare_with_articles, summaries, texts.article.tolist()
        )
        scores["QAGS"] = answer_questions(run, set_name, texts, "en").groupby("summary").F1.mean()
        scores["score"] = score_claims(run, set_name, texts, "en").groupby("summary").score.mean()
        scores.insert(0, "set", set_name)
        scores.insert(1, "human", texts.human.to_numpy())
        frames.append(scores)
    return pd.concat(frames)
