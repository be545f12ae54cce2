import numpy as np
import pytest
from scipy import sparse

from gemsift.compute.hashing import scramble
from gemsift.compute.row_hashes import sparse_row_hashes
from gemsift.compute.row_products import RowProducts

FEW, MANY = (sparse.random(rows, 30, 0.1, "csr", rng=rows) for rows in (20, 50))


@pytest.mark.parametrize("many", [MANY, MANY.toarray()])
@pytest.mark.parametrize("picked", [slice(3, 9), np.array([19, 0, 4])])
@pytest.mark.parametrize("count", [None, 0, 17, 99])
def test_products_equal_numpys(many, picked, count):
    expected = FEW.toarray()[picked] @ MANY.toarray()[:count].T
    np.testing.assert_allclose(RowProducts(many).of(FEW, picked, count), expected)


def test_rows_of_another_width_are_refused():
    with pytest.raises(ValueError, match="shapes"):
        RowProducts(MANY).of(FEW[:, :5], slice(0, 2))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_hash_is_the_sum_of_the_scrambled_entries(dtype):
    def plain(row):
        bits = row.data.astype(dtype).astype(np.float64).view(np.uint64)
        return scramble(bits ^ row.indices.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15), 7).sum()

    assert sparse_row_hashes(MANY, 7, dtype).tolist() == [plain(row) for row in MANY]
