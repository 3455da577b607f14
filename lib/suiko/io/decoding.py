"""Decode a binary file, preserving its line ends. A file that mixes encodings is refused.

chardet labels a whole sample with one encoding, and cannot tell code pages apart by one byte. It is therefore asked
only about a file that is not UTF-8, has no kana, and is implausible as Windows-1252.
"""

import codecs
import io
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import IO

import chardet

from suiko.errors import SuikoError

_BLOCK_SIZE = 1 << 18
_WIDE_ENCODING_SAMPLE_SIZE = 256
_MAX_SAMPLE_LINES = 200
_MIN_CONFIDENCE = 0.1
_JAPANESE_ENCODINGS = ("cp932", "euc_jis_2004")
_LIKELY_ENCODINGS = ("cp1252", "mac_roman", *_JAPANESE_ENCODINGS)
# ISO-2022-JP escapes and UTF-16 line ends, which are valid UTF-8 too.
_NON_UTF_8_SEQUENCES = (b"\x1b$B", b"\x1b$@", b"\x00\n\x00")

_JIS_ESCAPE = re.compile(rb"\x1b\$[@B]")
_NON_ASCII_WORD = re.compile(rb"[!-~]{0,12}[\x80-\xff][!-\xff]*")
_KANA_BIGRAM = re.compile(r"[ぁ-ヿ][、-ヿ一-鿿]|[一-鿿][ぁ-ヿ]")
_COMMON_NON_ASCII = re.compile(r"[\xa0-\xff\u2010-\u20acぁ-ヿ]")
_TYPOGRAPHIC_PUNCTUATION = re.compile(r"[–—‘’“”…]")
_ENGLISH_PHRASE = re.compile(r"[a-z] [A-Za-z]+ [a-z]")
_SCRIPT_CHANGE_IN_WORD = re.compile(r"[一-\ufaff｡-ﾟ][A-Za-z0-9]|[A-Za-z][一-\ufaff｡-ﾟ]")
_CAPITAL = "[À-ÖØ-ÞŠŒŽŸ]"
_IMPLAUSIBLE_CP1252 = re.compile(
    rf"""[\ufffdƒˆ˜‡‹]  # an unassigned or rare character
    | [^\x00-\x7f\xa0–—‘’“”…•·]{{3}}  # a word in another script
    | [a-z.,!?]{_CAPITAL} | \B{_CAPITAL}[a-z] | \b{_CAPITAL}(?:\b|[A-Z][a-z])  # a misplaced or isolated capital
    | [A-Za-z][¡-§ª-¬¯-³¸-¿][A-Za-zà-ÿ]  # a symbol inside a word
    """,
    re.VERBOSE,
)


def open_text(file: IO[bytes]) -> io.TextIOWrapper:
    """Wrap the seekable `file` in a decoder. Raise SuikoError, naming the line, if no one encoding fits all lines."""
    encoding = _detect_wide_encoding(file)
    if encoding is None:
        is_utf_8 = _is_decodable(file, "utf-8", _NON_UTF_8_SEQUENCES)
        encoding = "utf-8-sig" if is_utf_8 else _detect_legacy_encoding(file)
    file.seek(0)
    return io.TextIOWrapper(file, encoding, newline="")


def _make_encoding_error(line_number: int, problem: str = "is mixed, damaged or unclear") -> SuikoError:
    return SuikoError(f"line {line_number}: the text encoding {problem}; save the file as UTF-8")


def _iterate_lines(file: IO[bytes], encoding: str) -> Iterator[tuple[int, str]]:
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, errors="replace", newline="")
    try:
        yield from enumerate(text, 1)
    finally:
        if not file.closed:
            text.detach()


def _iterate_non_ascii_lines(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    for line_number, text in _iterate_lines(file, "latin-1"):
        line = text.encode("latin-1")
        if b"\x00" in line:  # binary data, or a UTF-16 line in an 8-bit file
            raise _make_encoding_error(line_number)
        if not line.isascii() or _JIS_ESCAPE.search(line):
            yield line_number, line


def _detect_wide_encoding(file: IO[bytes]) -> str | None:
    """Return the UTF-16 or UTF-32 codec of `file`, or None if it has neither encoding."""
    file.seek(0)
    prefix = file.read(_WIDE_ENCODING_SAMPLE_SIZE)
    if b"\x00" not in prefix and not prefix.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None
    encoding = (chardet.detect(prefix)["encoding"] or "").lower()
    if not encoding.startswith(("utf-16", "utf-32")):
        return None
    is_valid = _is_decodable(file, encoding)
    for line_number, line in _iterate_lines(file, encoding):
        # The final line feed of appended 8-bit text is decoded as the high byte of a character.
        if (not is_valid and "\ufffd" in line) or ord(line[-1]) >> 8 == ord("\n"):
            raise _make_encoding_error(line_number)
    return encoding


def _is_decodable(file: IO[bytes], encoding: str, forbidden_sequences: Sequence[bytes] = ()) -> bool:
    """Return whether all of `file` is valid in `encoding` and has none of `forbidden_sequences`."""
    file.seek(0)
    decoder = codecs.getincrementaldecoder(encoding)()
    previous_suffix = b""
    try:
        for block in iter(partial(file.read, _BLOCK_SIZE), b""):
            decoder.decode(block)
            window = previous_suffix + block
            if any(sequence in window for sequence in forbidden_sequences):
                return False
            previous_suffix = block[-2:]
        decoder.decode(b"", final=True)
    except UnicodeError:
        return False
    return True


def _try_decode_line(line: bytes, encoding: str) -> str | None:
    try:
        return line.decode(encoding)
    except UnicodeDecodeError:
        return None


def _identify_line_encoding(line: bytes) -> str | None:
    """Return the encoding that the byte structure of `line` shows, or None. A UTF-8 line may have invalid bytes."""
    if _JIS_ESCAPE.search(line):
        return "iso2022_jp_ext"
    utf_8_text = line.decode(errors="replace")
    invalid_count = utf_8_text.count("\ufffd") - line.count("\ufffd".encode())
    if not invalid_count:
        # One or two legacy Japanese characters can be valid two-byte UTF-8 by coincidence.
        characters = [character for character in utf_8_text if not character.isascii()]
        is_coincidence = len(characters) <= 2 and all("\u0100" <= character < "\u0800" for character in characters)
        return None if is_coincidence else "utf-8"
    japanese_texts = {encoding: _try_decode_line(line, encoding) for encoding in _JAPANESE_ENCODINGS}
    for encoding, text in japanese_texts.items():
        # 0x81 is the lead byte of cp932's punctuation, and is unassigned in Windows-1252.
        if text and (_KANA_BIGRAM.search(text) or b"\x81" in line):
            return encoding
    may_be_japanese = any(japanese_texts.values()) and not _ENGLISH_PHRASE.search(utf_8_text)
    is_mostly_valid = len(_COMMON_NON_ASCII.findall(utf_8_text)) >= invalid_count
    if (is_mostly_valid and not may_be_japanese) or _TYPOGRAPHIC_PUNCTUATION.search(utf_8_text):
        return "utf-8"
    return None


def _is_western_line(line: bytes, japanese_text: str) -> bool:
    """Return whether `line` is English in Windows-1252 that also decodes as `japanese_text` (mayor’s as mayor痴)."""
    text = line.decode("cp1252", errors="replace")
    is_english = _ENGLISH_PHRASE.search(text) and not _IMPLAUSIBLE_CP1252.search(text)
    return bool(is_english and _SCRIPT_CHANGE_IN_WORD.search(japanese_text))


def _detect_code_page(file: IO[bytes]) -> str:
    lines = b"".join(line for _, line in islice(_iterate_non_ascii_lines(file), _MAX_SAMPLE_LINES))
    words = b" ".join(_NON_ASCII_WORD.findall(lines))
    if not _IMPLAUSIBLE_CP1252.search(words.decode("cp1252", errors="replace")):
        return "cp1252"
    line_detection = chardet.detect(lines, compat_names=False, prefer_superset=True)
    word_detection = chardet.detect(words, compat_names=False, include_encodings=_LIKELY_ENCODINGS)
    # English context outweighs a few kanji in `line_detection`.
    has_quoted_japanese = line_detection["language"] == "en" and word_detection["encoding"] in _JAPANESE_ENCODINGS
    is_uncertain = line_detection["confidence"] < _MIN_CONFIDENCE
    detection = word_detection if has_quoted_japanese or is_uncertain else line_detection
    return detection["encoding"] or "cp1252"


def _find_reference_encoding(file: IO[bytes]) -> tuple[int | None, str]:
    """Return the number and encoding of the first line that identifies one, or None and a detected code page."""
    for line_number, line in _iterate_non_ascii_lines(file):
        if encoding := _identify_line_encoding(line):
            return line_number, encoding
    return None, _detect_code_page(file)


def _detect_legacy_encoding(file: IO[bytes]) -> str:
    """Return the encoding of a file that is not UTF-8, after checking that every line has it."""
    reference_line_number, encoding = _find_reference_encoding(file)
    for line_number, line in _iterate_non_ascii_lines(file):
        text = _try_decode_line(line, encoding)
        line_encoding = _identify_line_encoding(line)
        if text is not None and line_encoding is None and encoding in _JAPANESE_ENCODINGS:
            line_encoding = "cp1252" if _is_western_line(line, text) else None
        if text is not None and line_encoding in (None, encoding):
            continue
        if reference_line_number in (None, line_number):
            raise _make_encoding_error(line_number)
        raise _make_encoding_error(line_number, f"differs from that of line {reference_line_number} ({encoding})")
    return encoding
