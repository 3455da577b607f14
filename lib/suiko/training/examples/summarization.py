"""Build the training examples of the Japanese salience tagger and of MatchSum."""

from random import Random

import pandas as pd

from suiko.models.artifacts import ModelDirectories
from suiko.rewriting.extractors import enumerate_candidates, sort_by_rouge
from suiko.rewriting.matchsum import CANDIDATE_SENTENCE_COUNT, RankingExample
from suiko.summarization.article import Article
from suiko.summarization.salience import SentenceRanker
from suiko.summarization.salience_tagger import SalienceExample
from suiko.training.salience_examples import build_salience_examples
from suiko.training.synthetic.news import strip_subtitle

_KEEP_LEAD_PROBABILITY = 0.3
_MIN_BODY_SENTENCE_COUNT = 3
_SAMPLED_CANDIDATE_COUNT = 8


def build_wikinews_salience_examples(wikinews: pd.DataFrame, seed: int) -> list[SalienceExample]:
    """Return examples whose reference summary is the headline and the lead sentence.

    The lead sentence is removed from most articles, because the tagger would otherwise learn to select only it.
    """
    random = Random(seed)
    headlines = wikinews.headline.map(strip_subtitle)
    examples = []
    for article_sentences, headline_sentences in build_salience_examples(wikinews.article, headlines, "ja"):
        sentences = [sentence for sentence in article_sentences if sentence.endswith("。")]
        body_sentences = sentences[1:]
        if len(body_sentences) < _MIN_BODY_SENTENCE_COUNT:
            continue
        input_sentences = sentences if random.random() < _KEEP_LEAD_PROBABILITY else body_sentences
        examples.append(SalienceExample(input_sentences, [*headline_sentences, sentences[0]]))
    return examples


def build_ranking_examples(dataset: pd.DataFrame, model_directories: ModelDirectories, seed: int) -> pd.DataFrame:
    """Return a `RankingExample` row for each article of `dataset`, with its candidates sorted by ROUGE.

    Only a sample of the 20 candidates is kept, which trains about as well in less time.
    """
    random = Random(seed)
    examples = []
    for text, reference in zip(dataset.article, dataset.highlights, strict=True):
        article = Article(text)
        sentences = [sentence.text for sentence in article.sentences]
        ranker = SentenceRanker(article, model_directories)
        candidates = enumerate_candidates(ranker.select_complementary_indices(CANDIDATE_SENTENCE_COUNT))
        sampled_candidates = random.sample(candidates, min(len(candidates), _SAMPLED_CANDIDATE_COUNT))
        candidate_summaries = []
        for sentence_indices in sort_by_rouge(sentences, sampled_candidates, reference):
            candidate_summaries.append(" ".join(sentences[index] for index in sentence_indices))
        examples.append(RankingExample(" ".join(sentences), reference, candidate_summaries))
    return pd.DataFrame(examples, columns=RankingExample._fields)
