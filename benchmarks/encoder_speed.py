"""The encoder's use of cores and memory, and training on few labels against SetFit, where it is installed."""

from __future__ import annotations

import resource
import tempfile
import time
from importlib.util import find_spec
from itertools import islice

from benchmarks import corpora
from benchmarks.harness import compare
from textcat import TextCategorizer


def run() -> None:
    if corpora.at_hand():
        cores_and_memory()
        against_setfit()


def cores_and_memory() -> None:
    model = TextCategorizer(encoder="minilm").fit(*corpora.real("banking77", "train-5"))
    words = " ".join(corpora.real("banking77", "train")[0]).split()
    # No text comes twice, so none is remembered.
    texts = (" ".join([*words[n : n + 3], str(n)]) for n in range(10**9))

    def predict(n: int, n_jobs: int) -> None:
        for _ in model.set_params(n_jobs=n_jobs).predict_stream(islice(texts, n)):
            pass

    rivals = {"one core": lambda: predict(2000, 1), "every core": lambda: predict(2000, -1)}
    compare("Predict 2,000 short texts with minilm", rivals, repeats=3, memory=False)
    for n in (10_000, 100_000):
        predict(n, -1)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        print(f"  Peak memory after {n:,} more texts: {peak:.0f} MB")


def against_setfit() -> None:
    (texts, labels), (new, true) = corpora.real("banking77", "train-5"), corpora.real("banking77", "test")
    start = time.process_time()
    model = TextCategorizer(encoder="minilm", n_jobs=1).fit(texts, labels)
    ours = time.process_time() - start
    print(
        f"\nbanking77, 5 each\n  textcat: {ours:.1f} CPU seconds, accuracy {model.score(new, true):.3f}",
        flush=True,
    )
    if find_spec("setfit") is None:
        print("  SetFit is not installed.")
        return
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    rival = SetFitModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    data = Dataset.from_dict({"text": texts, "label": [name for (name,) in labels]})
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(folder, num_iterations=10, save_strategy="no", report_to="none")
        start = time.process_time()
        Trainer(model=rival, args=arguments, train_dataset=data).train()
        theirs = time.process_time() - start
    right = sum([name] == given for name, given in zip(rival.predict(new), true, strict=True)) / len(new)
    print(f"  SetFit: {theirs:.0f} CPU seconds, {theirs / ours:.0f} times as long, accuracy {right:.3f}")
