import numpy as np
import pytest
from scipy import sparse

from gemsift.compute.sparse import sparse_product


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int64])
def test_products_of_every_width_equal_numpys(dtype):
    random = np.random.default_rng(0)
    left = random.integers(-4, 5, (30, 12)) * (random.random((30, 12)) < 0.2)
    for width in range(140):
        right = random.integers(-9, 9, (12, width)).astype(dtype)
        assert np.array_equal(sparse_product(sparse.csr_matrix(left), right), left @ right)
