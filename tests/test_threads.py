import json
import logging
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest
import torch

import suiko
from suiko.models import serialization
from suiko.models.artifacts import BUNDLED_MODELS_DIRECTORY, get_weights_path
from suiko.summarization.salience_tagger import SalienceTagger
from suiko.text.english_syntax import load_parser

TIMEOUT_SECONDS = 900
ARTICLE = "The pool, which opened in 1894, will close in March. Repairs cost £3 million. Swimmers plan a protest."


@pytest.fixture
def thread_pool():
    executor = ThreadPoolExecutor(4)
    yield executor
    executor.shutdown(wait=False, cancel_futures=True)


def test_concurrent_first_calls_load_once_and_equal_serial_calls():
    command = [sys.executable, Path(__file__).with_name("concurrent_calls.py")]
    environment = os.environ | {"TRANSFORMERS_VERBOSITY": "warning"}
    process = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=TIMEOUT_SECONDS)
    assert process.returncode == 0, process.stderr[-3000:]
    report = json.loads(process.stdout)
    assert report["concurrent_results"] == 2 * report["serial_results"]
    assert len(report["load_counts"]) > 10
    assert set(report["load_counts"].values()) == {1}
    assert report["default_dtype"] == "torch.float32"
    assert report["log_level"] == logging.WARNING


def test_concurrent_english_summaries_equal_serial_summaries(thread_pool, english_dataset):
    articles = english_dataset.article.tolist()[:8]
    concurrent_results = list(thread_pool.map(suiko.summarize, articles, timeout=TIMEOUT_SECONDS))
    assert concurrent_results == [suiko.summarize(article) for article in articles]


def test_parser_docs_remain_valid_after_later_calls():
    parser = load_parser(get_weights_path(BUNDLED_MODELS_DIRECTORY / "parser"))
    string_count = len(parser._pipeline.vocab.strings)
    (doc,) = parser.parse_sentences([["Zorblat", "won", "."]])
    parser.parse_sentences([["Quimble", "lost", "."]])
    assert [(token.text, token.dep_) for token in doc] == [("Zorblat", "nsubj"), ("won", "ROOT"), (".", "punct")]
    assert len(parser._pipeline.vocab.strings) == string_count


def test_threads_with_different_model_directories_load_each_once(thread_pool, tmp_path):
    model_directories = [tmp_path / "first", tmp_path / "second"]
    for index, model_directory in enumerate(model_directories, 1):
        directory = shutil.copytree(BUNDLED_MODELS_DIRECTORY / "extractor", model_directory / "extractor")
        model = serialization.load_for_training(SalienceTagger, directory)
        with torch.no_grad():
            model.classifier.bias += index
        serialization.save_model(model, directory)

    def summarize_with_model(model_directory):
        return suiko.summarize(ARTICLE, model=model_directory)

    with mock.patch.object(serialization, "load_for_inference", wraps=serialization.load_for_inference) as loader:
        results = list(thread_pool.map(summarize_with_model, 4 * model_directories, timeout=TIMEOUT_SECONDS))
    assert loader.call_count == 2
    assert results == 4 * list(map(summarize_with_model, model_directories))


def test_extractor_function_may_wait_for_another_threads_call(thread_pool):
    def extract_first_sentence(sentences):
        thread_pool.submit(suiko.summarize, ARTICLE).result(timeout=TIMEOUT_SECONDS)
        return [0]

    assert len(suiko.summarize(ARTICLE, extractor=extract_first_sentence).extract) == 1


def test_input_iterator_may_wait_for_another_threads_call(thread_pool):
    summaries = (thread_pool.submit(suiko.summarize, ARTICLE).result(timeout=TIMEOUT_SECONDS).summary for _ in range(2))
    assert [bool(pairs) for pairs in suiko.pairs([ARTICLE, ARTICLE], summaries)] == [True, True]


def test_summarize_preserves_default_dtype():
    expected = suiko.summarize(ARTICLE)
    torch.set_default_dtype(torch.float64)
    try:
        assert suiko.summarize(ARTICLE) == expected
        assert torch.get_default_dtype() == torch.float64
    finally:
        torch.set_default_dtype(torch.float32)
