"""Operations on ROUGE tokens: one per word, with "" in the position of each punctuation mark."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

type Bigram = tuple[str, str]


def count_rouge_tokens(rouge_tokens: Iterable[str]) -> int:
    """Return the length that ROUGE measures, which excludes punctuation."""
    return sum(map(bool, rouge_tokens))


def get_bigrams(rouge_tokens: Sequence[str]) -> list[Bigram | None]:
    """Return the ROUGE-2 bigram that starts at each token, or None for punctuation and for the last word."""
    bigrams: list[Bigram | None] = [None] * len(rouge_tokens)
    word_indices = [index for index, token in enumerate(rouge_tokens) if token]
    for index, next_index in pairwise(word_indices):
        bigrams[index] = (rouge_tokens[index], rouge_tokens[next_index])
    return bigrams
