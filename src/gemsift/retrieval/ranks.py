"""The ways to rank documents. Each fills the hits for some queries, from the rows that it may use."""

from collections.abc import Callable, Sequence

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.blocks import map_blocks, thread_count, threads
from gemsift.errors import InputError
from gemsift.retrieval.hybrid import Sense, rank_hybrid
from gemsift.retrieval.parts import Parts
from gemsift.retrieval.postings import Postings, all_scores
from gemsift.retrieval.queries import Queries
from gemsift.retrieval.top import Hits, best_matches, best_of
from gemsift.retrieval.vectors import LEAST_COSINE
from gemsift.retrieval.wording import Wording, static_trust, word_query

#: Each query's first place, its distinct terms, and their counts or weights.
type Bags = tuple[Ints, Ints, Floats]
type Rank = Callable[[Parts, Sequence[str], Flags | None, Hits], None]

# Each cosine's weight beside a lexical score of 0 to 1. Results change little from 0.4 to 1.
_LSI_WEIGHT, _STATIC_WEIGHT = 0.6, 0.7
# A transformer outranks both. More weight helps MiniLM a little, but would leave a poor model unchecked.
_TRANSFORMER_WEIGHT = 3.0
# Topics alone are too coarse to rank by, so Hofmann gives half the score to the words' cosine.
_TOPIC_SHARE = 0.5
# Below this many documents a query's time goes to Python, where threads only get in each other's way.
_THREADED_DOCUMENTS = 10_000
# Queries that take several milliseconds to read.
_LARGE_BATCH = 1000


def wording_of(parts: Parts, queries: Queries, query: int) -> Wording:
    return word_query(queries, query, parts.collection, parts.bm25, parts.meaning)


def bm25(parts: Parts, texts: Sequence[str], among: Flags | None, hits: Hits) -> None:
    postings = parts.bm25

    def weigh(bags: Bags) -> Bags:
        offsets, terms, counts = bags
        return offsets, terms, counts * postings.idf[terms]

    _match(parts, postings, weigh, texts, among, hits)


def cosine(parts: Parts, texts: Sequence[str], among: Flags | None, hits: Hits) -> None:
    """Documents of count × information, and a query that holds the information of each of its terms."""
    postings = parts.weighted_cosine
    _match(parts, postings, lambda bags: _informed(postings, bags), texts, among, hits)


def binary_cosine(parts: Parts, texts: Sequence[str], among: Flags | None, hits: Hits) -> None:
    """Documents of counts, and a query of ones."""

    def weigh(bags: Bags) -> Bags:
        offsets, terms, counts = bags
        return offsets, terms, _unit(offsets, np.ones_like(counts))

    _match(parts, parts.plain_cosine, weigh, texts, among, hits)


def lsi(parts: Parts, texts: Sequence[str], among: Flags | None, hits: Hits) -> None:
    placed = parts.lsi.place(parts.reader.read(texts).counts(len(parts.collection.stems)))
    _each(parts, hits, lambda query: _best(parts.lsi.vectors.cosines(placed[query]), among, hits))


def plsi(parts: Parts, texts: Sequence[str], among: Flags | None, hits: Hits) -> None:
    queries, postings = parts.reader.read(texts), parts.weighted_cosine
    placed = _TOPIC_SHARE * parts.plsi.place(queries.counts(len(parts.collection.stems)))
    offsets, terms, weights = _informed(postings, queries.bags())

    def answer(query: int) -> tuple[Ints, Floats]:
        own = slice(offsets[query], offsets[query + 1])
        groups = np.arange(len(terms[own]) + 1)
        scores = all_scores(postings, groups, terms[own], (1 - _TOPIC_SHARE) * weights[own])
        return _best(parts.plsi.vectors.add_products(placed[query], scores), among, hits)

    _each(parts, hits, answer)


def hybrid(parts: Parts, texts: Sequence[str], among: Flags | None, hits: Hits) -> None:
    queries, meaning, encoded = parts.reader.read(texts), parts.meaning, parts.checked_encoded
    postings, placed = parts.bm25, parts.lsi.place(queries.counts(len(parts.collection.stems)))
    sentences = placed if encoded is None else parts.encode(texts)

    def answer(query: int) -> tuple[Ints, Floats]:
        wording = wording_of(parts, queries, query)
        if not wording.words:
            return np.zeros(0, np.int64), np.zeros(0)
        senses = [Sense(parts.lsi.vectors, placed[query], _LSI_WEIGHT)]
        if meaning is not None:
            senses.append(
                Sense(meaning.vectors, wording.vector, _STATIC_WEIGHT * static_trust(parts.collection))
            )
        if encoded is not None:
            senses.append(Sense(encoded, sentences[query], _TRANSFORMER_WEIGHT))
        return rank_hybrid(parts.collection, postings, wording, senses, among, hits.rows.shape[1])

    _each(parts, hits, answer)


RANKS: dict[str, Rank] = {
    "hybrid": hybrid,
    "bm25": bm25,
    "cosine": cosine,
    "cosine-binary": binary_cosine,
    "lsi": lsi,
    "plsi": plsi,
}


def checked_rank(name: str) -> str:
    """Its name as it is listed."""
    if (rank := str(name).strip().lower().replace("_", "-")) not in RANKS:
        raise InputError(f"--rank: there is no rank {name!r}. Choose from {', '.join(RANKS)}.")
    return rank


def _match(
    parts: Parts,
    postings: Postings,
    weigh: Callable[[Bags], Bags],
    texts: Sequence[str],
    among: Flags | None,
    hits: Hits,
) -> None:
    """A large batch goes in blocks, so that one thread reads its queries while another scores."""
    reader = parts.reader

    def answer(block: slice) -> None:
        own = Hits(hits.rows[block], hits.scores[block])
        best_matches(postings, *weigh(reader.bags(texts[block])), among, own)

    if len(texts) < _LARGE_BATCH or (count := thread_count()) == 1:
        answer(slice(None))
    else:
        map_blocks(answer, len(texts), -(-len(texts) // (2 * count)))


def _informed(postings: Postings, bags: Bags) -> Bags:
    offsets, terms, _ = bags
    return offsets, terms, _unit(offsets, postings.information[terms])


def _unit(offsets: Ints, weights: Floats) -> Floats:
    owners = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    lengths = np.sqrt(np.bincount(owners, weights * weights))[owners]
    return (weights / np.where(lengths > 0, lengths, 1)).astype(np.float32)


def _best(cosines: Floats, among: Flags | None, hits: Hits) -> tuple[Ints, Floats]:
    cosines *= cosines >= LEAST_COSINE
    rows, scores = best_of(cosines if among is None else cosines * among, hits.rows.shape[1])
    return rows, np.minimum(scores, 1)


def _each(parts: Parts, hits: Hits, answer: Callable[[int], tuple[Ints, Floats]]) -> None:
    def fill(block: slice) -> None:
        for query in range(block.start, block.stop):
            rows, scores = answer(query)
            hits.rows[query, : len(rows)], hits.scores[query, : len(rows)] = rows, scores

    with threads(1 if len(parts.collection) < _THREADED_DOCUMENTS else None):
        map_blocks(fill, len(hits.rows), -(-len(hits.rows) // (4 * thread_count())))
