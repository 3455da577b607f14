import pytest

import suiko
from suiko import SuikoError
from suiko.data import sample
from suiko.study import ablations, checker_training, experiments
from suiko.study.run import Run


@pytest.fixture
def run(tmp_path):
    return Run("03_rewriting_experiments", "demo", None, str(tmp_path), 0)


def test_score_labeled_sentences_uses_lowest_claim_score(run):
    corpus = sample.load_labeled_summaries("japanese").head(1)
    corpus = corpus.assign(
        article="雨が降った。風が吹いた。",
        sentences=[["雨が降った。\n\n雪が5メートル積もった。", "風が吹いた。"]],
        labels=[["wrong", "faithful"]],
    )
    sentences = experiments.score_labeled_sentences(run, corpus)
    assert (sentences.score >= 0.5).tolist() == [False, True]


def test_generate_summaries_shares_matchsum_extracts(run, float32_precision):
    dataset = run.load_dataset("cnndm", "test", max_rows=2)
    rewrites = experiments.generate_summaries(run, dataset, "matchsum", "edits")
    cache_paths = set(run.output_directory.glob("stages/*"))
    assert experiments.generate_summaries(run, dataset, "matchsum").summary.tolist() == rewrites.extract.tolist()
    assert set(run.output_directory.glob("stages/*")) == cache_paths
    expected_results = suiko.summarize(dataset.article, extractor="matchsum", rewriter="edits")
    assert rewrites.summary.tolist() == [result.summary for result in expected_results]


def test_calibration_sets_include_every_rate_limited_set(run):
    for language, max_rates in checker_training.MAX_FALSE_POSITIVE_RATES.items():
        assert checker_training.build_calibration_sets(run, language).keys() >= max_rates.keys()


def test_select_factors_rejects_unknown_name(run):
    assert ablations.select_factors(run, "seed, equation 6") == ["seed", "equation 6"]
    with pytest.raises(SuikoError, match="there is no factor 'cased text'"):
        ablations.select_factors(run, "cased text")
