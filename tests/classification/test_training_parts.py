"""The parts of `train`, each against scikit-learn, SciPy or a formula."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from scipy.stats import binomtest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.naive_bayes import ComplementNB, GaussianNB, MultinomialNB
from sklearn.neighbors import NearestCentroid
from sklearn.svm import LinearSVC

from gemsift.classification import learners
from gemsift.classification.calibration import Calibration, blend_weights, learn_calibration
from gemsift.classification.splits import COMPARISONS, held_out, make_splits, thinned
from gemsift.classification.svm import CONSTANT, Rows, fit_svm
from gemsift.classification.term_weights import LENGTHS
from gemsift.classification.views import (
    CELL_VIEWS,
    NEARNESS,
    NUMBERS,
    TERMS,
    learn_reader,
    learn_weighing,
    narrowed,
)
from gemsift.reading.fields import NUMBER, Field
from gemsift.results.classifier import assess, wilson

WORDS = ["card", "lost", "fee", "charge", "pin", "blocked", "refund", "late", "app", "crash", "not", "a"]


def sentences(count, seed=0):
    generator = np.random.default_rng(seed)
    return [" ".join(generator.choice(WORDS, generator.integers(1, 9))) for _ in range(count)]


def read(texts):
    return learn_reader(texts, np.zeros((len(texts), 0)), (), {}, "en", None, "none")


def text_lesson(texts, labels):
    (reader, tallies), rows = read(texts), np.arange(len(texts))
    weighing = learn_weighing(reader, tallies, rows, 3)
    views = weighing.views(tallies, rows, [TERMS])
    return learners.Lesson([(views, labels)], 3, weighing), views


def table_lesson():
    generator, labels = np.random.default_rng(1), np.arange(300) % 3
    cells = generator.normal(size=(300, 4)) @ generator.normal(size=(4, 4)) + labels[:, None] * [1, -1, 0, 2]
    fields = tuple(Field(name, NUMBER) for name in "abcd")
    reader, tallies = learn_reader(None, cells, fields, {}, None, None, "none")
    weighing = learn_weighing(reader, tallies, np.arange(300), 3)
    views = weighing.views(tallies, np.arange(300), CELL_VIEWS)
    return learners.Lesson([(views, labels)], 3, weighing), views, labels


@pytest.mark.parametrize("classes", [2, 5])
def test_the_svm_reaches_liblinears_solution_from_blocks_of_sparse_and_dense_rows(classes):
    generator = np.random.default_rng(0)
    left = sparse.random(200, 40, 0.2, "csr", np.float32, random_state=0)
    right = generator.normal(0, 0.3, (200, 6)).astype(np.float32)
    whole = np.hstack([left.toarray(), right])
    labels = (whole @ generator.normal(size=(46, classes)) + generator.normal(size=(200, classes))).argmax(
        axis=1
    )
    blocks = [Rows(left[rows], right[rows], labels[rows]) for rows in (slice(120), slice(120, None))]
    weights, biases = fit_svm(blocks, classes, 0.5, tolerance=1e-5, sweeps=500)
    peer = LinearSVC(C=0.5, intercept_scaling=CONSTANT, tol=1e-8).fit(whole, labels)
    assert np.allclose(weights.T[-len(peer.coef_) :], peer.coef_, atol=2e-3)
    assert np.allclose(biases[-len(peer.coef_) :], peer.intercept_, atol=2e-3)


def test_a_folds_weights_are_those_of_vectorizers_fitted_on_the_fold_alone():
    texts = [*sentences(40), "zebra card zebra card", "zebra card lost"]
    (reader, tallies), train, test = read(texts), np.arange(30), np.arange(30, 42)
    weighing = learn_weighing(reader, tallies, train, 2)
    ours, bounds = weighing.views(tallies, test, [TERMS])[TERMS], weighing.terms.bounds

    def runs(text):
        return [
            f" {word} "[at : at + size]
            for word in text.split()
            for size in (3, 4)
            for at in range(len(word) + 3 - size)
        ]

    kinds = [
        {"token_pattern": r"\w+"},
        {"token_pattern": r"\w+", "ngram_range": (2, 2), "min_df": 2},
        {"analyzer": runs, "min_df": 2},
    ]
    for at, (options, length) in enumerate(zip(kinds, LENGTHS, strict=True)):
        theirs = TfidfVectorizer(sublinear_tf=True, **options).fit(texts[:30]).transform(texts[30:]) * length
        own = ours[:, bounds[at] : bounds[at + 1]]
        assert own.shape == theirs.shape
        assert np.allclose((own @ own.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-5)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.text("ab cé今天.\n😀", max_size=20), min_size=2, max_size=8))
def test_a_narrowed_reader_gives_new_texts_the_features_that_they_had_in_training(texts):
    (reader, tallies), rows = read(texts), np.arange(len(texts))
    weighing = learn_weighing(reader, tallies, rows[::2], 2)
    small, same = narrowed(reader, weighing, [TERMS])
    again = same.views(small.read(texts, tallies.cells), rows, [TERMS])[TERMS]
    assert np.array_equal(again.toarray(), weighing.views(tallies, rows, [TERMS])[TERMS].toarray())


@pytest.mark.parametrize(("model", "peer"), [("multinomial", MultinomialNB), ("complement", ComplementNB)])
def test_the_bayes_candidates_have_scikit_learns_weights(model, peer):
    labels = np.arange(60) % 3
    lesson, views = text_lesson(sentences(60), labels)
    spoken = views[TERMS][:, : lesson.weighing.terms.bounds[2]]
    expected = spoken @ peer(alpha=0.1).fit(spoken, labels).feature_log_prob_.T
    assert np.allclose(learners.word_bayes(lesson, model, 0.1).scores(views), expected, atol=1e-3)


def test_the_table_candidates_agree_with_scikit_learn():
    lesson, views, labels = table_lesson()
    numbers = views[NUMBERS]
    pairs = [
        (learners.cell_bayes(lesson), GaussianNB()),
        (learners.discriminant(lesson, [NUMBERS], 0.0), LinearDiscriminantAnalysis(solver="lsqr")),
    ]
    for ours, peer in pairs:
        assert np.allclose(
            softmax(ours.scores(views), axis=1), peer.fit(numbers, labels).predict_proba(numbers), atol=2e-3
        )
    nearest = learners.discriminant(lesson, [NUMBERS], np.inf).scores(views).argmax(axis=1)
    assert np.array_equal(nearest, NearestCentroid().fit(numbers, labels).predict(numbers))
    coding = lesson.weighing.cells
    assert np.allclose(
        views[NEARNESS], rbf_kernel(numbers, coding.landmarks, gamma=1 / coding.reach), atol=1e-4
    )


def test_blend_weights_maximise_the_likelihood_and_drop_a_misleading_model():
    generator = np.random.default_rng(0)
    first, second = generator.normal(size=(2, 3000, 4)).astype(np.float32)
    log_priors = np.log([0.4, 0.3, 0.2, 0.1])
    labels = (2 * first - second + log_priors + generator.gumbel(size=(3000, 4))).argmax(axis=1)

    def loss(weights):
        scores = weights[0] * first + weights[1] * second + weights[2] * log_priors
        return -log_softmax(scores, axis=1)[np.arange(3000), labels].mean()

    best = minimize(loss, np.ones(3), bounds=[(0, None)] * 3).x
    found = blend_weights([first * 1000, second], log_priors, labels) * [1000, 1, 1]
    assert found[1] == 0
    assert np.allclose(found, best, atol=0.02)


def test_calibration_mends_overconfidence_and_never_changes_the_leader():
    generator = np.random.default_rng(0)
    scores = generator.normal(0, 2, (8000, 2))
    labels = (scores + generator.gumbel(size=scores.shape)).argmax(axis=1)
    assert learn_calibration(3 * scores, labels).slope == pytest.approx(1 / 3, abs=0.04)
    scores = generator.normal(size=(200, 5))
    assert np.allclose(Calibration().probabilities(scores), softmax(scores, axis=1), atol=1e-5)
    chances = Calibration(0.2, -3.0).probabilities(scores)
    assert np.array_equal(chances.argmax(axis=1), scores.argmax(axis=1))
    assert np.allclose(chances.sum(axis=1), 1)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.integers(0, 40), st.integers(0, 3)), min_size=2, max_size=120),
    st.sampled_from(COMPARISONS),
)
def test_no_family_is_on_both_sides_of_any_split(pairs, comparison):
    keys, labels = np.array(sorted(pairs)).T
    families = np.unique(keys, return_inverse=True)[1]
    held = held_out(families, labels)
    assert not set(families[held]) & set(families[~held])
    splits = make_splits(comparison, np.flatnonzero(~held), families, labels, 0)
    for split in splits:
        assert not set(families[split.train]) & set(families[split.test])
        assert not held[split.train].any()
        assert not held[split.test].any()
    if comparison != "bootstrap":
        assert max(Counter(row for split in splits for row in split.test).values(), default=1) == 1


def test_copies_are_thinned_to_their_square_root():
    families, labels = np.repeat([0, 0, 1, 2], [9, 1, 1, 100]), np.repeat([0, 1, 1, 0], [9, 1, 1, 100])
    assert thinned(families, labels).tolist() == [0, 1, 2, 9, 10, *range(11, 21)]


def test_the_assessment_equals_scikit_learns_and_scipys():
    generator = np.random.default_rng(0)
    chances, labels = generator.dirichlet(np.ones(4), 90), generator.integers(0, 4, 90)
    assessment, guesses = assess(chances, labels, 90, 300), chances.argmax(axis=1)
    assert np.array_equal(assessment.confusion, confusion_matrix(labels, guesses))
    expected = np.transpose(precision_recall_fscore_support(labels, guesses, average=None)[:3])
    assert np.allclose([assessment.measures(label) for label in range(4)], expected)
    assert sum(band.rows for band in assessment.bands) == 90
    assert wilson(17 / 20, 20) == pytest.approx(tuple(binomtest(17, 20).proportion_ci(method="wilson")))
