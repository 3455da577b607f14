"""Step 3: an entailment model that says whether the evidence supports a claim, and marks the words that it does not."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional

from suiko.models.batching import in_batches
from suiko.models.encoder import PairEncoder
from suiko.models.network import Design

# Labels are sometimes wrong, and a verifier that is never sure combines better with other features.
_LABEL_NOISE = 0.02
_MARK_WEIGHT = 2.0
# A summary's few claims differ much in length, so small batches waste less on padding.
_BATCH_TOKENS = 700


class LabelledClaim(NamedTuple):
    evidence: str
    text: str
    supported: bool = True
    wrong: Sequence[Sequence[int]] = ()
    """The (start, end) of the wrong words, where they are known."""


class Verdict(NamedTuple):
    support: float
    """The log-odds that the claim follows from its evidence."""
    marks: list[tuple[int, int, float]]
    """For each word piece, its start, its end and the log-odds that it is wrong."""


class Verifier(PairEncoder[LabelledClaim]):
    """A verdict on the whole claim, which all its pieces share."""

    def __init__(self, design: Design) -> None:
        super().__init__(design, "AutoModelForSequenceClassification")
        labels = {name.lower(): index for name, index in self.model.config.label2id.items()}
        self._entailment = labels.pop("entailment")
        self._others = list(labels.values())

    def size(self, example: LabelledClaim) -> int:
        return len(self.tokens(example.evidence)) + len(self.tokens(example.text))

    def offsets(self, claim: LabelledClaim) -> list[tuple[int, int]]:
        return self.tokenizer(claim.text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]

    def mark(self, states: torch.Tensor, support: torch.Tensor) -> torch.Tensor:
        return -support.expand(len(states))

    def _read(self, claims: list[LabelledClaim]) -> tuple[torch.Tensor, list[torch.Tensor]]:
        pairs = [(self.tokens(claim.evidence), self.tokens(claim.text)) for claim in claims]
        output = self.run(pairs, output_hidden_states=True)
        logits = output.logits.float()
        support = logits[:, self._entailment] - logits[:, self._others].logsumexp(dim=1)
        return support, [
            self.mark(states[self.second_start(evidence) :][: len(text)], own)
            for (evidence, text), states, own in zip(pairs, output.hidden_states[-1], support, strict=True)
        ]

    def mark_loss(self, claim: LabelledClaim, marks: torch.Tensor) -> torch.Tensor | float:
        return 0.0

    def forward(self, examples: list[LabelledClaim]) -> tuple[torch.Tensor, int]:
        labels = torch.tensor([abs(claim.supported - _LABEL_NOISE) for claim in examples], device=self.device)
        support, marks = self._read(examples)
        loss = functional.binary_cross_entropy_with_logits(support, labels, reduction="sum")
        return loss + sum(map(self.mark_loss, examples, marks, strict=True)), len(examples)

    @torch.inference_mode()
    def verdicts(self, claims: Sequence[LabelledClaim]) -> list[Verdict]:
        def run(batch: list[LabelledClaim]) -> list[Verdict]:
            return [
                Verdict(
                    own.item(), [(*span, mark) for span, mark in zip(self.offsets(claim), marks.tolist(), strict=True)]
                )
                for claim, own, marks in zip(batch, *self._read(batch), strict=True)
            ]

        return in_batches(run, claims, list(map(self.size, claims)), _BATCH_TOKENS)


class MarkingVerifier(Verifier):
    """With a verdict on each piece, learnt from the words that people marked or that were planted."""

    def __init__(self, design: Design) -> None:
        super().__init__(design)
        self.marker = nn.Linear(self.model.config.hidden_size, 1)
        nn.init.zeros_(self.marker.weight)
        nn.init.constant_(self.marker.bias, -2.0)

    def mark(self, states: torch.Tensor, support: torch.Tensor) -> torch.Tensor:
        return self.marker(states)[:, 0].float()

    def mark_loss(self, claim: LabelledClaim, marks: torch.Tensor) -> torch.Tensor | float:
        if not (claim.supported or len(claim.wrong)):
            return 0 * marks.sum()
        wrong = [any(first < end and last > start for first, last in claim.wrong) for start, end in self.offsets(claim)]
        return _MARK_WEIGHT * functional.binary_cross_entropy_with_logits(marks, marks.new_tensor(wrong))
