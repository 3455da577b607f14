"""Map artifacts and checkpoints of earlier formats to the current names, in memory.

Stored files are never rewritten, because the hash of a weights file is part of a score's `signature`.
"""

import re
from collections.abc import Mapping
from typing import Any

ARTIFACT_FORMAT = 3
CHECKPOINT_FORMAT = 2

_METADATA_KEYS = {
    "network": "architecture",
    "design": "config",
    "recipe": "training_config",
    "examples": "example_count",
}
_CONFIG_KEYS = {"base": "base_model_name_or_path", "rank": "lora_rank", "max_tokens": "max_length"}
_TRAINING_CONFIG_KEYS = {
    "steps": "max_steps",
    "warmup": "warmup_steps",
    "checks": "evaluation_count",
    "kept": "interpolation_weight",
}
_CALIBRATION_KEYS = {
    "doubt": "non_entailment_logit",
    "worst_word": "max_token_error_logit",
    "stray_quantity": "unsupported_quantity",
    "stray_name": "unsupported_entity",
    "stray_words": "novel_term_count",
    "spliced": "cross_sentence_overlap",
}
_MERGED_CALIBRATION_KEYS = ("stray_bigrams", "new_links")
"""Removed features. Like `novel_term_count`, each was the logarithm of a count of novel wording."""
_DROPPED_CALIBRATION_KEYS = ("length", *_MERGED_CALIBRATION_KEYS)

_COMPACT_FIELDS = {"head": "factorized", "context": "lead_and_previous", "label_smoothing": 0.0}
_FORMAT_2_CLASSES: dict[str, tuple[str, dict[str, Any]]] = {
    "EditModel": ("ProgrammerInterpreter", {}),
    "CompactEditModel": ("ProgrammerInterpreter", _COMPACT_FIELDS),
    "WholeArticle": ("ProgrammerInterpreter", _COMPACT_FIELDS | {"context": "article"}),
    "PlainEquation": ("ProgrammerInterpreter", _COMPACT_FIELDS | {"head": "softmax"}),
    "Cased": ("ProgrammerInterpreter", _COMPACT_FIELDS | {"do_lower_case": False}),
    "InverseFrequency": ("ProgrammerInterpreter", _COMPACT_FIELDS | {"class_weights": "inverse_frequency"}),
    "Cautious": ("ProgrammerInterpreter", _COMPACT_FIELDS | {"class_weights": [1, 1 / 3, 1 / 3]}),
    "BeamSearch": ("ProgrammerInterpreter", _COMPACT_FIELDS | {"num_beams": 4}),
    "Baseline": ("Seq2SeqRewriter", {}),
    "CompactBaseline": ("Seq2SeqRewriter", _COMPACT_FIELDS),
    "WordScorer": ("SalienceTagger", {}),
    "JapaneseWordScorer": ("JapaneseSalienceTagger", {}),
    "Reader": ("ExtractiveQAModel", {}),
    "MarkingVerifier": ("TokenLevelVerifier", {}),
}
"""Each renamed class: its architecture, and the config fields that replace its overrides."""

_SALIENCE_TAGGER_KEYS = {
    r"^from_word\.": "embedding_projection.",
    r"^from_cues\.": "feature_projection.",
    r"^local\.": "local_encoder.",
    r"^across_sentences\.": "sentence_encoder.",
    r"^from_mentions\.": "mention_projection.",
    r"^informed\.": "output_encoder.",
    r"^tagger\.": "classifier.",
    r"^learnt\.": "trainable_embeddings.",
    r"\.mix\.": ".projection.",
}
_WEIGHT_KEYS = {
    "ProgrammerInterpreter": {
        r"^sentence_ids\.": "segment_embeddings.",
        r"^from_programmer\.": "head.programmer_projection.",
        r"^from_interpreter\.": "head.interpreter_projection.",
        r"^to_edit\.": "head.edit_classifier.",
        r"^from_encoder\.": "head.encoder_projection.",
        r"^last_operation\.": "head.previous_operation_embeddings.",
        r"^to_operation\.": "head.operation_classifier.",
        r"^to_word\.": "head.token_projection.",
    },
    "Seq2SeqRewriter": {
        r"^sentence_ids\.": "segment_embeddings.",
        r"^bart\.(?=shared\.|encoder\.|decoder\.)": "bart.model.",
    },
    "SalienceTagger": _SALIENCE_TAGGER_KEYS,
    "JapaneseSalienceTagger": _SALIENCE_TAGGER_KEYS,
    "TokenLevelVerifier": {r"^marker\.": "token_classifier."},
}
"""By architecture, from a pattern to its replacement. No pattern may match a current key.

Recalibrating a model rewrites its metadata and keeps its weights file, so `format` does not date the weight keys.
"""
_DROPPED_WEIGHT_PREFIXES = {"SalienceTagger": ("siamese.",)}
"""In format 1, the salience tagger also had a matching head."""


def migrate_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    """Return the content of a `part.json` in `ARTIFACT_FORMAT`."""
    if metadata["format"] == 1:
        metadata = _migrate_format_1_metadata(metadata)
    if metadata["format"] == 2:
        metadata = _migrate_format_2_metadata(metadata)
    return metadata


def _migrate_format_1_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    """Format 1 selected the paper's rewriters with `as_published`, and named the salience tagger `MatchSum`."""
    config = dict(metadata["design"])
    is_paper_model = config.pop("as_published", False)
    class_name = metadata["network"]
    if class_name == "MatchSum":
        class_name = "WordScorer"
    elif class_name in ("EditModel", "Baseline") and not is_paper_model:
        class_name = f"Compact{class_name}"
    return metadata | {"format": 2, "network": class_name, "design": config}


def _migrate_format_2_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    """Format 2 had other key and class names, and a subclass for each variant of the rewriter."""
    architecture, config_fields = _FORMAT_2_CLASSES.get(metadata["network"], (metadata["network"], {}))
    migrated = _rename_keys(metadata, _METADATA_KEYS)
    migrated["format"] = 3
    migrated["architecture"] = architecture
    migrated["config"] = _rename_keys(metadata["design"], _CONFIG_KEYS) | config_fields
    if "recipe" in metadata:
        migrated["training_config"] = _rename_keys(metadata["recipe"], _TRAINING_CONFIG_KEYS)
    if metadata.get("calibration"):
        migrated["calibration"] = {
            group: _migrate_calibration_weights(weights) for group, weights in metadata["calibration"].items()
        }
    return migrated


def _migrate_calibration_weights(weights: Mapping[str, float]) -> dict[str, float]:
    """An unknown key is retained, so that `compute_claim_score` rejects it."""
    retained_weights = {name: weight for name, weight in weights.items() if name not in _DROPPED_CALIBRATION_KEYS}
    migrated_weights = _rename_keys(retained_weights, _CALIBRATION_KEYS)
    if merged_weight := sum(weights.get(name, 0) for name in _MERGED_CALIBRATION_KEYS):
        migrated_weights["novel_term_count"] = migrated_weights.get("novel_term_count", 0) + merged_weight
    return migrated_weights


def _rename_keys[Value](values: Mapping[str, Value], new_keys: Mapping[str, str]) -> dict[str, Value]:
    return {new_keys.get(key, key): value for key, value in values.items()}


def migrate_weights[Value](weights: Mapping[str, Value], architecture: str) -> dict[str, Value]:
    """Return `weights` under the current parameter names of `architecture`, in the same order."""
    migrated = {}
    for name, value in weights.items():
        if name.startswith(_DROPPED_WEIGHT_PREFIXES.get(architecture, ())):
            continue
        for pattern, replacement in _WEIGHT_KEYS.get(architecture, {}).items():
            name = re.sub(pattern, replacement, name)
        migrated[name] = value
    return migrated


def migrate_checkpoint(checkpoint: dict[str, Any], architecture: str) -> dict[str, Any]:
    """Return `checkpoint` in `CHECKPOINT_FORMAT`, whose optimizer state is keyed by parameter name.

    Format 1 keyed it by the parameter's index in `weights`, which depends on the order of a model's attributes.
    """
    if checkpoint["format"] != 1:
        return checkpoint
    stored_names = list(checkpoint["weights"])
    optimizer_state = {stored_names[index]: state for index, state in checkpoint["optimizer"]["state"].items()}
    return checkpoint | {
        "format": 2,
        "weights": migrate_weights(checkpoint["weights"], architecture),
        "optimizer": migrate_weights(optimizer_state, architecture),
    }
