"""Progress bars for stages."""

from collections.abc import Iterable

from tqdm import tqdm

PROGRESS_INTERVAL_SECONDS = 5
"""Every update stays in an executed notebook's output, so updates are rare."""


def track_progress[Item](items: Iterable[Item], description: str) -> Iterable[Item]:
    """Iterate over `items` with a progress bar."""
    return tqdm(list(items), description, mininterval=PROGRESS_INTERVAL_SECONDS)
