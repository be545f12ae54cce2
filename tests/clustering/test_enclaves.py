import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage, to_tree
from sklearn.metrics import adjusted_rand_score

import gemsift
from gemsift.clustering.ward import ward

FOREIGN = {"space": "rocket orbit satellite astronaut launch comet telescope lunar galaxy capsule"}


def test_the_branches_are_those_of_scipys_tree():
    points = np.random.default_rng(0).normal(size=(30, 3))
    nodes = to_tree(linkage(points, "ward"), rd=True)[1]
    found = [np.flatnonzero(own).tolist() for own in ward(points, np.ones(30)).branches()]
    assert found == [sorted(node.pre_order()) for node in nodes]


@pytest.mark.parametrize("k", [None, 4])
def test_a_foreign_subject_of_one_in_a_hundred_is_a_group_unless_k_is_given(documents, k):
    common, subjects = documents(1200)
    result = gemsift.cluster(common + documents(50, subjects=FOREIGN)[0], k=k)
    assert adjusted_rand_score(subjects, result.labels[:-50]) == 1
    assert [group.size for group in result.groups[4:]] == ([] if k else [50])
    assert result.groups[-1].stability > 0.9


def test_a_tight_story_within_a_subject_stays_in_it(documents):
    common, _ = documents(1200)
    story = {"story": "refund invoice payment chargeback overdraft creditor debtor"}
    result = gemsift.cluster(common + documents(50, subjects=story)[0])
    assert len(result.groups) == 4
    assert set(result.labels[-50:]) == {result.labels[0]}
