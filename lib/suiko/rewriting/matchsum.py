"""MatchSum (Zhong et al., 2020): select the candidate summary whose embedding is nearest the article's."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from suiko.models.batching import pad_sequences
from suiko.models.patches import ATTENTION_IMPLEMENTATION
from suiko.models.pretrained import load_model, load_tokenizer
from suiko.models.trainable import ModelConfig, TrainableModel
from suiko.rewriting.extractors import enumerate_candidates

CANDIDATE_SENTENCE_COUNT = 5
"""The number of top-ranked sentences that candidates are built from."""

_RANK_MARGIN = 0.01
_MAX_ARTICLE_SENTENCES = 100
_LORA_TARGET_MODULES = ["query", "value", "output.dense"]


class RankingExample(NamedTuple):
    """An article, its reference summary and candidate summaries in descending order of ROUGE."""

    article: str
    reference: str
    candidates: list[str]


class MatchSum(TrainableModel[RankingExample]):
    """A Siamese encoder that scores a summary by its cosine similarity to the article."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.tokenizer = load_tokenizer(config.base_model_name_or_path)
        self.encoder = load_model(
            config.base_model_name_or_path, attn_implementation=ATTENTION_IMPLEMENTATION, **self.get_dropout_overrides()
        )
        self.add_lora_adapters(self.encoder, _LORA_TARGET_MODULES)

    def _embed_texts(self, texts: list[str]) -> Tensor:
        """Return the sum of each text's token states, (texts, hidden). Its cosine equals that of mean pooling."""
        token_ids = self.tokenizer(texts, truncation=True, max_length=self.config.max_length)["input_ids"]
        input_ids = pad_sequences(token_ids, self.tokenizer.pad_token_id, self.device)
        attention_mask = input_ids != self.tokenizer.pad_token_id
        hidden_states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state.float()
        return (hidden_states * attention_mask[..., None]).sum(dim=1)

    def compute_similarities(self, articles: list[str], summaries: list[list[str]]) -> list[Tensor]:
        """Return, for each index i, the cosine similarities of `articles[i]` to `summaries[i]`."""
        summary_embeddings = self._embed_texts([summary for group in summaries for summary in group])
        embedding_groups = summary_embeddings.split([len(group) for group in summaries])
        article_embeddings = self._embed_texts(articles)
        return [
            functional.cosine_similarity(article_embedding[None], embedding_group)
            for article_embedding, embedding_group in zip(article_embeddings, embedding_groups, strict=True)
        ]

    def get_sequence_length(self, example: RankingExample) -> int:
        """Return the number of characters of the longest candidate."""
        return max(map(len, example.candidates))

    def forward(self, examples: list[RankingExample]) -> tuple[Tensor, int]:
        """Return the two margin losses summed over `examples`, and the number of examples."""
        articles = [example.article for example in examples]
        summaries = [[example.reference, *example.candidates] for example in examples]
        losses = []
        for similarities in self.compute_similarities(articles, summaries):
            reference_similarity = similarities[0]
            candidate_similarities = similarities[1:]
            reference_loss = compute_reference_loss(reference_similarity, candidate_similarities)
            losses.append(reference_loss + compute_ranking_loss(candidate_similarities))
        return torch.stack(losses).sum(), len(examples)

    @torch.inference_mode()
    def select_sentences(self, sentences: list[str], ranked_indices: Sequence[int]) -> Sequence[int]:
        """Return the indices of the best candidate. `ranked_indices` is a simpler model's ranking, best first."""
        candidates = enumerate_candidates(ranked_indices[:CANDIDATE_SENTENCE_COUNT])
        summaries = [" ".join(sentences[index] for index in candidate) for candidate in candidates]
        article = " ".join(sentences[:_MAX_ARTICLE_SENTENCES])
        (similarities,) = self.compute_similarities([article], [summaries])
        return candidates[int(similarities.argmax())]


def compute_reference_loss(reference_similarity: Tensor, candidate_similarities: Tensor) -> Tensor:
    """Return the mean amount by which a candidate is nearer the article than the reference is (a margin of 0)."""
    return functional.relu(candidate_similarities - reference_similarity).mean()


def compute_ranking_loss(candidate_similarities: Tensor) -> Tensor:
    """Return the sum of max(0, s_j - s_i + (j - i) * margin) over ranks i < j, divided by the number of candidates."""
    ranks = torch.arange(len(candidate_similarities), device=candidate_similarities.device)
    shifted_similarities = candidate_similarities + _RANK_MARGIN * ranks
    pair_losses = functional.relu(shifted_similarities - shifted_similarities[:, None]).triu(1)  # [i, j]
    return pair_losses.sum() / len(candidate_similarities)
