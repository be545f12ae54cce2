"""What a fit of a table found, before it is put into words. Groups count from 0 here, largest first."""

from collections.abc import Mapping
from dataclasses import dataclass

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.reading.fields import Column


@dataclass(frozen=True)
class Trial:
    """One number of components that was tried.

    Attributes:
        criterion: BIC; lower is better.
        stability: Mean adjusted Rand index with the fits to resampled rows, where that was measured.
    """

    components: int
    criterion: float
    stability: float | None = None


@dataclass(frozen=True, eq=False)
class SearchRecord:
    """How the mixture was found.

    Attributes:
        trials: By rising number of components. There is one when the number was given.
        components: The number chosen. It exceeds the groups where components were merged, and need not
            have the lowest criterion, because the groups must also survive resampling.
        owners: (components,) the group of each component, or -1 for a discarded one.
        shape: "full", "tied", "diag" or "spherical".
        paths: For each used quantity by name, (steps, components) the centres in the column's own units
            as the search went on. The last step is the fit.
        temperatures: (chains,) rising from 0. Empty when no chains ran, as for one component.
        traces: (rounds, chains) the penalised log-likelihood at each temperature.
        exchange_rates: (chains - 1,) the share of exchanges accepted between neighbours.
    """

    trials: tuple[Trial, ...]
    components: int
    owners: Ints
    shape: str
    paths: Mapping[str, Floats]
    temperatures: Floats
    traces: Floats
    exchange_rates: Floats


@dataclass(frozen=True, eq=False)
class Findings:
    """The groups of a table's records.

    Attributes:
        used: The columns that formed the groups, with absurd values made missing.
        described: The other quantities and choices, apart from the `outcome`.
        labels: (records,) each record's group, or -1 for none. No group is empty.
        sample: (sampled,) places of distinct grouped records, from 0, in a random order that their
            content decides. Every group has some.
        log_memberships: (sampled, groups) natural logarithms.
        distances: (sampled,) how far each is from the centre of its own group. Lower is more typical.
        stability: (groups,) mean Jaccard overlap under resampling.
        known_names: (groups,) a name that the user gave, or None.
        text_names: (groups,) where text also formed the groups, a name from its words; else empty.
        text_terms: (groups,) likewise, the words that set the group apart.
        families: (groups,) each group's family, from 0; None with 20 groups or fewer.
        pinned: (groups,) records to interview first, from 0, and `banned` (sampled,) those never to.
    """

    used: tuple[Column, ...]
    described: tuple[Column, ...]
    outcome: Column | None
    labels: Ints
    sample: Ints
    log_memberships: Floats
    distances: Floats
    stability: Floats
    known_names: tuple[str | None, ...]
    text_names: tuple[str, ...]
    text_terms: tuple[tuple[str, ...], ...]
    families: Ints | None
    search: SearchRecord
    pinned: tuple[tuple[int, ...], ...] = ()
    banned: Flags | None = None
