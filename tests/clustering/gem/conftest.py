"""Tables with known groups."""

import numpy as np
import pytest
from sklearn.datasets import load_iris


def draw_blobs(rows=300, columns=3, groups=3, seed=0, distance=8.0):
    """Gaussians of different shapes, with their centres on a slanted zigzag, and their labels."""
    generator = np.random.default_rng(seed)
    labels = np.arange(rows) % groups
    shapes = np.eye(columns) + 0.25 * generator.standard_normal((groups, columns, columns))
    steps = np.arange(groups)[:, None]
    centres = distance * (steps + 0.6 * (-1) ** (steps + np.arange(columns)) * (np.arange(columns) > 0))
    noise = np.einsum("nij,nj->ni", shapes[labels], generator.standard_normal((rows, columns)))
    return centres[labels] + noise, labels


@pytest.fixture(scope="session")
def blobs():
    return draw_blobs


@pytest.fixture(scope="session")
def iris():
    return load_iris(return_X_y=True)
