import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import xlogy
from sklearn.feature_extraction.text import CountVectorizer

from gemsift import InputError, Vectorizer

TEXTS = st.lists(st.text("abc ", max_size=30), min_size=1, max_size=10).map(lambda texts: [*texts, "a b c a"])
COUNTS = {"term_weight": "count", "global_weight": None, "norm": None}


def term_weights(name, counts, training):
    lengths = counts.sum(axis=1, keepdims=True)
    return {
        "binary": np.sign(counts),
        "count": counts,
        "relative": counts / np.maximum(lengths, 1),
        "log": np.sign(counts) + np.log(np.maximum(counts, 1)),
        "bm25": counts * 2.5 / (counts + 1.5 * (0.4 + 0.6 * lengths / training.sum(axis=1).mean())),
    }[name]


def global_weights(name, counts):
    n, df, shares = len(counts), (counts > 0).sum(axis=0), counts / counts.sum(axis=0)
    return {
        None: 1,
        "idf": -np.log2(df / n),
        "smooth_idf": 1 + np.log((1 + n) / (1 + df)),
        "entropy": (1 + xlogy(shares, shares).sum(axis=0) / np.log(n)).round(12),
        "bm25": np.log(1 + (n - df + 0.5) / (df + 0.5)),
    }[name]


@pytest.mark.parametrize("term", ["binary", "count", "relative", "log", "bm25"])
@given(TEXTS, st.sampled_from([None, "idf", "smooth_idf", "entropy", "bm25"]), st.sampled_from(["l2", None]))
def test_a_weight_is_the_product_of_its_three_parts(term, texts, overall, norm):
    ours = Vectorizer(language="und", term_weight=term, global_weight=overall, norm=norm, k1=1.5, b=0.6)
    counter, new = CountVectorizer(token_pattern=r"\w+"), ["a a a c", ""]
    training = counter.fit_transform(texts).toarray()
    for found, given_texts in (ours.fit_transform(texts), texts), (ours.transform(new), new):
        weights = term_weights(term, counter.transform(given_texts).toarray(), training)
        weights = weights * global_weights(overall, training)
        if norm:
            weights = weights / np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-300)
        assert found.dtype == np.float32
        assert found.data.all()
        np.testing.assert_allclose(found.toarray(), weights, rtol=1e-5)


@pytest.mark.parametrize(("overall", "stored"), [("idf", 0), ("entropy", 1)])
def test_a_single_document_has_finite_weights(overall, stored):
    assert Vectorizer(global_weight=overall).fit_transform(["fox"]).data.tolist() == [1] * stored


@given(TEXTS, st.sampled_from([(1, 2), (2, 2), (1, 4), (3, 4)]), st.integers(1, 2))
def test_ngrams_equal_scikit_learns_in_unbroken_text(texts, lengths, least):
    texts, options = [*texts, "a b c"], {"ngram_range": lengths, "min_df": least}
    ours, theirs = (
        Vectorizer(language="und", **options, **COUNTS),
        CountVectorizer(token_pattern=r"\w+", **options),
    )
    found, expected = ours.fit_transform(texts), theirs.fit_transform(texts)
    assert set(ours.vocabulary_) == set(theirs.vocabulary_)
    columns = [theirs.vocabulary_[name] for name in ours.get_feature_names_out()]
    assert np.array_equal(found.toarray(), expected.toarray()[:, columns])
    for new in texts, ["c a b unseen c a", "b"], [""]:
        assert np.array_equal(ours.transform(new).toarray(), theirs.transform(new).toarray()[:, columns])


@pytest.mark.parametrize("between", [" of the ", ". ", "! ", ", ", "\n\n", " https://example.com/a "])
def test_no_phrase_spans_a_removed_word_or_a_break(between):
    text = f"late delivery{between}cold food"
    pairs = Vectorizer(language="en", ngram_range=(2, 3))
    assert list(pairs.fit([text, "warm"]).vocabulary_) == ["cold food", "late delivery"]
    assert pairs.fit(["delivery cold"]).transform([text, "delivery", "cold"]).nnz == 0


def test_a_phrase_is_named_by_its_commonest_wording_in_any_order():
    texts = ["Visa cards", "Visa cards", "Visa card", "card. card. card", "walks home", "walked home"]
    forward, backward = (
        Vectorizer(language="en", ngram_range=(2, 2)).fit(own) for own in (texts, texts[::-1])
    )
    assert forward.surface_forms_ == backward.surface_forms_ == ["Visa cards", "walked home"]
    assert forward.stems_ == ["visa card", "walk home"]
    assert pickle.loads(pickle.dumps(forward)).transform(["walking homes"]).toarray().tolist() == [[0, 1]]


def test_the_top_share_of_the_collection_is_kept():
    texts = ["ant bee cat dog", "bee dog", "dog"]
    assert list(Vectorizer(language="en", top_share=0.5).fit(texts).vocabulary_) == ["bee", "dog"]
    assert list(Vectorizer(language="en", top_share=0.01).fit(texts).vocabulary_) == ["dog"]
    assert (
        len(Vectorizer(language="en", top_share=0.07).fit([f"w{number}" for number in range(100)]).idf_) == 7
    )


def test_the_top_share_of_each_document_is_kept():
    texts = ["ant ant ant bee cat dog", "", "cat dog", "dog"]
    vectorizer = Vectorizer(language="en", top_share_per_document=0.5, **COUNTS)
    expected = [[3, 0, 0, 1], [0, 0, 0, 0], [0, 0, 0, 1], [0, 0, 0, 1]]
    assert vectorizer.fit_transform(texts).toarray().tolist() == expected
    assert vectorizer.transform(texts).toarray().tolist() == expected


@pytest.mark.parametrize(
    "options",
    [
        {"term_weight": "raw"},
        {"global_weight": True},
        {"ngram_range": 2},
        {"ngram_range": (2, 1)},
        {"ngram_range": (3, 3)},
        {"top_share": 10},
        {"top_share_per_document": 0},
        {"k1": -1},
        {"b": "1"},
    ],
)
def test_a_wrong_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Vectorizer(**options).fit(["red fox"])
