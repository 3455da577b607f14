"""Compare the CPU time of the English verifier's base model with stock and with patched DeBERTa attention.

Usage: [SUIKO_PRECISION=float32|bfloat16] python benchmarks/deberta_attention.py
"""

import time
from typing import Any

import torch

from suiko.models.device import get_dtype
from suiko.models.patches import patch_deberta_attention
from suiko.models.pretrained import load_model

BASE_MODEL_NAME = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
BATCH_SHAPES = [(1, 64), (4, 160), (1, 384)]
"""(batch size, sequence length): one short claim, a typical batch of claims, and one claim of the maximum length."""
REPEAT_COUNT = 3


@torch.inference_mode()
def measure_cpu_seconds(model: Any, batch_shape: tuple[int, int]) -> float:
    """Return the minimum CPU time of a forward pass, which excludes the first pass's one-time costs."""
    input_ids = torch.randint(model.config.vocab_size, batch_shape, generator=torch.Generator().manual_seed(0))
    durations = []
    for _ in range(REPEAT_COUNT):
        start_time = time.process_time()
        model(input_ids)
        durations.append(time.process_time() - start_time)
    return min(durations)


def main() -> None:
    model = load_model(BASE_MODEL_NAME, dtype=get_dtype()).requires_grad_(False).eval()
    stock_seconds = {shape: measure_cpu_seconds(model, shape) for shape in BATCH_SHAPES}
    patch_deberta_attention(model)
    print(f"| Batch shape, {get_dtype()} | Stock, CPU seconds | Patched, CPU seconds | Speedup |")
    print("| --- | ---: | ---: | ---: |")
    for shape, stock in stock_seconds.items():
        patched = measure_cpu_seconds(model, shape)
        print(f"| {shape} | {stock:.3f} | {patched:.3f} | {stock / patched:.2f} |")


if __name__ == "__main__":
    main()
