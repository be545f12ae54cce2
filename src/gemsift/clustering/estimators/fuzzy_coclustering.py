"""Fuzzy co-clustering as a scikit-learn estimator."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from gemsift.clustering.count_starts import best_groups
from gemsift.clustering.estimators.counts import CountClusterer
from gemsift.clustering.fuzzifiers import FUZZIFIERS
from gemsift.clustering.fuzzy_coclustering import Affinities, fuzzy_cocluster, scaled_fuzzifier
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.blocks import threads
from gemsift.features.checks import checked_choice, checked_count, checked_number


class FuzzyCoClustering(ClassNamePrefixFeaturesOutMixin, TransformerMixin, CountClusterer):
    """Gives documents and words degrees of membership u and v that maximise Σ u v d, less a fuzzifier.

    Parameters
    ----------
    n_clusters : int, default=8
    fuzzifier : {"entropy", "gini", "single-term"}, default="entropy"
    temperature, word_temperature : float or "auto", default="auto"
        T_u and T_v; higher is fuzzier. The single term's T is `temperature`. "auto" suits the data's scale.
    word_scale : float or "auto", default="auto"
        Multiplies v inside the single term. 1 is the usual form, which gives a co-cluster very few words.
        "auto" follows `word_temperature`.
    residuals : bool, default=True
        Take for d how far each entry exceeds chance, over the root of its column's sum. If False, d is X.
    max_iter : int, default=100
    tol : float, default=1e-3
        It stops when a mean document's memberships change by less than this in all.
    init : {"lsi", "random"} or array, default="lsi"
        "lsi" is spherical k-means in a small LSI space. An array holds (n_samples,) labels, with -1 for
        unknown, or (n_samples, k) memberships.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
        Threads to use; all cores when None. The result is the same for any number.

    Attributes
    ----------
    row_labels_, labels_ : ndarray of shape (n_samples,)
    column_labels_ : ndarray of shape (n_features,)
        Each word's co-cluster of highest membership, or -1 if it has none in any.
    memberships_ : ndarray of shape (n_samples, n_clusters)
        u. Each row sums to 1.
    components_ : ndarray of shape (n_clusters, n_features)
        v. Each row sums to 1.
    fuzzifier_ : Entropy, Gini or SingleTerm
        Its fields are the settings that were used.
    objective_ : float
    objectives_ : ndarray of shape (n_iter_,)
        The objective after each round. It never falls.
    n_iter_ : int
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        fuzzifier: str = "entropy",
        temperature: float | str = "auto",
        word_temperature: float | str = "auto",
        word_scale: float | str = "auto",
        residuals: bool = True,
        max_iter: int = 100,
        tol: float = 1e-3,
        init: Any = "lsi",
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.fuzzifier = fuzzifier
        self.temperature = temperature
        self.word_temperature = word_temperature
        self.word_scale = word_scale
        self.residuals = residuals
        self.max_iter = max_iter
        self.tol = tol
        self.init = init
        self.random_state = random_state
        self.n_jobs = n_jobs

    def transform(self, X: Any) -> Floats:
        """(n_samples, n_clusters) the best memberships, given those of the words."""
        counts = self._checked(X)
        with threads(self.n_jobs):
            gains = self._affinities.of_documents(counts, self.components_)
            return self.fuzzifier_.documents(gains, self.components_)

    def predict(self, X: Any) -> Ints:
        """Each row's co-cluster of highest membership."""
        return np.asarray(self.transform(X)).argmax(axis=1)

    def _fit(self, counts: csr_matrix, start: Floats, places: Ints, seed: int) -> None:
        checked_choice(self, "fuzzifier", FUZZIFIERS)
        settings = map(self._number_or_auto, ("temperature", "word_temperature", "word_scale"))
        limits: dict[str, Any] = {
            "max_iter": checked_count(self, "max_iter"),
            "tol": checked_number(self, "tol"),
        }
        d = self._affinities = Affinities(counts, bool(self.residuals))
        self.fuzzifier_ = scaled_fuzzifier(self.fuzzifier, counts, d, start, *settings)
        found = fuzzy_cocluster(counts, d, start, self.fuzzifier_, **limits)
        self.labels_ = self.row_labels_ = best_groups(found.documents)[places]
        self.memberships_, self.components_ = found.documents[places], found.words
        self.column_labels_, self._n_features_out = found.word_labels, start.shape[1]
        self.objectives_, self.objective_ = np.array(found.objectives), found.objectives[-1]
        self.n_iter_ = len(found.objectives)
