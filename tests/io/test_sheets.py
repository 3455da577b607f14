import tracemalloc
import zipfile
from datetime import date

import openpyxl
import pytest
from helpers import CASES_DIRECTORY
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from suiko import SuikoError
from suiko.commands import PAIRS_COLUMNS
from suiko.io.number_formats import format_number
from suiko.io.reading import read_rows_with_errors
from suiko.io.sheets import read_sheets

pytestmark = pytest.mark.quick

MAX_PEAK_BYTES = 10_000_000


def make_workbook(*rows):
    workbook = openpyxl.Workbook()
    for row in (["article", "summary", "value"], *rows):
        workbook.active.append(row)
    return workbook


@pytest.fixture
def save_workbook(tmp_path):
    def save_with_replacement(workbook, old_xml=b"", new_xml=b""):
        workbook.save(tmp_path / "original.xlsx")
        with zipfile.ZipFile(tmp_path / "original.xlsx") as source, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as target:
            assert any(old_xml in source.read(name) for name in source.namelist())
            for name in source.namelist():
                target.writestr(name, source.read(name).replace(old_xml, new_xml))
        return tmp_path / "a.xlsx"

    return save_with_replacement


def read_values(path):
    return [row.values for row in read_rows_with_errors(path, PAIRS_COLUMNS)]


def measure_peak_bytes(path):
    tracemalloc.start()
    try:
        assert read_values(path)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("value", "format_code", "expected"),
    [
        (2.5, "0", "3"),
        (-2.5, "0", "-3"),
        (0.125, "0.00", "0.13"),
        (1.005, "0.00", "1.01"),
        (600001, "000-0000", "060-0001"),
        (1234, '"¥"#,##0', "¥1,234"),
        (1234, '_("$"* #,##0.00_)', "$1,234.00"),
        (-5, "#,##0;[Red](#,##0)", "(5)"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.25, "[h]:mm", "30:00"),
        (45415, "dd.mm.yyyy", "03.05.2024"),
        (45415, '[$-411]ggge"年"m"月"d"日"', "令和6年5月3日"),
        (43585, "[$-ja-JP]ge.m.d", "H31.4.30"),
        (45415, "m/d(aaa)", "5/3(金)"),
        (5, 'General"個"', "5個"),
        (5, '0" kg"', "5 kg"),
        (1234567890123, "General", "1234567890123"),
        (0.1 + 0.2, "General", "0.3"),
        (-1, "yyyy", "-1"),
        (1e300, "ggge", "1e+300"),
    ],
)
def test_format_number_matches_excel(value, format_code, expected):
    assert format_number(value, format_code, CALENDAR_WINDOWS_1900) == expected


@pytest.mark.parametrize(("format_id", "expected"), [(14, "2024-05-03"), (31, "2024年5月3日"), (57, "R6.5.3")])
def test_read_sheets_applies_builtin_date_formats(save_workbook, format_id, expected):
    workbook = make_workbook(["a", "b", 45415])
    workbook.active["C2"].number_format = "d-mmm"
    path = save_workbook(workbook, b'numFmtId="16"', b'numFmtId="%d"' % format_id)
    assert read_values(path)[0]["value"] == expected


@pytest.mark.parametrize("iso_dates", [False, True])
def test_read_sheets_supports_1904_date_system(save_workbook, iso_dates):
    workbook = make_workbook(["a", "b", date(2024, 5, 3)])
    workbook.epoch = CALENDAR_MAC_1904
    workbook.iso_dates = iso_dates
    assert read_values(save_workbook(workbook))[0]["value"] == "2024-05-03"


def test_read_sheets_joins_escaped_surrogate_pair(save_workbook):
    assert read_values(save_workbook(make_workbook(["_xD83D__xDE00_", "b"])))[0]["article"] == "😀"


def test_formula_without_cached_value_is_a_row_error(save_workbook):
    first_row, second_row = read_rows_with_errors(
        save_workbook(make_workbook(["=B2", "b"], ["a", "b", "=1+1"])), PAIRS_COLUMNS
    )
    assert "the article is a formula with no cached value" in first_row.error
    assert (second_row.error, second_row.values["value"]) == (None, "=1+1")


@pytest.mark.parametrize("cached_value", ["text", ""])
def test_formula_with_cached_value_is_read(save_workbook, cached_value):
    new_xml = b'<c r="A2" t="str"><f>B2</f><v>%s</v></c>' % cached_value.encode()
    path = save_workbook(make_workbook([7, "b"]), b'<c r="A2" t="n"><v>7</v></c>', new_xml)
    assert read_values(path)[0]["article"] == cached_value


def test_read_rows_ignores_hidden_duplicate_sheet_and_rejects_visible_one(save_workbook):
    workbook = make_workbook(["a", "b"])
    sheet_copy = workbook.copy_worksheet(workbook.active)
    sheet_copy["A2"] = "outdated"
    with pytest.raises(SuikoError, match="both hold"):
        read_values(save_workbook(workbook))
    sheet_copy.sheet_state = "hidden"
    assert read_values(save_workbook(workbook))[0]["article"] == "a"


@pytest.mark.parametrize("name", ["styled_header_200.xlsx", "styled_last_row.xlsx"])
def test_styled_empty_cells_use_no_memory(name):
    assert measure_peak_bytes(CASES_DIRECTORY / "files" / name) < MAX_PEAK_BYTES


def test_huge_merged_ranges_fill_only_non_empty_rows(save_workbook):
    ranges = b'<mergeCells><mergeCell ref="A2:A1048576"/><mergeCell ref="D1:XFD1048576"/></mergeCells>'
    path = save_workbook(make_workbook(["a", "b"], [None, "c"]), b"</sheetData>", b"</sheetData>" + ranges)
    assert [(row["article"], row["summary"]) for row in read_values(path)] == [("a", "b"), ("a", "c")]
    assert measure_peak_bytes(path) < MAX_PEAK_BYTES


def test_read_sheets_preserves_cell_coordinates(save_workbook):
    workbook = make_workbook(["a", "b"])
    workbook.active["XFD100000"] = "note"
    with save_workbook(workbook).open("rb") as file:
        (sheet,) = read_sheets(file)
    assert list(sheet.rows) == [1, 2, 100000]
    assert sheet.rows[100000] == {16384: "note"}


def test_read_sheets_ignores_incorrect_dimension(save_workbook):
    path = save_workbook(make_workbook(["a", "b"], ["c", "d"]), b'ref="A1:C3"', b'ref="A1"')
    assert len(read_values(path)) == 2
