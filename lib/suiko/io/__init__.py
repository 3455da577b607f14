"""Read input tables, and write results as JSON, CSV or HTML."""
