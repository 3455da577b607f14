"""Training data and training entry points."""
