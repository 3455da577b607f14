"""Rewrite extractive summaries with edit operations, and check summaries' factual consistency."""

from suiko.api import metric_path, pairs, score, summarize
from suiko.errors import SuikoError
from suiko.results import Score, Summary

__all__ = ["Score", "SuikoError", "Summary", "metric_path", "pairs", "score", "summarize"]
