"""Sliders and text boxes: interactive in JupyterLab, and static at their initial value under papermill."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import ipywidgets
import matplotlib.pyplot as plt
import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, display
from matplotlib.figure import Figure

from suiko.errors import SuikoError
from suiko.study import export

type View = Callable[..., Iterable[Any]]
"""Yields what to show: text, frames, figures and results."""


def is_interactive() -> bool:
    """Return whether a user runs this kernel. papermill's execute requests do not allow input."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel is not None and bool(kernel.get_parent()["content"].get("allow_stdin"))


def _render_element(element: object) -> str:
    if isinstance(element, Figure):
        plt.close(element)
        return export.render_image_html(export.render_png(element), "chart")
    if isinstance(element, pd.DataFrame):
        return export.render_table_html(element)
    if hasattr(element, "_repr_html_"):
        return element._repr_html_()
    return f"<p><b>{escape(str(element))}</b></p>"


def _render_view(view: View, *values: Any) -> str:
    try:
        return "".join(map(_render_element, view(*values)))
    except SuikoError as error:
        return _render_element(f"suiko: {error}")


def _make_output_widget(html: str) -> ipywidgets.HTML:
    return ipywidgets.HTML(html).add_class("jp-RenderedHTMLCommon")  # styles tables like other outputs


def _make_slider(description: str, values: Iterable[float], value: float) -> ipywidgets.SelectionSlider:
    options = sorted({value, *(round(float(option), 2) for option in values)})
    return ipywidgets.SelectionSlider(options=options, value=value, description=description, layout={"width": "40rem"})


def show_slider(view: View, description: str, values: Iterable[float], value: float) -> None:
    """Show `view(slider_value)` under a slider over `values` that starts at `value`."""
    if not is_interactive():
        display(HTML(_render_view(view, value)))
        return
    slider = _make_slider(description, values, value)
    output = _make_output_widget(_render_view(view, value))
    slider.observe(lambda change: setattr(output, "value", _render_view(view, change["new"])), "value")
    display(ipywidgets.VBox([slider, output]))


def show_text_boxes(view: View, description: str, values: Iterable[float], value: float, **examples: str) -> None:
    """Show `view(*texts, slider_value)`. The boxes start empty, and `examples` are the texts until Run is pressed."""
    texts = list(examples.values())
    initial_html = _render_view(view, *texts, value)
    if not is_interactive():
        display(HTML(initial_html))
        return
    layout = {"width": "95%", "height": "8rem"}
    boxes = [
        ipywidgets.Textarea(description=name, placeholder=f"Paste the {name} here", layout=layout) for name in examples
    ]
    slider = _make_slider(description, values, value)
    slider.continuous_update = False
    button = ipywidgets.Button(description="Run")
    output = _make_output_widget(initial_html)

    def update_output(_: Any) -> None:
        output.value = "<p>Working…</p>"
        output.value = _render_view(view, *texts, slider.value)

    def submit_texts(event: Any) -> None:
        texts[:] = [box.value for box in boxes]
        update_output(event)

    def change_value(event: Any) -> None:
        if any(box.value for box in boxes):
            submit_texts(event)
        else:
            update_output(event)

    slider.observe(change_value, "value")
    button.on_click(submit_texts)
    display(ipywidgets.VBox([*boxes, slider, button, output]))
