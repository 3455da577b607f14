from itertools import islice
from random import Random

import pytest

from suiko.training.sources import read_document_passages
from suiko.training.synthetic.generation import GENERATORS, generate_claim_pairs
from suiko.training.synthetic.sampler import Sampler

PAIR_COUNT = 12
MARKED_FAMILIES = ("corrections", "changes", "conjunctions", "causes", "modality", "copies")


@pytest.fixture(scope="module", params=["en", "ja"])
def generate_pairs(request):
    passages = read_document_passages(request.param, "train")

    def generate(family, seed=0):
        sampler = Sampler(passages, request.param, Random(seed))
        return list(islice(generate_claim_pairs(family, sampler), PAIR_COUNT))

    return generate


@pytest.mark.parametrize("family", GENERATORS)
def test_partners_differ_in_input_and_label(generate_pairs, family):
    for supported, unsupported in generate_pairs(family):
        assert supported.supported
        assert not supported.wrong
        assert not unsupported.supported
        assert (supported.evidence, supported.text) != (unsupported.evidence, unsupported.text)


@pytest.mark.parametrize("family", MARKED_FAMILIES)
def test_error_spans_lie_in_claim(generate_pairs, family):
    for _, unsupported in generate_pairs(family):
        assert unsupported.wrong
        assert all(0 <= start < end <= len(unsupported.text) for start, end in unsupported.wrong)


def test_conjunction_span_is_absent_from_evidence(generate_pairs):
    for _, unsupported in generate_pairs("conjunctions"):
        ((start, end),) = unsupported.wrong
        assert unsupported.text[start:end] not in unsupported.evidence


def test_seed_determines_pairs(generate_pairs):
    assert generate_pairs("corrections", seed=1) == generate_pairs("corrections", seed=1)
    assert generate_pairs("corrections", seed=1) != generate_pairs("corrections", seed=2)
