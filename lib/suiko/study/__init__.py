"""The library behind the notebooks: the run context, cached experiments, exports, the runner and the report."""
