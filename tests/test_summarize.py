import re
import textwrap

import pytest
from helpers import load_cases, parametrize_cases

import suiko
from suiko import SuikoError
from suiko.metrics.rouge import compute_rouge
from suiko.text.words import tokenize_words


@pytest.fixture(scope="module")
def default_results(english_dataset):
    return suiko.summarize(english_dataset.article)


def sum_rouge1(predictions, references):
    return sum(scores["ROUGE-1"] for scores in compute_rouge(predictions, references))


def remove_whitespace(text):
    return "".join(text.split())


def test_summarize_shortens_extract_without_lowering_rouge(english_dataset, default_results):
    extracts = ["\n".join(result.extract) for result in default_results]
    summaries = [result.summary for result in default_results]
    references = english_dataset.summary.tolist()
    assert sum_rouge1(summaries, references) >= sum_rouge1(extracts, references)
    assert sum(map(len, summaries)) < sum(map(len, extracts))


def test_summarize_edits_transform_extract_into_summary(default_results):
    for result in default_results:
        output_words = []
        for sentence, edits in zip(result.extract, result.edits, strict=True):
            source_words = [word for op, word in edits if op != "ADD"]
            assert "".join(source_words).lower() == remove_whitespace(sentence).lower()
            output_words += [word for op, word in edits if op != "DEL"]
        assert "".join(output_words) == remove_whitespace(result.summary)


def test_summarize_returns_well_punctuated_sentences(default_results):
    for result in default_results:
        for line in result.summary.splitlines():
            assert not line[0].islower()
            assert line.rstrip('"').endswith(".")
            assert not any(artifact in line for artifact in (" ,", " .", ",.", ",,", "  ", " 's"))
            assert line.count('"') % 2 == 0


def test_summarize_shortens_as_strength_increases(english_dataset):
    results = {strength: suiko.summarize(english_dataset.article[:4], strength=strength) for strength in (0, 0.5, 1)}
    for result in results[0]:
        assert result.summary == "\n".join(result.extract)
        assert not result.rewritten
    lengths = {strength: sum(len(result.summary) for result in results[strength]) for strength in results}
    assert lengths[0] > lengths[0.5] > lengths[1]


@pytest.mark.parametrize(
    ("previous_sentence", "sentence", "expected_prefix"),
    [
        ("Maria Lopez won the marathon on Sunday.", "She finished in two hours.", "Maria Lopez fin"),
        ("Edwin Lee, 58, has resigned.", "His deputy will take over.", "Edwin Lee's deputy"),
        ("marco bellini has retired .", "he crashed on a wet descent last july .", "marco bellini crashed"),
        ("Police arrested a man, Sergeant Tom Reed said.", "He is accused of stealing a bus.", "He is"),
        ("Tom Reed sacked Paul Green on Monday.", "He had been coach for two years.", "He had"),
        ("Mr Reed praised the team.", "She finished in two hours.", "She finished"),
        ('"Maria Lopez deserved to win.', 'She ran a perfect race," the coach said.', '"She ran'),
    ],
)
def test_summarize_replaces_pronoun_only_if_unambiguous(previous_sentence, sentence, expected_prefix):
    result = suiko.summarize(f"{previous_sentence} {sentence}", extract=sentence, strength=0.1)
    assert result.summary.startswith(expected_prefix)


@pytest.mark.parametrize("case", load_cases("extracts"), ids=lambda case: case["kind"])
def test_summarize_selects_distinct_body_sentences(case):
    summary = suiko.summarize(case["article"]).summary
    lines = summary.splitlines()
    assert 0 < len(lines) <= 3
    assert len({line.rstrip("。") for line in lines}) == len(lines)
    assert not re.search(r"(?m)Visitors queue|Photo|caption|Sign up|Advertisement|<|&pound|\['|^\[|^He ", summary)
    assert all(re.match(r"(Wren|Dagny): ", line) for line in lines if "I will" in line)


KNOWN_SUMMARY_FAILURES = (
    "1: e-mail with a quoted trail",
    "2: e-mail with a quoted trail",
    "3: page headers and reference lists",
    "4: page headers and reference lists",
    "5: several sentences in a quotation",
    "6: subtitle cues",
    "7: subtitle cues",
    "8: superseded statement",
    "9: unpunctuated captions",
    "10: unpunctuated captions",
    "11: a statement that the next sentence retracts",
    "12: an answer without its question",
)
KNOWN_KEY_POINT_FAILURES = ("ja-call", "ja-notice", "en-minutes")


@parametrize_cases("summaries", KNOWN_SUMMARY_FAILURES)
def test_summary_matches_required_and_not_forbidden_pattern(case):
    result = suiko.summarize(case["article"])
    if case["kind"] == "unpunctuated captions" and "punctuat" in (result.error or ""):
        return
    assert result.error is None
    assert re.search(case.get("must", ""), result.summary)
    assert "never" not in case or not re.search(case["never"], result.summary)


@parametrize_cases("key_points", KNOWN_KEY_POINT_FAILURES)
def test_summary_contains_key_points(case):
    summary = suiko.summarize(case["article"]).summary
    assert [pattern for pattern in case["key_points"] if not re.search(pattern, summary)] == []


def test_summarize_includes_final_decision_of_minutes():
    topics = ["garden", "roof", "website", "library", "kitchen"]
    updates = "\n".join(f"- Members heard a short update on the {topic}." for topic in topics)
    decision = "- The committee voted to raise the annual fee to £45 from April."
    minutes = f"# Minutes\n\n## Updates\n{updates}\n\n## Fees\n{decision}"
    assert "£45" in suiko.summarize(minutes).summary


LETTER = """お客様各位

拝啓　時下ますますご清栄のこととお慶び申し上げます。平素は格別のご高配を賜り、厚く御礼申し上げます。
弊社は経費の削減に努めてまいりました。しかし原材料費の高騰が続いております。
つきましては、4月1日のご注文分から全商品の価格を8％引き上げることといたしました。
何卒ご理解を賜りますようお願い申し上げます。

敬具"""
RULES = """## 利用指針

後期から次の指針を適用します。

## 禁止事項
- 出力をそのまま自分の文章として提出すること
- 個人情報や未発表の研究データを入力すること"""
NEWS_BODY = "The Harwick pool reopened on Monday after repairs. The work cost £3 million."
CALL_TRANSCRIPT = """Date: 3 May
Ben: Thanks for calling. Could you give me the 12 digits of your order?
Ana: The kettle arrived broken on 2 May.
Ben: I will refund the full £40 today.
Ana: Will that be within 5 days?"""


@pytest.mark.parametrize(
    ("text", "expected_text", "forbidden_pattern"),
    [
        (LETTER, "8％引き上げる", "申し上げ"),
        (RULES, "適用します", "すること"),
        (CALL_TRANSCRIPT, "Ben: I will refund the full £40", r"\?|Date"),
        (f"Mayor Ana Lund (left) opens the Harwick pool with swimmers. {NEWS_BODY}", "reopened", "Lund"),
        ("【パリ＝桐谷奈央】盗まれた油彩画が31年ぶりに見つかり、美術館に返還された。", "油彩画", "桐谷"),
    ],
    ids=["letter", "rules", "call", "caption", "dateline"],
)
def test_summarize_includes_main_point_and_excludes_boilerplate(text, expected_text, forbidden_pattern):
    summary = suiko.summarize(text).summary
    assert expected_text in summary
    assert not re.search(forbidden_pattern, summary)


def assert_lengths_approach_limit(lengths, limit):
    assert max(lengths) <= limit
    assert sum(lengths) / len(lengths) >= 0.75 * limit


@pytest.mark.parametrize("max_words", [30, 70])
def test_summarize_approaches_max_words(english_dataset, max_words):
    results = suiko.summarize(english_dataset.article[:8], max_words=max_words)
    assert_lengths_approach_limit([len(result.summary.split()) for result in results], max_words)


def test_summarize_approaches_max_chars(japanese_dataset):
    results = suiko.summarize(japanese_dataset.article[:6], max_chars=120)
    assert_lengths_approach_limit([len(result.summary.replace("\n", "")) for result in results], 120)


def test_summarize_deletes_separator_before_final_period():
    sentence = "The audit found that 44 per cent were good; 15 per cent were fake; and 41 per cent were inactive."
    assert suiko.summarize(sentence, extract=sentence, max_words=15).summary.endswith(("fake.", "good."))


def test_summarize_reports_error_if_no_sentence_fits(english_dataset):
    assert "no sound sentence fits" in suiko.summarize(english_dataset.article[0], max_words=2).error


@pytest.mark.parametrize("rewriter", ["edits", "seq2seq", "none"])
def test_summarize_combines_rewriter_with_matchsum_and_limit(english_dataset, rewriter):
    result = suiko.summarize(english_dataset.article[1], extractor="matchsum", rewriter=rewriter, max_words=45)
    assert 0 < len(result.summary.split()) <= 45
    assert result.rewritten == (rewriter != "none")


def test_summarize_runs_and_validates_callable_extractor():
    article = "The pool shut. Fees rose. Swimmers left."
    result = suiko.summarize(article, extractor=lambda sentences: [2, 0], strength=0)
    assert result.summary == "The pool shut.\nSwimmers left."
    with pytest.raises(SuikoError, match="positions from 0 to 2"):
        suiko.summarize(article, extractor=lambda sentences: sentences)


def test_summarize_ignores_line_wrapping_and_tokenization(english_dataset, float32_precision):
    article = english_dataset.article[0]
    variants = [article, textwrap.fill(article, 60, break_on_hyphens=False), " ".join(tokenize_words(article))]
    original_result, wrapped_result, tokenized_result = suiko.summarize(variants, extractor="lead3")
    assert wrapped_result == original_result
    assert tokenize_words(tokenized_result.summary) == tokenize_words(original_result.summary)


def test_summarize_compresses_last_sentence_of_long_article(english_dataset):
    sentence = (
        "The museum, which was founded by a local grocer in 1902, will reopen in June, a spokesman said on Friday."
    )
    article = " ".join([*english_dataset.article.tolist() * 15, sentence])
    result = suiko.summarize(article, extract=sentence, strength=1)
    assert result.extract == [sentence]
    assert 0 < len(result.summary) < len(sentence)


def test_summarize_accepts_text_without_punctuation(english_dataset):
    words = " ".join(english_dataset.article).split()
    article = " ".join(word for word in words if word.isalpha())
    assert 0 < len(suiko.summarize(article).summary) < 2200


def test_summarize_compresses_japanese_by_deletion_only(japanese_dataset):
    operations = set()
    for result in suiko.summarize(japanese_dataset.article, strength=1):
        assert result.language == "ja"
        assert result.rewritten
        assert result.summary.endswith("。")
        operations.update(edit.op for edits in result.edits for edit in edits)
    assert operations == {"KEEP", "DEL"}


def test_summarize_rejects_paper_rewriter_for_japanese(japanese_dataset):
    with pytest.raises(SuikoError, match="English only"):
        suiko.summarize(japanese_dataset.article[0], rewriter="edits")


def test_summarize_returns_error_row_for_empty_article(english_dataset):
    results = suiko.summarize(["", english_dataset.article[0], None], strength=0)
    assert [result.error for result in results] == ["the article is empty", None, "the article is empty"]


def test_summarize_rejects_oversized_or_mismatched_input():
    with pytest.raises(SuikoError, match=r"item 1: .* limit is 2,000,000"):
        suiko.summarize(["Fine.", "a" * 2_000_001])
    with pytest.raises(SuikoError, match="give one for each"):
        suiko.summarize(["One.", "Two."], extract=["One."])
