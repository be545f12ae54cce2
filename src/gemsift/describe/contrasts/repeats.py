"""Tell a text that was entered several times from one that several people happened to write.

The records of a repeated text share one record's weight. Those who merely chose the same words, such as
"Love it", differ in the other columns as strangers do, and each of them counts.
"""

from collections.abc import Sequence

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.describe.contrasts.factors import Factor
from gemsift.reading.fields import DATE

# Fewer copies than this cannot show that they are strangers, and little is lost by counting them once.
_FEWEST_STRANGERS = 6
# Copies agree if their commonest value goes this far from its usual share towards all of them.
_AGREEMENT = 0.9
# Strangers would agree so well about once in a thousand texts.
_SURPRISE = 7.0
# A column has no vote on a text if strangers would all have its commonest value more often than this.
_TELLING = 0.1


def weigh(texts: Ints, factors: Sequence[Factor]) -> tuple[Floats, list[Floats]]:
    """Each record's weight as evidence: in general, and on each factor. `texts` are numbered from 0."""
    sizes = np.bincount(texts)
    once = 1 / sizes[texts]
    many = sizes >= _FEWEST_STRANGERS
    if not many.any() or not factors:
        return once, [once] * len(factors)
    rows = np.flatnonzero(many[texts])
    sets = (many.cumsum() - 1)[texts[rows]]
    verdicts = [_agreement(factor, rows, sets, sizes[many], once) for factor in factors]
    alike, telling = (np.array(part) for part in zip(*verdicts, strict=True))
    votes = alike & telling
    dates = np.array([factor.field.kind == DATE for factor in factors])
    repeated = votes[dates].any(axis=0) | (2 * votes.sum(axis=0) >= np.maximum(telling.sum(axis=0), 1))

    def weights(counted_once: Flags) -> Floats:
        own = once.copy()
        own[rows[~counted_once[sets]]] = 1
        return own

    general = weights(repeated)
    return general, [weights(own | repeated) if (own & ~repeated).any() else general for own in alike]


def _agreement(factor: Factor, rows: Ints, sets: Ints, sizes: Ints, once: Floats) -> tuple[Flags, Flags]:
    """For each set of copies: whether it agrees on the factor, and whether strangers would not have."""
    usual = np.bincount(factor.codes, once) / once.sum()
    cells, counts = np.unique(sets * len(usual) + factor.codes[rows], return_counts=True)
    owners, chance = cells // len(usual), usual[cells % len(usual)]
    share = counts / sizes[owners]
    agrees = share - chance >= _AGREEMENT * (1 - chance)
    surprising = agrees & (counts * np.log(share / chance) > _SURPRISE)
    # Sets of about one size are judged together. To discount only those that happen to agree would
    # make the common values look rare in groups with many copies.
    classes = np.log2(sizes).astype(np.int64)
    agreeing = np.bincount(classes[owners], agrees)
    alike = (2 * agreeing > np.bincount(classes))[classes]
    alike[owners[surprising]] = True
    telling = usual.max() ** sizes < _TELLING
    telling[owners[surprising]] = True
    return alike, telling
