"""Generate the verifier's supported and unsupported training claims from Japanese news articles."""

from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from suiko.factcheck.verifier import LabeledClaim
from suiko.text import japanese
from suiko.text.conjugation import parse_predicate
from suiko.text.document import Document
from suiko.text.japanese_syntax import Tree, get_children, get_subtree, join_tokens, parse_sentences
from suiko.text.words import extract_content_terms
from suiko.training.synthetic.japanese_errors import CORRUPTERS
from suiko.training.synthetic.japanese_paraphrases import (
    PARAPHRASERS,
    convert_to_passive,
    drop_modifiers,
    ends_with_full_stop,
)
from suiko.training.synthetic.news import ParsedArticle, sample_replacement_sources
from suiko.training.synthetic.tree_edits import SUBJECT_MARKERS, find_argument, remove_subtrees, replace_bunsetsu

# A repeated entry is sampled more often.
_PARAPHRASE_KINDS = (
    "shortened",
    "shortened",
    "synonym",
    "synonym",
    "word order",
    "dropped subject",
    "polite style",
    "headline style",
)
_MAX_PARAPHRASE_COUNT = 5
# These delete no words, so they cannot remove an error.
_ERROR_PRESERVING_PARAPHRASE_KINDS = ("synonym", "polite style", "headline style", "word order")
_ERROR_PRESERVING_PARAPHRASE_COUNT = 2
_HEADLINE_ERROR_KINDS = ("number", "unit", "date", "name", "place", "swapped roles", "antonym", "noun")
# The target frequency of each kind of error, relative to 1 for those not listed.
_ERROR_WEIGHTS = {
    "swapped roles": 3,
    "plan as done": 3,
    "antonym": 1.5,
    "wrong fusion": 2,
    "noun": 2,
    "unit": 0.6,
    "number": 0.8,
    "date": 0.6,
}

_MAIN_CLAUSE_PROBABILITY = 0.35
_PASSIVE_PROBABILITY = 0.6
_DROP_MODIFIERS_PROBABILITY = 0.5
_CORRUPT_EVIDENCE_PROBABILITY = 0.3
_PLAN_IN_EVIDENCE_PROBABILITY = 0.8
_NO_FUSION_PROBABILITY = 0.7
_NEIGHBOR_EVIDENCE_PROBABILITY = 0.25
_HEADLINE_OTHER_ARTICLE_PROBABILITY = 0.6

_MIN_REMOVED_CLAUSE_SIZE = 3
_MAIN_CLAUSE_SHORTENING_COUNT = 3
_MAX_FUSED_LENGTH = 110
_EVIDENCE_SENTENCE_COUNT = 2
_MAX_ERROR_SPAN_COUNT = 2
_MIN_HEADLINE_TERM_COUNT = 4
_MIN_HEADLINE_TERM_COVERAGE = 0.8


def generate_news_claims(articles: Sequence[ParsedArticle], seed: int) -> Iterator[LabeledClaim]:
    """Yield a supported and an unsupported claim for each headline and sentence.

    Both are paraphrased, so that style does not predict the label.
    """
    random = Random(seed)
    error_counts: Counter[str] = Counter()
    for article in articles:
        yield from _generate_headline_claims(articles, article, random)
        for sentence_index in range(len(article.trees)):
            yield from _generate_sentence_claims(articles, article, sentence_index, error_counts, random)


def paraphrase_randomly(tree: Tree, random: Random) -> Tree:
    """Return `tree` after a random sequence of paraphrases."""
    paraphrase_count = random.randint(1, _MAX_PARAPHRASE_COUNT)
    return _apply_paraphrases(tree, random.sample(_PARAPHRASE_KINDS, paraphrase_count), random)


def _apply_paraphrases(tree: Tree, kinds: Sequence[str], random: Random) -> Tree:
    for kind in kinds:
        tree = PARAPHRASERS[kind](tree, random) or tree
    return tree


def _generate_sentence_claims(
    articles: Sequence[ParsedArticle],
    article: ParsedArticle,
    sentence_index: int,
    error_counts: Counter[str],
    random: Random,
) -> Iterator[LabeledClaim]:
    """Yield the two claims of one sentence, or none if no error applies. Count the error's kind in `error_counts`."""
    original_tree = article.trees[sentence_index]
    tree = original_tree
    if random.random() < _MAIN_CLAUSE_PROBABILITY:
        tree = _extract_main_clause(tree, random)

    supported_tree = tree
    if random.random() < _PASSIVE_PROBABILITY:
        supported_tree = convert_to_passive(tree, random) or tree
    supported_tree = paraphrase_randomly(supported_tree, random)

    replacement_sources = sample_replacement_sources(articles, article, original_tree, random)
    uncorrupted_tree = tree
    if random.random() < _DROP_MODIFIERS_PROBABILITY:
        uncorrupted_tree = drop_modifiers(tree, random) or tree
    corrupted_trees = _apply_each_error(uncorrupted_tree, list(CORRUPTERS), replacement_sources, random)
    if not corrupted_trees:
        return
    error_kind = min(corrupted_trees, key=lambda kind: error_counts[kind] / _ERROR_WEIGHTS.get(kind, 1))
    error_counts[error_kind] += 1

    source_sentences = [join_tokens(source_tree) for source_tree in article.trees]
    supported_text = _fuse_with_previous_sentence(article, sentence_index, supported_tree, random)
    evidence = _select_evidence(source_sentences, sentence_index, supported_text, random)
    yield LabeledClaim(evidence, supported_text, supported=True, error_spans=[])

    unsupported_tree = corrupted_trees[error_kind]
    if _should_corrupt_evidence(error_kind, tree is original_tree, random):
        # With the error in the evidence instead, unnatural wording does not predict the label.
        source_sentences[sentence_index] = join_tokens(corrupted_trees[error_kind])
        unsupported_tree = uncorrupted_tree
    paraphrase_kinds = random.sample(_ERROR_PRESERVING_PARAPHRASE_KINDS, _ERROR_PRESERVING_PARAPHRASE_COUNT)
    unsupported_tree = _apply_paraphrases(unsupported_tree, paraphrase_kinds, random)
    unsupported_text = _fuse_with_previous_sentence(article, sentence_index, unsupported_tree, random)
    evidence = _select_evidence(source_sentences, sentence_index, unsupported_text, random)
    yield _make_unsupported_claim(evidence, unsupported_text)


def _generate_headline_claims(
    articles: Sequence[ParsedArticle], article: ParsedArticle, random: Random
) -> Iterator[LabeledClaim]:
    """Yield the headline, which is a human-written supported claim, and a corrupted copy.

    Neither is yielded without the other, so that headline style does not predict the label.
    """
    headline_terms = extract_content_terms(article.headline, "ja")
    if len(headline_terms) < _MIN_HEADLINE_TERM_COUNT:
        return
    document = Document(article.text, "ja")
    evidence = document.join_sentences(document.retrieve_sentence_indices(headline_terms, _EVIDENCE_SENTENCE_COUNT))
    evidence_terms = extract_content_terms(evidence, "ja")
    if sum(term in evidence_terms for term in headline_terms) < _MIN_HEADLINE_TERM_COVERAGE * len(headline_terms):
        return
    (tree,) = parse_sentences([article.headline])
    replacement_sources = article.trees
    # A name from the same article often refers to the same entity as the headline's.
    if random.random() < _HEADLINE_OTHER_ARTICLE_PROBABILITY:
        replacement_sources = random.choice(articles).trees
    corrupted_trees = list(_apply_each_error(tree, _HEADLINE_ERROR_KINDS, replacement_sources, random).values())
    if corrupted_trees:
        ending = random.choice(("", "", "。"))
        yield LabeledClaim(evidence, article.headline + ending)
        yield _make_unsupported_claim(evidence, join_tokens(random.choice(corrupted_trees)) + ending)


def _apply_each_error(
    tree: Tree, kinds: Sequence[str], replacement_sources: list[Tree], random: Random
) -> dict[str, Tree]:
    """Return a corrupted copy of `tree` for each of `kinds` that applies to it."""
    corrupted_trees = {}
    for kind in kinds:
        if corrupted_tree := CORRUPTERS[kind](tree, replacement_sources, random):
            corrupted_trees[kind] = corrupted_tree
    return corrupted_trees


def _should_corrupt_evidence(error_kind: str, is_whole_sentence: bool, random: Random) -> bool:
    """Sample whether the corrupted sentence is used as the evidence and the uncorrupted one as the claim."""
    if error_kind == "done as plan":
        return random.random() < _PLAN_IN_EVIDENCE_PROBABILITY
    if error_kind == "plan as done" or not is_whole_sentence:
        return False
    return random.random() < _CORRUPT_EVIDENCE_PROBABILITY


def _has_subject(tree: Tree) -> bool:
    return any(bunsetsu.case_marker in SUBJECT_MARKERS for bunsetsu in tree)


def _extract_main_clause(tree: Tree, random: Random) -> Tree:
    """Reduce `tree` to one short clause, of which a single incorrect word is a large fraction."""
    root_children = get_children(tree, tree[-1])
    if _has_subject(root_children):
        clause_heads = [
            child
            for child in root_children
            if child.dep == "advcl" and len(get_subtree(tree, child)) >= _MIN_REMOVED_CLAUSE_SIZE
        ]
        tree = remove_subtrees(tree, clause_heads)
    for _ in range(_MAIN_CLAUSE_SHORTENING_COUNT):
        tree = drop_modifiers(tree, random) or tree
    return tree


def _fuse_with_previous_sentence(article: ParsedArticle, sentence_index: int, tree: Tree, random: Random) -> str:
    """Return the text of `tree`, sometimes after the previous sentence or its topic, as in a real summary."""
    text = join_tokens(tree)
    if sentence_index == 0 or random.random() < _NO_FUSION_PROBABILITY:
        return text
    previous_tree = article.trees[sentence_index - 1]
    previous_tree = drop_modifiers(previous_tree, random) or previous_tree
    previous_topic = find_argument(previous_tree, previous_tree[-1], "は")
    has_topic = any("は" in bunsetsu.case_marker for bunsetsu in tree)
    has_subject = _has_subject(tree) or _has_subject(article.trees[sentence_index])
    if previous_topic and not has_topic and not has_subject:
        return join_tokens(get_subtree(previous_tree, previous_topic)) + text
    predicate = parse_predicate(previous_tree[-1])
    if not predicate or predicate.is_negative or not ends_with_full_stop(predicate):
        return text
    if len(join_tokens(previous_tree)) + len(text) > _MAX_FUSED_LENGTH:
        return text
    previous_clause = replace_bunsetsu(previous_tree, predicate.to_bunsetsu(predicate.continuative_form))
    return join_tokens(previous_clause).removesuffix("。") + "、" + text


def _select_evidence(source_sentences: list[str], sentence_index: int, claim_text: str, random: Random) -> str:
    """Retrieve evidence as the checker does, but always include the sentence at `sentence_index`."""
    document = Document("".join(source_sentences), "ja")
    claim_terms = extract_content_terms(claim_text, "ja")
    retrieved_indices = document.retrieve_sentence_indices(claim_terms, _EVIDENCE_SENTENCE_COUNT)
    retrieved_sentences = [document.sentences[index].text for index in retrieved_indices]
    evidence_sentences = [
        sentence
        for index, sentence in enumerate(source_sentences)
        if index == sentence_index or sentence in retrieved_sentences
    ]
    if len(evidence_sentences) == 1 and random.random() < _NEIGHBOR_EVIDENCE_PROBABILITY:
        start = max(sentence_index - 1, 0)
        evidence_sentences = source_sentences[start : start + _EVIDENCE_SENTENCE_COUNT]
    return "".join(evidence_sentences)


def _make_unsupported_claim(evidence: str, text: str) -> LabeledClaim:
    """Return a claim whose error spans are the content words that `evidence` lacks, if there are few of them."""
    evidence_terms = set(extract_content_terms(evidence, "ja"))
    novel_spans = []
    for span, morpheme in japanese.find_morpheme_spans(text):
        term = japanese.get_content_term(morpheme)
        if term and term not in evidence_terms:
            novel_spans.append((span.start, span.end))
    error_spans = novel_spans if len(novel_spans) <= _MAX_ERROR_SPAN_COUNT else []
    return LabeledClaim(evidence, text, supported=False, error_spans=error_spans)
