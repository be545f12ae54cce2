"""Two Dask workers of one thread against one, and what each further document costs.

It starts a scheduler and workers on loopback, and ends them. Each document joins two random texts that share
a label, and the input is a folder of Parquet files. Jobs run through the command, from reading to the last
file written; estimators are timed in `fit` alone. Every worker has run a small job of the same kind first.
"""

from common import CACHE, best_time, header, load, options, show  # isort: skip

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import psutil

import gemsift

ENCODER = "Xenova/all-MiniLM-L6-v2"
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
# Libraries that would give a worker of one thread more of their own.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "RAYON_NUM_THREADS"], "1"
)
FILE_ROWS, WARM_ROWS = 50_000, 100_000


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes, self.address = folder, [], None
        self.weighed = False  # Watching the memory takes time from the workers.

    def start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        settings = os.environ | ONE_THREAD | {"DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        self.processes.append(psutil.Popen(command, cwd=self.folder, env=settings, stderr=subprocess.DEVNULL))

    def grow(self, workers):
        from distributed import Client

        while len(self.processes) <= workers:
            self.start("worker", self.address, "--nthreads", "1", "--no-nanny", "--memory-limit", "0")
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=60)


@contextmanager
def running():
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(Path(folder))
        try:
            cluster.start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
            while cluster.address is None:
                if cluster.processes[0].poll() is not None:
                    raise SystemExit("The scheduler did not start.")
                time.sleep(0.1)
                with suppress(OSError, ValueError):
                    cluster.address = json.loads((cluster.folder / "scheduler.json").read_text())["address"]
            yield cluster
        finally:
            for process in cluster.processes:
                process.kill()
                process.wait()


@dataclass
class Run:
    """`processor` seconds and `peak` bytes are of the driver, the scheduler, and the workers together."""

    seconds: float
    processor: np.ndarray
    peak: np.ndarray
    digest: str = ""


def by_role(values):
    return np.array([values[0], values[1], sum(values[2:])])


def processor_seconds(processes):
    return np.array([sum(process.cpu_times()[:2]) for process in processes])


def command(cluster, job, data, *more):
    """`assign` uses the model of the last `cluster`."""
    output, model = cluster.folder / job, [cluster.folder / "cluster"] * (job == "assign")
    where = ["-o", output, "--scheduler", cluster.address]
    arguments = ["-m", "gemsift", job, *model, data, "--text", "text", *where, *more]
    if output.is_dir():  # Or only later runs would check these files for the user's edits.
        shutil.rmtree(output)
    peaks = np.zeros(1 + len(cluster.processes), np.int64)
    before, start = processor_seconds(cluster.processes), time.perf_counter()
    with tempfile.TemporaryFile() as log:
        driver = psutil.Popen([sys.executable, *map(str, arguments)], stdout=log, stderr=log)
        while not (ended := os.wait4(driver.pid, os.WNOHANG))[0]:
            if cluster.weighed:
                sizes = [process.memory_info().rss for process in (driver, *cluster.processes)]
                peaks = np.maximum(peaks, sizes)
            time.sleep(0.05)
        if ended[1]:
            log.seek(0)
            raise SystemExit(log.read().decode())
    seconds, used = time.perf_counter() - start, processor_seconds(cluster.processes) - before
    with (output / "assignments.csv" if output.is_dir() else output).open("rb") as result:
        digest = hashlib.file_digest(result, "sha256").hexdigest()
    return Run(seconds, by_role([ended[2].ru_utime + ended[2].ru_stime, *used]), by_role(peaks), digest)


def fit(cluster, function):
    """`function` fits on the cluster at an address, and returns an array that shows the result."""
    processes = [psutil.Process(), *cluster.processes]
    before = processor_seconds(processes)
    seconds, result = best_time(lambda: function(cluster.address), 1)
    digest = hashlib.sha256(result.tobytes()).hexdigest()
    return Run(seconds, by_role(processor_seconds(processes) - before), np.zeros(3), digest)


def documents(arguments, size, sets=None):
    sets = sets or arguments.sets
    folder = CACHE / f"parts_{'_'.join(sets)}_{size}"
    if not folder.exists():
        tables = [load(arguments.data, name).select("text", pl.col("label") + f" ({name})") for name in sets]
        left = pl.concat(tables).sample(size, with_replacement=True, seed=0)
        pairs = left.with_columns(pl.col("text") + " " + pl.col("text").shuffle(seed=1).over("label"))
        (draft := folder.with_suffix(".draft")).mkdir(parents=True, exist_ok=True)
        for at, part in enumerate(pairs.iter_slices(FILE_ROWS)):
            part.write_parquet(draft / f"{at:04}.parquet")
        draft.rename(folder)
    return folder


def compare(title, measure, warm):
    runs = []
    with running() as cluster:
        for workers in (1, 2):
            cluster.grow(workers)
            warm(cluster)
            runs.append(measure(cluster))
    one, two = runs
    show(
        title,
        one.seconds,
        two.seconds,
        one.seconds / two.seconds,
        one.digest == two.digest,
        *two.processor.tolist(),
        float(one.processor[2]),
    )


def job(name, *more):
    def part(arguments):
        size = arguments.documents or 1_000_000
        data, small = documents(arguments, size), documents(arguments, min(size, WARM_ROWS))
        compare(
            f"`{' '.join(('gemsift', name, *more))}`, {size:,} documents",
            lambda cluster: command(cluster, name, data, *more),
            lambda cluster: command(cluster, "cluster" if name == "assign" else name, small, *more),
        )

    return part


def encoded(name):
    """Questions' titles alone, since a transformer takes milliseconds for each."""

    def part(arguments):
        size, more = arguments.documents or 16_000, ("--encoder", ENCODER)
        data, small = (documents(arguments, own, ["stackoverflow"]) for own in (size, min(size, 2500)))
        compare(
            f"`gemsift {name} --encoder`, {size:,} documents",
            lambda cluster: command(cluster, name, data, *more),
            lambda cluster: command(cluster, name, small, *more),
        )

    return part


def estimator(title, function, rows, size, unit="documents"):
    compare(
        f"`{title}`, {size:,} {unit}",
        lambda cluster: fit(cluster, lambda address: function(rows, address)),
        lambda cluster: function(rows[: min(size, WARM_ROWS) // 5], cluster.address),
    )


def bayes(arguments):
    size = arguments.documents or 1_000_000
    table = pl.read_parquet(documents(arguments, size))
    texts, labels = table["text"].to_list(), table["label"].rank("dense").to_numpy()

    def learn(some, address):
        model = gemsift.NaiveBayes().fit(some, labels[: len(some)], scheduler=address)
        return model.predict_log_proba(texts[:1000])

    estimator("NaiveBayes.fit", learn, texts, size)


def on_weights(title, function):
    def part(arguments):
        size = arguments.documents or 400_000
        weights = gemsift.Vectorizer().fit_transform(pl.read_parquet(documents(arguments, size))["text"])
        estimator(title, function, weights, size)

    return part


def spherical(rows, address):
    return gemsift.SphericalKMeans(32).fit(rows, scheduler=address).cluster_centers_


def passes(rows, address):
    model = gemsift.SphericalKMeans(32, n_init=2, first_variation=False)
    return model.fit(rows, scheduler=address).cluster_centers_


def gem(arguments):
    size, generator = arguments.documents or 4_000_000, np.random.default_rng(0)
    rows = (
        generator.normal(size=(size, 10)) + generator.normal(0, 3, (6, 10))[generator.integers(6, size=size)]
    )

    def learn(some, address):
        return gemsift.GEM(6).fit(some, scheduler=address).labels_

    estimator("GEM(6).fit", learn, rows, size, "rows")


def plsi(rows, address):
    return gemsift.PLSI(32, max_iter=20, init="random").fit(rows, scheduler=address).components_


def costs(arguments):
    """The slope between a quarter of the documents and all, on two workers."""
    size = arguments.documents or 1_000_000
    roles = ("driver", "scheduler", "workers")
    header(
        "job",
        *(f"{role}, µs a document" for role in roles),
        *(f"{role}, bytes a document" for role in roles),
        *(f"{role}, peak MB" for role in roles),
    )
    for name in arguments.costs:
        with running() as cluster:
            cluster.grow(2)
            cluster.weighed = True
            sizes, more = (
                (min(size // 4, WARM_ROWS), size // 4, size),
                ("--label", "label") * (name == "train"),
            )
            _, few, many = (command(cluster, name, documents(arguments, own), *more) for own in sizes)
        seconds, memory = (
            own / (size - size // 4) for own in (many.processor - few.processor, many.peak - few.peak)
        )
        show(
            f"`{name}`", *(f"{own:.1f}" for own in 1e6 * seconds), *map(round, memory), *(many.peak // 10**6)
        )


PARTS = {
    "cluster": job("cluster"),
    "assign": job("assign"),
    "cluster-encoder": encoded("cluster"),
    "bayes": bayes,
    "spherical": on_weights("SphericalKMeans(32).fit", spherical),
    "passes": on_weights("SphericalKMeans(32, n_init=2, first_variation=False).fit", passes),
    "gem": gem,
    "plsi": on_weights("PLSI(32).fit", plsi),
    "index": job("index"),
    "index-encoder": encoded("index"),
    "train": job("train", "--label", "label"),
    "train-bayes": job("train", "--label", "label", "--method", "naive-bayes"),
}


def main():
    parser = options(__doc__, ("ag_news", "stackoverflow", "search_snippets"))
    parser.add_argument("--only", choices=[*PARTS, "costs"])
    parser.add_argument("--documents", type=int, help="in place of each part's own number")
    parser.add_argument(
        "--costs", nargs="+", choices=["cluster", "index", "train"], default=["cluster", "index"]
    )
    arguments = parser.parse_args()
    if arguments.only != "costs":
        roles = (f"{role}, CPU s" for role in ("driver", "scheduler", "workers"))
        header("work", "one worker, s", "two, s", "times faster", "same result", *roles, "one worker, CPU s")
        for name in [arguments.only] if arguments.only else PARTS:
            PARTS[name](arguments)
        print()
    if arguments.only in (None, "costs"):
        costs(arguments)


if __name__ == "__main__":
    main()
