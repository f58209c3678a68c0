import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pooch
import pytest

from tests.reproduction.samples import collection, write_tar
from textcat.evaluation import reuters


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Keep every test away from the user's cache and from the real address."""
    monkeypatch.setattr(pooch, "os_cache", lambda project: tmp_path / "cache" / project)
    monkeypatch.setattr(reuters, "_URL", "unset://no-download-in-this-test")
    return tmp_path / "cache" / "textcat"


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serve a small collection on the loopback interface, in place of the real archive."""
    archive = tmp_path / "served" / "reuters21578.tar.gz"
    archive.parent.mkdir()
    write_tar(archive, {"reut2-000.sgm": collection()})
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            super().do_GET()

        def log_message(self, *args):
            pass

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=archive.parent)) as http:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(reuters, "_URL", f"http://127.0.0.1:{http.server_port}/{archive.name}")
        monkeypatch.setattr(reuters, "_SHA256", hashlib.sha256(archive.read_bytes()).hexdigest())
        thread = threading.Thread(target=http.serve_forever, args=(0.01,))
        thread.start()
        yield SimpleNamespace(archive=archive, requests=requests)
        http.shutdown()
        thread.join()


@pytest.fixture(scope="session")
def real_stories(shared):
    return reuters.read_reuters(shared / "data" / "reuters21578")
