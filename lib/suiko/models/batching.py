"""Group sequences of similar length into batches, to minimize padding."""

import random
from collections.abc import Callable, Iterator, Sequence

import torch

_BATCHES_PER_POOL = 50
"""Training examples are sorted by length within a pool of this many batches."""
_MAX_PADDING_FRACTION = 0.15
"""Of `max_batch_tokens`. Above it, starting a batch of shorter sequences costs less than padding them."""


def pad_sequences(sequences: Sequence[Sequence[int]], padding_value: int, device: torch.device) -> torch.Tensor:
    """Right-pad `sequences` into an integer tensor of shape (batch, max length)."""
    max_length = max(map(len, sequences))
    rows = [list(sequence) + [padding_value] * (max_length - len(sequence)) for sequence in sequences]
    return torch.tensor(rows, dtype=torch.long, device=device)


def map_in_length_batches[Item, Result](
    function: Callable[[list[Item]], Sequence[Result]],
    items: Sequence[Item],
    lengths: Sequence[int],
    max_batch_tokens: int,
) -> list[Result]:
    """Apply `function` to batches of at most `max_batch_tokens` padded tokens. Return results in `items` order."""
    results: dict[int, Result] = {}
    for indices in _group_by_length(lengths, max_batch_tokens):
        batch_results = function([items[index] for index in indices])
        results.update(zip(indices, batch_results, strict=True))
    return [results[index] for index in range(len(items))]


def _group_by_length(lengths: Sequence[int], max_batch_tokens: int) -> Iterator[list[int]]:
    """Yield batches of indices, longest sequences first. A sequence over the limit is a batch by itself."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lambda index: -lengths[index]):
        if batch:
            padded_length = lengths[batch[0]]
            exceeds_limit = padded_length * (len(batch) + 1) > max_batch_tokens
            padding_cost = (padded_length - lengths[index]) * len(batch)
            if exceeds_limit or padding_cost > _MAX_PADDING_FRACTION * max_batch_tokens:
                yield batch
                batch = []
        batch.append(index)
    if batch:
        yield batch


def iterate_shuffled_batches(lengths: Sequence[int], batch_size: int, seed: int) -> Iterator[list[int]]:
    """Yield batches of indices for unlimited epochs. `seed` alone determines the order, so training can resume."""
    generator = random.Random(seed)
    indices = list(range(len(lengths)))
    pool_size = batch_size * _BATCHES_PER_POOL
    while True:
        generator.shuffle(indices)
        for pool_start in range(0, len(indices), pool_size):
            pool = sorted(indices[pool_start : pool_start + pool_size], key=lengths.__getitem__)
            batches = [pool[start : start + batch_size] for start in range(0, len(pool), batch_size)]
            generator.shuffle(batches)
            yield from batches
