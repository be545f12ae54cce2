"""Probabilistic latent semantic indexing as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags

from gemsift.clustering.count_starts import best_groups
from gemsift.clustering.estimators.counts import CountClusterer
from gemsift.clustering.plsi import choose_beta, fold_in, log_likelihood, plsi
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import threads
from gemsift.compute.remote import distributed
from gemsift.features.checks import checked_count, checked_number


class PLSI(ClassNamePrefixFeaturesOutMixin, TransformerMixin, CountClusterer):
    """The aspect model P(d, w) = Σ_z P(z) P(d|z) P(w|z), fitted by tempered EM (Hofmann, 1999).

    Float32 input is fitted in float32, which is faster.

    Parameters
    ----------
    n_components : int, default=10
    beta : float or "auto", default=1
        The power of the E-step, at most 1, which is plain EM. Lower values overfit less. "auto" lowers
        it while held-out entries become more likely, at the cost of a fit for each value tried.
    max_iter : int, default=200
    tol : float, default=1e-4
        It stops when ten steps gain less than this share of the objective. 0 runs all max_iter steps.
    fold_in_iter : int, default=50
        The steps that `transform` takes.
    init : {"lsi", "random"} or array, default="lsi"
        "lsi" is spherical k-means in a small LSI space. An array holds (n_samples,) labels, with -1 for
        unknown, or (n_samples, k) memberships.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
        Threads to use; all cores when None. The result is the same for any number.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        P(w|z).
    weights_ : ndarray of shape (n_components,)
        P(z).
    document_components_ : ndarray of shape (n_components, n_samples)
        P(d|z).
    memberships_ : ndarray of shape (n_samples, n_components)
        P(z|d).
    labels_ : ndarray of shape (n_samples,)
        Each document's likeliest topic.
    objective_ : float
        The log-likelihood Σ n(d, w) ln P(d, w).
    beta_ : float
    n_iter_ : int
    """

    _dtypes = (np.float64, np.float32)

    def __init__(
        self,
        n_components: int = 10,
        *,
        beta: float | str = 1.0,
        max_iter: int = 200,
        tol: float = 1e-4,
        fold_in_iter: int = 50,
        init: Any = "lsi",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.beta = beta
        self.max_iter = max_iter
        self.tol = tol
        self.fold_in_iter = fold_in_iter
        self.init = init
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, *, scheduler: str | None = None, client: Any = None) -> Self:
        """Fit a sparse or dense (n_samples, n_features) matrix with no negative entry. `y` is not used.

        To work on a Dask cluster, give its address as `scheduler`, or a `client`. The result is the same.
        """
        with distributed(scheduler, client):
            return super().fit(X, y)

    def transform(self, X: Any) -> Floats:
        """Fold documents in: (n_samples, n_components) P(z|d). Words that the fit never saw are ignored."""
        counts, steps = self._checked(X), checked_count(self, "fold_in_iter")
        with threads(self.n_jobs):
            return fold_in(counts, self.components_.T, self.weights_, beta=self.beta_, steps=steps)

    def predict(self, X: Any) -> Ints:
        """Each row's likeliest topic, after folding it in."""
        return np.asarray(self.transform(X)).argmax(axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _size(self, rows: int) -> int:
        return checked_count(self, "n_components")

    def _fit(self, counts: csr_matrix, start: Floats, places: Ints, seed: int) -> None:
        limits: dict[str, Any] = {
            "max_iter": checked_count(self, "max_iter"),
            "tol": checked_number(self, "tol"),
        }
        self.beta_ = self._number_or_auto("beta", most=1) or choose_beta(counts, start, seed, **limits)
        topics = plsi(counts, start, beta=self.beta_, **limits)
        self.components_, self.weights_, self.n_iter_ = topics.words.T, topics.weights, topics.steps
        self.memberships_, self.labels_ = topics.documents[places], best_groups(topics.documents)[places]
        self.document_components_ = topics.document_shares(counts)[places].T
        self.objective_, self._n_features_out = log_likelihood(counts, topics), start.shape[1]
