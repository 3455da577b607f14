"""Corpus-level SARI as EASSE reports it: F1 for all three operations, on lowercased 13a tokens.

Japanese is tokenized with MeCab.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

from suiko.metrics.mixed_script import detect_main_language, tokenize_mixed_script
from suiko.text.language import Language
from suiko.text.words import tokenize_words

COMPONENT_LABELS = ("SARI add", "SARI keep", "SARI delete")
_MAX_NGRAM_ORDER = 4
_TOKENIZER_13A = Tokenizer13a()

type NgramCounts = Counter[tuple[str, ...]]


def compute_sari(
    sources: Sequence[str], predictions: Sequence[str], references: Sequence[Sequence[str]]
) -> dict[str, float]:
    """Return "SARI" and its three components, from 0 to 100."""
    statistics = [count_sari_statistics(*row) for row in zip(sources, predictions, references, strict=True)]
    return compute_sari_from_statistics(np.array(statistics))


def count_sari_statistics(source: str, prediction: str, references: Sequence[str]) -> np.ndarray:
    """Return one sentence's n-gram counts, of shape (operation, n-gram order, [correct, predicted, expected])."""
    language = detect_main_language([source, *references])
    source_tokens = _tokenize_text(source, language)
    prediction_tokens = _tokenize_text(prediction, language)
    reference_token_lists = [_tokenize_text(reference, language) for reference in references]

    statistics = []
    for order in range(1, _MAX_NGRAM_ORDER + 1):
        # The source and the prediction count once per reference, to match the references' pooled counts.
        source_ngrams = _count_ngrams([source_tokens] * len(references), order)
        predicted_operations = _split_by_operation(
            source_ngrams, _count_ngrams([prediction_tokens] * len(references), order)
        )
        expected_operations = _split_by_operation(source_ngrams, _count_ngrams(reference_token_lists, order))
        order_statistics = []
        for predicted, expected in zip(predicted_operations, expected_operations, strict=True):
            order_statistics.append([(predicted & expected).total(), predicted.total(), expected.total()])
        statistics.append(order_statistics)
    return np.array(statistics).transpose(1, 0, 2)


def compute_sari_from_statistics(statistics: np.ndarray) -> dict[str, float]:
    """Return the result of `compute_sari`, given the stacked `count_sari_statistics` of the sentences."""
    correct, predicted, expected = np.moveaxis(statistics.sum(axis=0), -1, 0)  # each (operation, n-gram order)
    f1 = 2 * correct / np.maximum(predicted + expected, 1)
    components = 100 * f1.mean(axis=1)
    return {"SARI": float(components.mean()), **dict(zip(COMPONENT_LABELS, components.tolist(), strict=True))}


def _tokenize_text(text: str, language: Language) -> list[str]:
    if language == "ja":
        return tokenize_words(text, "ja")
    return tokenize_mixed_script(text, lambda segment: _TOKENIZER_13A(segment.lower()).split())


def _count_ngrams(token_lists: list[list[str]], order: int) -> NgramCounts:
    counts: NgramCounts = Counter()
    for tokens in token_lists:
        counts.update([tuple(tokens[start : start + order]) for start in range(len(tokens) - order + 1)])
    return counts


def _split_by_operation(source: NgramCounts, output: NgramCounts) -> tuple[NgramCounts, NgramCounts, NgramCounts]:
    """Return the n-grams that `output` adds to, keeps from and deletes from `source`. An added n-gram counts once."""
    return Counter(output.keys() - source.keys()), source & output, source - output
