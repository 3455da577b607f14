"""`Sentence`, and the functions that split a text into sentences.

sentencex proposes the boundaries, and `english_boundaries` and `japanese_boundaries` correct its systematic errors.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import pairwise, zip_longest

from suiko.text import english_boundaries, japanese_boundaries
from suiko.text.aligned_text import AlignedText, Span, has_content
from suiko.text.block_parser import parse_blocks
from suiko.text.blocks import CELL_BORDER, EMPTY_BLOCK, NON_CONTENT_KINDS, Block, BlockKind, split_cells
from suiko.text.language import Language
from suiko.text.line_layout import LIST_MARKER
from suiko.text.numerals import normalize_numerals
from suiko.text.words import extract_content_terms, find_word_spans, get_rouge_tokens, tokenize_words

MAX_SENTENCE_LENGTH = {"en": 700, "ja": 260}
"""In characters. With `limit_length`, a longer sentence is split into chunks."""
_CHUNK_DELIMITERS = ("、", "，", ", ", " ")
"""In order of preference."""
_MAX_SPEAKER_LABEL_LENGTH = 60


class Sentence:
    """One sentence of a block. Its words and terms are computed on first use, and it is compared by identity.

    Pass `span` and `standalone_text` where `aligned_text` has been transformed so that they no longer follow from it.
    """

    def __init__(
        self,
        aligned_text: AlignedText,
        language: Language,
        block: Block = EMPTY_BLOCK,
        *,
        column_index: int = 0,
        span: Span | None = None,
        standalone_text: str | None = None,
        is_whole_turn: bool = False,
    ) -> None:
        self.aligned_text = aligned_text
        self.text = aligned_text.text
        """On one line and without HTML. It is spelled as in the original unless it was normalized for models."""
        self.language = language
        self.block = block
        self.column_index = column_index
        """For a chunk of a long table row, the column that it starts in."""
        self.is_whole_turn = is_whole_turn
        """Whether it is a speaker's turn of several sentences that is treated as one."""
        self._span = span
        self._standalone_text = standalone_text

    @classmethod
    def from_text(
        cls, text: str, language: Language = "en", block: Block = EMPTY_BLOCK, *, is_whole_turn: bool = False
    ) -> Sentence:
        """Return `text.strip()` as one sentence, with offsets relative to itself."""
        text = text.strip()
        span = Span(0, len(text), text)
        aligned_text = AlignedText.from_text(text)
        return cls(aligned_text, language, block, span=span, standalone_text=text, is_whole_turn=is_whole_turn)

    def __repr__(self) -> str:
        return f"Sentence({self.text!r}, {self.language!r})"

    @property
    def kind(self) -> BlockKind:
        return self.block.kind

    @property
    def span(self) -> Span:
        """The span of the whole sentence in the original text."""
        if self._span is None:
            self._span = self.aligned_text.get_span()
        return self._span

    @property
    def standalone_text(self) -> str:
        """The text with the context needed to read it alone: a turn's speaker, or a table row's column titles."""
        if self._standalone_text is None:
            self._standalone_text = self._add_column_titles() if self.block.header else self._add_speaker()
        return self._standalone_text

    @cached_property
    def normalized_heading_path(self) -> tuple[str, ...]:
        """The headings above the sentence, outermost first, normalized for models."""
        return tuple(_normalize_heading(heading, self.language) for heading in self.block.heading_path)

    @cached_property
    def words(self) -> list[str]:
        """The normalized words of `text`, punctuation included."""
        return tokenize_words(self.text, self.language)

    @cached_property
    def word_spans(self) -> list[Span]:
        """The span in `text` of each of `words`."""
        return find_word_spans(self.text, self.language)

    @cached_property
    def rouge_tokens(self) -> list[str]:
        """Each of `words` as ROUGE counts it, which is "" for punctuation."""
        return get_rouge_tokens(self.words, self.language)

    @cached_property
    def alphanumeric_words(self) -> list[str]:
        """The normalized words of `standalone_text`, without punctuation."""
        return [word for word in tokenize_words(self.standalone_text, self.language) if word[0].isalnum()]

    @cached_property
    def terms(self) -> list[str]:
        """The content terms of `standalone_text`."""
        return extract_content_terms(self.standalone_text, self.language)

    @cached_property
    def speaker_word_count(self) -> int:
        """The number of leading `words` that form the speaker's label. At least one word is left over."""
        if not self.block.speaker:
            return 0
        label = re.match(rf".{{0,15}}{re.escape(self.block.speaker)}.{{0,35}}?[:：\u3000]", self.text)
        if not label:
            return 0
        word_count = sum(span.end <= label.end() for span in self.word_spans)
        return min(word_count, len(self.words) - 1)

    def get_span(self, start: int, end: int) -> Span:
        """Return the span in the original text of `text[start:end]`."""
        return self.aligned_text.get_span(start, end)

    def is_attached_to_previous(self, word_index: int) -> bool:
        """Return whether `words[word_index]` follows the previous word without a space."""
        spans = self.word_spans
        return 0 < word_index < len(spans) and spans[word_index - 1].end == spans[word_index].start

    def _add_column_titles(self) -> str:
        cells = split_cells(self.text)
        titles = self.block.header[self.column_index : self.column_index + len(cells)]
        fields = [f"{title}: {cell}" if title else cell for title, cell in zip_longest(titles, cells) if cell]
        return ", ".join(fields) + "."

    def _add_speaker(self) -> str:
        speaker = self.block.speaker
        if not speaker:
            return self.text
        is_first_in_block = self.aligned_text.starts[0] == self.block.aligned_text.starts[0]
        if is_first_in_block and speaker in self.text[:_MAX_SPEAKER_LABEL_LENGTH]:
            return self.text
        return f"{speaker}: {self.text}"


def split_sentences(text: str, language: Language, *, limit_length: bool = False) -> list[Sentence]:
    """Return the sentences of every content block. With `limit_length`, none exceeds `MAX_SENTENCE_LENGTH`."""
    is_cased = not text.islower()
    sentences: list[Sentence] = []
    for block in parse_blocks(text):
        if block.kind in NON_CONTENT_KINDS:
            continue
        for aligned_text in _split_block(block, language, is_cased=is_cased):
            chunks = _split_chunks(aligned_text, MAX_SENTENCE_LENGTH[language]) if limit_length else [aligned_text]
            sentences += _build_sentences(chunks, language, block)
    return sentences


def select_body_sentences(text: str, language: Language) -> list[Sentence]:
    """Return the length-limited sentences without headings, table headers and peripheral text, unless none is left."""
    sentences = split_sentences(text, language, limit_length=True)
    body = [sentence for sentence in sentences if sentence.kind not in ("heading", "table header")]
    main_body = [sentence for sentence in body if not sentence.block.is_peripheral]
    return main_body or body or sentences


def format_sentence_per_line(text: str, language: Language) -> str:
    """Return the sentences of `text`, separated by newlines."""
    return "\n".join(sentence.text for sentence in split_sentences(text, language))


def normalize_for_models(aligned_text: AlignedText, language: Language) -> AlignedText:
    """Return `aligned_text` in NFKC and, in Japanese, with its numerals in digits."""
    return normalize_numerals(aligned_text) if language == "ja" else aligned_text.normalize_nfkc()


def normalize_sentence_for_models(sentence: Sentence) -> Sentence:
    """Return `sentence` with `normalize_for_models` applied to its text and standalone text, and the same span."""
    language = sentence.language
    aligned_text = normalize_for_models(sentence.aligned_text, language)
    if sentence.standalone_text == sentence.text:
        standalone_text = aligned_text.text
    else:
        standalone_text = normalize_for_models(AlignedText.from_text(sentence.standalone_text), language).text
    return Sentence(
        aligned_text,
        language,
        sentence.block,
        column_index=sentence.column_index,
        span=sentence.span,
        standalone_text=standalone_text,
        is_whole_turn=sentence.is_whole_turn,
    )


@lru_cache(256)
def _normalize_heading(heading: str, language: Language) -> str:
    return normalize_for_models(AlignedText.from_text(heading), language).text.strip("*:")


def _split_block(block: Block, language: Language, *, is_cased: bool) -> Iterator[AlignedText]:
    if block.kind in ("table header", "table row"):
        boundaries = []
    elif language == "ja":
        boundaries = japanese_boundaries.find_boundaries(block.text)
    else:
        boundaries = english_boundaries.find_boundaries(block.text, is_cased=is_cased)
    for start, end in pairwise([0, *boundaries, len(block.text)]):
        aligned_text = block.aligned_text.get_stripped_slice(start, end)
        # In a list that is written on one line, each later item still has its marker.
        if start > 0 and is_cased and (marker := LIST_MARKER.match(f"{aligned_text.text} ")):
            aligned_text = aligned_text.get_stripped_slice(marker.end())
        yield aligned_text


def _split_chunks(aligned_text: AlignedText, max_length: int) -> Iterator[AlignedText]:
    start = 0
    while len(aligned_text.text) - start > max_length:
        end = _find_chunk_end(aligned_text.text, start, max_length)
        yield aligned_text.get_stripped_slice(start, end)
        start = end
    yield aligned_text.get_stripped_slice(start) if start else aligned_text


def _find_chunk_end(text: str, start: int, max_length: int) -> int:
    """Return the offset after the best delimiter in the second half of the chunk, or else `start + max_length`."""
    for delimiter in _CHUNK_DELIMITERS:
        offset = text.rfind(delimiter, start + max_length // 2, start + max_length)
        if offset >= 0:
            return offset + 1
    return start + max_length


def _build_sentences(chunks: Iterable[AlignedText], language: Language, block: Block) -> Iterator[Sentence]:
    """Yield a sentence for each chunk that has content. In a table row, count the columns that precede it."""
    column_index = 0
    for chunk_index, chunk in enumerate(chunks):
        if block.header and chunk_index > 0 and chunk.text.startswith("|"):
            column_index += 1
        if has_content(chunk.text):
            yield Sentence(chunk, language, block, column_index=column_index)
        if block.header:
            column_index += len(CELL_BORDER.findall(chunk.text.removeprefix("|")))
