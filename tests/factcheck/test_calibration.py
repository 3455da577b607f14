import json
import math

import pytest

from suiko import SuikoError
from suiko.factcheck.calibration import FEATURE_NAMES, compute_claim_score, load_calibration_weights
from suiko.models.artifacts import BUNDLED_MODELS_DIRECTORY, METADATA_FILE_NAME

pytestmark = pytest.mark.quick


def write_format_2_verifier(directory, weights):
    metadata = {
        "format": 2,
        "network": "MarkingVerifier",
        "design": {"base": "base", "rank": 16, "max_tokens": 384},
        "weights": "weights-0.safetensors",
        "calibration": {"same language": weights},
    }
    (directory / METADATA_FILE_NAME).write_text(json.dumps(metadata))


def test_compute_claim_score_is_logistic_and_treats_missing_features_as_zero():
    weights = {"bias": 1.0, "non_entailment_logit": 2.0, "unsupported_entity": 5.0}
    features = {"non_entailment_logit": 1.5, "local_overlap": 1.0}
    assert compute_claim_score(features, weights) == pytest.approx(1 / (1 + math.exp(2)))


def test_compute_claim_score_rejects_unknown_stored_key(tmp_path):
    write_format_2_verifier(tmp_path, {"bias": 0.2, "doubt": 1.0, "future_feature": 1.0})
    with pytest.raises(SuikoError, match="unknown features future_feature;"):
        compute_claim_score({"non_entailment_logit": 5.0}, load_calibration_weights(tmp_path))


def test_load_calibration_weights_migrates_format_2_keys(tmp_path):
    stored_weights = {"bias": 0.2, "doubt": 1.0, "length": 1.0, "stray_bigrams": 0.3, "new_links": 0.4}
    write_format_2_verifier(tmp_path, stored_weights)
    expected = {"bias": 0.2, "non_entailment_logit": 1.0, "novel_term_count": 0.7}
    assert load_calibration_weights(tmp_path) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "is_cross_lingual"), [("verifier", False), ("verifier", True), ("english-verifier", False)]
)
def test_bundled_calibration_has_only_known_keys(name, is_cross_lingual):
    weights = load_calibration_weights(BUNDLED_MODELS_DIRECTORY / name, is_cross_lingual=is_cross_lingual)
    assert {"bias", "non_entailment_logit"} <= set(weights) <= {"bias", *FEATURE_NAMES}
