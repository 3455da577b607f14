"""Test each HTML page in a real browser. Screenshots are saved in each test's `tmp_path`."""

import re
from dataclasses import replace

import pytest

import suiko
from suiko.io.html import render_page
from suiko.io.spans import split_highlights
from suiko.results import Results

parametrize_width = pytest.mark.parametrize("width", [1280, 390])


@pytest.fixture
def open_page(browser, tmp_path, width):
    """A function that opens an HTML file at `width`, and asserts that it does not scroll horizontally."""

    def open_path(path):
        page = browser.new_context(viewport={"width": width, "height": 900}).new_page()
        page.goto(path.as_uri())
        page.screenshot(path=tmp_path / "page.png")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    return open_path


@pytest.fixture
def open_view(open_page, tmp_path):
    """A function that renders `rows` with the template `view`, and opens the page."""

    def render_and_open(view, rows):
        path = tmp_path / "page.html"
        path.write_text("".join(render_page(view, get_rows=lambda: rows)))
        return open_page(path)

    return render_and_open


@parametrize_width
def test_score_page_counts_and_sorts_1000_rows(open_view):
    supported, unsupported, unscored = suiko.score(
        "The pool costs £4 to enter.", ["The pool costs £4 to enter.", "It costs £9.", "N/A"], questions=False
    )
    results = [supported] * 1000
    results[1] = unscored
    results[700] = unsupported
    rows = [{"id": index, **result.to_dict(), "link": "x" * 400} for index, result in enumerate(results)]
    page = open_view("scores", rows)
    assert "998 supported 1 doubtful 1 not scored" in page.locator("p").first.inner_text()
    assert page.get_by_text("Signature:").count() == 1
    page.get_by_label("Sort worst first").check()
    assert page.locator("section b").all_inner_texts()[:3] == ["700", "0", "2"]
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.closest('section').querySelector('b').textContent") == "700"
    page.get_by_label("Sort worst first").uncheck()
    assert page.locator("section b").all_inner_texts() == [str(index) for index in range(1000)]


HTML_ARTICLE = """<html><body><h1>Pool news</h1>
<p><b>The Harwick pool</b> will close in <a href="/march">March</a>.</p>
<p>Repairs cost &pound;3.4 <em>million. Swimmers</em> plan a protest.</p></body></html>"""


@pytest.fixture(scope="module")
def html_score():
    return suiko.score(HTML_ARTICLE, "<p>Repairs cost <i>&pound;9.9 million</i>.</p><p>Swimmers plan a protest.</p>")


@parametrize_width
def test_score_page_separates_evidence_and_hides_html_markup(open_view, html_score):
    page = open_view("scores", [html_score.to_dict()])
    claim_details = page.locator("section details").first
    assert claim_details.locator(".main-evidence").inner_text().startswith("Repairs cost £3.4 million.")
    assert "The Harwick pool will close in March." in " ".join(
        claim_details.locator(".more-evidence").all_inner_texts()
    )
    assert "9.9" in page.locator("section .doubtful mark").first.inner_text()
    assert not re.search("[<>&]", page.locator(".rows").text_content())


@parametrize_width
def test_score_page_defines_metrics_and_collapses_signatures(open_view, html_score):
    rows = [html_score.to_dict() | {"signature": f"{html_score.signature}{index}"} for index in range(4)]
    page = open_view("scores", rows)
    assert page.locator("section").first.bounding_box()["y"] < 300
    page.get_by_text("What score, qags, coverage and F1 mean").click()
    assert page.locator(".definitions b:visible").all_inner_texts() == ["score", "qags", "coverage", "F1"]
    page.get_by_text("Models and versions").click()
    assert page.inner_text("body").count("Signature:") == 4


@pytest.mark.parametrize("width", [390])
def test_notebook_views_sort_independently(open_page, html_score, tmp_path):
    view = Results([replace(html_score, score=0.9), replace(html_score, score=0.1)])._repr_html_()
    (tmp_path / "notebook.html").write_text(f'<meta charset="utf-8">{view}{view}')
    page = open_page(tmp_path / "notebook.html")
    page.get_by_label("Sort worst first").last.check()
    assert page.locator("section b").all_inner_texts() == ["0", "1", "1", "0"]


@pytest.mark.parametrize("width", [390])
def test_score_page_orders_skipped_spans_by_offset(open_view, html_score):
    row = html_score.to_dict()
    first_claim = row["sentences"][0]
    row["skipped"] = [{"start": first_claim["end"], "end": first_claim["end"] + 1, "text": "but no date is given"}]
    paragraphs = open_view("scores", [row]).locator("section > p").all_inner_texts()
    assert [text.split()[0] for text in paragraphs[1:]] == ["Repairs", "Not", "Swimmers"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pool</b> will close", "pool will close"),
        ("It closes in <b>March.", "It closes in March."),
        ('See <a href="/a?b=1">the plan.', "See the plan."),
        ("<ruby>屋根<rt>やね</rt></ruby>を直す。", "屋根を直す。"),
        ('A <img src="a.png">map<!-- x --> is<br>here', "A map is here"),
        ("Fees</td><td>£4", "Fees; £4"),
        ("Fees &gt; &#163;4", "Fees > £4"),
        ("Use the <b> tag.", None),
        ("p < 0.05 and q > 1 at AT&T", None),
        ("List<String> and <tom@example.com>", None),
        ("<script>alert(1)</script> <img src=x onerror=alert(1)>", None),
    ],
)
def test_split_highlights_removes_markup_and_preserves_plain_text(text, expected):
    assert split_highlights({"start": 7, "text": text}, []) == [(expected or text, False)]


def test_split_highlights_maps_offsets_through_markup():
    span = {"start": 10, "text": "cost <i>&pound;9</i> in all"}
    assert split_highlights(span, [{"start": 18, "end": 26}]) == [("cost ", False), ("£9", True), (" in all", False)]


@parametrize_width
def test_summary_page_copies_summary(open_view, english_dataset):
    result = suiko.summarize(english_dataset.article[1], strength=1)
    page = open_view("summaries", [result.to_dict()])
    page.get_by_role("button", name="Copy").click()
    page.get_by_text("Copied").wait_for()
    assert page.evaluate("getSelection().toString()").strip() == result.summary


@parametrize_width
def test_pairs_page_preserves_spacing_and_reports_no_pairs(open_view):
    (pair,) = suiko.pairs("He paid the fine in May.", "Smith's firm paid the $5 fine.", threshold=2)
    row = {
        "source": pair.source,
        "target": pair.target,
        "distance": 1,
        "edits": [edit._asdict() for edit in pair.edits],
    }
    assert "Smith's firm He paid the $5 fine in May." in open_view("pairs", [row]).inner_text("body")
    assert "No pairs" in open_view("pairs", []).inner_text("body")


@parametrize_width
def test_report_links_have_targets(open_page, demo_run_directory):
    page = open_page(demo_run_directory / "index.html")
    targets = page.eval_on_selector_all("a", "links => links.map(link => link.hash.slice(1))")
    element_ids = page.eval_on_selector_all("[id]", "elements => elements.map(element => element.id)")
    assert len(targets) > 40
    assert set(targets) - {"top"} <= set(element_ids)
