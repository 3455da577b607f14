"""Sentence-level BLEU and METEOR, from 0 to 1."""

from types import SimpleNamespace

from sacrebleu.metrics import BLEU

from suiko.text.language import Language
from suiko.text.words import tokenize_words


def compute_bleu(
    prediction: str, reference: str, language: Language, max_order: int = 4, *, use_brevity_penalty: bool = True
) -> float:
    """Return BLEU up to `max_order`-grams. Against a whole article, the brevity penalty would dominate the score."""
    tokenized_prediction = " ".join(tokenize_words(prediction, language))
    tokenized_reference = " ".join(tokenize_words(reference, language))
    metric = BLEU(tokenize="none", max_ngram_order=max_order, effective_order=True, force=True)
    result = metric.sentence_score(tokenized_prediction, [tokenized_reference])
    if not use_brevity_penalty:
        # Recompute with equal lengths. Dividing by the penalty fails when it underflows to 0.
        result = BLEU.compute_bleu(
            result.counts,
            result.totals,
            sys_len=result.sys_len,
            ref_len=result.sys_len,
            smooth_method="exp",
            effective_order=True,
            max_ngram_order=max_order,
        )
    return result.score / 100


def compute_meteor(prediction: str, reference: str) -> float:
    """Return English METEOR with exact and stem matches only, since synonym matches require a WordNet download."""
    from nltk.translate.meteor_score import single_meteor_score

    empty_wordnet = SimpleNamespace(synsets=lambda word: [])
    return single_meteor_score(tokenize_words(reference, "en"), tokenize_words(prediction, "en"), wordnet=empty_wordnet)
