"""Train, decode and score with tiny models on the CPU and on another device, and compare. Nothing is downloaded.

Usage: python benchmarks/devices.py [cuda|cuda:1|mps]
"""

import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tokenizers
import torch
import transformers

from suiko.factcheck.verifier import LabeledClaim, TokenLevelVerifier
from suiko.models.serialization import load_for_inference, save_model
from suiko.models.trainable import ModelConfig
from suiko.qags.reader import ExtractiveQAModel, QAExample
from suiko.rewriting.config import RewriterConfig, make_compact_config
from suiko.rewriting.examples import RewriteExample, RewriteInput
from suiko.rewriting.generation import generate_edits
from suiko.rewriting.matchsum import MatchSum, RankingExample
from suiko.rewriting.modeling import ProgrammerInterpreter, Seq2SeqRewriter
from suiko.summarization.salience_tagger import JapaneseSalienceTagger, SalienceExample, SalienceTagger
from suiko.training.loop import TrainingConfig, train_model

ARTICLE = ["the old pool will close in june .", "he said that the roof is weak .", "swimmers are very angry ."]
SUMMARY = ["the pool will close .", "okafor said the roof is weak .", "swimmers are angry ."]
TEXT = " ".join(ARTICLE)
REWRITE_EXAMPLES = [
    RewriteExample(RewriteInput(ARTICLE, index, SUMMARY[:index]), target) for index, target in enumerate(SUMMARY)
]
RANKING_EXAMPLES = [RankingExample(TEXT, SUMMARY[0], ARTICLE)] * 2
SALIENCE_EXAMPLES = [SalienceExample(ARTICLE, SUMMARY)] * 2
CLAIMS = [LabeledClaim(TEXT, SUMMARY[0]), LabeledClaim(TEXT, "the roof is angry .", False, [(12, 17)])]
QA_EXAMPLES = [
    QAExample("what is weak ?", TEXT, TEXT.index("roof"), TEXT.index(" is")),
    QAExample("who is okafor ?", TEXT),
]
TRAINING_CONFIG = TrainingConfig(40, 2, 5e-3, warmup_steps=2, evaluation_count=2)
LORA_RANK = 4
HIDDEN_SIZE = 32


class Workload(NamedTuple):
    model_class: Any
    config: ModelConfig
    examples: list[Any]
    predict: Callable[[Any], Any]


class Measurement(NamedTuple):
    losses: list[float]
    output: Any
    """The prediction of the model after it is saved and loaded."""


def train_tokenizer() -> Any:
    """Return a byte-level BPE tokenizer of the example sentences."""
    tokenizer = tokenizers.ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(
        ARTICLE + SUMMARY,
        vocab_size=400,
        min_frequency=1,
        show_progress=False,
        special_tokens=["<s>", "<pad>", "</s>", "<unk>", "<mask>"],
    )
    tokenizer.post_processor = tokenizers.processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer._tokenizer,
        bos_token="<s>",
        cls_token="<s>",
        pad_token="<pad>",
        eos_token="</s>",
        sep_token="</s>",
    )


def save_base_models(directory: Path) -> None:
    """Save tiny random models to the subdirectories bart, bert and deberta."""
    tokenizer = train_tokenizer()
    vocabulary_settings = {"vocab_size": len(tokenizer), "pad_token_id": tokenizer.pad_token_id}
    encoder_settings = vocabulary_settings | {
        "hidden_size": HIDDEN_SIZE,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": HIDDEN_SIZE,
    }
    bart_config = transformers.BartConfig(
        **vocabulary_settings,
        d_model=HIDDEN_SIZE,
        dropout=0.0,
        encoder_layers=1,
        decoder_layers=1,
        encoder_attention_heads=2,
        decoder_attention_heads=2,
        encoder_ffn_dim=HIDDEN_SIZE,
        decoder_ffn_dim=HIDDEN_SIZE,
    )
    id2label = dict(enumerate(["entailment", "neutral", "contradiction"]))
    deberta_config = transformers.DebertaV2Config(
        **encoder_settings,
        relative_attention=True,
        position_buckets=16,
        share_att_key=True,
        pos_att_type=["p2c", "c2p"],
        id2label=id2label,
        pooler_hidden_size=HIDDEN_SIZE,
    )
    deberta_config.label2id = {label: index for index, label in id2label.items()}
    torch.manual_seed(0)
    models = {
        "bart": transformers.BartModel(bart_config),
        "bert": transformers.BertModel(transformers.BertConfig(**encoder_settings)),
        "deberta": transformers.DebertaV2ForSequenceClassification(deberta_config),
    }
    for name, model in models.items():
        model.save_pretrained(directory / name)
        tokenizer.save_pretrained(directory / name)


def predict_edits(model: Any) -> str:
    return str(generate_edits(model, [example.rewrite_input for example in REWRITE_EXAMPLES]))


def predict_similarities(model: MatchSum) -> list[float]:
    return model.compute_similarities([TEXT], [ARTICLE])[0].tolist()


def predict_salience(model: SalienceTagger) -> np.ndarray:
    return model.predict_probabilities([sentence.split() for sentence in ARTICLE])


def predict_answers(model: ExtractiveQAModel) -> list[Any]:
    return model.predict_answers(QA_EXAMPLES[:1])


def predict_entailment(model: TokenLevelVerifier) -> list[float]:
    return [output.entailment_logit for output in model.predict_logits(CLAIMS)]


def create_workloads(directory: Path) -> dict[str, Workload]:
    """Return the models to compare, on the base models in `directory`."""
    paper_config = RewriterConfig(str(directory / "bart"), lora_rank=0)
    compact_config = make_compact_config(str(directory / "bart"), LORA_RANK)
    bert_config = ModelConfig(str(directory / "bert"), LORA_RANK)
    deberta_config = ModelConfig(str(directory / "deberta"), LORA_RANK)
    return {
        "rewriter, softmax head": Workload(ProgrammerInterpreter, paper_config, REWRITE_EXAMPLES, predict_edits),
        "rewriter, factorized head": Workload(ProgrammerInterpreter, compact_config, REWRITE_EXAMPLES, predict_edits),
        "baseline": Workload(Seq2SeqRewriter, paper_config, REWRITE_EXAMPLES, predict_edits),
        "matchsum": Workload(MatchSum, bert_config, RANKING_EXAMPLES, predict_similarities),
        "extractor": Workload(SalienceTagger, bert_config, SALIENCE_EXAMPLES, predict_salience),
        "japanese-extractor": Workload(JapaneseSalienceTagger, ModelConfig(""), SALIENCE_EXAMPLES, predict_salience),
        "reader": Workload(ExtractiveQAModel, deberta_config, QA_EXAMPLES, predict_answers),
        "verifier": Workload(TokenLevelVerifier, deberta_config, CLAIMS, predict_entailment),
    }


def run_workloads(directory: Path, device: str, precision: str) -> dict[str, Measurement]:
    """Train, save, load and run every workload on `device`."""
    os.environ |= {"SUIKO_DEVICE": device, "SUIKO_PRECISION": precision}
    measurements = {}
    for name, (model_class, config, examples, predict) in create_workloads(directory).items():
        torch.manual_seed(0)
        model = model_class(config)
        model_directory = Path(tempfile.mkdtemp(dir=directory))
        history = train_model(model, examples, examples, TRAINING_CONFIG, model_directory / "checkpoint.pt")
        save_model(model, model_directory)
        output = predict(load_for_inference(model_class, model_directory))
        measurements[name] = Measurement([row["loss"] for row in history], output)
    return measurements


def format_difference(expected: Any, actual: Any) -> str:
    """Return the maximum absolute difference, or for edit scripts whether they are equal."""
    if isinstance(expected, str):
        return "same edits" if expected == actual else "different edits"
    return f"{np.abs(np.subtract(expected, actual)).max():.1e}"


def main(device: str = "cuda") -> None:
    # accelerate selects its device once per process, so each run has a new process.
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as directory_name, pool:
        directory = Path(directory_name)
        save_base_models(directory)
        cpu_run = pool.submit(run_workloads, directory, "cpu", "float32").result()
        float32_run = pool.submit(run_workloads, directory, device, "float32").result()
        bfloat16_run = pool.submit(run_workloads, directory, device, "bfloat16").result()
        repeated_run = pool.submit(run_workloads, directory, device, "bfloat16").result()
    print("| Model | Loss gap, float32 | Output gap, float32 | Loss gap, bfloat16 | Repeats exactly |")
    print("| --- | ---: | ---: | ---: | --- |")
    for name, expected in cpu_run.items():
        cells = [
            name,
            format_difference(expected.losses, float32_run[name].losses),
            format_difference(expected.output, float32_run[name].output),
            format_difference(expected.losses, bfloat16_run[name].losses),
            str(bfloat16_run[name].losses == repeated_run[name].losses),
        ]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
