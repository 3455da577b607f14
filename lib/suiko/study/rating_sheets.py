"""Export blind comparisons for raters, and unblind their ratings (section 4.3.2 of the rewriting paper)."""

import filecmp
import hashlib
import json
import re
import shutil
import tempfile
from collections.abc import Sequence
from html import escape
from itertools import chain
from pathlib import Path
from random import Random

import pandas as pd

from suiko.errors import SuikoError
from suiko.io.atomic import write_atomically, write_text
from suiko.io.csv_output import write_csv
from suiko.io.html import render_page
from suiko.study.rating_answers import CRITERIA, read_answers

SHEET_FORMAT = 1
_KEY_FILE_NAME = "key.json"
_SHEET_FILE_NAMES = ("rating_page.html", "mturk.csv")
_TEXT_COLUMNS = ("reference", "summary_a", "summary_b")
_ITEM_HASH_LENGTH = 10
_FORMULA_PREFIX = re.compile(r"^\s*([=+@-])")


def is_changed(extract: str, rewrite: str) -> bool:
    """Return whether the two texts differ in more than whitespace."""
    return extract.split() != rewrite.split()


def export_sheets(
    sheet_directory: Path, references: Sequence[str], extracts: Sequence[str], rewrites: Sequence[str], seed: int
) -> int:
    """Write rating_page.html and mturk.csv for raters, and key.json, which they must not see. Return the item count.

    Earlier sheets that differ are copied to previous/N/. With no item to rate, nothing is written.
    """
    random = Random(seed)
    comparisons = [
        (reference, extract, rewrite)
        for reference, extract, rewrite in zip(references, extracts, rewrites, strict=True)
        if is_changed(extract, rewrite)
    ]
    comparisons = random.sample(comparisons, len(comparisons))
    # The rewrite is summary A in half of the items.
    sides = ["B" if index % 2 else "A" for index in range(len(comparisons))]
    sides = random.sample(sides, len(sides))

    key_path = sheet_directory / _KEY_FILE_NAME
    rewrite_sides = _read_rewrite_sides(key_path) if key_path.exists() else {}
    items: dict[str, dict[str, str]] = {}
    for (reference, extract, rewrite), side in zip(comparisons, sides, strict=True):
        texts = (reference, rewrite, extract) if side == "A" else (reference, extract, rewrite)
        # An id that hashes the texts ties a rating to exactly what was rated. Entries of earlier samples never change.
        item_id = "c" + hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:_ITEM_HASH_LENGTH]
        stored_side = rewrite_sides.setdefault(item_id, side)
        if stored_side == side:
            items[item_id] = {"item": item_id, **dict(zip(_TEXT_COLUMNS, texts, strict=True))}
    if not items:
        return 0

    write_text(key_path, json.dumps({"format": SHEET_FORMAT, "rewrite": rewrite_sides}, indent=1))
    with tempfile.TemporaryDirectory() as temporary_directory:
        _write_sheets(Path(temporary_directory), list(items.values()))
        _archive_changed_sheets(sheet_directory, Path(temporary_directory))
        for name in _SHEET_FILE_NAMES:
            with write_atomically(sheet_directory / name) as temporary_path:
                shutil.copyfile(Path(temporary_directory, name), temporary_path)
    return len(items)


def _write_sheets(directory: Path, items: list[dict[str, str]]) -> None:
    html = "".join(render_page("rating", items=items, criteria=CRITERIA, sheet_format=SHEET_FORMAT))
    write_text(directory / "rating_page.html", html)
    # MTurk pastes cells into its page as HTML, and rejects a byte-order mark and many non-ASCII characters.
    rows = [{column: _encode_as_ascii_html(text) for column, text in item.items()} for item in items]
    write_csv(directory / "mturk.csv", ["item", *_TEXT_COLUMNS], rows, encoding="ascii")


def _archive_changed_sheets(sheet_directory: Path, new_sheet_directory: Path) -> None:
    """Copy the sheets to previous/N/ if the new ones differ: raters may still be using them, or have filled them in."""
    paths = [sheet_directory / name for name in _SHEET_FILE_NAMES if (sheet_directory / name).exists()]
    if all(filecmp.cmp(path, new_sheet_directory / path.name, shallow=False) for path in paths):
        return
    archive_numbers = [int(path.name) for path in sheet_directory.glob("previous/*") if path.name.isdecimal()]
    archive_directory = sheet_directory / "previous" / str(max(archive_numbers, default=0) + 1)
    archive_directory.mkdir(parents=True)
    for path in paths:
        path.copy_into(archive_directory)


def _encode_as_ascii_html(text: str) -> str:
    """Also encode a first character that a spreadsheet would read as the start of a formula."""
    html = _FORMULA_PREFIX.sub(lambda match: f"&#{ord(match[1])};", escape(text))
    return html.replace("\n", "<br>").encode("ascii", "xmlcharrefreplace").decode()


def _read_rewrite_sides(key_path: Path) -> dict[str, str]:
    """Return the side of the rewrite, "A" or "B", by item id."""
    try:
        key = json.loads(key_path.read_bytes())
        is_newer = key["format"] > SHEET_FORMAT
        rewrite_sides = key["rewrite"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SuikoError(f"{key_path} is missing or damaged; use the run folder that exported the sheets") from error
    if is_newer:
        raise SuikoError(f"{key_path} was written by a newer suiko; upgrade suiko")
    return rewrite_sides


def _list_rating_files(ratings_path: Path) -> list[Path]:
    if not ratings_path.is_dir():
        return [ratings_path]
    exported_names = (_KEY_FILE_NAME, *_SHEET_FILE_NAMES)
    return [path for path in sorted(ratings_path.glob("[!.~]*.*")) if path.name not in exported_names]


def _unblind_answer(answer_value: str, rewrite_side: str) -> str:
    if answer_value == "fair":
        return "fair"
    return "rewrite" if answer_value == rewrite_side else "extract"


def read_votes(ratings_path: str | Path, sheet_directory: Path) -> pd.DataFrame:
    """Return item, rater, criterion and choice ("extract", "rewrite" or "fair") from a file or a directory of files.

    Blank and rejected answers are skipped. Names that differ only in case, spaces or width are one rater.
    Nothing is written.
    """
    paths = _list_rating_files(Path(ratings_path).expanduser())
    key_path = sheet_directory / _KEY_FILE_NAME
    rewrite_sides = _read_rewrite_sides(key_path)
    rater_names: dict[str, str] = {}
    choices: dict[tuple[str, str, str], str] = {}
    for answer in chain.from_iterable(map(read_answers, paths)):
        if answer.item not in rewrite_sides:
            raise SuikoError(
                f"{answer.location}: the item {answer.item!r} is not in {key_path}; use the run folder that exported it"
            )
        rater = rater_names.setdefault(answer.rater.replace(" ", "").casefold(), answer.rater)
        choice = _unblind_answer(answer.value, rewrite_sides[answer.item])
        first_choice = choices.setdefault((answer.item, rater, answer.criterion), choice)
        if first_choice != choice:
            raise SuikoError(f"{answer.location}: {rater!r} rated this item twice, differently; keep one rating")
    if not choices:
        raise SuikoError("the rating sheets hold no ratings; fill in A, B or fair")
    rows = [(*vote_key, choice) for vote_key, choice in choices.items()]
    return pd.DataFrame(rows, columns=["item", "rater", "criterion", "choice"])
