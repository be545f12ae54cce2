import pickle
import threading

import numpy as np
import polars as pl
import pytest
from scipy import sparse

from gemsift.compute import spool
from gemsift.compute.batches import Batches
from gemsift.compute.blocks import thread_count, threads
from gemsift.compute.pace import meanwhile
from gemsift.compute.parcels import pack, unpack


def arrived(value):
    """As Dask delivers it: in one stretch of memory, so that no buffer is aligned."""
    parcel = pack(value)
    ends = 1 + np.cumsum([len(part) for part in parcel])
    return tuple(np.split(np.concatenate([np.zeros(1, np.uint8), *parcel])[1:], ends[:-1] - 1))


@pytest.fixture(scope="module")
def table():
    texts = [None if row % 7 == 0 else f"né {row} " * (row % 40) for row in range(6000)]
    return pl.DataFrame({"text": texts, "": ["a", "b"] * 3000, "none": [None] * 6000, "n": range(6000)}).cast(
        {"none": pl.String}
    )


def test_large_arrays_travel_beside_the_pickle_and_arrive_aligned_and_apart():
    rows = np.random.default_rng(0).random((300, 200))
    value = rows, np.asfortranarray(rows), rows[::2, ::3], sparse.csr_matrix(rows)
    parcel = arrived(value)
    assert len(parcel[0]) < rows.nbytes / 4
    for sent, got in zip(value[:3], unpack(parcel), strict=False):
        assert np.array_equal(sent, got)
        assert got.flags.aligned
        got += 1
    assert np.array_equal(unpack(parcel)[0], rows)
    assert np.array_equal(unpack(parcel)[3].toarray(), rows)


def test_tables_arrive_equal(table, monkeypatch):
    monkeypatch.setattr(spool, "HELD_BYTES", 0)
    chunked = pl.concat([table[:3], table[:0], table[1001:]], rechunk=False)
    for own in (table, table[13:4000], table[::-3], table[:0], table[:5], chunked, spool.Spool().keep(table)):
        got = unpack(arrived(own))
        assert got.schema == own.schema
        assert got.equals(own)
    assert unpack(arrived(pl.DataFrame(height=3))).shape == (3, 0)


def test_a_selection_leaves_the_other_rows_text_behind(table):
    some = table["text"].gather(np.arange(1, 6000, 19))
    assert sum(map(len, pack(some))) < 2 * len(pickle.dumps(some.to_list()))


def test_batches_keep_the_order_grow_to_the_pace_and_end_singly():
    batches = Batches(range(100))
    runs = [batches.take(2)]
    batches.took(1, 0.2, 0)
    runs += iter(lambda: batches.take(2), [])
    sizes = list(map(len, runs))
    assert [item for run in runs for item in run] == list(range(100))
    assert (sizes[:3], sizes[-3:], max(sizes)) == ([1, 5, 5], [1] * 3, 5)
    for seconds, size in ((3.0, 0), (0.0, 2**30)):
        (heavy := Batches(range(100))).took(2, seconds, size)
        assert heavy.take(2) == [0]


@pytest.mark.parametrize("jobs", [1, 2])
def test_work_done_meanwhile_keeps_to_the_threads_and_raises_its_error(jobs):
    with threads(jobs):
        with meanwhile(lambda: (threading.get_ident(), thread_count())) as result:
            pass
        assert (result()[0] == threading.get_ident(), result()[1]) == (jobs == 1, jobs)
        with pytest.raises(ZeroDivisionError), meanwhile(lambda: 1 / 0):
            pass
