"""Download the public corpora at their pinned commits into the user's cache directory."""

import json
import os
from pathlib import Path

import pooch

from suiko.errors import SuikoError

REPOSITORY_PATHS = {
    "jaquad": "SkelterLabsInc/JaQuAD/23f5d72cc273c49b35e2d9efe0f51757aa1770bd/data",
    "jsquad": "yahoojapan/JGLUE/6f071c09316baae89c3d083a90985b4b1cb9968c/datasets/jsquad-v1.3",
    "janli": "verypluming/JaNLI/2bbb63622570f7b20abc118146141b501efe5183",
    "jafaithsum": "SDS-NLP/JaFaithSum/5c9ec296d8ec94620de7552edd8faf2d32a98341",
    "qags": "W4ngatang/qags/47798e9b63344e2d3fb4df2def6edc18e9402d30/data",
}
_HASH_LINES = Path(__file__).with_suffix(".sha256").read_text("ascii").splitlines()
FILE_HASHES: dict[str, str | None] = {
    **dict(line.split() for line in _HASH_LINES),
    # Only half of this file was available to hash, so `_validate_records` checks it instead.
    "jafaithsum/dataset.jsonl": None,
}
TIMEOUT_SECONDS = 30
RETRY_COUNT = 3
_DEFAULT_MIRROR_URL = "https://raw.githubusercontent.com"
_REQUIRED_FIELDS = {"example_id", "source_text", "summary_text", "sentences"}


def download_corpus(corpus_name: str) -> Path:
    """Download the files of `corpus_name` that are not cached, and return their directory."""
    cache_directory = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser() / "suiko" / corpus_name
    mirror_url = os.environ.get("SUIKO_CORPUS_MIRROR", _DEFAULT_MIRROR_URL)
    base_url = f"{mirror_url}/{REPOSITORY_PATHS[corpus_name]}/"
    prefix = f"{corpus_name}/"
    registry = {name.removeprefix(prefix): digest for name, digest in FILE_HASHES.items() if name.startswith(prefix)}
    store = pooch.Pooch(cache_directory, base_url, registry, retry_if_failed=RETRY_COUNT)
    for file_name in registry:
        try:
            _fetch_file(store, file_name)
        except (OSError, ValueError) as error:
            raise SuikoError(
                f"cannot download {base_url}{file_name} ({error}); check the connection, or put the corpus in a "
                f"directory {corpus_name}/ and pass its parent directory as --data"
            ) from error
    return cache_directory


def _fetch_file(store: pooch.Pooch, file_name: str) -> None:
    if store.registry[file_name]:
        store.fetch(file_name, downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS))
        return
    # Without a hash, pooch accepts any cached file.
    cached_path = store.abspath / file_name
    try:
        _validate_records(cached_path)
    except FileNotFoundError, ValueError:
        cached_path.unlink(missing_ok=True)
        store.fetch(file_name, downloader=_download_and_validate)


def _download_and_validate(url: str, temporary_path: str, store: pooch.Pooch) -> None:
    pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, temporary_path, store)
    _validate_records(Path(temporary_path))


def _validate_records(path: Path) -> None:
    """Raise ValueError unless the file is JSON Lines with at least one record, each with `_REQUIRED_FIELDS`."""
    records = [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]
    if not records:
        raise ValueError("the file is empty")
    for record_number, record in enumerate(records, 1):
        if not isinstance(record, dict) or not record.keys() >= _REQUIRED_FIELDS:
            raise ValueError(f"record {record_number} lacks one of the fields {', '.join(sorted(_REQUIRED_FIELDS))}")
