"""The models of section 3.2 on stock BART: the programmer-interpreter (equations 2 to 6) and the baseline.

inputs.py builds their tensors, and generation.py decodes with them.
"""

from collections.abc import Callable
from functools import partial
from itertools import batched
from typing import ClassVar, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import DynamicCache, EncoderDecoderCache, GenerationConfig

from suiko.models.patches import ATTENTION_IMPLEMENTATION
from suiko.models.pretrained import load_model
from suiko.models.trainable import TrainableModel
from suiko.rewriting.config import ClassWeights, RewriterConfig
from suiko.rewriting.edit_scripts import OPERATIONS
from suiko.rewriting.edit_state import ADD, KEEP, START
from suiko.rewriting.examples import RewriteExample
from suiko.rewriting.inputs import IGNORE_INDEX, RewriteCollator, SentenceID

_LORA_TARGET_MODULES = ["q_proj", "v_proj", "out_proj", "fc2"]
_CPU_MICRO_BATCH_SIZE = 4


class BartRewriter(TrainableModel[RewriteExample]):
    """The programmer of section 3.2.1, which both rewriters share: BART with SentenceID embeddings."""

    config_class = RewriterConfig
    config: RewriterConfig
    bart_class_name: ClassVar[str]

    def __init__(self, config: RewriterConfig) -> None:
        super().__init__(config)
        self.collator = RewriteCollator(config)
        self.bart = load_model(
            config.base_model_name_or_path,
            self.bart_class_name,
            attn_implementation=ATTENTION_IMPLEMENTATION,
            **self.get_dropout_overrides(),
        )
        self.add_lora_adapters(self.bart, _LORA_TARGET_MODULES)
        initial_embeddings = torch.zeros(len(SentenceID), self.bart.config.d_model)
        self.segment_embeddings = nn.Embedding.from_pretrained(initial_embeddings, freeze=False)

    def encode_context(self, input_ids: Tensor, attention_mask: Tensor, segment_ids: Tensor) -> Tensor:
        """Return h^e, (batch, encoder_length, hidden). Each argument is (batch, encoder_length)."""
        encoder = self.bart.get_encoder()
        token_embeddings = encoder.embed_tokens(input_ids)
        # Equation 2: e_i + SentenceID(i). The encoder adds PositionalEncoding(i).
        inputs_embeds = token_embeddings + self.segment_embeddings(segment_ids).to(token_embeddings.dtype)
        # Equation 3.
        return encoder(inputs_embeds=inputs_embeds, attention_mask=attention_mask).last_hidden_state

    def get_sequence_length(self, example: RewriteExample) -> int:
        """Return the number of encoder tokens of `example`."""
        return len(self.collator.build_encoder_inputs(example.rewrite_input).input_ids)

    def can_rewrite(self, sentence: str) -> bool:
        """Return whether the normalized `sentence` is non-empty and short enough to be a source."""
        return self.collator.is_valid_source(sentence)


class EditFeatures(NamedTuple):
    """The inputs of an edit head, with one row for each step. Equation 6 uses the first two."""

    programmer_states: Tensor  # (steps, hidden): h^d_{k_t}, at the last token of the current source word
    interpreter_states: Tensor  # (steps, hidden): h^int_{j_{t-1}}, at the last token of the output so far
    encoder_states: Tensor  # (steps, hidden): h^e at the first token of the current source word
    previous_operations: Tensor  # (steps,)


class ProgrammerInterpreter(BartRewriter):
    """The paper's model: a distribution over KEEP, DEL and ADD(w) at each step of an edit script."""

    bart_class_name = "BartModel"

    def __init__(self, config: RewriterConfig) -> None:
        super().__init__(config)
        head_class = SoftmaxEditHead if config.head == "softmax" else FactorizedEditHead
        self.head: EditHead = head_class(config, self.bart.decoder.embed_tokens)

    def forward(
        self,
        *,
        input_ids: Tensor,  # (batch, encoder_length): the article and the summary prefix
        attention_mask: Tensor,  # (batch, encoder_length)
        segment_ids: Tensor,  # (batch, encoder_length): SentenceIDs
        programmer_input_ids: Tensor,  # (batch, source_length): the source sentence w
        interpreter_input_ids: Tensor,  # (batch, target_length): the edited sentence y
        programmer_positions: Tensor,  # (batch, script_length): k_t
        interpreter_positions: Tensor,  # (batch, script_length): j_{t-1}
        encoder_positions: Tensor,  # (batch, script_length): where word k_t is in `input_ids`
        previous_operations: Tensor,  # (batch, script_length): the operation of z_{t-1}
        labels: Tensor,  # (batch, script_length): z_t, padded with IGNORE_INDEX
    ) -> tuple[Tensor, int]:
        """Return the loss summed over all steps under teacher forcing, and the number of steps."""
        encoder_states = self.encode_context(input_ids, attention_mask, segment_ids)

        # Equations 4 and 5. The interpreter is the same decoder with the same weights (section 3.2.2). The decoder is
        # causal, so position k has read only w_{1:k}, and right padding needs no mask.
        cross_attention_cache = DynamicCache()  # the second call reuses the keys and values of h^e

        def run_decoder(decoder_input_ids: Tensor) -> Tensor:
            return self.bart.decoder(
                input_ids=decoder_input_ids,
                encoder_hidden_states=encoder_states,
                encoder_attention_mask=attention_mask,
                cache=EncoderDecoderCache(DynamicCache(), cross_attention_cache),
            ).last_hidden_state

        programmer_states = run_decoder(programmer_input_ids)  # h^d: (batch, source_length, hidden)
        interpreter_states = run_decoder(interpreter_input_ids)  # h^int: (batch, target_length, hidden)

        # Equation 6, at each step that is not padding.
        step_mask = labels != IGNORE_INDEX
        features = EditFeatures(
            gather_positions(programmer_states, programmer_positions)[step_mask],
            gather_positions(interpreter_states, interpreter_positions)[step_mask],
            gather_positions(encoder_states, encoder_positions)[step_mask],
            previous_operations[step_mask],
        )
        step_labels = labels[step_mask]
        return self.head.compute_loss(features, step_labels), len(step_labels)

    def compute_loss(self, examples: list[RewriteExample]) -> tuple[Tensor, int]:
        """Collate `examples` and return the result of `forward`."""
        batches = [examples]
        # On a CPU, padding costs as much as real tokens. Inverse frequencies are counted over the whole batch.
        if self.device.type == "cpu" and self.config.class_weights != "inverse_frequency":
            sorted_examples = sorted(examples, key=lambda example: len(example.rewrite_input.source_sentence))
            batches = [list(batch) for batch in batched(sorted_examples, _CPU_MICRO_BATCH_SIZE, strict=False)]
        outputs = [self(**self.collator.collate_edits(batch, self.device)) for batch in batches]
        return torch.stack([loss for loss, _ in outputs]).sum(), sum(step_count for _, step_count in outputs)


class EditHead(nn.Module):
    """Map `EditFeatures` to a distribution over the V + 2 labels: KEEP, DEL, and ADD of each token."""

    def __init__(self, config: RewriterConfig, token_embeddings: nn.Embedding) -> None:
        super().__init__()
        self.config = config
        self.vocab_size, self.hidden_size = token_embeddings.weight.shape
        self.programmer_projection = nn.Linear(self.hidden_size, self.hidden_size, bias=False)  # W_d
        self.interpreter_projection = nn.Linear(self.hidden_size, self.hidden_size, bias=False)  # W_int

    def combine_hidden_states(self, features: EditFeatures) -> Tensor:
        """Return W_d h^d + W_int h^int of equation 6, (steps, hidden)."""
        programmer_term = self.programmer_projection(features.programmer_states)
        interpreter_term = self.interpreter_projection(features.interpreter_states)
        return programmer_term + interpreter_term

    def forward(self, features: EditFeatures, min_add_log_odds: float | None = None) -> Tensor:
        """Return log P_edit, (steps, V + 2).

        With `min_add_log_odds`, a head may save time by returning -inf for every ADD label of a step at which
        log P(ADD) - log P(KEEP) is no greater than that value.
        """
        raise NotImplementedError

    def compute_loss(self, features: EditFeatures, labels: Tensor) -> Tensor:
        """Return the cross-entropy of `labels`, (steps,), summed over the steps."""
        raise NotImplementedError


class SoftmaxEditHead(EditHead):
    """Equation 6: P_edit = softmax(W_out relu(W_d h^d + W_int h^int))."""

    def __init__(self, config: RewriterConfig, token_embeddings: nn.Embedding) -> None:
        super().__init__(config, token_embeddings)
        self.edit_classifier = nn.Linear(self.hidden_size, self.vocab_size + 2, bias=False)  # W_out

    def forward(self, features: EditFeatures, min_add_log_odds: float | None = None) -> Tensor:
        logits = self.edit_classifier(functional.relu(self.combine_hidden_states(features)))
        return logits.float().log_softmax(dim=1)

    def compute_loss(self, features: EditFeatures, labels: Tensor) -> Tensor:
        smoothing = self.config.label_smoothing
        losses = functional.cross_entropy(self(features), labels, reduction="none", label_smoothing=smoothing)
        return (compute_step_weights(labels, self.config.class_weights) * losses).sum()


class FactorizedEditHead(EditHead):
    """Not in the paper. P(ADD(w)) = P(ADD) P(w | ADD), where P(w | ADD) starts as BART's next-token distribution.

    It has the same V + 2 labels as equation 6, without a W_out to learn from scratch. It also reads the encoder's
    state of the current word, for its right context, and the previous operation: both speed up a short training run.
    """

    def __init__(self, config: RewriterConfig, token_embeddings: nn.Embedding) -> None:
        super().__init__(config, token_embeddings)
        self.encoder_projection = nn.Linear(self.hidden_size, self.hidden_size)
        self.previous_operation_embeddings = nn.Embedding(START + 1, self.hidden_size)
        self.operation_classifier = nn.Linear(self.hidden_size, len(OPERATIONS))
        self.token_projection = nn.Linear(self.hidden_size, self.hidden_size, bias=False)
        nn.init.zeros_(self.token_projection.weight)
        # BART's tied output layer. As a function, it does not register BART's weight a second time.
        self.lm_head: Callable[[Tensor], Tensor] = partial(functional.linear, weight=token_embeddings.weight)

    def combine_hidden_states(self, features: EditFeatures) -> Tensor:
        encoder_term = self.encoder_projection(features.encoder_states)
        operation_term = self.previous_operation_embeddings(features.previous_operations)
        return super().combine_hidden_states(features) + encoder_term + operation_term

    def compute_token_logits(self, hidden_states: Tensor, interpreter_states: Tensor) -> Tensor:
        """Return the logits of P(w | ADD), (steps, V)."""
        return self.lm_head(interpreter_states + self.token_projection(hidden_states)).float()

    def forward(self, features: EditFeatures, min_add_log_odds: float | None = None) -> Tensor:
        hidden_states = functional.relu(self.combine_hidden_states(features))
        operation_log_probs = self.operation_classifier(hidden_states).float().log_softmax(dim=1)  # (steps, 3)
        log_probs = functional.pad(operation_log_probs[:, :ADD], (0, self.vocab_size), value=-torch.inf)

        add_log_odds = operation_log_probs[:, ADD] - operation_log_probs[:, KEEP]
        add_mask = add_log_odds > (-torch.inf if min_add_log_odds is None else min_add_log_odds)
        token_logits = self.compute_token_logits(hidden_states[add_mask], features.interpreter_states[add_mask])
        log_probs[add_mask, ADD:] = operation_log_probs[add_mask, ADD:] + token_logits.log_softmax(dim=1)
        return log_probs

    def compute_loss(self, features: EditFeatures, labels: Tensor) -> Tensor:
        """Return the weighted cross-entropy of the operations plus the unweighted one of the added tokens."""
        cross_entropy = partial(functional.cross_entropy, reduction="none", label_smoothing=self.config.label_smoothing)
        hidden_states = functional.relu(self.combine_hidden_states(features))
        operation_losses = cross_entropy(self.operation_classifier(hidden_states).float(), labels.clamp(max=ADD))
        operation_loss = (compute_step_weights(labels, self.config.class_weights) * operation_losses).sum()

        add_mask = labels >= ADD
        token_logits = self.compute_token_logits(hidden_states[add_mask], features.interpreter_states[add_mask])
        return operation_loss + cross_entropy(token_logits, labels[add_mask] - ADD).sum()


class Seq2SeqRewriter(BartRewriter):
    """The baseline of section 4.2: the programmer alone, trained to generate the target sentence."""

    bart_class_name = "BartForConditionalGeneration"

    def __init__(self, config: RewriterConfig) -> None:
        super().__init__(config)
        # A base model's own settings, such as bart-base's beams and n-gram blocking, must not reach `generate`.
        tokenizer = self.collator.tokenizer
        self.bart.generation_config = GenerationConfig(
            decoder_start_token_id=tokenizer.eos_token_id,
            eos_token_id=tokenizer.eos_token_id,
            pad_token_id=tokenizer.pad_token_id,
        )
        # `generate` adds this buffer to the logits, and `forward` does not.
        self.bart.final_logits_bias.zero_()

    def forward(
        self,
        *,
        input_ids: Tensor,  # (batch, encoder_length)
        attention_mask: Tensor,  # (batch, encoder_length)
        segment_ids: Tensor,  # (batch, encoder_length)
        decoder_input_ids: Tensor,  # (batch, target_length)
        labels: Tensor,  # (batch, target_length): the next tokens, padded with IGNORE_INDEX
    ) -> tuple[Tensor, int]:
        """Return the loss summed over all target tokens, and the number of tokens."""
        decoder_states = self.bart.model.decoder(
            input_ids=decoder_input_ids,
            encoder_hidden_states=self.encode_context(input_ids, attention_mask, segment_ids),
            encoder_attention_mask=attention_mask,
            use_cache=False,
        ).last_hidden_state
        token_mask = labels != IGNORE_INDEX
        logits = self.bart.lm_head(decoder_states[token_mask]).float()  # (tokens, V)
        smoothing = self.config.label_smoothing
        loss = functional.cross_entropy(logits, labels[token_mask], reduction="sum", label_smoothing=smoothing)
        return loss, len(logits)

    def compute_loss(self, examples: list[RewriteExample]) -> tuple[Tensor, int]:
        """Collate `examples` and return the result of `forward`."""
        return self(**self.collator.collate_targets(examples, self.device))


def gather_positions(hidden_states: Tensor, positions: Tensor) -> Tensor:
    """Select `positions`, (batch, steps), from `hidden_states`, (batch, length, hidden): (batch, steps, hidden)."""
    return hidden_states.gather(1, positions[:, :, None].expand(-1, -1, hidden_states.shape[2]))


def compute_step_weights(labels: Tensor, class_weights: ClassWeights) -> Tensor:
    """Return the loss weight of each label's operation, (steps,)."""
    operations = labels.clamp(max=ADD)
    if class_weights is None:
        return torch.ones(len(labels), device=labels.device)
    if class_weights == "inverse_frequency":
        operation_counts = functional.one_hot(operations, len(OPERATIONS)).sum(dim=0)
        return len(labels) / len(OPERATIONS) / operation_counts[operations]
    return torch.tensor(class_weights, device=labels.device)[operations]
