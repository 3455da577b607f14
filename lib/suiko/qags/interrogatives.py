"""Classify the answer type of a Japanese noun phrase, and build the interrogative that asks for it."""

import re
from functools import cache, lru_cache

import numpy as np

from suiko.text.japanese import analyze_morphemes
from suiko.text.japanese_syntax import Token, get_word_vector, join_tokens

_TIME_NOUN_PATTERN = re.compile(
    r"^(?:[今来先昨前翌去同]+[年月週日夜朝季]|きょう|あす|明日|現在|当時)|(?:未明|深夜|早朝|夕方|曜日|[上中下]旬|[年月週][末内]|時代|[前後初]期)$"
)
_NUMERIC_TIME_PATTERN = re.compile(r"\d(?:\d{3}年|月|日|時|年度)(?![間目])|\d.{1,2}[前後]$|世紀")
_SUFFIX_PATTERN_BY_TYPE = {
    "person": re.compile(
        r"(?:[者人員氏長官相士師手客民主ら達親母父妻夫男女娘児君妃犯]|..[家生]|さ[んま]|ちゃん|たち|子ども|"
        r"大統領|監督|知事|教授|被告|ファン)$"
    ),
    "place": re.compile(
        r"(?:[国都府県市区町村駅港島署庁省局社党所場店屋院校館園側]|道路?|線|地|地域|地方|付近|.内|"
        r"警察?|政府|大学|[議員協]会|メディア|[海路]上|自宅)$"
    ),
}
_LOCATION_ENTITY_PATTERN = re.compile(
    r"City|Province|Country|County|Region|Organization|Company|Government|Party|Station|Road|Airport|School|Facility|Island"
)
_PROTOTYPE_WORDS_BY_TYPE = {
    "person": "男性 女性 社員 医師 友人 母親 選手 住民 大臣 若者 犯人 歌手 生徒 上司 乗客 研究者 作家 国王 少年 "
    "メンバー ユーザー スタッフ",
    "place": "公園 駅 病院 海岸 地域 店舗 学校 道路 会場 山 都市 部屋 工場 企業 政府 協会 裁判所 大学 銀行 川 警察 "
    "政党 チーム 国 新聞社 住宅",
    "thing": "商品 書類 料理 機械 車 薬 動物 病気 事故 計画 問題 お金 写真 番組 雨 試合 法律 技術 服 情報 気持ち "
    "活動 効果 材料 武器 身体 言葉 制度 果物 作品 システム 会議 犬 状態 バス 思想 文化 産業 恋愛 年齢 経済 容疑",
}
_NEAREST_PROTOTYPE_COUNT = 3
_MIN_SIMILARITY_MARGIN = 0.085
_INTERROGATIVE_BY_TYPE = {"time": "いつ", "person": "誰", "place": "どこ", "thing": "何"}
_CURRENCIES = ("円", "ドル", "ユーロ", "ポンド", "ウォン", "元")
_UNIT_TAGS = ("助数詞", "接尾辞", "副詞可能")


def classify_answer_type(core: tuple[Token, ...], case_marker: str = "", *, is_agent: bool = False) -> str:
    """Return "time", "amount", "person", "place" or "thing" for the content tokens `core` of a noun phrase.

    An organization is a "place". `is_agent` means that the phrase is the subject of an action or an utterance.
    """
    text = join_tokens(core).strip()
    last_token = core[-1]
    ends_in_quantity = _ends_in_quantity(core)
    is_numeric_time = _NUMERIC_TIME_PATTERN.search(text) and (ends_in_quantity or last_token.entity in ("Date", "Time"))
    if _TIME_NOUN_PATTERN.search(text) or is_numeric_time or _is_ongoing_action(text):
        return "time"
    if ends_in_quantity:
        return "amount"
    if last_token.has_tag("名詞-固有名詞-人名") and last_token.entity == "Person":
        return "person"
    if last_token.has_tag("名詞-固有名詞-地名"):
        return "place"
    if "サ変" in last_token.tag and last_token.entity != "Position_Vocation":
        return "thing"  # a verbal noun is an action, even after a name
    for answer_type, pattern in _SUFFIX_PATTERN_BY_TYPE.items():
        if pattern.search(text):
            return answer_type
    return _classify_by_semantics(core, case_marker, is_agent=is_agent)


def make_interrogative_phrase(core: tuple[Token, ...], answer_type: str) -> tuple[Token, ...]:
    """Return the tokens that replace `core` in a question. An amount keeps the counted noun and the unit."""
    if answer_type != "amount":
        return (make_interrogative_token(_INTERROGATIVE_BY_TYPE[answer_type]),)
    numeral_span = find_numeral_span(core)
    prefix_tokens = core[: numeral_span.start]
    unit_tokens = core[_find_numeral_indices(core)[-1] + 1 :]
    if unit_tokens and unit_tokens[0].text.strip() in _CURRENCIES:
        return *prefix_tokens, make_interrogative_token("いくら"), *core[numeral_span.stop :]
    if join_tokens(unit_tokens).strip() in ("", "つ", "個"):
        return *prefix_tokens, make_interrogative_token("いくつ")
    return *prefix_tokens, make_interrogative_token("何"), *unit_tokens


def make_interrogative_token(text: str) -> Token:
    """Return `text` as a pronoun token."""
    return Token(text, text, "代名詞")


def find_numeral_span(core: tuple[Token, ...]) -> slice:
    """Return the slice of `core` that covers its numerals, with a prefix such as 約 and their unit."""
    numeral_indices = _find_numeral_indices(core)
    start = numeral_indices[0]
    if start > 0 and core[start - 1].has_tag("接頭辞") and core[start - 1].text != "第":
        start -= 1
    stop = numeral_indices[-1] + 1
    while stop < len(core) and _is_unit(core[stop]):
        stop += 1
    return slice(start, stop)


def _find_numeral_indices(core: tuple[Token, ...]) -> list[int]:
    return [index for index, token in enumerate(core) if token.has_tag("名詞-数詞")]


def _is_unit(token: Token) -> bool:
    return any(tag in token.tag for tag in _UNIT_TAGS) or token.text in ("%", "超")


def _ends_in_quantity(core: tuple[Token, ...]) -> bool:
    """Return whether `core` ends in a numeral and its unit. One verbal noun may follow, as in 6%上昇."""
    if not _find_numeral_indices(core):
        return False
    trailing_count = len(core) - find_numeral_span(core).stop
    return trailing_count == 0 or (trailing_count == 1 and "サ変" in core[-1].tag)


def _is_ongoing_action(text: str) -> bool:
    """Return whether `text` ends in a verbal noun and 中, as 撮影中 does."""
    if not text.endswith("中"):
        return False
    morphemes = analyze_morphemes(text)
    return len(morphemes) > 1 and "サ変" in morphemes[-2].detail


def _classify_by_semantics(core: tuple[Token, ...], case_marker: str, *, is_agent: bool) -> str:
    """Return the answer type from the last token's named entity label and word vector."""
    vector_type, is_confident = _classify_by_word_vector(core[-1].text.strip())
    entity_type = _classify_by_entity_label(core[-1].entity)
    is_name = any(token.has_tag("名詞-固有名詞") for token in core)
    if entity_type != "thing" and (entity_type == vector_type or is_name or is_agent):
        return entity_type
    if vector_type == "thing":
        is_organization = is_agent and is_name
        is_source_or_goal = case_marker in ("から", "からは", "へ")
        return "place" if is_organization or is_source_or_goal else "thing"
    # Objects that occur in locations, such as a bus or a mat, have similar vectors, so syntax must confirm the type.
    is_locative = vector_type == "place" and case_marker.startswith(("で", "から", "へ"))
    is_likely = is_confident and (vector_type == "person" or len(core) > 1 or case_marker in ("に", "の"))
    return vector_type if is_agent or is_locative or is_likely else "thing"


def _classify_by_entity_label(entity_label: str) -> str:
    if entity_label in ("Person", "Position_Vocation"):
        return "person"
    return "place" if _LOCATION_ENTITY_PATTERN.search(entity_label) else "thing"


@lru_cache(10_000)
def _classify_by_word_vector(word: str) -> tuple[str, bool]:
    """Return the type whose nearest prototypes are most similar to `word`, and whether it leads by a clear margin.

    A word with no vector ties on every type, and sorts to "thing".
    """
    scores = []
    for answer_type in _PROTOTYPE_WORDS_BY_TYPE:
        similarities = np.sort(_get_prototype_vectors(answer_type) @ get_word_vector(word))
        scores.append((similarities[-_NEAREST_PROTOTYPE_COUNT:].mean(), answer_type))
    (best_score, best_type), (second_score, _), *_ = sorted(scores, reverse=True)
    return best_type, bool(best_score - second_score > _MIN_SIMILARITY_MARGIN)


@cache
def _get_prototype_vectors(answer_type: str) -> np.ndarray:
    return np.array([get_word_vector(word) for word in _PROTOTYPE_WORDS_BY_TYPE[answer_type].split()])
