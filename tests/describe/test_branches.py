"""Flattening a binary tree, and cutting it into families."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage, to_tree

from gemsift.describe.branches import cut_families, flatten


def walk(branch, depth=0):
    yield branch, depth
    for child in branch.children:
        yield from walk(child, depth + 1)


def shape(branch):
    return frozenset(map(shape, branch.children)) if branch.children else branch.labels[0]


def chain(leaves):
    return np.array([[leaves + at - 1 if at else 0, at + 1, 1.1**at, at + 2] for at in range(leaves - 1)])


def check(root, leaves):
    assert root.labels == tuple(range(leaves))
    assert len(root.children) <= 20
    for branch, depth in walk(root):
        assert depth <= 5
        if branch.children:
            assert len(branch.children) > 1
            assert sorted(label for child in branch.children for label in child.labels) == list(branch.labels)
    families = cut_families(root)
    assert len(families) <= 20
    assert sorted(label for own in families for label in own.labels) == list(range(leaves)) * (leaves > 20)


@given(st.integers(2, 120), st.sampled_from(["single", "average", "centroid", "ward"]), st.integers(0, 99))
def test_every_branch_is_a_cluster_of_the_tree(leaves, method, seed):
    tree = linkage(np.random.default_rng(seed).normal(size=(leaves, 3)), method)
    root = flatten(tree)
    check(root, leaves)
    clusters = {tuple(sorted(node.pre_order())) for node in to_tree(tree, rd=True)[1]}
    assert {branch.labels for branch, _ in walk(root)} <= clusters


@pytest.mark.parametrize(
    "tree",
    [chain(1000), linkage(np.arange(1000.0)[:, None], "ward"), linkage(np.zeros((1000, 1)))],
    ids=["chain", "balanced", "ties"],
)
def test_a_thousand_groups_stay_shallow(tree):
    check(flatten(tree), 1000)


def test_only_joins_of_nearly_one_height_are_merged():
    tree = np.array([[0, 1, 1, 2], [2, 3, 9.9, 2], [4, 5, 10, 4]])
    assert shape(flatten(tree)) == {frozenset({0, 1}), 2, 3}
    tree[1, 2] = 5
    assert shape(flatten(tree)) == {frozenset({0, 1}), frozenset({2, 3})}


def test_one_group_hangs_from_a_root():
    assert shape(flatten(np.zeros((0, 4)))) == {0}
