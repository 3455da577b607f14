"""Continue training an English verifier on headings, retractions and symbols that negate a copied sentence.

Usage: python -m suiko.training.context_phase --data DIRECTORY --start MODEL_DIRECTORY --out DIRECTORY
"""

import argparse
from pathlib import Path
from random import Random

from suiko.factcheck.verifier import LabeledClaim, TokenLevelVerifier
from suiko.training.cached_training import train_cached_model
from suiko.training.loop import TrainingConfig
from suiko.training.mixture import MIXTURE
from suiko.training.sources import ClaimRequest

CLAIM_COUNTS = {
    "headings": 640,
    "retractions": 120,
    "symbols": 200,
    "conjunctions": 160,
    "copies": 80,
    # Replayed, so that the verifier keeps its accuracy on real errors.
    "ragtruth-summaries": 300,
    "summedits": 100,
    "documents": 160,
}
_BATCH_SIZE = 16
_TRAINING_CONFIG = TrainingConfig(
    max_steps=sum(CLAIM_COUNTS.values()) // _BATCH_SIZE,
    batch_size=_BATCH_SIZE,
    learning_rate=3e-4,
    warmup_steps=8,
    evaluation_count=5,
)
_TRAIN_TO_VALIDATION_RATIO = 40


def load_claims(data_directory: Path, split: str) -> list[LabeledClaim]:
    """Return the English claims of the mixture components in `CLAIM_COUNTS`."""
    claims = []
    for component in MIXTURE:
        if component.language != "en" or component.name not in CLAIM_COUNTS:
            continue
        claim_count = CLAIM_COUNTS[component.name]
        if split != "train":
            claim_count //= _TRAIN_TO_VALIDATION_RATIO
        random = Random(f"{component.name} {split}")
        claims += component.load_claims(ClaimRequest(data_directory, component.name, "en", split, claim_count, random))
    # The "documents" component also has Japanese claims about English documents.
    return [claim for claim in claims if claim.text.isascii() or claim.text.count(" ") > 1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="directory of the corpora")
    parser.add_argument("--start", type=Path, required=True, help="directory of the English verifier to continue")
    parser.add_argument("--out", type=Path, required=True, help="directory in which models/english-verifier is written")
    arguments = parser.parse_args()
    train_claims = load_claims(arguments.data, "train")
    validation_claims = load_claims(arguments.data, "validation")
    output_directory = arguments.out / "models" / "english-verifier"
    train_cached_model(
        TokenLevelVerifier, arguments.start, _TRAINING_CONFIG, train_claims, validation_claims, output_directory
    )


if __name__ == "__main__":
    main()
