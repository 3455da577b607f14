"""Clean and parse Japanese news articles for the generators."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from suiko.text.document import Document
from suiko.text.japanese_syntax import Tree, parse_sentences
from suiko.text.numerals import normalize_numerals

_MAX_ARTICLE_LENGTH = 1500
_PARSED_SENTENCE_COUNT = 4
_SAME_ARTICLE_PROBABILITY = 0.65
# A body sentence ends in hiragana; the entries of an article's list of sources do not.
_BODY_SENTENCE_PATTERN = re.compile(r"[^『』|]{16,100}[ぁ-ん]。")
_TIME_ZONE_PATTERN = re.compile(r"\([^()]*(?:UTC|以下同)[^()]*\)")


@dataclass(frozen=True)
class ParsedArticle:
    """The body sentences of a news article, with its headline."""

    text: str
    headline: str
    """Without its subtitle, and with numerals in digits."""
    trees: list[Tree]
    """The parses of the first `_PARSED_SENTENCE_COUNT` sentences."""


def strip_subtitle(headline: str) -> str:
    """Return the text of `headline` before its first dash, or all of it if that is empty."""
    return re.split(r"[-―]", headline)[0] or headline


def extract_body_sentences(article: str) -> list[str]:
    """Return the body sentences at the start of `article`, without notes on time zones."""
    document = Document(article[:_MAX_ARTICLE_LENGTH], "ja")
    texts = (_TIME_ZONE_PATTERN.sub("", sentence.text) for sentence in document.sentences)
    return [text for text in texts if _BODY_SENTENCE_PATTERN.fullmatch(text)]


def parse_news_articles(articles: Iterable[str], headlines: Iterable[str]) -> Iterator[ParsedArticle]:
    """Yield each of `articles` that has at least two body sentences."""
    for article, headline in zip(articles, headlines, strict=True):
        sentences = extract_body_sentences(article)
        if len(sentences) > 1:
            normalized_headline = normalize_numerals(strip_subtitle(headline)).text
            trees = parse_sentences(sentences[:_PARSED_SENTENCE_COUNT])
            yield ParsedArticle("".join(sentences), normalized_headline, trees)


def sample_replacement_sources(
    articles: Sequence[ParsedArticle], article: ParsedArticle, tree: Tree, random: Random
) -> list[Tree]:
    """Return the sentences that supply incorrect names and phrases for `tree`, which is in `article`.

    They are usually the other sentences of `article`, because an incorrect name from it is the hardest to detect.
    """
    if random.random() < _SAME_ARTICLE_PROBABILITY:
        return [other_tree for other_tree in article.trees if other_tree is not tree]
    return random.choice(articles).trees
