"""Japanese morphological analysis with MeCab."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from suiko.locking import MODEL_LOCK
from suiko.text.aligned_text import AlignedText, Span, normalize_text

if TYPE_CHECKING:
    from MeCab import Tagger

ANAPHOR_PATTERN = re.compile(r"[こそ][のれこんう]|あれ|同[様じ氏社市店紙国]|彼")
"""Demonstratives and pronouns, which need an antecedent."""
_MAX_INPUT_LENGTH = 50_000
"""MeCab returns nothing for a text of some hundreds of thousands of characters."""
_CONTENT_PARTS_OF_SPEECH = ("名詞", "動詞", "形容詞", "形状詞", "副詞")
_PUNCTUATION_PARTS_OF_SPEECH = ("補助記号", "空白")
_STOP_LEMMAS = frozenset(
    "為る 居る 有る 成る 言う 事 物 為 様 因る 出来る 行う 対する つく 就く 於く 無い 述べる 話す 語る".split()
)


class Morpheme(NamedTuple):
    """A token of MeCab with its UniDic features."""

    surface: str
    part_of_speech: str
    detail: str
    """The subcategories of `part_of_speech`, joined by hyphens."""
    lemma: str
    """Empty for a word that is not in the dictionary."""


def analyze_morphemes(sentence: str) -> list[Morpheme]:
    """Return the morphemes of `normalize_text(sentence)`."""
    return _run_mecab(normalize_text(sentence))


def find_morpheme_spans(sentence: str) -> list[tuple[Span, Morpheme]]:
    """Return each morpheme of `analyze_morphemes(sentence)` with its span in `sentence`."""
    normalized = AlignedText.from_text(sentence).normalize_nfkc()
    return [(normalized.get_span(start, end), morpheme) for start, end, morpheme in _align_morphemes(normalized.text)]


def find_token_offsets(normalized_text: str) -> Iterator[tuple[int, int]]:
    """Yield the (start, end) of each morpheme of `normalized_text`."""
    return ((start, end) for start, end, _ in _align_morphemes(normalized_text))


def tokenize_without_punctuation(sentence: str) -> list[str]:
    """Return the lowercased words of `sentence` that ROUGE counts."""
    return [
        morpheme.surface.lower()
        for morpheme in analyze_morphemes(sentence)
        if morpheme.part_of_speech not in _PUNCTUATION_PARTS_OF_SPEECH
    ]


def get_content_term(morpheme: Morpheme) -> str | None:
    """Return the lemma of a content word, which hides inflection and spelling variants, or None for any other word."""
    if morpheme.part_of_speech not in _CONTENT_PARTS_OF_SPEECH or morpheme.lemma in _STOP_LEMMAS:
        return None
    if morpheme.detail.startswith(("固有名詞", "数詞")) or not morpheme.lemma:
        return morpheme.surface.lower()
    return morpheme.lemma.lower()


@cache
def _load_tagger() -> Tagger:
    import MeCab
    import unidic_lite

    # An explicit dictionary keeps a system-wide mecabrc from changing the tokens.
    directory = unidic_lite.DICDIR.replace("\\", "/")
    node_format = r"%m\\t%f[0]\\t%F-[1,2]\\t%f[7]\\n"
    unknown_format = r"%m\\t%f[0]\\t%F-[1,2]\\t\\n"
    return MeCab.Tagger(f'-r "{directory}/mecabrc" -d "{directory}" -O "" -F {node_format} -U {unknown_format} -E ""')


def _run_mecab(normalized_text: str) -> list[Morpheme]:
    text = re.sub(r"[\s\x00]", " ", normalized_text)
    chunks = [text[start : start + _MAX_INPUT_LENGTH] for start in range(0, len(text), _MAX_INPUT_LENGTH)]
    with MODEL_LOCK:
        outputs = [_load_tagger().parse(chunk) for chunk in chunks]
    rows = (line.split("\t") for line in "".join(outputs).split("\n"))
    field_count = len(Morpheme._fields)
    return [Morpheme(*row) for row in rows if len(row) == field_count]


def _align_morphemes(normalized_text: str) -> Iterator[tuple[int, int, Morpheme]]:
    end = 0
    for morpheme in _run_mecab(normalized_text):
        start = normalized_text.index(morpheme.surface, end)
        end = start + len(morpheme.surface)
        yield start, end, morpheme
