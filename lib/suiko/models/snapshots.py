"""Resolve a model's name to a complete local directory, downloading from the Hugging Face hub what the cache lacks."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from huggingface_hub import get_cached_repo_tree, snapshot_download
from huggingface_hub.errors import CachedRepoTreeNotFoundError, LocalEntryNotFoundError

from suiko.models.revisions import REVISIONS

_CONFIG_AND_TOKENIZER_PATTERNS = ["*.json", "*.txt", "*.model"]
_WEIGHTS_PATTERNS = ("model*.safetensors", "pytorch_model*.bin")
_VOCABULARY_FILE_SETS = (("tokenizer.json",), ("vocab.json", "merges.txt"), ("vocab.txt",), ("*.model",))
_OPTIONAL_FILES = ["tokenizer*.json", "special_tokens_map.json", "added_tokens.json", "generation_config.json"]
"""transformers silently uses defaults without these, so only the repository's file listing shows one to be missing."""


def resolve_snapshot_path(name: str, required_files: Sequence[str]) -> Path:
    """Return the first complete directory for `name`: a path, REPOSITORY or REPOSITORY@COMMIT."""
    candidates = [Path(name)] if Path(name).is_dir() else _iterate_snapshots(name)
    for directory in candidates:
        missing_component = _find_missing_component(directory, required_files)
        if not missing_component:
            return directory
    raise OSError(f"it has no {missing_component}")


def _iterate_snapshots(name: str) -> Iterator[Path]:
    """Yield the cached snapshot, then the snapshot after downloading each weight format in turn."""
    repository, _, commit = name.partition("@")
    revision = commit or REVISIONS.get(repository)
    if cached_directory := _find_cached_snapshot(repository, revision):
        yield cached_directory
    for weights_pattern in _WEIGHTS_PATTERNS:
        patterns = [*_CONFIG_AND_TOKENIZER_PATTERNS, weights_pattern]
        yield Path(snapshot_download(repository, revision=revision, allow_patterns=patterns, ignore_patterns="*/*"))


def _find_cached_snapshot(repository: str, revision: str | None) -> Path | None:
    """Return the cached snapshot, or None if it may lack one of `_OPTIONAL_FILES`."""
    try:
        # With a cached file listing, this raises if a listed file that matches `allow_patterns` is missing.
        path = snapshot_download(
            repository, revision=revision, allow_patterns=_OPTIONAL_FILES, ignore_patterns="*/*", local_files_only=True
        )
        directory = Path(path)
        if not _has_files(directory, ("tokenizer.json", "tokenizer_config.json")):
            get_cached_repo_tree(repository, revision=revision)  # raises if there was no listing to check against
    except LocalEntryNotFoundError, CachedRepoTreeNotFoundError:
        return None
    return directory


def _has_files(directory: Path, patterns: Sequence[str]) -> bool:
    """Return whether each of `patterns` matches a file. A symlink to a deleted blob does not count."""
    return all(any(path.is_file() for path in directory.glob(pattern)) for pattern in patterns)


def _has_all_shards(index_path: Path) -> bool:
    shard_names = set(json.loads(index_path.read_bytes())["weight_map"].values())
    return _has_files(index_path.parent, list(shard_names))


def _find_missing_component(directory: Path, required_files: Sequence[str]) -> str | None:
    if not any(_has_files(directory, [pattern]) for pattern in _WEIGHTS_PATTERNS):
        return "PyTorch weights"
    # Without a vocabulary, transformers builds a tokenizer of five tokens and raises nothing.
    if not any(_has_files(directory, file_set) for file_set in _VOCABULARY_FILE_SETS):
        return "tokenizer files: tokenizer.json, vocab.json with merges.txt, vocab.txt or a SentencePiece model"
    for file_name in ("config.json", *required_files):
        if not _has_files(directory, [file_name]):
            return file_name
    index_paths = list(directory.glob("*.index.json"))
    if index_paths and not any(map(_has_all_shards, index_paths)):
        return "complete set of weights shards"
    return None
