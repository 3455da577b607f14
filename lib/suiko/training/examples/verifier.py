"""Build the training examples of the English and the multilingual verifier, as the study trains them."""

from collections.abc import Iterable, Mapping
from random import Random

import pandas as pd

from suiko.data.labeled_summaries import convert_to_summaries
from suiko.factcheck.verifier import LabeledClaim
from suiko.text.language import Language
from suiko.training.examples.claims import (
    balance_labels,
    convert_claims_to_frame,
    convert_document_claims,
    corrupt_entities,
    extract_labeled_claims,
    remove_evidence,
)
from suiko.training.synthetic.layouts import generate_dialogue_and_table_summaries

# Each value is a fraction of the requested claim count.
_CORPUS_FRACTIONS = {
    "en": {"ragtruth": 0.17, "ragtruth-answers": 0.26, "summedits": 0.2, "defacto": 0.12, "cg2c": 0.06},
    # No Japanese corpus has many real errors, but a multilingual model transfers them from English.
    "ja": {"jhars": 0.15, "ragtruth": 0.04, "ragtruth-answers": 0.1, "summedits": 0.08},
}
_CORRUPTED_ENTITY_FRACTION = 0.08
_REMOVED_EVIDENCE_FRACTION = 0.14
_SYNTHETIC_FRACTION = 0.42
_DIALOGUE_AND_TABLE_FRACTION = 0.12


def build_verifier_examples(
    language: Language,
    corpora: Mapping[str, pd.DataFrame],
    synthetic_claims: pd.DataFrame | None,
    count: int,
    seed: int,
) -> pd.DataFrame:
    """Return about `count` `LabeledClaim` rows.

    `corpora` maps corpus names to labeled summaries. `synthetic_claims` comes from `build_synthetic_claims` for
    Japanese, and is None for English.
    """
    random = Random(seed)
    claims: list[LabeledClaim] = []
    for corpus_name, fraction in _CORPUS_FRACTIONS[language].items():
        corpus_language: Language = "ja" if corpus_name == "jhars" else "en"
        corpus_claims = extract_labeled_claims(convert_to_summaries(corpora[corpus_name]), corpus_language)
        claims += _sample_balanced_claims(corpus_claims, fraction * count, random)
    if synthetic_claims is None:
        supported_claims = [claim for claim in claims if claim.supported]
        corrupted_claims = list(corrupt_entities(supported_claims, random))
        claims += corrupted_claims[: round(_CORRUPTED_ENTITY_FRACTION * count)]
    else:
        unsupported_summaries = remove_evidence(convert_to_summaries(corpora["jhars"]), "ja")
        removed_evidence_claims = extract_labeled_claims(unsupported_summaries, "ja")
        claims += _sample_balanced_claims(removed_evidence_claims, _REMOVED_EVIDENCE_FRACTION * count, random)
        synthetic_rows = synthetic_claims.head(round(_SYNTHETIC_FRACTION * count))
        claims += [LabeledClaim(*row) for row in synthetic_rows.itertuples(index=False)]
    summaries = generate_dialogue_and_table_summaries(language, round(_DIALOGUE_AND_TABLE_FRACTION * count), seed)
    claims += extract_labeled_claims(summaries, language)
    random.shuffle(claims)
    return convert_claims_to_frame(claims)


def build_document_examples(language: Language, document_claims: pd.DataFrame) -> pd.DataFrame:
    """Return `LabeledClaim` rows for `document_claims`, a frame from `read_document_claims`.

    The multilingual verifier (`language` "ja") trains on all of them, and the English one only on English text.
    """
    if language == "en":
        document_claims = document_claims[(document_claims.language == "en") & ~document_claims.translated]
    return convert_claims_to_frame(convert_document_claims(document_claims))


def _sample_balanced_claims(claims: Iterable[LabeledClaim], count: float, random: Random) -> list[LabeledClaim]:
    """Return up to `count` distinct claims. Unsupported claims are rare, so they are taken first, up to half."""
    distinct_claims = list({(claim.evidence, claim.text): claim for claim in claims}.values())
    random.shuffle(distinct_claims)
    return balance_labels(distinct_claims, round(count), round(count / 2))
