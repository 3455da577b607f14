"""The surface metrics that both papers compare with."""

import pandas as pd

from suiko.metrics.bertscore import compute_bertscore
from suiko.metrics.overlap import compute_bleu, compute_meteor
from suiko.metrics.rouge import compute_rouge

_BLEU_ORDERS = (1, 2, 3, 4)


def compare_with_references(summaries: list[str], references: list[str]) -> pd.DataFrame:
    """Score Japanese summaries against people's summaries."""
    scores = pd.DataFrame(compute_rouge(summaries, references, "ja"))[["ROUGE-1", "ROUGE-2"]]
    text_pairs = zip(summaries, references, strict=True)
    scores["BLEU"] = [compute_bleu(summary, reference, "ja") for summary, reference in text_pairs]
    return scores.assign(BERTScore=compute_bertscore(summaries, references, "ja")["f1"])


def compare_with_articles(summaries: list[str], articles: list[str]) -> pd.DataFrame:
    """Score English summaries against their articles, for sets that have no references."""
    scores = pd.DataFrame(compute_rouge(summaries, articles))
    text_pairs = list(zip(summaries, articles, strict=True))
    scores["METEOR"] = [compute_meteor(summary, article) for summary, article in text_pairs]
    for order in _BLEU_ORDERS:
        scores[f"BLEU-{order}"] = [
            compute_bleu(summary, article, "en", order, use_brevity_penalty=False) for summary, article in text_pairs
        ]
    return scores.assign(BERTScore=compute_bertscore(summaries, articles, "en")["f1"])
