"""English word lists, tokenization and stemming. Raw text and lowercased, tokenized text give the same words."""

import re
from collections.abc import Iterator
from functools import lru_cache

from rouge_score_rs.tokenizers import DefaultTokenizer

NON_FINAL_ABBREVIATIONS = frozenset(
    "mr mrs ms messrs dr prof st mt ft gen sen rep gov lt col maj sgt cpl pvt capt cmdr adm rev hon "
    "supt det insp pres atty spc pfc brig fr vs v e.g i.e cf approx".split()
)
"""Titles and other abbreviations whose period does not end a sentence."""
FUNCTION_WORDS = frozenset(
    "a an the this that these those some any each every all both other another such of to in on at by for "
    "with from into onto over under about after before during since until between among against through "
    "across near around without within despite following off out up down as than and or but so if because "
    "while when where which who whom whose what how why whether although though i you he she it we they me "
    "him her us them my your his its our their himself herself itself themselves there here is are was were "
    "be been being am has have had having do does did will would can could may might must shall should ca wo "
    "not n't no 's 're 've 'll 'd 'm also just now then still very more most too only even yet already "
    "however".split()
)
_STEMMER = DefaultTokenizer(use_stemmer=True)
WORD_PATTERN = re.compile(
    r"""[^\W\d_]++(?![\d.'’])          # the common case first
      | (?:[a-z]\.){2,}                # u.s.
      | (?:mrs?|ms|dr|prof|st|gen|sen|rep|gov|lt|col|sgt|capt|rev|jr|sr)\.(?=\s)
      | n['’]t\b | \w+?(?=n['’]t\b)
      | ['’](?:s|re|ve|ll|d|m)\b
      | [od]['’]\w\w+                  # o'brien
      | \d+(?:[.,:]\d+)+\w* | \w+
      | -{2,} | \.{2,} | `` | '' | \S""",
    re.VERBOSE | re.IGNORECASE,
)
CANONICAL_PUNCTUATION = {
    **dict.fromkeys(["“", "”", "‘", "’", '"', "`", "``", "''"], "'"),
    **dict.fromkeys(["—", "–", "---"], "--"),
    **{f"’{ending}": f"'{ending}" for ending in ("s", "re", "ve", "ll", "d", "m")},
    "n’t": "n't",
}


def find_token_offsets(normalized_text: str) -> Iterator[tuple[int, int]]:
    """Yield the (start, end) of each word and punctuation mark of `normalized_text`."""
    return (match.span() for match in WORD_PATTERN.finditer(normalized_text))


@lru_cache(200_000)
def stem_word(word: str) -> str:
    """Return the stem of `word` that ROUGE counts, which is "" for punctuation."""
    return " ".join(_STEMMER.tokenize(word))
