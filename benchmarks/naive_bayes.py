"""NaiveBayes against scikit-learn's: fit on two thirds of the rows, then predict the rest.

Counts: both get CountVectorizer's matrix. Text: the peer is CountVectorizer and MultinomialNB, which
neither stems nor drops stop words. Table: a made-up pandas frame of a short text, six categories and six
numbers; the peer adds up MultinomialNB, CategoricalNB and GaussianNB, and is told the columns' kinds.
"""

from common import chosen, best_time, header, load, options, show  # isort: skip

from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

from gemsift import NaiveBayes

SETS = ("newsgroups20", "reuters_r8", "banking77", "ag_news")
PEERS = {"multinomial": MultinomialNB, "bernoulli": BernoulliNB, "complement": ComplementNB}
CATEGORIES, NUMBERS = [f"choice {letter}" for letter in "abcdef"], [f"size {letter}" for letter in "abcdef"]


class MixedPeer:
    def fit(self, table, labels):
        self.parts = [
            (make_pipeline(CountVectorizer(), MultinomialNB()), "text"),
            (make_pipeline(OrdinalEncoder(), CategoricalNB()), CATEGORIES),
            (make_pipeline("passthrough", GaussianNB()), NUMBERS),
        ]
        for pipeline, columns in self.parts:
            pipeline.fit(table[columns], labels)
        return self

    def predict(self, table):
        joint = sum(own[-1].predict_joint_log_proba(own[:-1].transform(table[at])) for own, at in self.parts)
        words = self.parts[0][0][-1]
        return words.classes_[(joint - 2 * words.class_log_prior_).argmax(axis=1)]


def race(title, ours, theirs, take, labels, repeats):
    held = np.random.default_rng(0).random(len(labels)) < 1 / 3
    train, test, known = take(np.flatnonzero(~held)), take(np.flatnonzero(held)), labels[~held]
    (fast, mine), (slow, peer) = (
        best_time(lambda own=own: own().fit(train, known).predict(test), repeats) for own in (ours, theirs)
    )
    show(
        title, 1000 * fast, 1000 * slow, slow / fast, *(np.mean(own == labels[held]) for own in (mine, peer))
    )
    return slow / fast


def on_counts(sets, _):
    for name, texts, labels in sets:
        counts = CountVectorizer().fit_transform(texts)
        counts.sort_indices()
        for model, peer in PEERS.items():
            yield race(f"{name}, {model}", partial(NaiveBayes, model), peer, counts.__getitem__, labels, 7)


def on_text(sets, _):
    peer = lambda: make_pipeline(CountVectorizer(), MultinomialNB())  # noqa: E731
    for name, texts, labels in sets:
        yield race(name, NaiveBayes, peer, lambda rows, own=texts: own[rows].tolist(), labels, 3)


def on_table(sets, sizes):
    _, texts, classes = sets[-1]
    generator, levels = np.random.default_rng(0), np.array(["north", "south", "east", "west", "centre"])
    for size in sizes:
        rows = generator.integers(0, len(texts), size)
        codes = np.unique(classes, return_inverse=True)[1][rows]
        columns = {"text": [" ".join(text.split()[:8]) for text in texts[rows]]}
        columns |= {name: levels[(codes + generator.integers(0, 4, size)) % 5] for name in CATEGORIES}
        columns |= {name: generator.normal(codes, 4) for name in NUMBERS}
        yield race(f"{size:,} rows", NaiveBayes, MixedPeer, pd.DataFrame(columns).take, classes[rows], 3)


def main():
    parts = {"counts": on_counts, "text": on_text, "table": on_table}
    parser = options(__doc__, SETS, parts)
    parser.add_argument("--rows", nargs="+", type=int, default=(5000, 500_000), help="the tables' sizes")
    arguments = parser.parse_args()
    tables = {name: load(arguments.data, name) for name in arguments.sets}
    sets = [(name, own["text"].to_numpy(), own["label"].to_numpy()) for name, own in tables.items()]
    for part in chosen(arguments, parts):
        header(
            "input", "gemsift, ms", "scikit-learn, ms", "times faster", "accuracy", "scikit-learn's accuracy"
        )
        show("**geometric mean**", "", "", gmean(list(part(sets, arguments.rows))), "", "")


if __name__ == "__main__":
    main()
