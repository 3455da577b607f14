import re

import pytest

from suiko.study.comparison import render_comparison

pytestmark = pytest.mark.quick


def test_render_comparison_marks_deleted_words_and_replaced_sentences():
    before = "Ann, 67, wrote the <book> at night.\nThe prize is large."
    after = "Ann wrote the <book> at night.\nJudges met on Friday."
    html = render_comparison(before, after, "Before", "After").data
    assert re.findall("<del>(.*?)</del>", html) == [", 67,", "The prize is large."]
    assert re.findall("<ins>(.*?)</ins>", html) == ["Judges met on Friday."]
    assert "<book>" not in html
