"""Links from a notebook's output to the files that it exported."""

import os
from collections.abc import Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from suiko.study.widgets import is_interactive


@cache
def _find_jupyter_server() -> dict[str, Any] | None:
    """Return the description of the Jupyter server that started this kernel."""
    from jupyter_server.serverapp import list_running_servers

    parent_pid = os.environ.get("JPY_PARENT_PID")
    return next((server for server in list_running_servers() if str(server["pid"]) == parent_pid), None)


def _make_server_url(path: Path) -> str | None:
    """Return None if the server does not serve `path`.

    JupyterLab resolves a relative link to the tab that it has open, even if the file has changed. A /files/ URL is
    left to the browser, and its modification time bypasses the browser's cache.
    """
    server = _find_jupyter_server()
    if server is None:
        return None
    root_directory = Path(server["root_dir"]).resolve()
    if not path.is_relative_to(root_directory):
        return None
    relative_path = path.relative_to(root_directory)
    if any(component.startswith(".") for component in relative_path.parts):
        return None
    return f"{server['base_url']}files/{quote(relative_path.as_posix())}?modified={path.stat().st_mtime_ns}"


def render_file_links(paths: Sequence[Path], executed_notebook_directory: Path) -> str:
    """Return a link to each of `paths`, which share a directory, or its full path where no link would work."""
    if is_interactive():
        urls = [_make_server_url(path) for path in paths]
    else:
        urls = [quote(path.relative_to(executed_notebook_directory, walk_up=True).as_posix()) for path in paths]
    if not all(urls):
        return "<br>".join(f"<code>{escape(str(path))}</code>" for path in paths)
    links = [
        f'<a href="{escape(str(url))}" target="_blank">{escape(path.name)}</a>'
        for path, url in zip(paths, urls, strict=True)
    ]
    return f"{' '.join(links)} in <code>{escape(str(paths[0].parent))}</code>"
