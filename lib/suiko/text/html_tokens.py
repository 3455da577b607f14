"""Find the offsets of HTML tags and comments with `html.parser`. A `<` that opens no markup is text."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Literal

BLOCK_ELEMENTS = frozenset(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset figcaption figure
    footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol option p pre section select summary
    table tbody td textarea tfoot th thead tr ul""".split()
)
VOID_ELEMENTS = frozenset("area base br col embed hr img input link meta param source track wbr".split())
_RAW_TEXT_ELEMENTS = frozenset("script style title iframe noembed noframes".split())
_OTHER_ELEMENTS = frozenset(
    """a abbr audio b bdi bdo big button canvas cite code colgroup data datalist del dfn em font head i ins kbd label
    mark math noscript object optgroup picture q rb rp rt rtc ruby s samp small span strike strong sub sup svg template
    think thinking time tt u var video""".split()
)
KNOWN_ELEMENTS = BLOCK_ELEMENTS | VOID_ELEMENTS | _RAW_TEXT_ELEMENTS | _OTHER_ELEMENTS
_BOOLEAN_ATTRIBUTES = frozenset("hidden open checked disabled selected nowrap noshade compact itemscope border".split())
_END_TAG = re.compile(r"</([a-zA-Z][^\s<>/]*+)\s*+>")
_DECLARATION = re.compile(r"<(?:!doctype\s|\?xml|!\[(?:if|endif))[^<>]*+>|<!\[CDATA\[", re.IGNORECASE)
_MAX_BARE_ATTRIBUTE_COUNT = 3
_MAX_FAILURE_COUNT = 20
"""An unterminated start tag is scanned to the end of the text, so attempts are limited."""


@dataclass(frozen=True, slots=True)
class Tag:
    """The markup at `text[start:end]`."""

    kind: Literal["start", "end", "empty", "ignored"]
    """"ignored" is a comment, a declaration, or a raw text element with its content."""
    start: int
    end: int
    name: str = ""
    attributes: dict[str, str | None] = field(default_factory=dict)


def find_tags(text: str) -> list[Tag]:
    """Return the tags of `text` in order. The end tag of an unknown element needs a start tag."""
    tokenizer = _Tokenizer(text)
    tokenizer.feed(text + "\n")
    start_tag_names = {tag.name for tag in tokenizer.tags if tag.kind == "start"}
    return [
        tag for tag in tokenizer.tags if tag.kind != "end" or tag.name in KNOWN_ELEMENTS or tag.name in start_tag_names
    ]


class _Tokenizer(HTMLParser):
    """Each `parse_` method takes the offset of a `<` and returns the offset at which to resume."""

    CDATA_CONTENT_ELEMENTS = ()  # type: ignore[misc]
    RCDATA_CONTENT_ELEMENTS = ()  # type: ignore[misc]

    def __init__(self, text: str) -> None:
        super().__init__()
        self.tags: list[Tag] = []
        self._text = text
        self._last_end_tags = {match[1].lower(): match.start() for match in _END_TAG.finditer(text)}
        self._last_comment_end = text.rfind("-->")
        self._failure_count = 0
        self._start_tag: tuple[str, dict[str, str | None]] | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._start_tag = (tag, dict(attrs))

    def set_cdata_mode(self, elem: str, *, escapable: bool = False) -> None:
        """Stay in the data state, so that an unclosed raw text element hides nothing."""

    def parse_starttag(self, i: int) -> int:
        if self._is_escaped(i) or self._failure_count == _MAX_FAILURE_COUNT:
            return i + 1
        self._start_tag = None
        end = super().parse_starttag(i)
        if end < 0:
            self._failure_count += 1
            return i + 1
        if self._start_tag is None or not self._is_markup(*self._start_tag, end):
            return max(self._text.rfind("<", i, end), i + 1)
        name, attributes = self._start_tag
        if name in VOID_ELEMENTS or self._text.endswith("/>", i, end):
            self.tags.append(Tag("empty", i, end, name, attributes))
        elif name in _RAW_TEXT_ELEMENTS and self._is_closed(name, end):
            end = next(match.end() for match in _END_TAG.finditer(self._text, end) if match[1].lower() == name)
            self.tags.append(Tag("ignored", i, end))
        else:
            self.tags.append(Tag("start", i, end, name, attributes))
        return end

    def parse_endtag(self, i: int) -> int:
        match = _END_TAG.match(self._text, i)
        if not match or self._is_escaped(i):
            return i + 1
        self.tags.append(Tag("end", i, match.end(), match[1].lower()))
        return match.end()

    def parse_comment(self, i: int, report: bool = True) -> int:
        if self._last_comment_end < i + 2 or self._is_escaped(i):
            return i + 1
        end = super().parse_comment(i)
        self.tags.append(Tag("ignored", i, end))
        return end

    def parse_html_declaration(self, i: int) -> int:
        match = _DECLARATION.match(self._text, i)
        if not match:
            return i + 1
        self.tags.append(Tag("ignored", i, match.end()))
        return match.end()

    parse_pi = parse_html_declaration

    def _is_escaped(self, offset: int) -> bool:
        """Return whether the `<` at `offset` starts a Markdown code span or follows a backslash."""
        return self._text[offset - 1 : offset] == "\\" or self._text[max(offset - 2, 0) : offset] in ("`", " `", "\n`")

    def _is_closed(self, name: str, offset: int) -> bool:
        return self._last_end_tags.get(name, -1) >= offset

    def _is_markup(self, name: str, attributes: dict[str, str | None], end: int) -> bool:
        """Distinguish a tag from prose such as `a<b and c>d` or `List<String>`."""
        if any("<" in attribute for attribute in attributes):
            return False
        bare_words = [key for key, value in attributes.items() if value is None and key not in _BOOLEAN_ATTRIBUTES]
        has_value = any(value is not None for value in attributes.values())
        is_known = name in KNOWN_ELEMENTS
        is_closed = self._is_closed(name, end)
        if bare_words:
            is_single_word = len(bare_words) == 1 and bare_words[0].isascii()
            if is_closed:
                return has_value or is_single_word
            return is_known and has_value and len(bare_words) <= _MAX_BARE_ATTRIBUTE_COUNT
        return is_known or is_closed or has_value or self._text.endswith("/>", 0, end)
