"""Find the rank of each relevant document in a run, as trec_eval does."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from gemsift.compute.arrays import Floats, Ints, offsets_of


@dataclass(frozen=True, eq=False)
class Listing:
    """Relevant documents by query and then by rank: each one's query, its rank from 1, and its grade."""

    queries: Ints
    ranks: Ints
    grades: Floats


@dataclass(frozen=True, eq=False)
class Pairing:
    """A run beside its judgements.

    Attributes:
        queries: The judged queries, in the order of the judgements.
        retrieved: (queries,) how many documents the run gives each.
        found: The relevant documents in the run, and `ideal` all of them, best first.
        judged: How many of the run's documents have a grade for their query.
        unjudged: The run's other queries.
        repeats: How many lines of the run, and of the judgements, a later line replaced.
    """

    queries: pl.Series
    retrieved: Ints
    found: Listing
    ideal: Listing
    judged: int
    unjudged: pl.Series
    repeats: tuple[int, int]


def pair(run: pl.DataFrame, qrels: pl.DataFrame) -> Pairing:
    """Both have `query`, `doc` and `value`. Of a repeated document, the last line counts."""
    queries = qrels["query"].unique(maintain_order=True)
    (hits, unjudged), (grades, _) = _numbered(run, queries), _numbered(qrels, queries)
    lines = hits.height, grades.height
    hits, grades = _without_repeats(hits), _without_repeats(grades).rename({"value": "grade"})
    judged = hits.with_row_index("row").filter(pl.col("hash").is_in(grades["hash"].implode()))
    judged = judged.join(grades, ["query", "doc"])
    relevant = judged.filter(pl.col("grade") > 0)
    retrieved = np.bincount(hits["query"].to_numpy(), minlength=len(queries))
    owners = relevant["query"].to_numpy()
    ranks = _places(hits, relevant["row"].to_numpy()) - offsets_of(retrieved)[owners] + 1
    order = np.lexsort((ranks, owners))
    return Pairing(
        queries,
        retrieved,
        Listing(owners[order], ranks[order], relevant["grade"].to_numpy()[order]),
        _ideal(grades),
        judged.height,
        unjudged,
        (lines[0] - hits.height, lines[1] - grades.height),
    )


def places_within(queries: Ints) -> Ints:
    """From 1, each entry's place among those of its query. The queries are sorted."""
    return np.arange(1, len(queries) + 1) - offsets_of(np.bincount(queries))[queries]


def _numbered(table: pl.DataFrame, queries: pl.Series) -> tuple[pl.DataFrame, pl.Series]:
    """The documents of the given queries, with each query's place and a hash of the pair; and the others."""
    # A query's lines are nearly always together, so there are few stretches to look up.
    stretches = table["query"].alias("query").rle().struct.unnest()
    places = stretches["value"].cast(pl.Enum(queries), strict=False).to_physical().cast(pl.Int32)
    numbers = np.repeat(places.fill_null(-1).to_numpy(), stretches["len"].to_numpy())
    table = table.with_columns(query=numbers)
    if places.has_nulls() or table["doc"].has_nulls():
        table = table.filter(pl.col("query") >= 0, pl.col("doc").is_not_null())
    others = stretches["value"].filter(places.is_null()).unique(maintain_order=True)
    return table.with_columns(hash=pl.col("doc").hash() ^ pl.col("query").cast(pl.UInt64)), others


def _without_repeats(table: pl.DataFrame) -> pl.DataFrame:
    """Sorting the hashes shows that there is none far sooner than grouping the ids would."""
    hashes = np.sort(table["hash"].to_numpy())
    repeated = hashes[1:][hashes[1:] == hashes[:-1]]
    if not len(repeated):
        return table
    suspect = pl.col("hash").is_in(pl.Series(repeated).implode())
    return pl.concat([table.filter(~suspect), table.filter(suspect).unique(["query", "doc"], keep="last")])


def _places(hits: pl.DataFrame, rows: Ints) -> Ints:
    """Where these rows would be if the hits were sorted by query, then by falling score and falling id."""
    keys = _keys(hits["query"].to_numpy(), hits["value"].to_numpy())
    ordered, own = keys if (keys[1:] >= keys[:-1]).all() else np.sort(keys), keys[rows]
    places = np.searchsorted(ordered, own)
    if (tied := np.searchsorted(ordered, own, "right") > places + 1).any():
        rivals = hits.select("doc", key=keys).with_row_index("row")
        rivals = rivals.filter(pl.col("key").is_in(pl.Series(own[tied]).implode()))
        rivals = rivals.sort("key", "doc", descending=[False, True])
        rival_keys, ahead = rivals["key"].to_numpy(), np.zeros(hits.height, np.int64)
        ahead[rivals["row"].to_numpy()] = np.arange(rivals.height) - np.searchsorted(rival_keys, rival_keys)
        places += ahead[rows]
    return places


def _keys(queries: Ints, scores: Floats) -> Ints:
    """Whole numbers that rise with the query and fall with the score, which trec_eval holds in 32 bits."""
    with np.errstate(over="ignore"):
        # Adding 0 turns -0 into 0.
        bits = (scores.astype(np.float32) + np.float32(0)).view(np.int32)
    return (queries.astype(np.int64) << 32) - (bits ^ (bits >> 31 & 0x7FFFFFFF))


def _ideal(grades: pl.DataFrame) -> Listing:
    best = grades.filter(pl.col("grade") > 0).sort("query", "grade", descending=[False, True])
    queries = best["query"].to_numpy()
    return Listing(queries, places_within(queries), best["grade"].to_numpy())
