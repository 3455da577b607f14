import pytest

from suiko.factcheck.verifier import LabeledClaim
from suiko.training.claim_files import read_claims, write_claims
from suiko.training.verifier_run import PROFILES, compute_checkpoint_name

pytestmark = pytest.mark.quick

CLAIM = LabeledClaim("雨が降った。", "雪が降った。", supported=False, error_spans=[[0, 2]])
STORED_CLAIM = '{"evidence": "雨が降った。", "text": "雪が降った。", "supported": false, "wrong": [[0, 2]]}\n'


@pytest.mark.parametrize(
    ("profile_name", "expected_name"), [("cpu", "checkpoint-2748e5cba405.pt"), ("gpu", "checkpoint-55dd6e0330af.pt")]
)
def test_checkpoint_name_matches_existing_runs(profile_name, expected_name):
    assert compute_checkpoint_name(PROFILES[profile_name], [CLAIM]) == expected_name


def test_claim_file_matches_existing_runs(tmp_path):
    path = tmp_path / "claims.jsonl"
    write_claims(path, [CLAIM])
    assert path.read_text("utf-8") == STORED_CLAIM
    assert read_claims(path) == [CLAIM]
