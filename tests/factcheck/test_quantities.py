import pytest
from hypothesis import given
from hypothesis import strategies as st

from suiko.factcheck.quantities import parse_quantities
from suiko.text.numerals import format_kanji, normalize_numerals

pytestmark = pytest.mark.quick


@given(st.integers(11, 10**12))
def test_parse_quantities_reads_digits_and_kanji(number):
    english_text = f"{number:,} people"
    japanese_text = normalize_numerals(f"{format_kanji(number)}円").text
    for text, language in ((english_text, "en"), (japanese_text, "ja")):
        (quantity,) = parse_quantities(text, language)
        assert quantity.values[0].amount == number
