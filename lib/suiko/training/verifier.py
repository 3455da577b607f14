"""Train the multilingual verifier on the mixture. Repeat the command to resume from its last checkpoint.

Usage: python -m suiko.training.verifier --data DIRECTORY --out DIRECTORY [--profile gpu] [--export]
"""

import argparse
import logging
from itertools import chain
from pathlib import Path

from suiko.errors import SuikoError
from suiko.io.atomic import acquire_file_lock
from suiko.training.mixture import build_subset
from suiko.training.verifier_run import PROFILES, export_checkpoint, train_verifier


def parse_arguments() -> argparse.Namespace:
    """Return the command-line arguments."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="directory of the corpora")
    parser.add_argument("--out", type=Path, required=True, help="directory for examples, checkpoint and model")
    parser.add_argument("--profile", choices=PROFILES, default="cpu", help="size of the mixture and of the adapters")
    parser.add_argument("--export", action="store_true", help="save the last checkpoint as a model without training")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("suiko").setLevel(logging.INFO)
    profile = PROFILES[arguments.profile]
    if arguments.export:
        export_checkpoint(profile, arguments.out)
        return
    with acquire_file_lock(arguments.out / "checkpoint"):
        cache_directory = arguments.out / "examples"
        train_subset = build_subset(arguments.data, arguments.profile, cache_directory)
        validation_subset = build_subset(arguments.data, "validation", cache_directory)
        train_claims = list(chain.from_iterable(train_subset.values()))
        validation_claims = []
        for component_claims in validation_subset.values():
            validation_claims += component_claims[:: profile.validation_stride]
        train_verifier(profile, train_claims, validation_claims, arguments.out)


if __name__ == "__main__":
    try:
        main()
    except SuikoError as error:
        raise SystemExit(f"error: {error}") from None
