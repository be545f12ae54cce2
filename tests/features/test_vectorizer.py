import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from gemsift import LSI, InputError, Vectorizer, stop_words


@given(
    st.lists(st.text("abc é", max_size=40), min_size=1, max_size=12),
    st.fixed_dictionaries(
        {"use_idf": st.booleans(), "sublinear_tf": st.booleans(), "norm": st.sampled_from(["l2", None])}
    ),
)
def test_weights_equal_scikit_learns(texts, options):
    texts = [*texts, "abc"]
    ours = Vectorizer(language="und", dtype=np.float64, **options)
    theirs = TfidfVectorizer(token_pattern=r"\w+", **options)
    np.testing.assert_allclose(ours.fit_transform(texts).toarray(), theirs.fit_transform(texts).toarray())
    assert ours.vocabulary_ == theirs.vocabulary_
    new = ["abc unseen a", ""]
    np.testing.assert_allclose(ours.transform(new).toarray(), theirs.transform(new).toarray())


def test_content_words_survive_and_function_words_do_not():
    vectorizer = Vectorizer().fit(
        ["The bill, the interest and the fire system are not working.", "I don't use C++, C# or Wi-Fi."]
    )
    assert set(vectorizer.get_feature_names_out()) == {
        *("bill", "interest", "fire", "system", "not", "working", "don't", "use", "c++", "c#", "wi-fi")
    }


def test_terms_are_shown_as_written_and_never_as_stems():
    vectorizer = Vectorizer().fit(
        ["Deliveries by iPhone", "the deliveries", "a delivery of the iPhone's case"]
    )
    assert vectorizer.surface_forms_ == ["case", "deliveries", "iPhone"]
    assert vectorizer.stems_ == ["case", "deliveri", "iphon"]


def test_stop_words_can_be_edited():
    vectorizer = Vectorizer(stop_words=stop_words("en") - {"it"} | {"Acme"}).fit(["the ACME IT desk"])
    assert list(vectorizer.vocabulary_) == ["desk", "it"]
    assert list(Vectorizer(stop_words=None).fit(["the desk"]).vocabulary_) == ["desk", "the"]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"min_df": 2}, "ant bee"),
        ({"max_df": 0.7}, "bee cat"),
        ({"max_features": 1}, "ant"),
        ({"min_df": 0.9}, "ant"),
    ],
)
def test_frequency_limits(options, kept):
    texts = ["ant bee cat", "ant bee", "ant"]
    vectorizer = Vectorizer(**options)
    assert (vectorizer.fit_transform(texts) != vectorizer.transform(texts)).nnz == 0
    assert list(vectorizer.vocabulary_) == kept.split()


def test_order_and_threads_change_nothing(documents):
    texts = [*documents(100)[0], "walks", "walked"] * 40
    forward, backward = Vectorizer(n_jobs=1), Vectorizer(n_jobs=2)
    assert (forward.fit_transform(texts) != backward.fit_transform(texts[::-1])[::-1]).nnz == 0
    assert forward.vocabulary_ == backward.vocabulary_


@pytest.mark.parametrize(
    "column", [list, pd.Series, pl.Series, iter, lambda texts: pd.Series(texts, dtype="string")]
)
def test_missing_texts_are_empty_rows(column):
    assert Vectorizer().fit_transform(column(["red fox", None, ""])).getnnz(axis=1).tolist() == [2, 0, 0]


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        ({}, "one text", "Pass a list"),
        ({}, [], "no texts"),
        ({}, ["the"], "only stop words"),
        ({}, ["fox", 3], "Document 1 is of type int"),
        ({"min_df": 5}, ["fox"], "min_df and max_df"),
        ({"norm": "l1"}, ["fox"], "norm must be"),
        ({"stop_words": "english"}, ["fox"], "stop_words must be"),
    ],
)
def test_mistakes_are_named(options, texts, message):
    with pytest.raises(InputError, match=message):
        Vectorizer(**options).fit(texts)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_it_is_a_scikit_learn_estimator(documents):
    check_estimator(Vectorizer())
    with pytest.raises(NotFittedError):
        Vectorizer().transform(["fox"])
    texts = documents(10)[0]
    pipeline = clone(make_pipeline(Vectorizer(), LSI(3)))
    reduced = pipeline.fit_transform(texts)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(pipeline)).transform(texts), reduced, atol=1e-6)
