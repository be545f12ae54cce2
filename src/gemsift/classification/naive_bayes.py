"""Naive Bayes for counts, texts, and tables that mix text, categories and numbers."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gemsift.classification import bayes_inputs as inputs
from gemsift.classification.bayes import BERNOULLI, COMPLEMENT, WORD_MODELS, log_priors
from gemsift.classification.bayes_batches import Batch
from gemsift.classification.bayes_classes import checked_labels, class_shares, joined_classes
from gemsift.classification.bayes_model import Factors, evidence_table
from gemsift.compute.arrays import Floats
from gemsift.compute.blocks import threads
from gemsift.compute.remote import distributed
from gemsift.errors import InputError
from gemsift.features.checks import (
    canonical,
    checked_choice,
    checked_matrix,
    checked_number,
    checked_weights,
    signed_weights,
)
from gemsift.language.lexicons import lexicon
from gemsift.language.stemmers import NONE
from gemsift.language.terms import Analyzer


class NaiveBayes(ClassifierMixin, BaseEstimator):
    """Predict the class with the highest P(class) × the product of P(word or cell | class).

    X is a sparse or dense matrix of counts, a list of texts, or a table: a data frame, a dict of columns, or
    a list of rows or of dicts. Missing cells, and words and levels never seen, are left out of the product.

    Parameters
    ----------
    model : {"multinomial", "bernoulli", "complement"}, default="multinomial"
        For words: their counts, their presence and absence, or their counts in all the other classes.
    alpha : float, default=1.0
        Added to the count of each word and level. With 0, a zero count rules a class out; if that rules
        them all out, those with the fewest zeros remain.
    class_prior : dict or array of shape (n_classes,), default=None
        Replaces the classes' shares of the rows. Classes that a dict omits share what it leaves of 1.
    fit_prior : bool, default=True
        Without `class_prior`, False makes the classes equally likely.
    kinds : str, list or dict, default=None
        "text", "category", "number", "date" or "identifier" (not used): one for all columns, one for each,
        or by name or position. The others are detected from the first batch that fills them.
    language, stop_words, stemmer : default=None, "auto" and "snowball"
        How texts are read, as in `Vectorizer`.
    n_jobs : int, default=None
        Threads to use; all cores when None. The result is the same for any number.

    Attributes
    ----------
    classes_, class_count_, class_log_prior_ : ndarray of shape (n_classes,)
        The sorted classes, the weight of their rows, and the log of their priors.
    kinds_ : dict
        How each column is read.
    """

    def __init__(
        self,
        model: str = "multinomial",
        *,
        alpha: float = 1.0,
        class_prior: Any = None,
        fit_prior: bool = True,
        kinds: inputs.Kinds = None,
        language: str | None = None,
        stop_words: str | Iterable[str] | None = "auto",
        stemmer: str | None = "snowball",
        n_jobs: int | None = None,
    ) -> None:
        self.model = model
        self.alpha = alpha
        self.class_prior = class_prior
        self.fit_prior = fit_prior
        self.kinds = kinds
        self.language = language
        self.stop_words = stop_words
        self.stemmer = stemmer
        self.n_jobs = n_jobs

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, scheduler: str | None = None, client: Any = None
    ) -> NaiveBayes:
        """Learn from these rows alone. A row of weight 2 counts as two.

        To work on a Dask cluster, give its address as `scheduler`, or a `client`. The result is the same.
        """
        with distributed(scheduler, client):
            return self._learn(X, y, sample_weight, None, fresh=True, final=True)

    def partial_fit(
        self,
        X: Any,
        y: Any,
        classes: Any = None,
        sample_weight: Any = None,
        *,
        scheduler: str | None = None,
        client: Any = None,
    ) -> NaiveBayes:
        """Learn from these rows as well; a negative weight takes a row back.

        New words, levels and classes may turn up in any batch, so `classes` is optional.
        """
        with distributed(scheduler, client):
            return self._learn(X, y, sample_weight, classes, fresh=not hasattr(self, "classes_"), final=False)

    def forget(self, X: Any, y: Any, sample_weight: Any = None) -> NaiveBayes:
        """Take back rows that were learned, with the labels and weights that they had."""
        check_is_fitted(self, "classes_")
        return self.partial_fit(X, y, sample_weight=-checked_weights(sample_weight, len(y)))

    def predict_joint_log_proba(self, X: Any) -> Floats:
        """(n_samples, n_classes) ln P(class) + ln P(row | class)."""
        return self._joint(self._checked(X))

    def predict_log_proba(self, X: Any) -> Floats:
        """(n_samples, n_classes) ln P(class | row)."""
        return log_softmax(self.predict_joint_log_proba(X), axis=1)

    def predict_proba(self, X: Any) -> Floats:
        """(n_samples, n_classes) P(class | row). Words that go together make it too sure of itself."""
        return softmax(self.predict_joint_log_proba(X), axis=1)

    def predict(self, X: Any) -> Any:
        """(n_samples,) the likeliest class."""
        best = self.predict_joint_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def explain(self, X: Any, against: Any = None) -> pl.DataFrame:
        """The evidence of each word and cell for a row's predicted class, against the runner-up.

        Returns a table of `row` (from 0), `class`, `against`, `column`, `value`, `count` and `evidence`,
        strongest first. A row's evidence, the prior's included, adds up to ln P(class | row) less
        ln P(against | row). Pass `against` to compare every row with one class.
        """
        data = self._checked(X)
        order = np.argsort(-self._joint(data), axis=1, kind="stable")
        first, second = order[:, 0], order[:, min(1, len(self.classes_) - 1)]
        if against is not None:
            if against not in (names := self.classes_.tolist()):
                raise InputError(f"against must be one of the classes {names!r}, not {against!r}.")
            second = np.where(first == names.index(against), second, names.index(against))
        with threads(self.n_jobs):
            return evidence_table(self._factors, data, self.classes_, self._biases, first, second)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        # A matrix is read as counts, which the checks' blobs are not.
        tags.classifier_tags.poor_score = True
        return tags

    def _learn(self, X: Any, y: Any, weights: Any, declared: Any, *, fresh: bool, final: bool) -> NaiveBayes:
        if fresh:
            for name in [name for name in vars(self) if name.endswith("_")]:
                delattr(self, name)
        factors, X = Factors.start(X, self._starter(), self.kinds) if fresh else (self._factors, X)
        data = self._read(factors, X, reset=fresh)
        rows = len(data) if isinstance(data, list) else data.shape[0]
        named, labels = checked_labels(y, rows)
        before, sizes = (named[:0], np.zeros(0)) if fresh else (self.classes_, self.class_count_)
        classes = joined_classes(before, named, None if declared is None else np.unique(declared))
        weights = (checked_weights if final else signed_weights)(weights, rows)
        batch = Batch(
            np.searchsorted(classes, named)[labels], weights, len(classes), np.searchsorted(classes, before)
        )
        with threads(self.n_jobs):
            factors, after = factors.learned(data, batch), batch.sizes_after(sizes)
        if not after.any():
            raise InputError("That leaves the model with no rows. Keep some, or start a new one.")
        kept = np.ones(len(classes), bool)
        # A class that is wholly forgotten goes, unless a list of priors counts on its place.
        kept[batch.earlier] = (after[batch.earlier] > 0) | (sizes == 0) | (np.ndim(self.class_prior) > 0)
        return self._keep(
            factors if kept.all() else factors.of_classes(kept), classes[kept], after[kept], final
        )

    def _keep(self, factors: Factors, classes: Any, sizes: Floats, final: bool) -> NaiveBayes:
        learned = sizes if self.fit_prior else np.ones(len(sizes))
        self._biases = priors = log_priors(class_shares(self.class_prior, classes, learned, final=final))
        only_words = set(factors.kinds.values()).isdisjoint(("category", "number", "date"))
        if factors.starter.model == COMPLEMENT and only_words and self.class_prior is None:
            # The model exists to undo the pull of large classes, which their shares would bring back.
            self._biases = np.where(np.isinf(priors), priors, 0.0)
        self._factors, self.kinds_ = factors, factors.kinds
        self.classes_, self.class_count_, self.class_log_prior_ = classes, sizes, priors
        if factors.form == inputs.TABLE:
            self.n_features_in_, self.feature_names_in_ = len(factors.names), np.array(factors.names, object)
        return self

    def _starter(self) -> inputs.Starter:
        words = self.stop_words
        if isinstance(words, str) and words != "auto":
            raise InputError(f'stop_words must be "auto", None or a list of words, not {words!r}.')
        analyzer = Analyzer(
            (lexicon(self.language).code,) if self.language else (),
            None if isinstance(words, str) else frozenset(() if words is None else words),
            NONE if self.stemmer is None else self.stemmer,
        )
        return inputs.Starter(
            checked_choice(self, "model", WORD_MODELS), checked_number(self, "alpha"), analyzer
        )

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._read(self._factors, X, reset=False)

    def _read(self, factors: Factors, X: Any, *, reset: bool) -> Any:
        if factors.form != inputs.COUNTS:
            return inputs.as_texts(X) if factors.form == inputs.TEXTS else inputs.as_table(X, factors.names)
        counts = checked_matrix(self, X, reset=reset, dtype=[np.float64, np.float32, np.int64])
        if (counts if isinstance(counts, np.ndarray) else counts.data).min(initial=0) < 0:
            raise InputError(
                "Negative values in data passed to NaiveBayes: a matrix is read as counts. "
                'If it holds measurements, pass kinds="number".'
            )
        return canonical(counts) if factors.starter.model == BERNOULLI else counts

    def _joint(self, data: Any) -> Floats:
        with threads(self.n_jobs):
            return self._factors.log_likelihoods(data, len(self.classes_)) + self._biases
