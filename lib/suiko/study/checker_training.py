"""Train and calibrate the fact checker's verifiers and claim taggers, for notebook 05."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import cycle, islice

import pandas as pd

from suiko.data.documents import make_single_claim_summaries, make_single_error_summaries, read_document_claims
from suiko.data.labeled_summaries import SUMMARY_COLUMNS, TRAINING_CORPUS_NAMES, convert_to_summaries
from suiko.data.verifier_corpora import read_summaries
from suiko.factcheck.calibration import (
    CROSS_LINGUAL_FEATURE_NAMES,
    FEATURE_NAMES,
    CalibrationWeights,
    load_calibration_weights,
)
from suiko.factcheck.claim_tagger import TaggedSentence
from suiko.factcheck.claims import get_tagger_name
from suiko.factcheck.features import get_verifier_name
from suiko.factcheck.verifier import LabeledClaim
from suiko.models.artifacts import BUNDLED_MODELS_DIRECTORY, read_metadata, write_metadata
from suiko.study.checker_experiments import load_minimal_pairs
from suiko.study.experiments import SENTENCE_SEPARATOR, score_claims
from suiko.study.run import Run
from suiko.study.training_stages import ExampleLoader, TrainingPhase, train_in_phases, train_profile_model
from suiko.text.language import Language
from suiko.training.calibration import fit_calibration
from suiko.training.examples.claim_tagger import build_tagger_examples
from suiko.training.examples.claims import remove_evidence
from suiko.training.examples.japanese import build_synthetic_claims
from suiko.training.examples.verifier import build_document_examples, build_verifier_examples
from suiko.training.synthetic.layouts import generate_comparison_summaries, generate_dialogue_and_table_summaries

MAX_FALSE_POSITIVE_RATES: dict[Language, dict[str, float]] = {
    "en": {"real, en": 0.2, "answers, en": 0.2},
    "ja": {"real, ja": 0.17},
}
"""The largest share of a calibration set's faithful summaries that the checker may flag."""
_LANGUAGES: tuple[Language, ...] = ("en", "ja")
_REQUIRED_CORPORA = (*TRAINING_CORPUS_NAMES, "wikinews-ja", "jaquad", "janli", "frank")
_HELD_OUT_SUMMARIES_PER_ARTICLE = 3
_MAX_TAGGER_WIKINEWS_ARTICLES = 1000
_DEFAULT_SYNTHETIC_SET_SIZE = 300
_ARTICLE_KEY_LENGTH = 200


def can_train_checker(run: Run) -> bool:
    """Return whether the run has every corpus that the checker is trained and calibrated on."""
    return all(map(run.has_corpus, _REQUIRED_CORPORA))


def train_claim_tagger(run: Run, language: Language, steps: int | None = None) -> pd.DataFrame:
    """Train a claim tagger. For `language` "ja" it is multilingual, like its verifier, and also learns English."""

    def load_examples(split: str, count: int) -> Iterable[TaggedSentence]:
        document_claims = read_document_claims(split).query("not translated")
        ragtruth = run.load_dataset("ragtruth", split)
        english_texts = list(ragtruth.summary)
        for corpus_name in ("ragtruth-answers", "summedits", "defacto"):
            english_texts.extend(run.load_dataset(corpus_name, split).summary)
        english_texts.extend(ragtruth.article)
        english_texts.extend(document_claims.query("language == 'en'").true)
        texts_by_language: dict[Language, list[str]] = {"en": english_texts}
        if language == "ja":
            wikinews = run.load_dataset("wikinews-ja", split, max_rows=_MAX_TAGGER_WIKINEWS_ARTICLES)
            texts_by_language["ja"] = [
                *wikinews.article,
                *wikinews.headline,
                *run.load_dataset("jhars", split).summary,
                *document_claims.query("language == 'ja'").true,
            ]
        seed = run.seed if split == "train" else run.seed + 1
        return build_tagger_examples(texts_by_language, count, seed)

    return train_profile_model(run, get_tagger_name(language, language), load_examples, steps)


def _load_synthetic_claims(run: Run, split: str, count: int, seed: int) -> pd.DataFrame:
    corpora = [run.load_dataset(corpus_name, split) for corpus_name in ("wikinews-ja", "jaquad", "janli")]
    return run.compute_cached(f"planted claims, {split}, seed {seed}", build_synthetic_claims, *corpora, count, seed)


def _convert_to_claims(frame: pd.DataFrame) -> list[LabeledClaim]:
    claims = []
    for row in frame.itertuples(index=False):
        error_spans = [list(map(int, span)) for span in row.error_spans]  # Parquet returns NumPy arrays
        claims.append(LabeledClaim(row.evidence, row.text, row.supported, error_spans))
    return claims


def _make_verifier_loaders(run: Run, language: Language) -> dict[str, ExampleLoader]:
    """Return each training phase's examples, by the name of its training spec.

    The phases are synthetic errors (Japanese only), the labeled corpora, and equal shares of those and of
    model-written documents.
    """

    def load_synthetic_examples(split: str, count: int) -> list[LabeledClaim]:
        return _convert_to_claims(_load_synthetic_claims(run, split, count, run.seed))

    def load_labeled_examples(split: str, count: int) -> list[LabeledClaim]:
        corpora = {name: run.load_dataset(name, split) for name in TRAINING_CORPUS_NAMES}
        synthetic_claims = None
        if language == "ja":
            synthetic_claims = _load_synthetic_claims(run, split, count // 2 + 1, run.seed + 1)
        stage_name = f"{language} verifier's {count} {split} claims"
        frame = run.compute_cached(
            stage_name, build_verifier_examples, language, corpora, synthetic_claims, count, run.seed
        )
        return _convert_to_claims(frame)

    def load_document_mixture(split: str, count: int) -> list[LabeledClaim]:
        half_count = count // 2 + 1
        document_claims = read_document_claims(split).sample(frac=1, random_state=run.seed).head(count)
        frame = run.compute_cached(f"{language} documents, {split}", build_document_examples, language, document_claims)
        document_examples = _convert_to_claims(frame.sample(frac=1, random_state=run.seed))
        return list(islice(cycle(document_examples), half_count)) + load_labeled_examples(split, half_count)

    if language == "en":
        return {"labelled-english-verifier": load_labeled_examples, "english-verifier": load_document_mixture}
    return {
        "planted-verifier": load_synthetic_examples,
        "labelled-verifier": load_labeled_examples,
        "verifier": load_document_mixture,
    }


def train_verifier(run: Run, language: Language, steps: int | None = None) -> pd.DataFrame:
    """Train the verifier for `language`, and return the loss curve of its final phase."""
    phases: dict[str, TrainingPhase] = {
        name: partial(train_profile_model, run, name, load_examples, steps)
        for name, load_examples in _make_verifier_loaders(run, language).items()
    }
    _, final_phase = phases.popitem()
    if run.is_demo or run.weights == "shipped":
        return final_phase()
    return train_in_phases(run, phases, final_phase)


def train_checker_models(run: Run, steps: int | None = None) -> pd.DataFrame:
    """Train the verifiers and claim taggers. Return the verifiers' loss curves, or no rows if a corpus is missing."""
    if not can_train_checker(run):
        return pd.DataFrame()
    loss_curves = [train_verifier(run, language, steps) for language in _LANGUAGES]
    for language in _LANGUAGES:
        train_claim_tagger(run, language, steps)
    return pd.concat(loss_curves)


def _build_shared_calibration_sets(run: Run, language: Language, max_rows: int | None) -> dict[str, pd.DataFrame]:
    document_count = (max_rows or _DEFAULT_SYNTHETIC_SET_SIZE) // 3 + 1
    generators = {
        "talks_and_tables": generate_dialogue_and_table_summaries,
        "comparisons": generate_comparison_summaries,
    }
    calibration_sets = {}
    for set_name, generate_summaries in generators.items():
        summaries = generate_summaries(language, document_count, run.seed + 1)
        calibration_sets[set_name] = pd.DataFrame(summaries, columns=SUMMARY_COLUMNS).iloc[:max_rows]
    document_claims = read_document_claims("validation").query("language == @language and not translated")
    calibration_sets["documents"] = make_single_error_summaries(document_claims).iloc[:max_rows]
    return calibration_sets


def _build_japanese_calibration_sets(run: Run, max_rows: int | None) -> dict[str, pd.DataFrame]:
    count_per_kind = (max_rows or _DEFAULT_SYNTHETIC_SET_SIZE) // 12 + 1
    minimal_pairs = load_minimal_pairs(run, "validation", count_per_kind, "planting errors to tune on")
    jhars = run.load_dataset("jhars", "validation")
    # Each claim appears twice: against the article without its evidence, and against the whole article.
    evidence_pairs = []
    for summary in convert_to_summaries(jhars):
        for unsupported_claim in remove_evidence([summary], "ja"):
            evidence_pairs += [unsupported_claim, unsupported_claim._replace(article=summary.article, faithful=True)]
    return {
        "real": jhars,
        "evidence withheld": pd.DataFrame(evidence_pairs, columns=SUMMARY_COLUMNS).iloc[:max_rows],
        "planted": minimal_pairs,
    }


def _make_article_key(article: str) -> str:
    """Return the article's last letters, which identify it in corpora that tokenize it differently."""
    return "".join(filter(str.isalpha, article.lower()))[-_ARTICLE_KEY_LENGTH:]


def _build_english_calibration_sets(run: Run, max_rows: int | None) -> dict[str, pd.DataFrame]:
    test_articles = pd.concat(run.load_dataset("qags", subset).article for subset in ("cnndm", "xsum"))
    frank = run.load_dataset("frank").query("dataset == 'cnndm'")
    if not run.is_demo:
        # A few of FRANK's articles are also in the test sets. In the embedded sample, all of them are.
        is_test_article = frank.article.map(_make_article_key).isin(test_articles.map(_make_article_key))
        frank = frank[~is_test_article]
    frank = frank.iloc[:max_rows]
    return {
        "FRANK": frank.assign(summary=frank.sentences.str.join(SENTENCE_SEPARATOR), faithful=frank.human == 1),
        "real": _load_ragtruth_validation(run, max_rows),
        "answers": run.load_dataset("ragtruth-answers", "validation", max_rows=max_rows),
        "edits": run.load_dataset("summedits", "validation", max_rows=max_rows),
    }


def build_calibration_sets(run: Run, language: Language) -> dict[str, pd.DataFrame]:
    """Return validation summaries with `article`, `summary` and `faithful`, by "SET, LANGUAGE"."""
    max_rows = run.get_sample_size("tuning summaries")
    calibration_sets = _build_shared_calibration_sets(run, language, max_rows)
    if language == "ja":
        calibration_sets |= _build_japanese_calibration_sets(run, max_rows)
    else:
        calibration_sets |= _build_english_calibration_sets(run, max_rows)
    return {f"{set_name}, {language}": texts for set_name, texts in calibration_sets.items() if len(texts)}


def _load_ragtruth_validation(run: Run, max_rows: int | None) -> pd.DataFrame:
    """Return RAGTruth's validation summaries, which cover few articles, and more from `ragtruth-train` if it exists."""
    summaries = run.load_dataset("ragtruth", "validation", max_rows=max_rows)
    if run.is_demo or not run.data_directory or not run.has_corpus("ragtruth-train"):
        return summaries
    held_out_rows = read_summaries(run.data_directory, "ragtruth-summaries", "validation")
    held_out = pd.DataFrame(held_out_rows, columns=SUMMARY_COLUMNS).sample(frac=1, random_state=run.seed)
    return pd.concat([summaries, held_out.groupby("article").head(_HELD_OUT_SUMMARIES_PER_ARTICLE)], ignore_index=True)


def _compute_set_features(run: Run, set_name: str, texts: pd.DataFrame, language: Language) -> pd.DataFrame:
    claims = score_claims(run, set_name, texts, language)
    return claims.assign(set=set_name, faithful=texts.faithful.to_numpy()[claims.summary])


def fit_cross_lingual_calibration(run: Run) -> CalibrationWeights:
    """Fit the multilingual verifier's weights on single claims about documents in the other language."""
    document_claims = read_document_claims("validation").query("translated")
    frames = []
    for language, claims in document_claims.groupby("language"):
        texts = make_single_claim_summaries(claims).iloc[: run.get_sample_size("tuning summaries")]
        frames.append(_compute_set_features(run, f"translated, {language}", texts, language))
    return fit_calibration(pd.concat(frames), CROSS_LINGUAL_FEATURE_NAMES, {})


def _calibrate_verifier(run: Run, language: Language) -> Mapping[str, CalibrationWeights]:
    """Fit the verifier's weights, and store them with it if this run trained it."""
    calibration_sets = build_calibration_sets(run, language)
    frames = [_compute_set_features(run, name, texts, language) for name, texts in calibration_sets.items()]
    calibration: dict[str, CalibrationWeights] = {
        "same language": fit_calibration(pd.concat(frames), FEATURE_NAMES, MAX_FALSE_POSITIVE_RATES[language])
    }
    if language == "ja":
        calibration["translated"] = fit_cross_lingual_calibration(run)
    verifier_directory = run.resolve_model(get_verifier_name(language, language))
    if verifier_directory.parent != BUNDLED_MODELS_DIRECTORY:
        write_metadata(verifier_directory, read_metadata(verifier_directory) | {"calibration": calibration})
    return calibration


def calibrate_verifiers(run: Run) -> pd.DataFrame:
    """Calibrate both verifiers if the run trains them. Return each `weight` as it is in use and as fitted here."""
    verifier_names = {language: get_verifier_name(language, language) for language in _LANGUAGES}
    fitted_weights = {}
    if can_train_checker(run) and run.weights == "trained":
        for language, name in verifier_names.items():
            fitted_weights[f"{name}, fitted here"] = _calibrate_verifier(run, language)["same language"]
    weights_in_use = {
        f"{name}, in use": load_calibration_weights(run.resolve_model(name)) for name in verifier_names.values()
    }
    return pd.DataFrame(weights_in_use | fitted_weights).reset_index(names="weight")
