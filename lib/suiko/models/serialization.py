"""Save trained models as artifacts, and load them for training or inference."""

from collections import defaultdict
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from suiko.errors import SuikoError
from suiko.locking import synchronized
from suiko.models.artifacts import METADATA_FILE_NAME, get_weights_path, read_metadata, write_artifact
from suiko.models.device import get_device, get_dtype
from suiko.models.migrations import migrate_weights
from suiko.models.pretrained import LOCAL_REVISION, pin_revision
from suiko.models.registry import resolve_architecture
from suiko.models.trainable import ModelConfig, TrainableModel

MAX_CACHED_VERSIONS = 4
_cached_models: dict[tuple[type, object], dict[object, Any]] = defaultdict(dict)
"""By class and model name, then by version, least recently used first."""


def save_model(model: TrainableModel[Any], model_directory: Path, **metadata: Any) -> None:
    """Write the trainable parameters and the config of `model`. Adapters are stored in float16."""
    dtype = torch.float16 if model.config.lora_rank else torch.float32
    parameters = model.get_trainable_parameters()
    weights = {name: parameter.detach().to("cpu", dtype).contiguous() for name, parameter in parameters.items()}
    architecture = type(model).__name__
    write_artifact(model_directory, save(weights), architecture=architecture, config=asdict(model.config), **metadata)


def load_for_training[Model: TrainableModel[Any]](
    model_class: type[Model], model_directory: Path, **config_overrides: Any
) -> Model:
    """Load an artifact with its adapters unmerged. Its architecture must be `model_class` or a subclass of it."""
    architecture = read_metadata(model_directory)["architecture"]
    stored_class = resolve_architecture(architecture)
    if stored_class is None or not issubclass(stored_class, model_class):
        raise SuikoError(
            f"{model_directory} holds a {architecture}, not a {model_class.__name__}; check the directory's name"
        )
    config = _read_config(stored_class.config_class, model_directory)
    model = stored_class(replace(config, **config_overrides))
    try:
        weights = migrate_weights(load_file(get_weights_path(model_directory)), architecture)
        mismatched_names = weights.keys() ^ model.get_trainable_parameters().keys()
        if mismatched_names:
            raise RuntimeError(f"the config and the weights file disagree on {min(mismatched_names)}")
        model.load_state_dict(weights, strict=False)
    except (OSError, RuntimeError, SafetensorError) as error:
        cause = str(error).partition("\n")[0]
        raise SuikoError(
            f"cannot load the weights in {model_directory} ({cause}); copy or train the model again"
        ) from error
    return model


def _read_config(config_class: type[ModelConfig], model_directory: Path) -> ModelConfig:
    """Return the stored config, with the base model pinned to the commit that it was trained on."""
    metadata = read_metadata(model_directory)
    try:
        # JSON has no tuples, and a frozen config must be hashable.
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in metadata["config"].items()
        }
        config = config_class(**fields)
    except (TypeError, AttributeError) as error:
        raise SuikoError(
            f"{model_directory / METADATA_FILE_NAME} has a damaged config ({error}); copy or train the model again"
        ) from error
    pinned_name = pin_revision(config.base_model_name_or_path, metadata.get("base_revision", LOCAL_REVISION))
    return replace(config, base_model_name_or_path=pinned_name)


@synchronized
def load_for_inference[Model: TrainableModel[Any]](
    model_class: type[Model], source: Path | ModelConfig, **config_overrides: Any
) -> Model:
    """Return a frozen model with merged adapters, on `get_device()` and in `get_dtype()`.

    `source` is an artifact directory, or the config of a pretrained model to use without further training.
    `config_overrides` replace fields of the config, such as `num_beams`.
    """
    if isinstance(source, ModelConfig):
        model = model_class(replace(source, **config_overrides))
    else:
        model = load_for_training(model_class, source, **config_overrides)
    for name, module in list(model.named_modules()):
        if hasattr(module, "lora_A"):
            module.merge()
            model.set_submodule(name, module.get_base_layer())
    return model.requires_grad_(False).to(get_device(), get_dtype()).eval()


@synchronized
def get_cached_model[Model: TrainableModel[Any]](
    model_class: type[Model], source: Path | ModelConfig, **config_overrides: Any
) -> Model:
    """Cache `load_for_inference`, for up to `MAX_CACHED_VERSIONS` versions of each name, to bound memory use."""
    if isinstance(source, ModelConfig):
        versions = _cached_models[model_class, source]
        artifact_identity = None
    else:
        versions = _cached_models[model_class, source.name]
        metadata = read_metadata(source)
        artifact_identity = repr([metadata.get(key) for key in ("weights", "architecture", "config", "base_revision")])
    version = (get_device(), get_dtype(), artifact_identity, repr(sorted(config_overrides.items())))
    if version in versions:
        model = versions.pop(version)
    else:
        if len(versions) == MAX_CACHED_VERSIONS:
            least_recent_version = next(iter(versions))
            del versions[least_recent_version]
        model = load_for_inference(model_class, source, **config_overrides)
    versions[version] = model
    return model
