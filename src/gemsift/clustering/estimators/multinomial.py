"""The mixture of multinomials as a scikit-learn estimator."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from gemsift.clustering.count_starts import best_groups
from gemsift.clustering.estimators.counts import CountClusterer
from gemsift.clustering.multinomial import ALPHA, COOLING, annealing, multinomial_em
from gemsift.compute.arrays import Floats, Ints, softmax
from gemsift.compute.blocks import threads
from gemsift.features.checks import checked_count, checked_number


class MultinomialMixture(ClassNamePrefixFeaturesOutMixin, TransformerMixin, CountClusterer):
    """Each document draws all its words from one group's distribution. Fitted by annealed EM.

    Parameters
    ----------
    n_clusters : int, default=8
    alpha : float, default=0.1
        Added to every word's count in every group.
    temperature : float or "auto", default="auto"
        The first temperature; 1 is plain EM. "auto" is a quarter of the mean row sum, and at least 1.
    cooling : float, default=0.85
        Each temperature as a share of the last, at most 0.999.
    max_iter : int, default=100
        The most steps of plain EM, after the annealing.
    tol : float, default=1e-5
        It stops at a step that gains less than this share of the log-likelihood.
    init : {"lsi", "random"} or array, default="lsi"
        "lsi" is spherical k-means in a small LSI space. An array holds (n_samples,) labels, with -1 for
        unknown, or (n_samples, k) memberships.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
        Threads to use; all cores when None. The result is the same for any number.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
    memberships_ : ndarray of shape (n_samples, n_clusters)
    weights_ : ndarray of shape (n_clusters,)
        P(c).
    components_ : ndarray of shape (n_clusters, n_features)
        P(w|c).
    objective_ : float
        The log-likelihood, plus alpha times the sum of ln P(w|c).
    objectives_ : ndarray of shape (n_iter_,)
        That after each step of plain EM. It never falls.
    n_iter_ : int
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        alpha: float = ALPHA,
        temperature: float | str = "auto",
        cooling: float = COOLING,
        max_iter: int = 100,
        tol: float = 1e-5,
        init: Any = "lsi",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.temperature = temperature
        self.cooling = cooling
        self.max_iter = max_iter
        self.tol = tol
        self.init = init
        self.random_state = random_state
        self.n_jobs = n_jobs

    def predict(self, X: Any) -> Ints:
        """Each row's likeliest group."""
        return self._scores(X).argmax(axis=1)

    def transform(self, X: Any) -> Floats:
        """(n_samples, n_clusters) memberships, P(c|d)."""
        return softmax(self._scores(X))[0]

    def score_samples(self, X: Any) -> Floats:
        """Each row's log-likelihood, without the multinomial coefficient."""
        return softmax(self._scores(X))[1]

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood."""
        return float(self.score_samples(X).mean())

    def _scores(self, X: Any) -> Floats:
        counts = self._checked(X)
        with threads(self.n_jobs):
            return self._mixture.scores(counts)

    def _fit(self, counts: csr_matrix, start: Floats, places: Ints, seed: int) -> None:
        temperatures = annealing(
            counts,
            self._number_or_auto("temperature"),
            checked_number(self, "cooling", most=0.999, zero=False),
        )
        self._mixture, objectives = multinomial_em(
            counts,
            start,
            temperatures,
            alpha=checked_number(self, "alpha", zero=False),
            max_iter=checked_count(self, "max_iter"),
            tol=checked_number(self, "tol"),
        )
        scores = self._mixture.scores(counts)
        self.labels_, self.memberships_ = best_groups(scores)[places], softmax(scores)[0][places]
        self.weights_, self.components_ = np.exp(self._mixture.log_weights), np.exp(self._mixture.log_words.T)
        self.objectives_, self.objective_, self.n_iter_ = (
            np.array(objectives),
            objectives[-1],
            len(objectives),
        )
        self._n_features_out = start.shape[1]
