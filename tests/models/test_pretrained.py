import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import transformers

from suiko import SuikoError
from suiko.models.pretrained import get_revision, load_model, load_tokenizer, pin_revision, resolve_pretrained_directory
from suiko.models.revisions import REVISIONS
from suiko.study.profiles import PROFILES


def test_load_tokenizer_rejects_directory_without_tokenizer_files(tiny_bart_path, tmp_path):
    ignore_tokenizer = shutil.ignore_patterns("tokenizer*", "vocab*")
    directory = shutil.copytree(tiny_bart_path, tmp_path / "model", ignore=ignore_tokenizer)
    with pytest.raises(SuikoError, match="no tokenizer"):
        load_tokenizer(str(directory))


def test_load_model_requires_every_shard(tiny_bart_path, tmp_path):
    for name in ("complete", "incomplete"):
        shutil.copytree(tiny_bart_path, tmp_path / name, ignore=shutil.ignore_patterns("model*"))
        load_model(tiny_bart_path).save_pretrained(tmp_path / name, max_shard_size="1MB")
    next((tmp_path / "incomplete").glob("model-*")).unlink()
    assert load_model(str(tmp_path / "complete")).config.d_model == 16
    with pytest.raises(SuikoError, match="weights"):
        resolve_pretrained_directory(str(tmp_path / "incomplete"))


def test_revision_is_the_pinned_commit():
    name = "facebook/bart-base"
    assert get_revision(name) == REVISIONS[name]
    assert pin_revision(name, REVISIONS[name]) == name
    assert pin_revision(name, "abc") == f"{name}@abc"


def test_load_model_restores_logging_verbosity(tiny_bart_path):
    transformers.logging.set_verbosity_warning()
    load_model(tiny_bart_path)
    assert transformers.logging.get_verbosity() == transformers.logging.WARNING


@pytest.mark.parametrize("dtype", [None, torch.bfloat16, torch.float32])
def test_load_model_never_changes_the_default_dtype(tiny_bart_path, tmp_path, dtype):
    load_model(tiny_bart_path).half().save_pretrained(shutil.copytree(tiny_bart_path, tmp_path / "half"))
    expected = transformers.AutoModel.from_pretrained(tmp_path / "half", dtype=dtype or "auto")
    other_thread_dtypes = set()
    with ThreadPoolExecutor(1) as pool:

        def record_dtype(*_):
            other_thread_dtypes.add(pool.submit(lambda: torch.zeros(1).dtype).result(timeout=60))

        with torch.nn.modules.module.register_module_parameter_registration_hook(record_dtype):
            model = load_model(str(tmp_path / "half"), dtype=dtype)
    assert other_thread_dtypes == {torch.float32}
    torch.testing.assert_close(model.state_dict(), expected.state_dict(), rtol=0, atol=0)


def test_every_profile_model_is_pinned_or_documented_as_unpinned():
    specs = [spec for profile in PROFILES.values() for spec in profile.training_specs.values()]
    names = {spec.model_config.base_model_name_or_path for spec in specs}
    assert names - {"", *REVISIONS} == {"tohoku-nlp/bert-base-japanese-whole-word-masking"}
