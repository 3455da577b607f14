"""Score a summary: extract its claims, compute their features, calibrate them, and add QAGS and coverage."""

from functools import cache
from importlib import metadata
from itertools import chain, islice
from pathlib import Path

from suiko.factcheck.calibration import DECISION_THRESHOLD, compute_claim_score, load_calibration_weights
from suiko.factcheck.claims import Claim, extract_claims, find_skipped_spans, get_tagger_name
from suiko.factcheck.coverage import compute_coverage
from suiko.factcheck.evidence import get_source_document
from suiko.factcheck.features import ClaimFeatures, compute_claim_features, get_verifier_name
from suiko.models.artifacts import ModelDirectories, read_metadata
from suiko.models.device import get_dtype
from suiko.models.revisions import REVISIONS
from suiko.models.serialization import get_cached_model
from suiko.models.trainable import ModelConfig
from suiko.qags.metric import QuestionResult, compute_qags_score, evaluate_questions, generate_questions
from suiko.qags.reader import ExtractiveQAModel
from suiko.results import CheckedSentence, Score
from suiko.text.document import Document
from suiko.text.language import Language

ENGLISH_READER_CONFIG = ModelConfig("deepset/tinyroberta-squad2", lora_rank=None, max_length=384)
_JAPANESE_PACKAGES = ("ja-ginza", "sudachidict-core", "unidic-lite")
_HASH_LENGTH = 8
_get_package_version = cache(metadata.version)


def get_reader(language: Language, model_directories: ModelDirectories) -> ExtractiveQAModel:
    """Return the question answering model for `language`."""
    source = model_directories["reader"] if language == "ja" else ENGLISH_READER_CONFIG
    return get_cached_model(ExtractiveQAModel, source)


def check_summary(
    article: str,
    summary: str,
    languages: tuple[Language, Language],
    model_directories: ModelDirectories,
    *,
    questions: bool = True,
    coverage: bool = True,
) -> Score:
    """Return the factual consistency of `summary` with `article`.

    `languages` are the article's and the summary's. QAGS needs `questions` and equal languages, and coverage needs
    `coverage` as well.
    """
    source_language, summary_language = languages
    source = get_source_document(article, source_language)
    claims = extract_claims(summary, summary_language, source_language, model_directories)
    skipped_spans = find_skipped_spans(summary, claims)
    if not claims:
        return Score(skipped=skipped_spans, language=source_language, error="the summary claims nothing")

    results_by_claim: list[list[QuestionResult]] = [[] for _ in claims]
    coverage_score = None
    if questions and summary_language == source_language:
        reader = get_reader(source_language, model_directories)
        results_by_claim = _evaluate_claim_questions(reader, source, claims)
        if coverage:
            coverage_score = compute_coverage(reader, source, Document(summary, source_language))

    features_by_claim = compute_claim_features(source, claims, model_directories)
    sentences = [
        _score_claim(claim_features, question_results, source_language, model_directories)
        for claim_features, question_results in zip(features_by_claim, results_by_claim, strict=True)
    ]
    min_score = min(sentence.score for sentence in sentences)
    return Score(
        score=min_score,
        supported=min_score >= DECISION_THRESHOLD,
        qags=compute_qags_score(chain.from_iterable(results_by_claim)),
        coverage=coverage_score,
        sentences=sentences,
        skipped=skipped_spans,
        language=source_language,
        signature=_build_signature(languages, model_directories),
    )


def _evaluate_claim_questions(
    reader: ExtractiveQAModel, source: Document, claims: list[Claim]
) -> list[list[QuestionResult]]:
    """Return the QAGS results of each claim. An absence claim, or one in the other language, has none."""
    claim_indices = [
        index
        for index, claim in enumerate(claims)
        if claim.sentence.language == source.language and not claim.is_absence
    ]
    questions_by_claim = generate_questions([claims[index].sentence for index in claim_indices])
    results = iter(evaluate_questions(reader, source, list(chain.from_iterable(questions_by_claim))))
    results_by_claim: list[list[QuestionResult]] = [[] for _ in claims]
    for index, questions in zip(claim_indices, questions_by_claim, strict=True):
        results_by_claim[index] = [result for result in islice(results, len(questions)) if result]
    return results_by_claim


def _score_claim(
    claim_features: ClaimFeatures,
    question_results: list[QuestionResult],
    source_language: Language,
    model_directories: ModelDirectories,
) -> CheckedSentence:
    claim = claim_features.claim
    verifier_directory = model_directories[get_verifier_name(source_language, claim.language)]
    weights = load_calibration_weights(verifier_directory, is_cross_lingual=claim.language != source_language)
    score = compute_claim_score(claim_features.features, weights)
    is_supported = score >= DECISION_THRESHOLD
    best_evidence, *more_evidence = claim_features.evidence
    return CheckedSentence(
        text=claim.span.text,
        start=claim.span.start,
        end=claim.span.end,
        score=score,
        supported=is_supported,
        evidence=best_evidence,
        more_evidence=more_evidence,
        doubtful=[] if is_supported else claim_features.error_spans,
        questions=question_results,
    )


def _build_signature(languages: tuple[Language, Language], model_directories: ModelDirectories) -> str:
    """Return the versions of everything that a score depends on. Only scores with equal signatures are comparable."""
    fields = {
        "suiko": _get_package_version("suiko"),
        "lang": ">".join(dict.fromkeys(languages)),
        "verifier": _format_model_version(model_directories[get_verifier_name(*languages)]),
        "tagger": _read_weights_hash(model_directories[get_tagger_name(*languages)]),
    }
    if "ja" in languages:
        fields["reader"] = _format_model_version(model_directories["reader"])
        fields |= {name: _get_package_version(name) for name in _JAPANESE_PACKAGES}
    else:
        reader_name = ENGLISH_READER_CONFIG.base_model_name_or_path
        fields["reader"] = _format_base_version(reader_name, REVISIONS[reader_name])
    fields["precision"] = str(get_dtype()).removeprefix("torch.")
    return "|".join(f"{name}:{value}" for name, value in fields.items())


def _format_model_version(model_directory: Path) -> str:
    """Return "base@revision+weights hash"."""
    model_metadata = read_metadata(model_directory)
    base_name = model_metadata["config"]["base_model_name_or_path"]
    base_version = _format_base_version(base_name, model_metadata.get("base_revision", ""))
    return f"{base_version}+{_read_weights_hash(model_directory)}"


def _format_base_version(base_model_name_or_path: str, revision: str) -> str:
    return f"{Path(base_model_name_or_path).name}@{revision[:_HASH_LENGTH]}"


def _read_weights_hash(model_directory: Path) -> str:
    return read_metadata(model_directory)["weights"].removeprefix("weights-")[:_HASH_LENGTH]
