"""GEM as a scikit-learn estimator."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gemsift.clustering.gem.fitting import Fitted, Fitter
from gemsift.clustering.gem.options import LADDER, Options
from gemsift.clustering.gem.priors import Priors, checked_prior
from gemsift.clustering.gem.records import SHAPES
from gemsift.clustering.gem.sampling import distinct_rows
from gemsift.clustering.gem.search import STARTS
from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.blocks import threads
from gemsift.compute.remote import distributed
from gemsift.compute.row_hashes import sparse_row_hashes
from gemsift.compute.sparse import any_product
from gemsift.errors import InputError
from gemsift.features.checks import (
    checked_choice,
    checked_count,
    checked_matrix,
    checked_number,
    checked_seed,
    checked_weights,
    without_zeros,
)
from gemsift.features.svd import truncated_svd

# A sparse matrix with more columns than this is reduced to so many, which is all that is ever dense.
_SPARSE_DIMENSIONS = 32


class GEM(ClusterMixin, BaseEstimator):
    """A mixture model that finds its number of groups and takes prior knowledge, by tempered stochastic EM.

    A group is one or more Gaussian components. NaN is a missing value, and is marginalised. Results do not
    depend on the columns' units, the order of the rows or the threads. docs/gem.md gives the method.

    Parameters
    ----------
    n_clusters : int or "auto", default="auto"
        The number of groups. "auto" gives 1 when there are no reliable groups.
    covariance_type : {"auto", "full", "tied", "diag", "spherical"}, default="auto"
    shrinkage : float or "auto", default="auto"
        The imagined rows that draw each covariance toward the pooled one. 0 turns every prior on the
        parameters off, for maximum likelihood and the ordinary BIC.
    equal_weights : bool, default=False
        Hold every mixing weight at 1 / k.
    categorical_features : "auto", or a list of column numbers or names, default="auto"
        Columns whose values are codes of categories. "auto" takes those with at most two values.
    merge : bool, default=True
        Gather components that share a peak into one group. If False, each component is a group.
    prior_strength : float, default=1
        The power of `prior` in a row's memberships.
    alpha : float, default=0
        If above 0, memberships are (1 - alpha) * posterior + alpha * prior instead.
    temperatures : sequence of float, default=(0, 3, 9, 27)
        One chain runs at each. With none, the fit is plain EM from one start.
    relocate : bool, default=True
        Whether each round of a chain moves a component. If False, a round is one stochastic step.
    init : {"auto", "k-means++", "prior"}, default="auto"
        "auto" gives the chains different kinds of start. "prior" draws from the prior memberships.
    n_rounds : int, default=None
        Rounds of the chains. By default they stop once they find nothing better.
    max_iter : int, default=500
        The most steps of the final plain EM. A long table takes them on a sample, and one more on all rows.
    tol : float, default=1e-6
        It stops at a step that gains less than this for each row.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
        Threads to use; all cores when None.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The groups of `prior` keep their columns' numbers; the others follow, largest first.
    n_clusters_, n_components_ : int
        The groups, and the Gaussians under them.
    component_labels_ : ndarray of shape (n_components_,)
        Each component's group.
    weights_ : ndarray of shape (n_components_,)
    means_ : ndarray of shape (n_components_, n_features)
    covariances_ : ndarray of shape (n_components_, n_features, n_features)
        Whole matrices, whatever the shape. A category has the mean and the variance of its codes.
    cluster_centers_ : ndarray of shape (n_clusters_, n_features)
    covariance_type_ : str
    shrinkage_ : float
    criteria_ : dict
        The BIC of each number of components that was tried. Lower is better.
    outliers_ : ndarray of shape (n_samples,)
        Rows with a value so far from all others that it was treated as missing.
    centroid_paths_ : ndarray of shape (n_steps, n_components_, n_features)
        The means on the way to the fit. NaN for a category.
    traces_ : ndarray of shape (n_rounds, n_chains)
        The objective at each temperature, from the coldest.
    exchange_rates_ : ndarray of shape (n_chains - 1,)
    projection_ : ndarray of shape (n_features, 32) or None
        For wide sparse input, the LSI axes that it is fitted on. The means and covariances are in those.
    n_iter_ : int
    converged_ : bool
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        covariance_type: str = "auto",
        shrinkage: float | str = "auto",
        equal_weights: bool = False,
        categorical_features: Any = "auto",
        merge: bool = True,
        prior_strength: float = 1.0,
        alpha: float = 0.0,
        temperatures: Any = LADDER,
        relocate: bool = True,
        init: str = "auto",
        n_rounds: int | None = None,
        max_iter: int = 500,
        tol: float = 1e-6,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.covariance_type = covariance_type
        self.shrinkage = shrinkage
        self.equal_weights = equal_weights
        self.categorical_features = categorical_features
        self.merge = merge
        self.prior_strength = prior_strength
        self.alpha = alpha
        self.temperatures = temperatures
        self.relocate = relocate
        self.init = init
        self.n_rounds = n_rounds
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        prior: Any = None,
        scheduler: str | None = None,
        client: Any = None,
    ) -> GEM:
        """Find the groups of an (n_samples, n_features) matrix. `y` is not used.

        `prior` is (n_samples, m): each row's chance of being in each of m known groups. A one-hot row is
        fixed, and a row of NaN is unknown. A whole `sample_weight` is the same as repeating a row; other
        weights are scaled to a mean of 1. With a Dask `scheduler`'s address or a `client`, the passes over
        all rows run on that cluster, with the same result.
        """
        options = self._options()
        X = self._checked(X, reset=True)
        weights, prior = _frequencies(sample_weight, X.shape[0]), checked_prior(prior, X.shape[0])
        with threads(self.n_jobs), distributed(scheduler, client):
            self.projection_ = _projection(X, weights, options.seed)
            table, options = self._table(X), replace(options, same_units=self.projection_ is not None)
            fitter = Fitter(table, weights, prior, self._categorical(table.shape[1]), options)
            fitted = fitter.finish(fitter.choose(), options.k)
            self.labels_, self.outliers_ = fitter.label(fitted.model)[:2]
        self._model, self._settings = fitted.model, options
        self._publish(fitted)
        return self

    def fit_predict(self, X: Any, y: Any = None, sample_weight: Any = None, **options: Any) -> Ints:
        """Fit, with the same options, and return `labels_`."""
        return self.fit(X, sample_weight=sample_weight, **options).labels_

    def predict(self, X: Any, *, prior: Any = None, scheduler: str | None = None, client: Any = None) -> Ints:
        """Each row's likeliest group."""
        with threads(self.n_jobs), distributed(scheduler, client):
            table, priors, alpha = self._judged(X, prior)
            return self._model.judge(table, Priors(priors), alpha).labels

    def predict_log_proba(self, X: Any, *, prior: Any = None) -> Floats:
        """(n_samples, n_clusters_) log memberships."""
        with threads(self.n_jobs):
            arguments = self._judged(X, prior)
            return self._model.log_memberships(*arguments)

    def predict_proba(self, X: Any, *, prior: Any = None) -> Floats:
        """(n_samples, n_clusters_) memberships of dense rows. For sparse ones, use `predict_log_proba`."""
        if issparse(X):  # scikit-learn's checks take any estimator that allows this for a classifier.
            raise TypeError("predict_proba takes no sparse input. Use np.exp(predict_log_proba(X)).")
        return np.exp(self.predict_log_proba(X, prior=prior))

    def score_samples(self, X: Any) -> Floats:
        """Each row's log density, in the data's own units."""
        with threads(self.n_jobs):
            table = self._judged(X, None)[0]
            return self._model.log_densities(table)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The mean log density."""
        return float(np.average(self.score_samples(X), weights=sample_weight))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _checked(self, X: Any, *, reset: bool) -> Any:
        return checked_matrix(self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")

    def _table(self, X: Any) -> Floats:
        if self.projection_ is not None:
            return any_product(X, self.projection_)
        return X.toarray() if issparse(X) else X

    def _judged(self, X: Any, prior: Any) -> tuple[Floats, Floats, float]:
        check_is_fitted(self)
        table = self._table(self._checked(X, reset=False))
        prior = checked_prior(prior, len(table))
        if prior.shape[1] > self.n_clusters_:
            raise InputError(f"prior has {prior.shape[1]} columns, but there are {self.n_clusters_} groups.")
        return (
            table,
            self._settings.log_priors(prior, prior.shape[1] < self.n_clusters_),
            self._settings.alpha,
        )

    def _publish(self, fitted: Fitted) -> None:
        model, chains = fitted.model, fitted.chains
        self.n_clusters_, self.n_components_ = model.count, model.mixture.size
        self.component_labels_, self.criteria_ = model.owners, fitted.criteria
        self.weights_, self.means_, self.covariances_ = model.parameters()
        shares = (model.owners == np.arange(model.count)[:, None]) * self.weights_
        self.cluster_centers_ = shares @ self.means_ / shares.sum(axis=1, keepdims=True)
        self.covariance_type_ = SHAPES[model.mixture.shape[0]]
        strength = float(model.mixture.strengths[model.mixture.shape[0]])
        self.shrinkage_ = strength if self._settings.shrinkage is None else self._settings.shrinkage
        self.centroid_paths_ = model.coding.restore(fitted.path)
        self.traces_ = chains.traces if chains else np.zeros((0, 0))
        self.exchange_rates_ = chains.exchange_rates if chains else np.zeros(0)
        self.n_iter_, self.converged_ = fitted.final.steps, fitted.final.converged

    def _categorical(self, width: int) -> Flags | None:
        if isinstance(self.categorical_features, str) and self.categorical_features == "auto":
            return None
        names, flags = list(getattr(self, "feature_names_in_", ())), np.zeros(width, bool)
        try:
            if self.projection_ is not None:
                raise ValueError("wide sparse input is fitted by its LSI axes")
            given = self.categorical_features
            flags[[names.index(item) if isinstance(item, str) else item for item in given]] = True
        except (IndexError, TypeError, ValueError) as error:
            raise InputError(
                f'categorical_features must be "auto" or a list of columns of X: {error}.'
            ) from error
        return flags

    def _options(self) -> Options:
        ladder = np.sort(
            np.array(() if self.temperatures is None else self.temperatures, np.float64, ndmin=1)
        )
        if ladder.ndim != 1 or not (np.isfinite(ladder) & (ladder >= 0)).all():
            raise InputError(f"temperatures must be a list of numbers from 0 up, not {self.temperatures!r}.")
        return Options(
            k=None if self.n_clusters == "auto" else checked_count(self, "n_clusters"),
            shape=checked_choice(self, "covariance_type", ("auto", *SHAPES)),
            shrinkage=None if self.shrinkage == "auto" else checked_number(self, "shrinkage"),
            free_weights=not self.equal_weights,
            temperatures=tuple(ladder.tolist()),
            relocate=bool(self.relocate),
            init=checked_choice(self, "init", STARTS),
            merge=bool(self.merge),
            prior_strength=checked_number(self, "prior_strength"),
            alpha=checked_number(self, "alpha", most=1),
            rounds=None if self.n_rounds is None else checked_count(self, "n_rounds"),
            max_iter=checked_count(self, "max_iter", 0),
            tol=checked_number(self, "tol"),
            seed=checked_seed(self.random_state),
        )


def _frequencies(given: Any, rows: int) -> Floats | None:
    if given is None:
        return None
    weights = checked_weights(given, rows)
    return weights if (weights == weights.round()).all() else weights / weights[weights > 0].mean()


def _projection(X: Any, weights: Floats | None, seed: int) -> Floats | None:
    """The leading right singular vectors of a wide sparse matrix's distinct weighted rows."""
    if not issparse(X) or X.shape[1] <= _SPARSE_DIMENSIONS:
        return None
    if np.isnan(X.data).any():
        raise InputError("A wide sparse matrix cannot hold missing values. Make it dense, or fill them.")
    X = without_zeros(X)
    rows, totals, _ = distinct_rows(sparse_row_hashes(X), weights, seed)
    weighted = X[rows].multiply(np.sqrt(totals)[:, None]).tocsr()
    return truncated_svd(weighted, _SPARSE_DIMENSIONS, rounds=4, oversamples=10, seed=seed)[1]
