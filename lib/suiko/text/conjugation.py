"""Parse the inflection of a Japanese predicate, and generate its other forms."""

from dataclasses import dataclass

from suiko.text.japanese_syntax import Bunsetsu, Token

# Each table maps the last kana of a godan (五段) verb's dictionary form to its replacement.
_DICTIONARY_ENDINGS = "うくぐすつぬぶむる"
_IRREALIS_ENDINGS = dict(zip(_DICTIONARY_ENDINGS, "わかがさたなばまら", strict=True))
_CONTINUATIVE_ENDINGS = dict(zip(_DICTIONARY_ENDINGS, "いきぎしちにびみり", strict=True))
_PAST_ENDINGS = dict(zip(_DICTIONARY_ENDINGS, "った いた いだ した った んだ んだ んだ った".split(), strict=True))

_INFLECTING_AUXILIARIES = ("助動詞-タ", "助動詞-ナイ", "助動詞-マス", "助動詞-ヌ", "助動詞-デス")
_GRAMMATICALIZED_VERBS = ("いう", "よる", "つく")
"""In という, による and について, they are function words."""
_UNSUPPORTED_CONJUGATION_TYPES = ("文語", "カ行変格")
_CLAUSE_FINAL_FORMS = ("終止形", "連体形")


@dataclass(frozen=True)
class Predicate:
    """`prefix_tokens` + an inflected verb + `suffix_tokens`, as in 逮捕されて + いなかった + という。"""

    bunsetsu: Bunsetsu
    prefix_tokens: tuple[Token, ...]
    lemma: str
    conjugation_type: str
    suffix_tokens: tuple[Token, ...]
    is_past: bool
    is_negative: bool
    is_polite: bool

    @property
    def continuative_form(self) -> str:
        """The form that another clause can follow, as in 逮捕し、"""
        return "おり" if self.lemma == "いる" else self._build_stem(_CONTINUATIVE_ENDINGS, "し")

    @property
    def passive_form(self) -> str:
        """The dictionary form of the verb in the passive voice."""
        auxiliary = "られる" if "一段" in self.conjugation_type else "れる"
        return self._build_stem(_IRREALIS_ENDINGS, "さ") + auxiliary

    @property
    def inflected_form(self) -> str:
        """The verb with the auxiliaries that `is_past`, `is_negative` and `is_polite` call for."""
        if self.is_polite:
            if self.is_negative:
                auxiliary = "ませんでした" if self.is_past else "ません"
            else:
                auxiliary = "ました" if self.is_past else "ます"
            return self._build_stem(_CONTINUATIVE_ENDINGS, "し") + auxiliary
        if self.is_negative:
            stem = "" if self.lemma == "ある" else self._build_stem(_IRREALIS_ENDINGS, "し")
            return stem + ("なかった" if self.is_past else "ない")
        if not self.is_past:
            return self.lemma
        if not self._is_godan:
            return self._build_stem(_PAST_ENDINGS, "し") + "た"
        if self.lemma.endswith(("行く", "いく")):
            return self.lemma[:-1] + "った"
        return self.lemma[:-1] + _PAST_ENDINGS[self.lemma[-1]]

    def to_bunsetsu(self, verb_form: str | None = None) -> Bunsetsu:
        """Return the bunsetsu with its verb written as `verb_form`, by default `inflected_form`."""
        if verb_form is None:
            verb_form = self.inflected_form
        verb_token = Token(verb_form, self.lemma, "動詞-改変")
        return self.bunsetsu._replace(tokens=(*self.prefix_tokens, verb_token, *self.suffix_tokens))

    @property
    def _is_godan(self) -> bool:
        return self.conjugation_type.startswith("五段")

    def _build_stem(self, godan_endings: dict[str, str], suru_stem: str) -> str:
        if self._is_godan:
            return self.lemma[:-1] + godan_endings[self.lemma[-1]]
        if self.lemma.endswith("する"):
            return self.lemma.removesuffix("する") + suru_stem
        return self.lemma[:-1]


def parse_predicate(bunsetsu: Bunsetsu) -> Predicate | None:
    """Return the last verb of `bunsetsu`, or None unless it ends a clause in a form that `Predicate` can generate."""
    tokens = bunsetsu.tokens
    verb_indices = [index for index, token in enumerate(tokens) if _is_verb(token)]
    if not verb_indices:
        return None
    verb_index = verb_indices[-1]
    verb = tokens[verb_index]
    if not _has_supported_conjugation(verb):
        return None
    end = verb_index + 1
    while end < len(tokens) and tokens[end].inflection.startswith(_INFLECTING_AUXILIARIES):
        end += 1
    if not any(form in tokens[end - 1].inflection for form in _CLAUSE_FINAL_FORMS):
        return None
    auxiliaries = {_get_conjugation_type(token) for token in tokens[verb_index + 1 : end]}
    return Predicate(
        bunsetsu,
        prefix_tokens=tokens[:verb_index],
        lemma=verb.lemma,
        conjugation_type=_get_conjugation_type(verb),
        suffix_tokens=tokens[end:],
        is_past="助動詞-タ" in auxiliaries,
        is_negative=bool(auxiliaries & {"助動詞-ナイ", "助動詞-ヌ"}),
        is_polite="助動詞-マス" in auxiliaries,
    )


def _is_verb(token: Token) -> bool:
    if not token.inflection or token.lemma in _GRAMMATICALIZED_VERBS:
        return False
    return token.has_tag("動詞") or token.inflection.startswith(("助動詞-レル", "下一段"))


def _has_supported_conjugation(verb: Token) -> bool:
    if verb.lemma[-1] not in _DICTIONARY_ENDINGS or verb.lemma.endswith("ずる"):
        return False
    return not verb.inflection.startswith(_UNSUPPORTED_CONJUGATION_TYPES)


def _get_conjugation_type(token: Token) -> str:
    return token.inflection.partition(";")[0]
