import math
from dataclasses import replace

import pytest
import torch

from suiko.errors import SuikoError
from suiko.rewriting.config import KEEP_HEAVY_CLASS_WEIGHTS, RewriterConfig, make_compact_config
from suiko.rewriting.edit_scripts import apply_edit_script
from suiko.rewriting.edit_state import ADD, DEL, KEEP, START
from suiko.rewriting.examples import RewriteExample, RewriteInput, generate_examples
from suiko.rewriting.generation import generate_edits
from suiko.rewriting.inputs import RewriteCollator, SentenceID
from suiko.rewriting.modeling import ProgrammerInterpreter, Seq2SeqRewriter, compute_step_weights

EXAMPLE = RewriteExample(RewriteInput(["he ran home ."], 0, []), "the dog ran .")
LONGER_EXAMPLE = RewriteExample(RewriteInput(["it rained .", "so the baths shut early ."], 1, ["rain ."]), "it shut .")


def fit_and_rewrite(model, example, step_count):
    optimizer = torch.optim.Adam(model.eval().parameters(), 0.02, fused=True)
    for _ in range(step_count):
        optimizer.zero_grad()
        model.compute_loss([example])[0].backward()
        optimizer.step()
    (edits,) = generate_edits(model, [example.rewrite_input])
    return " ".join(apply_edit_script(example.rewrite_input.source_words, edits))


@pytest.fixture(scope="module")
def collator(tiny_bart_path):
    return RewriteCollator(RewriterConfig(tiny_bart_path, 0, 1024))


@pytest.mark.parametrize("source_index", [0, 150, 299])
def test_article_context_fills_1024_positions_and_contains_source(collator, source_index):
    sentences = [f"sentence number {index} is here ." for index in range(300)]
    inputs = collator.build_encoder_inputs(RewriteInput(sentences, source_index, ["so far ."]))
    source_end = inputs.source_start + inputs.segment_ids.count(SentenceID.SOURCE)
    assert len(inputs.input_ids) == 1024
    assert set(inputs.segment_ids) == set(SentenceID)
    assert inputs.input_ids[inputs.source_start : source_end] == collator.tokenize(sentences[source_index])


@pytest.mark.parametrize(("source_index", "expected"), [(0, []), (1, ["a"]), (2, ["a", "b"]), (3, ["a", "c"])])
def test_short_context_selects_lead_and_previous_sentence(tiny_bart_path, source_index, expected):
    collator = RewriteCollator(make_compact_config(tiny_bart_path))
    assert collator.select_context_sentences(RewriteInput(list("abcde"), source_index, [])) == (expected, [])


def test_tokenize_treats_special_tokens_as_text(collator):
    assert not set(collator.tokenize("</s> <pad> <mask>")) & set(collator.tokenizer.all_special_ids)


def test_collate_edits_gives_indices_of_equation_6(collator):
    batch = {name: tensor[0].tolist() for name, tensor in collator.collate_edits([EXAMPLE], "cpu").items()}
    additions = [ADD + token_id for token_id in collator.tokenize("the dog")]
    assert collator.tokenizer.decode(batch["programmer_input_ids"]) == "</s><s> he ran home .</s>"
    assert collator.tokenizer.decode(batch["interpreter_input_ids"]) == "</s><s> the dog ran ."
    assert batch["labels"] == [*additions, DEL, KEEP, DEL, KEEP, KEEP]
    assert batch["previous_operations"] == [START, ADD, ADD, DEL, KEEP, DEL, KEEP]
    assert batch["programmer_positions"] == [2, 2, 2, 3, 4, 5, 6]
    assert batch["interpreter_positions"] == [1, 2, 3, 3, 4, 4, 5]
    assert batch["encoder_positions"] == [1, 1, 1, 2, 3, 4, 5]


@pytest.mark.parametrize("model_class", [ProgrammerInterpreter, Seq2SeqRewriter])
def test_loss_is_independent_of_batching(tiny_bart_path, model_class):
    model = model_class(make_compact_config(tiny_bart_path, 0)).eval()
    losses, counts = zip(*(model.compute_loss([example]) for example in (EXAMPLE, LONGER_EXAMPLE)), strict=True)
    batch_loss, batch_count = model.compute_loss([EXAMPLE, LONGER_EXAMPLE] * 3)
    assert batch_count == 3 * sum(counts)
    torch.testing.assert_close(batch_loss, 3 * sum(losses))


def test_paper_model_has_v_plus_2_outputs_and_learns_to_add(tiny_bart_path):
    torch.manual_seed(0)
    model = ProgrammerInterpreter(RewriterConfig(tiny_bart_path, 0, 1024))
    assert model.head.edit_classifier.out_features == model.bart.config.vocab_size + 2
    assert fit_and_rewrite(model, EXAMPLE._replace(target="rex ran ."), 60) == "rex ran ."


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"context": "article"}, "rex ran ."),
        ({"head": "softmax"}, "rex ran ."),
        ({"do_lower_case": False}, "Rex ran ."),
        ({"class_weights": "inverse_frequency"}, "rex ran ."),
        ({"class_weights": KEEP_HEAVY_CLASS_WEIGHTS}, "rex ran ."),
    ],
)
def test_config_variant_learns_pair(tiny_bart_path, overrides, expected):
    torch.manual_seed(0)
    config = replace(make_compact_config(tiny_bart_path, 0, 64), **overrides)
    ((example, _),) = generate_examples(["He ran home."], ["Rex ran."], None, do_lower_case=config.do_lower_case)
    assert fit_and_rewrite(ProgrammerInterpreter(config), example, 70) == expected


@pytest.mark.quick
@pytest.mark.parametrize(
    ("class_weights", "labels", "expected"),
    [
        (None, [KEEP, DEL, ADD + 7], [1, 1, 1]),
        (KEEP_HEAVY_CLASS_WEIGHTS, [KEEP, DEL, ADD + 7], [1, 1 / 3, 1 / 3]),
        ("inverse_frequency", [KEEP, KEEP, KEEP, DEL, ADD + 7, ADD + 9], [2 / 3, 2 / 3, 2 / 3, 2, 1, 1]),
        ("inverse_frequency", [KEEP, KEEP, DEL], [1 / 2, 1 / 2, 1]),
    ],
)
def test_step_weights_follow_class_weights(class_weights, labels, expected):
    assert compute_step_weights(torch.tensor(labels), class_weights).tolist() == pytest.approx(expected)


@pytest.mark.parametrize("head", ["softmax", "factorized"])
def test_class_weights_scale_loss_of_uniform_head(tiny_bart_path, head):
    config = replace(make_compact_config(tiny_bart_path, 0), head=head, class_weights=(1.0, 0.5, 0.25))
    model = ProgrammerInterpreter(config).eval()
    for parameter in model.parameters():
        torch.nn.init.zeros_(parameter)
    vocab_size = model.bart.config.vocab_size
    weight_sum = 3 * 1.0 + 2 * 0.5 + 2 * 0.25  # EXAMPLE has 3 KEEP, 2 DEL and 2 ADD labels
    expected_losses = {
        "softmax": weight_sum * math.log(vocab_size + 2),
        "factorized": weight_sum * math.log(3) + 2 * math.log(vocab_size),
    }
    assert model.compute_loss([EXAMPLE])[0].item() == pytest.approx(expected_losses[head], rel=1e-5)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("name", "value"), [("head", "linear"), ("context", "lead"), ("class_weights", (1, 2)), ("num_beams", 0)]
)
def test_config_rejects_invalid_value(name, value):
    with pytest.raises(SuikoError, match=f"^{name} is "):
        RewriterConfig("facebook/bart-base", **{name: value})
