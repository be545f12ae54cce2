import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from gemsift import NaiveBayes
from gemsift.classification.bayes import difference, level_sums, word_sums
from gemsift.classification.bayes_numbers import number_origins, number_sums
from gemsift.errors import InputError

PEERS = {"multinomial": MultinomialNB, "bernoulli": BernoulliNB, "complement": ComplementNB}
KINDS = {"note": "text", "plan": "category", "spend": "number"}
# The AllElectronics table of Han and Kamber, Data Mining: Concepts and Techniques.
ALL_ELECTRONICS = """
<=30 high no fair no
<=30 high no excellent no
31...40 high no fair yes
>40 medium no fair yes
>40 low yes fair yes
>40 low yes excellent no
31...40 low yes excellent yes
<=30 medium no fair no
<=30 low yes fair yes
>40 medium yes fair yes
<=30 medium yes excellent yes
31...40 medium no excellent yes
31...40 high yes fair yes
>40 medium no excellent no
"""
SHOPPERS = [line.split() for line in ALL_ELECTRONICS.strip().splitlines()]
WORDS = "invoice refund price tomato soil seed goal striker league doctor fever clinic"
HEADINGS = ["age", "income", "student", "credit_rating"]


def counts(seed=0, rows=80):
    generator = np.random.default_rng(seed)
    labels = generator.integers(0, 3, rows)
    return generator.poisson(generator.random((3, 12))[labels]), labels, generator.random(rows) + 0.1


def customers(seed=0, rows=60, gaps=0.0):
    generator = np.random.default_rng(seed)
    labels = generator.integers(0, 3, rows)
    words = np.array(WORDS.split())
    columns = {
        "note": [" ".join(words[3 * label + generator.integers(0, 6, 4)]) for label in labels],
        "plan": [["free", "basic", "team", "large"][label + generator.integers(2)] for label in labels],
        "spend": generator.normal(10 * labels, 6).tolist(),
    }
    holed = {name: [None if generator.random() < gaps else c for c in own] for name, own in columns.items()}
    return pl.DataFrame(holed), np.array(["a", "b", "c"])[labels]


@parametrize_with_checks([NaiveBayes(), NaiveBayes("bernoulli"), NaiveBayes("complement", alpha=0)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("model", PEERS)
@pytest.mark.parametrize("form", [np.asarray, csr_matrix, lambda X: csr_matrix(X, dtype=np.float32)])
def test_counts_equal_scikit_learn(model, form):
    X, y, weights = counts()
    ours, theirs = (
        own.fit(form(X), y, weights) for own in (NaiveBayes(model, alpha=0.3), PEERS[model](alpha=0.3))
    )
    np.testing.assert_allclose(ours.predict_joint_log_proba(form(X)), theirs.predict_joint_log_proba(X))
    np.testing.assert_allclose(ours.predict_proba(form(X)), theirs.predict_proba(X))


@pytest.mark.parametrize("model", PEERS)
def test_texts_equal_scikit_learn_on_their_counts(model, documents):
    (texts, labels), new = documents(20), [*documents(3, seed=1)[0], "unheard goal"]
    vectorizer = CountVectorizer().fit(texts)
    theirs = PEERS[model]().fit(vectorizer.transform(texts), labels)
    ours = NaiveBayes(model, stop_words=None, stemmer=None).fit(texts, labels)
    expected = theirs.predict_joint_log_proba(vectorizer.transform(new))
    for form in (list, pd.Series, pl.Series, np.array, lambda own: pl.DataFrame({"body": own})):
        np.testing.assert_allclose(ours.predict_joint_log_proba(form(new)), expected)


@pytest.mark.parametrize(
    "form", [pl.DataFrame, pl.DataFrame.to_pandas, pl.DataFrame.rows, pl.DataFrame.to_dicts]
)
def test_a_mixed_table_is_the_product_of_scikit_learns_three(form):
    table, y = customers()
    weights = np.random.default_rng(0).random(len(y))
    matrices = (
        CountVectorizer().fit_transform(table["note"]),
        np.unique(table["plan"], return_inverse=True)[1][:, None],
        table["spend"].to_numpy()[:, None],
    )
    peers = MultinomialNB(), CategoricalNB(), GaussianNB(var_smoothing=0)
    joint = sum(
        own.fit(X, y, weights).predict_joint_log_proba(X) for own, X in zip(peers, matrices, strict=True)
    )
    ours = NaiveBayes().fit(form(table), y, weights)
    assert list(ours.kinds_.values()) == ["text", "category", "number"]
    np.testing.assert_allclose(
        ours.predict_joint_log_proba(form(table)), joint - 2 * peers[0].class_log_prior_
    )


def test_measurements_in_a_matrix_or_a_frame_equal_gaussian_naive_bayes():
    frame, y = load_iris(return_X_y=True, as_frame=True)
    expected = GaussianNB(var_smoothing=0).fit(frame, y).predict_joint_log_proba(frame)
    for model, X in ((NaiveBayes(kinds="number"), frame.to_numpy()), (NaiveBayes(), frame)):
        np.testing.assert_allclose(model.fit(X, y).predict_joint_log_proba(X), expected)
    assert cross_val_score(NaiveBayes(), frame, y).mean() > 0.94
    with pytest.raises(InputError, match='kinds="number"'):
        NaiveBayes().fit(-frame.to_numpy(), y)


@pytest.mark.parametrize("named", [False, True])
def test_the_all_electronics_example(named):
    rows, shopper = [row[:4] for row in SHOPPERS], [["<=30", "medium", "yes", "fair"]]
    model = NaiveBayes(alpha=0).fit(
        pd.DataFrame(rows, columns=HEADINGS) if named else rows, [r[4] for r in SHOPPERS]
    )
    joint = np.exp(model.predict_joint_log_proba(shopper))[0]
    assert joint.round(3).tolist() == [0.007, 0.028]
    assert joint[1] == pytest.approx(9 / 14 * 2 / 9 * 4 / 9 * 6 / 9 * 6 / 9)
    assert model.predict(shopper).tolist() == ["yes"]


@pytest.mark.parametrize("model", ["multinomial", "bernoulli"])
def test_unsmoothed_the_class_with_the_fewest_zeros_wins(model):
    fitted = NaiveBayes(model, alpha=0).fit(["apple pear plum", "goal league", "doctor"], list("abc"))
    probabilities = fitted.predict_proba(["apple pear plum goal", "goal league"])
    np.testing.assert_allclose(probabilities, [[1, 0, 0], [0, 1, 0]], atol=1e-100)


@pytest.mark.parametrize("model", PEERS)
def test_missing_cells_and_unseen_levels_are_left_out(model):
    table, y = customers()
    whole, part = NaiveBayes(model).fit(table, y), NaiveBayes(model).fit(table.select("spend"), y)
    rows = [{"spend": 3.0}, {"spend": 3.0, "plan": "platinum", "note": ""}, {"spend": 3.0, "plan": "N/A"}]
    np.testing.assert_allclose(whole.predict_joint_log_proba(rows), part.predict_joint_log_proba(rows))
    np.testing.assert_allclose(whole.predict_joint_log_proba([[None] * 3])[0], whole.class_log_prior_)


def test_constant_numbers_do_not_blow_up():
    table = {"same": [5.5] * 7, "size": [1.0, 1.0, 1.0, 2.5, 3.5, 4.5, 9.0]}
    model = NaiveBayes(kinds="number").fit(table, list("aaabbbc"))
    new = {"same": [7.0, 5.5, -1e300], "size": [1.1, 8.5, 1e300]}
    assert model.predict(new)[:2].tolist() == ["a", "c"]
    np.testing.assert_allclose(model.predict_proba(new).sum(axis=1), 1)
    assert model.explain(new).filter(column="same")["evidence"].abs().max() == 0


def test_numbers_far_from_zero_keep_their_precision():
    table, y = customers()
    near, far = (table.select(pl.col("spend") + shift) for shift in (0, 1e10))
    found = [NaiveBayes().fit(own, y).predict_proba(own) for own in (near, far)]
    np.testing.assert_allclose(*found, atol=1e-5)


@settings(max_examples=15)
@given(st.integers(0, 999), st.sampled_from(list(PEERS)), st.sampled_from([0, 0.5]), st.integers(1, 20))
def test_batches_and_forgetting_equal_one_fit(seed, model, alpha, cut):
    table, y = customers(seed, 30, gaps=0.2)
    weights = np.random.default_rng(seed).random(30) + 0.1

    def fresh():
        return NaiveBayes(model, alpha=alpha, kinds=KINDS, language="en")

    stream = fresh().partial_fit(table[:cut], y[:cut], sample_weight=weights[:cut])
    stream.partial_fit(table[cut:], y[cut:], sample_weight=weights[cut:])
    whole = fresh().fit(table, y, weights)
    np.testing.assert_allclose(
        stream.predict_joint_log_proba(table), whole.predict_joint_log_proba(table), 1e-6
    )
    whole.forget(table[:cut], y[:cut], weights[:cut])
    rest = fresh().fit(table[cut:], y[cut:], weights[cut:])
    np.testing.assert_allclose(
        whole.predict_joint_log_proba(table), rest.predict_joint_log_proba(table), 1e-6
    )


def test_rows_one_at_a_time_find_their_kinds():
    table, y = customers(rows=25)
    stream = NaiveBayes()
    for row, label in zip(table.to_dicts(), y, strict=True):
        stream.partial_fit([row], [label])
    assert stream.kinds_ == KINDS
    np.testing.assert_allclose(stream.predict_proba(table), NaiveBayes().fit(table, y).predict_proba(table))


def test_a_forgotten_class_goes_with_its_words():
    texts, labels = ["apple pear", "goal league", "doctor fever"], ["fruit", "sport", "health"]
    model = NaiveBayes().fit(texts, labels).partial_fit(texts[2:], labels[2:], sample_weight=[-1])
    assert model.classes_.tolist() == labels[:2]
    rest = NaiveBayes().fit(texts[:2], labels[:2])
    np.testing.assert_allclose(model.predict_joint_log_proba(texts), rest.predict_joint_log_proba(texts))


def test_forgetting_what_was_never_learned_changes_nothing():
    model = NaiveBayes().fit(["apple pear", "apple", "goal league"], ["fruit", "fruit", "sport"])
    before = model.predict_proba(["apple goal"])
    for text, label in (("goal", "fruit"), ("plum", "fruit"), ("apple", "cars")):
        with pytest.raises(InputError, match="more than was learned"):
            model.forget([text], [label])
    np.testing.assert_array_equal(model.predict_proba(["apple goal"]), before)


def test_priors():
    X, y, _ = counts()
    expected = MultinomialNB(class_prior=[0.7, 0.2, 0.1]).fit(X, y).predict_proba(X)
    for prior in ([7, 2, 1], {2: 0.1, 0: 0.7, 1: 0.2}):
        np.testing.assert_allclose(NaiveBayes(class_prior=prior).fit(X, y).predict_proba(X), expected)
    sizes = np.bincount(y)[1:]
    shares = np.exp(NaiveBayes(class_prior={0: 0.5}).fit(X, y).class_log_prior_)
    np.testing.assert_allclose(shares, [0.5, *(0.5 * sizes / sizes.sum())])
    np.testing.assert_allclose(np.exp(NaiveBayes(fit_prior=False).fit(X, y).class_log_prior_), 1 / 3)
    assert 0 not in NaiveBayes("complement", class_prior=[0, 1, 1]).fit(X, y).predict(X)


@pytest.mark.parametrize("model", PEERS)
@pytest.mark.parametrize("alpha", [0, 1])
@pytest.mark.parametrize("data", [customers(gaps=0.2), counts()[:2]], ids=["table", "counts"])
def test_the_evidence_adds_up_to_the_log_odds(model, alpha, data):
    X, y = data
    fitted = NaiveBayes(model, alpha=alpha).fit(X, y)
    joint, names = fitted.predict_joint_log_proba(X), fitted.classes_.tolist()
    for against in (None, names[0]):
        rows = (
            fitted.explain(X, against).group_by("row", "class", "against").agg(pl.sum("evidence")).sort("row")
        )
        assert rows["class"].to_list() == fitted.predict(X).tolist()
        rivals = joint[np.arange(len(y)), [names.index(name) for name in rows["against"]]]
        np.testing.assert_allclose(rows["evidence"], joint.max(axis=1) - rivals, atol=1e-8)


def test_the_evidence_names_words_as_they_are_written():
    model = NaiveBayes().fit(["invoice invoice charge", "tomato"], ["money", "garden"])
    found = model.explain(["The invoices, the invoices and a zebra"])
    assert found.select("class", "against", "value", "count").row(0) == ("money", "garden", "invoices", 2)
    assert found["evidence"].to_list() == pytest.approx([2 * np.log((3 / 6) / (1 / 4)), 0])


def test_threads_row_order_and_pickling_change_nothing():
    table, y = customers(gaps=0.1)
    expected = NaiveBayes(n_jobs=1).fit(table, y).predict_proba(table)
    model = pickle.loads(pickle.dumps(NaiveBayes(n_jobs=2).fit(table.reverse(), y[::-1])))
    np.testing.assert_allclose(model.predict_proba(table.select("spend", "plan", "note")), expected, 1e-10)


@pytest.mark.parametrize(
    ("options", "X", "y", "message"),
    [
        ({}, "one text", ["a"], "list of texts"),
        ({}, ["x", "y"], ["a"], "one label for each"),
        ({}, ["x", "y"], ["a", None], "label of row 1"),
        ({}, [["x", 1], ["y"]], ["a", "b"], "from 1 to 2 cells"),
        ({"model": "gauss"}, ["x"], ["a"], "multinomial, bernoulli"),
        ({"alpha": -1}, ["x"], ["a"], "at least 0"),
        ({"stemmer": "krovetz"}, ["apple"], ["a"], "krovetz"),
        ({"kinds": {"plam": "text"}}, {"plan": ["x"]}, ["a"], 'Did you mean "plan"'),
        ({"kinds": "identifier"}, {"plan": ["x"]}, ["a"], "No column"),
        ({"class_prior": {"c": 0.5}}, ["x", "y"], ["a", "b"], "the classes are"),
        ({"class_prior": {"a": 1}}, ["x", "y"], ["a", "b"], 'nothing for "b"'),
        ({"class_prior": [1]}, ["x", "y"], ["a", "b"], "1 values for the 2"),
    ],
)
def test_mistakes_are_named(options, X, y, message):
    with pytest.raises(InputError, match=message):
        NaiveBayes(**options).fit(X, y)


def test_other_shapes_of_input():
    texts, y = ["cheap pills today", "meeting at noon", "win cheap money", "lunch meeting"], [1, 0, 1, 0]
    for X in (iter(texts), {"message": texts}):
        model = NaiveBayes().fit(X, y)
        assert model.predict(["cheap", "noon"]).tolist() == [1, 0]
        assert model.predict_proba([]).shape == (0, 2)
    assert NaiveBayes(kinds="category").fit(texts, y).kinds_ == {"text": "category"}
    assert set(NaiveBayes().fit([[1.5, None], [2.5, 3], [1, 4], [5, 6]], y).kinds_.values()) == {"number"}
    with pytest.raises(InputError, match="fitted on one column of texts"):
        NaiveBayes().fit(texts, y).predict(np.ones((2, 1)))


def test_levels_are_matched_however_they_are_typed():
    model = NaiveBayes().fit({"plan": ["Team", "Team", "free"]}, list("aab")).partial_fit([["FREE "]], ["b"])
    np.testing.assert_allclose(
        model.predict_proba({"plan": ["Team", " team", "Free"]})[:, 0], [0.75, 0.75, 0.25]
    )


def test_a_folds_sums_are_the_whole_less_the_fold():
    X, y, weights = counts()
    held, origins = np.arange(len(y)) % 4 == 0, number_origins(X * 1.0)
    summers = [
        lambda labels: word_sums(csr_matrix(X), labels, 3, weights),
        lambda labels: level_sums(X[:, 0] - 1, X.max(), labels, 3, weights),
        lambda labels: number_sums(X * 1.0, origins, labels, 3, weights),
    ]
    for summer in summers:
        rest = difference(summer(y), summer(np.where(held, y, -1)))
        np.testing.assert_allclose(rest, summer(np.where(held, -1, y)))
    np.testing.assert_allclose(summers[0](y), (np.eye(3)[y].T * weights) @ X)


def test_a_frame_that_lacks_a_column_is_refused():
    table, y = customers()
    with pytest.raises(InputError, match='uses "plan"'):
        NaiveBayes().fit(table, y).predict(table.drop("plan"))
