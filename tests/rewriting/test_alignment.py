import random
import tracemalloc
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Indel

import suiko
from suiko.rewriting.alignment import Alignment
from suiko.rewriting.edit_offsets import attach_offsets
from suiko.rewriting.edit_scripts import apply_edit_script, compute_edit_script
from suiko.study.paper_results import TABLE_1
from suiko.text.words import tokenize_words

pytestmark = pytest.mark.quick

WORD_LISTS = st.lists(st.sampled_from(["a", "b", "c", "KEEP", "DEL", "</s>"]), max_size=12)


def test_pairs_reproduces_table_1_distance():
    (pair,) = suiko.pairs(*TABLE_1[:2])
    assert pair.distance == pytest.approx(12 / 14)
    assert round(pair.distance, 3) == 0.857


@given(WORD_LISTS, WORD_LISTS)
def test_edit_script_round_trips_and_is_shortest(source, target):
    edits = compute_edit_script(source, target)
    assert apply_edit_script(source, edits) == target
    assert ("DEL", "ADD") not in pairwise(edit.op for edit in edits)
    assert sum(edit.op != "KEEP" for edit in edits) == Indel.distance(source, target)


def test_pair_edits_keep_original_spelling():
    (pair,) = suiko.pairs("He didn’t see the NHS report.", "Smith saw the nhs report.", threshold=1)
    assert [word for op, word in pair.edits if op != "ADD"] == "He did n’t see the NHS report .".split()
    assert pair.edits[:2] == [("ADD", "Smith"), ("ADD", "saw")]


def test_pairings_differ_on_long_sentence():
    article = "The pool will shut. After years of rows and delays the old town pool will now close in March, they said."
    alignment = Alignment(article, "The pool will close.")
    assert alignment.make_pairs("distance")[0].source_index == 0
    assert alignment.make_pairs("rouge-l")[0].source_index == 1


def test_pairs_threshold_only_filters(english_dataset):
    all_pairs = suiko.pairs(english_dataset.article, english_dataset.summary, threshold=2)
    close_pairs = suiko.pairs(english_dataset.article, english_dataset.summary, threshold=0.5)
    assert close_pairs == [[pair for pair in pairs if pair.distance <= 0.5] for pairs in all_pairs]
    assert 0 < sum(map(len, close_pairs)) < sum(map(len, all_pairs))


def test_pairs_aligns_japanese_over_mecab_words():
    (pair,) = suiko.pairs("雨が降った。男が赤い車を盗んだ。", "男が車を盗んだ。")
    assert [word for op, word in pair.edits if op == "DEL"] == ["赤い"]


@given(st.text(max_size=30), st.text(max_size=30), st.sampled_from(["en", "ja"]))
def test_attach_offsets_reconstructs_any_source(source, target, language):
    source = source.strip()
    target = target.strip()
    edits = compute_edit_script(tokenize_words(source, language), tokenize_words(target, language))
    source_edits = [edit for edit in attach_offsets(edits, source, target, language) if edit.op != "ADD"]
    assert "".join(edit.space + edit.word for edit in source_edits) == source
    assert all(source[edit.start : edit.end] == edit.word for edit in source_edits)


@pytest.mark.parametrize("text", ["İlkay met a 2½-year-old boy at Acme™…", "㈱山田は30℃で㌔を測った…"])
def test_edits_show_expanding_characters_once(text):
    result = suiko.summarize(text, extractor="lead3", strength=0)
    assert result.summary == "".join(edit.space + edit.word for edit in result.edits[0]) == text
    assert text in result._repr_html_()


def make_random_text(seed, sentence_count):
    generator = random.Random(seed)
    vocabulary = "pool town mayor close open repair council roof".split()
    word_lists = (generator.choices(vocabulary, k=generator.randint(2, 6)) for _ in range(sentence_count))
    return "\n\n".join(f"The {' '.join(word_list)}." for word_list in word_lists)


def test_blockwise_alignment_equals_exhaustive_search(monkeypatch):
    monkeypatch.setattr("suiko.rewriting.alignment._BLOCK_CELL_COUNT", 1)
    alignment = Alignment(make_random_text(0, 50), make_random_text(1, 70))
    for pair, target in zip(alignment.make_pairs(), alignment.target_words, strict=True):
        distances = [Indel.distance(source, target) / len(source) for source in alignment.source_words]
        assert (pair.distance, pair.source_index) == (min(distances), distances.index(min(distances)))


def test_alignment_does_not_allocate_the_full_matrix(monkeypatch):
    monkeypatch.setattr("suiko.rewriting.alignment._BLOCK_CELL_COUNT", 1)
    sentence_count = 1000
    text = make_random_text(0, sentence_count)
    Alignment("The pool.", "The pool.")
    tracemalloc.start()
    try:
        Alignment(text, text)
        peak_bytes = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_bytes < 8 * sentence_count**2
