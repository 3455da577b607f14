"""Analyze sentences in either language, parsing each only once."""

from collections.abc import Sequence

from suiko.models.artifacts import ModelDirectories, get_weights_path
from suiko.summarization.analysis import SentenceAnalysis
from suiko.summarization.english_analysis import analyze_english_sentences
from suiko.summarization.japanese_analysis import analyze_japanese_sentences
from suiko.text.english_syntax import load_parser
from suiko.text.language import Language
from suiko.text.sentences import Sentence


class SentenceAnalyzer:
    """A cache of analyses, keyed by sentence identity."""

    def __init__(self, language: Language, model_directories: ModelDirectories) -> None:
        self._language = language
        self._model_directories = model_directories
        self._analyses: dict[Sentence, SentenceAnalysis] = {}

    def analyze_sentences(self, sentences: Sequence[Sentence]) -> list[SentenceAnalysis]:
        """Return the analysis of each sentence. Those that are not cached are parsed in one batch."""
        uncached_sentences = [sentence for sentence in sentences if sentence not in self._analyses]
        if uncached_sentences:
            self._analyses.update(zip(uncached_sentences, self._compute_analyses(uncached_sentences), strict=True))
        return [self._analyses[sentence] for sentence in sentences]

    def analyze_sentence(self, sentence: Sentence) -> SentenceAnalysis:
        """Return the analysis of one sentence."""
        return self.analyze_sentences([sentence])[0]

    def _compute_analyses(self, sentences: Sequence[Sentence]) -> list[SentenceAnalysis]:
        if self._language == "ja":
            return analyze_japanese_sentences(sentences)
        parser = load_parser(get_weights_path(self._model_directories["parser"]))
        return analyze_english_sentences(sentences, parser)
