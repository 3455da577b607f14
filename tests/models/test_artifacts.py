import json
import pickle

import pytest

from suiko import SuikoError
from suiko.models.artifacts import (
    BUNDLED_MODELS_DIRECTORY,
    METADATA_FILE_NAME,
    MODEL_NAMES,
    read_metadata,
    resolve_model_directories,
    resolve_model_directory,
)
from suiko.models.migrations import ARTIFACT_FORMAT


def test_resolve_model_directory_falls_back_to_bundled_model(tmp_path):
    reader_directory = tmp_path / "models" / "reader"
    reader_directory.mkdir(parents=True)
    for model in (tmp_path, tmp_path / "models", reader_directory):
        assert resolve_model_directory("reader", model) == reader_directory
        assert resolve_model_directory("rewriter", model) == BUNDLED_MODELS_DIRECTORY / "rewriter"


def test_model_directories_is_an_immutable_value(tmp_path):
    model_directories = resolve_model_directories()
    assert (model_directories | {"reader": tmp_path})["reader"] == tmp_path
    assert model_directories["reader"] == BUNDLED_MODELS_DIRECTORY / "reader"
    assert {model_directories, pickle.loads(pickle.dumps(model_directories))} == {model_directories}
    with pytest.raises(TypeError):
        model_directories["reader"] = tmp_path


def test_read_metadata_rejects_newer_format(tmp_path):
    (tmp_path / METADATA_FILE_NAME).write_text(json.dumps({"format": ARTIFACT_FORMAT + 1}))
    with pytest.raises(SuikoError, match="upgrade suiko"):
        read_metadata(tmp_path)


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"format": "2"}', '{"format": 2}', '{"format": 3}'])
def test_read_metadata_rejects_damaged_file(tmp_path, content):
    (tmp_path / METADATA_FILE_NAME).write_text(content)
    with pytest.raises(SuikoError, match="missing or damaged"):
        read_metadata(tmp_path)


def test_bundled_weights_are_within_size_limits():
    file_sizes = [path.stat().st_size for path in BUNDLED_MODELS_DIRECTORY.glob("*/*.safetensors")]
    assert len(file_sizes) == len(MODEL_NAMES)
    assert max(file_sizes) < 50e6
    assert sum(file_sizes) < 100e6


@pytest.mark.parametrize("name", MODEL_NAMES)
def test_bundled_model_card_names_base_model(name):
    model_directory = BUNDLED_MODELS_DIRECTORY / name
    base_model_name = read_metadata(model_directory)["config"]["base_model_name_or_path"]
    assert base_model_name in (model_directory / "README.md").read_text()
