"""Texts to a sparse matrix of term weights."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gemsift.compute.arrays import Ints
from gemsift.compute.blocks import threads
from gemsift.errors import InputError
from gemsift.features.weighting import document_frequencies, smoothed_idf, term_counts, tfidf
from gemsift.language.detection import detect_languages
from gemsift.language.lexicons import fold, lexicon
from gemsift.language.numbering import split_lines
from gemsift.language.spelling import Spelling
from gemsift.language.terms import Analyzer
from gemsift.language.tokens import tokenize


class Vectorizer(TransformerMixin, BaseEstimator):
    """Split texts in any script into words, drop function words, stem, and weight by tf-idf.

    Columns are in the order of their stems, whatever the order of the documents.

    Parameters
    ----------
    language : str, default=None
        An ISO 639-1 code, or "und" for no language's rules. Detected when None; in a mixed collection
        each document is read in its own language.
    stop_words : "auto", iterable of str or None, default="auto"
        The words to drop: each language's function words (see `gemsift.stop_words`), those given, or none.
    stem : bool, default=True
        Merge the forms of a word with the language's Snowball stemmer.
    min_df, max_df : int or float, default=1 and 1.0
        Keep the terms held by this many documents, or by this share of them if a float.
    max_features : int, default=None
        Of those, keep only the terms that the most documents hold.
    use_idf : bool, default=True
        Multiply by 1 + ln((1 + N) / (1 + df)).
    sublinear_tf : bool, default=True
        Use 1 + ln(count) in place of the count.
    norm : "l2" or None, default="l2"
        Scale each row to length 1.
    dtype : numpy.float32 or numpy.float64, default=numpy.float32
    n_jobs : int, default=None
        Threads to use; all cores when None. The result is the same for any number.

    Attributes
    ----------
    languages_ : tuple of str
        The codes of the languages, the main one first.
    idf_ : ndarray of shape (n_features,)
    vocabulary_ : dict
        The column of each name that `get_feature_names_out` gives.
    surface_forms_ : list of str
        Each term as the documents usually write it, capitals included.
    stems_ : list of str
    """

    def __init__(
        self,
        *,
        language: str | None = None,
        stop_words: str | Iterable[str] | None = "auto",
        stem: bool = True,
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        use_idf: bool = True,
        sublinear_tf: bool = True,
        norm: str | None = "l2",
        dtype: Any = np.float32,
        n_jobs: int | None = None,
    ) -> None:
        self.language = language
        self.stop_words = stop_words
        self.stem = stem
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.use_idf = use_idf
        self.sublinear_tf = sublinear_tf
        self.norm = norm
        self.dtype = dtype
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[str | None], y: Any = None) -> "Vectorizer":
        """Learn the languages, the terms and their idf. None and NaN are empty texts."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str | None], y: Any = None) -> csr_matrix:
        """Fit, and return the (n_documents, n_features) weights."""
        texts, stop_words = _as_texts(X), self._checked_options()
        with threads(self.n_jobs):
            tokens = tokenize(texts)
            languages = (lexicon(self.language).code,) if self.language else detect_languages(tokens)
            analyzer = Analyzer(languages, stop_words, self.stem)
            terms = analyzer.terms(tokens)
            counts = term_counts(terms)
        frequencies = document_frequencies(counts)
        kept = self._kept(frequencies, len(texts))
        self.languages_, self.idf_ = languages, smoothed_idf(frequencies[kept], len(texts))
        self._glossary = _Glossary(analyzer, terms.stem_lines, kept, Spelling.of(terms))
        return self._weigh(counts if len(kept) == len(frequencies) else counts[:, kept])

    def transform(self, X: Iterable[str | None]) -> csr_matrix:
        """The (n_documents, n_features) weights. Unknown terms are left out."""
        check_is_fitted(self, "idf_")
        with threads(self.n_jobs):
            terms = self._glossary.analyzer.terms(tokenize(_as_texts(X)))
            return self._weigh(term_counts(terms, self._glossary.columns))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Each column's commonest word, in lower case."""
        return np.array(list(self.vocabulary_), dtype=object)

    @property
    def vocabulary_(self) -> dict[str, int]:
        check_is_fitted(self, "idf_")
        return self._glossary.vocabulary

    @property
    def surface_forms_(self) -> list[str]:
        check_is_fitted(self, "idf_")
        return self._glossary.surface_forms

    @property
    def stems_(self) -> list[str]:
        check_is_fitted(self, "idf_")
        return list(self._glossary.columns)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _checked_options(self) -> frozenset[str] | None:
        """Check the options that the data has no bearing on, and return the stop words."""
        if self.norm not in ("l2", None):
            raise InputError(f'norm must be "l2" or None, not {self.norm!r}.')
        if np.dtype(self.dtype) not in (np.float32, np.float64):
            raise InputError(f"dtype must be numpy.float32 or numpy.float64, not {self.dtype!r}.")
        if self.max_features is not None and self.max_features < 1:
            raise InputError(f"max_features must be None or at least 1, not {self.max_features!r}.")
        if not isinstance(self.stop_words, str):
            return frozenset(() if self.stop_words is None else self.stop_words)
        if self.stop_words != "auto":
            raise InputError(f'stop_words must be "auto", None or a list of words, not {self.stop_words!r}.')
        return None

    def _kept(self, frequencies: Ints, documents: int) -> Ints:
        least, most = (
            df if isinstance(df, Integral) else df * documents for df in (self.min_df, self.max_df)
        )
        kept = np.flatnonzero((frequencies >= least) & (frequencies <= most))
        if self.max_features is not None:
            kept = np.sort(kept[np.argsort(-frequencies[kept], kind="stable")[: self.max_features]])
        if not len(kept):
            cause = "min_df and max_df leave none" if len(frequencies) else "the texts hold only stop words"
            raise InputError(f"There are no terms: {cause if documents else 'there are no texts'}.")
        return kept

    def _weigh(self, counts: csr_matrix) -> csr_matrix:
        idf = self.idf_ if self.use_idf else np.ones_like(self.idf_)
        return tfidf(
            counts.astype(self.dtype, copy=False), idf, sublinear=self.sublinear_tf, unit=self.norm == "l2"
        )


@dataclass(frozen=True, eq=False)
class _Glossary:
    """The fitted terms. Their names are worked out when first asked for, since many uses never ask."""

    analyzer: Analyzer
    stem_lines: bytes
    kept: Ints
    spelling: Spelling

    @cached_property
    def columns(self) -> dict[str, int]:
        stems = split_lines(self.stem_lines)
        return {stems[stem]: column for column, stem in enumerate(self.kept.tolist())}

    @cached_property
    def surface_forms(self) -> list[str]:
        return list(map(self.spelling.form, self.spelling.usual_forms()[self.kept].tolist()))

    @cached_property
    def vocabulary(self) -> dict[str, int]:
        names: dict[str, int] = {}
        code = self.analyzer.languages[0]
        for column, (stem, written) in enumerate(zip(self.columns, self.surface_forms, strict=True)):
            name = written if written.islower() else fold(written, code)
            # Two languages can stem one word differently.
            names[f"{name} ({stem})" if name in names else name] = column
        return names


def _as_texts(documents: Any) -> list[str]:
    if isinstance(documents, str | bytes) or len(getattr(documents, "shape", ())) > 1:
        raise InputError("Pass a list or a single column of texts, one for each document.")
    texts = documents.to_list() if hasattr(documents, "to_list") else list(documents)
    if set(map(type, texts)) <= {str}:
        return texts
    return [text if isinstance(text, str) else _missing(text, row) for row, text in enumerate(texts)]


def _missing(value: Any, row: int) -> str:
    if value is None or str(value) in ("nan", "<NA>"):
        return ""
    raise InputError(f"Document {row} is of type {type(value).__name__}, not a text. Pass strings.")
