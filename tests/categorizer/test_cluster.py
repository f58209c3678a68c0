import socket
import sys

import pytest

import textcat
from tests.categorizer.corpora import saved, topics, write_jsonl
from textcat import TextCategorizer, TextcatError
from textcat._training import cluster as _cluster

pytest.importorskip("distributed", reason="needs the dask extra")


@pytest.fixture(scope="module")
def client():
    with _cluster.connect("local", 2) as client:
        yield client


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    return [write_jsonl(folder / f"{n}.jsonl", *topics(60, seed=n, first=n // 4)) for n in range(12)]


@pytest.fixture(scope="module")
def expected(files):
    return TextCategorizer("correlation", n_jobs=1).fit(textcat.read_corpus(files))


def kill_a_worker(client):
    """Kill a worker process that holds results; its nanny then starts an empty one."""
    import psutil

    client.wait_for_workers(2)
    address = max(held := client.has_what(), key=lambda worker: len(held[worker]))
    (worker,) = [each for each in client.cluster.workers.values() if each.worker_address == address]
    psutil.Process(worker.pid).kill()


def test_a_cluster_gives_the_single_process_model_and_predictions(client, files, expected):
    corpus = textcat.read_corpus(files)
    model = TextCategorizer("correlation").fit(corpus, client=client)
    assert saved(model) == saved(expected)
    assert list(model.predict_stream(corpus, client=client)) == expected.predict_details(corpus)
    assert list(model.predict_stream(corpus.texts, client=client)) == expected.predict_details(corpus)


def test_repeated_ids_and_empty_files_are_settled_across_workers(client, tmp_path):
    paths = [
        write_jsonl(tmp_path / f"{n}.jsonl", *topics(40, seed=n), ids=range(30 * n, 99)) for n in range(2)
    ]
    paths.append(write_jsonl(tmp_path / "blank.jsonl", ["not yet"], [None]))
    with pytest.warns(textcat.TextcatWarning) as notes:
        models = [
            TextCategorizer("product").fit(textcat.read_corpus(paths), client=each) for each in (client, None)
        ]
    assert sum("10 rows replaced" in str(note.message) for note in notes) == 2
    assert saved(models[0]) == saved(models[1])


def test_a_workers_error_names_the_line(client, tmp_path):
    (path := tmp_path / "bad.jsonl").write_text('{"text": "a", "labels": ["x"]}\n{"text": \n')
    with pytest.raises(textcat.CorpusError, match=r"bad\.jsonl, line 2"):
        TextCategorizer("product").fit(textcat.read_corpus(path), client=client)


def test_the_commands_use_a_scheduler(client, files, expected, run, tmp_path):
    scheduler = "--scheduler", client.scheduler.address
    assert run("train", *files, "-o", "m", "--scorer", "correlation", *scheduler)[0] == 0
    assert (tmp_path / "m").read_bytes() == saved(expected)
    for format in ("jsonl", "csv"):
        arguments = "predict", "m", *files, "--output-format", format
        assert run(*arguments, *scheduler)[:2] == (0, run(*arguments)[1])


def test_a_worker_that_stops_in_mid_run_changes_nothing(client, files, expected):
    corpus, killed = textcat.read_corpus(files), []

    def progress(message):
        if message.startswith("Counted 2 of"):
            killed.append(kill_a_worker(client))

    model = TextCategorizer("correlation").fit(corpus, client=client, progress=progress)
    assert killed
    assert saved(model) == saved(expected)
    stream = model.predict_stream(corpus, client=client)
    first = next(stream)
    kill_a_worker(client)
    assert [first, *stream] == expected.predict_details(corpus)


@pytest.mark.parametrize("settings", [{}, {"scorer": "linear"}, {"scorer": "gaussian", "tune": True}])
def test_what_a_cluster_cannot_train_names_what_it_can(settings, files):
    with pytest.raises(TextcatError, match="gaussian, simple, product, correlation"):
        TextCategorizer(**settings).fit(textcat.read_corpus(files), client=object())


def test_an_unreachable_scheduler_gives_a_clear_error(files, run, monkeypatch):
    monkeypatch.setattr(_cluster, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        status, _, err = run("train", files[0], "-o", "m", "--scorer", "product", "--scheduler", address)
    assert status == 1
    assert f"Cannot reach a Dask scheduler at {address}" in err


def test_a_missing_extra_gives_the_command_that_installs_it(files, run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert (
        "pip install" in run("train", files[0], "-o", "m", "--scorer", "product", "--scheduler", "local")[2]
    )
