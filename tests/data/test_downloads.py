import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from suiko import SuikoError
from suiko.data import downloads

pytestmark = pytest.mark.quick

RECORD = json.dumps({"example_id": 1, "source_text": "a", "summary_text": "b", "sentences": []})
INVALID_BODIES = pytest.mark.parametrize("body", ["", "\n", "null", '{"message": "Not Found"}', RECORD[:-5]])


@pytest.fixture
def served_path(tmp_path, monkeypatch):
    """The file that a loopback mirror serves as JaFaithSum."""
    path = tmp_path / "mirror" / downloads.REPOSITORY_PATHS["jafaithsum"] / "dataset.jsonl"
    path.parent.mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("SUIKO_CORPUS_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setattr(downloads, "RETRY_COUNT", 0)
        yield path
        server.shutdown()


@INVALID_BODIES
def test_download_corpus_does_not_cache_invalid_file(served_path, tmp_path, body):
    served_path.write_text(body)
    with pytest.raises(SuikoError, match="cannot download"):
        downloads.download_corpus("jafaithsum")
    assert not list((tmp_path / "cache").rglob("*.jsonl"))


@INVALID_BODIES
def test_download_corpus_replaces_invalid_cached_file(served_path, body):
    served_path.write_text(RECORD)
    cached_path = downloads.download_corpus("jafaithsum") / "dataset.jsonl"
    cached_path.write_text(body)
    downloads.download_corpus("jafaithsum")
    served_path.unlink()
    downloads.download_corpus("jafaithsum")
    assert cached_path.read_text() == RECORD
