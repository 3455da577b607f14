import csv
import gzip
import io
import json
from datetime import date

import openpyxl
import pandas as pd
import pytest
from helpers import CASES_DIRECTORY
from hypothesis import given
from hypothesis import strategies as st

from suiko import SuikoError
from suiko.commands import SCORE_COLUMNS, SUMMARIZE_COLUMNS
from suiko.io.reading import read_rows, read_rows_with_errors

pytestmark = pytest.mark.quick

COLUMNS_WITH_OPTIONS = SCORE_COLUMNS.override_headers()
ROWS = [
    {
        "id": "007",
        "article": '県は10日、"新品種"を発表した。\n収穫量は14%減った; 髙橋氏, ①',
        "summary": "ｺﾒが減った。",
    },
    {"id": "008", "article": "NA", "summary": "=1+1"},
]
HEADER = list(ROWS[0])
TABLE = [list(row.values()) for row in ROWS]
JSON_LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def format_delimited(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def write_and_read(path, content, columns=COLUMNS_WITH_OPTIONS):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [row.values for row in read_rows(path, columns)]


FILE_CONTENTS = {
    "clean.jsonl": JSON_LINES,
    "bom-crlf.jsonl": ("\ufeff" + JSON_LINES + "\n").replace("\n", "\r\n"),
    "zipped.jsonl.gz": gzip.compress(JSON_LINES.encode()),
    "array.json": json.dumps(ROWS, indent=2),
    "lines.json": JSON_LINES,
    "clean.csv": format_delimited([HEADER, *TABLE]),
    "excel.csv": format_delimited([HEADER, *TABLE]).encode("cp932"),
    "UPPER.CSV": format_delimited([HEADER, *TABLE]).encode("utf-8-sig"),
    "semicolons.csv": format_delimited([HEADER, *TABLE], ";"),
    "unicode.txt": format_delimited([HEADER, *TABLE], "\t").encode("utf-16"),
    "tabs.tsv": format_delimited([HEADER, *TABLE], "\t"),
    "titled.csv": format_delimited(
        [["Checks, 2026"], [], [" ID", "Article ", "ＳＵＭＭＡＲＹ", ""], TABLE[0], ["", ""], TABLE[1]]
    ),
    "table.parquet": pd.DataFrame(ROWS).to_parquet(),
}


@pytest.mark.parametrize("name", FILE_CONTENTS)
def test_read_rows_gives_equal_rows_for_every_format(tmp_path, name):
    assert write_and_read(tmp_path / name, FILE_CONTENTS[name]) == ROWS


def test_read_rows_skips_cover_sheet_and_formats_ids(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet()
    for row in (["Title"], [], HEADER, [7, *TABLE[0][1:]], TABLE[1]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    sheet["C5"].data_type = "s"
    workbook.save(tmp_path / "book.xlsx")
    assert [row.values for row in read_rows(tmp_path / "book.xlsx", SCORE_COLUMNS)] == ROWS


@pytest.mark.parametrize("text", ["It’s the café’s £5 “deal” – really.", "A naïve résumé.", "It’s fine."])
def test_read_rows_decodes_windows_1252_csv(tmp_path, english_dataset, text):
    prefix = english_dataset.article[1][:300].replace(",", "").replace('"', "")
    text = f"{prefix} {text}"
    assert write_and_read(tmp_path / "a.csv", f"article,summary\r\n{text},x\r\n".encode("cp1252"))[0]["article"] == text


@given(
    st.lists(st.lists(st.text('ab ,;"\n東é', min_size=1).filter(str.strip), min_size=2, max_size=2), min_size=1),
    st.sampled_from(",;\t"),
)
def test_read_rows_round_trips_any_cells(tmp_path_factory, table, delimiter):
    rows = write_and_read(
        tmp_path_factory.getbasetemp() / "any.csv", format_delimited([["article", "summary"], *table], delimiter)
    )
    assert [list(row.values()) for row in rows] == table


def test_read_rows_reads_plain_text_as_one_article(tmp_path):
    text = "Article\n\nFirst, a line; then more.\nAnother."
    assert write_and_read(tmp_path / "a.txt", text, SUMMARIZE_COLUMNS) == [{"article": text}]


def test_override_headers_renames_conflicting_columns(tmp_path):
    rows = write_and_read(
        tmp_path / "a.csv",
        "本文,summary,draft\na,b,c\n",
        SCORE_COLUMNS.override_headers(article="本文", summary="draft"),
    )
    assert rows == [{"article": "a", "summary": "c", "input_summary": "b"}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "text,summary\na,b\n", "no column 'article'.*--article-column"),
        ("a.csv", "article,Article,summary\na,b,c\n", "row 2: 'article' and 'Article'"),
        ("a.csv", "article,summary\na,b\nc,d,e\n", "row 3: more cells"),
        ("a.csv", 'article,summary\na,b\n"c,d\n', "row 3: broken quoting"),
        ("a.jsonl", JSON_LINES + '{"article": \n', "line 3: broken JSON"),
        ("a.jsonl", JSON_LINES + '{"article": "a"}\n', "line 3: no column 'summary'"),
        ("a.jsonl", JSON_LINES + "5\n", "line 3: not a JSON object"),
        ("a.jsonl.gz", gzip.compress(JSON_LINES.encode())[:-12], "damaged"),
        ("a.xlsx", "not a workbook", "damaged"),
        ("a.parquet", "not parquet", "damaged"),
        ("a.docx", "", "cannot read .docx"),
    ],
)
def test_read_rows_error_names_file_and_row(tmp_path, name, content, message):
    with pytest.raises(SuikoError, match=f"{name}.*{message}"):
        write_and_read(tmp_path / name, content)


@pytest.mark.parametrize("encoding", ["utf-8", "cp932", "utf-16"])
def test_read_rows_decodes_japanese_after_long_ascii_prefix(tmp_path, encoding):
    content = format_delimited([HEADER, *[["1", "word " * 200, "word"]] * 500, TABLE[0]]).encode(encoding)
    assert write_and_read(tmp_path / "a.csv", content)[-1] == ROWS[0]


def read_case_file(name, columns=COLUMNS_WITH_OPTIONS):
    return list(read_rows_with_errors(CASES_DIRECTORY / "files" / name, columns))


@pytest.mark.parametrize(
    ("name", "row_count", "expected_text"),
    [
        ("euc-jp.csv", 1, "午前6時"),
        ("iso-2022-jp.txt", 1, "午前6時"),
        ("excel-one-column.txt", 5, "午前6時"),
        ("column-lists.json", 3, "午前6時"),
        ("stray-quote.tsv", 3, '"We will close the pool in March.'),
        ("opening-quote.tsv", 1, '"We will close it," the mayor'),
    ],
)
def test_read_rows_accepts_irregular_files(name, row_count, expected_text):
    rows = read_case_file(name, SUMMARIZE_COLUMNS)
    assert len(rows) == row_count
    assert expected_text in rows[0].values["article"]
    assert not any(row.error for row in rows)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("one-stray-byte.csv", r"line \d: the text encoding"),
        ("excel-japanese-header.txt", "--article-column"),
        ("truncated.xlsx", "damaged"),
        ("deeply-nested.jsonl.gz", "nested"),
    ],
)
def test_read_rows_rejects_invalid_files(name, message):
    with pytest.raises(SuikoError, match=message):
        list(read_rows(CASES_DIRECTORY / "files" / name, SUMMARIZE_COLUMNS.override_headers()))


def test_read_rows_decodes_utf_8_after_long_ascii_prefix():
    assert not json.dumps(read_case_file("late-utf-8.csv.gz")[-1].values, ensure_ascii=False).isascii()


def test_read_rows_rejects_one_invalid_utf_8_byte(tmp_path, english_dataset):
    text = "\n".join(english_dataset.article).replace("'", "’").encode()
    with pytest.raises(SuikoError, match="line 25: the text encoding"):
        write_and_read(tmp_path / "a.txt", text + b"\nIt costs \xa35.", SUMMARIZE_COLUMNS)


def test_read_rows_fills_merged_cells_and_applies_formats(tmp_path):
    assert all(row.values["article"] for row in read_case_file("merged-cells.xlsx"))
    workbook = openpyxl.Workbook()
    for row in (["article", "summary", "share", "day"], ["a", "b", 0.15, date(2026, 3, 4)], ["#REF!", "b"]):
        workbook.active.append(row)
    workbook.active["C2"].number_format = "0%"
    workbook.save(tmp_path / "book.xlsx")
    valid_row, invalid_row = read_rows_with_errors(tmp_path / "book.xlsx", SCORE_COLUMNS)
    assert (valid_row.values["share"], valid_row.values["day"]) == ("15%", "2026-03-04")
    assert "formula error #REF!" in invalid_row.error


def test_read_rows_preserves_line_ends_in_cells(tmp_path):
    assert write_and_read(tmp_path / "a.csv", 'article,summary\r\n"a\r\nb",c\r\n')[0]["article"] == "a\r\nb"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'article,summary\n"open,b\na,b\nc,d,e\na,b\n'),
        ("a.jsonl", '{"article": "a"}\n' + JSON_LINES.replace("\n", "\n{broken\n", 1)),
    ],
)
def test_read_rows_with_errors_continues_after_invalid_row(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert [bool(row.error) for row in read_rows_with_errors(tmp_path / name, SCORE_COLUMNS)] == [
        True,
        False,
        True,
        False,
    ]
