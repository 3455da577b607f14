"""Errors that are reported to the user as one line, without a traceback."""


class SuikoError(ValueError):
    """Invalid input or configuration. Its message names the cause and the fix."""

    def _render_traceback_(self) -> list[str]:
        """Return the lines that IPython displays instead of a traceback."""
        return [f"suiko: {self}"]


class ScoreBelowThresholdError(Exception):
    """Every row was written, and some score is missing or below `--fail-under`."""
