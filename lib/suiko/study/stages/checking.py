"""Run the fact checker: its features for each claim, and its verifier alone."""

from pathlib import Path

import pandas as pd

from suiko.factcheck.calibration import FEATURE_NAMES
from suiko.factcheck.claims import extract_claims
from suiko.factcheck.evidence import get_source_document
from suiko.factcheck.features import compute_claim_features, get_verifier_name
from suiko.factcheck.verifier import LabeledClaim, Verifier
from suiko.inputs import resolve_languages
from suiko.models.artifacts import ModelDirectories
from suiko.models.serialization import get_cached_model
from suiko.study.stages.progress import track_progress
from suiko.text.language import Language


def tabulate_claim_features(
    texts: pd.DataFrame, language: Language, model_directories: ModelDirectories
) -> pd.DataFrame:
    """Return a row for each claim of each `summary`, checked against its `article`. `summary` becomes the row index.

    The calibration weights are not applied, so the result stays valid when they change.
    """
    rows = []
    text_pairs = zip(texts.article, texts.summary, strict=True)
    for row_index, (article, summary) in enumerate(track_progress(text_pairs, "checking")):
        _, summary_language = resolve_languages(article, summary, language)
        claims = extract_claims(summary, summary_language, language, model_directories)
        source = get_source_document(article, language)
        for claim_features in compute_claim_features(source, claims, model_directories):
            claim = claim_features.claim
            rows.append(
                {
                    "summary": row_index,
                    "start": claim.span.start,
                    "text": claim.span.text,
                    "part": get_verifier_name(language, claim.language),
                    "translated": claim.language != language,
                    "evidence": " ".join(span.text for span in sorted(claim_features.evidence)),
                    **claim_features.features,
                }
            )
    columns = ["summary", "start", "text", "part", "translated", "evidence", *FEATURE_NAMES, "local_overlap"]
    return pd.DataFrame(rows, columns=columns).fillna({"local_overlap": 1} | dict.fromkeys(FEATURE_NAMES, 0))


def predict_entailment_logits(premises: list[str], hypotheses: list[str], verifier_directory: Path) -> pd.DataFrame:
    """Return the verifier's uncalibrated log-odds of entailment, as `support`."""
    claims = list(map(LabeledClaim, premises, hypotheses, strict=True))
    outputs = get_cached_model(Verifier, verifier_directory).predict_logits(claims)
    return pd.DataFrame({"support": [output.entailment_logit for output in outputs]})
