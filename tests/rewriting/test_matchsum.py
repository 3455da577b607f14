import pytest
import torch

from suiko.models.trainable import ModelConfig
from suiko.rewriting.matchsum import MatchSum, RankingExample, compute_ranking_loss, compute_reference_loss

SENTENCES = ["The pool will close in March.", "A cat slept.", "Swimmers are angry about the pool."]
EXAMPLE = RankingExample(" ".join(SENTENCES), "A cat.", ["Swimmers are angry.", "The pool will close in March."])


@pytest.mark.quick
@pytest.mark.parametrize(("reference_similarity", "expected"), [(0.9, 0), (0.6, 0.2 / 3), (0.4, (0.1 + 0.4) / 3)])
def test_reference_loss_averages_excess_over_reference(reference_similarity, expected):
    loss = compute_reference_loss(torch.tensor(reference_similarity), torch.tensor([0.5, 0.8, 0.3]))
    assert loss.item() == pytest.approx(expected, abs=1e-6)


@pytest.mark.quick
@pytest.mark.parametrize(
    ("similarities", "expected"),
    [
        ([0.9, 0.8, 0.7], 0),
        ([0.5, 0.5, 0.5], (0.01 + 0.02 + 0.01) / 3),
        ([0.5, 0.8, 0.49], (0.31 + 0.01) / 3),
        ([0.5], 0),
    ],
)
def test_ranking_loss_scales_margin_with_rank_difference(similarities, expected):
    assert compute_ranking_loss(torch.tensor(similarities)).item() == pytest.approx(expected, abs=1e-6)


def test_matchsum_learns_to_rank_reference_and_candidates(float32_precision):
    torch.manual_seed(0)
    model = MatchSum(ModelConfig("sentence-transformers/all-MiniLM-L6-v2"))
    summaries = [EXAMPLE.reference, *EXAMPLE.candidates]
    (initial,) = model.compute_similarities([EXAMPLE.article], [summaries])
    expected_loss = compute_reference_loss(initial[0], initial[1:]) + compute_ranking_loss(initial[1:])
    assert model([EXAMPLE])[0].item() == pytest.approx(expected_loss.item())

    optimizer = torch.optim.Adam(model.get_trainable_parameters().values(), 2e-3)
    for _ in range(12):
        optimizer.zero_grad()
        model([EXAMPLE])[0].backward()
        optimizer.step()
    (unbatched,) = model.compute_similarities([EXAMPLE.article], [summaries])
    batched, _ = model.compute_similarities([EXAMPLE.article, "A dog barked."], [summaries, SENTENCES])
    assert unbatched.argsort().tolist() == [2, 1, 0]
    torch.testing.assert_close(unbatched, batched, atol=1e-5, rtol=1e-5)
    assert len(model.select_sentences(SENTENCES, [0, 1, 2])) in (2, 3)
