"""The corpora, user files and pretrained models that a study reads."""

import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import suiko
from suiko import SuikoError
from suiko.data import downloads, sample
from suiko.data.corpora import Corpora
from suiko.data.user_summaries import read_user_summaries

JANLI_CONTENT = (
    "sentence_A_Ja\tsentence_B_Ja\tentailment_label_Ja\tsplit\n雨だ\t晴れだ\tnon-entailment\ttest\n".encode()
)
STALL_TIMEOUT_SECONDS = 60


@contextmanager
def serve_responses(*responses):
    """Yield the URL of a loopback server that sends each (status, body) in turn, then 404s. A status of None stalls."""
    pending_responses = iter(responses)
    shutdown_event = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = next(pending_responses, (404, b""))
            if status is None:
                shutdown_event.wait(STALL_TIMEOUT_SECONDS)
                return
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body)

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            shutdown_event.set()
            server.shutdown()


def test_download_corpus_retries_validates_and_caches(tmp_path, monkeypatch):
    monkeypatch.setitem(downloads.FILE_HASHES, "janli/janli.tsv", hashlib.sha256(JANLI_CONTENT).hexdigest())
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.2)
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    responses = [(429, b""), (200, b"<html>Sign in</html>"), (None, b""), (200, JANLI_CONTENT), (200, b"<html>")]
    with serve_responses(*responses) as url:
        monkeypatch.setenv("SUIKO_CORPUS_MIRROR", url)
        assert Corpora(None).load_janli("test").to_numpy().tolist() == [["雨だ", "晴れだ", False]]
        with pytest.raises(SuikoError, match=r"cannot download .*404.*--data"):
            downloads.download_corpus("jafaithsum")
    assert len(Corpora(None).load_janli("test")) == 1
    assert not list((tmp_path / "suiko" / "jafaithsum").iterdir())


def test_load_squad_ignores_temporary_files(tmp_path):
    (tmp_path / ".12.a.json").write_text("{")
    assert Corpora(None).load_squad(tmp_path).empty


def test_summarize_needs_hub_only_for_uncached_models(tmp_path, run_suiko, english_dataset):
    article = english_dataset.article[0]
    suiko.summarize(article)
    with serve_responses() as url:
        cached_exit_code, _, _ = run_suiko("summarize", "-", stdin=article.encode(), env={"HF_ENDPOINT": url})
        environment = {"HF_ENDPOINT": url, "HF_HUB_CACHE": str(tmp_path)}
        exit_code, _, stderr = run_suiko("summarize", "-", stdin=article.encode(), env=environment)
    assert cached_exit_code == 0
    assert exit_code == 1
    assert "cannot load the model" in stderr
    assert "Traceback" not in stderr


def test_read_user_summaries_parses_label_spellings(tmp_path):
    path = tmp_path / "summaries.csv"
    rows = sample.load_labeled_summaries("english").head(4)[["article", "summary"]]
    rows.assign(Label=["TRUE", "０", "", " yes"]).to_csv(path, index=False)
    assert read_user_summaries(str(path)).label.fillna(-1).tolist() == [1, 0, -1, 1]
    rows.assign(label="maybe").to_csv(path, index=False)
    with pytest.raises(SuikoError, match="row 2: the label 'maybe'"):
        read_user_summaries(str(path))
