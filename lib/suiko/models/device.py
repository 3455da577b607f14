"""Select the device and the floating-point dtype that models run with."""

import os
import re

import torch

from suiko.errors import SuikoError

_DEVICE_PATTERN = re.compile(r"(?P<type>cpu|cuda|mps)(?::(?P<index>\d+))?")
_DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16}

# oneDNN caches one kernel per input shape. Text has many shapes, so the default capacity of 1,024 exhausts memory.
for _variable_name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_variable_name, "128")


def get_device() -> torch.device:
    """Return the device in `SUIKO_DEVICE`. The default is CUDA if it is available, otherwise the CPU."""
    device_counts = {"cpu": 1, "cuda": torch.cuda.device_count(), "mps": int(torch.mps.is_available())}
    default_name = "cuda" if device_counts["cuda"] else "cpu"
    name = os.environ.get("SUIKO_DEVICE") or default_name
    match = _DEVICE_PATTERN.fullmatch(name)
    if not match:
        raise SuikoError(f"SUIKO_DEVICE is {name!r}; set it to cpu, cuda, cuda:1 or mps")
    if int(match["index"] or 0) >= device_counts[match["type"]]:
        raise SuikoError(f"SUIKO_DEVICE is {name!r}, and PyTorch finds no such device here; unset it, or set it to cpu")
    return torch.device(name)


def get_dtype() -> torch.dtype:
    """Return the dtype in `SUIKO_PRECISION`.

    The default is bfloat16 on devices that support it natively, and otherwise float32, since emulation is slower.
    """
    name = os.environ.get("SUIKO_PRECISION")
    if not name:
        return torch.bfloat16 if _supports_bfloat16(get_device()) else torch.float32
    if name not in _DTYPES:
        raise SuikoError(f"SUIKO_PRECISION is {name!r}; set it to float32 or bfloat16")
    return _DTYPES[name]


def _supports_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
