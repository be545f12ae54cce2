"""Texts to a sparse matrix of term weights."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gemsift.compute.arrays import Ints, offsets_of
from gemsift.compute.blocks import threads
from gemsift.errors import InputError
from gemsift.features.glossary import Glossary, join_columns
from gemsift.features.limits import highest, share_of, top_of_each_row
from gemsift.features.ngrams import Ngrams
from gemsift.features.schemes import GLOBAL_WEIGHTS, TERM_WEIGHTS, Scheme
from gemsift.features.weighting import document_frequencies, term_counts
from gemsift.language.detection import detect_languages
from gemsift.language.lexicons import lexicon
from gemsift.language.spelling import Spelling
from gemsift.language.stemmers import NONE
from gemsift.language.terms import Analyzer, Terms
from gemsift.language.tokens import tokenize

_SHARE = "a share above 0 and at most 1", lambda value: 0 < value <= 1
_NUMBERS = {
    "top_share": _SHARE,
    "top_share_per_document": _SHARE,
    "k1": ("a number from 0 up", lambda value: 0 <= value < np.inf),
    "b": ("a number from 0 to 1", lambda value: 0 <= value <= 1),
}


class Vectorizer(TransformerMixin, BaseEstimator):
    """Split texts in any script into words, drop function words, stem, and weight by tf-idf.

    A value is a term weight × a global weight × a normalisation. Columns are in the order of their stems,
    shorter n-grams first, whatever the order of the documents.

    Parameters
    ----------
    language : str, default=None
        An ISO 639-1 code, or "und" for no language's rules. Detected when None; in a mixed collection
        each document is read in its own language.
    stop_words : "auto", iterable of str or None, default="auto"
        The words to drop: each language's function words (see `gemsift.stop_words`), those given, or none.
    stemmer : {"snowball", "porter", "lemma", "none"} or None, default="snowball"
        How the forms of a word are merged. "was" gives "wa" by Porter, and "be" by dictionary lemma.
    ngram_range : (int, int), default=(1, 1)
        The fewest and most words in a term. No term spans a dropped word or punctuation.
    min_df, max_df : int or float, default=1 and 1.0
        Keep the terms held by this many documents, or by this share of them if a float.
    max_features, top_share : int and float, default=None and 1.0
        Of those, keep only so many, or such a share: the terms that the most documents hold.
    top_share_per_document : float, default=1.0
        In each document, keep only this share of its distinct terms: those that it uses most.
    term_weight : {"binary", "count", "relative", "log", "bm25"}, default="log"
        1, the count, its share of the document's, 1 + ln(count), or BM25's saturating count.
    global_weight : {"idf", "smooth_idf", "entropy", "bm25"} or None, default="smooth_idf"
        -log2(df / N), 1 + ln((1 + N) / (1 + df)), 1 - entropy / ln N, BM25's idf, or 1.
    k1, b : float, default=1.2 and 0.75
        For the "bm25" term weight: how slowly it saturates, and how fully it corrects for length.
    use_idf, sublinear_tf : bool, default=True
        scikit-learn's switches. False leaves out the global weight, and turns "log" into "count".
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
        The global weights.
    vocabulary_ : dict
        The column of each name that `get_feature_names_out` gives.
    surface_forms_ : list of str
        Each term as the documents usually write it, capitals included.
    stems_ : list of str
        Each column's stem or lemma.
    """

    def __init__(
        self,
        *,
        language: str | None = None,
        stop_words: str | Iterable[str] | None = "auto",
        stemmer: str | None = "snowball",
        ngram_range: tuple[int, int] = (1, 1),
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        top_share: float = 1.0,
        top_share_per_document: float = 1.0,
        term_weight: str = "log",
        global_weight: str | None = "smooth_idf",
        k1: float = 1.2,
        b: float = 0.75,
        use_idf: bool = True,
        sublinear_tf: bool = True,
        norm: str | None = "l2",
        dtype: Any = np.float32,
        n_jobs: int | None = None,
    ) -> None:
        self.language = language
        self.stop_words = stop_words
        self.stemmer = stemmer
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.top_share = top_share
        self.top_share_per_document = top_share_per_document
        self.term_weight = term_weight
        self.global_weight = global_weight
        self.k1 = k1
        self.b = b
        self.use_idf = use_idf
        self.sublinear_tf = sublinear_tf
        self.norm = norm
        self.dtype = dtype
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[str | None], y: Any = None) -> Vectorizer:
        """Learn the languages, the terms and their weights. None and NaN are empty texts."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[str | None], y: Any = None) -> csr_matrix:
        """Fit, and return the (n_documents, n_features) weights."""
        self._check_options()
        texts, stop_words = _as_texts(X), self._stop_words()
        with threads(self.n_jobs):
            tokens = tokenize(texts)
            languages = (lexicon(self.language).code,) if self.language else detect_languages(tokens)
            analyzer = Analyzer(languages, stop_words, NONE if self.stemmer is None else self.stemmer)
            counts, self._frequencies, self._glossary = self._learn_terms(analyzer, analyzer.terms(tokens))
        self.languages_, self.idf_ = languages, GLOBAL_WEIGHTS[self.global_weight](counts, self._frequencies)
        counts = self._trimmed(counts)
        self._mean_length = float(counts.data.sum(dtype=np.float64)) / len(texts)
        return self._weigh(counts)

    def transform(self, X: Iterable[str | None]) -> csr_matrix:
        """The (n_documents, n_features) weights. Unknown terms are left out."""
        check_is_fitted(self, "idf_")
        with threads(self.n_jobs):
            terms = self._glossary.analyzer.terms(tokenize(_as_texts(X)))
            return self._weigh(self._trimmed(self._glossary.counts(terms)))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Each column's commonest wording, in lower case."""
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
        return list(self._glossary.stems)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _check_options(self) -> None:
        """Check the options that the data has no bearing on."""
        choices = {"norm": ("l2", None), "term_weight": TERM_WEIGHTS, "global_weight": tuple(GLOBAL_WEIGHTS)}
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in allowed:
                raise InputError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}.")
        for name, (wanted, fits) in _NUMBERS.items():
            if not (isinstance(value := getattr(self, name), Real) and fits(value)):
                raise InputError(f"{name} must be {wanted}, not {value!r}.")
        if not _is_range(self.ngram_range):
            raise InputError(f"ngram_range must be a rising pair such as (1, 2), not {self.ngram_range!r}.")
        if np.dtype(self.dtype) not in (np.float32, np.float64):
            raise InputError(f"dtype must be numpy.float32 or numpy.float64, not {self.dtype!r}.")
        if self.max_features is not None and self.max_features < 1:
            raise InputError(f"max_features must be None or at least 1, not {self.max_features!r}.")

    def _stop_words(self) -> frozenset[str] | None:
        if not isinstance(self.stop_words, str):
            return frozenset(() if self.stop_words is None else self.stop_words)
        if self.stop_words != "auto":
            raise InputError(f'stop_words must be "auto", None or a list of words, not {self.stop_words!r}.')
        return None

    def _learn_terms(self, analyzer: Analyzer, terms: Terms) -> tuple[csr_matrix, Ints, Glossary]:
        """The counts of the terms that are kept, their document frequencies, and their glossary."""
        shortest, longest = self.ngram_range
        words = term_counts(terms, None if shortest == 1 else {})
        ngrams = [Ngrams.learn(terms, length) for length in range(max(shortest, 2), longest + 1)]
        parts = [words, *(own.counts() for own in ngrams)]
        counts, firsts = join_columns(parts), offsets_of([part.shape[1] for part in parts])
        frequencies = document_frequencies(counts)
        if terms.stem_count and not len(frequencies):
            raise InputError(f"There are no terms: no text has {shortest} in a row. Lower ngram_range.")
        kept = self._kept(frequencies, counts.shape[0])
        stems, *longer = np.split(kept, np.searchsorted(kept, firsts[1:-1]))
        phrases = [
            own.wordings(terms, at - first)
            for own, at, first in zip(ngrams, longer, firsts[1:-1], strict=True)
        ]
        glossary = Glossary(analyzer, terms.stem_lines, Spelling.of(terms), stems, phrases)
        return counts if len(kept) == len(frequencies) else counts[:, kept], frequencies[kept], glossary

    def _kept(self, frequencies: Ints, documents: int) -> Ints:
        least, most = (
            df if isinstance(df, Integral) else df * documents for df in (self.min_df, self.max_df)
        )
        kept = np.flatnonzero((frequencies >= least) & (frequencies <= most))
        count = min(share_of(self.top_share, len(kept)), self.max_features or len(kept))
        if count < len(kept):
            kept = kept[highest(frequencies[kept], count)]
        if not len(kept):
            cause = "min_df and max_df leave none" if len(frequencies) else "the texts hold only stop words"
            raise InputError(f"There are no terms: {cause if documents else 'there are no texts'}.")
        return kept

    def _trimmed(self, counts: csr_matrix) -> csr_matrix:
        share = self.top_share_per_document
        return counts if share == 1 else top_of_each_row(counts, share, self._frequencies)

    def _weigh(self, counts: csr_matrix) -> csr_matrix:
        term_weight = "count" if self.term_weight == "log" and not self.sublinear_tf else self.term_weight
        idf = self.idf_ if self.use_idf else np.ones_like(self.idf_)
        scheme = Scheme(term_weight, idf, self.norm == "l2", float(self.k1), float(self.b), self._mean_length)
        return scheme.weigh(counts.astype(self.dtype, copy=False))


def _is_range(pair: Any) -> bool:
    whole = isinstance(pair, tuple | list) and all(isinstance(end, Integral) for end in pair)
    return whole and len(pair) == 2 and 1 <= pair[0] <= pair[1]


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
