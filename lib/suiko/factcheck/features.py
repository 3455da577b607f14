"""Compute the features of each claim, which the calibration then weighs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from suiko.factcheck.claims import Claim
from suiko.factcheck.entities import SourceVocabulary
from suiko.factcheck.evidence import SourceDocument
from suiko.factcheck.lexical_features import compute_lexical_features
from suiko.factcheck.nli_inputs import NLIInput, build_nli_input
from suiko.factcheck.roles import find_swapped_roles
from suiko.factcheck.verifier import LabeledClaim, Verifier, VerifierOutput
from suiko.models.artifacts import ModelDirectories
from suiko.models.serialization import get_cached_model
from suiko.text.aligned_text import Span
from suiko.text.language import Language
from suiko.text.sentences import Sentence
from suiko.text.words import find_word_spans

MAX_ABS_LOGIT = 5.0
_ABSENCE_COVERAGE_WEIGHT = 3.5
_ABSENCE_THRESHOLD = 2.0
_ABSENCE_SCALE = 4.0
_TOKEN_LOGIT_MARGIN = 0.7
"""If no rule found an error, a token is reported if its error logit is positive or within this of the maximum."""
_STRICT_TOKEN_THRESHOLD = 1.0
"""If a rule found an error, a token is reported only if its error logit is above this."""
_get_source_vocabulary = lru_cache(8)(SourceVocabulary)


@dataclass(frozen=True)
class ClaimFeatures:
    """A claim with its evidence and its features."""

    claim: Sentence
    evidence: list[Span]
    """The relevant sentences of the source, best first."""
    error_spans: list[Span]
    """The spans of the summary to report if the claim is unsupported. Never empty."""
    features: dict[str, float]


def get_verifier_name(source_language: Language, claim_language: Language) -> str:
    """Return the name of the verifier for a pair of languages. "verifier" is the multilingual one."""
    return "english-verifier" if source_language == claim_language == "en" else "verifier"


def compute_claim_features(
    source: SourceDocument, claims: Sequence[Claim], model_directories: ModelDirectories
) -> list[ClaimFeatures]:
    """Return the features of each of `claims` against `source`."""
    nli_inputs = [build_nli_input(claim.sentence, source) for claim in claims]
    outputs = _run_verifiers(nli_inputs, source.language, model_directories)
    features_by_claim = []
    for claim, nli_input, output in zip(claims, nli_inputs, outputs, strict=True):
        compute_features = _compute_absence_features if claim.is_absence else _compute_assertion_features
        features_by_claim.append(compute_features(nli_input, source, output))
    return features_by_claim


def _run_verifiers(
    nli_inputs: list[NLIInput], source_language: Language, model_directories: ModelDirectories
) -> list[VerifierOutput]:
    """Run each input through the verifier for its language. A repeated input is verified once."""
    examples = [LabeledClaim(nli_input.premise, nli_input.hypothesis.text) for nli_input in nli_inputs]
    examples_by_verifier: dict[str, list[LabeledClaim]] = {}
    for nli_input, example in zip(nli_inputs, examples, strict=True):
        verifier_name = get_verifier_name(source_language, nli_input.claim.language)
        examples_by_verifier.setdefault(verifier_name, []).append(example)
    output_by_example: dict[LabeledClaim, VerifierOutput] = {}
    for verifier_name, verifier_examples in examples_by_verifier.items():
        verifier = get_cached_model(Verifier, model_directories[verifier_name])
        unique_examples = list(dict.fromkeys(verifier_examples))
        output_by_example.update(zip(unique_examples, verifier.predict_logits(unique_examples), strict=True))
    return [output_by_example[example] for example in examples]


def _compute_absence_features(nli_input: NLIInput, source: SourceDocument, output: VerifierOutput) -> ClaimFeatures:
    """A remark that the source omits a topic is wrong if the evidence entails the topic and contains its terms."""
    if nli_input.unsupported_quantities:  # "how 400 people died" presupposes its quantity
        return _compute_assertion_features(nli_input, source, output)
    claim = nli_input.claim
    evidence = [source.sentences[index] for index in nli_input.evidence_indices]
    topic_terms = set(claim.terms)
    matched_count = max(len(topic_terms.intersection(sentence.terms)) for sentence in evidence)
    term_coverage = matched_count / max(len(topic_terms), 1)
    margin = output.entailment_logit + _ABSENCE_COVERAGE_WEIGHT * term_coverage**2 - _ABSENCE_THRESHOLD
    error_logit = _clip_logit(_ABSENCE_SCALE * margin)
    features = {"non_entailment_logit": error_logit, "max_token_error_logit": error_logit}
    return ClaimFeatures(claim, [sentence.span for sentence in evidence], [claim.aligned_text.get_span()], features)


def _compute_assertion_features(nli_input: NLIInput, source: SourceDocument, output: VerifierOutput) -> ClaimFeatures:
    claim = nli_input.claim
    evidence = [source.sentences[index] for index in nli_input.evidence_indices]
    non_entailment_logit = -output.entailment_logit
    max_token_logit = max((logit for _, _, logit in output.token_error_logits), default=non_entailment_logit)
    features = {
        "non_entailment_logit": _clip_logit(non_entailment_logit),
        "max_token_error_logit": _clip_logit(max_token_logit),
    }
    error_spans = list(nli_input.unsupported_quantities)
    if error_spans:
        # The verifier misses many wrong values, so its confidence in the rest of the claim must not offset one.
        features = {name: max(logit, 0) for name, logit in features.items()}
    features["unsupported_quantity"] = float(bool(error_spans))

    if claim.language == source.language:
        entity_spans = _find_unsupported_entities(claim, source)
        role_spans = find_swapped_roles(claim, evidence) if claim.language == "ja" else []
        features["unsupported_entity"] = float(bool(entity_spans))
        features["swapped_roles"] = float(bool(role_spans))
        features |= compute_lexical_features(claim, source)
        error_spans += entity_spans + role_spans

    token_threshold = _STRICT_TOKEN_THRESHOLD if error_spans else min(max_token_logit - _TOKEN_LOGIT_MARGIN, 0)
    error_spans += _find_error_words(nli_input, output, token_threshold)
    merged_spans = _merge_spans(claim.aligned_text.original, error_spans or [claim.span])
    return ClaimFeatures(claim, [sentence.span for sentence in evidence], merged_spans, features)


def _find_unsupported_entities(claim: Sentence, source: SourceDocument) -> list[Span]:
    # A claim that shares no term with the source is about an entity that the source never mentions.
    if claim.terms and source.inverted_index.keys().isdisjoint(claim.terms):
        return [claim.span]
    return _get_source_vocabulary(source.text).find_unsupported_entities(claim)


def _clip_logit(logit: float) -> float:
    return math.copysign(min(abs(logit), MAX_ABS_LOGIT), logit)


def _find_error_words(nli_input: NLIInput, output: VerifierOutput, threshold: float) -> list[Span]:
    """Return the spans of the claim's words that overlap a token whose error logit is above `threshold`."""
    hypothesis = nli_input.hypothesis
    token_offsets = [(start, end) for start, end, logit in output.token_error_logits if logit > threshold]
    return [
        hypothesis.get_span(word.start, word.end)
        for word in find_word_spans(hypothesis.text, nli_input.claim.language)
        if word.text[0].isalnum() and any(start < word.end and end > word.start for start, end in token_offsets)
    ]


def _merge_spans(text: str, spans: list[Span]) -> list[Span]:
    """Sort `spans` of `text`, and merge those that overlap or have only whitespace between them."""
    merged_spans: list[Span] = []
    for start, end, _ in sorted(spans):
        if merged_spans and not text[merged_spans[-1].end : start].strip():
            previous_span = merged_spans.pop()
            start = previous_span.start
            end = max(end, previous_span.end)
        merged_spans.append(Span(start, end, text[start:end]))
    return merged_spans
