"""Define and build the verifier's training mixture."""

import logging
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

from suiko.factcheck.verifier import LabeledClaim
from suiko.text.language import Language
from suiko.training import sources
from suiko.training.claim_files import read_claims, write_claims
from suiko.training.sources import ClaimRequest

logger = logging.getLogger(__name__)


class MixtureComponent(NamedTuple):
    """One source of claims, and its maximum claim count in each subset of the mixture."""

    name: str
    """Names the corpus or generator. It is also part of the component's seed and file name."""
    language: Language
    load_claims: Callable[[ClaimRequest], list[LabeledClaim]]
    cpu_size: int
    gpu_size: int
    validation_size: int

    def get_size(self, subset: str) -> int:
        """Return the maximum claim count in `subset`: "cpu", "gpu" or "validation"."""
        return {"cpu": self.cpu_size, "gpu": self.gpu_size, "validation": self.validation_size}[subset]


# fmt: off
MIXTURE = (
    #                name              language  load_claims                          cpu     gpu  validation
    # Errors that annotators marked in the output of language models.
    MixtureComponent("ragtruth-summaries", "en", sources.load_ragtruth,              7000, 18_000, 3000),
    MixtureComponent("ragtruth-answers",   "en", sources.load_ragtruth,              6500, 18_000, 3000),
    MixtureComponent("defacto",            "en", sources.load_labeled_corpus,         600,   1000,  200),
    MixtureComponent("diasumfact",         "en", sources.load_labeled_corpus,         150,    300,   40),
    MixtureComponent("jhars",              "ja", sources.load_labeled_corpus,         600,   1000,  200),
    # Edited summaries.
    MixtureComponent("summedits",          "en", sources.load_labeled_corpus,         900,   2000,  400),
    MixtureComponent("billsum",            "en", sources.load_labeled_corpus,         300,   1000,  100),
    MixtureComponent("shakespeare",        "en", sources.load_labeled_corpus,         300,   1000,  100),
    MixtureComponent("bump",               "en", sources.load_labeled_corpus,         700,   1500,  100),
    # Natural language inference.
    MixtureComponent("minicheck",          "en", sources.load_labeled_corpus,        2400, 12_000,  400),
    MixtureComponent("cg2c",               "en", sources.load_labeled_corpus,         400,   1000,  200),
    MixtureComponent("vitaminc",           "en", sources.load_labeled_corpus,        2000, 16_000,  400),
    MixtureComponent("jnli",               "ja", sources.load_labeled_corpus,         900,   5000,  300),
    MixtureComponent("jamp",               "ja", sources.load_labeled_corpus,         500,   3000,  200),
    MixtureComponent("asdc",               "ja", sources.load_labeled_corpus,        1200,   4000,  300),
    MixtureComponent("janli",              "ja", sources.load_janli,                 1200,   5000,  300),
    # Errors inserted into real Japanese text.
    MixtureComponent("corrupted-news",     "ja", sources.load_corrupted_news,        5000, 16_000,  600),
    MixtureComponent("jaquad",             "ja", sources.load_jaquad,                 900,   6000,  200),
    MixtureComponent("removed-evidence",   "ja", sources.load_removed_evidence,       250,    400,  100),
    # Model-written documents and templates.
    MixtureComponent("documents",          "en", sources.load_documents,             1500,   2400, 1000),
    MixtureComponent("documents",          "ja", sources.load_documents,             1500,   2400, 1000),
    MixtureComponent("talks-and-tables",   "en", sources.load_dialogues_and_tables,   500,   1500,  100),
    MixtureComponent("talks-and-tables",   "ja", sources.load_dialogues_and_tables,   500,   1500,  100),
    *(
        MixtureComponent(family, language, sources.load_contrastive_pairs, cpu_size, gpu_size, 100)
        for language in ("en", "ja")
        for family, cpu_size, gpu_size in (
            ("headings",     1300, 3000),
            ("retractions",   500, 1200),
            ("corrections",   600, 1600),
            ("changes",       400,  800),
            ("symbols",      1100, 2400),
            ("conjunctions", 1000, 3000),
            ("causes",        500, 1400),
            ("modality",      700, 1800),
            ("copies",        400, 1600),
        )
    ),
)
# fmt: on


def build_subset(data_directory: Path, subset: str, cache_directory: Path) -> dict[str, list[LabeledClaim]]:
    """Return the claims of each component for `subset`: "cpu", "gpu" or "validation".

    Each component has its own seed and its own file in `cache_directory`, so an interrupted build resumes.
    """
    split = "validation" if subset == "validation" else "train"
    claims_by_component = {}
    for component in MIXTURE:
        key = f"{component.name}-{component.language}"
        path = cache_directory / subset / f"{key}.jsonl"
        if not path.exists():
            claim_count = component.get_size(subset)
            random = Random(f"{key} {split}")
            request = ClaimRequest(data_directory, component.name, component.language, split, claim_count, random)
            write_claims(path, component.load_claims(request))
        claims = read_claims(path)
        claims_by_component[key] = claims
        unsupported_count = sum(not claim.supported for claim in claims)
        logger.info("%s %s: %d claims, %d unsupported", subset, key, len(claims), unsupported_count)
    return claims_by_component
