"""Features of the word overlap between a claim and its source."""

import math
from itertools import pairwise

from suiko.text.document import Document
from suiko.text.sentences import Sentence


def compute_lexical_features(claim: Sentence, source: Document) -> dict[str, float]:
    """Return three features of `claim`.

    - `local_overlap`: the largest share of its bigrams that one source sentence contains.
    - `cross_sentence_overlap`: the further share that other source sentences contain.
    - `novel_term_count`: log(1 + n) for the n terms that are missing from the source sentence that has the most.
      It is a count rather than a share, since each novel term is another possible error.
    """
    bigrams = list(pairwise(claim.alphanumeric_words))
    terms = set(claim.terms)
    related_indices = {index for term in terms for index in source.inverted_index.get(term, ())}
    matched_bigrams: set[tuple[str, str]] = set()
    max_bigram_count = 0
    max_term_count = 0
    for index in related_indices:
        shared_bigrams = [bigram for bigram in bigrams if bigram in source.sentence_bigrams[index]]
        matched_bigrams.update(shared_bigrams)
        max_bigram_count = max(max_bigram_count, len(shared_bigrams))
        max_term_count = max(max_term_count, len(terms.intersection(source.sentences[index].terms)))
    bigram_count = max(len(bigrams), 1)
    overlap = sum(bigram in matched_bigrams for bigram in bigrams) / bigram_count
    local_overlap = max_bigram_count / bigram_count
    return {
        "local_overlap": local_overlap,
        "cross_sentence_overlap": overlap - local_overlap,
        "novel_term_count": math.log1p(len(terms) - max_term_count),
    }
