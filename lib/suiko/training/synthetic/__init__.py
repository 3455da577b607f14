"""Generate training and test examples from real sentences and model-written templates."""
