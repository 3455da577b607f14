import io
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import settings

from suiko.cli import main
from suiko.data import sample

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

COMMAND_TIMEOUT_SECONDS = 600
STUDY_TIMEOUT_SECONDS = 3600
BROWSER_LAUNCH_TIMEOUT_MILLISECONDS = 180_000


@pytest.fixture(scope="session")
def english_dataset():
    return sample.load_articles("english")


@pytest.fixture(scope="session")
def japanese_dataset():
    return sample.load_articles("japanese")


@pytest.fixture
def float32_precision(monkeypatch):
    monkeypatch.setenv("SUIKO_PRECISION", "float32")


@pytest.fixture(scope="session")
def tiny_bart_path(tmp_path_factory):
    """The path of a one-layer BART with random weights and the real tokenizer."""
    import torch
    from transformers import BartConfig, BartModel

    from suiko.models.pretrained import load_tokenizer

    model_directory = tmp_path_factory.mktemp("bart")
    config = BartConfig(
        d_model=16,
        encoder_layers=1,
        decoder_layers=1,
        encoder_attention_heads=2,
        decoder_attention_heads=2,
        encoder_ffn_dim=16,
        decoder_ffn_dim=16,
    )
    torch.manual_seed(0)
    BartModel(config).save_pretrained(model_directory)
    load_tokenizer("facebook/bart-base").save_pretrained(model_directory)
    return str(model_directory)


@pytest.fixture(scope="session")
def run_suiko():
    """A function that runs `suiko` in a subprocess and returns (exit_code, stdout, stderr)."""

    def run_subprocess(*arguments, stdin=b"", env=None, cwd=None, timeout=COMMAND_TIMEOUT_SECONDS):
        command = [sys.executable, "-m", "suiko", *map(str, arguments)]
        environment = os.environ | (env or {})
        process = subprocess.run(command, input=stdin, capture_output=True, env=environment, cwd=cwd, timeout=timeout)
        return process.returncode, process.stdout.decode(), process.stderr.decode()

    return run_subprocess


@pytest.fixture
def run_main(capsys, monkeypatch):
    """Like `run_suiko`, but in this process, where the models are already cached."""

    def run_in_process(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        exit_code = main(list(map(str, arguments)))
        captured = capsys.readouterr()
        return exit_code, captured.out, captured.err

    return run_in_process


@pytest.fixture(scope="session")
def demo_run_directory(tmp_path_factory, run_suiko):
    """The output of `suiko study all`, for a user whose "python3" kernel spec is broken."""
    working_directory = tmp_path_factory.mktemp("study")
    jupyter_directory = working_directory / "jupyter"
    kernel_spec_path = jupyter_directory / "kernels" / "python3" / "kernel.json"
    kernel_spec_path.parent.mkdir(parents=True)
    kernel_spec_path.write_text('{"argv": ["false"], "display_name": "other", "language": "python"}')
    exit_code, stdout, stderr = run_suiko(
        "study",
        "all",
        env={"JUPYTER_PATH": str(jupyter_directory)},
        cwd=working_directory,
        timeout=STUDY_TIMEOUT_SECONDS,
    )
    assert exit_code == 0, stderr[-3000:]
    assert "embedded sample" in stdout
    return working_directory / "runs" / "demo"


@pytest.fixture(scope="module")
def browser():
    """A headless Chromium. Playwright's default timeout of 30 seconds applies to every page action."""
    from playwright.sync_api import sync_playwright

    chromium_path = shutil.which("chromium")
    if not chromium_path:
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium_path, args=["--disable-quic"], timeout=BROWSER_LAUNCH_TIMEOUT_MILLISECONDS
        )
