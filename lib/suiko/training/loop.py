"""The training loop for every `TrainableModel`: single- or multi-process, and exactly resumable."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs, InitProcessGroupKwargs
from torch import nn
from tqdm import tqdm

from suiko.errors import SuikoError
from suiko.io.atomic import write_atomically
from suiko.models.batching import iterate_shuffled_batches
from suiko.models.device import get_device, get_dtype
from suiko.models.migrations import CHECKPOINT_FORMAT, migrate_checkpoint
from suiko.models.trainable import TrainableModel

_MAX_GRADIENT_NORM = 1.0
_SEED_STRIDE = 1_000_003
"""Separates the per-step seeds of runs whose `seed` differs."""
_HISTORY_DECIMALS = 4
_INTERPOLATED_PARAMETER_PATTERN = re.compile(r"lora_B|^model\.\w*classifier")
"""The parameters by which a verifier differs from its base model. Its new token classifier is not among them."""

type History = list[dict[str, float]]
"""One row per step: `step`, `loss`, `seconds` and, after an evaluation, `validation_loss`."""


@dataclass(frozen=True)
class TrainingConfig:
    """The hyperparameters of one training phase."""

    max_steps: int
    batch_size: int = 16
    learning_rate: float = 6e-4
    warmup_steps: int = 50
    evaluation_count: int = 10
    """The number of times that the validation loss is computed and a checkpoint is saved."""
    seed: int = 0
    interpolation_weight: float = 1.0
    """The fraction of a verifier's weight update to retain. About 0.5 generalizes better to other domains."""

    def get_learning_rate(self, step: int) -> float:
        """Return the learning rate at the zero-based `step`: linear warmup, then linear decay."""
        warmup_factor = (step + 1) / max(self.warmup_steps, 1)
        decay_factor = (self.max_steps - step) / max(self.max_steps - self.warmup_steps, 1)
        return self.learning_rate * min(warmup_factor, decay_factor, 1.0)

    def is_evaluation_step(self, step: int) -> bool:
        """Return whether to evaluate and save a checkpoint after the zero-based `step`."""
        interval = max(self.max_steps // self.evaluation_count, 1)
        return (step + 1) % interval == 0 or step + 1 == self.max_steps


class _LossModule(nn.Module):
    """Expose `compute_loss` as `forward`, the only method through which DistributedDataParallel tracks gradients."""

    def __init__(self, model: TrainableModel[Any]) -> None:
        super().__init__()
        self.model = model

    def forward(self, examples: list[Any]) -> tuple[torch.Tensor, int]:
        return self.model.compute_loss(examples)


@contextmanager
def _use_deterministic_algorithms() -> Iterator[None]:
    """By default, some CUDA reductions sum in the order in which their threads finish."""
    was_enabled = torch.are_deterministic_algorithms_enabled()
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(was_enabled or get_device().type == "cuda")
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(was_enabled)


@_use_deterministic_algorithms()
def train_model[Example](
    model: TrainableModel[Example],
    train_examples: Sequence[Example],
    eval_examples: Sequence[Example],
    training_config: TrainingConfig,
    checkpoint_path: Path,
) -> History:
    """Train `model` in place, resuming from `checkpoint_path` if it exists."""
    if not train_examples or not eval_examples:
        raise SuikoError(
            f"there is nothing to train or validate on: train_examples has {len(train_examples)} rows and "
            f"eval_examples has {len(eval_examples)}; add data, or increase threshold"
        )
    accelerator = _create_accelerator()
    distributed_model = _prepare_model(accelerator, model)
    parameters = model.get_trainable_parameters()
    optimizer = torch.optim.Adam(parameters.values(), fused=True)
    initial_weights = _copy_interpolated_weights(parameters, training_config)
    history = _restore_checkpoint(checkpoint_path, model, optimizer) if checkpoint_path.exists() else []

    first_step = len(history)
    lengths = [model.get_sequence_length(example) for example in train_examples]
    batches = iterate_shuffled_batches(lengths, training_config.batch_size, training_config.seed)
    progress_bar = tqdm(
        islice(batches, first_step, training_config.max_steps),
        desc=f"training {type(model).__name__}",
        initial=first_step,
        total=training_config.max_steps,
        mininterval=5,
        disable=not accelerator.is_main_process,
    )
    for step, batch_indices in enumerate(progress_bar, first_step):
        start_time = time.perf_counter()
        # Seeding every step makes dropout independent of where training resumed.
        seed_offset = step * accelerator.num_processes + accelerator.process_index
        torch.manual_seed(training_config.seed * _SEED_STRIDE + seed_offset)
        distributed_model.train()
        batch = [train_examples[index] for index in batch_indices]
        shard_loss, mean_loss = _compute_shard_loss(accelerator, distributed_model, batch)
        accelerator.backward(shard_loss)
        accelerator.clip_grad_norm_(parameters.values(), _MAX_GRADIENT_NORM)
        optimizer.param_groups[0]["lr"] = training_config.get_learning_rate(step)
        optimizer.step()
        optimizer.zero_grad()
        history.append({"step": step + 1, "loss": mean_loss, "seconds": time.perf_counter() - start_time})
        if training_config.is_evaluation_step(step):
            validation_loss = _compute_validation_loss(model, eval_examples, training_config.batch_size)
            history[-1]["validation_loss"] = validation_loss
            progress_bar.set_postfix(validation=validation_loss, refresh=False)
            if accelerator.is_main_process:
                _save_checkpoint(checkpoint_path, model, optimizer, history)

    accelerator.wait_for_everyone()
    for name, initial_weight in initial_weights.items():
        parameter = parameters[name]
        parameter.data = torch.lerp(initial_weight, parameter.data, training_config.interpolation_weight)
    model.eval()
    return history


def round_history(history: History) -> History:
    """Round the values of `history` for storage in an artifact's metadata."""
    return [{name: round(value, _HISTORY_DECIMALS) for name, value in row.items()} for row in history]


def _create_accelerator() -> Accelerator:
    return Accelerator(
        cpu=get_device().type == "cpu",
        # `get_dtype` controls precision. A saved accelerate config must not enable loss scaling.
        mixed_precision="no",
        gradient_accumulation_steps=1,
        kwargs_handlers=[
            DistributedDataParallelKwargs(find_unused_parameters=True),
            # The other processes block here while the main process runs a whole notebook.
            InitProcessGroupKwargs(timeout=timedelta(days=2)),
        ],
    )


def _prepare_model(accelerator: Accelerator, model: TrainableModel[Any]) -> nn.Module:
    """Cast the frozen parameters to `get_dtype()`, move `model` to its device, and wrap it for distributed training."""
    for parameter in model.parameters():
        if not parameter.requires_grad:
            parameter.data = parameter.data.to(get_dtype())
    device = get_device() if accelerator.num_processes == 1 else accelerator.device
    return accelerator.prepare(_LossModule(model).to(device), device_placement=[False])


def _copy_interpolated_weights(
    parameters: dict[str, torch.Tensor], training_config: TrainingConfig
) -> dict[str, torch.Tensor]:
    if training_config.interpolation_weight >= 1:
        return {}
    names = filter(_INTERPOLATED_PARAMETER_PATTERN.search, parameters)
    return {name: parameters[name].detach().clone() for name in names}


def _create_autocast(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=get_dtype() == torch.bfloat16)


def _compute_shard_loss[Example](
    accelerator: Accelerator, distributed_model: nn.Module, batch: list[Example]
) -> tuple[torch.Tensor, float]:
    """Return the loss of this process's shard of `batch`, and the mean loss of the whole batch.

    The shard's loss is scaled so that the averaged gradient does not depend on the number of processes.
    """
    shard = batch[accelerator.process_index :: accelerator.num_processes]
    # A process with an empty shard must still join the backward pass, so it runs one example with a weight of 0.
    with _create_autocast(accelerator.device):
        loss_sum, count = distributed_model(shard or batch[:1])
    if not shard:
        loss_sum = loss_sum * 0
        count = 0
    shard_totals = torch.tensor([loss_sum.item(), count], device=loss_sum.device)
    batch_loss_sum, batch_count = accelerator.reduce(shard_totals, "sum").tolist()
    return loss_sum * accelerator.num_processes / batch_count, batch_loss_sum / batch_count


@torch.no_grad()
def _compute_validation_loss[Example](
    model: TrainableModel[Example], examples: Sequence[Example], batch_size: int
) -> float:
    model.eval()
    sorted_examples = sorted(examples, key=model.get_sequence_length)
    batches = [sorted_examples[start : start + batch_size] for start in range(0, len(examples), batch_size)]
    with _create_autocast(model.device):
        outputs = [model.compute_loss(batch) for batch in batches]
    return sum(loss_sum.item() for loss_sum, _ in outputs) / sum(count for _, count in outputs)


def read_checkpoint(checkpoint_path: Path, architecture: str) -> dict[str, Any]:
    """Return a checkpoint's `history`, and its `weights` and `optimizer` state by current parameter name."""
    checkpoint = torch.load(checkpoint_path, map_location="cpu", weights_only=True)
    if checkpoint["format"] > CHECKPOINT_FORMAT:
        raise SuikoError(
            f"{checkpoint_path} has format {checkpoint['format']}, which is above {CHECKPOINT_FORMAT}; "
            "upgrade suiko to resume from it"
        )
    return migrate_checkpoint(checkpoint, architecture)


def _save_checkpoint(
    checkpoint_path: Path, model: TrainableModel[Any], optimizer: torch.optim.Optimizer, history: History
) -> None:
    parameters = model.get_trainable_parameters()
    names = list(parameters)
    optimizer_state = {names[index]: state for index, state in optimizer.state_dict()["state"].items()}
    checkpoint = {"format": CHECKPOINT_FORMAT, "weights": parameters, "optimizer": optimizer_state, "history": history}
    with write_atomically(checkpoint_path) as temporary_path, temporary_path.open("wb") as file:
        torch.save(checkpoint, file)


def _restore_checkpoint(checkpoint_path: Path, model: TrainableModel[Any], optimizer: torch.optim.Optimizer) -> History:
    checkpoint = read_checkpoint(checkpoint_path, type(model).__name__)
    names = list(model.get_trainable_parameters())
    mismatched_names = checkpoint["weights"].keys() ^ set(names)
    if mismatched_names:
        raise SuikoError(
            f"{checkpoint_path} and the model disagree on the parameter {min(mismatched_names)}; "
            "use the config that wrote the checkpoint, or move the file to start again"
        )
    model.load_state_dict(checkpoint["weights"], strict=False)
    state_by_index = {names.index(name): state for name, state in checkpoint["optimizer"].items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state_by_index})
    return checkpoint["history"]
