"""Build the Japanese QA model's training examples, the verifier's synthetic claims, and the minimal test pairs."""

from collections.abc import Iterable
from itertools import chain, islice
from random import Random

import pandas as pd
from tqdm import tqdm

from suiko.qags.reader import QAExample
from suiko.training.examples.claims import convert_claims_to_frame, convert_janli_pairs
from suiko.training.synthetic.minimal_pairs import MinimalPair, generate_minimal_pairs
from suiko.training.synthetic.news import ParsedArticle, parse_news_articles
from suiko.training.synthetic.news_claims import generate_news_claims
from suiko.training.synthetic.paraphrased_questions import generate_paraphrased_qa_examples
from suiko.training.synthetic.questions import generate_news_qa_examples
from suiko.training.synthetic.squad import convert_to_squad_rows, generate_squad_claims, generate_squad_qa_examples

# One news article is parsed for this many requested rows. These set the fraction of rows that come from news.
_QA_EXAMPLES_PER_ARTICLE = 19
_CLAIMS_PER_ARTICLE = 12
_ARTICLES_PER_MINIMAL_PAIR = 5
# One requested row in this many comes from the SQuAD-layout corpus.
_SQUAD_REPLAY_DIVISOR = 10
_SQUAD_CLAIM_DIVISOR = 5


def build_qa_examples(
    squad: pd.DataFrame, wikinews: pd.DataFrame | None, count: int, use_full_context: bool, seed: int
) -> pd.DataFrame:
    """Return about `count` `QAExample` rows from `squad`. If `wikinews` is set, about 40% are generated from it."""
    news_examples = []
    if wikinews is not None:
        articles = _parse_articles(wikinews, count // _QA_EXAMPLES_PER_ARTICLE + 1)
        news_examples = list(generate_news_qa_examples(articles, seed))
    squad_count = max(count - len(news_examples), 1)
    squad_examples = generate_squad_qa_examples(convert_to_squad_rows(squad), seed, use_full_context=use_full_context)
    examples = _merge_and_shuffle([islice(squad_examples, squad_count), news_examples], seed)
    return pd.DataFrame(examples, columns=QAExample._fields)


def build_paraphrased_qa_examples(squad: pd.DataFrame, wikinews: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """Return `count` `QAExample` rows whose context paraphrases the question.

    A tenth are replayed from `squad`, so that the model keeps its accuracy on human-written questions.
    """
    news_count = count - count // _SQUAD_REPLAY_DIVISOR
    generated_examples = islice(generate_paraphrased_qa_examples(wikinews.article, wikinews.headline, seed), news_count)
    news_examples = list(tqdm(generated_examples, "generating questions", total=news_count, mininterval=5))
    squad_count = count - len(news_examples)
    squad_examples = generate_squad_qa_examples(convert_to_squad_rows(squad), seed, use_full_context=False)
    examples = _merge_and_shuffle([islice(squad_examples, squad_count), news_examples], seed)
    return pd.DataFrame(examples, columns=QAExample._fields)


def build_synthetic_claims(
    wikinews: pd.DataFrame, squad: pd.DataFrame, janli: pd.DataFrame, count: int, seed: int
) -> pd.DataFrame:
    """Return about `count` `LabeledClaim` rows: two thirds from `wikinews`, a fifth from `squad`, the rest `janli`."""
    articles = _parse_articles(wikinews, count // _CLAIMS_PER_ARTICLE + 1)
    news_claims = list(generate_news_claims(articles, seed))
    squad_count = count // _SQUAD_CLAIM_DIVISOR
    squad_claims = list(islice(generate_squad_claims(convert_to_squad_rows(squad), seed), squad_count))
    janli_count = max(count - len(news_claims) - len(squad_claims), 0)
    janli_claims = convert_janli_pairs(janli.head(janli_count))
    return convert_claims_to_frame(_merge_and_shuffle([news_claims, squad_claims, janli_claims], seed))


def build_minimal_pairs(wikinews: pd.DataFrame, count_per_kind: int, seed: int) -> pd.DataFrame:
    """Return up to `count_per_kind` `MinimalPair` rows for each kind of error and paraphrase."""
    articles = _parse_articles(wikinews, _ARTICLES_PER_MINIMAL_PAIR * count_per_kind)
    return pd.DataFrame(generate_minimal_pairs(articles, count_per_kind, seed), columns=MinimalPair._fields)


def _parse_articles(wikinews: pd.DataFrame, article_count: int) -> list[ParsedArticle]:
    articles = islice(parse_news_articles(wikinews.article, wikinews.headline), article_count)
    return list(tqdm(articles, "parsing news", total=article_count, mininterval=5))


def _merge_and_shuffle[Example](groups: Iterable[Iterable[Example]], seed: int) -> list[Example]:
    examples = list(chain.from_iterable(groups))
    Random(seed).shuffle(examples)
    return examples
