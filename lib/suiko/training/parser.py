"""Distill the English parser from a larger spaCy pipeline, on cased and lower-cased text."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from safetensors.numpy import save
from tqdm import trange

from suiko.errors import SuikoError
from suiko.text.english_syntax import SERIALIZATION_EXCLUDES, build_blank_pipeline, make_doc
from suiko.text.sentences import select_body_sentences
from suiko.text.spacy_ops import use_numpy_ops
from suiko.text.words import find_word_spans, tokenize_words
from suiko.training.loop import TrainingConfig, round_history
from suiko.training.subcategorization import count_frames

if TYPE_CHECKING:
    from spacy.language import Language as Pipeline
    from spacy.tokens import Doc
    from spacy.training import Example

_MAX_SENTENCES_PER_ARTICLE = 22
_MIN_SENTENCE_LENGTH = 4
_MAX_SENTENCE_LENGTH = 79
_TEACHER_BATCH_SIZE = 128
_INITIALIZATION_SENTENCE_COUNT = 3000
_LOWER_CASE_PROBABILITY = 0.4
_DROPOUT = 0.05
_METRIC_LABELS = {"tag_acc": "tags", "dep_uas": "heads", "dep_las": "heads and relations", "ents_f": "entities"}


class AnnotatedSentence(NamedTuple):
    """The teacher's annotations, one for each word. The fields are the keyword arguments of spaCy's `Doc`."""

    words: list[str]
    tags: list[str]
    heads: list[int]
    deps: list[str]
    ents: list[str]
    """IOB tags, such as "B-PERSON" and "O"."""

    @classmethod
    def from_doc(cls, doc: Doc) -> AnnotatedSentence:
        """Copy the annotations of a parsed `doc`."""
        return cls(
            words=[token.text for token in doc],
            tags=[token.tag_ for token in doc],
            heads=[token.head.i for token in doc],
            deps=[token.dep_ for token in doc],
            ents=[f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type_ else "O" for token in doc],
        )


def annotate_sentences(articles: Iterable[str], teacher: str | Path) -> Iterator[AnnotatedSentence]:
    """Yield the first sentences of each article, as annotated by the spaCy pipeline `teacher`."""
    import spacy

    try:
        pipeline = use_numpy_ops(spacy.load(teacher, exclude=["lemmatizer", "attribute_ruler", "senter"]))
    except OSError as error:
        message = f"teacher {teacher} is not a spaCy pipeline; pass the directory that contains its config.cfg"
        raise SuikoError(message) from error
    docs = (make_doc(pipeline.vocab, words) for words in _tokenize_articles(articles))
    for doc in pipeline.pipe(docs, batch_size=_TEACHER_BATCH_SIZE):
        yield AnnotatedSentence.from_doc(doc)


def train_parser(
    train_sentences: Sequence[AnnotatedSentence], eval_sentences: Sequence[AnnotatedSentence], config: TrainingConfig
) -> tuple[bytes, dict[str, Any]]:
    """Train a new parser, and return the content of its weights file and the metadata to store with it."""
    from spacy.util import fix_random_seed
    from thinc.api import Adam

    fix_random_seed(config.seed)
    pipeline = _initialize_pipeline(train_sentences, eval_sentences)
    optimizer = Adam(config.learning_rate, L2=0.01, grad_clip=1.0, use_averages=False)
    batches = _iterate_batches(pipeline, train_sentences, config.batch_size, Random(config.seed))
    history = []
    for step in trange(config.max_steps, desc="training the parser", mininterval=5):
        start_time = time.perf_counter()
        batch = next(batches)
        optimizer.learn_rate = config.get_learning_rate(step)
        losses = pipeline.update(batch, sgd=optimizer, drop=_DROPOUT)
        token_count = sum(len(example) for example in batch)
        loss = float(losses["parser"]) / token_count
        history.append({"step": step + 1, "loss": loss, "seconds": time.perf_counter() - start_time})
    metadata = {
        "history": round_history(history),
        "example_count": len(train_sentences),
        "agreement": evaluate_parser(pipeline, eval_sentences),
    }
    return serialize_parser(pipeline, train_sentences), metadata


def evaluate_parser(pipeline: Pipeline, sentences: Sequence[AnnotatedSentence]) -> dict[str, dict[str, float]]:
    """Return the agreement of `pipeline` with the teacher, on cased and on lower-cased `sentences`."""
    agreement = {}
    for casing, do_lower_case in (("cased", False), ("lower-cased", True)):
        scores = pipeline.evaluate([_make_example(pipeline, sentence, do_lower_case) for sentence in sentences])
        agreement[casing] = {label: round(scores[metric] or 0, 4) for metric, label in _METRIC_LABELS.items()}
    return agreement


def serialize_parser(pipeline: Pipeline, sentences: Sequence[AnnotatedSentence]) -> bytes:
    """Return a safetensors file with `pipeline`, and the subcategorization frames of the teacher's `sentences`."""
    vocab = build_blank_pipeline().vocab
    frames = count_frames(make_doc(vocab, **sentence._asdict()) for sentence in sentences)
    contents = {
        "pipeline": pipeline.to_bytes(exclude=SERIALIZATION_EXCLUDES),
        "frames": json.dumps(frames, sort_keys=True).encode(),
    }
    return save({key: np.frombuffer(content, np.uint8) for key, content in contents.items()})


def _tokenize_articles(articles: Iterable[str]) -> Iterator[list[str]]:
    """Yield the words, as written, of each sentence to annotate."""
    for article in articles:
        for sentence in select_body_sentences(article, "en")[:_MAX_SENTENCES_PER_ARTICLE]:
            words = [span.text for span in find_word_spans(sentence.text)]
            if _MIN_SENTENCE_LENGTH <= len(words) <= _MAX_SENTENCE_LENGTH:
                yield words


def _initialize_pipeline(
    train_sentences: Sequence[AnnotatedSentence], eval_sentences: Sequence[AnnotatedSentence]
) -> Pipeline:
    """Return a pipeline with random weights, and with every tag and entity type of both sets as a label."""
    tags: set[str] = set()
    entity_types: set[str] = set()
    for sentence in (*train_sentences, *eval_sentences):
        tags.update(sentence.tags)
        entity_types.update(iob_tag.partition("-")[2] for iob_tag in sentence.ents if iob_tag != "O")
    pipeline = build_blank_pipeline()
    for tag in sorted(tags):
        pipeline.get_pipe("tagger").add_label(tag)
    for entity_type in sorted(entity_types):
        pipeline.get_pipe("ner").add_label(entity_type)
    sample = train_sentences[:_INITIALIZATION_SENTENCE_COUNT]
    pipeline.initialize(lambda: [_make_example(pipeline, sentence, do_lower_case=False) for sentence in sample])
    return use_numpy_ops(pipeline)


def _iterate_batches(
    pipeline: Pipeline, sentences: Sequence[AnnotatedSentence], batch_size: int, random: Random
) -> Iterator[list[Example]]:
    """Yield batches indefinitely, reshuffling when fewer than `batch_size` sentences remain in the epoch."""
    remaining_indices: list[int] = []
    while True:
        if len(remaining_indices) < batch_size:
            remaining_indices = random.sample(range(len(sentences)), len(sentences))
        batch = []
        for _ in range(min(batch_size, len(remaining_indices))):
            sentence = sentences[remaining_indices.pop()]
            do_lower_case = random.random() < _LOWER_CASE_PROBABILITY
            batch.append(_make_example(pipeline, sentence, do_lower_case))
        yield batch


def _make_example(pipeline: Pipeline, sentence: AnnotatedSentence, do_lower_case: bool) -> Example:
    from spacy.training import Example

    annotations = sentence._asdict()
    words = annotations.pop("words")
    if do_lower_case:
        words = ["".join(tokenize_words(word)) or word for word in words]
    predicted_doc = make_doc(pipeline.vocab, words)
    reference_doc = make_doc(pipeline.vocab, words, **annotations)
    return Example(predicted_doc, reference_doc)
