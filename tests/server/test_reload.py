import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import textcat
from tests.categorizer.corpora import saved, topics
from tests.server.running import eventually, serving

TEXT = "w0x1 w0x2 w0x3 w0x4"


def named(prefix):
    texts, labels = topics(60)
    return textcat.TextCategorizer("correlation").fit(
        texts, [[prefix + name for name in each] for each in labels]
    )


@pytest.fixture
def path(tmp_path):
    named("old-").save(tmp_path / "m")
    return tmp_path / "m"


def test_no_request_fails_while_the_model_is_replaced(path):
    done, answers = threading.Event(), set()

    def keep_asking():
        while not done.is_set():
            answers.add(tuple(server.predict(TEXT)[0]["labels"]))

    with serving(path) as server, ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(keep_asking) for _ in range(4)]
        try:
            eventually(lambda: answers)
            named("new-").save(path)
            eventually(lambda: ("new-c0",) in answers)
            # As `cp` does it: in place, so that the server sees half a file.
            content = saved(named("copied-"))
            with path.open("wb", buffering=0) as stream:
                stream.write(content[:999])
                eventually(lambda: server.ask("/health")[1]["stale"])
                stream.write(content[999:])
            eventually(lambda: ("copied-c0",) in answers)
        finally:
            done.set()
        for client in clients:
            client.result()
        assert server.ask("/model")[1]["categories"][0] == "copied-c0"
    assert answers == {("old-c0",), ("new-c0",), ("copied-c0",)}


def test_the_old_model_stays_while_the_file_is_damaged_or_gone(path):
    whole = path.read_bytes()
    harms = {
        "damaged": lambda: path.write_bytes(whole[:300] + bytes([whole[300] ^ 1]) + whole[301:]),
        "not a textcat model": lambda: path.write_text("text,label"),
        "No such file": path.unlink,
        "not a regular file": path.mkdir,
    }
    with serving(path) as server:
        for cause, harm in harms.items():
            harm()
            eventually(lambda: cause in server.log.read_text())  # noqa: B023
            assert server.predict(TEXT)[0]["labels"] == ["old-c0"]
            assert server.ask("/health") == (200, {"status": "ok", "stale": True})
        path.rmdir()
        named("new-").save(path)
        eventually(lambda: not server.ask("/health")[1]["stale"])
        assert server.predict(TEXT)[0]["labels"] == ["new-c0"]
