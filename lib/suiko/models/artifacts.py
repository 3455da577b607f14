"""Locate, read and write model artifacts without importing PyTorch.

An artifact is a directory with a safetensors file and a `part.json` of metadata.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from suiko.errors import SuikoError
from suiko.io.atomic import write_atomically, write_text
from suiko.models.migrations import ARTIFACT_FORMAT, migrate_metadata

METADATA_FILE_NAME = "part.json"
BUNDLED_MODELS_DIRECTORY = Path(__file__).parents[1] / "weights"
MODEL_NAMES = (
    "rewriter",
    "baseline",
    "matchsum",
    "extractor",
    "japanese-extractor",
    "parser",
    "reader",
    "verifier",
    "english-verifier",
    "claim-tagger",
    "english-claim-tagger",
)
_REQUIRED_METADATA_KEYS = {"architecture", "config", "weights"}
_WEIGHTS_HASH_LENGTH = 12

type Metadata = dict[str, Any]


class ModelDirectories(Mapping[str, Path]):
    """An immutable mapping from a name in `MODEL_NAMES` to that model's artifact directory."""

    def __init__(self, directories: Mapping[str, Path]) -> None:
        self._directories = dict(directories)

    def __getitem__(self, name: str) -> Path:
        return self._directories[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._directories)

    def __len__(self) -> int:
        return len(self._directories)

    def __hash__(self) -> int:
        return hash(frozenset(self._directories.items()))

    def __or__(self, overrides: Mapping[str, Path]) -> ModelDirectories:
        return ModelDirectories({**self, **overrides})

    def __repr__(self) -> str:
        return f"ModelDirectories({self._directories!r})"


def resolve_model_directory(name: str, model: str | Path | None = None) -> Path:
    """Return the user's artifact directory for the model `name` if `model` has one, otherwise the bundled one.

    `model` is a study's output directory, a directory of artifacts, or one artifact's directory.
    """
    if model is None:
        return BUNDLED_MODELS_DIRECTORY / name
    user_directories = _find_artifact_directories(Path(model).expanduser().resolve())
    if not user_directories:
        raise SuikoError(
            f"{model} holds no trained model; name a directory with any of {', '.join(MODEL_NAMES)} in it, "
            "such as runs/cpu/models"
        )
    return user_directories.get(name, BUNDLED_MODELS_DIRECTORY / name)


def _find_artifact_directories(root: Path) -> dict[str, Path]:
    for parent in (root / "models", root):
        directories = {name: parent / name for name in MODEL_NAMES if (parent / name).is_dir()}
        if directories:
            return directories
    if root.name in MODEL_NAMES and root.is_dir():
        return {root.name: root}
    return {}


def resolve_model_directories(model: str | Path | None = None) -> ModelDirectories:
    """Resolve every name in `MODEL_NAMES`. A user's artifact with invalid metadata raises now, before any work."""
    model_directories = ModelDirectories({name: resolve_model_directory(name, model) for name in MODEL_NAMES})
    for model_directory in model_directories.values():
        if model_directory.parent != BUNDLED_MODELS_DIRECTORY:
            read_metadata(model_directory)
    return model_directories


def has_artifact(model_directory: Path) -> bool:
    """Return whether a model has been saved to `model_directory`."""
    return (model_directory / METADATA_FILE_NAME).exists()


def get_weights_path(model_directory: Path) -> Path:
    """Return the path of the artifact's safetensors file."""
    return model_directory / read_metadata(model_directory)["weights"]


def read_metadata(model_directory: Path) -> Metadata:
    """Return the artifact's metadata, migrated to `ARTIFACT_FORMAT`. The result is cached: do not modify it."""
    path = model_directory / METADATA_FILE_NAME
    try:
        metadata = _parse_metadata(path.read_bytes())
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise SuikoError(f"{path} is missing or damaged; copy or train the model again") from error
    if metadata["format"] > ARTIFACT_FORMAT:
        raise SuikoError(f"{path} has format {metadata['format']}, which is above {ARTIFACT_FORMAT}; upgrade suiko")
    return metadata


@lru_cache(32)
def _parse_metadata(content: bytes) -> Metadata:
    metadata = migrate_metadata(json.loads(content))
    missing_keys = _REQUIRED_METADATA_KEYS - metadata.keys()
    if metadata["format"] <= ARTIFACT_FORMAT and missing_keys:
        raise KeyError(missing_keys)
    return metadata


def write_metadata(model_directory: Path, metadata: Metadata) -> None:
    """Atomically replace the artifact's `part.json`."""
    content = json.dumps(metadata | {"format": ARTIFACT_FORMAT}, ensure_ascii=False)
    write_text(model_directory / METADATA_FILE_NAME, content + "\n")


def write_artifact(model_directory: Path, weights_content: bytes, **metadata: Any) -> None:
    """Write the safetensors bytes `weights_content` and `metadata` to `model_directory`.

    The metadata names the weights file and is written after it, so an interrupted save keeps the previous artifact.
    """
    weights_hash = hashlib.sha256(weights_content).hexdigest()[:_WEIGHTS_HASH_LENGTH]
    weights_path = model_directory / f"weights-{weights_hash}.safetensors"
    with write_atomically(weights_path) as temporary_path:
        temporary_path.write_bytes(weights_content)
    write_metadata(model_directory, metadata | {"weights": weights_path.name})
    for path in list(model_directory.glob("weights-*.safetensors")):
        if path != weights_path:
            path.unlink()
