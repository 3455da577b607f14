"""Find the named entities of a claim that its source does not mention."""

import re

from suiko.text import english
from suiko.text.aligned_text import Span, normalize_text
from suiko.text.japanese import Morpheme, find_morpheme_spans
from suiko.text.sentences import Sentence
from suiko.text.words import find_word_spans

_LOCATION_ALIAS_GROUPS = (
    "アメリカ/米 イギリス/英 フランス/仏 ドイツ/独 ロシア/露 イタリア/伊 オーストラリア/豪 インド/印 韓国/韓 "
    "日本/国内/日米/日中/日韓 中国/米中/日中 ヨーロッパ/欧/eu 北朝鮮/米朝/日朝 東京/都内 "
    "america/american/u.s/us/usa/states britain/british/uk/u.k/kingdom"
).split()
_LOCATION_ALIASES = {name: group.split("/") for group in _LOCATION_ALIAS_GROUPS for name in group.split("/")}
_B_KANA_BY_V_KANA = {"ヴァ": "バ", "ヴィ": "ビ", "ヴ": "ブ", "ヴェ": "ベ", "ヴォ": "ボ"}
_KATAKANA_WORD_PATTERN = re.compile(r"[ァ-ヶー]{3,}")
_DEMONYM_SUFFIX_PATTERN = re.compile(r"(?<=\w{3})(?:i?ans?|ese|ish|s|[aeyi]|ia)$")
"""Without it, "Syria" and "Syrian" have one stem."""
_ERA_NAMES = ("令和", "平成", "昭和")
_ENGLISH_NON_NAMES = english.FUNCTION_WORDS | english.NON_FINAL_ABBREVIATIONS
_MAX_CAPITALIZED_SHARE = 0.8
"""A sentence with more capitalized words is a headline in title case."""


class SourceVocabulary:
    """The normalized words of one source."""

    def __init__(self, text: str) -> None:
        self._text = _normalize_spelling(normalize_text(text))
        words = re.findall(r"[a-zà-ɏ]+(?:\.[a-z]\b)*", self._text)
        self._latin_words = {*words, *map(_strip_demonym_suffix, words)}

    def find_unsupported_entities(self, claim: Sentence) -> list[Span]:
        """Return the spans of the names in `claim` that the source does not contain in any known spelling."""
        names = _find_japanese_names(claim.text) if claim.language == "ja" else _find_english_names(claim.text)
        return [claim.get_span(name.start, name.end) for name in names if not self._contains_name(name.text)]

    def _contains_name(self, name: str) -> bool:
        name = _normalize_spelling(name).rstrip(".")
        aliases = _LOCATION_ALIASES.get(name) or _LOCATION_ALIASES.get(name.rstrip("国州"), [])
        spellings = [name, *aliases]
        if re.fullmatch(r"[a-zà-ɏ.]+", name):
            return not self._latin_words.isdisjoint([*spellings, _strip_demonym_suffix(name)])
        return any(spelling in self._text for spelling in spellings)


def _normalize_spelling(text: str) -> str:
    """Lowercase `text`, and unify transliterations such as ヴェトナム and ベトナム."""
    return re.sub("ヴ[ァィェォ]?", lambda match: _B_KANA_BY_V_KANA[match[0]], text.lower())


def _strip_demonym_suffix(word: str) -> str:
    return _DEMONYM_SUFFIX_PATTERN.sub("", word)


def _find_japanese_names(text: str) -> list[Span]:
    return [span for span, morpheme in find_morpheme_spans(text) if _is_japanese_name(morpheme)]


def _is_japanese_name(morpheme: Morpheme) -> bool:
    if morpheme.detail.startswith("固有名詞") and not morpheme.surface.startswith(_ERA_NAMES):
        return True
    # An out-of-vocabulary katakana word is nearly always a foreign name.
    return not morpheme.lemma and bool(_KATAKANA_WORD_PATTERN.fullmatch(morpheme.surface))


def _find_english_names(text: str) -> list[Span]:
    """Return the capitalized words of `text` that do not start a sentence or a quotation."""
    words = [word for word in find_word_spans(text) if word.text[0].isalpha()]
    if sum(word.text[0].isupper() for word in words) > _MAX_CAPITALIZED_SHARE * len(words):
        return []
    names = []
    for word in words[1:]:
        is_capitalized = word.text.istitle() and word.text.isalpha()
        if not is_capitalized or word.text.lower() in _ENGLISH_NON_NAMES:
            continue
        previous_character = text[: word.start].rstrip()[-1]
        if previous_character not in "\"'“‘:":
            names.append(word)
    return names
