from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from transformers import AutoConfig, AutoModel, AutoTokenizer

from suiko.data.sample import SampleCorpora
from suiko.models.artifacts import read_metadata
from suiko.rewriting.config import KEEP_HEAVY_CLASS_WEIGHTS
from suiko.study import ablations, experiments, training_stages
from suiko.study.profiles import PROFILES
from suiko.study.run import Run
from suiko.training.synthetic.paraphrased_questions import generate_paraphrased_qa_examples


@pytest.fixture
def make_run(tmp_path, monkeypatch, float32_precision):
    """A function that returns a run of any profile on the embedded sample."""
    monkeypatch.setattr("suiko.study.run.select_corpora", lambda *_: SampleCorpora(None, 0))
    monkeypatch.setattr(Run, "get_sample_size", lambda self, purpose, override=None: override or 4)
    return lambda profile: Run("02_model_training", profile, None, str(tmp_path), 0)


@pytest.fixture(scope="module")
def tiny_encoder_path(tmp_path_factory):
    source_directory = Path(__file__).parents[1] / "format_1" / "encoder"
    model_directory = tmp_path_factory.mktemp("encoder")
    AutoTokenizer.from_pretrained(source_directory).save_pretrained(model_directory)
    config = AutoConfig.from_pretrained(source_directory, max_position_embeddings=514)
    AutoModel.from_config(config).save_pretrained(model_directory)
    return str(model_directory)


def read_phase_metadata(run, model_name):
    """Return the metadata of both training phases, after asserting that the second continues the first."""
    first_phase = read_metadata(run.output_directory / "rounds" / model_name)
    final_phase = read_metadata(run.output_directory / "models" / model_name)
    assert first_phase["architecture"] == final_phase["architecture"]
    assert first_phase["weights"] != final_phase["weights"]
    assert not first_phase["is_continued"]
    assert final_phase["is_continued"]
    return first_phase, final_phase


def test_train_final_rewriter_ends_with_keep_heavy_phase(make_run, tiny_bart_path):
    run = make_run("cpu")
    training_stages.train_final_rewriter(run, "rewriter", 0.75, 1, tiny_bart_path)
    first_phase, final_phase = read_phase_metadata(run, "rewriter")
    assert first_phase["architecture"] == "ProgrammerInterpreter"
    assert first_phase["config"]["head"] == "factorized"
    assert first_phase["config"]["class_weights"] is None
    assert tuple(final_phase["config"]["class_weights"]) == KEEP_HEAVY_CLASS_WEIGHTS
    assert final_phase["config"] | {"class_weights": None} == first_phase["config"]


def test_train_reader_ends_with_paraphrased_questions(make_run, tiny_encoder_path):
    run = make_run("cpu")
    training_stages.train_reader(run, None, 1, tiny_encoder_path)
    first_phase, final_phase = read_phase_metadata(run, "reader")
    assert first_phase["architecture"] == "ExtractiveQAModel"
    assert first_phase["config"] == final_phase["config"]
    assert len(list(run.output_directory.glob("stages/build_paraphrased_qa_examples-*"))) == 2


@pytest.mark.parametrize(
    ("model_name", "architecture"), [("rewriter", "ProgrammerInterpreter"), ("baseline", "Seq2SeqRewriter")]
)
def test_paper_profile_trains_unmodified_rewriter(make_run, tiny_bart_path, model_name, architecture):
    run = make_run("paper")
    loss_curve = training_stages.train_final_rewriter(run, model_name, 0.95, 1, tiny_bart_path)
    assert np.isfinite(loss_curve[["loss", "validation_loss"]].iloc[-1]).all()
    metadata = read_metadata(run.output_directory / "models" / model_name)
    assert metadata["architecture"] == architecture
    assert not metadata["is_continued"]
    expected_config = {
        "lora_rank": 0,
        "max_length": 1024,
        "head": "softmax",
        "context": "article",
        "class_weights": None,
    }
    assert metadata["config"].items() >= expected_config.items()
    assert metadata["training_config"].items() >= {"batch_size": 16, "learning_rate": 6e-5}.items()

    dataset = run.load_dataset("cnndm", "test", max_rows=1)
    assert run.resolve_model(model_name).is_relative_to(run.output_directory)
    assert len(experiments.rewrite_pairs(run, dataset, 0.95, model_name)) > 0


def test_paper_profile_trains_reader_in_one_phase(make_run, tiny_encoder_path):
    run = make_run("paper")
    loss_curve = training_stages.train_reader(run, None, 1, tiny_encoder_path)
    assert np.isfinite(loss_curve.validation_loss.iloc[-1])
    metadata = read_metadata(run.output_directory / "models" / "reader")
    assert metadata["config"]["lora_rank"] == 0
    assert not metadata["is_continued"]


def test_train_ablations_changes_only_factor_fields(make_run, tiny_bart_path, monkeypatch):
    specs = PROFILES["cpu"].training_specs
    tiny_config = replace(specs["rewriter"].model_config, base_model_name_or_path=tiny_bart_path)
    monkeypatch.setitem(specs, "rewriter", replace(specs["rewriter"], model_config=tiny_config))
    expected_changes = {
        "whole article": {"context": "article", "max_length": 512},
        "equation 6": {"head": "softmax"},
        "inverse class weights": {"class_weights": "inverse_frequency"},
        "beam search": {},
    }
    run = make_run("cpu")
    models = ablations.train_ablations(run, list(expected_changes), 1, run.load_dataset("cnndm", "validation"))
    control_config = read_metadata(models["control"].model_directory)["config"]
    for factor_name, changes in expected_changes.items():
        assert read_metadata(models[factor_name].model_directory)["config"] == control_config | changes
    assert models["beam search"].num_beams == 4


def test_paraphrased_questions_are_answered_outside_lead():
    lead = "警察は5日、大阪市の路上で会社員の男を逮捕した。"
    body = "男は自転車を盗んだ疑いが持たれているという。警察によると、男は大阪市で逮捕された際に容疑を認めた。"
    examples = list(generate_paraphrased_qa_examples([lead + body], ["速報"], 0))
    assert "大阪市" in [example.context[example.answer_start : example.answer_end] for example in examples]
    assert not any(lead in example.context or "いつ" in example.question for example in examples)


@pytest.mark.parametrize("seed", range(3))
def test_paraphrased_questions_are_seeded_and_mostly_answerable(japanese_dataset, seed):
    arguments = (japanese_dataset.article, japanese_dataset.headline, seed)
    examples = list(generate_paraphrased_qa_examples(*arguments))
    assert examples == list(generate_paraphrased_qa_examples(*arguments))
    assert all(0 <= example.answer_start <= example.answer_end <= len(example.context) for example in examples)
    assert sum(example.answer_end > example.answer_start for example in examples) > 0.7 * len(examples) > 0
