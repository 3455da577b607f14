"""Write a model card for each trained model, from its metadata and the run's tables."""

from pathlib import Path
from typing import NamedTuple

from suiko.io.atomic import write_text
from suiko.models.artifacts import Metadata, has_artifact, read_metadata


class _CardTemplate(NamedTuple):
    purpose: str
    training_data: str
    notebook_arguments: str
    table_names: list[str]


_CNNDM = "CNN/DailyMail. The data set is under Apache-2.0; the articles remain their publishers'."
_JAQUAD = "JaQuAD (Skelter Labs, CC BY-SA 3.0)"
_WIKINEWS = "Japanese Wikinews (its contributors, CC BY 2.5)"
_LABELED_CORPORA = (
    "RAGTruth (Niu et al., MIT), SummEdits (Laban et al., Apache-2.0) and DeFacto (Liu et al., MIT), each labelled by "
    "its own annotators; rule-based synthetic errors; and model-written patterns and documents"
)
_SHARE_ALIKE = "Share these weights under CC BY-SA 4.0."
_PAIR_DATA = f"{_CNNDM} In the `cpu` profile, pairs up to a distance of 0.95 come first, and closer ones last."
_TAGGER_PURPOSE = "Separates a summary's claims from text that asserts nothing about the source"
_TAGGER_DATA = (
    "A model-written grammar around sentences of the model-written documents, RAGTruth (Niu et al., MIT), SummEdits "
    "(Laban et al., Apache-2.0), DeFacto (Liu et al., MIT)"
)
_TEMPLATES = {
    "rewriter": _CardTemplate("The programmer-interpreter, behind `--rewriter edits`.", _PAIR_DATA, "02", ["table_5"]),
    "baseline": _CardTemplate("The programmer alone, behind `--rewriter seq2seq`.", _PAIR_DATA, "02", ["table_5"]),
    "matchsum": _CardTemplate(
        "MatchSum's encoder, behind `--extractor matchsum`.", _CNNDM, "02", ["table_2", "matchsum"]
    ),
    "extractor": _CardTemplate("The English salience tagger.", _CNNDM, "02", ["our_systems"]),
    "japanese-extractor": _CardTemplate("The Japanese salience tagger.", f"{_WIKINEWS}.", "02", ["japanese"]),
    "parser": _CardTemplate(
        "English parts of speech, dependencies and entities, for cased and lower-cased text.",
        f"{_CNNDM} Model-labelled by its teacher (Explosion, MIT), of which no weight is kept.",
        "02 -p teacher DIRECTORY",
        ["parser"],
    ),
    "reader": _CardTemplate(
        "Finds the answer to a Japanese question, or says that there is none.",
        f"{_JAQUAD}, and suiko's own questions about {_WIKINEWS}. In the `cpu` profile, the last training "
        f"phase's are about a headline or a lead, and the rest of its article answers them. {_SHARE_ALIKE}",
        "04",
        ["reader"],
    ),
    "verifier": _CardTemplate(
        "Says whether evidence supports a claim, and marks the wrong words: in Japanese, and across the two languages.",
        f"First rule-based synthetic errors and paraphrases from {_WIKINEWS}, statements made from {_JAQUAD}, and "
        "JaNLI (Yanaka and Mineshima, CC BY-SA 4.0). Then, in two more training phases, those with JHARS (Tohoku NLP, "
        f"Apache-2.0), {_LABELED_CORPORA}. {_SHARE_ALIKE}",
        "05",
        ["checker", "janli"],
    ),
    "claim-tagger": _CardTemplate(
        f"{_TAGGER_PURPOSE}: in Japanese, and across the two languages.",
        f"{_TAGGER_DATA}, {_WIKINEWS} and JHARS (Tohoku NLP, Apache-2.0).",
        "05",
        [],
    ),
    "english-claim-tagger": _CardTemplate(f"{_TAGGER_PURPOSE}, in English.", f"{_TAGGER_DATA}.", "05", []),
    "english-verifier": _CardTemplate(
        "Says whether English evidence supports a claim, and marks the wrong words.",
        f"In two training phases, CG2C (Lei et al., MIT; model-labelled), {_LABELED_CORPORA}. The bundled model has a "
        "third, from `python -m suiko.training.context_phase`, on CNN/DailyMail sentences in synthetic contexts.",
        "05",
        ["checker"],
    ),
}


def write_model_cards(
    output_directory: Path, profile: str, evaluated_weights: set[str], models_directory: Path | None = None
) -> None:
    """Write a README.md into each artifact in `models_directory`, by default `output_directory`/models.

    `evaluated_weights` names the weights files that the run's tables were measured with.
    """
    models_directory = models_directory or output_directory / "models"
    for name, template in _TEMPLATES.items():
        model_directory = models_directory / name
        if not has_artifact(model_directory):
            continue
        metadata = read_metadata(model_directory)
        score_tables = []
        if metadata["weights"] in evaluated_weights:
            score_tables = _read_tables(output_directory, template.table_names)
        lines = [
            f"# suiko {name}\n\n{template.purpose}\n",
            _format_base_model(metadata),
            f"- **Data,** unless the run was given other corpora: {template.training_data}",
            _format_training(metadata),
            f"- **Command:** `suiko study {template.notebook_arguments} --profile {profile} --data DIR`",
            "\n## Scores\n",
            *(score_tables or ["Not measured in this run.\n"]),
        ]
        write_text(model_directory / "README.md", "\n".join(lines))


def _read_tables(output_directory: Path, table_names: list[str]) -> list[str]:
    paths = [output_directory / "tables" / f"{name}.md" for name in table_names]
    return [path.read_text("utf-8") for path in paths if path.exists()]


def _format_base_model(metadata: Metadata) -> str:
    base_model_name = metadata["config"]["base_model_name_or_path"]
    if not base_model_name:
        return "- **Base model:** none."
    return f"- **Base model:** `{base_model_name}` at `{metadata['base_revision'][:12]}`."


def _format_training(metadata: Metadata) -> str:
    heading = "Last training phase" if metadata.get("is_continued") else "Training"
    config = metadata["training_config"]
    line = (
        f"- **{heading}:** {metadata['example_count']:,} examples, {config['max_steps']:,} steps of "
        f"{config['batch_size']}, learning rate {config['learning_rate']:g}, seed {config['seed']}."
    )
    validation_loss = metadata["history"][-1].get("validation_loss")
    if validation_loss:
        line += f" Final validation loss {validation_loss:.3f}."
    return line
