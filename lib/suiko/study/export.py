"""Export figures as PNG, PDF and SVG, and tables as CSV, Markdown, booktabs LaTeX and HTML."""

import base64
import io
import re
from html import escape
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib_fontja
import pandas as pd
import seaborn
from matplotlib.figure import Figure

from suiko.io.atomic import write_atomically, write_text
from suiko.io.csv_output import write_csv
from suiko.study import latex

NO_MATH_CLASSES = "tex2jax_ignore mathjax_ignore"
"""CSS classes that keep MathJax from reading dollar signs as formulas."""
# Without dates and random ids, equal results give equal files.
_FIGURE_METADATA_BY_EXTENSION: dict[str, dict[str, None]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}
_EXPORT_DPI = 160
_SCREEN_DPI = 110
_MARKDOWN_SPECIAL_CHARACTER = re.compile(r"([\\`*_|<>\[\]$&])")


def set_plot_style() -> None:
    """Size figures for one column of a paper, with a font that has Japanese."""
    seaborn.set_theme("paper", "whitegrid", "colorblind", rc={"figure.figsize": (4.8, 2.8)})
    matplotlib_fontja.japanize()
    matplotlib.rcParams.update({"svg.hashsalt": "suiko", "pdf.fonttype": 42, "text.parse_math": False})


def render_image_html(png_bytes: bytes, alt_text: str) -> str:
    """Return an `<img>` element that embeds `png_bytes`."""
    data_url = f"data:image/png;base64,{base64.b64encode(png_bytes).decode()}"
    return f'<img src="{data_url}" alt="{escape(alt_text)}" style="max-width: min(100%, 40rem)">'


def render_png(figure: Figure) -> bytes:
    """Render `figure` at screen resolution."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=_SCREEN_DPI, bbox_inches="tight")
    return buffer.getvalue()


def write_figure(figure: Figure, path_stem: Path, caption: str) -> str:
    """Write `figure` in each format, and return it as HTML."""
    for extension, metadata in _FIGURE_METADATA_BY_EXTENSION.items():
        with write_atomically(path_stem.with_suffix(f".{extension}")) as temporary_path:
            figure.savefig(temporary_path, dpi=_EXPORT_DPI, metadata=metadata, bbox_inches="tight")
    return render_image_html(path_stem.with_suffix(".png").read_bytes(), caption)


def _format_cell(value: Any, digits: int) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        is_tiny = 0 < value < 10 ** -(digits + 2)
        return f"{value:.1e}" if is_tiny else f"{value:.{digits}f}"
    return f"{value:,}" if type(value) is int else str(value)


def _format_cells(frame: pd.DataFrame, digits: int) -> pd.DataFrame:
    return frame.astype(object).map(_format_cell, digits=digits)


def _get_numeric_mask(frame: pd.DataFrame) -> list[bool]:
    return [pd.api.types.is_numeric_dtype(frame[column]) for column in frame]


def escape_markdown(text: str) -> str:
    """Return `text` as one line that Markdown shows literally."""
    return _MARKDOWN_SPECIAL_CHARACTER.sub(r"\\\1", text).replace("\n", " ")


def render_table_markdown(frame: pd.DataFrame, digits: int = 2) -> str:
    """Return `frame` as a Markdown table, with floats rounded to `digits` decimals."""
    cells = _format_cells(frame, digits).map(escape_markdown).rename(columns=escape_markdown)
    alignments = ["right" if is_numeric else "left" for is_numeric in _get_numeric_mask(frame)]
    return cells.to_markdown(index=False, disable_numparse=True, colalign=alignments if len(frame) else None)


def render_table_html(frame: pd.DataFrame, digits: int = 2) -> str:
    """Return `frame` as an HTML table, with floats rounded to `digits` decimals."""
    return _format_cells(frame, digits).to_html(index=False, border=0, classes=NO_MATH_CLASSES)


def _round_for_csv(value: Any) -> Any:
    if pd.isna(value):
        return None
    return float(f"{value:.6g}") if isinstance(value, float) else value


def _write_table_csv(frame: pd.DataFrame, path: Path) -> None:
    values = frame.astype(object).map(_round_for_csv)
    values = values.astype(object).where(frame.notna(), None)  # `map` turns None into NaN in a numeric column
    with write_atomically(path) as temporary_path:
        write_csv(temporary_path, list(frame.columns), values.to_dict("records"))


def write_table(frame: pd.DataFrame, path_stem: Path, caption: str, digits: int) -> str:
    """Write `frame` in each format, and return it as HTML."""
    header = list(map(str, frame.columns))
    frame = frame.set_axis(header, axis=1)
    _write_table_csv(frame, path_stem.with_suffix(".csv"))
    write_text(path_stem.with_suffix(".md"), f"{render_table_markdown(frame, digits)}\n\n{escape_markdown(caption)}\n")
    rows = _format_cells(frame, digits).to_numpy().tolist()
    latex_source = latex.render_table(header, rows, _get_numeric_mask(frame), caption, path_stem.name)
    write_text(path_stem.with_suffix(".tex"), latex_source)
    html = render_table_html(frame, digits)
    write_text(path_stem.with_suffix(".html"), html)
    return html
