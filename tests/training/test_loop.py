import os
import runpy
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch
from helpers import ACCELERATE_LAUNCH_ARGUMENTS
from safetensors.torch import load_file

from suiko import SuikoError
from suiko.factcheck.verifier import LabeledClaim, TokenLevelVerifier
from suiko.models.artifacts import get_weights_path, read_metadata, write_artifact
from suiko.models.serialization import load_for_inference
from suiko.models.trainable import ModelConfig
from suiko.rewriting.config import make_compact_config
from suiko.rewriting.examples import RewriteExample, RewriteInput
from suiko.rewriting.generation import generate_edits
from suiko.rewriting.modeling import ProgrammerInterpreter
from suiko.training.cached_training import train_cached_model, train_unless_cached
from suiko.training.loop import TrainingConfig, read_checkpoint, train_model

TIMEOUT_SECONDS = 600
TINY_MODELS_DIRECTORY = Path(__file__).parents[1] / "format_1"
# 51 examples in batches of 5 end in a batch of 1, which leaves the second of two processes an empty shard.
TRAINING_SCRIPT = """
import sys
from itertools import islice
from pathlib import Path

from suiko.data import sample
from suiko.rewriting.config import make_compact_config
from suiko.rewriting.examples import generate_examples
from suiko.rewriting.modeling import ProgrammerInterpreter
from suiko.training.cached_training import train_cached_model
from suiko.training.loop import TrainingConfig


def train_rewriter(base_model_path, output_directory):
    dataset = sample.load_articles("english")
    examples = [example for example, _ in islice(generate_examples(dataset.article, dataset.summary, 0.95), 51)]
    config = make_compact_config(base_model_path, 2, 192)
    training_config = TrainingConfig(30, 5, 1e-3, warmup_steps=2, evaluation_count=15)
    model_directory = Path(output_directory, "rewriter")
    train_cached_model(ProgrammerInterpreter, config, training_config, examples, examples[:2], model_directory)


if __name__ == "__main__":
    train_rewriter(*sys.argv[1:])
"""


class TrainingRunner:
    """Runs `TRAINING_SCRIPT` in float32 on one thread, so that the results of all processes are comparable."""

    def __init__(self, script_path, base_model_path):
        self.script_path = script_path
        self.base_model_path = base_model_path

    def train_in_process(self, output_directory):
        thread_count = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            with pytest.MonkeyPatch.context() as monkeypatch:
                monkeypatch.setenv("SUIKO_PRECISION", "float32")
                runpy.run_path(str(self.script_path))["train_rewriter"](self.base_model_path, output_directory)
        finally:
            torch.set_num_threads(thread_count)

    @contextmanager
    def start_subprocess(self, output_directory, *launch_arguments):
        command = [sys.executable, *launch_arguments, self.script_path, self.base_model_path, output_directory]
        environment = os.environ | {"SUIKO_PRECISION": "float32", "OMP_NUM_THREADS": "1"}
        process = subprocess.Popen(command, env=environment)
        try:
            yield process
        finally:
            process.terminate()  # unlike SIGKILL, lets a launcher stop its workers
            process.wait(TIMEOUT_SECONDS)


@pytest.fixture(scope="module")
def training_runner(tiny_bart_path, tmp_path_factory):
    script_path = tmp_path_factory.mktemp("script") / "train.py"
    script_path.write_text(TRAINING_SCRIPT)
    return TrainingRunner(script_path, tiny_bart_path)


@pytest.fixture(scope="module")
def uninterrupted_run(training_runner, tmp_path_factory):
    output_directory = tmp_path_factory.mktemp("uninterrupted")
    training_runner.train_in_process(output_directory)
    return output_directory


def load_weights(output_directory):
    return load_file(get_weights_path(output_directory / "rewriter"))


def wait_for_checkpoint(process, output_directory):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (paths := list(output_directory.glob("checkpoints/rewriter-*.pt"))):
        assert process.poll() is None
        assert time.monotonic() < deadline
        time.sleep(0.005)
    (checkpoint_path,) = paths
    return checkpoint_path


def test_training_lowers_validation_loss(uninterrupted_run):
    history = read_metadata(uninterrupted_run / "rewriter")["history"]
    losses = [row["validation_loss"] for row in history if "validation_loss" in row]
    assert losses[-1] < losses[0]


def test_killed_training_resumes_to_identical_weights(training_runner, uninterrupted_run, tmp_path):
    with training_runner.start_subprocess(tmp_path) as process:
        checkpoint_path = wait_for_checkpoint(process, tmp_path)
        process.kill()
    first_step_seconds = read_checkpoint(checkpoint_path, "ProgrammerInterpreter")["history"][0]["seconds"]
    training_runner.train_in_process(tmp_path)
    torch.testing.assert_close(load_weights(tmp_path), load_weights(uninterrupted_run), rtol=0, atol=0)
    assert read_metadata(tmp_path / "rewriter")["history"][0]["seconds"] == round(first_step_seconds, 4)


def test_two_processes_match_single_process(training_runner, uninterrupted_run, tmp_path):
    with training_runner.start_subprocess(tmp_path, *ACCELERATE_LAUNCH_ARGUMENTS) as process:
        assert process.wait(TIMEOUT_SECONDS) == 0
    torch.testing.assert_close(load_weights(tmp_path), load_weights(uninterrupted_run), rtol=0, atol=2e-3)


def test_bfloat16_training_and_inference_learn_the_example(monkeypatch, tmp_path):
    monkeypatch.setenv("SUIKO_PRECISION", "bfloat16")
    example = RewriteExample(RewriteInput(["he ran home ."], 0, []), "he ran .")
    config = make_compact_config(str(TINY_MODELS_DIRECTORY / "bart"), 2, 48)
    training_config = TrainingConfig(30, 1, 2e-2, warmup_steps=2, evaluation_count=1)
    model_directory = tmp_path / "rewriter"
    metadata = train_cached_model(ProgrammerInterpreter, config, training_config, [example], [example], model_directory)
    assert metadata["history"][-1]["loss"] < 0.1 * metadata["history"][0]["loss"]

    model = load_for_inference(ProgrammerInterpreter, model_directory)
    assert {parameter.dtype for parameter in model.parameters()} == {torch.bfloat16}
    (edits,) = generate_edits(model, [example.rewrite_input])
    assert [edit.op for edit in edits] == ["KEEP", "KEEP", "DEL", "KEEP"]


def train_verifier(checkpoint_path, interpolation_weight=1.0, lora_rank=2):
    """Return the update of each trainable parameter."""
    torch.manual_seed(0)
    model = TokenLevelVerifier(ModelConfig(str(TINY_MODELS_DIRECTORY / "encoder"), lora_rank))
    parameters = model.get_trainable_parameters()
    initial_weights = {name: parameter.detach().clone() for name, parameter in parameters.items()}
    claims = [LabeledClaim("he ran home .", "he ran .")]
    training_config = TrainingConfig(3, 1, 1e-2, warmup_steps=1, interpolation_weight=interpolation_weight)
    train_model(model, claims, claims, training_config, checkpoint_path)
    return {name: parameter.detach().cpu() - initial_weights[name] for name, parameter in parameters.items()}


def test_interpolation_scales_only_base_model_updates(float32_precision, tmp_path):
    full_updates = train_verifier(tmp_path / "full.pt")
    interpolated_updates = train_verifier(tmp_path / "interpolated.pt", interpolation_weight=0.5)
    for name, update in full_updates.items():
        scale = 1.0 if "lora_A" in name or name.startswith("token_classifier") else 0.5
        torch.testing.assert_close(interpolated_updates[name], scale * update)


def test_checkpoint_of_another_config_is_rejected(float32_precision, tmp_path):
    train_verifier(tmp_path / "checkpoint.pt")
    with pytest.raises(SuikoError, match="disagree on the parameter"):
        train_verifier(tmp_path / "checkpoint.pt", lora_rank=0)


def test_train_unless_cached_trains_only_when_inputs_change(tmp_path):
    fingerprints = []

    def record_training(fingerprint):
        fingerprints.append(fingerprint)
        write_artifact(tmp_path, b"", architecture="Parser", config={}, fingerprint=fingerprint)

    for seed in (0, 0, 1):
        metadata = train_unless_cached(tmp_path, [seed], record_training)
    assert len(fingerprints) == 2
    assert metadata["fingerprint"] == fingerprints[-1]
