"""The study's notebooks, and the corpora that each requires."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from suiko.data.corpora import Corpora
from suiko.data.sample import SampleCorpora
from suiko.errors import SuikoError

_INSTALLED_DIRECTORY = Path(__file__).parents[1] / "notebooks"
_CHECKOUT_DIRECTORY = Path(__file__).parents[3] / "notebooks"
NOTEBOOK_DIRECTORY = _INSTALLED_DIRECTORY if _INSTALLED_DIRECTORY.is_dir() else _CHECKOUT_DIRECTORY


class Notebook(NamedTuple):
    """A notebook's entry in the report."""

    title: str
    paper: str
    required_corpora: tuple[str, ...] = ()
    """A section that uses any other corpus is skipped if that corpus is missing."""


_REWRITING_PAPER = "The rewriting paper (Takatsuka, Kobayashi and Hayashi)"
_QAGS_PAPER = "The QAGS-Japanese paper (Okada and Matsuzawa)"
NOTEBOOKS = {
    "01_pair_analysis": Notebook("Pair analysis", _REWRITING_PAPER, ("cnndm",)),
    "02_model_training": Notebook("Model training", _REWRITING_PAPER, ("cnndm",)),
    "03_rewriting_experiments": Notebook("Rewriting experiments", _REWRITING_PAPER, ("cnndm",)),
    "04_qags_japanese": Notebook("QAGS-Japanese", _QAGS_PAPER, ("jaquad", "jafaithsum")),
    "05_factual_errors": Notebook("Real factual errors", _QAGS_PAPER, ("jafaithsum", "qags")),
    "06_threshold_effects": Notebook("Threshold effects", _REWRITING_PAPER, ("cnndm",)),
    "07_rewrite_factuality": Notebook("Do rewrites keep the facts?", _REWRITING_PAPER, ("cnndm",)),
    "08_compare_systems": Notebook("Comparing systems", _QAGS_PAPER),
    "09_human_evaluation": Notebook("Human evaluation", _REWRITING_PAPER, ("cnndm",)),
    "10_explore": Notebook("Explore", _REWRITING_PAPER, ("cnndm", "jafaithsum")),
    "11_rewriter_factors": Notebook("Why does the rewriter lose?", _REWRITING_PAPER, ("cnndm",)),
}
DEFAULT_NOTEBOOKS = list(NOTEBOOKS)[:4]
"""The papers' main experiments."""
REPORTED_NOTEBOOKS = [name for name in NOTEBOOKS if name not in ("08_compare_systems", "10_explore")]
"""The notebooks of a complete report. The other two work on a user's input."""


def get_notebook_path(notebook_name: str) -> Path:
    """Return the path of a notebook's source."""
    return NOTEBOOK_DIRECTORY / f"{notebook_name}.ipynb"


def escape_braces(path: Path) -> str:
    """Escape `path` for papermill, which treats paths as format strings."""
    return str(path).replace("{", "{{").replace("}", "}}")


def get_notebook_number(notebook_name: str) -> str:
    """Return the two digits that start `notebook_name`."""
    return notebook_name.partition("_")[0]


def _list_selectors(notebook_name: str) -> tuple[str, ...]:
    number, _, slug = notebook_name.partition("_")
    return "all", notebook_name, number, number.lstrip("0"), slug


def select_notebooks(selectors: Sequence[str]) -> list[str]:
    """Return the names of the notebooks that `selectors` (numbers, names or paths) match, in the study's order."""
    selected_names: set[str] = set()
    for selector in selectors:
        stem = Path(selector).stem.replace("-", "_")
        matches = [name for name in NOTEBOOKS if stem in _list_selectors(name)]
        if not matches:
            raise SuikoError(f"there is no notebook {selector!r}; choose from {', '.join(NOTEBOOKS)}, or all")
        selected_names.update(matches)
    return sorted(selected_names) or DEFAULT_NOTEBOOKS


def select_corpora(corpus_name: str, profile: str, data_directory: Path | None, seed: int) -> Corpora:
    """Return the loader of a corpus. The demo downloads nothing: it uses the sample if `data_directory` lacks it."""
    corpora = Corpora(data_directory, seed)
    if profile != "demo":
        return corpora
    # The sample has no cased corpus to stand in.
    if data_directory and (corpus_name.startswith("cased-") or corpora.has_corpus(corpus_name)):
        return corpora
    return SampleCorpora(None, seed)


def check_corpora(notebook_names: Sequence[str], profile: str, data_directory: Path | None) -> None:
    """Raise SuikoError if `data_directory` lacks a corpus that one of the notebooks requires."""
    if data_directory is None:
        return
    if not data_directory.is_dir():
        raise SuikoError(f"--data {data_directory} is not a folder; check the path")
    corpora = Corpora(data_directory)
    study_corpus_names = [name for notebook in NOTEBOOKS.values() for name in notebook.required_corpora]
    if profile == "demo" and any(map(corpora.has_corpus, study_corpus_names)):
        return
    for notebook_name in notebook_names:
        for corpus_name in NOTEBOOKS[notebook_name].required_corpora:
            if corpora.has_corpus(corpus_name):
                continue
            expected_files = f"{corpus_name}/"
            if corpus_name == "cnndm":
                expected_files = "train, validation and test files (or cnndm/ with them)"
            raise SuikoError(
                f"{notebook_name} needs {expected_files} in {data_directory}; add that, name only the other notebooks "
                "(such as: suiko study 01 02 03), or leave --data out to download the public corpora"
            )
