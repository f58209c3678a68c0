import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import textcat
from tests.categorizer.corpora import saved, topics, write_jsonl
from textcat import TextCategorizer, TextcatError
from textcat._sources import linear
from textcat._util import dask_pool

distributed = pytest.importorskip("distributed", reason="needs the dask extra")


@pytest.fixture(scope="module")
def client():
    with dask_pool.connect("local", 2) as client:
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
    expected.save("alone")
    assert (tmp_path / "m").read_bytes() == (tmp_path / "alone").read_bytes()
    for format in ("jsonl", "csv"):
        arguments = "predict", "m", *files, "--output-format", format
        assert run(*arguments, *scheduler)[:2] == (0, run(*arguments)[1])


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_workers_write_their_own_predictions_into_a_folder(client, files, expected, run, tmp_path, format):
    expected.save("m")
    alone = [run("predict", "m", file, "--output-format", format)[1] for file in files]
    for name, where in {"a/": ("--scheduler", client.scheduler.address), "b/": ("--jobs", 2)}.items():
        status, _, err = run("predict", "m", *files, "-o", name, "--output-format", format, *where)
        assert (status, f"720 rows to 12 files in {name}" in err) == (0, True)
        assert [(tmp_path / name / f"{n}.{format}").read_bytes().decode() for n in range(12)] == alone


def test_a_folder_of_predictions_replaces_no_input_and_keeps_like_names_apart(files, expected, run, tmp_path):
    expected.save("m")
    before = files[0].read_bytes()
    assert "would overwrite" in run("predict", "m", files[0], "-o", files[0].parent)[2]
    assert files[0].read_bytes() == before
    (twin := tmp_path / "0.txt").write_text("w1x1 w1x2")
    assert run("predict", "m", files[0], twin, "-o", "out/", "--jobs", 1)[0] == 0
    assert sorted(os.listdir("out")) == ["1-0.jsonl", "2-0.jsonl"]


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


def test_workers_share_out_the_categories_and_one_may_stop(client, files, monkeypatch):
    monkeypatch.setattr(linear, "_GROUP", 1)
    alone, calls = TextCategorizer("linear", n_jobs=1).fit(textcat.read_corpus(files)), []
    result = dask_pool.DaskPool.result

    def interrupted(pool, future):
        calls.append(future)
        if len(calls) == len(files) + 2:
            kill_a_worker(client)
        return result(pool, future)

    monkeypatch.setattr(dask_pool.DaskPool, "result", interrupted)
    monkeypatch.setattr(linear._Trainer, "_machines", None)
    assert saved(TextCategorizer("linear").fit(textcat.read_corpus(files), client=client)) == saved(alone)
    assert len(calls) > len(files) + 2


def test_workers_encode_their_own_files(client, tmp_path):
    class Letters:
        def __init__(self):
            self.seen = []

        def encode(self, texts):
            self.seen += texts
            return [[text.count(f"w{n}x") + 0.1 for n in range(4)] for text in texts]

    paths = [
        write_jsonl(tmp_path / f"{n}.jsonl", *topics(40, seed=n), ids=range(30 * n, 99)) for n in range(2)
    ]
    paths.append(write_jsonl(tmp_path / "blank.jsonl", ["w1x1 not yet"], [None]))
    encoder = Letters()
    with pytest.warns(textcat.TextcatWarning, match="10 rows replaced"):
        models = [
            TextCategorizer("linear", encoder=each).fit(textcat.read_corpus(paths), client=where)
            for each, where in ((encoder, client), (Letters(), None))
        ]
    assert [text for text in encoder.seen if "common" in text] == []
    assert "w1x1 not yet" in encoder.seen
    assert saved(models[0]) == saved(models[1])


@contextmanager
def own_cluster(folder, hidden_from=None):
    """Yield a scheduler's address on loopback, and the processes of it and its one worker."""
    (folder / "hidden").mkdir()
    (folder / "hidden" / "textcat.py").write_text("raise ModuleNotFoundError('No module named textcat')")
    about, processes = folder / "scheduler.json", {}
    options = {"scheduler": ["--port=0"], "worker": ["--no-nanny", "--nthreads=1"]}
    common = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    try:
        for role, own in options.items():
            path = [str(folder / "hidden")] * (role == hidden_from) + sys.path
            processes[role] = subprocess.Popen(
                [
                    sys.executable,
                    "-m",
                    f"distributed.cli.dask_{role}",
                    f"--scheduler-file={about}",
                    *own,
                    *common,
                ],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(path)},
                cwd=folder,
                stderr=subprocess.DEVNULL,
            )
        with distributed.Client(scheduler_file=str(about), timeout=60) as client:
            client.wait_for_workers(1, timeout=60)
            address = client.scheduler.address
        yield address, processes
    finally:
        for process in processes.values():
            process.kill()
            process.wait()


@pytest.mark.parametrize("role", ["scheduler", "worker"])
def test_a_process_without_textcat_is_named(role, files, run, tmp_path):
    with own_cluster(tmp_path, hidden_from=role) as (address, _):
        status, _, err = run("train", *files, "-o", "m", "--scorer", "product", "--scheduler", address)
    assert status == 1
    assert f"The Dask {role}" in err
    assert "cannot import textcat" in err


@pytest.mark.filterwarnings("ignore:The cluster has no workers left")
@pytest.mark.parametrize(("role", "message"), [("scheduler", "was lost"), ("worker", "last worker stopped")])
def test_the_loss_of_the_scheduler_or_the_last_worker_ends_the_wait(role, message, tmp_path, monkeypatch):
    monkeypatch.setattr(dask_pool, "_RETURN_SECONDS", 0.5)
    with (
        own_cluster(tmp_path) as (address, processes),
        dask_pool.connect(address, None) as client,
        dask_pool.DaskPool(client) as pool,
    ):
        future = pool.submit(time.sleep, 60)
        processes[role].kill()
        with pytest.raises(TextcatError, match=message):
            pool.result(future)


def test_an_unreachable_scheduler_gives_a_clear_error(files, run, monkeypatch):
    monkeypatch.setattr(dask_pool, "_CONNECT_SECONDS", 0.5)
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
