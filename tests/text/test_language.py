import pytest
from helpers import load_cases

from suiko import SuikoError
from suiko.text.language import detect_language

pytestmark = pytest.mark.quick


def test_detect_language_distinguishes_english_and_japanese(english_dataset, japanese_dataset):
    assert {detect_language(text) for text in [*english_dataset.article, *english_dataset.false_sentence]} == {"en"}
    assert {detect_language(text) for text in [*japanese_dataset.article, *japanese_dataset.headline, "首相辞任"]} == {
        "ja"
    }


@pytest.mark.parametrize(
    "text",
    [
        "Le maire a annoncé que la piscine est fermée pour des travaux dans la ville.",
        "Die Stadt hat das Bad geschlossen, und der Rat ist nicht zufrieden.",
        "Город закроет бассейн в марте.",
        "시는 3월에 수영장을 닫는다고 밝혔다.",
        "市政府周二宣布由于屋顶出现裂缝将于三月关闭全市唯一的游泳池。",
    ],
)
def test_detect_language_rejects_other_languages(text):
    with pytest.raises(SuikoError, match="neither English nor Japanese"):
        detect_language(text)


@pytest.mark.parametrize("case", load_cases("languages"), ids=lambda case: case["text"])
def test_detect_language_handles_mixed_scripts(case):
    if case["language"]:
        assert detect_language(case["text"]) == case["language"]
    else:
        with pytest.raises(SuikoError, match="neither English nor Japanese"):
            detect_language(case["text"])
