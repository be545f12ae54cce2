"""A real scheduler and two workers, started by their commands, with every port on loopback."""

import _thread
import json
import operator
import os
import pickle
import re
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from scipy import sparse
from sklearn.base import clone

import gemsift
from gemsift import cli
from gemsift.classification import bayes_batches
from gemsift.clustering import plsi, spherical_passes
from gemsift.compute import batches, connection, workers
from gemsift.compute.blocks import thread_count, threads
from gemsift.compute.remote import distributed, keep, map_parts
from gemsift.errors import InputError, MissingExtraError
from gemsift.features.encoders import checked_encoder
from gemsift.jobs.training import steps
from gemsift.language import sampled
from gemsift.retrieval import collection

dask_distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")

pytestmark = pytest.mark.xdist_group("dask")

# Without the second, Dask serves HTTP on every interface, even with no dashboard.
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@dataclass
class Cluster:
    address: str
    client: object
    commands: list
    before_workers: str

    def processes(self):
        live = [command for command in self.commands if not has_ended(command)]
        return [own for command in live for own in (command, *command.children(recursive=True))]


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def address_in(file):
    with suppress(OSError, ValueError):
        return json.loads(file.read_text())["address"]


def refusal(**where):
    with pytest.raises(InputError) as caught, distributed(**where):
        pass
    return str(caught.value)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with (
        started(tmp_path_factory.mktemp("dask"), 2) as cluster,
        dask_distributed.Client(cluster.address, set_as_default=False) as cluster.client,
    ):
        yield cluster


@contextmanager
def started(folder, count):
    commands = []
    cluster = Cluster("", None, commands, "")

    def start(*arguments):
        with (folder / f"{len(commands)}.log").open("w") as log:
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            settings = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)}
            commands.append(
                psutil.Popen(command, cwd=folder, env=settings, stdout=log, stderr=subprocess.STDOUT)
            )

    try:
        start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        cluster.address = until(lambda: address_in(folder / "scheduler.json"))
        cluster.before_workers = refusal(scheduler=cluster.address)
        for _ in range(count):
            start("worker", cluster.address, "--nthreads", "1", "--memory-limit", "0")
        with dask_distributed.Client(cluster.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=60)
        yield cluster
    finally:
        processes = cluster.processes()
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        until(lambda: all(map(has_ended, processes)))
        for command in commands:
            command.wait()


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def cluster(running):
    running.client.wait_for_workers(2, timeout=60)
    return running


@pytest.fixture
def received(monkeypatch):
    """One entry for each result that came from a worker. A function in `hooks` is called before that one."""
    monkeypatch.setattr(batches, "_TASK_ITEMS", 1)

    class Received(list):
        hooks = {}  # noqa: RUF012  The class is made anew for each test.

    found, result = Received(), workers.Workers.result

    def counted(self, reply):
        found.hooks.pop(len(found), lambda: None)()
        found.append(id(reply))
        return result(self, reply)

    monkeypatch.setattr(workers.Workers, "result", counted)
    return found


@pytest.fixture
def small_blocks(monkeypatch):
    for module, name, size in (
        (bayes_batches, "_BLOCK_VALUES", 3000),
        (spherical_passes, "_BLOCK_VALUES", 3000),
        (plsi, "_SHARD_VALUES", 3000),
        (plsi, "_KEEP_EVERY", 4),
        (sampled, "_BLOCK_CHARACTERS", 40_000),
        (collection, "BLOCK_ROWS", 150),
        (steps, "SAMPLE_ROWS", 200),
        (steps, "BLOCK_ROWS", 150),
    ):
        monkeypatch.setattr(module, name, size)


@pytest.fixture(scope="module")
def table(documents):
    texts, subjects = documents(150)
    return pl.DataFrame({"text": texts, "subject": subjects}).sample(fraction=1, shuffle=True, seed=0)


@pytest.fixture(scope="module")
def counts():
    return sparse.random(1500, 60, 0.15, "csr", rng=0)


def kill_a_worker(cluster):
    """The one that holds the most, so that something is surely lost. Its nanny starts another."""
    held, pids = cluster.client.has_what(), cluster.client.run(os.getpid)
    pid = pids[max(pids, key=lambda worker: len(held[worker]))]
    next(process for process in cluster.processes() if process.pid == pid).kill()


def tasks_left(cluster):
    return cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))


def assert_identical(first, second):
    for name in (name for name in vars(first) if name.endswith("_")):
        np.testing.assert_equal(getattr(first, name), getattr(second, name), name)


def test_every_port_is_on_loopback(cluster):
    sockets = [own for process in cluster.processes() for own in process.net_connections()]
    listening = [own.laddr.ip for own in sockets if own.status == psutil.CONN_LISTEN]
    # The scheduler, two workers, the HTTP server of each, and two nannies.
    assert listening == ["127.0.0.1"] * 8
    before = psutil.Process().net_connections()
    with distributed(cluster.address):
        opened = [own for own in psutil.Process().net_connections() if own not in before]
    assert opened
    assert all(own.raddr and own.raddr.ip == "127.0.0.1" for own in opened)


def test_parts_are_taken_lazily_run_on_both_workers_and_come_back_in_order(cluster):
    numbers = iter(range(40))
    with threads(5), distributed(client=cluster.client):
        results = map_parts(operator.add, numbers, 100)
        assert next(results) == 100
        assert operator.length_hint(numbers) > 30
        assert list(results) == list(range(101, 140))
        pids = keep([os.getpid] * 4).map(operator.call, operator.call)
        assert set(pids) == set(cluster.client.run(os.getpid).values())
        assert list(map_parts(operator.call, [thread_count], operator.call)) == [1]
        assert keep([b"a", b"b"]).map(operator.call, b"".join, each=[b"1", b"2"]) == [b"a1", b"b2"]
    assert cluster.client.status == "running"


def test_quick_items_share_tasks_and_a_killed_worker_loses_none(cluster, received, monkeypatch):
    monkeypatch.setattr(batches, "_TASK_ITEMS", 8)
    monkeypatch.setattr(batches, "_TASK_SECONDS", 1e9)
    received.hooks[12] = lambda: kill_a_worker(cluster)
    with distributed(client=cluster.client):
        assert list(map_parts(operator.add, range(400), 1)) == list(range(1, 401))
    assert not received.hooks
    assert len(received) < 100


def test_an_array_may_change_once_it_has_been_handed_over(cluster):
    def items(values):
        for _ in range(60):
            values += 1
            yield values

    with distributed(client=cluster.client):
        totals = list(map_parts(np.dot, items(np.zeros(20_000)), np.ones(20_000)))
    assert totals == [20_000 * step for step in range(1, 61)]


def test_a_reply_that_takes_longer_to_arrive_than_one_wait_is_not_dropped(cluster, monkeypatch):
    monkeypatch.setattr(workers, "_WAIT", 0.0005)
    with distributed(client=cluster.client):
        (ones,) = map_parts(operator.call, [4_000_000], np.ones)
    assert ones.sum() == 4_000_000


def test_an_ambient_client_or_address_is_never_used(cluster):
    import dask

    before = len(cluster.client.get_task_stream())
    with dask_distributed.Client(cluster.address), dask.config.set(scheduler_address=cluster.address):
        with distributed():
            assert list(map_parts(operator.add, [dask.delayed(os.getpid)()], 0)) == [os.getpid()]
        assert "such as tcp://" in refusal(scheduler="")
    assert len(cluster.client.get_task_stream()) == before
    with distributed(cluster.address), pytest.raises(ValueError, match="No clients found"):
        dask_distributed.default_client()


def test_each_unusable_cluster_is_told_apart(cluster, monkeypatch):
    assert "has no workers" in cluster.before_workers
    assert "not both" in refusal(scheduler=cluster.address, client=cluster.client)
    assert "not a str" in refusal(client=cluster.address)
    for address in ("127.0.0.1:port", "scheduler.json", 8786):
        assert "is an address such as" in refusal(scheduler=address)
    monkeypatch.setattr(connection, "_PATIENCE", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "No Dask scheduler answers" in refusal(scheduler=f"127.0.0.1:{deaf.getsockname()[1]}")
    monkeypatch.setattr(connection, "__version__", "99")
    assert f"has gemsift {gemsift.__version__}, and this is gemsift 99" in refusal(client=cluster.client)
    monkeypatch.setattr(connection, "_PACKAGE", "gemsift-absent")
    assert "has no gemsift" in refusal(client=cluster.client)
    monkeypatch.setattr(connection, "_CARRIER", "gemsift-absent")
    assert "scheduler lacks NumPy" in refusal(client=cluster.client)
    monkeypatch.setattr(connection, "find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r"gemsift\[dask\]"), distributed(cluster.address):
        pass


def test_a_workers_error_arrives_as_itself(cluster, monkeypatch):
    with distributed(client=cluster.client):
        with pytest.raises(InputError, match=r"^--encoder: 'nonsense' is not static"):
            list(map_parts(operator.call, ["static", "nonsense"], checked_encoder))
        with pytest.raises(ZeroDivisionError):
            list(map_parts(operator.truediv, [0], 1))
        monkeypatch.setattr(workers, "__version__", "99")
        with pytest.raises(InputError, match="worker that joined"):
            list(map_parts(operator.add, [0], 1))


def test_an_interrupt_cancels_the_work(cluster):
    def sleep_long():
        with distributed(client=cluster.client):
            blocks = keep([0.1] * 100)
            threading.Timer(0.5, _thread.interrupt_main).start()
            blocks.map(operator.call, time.sleep)
            time.sleep(60)

    with pytest.raises(KeyboardInterrupt) as caught:
        sleep_long()
    # The traceback still refers to every future, so only cancelling can have freed them.
    until(lambda: tasks_left(cluster) == 0)
    assert caught.traceback


@pytest.mark.parametrize("kind", ["parquet", "csv", "frame"])
def test_cluster_and_assign_give_the_same_groups(cluster, table, kind, tmp_path, received):
    if kind == "frame":
        import dask.dataframe

        data, local = dask.dataframe.from_pandas(table.to_pandas(), npartitions=4), table
        received.hooks[1] = lambda: kill_a_worker(cluster)
    else:
        data = local = tmp_path
        for at, part in enumerate(table.iter_slices(150)):
            getattr(part, f"write_{kind}")(tmp_path / f"{at}.{kind}")
    here = gemsift.cluster(local, text="text")
    assert not received
    there = gemsift.cluster(data, text="text", scheduler=cluster.address)
    assert len(received) >= 4
    assert not received.hooks
    assert there.assignments.equals(here.assignments)
    received.clear()
    assigned = gemsift.assign(here.model, data, client=cluster.client)
    assert assigned.assignments.equals(gemsift.assign(here.model, local).assignments)
    assert len(received) >= 4


def test_index_writes_the_same_file(cluster, table, tmp_path, small_blocks, received):
    table.write_csv(tmp_path / "texts.csv")
    gemsift.index(tmp_path / "texts.csv", output=tmp_path / "here")
    arguments = ["index", str(tmp_path / "texts.csv"), "-o", str(tmp_path / "there")]
    assert CliRunner().invoke(cli.app, [*arguments, "--scheduler", cluster.address]).exit_code == 0
    assert len(received) >= 16
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()


@pytest.mark.parametrize("method", ["naive-bayes", "linear"])
def test_train_writes_the_same_file(cluster, table, tmp_path, small_blocks, received, method):
    for name, client in (("here", None), ("there", cluster.client)):
        gemsift.train(table, label="subject", method=method, output=tmp_path / name, client=client)
    assert len(received) >= 4
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()


@pytest.mark.parametrize("first_variation", [True, False])
def test_spherical_kmeans_is_identical(cluster, counts, small_blocks, received, first_variation):
    model = gemsift.SphericalKMeans(4, n_init=2, max_iter=6, first_variation=first_variation)
    there = clone(model).fit(counts, client=cluster.client)
    assert len(received) >= 2
    assert_identical(model.fit(counts), pickle.loads(pickle.dumps(there)))


def test_a_fit_leaves_the_users_client_as_it_was(cluster, counts, small_blocks):
    own = cluster.client.submit(abs, -1)
    gemsift.PLSI(3, max_iter=3, init="random").fit(counts, client=cluster.client)
    until(lambda: tasks_left(cluster) <= 1)
    assert own.result() == 1


def test_gem_is_identical(cluster, received):
    generator = np.random.default_rng(0)
    rows = generator.normal(size=(3000, 3)) + 6 * generator.integers(3, size=(3000, 1))
    there = gemsift.GEM(3).fit(rows, scheduler=cluster.address)
    assert received
    assert_identical(gemsift.GEM(3).fit(rows), there)


def test_naive_bayes_is_identical_on_counts_and_tables(cluster, counts, table, small_blocks, received):
    generator = np.random.default_rng(0)
    mixed = table.select("text", size=generator.normal(size=600), kind=pl.col("subject").str.head(1))
    for rows, labels in ((counts, np.arange(1500) % 3), (mixed, table["subject"].to_list())):
        weights = generator.random(len(labels))
        there = gemsift.NaiveBayes().fit(rows, labels, weights, client=cluster.client)
        here = gemsift.NaiveBayes().fit(rows, labels, weights)
        assert np.array_equal(there.predict_joint_log_proba(rows), here.predict_joint_log_proba(rows))
    assert len(received) >= 12


def test_the_manuals_example_runs(cluster, example, monkeypatch, received):
    monkeypatch.chdir(root := example.parents[1])
    code = re.findall(r"```py\n(.*?)```", (root / "docs" / "dask.md").read_text(), re.DOTALL)[0]
    assert set(re.findall(r"tcp://[^\"]*", code)) == {"tcp://127.0.0.1:8786"}
    exec(code.replace("tcp://127.0.0.1:8786", cluster.address), {})
    assert received


def test_a_worker_killed_while_it_holds_blocks_changes_nothing(cluster, counts, small_blocks, received):
    model = gemsift.PLSI(3, max_iter=6, init="random", beta=0.9)
    received.hooks[14] = lambda: kill_a_worker(cluster)
    there = clone(model).fit(counts, client=cluster.client)
    assert not received.hooks
    assert_identical(model.fit(counts), there)


def test_a_worker_killed_mid_fit_loses_and_doubles_no_row(cluster, small_blocks, received):
    # Each row has a word of its own, so the sums say how often each row was counted.
    texts = [f"row{number}x" for number in range(3000)]
    received.hooks[4] = lambda: kill_a_worker(cluster)
    model = gemsift.NaiveBayes(stemmer=None).fit(texts, np.arange(3000) % 2, scheduler=cluster.address)
    assert not received.hooks
    assert model._factors.parts["texts"].counts.sums.sum(axis=0).tolist() == [1] * 3000
    assert model.class_count_.tolist() == [1500, 1500]


def test_a_cluster_that_dies_ends_the_job_with_an_error(tmp_path, monkeypatch):
    for name in ("_LOOK_EVERY", "_GRACE"):
        monkeypatch.setattr(workers, name, 0.1)
    monkeypatch.setattr(connection, "_PATIENCE", 1)
    with started(tmp_path, 1) as cluster, distributed(cluster.address):
        for command, message in zip(
            cluster.commands[::-1], ["Every Dask worker", "scheduler stopped"], strict=True
        ):
            for process in (command, *command.children(recursive=True)):
                process.kill()
            with pytest.raises(InputError, match=message):
                list(map_parts(operator.add, [1], 1))
