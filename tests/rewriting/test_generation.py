from functools import cache
from types import SimpleNamespace

import pytest
import torch
from transformers import BartForConditionalGeneration, GenerationConfig

from suiko.errors import SuikoError
from suiko.models.artifacts import BUNDLED_MODELS_DIRECTORY
from suiko.models.pretrained import load_tokenizer
from suiko.models.serialization import load_for_inference
from suiko.rewriting import generation
from suiko.rewriting.config import make_compact_config
from suiko.rewriting.edit_scripts import apply_edit_script
from suiko.rewriting.edit_state import ADD, DEL, KEEP
from suiko.rewriting.examples import RewriteExample, RewriteInput, generate_examples
from suiko.rewriting.generation import EditScorer, generate_edits, get_max_batch_tokens, run_beam_search
from suiko.rewriting.modeling import EditFeatures, ProgrammerInterpreter, Seq2SeqRewriter
from suiko.rewriting.tree_decoder import TreeDecoder

SHORT_INPUT = RewriteInput(["he ran"], 0, [])


@pytest.fixture(scope="module")
def bundled_model():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SUIKO_PRECISION", "float32")
        return load_for_inference(ProgrammerInterpreter, BUNDLED_MODELS_DIRECTORY / "rewriter")


@pytest.fixture(scope="module")
def rewrite_inputs(english_dataset):
    examples = generate_examples(english_dataset.article[:1], english_dataset.summary[:1], None)
    return [example.rewrite_input for example, _ in examples]


@pytest.fixture(scope="module")
def greedy_scripts(bundled_model, rewrite_inputs):
    return generate_edits(bundled_model, rewrite_inputs)


@pytest.fixture(scope="module")
def ambiguous_model(tiny_bart_path):
    """A tiny model for which KEEP is the likeliest first label, but the likeliest script begins with ADD."""
    torch.manual_seed(0)
    model = ProgrammerInterpreter(make_compact_config(tiny_bart_path, 0)).eval()
    targets = ["so he ran", "so he ran", "he ran", "he", "he ran so"]
    batch = model.collator.collate_edits([RewriteExample(SHORT_INPUT, target) for target in targets], model.device)
    optimizer = torch.optim.Adam(model.parameters(), 0.02, fused=True)
    for _ in range(70):
        optimizer.zero_grad()
        model(**batch)[0].backward()
        optimizer.step()
    return model


def rewrite_sentence(model, rewrite_input, **options):
    (edits,) = generate_edits(model, [rewrite_input], **options)
    return " ".join(apply_edit_script(rewrite_input.source_words, edits))


def encode_inputs(model, rewrite_inputs):
    rows = [model.collator.build_encoder_inputs(rewrite_input) for rewrite_input in rewrite_inputs]
    batch = model.collator.collate_encoder_inputs(rows, model.device)
    return model.encode_context(**batch), batch["attention_mask"]


def run_stock_decoder(model, token_ids, encoder_states):
    input_ids = torch.tensor([token_ids], device=model.device)
    return model.bart.decoder(input_ids, encoder_hidden_states=encoder_states).last_hidden_state[:, -1]


def search_exhaustively(model, rewrite_input, add_labels, max_added_tokens, keep_bias):
    """Return the labels of the best of all scripts, each scored with the stock decoder and no pruning."""
    encoder_states, _ = encode_inputs(model, [rewrite_input])
    decode_prefix = cache(lambda token_ids: run_stock_decoder(model, token_ids, encoder_states))

    def enumerate_scripts(state, score):
        if state.is_finished:
            yield score, state.labels
            return
        features = EditFeatures(
            decode_prefix(state.programmer_input_ids),
            decode_prefix(state.interpreter_input_ids),
            encoder_states[:, state.encoder_position],
            torch.tensor([state.previous_operation]),
        )
        log_probs = model.head(features)[0]
        yield from enumerate_scripts(state.apply_edit(KEEP), score + log_probs[KEEP].item() + keep_bias)
        if not state.is_at_end_token:
            yield from enumerate_scripts(state.apply_edit(DEL), score + log_probs[DEL].item())
        if state.added_token_count < max_added_tokens:
            for label in add_labels:
                yield from enumerate_scripts(state.apply_edit(label), score + log_probs[label].item())

    return max(enumerate_scripts(model.collator.make_initial_state(rewrite_input, source_start=1), 0.0))[1]


def test_greedy_search_is_independent_of_batching(bundled_model, rewrite_inputs, greedy_scripts):
    assert greedy_scripts == [generate_edits(bundled_model, [rewrite_input])[0] for rewrite_input in rewrite_inputs]
    assert {edit.op for edits in greedy_scripts for edit in edits} >= {"KEEP", "DEL"}


@torch.inference_mode()
def test_tree_decoder_equals_stock_decoder(bundled_model, rewrite_inputs):
    collator = bundled_model.collator
    encoder_states, attention_mask = encode_inputs(bundled_model, rewrite_inputs[:2])
    decoder = TreeDecoder(bundled_model.bart.decoder, encoder_states, attention_mask)
    # The later calls branch from, extend and revisit the nodes of the earlier ones.
    for texts in (["it shut", "the baths"], ["it shut early", "the pool will close"], ["it did", "the pool"]):
        sequences = [[*collator.decoder_prompt_ids, *collator.tokenize(text)] for text in texts]
        states = decoder.compute_last_states([0, 1], sequences)
        for row, sequence in enumerate(sequences):
            unpadded_encoder_states = encoder_states[row, attention_mask[row]][None]
            expected = run_stock_decoder(bundled_model, sequence, unpadded_encoder_states)[0]
            torch.testing.assert_close(states[row], expected, atol=1e-3, rtol=1e-3)


def test_beam_search_returns_complete_scripts(bundled_model, rewrite_inputs):
    scripts = generate_edits(bundled_model, rewrite_inputs, num_beams=4)
    for rewrite_input, edits in zip(rewrite_inputs, scripts, strict=True):
        assert [word for op, word in edits if op != "ADD"] == rewrite_input.source_words


@torch.inference_mode()
def test_beam_search_with_one_beam_equals_greedy_search(bundled_model, rewrite_inputs, greedy_scripts):
    states = run_beam_search(EditScorer(bundled_model, rewrite_inputs, keep_bias=0.0), num_beams=1)
    for state, expected_edits in zip(states, greedy_scripts, strict=True):
        assert list(state.labels) == bundled_model.collator.encode_edits(expected_edits)


def test_beam_search_finds_addition_that_greedy_search_prunes(ambiguous_model):
    assert rewrite_sentence(ambiguous_model, SHORT_INPUT).startswith("he")
    assert rewrite_sentence(ambiguous_model, SHORT_INPUT, num_beams=4) == "so he ran"


@pytest.mark.parametrize("keep_bias", [-20.0, -2.0, 0.0, 2.0])
def test_beam_search_equals_exhaustive_search(ambiguous_model, monkeypatch, keep_bias):
    collator = ambiguous_model.collator
    token_ids = collator.tokenize("so then")
    token_mask = torch.zeros(len(collator.tokenizer), dtype=torch.bool)
    token_mask[token_ids] = True
    monkeypatch.setattr(collator, "word_start_mask", token_mask)
    monkeypatch.setattr(collator, "text_token_mask", token_mask)
    monkeypatch.setattr(generation, "MAX_ADDED_TOKENS", 2)
    with torch.inference_mode():
        add_labels = [ADD + token_id for token_id in token_ids]
        expected_labels = search_exhaustively(ambiguous_model, SHORT_INPUT, add_labels, 2, keep_bias)
        # There are 124 scripts, so no hypothesis is dropped.
        (state,) = run_beam_search(EditScorer(ambiguous_model, [SHORT_INPUT], keep_bias), num_beams=124)
    assert state.labels == expected_labels


def test_keep_bias_controls_greedy_edits(ambiguous_model):
    assert rewrite_sentence(ambiguous_model, SHORT_INPUT, keep_bias=50.0) == "he ran"
    assert rewrite_sentence(ambiguous_model, SHORT_INPUT, keep_bias=-2.0) == "so he ran"


def test_baseline_ignores_generation_settings_of_base_model(tiny_bart_path, tmp_path):
    bart = BartForConditionalGeneration.from_pretrained(tiny_bart_path)
    bart.generation_config = GenerationConfig(num_beams=4, no_repeat_ngram_size=1, forced_eos_token_id=2)
    bart.final_logits_bias[0, 100] = 100
    bart.save_pretrained(tmp_path)
    load_tokenizer(tiny_bart_path).save_pretrained(tmp_path)
    model = Seq2SeqRewriter(make_compact_config(str(tmp_path), 0)).eval()
    (token_id,) = model.collator.tokenize("again")
    with torch.no_grad():  # every decoder state now predicts that token
        model.bart.lm_head.weight[token_id] = 1
        model.bart.model.decoder.layers[-1].final_layer_norm.bias.fill_(1)

    inputs = [SHORT_INPUT, RewriteInput(["he ran home ."], 0, [])]
    for rewrite_input, edits in zip(inputs, generate_edits(model, inputs), strict=True):
        max_length = len(rewrite_input.source_words) + generation.MAX_BASELINE_EXTRA_TOKENS
        assert apply_edit_script(rewrite_input.source_words, edits) == ["again"] * max_length
    with pytest.raises(SuikoError, match=r"keep_bias is 1\.0"):
        generate_edits(model, inputs, keep_bias=1.0)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("device", "memory_gib", "expected"), [("cpu", 80, 6000), ("cuda", 2, 6000), ("cuda", 80, 160_000)]
)
def test_max_batch_tokens_follows_device_memory(monkeypatch, device, memory_gib, expected):
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda _: SimpleNamespace(total_memory=memory_gib * 2**30))
    assert get_max_batch_tokens(torch.device(device)) == expected
