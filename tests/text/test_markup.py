import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suiko.text.block_parser import parse_blocks
from suiko.text.blocks import NON_CONTENT_KINDS
from suiko.text.language import detect_language
from suiko.text.sentences import select_body_sentences, split_sentences

pytestmark = pytest.mark.quick

CLAIM = "Repairs cost £9 million."


def extract_standalone_texts(text):
    return [sentence.standalone_text for sentence in split_sentences(text, detect_language(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('<p><svg class="i"/>It shuts.</p><p>It leaks.</p><svg><title>Icon</title></svg>', ["It shuts.", "It leaks."]),
        (
            "<p><ruby>図書館<rt>としょかん</ruby>を休む。</p><p><ruby>屋根<rp>(<rt>やね<rp>)</ruby>を直す。</p>",
            ["図書館を休む。", "屋根を直す。"],
        ),
        ("<html><head><title>Site</title><body><p>one item<p>two items", ["one item", "two items"]),
        ("<ul><li>one item<li>two items</ul>last line", ["one item", "two items", "last line"]),
        ("<div>Mayor\r\n  <a href=x>Maria Lopez</a>\r\n  Resigns</div>", ["Mayor Maria Lopez Resigns"]),
        ("<p>図書館を\n休む。</p>", ["図書館を休む。"]),
        ("<p>If a < b and c<d or e>f, it shuts.</p>", ["If a < b and c<d or e>f, it shuts."]),
        ("If a<b and c>d, use List<String>.", ["If a<b and c>d, use List<String>."]),
        ("<p>R&D costs &pound;5&nbsp;million &amp; more&#46;</p>", ["R&D costs £5 million & more."]),
        ("<p>It is <del>free</del> <s>£1</s> <strike>£2</strike> £4.</p>", ["It is £4."]),
        ('<p hidden>No.<p style="display: none">No.<p>It shuts.<!-- <p>No. --></p>', ["It shuts."]),
        ('<script>a = "<p>No.</p>"</script><p title="a<b>c">It shuts.</p>', ["It shuts."]),
        ("<p>It opened in 1990<sup>2</sup> at last.</p>", ["It opened in 1990² at last."]),
        ("<s>It shuts.</s> <s>It leaks.</s>", ["It shuts.", "It leaks."]),
        ("<answer>\n- It shuts\n- <name>Maria</name> objects\n</answer>", ["It shuts", "Maria objects"]),
        ("Use `<del>` and `</del>` for this.", ["Use `<del>` and `</del>` for this."]),
        ("<table><tr><td><p>It shuts. It leaks.</p></td></tr></table>", ["It shuts.", "It leaks."]),
        ("It is ~~free~~ [£4](https://a.example/b_(c))![logo](l.png).", ["It is £4."]),
        ("See [the\r\nplan][1] for 5\\%.\r\n\r\n[1]: https://a.example/", ["See the plan for 5%."]),
        ("- ~~It shuts\n- It leaks~~", ["~~It shuts", "It leaks~~"]),
        ("    It shuts in May.\n\n    It leaks.", ["It shuts in May.", "It leaks."]),
        ("<think>Maybe 8 weeks.</think>It shuts.", ["It shuts."]),
        ("Maybe it is 8 weeks, or it is not.\n</think>\n\n休館する。", ["休館する。"]),
        ("```python\n# Add the fees up.\ntotal = sum(fees)\n```\nIt shuts.", ["It shuts."]),
        ("```bash\npip install pool\n```\nIt shuts.", ["It shuts."]),
        ("```summary\nIt shuts in May\nand opens in June.\n```", ["It shuts in May and opens in June."]),
        ("+++\ntitle = 'Pool'\n+++\nIt shuts.", ["It shuts."]),
        ("['It shuts', \"It's old\"]", ["It shuts", "It's old"]),
        ('```json\n{"summary": "It is \\"shut\\". It costs \\u00a35."}\n```', ['It is "shut".', "It costs £5."]),
        (
            '{"shops": [{"name": "Harbour shop", "seats": 65, "parking": true}]}',
            ["name: Harbour shop, seats: 65, parking: true."],
        ),
        ('{"days": ["Sat", "Sun"], "hours": {"Sat": "9|5"}}', ["days: Sat, Sun.", "hours Sat: 9|5."]),
        ('See this.\n{"a": "It shuts in May."}\n{"a": 1}', ["See this.", "It shuts in May.", "a: 1."]),
        (
            "Council votes to close the pool in March\nMaria Lopez, the mayor, said that the\nbaths need repairs.",
            ["Council votes to close the pool in March", "Maria Lopez, the mayor, said that the baths need repairs."],
        ),
    ],
)
def test_split_sentences_returns_visible_text(text, expected):
    assert extract_standalone_texts(text) == expected


def test_html_table_resolves_spans_and_omitted_end_tags():
    page = """<figure><table><caption>Fees</caption>
        <tr><th rowspan=2>Pool<th colspan=2>Fee<tr><th>Adult<th>Child
        <tr><td rowspan=2>North<td>£4<td><p>£2<p>free on Sunday<tr><td colspan=2>shut</table></figure>"""
    rows = select_body_sentences(page, "en")
    assert [row.standalone_text for row in rows] == [
        "Pool: North, Fee Adult: £4, Fee Child: £2; free on Sunday.",
        "Pool: North, Fee Adult / Fee Child: shut.",
    ]
    assert {row.block.heading for row in rows} == {"Fees"}


def test_standalone_text_keeps_column_titles_in_chunks_of_long_row():
    table = f"| Pool | Notes | Fee |\n|-|-|-|\n| North | {'word ' * 200}| £4 |"
    first, last = (row.standalone_text for row in select_body_sentences(table, "en"))
    assert first.startswith("Pool: North, Notes: word")
    assert last.startswith("Notes: word")
    assert last.endswith("word, Fee: £4.")


def test_select_body_sentences_excludes_peripheral_text():
    page = "<nav>Go home.</nav><p>It shuts.</p><figure><figcaption>The pool.</figcaption></figure>"
    assert extract_standalone_texts(page) == ["Go home.", "It shuts.", "The pool."]
    assert [sentence.text for sentence in select_body_sentences(page, "en")] == ["It shuts."]


@pytest.mark.parametrize(
    "template",
    [
        *("<think>{}", "{}</think>", "<think>{}<think>No.</think>", "<!-- {}", "<del>{}", "<script>{}", "<svg>{}"),
        *("<rt>{}<p>Next.", '<a href="{}', "<{} It is > 3.", "~~{}", "```\n{}", "```python\n{}", "```{}\n```"),
        *("```python\nx = 1\ny = 2\n{}\n```", "<pre>{}</pre>", "---\n{}\n---\nNext.", "---\na: b\n{}", '{{"a": "{}'),
        *("[a]: {}", "<span hidden>{}", "<aside>{}</aside>", '{{"{}": "It is so."}}'),
    ],
)
def test_split_sentences_keeps_claim_inside_ambiguous_markup(template):
    assert any(CLAIM in sentence.text for sentence in split_sentences(template.format(CLAIM), "en"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# A\n### B\n## C\nOne.\n# D\nTwo.", [("A", "C"), ("D",)]),
        ("A\n===\nB\n---\nOne.", [("A", "B")]),
        ("# A\nMyths:\n- One.\n\nTwo.", [("A", "Myths:"), ("A",)]),
        ("- Myths:\n  - One.\n- Two.", [("Myths:",), ()]),
        ("<h2>A</h2><p>It is so. Myths:</p><ul><li>One.</ul><p>Two.", [("A", "Myths:"), ("A",)]),
        ("<dl><dt>Myth<dd>One.<dt>Fact<dd>Two.</dl>One.", [("Myth",), ("Fact",), ()]),
        ("<h1>A</h1><details><summary>Myth</summary>One.</details>Two.", [("A", "Myth"), ("A",)]),
    ],
)
def test_parse_blocks_assigns_heading_path(text, expected):
    body = [block for block in parse_blocks(text) if block.text in ("One.", "Two.")]
    assert [block.heading_path for block in body] == expected
    assert [block.heading for block in body] == [path[-1] if path else "" for path in expected]


@pytest.mark.parametrize("unit", ["A. ", "<!--", "<rt>", "<svg/>", "<div>", "<b>", '<a x="', "![", '{"a":', "> "])
def test_split_sentences_keeps_text_after_repeated_markup(unit):
    assert split_sentences(f"{unit * 2000}\n\n{CLAIM}", "en")[-1].text.endswith(CLAIM)


# WORD is visible and HIDDEN is not. Each WORD is numbered once the document is complete.
HTML_INLINE = st.lists(
    st.sampled_from(
        [
            *("WORD", "WORD.", "<b>WORD</b>", "<i>WORD", "<svg/>", "<br>", "&amp;", "1 < 2", "\n", "<!-- HIDDEN -->"),
            *("<del>HIDDEN</del>", "<ruby>WORD<rt>HIDDEN</ruby>", "<span hidden>HIDDEN</span>", '<img alt="HIDDEN">'),
        ]
    ),
    max_size=4,
).map(" ".join)
HTML_TEMPLATES = [
    *("<p>{}<p>{}</p>", "<div>{}</div>{}", "<ul><li>{}<li>{}</ul>", "<h2>{}</h2>{}", "<dl><dt>{}<dd>{}</dl>"),
    *("<figure>{}<figcaption>{}</figcaption></figure>", "<details><summary>{}</summary>{}</details>"),
    *("<table><tr><th>{}<th>WORD<tr><td colspan=2>{}</table>", "<table><caption>{}<tr><td>WORD<td>{}</table>"),
]
HTML = st.recursive(
    HTML_INLINE, lambda inner: st.builds(str.format, st.sampled_from(HTML_TEMPLATES), inner, inner), max_leaves=8
)
MARKDOWN_INLINE = st.lists(
    st.sampled_from(["WORD", "WORD.", "**WORD**", "[WORD](a/HIDDEN)", "![HIDDEN](a.png)", "~~HIDDEN~~", "`WORD`"]),
    min_size=1,
    max_size=4,
).map(" ".join)
MARKDOWN_TEMPLATES = [
    *("{}\n{}", "# {}\n{}", "- {}\n  - {}", "> {}\n> {}", "| {} | WORD |\n|-|-|\n| {} | WORD |"),
    *("```text\n{}\n```\n{}", "{}<think>HIDDEN</think>{}", "{}\n```c\nHIDDEN();\n```\n{}"),
]
MARKDOWN = st.lists(
    st.builds(str.format, st.sampled_from(MARKDOWN_TEMPLATES), MARKDOWN_INLINE, MARKDOWN_INLINE), max_size=4
).map("\n\n".join)
JSON = st.recursive(
    st.sampled_from(["WORD", 'It is "WORD" é 😀.\nWORD it is.', "", 1.5, None]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
).map(lambda value: json.dumps({"key": value}, indent=1))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(HTML | MARKDOWN | JSON, st.sampled_from(["\n", "\r\n"]))
def test_parse_blocks_aligns_each_visible_word_exactly_once(template, newline):
    text = re.sub("WORD", lambda match: f"w{match.start()}x", template).replace("\n", newline)
    actual = []
    for block in parse_blocks(text):
        if block.kind not in NON_CONTENT_KINDS:
            assert "HIDDEN" not in block.text
            actual += [
                (word[0], block.aligned_text.get_span(*word.span())) for word in re.finditer(r"w\d+x", block.text)
            ]
    expected = [(word[0], (*word.span(), word[0])) for word in re.finditer(r"w\d+x", text)]
    assert sorted(actual) == sorted(expected)


FRAGMENTS = [
    *"<>[]()!\\\"'{}:,|&#`~- \n\r\x00\x0c\ufeffaあ.",
    *("```", "~~", "<p>", "</p>", "<table>", "<tr>", "<td>", "<th>", "</table>", "<pre>", "</pre>", "<!--", "-->"),
    *("<think>", "</think>", "<br>", "<h1>", "</h1>", "&#0;", "&#1;", "---\n", '{"a":', '"b"}', "](a/b)", "[a]: /b\n"),
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_split_sentences_has_valid_offsets_in_malformed_markup(text):
    for sentence in split_sentences(text, "en", limit_length=True):
        aligned_text = sentence.aligned_text
        assert len(aligned_text.text) == len(aligned_text.starts) == len(aligned_text.ends)
        assert 0 <= sentence.span.start < sentence.span.end <= len(text)
        assert list(aligned_text.starts) == sorted(aligned_text.starts)
