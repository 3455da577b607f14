"""Partial copies of real cached models, with and without the repository's cached file listing."""

import shutil

import pytest
from huggingface_hub import constants, snapshot_download

from suiko import SuikoError
from suiko.models import snapshots
from suiko.models.pretrained import load_tokenizer, load_word_embeddings, resolve_pretrained_directory

ROBERTA = "deepset/tinyroberta-squad2"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DEBERTA = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


def link_files(source_directory, target_directory, omitted_files):
    target_directory.mkdir(parents=True)
    for path in source_directory.iterdir():
        if path.name not in omitted_files:
            (target_directory / path.name).symlink_to(path.resolve())
    return target_directory


@pytest.fixture
def partial_cache_factory(tmp_path, monkeypatch):
    """Return a function that builds the cache. It returns the list of downloads, which restore the omitted files."""

    def create_cache(name, omitted_files, has_listing):
        complete_directory = resolve_pretrained_directory(name)
        repository_directory = complete_directory.parents[1]
        partial_directory = tmp_path / repository_directory.name / "snapshots" / complete_directory.name
        link_files(complete_directory, partial_directory, omitted_files)
        if has_listing:
            shutil.copytree(repository_directory / "trees", tmp_path / repository_directory.name / "trees")
        downloads = []

        def download_snapshot(repository, **options):
            if options.get("local_files_only"):
                return snapshot_download(repository, **options)
            downloads.append(repository)
            return complete_directory

        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(snapshots, "snapshot_download", download_snapshot)
        return downloads

    return create_cache


@pytest.mark.parametrize("has_listing", [True, False])
@pytest.mark.parametrize(
    ("name", "omitted_files", "download_count"),
    [
        (ROBERTA, ["merges.txt", "tokenizer.json"], 1),
        (ROBERTA, ["model.safetensors"], 1),
        (MINILM, ["tokenizer.json"], 1),
        (DEBERTA, ["tokenizer_config.json", "special_tokens_map.json"], 1),
        (DEBERTA, ["config.json"], 1),
        (DEBERTA, [], 0),
        (ROBERTA, ["merges.txt"], 0),
    ],
)
def test_partial_cache_is_downloaded(partial_cache_factory, name, omitted_files, download_count, has_listing):
    downloads = partial_cache_factory(name, omitted_files, has_listing)
    snapshots.resolve_snapshot_path(name, [])
    assert len(downloads) == download_count


def test_partial_directory_error_names_the_missing_file(tmp_path):
    link_files(resolve_pretrained_directory(ROBERTA), tmp_path / "roberta", ["merges.txt", "tokenizer.json"])
    with pytest.raises(SuikoError, match=r"vocab\.json with merges\.txt"):
        load_tokenizer(str(tmp_path / "roberta"))
    link_files(resolve_pretrained_directory(MINILM), tmp_path / "minilm", ["tokenizer.json"])
    with pytest.raises(SuikoError, match=r"has no tokenizer\.json"):
        load_word_embeddings(str(tmp_path / "minilm"))


def test_deberta_without_tokenizer_settings_keeps_its_special_tokens(tmp_path):
    omitted_files = ["tokenizer_config.json", "special_tokens_map.json"]
    directory = link_files(resolve_pretrained_directory(DEBERTA), tmp_path / "deberta-v3", omitted_files)
    tokenizer = load_tokenizer(str(directory))
    expected = load_tokenizer(DEBERTA)
    assert (tokenizer.cls_token_id, tokenizer.pad_token_id) == (expected.cls_token_id, expected.pad_token_id)
    assert tokenizer.encode("The pool costs £4.") == expected.encode("The pool costs £4.")
