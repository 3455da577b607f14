"""The model classes that an artifact's `architecture` can name. A class is imported when it is first needed."""

from pkgutil import resolve_name

ARCHITECTURES = {
    "ProgrammerInterpreter": "suiko.rewriting.modeling:ProgrammerInterpreter",
    "Seq2SeqRewriter": "suiko.rewriting.modeling:Seq2SeqRewriter",
    "MatchSum": "suiko.rewriting.matchsum:MatchSum",
    "ExtractiveQAModel": "suiko.qags.reader:ExtractiveQAModel",
    "SalienceTagger": "suiko.summarization.salience_tagger:SalienceTagger",
    "JapaneseSalienceTagger": "suiko.summarization.salience_tagger:JapaneseSalienceTagger",
    "Verifier": "suiko.factcheck.verifier:Verifier",
    "TokenLevelVerifier": "suiko.factcheck.verifier:TokenLevelVerifier",
    "ClaimTagger": "suiko.factcheck.claim_tagger:ClaimTagger",
}
"""Keys are stored in users' files: to rename one, add a migration. `Parser` is absent, since spaCy loads it."""


def resolve_architecture(name: str) -> type | None:
    """Import and return the model class `name`, or return None if it is not registered."""
    if name not in ARCHITECTURES:
        return None
    return resolve_name(ARCHITECTURES[name])
