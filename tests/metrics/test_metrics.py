import gzip
import json
from pathlib import Path

import evaluate
import numpy as np
import pytest
from helpers import load_cases
from rouge_score.rouge_scorer import RougeScorer
from sklearn.metrics import roc_auc_score

import suiko
from suiko.metrics import bertscore, significance
from suiko.metrics.overlap import compute_bleu, compute_meteor
from suiko.metrics.rouge import ROUGE_LABELS, compute_best_rouge, compute_rouge
from suiko.metrics.sari import compute_sari
from suiko.study import paper_results
from suiko.text.sentences import format_sentence_per_line

TURKCORPUS_PATH = Path(__file__).parents[3] / "shared" / "data" / "turkcorpus" / "test.jsonl.gz"


def load_metric(name):
    return evaluate.load(suiko.metric_path(name))


def test_rouge_equals_rouge_score(english_dataset):
    extracts = [article[:400].replace(". ", ".\n") for article in english_dataset.article]
    summaries = english_dataset.summary.tolist()
    reference_scorer = RougeScorer(list(ROUGE_LABELS), use_stemmer=True)
    for actual, extract, summary in zip(compute_rouge(extracts, summaries), extracts, summaries, strict=True):
        expected = reference_scorer.score(summary, extract)
        assert actual == pytest.approx({name: expected[key].fmeasure for key, name in ROUGE_LABELS.items()})


def test_japanese_rouge_counts_mecab_words():
    identical_scores, partial_scores = compute_rouge(
        ["男が車を盗んだ。", "男が逃げた。"], ["男が車を盗んだ。"] * 2, "ja"
    )
    assert set(identical_scores.values()) == {1}
    assert partial_scores["ROUGE-1"] == pytest.approx(2 * 2 / (4 + 6))


def test_sari_equals_manual_computation():
    perfect = compute_sari(["a b c d e f"], ["a b c d x"], [["a b c d x"]])
    assert perfect["SARI"] == pytest.approx(100)
    copied = compute_sari(["a b c d e"], ["a b c d e"], [["a b c d"]])
    assert (copied["SARI add"], copied["SARI delete"]) == (0, 0)
    assert copied["SARI keep"] == pytest.approx(100 * np.mean([8 / 9, 6 / 7, 4 / 5, 2 / 3]))


@pytest.mark.skipif(not TURKCORPUS_PATH.exists(), reason="TurkCorpus is not beside the checkout")
def test_sari_equals_published_access_score_on_turkcorpus():
    rows = [json.loads(line) for line in gzip.decompress(TURKCORPUS_PATH.read_bytes()).splitlines()]
    sources = [row["source"] for row in rows]
    predictions = [row["access"] for row in rows]
    references = [row["references"] for row in rows]
    assert round(compute_sari(sources, predictions, references)["SARI"], 3) == 41.381


def test_bleu_and_meteor_measure_word_overlap():
    assert compute_bleu("男が車を盗んだ", "男が車を盗んだ", "ja") == pytest.approx(1)
    assert compute_bleu("a b x y", "a b c d e f g h", "en", 1, use_brevity_penalty=False) == pytest.approx(0.5)
    assert compute_meteor("dogs ran home", "the dog ran home") > compute_meteor("cats ran off", "the dog ran home")


def test_sign_test_reproduces_published_p_values():
    p_values = [
        significance.compute_sign_test_p_value(rewrite, extract)
        for extract, rewrite, _ in paper_results.TABLE_3.values()
    ]
    assert p_values == pytest.approx([5e-11, 0.014, 0.030], rel=0.1)


def test_auc_equals_scikit_learn_with_ties():
    generator = np.random.default_rng(0)
    labels = generator.random(60) < 0.6
    scores = generator.integers(5, size=60)
    auc = significance.bootstrap_auc(labels, scores, np.arange(60) // 3)
    assert auc.value == pytest.approx(roc_auc_score(labels, scores))
    assert auc.low < auc.value < auc.high


def test_bootstrap_mean_is_seeded_and_matches_normal_interval():
    values = np.random.default_rng(0).normal(size=400)
    estimate = significance.bootstrap_mean(values)
    assert estimate == significance.bootstrap_mean([*values, np.nan])
    assert estimate.high - estimate.low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.1)


def test_fleiss_kappa_spans_minus_one_to_one():
    assert significance.compute_fleiss_kappa([[3, 0], [0, 3]]) == 1
    assert significance.compute_fleiss_kappa([[1, 1], [1, 1], [1, 0]]) == -1


def test_evaluate_modules_load_and_compute(japanese_dataset):
    row = japanese_dataset.iloc[0]
    assert load_metric("rouge").compute(predictions=[row.summary], references=[row.summary])["rouge2"] == 1
    assert (
        load_metric("sari").compute(sources=["a b c d e f"], predictions=["a b c d x"], references=[["a b c d x"]])[
            "sari"
        ]
        == 100
    )
    scores = load_metric("consistency").compute(predictions=[row.false_sentence], references=[row.article])
    assert scores["score"][0] < 0.5


@pytest.mark.parametrize("case", load_cases("metrics"), ids=lambda case: case["kind"])
def test_evaluate_modules_handle_edge_cases(case):
    module = load_metric(case["call"])
    texts = {"predictions": [case["prediction"]]}
    if case["call"] == "sari":
        assert module.compute(**texts, sources=[case["input"]], references=[[case["reference"]]])["sari"] == 100
    else:
        scores = module.compute(**texts, references=[case["reference"]])
        assert (scores[case["want"].split()[0]] == 1) == ("<" not in case["want"])


def test_rouge_module_accepts_varying_reference_counts():
    module = load_metric("rouge")
    assert module.compute(predictions=["a cat", "a dog"], references=["a cat", ["fish", "a dog"]])["rouge1"] == 1


def test_sari_module_reads_a_string_reference_in_any_row():
    columns = {"sources": ["the cat sat down here"] * 2, "predictions": ["a cat sat down"] * 2}
    module = load_metric("sari")
    reference = "a cat sat down"
    expected = module.compute(**columns, references=[[reference], [reference]])
    for references in ([[reference], reference], [reference, [reference]], np.array([reference] * 2)):
        assert module.compute(**columns, references=references) == expected
    module.add(sources=columns["sources"][0], prediction=reference, reference=reference)
    assert module.compute() == expected


@pytest.mark.parametrize(
    ("name", "columns", "message"),
    [
        ("rouge", {"predictions": "ab", "references": "ab"}, "predictions has type str"),
        ("rouge", {"predictions": ["a", ["b"]], "references": ["a", "b"]}, r"predictions\[1\] has type list"),
        ("rouge", {"predictions": ["a", "b"], "references": ["a", float("nan")]}, r"references\[1\] is nan"),
        ("sari", {"sources": ["a"], "predictions": ["a"], "references": [[]]}, r"references\[0\] is \[\]"),
        ("consistency", {"predictions": ["a", "b"], "references": ["a", ["b"]]}, r"references\[1\] has type list"),
    ],
)
def test_modules_validate_every_row(name, columns, message):
    with pytest.raises(suiko.SuikoError, match=message):
        load_metric(name).compute(**columns)


@pytest.mark.parametrize("name", ["青葉", "アオバー", "さくら"])
@pytest.mark.parametrize("reference_has_name", [False, True])
def test_japanese_name_in_english_scores_as_a_latin_name(name, reference_has_name):
    def compute_scores(name):
        prediction = f"The {name} council closed two pools, saying repairs cost $3.4 million."
        reference = f"{name if reference_has_name else 'The town'} closes pools as repairing costs $3.4 million."
        source = "The council closed two of its pools, saying repairs cost $3.4 million."
        return compute_best_rouge(prediction, [reference]) | compute_sari([source], [prediction], [[reference]])

    assert compute_scores(name) == pytest.approx(compute_scores("Aoba"))


@pytest.mark.parametrize("language", ["en", "ja"])
def test_rouge_module_equals_compute_rouge(english_dataset, japanese_dataset, language):
    dataset = english_dataset if language == "en" else japanese_dataset
    predictions = [format_sentence_per_line(article[:300], language) for article in dataset.article]
    references = [format_sentence_per_line(summary, language) for summary in dataset.summary]
    scores = load_metric("rouge").compute(predictions=predictions, references=references, use_aggregator=False)
    expected = compute_rouge(predictions, references, language)
    assert scores == {key: pytest.approx([row[name] for row in expected]) for key, name in ROUGE_LABELS.items()}


def test_rouge_module_accepts_the_options_of_evaluates_rouge():
    module = load_metric("rouge")
    columns = {"predictions": ["pools closed"], "references": ["pool closes"], "rouge_types": ["rougeL"]}
    assert module.compute(**columns, use_stemmer=True, use_aggregator=True) == {"rougeL": 1}
    assert module.compute(**columns, use_stemmer=False, use_aggregator=False) == {"rougeL": [0]}
    assert module.compute(**columns, tokenizer=lambda text: [text[0]]) == {"rougeL": 1}


def test_bleu_without_brevity_penalty_does_not_underflow():
    assert compute_bleu("a b", "a b " * 5000, "en", 2, use_brevity_penalty=False) == pytest.approx(1)


def test_bertscore_adds_prefix_space_and_scores_empty_text_zero():
    scores = bertscore.compute_bertscore(["Harwick will close.", ""], ["Harwick will close."] * 2, "en")
    assert scores["f1"] == pytest.approx([1, 0], abs=0.02)
    _, tokenizer = bertscore._load_model_and_tokenizer("en")
    assert tokenizer.tokenize("Harwick")[0].startswith("Ġ")
