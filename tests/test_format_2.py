"""Commit 57291c6 wrote format_2/: one artifact per stored class, on the tiny base models of format_1/.

recorded.json holds the inputs, and the outputs that the same commit computed from them.
"""

import json
import shutil
from pathlib import Path

import pytest

from suiko import SuikoError
from suiko.factcheck.calibration import compute_claim_score, load_calibration_weights
from suiko.factcheck.verifier import LabeledClaim
from suiko.models.artifacts import get_weights_path, read_metadata, write_metadata
from suiko.models.migrations import ARTIFACT_FORMAT, migrate_weights
from suiko.models.serialization import load_for_inference, load_for_training, save_model
from suiko.models.trainable import TrainableModel
from suiko.qags.reader import QAExample
from suiko.rewriting.config import make_compact_config
from suiko.rewriting.examples import RewriteExample, RewriteInput
from suiko.rewriting.generation import generate_edits
from suiko.rewriting.matchsum import RankingExample
from suiko.rewriting.modeling import ProgrammerInterpreter
from suiko.summarization.salience_tagger import SalienceExample
from suiko.training.loop import TrainingConfig, train_model

FIXTURES_DIRECTORY = Path(__file__).with_name("format_2")
RECORDING = json.loads((FIXTURES_DIRECTORY / "recorded.json").read_bytes())
INPUTS = RECORDING["inputs"]
EXPECTED_OUTPUTS = RECORDING["outputs"]
EXAMPLES = {
    "rewriting": [RewriteExample(RewriteInput(*fields), target) for *fields, target in INPUTS["rewriting"]],
    "ranking": [RankingExample(*fields) for fields in INPUTS["ranking"]],
    "questions": [QAExample(*fields) for fields in INPUTS["questions"]],
    "claims": [LabeledClaim(*fields) for fields in INPUTS["claims"]],
    "salience": [SalienceExample(*fields) for fields in INPUTS["salience"]],
}
CLAIM_FEATURES = {
    "non_entailment_logit": -2.0,
    "max_token_error_logit": -0.7,
    "unsupported_quantity": 1,
    "unsupported_entity": 1,
    "swapped_roles": 1,
    "novel_term_count": 2,
    "cross_sentence_overlap": 0.3,
}


@pytest.fixture(autouse=True)
def base_models_working_directory(monkeypatch, float32_precision):
    monkeypatch.chdir(FIXTURES_DIRECTORY.with_name("format_1"))


def load_fixture(class_name):
    return load_for_inference(TrainableModel, FIXTURES_DIRECTORY / class_name)


def list_class_names(task):
    return [name for name, outputs in EXPECTED_OUTPUTS.items() if outputs["task"] == task]


def assert_recorded_loss(model_directory, class_name):
    expected = EXPECTED_OUTPUTS[class_name]
    loss_sum, _ = load_for_inference(TrainableModel, model_directory).compute_loss(EXAMPLES[expected["task"]])
    assert loss_sum.item() == pytest.approx(expected["loss"], rel=1e-5, abs=1e-6)


def copy_with_edited_metadata(class_name, parent_directory, old_text, new_text):
    model_directory = shutil.copytree(FIXTURES_DIRECTORY / class_name, parent_directory / "verifier")
    content = (model_directory / "part.json").read_text()
    assert old_text in content
    (model_directory / "part.json").write_text(content.replace(old_text, new_text))
    return model_directory


@pytest.mark.parametrize("class_name", EXPECTED_OUTPUTS)
def test_artifact_reproduces_loss(class_name):
    assert_recorded_loss(FIXTURES_DIRECTORY / class_name, class_name)


@pytest.mark.parametrize("class_name", EXPECTED_OUTPUTS)
def test_artifact_saved_in_current_format_reproduces_loss(class_name, tmp_path):
    model = load_for_training(TrainableModel, FIXTURES_DIRECTORY / class_name)
    save_model(model, tmp_path)
    assert json.loads((tmp_path / "part.json").read_bytes())["format"] == ARTIFACT_FORMAT
    assert load_for_training(TrainableModel, tmp_path).config == model.config
    assert_recorded_loss(tmp_path, class_name)
    current_weights = model.state_dict()
    assert migrate_weights(current_weights, type(model).__name__).keys() == current_weights.keys()


@pytest.mark.parametrize("class_name", list_class_names("rewriting"))
def test_rewriter_reproduces_edits(class_name):
    rewrite_inputs = [example.rewrite_input for example in EXAMPLES["rewriting"]]
    edit_scripts = generate_edits(load_fixture(class_name), rewrite_inputs)
    formatted_scripts = [" ".join(f"{op}:{word}" for op, word in edits) for edits in edit_scripts]
    assert formatted_scripts == EXPECTED_OUTPUTS[class_name]["edits"]


def test_cased_rewriter_disables_lower_casing():
    assert not load_fixture("Cased").config.do_lower_case


def test_reader_reproduces_answers():
    answers = load_fixture("Reader").predict_answers(EXAMPLES["questions"])
    for answer, expected in zip(answers, EXPECTED_OUTPUTS["Reader"]["answers"], strict=True):
        assert list(answer) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("class_name", list_class_names("claims"))
def test_verifier_reproduces_logits(class_name):
    expected = EXPECTED_OUTPUTS[class_name]
    outputs = load_fixture(class_name).predict_logits(EXAMPLES["claims"])
    max_token_logits = [max(logit for *_, logit in output.token_error_logits) for output in outputs]
    assert [output.entailment_logit for output in outputs] == pytest.approx(expected["entailment_logits"], abs=1e-6)
    assert max_token_logits == pytest.approx(expected["max_token_error_logits"], abs=1e-6)


@pytest.mark.parametrize("class_name", list_class_names("claims"))
@pytest.mark.parametrize("is_cross_lingual", [False, True])
def test_calibration_reproduces_claim_score(class_name, is_cross_lingual):
    weights = load_calibration_weights(FIXTURES_DIRECTORY / class_name, is_cross_lingual=is_cross_lingual)
    expected = EXPECTED_OUTPUTS[class_name]["claim_scores"][int(is_cross_lingual)]
    assert compute_claim_score(CLAIM_FEATURES, weights) == pytest.approx(expected)


def test_calibration_with_unknown_key_raises(tmp_path):
    model_directory = copy_with_edited_metadata("MarkingVerifier", tmp_path, '"doubt"', '"unknown_feature"')
    with pytest.raises(SuikoError, match="unknown_feature"):
        compute_claim_score(CLAIM_FEATURES, load_calibration_weights(model_directory))


def test_verifier_with_adapts_all_layers_loads(tmp_path):
    new_text = '"max_tokens": 190, "adapts_all_layers": true'
    model_directory = copy_with_edited_metadata("MarkingVerifier", tmp_path, '"max_tokens": 190', new_text)
    assert load_for_training(TrainableModel, model_directory).config.adapts_all_layers
    assert_recorded_loss(model_directory, "MarkingVerifier")


def test_rewritten_metadata_loads_old_weights_file(tmp_path):
    original_directory = FIXTURES_DIRECTORY / "MarkingVerifier"
    model_directory = shutil.copytree(original_directory, tmp_path / "verifier")
    write_metadata(model_directory, read_metadata(model_directory))
    assert get_weights_path(model_directory).name == get_weights_path(original_directory).name
    assert_recorded_loss(model_directory, "MarkingVerifier")


def test_checkpoint_resumes_with_recorded_losses(tmp_path):
    """Steps 6 to 10 depend on the stored optimizer state as well as on the weights."""
    checkpoint_path = Path(shutil.copy(FIXTURES_DIRECTORY / "checkpoint.pt", tmp_path))
    model = ProgrammerInterpreter(make_compact_config("bart", 2, 48))
    training_config = TrainingConfig(10, 2, 1e-2, warmup_steps=2, evaluation_count=1)
    history = train_model(model, EXAMPLES["rewriting"], EXAMPLES["rewriting"], training_config, checkpoint_path)
    assert [row["loss"] for row in history] == pytest.approx(RECORDING["resumed_losses"], rel=1e-4)
