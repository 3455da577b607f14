import io
import re
from itertools import permutations

import pytest
from helpers import CASES_DIRECTORY
from hypothesis import given
from hypothesis import strategies as st

from suiko import SuikoError
from suiko.commands import PAIRS_COLUMNS
from suiko.io.decoding import open_text
from suiko.io.reading import read_rows

pytestmark = pytest.mark.quick

HEADER = "article,summary\n"
ASCII_ROW = "The council said that the pool will close.,The pool will close.\n"
WESTERN_ROW = "It was the mayor’s plan to close the pool.,The pool will close.\n"
JAPANESE_ROW = "市は三月にプールを閉鎖すると発表した。,プールを閉鎖する。\n"
ENCODED_ROWS = {
    "utf-8 english": WESTERN_ROW.encode(),
    "utf-8 japanese": JAPANESE_ROW.encode(),
    "cp1252": WESTERN_ROW.encode("cp1252"),
    "cp932": JAPANESE_ROW.encode("cp932"),
    "euc_jp": JAPANESE_ROW.encode("euc_jp"),
    "iso2022_jp": JAPANESE_ROW.encode("iso2022_jp"),
}
MIXED_ENCODING_PAIRS = [
    (first, second) for first, second in permutations(ENCODED_ROWS, 2) if first.split()[0] != second.split()[0]
]


def decode_bytes(content):
    return open_text(io.BytesIO(content)).read()


@given(st.text(st.characters(codec="utf-8", exclude_characters="\x00\x1b\ufeff")))
def test_open_text_decodes_valid_utf_8(text):
    assert decode_bytes(text.encode()) == text


@pytest.mark.parametrize("text", ["a ~{ab~} b", "1 +AGE- 2", "\x1b[31mred\x1b[0m ’", "a\x00\nb", "mayorâ€™s \ufffd"])
def test_open_text_prefers_utf_8_to_similar_encodings(text):
    assert decode_bytes((HEADER + text).encode()) == HEADER + text


@pytest.mark.parametrize(
    "phrase",
    [
        *["¥500", "½ full", "2½ years", "£5", "€5", "30°C", "5 µm", "© 2020", "a—b", "• item", "wait…", "3×4", "5 m²"],
        *["café", "São Paulo", "Émile", "Ångström", "Zoë Müller", "Øre", "“I’m here…”", "“£5”", "a\xa0b", "§ 4", "±3"],
        *["CAFÉ", "Škoda", "1¼", "Acme™", "ação", "¿Qué?", "JOSÉ", "ESPAÑA", "MÜLLER", "Île", "‘café’…”"],
    ],
)
def test_open_text_detects_windows_1252_from_few_characters(phrase):
    text = f"{HEADER}They said {phrase} today.,It was said.\n"
    assert decode_bytes(text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", ["cp932", "euc_jp", "iso2022_jp", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize(
    "rows",
    [
        JAPANESE_ROW,
        "市長辞任,大阪\n",
        "He moved to 東京 last year.,He moved.\n",
        "It was the mayor’s plan.,A plan.\n" + JAPANESE_ROW,
        f"{JAPANESE_ROW}iPhone用,林\nThey met at the 本部 on a Monday.,多数\n",
    ],
)
def test_open_text_detects_japanese_and_wide_encodings(rows, encoding):
    assert decode_bytes((HEADER + rows).encode(encoding)) == HEADER + rows


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("“The mayor’s plan” – it’s over.\n", "mac_roman"),
        (WESTERN_ROW, "mac_roman"),
        (JAPANESE_ROW + "ｺﾒ,ﾃｽﾄ\n", "cp932"),
        ("The café opened last week, the owner said.\n", "mac_roman"),
        ("Город закроет бассейн в марте.\n", "cp1251"),
        ("A \ufffd was in the source.\n", "utf-16"),
    ],
)
def test_open_text_detects_other_encodings(text, encoding):
    assert decode_bytes((HEADER + text).encode(encoding)) == HEADER + text


@pytest.mark.parametrize("gap_row_count", [0, 5000])
@pytest.mark.parametrize(("first", "second"), MIXED_ENCODING_PAIRS)
def test_open_text_rejects_mixed_encodings_with_line_numbers(first, second, gap_row_count):
    content = HEADER.encode() + ENCODED_ROWS[first] + ASCII_ROW.encode() * gap_row_count + ENCODED_ROWS[second]
    with pytest.raises(SuikoError, match="text encoding") as error:
        decode_bytes(content)
    assert set(map(int, re.findall(r"line (\d+)", str(error.value)))) == {2, 3 + gap_row_count}


@pytest.mark.parametrize(
    "content",
    [
        "It’s a plan.,".encode() + "It’s £5.\n".encode("cp1252"),
        "The café.,".encode() + "The café.\n".encode("cp1252"),
        JAPANESE_ROW.encode()[:-3],
        ASCII_ROW.encode() * 9 + ASCII_ROW.encode("utf-16"),
        ASCII_ROW.encode() * 9 + ASCII_ROW.encode("utf-16-le"),
        HEADER.encode("utf-16") + ASCII_ROW.encode(),
        HEADER.encode("utf-16") + b" " + ASCII_ROW.encode(),
        bytes(range(256)),
    ],
)
def test_open_text_rejects_damaged_text(content):
    with pytest.raises(SuikoError, match=r"line \d+: the text encoding"):
        decode_bytes(content)


def test_read_rows_rejects_mixed_encodings_before_first_row():
    with pytest.raises(SuikoError, match=r"mixed_encoding\.csv\.gz, line \d+: the text encoding"):
        next(read_rows(CASES_DIRECTORY / "files" / "mixed_encoding.csv.gz", PAIRS_COLUMNS))


def test_pairs_command_rejects_mixed_encodings_on_stdin(run_main):
    content = HEADER.encode() + ENCODED_ROWS["cp1252"] + ENCODED_ROWS["utf-8 english"]
    exit_code, stdout, stderr = run_main("pairs", "-", stdin=content)
    assert (exit_code, stdout) == (1, "")
    assert "standard input, line 2: the text encoding" in stderr
