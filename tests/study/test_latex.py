import re
import shutil
from pathlib import Path
from random import Random

import pandas as pd
import pytest
from study.helpers import assert_tables_fit_page

from suiko.study import export, latex

PUBLISHED_TABLES = Path(__file__).parents[2] / "reports" / "tables"
SPECIAL_TEXTS = [
    "\\input{x} ~^#$",
    "[a]",
    "*<|>",
    'a--b !` "c"',
    "50% & £5\nnext",
    "Zoë's café",
    "x_y.z/" * 20,
    "W" * 40,
]


def make_random_frame(random):
    words = [*SPECIAL_TEXTS, "the", "ROUGE-1", "Mean.", "of", "summaries,", "0.95"]

    def make_text(max_word_count):
        return " ".join(random.choices(words, k=random.randint(0, max_word_count)))

    row_count = random.choice([0, 1, 3, 45])
    columns = {}
    for index in range(random.randint(1, 8)):
        max_word_count = random.choice([0, 1, 4])
        cells = [make_text(max_word_count) if max_word_count else random.gauss(0, 1e3) for _ in range(row_count)]
        columns[f"{make_text(2)} {index}"] = cells
    return pd.DataFrame(columns)


@pytest.fixture(scope="module")
def table_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tables")
    for path in PUBLISHED_TABLES.glob("*.csv"):
        export.write_table(pd.read_csv(path), directory / path.stem, "A caption.", 2)
    for seed in range(12):
        export.write_table(make_random_frame(Random(seed)), directory / f"random_{seed}", " ".join(SPECIAL_TEXTS), 2)
    return directory


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
@pytest.mark.parametrize("class_options", ["10pt", "11pt", "10pt,twocolumn", "12pt,twocolumn"])
def test_write_table_compiles_without_overfull_boxes(table_directory, tmp_path, class_options):
    assert_tables_fit_page(table_directory, tmp_path, class_options)


def test_render_table_writes_plain_booktabs():
    source = latex.render_table(["name", "%"], [["a_b", "1.5"], ["[c]", "2.5"]], [False, True], "Shares.", "shares")
    assert source.startswith("\\begin{table}[")
    assert "{@{}lr@{}}\n\\toprule\nname &  \\% \\\\\n\\midrule\na\\_b & 1.5 \\\\\n{}[c]" in source


def test_write_table_spans_both_columns_when_wide(table_directory):
    source = (table_directory / "table_2.tex").read_text()
    assert re.findall(r"\\begin\{(table\*?)\}", source) == ["table*"]
    assert "parbox" not in source
