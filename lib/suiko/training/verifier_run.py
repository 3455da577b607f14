"""Train a verifier on prepared claims, and export its checkpoint as a model that `--model` loads."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from suiko.errors import SuikoError
from suiko.factcheck.verifier import LabeledClaim, TokenLevelVerifier
from suiko.models.pretrained import get_revision
from suiko.models.serialization import save_model
from suiko.models.trainable import ModelConfig
from suiko.training.loop import TrainingConfig, read_checkpoint, round_history, train_model

BASE_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
_CHECKPOINT_PATTERN = "checkpoint-*.pt"
_HASH_LENGTH = 12


@dataclass(frozen=True)
class VerifierProfile:
    """The settings of a training run."""

    model_config: ModelConfig
    training_config: TrainingConfig
    validation_stride: int
    """The validation loss is computed on every `validation_stride`-th claim."""


PROFILES = {
    "cpu": VerifierProfile(
        ModelConfig(BASE_MODEL, lora_rank=16, max_length=384),
        TrainingConfig(max_steps=3000, batch_size=16, learning_rate=4e-4, warmup_steps=40, evaluation_count=50),
        validation_stride=120,
    ),
    "gpu": VerifierProfile(
        ModelConfig(BASE_MODEL, lora_rank=64, max_length=384, adapts_all_layers=True),
        TrainingConfig(max_steps=4600, batch_size=64, learning_rate=3e-4, warmup_steps=200, evaluation_count=8),
        validation_stride=8,
    ),
}


def compute_checkpoint_name(profile: VerifierProfile, train_claims: Sequence[LabeledClaim]) -> str:
    """Return a file name with a hash of `profile` and `train_claims`, so that a run never resumes on other inputs."""
    # These keys and their order are hashed. Changing them would rename the checkpoints of unfinished runs.
    model_settings = {
        "base": profile.model_config.base_model_name_or_path,
        "rank": profile.model_config.lora_rank,
        "max_tokens": profile.model_config.max_length,
        "adapts_all_layers": profile.model_config.adapts_all_layers,
    }
    training_settings = {
        "steps": profile.training_config.max_steps,
        "batch_size": profile.training_config.batch_size,
        "learning_rate": profile.training_config.learning_rate,
        "warmup": profile.training_config.warmup_steps,
        "checks": profile.training_config.evaluation_count,
        "seed": profile.training_config.seed,
        "kept": profile.training_config.interpolation_weight,
    }
    digest = hashlib.sha256(json.dumps([model_settings, training_settings, train_claims]).encode()).hexdigest()
    return f"checkpoint-{digest[:_HASH_LENGTH]}.pt"


def train_verifier(
    profile: VerifierProfile,
    train_claims: Sequence[LabeledClaim],
    validation_claims: Sequence[LabeledClaim],
    output_directory: Path,
) -> None:
    """Train a verifier, resuming from the checkpoint in `output_directory` if there is one, and export it."""
    checkpoint_path = output_directory / compute_checkpoint_name(profile, train_claims)
    for existing_path in output_directory.glob(_CHECKPOINT_PATTERN):
        if existing_path != checkpoint_path:
            raise SuikoError(
                f"{existing_path} was trained on other examples or another profile; "
                f"change --out, or rename it to {checkpoint_path.name} to resume from it regardless"
            )
    torch.manual_seed(profile.training_config.seed)
    verifier = TokenLevelVerifier(profile.model_config)
    train_model(verifier, train_claims, validation_claims, profile.training_config, checkpoint_path)
    del verifier  # `export_checkpoint` loads another copy
    export_checkpoint(profile, output_directory)


def export_checkpoint(profile: VerifierProfile, output_directory: Path) -> None:
    """Write the checkpoint in `output_directory`, finished or not, to its subdirectory `models/verifier`."""
    checkpoint_path = next(output_directory.glob(_CHECKPOINT_PATTERN), None)
    if checkpoint_path is None:
        raise SuikoError(f"{output_directory} has no checkpoint; train without --export first")
    checkpoint = read_checkpoint(checkpoint_path, TokenLevelVerifier.__name__)
    verifier = TokenLevelVerifier(profile.model_config)
    if checkpoint["weights"].keys() != verifier.get_trainable_parameters().keys():
        raise SuikoError(f"{checkpoint_path} was trained with another profile; change --profile")
    verifier.load_state_dict(checkpoint["weights"], strict=False)
    history = round_history(checkpoint["history"])
    save_model(
        verifier,
        output_directory / "models" / "verifier",
        base_revision=get_revision(profile.model_config.base_model_name_or_path),
        training_config=asdict(profile.training_config),
        example_count=len(history) * profile.training_config.batch_size,
        history=history,
    )
