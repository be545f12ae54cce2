"""The measures of a ranking, for every query at once, as trec_eval defines them."""

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints, offsets_of
from gemsift.evaluation.pairing import Listing, Pairing, places_within

RECALL_LEVELS = np.arange(11) / 10
# The depth at which nDCG is customarily reported.
_USUAL_DEPTH = 10


def ranking_measures(pairing: Pairing, cutoff: int) -> dict[str, Floats]:
    """Each measure's (queries,) values. A ratio with nothing to divide by is 0."""
    found, count = pairing.found, len(pairing.queries)

    def total(values: Floats | Flags) -> Floats:
        return np.bincount(found.queries, values, count).astype(np.float64)

    def ndcg(depth: float) -> Floats:
        return _ratio(_gain(found, depth, count), _gain(pairing.ideal, depth, count))

    relevant, places = _sizes(pairing.ideal, count), places_within(found.queries)
    return {
        **_set_measures(_sizes(found, count), pairing.retrieved, relevant, ""),
        **_set_measures(total(found.ranks <= cutoff), np.full(count, cutoff), relevant, f"@{cutoff}"),
        "MAP": _ratio(total(places / found.ranks), relevant),
        "nDCG": ndcg(np.inf),
        **{f"nDCG@{depth}": ndcg(depth) for depth in sorted({_USUAL_DEPTH, cutoff})},
        "R-precision": _ratio(total(found.ranks <= relevant[found.queries]), relevant),
        "MRR": total((places == 1) / found.ranks),
    }


def interpolated_precision(pairing: Pairing) -> Floats:
    """(queries, 11) the best precision at each of `RECALL_LEVELS` or beyond."""
    found, count = pairing.found, len(pairing.queries)
    sizes = _sizes(found, count)
    # trec_eval's rounding: the relevant documents that it takes to reach each level.
    needed = np.maximum((_sizes(pairing.ideal, count)[:, None] * RECALL_LEVELS + 0.9).astype(np.int64), 1)
    starts = offsets_of(sizes)[:-1, None] + np.minimum(needed - 1, sizes[:, None])
    precision = np.append(places_within(found.queries) / found.ranks, 0)
    # The best from each level to the next; a query's last stretch ends where the next query starts.
    best = np.maximum.reduceat(precision, starts.ravel()).reshape(starts.shape) * (needed <= sizes[:, None])
    return np.maximum.accumulate(best[:, ::-1], axis=1)[:, ::-1]


def _set_measures(right: Ints | Floats, retrieved: Ints, relevant: Ints, suffix: str) -> dict[str, Floats]:
    return {
        f"precision{suffix}": _ratio(right, retrieved),
        f"recall{suffix}": _ratio(right, relevant),
        f"F{suffix}": _ratio(2 * right, retrieved + relevant),
    }


def _gain(listing: Listing, depth: float, count: int) -> Floats:
    """Discounted cumulative gain (Järvelin and Kekäläinen, 2002), with the grade as the gain."""
    gains = (listing.ranks <= depth) * listing.grades / np.log2(listing.ranks + 1)
    return np.bincount(listing.queries, gains, count).astype(np.float64)


def _sizes(listing: Listing, count: int) -> Ints:
    return np.bincount(listing.queries, minlength=count)


def _ratio(top: Ints | Floats, bottom: Ints | Floats) -> Floats:
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)
