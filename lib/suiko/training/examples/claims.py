"""Convert labeled summaries to the verifier's training claims, and derive unsupported claims from supported ones."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from random import Random

import pandas as pd
from rapidfuzz.distance import Indel

from suiko.data.documents import make_single_claim_summaries
from suiko.data.labeled_summaries import MIN_ERROR_SPAN_LENGTH, LabeledSummary, convert_to_summaries
from suiko.factcheck.claims import extract_claims
from suiko.factcheck.evidence import SourceDocument
from suiko.factcheck.nli_inputs import build_nli_input
from suiko.factcheck.verifier import LabeledClaim
from suiko.text.aligned_text import AlignedText
from suiko.text.language import Language
from suiko.text.words import find_word_spans

_NAME_PATTERN = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+(?: [A-Z][a-z]+)*|^[A-Z][a-z]+ [A-Z][a-z]+")
_NUMBER_PATTERN = re.compile(r"\d[\d,.]*\d|\d")
# Names are replaced twice as often as numbers.
_ENTITY_PATTERNS = (_NAME_PATTERN, _NAME_PATTERN, _NUMBER_PATTERN)
_UNRELATED_EVIDENCE_PROBABILITY = 0.1
_MAX_UNRELATED_SHARED_WORD_COUNT = 3
_MIN_REMOVED_TERM_COUNT = 3
_MAX_REMOVED_TERM_RATIO = 0.6

# Larger than the checker's cache, because a shuffled corpus interleaves the summaries of its articles.
_get_source_document = lru_cache(maxsize=64)(SourceDocument)


def extract_labeled_claims(
    summaries: Iterable[LabeledSummary], language: Language, summary_language: Language | None = None
) -> Iterator[LabeledClaim]:
    """Yield the claims of `summaries` whose label is known, each with the evidence that the checker retrieves.

    `language` is that of the articles, and of the summaries unless `summary_language` is set.
    """
    for summary in summaries:
        yield from _extract_summary_claims(summary, language, summary_language or language)


def convert_document_claims(document_claims: pd.DataFrame) -> list[LabeledClaim]:
    """Return both wordings of each row of `document_claims`, a frame from `read_document_claims`."""
    claims: list[LabeledClaim] = []
    for (language, is_translated), group_rows in document_claims.groupby(["language", "translated"]):
        other_language: Language = "ja" if language == "en" else "en"
        summaries = convert_to_summaries(make_single_claim_summaries(group_rows))
        claims += extract_labeled_claims(summaries, language, other_language if is_translated else language)
    return claims


def convert_janli_pairs(janli: pd.DataFrame) -> list[LabeledClaim]:
    """Return the rows of `janli` as claims, with the full stops that the corpus omits."""
    return [LabeledClaim(f"{row.evidence}。", f"{row.text}。", bool(row.supported)) for row in janli.itertuples()]


def convert_claims_to_frame(claims: Iterable[LabeledClaim]) -> pd.DataFrame:
    """Return a frame with the fields of `LabeledClaim` as columns, and spans as lists so that Parquet stores them."""
    rows = [claim._replace(error_spans=list(map(list, claim.error_spans))) for claim in claims]
    return pd.DataFrame(rows, columns=LabeledClaim._fields)


def balance_labels(claims: Sequence[LabeledClaim], count: int, max_unsupported_count: int) -> list[LabeledClaim]:
    """Return the first `max_unsupported_count` unsupported claims, then supported ones up to `count` in total."""
    unsupported_claims = [claim for claim in claims if not claim.supported][:max_unsupported_count]
    supported_claims = [claim for claim in claims if claim.supported]
    return unsupported_claims + supported_claims[: count - len(unsupported_claims)]


def corrupt_entities(supported_claims: Sequence[LabeledClaim], random: Random) -> Iterator[LabeledClaim]:
    """Yield English claims in which a name or number is replaced by another from the evidence.

    A claim that has none to replace is sometimes paired with the unrelated evidence of another claim instead.
    """
    for claim in supported_claims:
        pattern = random.choice(_ENTITY_PATTERNS)
        matches = [match for match in pattern.finditer(claim.text) if match[0] in claim.evidence]
        replacements = [
            entity
            for entity in pattern.findall(claim.evidence)
            if not any(word in claim.text for word in entity.split())
        ]
        if matches and replacements:
            start, end = random.choice(matches).span()
            replacement = random.choice(replacements)
            text = claim.text[:start] + replacement + claim.text[end:]
            yield LabeledClaim(claim.evidence, text, supported=False, error_spans=[(start, start + len(replacement))])
        elif random.random() < _UNRELATED_EVIDENCE_PROBABILITY:
            evidence = random.choice(supported_claims).evidence
            shared_words = set(claim.text.split()) & set(evidence.split())
            if len(shared_words) <= _MAX_UNRELATED_SHARED_WORD_COUNT:
                yield LabeledClaim(evidence, claim.text, supported=False, error_spans=[(0, len(claim.text))])


def remove_evidence(summaries: Iterable[LabeledSummary], language: Language) -> Iterator[LabeledSummary]:
    """Yield claims of faithful summaries, each with its article minus the only sentence that has some of its terms."""
    for summary in summaries:
        if not summary.faithful:
            continue
        source = _get_source_document(summary.article, language)
        for claim in extract_claims(summary.summary, language):
            sentence_index = source.select_evidence_indices(claim.sentence)[0]
            claim_terms = set(claim.sentence.terms)
            removed_term_count = sum(source.inverted_index.get(term) == {sentence_index} for term in claim_terms)
            max_removed_term_count = _MAX_REMOVED_TERM_RATIO * len(claim_terms)
            if not _MIN_REMOVED_TERM_COUNT <= removed_term_count <= max_removed_term_count:
                continue
            if len(source.sentences) <= 1:
                continue
            removed_span = source.sentences[sentence_index].span
            article = summary.article[: removed_span.start] + summary.article[removed_span.end :]
            claim_text = claim.sentence.span.text
            error_spans = [
                (word.start, word.end)
                for word in find_word_spans(claim_text, language)
                if len(word.text) >= MIN_ERROR_SPAN_LENGTH and word.text not in article
            ]
            yield LabeledSummary(article, claim_text, faithful=False, error_spans=error_spans)


def _extract_summary_claims(
    summary: LabeledSummary, language: Language, summary_language: Language
) -> Iterator[LabeledClaim]:
    source = _get_source_document(summary.article, language)
    sentences = [
        claim.sentence
        for claim in extract_claims(summary.summary, summary_language)
        if not claim.is_absence and claim.sentence.kind != "heading"
    ]
    error_spans = summary.error_spans
    original_summary = summary.original_summary
    if original_summary and original_summary != summary.summary:
        # The label of an edited summary applies only to the sentences that were edited.
        sentences = [sentence for sentence in sentences if sentence.span.text not in original_summary]
        error_spans = () if summary.faithful else _find_inserted_words(summary.summary, original_summary, language)
    has_annotated_spans = len(error_spans) > 0 and not original_summary
    if not summary.faithful and not has_annotated_spans and len(sentences) != 1:
        return  # it is unknown which sentence is unsupported
    for sentence in sentences:
        nli_input = build_nli_input(sentence, source)
        hypothesis_spans = _project_spans(error_spans, nli_input.hypothesis)
        is_supported = bool(summary.faithful) or (has_annotated_spans and not hypothesis_spans)
        yield LabeledClaim(nli_input.premise, nli_input.hypothesis.text, is_supported, hypothesis_spans)


def _find_inserted_words(summary: str, original_summary: str, language: Language) -> list[tuple[int, int]]:
    """Return the spans of the words of `summary` that a minimal edit of `original_summary` inserts."""
    word_spans = find_word_spans(summary, language)
    original_words = [word.text for word in find_word_spans(original_summary, language)]
    edits = Indel.editops(original_words, [word.text for word in word_spans])
    inserted_words = [word_spans[edit.dest_pos] for edit in edits if edit.tag == "insert"]
    return [(word.start, word.end) for word in inserted_words]


def _project_spans(summary_spans: Sequence[Sequence[int]], hypothesis: AlignedText) -> list[tuple[int, int]]:
    """Convert offsets in a summary to offsets in `hypothesis.text`, dropping the spans that lie outside it."""
    hypothesis_spans = []
    for start, end in summary_spans:
        indices = [index for index, offset in enumerate(hypothesis.starts) if start <= offset < end]
        if indices and len(indices) >= min(MIN_ERROR_SPAN_LENGTH, end - start):
            hypothesis_spans.append((indices[0], indices[-1] + 1))
    return hypothesis_spans
