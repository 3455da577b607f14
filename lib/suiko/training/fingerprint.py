"""The cache key of a result: a hash of its inputs, the code that computes it, and the library versions."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import grimp
import pandas as pd

from suiko.models.artifacts import read_metadata

_SOURCE_ROOT = Path(__file__).parents[2]
_FINGERPRINT_LENGTH = 16
_DATA_FILE_PATTERNS = ("*.txt", "*.toml", "grammars/*.txt")
_LIBRARIES = """torch transformers tokenizers peft accelerate spacy thinc ginza ja-ginza sudachidict-core mecab-python3
unidic-lite sentencex py3langid text2num pint rapidfuzz rouge-score-rs sacrebleu bert-score nltk scipy numpy pandas"""


@cache
def get_library_versions() -> dict[str, str]:
    """Return the installed version of each library that can affect a result."""
    return {name: version(name) for name in _LIBRARIES.split()}


def compute_fingerprint(*inputs: Any) -> str:
    """Hash `inputs` and the library versions. A callable stands for its code, and a `Path` for a model artifact."""
    content = json.dumps([inputs, get_library_versions()], default=_to_json_value, sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:_FINGERPRINT_LENGTH]


def compute_content_hash(frame: pd.DataFrame) -> str:
    """Return the SHA-256 of the column names and values of `frame`."""
    return hashlib.sha256(_to_json_value(frame).encode()).hexdigest()


def _to_json_value(value: Any) -> Any:
    if callable(value):
        return [value.__qualname__, _compute_code_hash(value.__module__)]
    if dataclasses.is_dataclass(value):
        return vars(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, pd.DataFrame):
        return value.to_json(orient="split", index=False, double_precision=15)
    if isinstance(value, Path):
        metadata = read_metadata(value)
        # The name of the weights file contains its hash.
        return {key: metadata.get(key) for key in ("architecture", "config", "weights", "base_revision")}
    return value.tolist()


@cache
def _compute_code_hash(module_name: str) -> str:
    """Hash a suiko module, its transitive imports, and the word lists in their directories."""
    paths = set()
    for name in {module_name} | _build_import_graph().find_upstream_modules(module_name):
        source_path = _SOURCE_ROOT.joinpath(*name.split(".")).with_suffix(".py")
        if source_path.exists():
            paths.add(source_path)
        for pattern in _DATA_FILE_PATTERNS:
            paths.update(source_path.parent.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()


@cache
def _build_import_graph() -> grimp.ImportGraph:
    return grimp.build_graph("suiko", exclude_type_checking_imports=True, cache_dir=None)
