"""Format a workbook's numbers and dates as Excel displays them."""

import datetime
import re

from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils.datetime import CALENDAR_MAC_1904, from_excel
from xlfmt import format_value

_ERA_DATE = '[$-411]ggge"年"m"月"d"日"'
BUILTIN_FORMAT_CODES = {
    **BUILTIN_FORMATS,
    # Excel displays these two in the viewer's locale, so they get the unambiguous ISO form.
    14: "yyyy-mm-dd",
    22: "yyyy-mm-dd h:mm",
    # The ja-JP formats of ECMA-376, part 1, section 18.8.30.
    **dict.fromkeys((27, 36, 50, 57), "[$-411]ge.m.d"),
    **dict.fromkeys((28, 29, 51, 54, 58), _ERA_DATE),
    30: "m/d/yy",
    31: 'yyyy"年"m"月"d"日"',
    32: 'h"時"mm"分"',
    33: 'h"時"mm"分"ss"秒"',
    **dict.fromkeys((34, 52, 55), 'yyyy"年"m"月"'),
    **dict.fromkeys((35, 53, 56), 'm"月"d"日"'),
}

_ERAS = (
    (datetime.datetime(2019, 5, 1), ("R", "令", "令和")),
    (datetime.datetime(1989, 1, 8), ("H", "平", "平成")),
    (datetime.datetime(1926, 12, 25), ("S", "昭", "昭和")),
    (datetime.datetime(1912, 7, 30), ("T", "大", "大正")),
    (datetime.datetime(1868, 1, 1), ("M", "明", "明治")),
)
_WEEKDAYS = "月火水木金土日"
_JAPANESE_DATE_TOKEN = re.compile(
    r"""
    "[^"]*" | \[[^]]*] | [\\_*]. | general | e[+-]  # literals and other tokens, which are left unchanged
    | (?P<era>g{1,3}) | (?P<year>e{1,2}) | (?P<weekday>a{3,4}) | (?P<dot>(?<=[emdy])\.)
    """,
    re.VERBOSE | re.IGNORECASE,
)


def format_number(value: float, format_code: str, epoch: datetime.datetime) -> str:
    """Return the text of a cell with `value` and `format_code`, in a workbook whose dates count from `epoch`."""
    # In the General format, Excel abbreviates a long number to fit the column. An id needs all its digits.
    general_text = str(value) if isinstance(value, int) else f"{value:.15g}"
    if format_code.lower() in ("general", "@"):
        return general_text
    try:
        format_code = _JAPANESE_DATE_TOKEN.sub(lambda token: _expand_date_token(token, value, epoch), format_code)
        text = format_value(value, format_code, date1904=epoch == CALENDAR_MAC_1904).strip()
    except ArithmeticError, ValueError:
        return general_text
    is_out_of_range = set(text) == {"#"}
    return general_text if is_out_of_range else text


def _expand_date_token(token: re.Match[str], value: float, epoch: datetime.datetime) -> str:
    """Replace an era or weekday token, which xlfmt does not implement, with a quoted literal."""
    if token.lastgroup is None:
        return token[0]
    if token.lastgroup == "dot":
        return '"."'
    if value < 1:
        raise ValueError(f"serial number {value} has no date")
    date = from_excel(value, epoch)
    width = len(token[0])
    era_start, era_names = next(era for era in _ERAS if era[0] <= date)
    literals = {
        "era": era_names[min(width, 3) - 1],
        "year": str(date.year - era_start.year + 1).zfill(width),
        "weekday": _WEEKDAYS[date.weekday()] + ("曜日" if width == 4 else ""),
    }
    return f'"{literals[token.lastgroup]}"'
