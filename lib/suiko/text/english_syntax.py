"""A small spaCy pipeline that tags, parses and finds entities in English that `tokenize_words` has split."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from suiko.locking import synchronized
from suiko.text.spacy_ops import use_numpy_ops

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

_ENCODER_WIDTH = 128
_ENCODER_CONFIG = {
    "@architectures": "spacy.Tok2Vec.v2",
    "embed": {
        "@architectures": "spacy.MultiHashEmbed.v2",
        "width": _ENCODER_WIDTH,
        "attrs": ["NORM", "PREFIX", "SUFFIX", "SHAPE"],
        "rows": [12_000, 500, 2500, 500],
        "include_static_vectors": False,
    },
    "encode": {
        "@architectures": "spacy.MaxoutWindowEncoder.v2",
        "width": _ENCODER_WIDTH,
        "depth": 4,
        "window_size": 1,
        "maxout_pieces": 3,
    },
}
_HIDDEN_WIDTHS = {"parser": 96, "ner": 48}
_BATCH_SIZE = 256
SERIALIZATION_EXCLUDES = ["vocab", "tokenizer"]
"""The `exclude` argument of the pipeline's `to_bytes` and `from_bytes`."""
FINITE_VERB_TAGS = ("VBD", "VBZ", "VBP", "MD")


def build_blank_pipeline() -> Language:
    """Return the untrained pipeline: a tagger, a parser and an entity recognizer on one shared encoder."""
    import spacy
    from spacy.tokenizer import Tokenizer
    from spacy.util import registry

    # The input is already tokenized, and building spaCy's English tokenizer is a large part of the startup time.
    registry.tokenizers.register("suiko.none", func=lambda: lambda pipeline: Tokenizer(pipeline.vocab))
    pipeline = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": "suiko.none"}}})
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": _ENCODER_WIDTH, "upstream": "*"}
    pipeline.add_pipe("tok2vec", config={"model": _ENCODER_CONFIG})
    pipeline.add_pipe("tagger", config={"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": listener}})
    for name, width in _HIDDEN_WIDTHS.items():
        pipeline.add_pipe(name, config={"model": {"state_type": name, "hidden_width": width, "tok2vec": listener}})
    return pipeline


def make_doc(vocab: Vocab, words: Sequence[str], **annotations: Sequence[object]) -> Doc:
    """Return a `Doc` of `words` with `annotations`, such as `tags`. Without any, it is marked as one sentence."""
    from spacy.tokens import Doc

    if annotations:
        return Doc(vocab, list(words), **annotations)
    return Doc(vocab, list(words), sent_starts=[True] + [False] * (len(words) - 1))


class EnglishParser:
    """The trained pipeline in the safetensors file at `weights_path`."""

    def __init__(self, weights_path: Path) -> None:
        from safetensors.numpy import load_file

        arrays = load_file(weights_path)
        pipeline = build_blank_pipeline().from_bytes(arrays["pipeline"].tobytes(), exclude=SERIALIZATION_EXCLUDES)
        self._pipeline = use_numpy_ops(pipeline)
        self._add_labels(self._pipeline.vocab)  # The vocabulary is not stored.
        self.subcategorization_frames: dict[str, list[str]] = json.loads(arrays["frames"].tobytes())
        """The dependents that each common verb and noun usually requires: see `summarization.subcategorization`."""

    @synchronized
    def parse_sentences(self, sentences: Sequence[Sequence[str]]) -> list[Doc]:
        """Return a `Doc` for each of `sentences`, which are lists of words."""
        from spacy.vocab import Vocab

        # The Docs own their Vocab. The pipeline's would keep every new word, or in a memory zone free it while in use.
        vocab = Vocab(lex_attr_getters=self._pipeline.vocab.lex_attr_getters)
        self._add_labels(vocab)
        docs = [make_doc(vocab, words) for words in sentences]
        return list(self._pipeline.pipe(docs, batch_size=_BATCH_SIZE))

    def _add_labels(self, vocab: Vocab) -> None:
        for labels in self._pipeline.pipe_labels.values():
            for label in labels:
                vocab.strings.add(label)


@synchronized
@lru_cache(8)
def load_parser(weights_path: Path) -> EnglishParser:
    """Return the parser at `weights_path`, which is loaded on the first call only."""
    return EnglishParser(weights_path)
