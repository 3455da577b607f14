import pandas as pd
import pytest

from suiko.data.documents import make_alternating_summaries, make_single_error_summaries, read_document_claims

pytestmark = pytest.mark.quick


@pytest.fixture(scope="module")
def claims_by_split():
    return {split: read_document_claims(split) for split in ("train", "validation", "test")}


def test_document_splits_are_disjoint(claims_by_split):
    article_count = pd.concat(claims_by_split.values()).article.nunique()
    assert sum(claims.article.nunique() for claims in claims_by_split.values()) == article_count


def test_error_spans_cover_difference_between_wordings(claims_by_split):
    for claim in pd.concat(claims_by_split.values()).itertuples():
        assert claim.true != claim.false
        assert "{" not in claim.false
        for start, end in claim.wrong:
            assert claim.true.startswith(claim.false[:start])
            assert claim.true.endswith(claim.false[end:])


def test_single_error_summaries_have_one_false_claim_if_unfaithful(claims_by_split):
    claims = claims_by_split["validation"]
    for row in make_single_error_summaries(claims).itertuples():
        expected_count = 0 if row.faithful else 1
        assert claims.false.isin(row.summary.split("\n\n")).sum() == expected_count


def test_alternating_summaries_contain_each_wording_once(claims_by_split):
    claims = claims_by_split["validation"]
    rows = make_alternating_summaries(claims).explode(["sentences", "labels"])
    assert sorted(rows.query("labels == 'faithful'").sentences) == sorted(claims.true)
    assert sorted(rows.query("labels != 'faithful'").sentences) == sorted(claims.false)
