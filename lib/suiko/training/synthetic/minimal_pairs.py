"""Generate test claims that differ from a sentence of a Japanese news article by one error or one paraphrase."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

from suiko.text.japanese_syntax import join_tokens
from suiko.training.synthetic.japanese_errors import CORRUPTERS, convert_event_to_plan
from suiko.training.synthetic.japanese_paraphrases import PARAPHRASERS
from suiko.training.synthetic.news import ParsedArticle, sample_replacement_sources


class MinimalPair(NamedTuple):
    """An article, and one of its sentences after one edit."""

    article: str
    claim: str
    kind: str
    """A key of `CORRUPTERS` or `PARAPHRASERS`."""
    supported: bool


def generate_minimal_pairs(articles: Sequence[ParsedArticle], count_per_kind: int, seed: int) -> list[MinimalPair]:
    """Return up to `count_per_kind` pairs of each kind."""
    random = Random(seed)
    pairs = []
    for kind in (*CORRUPTERS, *PARAPHRASERS):
        # Every sentence is edited, so the pairs of later kinds do not depend on where this list is truncated.
        kind_pairs = list(_edit_all_sentences(articles, kind, random))[:count_per_kind]
        if kind == "plan as done":  # few sentences state a plan
            kind_pairs += islice(_generate_plan_pairs(articles, random), count_per_kind - len(kind_pairs))
        pairs += kind_pairs
    return pairs


def _edit_all_sentences(articles: Sequence[ParsedArticle], kind: str, random: Random) -> Iterator[MinimalPair]:
    """Yield, in random order, a pair for each sentence that the edit `kind` applies to."""
    sentences = [(article, tree) for article in articles for tree in article.trees]
    for article, tree in random.sample(sentences, len(sentences)):
        if kind in CORRUPTERS:
            replacement_sources = sample_replacement_sources(articles, article, tree, random)
            edited_tree = CORRUPTERS[kind](tree, replacement_sources, random)
        else:
            edited_tree = PARAPHRASERS[kind](tree, random)
        if not edited_tree:
            continue
        claim = join_tokens(edited_tree)
        if claim not in article.text:
            yield MinimalPair(article.text, claim, kind, supported=kind in PARAPHRASERS)


def _generate_plan_pairs(articles: Sequence[ParsedArticle], random: Random) -> Iterator[MinimalPair]:
    """Yield pairs whose article states as a plan what the claim reports as an event.

    The article is truncated after the plan, so that no later sentence implies that it was carried out.
    """
    for article in articles:
        event_tree = article.trees[-1]
        plan_tree = convert_event_to_plan(event_tree, [], random)
        claim = join_tokens(event_tree)
        if plan_tree and claim in article.text:
            preceding_text, _, _ = article.text.partition(claim)
            yield MinimalPair(preceding_text + join_tokens(plan_tree), claim, "plan as done", supported=False)
