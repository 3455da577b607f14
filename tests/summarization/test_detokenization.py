import pytest

from suiko.rewriting.edit_scripts import compute_edit_script
from suiko.summarization.article import Article
from suiko.summarization.detokenization import balance_quotation_marks, detokenize_edits, make_identity_rewrite
from suiko.text.sentences import Sentence
from suiko.text.words import tokenize_words

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("But the  NHS, 75, won’t pay £3.5m (yet).", "the nhs won't pay £3.5m.", "The  NHS won’t pay £3.5m."),
        ("He called it “a mess” on Monday.", "mcadams called it 'a mess'.", "McAdams called it “a mess”."),
        ("The plan failed.", "the nhs 's plan failed.", "The NHS's plan failed."),
        ("His iPhone broke, he said.", "iphone broke.", "iPhone broke."),
        ("but the nhs , 75 , wo n't pay .", "the nhs wo n't pay .", "the nhs wo n't pay ."),
    ],
)
def test_detokenize_edits_preserves_kept_text_and_cases_added_words(source, target, expected):
    article = Article(f"Ask Jo McAdams of the NHS. {source}")
    sentence = Sentence.from_text(source)
    edit_script = compute_edit_script(sentence.words, tokenize_words(target))
    assert detokenize_edits(sentence, edit_script, article.spellings).text == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('She said: "It is over.', 'She said: "It is over."'),
        ("We lost,” he said.", "“We lost,” he said."),
        ('"It is over," she said.', '"It is over," she said.'),
        ('It is a 12" record.', 'It is a 12" record.'),
    ],
)
def test_balance_quotation_marks_adds_only_missing_mark(text, expected):
    rewrite = make_identity_rewrite(Sentence.from_text(text))
    assert balance_quotation_marks(rewrite).text == expected
