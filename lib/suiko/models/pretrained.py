"""Load pretrained models and tokenizers from the Hugging Face hub or a local directory."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import torch

from suiko.errors import SuikoError
from suiko.locking import synchronized
from suiko.models.default_dtype import preserve_default_dtype
from suiko.models.revisions import REVISIONS
from suiko.models.snapshots import resolve_snapshot_path

LOCAL_REVISION = "local"
"""The revision of a model that is not from the hub."""
_MIN_VOCABULARY_FRACTION = 0.5
"""Of the model's `vocab_size`. A smaller tokenizer was built from incomplete files."""


@synchronized
@cache
def resolve_pretrained_directory(name: str, *required_files: str) -> Path:
    """Return the directory of the model `name`. The network is used only when the cache may lack one of its files."""
    with _translate_load_errors(name):
        return resolve_snapshot_path(name, required_files)


def get_revision(name: str) -> str:
    """Return the hub commit of the model `name`, or `LOCAL_REVISION` if `name` is a directory."""
    if Path(name).is_dir():
        return LOCAL_REVISION
    return resolve_pretrained_directory(name).name  # the hub cache names a snapshot after its commit


def pin_revision(name: str, commit: str) -> str:
    """Return a model name that resolves to `commit`: `name` if it does already, otherwise NAME@COMMIT."""
    if commit in (LOCAL_REVISION, REVISIONS.get(name)) or "@" in name:
        return name
    return f"{name}@{commit}"


@synchronized
@cache
def load_tokenizer(name: str) -> Any:
    """Return the tokenizer of the model `name`. All callers share it."""
    import transformers

    directory = resolve_pretrained_directory(name)
    with _translate_load_errors(name), _suppress_transformers_output():
        # DeBERTa's tokenizer class rebuilds its vocabulary, which takes three times as long as reading tokenizer.json.
        # The generic class takes its special tokens from tokenizer_config.json.
        has_stored_files = (directory / "tokenizer.json").exists() and (directory / "tokenizer_config.json").exists()
        uses_generic_class = "deberta-v3" in name.lower() and has_stored_files
        tokenizer_class = transformers.PreTrainedTokenizerFast if uses_generic_class else transformers.AutoTokenizer
        # A "</s>" in a user's input is text, not a special token.
        tokenizer = tokenizer_class.from_pretrained(directory, split_special_tokens=True, trust_remote_code=False)
        vocab_size = json.loads((directory / "config.json").read_bytes()).get("vocab_size", 0)
        if len(tokenizer) < _MIN_VOCABULARY_FRACTION * vocab_size:
            raise OSError(f"its tokenizer has only {len(tokenizer)} tokens, but vocab_size is {vocab_size}")
        return tokenizer


@synchronized
def load_word_embeddings(name: str) -> tuple[Any, torch.Tensor]:
    """Return the `tokenizers.Tokenizer` and the embedding table of `name`, without the slow transformers import."""
    from safetensors import safe_open
    from tokenizers import Tokenizer

    directory = resolve_pretrained_directory(name, "tokenizer.json", "model.safetensors")
    with _translate_load_errors(name), safe_open(directory / "model.safetensors", "pt") as weights:
        tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
        tokenizer.no_padding()
        return tokenizer, weights.get_tensor("embeddings.word_embeddings.weight").float()


@synchronized
def load_config(name: str) -> Any:
    """Return the transformers config of the model `name`."""
    import transformers

    with _translate_load_errors(name):
        return transformers.AutoConfig.from_pretrained(resolve_pretrained_directory(name), trust_remote_code=False)


@synchronized
def load_model(
    name: str, auto_class_name: str = "AutoModel", dtype: torch.dtype | None = torch.float32, **config_overrides: Any
) -> Any:
    """Load the model `name` with a transformers class. If `dtype` is None, the weights stay memory-mapped as stored."""
    import transformers

    directory = resolve_pretrained_directory(name)
    with _translate_load_errors(name), _suppress_transformers_output(), preserve_default_dtype():
        model, loading_info = getattr(transformers, auto_class_name).from_pretrained(
            directory, dtype=dtype or "auto", trust_remote_code=False, output_loading_info=True, **config_overrides
        )
        # A new task head has no stored weights, but a randomly initialized layer would corrupt the output.
        missing_layer_keys = [key for key in loading_info["missing_keys"] if ".layer" in key]
        if missing_layer_keys:
            raise OSError(f"its weights lack {min(missing_layer_keys)}")
        return model


@contextmanager
def _suppress_transformers_output() -> Iterator[None]:
    """Disable loading reports and progress bars, and restore the caller's settings on exit."""
    from transformers import logging

    def create_disabled_bar(bar_factory: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return bar_factory(*args, **(kwargs | {"disable": True}))

    previous_verbosity = logging.get_verbosity()
    previous_hook = logging.set_tqdm_hook(create_disabled_bar)
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(previous_verbosity)
        logging.set_tqdm_hook(previous_hook)


@contextmanager
def _translate_load_errors(name: str) -> Iterator[None]:
    """Convert any failure to load the model `name` into a one-line `SuikoError`."""
    try:
        yield
    except SuikoError:
        raise
    except Exception as error:  # the hub, its HTTP client and transformers share no base class
        cause = str(error).strip().partition("\n")[0]
        if Path(name).is_dir():
            advice = "check the directory"
        else:
            advice = "check the name, the connection to the hub and the disk"
        raise SuikoError(f"cannot load the model {name} ({cause}); {advice}") from error
