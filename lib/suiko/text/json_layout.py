"""Convert JSON values and Python lists of strings to prose and table rows with exact offsets."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import batched

from suiko.text.aligned_text import AlignedText
from suiko.text.blocks import Block, LayoutItem, Segment, join_cells
from suiko.text.line_wrapping import JAPANESE_LETTER, ends_with_full_stop

_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)
_CONTAINER_START = r"""[ \t\ufeff]*+(?=\{\s*+"|\[\s*+["{]|\[\s*+\[\s*+["{])"""
_CONTAINER_AT_TEXT_START = re.compile(rf"\s*+{_CONTAINER_START}")
_CONTAINER_AT_LINE_START = re.compile(rf"^{_CONTAINER_START}", re.MULTILINE)
_LINE_END = re.compile(r"[ \t,]*+(?:[\r\n]|\Z)")
_SEPARATORS = re.compile(r"[\s,:]*")
_WHITESPACE = re.compile(r"\s+")
_JSON_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
_PYTHON_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_STRING_LIST = re.compile(
    rf"\s*+\[\s*+(?:{_PYTHON_STRING.pattern})(?:,?\s*+(?:{_PYTHON_STRING.pattern}))*+,?\s*+\]\s*+"
)
_PYTHON_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt'\"\\])")
_MAX_FAILURE_COUNT = 20
"""A JSONDecodeError takes time in proportion to its offset, so attempts are limited."""
_MAX_DEPTH = 100
_MAX_KEY_PATH_LENGTH = 8
_MIN_SENTENCE_WORD_COUNT = 3
_MIN_UNPUNCTUATED_WORD_COUNT = 8
_MIN_UNPUNCTUATED_JAPANESE_LENGTH = 25


@dataclass(slots=True)
class _Container:
    is_object: bool
    children: list[_Container | AlignedText] = field(default_factory=list)
    """In an object, keys and values alternate."""


def split_string_list(aligned_text: AlignedText) -> list[AlignedText]:
    """Return the decoded strings if all of `aligned_text` is a list of strings, and otherwise an empty list."""
    if not _STRING_LIST.fullmatch(aligned_text.text):
        return []
    strings = (
        aligned_text.get_slice(match.start() + 1, match.end() - 1)
        for match in _PYTHON_STRING.finditer(aligned_text.text)
    )
    return [string.replace_matches(_PYTHON_ESCAPE, _decode_python_escape) for string in strings]


def _decode_python_escape(escape: re.Match[str]) -> str:
    return escape[0].encode().decode("unicode_escape").encode(errors="ignore").decode()


def _decode_json_escape(escape: re.Match[str]) -> str:
    return json.loads(f'"{escape[0]}"').encode(errors="ignore").decode()


def starts_with_json(text: str) -> bool:
    """Return whether `text` starts with a valid JSON object or array that ends at the end of a line."""
    match = _CONTAINER_AT_TEXT_START.match(text)
    return bool(match and _find_value_end(text, match.end()))


def _find_value_end(text: str, start: int) -> int | None:
    """Return the end offset of the valid JSON value at `start`, provided that its last line ends there too."""
    try:
        _, end = _DECODER.raw_decode(text, start)
    except ValueError, RecursionError:
        return None
    return end if _LINE_END.match(text, end) else None


def split_json(aligned_text: AlignedText) -> Iterator[LayoutItem | AlignedText]:
    """Yield the prose and rows of each JSON value that fills whole lines, and the other text unchanged."""
    if "{" not in aligned_text.text and '["' not in aligned_text.text:
        yield aligned_text
        return
    offset = 0
    failure_count = 0
    for match in _CONTAINER_AT_LINE_START.finditer(aligned_text.text):
        if match.end() < offset:
            continue
        end = _find_value_end(aligned_text.text, match.end())
        if end is None:
            failure_count += 1
            if failure_count == _MAX_FAILURE_COUNT:
                break
            continue
        yield aligned_text.get_slice(offset, match.start())
        root = _build_tree(aligned_text, match.end(), end)
        items = [item for item in _convert_container(root, key_path=(), title_prefix="") if item.aligned_text.text]
        yield from sorted(items, key=lambda item: item.aligned_text.starts[0])
        offset = end
    yield aligned_text.get_slice(offset)


def _build_tree(aligned_text: AlignedText, start: int, end: int) -> _Container:
    """Locate the scalars of the valid JSON between `start` and `end`. Containers below `_MAX_DEPTH` are flattened."""
    root = _Container(is_object=False)
    stack = [root]
    offset = start
    while offset < end:
        character = aligned_text.text[offset]
        token_end = offset + 1
        if character in "{[" and len(stack) > _MAX_DEPTH:
            stack.append(stack[-1])
        elif character in "{[":
            container = _Container(is_object=character == "{" and len(stack) < _MAX_DEPTH)
            stack[-1].children.append(container)
            stack.append(container)
        elif character in "}]":
            stack.pop()
        else:
            _, token_end = _DECODER.raw_decode(aligned_text.text, offset)
            if character == '"':
                string = aligned_text.get_slice(offset + 1, token_end - 1)
                scalar = string.replace_matches(_JSON_ESCAPE, _decode_json_escape)
            else:
                scalar = aligned_text.get_slice(offset, token_end)
            stack[-1].children.append(scalar)
        separators = _SEPARATORS.match(aligned_text.text, token_end)
        assert separators
        offset = separators.end()
    return root


def _convert_container(container: _Container, key_path: tuple[str, ...], title_prefix: str) -> Iterator[LayoutItem]:
    if container.is_object:
        yield from _convert_object(container, key_path, title_prefix)
        return
    if _is_scalar_list(container):
        cells = [child for child in container.children if isinstance(child, AlignedText) and child.text]
        yield from _build_row(cells, (), key_path)
        return
    for child in container.children:
        if isinstance(child, AlignedText):
            yield Segment(child, key_path=key_path)
        else:
            yield from _convert_container(child, key_path, "")


def _convert_object(container: _Container, key_path: tuple[str, ...], title_prefix: str) -> Iterator[LayoutItem]:
    titles = []
    cells = []
    for key, value in batched(container.children, 2, strict=True):
        assert isinstance(key, AlignedText)
        title = " ".join(key.text.split())
        if isinstance(value, _Container) and _is_scalar_list(value):
            value = _join_scalars(value, key)
        elif isinstance(value, _Container) or _is_prose(value.text):
            if _is_prose(title):
                yield Segment(key, key_path=key_path)
            value_path = (*key_path, title)[-_MAX_KEY_PATH_LENGTH:]
            if isinstance(value, _Container):
                yield from _convert_container(value, value_path, "" if _is_prose(title) else f"{title} ")
            else:
                yield Segment(value, key_path=value_path)
            continue
        if value.text:
            titles.append(title_prefix + title)
            cells.append(value)
    yield from _build_row(cells, tuple(titles), key_path)


def _build_row(cells: list[AlignedText], titles: tuple[str, ...], key_path: tuple[str, ...]) -> Iterator[Block]:
    if cells:
        single_line_cells = [cell.replace_matches(_WHITESPACE, " ") for cell in cells]
        aligned_text = join_cells(single_line_cells, cells[0].starts[0], cells[-1].ends[-1])
        yield Block("table row", aligned_text, header=titles, heading_path=key_path)


def _is_scalar_list(container: _Container) -> bool:
    if container.is_object:
        return False
    return all(isinstance(child, AlignedText) and not _is_prose(child.text) for child in container.children)


def _join_scalars(container: _Container, key: AlignedText) -> AlignedText:
    pieces = []
    for child in container.children:
        if isinstance(child, AlignedText) and child.text:
            pieces += [child, AlignedText.from_insertion(child.original, ", ", child.ends[-1])]
    return AlignedText.from_pieces(pieces[:-1]) if pieces else key.get_slice(0, 0)


def _is_prose(text: str) -> bool:
    """Distinguish sentences from field values, such as a name or an address."""
    word_count = len(text.split(maxsplit=_MIN_UNPUNCTUATED_WORD_COUNT))
    japanese_length = len(JAPANESE_LETTER.findall(text))
    if ends_with_full_stop(text):
        return word_count >= _MIN_SENTENCE_WORD_COUNT or japanese_length > 0
    return word_count >= _MIN_UNPUNCTUATED_WORD_COUNT or japanese_length >= _MIN_UNPUNCTUATED_JAPANESE_LENGTH
