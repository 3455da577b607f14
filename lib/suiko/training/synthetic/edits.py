"""Generate pairs that differ in one symbol, value, clause, cause or modal verb."""

import re

from suiko.text.english import FUNCTION_WORDS
from suiko.training.synthetic.casing import capitalize_first_letter
from suiko.training.synthetic.sampler import (
    MIN_PASSAGE_LENGTH,
    ContrastivePair,
    Sampler,
    make_supported_summary,
    make_unsupported_summary,
)

_INCLUSIVE_SYMBOLS = ("≤", "≦", "<=")
_CONTINUATIVE_FORMS = {"した": "し、", "する": "し、", "れた": "れ、", "ている": "ており、", "なった": "なり、"}
# A repeated entry is sampled more often. One sentence is held back as the replacement, and the others are clauses.
_CONJUNCTION_SENTENCE_COUNTS = (3, 3, 4)
_VERBALIZED_SYMBOL_PROBABILITY = 0.45
_TEMPLATE_CLAUSE_PROBABILITY = 0.5
_TENTATIVE_CLAIM_PROBABILITY = 0.35


def generate_copy_pair(sampler: Sampler) -> ContrastivePair | None:
    """Return an exact copy of a source sentence, and the copy with one value replaced."""
    sentences = sampler.sample_sentences(sampler.random.randint(1, MIN_PASSAGE_LENGTH))
    claim = sampler.random.choice(sentences)
    article = sampler.join_sentences(*sentences)
    substitution = sampler.sample_substitution(claim)
    if not substitution:
        return None
    unsupported = make_unsupported_summary(article, substitution.text, substitution.new_value, substitution.start)
    return ContrastivePair(make_supported_summary(article, claim), unsupported)


def generate_symbol_pair(sampler: Sampler) -> ContrastivePair:
    """Return claims that keep and reverse a symbol of the source, written as a symbol or in words."""
    random = sampler.random
    group = sampler.sample_template("symbols", "groups")
    symbols = random.choice(group["pairs"])
    polarity = random.randrange(2)
    opposite_polarity = 1 - polarity
    name, other_name = random.sample(sampler.templates["symbols"]["names"], 2)
    integer = random.randint(2, 95)
    decimal = random.randint(1, 999) / 100
    number = random.choice((integer, decimal))
    fields = {"name": name, "attribute": random.choice(group["attributes"]), "number": number}
    source = random.choice(group["sources"])
    lines = [source.format(**fields, symbol=symbols[polarity])]
    other_line = source.format(**fields | {"name": other_name}, symbol=random.choice(symbols))
    lines += sampler.drop_randomly([other_line, *sampler.sample_sentences(1)])
    random.shuffle(lines)
    article = "\n\n".join(lines)
    is_table = "|" in source
    if is_table or random.random() < _VERBALIZED_SYMBOL_PROBABILITY:
        wordings = group["inclusive_claims" if symbols[0] in _INCLUSIVE_SYMBOLS else "claims"]
        claims = [wording.format(**fields) for wording in random.choice(wordings)]
        unsupported = make_unsupported_summary(article, claims[opposite_polarity])
    else:
        claims = [source.format(**fields, symbol=symbol) for symbol in symbols]
        start = len(source.partition("{symbol}")[0].format(**fields))
        unsupported = make_unsupported_summary(article, claims[opposite_polarity], symbols[opposite_polarity], start)
    return ContrastivePair(make_supported_summary(article, claims[polarity]), unsupported)


def _make_clause(sentence: str) -> str:
    """Remove the full stop, and lower the case of an initial function word."""
    first_word = sentence.partition(" ")[0].lower()
    if first_word in FUNCTION_WORDS and first_word != "i":
        sentence = sentence[0].lower() + sentence[1:]
    return sentence.rstrip(".。")


def _append_connective(clause: str, sampler: Sampler) -> str:
    for ending, continuative in _CONTINUATIVE_FORMS.items():
        if clause.endswith(ending):
            return clause.removesuffix(ending) + continuative
    return clause + sampler.sample_template("conjunctions", "connectives")


def generate_conjunction_pair(sampler: Sampler) -> ContrastivePair:
    """Return a claim of two or three clauses, against a source that states all of them and one that lacks one."""
    random = sampler.random
    replacement, *sentences = sampler.sample_sentences(random.choice(_CONJUNCTION_SENTENCE_COUNTS))
    error_index = random.randrange(len(sentences))
    if random.random() < _TEMPLATE_CLAUSE_PROBABILITY:
        error_index = max(error_index, 1)
        template = sampler.sample_template("conjunctions", "clauses")
        sentences[error_index] = template.format(name=random.choice(sampler.names))
    clauses = [_make_clause(sentence) for sentence in sentences]
    segments = [_append_connective(clause, sampler) for clause in clauses[:-1]]
    segments.append(clauses[-1])
    full_stop = sentences[-1][-1]
    claim = capitalize_first_letter("".join(segments)) + full_stop
    start = len("".join(segments[:error_index]))
    error = segments[error_index][: len(clauses[error_index])]
    # Both sources have the same sentence count, so their length does not predict the label.
    incomplete_article = sampler.join_sentences(replacement, *sentences[:error_index], *sentences[error_index + 1 :])
    return ContrastivePair(
        make_supported_summary(sampler.join_sentences(*sentences), claim),
        make_unsupported_summary(incomplete_article, claim, error, start),
    )


def generate_cause_pair(sampler: Sampler) -> ContrastivePair:
    """Return a claim that gives a cause, against a source that gives that cause and one that does not."""
    random = sampler.random
    previous, sentence, following = sampler.sample_sentences(3)
    cause, other_cause = random.sample(sampler.templates["causes"]["causes"], 2)
    template = sampler.sample_template("causes", "claims")
    claim = capitalize_first_letter(template.format(clause=_make_clause(sentence), cause=cause))
    link = sampler.sample_template("causes", "linked")
    unlinked = sampler.sample_template("causes", "unlinked").format(cause=cause)
    substitute = random.choice((following, following, unlinked, link.format(cause=other_cause)))
    before = sampler.drop_randomly([previous])
    cause_template = max(template.rstrip(".。").split("{clause}"), key=len)
    error = cause_template.format(cause=cause).strip(" ,、")
    return ContrastivePair(
        make_supported_summary(sampler.join_sentences(*before, sentence, link.format(cause=cause)), claim),
        make_unsupported_summary(sampler.join_sentences(*before, sentence, substitute), claim, error),
    )


def generate_modality_pair(sampler: Sampler) -> ContrastivePair:
    """Return a definite claim, against a definite source and one that states a possibility or a proposal."""
    random = sampler.random
    actions = random.choice((sampler.actions, sampler.templates["modality"]["actions"]))
    fields = {"actor": sampler.sample_template("modality", "actors"), "action": random.choice(actions)}
    context = sampler.drop_randomly(sampler.sample_sentences(2))

    def format_sentence(key: str) -> str:
        return sampler.sample_template("modality", key).format(**fields)

    tentative_article = sampler.join_sentences(*context[:1], format_sentence("tentative"), *context[1:])
    definite_article = sampler.join_sentences(*context[:1], format_sentence("definite"), *context[1:])
    claim = format_sentence("definite_claims")
    supported = make_supported_summary(definite_article, claim)
    if random.random() < _TENTATIVE_CLAIM_PROBABILITY:
        supported = make_supported_summary(tentative_article, format_sentence("tentative_claims"))
    # The longest text outside the fields is the wording that makes the claim definite.
    template_pieces = re.split("|".join(map(re.escape, fields.values())), claim)
    error = max(template_pieces, key=len).strip(" 。")
    return ContrastivePair(supported, make_unsupported_summary(tentative_article, claim, error))
