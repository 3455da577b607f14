"""Load or generate the claims of each component of the verifier's training mixture."""

from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from suiko.data import verifier_corpora
from suiko.data.corpora import Corpora
from suiko.data.documents import read_document_claims
from suiko.factcheck.verifier import LabeledClaim
from suiko.text.language import Language
from suiko.text.words import extract_content_terms
from suiko.training.examples.claims import (
    balance_labels,
    convert_document_claims,
    convert_janli_pairs,
    extract_labeled_claims,
    remove_evidence,
)
from suiko.training.synthetic.generation import generate_claim_pairs
from suiko.training.synthetic.layouts import generate_dialogue_and_table_summaries
from suiko.training.synthetic.news import parse_news_articles
from suiko.training.synthetic.news_claims import generate_news_claims
from suiko.training.synthetic.passages import read_passages
from suiko.training.synthetic.sampler import Sampler
from suiko.training.synthetic.squad import convert_to_squad_rows, generate_squad_claims

_MIN_SAMPLING_WEIGHT = 0.1
# An article gives about seven claims, so this underestimate leaves a margin.
_CLAIMS_PER_NEWS_ARTICLE = 6


class ClaimRequest(NamedTuple):
    """The arguments of every loader. A loader returns at most `claim_count` claims."""

    data_directory: Path
    component_name: str
    language: Language
    split: str
    claim_count: int
    random: Random

    def draw_seed(self) -> int:
        """Return a seed drawn from `random`."""
        return self.random.getrandbits(32)


def load_ragtruth(request: ClaimRequest) -> list[LabeledClaim]:
    """Return RAGTruth claims.

    For training, a supported claim is sampled in proportion to the fraction of its terms that its evidence lacks.
    """
    responses = verifier_corpora.read_summaries(request.data_directory, request.component_name, request.split)
    claims = _deduplicate_claims(extract_labeled_claims(responses, "en"))

    def sample_priority(claim: LabeledClaim) -> float:
        if request.split != "train" or not claim.supported:
            return request.random.random()
        claim_terms = set(extract_content_terms(claim.text))
        novel_terms = claim_terms.difference(extract_content_terms(claim.evidence))
        novelty = len(novel_terms) / max(len(claim_terms), 1)
        return request.random.expovariate(_MIN_SAMPLING_WEIGHT + novelty)

    return balance_labels(sorted(claims, key=sample_priority), request.claim_count, request.claim_count // 2)


def load_labeled_corpus(request: ClaimRequest) -> list[LabeledClaim]:
    """Return claims from the corpus `request.component_name`, of which up to half are unsupported."""
    summaries = verifier_corpora.read_summaries(request.data_directory, request.component_name, request.split)
    request.random.shuffle(summaries)
    # A summary gives about one claim or more, so the remaining summaries need no preprocessing.
    faithful_summaries = [summary for summary in summaries if summary.faithful][: request.claim_count]
    unfaithful_summaries = [summary for summary in summaries if not summary.faithful][: request.claim_count]
    # Sorted, so that the summaries of one article reuse its cached parse.
    sorted_summaries = sorted(faithful_summaries + unfaithful_summaries, key=lambda summary: summary.article)
    claims = _deduplicate_claims(extract_labeled_claims(sorted_summaries, request.language))
    request.random.shuffle(claims)
    return balance_labels(claims, request.claim_count, request.claim_count // 2)


def load_removed_evidence(request: ClaimRequest) -> list[LabeledClaim]:
    """Return JHARS claims whose supporting sentence was removed from the source."""
    answers = verifier_corpora.read_summaries(request.data_directory, "jhars", request.split)
    claims = _deduplicate_claims(extract_labeled_claims(remove_evidence(answers, "ja"), "ja"))
    request.random.shuffle(claims)
    return claims[: request.claim_count]


def load_janli(request: ClaimRequest) -> list[LabeledClaim]:
    """Return JaNLI pairs as claims."""
    janli = Corpora(request.data_directory).load_janli(request.split)
    return convert_janli_pairs(janli.head(request.claim_count))


def load_corrupted_news(request: ClaimRequest) -> list[LabeledClaim]:
    """Return paraphrased and corrupted sentences of Japanese Wikinews."""
    wikinews = Corpora(request.data_directory).load_wikinews(request.split)
    article_count = request.claim_count // _CLAIMS_PER_NEWS_ARTICLE + 2
    articles = list(islice(parse_news_articles(wikinews.article, wikinews.headline), article_count))
    return list(islice(generate_news_claims(articles, request.draw_seed()), request.claim_count))


def load_jaquad(request: ClaimRequest) -> list[LabeledClaim]:
    """Return JaQuAD questions converted to statements."""
    rows = convert_to_squad_rows(Corpora(request.data_directory).load_jaquad(request.split))
    return list(islice(generate_squad_claims(rows, request.draw_seed()), request.claim_count))


def load_dialogues_and_tables(request: ClaimRequest) -> list[LabeledClaim]:
    """Return claims about template-generated dialogues and tables."""
    summaries = generate_dialogue_and_table_summaries(request.language, request.claim_count, request.draw_seed())
    return list(islice(extract_labeled_claims(summaries, request.language), request.claim_count))


def load_documents(request: ClaimRequest) -> list[LabeledClaim]:
    """Return claims about the model-written documents in `request.language`, repeated to fill a training request."""
    document_claims = read_document_claims(request.split)
    claims = convert_document_claims(document_claims[document_claims.language == request.language])
    request.random.shuffle(claims)
    if request.split == "train":
        claims *= request.claim_count // len(claims) + 1
    return claims[: request.claim_count]


def load_contrastive_pairs(request: ClaimRequest) -> list[LabeledClaim]:
    """Return alternately supported and unsupported claims from the generator `request.component_name`."""
    passages = read_passages(request.data_directory, request.language, request.split)
    pairs = generate_claim_pairs(request.component_name, Sampler(passages, request.language, request.random))
    return list(islice(chain.from_iterable(pairs), request.claim_count))


def _deduplicate_claims(claims: Iterable[LabeledClaim]) -> list[LabeledClaim]:
    """Return one claim per (evidence, text), and none for a pair that occurs with both labels."""
    claims_by_key = {(claim.evidence, claim.text, claim.supported): claim for claim in claims}
    return [
        claim
        for claim in claims_by_key.values()
        if (claim.evidence, claim.text, not claim.supported) not in claims_by_key
    ]
