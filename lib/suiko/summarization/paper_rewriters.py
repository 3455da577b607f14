"""Run the paper's rewriters on extracts. Each sentence has the sentences rewritten before it as context."""

from collections.abc import Sequence
from pathlib import Path

from suiko.models.serialization import get_cached_model
from suiko.rewriting.examples import RewriteInput, normalize_sentence
from suiko.rewriting.generation import generate_edits
from suiko.rewriting.modeling import BartRewriter
from suiko.summarization.article import Article
from suiko.summarization.detokenization import Rewrite, detokenize_edits, make_identity_rewrite
from suiko.text.sentences import Sentence


def load_rewriter(model_directory: Path) -> BartRewriter:
    """Return the cached programmer-interpreter or seq2seq model that is stored in `model_directory`."""
    return get_cached_model(BartRewriter, model_directory)


def rewrite_extracts(
    articles: Sequence[Article],
    extracts: Sequence[Sequence[Sentence]],
    model_directory: Path,
    num_beams: int | None = None,
) -> list[list[Rewrite]]:
    """Return a rewrite of each sentence of each extract. A sentence that the model cannot take is left unchanged.

    Sentences at the same position in their extracts are decoded in one batch. If `num_beams` is None, the model's
    config sets it.
    """
    summaries: list[list[Rewrite]] = [[] for _ in extracts]
    if not any(extracts):
        return summaries
    model = load_rewriter(model_directory)
    for position in range(max(map(len, extracts))):
        pending = []
        rewrite_inputs = []
        for article, extract, summary in zip(articles, extracts, summaries, strict=True):
            if position >= len(extract):
                continue
            sentence = extract[position]
            if model.can_rewrite(" ".join(sentence.words)):
                pending.append((article, sentence, summary))
                rewrite_inputs.append(_build_rewrite_input(article, sentence, summary, model.config.do_lower_case))
            else:
                summary.append(make_identity_rewrite(sentence))
        edit_scripts = generate_edits(model, rewrite_inputs, num_beams=num_beams)
        for (article, sentence, summary), edit_script in zip(pending, edit_scripts, strict=True):
            summary.append(detokenize_edits(sentence, edit_script, article.spellings))
    return summaries


def _build_rewrite_input(
    article: Article, source: Sentence, previous_rewrites: Sequence[Rewrite], do_lower_case: bool
) -> RewriteInput:
    source_index = article.find_sentence_index(source)
    article_sentences = [normalize_sentence(sentence.text, do_lower_case) for sentence in article.sentences]
    article_sentences[source_index] = normalize_sentence(source.text, do_lower_case)
    summary_prefix = [normalize_sentence(rewrite.text, do_lower_case) for rewrite in previous_rewrites if rewrite.text]
    return RewriteInput(article_sentences, source_index, summary_prefix)
