"""Scripts for `evaluate.load`; `suiko.metric_path` returns their paths."""
