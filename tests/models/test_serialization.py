import pickle
import shutil
from pathlib import Path

import pytest

from suiko import SuikoError
from suiko.models.artifacts import BUNDLED_MODELS_DIRECTORY, get_weights_path, read_metadata, write_metadata
from suiko.models.registry import ARCHITECTURES, resolve_architecture
from suiko.models.serialization import get_cached_model, load_for_inference, save_model
from suiko.models.trainable import TrainableModel
from suiko.rewriting.config import make_compact_config
from suiko.rewriting.modeling import ProgrammerInterpreter
from suiko.summarization.salience_tagger import SalienceTagger


class FileCreatingPickle:
    """Unpickling this object creates the file `path`."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture
def tagger_directory(tmp_path):
    return shutil.copytree(BUNDLED_MODELS_DIRECTORY / "japanese-extractor", tmp_path / "japanese-extractor")


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_registry_resolves_class_of_same_name(architecture):
    model_class = resolve_architecture(architecture)
    assert model_class.__name__ == architecture
    assert issubclass(model_class, TrainableModel)


def test_load_rejects_pickled_weights(tagger_directory, tmp_path):
    get_weights_path(tagger_directory).write_bytes(pickle.dumps(FileCreatingPickle(tmp_path / "unpickled")))
    with pytest.raises(SuikoError, match="cannot load the weights"):
        load_for_inference(SalienceTagger, tagger_directory)
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"architecture": "MatchSum"}, "holds a MatchSum, not a SalienceTagger"),
        ({"architecture": "pathlib:Path"}, "not a SalienceTagger"),
        ({"config": {"base_model_name_or_path": "", "unknown_field": 1}}, "unknown_field"),
    ],
)
def test_load_rejects_mismatched_metadata(tagger_directory, changes, message):
    write_metadata(tagger_directory, read_metadata(tagger_directory) | changes)
    with pytest.raises(SuikoError, match=message):
        load_for_inference(SalienceTagger, tagger_directory)


def test_get_cached_model_distinguishes_configs(tiny_bart_path, tmp_path):
    model_directory = tmp_path / "cache-test"
    save_model(ProgrammerInterpreter(make_compact_config(tiny_bart_path, 2)), model_directory)
    greedy_model = get_cached_model(ProgrammerInterpreter, model_directory)
    assert get_cached_model(ProgrammerInterpreter, model_directory, num_beams=4).config.num_beams == 4
    assert get_cached_model(ProgrammerInterpreter, model_directory) is greedy_model
    assert greedy_model.config.num_beams == 1

    metadata = read_metadata(model_directory)
    write_metadata(model_directory, metadata | {"config": metadata["config"] | {"num_beams": 2}})
    assert get_cached_model(ProgrammerInterpreter, model_directory).config.num_beams == 2
