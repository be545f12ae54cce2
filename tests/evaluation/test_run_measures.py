"""The measures of a ranking, against ir-measures."""

import ir_measures
import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from ir_measures import AP, RR, IPrec, P, Qrel, R, Rprec, ScoredDoc, SetF, SetP, SetR, nDCG

import gemsift

QUERIES = st.sampled_from(["1", "2", "10", "é"])
DOCS = st.sampled_from(
    ["1", "01", "2", "10", "9", "a", "B", "b", "é", "文", "doc-with-a-long-name", "doc-with"]
)
# Some of these are equal in 32 bits, and so tie.
SCORES = st.sampled_from([0.0, -0.0, 1.0, 1 + 1e-10, 1 + 1e-6, -2.5, -1e-60, 3.0, 1e300, np.inf, -np.inf])


def compare(run, qrels, cutoff, padding=None):
    peers = {
        "precision": SetP,
        "recall": SetR,
        "F": SetF,
        "MAP": AP,
        "nDCG": nDCG,
        "MRR": RR,
        "R-precision": Rprec,
    }
    peers |= {f"precision@{cutoff}": P @ cutoff, f"recall@{cutoff}": R @ cutoff}
    peers |= {"nDCG@10": nDCG @ 10, f"nDCG@{cutoff}": nDCG @ cutoff}
    levels = [IPrec @ (step / 10) for step in range(11)]
    means, each = ir_measures.calc([*peers.values(), *levels], qrels + padding if padding else qrels, run)
    expected = {(own.query_id, own.measure): own.value for own in each}
    scores = gemsift.evaluate(run, qrels=qrels, cutoff=cutoff, per_query=True)
    for name, peer in peers.items():
        assert scores[name] == pytest.approx(means[peer], abs=1e-12), name
        values = [expected[query, peer] for query in scores.queries["query"]]
        np.testing.assert_allclose(scores.queries[name], values, atol=1e-12, err_msg=name)
    np.testing.assert_allclose(scores.curve["precision"], [means[level] for level in levels], atol=1e-12)
    precision, recall = (scores.queries[f"{name}@{cutoff}"] for name in ("precision", "recall"))
    harmonic = (2 * precision * recall / (precision + recall)).fill_nan(0)
    np.testing.assert_allclose(scores.queries[f"F@{cutoff}"], harmonic)


@given(
    st.lists(st.builds(ScoredDoc, QUERIES, DOCS, SCORES), min_size=1, max_size=60),
    st.lists(st.builds(Qrel, QUERIES, DOCS, st.integers(-1, 3), st.just("0")), min_size=1, max_size=40),
    st.integers(1, 12),
)
def test_ties_repeats_and_missing_queries(run, qrels, cutoff):
    assume({own.query_id for own in run} & {own.query_id for own in qrels})
    # The peer hangs on a query whose grades are all negative. A grade of 0 elsewhere changes no measure.
    compare(run, qrels, cutoff, [Qrel(own.query_id, "never retrieved", 0, "0") for own in qrels])


@pytest.mark.parametrize("decimals", [0, 1, 8])
def test_long_rankings_with_every_number_of_relevant_documents(decimals):
    generator = np.random.default_rng(decimals)
    run, qrels = {}, {"unasked": {"1": 1}, "bare": {}}
    for size in range(1, 90):
        docs = generator.permutation(160).astype(str).tolist()
        grades = [*generator.integers(1, 4, size).tolist(), *generator.integers(-2, 1, 20).tolist()]
        qrels[str(size)] = dict(zip(docs, grades, strict=False))
        scores = (generator.normal(size=160) + (np.arange(160) < size)).round(decimals).tolist()
        run[str(size)] = dict(list(zip(docs, scores, strict=True))[size % 3 :])
    compare(run | {"unjudged": {"1": 1.0}}, qrels, 20)


def test_a_ranking_worked_by_hand():
    scores = gemsift.evaluate({"q": list("axbyz")}, qrels={"q": {"a", "b", "c", "d"}}, cutoff=2)
    expected = {
        "precision": 2 / 5,
        "recall": 2 / 4,
        "F": 4 / 9,
        "F@2": 1 / 3,
        "MAP": (1 + 2 / 3) / 4,
        "MRR": 1,
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert scores.curve["precision"].to_list() == pytest.approx([1] * 3 + [2 / 3] * 3 + [0] * 5)
    assert scores.queries is None


def test_the_order_of_the_lines_changes_nothing():
    generator = np.random.default_rng(0)
    run = pl.DataFrame(
        {"query": np.arange(300) % 7, "doc": np.arange(300), "score": generator.integers(0, 9, 300)}
    )
    qrels = run.sample(80, seed=0).with_columns(score=pl.col("doc") % 3)
    shuffled = run.sample(fraction=1, shuffle=True, seed=1)
    assert dict(gemsift.evaluate(shuffled, qrels=qrels.reverse())) == pytest.approx(
        dict(gemsift.evaluate(run, qrels=qrels))
    )
