"""Read a user's table of summaries, with optional system names and labels."""

import numpy as np
import pandas as pd

from suiko.errors import SuikoError
from suiko.inputs import make_score_request
from suiko.io.columns import Columns
from suiko.io.reading import read_rows
from suiko.text.aligned_text import normalize_text

_COLUMNS = Columns({"article": ["article"], "summary": ["summary"]}, {"system": ["system"], "label": ["label"]})
_LABEL_VALUES = {
    **dict.fromkeys("1 1.0 true yes supported consistent faithful correct ○".split(), 1.0),
    **dict.fromkeys("0 0.0 false no unsupported inconsistent unfaithful hallucinated incorrect ×".split(), 0.0),
    **dict.fromkeys(("", "none"), np.nan),
}


def read_user_summaries(path: str) -> pd.DataFrame:
    """Return the columns article, summary, system and label (1 if supported, 0 if not, NaN if missing)."""
    rows = []
    for row in read_rows(path, _COLUMNS):
        try:
            request = make_score_request(row.values["article"], row.values["summary"], None)
            label = _parse_label(row.values.get("label"))
        except SuikoError as error:
            raise SuikoError(f"{row.location}: {error}") from None
        system = str(row.values.get("system") or "(unnamed)").strip()
        rows.append((request.article, request.summary, system, label))
    return pd.DataFrame(rows, columns=["article", "summary", "system", "label"])


def _parse_label(value: object) -> float:
    label = normalize_text(str(value)).strip().lower()
    if label not in _LABEL_VALUES:
        raise SuikoError(f"the label {label!r} is unknown; use 1 for supported and 0 for not")
    return _LABEL_VALUES[label]
