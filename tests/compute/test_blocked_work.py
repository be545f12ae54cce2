"""Work that is cut into blocks, or put on disk, gives what it gives whole."""

import _thread
import subprocess
import sys
import threading
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import gemsift
from gemsift.classification import bayes_batches, lexicon
from gemsift.classification.svm import Rows, fit_svm
from gemsift.clustering import plsi, spherical_passes
from gemsift.compute import progress, shelf
from gemsift.compute.arrays import offsets_of
from gemsift.compute.cuts import even_cuts, row_block, row_cuts
from gemsift.compute.pace import paced, watched
from gemsift.compute.shelf import Shelf
from gemsift.errors import OutputError
from gemsift.language import sampled
from gemsift.language.terms import Analyzer
from gemsift.language.tokens import tokenize
from gemsift.retrieval import collection

COUNTS = sparse.random(400, 30, 0.2, "csr", rng=0)


@given(st.lists(st.integers(0, 50)), st.integers(1, 100))
def test_cuts_hold_each_row_once(weights, size):
    cuts = even_cuts(offsets_of(np.array(weights, int)), size)
    assert [row for cut in cuts for row in range(cut.start, cut.stop)] == list(range(len(weights)))
    assert all(sum(weights[cut][:-1]) <= size for cut in cuts)


def test_a_block_of_rows_shares_their_values():
    blocks = [row_block(COUNTS, cut) for cut in row_cuts(COUNTS, 300)]
    assert (sparse.vstack(blocks) != COUNTS).nnz == 0
    assert all(np.shares_memory(block.data, COUNTS.data) for block in blocks)


def test_a_shelf_gives_back_its_blocks_and_keeps_changes():
    with closing(Shelf([(COUNTS, np.arange(3)), (None, np.zeros(0))])) as blocks:
        blocks[0][1][:] = 7
        (counts, numbers), (_, nothing) = blocks
    assert (counts != COUNTS).nnz == 0
    assert (numbers.tolist(), nothing.size) == ([7, 7, 7], 0)


def test_a_shelf_that_cannot_be_written_says_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setattr(shelf, "spool_folder", lambda: str(tmp_path / "gone"))
    with pytest.raises(OutputError, match="TMPDIR"):
        Shelf([np.ones(3)])


def test_the_svm_is_the_same_from_a_shelf():
    dense = np.random.default_rng(0).random((400, 2), np.float32)
    blocks = [Rows(COUNTS[cut], dense[cut], np.arange(400)[cut] % 3) for cut in row_cuts(COUNTS, 700)]
    with closing(Shelf(blocks)) as shelved:
        np.testing.assert_equal(fit_svm(shelved, 3, 0.5), fit_svm(blocks, 3, 0.5))


@pytest.mark.parametrize(
    ("model", "module", "name"),
    [
        (gemsift.PLSI(3, max_iter=20, beta=0.9), plsi, "_SHARD_VALUES"),
        (gemsift.SphericalKMeans(3, first_variation=False), spherical_passes, "_BLOCK_VALUES"),
    ],
)
def test_blocks_change_a_fit_by_rounding_alone(model, module, name, monkeypatch):
    whole = model.fit(COUNTS).transform(COUNTS)
    monkeypatch.setattr(module, name, 500)
    np.testing.assert_allclose(model.fit(COUNTS).transform(COUNTS), whole, atol=1e-9)


@pytest.mark.parametrize("kind", ["multinomial", "bernoulli"])
def test_naive_bayes_learns_and_forgets_in_blocks(kind, documents, monkeypatch):
    texts, subjects = documents(100)
    texts[5] = ""
    # Only the last block has rows to take back.
    weights = np.where(np.arange(400) < 390, 1.5, -1.0)

    def chances(rows):
        model = (
            gemsift.NaiveBayes(kind).fit(rows, subjects).partial_fit(rows, subjects, sample_weight=weights)
        )
        return model.predict_proba(rows)

    whole = chances(texts), chances(COUNTS)
    monkeypatch.setattr(sampled, "_BLOCK_CHARACTERS", 30_000)
    monkeypatch.setattr(bayes_batches, "_BLOCK_VALUES", 1)
    np.testing.assert_allclose((chances(texts), chances(COUNTS)), whole)


def test_an_index_is_the_same_in_blocks(documents, monkeypatch, tmp_path):
    german = [f"Die Gärten und die Rosen sind nicht in der Stadt {number}" for number in range(40)]
    texts = [*[""] * 60, *documents(60)[0], *german, "Roses, gardens and a die", "gardening", "gardening"]
    gemsift.Index(texts).save(tmp_path / "whole")
    monkeypatch.setattr(sampled, "_BLOCK_CHARACTERS", 20_000)
    monkeypatch.setattr(collection, "BLOCK_ROWS", 50)
    (index := gemsift.Index(texts)).save(tmp_path / "blocks")
    assert index.languages == ("en", "de")
    assert (tmp_path / "blocks").read_bytes() == (tmp_path / "whole").read_bytes()


def test_runs_of_letters_are_the_same_in_blocks(documents, monkeypatch):
    terms = Analyzer(("en",)).terms(tokenize(["", *documents(20)[0]]))
    whole = lexicon.learn_lexicon(terms)[1]
    monkeypatch.setattr(lexicon, "_BLOCK_ROWS", 7)
    assert (lexicon.learn_lexicon(terms)[1] != whole).nnz == 0


def test_long_work_tells_the_time_left_and_stops_when_interrupted(monkeypatch):
    monkeypatch.setattr(progress, "UPDATE_SECONDS", 0)
    told, stopped = [], threading.Event()
    with progress.reporting(told.append):
        assert list(paced("Counting", "abcd", 4)) == list("abcd")
    assert [update.share for update in told] == [0.25, 0.5, 0.75]
    with progress.reporting(lambda _: _thread.interrupt_main()), pytest.raises(KeyboardInterrupt):
        watched("Refitting", 100, lambda: stopped.wait(60), stopped.set)
    assert stopped.is_set()


def test_dask_is_not_imported_without_a_cluster():
    code = "import sys, gemsift; gemsift.index(['a red car']); assert 'dask' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
