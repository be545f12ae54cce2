from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.sparse import csr_matrix
from scipy.spatial.distance import pdist
from sklearn.utils.estimator_checks import parametrize_with_checks

from gemsift.clustering import genetic
from gemsift.clustering.estimators.genetic import GeneticHierarchy
from gemsift.clustering.material import Material
from gemsift.compute.arrays import unit_rows
from gemsift.errors import InputError


@parametrize_with_checks([GeneticHierarchy(3, n_generations=2, population_size=4)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def directions(count, seed):
    return unit_rows(np.random.default_rng(seed).normal(size=(count, 5)))


def dasgupta(tree, centres):
    sizes_at_ancestors = hierarchy.cophenet(tree[:, [0, 1, 3, 3]].copy())
    return sizes_at_ancestors @ (1 - pdist(centres, "cosine") / 2)


def costs_of_all_trees(leaves, similarity):
    if len(leaves) == 1:
        yield 0
    for size in range(1, len(leaves)):
        for right in combinations(leaves[1:], size):
            left = [leaf for leaf in leaves if leaf not in right]
            top = len(leaves) * similarity[np.ix_(left, right)].sum()
            for cost in costs_of_all_trees(left, similarity):
                yield from (top + cost + other for other in costs_of_all_trees(right, similarity))


@pytest.mark.parametrize("seed", range(10))
def test_equal_to_brute_force_on_six_groups(seed):
    centres = directions(6, seed)
    costs = list(costs_of_all_trees(range(6), (1 + centres @ centres.T) / 2))
    assert len(costs) == 945
    assert dasgupta(genetic.arrange(centres, seed)[0], centres) == pytest.approx(min(costs))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10_000), count=st.integers(2, 40), generations=st.integers(0, 4))
def test_a_valid_tree_never_worse_than_average_linkage(seed, count, generations):
    centres = directions(count, seed)
    tree, cost = genetic.arrange(centres, seed, generations=generations)
    assert hierarchy.is_valid_linkage(tree)
    assert hierarchy.is_monotonic(tree)
    assert cost == pytest.approx(dasgupta(tree, centres))
    assert cost <= dasgupta(hierarchy.linkage(centres, "average", "cosine"), centres) + 1e-9


@pytest.mark.parametrize("count", [3, 12])
def test_children_are_those_of_the_plain_rule(count):
    random, centres = np.random.default_rng(0), directions(count, 0)
    ranked = genetic._read(np.array([random.permutation(count) for _ in range(5)]), centres @ centres.T)
    draws, children = random.random((50, count + 7)), np.empty((50, count), np.int64)
    genetic._breed(ranked.orders, ranked.splits, draws, children)
    for own, child in zip(draws, children, strict=True):
        mother, father = (own[:4].reshape(2, 2).min(axis=1) * 5).astype(int)
        order = ranked.orders[mother].tolist()
        for start, _, end in ranked.splits[mother][own[8:] < 0.5][::-1]:
            order[start:end] = order[start:end][::-1]
        start, _, end = ranked.splits[father, int(own[4] * (count - 1))]
        branch = ranked.orders[father, start:end].tolist()
        place = order.index(branch[int(own[5] * len(branch))])
        before, after = ([g for g in part if g not in branch] for part in (order[:place], order[place:]))
        order = before + branch + after
        order.insert(int(own[7] * count), order.pop(int(own[6] * count)))
        assert child.tolist() == order


def test_breeding_improves_on_the_first_generation():
    centres = directions(40, 0)
    assert genetic.arrange(centres, 0)[1] < genetic.arrange(centres, 0, generations=1)[1]


@pytest.mark.parametrize("form", [np.asarray, csr_matrix])
def test_given_groups_are_kept_and_paired_by_likeness(form):
    X = np.repeat([[1, 0.1, 0], [0, 0.1, 1], [1, 0, 0.1], [0.1, 0, 1]], 2, axis=0)
    names = np.repeat(["cats", "cars", "dogs", "vans"], 2)
    model = GeneticHierarchy().fit_groups(form(X), names)
    pairs = {frozenset(model.groups_[pair]) for pair in model.linkage_matrix_[:2, :2].astype(int)}
    assert pairs == {frozenset(["cats", "dogs"]), frozenset(["cars", "vans"])}
    assert np.array_equal(model.groups_[model.predict(form(X))], names)
    with pytest.raises(InputError, match="X has 8 rows"):
        model.fit_groups(X, names[1:])


def test_row_order_and_threads_change_nothing():
    X = directions(200, 0)
    one, other = (GeneticHierarchy(9, n_jobs=jobs).fit(rows) for jobs, rows in ((1, X), (3, X[::-1])))
    assert np.array_equal(one.linkage_matrix_, other.linkage_matrix_)
    assert one.objective_ == pytest.approx(dasgupta(one.linkage_matrix_, one.cluster_centers_))


@pytest.mark.parametrize(("count", "k"), [(1, 1), (2, 2), (5, 3), (5, 5)])
@pytest.mark.parametrize("width", [0, 3])
def test_empty_documents_get_a_tree_of_k_leaves(count, k, width):
    vectors, counts = np.zeros((count, width), np.float32), csr_matrix((count, 0))
    assert genetic.for_documents(Material(counts, counts, vectors, vectors, k, 0)).tree.shape == (k - 1, 4)


def test_too_many_groups_are_refused():
    with pytest.raises(InputError, match="Use HAC"):
        genetic.arrange(directions(genetic.MOST_GROUPS + 1, 0), 0)
