"""Each public estimator and its peer, as functions of X and y. A stand-in solves a like problem otherwise.

Workers are forked from a process that has imported this, so it must not import Polars.
"""

import pickle
import re
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np
from sklearn import cluster, decomposition, feature_selection, metrics, mixture, naive_bayes
from sklearn.feature_extraction.text import TfidfVectorizer

import gemsift as g

PEER_MODULES = ("fastcluster", "numba")
K = 8
LINEAR, SLOW, QUADRATIC = (300, 3_000, 30_000), (200, 1_000, 10_000), (200, 1_200, 12_000)


@dataclass(frozen=True)
class Case:
    peer: str
    kind: str
    ours: Callable
    theirs: Callable
    sizes: tuple[int, int, int] = LINEAR


def fits(make):
    return lambda X, y: make().fit(X, y)


def transforms(make):
    return lambda X, y: make().fit_transform(X, y)


def predicts(make):
    return lambda X, y: make().fit(X, y).predict(X)


def tree(linkage, metric):
    return lambda X, _: import_module("fastcluster").linkage(X, linkage, metric)


def hac(linkage, metric):
    ours = fits(lambda: g.HAC(K, linkage=linkage, metric=metric))
    return Case("fastcluster", "vectors", ours, tree(linkage, metric), QUADRATIC)


def k_means(starts):
    return fits(lambda: cluster.KMeans(K, n_init=starts, random_state=0))


def nmf(**options):
    return fits(lambda: decomposition.NMF(K, beta_loss="kullback-leibler", solver="mu", **options))


def svd_by_class(X, y):
    return [decomposition.TruncatedSVD(20).fit(X[y == label]).transform(X) for label in np.unique(y)]


def word_k_means(X, y):
    masses = X.T @ np.eye(y.max() + 1)[y]
    cluster.KMeans(100, random_state=0).fit(masses / masses.sum(axis=1, keepdims=True))


def k_means_and_tree(X, y):
    tree("average", "cosine")(k_means(10)(X, y).cluster_centers_, y)


def mutual_information(X, y):
    feature_selection.mutual_info_classif(X > 0, y, discrete_features=True)


def queries(texts):
    return [" ".join(text.split()[:6]) for text in texts[: len(texts) // 10]]


CASES = {
    "Vectorizer": Case(
        "TfidfVectorizer", "texts", transforms(lambda: g.Vectorizer()), transforms(TfidfVectorizer)
    ),
    "LSI": Case(
        "TruncatedSVD",
        "weights",
        transforms(lambda: g.LSI(100)),
        transforms(lambda: decomposition.TruncatedSVD(100)),
    ),
    "CategoryLSI": Case(
        "TruncatedSVD of each class", "weights", transforms(lambda: g.CategoryLSI(20)), svd_by_class
    ),
    "SparseFactorAnalysis": Case(
        "FactorAnalysis",
        "narrow",
        fits(lambda: g.SparseFactorAnalysis(10)),
        lambda X, _: decomposition.FactorAnalysis(10).fit(X.toarray()),
        SLOW,
    ),
    "InformationGain": Case(
        "mutual_info_classif", "counts", fits(lambda: g.InformationGain(500)), mutual_information
    ),
    "TermClusters": Case(
        "stand-in: KMeans of the words", "counts", fits(lambda: g.TermClusters(100)), word_k_means
    ),
    "SphericalKMeans": Case("KMeans, 10 starts", "weights", fits(lambda: g.SphericalKMeans(K)), k_means(10)),
    "Buckshot": Case("stand-in: KMeans, 1 start", "weights", fits(lambda: g.Buckshot(K)), k_means(1)),
    "DivisiveClustering": Case(
        "BisectingKMeans, 5 starts",
        "weights",
        fits(lambda: g.DivisiveClustering(K)),
        fits(lambda: cluster.BisectingKMeans(K, n_init=5, random_state=0)),
    ),
    "GeneticHierarchy": Case(
        "stand-in: KMeans, 10 starts, and a tree",
        "weights",
        fits(lambda: g.GeneticHierarchy(K)),
        k_means_and_tree,
    ),
    "NearestNeighborClustering": Case(
        "stand-in: DBSCAN",
        "weights",
        fits(lambda: g.NearestNeighborClustering(K)),
        fits(lambda: cluster.DBSCAN(metric="cosine")),
        QUADRATIC,
    ),
    "MSTClustering": Case(
        "fastcluster, single linkage",
        "vectors",
        fits(lambda: g.MSTClustering(K)),
        tree("single", "euclidean"),
        QUADRATIC,
    ),
    "HAC-ward": hac("ward", "euclidean"),
    "HAC-average": hac("average", "cosine"),
    "HAC-single": hac("single", "cosine"),
    "HAC-centroid": hac("centroid", "euclidean"),
    "HAC-complete": hac("complete", "cosine"),
    "PLSI": Case(
        "NMF with the KL loss, 50 steps each",
        "counts",
        fits(lambda: g.PLSI(K, max_iter=50, tol=0)),
        nmf(max_iter=50, tol=0),
    ),
    "MultinomialMixture": Case(
        "stand-in: NMF with the KL loss", "counts", fits(lambda: g.MultinomialMixture(K)), nmf()
    ),
    "FuzzyCoClustering": Case(
        "stand-in: NMF with the KL loss", "weights", fits(lambda: g.FuzzyCoClustering(K)), nmf()
    ),
    "CoClustering": Case(
        "SpectralCoclustering",
        "weights",
        fits(lambda: g.CoClustering(K)),
        fits(lambda: cluster.SpectralCoclustering(K, random_state=0)),
    ),
    "GEM": Case(
        "GaussianMixture, 10 starts",
        "table",
        fits(lambda: g.GEM(K)),
        fits(lambda: mixture.GaussianMixture(K, n_init=10, random_state=0)),
        (300, 10_000, 100_000),
    ),
    "NaiveBayes": Case(
        "MultinomialNB", "counts", predicts(lambda: g.NaiveBayes()), predicts(naive_bayes.MultinomialNB)
    ),
    "Index": Case(
        "bm25s",
        "texts",
        lambda X, _: g.Index(X, encoder="none").search(queries(X), rank="bm25", top=10),
        lambda X, _: import_module("search").Peer(X).search(queries(X), 10),
    ),
    "coherence": Case(
        "stand-in: calinski_harabasz_score",
        "vectors",
        lambda X, y: g.coherence(X, y),
        metrics.calinski_harabasz_score,
    ),
}


def serve(pipe, name, side, warm_up, quick):
    """For each file of X and y, answer three times: when it is loaded, with megabytes, and with seconds."""
    warnings.simplefilter("ignore")
    function = getattr(CASES[name], side)
    function(*pickle.loads(warm_up.read_bytes()))
    while True:
        given = pickle.loads(pipe.recv().read_bytes())
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        before = _peak()
        pipe.send(None)
        times = [_seconds(function, given)]
        pipe.send(_peak() - before)
        while sum(times) < quick / 2 and len(times) < 10:
            times.append(_seconds(function, given))
        pipe.send(min(times))


def _seconds(function, given):
    start = time.perf_counter()
    function(*given)
    return time.perf_counter() - start


def _peak():
    return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) // 1024
