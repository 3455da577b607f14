from dataclasses import replace
from random import Random

import pytest

from suiko.factcheck.roles import find_swapped_roles
from suiko.text.conjugation import parse_predicate
from suiko.text.document import Document
from suiko.text.japanese_syntax import join_tokens, parse_sentences
from suiko.training.synthetic.japanese_errors import CORRUPTERS
from suiko.training.synthetic.japanese_paraphrases import PARAPHRASERS
from suiko.training.synthetic.minimal_pairs import generate_minimal_pairs
from suiko.training.synthetic.news import parse_news_articles


@pytest.fixture(scope="module")
def parsed_articles(japanese_dataset):
    """The embedded sample, and two articles that add the personal names that it lacks."""
    instruments = {"山田太郎": "ピアノ", "佐藤花子": "ギター", "鈴木一郎": "フルート", "高橋健太": "ドラム"}
    concert = "".join(f"{name}さんは市民ホールで{instrument}を演奏した。" for name, instrument in instruments.items())
    articles = [*japanese_dataset.article, concert, concert]
    headlines = [*japanese_dataset.headline, "演奏会", "演奏会"]
    return list(parse_news_articles(articles, headlines))


@pytest.mark.parametrize(
    ("article", "claim", "expected_texts"),
    [
        ("山田一郎氏(52)が佐藤氏を破った。", "佐藤氏は山田氏を破った。", ["佐藤氏", "山田氏"]),
        ("警察は男を逮捕した。", "警察が男に逮捕された。", ["警察", "男"]),
        ("警察は男を逮捕した。", "男、警察を逮捕", ["男", "警察"]),
        ("教師が生徒に殴られた。", "生徒が教師に殴られた。", ["生徒", "教師"]),
        ("バスは駅から病院へ向かった。", "バスは病院から駅へ向かった。", ["病院", "駅"]),
        ("警察は男を逮捕した。", "男は警察に逮捕された。", []),
        ("警察は男を逮捕した。", "男は警察が逮捕した。", []),
        ("市は選手に賞を贈った。", "選手は市から賞を贈られた。", []),
        ("銀行は会社に金を貸した。", "会社は銀行に金を借りた。", []),
        ("兄は弟を訴えた。翌日、弟は兄を訴えた。", "弟は兄を訴えた。", []),
    ],
)
def test_find_swapped_roles_returns_swapped_arguments(article, claim, expected_texts):
    (sentence,) = Document(claim, "ja").sentences
    spans = find_swapped_roles(sentence, Document(article, "ja").sentences)
    assert [span.text for span in spans] == expected_texts


@pytest.mark.parametrize(
    ("sentence", "expected_forms"),
    [
        ("本を読んだ。", ["読んだ", "読まなかった", "読みました"]),
        ("東京に行った。", ["行った", "行かなかった", "行きました"]),
        ("影響がある。", ["ある", "ない", "あります"]),
        ("男を逮捕しません。", ["しません", "します", "しない"]),
    ],
)
def test_predicate_inflects_for_negation_and_politeness(sentence, expected_forms):
    (tree,) = parse_sentences([sentence])
    predicate = parse_predicate(tree[-1])
    variants = [
        predicate,
        replace(predicate, is_negative=not predicate.is_negative),
        replace(predicate, is_polite=not predicate.is_polite),
    ]
    assert [variant.inflected_form for variant in variants] == expected_forms


def test_corrupters_and_paraphrasers_produce_expected_sentences():
    event, plan = parse_sentences(["警察は男を逮捕した。", "市は図書館を建設する予定だ。"])
    assert join_tokens(CORRUPTERS["negation"](event, [], Random(0))) == "警察は男を逮捕しなかった。"
    assert join_tokens(CORRUPTERS["plan as done"](plan, [], Random(0))) == "市は図書館を建設した。"
    assert join_tokens(PARAPHRASERS["word order"](event, Random(0))) == "男を警察は逮捕した。"
    assert join_tokens(PARAPHRASERS["passive voice"](event, Random(0))).endswith("逮捕された。")


@pytest.mark.parametrize("seed", range(4))
def test_minimal_pairs_are_seeded_and_differ_from_article(parsed_articles, seed):
    pairs = generate_minimal_pairs(parsed_articles, 5, seed)
    assert pairs == generate_minimal_pairs(parsed_articles, 5, seed)
    assert {pair.kind for pair in pairs} >= {*CORRUPTERS, *PARAPHRASERS} - {"plan as done"}
    assert not any(pair.claim in pair.article for pair in pairs)
