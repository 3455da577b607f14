"""Parse Japanese sentences into dependency trees of bunsetsu (phrases) with GiNZA."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from suiko.locking import MODEL_LOCK
from suiko.text.spacy_ops import use_numpy_ops

if TYPE_CHECKING:
    import numpy as np
    from spacy.language import Language
    from spacy.tokens import Doc
    from spacy.tokens import Token as SpacyToken

FORMAL_NOUNS = frozenset(
    "こと 事 もの ため 為 よう そう 際 中 間 上 うえ 後 あと 前 時 とき ところ ほか 他 場合 はず わけ 方 "
    "ほう 一方 まま 以降 以来 うち など 点 旨 模様 予定 方針 見通し 見込み 可能性 恐れ おそれ 必要 結果 せい "
    "おかげ 明らか とも 共 もと 下 かぎり 限り 通り とおり ごろ 頃 なか これ それ 同様 今回 一部 当初".split()
)
_LEADING_PUNCTUATION_TAGS = ("補助記号", "空白")
_CONTENT_END_TAGS = ("助詞", "助動詞", "補助記号-読点", "補助記号-句点", "補助記号-括弧")
_BATCH_SIZE = 32


class Token(NamedTuple):
    """An immutable copy of a spaCy token."""

    text: str
    """With its trailing whitespace."""
    lemma: str
    tag: str
    """Sudachi's fine-grained part of speech, such as 名詞-固有名詞-地名-国: the paper's 副品詞."""
    inflection: str = ""
    entity: str = ""
    start: int = 0
    """The character offset in the sentence."""

    def has_tag(self, *tag_prefixes: str) -> bool:
        """Return whether `tag` starts with any of `tag_prefixes`."""
        return self.tag.startswith(tag_prefixes)


class Bunsetsu(NamedTuple):
    """A phrase of content words and the function words that follow them: one node of a dependency tree."""

    index: int  # type: ignore[assignment]  # It shadows tuple.index.
    head: int | None
    """The `index` of the bunsetsu that this one depends on, or None for a root."""
    dep: str
    tokens: tuple[Token, ...]

    @property
    def text(self) -> str:
        return join_tokens(self.tokens)

    @property
    def content_range(self) -> tuple[int, int]:
        """The (start, end) in `tokens` of the content words: no brackets, parenthetical or function words."""
        start = 0
        while start < len(self.tokens) and self.tokens[start].has_tag(*_LEADING_PUNCTUATION_TAGS):
            start += 1
        end = start
        while end < len(self.tokens) and not self.tokens[end].has_tag(*_CONTENT_END_TAGS):
            end += 1
        return start, end

    @property
    def content_tokens(self) -> tuple[Token, ...]:
        start, end = self.content_range
        return self.tokens[start:end]

    @property
    def case_marker(self) -> str:
        """The particles that mark the case, such as が, を or によって."""
        _, content_end = self.content_range
        return join_tokens(token for token in self.tokens[content_end:] if token.has_tag("助詞", "助動詞", "動詞"))

    @property
    def is_nominal(self) -> bool:
        """Whether the content words form a noun phrase."""
        tokens = self.content_tokens
        if not tokens:
            return False
        ends_with_noun = tokens[-1].has_tag("名詞", "接尾辞-名詞的", "記号") or tokens[-1].text == "%"
        return ends_with_noun and not any(token.has_tag("動詞", "名詞-助動詞語幹") for token in tokens[-2:])

    def replace_content_tokens(self, tokens: Iterable[Token]) -> Bunsetsu:
        """Return a copy with `tokens` in place of `content_tokens`."""
        start, end = self.content_range
        return self._replace(tokens=(*self.tokens[:start], *tokens, *self.tokens[end:]))


Tree = list[Bunsetsu]
"""The bunsetsu of a sentence, in order."""


def join_tokens(tokens: Iterable[Token | Bunsetsu]) -> str:
    """Return the concatenated text of `tokens`, which may be whole bunsetsu."""
    return "".join(token.text for token in tokens)


def get_children(tree: Tree, bunsetsu: Bunsetsu) -> Tree:
    """Return the direct dependents of `bunsetsu`, in sentence order."""
    return [node for node in tree if node.head == bunsetsu.index]


def get_subtree(tree: Tree, bunsetsu: Bunsetsu) -> Tree:
    """Return `bunsetsu` and all its descendants, in sentence order."""
    indices = {bunsetsu.index}
    while new_indices := {node.index for node in tree if node.head in indices} - indices:
        indices |= new_indices
    return [node for node in tree if node.index in indices]


def get_word_vector(word: str) -> np.ndarray:
    """Return the chiVe vector of `word` with unit norm, or zeros for an unknown word."""
    with MODEL_LOCK:
        vector = _load_ginza().vocab.get_vector(word)
    norm = (vector @ vector) ** 0.5
    return vector / (norm or 1)


def parse_sentences(sentences: Sequence[str], *, with_entities: bool = True) -> list[Tree]:
    """Return the tree of each sentence. Without `with_entities`, `Token.entity` is empty and parsing is faster."""
    disabled_components = [] if with_entities else ["ner"]
    # A Sudachi tokenizer is not thread-safe. Outside a memory zone, every new word would stay in memory.
    with MODEL_LOCK, _load_ginza().memory_zone():
        docs = _load_ginza().pipe(sentences, batch_size=_BATCH_SIZE, disable=disabled_components)
        return [_build_tree(doc) for doc in docs]


@cache
def _load_ginza() -> Language:
    import spacy

    return use_numpy_ops(spacy.load("ja_ginza"))


def _build_tree(doc: Doc) -> Tree:
    from ginza import bunsetu_spans

    spans = list(bunsetu_spans(doc))
    bunsetsu_indices = {token.i: index for index, span in enumerate(spans) for token in span}
    tree = []
    for index, span in enumerate(spans):
        head = bunsetsu_indices.get(span.root.head.i, index)
        if head <= index and not span.text.endswith("。"):  # GiNZA split one sentence in two.
            head = len(spans) - 1
        tokens = tuple(map(_copy_token, span))
        # In Japanese a head follows its dependents. Enforcing that also rules out cycles.
        tree.append(Bunsetsu(index, head if head > index else None, span.root.dep_, tokens))
    return tree


def _copy_token(token: SpacyToken) -> Token:
    inflection = "".join(token.morph.get("Inflection"))
    return Token(token.text_with_ws, token.lemma_, token.tag_, inflection, token.ent_type_, token.idx)
