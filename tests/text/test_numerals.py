import pytest
from hypothesis import given
from hypothesis import strategies as st

from suiko.text.numerals import format_digits, format_kanji, normalize_numerals, parse_numeral

pytestmark = pytest.mark.quick


@given(st.integers(0, 10**15))
def test_parse_numeral_inverts_every_format(number):
    assert parse_numeral(format_kanji(number)) == number
    assert parse_numeral(f"{number:,}") == number
    assert parse_numeral(format_digits(parse_numeral(str(number)))) == number


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("三千五百人と一万二千円", "3500人と1万2000円"),
        ("１５，０００円と1.5万人", "1万5000円と1万5000人"),
        ("二〇二四年に二人が三・五%", "2024年に2人が3.5%"),
        ("九州の一部と千葉県の数十人", "九州の一部と千葉県の数十人"),
    ],
)
def test_normalize_numerals_rewrites_only_numerals(text, expected):
    assert normalize_numerals(text).text == expected


def test_normalize_numerals_keeps_original_offsets():
    normalized = normalize_numerals("約三千五百人が来た")
    assert normalized.get_span(1, 5).text == "三千五百"
