import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import suiko
from suiko import SuikoError
from suiko.cli import main

pytestmark = pytest.mark.quick

ARTICLE = "The old pool will close in March. Repairs cost too much."
SUMMARY = "The pool will close."
FRAME = pd.DataFrame({"article": [ARTICLE]})
INVALID_TEXTS = {
    "data frame": FRAME,
    "arrow table": pa.table({"article": [ARTICLE]}),
    "dict": {"article": ARTICLE},
    "set": {ARTICLE},
    "bytes": ARTICLE.encode(),
    "empty bytes": b"",
    "path": Path("article.txt"),
    "file": io.StringIO(ARTICLE),
    "none": None,
    "nan": float("nan"),
    "pandas na": pd.NA,
    "int": 5,
    "numpy float": np.float32(1),
    "0-d array": np.array(ARTICLE),
    "2-d array": np.array([[ARTICLE, SUMMARY]]),
}


@pytest.mark.parametrize("value", INVALID_TEXTS.values(), ids=list(INVALID_TEXTS))
def test_api_error_names_invalid_text_argument(value):
    with pytest.raises(SuikoError, match=r"`articles` .*; give"):
        suiko.summarize(value)
    if value is not None:
        with pytest.raises(SuikoError, match=r"`extract` .*; give"):
            suiko.summarize([ARTICLE], extract=value)
    for function in (suiko.pairs, suiko.score):
        with pytest.raises(SuikoError, match=r"`articles` .*; give"):
            function(value, SUMMARY)
        for articles in (ARTICLE, [ARTICLE]):
            with pytest.raises(SuikoError, match=r"`summaries` .*; give"):
                function(articles, value)


@pytest.mark.parametrize("value", [b"1", {"a": 1}, np.array([1, 2]), float("nan"), -1, FRAME])
@pytest.mark.parametrize(
    ("function", "names"),
    [
        (suiko.pairs, ["threshold", "language"]),
        (suiko.score, ["model", "language", "coverage", "questions"]),
        (suiko.summarize, ["extractor", "rewriter", "strength", "max_words", "max_chars", "model", "language"]),
    ],
)
def test_api_error_names_invalid_option(function, names, value):
    texts = [ARTICLE] if function is suiko.summarize else [ARTICLE, SUMMARY]
    for name in names:
        with pytest.raises(SuikoError, match=f"`{name}` is .*; (give|choose)"):
            function(*texts, **{name: value})


@pytest.mark.parametrize("threshold", ["0.5", None, True])
def test_pairs_rejects_non_numeric_threshold(threshold):
    with pytest.raises(SuikoError, match="`threshold` is"):
        suiko.pairs(ARTICLE, SUMMARY, threshold=threshold)


@pytest.mark.parametrize("container", [list, tuple, iter, pd.Series, np.array, pa.array])
def test_pairs_accepts_sequence_types_with_missing_items(container):
    assert suiko.pairs(container([ARTICLE, None]), container([SUMMARY] * 2)) == [suiko.pairs(ARTICLE, SUMMARY), []]


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT])
def test_api_treats_missing_item_as_empty_text(missing):
    assert suiko.score(ARTICLE, [missing])[0].error == "the summary is empty"
    assert suiko.summarize([missing])[0].error == "the article is empty"


def test_api_accepts_dataset_column_and_rejects_dataset():
    from datasets import Dataset

    dataset = Dataset.from_dict({"article": [ARTICLE], "summary": [SUMMARY]})
    assert suiko.pairs(dataset["article"], dataset["summary"]) == [suiko.pairs(ARTICLE, SUMMARY)]
    with pytest.raises(SuikoError, match="give one column"):
        suiko.summarize(dataset)


@pytest.mark.parametrize("text", ["```\nx = 1\n```", "<think>Let me see.</think>", "<p></p>"])
def test_summarize_treats_text_without_content_blocks_as_empty(text):
    assert suiko.summarize(text).error == "the article is empty"


def test_pair_to_dict_equals_the_command_row(tmp_path, capsys):
    (tmp_path / "in.json").write_text(json.dumps({"article": ARTICLE, "summary": SUMMARY}))
    assert main(["pairs", str(tmp_path / "in.json")]) == 0
    expected = json.loads(capsys.readouterr().out)
    del expected["id"]
    pair_lists = suiko.pairs([ARTICLE], [SUMMARY])
    assert pair_lists.to_dict() == [[expected]]
    assert pair_lists[0].to_dict() == [expected]
    assert pair_lists[0][0].to_dict() == expected


def test_pair_results_render_as_escaped_html():
    pair_lists = suiko.pairs([ARTICLE, ""], ["The pool < R&D will close."] * 2, threshold=2)
    for result in (pair_lists, pair_lists[0], pair_lists[0][0]):
        assert "The pool &lt; R&amp;D will close." in result._repr_html_()
    assert "No pairs" in pair_lists[1]._repr_html_()


def test_pair_results_support_pandas_and_pickle():
    pair_list = suiko.pairs(ARTICLE, SUMMARY)
    assert pd.DataFrame(pair_list).target.tolist() == [SUMMARY]
    assert pickle.loads(pickle.dumps(pair_list)) == pair_list


@pytest.mark.parametrize("is_list", [False, True])
@pytest.mark.parametrize(
    ("article", "sentence", "max_length"),
    [
        ("市はプールを閉鎖する。", "市はプールを閉鎖し" * 1912 + "た。", 260),
        (ARTICLE, "The old pool will close and " * 300 + "the town will pay.", 700),
    ],
    ids=["ja", "en"],
)
def test_summarize_splits_overlong_extract_sentence(article, sentence, max_length, is_list):
    result = suiko.summarize(article, extract=[sentence] if is_list else sentence, rewriter="none")
    assert result.error is None
    assert max(map(len, result.extract)) <= max_length
    assert "".join(result.extract).replace(" ", "") == sentence.replace(" ", "")
