"""Release 0.3.0 wrote the files in format_1/, on tiny random base models."""

import json
import shutil
from pathlib import Path

import pytest

from suiko.factcheck.verifier import LabeledClaim
from suiko.models.artifacts import read_metadata
from suiko.models.migrations import migrate_weights
from suiko.models.serialization import load_for_inference
from suiko.models.trainable import TrainableModel
from suiko.qags.reader import QAExample
from suiko.rewriting.config import make_compact_config
from suiko.rewriting.examples import RewriteExample, RewriteInput
from suiko.rewriting.modeling import ProgrammerInterpreter
from suiko.study.output_directory import prepare_output_directory
from suiko.study.rating_sheets import read_votes
from suiko.study.report import write_report
from suiko.training.loop import TrainingConfig, train_model

FIXTURES_DIRECTORY = Path(__file__).with_name("format_1")
EXPECTED_LOSSES = json.loads((FIXTURES_DIRECTORY / "losses.json").read_bytes())
REWRITE_EXAMPLE = RewriteExample(RewriteInput(["he ran home ."], 0, []), "rex ran .")
EXAMPLE_BY_MODEL_NAME = {
    "rewriter": REWRITE_EXAMPLE,
    "baseline": REWRITE_EXAMPLE,
    "verifier": LabeledClaim("he ran home .", "he ran ."),
    "reader": QAExample("who ran", "rex ran .", 0, 3),
}


@pytest.fixture(autouse=True)
def base_models_working_directory(monkeypatch, float32_precision):
    monkeypatch.chdir(FIXTURES_DIRECTORY)


@pytest.mark.parametrize(("relative_path", "expected_loss"), EXPECTED_LOSSES.items())
def test_artifact_reproduces_loss(relative_path, expected_loss):
    model_directory = FIXTURES_DIRECTORY / relative_path
    model = load_for_inference(TrainableModel, model_directory)
    loss_sum, _ = model.compute_loss([EXAMPLE_BY_MODEL_NAME[model_directory.name]])
    assert loss_sum.item() == pytest.approx(expected_loss, abs=1e-4)


def test_matchsum_artifact_migrates_to_salience_tagger_without_matching_head(tmp_path):
    metadata = {"format": 1, "network": "MatchSum", "design": {"base": "encoder"}, "weights": "weights.safetensors"}
    (tmp_path / "part.json").write_text(json.dumps(metadata))
    architecture = read_metadata(tmp_path)["architecture"]
    assert architecture == "SalienceTagger"
    assert migrate_weights({"siamese.0.weight": 0, "tagger.weight": 1}, architecture) == {"classifier.weight": 1}


def test_checkpoint_resumes(tmp_path):
    checkpoint_path = Path(shutil.copy(FIXTURES_DIRECTORY / "cpu" / "checkpoints" / "rewriter.pt", tmp_path))
    model = ProgrammerInterpreter(make_compact_config("bart", 2, 48))
    history = train_model(model, [REWRITE_EXAMPLE], [REWRITE_EXAMPLE], TrainingConfig(81, 1), checkpoint_path)
    assert len(history) == 81
    assert history[-1]["loss"] < 0.01


def test_run_directory_renders_report(tmp_path):
    output_directory = prepare_output_directory(shutil.copytree(FIXTURES_DIRECTORY / "run", tmp_path / "run"), "demo")
    write_report(output_directory)
    table_html = (output_directory / "tables" / "pair_counts.html").read_text()
    assert table_html in (output_directory / "index.html").read_text()


def test_rating_sheet_yields_votes():
    votes = read_votes(FIXTURES_DIRECTORY / "ratings", FIXTURES_DIRECTORY / "ratings")
    assert votes.choice.value_counts().to_dict() == {"rewrite": 4, "fair": 2}
