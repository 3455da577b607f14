import pytest

from suiko.text.block_parser import parse_blocks
from suiko.text.sentences import select_body_sentences, split_sentences

pytestmark = pytest.mark.quick

MARKDOWN = """---
title: Notes
---
# The pool

It will close
in March.

- Repairs cost £3m.
- Swimmers object.

| Pool | Fee |
| --- | --- |
| Harwick | £4 |

```python
print(1)
```
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_parse_blocks_reads_markdown(newline):
    text = MARKDOWN.replace("\n", newline)
    assert [block.kind for block in parse_blocks(text)] == [
        *("front matter", "heading", "paragraph", "list item", "list item"),
        *("table header", "table row", "code"),
    ]
    first, *_, row = select_body_sentences(text, "en")
    assert first.text == "It will close in March."
    assert text[first.span.start : first.span.end] == f"It will close{newline}in March."
    assert row.standalone_text == "Pool: Harwick, Fee: £4."


def test_split_sentences_reads_html():
    page = "<h1>Pool</h1><script>x()</script><p>Fees &amp; fines <b>rise</b>. It closes.</p><ul><li>One item.</li></ul>"
    assert [(sentence.block.kind, sentence.text) for sentence in split_sentences(page, "en")] == [
        ("heading", "Pool"),
        ("paragraph", "Fees & fines rise."),
        ("paragraph", "It closes."),
        ("list item", "One item."),
    ]


def test_standalone_text_includes_speaker_in_every_sentence_of_turn():
    dialogue = "Wren: Who brings it?\nDagny: Not me. I will book the room."
    assert [sentence.standalone_text for sentence in split_sentences(dialogue, "en")][1:] == [
        "Dagny: Not me.",
        "Dagny: I will book the room.",
    ]


@pytest.mark.parametrize(
    ("log", "expected_speakers"),
    [
        ("14:06 nadia: Payments fail\n14:08 felix (support): Rolling back", ["nadia", "felix"]),
        ("20:11 美里\u3000椅子の店がいい\n20:13 航平\u3000予約する", ["美里", "航平"]),
        ("14:05 証明書が失効した。\n14:26 担当が連絡した。", ["", ""]),
    ],
)
def test_parse_blocks_starts_turn_at_timestamp_only_before_name(log, expected_speakers):
    assert [block.speaker for block in parse_blocks(log)] == expected_speakers


def test_parse_blocks_assigns_nearest_heading():
    blocks = parse_blocks("It opened.\n\n## Agreed\n- Buy a van.\n- Sell the car.")
    assert [block.heading for block in blocks if block.kind != "heading"] == ["", "Agreed", "Agreed"]
