import unicodedata

import pytest
from helpers import load_cases, parametrize_cases

import suiko
from suiko import SuikoError

ARTICLE = (
    "東都銀行は3月5日、西海証券を450億円で買収したと発表した。東都銀行の山本一郎頭取は大阪市で会見した。"
    "西海証券の昨年の利益は12%増加した。金融庁は買収を承認した。東都銀行は来年、福岡に支店を開設する予定だ。"
)


@pytest.mark.parametrize(
    "false_sentence",
    [
        "東都銀行は西海証券を540億円で買収した。",
        "東都銀行は西海証券を450億ドルで買収した。",
        "東都銀行は3月8日、西海証券を買収したと発表した。",
        "東都銀行の佐藤一郎頭取は大阪市で会見した。",
        "山本一郎頭取は福岡で会見した。",
        "西海証券は東都銀行を450億円で買収した。",
        "金融庁は買収を承認しなかった。",
        "西海証券の昨年の利益は12%減少した。",
        "東都銀行は福岡に支店を開設した。",
        "西海証券、東都銀行を買収",
        "東都銀行、大阪市に支店を開設へ",
        "西海証券の昨年の利益、12%減",
    ],
)
def test_score_flags_one_false_japanese_sentence(false_sentence):
    result = suiko.score(ARTICLE, f"金融庁は買収を承認した。{false_sentence}", questions=False)
    assert [sentence.score >= 0.5 for sentence in result.sentences] == [True, False]
    assert result.score < 0.5 and result.sentences[1].doubtful


@pytest.mark.parametrize(
    "paraphrase",
    [
        "西海証券は東都銀行に450億円で買収された。",
        "450億円で西海証券を東都銀行は買収した。",
        "来年、福岡に支店を開設する予定です。",
        "東都銀行は三月五日、西海証券を四百五十億円で買収したと発表した。",
        "西海証券の昨年の利益は１２％増えた。",
        "東都銀行、西海証券を450億円で買収",
    ],
)
def test_score_supports_japanese_paraphrase(paraphrase):
    assert suiko.score(ARTICLE, paraphrase, questions=False).score >= 0.5


def test_score_separates_true_and_false_english_summaries(english_dataset):
    rows = english_dataset.head(8)
    true_results = suiko.score(rows.article, rows.summary, questions=False)
    false_results = suiko.score(rows.article, rows.false_sentence, questions=False)
    assert sum(result.score >= 0.5 for result in true_results) >= 7
    assert sum(result.score < 0.5 for result in false_results) >= 7


@pytest.mark.parametrize("claim", ["Lemons are yellow.", "Bananas contain potassium.", "Owls hunt mice."])
def test_score_flags_true_claim_absent_from_article(english_dataset, claim):
    assert not suiko.score(english_dataset.article[0], claim, questions=False).supported


def test_score_spans_index_original_text():
    article = "\ufeff" + unicodedata.normalize("NFD", ARTICLE).replace("。", "。\r\n\u3000").replace("450", "４５０")
    summary = "  金融庁は買収を承認した。\r\n東都銀行は西海証券を五百億円で買収した。"
    result = suiko.score(article, summary, coverage=False)
    for sentence in result.sentences:
        question_spans = [question.span for question in sentence.questions]
        answer_spans = [question.found_span for question in sentence.questions if question.found_span]
        summary_spans = [sentence, *sentence.doubtful, *question_spans]
        article_spans = [sentence.evidence, *sentence.more_evidence, *answer_spans]
        assert all(summary[span.start : span.end] == span.text for span in summary_spans)
        assert all(article[span.start : span.end] == span.text for span in article_spans)
    assert [span.text for span in result.sentences[1].doubtful] == ["五百億円"]
    assert "<mark>五百億円</mark>" in result._repr_html_()
    assert result.score == suiko.score(ARTICLE, summary, questions=False).score


def test_qags_separates_matched_and_swapped_summaries(japanese_dataset):
    matched, swapped = suiko.score(japanese_dataset.article[:2], [japanese_dataset.summary[0]] * 2, coverage=False)
    assert matched.qags > 0.7 and swapped.qags < 0.1
    assert "unidic-lite" in matched.signature


def test_coverage_is_low_for_true_but_trivial_summary(japanese_dataset):
    full, trivial = suiko.score(japanese_dataset.article[0], [japanese_dataset.summary[0], "当時は雨が降っていた。"])
    assert trivial.score >= 0.5
    assert trivial.coverage < 0.1 < full.coverage


def test_score_retrieves_evidence_at_end_of_long_article(japanese_dataset):
    article = "".join(japanese_dataset.article) * 90 + ARTICLE
    (sentence,) = suiko.score(article, "金融庁は買収を承認した。", questions=False).sentences
    assert sentence.score >= 0.5 and sentence.evidence.start > 200_000


def test_score_is_independent_of_batch(english_dataset, japanese_dataset):
    articles = [english_dataset.article[0], japanese_dataset.article[0], english_dataset.article[1]]
    summaries = [english_dataset.summary[0], japanese_dataset.summary[0], english_dataset.summary[1]]
    assert suiko.score(articles, summaries)[2] == suiko.score(articles[2], summaries[2])


@pytest.mark.parametrize(("article", "summary"), [("", "Text."), ("Text.", " \n"), ("Text.", "..."), ("Text.", None)])
def test_score_reports_error_for_empty_text(article, summary):
    (result,) = suiko.score([article], [summary])
    assert result.score is None and "is empty" in result.error


def test_score_accepts_summary_in_other_language(english_dataset):
    summaries = ["町は3月にプールを閉鎖する。", "町はプールを閉鎖しない。"]
    true_result, false_result = suiko.score(english_dataset.article[0], summaries)
    assert true_result.supported is True
    assert false_result.supported is False
    assert true_result.qags is None
    with pytest.raises(SuikoError, match="different languages"):
        suiko.pairs(english_dataset.article[0], "プールは閉鎖される。")


KNOWN_SCORE_FAILURES = (
    "53: wrong speaker",
    "57: JSON as the source",
    "60: dose units",
    "62: dose units",
    "65: half-supported conjunction",
    "67: half-supported conjunction",
    "68: money written in full",
    "70: number in words",
    "72: number in words",
    "74: number in words",
    "76: range over a list of figures",
    "83: superseded statement",
    "84: superseded statement",
    "85: superseded statement",
    "86: unlisted unit",
    "98: an invented cause",
    "99: a sum or a relative date",
    "100: a sum or a relative date",
    "102: an antonym in a heading",
)


@parametrize_cases("scores", KNOWN_SCORE_FAILURES)
def test_score_matches_expected_verdict(case, float32_precision):
    assert suiko.score(case["article"], case["summary"], questions=False).supported == case["supported"]


KNOWN_DOCUMENT_FAILURES = (
    "ja-news-1",
    "ja-minutes-5",
    "en-call-2",
    "en-earnings-3",
    "en-earnings-ja-summary-2",
    "ja-call-3",
    "en-abstract-1",
    "en-abstract-2",
)


def parametrize_document_sentences():
    parameters = []
    for document in load_cases("documents"):
        for index, sentence in enumerate(document["sentences"]):
            case_id = f"{document['id']}-{index}"
            is_known_failure = case_id in KNOWN_DOCUMENT_FAILURES
            mark = pytest.mark.xfail(is_known_failure, reason="known failure", raises=AssertionError, strict=True)
            parameters.append(pytest.param(document["article"], sentence, id=case_id, marks=mark))
    return pytest.mark.parametrize(("article", "sentence"), parameters)


@parametrize_document_sentences()
def test_document_sentence_matches_expected_verdict(article, sentence, float32_precision):
    assert suiko.score(article, sentence["text"], questions=False).supported == sentence["supported"]


def test_score_checks_assertive_heading_and_locates_error():
    article = "Councillor Tom Reed voted against the new toll on Monday. The toll passed by two votes."
    result = suiko.score(
        article, "# Background\n\n# The toll was defeated\n\nTom Reed voted for the toll.", questions=False
    )
    heading, vote = result.sentences
    assert not heading.supported and result.skipped[0].text == "# Background"
    assert "for" in " ".join(span.text for span in vote.doubtful) and "Tom" not in vote.doubtful[0].text


def test_score_flags_absence_remark_about_stated_topic():
    article = "The new boat carries 240 passengers. It starts in June."
    topics = ("who built the boat", "how many passengers the boat carries")
    remarks = [f"The article does not say {topic}." for topic in topics]
    assert [result.supported for result in suiko.score(article, remarks, questions=False)] == [True, False]


def test_score_supports_copy_with_other_case_and_spacing():
    article = (
        "Tom Reyl made his first start for Aldminster Town against HFC on Tuesday night. "
        "Reyl saw Town lose twice at Marden in 2010. "
        "Tom Reyl, centre, made his first start for Aldminster Town against HFC, where his father's career began."
    )
    copies = [
        "tom reyl made his first start for aldminster town against hfc on tuesday night .",
        "Tom Reyl made his first start for Aldminster Town against HFC , where his father 's career began .",
    ]
    assert all(result.score > 0.6 for result in suiko.score(article, copies, questions=False))
