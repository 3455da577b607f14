import json
from itertools import pairwise

import pandas as pd
import pytest
from playwright.sync_api import expect

from suiko import SuikoError
from suiko.study import rating_sheets


@pytest.fixture
def sheet_directory(tmp_path):
    texts = [[f"{kind} {number}\n東京" for number in range(6)] for kind in ("=<script>gold", "long", "short")]
    rating_sheets.export_sheets(tmp_path, *texts, seed=0)
    return tmp_path


def test_export_is_blind_and_balanced(sheet_directory):
    batch = pd.read_csv(sheet_directory / "mturk.csv", encoding="ascii")
    assert batch.summary_a.str.startswith("short").sum() == 3
    assert batch.reference[0].startswith("&#61;&lt;script&gt;")
    for name in ("mturk.csv", "rating_page.html"):
        assert not any(word in (sheet_directory / name).read_text() for word in ("rewrit", "extract"))


def test_read_votes_unblinds_mturk_results(sheet_directory):
    batch = pd.read_csv(sheet_directory / "mturk.csv")
    shorter = batch.summary_a.str.startswith("short").map({True: "a", False: "B"})
    answers = {
        "Answer.redundancy": shorter,
        "Answer.understanding": "Fair",
        "Answer.overall": shorter.map({"a": "B", "B": "A"}),
    }
    workers = [("w1", "Approved"), ("w2", "Submitted"), ("w3", "Rejected")]
    results = pd.concat(
        batch.add_prefix("Input.").assign(WorkerId=name, AssignmentStatus=status, **answers) for name, status in workers
    )
    results.to_excel(sheet_directory / "results.xlsx", index=False)
    expected_key = (sheet_directory / "key.json").read_bytes()
    votes = rating_sheets.read_votes(sheet_directory, sheet_directory).value_counts(["criterion", "choice"]).to_dict()
    assert votes == {("redundancy", "rewrite"): 12, ("understanding", "fair"): 12, ("overall", "extract"): 12}
    assert (sheet_directory / "key.json").read_bytes() == expected_key


def test_export_keeps_key_entries_and_skips_unchanged_summaries(tmp_path):
    keys = []
    samples = [(["long", "same"], ["short", "same"], 1), (["short", "short"], ["long", "long"], 2)]
    for seed, (extracts, rewrites, max_item_count) in enumerate(samples * 2):
        assert rating_sheets.export_sheets(tmp_path, ["gold", "gold"], extracts, rewrites, seed) <= max_item_count
        keys.append(json.loads((tmp_path / "key.json").read_bytes())["rewrite"])
    assert len(keys[0]) == 1 and all(earlier.items() <= later.items() for earlier, later in pairwise(keys))


def test_read_votes_accepts_earlier_sample_and_rejects_invalid_rows(sheet_directory):
    item = pd.read_csv(sheet_directory / "mturk.csv")["item"][0]
    rating_sheets.export_sheets(sheet_directory, ["other"], ["texts"], ["now"], seed=1)
    path = sheet_directory / "votes.csv"
    path.write_text(f"item,rater,redundancy,understanding,overall\n{item},me,fair,,\n")
    assert rating_sheets.read_votes(path, sheet_directory).choice.tolist() == ["fair"]
    for row, message in ((f"{item},me,C,A,A", "write A, B or fair"), ("c0,me,A,A,A", "is not in")):
        path.write_text(f"item,rater,redundancy,understanding,overall\n{row}\n")
        with pytest.raises(SuikoError, match=f"row 2: .*{message}"):
            rating_sheets.read_votes(path, sheet_directory)


def test_page_stores_and_downloads_ratings(sheet_directory, browser):
    page = browser.new_page()
    page.goto((sheet_directory / "rating_page.html").as_uri())
    page.get_by_label("Your name").fill('Aoi, "A"')
    for section in page.locator("section").all():
        assert section.locator("blockquote").first.inner_text().startswith("=<script>gold")
        shorter = "A" if section.locator("blockquote").nth(1).inner_text().startswith("short") else "B"
        for group, choice in zip(section.get_by_role("radiogroup").all(), (shorter, "fair", shorter), strict=True):
            group.get_by_label(choice, exact=True).check()
    page.reload()
    assert page.locator("#progress").inner_text() == "6 of 6 stories rated"
    page.screenshot(path=sheet_directory / "rating_page.png")
    with page.expect_download() as download:
        page.get_by_role("button").click()
    download.value.save_as(sheet_directory / "saved.csv")
    votes = rating_sheets.read_votes(sheet_directory / "saved.csv", sheet_directory)
    assert set(votes.rater) == {'Aoi, "A"'}
    assert votes.choice.value_counts().to_dict() == {"rewrite": 12, "fair": 6}


def test_page_merges_tabs_and_separates_raters(sheet_directory, browser):
    context = browser.new_context(viewport={"width": 390, "height": 800})
    downloads = []
    first = context.new_page()
    second = context.new_page()
    for page_index, page in enumerate((first, second)):
        page.on("download", downloads.append)
        page.goto((sheet_directory / "rating_page.html").as_uri())
        page.get_by_label("Your name").fill("Aoi")
        page.get_by_label("Your name").press("Enter")
        page.get_by_role("radiogroup").nth(page_index).get_by_text("B", exact=True).click()
    first.reload()
    assert [radio.input_value() for radio in first.locator("input:checked").all()] == ["B", "B"]
    second.get_by_label("Your name").fill("Ben")
    assert not second.locator("input:checked").count() and not downloads
    assert all(
        label.evaluate("label => label.getClientRects().length") == 1 for label in first.locator(".choice").all()
    )


def write_results(sheet_directory, **columns):
    """Write MTurk results in which one worker gives the same answers on every item."""
    batch = pd.read_csv(sheet_directory / "mturk.csv").add_prefix("Input.")
    path = sheet_directory / "results.csv"
    batch.assign(WorkerId="w1", AssignmentStatus="Approved", **columns).to_csv(path, index=False)
    return path


ANSWERS = {"redundancy": "A", "understanding": "fair", "overall": "B"}
RADIO_GROUPS = {name: {option: option == answer for option in ("A", "B", "fair")} for name, answer in ANSWERS.items()}


@pytest.mark.parametrize(
    "columns",
    [
        {"Answer.taskAnswers": json.dumps([ANSWERS])},
        {"Answer.taskAnswers": json.dumps(ANSWERS)},
        {"Answer.taskAnswers": json.dumps([RADIO_GROUPS | {"comment": "A. Good"}])},
        {"Answer.taskAnswers": json.dumps([{name: {"label": answer} for name, answer in ANSWERS.items()}])},
        *(
            {
                f"Answer.{name}.{option}": format_flag(is_checked)
                for name, group in RADIO_GROUPS.items()
                for option, is_checked in group.items()
            }
            for format_flag in (json.dumps, int, lambda flag: str(flag).upper(), lambda flag: "true" if flag else "")
        ),
    ],
)
def test_read_votes_accepts_crowd_html_layout(sheet_directory, columns):
    classic_columns = {f"Answer.{name}": answer for name, answer in ANSWERS.items()}
    expected = rating_sheets.read_votes(write_results(sheet_directory, **classic_columns), sheet_directory)
    assert len(expected) == 18
    assert rating_sheets.read_votes(write_results(sheet_directory, **columns), sheet_directory).equals(expected)


@pytest.mark.parametrize(
    ("task_answers", "message"),
    [
        ("[{", "row 2: Answer.taskAnswers is not a JSON list"),
        ('"A"', "row 2: Answer.taskAnswers is not a JSON list"),
        ("[1]", "row 2: Answer.taskAnswers is not a JSON list"),
        (json.dumps([ANSWERS | {"overall": {"A": True, "B": True}}]), "row 2: overall is both A and B"),
        (json.dumps([ANSWERS | {"overall": {"C": True}}]), "row 2: overall is 'c'"),
        (json.dumps([{"redundancy": "A", "understanding": "A", "best": "A"}]), "is named 'overall'"),
    ],
)
def test_read_votes_rejects_invalid_task_answers(sheet_directory, task_answers, message):
    with pytest.raises(SuikoError, match=message):
        rating_sheets.read_votes(
            write_results(sheet_directory, **{"Answer.taskAnswers": task_answers}), sheet_directory
        )


@pytest.mark.parametrize("text", ["a,b\n1,2\n", "item,overall\nc0,A\n", "item,rater\nc0,me\n", '{"a": 1}\n'])
def test_read_votes_missing_column_error_names_no_option(sheet_directory, text):
    (sheet_directory / "votes.csv").write_text(text)
    with pytest.raises(SuikoError, match="column") as error:
        rating_sheets.read_votes(sheet_directory / "votes.csv", sheet_directory)
    assert "--" not in str(error.value)


def test_read_votes_merges_name_variants(sheet_directory):
    names = ["Ann Lee", "ann lee", " ＡＮＮ　 ＬＥＥ", "山田 太郎", "山田太郎", "Anna Lee"]
    items = pd.read_csv(sheet_directory / "mturk.csv")["item"]
    pd.DataFrame({"item": items, "rater": names, **ANSWERS}).to_csv(sheet_directory / "votes.csv", index=False)
    assert rating_sheets.read_votes(sheet_directory, sheet_directory).rater.unique().tolist() == [
        "Ann Lee",
        "山田 太郎",
        "Anna Lee",
    ]


def test_export_archives_replaced_files(sheet_directory):
    expected = {name: (sheet_directory / name).read_bytes() for name in ("mturk.csv", "rating_page.html")}
    assert rating_sheets.export_sheets(sheet_directory, ["gold"], ["same"], ["same"], seed=0) == 0
    for _ in range(2):
        rating_sheets.export_sheets(sheet_directory, ["other"], ["texts"], ["now"], seed=1)
    assert {path.name: path.read_bytes() for path in sheet_directory.glob("previous/*/*")} == expected


def test_page_asks_for_the_name_and_lists_unanswered_questions(sheet_directory, browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto((sheet_directory / "rating_page.html").as_uri())
    groups = page.get_by_role("radiogroup")
    for control in (groups.last.get_by_text("B", exact=True), page.get_by_role("button")):
        control.click()
        expect(page.get_by_role("alert")).to_contain_text("enter your name")
        expect(page.get_by_role("alert")).to_be_in_viewport()
        expect(page.get_by_label("Your name")).to_be_focused()
    page.screenshot(path=sheet_directory / "no_name.png")
    page.get_by_label("Your name").fill("Ann Lee")
    expect(page.locator("#name-message")).to_be_empty()
    for index in set(range(18)) - {4, 5, 15}:
        groups.nth(index).get_by_label("A", exact=True).check()
    with page.expect_download():
        page.get_by_role("button").click()
    links = page.get_by_role("status").get_by_role("link")
    expect(links).to_have_text(["Story 2: question 2, 3", "Story 6: question 1"])
    expect(links.first).to_be_in_viewport()
    page.screenshot(path=sheet_directory / "partial.png")
    links.first.click()
    expect(groups.nth(4)).to_be_in_viewport()
    expect(page.locator(".unanswered")).to_have_count(3)
    page.get_by_label("Your name").fill("ａｎｎ  lee")
    for index in (4, 5, 15):
        groups.nth(index).get_by_label("A", exact=True).check()
    expect(page.get_by_role("status")).to_contain_text("Every question is answered")
