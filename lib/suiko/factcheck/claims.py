"""Step 1: split a summary into claims. Text is a claim unless the claim tagger shows that it asserts nothing."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import batched, groupby, zip_longest
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from suiko.errors import SuikoError
from suiko.factcheck.claim_tagger import ClaimLabel, ClaimTagger
from suiko.models.artifacts import ModelDirectories, resolve_model_directory
from suiko.models.serialization import get_cached_model
from suiko.text.aligned_text import AlignedText, Span, has_content
from suiko.text.blocks import CELL_BORDER
from suiko.text.japanese import find_morpheme_spans
from suiko.text.language import Language, detect_language
from suiko.text.line_wrapping import JAPANESE_LETTER
from suiko.text.sentences import Sentence, normalize_for_models, split_sentences
from suiko.text.words import find_word_spans

# Emphasis, numeric citations and URLs. No alternative matches a word.
_MARKUP_PATTERN = re.compile(
    r"""\*{1,3} | __ | ` | \ ?\[\^?\d{1,3}(?:[,\ –-]+\d{1,3})*\] | 【\d{1,3}(?::\d+)?(?:†\w+)?】 | ※\d{1,2}(?![\d人円%])
      | \ ?\(https?://[!-'*-~]+\) | \ ?https?://[!-~]*[A-Za-z0-9/]""",
    re.VERBOSE,
)
_FOOTNOTE_PATTERN = re.compile(r"(?:(?<=[.。])| )[¹²³⁰-⁹]+")
_MIN_METADISCOURSE_PROBABILITY = 0.5
_MAX_SKIPPED_PROBABILITY = 0.2
"""A run of metadiscourse is left out only if its mean probability of being a claim is below this."""
_MAX_ABSENCE_PROBABILITY = 0.9
"""A run is no absence topic if any of its words has a higher probability of being a claim."""
_FULL_STOPS = (".", "。")


class Claim(NamedTuple):
    """A sentence or clause of a summary that is verified by itself."""

    sentence: Sentence
    is_absence: bool = False
    """Whether it says that the source omits a topic. `sentence.text` is then the topic alone."""


class _Segment(NamedTuple):
    start: int
    end: int
    is_absence: bool = False


def get_tagger_name(source_language: Language, claim_language: Language) -> str:
    """Return the tagger that shares its base model with the verifier for the same pair of languages."""
    return "english-claim-tagger" if source_language == claim_language == "en" else "claim-tagger"


def extract_claims(
    summary: str,
    language: Language,
    source_language: Language | None = None,
    model_directories: ModelDirectories | None = None,
) -> list[Claim]:
    """Return the claims of `summary`, each of which depends on its own sentence alone."""
    claims: list[Claim] = []
    sentences = split_sentences(summary, language, limit_length=True)
    used_headers = {sentence.block.header for sentence in sentences}
    for sentence in sentences:
        if sentence.kind == "table header" and sentence.block.cells in used_headers:
            continue  # each row's claim includes the column titles
        claim_language = _detect_sentence_language(sentence.text, language)
        aligned_text = _normalize_sentence(sentence, claim_language)
        if not has_content(aligned_text.text):
            continue
        if sentence.kind == "table row":
            segments = [_Segment(0, len(aligned_text.text))]
        else:
            tagger = _get_tagger(get_tagger_name(source_language or claim_language, claim_language), model_directories)
            segments = _segment_sentence(aligned_text.text, claim_language, tagger)
        for span, clause, is_absence in _extract_clauses(aligned_text, segments, sentence.span):
            clause_sentence = Sentence(clause, claim_language, sentence.block, span=span, standalone_text=clause.text)
            claims.append(Claim(clause_sentence, is_absence))
    return claims


def find_skipped_spans(summary: str, claims: list[Claim]) -> list[Span]:
    """Return the spans of `summary` that are in no claim, line by line. Emphasis inside a claim is not reported."""
    # Claimed characters are masked with line breaks, at which the final pattern splits.
    characters = list(summary)
    for sentence, is_absence in claims:
        span = sentence.span
        characters[span.start : span.end] = "\n" * len(span.text)
        if is_absence:
            continue
        gap_starts = [span.start, *sentence.aligned_text.ends]
        gap_ends = [*sentence.aligned_text.starts, span.end]
        for start, end in zip(gap_starts, gap_ends, strict=True):
            if has_content(summary[start:end]):
                characters[start:end] = summary[start:end]
    return [Span(*match.span(), match[0]) for match in re.finditer(r"\S(?:.*\S)?", "".join(characters))]


def _get_tagger(name: str, model_directories: ModelDirectories | None) -> ClaimTagger:
    if model_directories and name in model_directories:
        return get_cached_model(ClaimTagger, model_directories[name])
    return get_cached_model(ClaimTagger, resolve_model_directory(name))


def _detect_sentence_language(text: str, summary_language: Language) -> Language:
    if not JAPANESE_LETTER.search(text):
        return "en" if any(map(str.isalpha, text)) else summary_language
    with suppress(SuikoError):
        return detect_language(text)
    return summary_language


def _normalize_sentence(sentence: Sentence, language: Language) -> AlignedText:
    """Return `sentence` as the models read it, without footnote marks and markup."""
    aligned_text = _label_cells(sentence) if sentence.block.header else sentence.aligned_text
    aligned_text = aligned_text.replace_matches(_FOOTNOTE_PATTERN, "")
    aligned_text = normalize_for_models(aligned_text, language)
    return aligned_text.replace_matches(_MARKUP_PATTERN, "").strip_whitespace()


def _label_cells(sentence: Sentence) -> AlignedText:
    """Rewrite a table row as "title: cell, title: cell."."""
    row = sentence.aligned_text
    border_offsets = [border.start() for border in CELL_BORDER.finditer(row.text)]
    cell_starts = [0, *(offset + 1 for offset in border_offsets)]
    cell_ends = [*border_offsets, len(row.text)]
    cells = [row.get_stripped_slice(start, end) for start, end in zip(cell_starts, cell_ends, strict=True)]
    if row.text.startswith("|"):
        del cells[0]
    pieces: list[AlignedText] = []
    for title, cell in zip_longest(sentence.block.header[sentence.column_index :], cells):
        if cell and cell.text:
            separator = ", " if pieces else ""
            label = f"{title}: " if title else ""
            pieces += [AlignedText.from_insertion(row.original, separator + label, cell.starts[0]), cell]
    full_stop = AlignedText.from_insertion(row.original, ".", pieces[-1].ends[-1])
    return AlignedText.from_pieces([*pieces, full_stop])


def _segment_sentence(text: str, language: Language, tagger: ClaimTagger) -> list[_Segment]:
    """Return the runs of words in `text` that are not metadiscourse. An uncertain run is a claim."""
    words = find_word_spans(text, language)
    character_probabilities = tagger.predict_probabilities(text).numpy()
    probabilities = np.stack([character_probabilities[start:end].mean(axis=0) for start, end, _ in words])
    is_skipped = probabilities[:, ClaimLabel.METADISCOURSE] > _MIN_METADISCOURSE_PROBABILITY
    if language == "ja":
        _keep_word_endings(is_skipped, words, text)
    for run in _find_runs(is_skipped):
        is_interior = run.start > 0 and run.stop < len(words)
        has_punctuation = not all(has_content(word.text) for word in words[run])
        is_confident = probabilities[run, ClaimLabel.CLAIM].mean() < _MAX_SKIPPED_PROBABILITY
        # Without punctuation, a single word at an edge is part of the clause: "No" in "No date is given".
        is_phrase = run.stop - run.start > 1 or len(words) == 1
        is_skipped[run] = is_confident and (has_punctuation or (is_phrase and not is_interior))
    segments = []
    for run in _find_runs(~is_skipped):
        claim_probabilities = probabilities[run, ClaimLabel.CLAIM]
        is_absence = (
            probabilities[run, ClaimLabel.ABSENCE].mean() > claim_probabilities.mean()
            and claim_probabilities.max() < _MAX_ABSENCE_PROBABILITY
        )
        segments.append(_Segment(words[run.start].start, words[run.stop - 1].end, bool(is_absence)))
    return [segment for segment in segments if has_content(text[segment.start : segment.end])]


def _keep_word_endings(is_skipped: np.ndarray, words: list[Span], text: str) -> None:
    """Move each boundary after a Japanese clause to the next particle or punctuation, so that no negation is lost."""
    delimiter_offsets = {
        span.start for span, morpheme in find_morpheme_spans(text) if morpheme.part_of_speech in ("助詞", "補助記号")
    }
    for index in range(1, len(words)):
        if not is_skipped[index - 1] and words[index].start not in delimiter_offsets:
            is_skipped[index] = False


def _find_runs(mask: np.ndarray) -> list[slice]:
    """Return the maximal runs of True in `mask`."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return [slice(start, stop) for start, stop in batched(edges, 2, strict=True)]


def _extract_clauses(
    aligned_text: AlignedText, segments: list[_Segment], sentence_span: Span
) -> Iterator[tuple[Span, AlignedText, bool]]:
    """Yield (span, text to verify, is_absence). A sentence with one clause keeps `sentence_span`."""
    clauses = [list(group) for _, group in groupby(segments, attrgetter("is_absence"))]
    for index, clause in enumerate(clauses):
        is_absence = clause[0].is_absence
        if len(clauses) == 1:
            span = sentence_span
        elif is_absence:  # the span includes the metadiscourse around the topic
            start = clauses[index - 1][-1].end if index > 0 else 0
            end = clauses[index + 1][0].start if index + 1 < len(clauses) else len(aligned_text.text)
            span = aligned_text.get_stripped_slice(start, end).get_span()
        else:
            span = aligned_text.get_stripped_slice(clause[0].start, clause[-1].end).get_span()
        yield span, _join_segments(aligned_text, clause), is_absence


def _join_segments(aligned_text: AlignedText, segments: list[_Segment]) -> AlignedText:
    """Delete everything from `aligned_text` but `segments` and the full stop. A comma replaces an interior gap."""
    text = aligned_text.text
    content_end = len(text) - 1 if text.endswith(_FULL_STOPS) else len(text)
    gap_starts = [0, *(segment.end for segment in segments)]
    gap_ends = [*(segment.start for segment in segments), content_end]
    separator = "、" if text.endswith("。") else ", "
    replacements = []
    for start, end in zip(gap_starts, gap_ends, strict=True):
        if start < end:
            is_interior = start > 0 and end < content_end
            replacements.append((start, end, separator if is_interior else ""))
    return aligned_text.replace_ranges(replacements)
