"""Generate dialogues and tables, with claims that name the wrong speaker or row, or report a proposal as decided."""

from collections.abc import Iterator, Sequence
from itertools import product
from random import Random

from suiko.data.labeled_summaries import LabeledSummary
from suiko.text.language import Language
from suiko.training.synthetic.layout_templates import DIALOGUE_TEMPLATES, TABLE_TEMPLATES

_NUMBER_RANGE = range(2, 400)
_ROW_COUNT = 3
_COLUMN_COUNT = 2
_WRONG_SPEAKER_PROBABILITY = 0.6
_UNDECIDED_CLAIM_PROBABILITY = 0.4
_MARKDOWN_TABLE_PROBABILITY = 0.7
_WRONG_ROW_PROBABILITY = 0.85


def generate_dialogue_and_table_summaries(language: Language, count: int, seed: int) -> list[LabeledSummary]:
    """Return at least `count` one-sentence summaries of dialogues and tables."""
    random = Random(seed)
    summaries: list[LabeledSummary] = []
    while len(summaries) < count:
        generate_summaries = random.choice((_generate_dialogue_summaries, _generate_table_summaries))
        summaries += generate_summaries(language, random)
    return summaries


def generate_comparison_summaries(language: Language, count: int, seed: int) -> list[LabeledSummary]:
    """Return at least `count` summaries, of which half reverse a comparison or omit a minus sign.

    Only the numeric values show these errors.
    """
    random = Random(seed)
    summaries: list[LabeledSummary] = []
    while len(summaries) < count:
        summaries += _generate_comparison_pair(language, random)
    return summaries


def _mark_error(article: str, claim: str, error: str) -> LabeledSummary:
    """Return an unfaithful summary whose error span is the first occurrence of `error` in `claim`."""
    start = claim.find(error)
    return LabeledSummary(article, claim, faithful=False, error_spans=[(start, start + len(error))])


def _generate_dialogue_summaries(language: Language, random: Random) -> Iterator[LabeledSummary]:
    templates = DIALOGUE_TEMPLATES[language]
    name, other_name = random.sample(templates.names, 2)
    task, other_task, undecided_task = random.sample(templates.tasks, 3)

    def fill_template(choices: Sequence[str], task: str, speaker: str = name, listener: str = other_name) -> str:
        return random.choice(choices).format(speaker=speaker, listener=listener, task=task)

    turns = [
        fill_template(templates.commitment_turns, task),
        fill_template(templates.commitment_turns, other_task, speaker=other_name, listener=name),
        fill_template(templates.undecided_turns, undecided_task),
    ]
    article = "\n".join(random.sample(turns, len(turns)))
    yield LabeledSummary(article, fill_template(templates.commitment_claims, task), faithful=True)
    if random.random() < _WRONG_SPEAKER_PROBABILITY:
        yield _mark_error(article, fill_template(templates.commitment_claims, other_task), name)
        return
    yield LabeledSummary(article, fill_template(templates.decision_claims, undecided_task), faithful=False)
    undecided_claim = fill_template(templates.undecided_claims, undecided_task)
    if random.random() < _UNDECIDED_CLAIM_PROBABILITY:
        yield LabeledSummary(article, undecided_claim, faithful=True)


def _generate_table_summaries(language: Language, random: Random) -> Iterator[LabeledSummary]:
    templates = TABLE_TEMPLATES[language]
    rows = random.sample(templates.row_names, _ROW_COUNT)
    columns = random.sample(list(templates.value_formats), _COLUMN_COUNT)
    numbers = random.sample(_NUMBER_RANGE, _ROW_COUNT * _COLUMN_COUNT)
    cells = {
        (row, column): templates.value_formats[column].format(number)
        for (row, column), number in zip(product(rows, columns), numbers, strict=True)
    }
    source_template = random.choice(templates.cell_claims)
    if random.random() < _MARKDOWN_TABLE_PROBABILITY:
        article = _format_markdown_table(rows, columns, cells)
    else:
        sentences = [source_template.format(row=row, column=column, value=cells[row, column]) for row, column in cells]
        article = " ".join(sentences)

    row, other_row = random.sample(rows, 2)
    column = random.choice(columns)
    template = random.choice(templates.cell_claims)
    yield LabeledSummary(article, template.format(row=row, column=column, value=cells[row, column]), faithful=True)
    error_template = template if random.random() < _WRONG_ROW_PROBABILITY else templates.whole_column_claim
    other_value = cells[other_row, column]
    yield _mark_error(article, error_template.format(row=row, column=column, value=other_value), other_value)


def _format_markdown_table(rows: list[str], columns: list[str], cells: dict[tuple[str, str], str]) -> str:
    table = [["", *columns]]
    for row in rows:
        table.append([row, *(cells[row, column] for column in columns)])
    return "\n".join(f"| {' | '.join(line)} |" for line in table)


def _generate_comparison_pair(language: Language, random: Random) -> Iterator[LabeledSummary]:
    templates = TABLE_TEMPLATES[language]
    high_row, low_row = random.sample(templates.row_names, 2)
    column, value_format = random.choice(list(templates.value_formats.items()))
    cell_template = random.choice(templates.cell_claims)
    comparison_template = random.choice(templates.comparison_claims)
    low_number, high_number = sorted(random.sample(_NUMBER_RANGE, 2))
    high_sentence = cell_template.format(row=high_row, column=column, value=value_format.format(high_number))
    low_sentence = cell_template.format(row=low_row, column=column, value=value_format.format(low_number))
    article = " ".join(random.sample([high_sentence, low_sentence], 2))

    comparison = comparison_template.format(row=high_row, other_row=low_row, column=column)
    yield LabeledSummary(article, comparison, faithful=True)
    if value_format.endswith("%"):
        negated_article = article.replace(f"{high_number}%", f"-{high_number}%")
        yield LabeledSummary(negated_article, high_sentence, faithful=False)
    else:
        reversed_comparison = comparison_template.format(row=low_row, other_row=high_row, column=column)
        yield LabeledSummary(article, reversed_comparison, faithful=False)
