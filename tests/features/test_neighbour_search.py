import numpy as np
import pytest
from scipy.sparse import random_array
from sklearn.metrics.pairwise import cosine_similarity

from gemsift.compute.arrays import unit_rows
from gemsift.compute.blocks import threads
from gemsift.features.neighbours import nearest_neighbours
from gemsift.features.shared_terms import rerank


def blobs(rows):
    generator = np.random.default_rng(0)
    centres = generator.normal(size=(30, 24))
    return unit_rows(centres[generator.integers(0, 30, rows)] + generator.normal(size=(rows, 24))).astype(
        "f4"
    )


def test_the_search_by_cells_finds_nearly_every_neighbour_on_any_threads():
    vectors = blobs(6000)
    with threads(1):
        alone = nearest_neighbours(vectors, 10)
    with threads(3):
        found = nearest_neighbours(vectors, 10)
    assert np.array_equal(found.rows, alone.rows)
    cosines = vectors[:500] @ vectors.T
    np.fill_diagonal(cosines, -np.inf)
    np.testing.assert_allclose(
        np.take_along_axis(cosines, found.rows[:500], 1), found.cosines[:500], atol=1e-6
    )
    assert (found.cosines[:500] >= np.sort(cosines)[:, -10, None] - 1e-6).mean() > 0.95
    assert (np.diff(np.sort(found.rows)) > 0).all()


@pytest.mark.parametrize("value", [0, 1])
def test_many_rows_that_are_all_alike_have_neighbours(value):
    found = nearest_neighbours(np.full((3600, 1), value, np.float32), 2)
    assert (found.cosines == value).all()
    assert (found.rows != np.arange(3600)[:, None]).all()


def test_shared_terms_add_half_their_cosine():
    weights = random_array((1200, 40), density=0.05, format="csr", dtype=np.float32, rng=0)
    near = nearest_neighbours(blobs(1200), 9)
    scores = near.cosines + np.take_along_axis(cosine_similarity(weights), near.rows, 1) / 2
    expected = np.take_along_axis(near.rows, np.argsort(-scores, kind="stable"), 1)[:, :4]
    assert np.array_equal(rerank(near, weights, 4).rows, expected)
