"""Train a model unless the same data, config and code have already produced its artifact."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import wait_for_everyone

from suiko.models.artifacts import Metadata, has_artifact, read_metadata
from suiko.models.device import get_dtype
from suiko.models.pretrained import LOCAL_REVISION, get_revision
from suiko.models.serialization import load_for_training, save_model
from suiko.models.trainable import ModelConfig, TrainableModel
from suiko.training.fingerprint import compute_fingerprint
from suiko.training.loop import TrainingConfig, round_history, train_model


def is_main_process() -> bool:
    """Return whether this process has rank 0. Only that process writes files."""
    return os.environ.get("RANK", "0") == "0"


def train_unless_cached(
    output_directory: Path, fingerprint_inputs: Sequence[Any], train: Callable[[str], None]
) -> Metadata:
    """Call `train(fingerprint)` unless `output_directory` has an artifact with that fingerprint. Return its metadata.

    `train` must write the artifact to `output_directory`, with its argument as the metadata value `fingerprint`.
    """
    fingerprint = compute_fingerprint(*fingerprint_inputs)
    is_cached = has_artifact(output_directory) and read_metadata(output_directory).get("fingerprint") == fingerprint
    if not is_cached:
        train(fingerprint)
    return read_metadata(output_directory)


def train_cached_model[Example](
    model_class: type[TrainableModel[Example]],
    source: ModelConfig | Path,
    training_config: TrainingConfig,
    train_examples: Sequence[Example],
    eval_examples: Sequence[Example],
    output_directory: Path,
    **config_overrides: Any,
) -> Metadata:
    """Train a model into `output_directory` unless it is already there, and return its metadata.

    `source` is the config of a new model, or the directory of an artifact to train further. `config_overrides` replace
    fields of its config.
    """
    base_revision = _get_base_revision(source)

    def train_and_save(fingerprint: str) -> None:
        torch.manual_seed(training_config.seed)
        model = _initialize_model(model_class, source, config_overrides)
        checkpoint_path = output_directory.parent / "checkpoints" / f"{output_directory.name}-{fingerprint}.pt"
        history = train_model(model, train_examples, eval_examples, training_config, checkpoint_path)
        if is_main_process():
            save_model(
                model,
                output_directory,
                fingerprint=fingerprint,
                is_continued=isinstance(source, Path),
                base_revision=base_revision,
                training_config=asdict(training_config),
                example_count=len(train_examples),
                history=round_history(history),
            )
            checkpoint_path.unlink()
        wait_for_everyone()

    model_inputs = [model_class, source, config_overrides, base_revision]
    training_inputs = [train_model, str(get_dtype()), training_config, train_examples, eval_examples]
    return train_unless_cached(output_directory, model_inputs + training_inputs, train_and_save)


def _get_base_revision(source: ModelConfig | Path) -> str:
    config = asdict(source) if isinstance(source, ModelConfig) else read_metadata(source)["config"]
    base_model_name = config["base_model_name_or_path"]
    return get_revision(base_model_name) if base_model_name else LOCAL_REVISION


def _initialize_model[Example](
    model_class: type[TrainableModel[Example]], source: ModelConfig | Path, config_overrides: dict[str, Any]
) -> TrainableModel[Example]:
    if isinstance(source, ModelConfig):
        return model_class(replace(source, **config_overrides))
    stored_model = load_for_training(TrainableModel, source, **config_overrides)
    if isinstance(stored_model, model_class):
        return stored_model
    # `model_class` is a subclass of the stored class, and its additional head starts untrained.
    model = model_class(stored_model.config)
    model.load_state_dict(stored_model.get_trainable_parameters(), strict=False)
    return model
