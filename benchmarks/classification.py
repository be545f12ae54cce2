"""`train` against tf-idf with LinearSVC for accuracy, and GridSearchCV for speed, on two threads each.

A set with no official split gives 30% of its rows to the test, at random. Empty texts count.

The grid holds the single candidates of `train` on like features, in a Pipeline that caches each fold's
features. It is spared the blends, the discriminant, the stemming, the calibration and the report, and does
the same four steps.
The large part repeats a set's texts with random words added, so only its time and memory count.
"""

from common import chosen, by_name, header, options, show  # isort: skip

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import LinearSVC

import gemsift
from gemsift.classification import candidates
from gemsift.classification.term_weights import LENGTHS
from gemsift.classification.views import STATIC, VECTOR_LENGTHS
from gemsift.compute.arrays import unit_rows
from gemsift.features.static import static_vectors

OFFICIAL = ("newsgroups20", "reuters_r8", "banking77")
SETS = (*OFFICIAL, "ag_news", "stackoverflow", "gnad_de", "thucnews_zh")
# Sets and their rows. The grid would take minutes on all of a set of long texts.
TIMED = (("banking77", 1000), ("banking77", 10_003), ("reuters_r8", 2000))


def split(arguments, name):
    table = pl.read_csv(arguments.data / name / "docs.csv.gz", infer_schema=False)
    table = table.with_columns(pl.col("text").fill_null(""))
    test = (
        (table["split"] == "test").to_numpy()
        if name in OFFICIAL
        else np.random.default_rng(0).random(len(table)) < 0.3
    )
    train = table.filter(~test).select("text", "label")
    return train.sample(min(arguments.rows or len(train), len(train)), seed=0), table.filter(test)


def timed(function, *given, **keywords):
    start = time.perf_counter()
    return function(*given, **keywords), time.perf_counter() - start


def train(rows):
    return gemsift.train(rows, text="text", label="label", jobs=2)


def command(rows):
    with tempfile.TemporaryDirectory() as folder:
        rows.write_csv(source := Path(folder, "rows.csv"))
        line = [
            "train",
            source,
            "--text",
            "text",
            "--label",
            "label",
            "--jobs",
            "2",
            "-o",
            Path(folder, "model"),
        ]
        return timed(
            subprocess.run, [sys.executable, "-m", "gemsift", *line], capture_output=True, check=True
        )[1]


def accuracy(arguments):
    header(
        "set",
        "gemsift",
        "LinearSVC",
        "points gained",
        "held-out estimate",
        "calibration error",
        "winner",
        "s",
    )
    gains = {}
    for name in arguments.sets:
        rows, test = split(arguments, name)
        trained, seconds = timed(train, rows)
        assigned = trained.assign(test)
        hits, confidences = (
            (assigned["group_name"] == test["label"]).to_numpy(),
            assigned["confidence"].to_numpy(),
        )
        tenths = np.array_split(np.argsort(confidences), 10)
        error = np.mean([abs(hits[own].mean() - confidences[own].mean()) for own in tenths])
        # TfidfVectorizer cannot split Chinese into words.
        words = {"analyzer": "char", "ngram_range": (1, 2)} if name.endswith("_zh") else {}
        peer = make_pipeline(TfidfVectorizer(sublinear_tf=True, **words), LinearSVC())
        theirs = peer.fit(rows["text"], rows["label"]).score(test["text"], test["label"])
        gains[name] = 100 * (hits.mean() - theirs)
        estimate, winner = trained.assessment.accuracy, trained.training.winner.name
        show(name, hits.mean(), theirs, f"{gains[name]:+.1f}", estimate, error, winner, f"{seconds:.1f}")
    if official := [gains[name] for name in OFFICIAL if name in gains]:
        show("**official splits**", "", "", f"{np.mean(official):+.1f}", "", "", "", "")


def grid_search(rows):
    """Fit, compare, assess and refit, with scikit-learn. Returns the model."""
    counter = CountVectorizer()
    counts = TfidfTransformer(sublinear_tf=True, use_idf=False).fit_transform(
        counter.fit_transform(rows["text"])
    )
    vectors = unit_rows(static_vectors(counts.astype(np.float32), counter.get_feature_names_out().tolist()))
    vectors = unit_rows(vectors - vectors.mean(axis=0)) * VECTOR_LENGTHS[STATIC]
    openings = rows["text"].str.split(" ").list.head(50).list.join(" ")
    table = pl.DataFrame(vectors).with_columns(text=rows["text"], opening=openings)
    views = [
        ("words", TfidfVectorizer(sublinear_tf=True), "text"),
        ("pairs", TfidfVectorizer(sublinear_tf=True, ngram_range=(2, 2), min_df=2), "text"),
        (
            "letters",
            TfidfVectorizer(sublinear_tf=True, analyzer="char_wb", ngram_range=(3, 4), min_df=2),
            "opening",
        ),
        ("static", "passthrough", table.columns[:-2]),
    ]

    def features(count):
        lengths = dict(zip((view[0] for view in views[:count]), LENGTHS, strict=False))
        return [ColumnTransformer(views[:count], sparse_threshold=1, transformer_weights=lengths)]

    bayes = [
        MultinomialNB(alpha=candidates.MULTINOMIAL_ALPHA),
        ComplementNB(alpha=candidates.COMPLEMENT_ALPHA),
    ]
    svm = [LinearSVC(C=candidates.COST)]
    grid = [
        {"features": features(2), "model": [*bayes, NearestCentroid()]},
        {"features": features(3) + features(4), "model": svm},
    ]
    labels = rows["label"].to_numpy()
    fit, held, fit_labels, held_labels = train_test_split(table, labels, test_size=0.2, random_state=0)
    with tempfile.TemporaryDirectory() as cache:
        pipeline = Pipeline([("features", features(2)[0]), ("model", svm[0])], memory=cache)
        search = GridSearchCV(pipeline, grid, cv=5, n_jobs=2, error_score="raise").fit(fit, fit_labels)
        search.score(held, held_labels)
        return search.best_estimator_.fit(table, labels)


def speed(arguments):
    header("set", "rows", "gemsift.train, s", "the command, s", "GridSearchCV, s", "times faster")
    for name, count in TIMED:
        if name in arguments.sets and count <= (arguments.rows or count):
            rows = split(arguments, name)[0].sample(count, seed=0)
            ours, theirs = timed(train, rows)[1], timed(grid_search, rows)[1]
            show(name, len(rows), ours, command(rows), theirs, f"{theirs / ours:.1f}")


def large(arguments):
    header("rows", "classes", "the command, s", "peak memory, GB")
    rows, generator = split(arguments, "stackoverflow")[0], np.random.default_rng(0)
    words = rows["text"].str.split(" ").explode()
    rows = rows[generator.integers(len(rows), size=arguments.large)]
    extra = [words.gather(generator.integers(len(words), size=len(rows))) for _ in range(3)]
    seconds = command(rows.with_columns(text=pl.concat_str("text", *extra, separator=" ")))
    show(
        len(rows),
        rows["label"].n_unique(),
        seconds,
        resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20,
    )


def main():
    parts = by_name(accuracy, speed, large)
    parser = options(__doc__, SETS, parts)
    parser.add_argument("--rows", type=int, help="train on a sample of this many rows")
    parser.add_argument("--large", type=int, default=300_000, help="the rows of the large part")
    arguments = parser.parse_args()
    train(split(arguments, "ag_news")[0].head(200))  # Loads the kernels and the word vectors.
    for part in chosen(arguments, parts):
        part(arguments)


if __name__ == "__main__":
    main()
