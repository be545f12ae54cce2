"""The parts of an index. Each is built from the collection when a rank first needs it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Flags, Floats, unit_rows
from gemsift.errors import InputError
from gemsift.features.encoders import NONE, STATIC
from gemsift.language.cleaning import strip_markup
from gemsift.language.terms import Analyzer
from gemsift.retrieval.collection import SAMPLE, Collection, read_collection
from gemsift.retrieval.latent import Lsi, Plsi, learn_lsi, learn_plsi
from gemsift.retrieval.meaning import Meaning, learn_meaning
from gemsift.retrieval.postings import Postings, bm25_postings, cosine_postings
from gemsift.retrieval.queries import QueryReader
from gemsift.retrieval.strings import Strings
from gemsift.retrieval.vectors import Vectors

# What was learned from a full sample still serves a collection that has grown by this factor.
_GROWTH = 1.5
# The same transformer gives a text the same vector, but for rounding.
_SAME_VECTOR = 0.98


@dataclass(eq=False)
class Parts:
    """Texts, their terms, and whatever has been built from them.

    Attributes:
        encoder: "static", "none", or a transformer's name or folder.
        detect: Whether the languages were detected, and not given.
        learned: How many documents there were when the languages and the dense models were learned.
    """

    texts: list[str] | Strings
    collection: Collection
    encoder: str
    detect: bool
    learned: int

    @staticmethod
    def of(texts: list[str] | Strings, analyzer: Analyzer, encoder: str, detect: bool) -> Parts:
        return Parts(texts, read_collection(texts, analyzer, detect=detect), encoder, detect, len(texts))

    def has(self, part: str) -> bool:
        return part in vars(self)

    @cached_property
    def reader(self) -> QueryReader:
        return QueryReader(self.collection)

    @cached_property
    def bm25(self) -> Postings:
        return bm25_postings(self.collection)

    @cached_property
    def weighted_cosine(self) -> Postings:
        return cosine_postings(self.collection, weighted=True)

    @cached_property
    def plain_cosine(self) -> Postings:
        return cosine_postings(self.collection, weighted=False)

    @cached_property
    def sample(self) -> csr_matrix:
        return self.collection.sample()

    @cached_property
    def lsi(self) -> Lsi:
        return learn_lsi(self.collection, self.sample)

    @cached_property
    def plsi(self) -> Plsi:
        return learn_plsi(self.collection, self.sample)

    @cached_property
    def meaning(self) -> Meaning | None:
        if self.encoder == NONE:
            return None
        return learn_meaning(self.collection, self.sample, self.bm25.frequencies)

    @cached_property
    def encoded(self) -> Vectors | None:
        """The documents as a transformer sees them."""
        if self.encoder in (STATIC, NONE):
            return None
        return Vectors.of(np.zeros((0, 0))).followed_by(self._encode_all(self.texts), len(self.texts))

    def encode(self, texts: Sequence[str]) -> Floats:
        """The transformer's unit vectors. A blank text has none."""
        from gemsift.features.encoded_blocks import transformer_vectors

        return unit_rows(transformer_vectors(self.encoder, texts, strip_markup)) * _is_filled(texts)

    @cached_property
    def checked_encoded(self) -> Vectors | None:
        """`encoded`, once the transformer has shown that it is still the one that made them."""
        if self.encoded is not None:
            row = self.encoded.scales.argmax(axis=0, keepdims=True)
            stored, fresh = self.encoded.take(row)[0], self.encode([self.texts[int(row[0])]])[0]
            if stored.shape != fresh.shape or (stored.any() and stored @ fresh < _SAME_VECTOR):
                raise InputError(
                    f"The encoder {self.encoder!r} has changed since this index was built. "
                    "Restore it, or build the index again."
                )
        return self.encoded

    def _encode_all(self, texts: Sequence[str]) -> Iterator[Vectors]:
        from gemsift.features.encoded_blocks import encoded_blocks

        done = 0
        for vectors in encoded_blocks(self.encoder, texts, strip_markup):
            yield Vectors.of(unit_rows(vectors) * _is_filled(texts[done : done + len(vectors)]))
            done += len(vectors)

    def extended(self, texts: list[str] | Strings) -> Parts:
        """With more documents. A collection that is small, or has grown much, is learned afresh."""
        if self.learned < SAMPLE or len(self.texts) + len(texts) > _GROWTH * self.learned:
            grown = Parts.of(self._texts_with(texts), self.collection.analyzer, self.encoder, self.detect)
        else:
            grown = self._folded_in(texts)
        if self.has("encoded") and self.checked_encoded is not None:
            grown.encoded = self.checked_encoded.followed_by(self._encode_all(texts), len(grown.texts))
        return grown

    def _texts_with(self, texts: list[str] | Strings) -> list[str] | Strings:
        if isinstance(self.texts, list):
            return [*self.texts, *texts]
        return self.texts + (Strings.of_texts(texts) if isinstance(texts, list) else texts)

    def _folded_in(self, texts: list[str] | Strings) -> Parts:
        collection, moved = self.collection.extended(texts)
        grown = Parts(self._texts_with(texts), collection, self.encoder, self.detect, self.learned)
        for name in filter(self.has, ("lsi", "plsi")):
            setattr(grown, name, getattr(self, name).covering(collection, moved))
        if self.has("meaning") and self.meaning is not None:
            grown.meaning = self.meaning.covering(collection, grown.bm25.frequencies)
        return grown


def _is_filled(texts: Sequence[str]) -> Flags:
    return np.array([bool(text.strip()) for text in texts], bool)[:, None]
