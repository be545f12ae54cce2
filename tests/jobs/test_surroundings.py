"""gemsift inside other programs: threads, forks, no network, and nowhere to cache."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import gemsift


def run(code, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, timeout=180
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_calls_from_several_threads(example, saved):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: gemsift.cluster(example), range(4)))
    assert all(result.groups == saved[0].groups for result in results)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_use_after_fork(example, tmp_path):
    code = """
import multiprocessing, sys, gemsift, polars
example, folder = sys.argv[1:]
frame = polars.read_csv(example)
first, counts = gemsift.cluster(example), gemsift.Vectorizer().fit_transform(frame["text"])

def again(_):
    result = gemsift.cluster(frame, progress=lambda stage: None)
    result.save(folder)
    try:
        gemsift.cluster([])
    except gemsift.InputError:
        assigned = gemsift.load(folder).assign(text for text in frame["text"].to_list())
    same = (gemsift.Vectorizer().fit_transform(frame["text"]) != counts).nnz == 0
    return same and (assigned.labels == first.labels).all(), result

with multiprocessing.get_context("fork").Pool(1) as pool:
    [(same, result)] = pool.map_async(again, [0]).get(60)
print(same and result.assignments['group'].equals(first.assignments['group']))
"""
    assert run(code, example, tmp_path) == ["True"]


def test_the_main_job_uses_no_network_and_no_heavy_package_and_leaves_logging_alone(example, tmp_path):
    code = """
import logging, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
import gemsift
gemsift.cluster(sys.argv[1], output=sys.argv[2])
print(len(logging.root.handlers), *{"sklearn", "pandas", "wordllama", "onnxruntime"} & set(sys.modules))
"""
    assert run(code, example, tmp_path) == ["0"]


def test_a_read_only_install():
    """Root can write anywhere, so Numba's own test of each cache folder is made to fail."""
    code = """
import numba.core.caching
def refuse(self): raise PermissionError
numba.core.caching._CacheLocator.ensure_cache_path = refuse
import gemsift
from gemsift.compute.sparse import _count
print(*gemsift.Vectorizer().fit(["the red fox"]).vocabulary_, _count.stats.cache_path)
"""
    assert run(code) == ["fox", "red", "None"]
