"""Train the English parser for a few steps on model-written sentences."""

from itertools import product

import pytest

from suiko import SuikoError
from suiko.models.artifacts import get_weights_path, write_artifact
from suiko.summarization.subcategorization import ANY_ADJUNCT
from suiko.text.english_syntax import EnglishParser
from suiko.training.loop import TrainingConfig
from suiko.training.parser import AnnotatedSentence, annotate_sentences, train_parser

STEP_COUNT = 25
NAMES = ["Ana", "Ben", "Cleo", "Dev", "Edda", "Finn"]
CITIES = ["Leeds", "Oslo", "Perth", "Quito", "Riga", "Split"]


def make_sentence(name, verb, city):
    return AnnotatedSentence(
        words=[name, verb, "in", city, "."],
        tags=["NNP", "VBD", "IN", "NNP", "."],
        heads=[1, 1, 1, 2, 1],
        deps=["nsubj", "ROOT", "prep", "pobj", "punct"],
        ents=["B-PERSON", "O", "O", "B-GPE", "O"],
    )


@pytest.fixture(scope="module")
def training_result():
    # spaCy learns a dependency label only from 30 occurrences or more.
    train_sentences = [make_sentence(*words) for words in product(NAMES, ["lived", "arrived"], CITIES)]
    eval_sentences = [make_sentence("Ana", "worked", "Oslo")]
    config = TrainingConfig(max_steps=STEP_COUNT, batch_size=4, learning_rate=2e-3, warmup_steps=2)
    return train_parser(train_sentences, eval_sentences, config)


@pytest.fixture(scope="module")
def stored_parser(training_result, tmp_path_factory):
    weights, metadata = training_result
    model_directory = tmp_path_factory.mktemp("parser")
    write_artifact(model_directory, weights, architecture="Parser", config={"base_model_name_or_path": ""}, **metadata)
    return EnglishParser(get_weights_path(model_directory))


def test_train_parser_reduces_loss_and_records_metadata(training_result):
    _, metadata = training_result
    history = metadata["history"]
    assert [record["step"] for record in history] == list(range(1, STEP_COUNT + 1))
    assert history[-1]["loss"] < history[0]["loss"] / 2
    assert metadata["example_count"] == 72
    for casing in ("cased", "lower-cased"):
        assert metadata["agreement"][casing] == {"tags": 1, "heads": 1, "heads and relations": 1, "entities": 1}


def test_stored_parser_reproduces_annotations(stored_parser):
    expected = make_sentence("Ben", "stayed", "Riga")
    (doc,) = stored_parser.parse_sentences([expected.words])
    assert AnnotatedSentence.from_doc(doc) == expected


def test_stored_parser_has_frames_of_training_sentences(stored_parser):
    frames = stored_parser.subcategorization_frames
    assert frames["live"] == [ANY_ADJUNCT, "in"]
    assert frames["oslo noun"] == []


def test_annotate_sentences_runs_teacher_and_skips_short_sentences(tmp_path):
    import spacy

    teacher = spacy.blank("en")
    teacher.add_pipe("entity_ruler").add_patterns([{"label": "GPE", "pattern": "New York"}])
    teacher.to_disk(tmp_path)
    (sentence,) = annotate_sentences(["Ana lived in New York. She left."], tmp_path)
    assert sentence.words == ["Ana", "lived", "in", "New", "York", "."]
    assert sentence.ents == ["O", "O", "O", "B-GPE", "I-GPE", "O"]


def test_annotate_sentences_rejects_directory_without_pipeline(tmp_path):
    with pytest.raises(SuikoError, match="is not a spaCy pipeline"):
        list(annotate_sentences(["Ana lived in Leeds."], tmp_path))
