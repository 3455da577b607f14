"""The inputs and training examples of a rewriter. Every sentence here is normalized words joined by spaces."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from suiko.rewriting.alignment import Alignment, Pairing
from suiko.text.words import find_word_spans, tokenize_words

_MAX_SOURCE_WORDS = 100


class RewriteInput(NamedTuple):
    """A source sentence to rewrite, in its context."""

    article_sentences: Sequence[str]
    source_index: int
    """The index of the source in `article_sentences`."""
    summary_prefix: Sequence[str]
    """The summary sentences that precede the one to be written."""

    @property
    def source_sentence(self) -> str:
        return self.article_sentences[self.source_index]

    @property
    def source_words(self) -> list[str]:
        return self.source_sentence.split()


class RewriteExample(NamedTuple):
    """An input and the reference summary's sentence that it should be rewritten to."""

    rewrite_input: RewriteInput
    target: str


def normalize_sentence(sentence: str, do_lower_case: bool) -> str:
    """Return the normalized words of the English `sentence`, joined by spaces."""
    words = tokenize_words(sentence)
    if do_lower_case:
        return " ".join(words)
    spans = find_word_spans(sentence)
    return " ".join(span.text if span.text.lower() == word else word for word, span in zip(words, spans, strict=True))


def generate_examples(
    articles: Iterable[str],
    summaries: Iterable[str],
    threshold: float | None,
    pairing: Pairing = "distance",
    *,
    do_lower_case: bool = True,
) -> Iterator[tuple[RewriteExample, float]]:
    """Yield each pair whose distance is at most `threshold` (any, if it is None) as an example, with that distance.

    The summary prefix is the reference's preceding sentences, as in section 4.2.
    """
    for article, summary in zip(articles, summaries, strict=True):
        alignment = Alignment(article, summary)
        sources = [normalize_sentence(sentence, do_lower_case) for sentence in alignment.sources]
        targets = [normalize_sentence(sentence, do_lower_case) for sentence in alignment.targets]
        for pair in alignment.make_pairs(pairing):
            is_short = len(alignment.source_words[pair.source_index]) <= _MAX_SOURCE_WORDS
            is_close = threshold is None or pair.distance <= threshold
            if is_short and is_close:
                rewrite_input = RewriteInput(sources, pair.source_index, targets[: pair.target_index])
                yield RewriteExample(rewrite_input, targets[pair.target_index]), pair.distance
