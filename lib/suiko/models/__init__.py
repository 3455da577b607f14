"""Shared model infrastructure: devices, batching, LoRA adapters, stored artifacts and library patches."""
