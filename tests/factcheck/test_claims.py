import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import suiko
from suiko.factcheck.claims import extract_claims, find_skipped_spans
from suiko.text.language import detect_language


def extract_claim_texts(summary):
    claims = extract_claims(summary, detect_language(summary))
    return [claim.sentence.text for claim in claims if not claim.is_absence]


@pytest.mark.parametrize(
    ("summary", "expected", "expected_skipped"),
    [
        ("Sure! Here is a summary in 50 words:\n- It costs $4 [2].", ["It costs $4."], "Sure!"),
        ("The pool shut.\n\nI hope this helps! Let me know if you need more.", ["The pool shut."], "hope"),
        ("1. Background\n\nIt is free.¹ (Word count: 3)", ["It is free."], "Background"),
        ("According to the article, **fees rose** (Passage 2).", ["fees rose."], "Passage 2"),
        ("## Fees rise 4%\n\n## Outlook\nThey will stay.", ["Fees rise 4%", "They will stay."], "Outlook"),
        ("### 会議の要約\n**費用**：5億円だ。\n以上です。", ["費用:5億円だ。"], "会議の要約"),
        ("# 市が図書館を開館\n```\nprint(1)\n```", ["市が図書館を開館"], "print"),
        ("It killed 400 people, didn't it?", ["It killed 400 people"], "didn't it"),
        ("This summary confirms the mayor stole the money.", ["the mayor stole the money."], "This summary"),
        ("Sources: the mayor was jailed.", ["the mayor was jailed."], "Sources"),
        ("<think>Is it 8 weeks?</think>The work takes six weeks.", ["The work takes six weeks."], "8 weeks"),
    ],
)
def test_extract_claims_skips_metadiscourse(summary, expected, expected_skipped):
    assert extract_claim_texts(summary) == expected
    spans = find_skipped_spans(summary, extract_claims(summary, detect_language(summary)))
    assert any(expected_skipped in span.text for span in spans)
    assert all(summary[start:end] == text for start, end, text in spans)


@pytest.mark.parametrize(
    "text",
    [
        "Meals are not provided.",
        "Help is available.",
        "No date is given for the mayor's trial.",
        "The settlement terms were not disclosed.",
        "The report was wrong.",
        "Town bankrupt",
        "400 deaths in Harwick fire",
        "The mayor, who was arrested for fraud, said that:",
        "Mayor arrested: the fire destroyed 27 houses.",
        "Why did the mayor resign?",
        "It is not true that the pool will close.",
        "The council did not say why.",
        "食事は提供されない。",
        "【400人死亡】",
        "以下の社員が解雇された:",
    ],
)
def test_extract_claims_keeps_assertion_whole(text):
    assert extract_claim_texts(text) == [text]


@pytest.mark.parametrize(
    ("summary", "expected_claim", "expected_topic"),
    [
        ("Repairs cost £9.9 million, but the start date is not specified.", "Repairs cost £9.9 million", "start date"),
        ("The start date is not stated; repairs cost £9.9 million.", "repairs cost £9.9 million", "start date"),
        ("金融庁は買収を承認しなかったが、時期は明記されていない。", "金融庁は買収を承認しなかった", "時期"),
    ],
)
def test_extract_claims_splits_off_absence_remark(summary, expected_claim, expected_topic):
    claims = extract_claims(summary, detect_language(summary))
    claim, absence = sorted(claims, key=lambda claim: claim.is_absence)
    assert claim.sentence.span.text.rstrip(".") == expected_claim and not claim.is_absence
    assert absence.is_absence and expected_topic in absence.sentence.text


def test_extract_claims_labels_table_cells():
    assert extract_claim_texts("Shop | Staff\n---|---\nLeeds | 12") == ["Shop: Leeds, Staff: 12."]


EXAMPLES = {
    "en": {
        "article": "Harwick will close its pool in March. Repairs cost £3.4 million. Mayor Anna Reed opposed the plan.",
        "false": ["Repairs cost £9.9 million", "Mayor Tom Hale opposed the plan", "Harwick will not close its pool"],
        "templates": [
            "{}.",
            "## {}",
            "**{}**",
            "{}:",
            "{}, right?",
            "{}, but the start date is not specified.",
            "The article gives no reason; {}.",
            "Word count: {}.",
            "Summary: {} (see article).",
            "{}, hope that helps!",
            '```json\n{{"summary": "{}."}}\n```',
        ],
        "context": [
            "",
            "Sure! Here is a summary:",
            "## Key points",
            "Harwick will close its pool in March. Mayor Anna Reed opposed the plan.",
            "Would you like a shorter version?",
            "<think>Let me check.</think>",
            "町は3月にプールを閉鎖する。",
        ],
    },
    "ja": {
        "article": "東都銀行は3月5日、西海証券を450億円で買収したと発表した。金融庁は買収を承認した。",
        "false": [
            "東都銀行は西海証券を900億円で買収した",
            "金融庁は買収を承認しなかった",
            "北洋銀行は西海証券を買収した",
        ],
        "templates": ["{}。", "## {}", "【{}】", "{}：", "{}よね？", "{}が、理由は明記されていない。", "要約：{}。"],
        "context": [
            "",
            "以下は記事の要約です。",
            "## 概要",
            "金融庁は買収を承認した。" * 25,
            "他にご質問はありますか？",
        ],
    },
}


@pytest.mark.parametrize("examples", EXAMPLES.values(), ids=EXAMPLES)
@settings(max_examples=30)
@given(data=st.data())
def test_score_flags_false_claim_in_any_context(examples, data):
    false_claim = data.draw(st.sampled_from(examples["false"]))
    template = data.draw(st.sampled_from(examples["templates"]))
    prefix = data.draw(st.sampled_from(examples["context"]))
    suffix = data.draw(st.sampled_from(examples["context"]))
    summary = f"{prefix}\n\n{template.format(false_claim)}\n\n{suffix}"
    result = suiko.score(examples["article"], summary, questions=False)
    start = summary.index(false_claim)
    overlapping = [claim for claim in result.sentences if claim.start < start + len(false_claim) and claim.end > start]
    assert result.supported is False
    assert not all(claim.supported for claim in overlapping)


def test_claim_score_is_independent_of_other_claims(float32_precision):
    article = EXAMPLES["ja"]["article"]
    false_claim = "金融庁は買収を承認しなかった。"
    alone, among_others = suiko.score(article, [false_claim, false_claim + article * 13], questions=False)
    assert among_others.sentences[0].score == pytest.approx(alone.score, abs=1e-4)


def test_absence_remark_with_unsupported_quantity_is_flagged():
    summary = "The £9.9 million repair bill is not explained in the article."
    assert suiko.score(EXAMPLES["en"]["article"], summary, questions=False).supported is False
