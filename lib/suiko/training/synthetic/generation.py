"""Run a generator of contrastive pairs, and pass each pair through the checker's evidence retrieval."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from suiko.factcheck.verifier import LabeledClaim
from suiko.training.examples.claims import extract_labeled_claims
from suiko.training.synthetic import context, edits
from suiko.training.synthetic.sampler import ContrastivePair, Sampler

GENERATORS: dict[str, Callable[[Sampler], ContrastivePair | None]] = {
    "headings": context.generate_heading_pair,
    "retractions": context.generate_retraction_pair,
    "corrections": context.generate_correction_pair,
    "changes": context.generate_change_pair,
    "symbols": edits.generate_symbol_pair,
    "conjunctions": edits.generate_conjunction_pair,
    "causes": edits.generate_cause_pair,
    "modality": edits.generate_modality_pair,
    "copies": edits.generate_copy_pair,
}


def _strip_punctuation(text: str) -> str:
    return re.sub(r"\W", "", unicodedata.normalize("NFKC", text))


def generate_claim_pairs(family: str, sampler: Sampler) -> Iterator[tuple[LabeledClaim, LabeledClaim]]:
    """Yield (supported, unsupported) indefinitely, omitting a pair whose difference is lost in preprocessing."""
    while True:
        pair = GENERATORS[family](sampler)
        if pair is None:
            continue
        supported_claims = list(extract_labeled_claims([pair.supported], sampler.language))
        unsupported_claims = list(extract_labeled_claims([pair.unsupported], sampler.language))
        if len(supported_claims) != 1 or len(unsupported_claims) != 1:
            continue
        (supported,) = supported_claims
        (unsupported,) = unsupported_claims
        has_cue = _strip_punctuation(pair.cue) in _strip_punctuation(unsupported.evidence)
        has_different_input = (supported.evidence, supported.text) != (unsupported.evidence, unsupported.text)
        if not unsupported.supported and has_cue and has_different_input:
            yield supported, unsupported
