"""The architecture, model config and training config of every trained model, for each profile of the study."""

from dataclasses import dataclass, replace
from typing import Any

from suiko.factcheck.claim_tagger import ClaimTagger
from suiko.factcheck.verifier import TokenLevelVerifier, Verifier
from suiko.models.trainable import ModelConfig, TrainableModel
from suiko.qags.reader import ExtractiveQAModel
from suiko.rewriting.config import RewriterConfig, make_compact_config
from suiko.rewriting.matchsum import MatchSum
from suiko.rewriting.modeling import ProgrammerInterpreter, Seq2SeqRewriter
from suiko.summarization.salience_tagger import JapaneseSalienceTagger, SalienceTagger
from suiko.training.loop import TrainingConfig


@dataclass(frozen=True)
class TrainingSpec:
    """What to train, and how."""

    model_class: type[TrainableModel[Any]]
    model_config: ModelConfig
    training_config: TrainingConfig


PARSER_TRAINING_CONFIG = TrainingConfig(max_steps=7000, batch_size=48, learning_rate=2e-3, warmup_steps=100)
DEMO_TRAINING_CONFIG = TrainingConfig(max_steps=2, batch_size=2, learning_rate=1e-4, warmup_steps=1, evaluation_count=2)
FINAL_PHASE_STEPS = {"rewriter": 200, "baseline": 120, "reader": 340}
"""`max_steps` of the second training phase of the `cpu` profile, by model name."""

_MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_COMPACT_BART = make_compact_config("facebook/bart-base")
_COMPACT_BART_TRAINING = TrainingConfig(max_steps=1250, evaluation_count=8)
_MULTILINGUAL_NLI = ModelConfig("MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7", max_length=384)
_ENGLISH_NLI = ModelConfig("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", max_length=384)

CPU_TRAINING_SPECS = {
    "rewriter": TrainingSpec(ProgrammerInterpreter, _COMPACT_BART, _COMPACT_BART_TRAINING),
    "baseline": TrainingSpec(Seq2SeqRewriter, _COMPACT_BART, _COMPACT_BART_TRAINING),
    "matchsum": TrainingSpec(
        MatchSum,
        ModelConfig(_MINILM, max_length=256),
        TrainingConfig(max_steps=30, batch_size=8, learning_rate=1e-4, warmup_steps=5, evaluation_count=2),
    ),
    "extractor": TrainingSpec(
        SalienceTagger,
        ModelConfig(_MINILM),
        TrainingConfig(max_steps=10_700, batch_size=8, learning_rate=2e-3, evaluation_count=8),
    ),
    "japanese-extractor": TrainingSpec(
        JapaneseSalienceTagger,
        ModelConfig(""),
        TrainingConfig(max_steps=1200, batch_size=8, learning_rate=2e-3, evaluation_count=8),
    ),
    "reader": TrainingSpec(
        ExtractiveQAModel,
        ModelConfig("MoritzLaurer/mDeBERTa-v3-base-mnli-xnli", max_length=384),
        TrainingConfig(max_steps=800, batch_size=16, learning_rate=8e-4, warmup_steps=30, evaluation_count=6),
    ),
    "claim-tagger": TrainingSpec(
        ClaimTagger,
        _MULTILINGUAL_NLI,
        TrainingConfig(max_steps=2000, batch_size=64, learning_rate=3e-3, evaluation_count=4),
    ),
    "english-claim-tagger": TrainingSpec(
        ClaimTagger, _ENGLISH_NLI, TrainingConfig(max_steps=1500, batch_size=64, learning_rate=3e-3, evaluation_count=4)
    ),
    # A verifier's earlier phases are named after their directories under rounds/.
    "planted-verifier": TrainingSpec(
        Verifier,
        _MULTILINGUAL_NLI,
        TrainingConfig(max_steps=800, batch_size=16, learning_rate=4e-4, warmup_steps=30, evaluation_count=6),
    ),
    "labelled-verifier": TrainingSpec(
        TokenLevelVerifier,
        _MULTILINGUAL_NLI,
        TrainingConfig(max_steps=340, batch_size=16, learning_rate=3e-4, warmup_steps=30, evaluation_count=6),
    ),
    "verifier": TrainingSpec(
        TokenLevelVerifier,
        _MULTILINGUAL_NLI,
        TrainingConfig(max_steps=120, batch_size=16, learning_rate=3e-4, warmup_steps=10, evaluation_count=4),
    ),
    "labelled-english-verifier": TrainingSpec(
        TokenLevelVerifier,
        _ENGLISH_NLI,
        TrainingConfig(
            max_steps=700,
            batch_size=16,
            learning_rate=4e-4,
            warmup_steps=30,
            evaluation_count=6,
            interpolation_weight=0.45,
        ),
    ),
    "english-verifier": TrainingSpec(
        TokenLevelVerifier,
        _ENGLISH_NLI,
        TrainingConfig(max_steps=80, batch_size=16, learning_rate=3e-4, warmup_steps=8, evaluation_count=4),
    ),
}

DEMO_TRAINING_SPECS = {
    name: replace(spec, training_config=DEMO_TRAINING_CONFIG) for name, spec in CPU_TRAINING_SPECS.items()
}

# Appendix A.2 of the rewriting paper. With `lora_rank=0`, all weights are trained.
_BART_LARGE = RewriterConfig("facebook/bart-large", lora_rank=0, max_length=1024)
_BART_LARGE_TRAINING = TrainingConfig(
    max_steps=20_000, batch_size=16, learning_rate=6e-5, warmup_steps=500, evaluation_count=40
)

PAPER_TRAINING_SPECS = CPU_TRAINING_SPECS | {
    "rewriter": TrainingSpec(ProgrammerInterpreter, _BART_LARGE, _BART_LARGE_TRAINING),
    "baseline": TrainingSpec(Seq2SeqRewriter, _BART_LARGE, _BART_LARGE_TRAINING),
    "matchsum": TrainingSpec(
        MatchSum,
        ModelConfig(_MINILM, lora_rank=0, max_length=512),
        TrainingConfig(max_steps=9000, batch_size=32, learning_rate=2e-5, warmup_steps=500),
    ),
    "extractor": TrainingSpec(
        SalienceTagger,
        ModelConfig(_MINILM),
        TrainingConfig(max_steps=72_000, batch_size=8, learning_rate=2e-3, evaluation_count=8),
    ),
    "reader": TrainingSpec(
        ExtractiveQAModel,
        ModelConfig("tohoku-nlp/bert-base-japanese-whole-word-masking", lora_rank=0, max_length=384),
        TrainingConfig(max_steps=4000, batch_size=16, learning_rate=3e-5, warmup_steps=400),
    ),
}
