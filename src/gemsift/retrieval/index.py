"""`Index`: ranked search over a list of texts."""

import os
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from gemsift.compute.arrays import Flags
from gemsift.errors import InputError
from gemsift.features.encoders import checked_encoder
from gemsift.language.lexicons import lexicon
from gemsift.language.terms import Analyzer
from gemsift.retrieval.catalogue import Catalogue
from gemsift.retrieval.index_file import read_index, restore_catalogue, restore_parts, write_index
from gemsift.retrieval.parts import STATIC, Parts
from gemsift.retrieval.ranks import RANKS, checked_rank, wording_of
from gemsift.retrieval.snippets import Snippet, make_snippet
from gemsift.retrieval.strings import Strings
from gemsift.retrieval.top import Hits, no_hits
from gemsift.storage import Contents, damaged

# Hits are padded to queries × top, at 16 bytes each.
_MOST_HITS = 2**28
# A stand-in that is worth less than this share of a query's word would only puzzle if highlighted.
_LEAST_HIGHLIGHT = 0.2


class Index:
    """Texts that can be searched. Each rank builds what it needs when it is first used.

    >>> hits = Index(["The baby sleeps.", "The car is red."]).search("newborn")
    >>> int(hits.rows[0, 0])
    0

    Args:
        texts: A list, an array or a series. A missing text is an empty one.
        encoder: "static", "none", or a transformer's hub name or folder. Only "hybrid" uses it.
        language: Such as "en"; detected by default.
        stop_words: The words to drop, in place of each language's function words.
        stemmer: "snowball", "porter", "lemma" or "none".
    """

    def __init__(
        self,
        texts: Iterable[str | None],
        *,
        encoder: str | os.PathLike[str] | None = STATIC,
        language: str | None = None,
        stop_words: Iterable[str] | None = None,
        stemmer: str = "snowball",
    ) -> None:
        if isinstance(texts, str | os.PathLike):
            raise InputError("Index takes a list of texts. For a file, use gemsift.index or Index.load.")
        if isinstance(stop_words, str):
            raise InputError("stop_words takes a list of words, not one string.")
        if not (listed := _as_documents(texts)):
            raise InputError("There are no texts to index. Give at least one.")
        dropped = None if stop_words is None else frozenset(map(str, stop_words))
        analyzer = Analyzer((lexicon(language or "en").code,), dropped, stemmer)
        self._parts = Parts.of(listed, analyzer, checked_encoder(encoder), detect=not language)
        #: The other columns of the table that the texts came from.
        self.catalogue = Catalogue()
        #: Sentences on how that table was read.
        self.notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self._parts.collection)

    def __repr__(self) -> str:
        return f"<gemsift.Index of {len(self):,} documents and {len(self._parts.collection.stems):,} terms>"

    @property
    def languages(self) -> tuple[str, ...]:
        return self._parts.collection.analyzer.languages

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords that this index was made with."""
        parts, analyzer = self._parts, self._parts.collection.analyzer
        return {
            "encoder": parts.encoder,
            "language": None if parts.detect else analyzer.languages[0],
            "stop_words": analyzer.stop_words,
            "stemmer": analyzer.stemmer,
        }

    def text(self, row: int) -> str:
        """A document, by its row from 0."""
        if isinstance(row, bool) or not isinstance(row, Integral) or not 0 <= row < len(self):
            raise InputError(f"There is no row {row!r}. The rows run from 0 to {len(self) - 1:,}.")
        return self._parts.texts[row]

    def search(
        self, queries: str | Iterable[str], top: int = 10, rank: str = "hybrid", *, among: Any = None
    ) -> Hits:
        """The best documents for each query. A single string is one query, and gives one row of hits.

        Args:
            top: The most hits for a query.
            rank: "hybrid", "bm25", "cosine", "cosine-binary", "lsi" or "plsi".
            among: One boolean for each document: whether it may be a hit.
        """
        texts, fill = _as_texts(queries), RANKS[checked_rank(rank)]
        hits, flags = no_hits(len(texts), _checked_top(top, len(texts))), self._checked_flags(among)
        if texts:
            fill(self._parts, texts, flags, hits)
        return hits

    def like(
        self, rows: int | Iterable[int], top: int = 10, rank: str = "hybrid", *, among: Any = None
    ) -> Hits:
        """The other documents most like each of these. The options are those of `search`."""
        chosen = list(rows) if isinstance(rows, Iterable) else [rows]
        hits, flags = no_hits(len(chosen), _checked_top(top, len(chosen))), self._checked_flags(among)
        for at, row in enumerate(chosen):
            text, others = self.text(row), np.ones(len(self), bool) if flags is None else flags.copy()
            others[row] = False
            hits.rows[at], hits.scores[at] = self.search(text, top, rank, among=others)
        return hits

    def snippets(self, query: str, rows: Iterable[int], rank: str = "hybrid") -> list[Snippet]:
        """For each row but -1, the words around its best matches. "hybrid" marks near words too."""
        return self.highlight(query, [self.text(row) for row in rows if row != -1], rank)

    def highlight(self, query: str, texts: Iterable[str], rank: str = "hybrid") -> list[Snippet]:
        """Snippets of any texts, such as the hits' titles. Only the index's own terms are marked."""
        parts, queries = self._parts, self._parts.reader.read([query])
        weights = {term: float(parts.bm25.idf[term]) for term in queries.terms.tolist() if term >= 0}
        for word in wording_of(parts, queries, 0).words if checked_rank(rank) == "hybrid" else ():
            shown = word.shares >= _LEAST_HIGHLIGHT
            weights = (
                dict(zip(word.terms[shown].tolist(), word.weights[shown].tolist(), strict=True)) | weights
            )
        return [make_snippet(text, parts.reader, weights) for text in texts]

    def add(self, texts: str | Iterable[str | None], *, catalogue: Catalogue | None = None) -> Index:
        """Append documents, which take the next rows. `catalogue` must cover the old rows and the new."""
        if catalogue is None and self.catalogue.id is not None:
            raise InputError(
                f'The documents of this index have ids, from the column "{self.catalogue.id}". '
                "Add a table that has it, with gemsift.index(table, output=INDEX, add=True)."
            )
        if listed := _as_documents(texts):
            self._parts, self.catalogue = self._parts.extended(listed), catalogue or self.catalogue
        return self

    def prepare(self, rank: str = "hybrid") -> Index:
        """Build now what a rank needs. A PLSI model is saved only if it has been built."""
        self.search("", 1, rank)
        return self

    @property
    def has_plsi(self) -> bool:
        return self._parts.has("plsi")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file, with all that the default rank needs. It may replace only another index."""
        write_index(Path(path).expanduser(), self._parts, self.catalogue)

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Index:
        """Open a saved index.

        Raises:
            ModelFileError: The file is missing, damaged, or not an index.
        """
        file = Path(path).expanduser()
        stored = read_index(file)
        try:
            return restore_index(stored)
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise damaged(file, error) from error

    def _checked_flags(self, among: Any) -> Flags | None:
        flags = None if among is None else np.array(among)
        if flags is not None and (flags.dtype != bool or flags.shape != (len(self),)):
            raise InputError(f"among needs one True or False for each of the {len(self):,} documents.")
        return flags


def restore_index(stored: Contents) -> Index:
    """The index in an unpacked file. The caller turns what damage raises into `storage.damaged`."""
    index = Index.__new__(Index)
    index._parts, index.catalogue, index.notes = restore_parts(stored), restore_catalogue(stored), ()
    return index


def _as_documents(texts: Any) -> list[str] | Strings:
    return texts if isinstance(texts, Strings) else _as_texts(texts)


def _as_texts(texts: Any) -> list[str]:
    if isinstance(texts, str):
        return [texts]
    if hasattr(texts, "columns") or isinstance(texts, dict | bytes) or not isinstance(texts, Iterable):
        raise InputError(f"Give a list of texts, not a {type(texts).__name__}. gemsift.index takes tables.")
    convert = getattr(texts, "to_pylist", None) or getattr(texts, "to_list", None)
    listed = convert() if convert else list(texts)
    return listed if set(map(type, listed)) <= {str} else [_as_text(item) for item in listed]


def _as_text(item: Any) -> str:
    if isinstance(item, str):
        return str(item)
    if item is None or type(item).__name__ == "NAType" or (isinstance(item, float) and np.isnan(item)):
        return ""
    raise InputError(f"A text must be a string, not {type(item).__name__}. Convert it, or use gemsift.index.")


def _checked_top(top: Any, queries: int) -> int:
    most = _MOST_HITS // max(queries, 1)
    if isinstance(top, bool) or not isinstance(top, int | np.integer) or not 1 <= top <= most:
        raise InputError(f"--top must be a whole number from 1 to {most:,}, not {top!r}.")
    return int(top)
