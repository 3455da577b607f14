import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect
from study.helpers import read_files

from suiko.study.notebook_registry import NOTEBOOK_DIRECTORY


def wait_until(get_value, timeout=120):
    deadline = time.monotonic() + timeout
    while not (value := get_value()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return value


def open_notebook(browser, server, name):
    page = browser.new_page(viewport={"width": 1300, "height": 7000})
    page.set_default_timeout(180_000)
    page.goto(f"{server['url']}lab/tree/notebooks/{name}.ipynb?token={server['token']}")
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'")
    return page


def run_all_cells(page, extra_parameters):
    """Run one cell at a time, so that the cells after an error run too."""
    page.evaluate(
        """(extraParameters) => void (async () => {
            const notebook = jupyterapp.shell.currentWidget.content;
            const parameters = notebook.widgets[1].model.sharedModel;
            parameters.setSource(`${parameters.getSource()}\\n${extraParameters}`);
            for (let index = 0; index < notebook.widgets.length; index++) {
                notebook.activeCellIndex = index;
                await jupyterapp.commands.execute("notebook:run-cell");
            }
            window.completedParameters = extraParameters;
        })()""",
        extra_parameters,
    )
    page.wait_for_function("expected => window.completedParameters === expected", arg=extra_parameters)


@pytest.fixture
def server(tmp_path):
    """JupyterLab as `make lab` starts it."""
    shutil.copytree(NOTEBOOK_DIRECTORY, tmp_path / "notebooks")
    directory_variables = {
        f"JUPYTER{name}_DIR": str(tmp_path / "jupyter")
        for name in ("_RUNTIME", "_CONFIG", "LAB_WORKSPACES", "LAB_SETTINGS")
    }
    offline_options = [
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--expose-app-in-browser",
        *offline_options,
    ]
    process = subprocess.Popen([*command, tmp_path], env=os.environ | directory_variables)
    try:
        paths = wait_until(lambda: [path for path in tmp_path.glob("jupyter/jpserver-*.json") if path.stat().st_size])
        yield json.loads(paths[0].read_bytes())
    finally:
        process.terminate()
        process.wait(timeout=60)


def test_pair_analysis_exports_follow_the_parameters(server, browser, tmp_path, tmp_path_factory):
    output_directory = tmp_path / "runs" / "demo"
    page = open_notebook(browser, server, "01_pair_analysis")

    def open_chart():
        with page.expect_popup() as popup:
            page.get_by_role("link", name="pair_distances.svg").click()
        popup.value.wait_for_load_state()
        return popup.value.content()

    run_all_cells(page, "threshold = 0.95")
    assert "threshold 0.95" in open_chart()
    assert (output_directory / "figures" / "added_words.png").exists()

    expected_files = read_files(output_directory)
    run_all_cells(page, "threshold = -1")
    expect(page.get_by_text("nothing is exported").first).to_be_visible()
    assert read_files(output_directory) == expected_files

    run_all_cells(page, "threshold = 0.25")
    assert "threshold 0.25" in open_chart()
    expect(page.get_by_text("No word is added in the pairs up to 0.25.").first).to_be_visible()
    assert not list(output_directory.glob("figures/added_words.*"))
    page.screenshot(path=tmp_path / "inside.png")

    outside_directory = tmp_path_factory.mktemp("outside")
    run_all_cells(page, f"threshold = 0; out = {str(outside_directory)!r}")
    expect(page.get_by_text(str(outside_directory / "tables" / "pair_counts.tex"))).to_be_visible()
    expect(page.get_by_role("link", name="pair_counts.tex")).to_have_count(0)
    assert "No word is added" in (outside_directory / "records" / "01_pair_analysis.json").read_text()
    page.screenshot(path=tmp_path / "outside.png")


def test_sliders_redraw_in_jupyterlab(demo_run_directory, server, browser, tmp_path):
    shutil.copytree(demo_run_directory, tmp_path / "runs" / "demo")
    page = open_notebook(browser, server, "10_explore")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    handles = page.locator(".noUi-handle")
    expect(handles).to_have_count(4, timeout=180_000)
    for handle, view in zip(handles.all()[:3], page.locator(".widget-html-content").all()[:3], strict=True):
        previous_source = view.locator("img").get_attribute("src")
        handle.press("ArrowLeft")
        expect(view.locator("img")).not_to_have_attribute("src", previous_source, timeout=30_000)
    page.get_by_placeholder("Paste the article here").fill('The mayor said: "The pool will close."')
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".widget-html-content").last).to_contain_text("That summary, checked", timeout=60_000)
    expect(page.get_by_text("After: strength 0.25").first).to_be_visible()
    user_text_view = page.locator(".widget-html-content").last
    expect(user_text_view).to_contain_text("Nothing was cut from the extracted sentences at strength 0.5")
    handles.last.press("ArrowLeft")
    expect(user_text_view).to_contain_text("at strength 0.25", timeout=60_000)
    page.screenshot(path=tmp_path / "explore.png")
    assert (
        page.locator("[data-mime-type='application/vnd.jupyter.error'], .jp-RenderedText:has-text('Traceback')").count()
        == 0
    )
