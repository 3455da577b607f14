import re
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import pytest

from suiko.qags.metric import generate_questions
from suiko.text.document import Document

TIMEOUT_SECONDS = 120


def generate_document_questions(text, language):
    return list(chain.from_iterable(generate_questions(Document(text, language).sentences)))


def generate_questions_by_answer(text, language):
    return {generated.answer_phrase: generated.question for generated in generate_document_questions(text, language)}


@pytest.fixture(scope="module")
def deep_case_questions():
    return generate_questions_by_answer(
        "山田太郎さんは3月5日、大雨のため、大阪市で2000円の傘を3つ、ゆっくり選んだ。", "ja"
    )


@pytest.mark.parametrize(
    ("phrase", "interrogative", "role"),
    [
        ("山田太郎さん", "誰が", "agent"),
        ("3月5日", "いつ", "time"),
        ("大雨のため", "なぜ", "cause"),
        ("大阪市", "どこで", "place"),
        ("2000円", "いくらの", "amount"),
        ("傘", "何を", "object"),
        ("3つ", "いくつ", "amount"),
        ("ゆっくり", "どのように", "manner"),
    ],
)
def test_japanese_interrogative_matches_deep_case(deep_case_questions, phrase, interrogative, role):
    question = deep_case_questions[phrase]
    assert interrogative in question.text and phrase not in question.text
    assert question.role == role and question.text.endswith("選んだのか？")


@pytest.mark.parametrize(
    ("sentence", "phrase", "expected"),
    [
        ("警察は男を逮捕し、動機を調べた。", "男", "警察は誰を逮捕したのか？"),
        ("市は傘を配り、住民に避難を呼びかけた。", "傘", "市は何を配ったのか？"),
        ("判決は18日に言い渡される。", "18日", "判決はいつ言い渡されるのか？"),
        ("昨年引退した山田太郎さんが監督になった。", "山田太郎さん", "誰が監督になったのか？"),
        ("映画監督が賞を受けた。", "映画監督", "誰が賞を受けたのか？"),
        ("市民は社長辞任を求めた。", "社長辞任", "市民は何を求めたのか？"),
        ("株価は6%上昇。", "6%", "株価は何%上昇したのか？"),
        ("警察は男4人を逮捕した。", "4人", "警察は男何人を逮捕したのか？"),
        ("しかし、明日は雨が降るという。", "雨", "明日は何が降るのか？"),
        ("先輩が渓谷で指輪を拾った。", "先輩", "誰が渓谷で指輪を拾ったのか？"),
        ("先輩が渓谷で指輪を拾った。", "渓谷", "先輩がどこで指輪を拾ったのか？"),
        ("山で少年が迷子になった事件。", "少年", "山で誰が迷子になったのか？"),
        ("道が凍ったので、バスは運休した。", "道が凍っ", "なぜバスは運休したのか？"),
        ("警察などは24日、男を逮捕した。", "警察", "どこが24日、男を逮捕したのか？"),
        ("京都の寺は、庭を公開した。", "京都", "どこの寺が庭を公開したのか？"),
        ("店は果物や野菜を売っている。", "果物や野菜", "店は何を売っているのか？"),
        ("俳優が撮影中に倒れた。", "撮影中", "俳優がいつ倒れたのか？"),
        ("市は年内に橋を直す。", "年内", "市はいつ橋を直すのか？"),
        ("選手は病院で手術を受けたと関係者。", "病院", "選手はどこで手術を受けたのか？"),
        ("市が新しい計画を明らかに。", "市", "どこが新しい計画を明らかにしたのか？"),
        ("少女が木製の椅子を買った。", "木製", "少女がどんな椅子を買ったのか？"),
        ("市は水筒の持参を求めた。", "水筒", "市は何の持参を求めたのか？"),
        ("男が車を運転中に倒れた。", "運転中", None),
        ("地震の際は、駅が門を閉める。", "地震", "何の際は、駅が門を閉めるのか？"),
        ("写真には子供が遊んでいる様子が写っていた。", "様子", None),
    ],
)
def test_japanese_question_is_one_clause_in_sentence_tense(sentence, phrase, expected):
    question = generate_questions_by_answer(sentence, "ja").get(phrase)
    assert (question.text if question else None) == expected


def test_japanese_question_completes_nominal_predicate():
    assert generate_questions_by_answer("警察が男を逮捕。", "ja")["男"].text == "警察が誰を逮捕したのか？"
    assert generate_questions_by_answer("入場料は500円。", "ja")["500円"].text == "入場料はいくらなのか？"


def test_generate_questions_averages_three_per_japanese_sentence(japanese_dataset):
    sentences = [sentence for summary in japanese_dataset.summary for sentence in Document(summary, "ja").sentences]
    counts = [len(questions) for questions in generate_questions(sentences)]
    assert min(counts) > 0 and sum(counts) >= 3 * len(counts)


def test_japanese_question_has_interrogative_and_answer(japanese_dataset):
    for article in japanese_dataset.article:
        for generated in generate_document_questions(article, "ja"):
            assert re.search("何|誰|どこ|いつ|いくら|いくつ|なぜ|ど[のんう]", generated.question.text)
            assert generated.answer_phrase.strip()


def test_english_interrogative_matches_answer_type():
    questions = generate_questions_by_answer("Two guards paid $3.5 million to John Smith in Leeds on Monday.", "en")
    assert questions["Two"].text == "How many guards paid $3.5 million to John Smith in Leeds on Monday?"
    expected_roles = {"$3.5 million": "amount", "John Smith": "person", "Leeds": "place", "Monday": "time"}
    assert {phrase: questions[phrase].role for phrase in expected_roles} == expected_roles


def test_generate_questions_is_thread_safe(japanese_dataset):
    summaries = [japanese_dataset.summary[0]] * 12
    with ThreadPoolExecutor(4) as pool:
        results = list(
            pool.map(lambda text: generate_questions_by_answer(text, "ja"), summaries, timeout=TIMEOUT_SECONDS)
        )
    assert all(result == results[0] for result in results)
