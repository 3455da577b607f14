"""Generate the claim tagger's examples: corpus sentences inside the productions of a model-written grammar."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from suiko.factcheck.claim_tagger import ClaimLabel, TaggedSentence
from suiko.text import japanese
from suiko.text.aligned_text import normalize_text
from suiko.text.english import FUNCTION_WORDS
from suiko.text.language import Language
from suiko.training.synthetic.casing import capitalize_first_letter

_GRAMMAR_DIRECTORY = Path(__file__).with_name("grammars")
_START_WEIGHTS = {"sentence": 22, "assertion": 22, "remark": 16, "label": 9, "framed": 18, "remark_of_absence": 13}
_RULE_HEADER = re.compile(r"\[(?P<symbol>\w+)(?:: (?P<label>\w+))?\]")
_INNERMOST_CHOICE = re.compile(r"\{([^{}]*)\}")
_SYMBOL = re.compile(r"<(\w+)>")
_CLAIM_SYMBOLS = ("sentence", "clause", "continuative", "phrase")
_LABEL_TEMPLATES = ("<label>", "<label>", "<label>", "<label>:", "【<label>】", "<label>.")
_MAX_WORD_COUNTS = {"phrase": 6, "words": 3}
# Cumulative probabilities of each casing. Upper case and title case apply only to text that resembles a heading.
_LOWER_CASE_THRESHOLD = 0.05
_UPPER_CASE_THRESHOLD = 0.09
_TITLE_CASE_THRESHOLD = 0.4
_MAX_HEADING_WORD_COUNT = 6


class Grammar:
    """A seeded generator over `grammars/LANGUAGE.txt`, which describes its own format."""

    def __init__(self, language: Language, sentences: Sequence[str], seed: int) -> None:
        """`sentences` are corpus sentences that contain no metadiscourse."""
        self.language = language
        self.sentences = sentences
        self.random = Random(seed)
        self.productions: dict[str, list[str]] = {}
        self.labels = dict.fromkeys(_CLAIM_SYMBOLS, ClaimLabel.CLAIM)
        for line in (_GRAMMAR_DIRECTORY / f"{language}.txt").read_text("utf-8").splitlines():
            if header := _RULE_HEADER.fullmatch(line):
                symbol = header["symbol"]
                self.productions[symbol] = []
                if header["label"]:
                    self.labels[symbol] = ClaimLabel[header["label"].upper()]
            elif line and not line.startswith("#"):
                self.productions[symbol].append(line)

    def generate_example(self) -> TaggedSentence:
        """Return a random sentence with one label per character."""
        (symbol,) = self.random.choices(list(_START_WEIGHTS), list(_START_WEIGHTS.values()))
        template = self.random.choice(_LABEL_TEMPLATES) if symbol == "label" else f"<{symbol}>"
        pieces = [(normalize_text(text), label) for text, label in self._expand_template(template, None)]
        text = "".join(text for text, _ in pieces)
        labels = [int(label) for text, label in pieces for _ in text]
        recased_text = self._vary_case(text)
        # Case mapping can change the length, as from ß to SS, which would misalign the labels.
        return TaggedSentence(recased_text if len(recased_text) == len(text) else text, labels)

    def _vary_case(self, text: str) -> str:
        draw = self.random.random()
        if draw < _LOWER_CASE_THRESHOLD:
            return text.lower()
        words = text.split(" ")
        is_heading = len(words) <= _MAX_HEADING_WORD_COUNT and not text.endswith(".")
        if is_heading and draw < _UPPER_CASE_THRESHOLD:
            return text.upper()
        if is_heading and draw < _TITLE_CASE_THRESHOLD:
            return " ".join(map(capitalize_first_letter, words))
        return capitalize_first_letter(text)

    def _expand_template(self, template: str, label: ClaimLabel | None) -> Iterator[tuple[str, ClaimLabel]]:
        """Yield labeled pieces. The outermost labeled rule decides a piece's label."""
        while _INNERMOST_CHOICE.search(template):
            template = _INNERMOST_CHOICE.sub(lambda choice: self.random.choice(choice[1].split("|")), template)
        for index, piece in enumerate(_SYMBOL.split(template)):
            is_symbol = index % 2 == 1
            piece_label = self.labels.get(piece) if is_symbol and label is None else label
            if is_symbol and piece in self.productions:
                productions = self.productions[piece]
                # A production with more alternatives covers more wordings, so it is drawn more often.
                weights = [(1 + production.count("|")) ** 0.5 for production in productions]
                yield from self._expand_template(self.random.choices(productions, weights)[0], piece_label)
            else:
                text = self._sample_corpus_text(piece) if is_symbol else piece
                yield text, ClaimLabel.METADISCOURSE if piece_label is None else piece_label

    def _sample_corpus_text(self, symbol: str) -> str:
        sentence = self.random.choice(self.sentences)
        clause = sentence.rstrip(".。 ")
        match symbol:
            case "sentence":
                return sentence
            case "clause" | "unlabeled_clause":
                starts_with_function_word = clause.partition(" ")[0].lower() in FUNCTION_WORDS
                return clause[0].lower() + clause[1:] if starts_with_function_word else clause
            case "continuative":
                return re.sub(r"(?<=し)た$|(?<=され)た$", "", clause)
            case "phrase" | "words":
                return self._sample_phrase(clause, _MAX_WORD_COUNTS[symbol])
        raise KeyError(f"the grammar {self.language}.txt has no rule <{symbol}>")

    def _sample_phrase(self, clause: str, max_word_count: int) -> str:
        """Return consecutive words of `clause` that start and end with a content word."""
        if self.language == "ja":
            morphemes = japanese.analyze_morphemes(clause)
            words = [morpheme.surface for morpheme in morphemes]
            content_indices = [index for index, morpheme in enumerate(morphemes) if morpheme.part_of_speech == "名詞"]
        else:
            words = clause.split()
            content_indices = [
                index for index, word in enumerate(words) if word.isalnum() and word.lower() not in FUNCTION_WORDS
            ]
        if not content_indices:
            return clause
        start = self.random.choice(content_indices)
        end_indices = [index for index in content_indices if start < index < start + max_word_count]
        end = self.random.choice(end_indices or [start])
        if self.language == "ja":
            return "".join(words[start : end + 1])
        return self.random.choice(("", "the ")) + " ".join(words[start : end + 1])
