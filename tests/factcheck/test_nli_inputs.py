import pytest
from hypothesis import given
from hypothesis import strategies as st

from suiko.factcheck.evidence import SourceDocument
from suiko.factcheck.nli_inputs import build_nli_input
from suiko.text.document import Document
from suiko.text.language import detect_language

pytestmark = pytest.mark.quick


def build_input_from_texts(article, claim, language=None):
    language = language or detect_language(article)
    return build_nli_input(Document(claim, language).sentences[0], SourceDocument(article, language))


@pytest.mark.parametrize(
    ("article", "claim", "expected"),
    [
        ("負傷者は三千五百名だった。", "3,500人がけがをした。", []),
        ("賛成は48%だった。", "賛成は約5割だった。", []),
        ("男(45)は300円を払った。", "45歳の男は300ドルを払った。", ["300ドル"]),
        ("気温は氷点下3度だった。", "気温は3度だった。", ["3度"]),
        ("式は令和元年5月1日の午後2時半に始まった。", "式は2019年5月1日の14時30分に始まった。", []),
        ("It cost $2,500,000 and took twenty-one days.", "It cost $2.5 million and took 21 days.", []),
        ("It cost £5m in Syria.", "The plan cost $5m.", ["$5m"]),
        ("The road is 10 miles long.", "The road is 16 km long.", []),
        ("The road is 10 miles long.", "The road is 10 km long.", ["10 km"]),
        ("Rescuers saved 200 people on March 5.", "On March 5, 200 people were saved.", []),
        ("The pool will close in March.", "The pool will close in June.", ["June"]),
        ("| Shop | Staff |\n|---|---|\n| Leeds | 12 |\n| York | 20 |", "Leeds has 20 staff.", ["20"]),
        ("The vote is on March 5.", "The vote is on May 5.", ["May 5"]),
        ("In all, 214 people came.", "More than 200 people came.", []),
        ("In all, 214 people came.", "More than 300 people came.", ["300"]),
        ("Two-thirds of the staff voted.", "About 67% of the staff voted.", []),
        (
            "Leeds has 40 staff and York has 25 staff.",
            "York has more staff than Leeds.",
            ["York has more staff than Leeds."],
        ),
        ("Leeds has 40 staff and York has 25 staff.", "Leeds has more staff than York.", []),
        ("The gap held at p < 0.05.", "The gap held at p > 0.05.", [">"]),
        ("The gap held at p < 0.05.", "The gap held (p < 0.05).", []),
        ("Lift ✔ Ramp ✘", "Lift ✘ Ramp ✘", ["✘"]),
        ("駐車場は○で、売店は×だ。", "駐車場は×で、売店は×だ。", ["×"]),
    ],
)
def test_build_nli_input_compares_quantities_by_value(article, claim, expected):
    assert [span.text for span in build_input_from_texts(article, claim).unsupported_quantities] == expected


@given(st.text("0123456789 ,./:-%$年月日時分半割のm万to", max_size=25), st.sampled_from(["en", "ja"]))
def test_build_nli_input_matches_any_quantity_with_itself(text, language):
    source = SourceDocument(f"Cost {text} fee", language)
    for sentence in source.sentences:
        assert not build_nli_input(sentence, source).unsupported_quantities


@pytest.mark.parametrize(
    ("article", "true_claim", "false_claim", "language"),
    [
        (
            "| ($ millions) | Q3 |\n|---|---|\n| Revenue | 216.0 |",
            "Revenue was $216 million.",
            "Revenue was $216 billion.",
            "en",
        ),
        (
            "| 店舗 | 売上（万円） |\n|---|---|\n| 本店 | 920 |",
            "本店の売上は920万円だった。",
            "本店の売上は920億円だった。",
            "ja",
        ),
        (
            "The party went from 45 guests to 38.",
            "The party shrank by 7 guests.",
            "The party shrank by 9 guests.",
            "en",
        ),
        ("予算は180万円で、見込みは195万円だ。", "見込みは予算を15万円上回る。", "見込みは15万円だ。", "ja"),
    ],
)
def test_build_nli_input_accepts_table_scales_and_differences(article, true_claim, false_claim, language):
    assert not build_input_from_texts(article, true_claim, language).unsupported_quantities
    assert build_input_from_texts(article, false_claim, language).unsupported_quantities


def test_premise_includes_antecedent_and_table_header():
    filler = "The weather stayed dry all week in the hills. " * 30
    prose = f"{filler}Jo Berg spoke next. She opposed the toll."
    assert "Jo Berg" in build_input_from_texts(prose, "The toll was opposed.").premise
    table = f"{filler}\n\n| Shop | Staff |\n|---|---|\n| Leeds | 12 |\n| York | 20 |"
    assert "Shop: York, Staff: 20." in build_input_from_texts(table, "York has 20 staff.").premise


def test_premise_includes_section_headings():
    article = "## Myths\n\nThe toll funds the port.\n\n## Facts\n\nThe toll funds roads."
    expected = "Myths: The toll funds the port. Facts: The toll funds roads."
    assert build_input_from_texts(article, "The toll funds the port.").premise == expected
