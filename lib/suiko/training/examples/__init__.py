"""Convert corpora into each model's training examples."""
