"""Train the summarization models and the reader into a run's output directory.

A loss curve is a frame of step, loss, validation_loss, seconds and part (the model's name).
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from suiko.data.corpora import Corpora, select_squad_split
from suiko.models.artifacts import BUNDLED_MODELS_DIRECTORY, Metadata, read_metadata, write_artifact
from suiko.models.trainable import ModelConfig
from suiko.qags.reader import QAExample
from suiko.rewriting.alignment import Pairing
from suiko.rewriting.config import KEEP_HEAVY_CLASS_WEIGHTS
from suiko.rewriting.examples import RewriteExample, generate_examples
from suiko.rewriting.matchsum import RankingExample
from suiko.study import paper_results
from suiko.study.profiles import PROFILES
from suiko.study.run import Run
from suiko.summarization.salience import TAGGER_MODEL_NAMES
from suiko.summarization.salience_tagger import SalienceExample
from suiko.text.language import Language
from suiko.training import parser as parser_training
from suiko.training.cached_training import train_cached_model, train_unless_cached
from suiko.training.configs import DEMO_TRAINING_CONFIG, FINAL_PHASE_STEPS, PARSER_TRAINING_CONFIG
from suiko.training.examples.japanese import build_paraphrased_qa_examples, build_qa_examples
from suiko.training.examples.summarization import build_ranking_examples, build_wikinews_salience_examples
from suiko.training.loop import TrainingConfig
from suiko.training.salience_examples import build_salience_examples

_MAX_PARSER_EVAL_ARTICLES = 60
_MAX_PARSER_UNCASED_ARTICLES = 6000
_MIN_STEPS_PER_EVALUATION = 50

type ExampleLoader = Callable[[str, int], Iterable[Any]]
"""Maps a split's name and a count to about that many examples."""
type TrainingPhase = Callable[..., pd.DataFrame]
"""`train_profile_model` with every argument bound but `model_directory` and `initial_directory`."""


def train_profile_model(
    run: Run,
    model_name: str,
    load_examples: ExampleLoader,
    steps: int | None = None,
    base_model: str | None = None,
    *,
    model_directory: Path | None = None,
    initial_directory: Path | None = None,
    seed: int | None = None,
    config_overrides: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Train a model as the run's profile specifies, unless it is cached, and return its loss curve.

    Training continues from `initial_directory` if that is set. The demo continues from the bundled model, unless
    `base_model` or `config_overrides` is set. With `weights` "shipped", the bundled model's curve is returned.
    """
    if run.weights == "shipped":
        return _record_loss_curve(run, model_name, read_metadata(run.resolve_model(model_name)), model_directory)
    spec = PROFILES[run.profile].training_specs[model_name]
    training_config = _resize_schedule(spec.training_config, steps) if steps else spec.training_config
    training_config = replace(training_config, seed=run.seed if seed is None else seed)

    source: Path | ModelConfig = spec.model_config
    if initial_directory:
        source = initial_directory
    elif base_model:
        source = replace(spec.model_config, base_model_name_or_path=base_model)
    elif run.is_demo and not config_overrides:
        source = BUNDLED_MODELS_DIRECTORY / model_name

    train_examples = list(load_examples("train", training_config.max_steps * training_config.batch_size))
    eval_examples = list(load_examples("validation", run.get_sample_size("validation examples") or 1))
    metadata = train_cached_model(
        spec.model_class,
        source,
        training_config,
        train_examples,
        eval_examples,
        model_directory or run.output_directory / "models" / model_name,
        **config_overrides or {},
    )
    return _record_loss_curve(run, model_name, metadata, model_directory)


def _resize_schedule(training_config: TrainingConfig, max_steps: int) -> TrainingConfig:
    """Set `max_steps`, warm up for at most a quarter of them, and evaluate less often if they are few."""
    return replace(
        training_config,
        max_steps=max_steps,
        warmup_steps=min(training_config.warmup_steps, max(max_steps // 4, 1)),
        evaluation_count=min(training_config.evaluation_count, max(max_steps // _MIN_STEPS_PER_EVALUATION, 1)),
    )


def _record_loss_curve(
    run: Run, model_name: str, metadata: Metadata, model_directory: Path | None = None
) -> pd.DataFrame:
    loss_curve = pd.DataFrame(metadata["history"]).assign(part=model_name)
    stage_name = f"training the {model_name}"
    if model_directory:
        stage_name += f" in {model_directory.parent.name}"
    run.record_duration(stage_name, loss_curve.seconds.sum())
    return loss_curve


def train_in_phases(run: Run, earlier_phases: Mapping[str, TrainingPhase], final_phase: TrainingPhase) -> pd.DataFrame:
    """Train each phase from the previous one's weights, stored in rounds/NAME. Return the final phase's loss curve."""
    previous_directory = None
    for phase_name, train_phase in earlier_phases.items():
        phase_directory = run.output_directory / "rounds" / phase_name
        train_phase(model_directory=phase_directory, initial_directory=previous_directory)
        previous_directory = phase_directory
    return final_phase(initial_directory=previous_directory)


def _uses_multiphase_training(run: Run) -> bool:
    return run.profile == "cpu" and run.weights == "trained"


def resolve_pair_threshold(run: Run, threshold: float | None) -> float:
    """Return `threshold`, or the profile's if it is None."""
    return PROFILES[run.profile].pair_threshold if threshold is None else threshold


def train_rewriter(
    run: Run,
    model_name: str,
    threshold: float | None,
    steps: int | None = None,
    base_model: str | None = None,
    *,
    datasets_by_split: Mapping[str, pd.DataFrame] | None = None,
    config_overrides: Mapping[str, Any] | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Train "rewriter" or "baseline" on the pairs within `threshold`, or on all ROUGE-L pairs if it is None.

    `datasets_by_split` replaces the run's corpus. The other arguments are those of `train_profile_model`.
    """
    run.require_english()
    pairing: Pairing = "rouge-l" if threshold is None else "distance"
    do_lower_case = (config_overrides or {}).get("do_lower_case", True)

    def load_examples(split: str, count: int) -> list[RewriteExample]:
        dataset = datasets_by_split[split] if datasets_by_split else run.load_dataset("cnndm", split)
        pairs = generate_examples(dataset.article, dataset.highlights, threshold, pairing, do_lower_case=do_lower_case)
        return [example for example, _ in islice(pairs, count)]

    return train_profile_model(
        run, model_name, load_examples, steps, base_model, config_overrides=config_overrides, **options
    )


def train_final_rewriter(
    run: Run, model_name: str, threshold: float, steps: int | None, base_model: str | None
) -> pd.DataFrame:
    """Train the "rewriter" or "baseline" that the other notebooks evaluate.

    A small model first learns from distant pairs, which hold more edits. Close pairs then teach it to edit less.
    """
    if not _uses_multiphase_training(run):
        return train_rewriter(run, model_name, threshold, steps, base_model)
    first_phase = partial(train_rewriter, run, model_name, paper_results.PAIR_THRESHOLD, steps, base_model)
    final_steps = steps or FINAL_PHASE_STEPS[model_name]
    overrides = {"class_weights": KEEP_HEAVY_CLASS_WEIGHTS} if model_name == "rewriter" else None
    final_phase = partial(train_rewriter, run, model_name, threshold, final_steps, config_overrides=overrides)
    return train_in_phases(run, {model_name: first_phase}, final_phase)


def train_comparison_rewriter(
    run: Run, model_name: str, threshold: float | None, steps: int, seed: int, variant_name: str = "", **options: Any
) -> Path:
    """Run `train_rewriter` for a sweep or an ablation, and return the model's directory.

    The directory is named after the arguments, so notebooks share a model. `variant_name` must identify `options`.
    """
    pairs_label = "rouge-l" if threshold is None else threshold
    run_name = f"{pairs_label} {steps} steps seed {seed} {variant_name}".strip().replace(" ", "-")
    model_directory = run.output_directory / "short-runs" / run_name / model_name
    train_rewriter(run, model_name, threshold, steps, model_directory=model_directory, seed=seed, **options)
    return model_directory


def train_salience_tagger(run: Run, language: Language, steps: int | None = None) -> pd.DataFrame:
    """Train on the run's corpus if it is in `language`, and otherwise on Japanese Wikinews."""

    def load_examples(split: str, count: int) -> Iterable[SalienceExample]:
        if language != run.language:
            return build_wikinews_salience_examples(run.load_dataset("wikinews-ja", split), run.seed)[:count]
        dataset = run.load_dataset("cnndm", split)
        if split == "train" and run.has_corpus("cased-train"):
            dataset = pd.concat([dataset, run.load_dataset("cased-train")]).drop_duplicates("id")
        return islice(build_salience_examples(dataset.article, dataset.highlights, language), count)

    return train_profile_model(run, TAGGER_MODEL_NAMES[language], load_examples, steps)


def train_matchsum(run: Run, steps: int | None = None) -> pd.DataFrame:
    """Train MatchSum to rank the salience tagger's candidate extracts."""

    def load_examples(split: str, count: int) -> list[RankingExample]:
        dataset = run.load_dataset("cnndm", split, max_rows=count)
        frame = run.compute_cached(
            f"MatchSum's {split} examples", build_ranking_examples, dataset, run.resolve_models("extractor"), run.seed
        )
        return [RankingExample(row.article, row.reference, list(row.candidates)) for row in frame.itertuples()]

    return train_profile_model(run, "matchsum", load_examples, steps)


def train_summarization_models(run: Run, threshold: float, steps: int | None, base_model: str | None) -> pd.DataFrame:
    """Train the corpus language's salience tagger and, for English, all other models. Return their loss curves."""
    loss_curves = [train_salience_tagger(run, run.language, steps)]
    if run.language == "en":
        for model_name in ("rewriter", "baseline"):
            loss_curves.append(train_final_rewriter(run, model_name, threshold, steps, base_model))
        loss_curves.append(train_matchsum(run, steps))
        if run.has_corpus("wikinews-ja"):
            loss_curves.append(train_salience_tagger(run, "ja", steps))
    return pd.concat(loss_curves, ignore_index=True)


def _distill_parser(run: Run, teacher: str, steps: int | None) -> Metadata:
    if run.has_corpus("cased-train"):
        articles = run.load_dataset("cased-train").article
    else:
        articles = run.load_dataset("cnndm", "train", max_rows=_MAX_PARSER_UNCASED_ARTICLES).article
    default_steps = DEMO_TRAINING_CONFIG.max_steps if run.is_demo else PARSER_TRAINING_CONFIG.max_steps
    training_config = replace(PARSER_TRAINING_CONFIG, max_steps=steps or default_steps, seed=run.seed)
    model_directory = run.output_directory / "models" / "parser"

    def train_and_save(fingerprint: str) -> None:
        eval_count = min(_MAX_PARSER_EVAL_ARTICLES, len(articles) // 4)
        eval_sentences = list(parser_training.annotate_sentences(articles[:eval_count], teacher))
        train_sentences = list(parser_training.annotate_sentences(articles[eval_count:], teacher))
        weights, training_metadata = parser_training.train_parser(train_sentences, eval_sentences, training_config)
        write_artifact(
            model_directory,
            weights,
            architecture="Parser",
            config={"base_model_name_or_path": Path(teacher).name},
            base_revision="local",
            fingerprint=fingerprint,
            training_config=asdict(training_config),
            **training_metadata,
        )

    teacher_metadata_path = Path(teacher, "meta.json")
    teacher_identity = teacher_metadata_path.read_text("utf-8") if teacher_metadata_path.exists() else teacher
    fingerprint_inputs = [parser_training.train_parser, articles, training_config, teacher_identity]
    metadata = train_unless_cached(model_directory, fingerprint_inputs, train_and_save)
    _record_loss_curve(run, "parser", metadata)
    return metadata


def train_parser(run: Run, teacher: str | None, steps: int | None = None) -> pd.DataFrame:
    """Distill the spaCy pipeline in the directory `teacher`, and return the agreement with it in percent, by `text`.

    Without `teacher`, nothing is trained, and the agreement is that of the parser in use.
    """
    if teacher and run.weights == "trained":
        metadata = _distill_parser(run, teacher, steps)
    else:
        metadata = read_metadata(run.resolve_model("parser"))
    agreement = 100 * pd.DataFrame(metadata["agreement"]).T
    return agreement.reset_index(names="text")


def train_reader(
    run: Run, qa_data: str | None, steps: int | None = None, base_model: str | None = None
) -> pd.DataFrame:
    """Train the Japanese reader on JaQuAD, or on the SQuAD-format file or directory `qa_data`.

    With Wikinews, the `cpu` profile adds a final phase on paraphrased questions.
    """
    use_full_context = run.profile == "paper"
    use_wikinews = run.has_corpus("wikinews-ja") and not use_full_context

    def build_examples(
        label: str, build_frame: Callable[..., pd.DataFrame], split: str, *options: Any
    ) -> list[QAExample]:
        if qa_data:
            squad = select_squad_split(Corpora(None, run.seed).load_squad(Path(qa_data)), split)
        else:
            squad = run.load_dataset("jaquad", split)
        wikinews = run.load_dataset("wikinews-ja", split) if use_wikinews else None
        frame = run.compute_cached(f"{label}, {split}", build_frame, squad, wikinews, *options, run.seed)
        return [QAExample(*row) for row in frame.itertuples(index=False)]

    def load_examples(split: str, count: int) -> list[QAExample]:
        return build_examples("reader examples", build_qa_examples, split, count, use_full_context)

    def load_paraphrased_examples(split: str, count: int) -> list[QAExample]:
        return build_examples("reworded examples", build_paraphrased_qa_examples, split, count)

    first_phase = partial(train_profile_model, run, "reader", load_examples, steps, base_model)
    if not use_wikinews or not _uses_multiphase_training(run):
        return first_phase()
    final_steps = steps or FINAL_PHASE_STEPS["reader"]
    final_phase = partial(train_profile_model, run, "reader", load_paraphrased_examples, final_steps)
    return train_in_phases(run, {"reader": first_phase}, final_phase)
