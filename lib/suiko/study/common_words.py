"""Rebuild the sentence splitter's word list: python -m suiko.study.common_words DATA"""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from suiko.data.corpora import Corpora
from suiko.text.english_boundaries import COMMON_WORDS_PATH

_SENTENCE_INITIAL_WORD = re.compile(r"""[a-z]{4}[.?]["”]? ["“]?([A-Z][a-z]*)\b(?!\.)""")
_MID_SENTENCE_WORD = re.compile(r"(?<=[A-Za-z,] )([A-Za-z][a-z]*)\b(?!\.)")
_SENTENCE_INITIAL_PRIOR = 0.04
_MIN_LOWER_CASE_COUNT = 4


def find_common_words(articles: Iterable[str]) -> list[str]:
    """Return the words whose capitalized form more likely starts a sentence than a name.

    Sentence-initial counts are sparse, so they are smoothed with the word's lower-case count.
    """
    text = "\n".join(articles)
    initial_counts = Counter(word.lower() for word in _SENTENCE_INITIAL_WORD.findall(text))
    mid_sentence_counts = Counter(_MID_SENTENCE_WORD.findall(text))

    def is_common_word(word: str) -> bool:
        lower_case_count = mid_sentence_counts[word]
        smoothed_initial_count = initial_counts[word] + _SENTENCE_INITIAL_PRIOR * lower_case_count
        name_count = mid_sentence_counts[word.title()]
        return lower_case_count >= _MIN_LOWER_CASE_COUNT and smoothed_initial_count > name_count / 2

    vocabulary = {*initial_counts, *filter(str.islower, mid_sentence_counts)}
    return sorted(word for word in vocabulary if word == "i" or is_common_word(word))


def main() -> None:
    dataset = Corpora(Path(sys.argv[1])).load_news("cased-train")
    COMMON_WORDS_PATH.write_text("\n".join(find_common_words(dataset.article)) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
