"""A small tagger that encodes a whole article and predicts which of its words a summary contains."""

import unicodedata
import zlib
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_sequence, unpack_sequence

from suiko.models.pretrained import load_word_embeddings
from suiko.models.trainable import ModelConfig, TrainableModel
from suiko.summarization.features import FEATURE_ID_COUNT, compute_feature_ids, get_mention_keys
from suiko.summarization.ngram_scores import MAX_OCCURRENCES
from suiko.summarization.rouge_tokens import get_bigrams
from suiko.text.language import Language
from suiko.text.words import get_rouge_tokens

_TRAINABLE_EMBEDDING_SIZE = 16
_EMBEDDING_SCALE = 10
_FEATURE_SCALE = 3.0
_SENTENCE_STATE_SCALE = 2
_IGNORED_LABEL = -1
_HASH_BUCKET_COUNT = 1 << 14
_SCRIPT_NAME_LENGTH = 4
_MAX_SHAPE_LENGTH = 5

type TokenizedArticle = Sequence[Sequence[str]]
"""The normalized words of each sentence."""


class SalienceExample(NamedTuple):
    """An article and its reference summary. Each sentence is its normalized words, joined by spaces."""

    article: list[str]
    reference: list[str]


class DilatedConvBlock(nn.Module):
    """A residual, circular convolution of kernel size 3. Unlike attention, its cost is linear in the word count."""

    def __init__(self, hidden_size: int, dilation: int) -> None:
        super().__init__()
        self.dilation = dilation
        self.norm = nn.LayerNorm(hidden_size)
        self.projection = nn.Linear(3 * hidden_size, hidden_size)

    def forward(self, hidden_states: torch.Tensor) -> torch.Tensor:
        center = self.norm(hidden_states)  # (words, hidden_size)
        left = center.roll(self.dilation, dims=0)
        right = center.roll(-self.dilation, dims=0)
        window = torch.cat([left, center, right], dim=1)  # (words, 3 * hidden_size)
        return hidden_states + functional.relu(self.projection(window))


class SalienceTagger(TrainableModel[SalienceExample]):
    """The English tagger, over the frozen word embeddings of a pretrained model."""

    language: Language = "en"
    hidden_size = 128

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        hidden_size = self.hidden_size
        embedding_size = self._create_embeddings()
        self.embedding_projection = nn.Linear(embedding_size, hidden_size)
        self.feature_projection = nn.Linear(FEATURE_ID_COUNT, hidden_size, bias=False)
        self.local_encoder = nn.Sequential(*(DilatedConvBlock(hidden_size, dilation) for dilation in (1, 2, 4)))
        self.sentence_encoder = nn.GRU(hidden_size, hidden_size // 2, bidirectional=True)
        self.mention_projection = nn.Sequential(nn.LayerNorm(hidden_size), nn.Linear(hidden_size, hidden_size))
        self.output_encoder = nn.Sequential(
            DilatedConvBlock(hidden_size, dilation=1),
            DilatedConvBlock(hidden_size, dilation=2),
            nn.LayerNorm(hidden_size),
        )
        self.classifier = nn.Linear(hidden_size, MAX_OCCURRENCES + 1)

    def compute_logits(self, articles: Sequence[TokenizedArticle]) -> torch.Tensor:
        """Return logits of shape (words of all `articles`, MAX_OCCURRENCES + 1).

        Column k < MAX_OCCURRENCES predicts that the summary contains the word more than k times. The last column
        predicts that it contains the bigram that starts at the word.
        """
        sentences = [sentence for article in articles for sentence in article]
        words = [word for sentence in sentences for word in sentence]
        sentence_lengths = torch.tensor([len(sentence) for sentence in sentences])
        sentence_ids = torch.repeat_interleave(sentence_lengths).to(self.device)  # (words,)
        mention_ids = torch.tensor(_assign_mention_ids(articles, self.language), device=self.device)  # (words,)
        feature_arrays = [compute_feature_ids(article, self.language) for article in articles]
        feature_ids = torch.from_numpy(np.concatenate(feature_arrays)).to(self.device)  # (words, features)

        # Encode each word with its features and its neighbors.
        hidden_states = self.embedding_projection(_EMBEDDING_SCALE * self._embed_words(words))  # (words, hidden_size)
        multi_hot_features = hidden_states.new_zeros(len(words), FEATURE_ID_COUNT)
        multi_hot_features.scatter_(1, feature_ids, _FEATURE_SCALE)
        hidden_states = self.local_encoder(hidden_states + self.feature_projection(multi_hot_features))

        # Add the state of the word's sentence in the context of its article.
        sentence_states = _average_by_group(hidden_states, sentence_ids)  # (sentences, hidden_size)
        sentence_states = self._encode_sentences(sentence_states, [len(article) for article in articles])
        sentence_states = sentence_states.to(hidden_states.dtype)
        hidden_states = hidden_states + _SENTENCE_STATE_SCALE * sentence_states.index_select(0, sentence_ids)

        # Add the mean state of all mentions of the same word in the article.
        mention_states = _average_by_group(hidden_states, mention_ids)  # (distinct words, hidden_size)
        mention_states = self.mention_projection(mention_states.to(hidden_states.dtype))
        hidden_states = hidden_states + mention_states.index_select(0, mention_ids)

        return self.classifier(self.output_encoder(hidden_states)).float()

    @torch.inference_mode()
    def predict_probabilities(self, sentences: TokenizedArticle) -> np.ndarray:
        """Return the probabilities for one article, in the layout of `compute_logits`."""
        return self.compute_logits([sentences]).sigmoid().cpu().numpy()

    def get_sequence_length(self, example: SalienceExample) -> int:
        """Return 0, which disables batching by length: nothing is padded, and mixed lengths train better."""
        return 0

    def forward(self, examples: list[SalienceExample]) -> tuple[torch.Tensor, int]:
        """Return the summed binary cross-entropy, and the number of words, excluding punctuation."""
        articles = [[sentence.split() for sentence in example.article] for example in examples]
        logits = self.compute_logits(articles)
        label_arrays = [_build_labels(example, self.language) for example in examples]
        labels = torch.from_numpy(np.concatenate(label_arrays)).to(logits)
        word_mask = labels[:, 0] != _IGNORED_LABEL
        loss_sum = functional.binary_cross_entropy_with_logits(logits[word_mask], labels[word_mask], reduction="sum")
        return loss_sum, int(word_mask.sum())

    def _create_embeddings(self) -> int:
        """Register the embedding modules, and return the size of the vectors that `_embed_words` returns."""
        tokenizer, weight = load_word_embeddings(self.config.base_model_name_or_path)

        @lru_cache(200_000)
        def get_first_subword_id(word: str) -> int:
            subword_ids = tokenizer.encode(word, add_special_tokens=False).ids
            return subword_ids[0] if subword_ids else 0

        self._get_first_subword_id = get_first_subword_id
        vocab_size, pretrained_size = weight.shape
        self.pretrained_embeddings = nn.Embedding.from_pretrained(weight)
        self.trainable_embeddings = _create_zero_embeddings(vocab_size)
        return pretrained_size + _TRAINABLE_EMBEDDING_SIZE

    def _embed_words(self, words: list[str]) -> torch.Tensor:
        input_ids = torch.tensor([self._get_first_subword_id(word) for word in words], device=self.device)
        pretrained_vectors = self.pretrained_embeddings(input_ids)
        trainable_vectors = self.trainable_embeddings(input_ids).to(pretrained_vectors.dtype)
        return torch.cat([pretrained_vectors, trainable_vectors], dim=1)

    def _encode_sentences(self, sentence_states: torch.Tensor, sentence_counts: list[int]) -> torch.Tensor:
        """Run the GRU over each article, whose number of rows in `sentence_states` is given by `sentence_counts`."""
        states_by_article = sentence_states.to(self.classifier.weight.dtype).split(sentence_counts)
        # cuDNN's GRU rounds float32 more coarsely than the CPU does, and warns about bfloat16.
        with torch.autocast(self.device.type, enabled=False), torch.backends.cudnn.flags(enabled=False):
            packed_output, _ = self.sentence_encoder(pack_sequence(list(states_by_article), enforce_sorted=False))
        return torch.cat(unpack_sequence(packed_output))


class JapaneseSalienceTagger(SalienceTagger):
    """The Japanese tagger. It has no pretrained weights, and embeds two hashes of each word."""

    language = "ja"
    hidden_size = 64

    def _create_embeddings(self) -> int:
        self.trainable_embeddings = _create_zero_embeddings(_HASH_BUCKET_COUNT)
        return 2 * _TRAINABLE_EMBEDDING_SIZE

    def _embed_words(self, words: list[str]) -> torch.Tensor:
        bucket_ids = torch.tensor([_hash_word(word) for word in words], device=self.device)  # (words, 2)
        return self.trainable_embeddings(bucket_ids).flatten(1)


def _create_zero_embeddings(row_count: int) -> nn.Embedding:
    return nn.Embedding.from_pretrained(torch.zeros(row_count, _TRAINABLE_EMBEDDING_SIZE), freeze=False)


@lru_cache(100_000)
def _hash_word(word: str) -> tuple[int, int]:
    """Return the hash buckets of the word's identity and of its shape: its length and first and last scripts.

    Only single characters and words that end in hiragana have an identity. Other words use their shape twice, so that
    the tagger cannot memorize the topics of a small corpus.
    """
    first_script = unicodedata.name(word[0], "")[:_SCRIPT_NAME_LENGTH]
    last_script = unicodedata.name(word[-1], "")[:_SCRIPT_NAME_LENGTH]
    shape = f"{first_script} {last_script} {min(len(word), _MAX_SHAPE_LENGTH)}"
    ends_in_hiragana = "ぁ" <= word[-1] <= "ん"
    identity = word if len(word) == 1 or ends_in_hiragana else shape
    return zlib.crc32(identity.encode()) % _HASH_BUCKET_COUNT, zlib.crc32(shape.encode()) % _HASH_BUCKET_COUNT


def _assign_mention_ids(articles: Sequence[TokenizedArticle], language: Language) -> list[int]:
    """Return an ID for each word, which is shared by the mentions of that word within one article."""
    ids_by_key: dict[tuple[int, str], int] = {}
    mention_ids = []
    for article_index, article in enumerate(articles):
        words = [word for sentence in article for word in sentence]
        for mention_key in get_mention_keys(words, language):
            mention_ids.append(ids_by_key.setdefault((article_index, mention_key), len(ids_by_key)))
    return mention_ids


def _build_labels(example: SalienceExample, language: Language) -> np.ndarray:
    """Return labels in the layout of `SalienceTagger.compute_logits`, with _IGNORED_LABEL for punctuation."""
    article_tokens = get_rouge_tokens(" ".join(example.article).split(), language)
    reference_tokens = get_rouge_tokens(" ".join(example.reference).split(), language)
    reference_counts = Counter(reference_tokens)
    reference_bigrams = set(get_bigrams(reference_tokens)) - {None}

    occurrence_counts = np.array([reference_counts[token] for token in article_tokens])
    unigram_labels = occurrence_counts[:, None] > np.arange(MAX_OCCURRENCES)  # (words, MAX_OCCURRENCES)
    bigram_labels = [bigram in reference_bigrams for bigram in get_bigrams(article_tokens)]
    labels = np.column_stack([unigram_labels, bigram_labels]).astype(np.float32)
    punctuation_mask = [not token for token in article_tokens]
    labels[punctuation_mask] = _IGNORED_LABEL
    return labels


def _average_by_group(hidden_states: torch.Tensor, group_ids: torch.Tensor) -> torch.Tensor:
    """Return the float32 mean of each group's rows, with shape (groups, hidden_size)."""
    group_sizes = group_ids.bincount()
    sums = hidden_states.new_zeros(len(group_sizes), hidden_states.shape[1], dtype=torch.float32)
    sums.index_add_(0, group_ids, hidden_states.float())
    return sums / group_sizes[:, None]
