"""The document to summarize."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import groupby

from rapidfuzz.distance import Indel
from rapidfuzz.process import extractOne

from suiko.text.document import Document
from suiko.text.language import Language
from suiko.text.sentences import Sentence, select_body_sentences

_SHORT_TURN_BYTES = 200
_MAX_LEADING_PUNCTUATION = 2
_MID_SENTENCE_SPELLING_WEIGHT = 100


class Article(Document):
    """A document whose sentences are the units that a summary can extract, as their author wrote them."""

    def __init__(self, text: str, language: Language = "en") -> None:
        super().__init__(text, language, _build_extractable_sentences(text, language))

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The usual written form of each normalized word."""
        spelling_weights: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in self.sentences:
            for word_index, (word, span) in enumerate(zip(sentence.words, sentence.word_spans, strict=True)):
                # Any word is capitalized at the start of a sentence, so that position is weak evidence.
                weight = 1 if _is_initial_word(sentence, word_index) else _MID_SENTENCE_SPELLING_WEIGHT
                spelling_weights[word][span.text] += weight
        return {word: weights.most_common(1)[0][0] for word, weights in spelling_weights.items()}

    def find_sentence_index(self, sentence: Sentence) -> int:
        """Return the index of `sentence`, or else of the most similar sentence.

        An extract from another tool may be spelled or split differently from `self.sentences`.
        """
        if sentence in self.sentences:
            return self.sentences.index(sentence)
        candidates = [candidate.words for candidate in self.sentences]
        best_match = extractOne(sentence.words, candidates, scorer=Indel.normalized_similarity)
        if best_match is None:
            return 0
        _, _, sentence_index = best_match
        return sentence_index


def _build_extractable_sentences(text: str, language: Language) -> list[Sentence]:
    sentences = []
    for _, group in groupby(select_body_sentences(text, language), key=lambda sentence: id(sentence.block)):
        block_sentences = list(group)
        first_sentence = block_sentences[0]
        block = first_sentence.block
        is_short_turn = block.kind == "turn" and len(block.text.encode(errors="replace")) < _SHORT_TURN_BYTES
        includes_speaker = first_sentence.standalone_text == first_sentence.text
        if is_short_turn and includes_speaker and len(block_sentences) > 1:
            # The sentences of a short turn depend on each other, so the turn is extracted as a unit.
            sentences.append(Sentence.from_text(block.text, language, block, is_whole_turn=True))
        else:
            sentences += [Sentence.from_text(sentence.standalone_text, language, block) for sentence in block_sentences]
    return sentences


def _is_initial_word(sentence: Sentence, word_index: int) -> bool:
    if word_index > _MAX_LEADING_PUNCTUATION:
        return False
    return not any(word.isalnum() for word in sentence.words[:word_index])
