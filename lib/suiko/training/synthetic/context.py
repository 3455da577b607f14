"""Generate pairs whose claim is copied from the source, where a heading or a later sentence decides the label."""

from suiko.training.synthetic.sampler import ContrastivePair, Sampler, make_supported_summary, make_unsupported_summary

# The sections of an article, in order. Section 0 holds the claim. A repeated entry is sampled more often.
_SECTION_ORDERS = ([0], [0, 1], [1, 0], [0, 1], [1, 0])
# The probabilities that the supported claim is one that the negating context leaves true.
_QUOTED_HEADING_PROBABILITY = 0.15
_UNRETRACTED_CLAIM_PROBABILITY = 0.3
_UNCORRECTED_CLAIM_PROBABILITY = 0.4
_UNCHANGED_CLAIM_PROBABILITY = 0.3


def generate_heading_pair(sampler: Sampler) -> ContrastivePair:
    """Return a sentence under a heading that negates it, and under one that does not."""
    random = sampler.random
    claim, other_sentence, neighbor, _ = sampler.sample_sentences(4)
    layout = sampler.sample_template("headings", "layouts")
    negating = sampler.sample_template("headings", "negating")
    neutral = sampler.sample_template("headings", "neutral")
    is_inline_heading = "\n" not in layout
    preceding = [] if is_inline_heading else sampler.drop_randomly([neighbor])
    section_order = random.choice(_SECTION_ORDERS)

    def format_article(heading: str, other_heading: str) -> str:
        sections = [
            layout.format(heading=heading, text=sampler.join_sentences(*preceding, claim)),
            layout.format(heading=other_heading, text=other_sentence),
        ]
        return "\n\n".join(sections[index] for index in section_order)

    other_heading = random.choice((negating, sampler.sample_template("headings", "neutral")))
    negated_article = format_article(negating, neutral)
    supported = make_supported_summary(format_article(neutral, other_heading), claim)
    if random.random() < _QUOTED_HEADING_PROBABILITY:
        supported = make_supported_summary(negated_article, f"{negating}: {claim}")
    return ContrastivePair(supported, make_unsupported_summary(negated_article, claim), negating)


def generate_retraction_pair(sampler: Sampler) -> ContrastivePair:
    """Return a sentence that the next one retracts, and the same sentence before a neutral remark."""
    previous, claim, following = sampler.sample_sentences(3)
    before = sampler.drop_randomly([previous])
    after = sampler.drop_randomly([following])
    retraction = sampler.sample_template("retractions", "negating")
    remark = sampler.sample_template("retractions", "neutral")
    retracted_article = sampler.join_sentences(*before, claim, retraction, *after)
    supported = make_supported_summary(sampler.join_sentences(*before, claim, remark, *after), claim)
    if after and sampler.random.random() < _UNRETRACTED_CLAIM_PROBABILITY:
        supported = make_supported_summary(retracted_article, following)
    return ContrastivePair(supported, make_unsupported_summary(retracted_article, claim), retraction)


def generate_correction_pair(sampler: Sampler) -> ContrastivePair | None:
    """Return claims with the new and the old value of a number, date or name that a later sentence corrects."""
    claim, *other_sentences = sampler.sample_sentences(3)
    substitution = sampler.sample_substitution(claim)
    if not substitution or any(substitution.old_value in sentence for sentence in other_sentences):
        return None
    template = sampler.sample_template("corrections", "templates")
    correction = template.format(text=substitution.text, old=substitution.old_value, new=substitution.new_value)
    between = sampler.drop_randomly(other_sentences)
    article = sampler.join_sentences(claim, *between, correction)
    is_unrelated_claim = between and "{old}" in template and sampler.random.random() < _UNCORRECTED_CLAIM_PROBABILITY
    return ContrastivePair(
        make_supported_summary(article, between[0] if is_unrelated_claim else substitution.text),
        make_unsupported_summary(article, claim, substitution.old_value, substitution.start),
        correction,
    )


def generate_change_pair(sampler: Sampler) -> ContrastivePair:
    """Return claims about an arrangement that a later sentence changes without repeating the old value."""
    random = sampler.random
    arrangement, other_arrangement = random.sample(sampler.templates["corrections"]["arrangements"], 2)
    event = sampler.sample_template("corrections", "events")
    old_value, new_value = random.sample(arrangement["values"], 2)
    statement_template, claim_template = random.choices(arrangement["statements"], k=2)
    other_template = random.choice(other_arrangement["statements"])
    other_statement = other_template.format(event=event, value=random.choice(other_arrangement["values"]))
    change = sampler.sample_template("corrections", "changes").format(topic=arrangement["topic"], new=new_value)
    between = sampler.drop_randomly(sampler.sample_sentences(1))
    statement = statement_template.format(event=event, value=old_value)
    article = sampler.join_sentences(other_statement, statement, *between, change)
    supported_claim = claim_template.format(event=event, value=new_value)
    if random.random() < _UNCHANGED_CLAIM_PROBABILITY:
        supported_claim = other_statement
    return ContrastivePair(
        make_supported_summary(article, supported_claim),
        make_unsupported_summary(article, claim_template.format(event=event, value=old_value), old_value),
        change,
    )
