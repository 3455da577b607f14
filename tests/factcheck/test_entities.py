import pytest

from suiko.factcheck.entities import SourceVocabulary
from suiko.text.document import Document
from suiko.text.language import detect_language

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("article", "claim", "expected"),
    [
        ("It was made in Syria and Australia.", "The Syrian plan was made in Austria.", ["Austria"]),
        ("米政府が発表した。", "アメリカ政府とフランス政府が発表した。", ["フランス"]),
    ],
)
def test_find_unsupported_entities_accepts_aliases_and_demonyms(article, claim, expected):
    (sentence,) = Document(claim, detect_language(article)).sentences
    assert [span.text for span in SourceVocabulary(article).find_unsupported_entities(sentence)] == expected
