"""The stage of `cluster` that numbers a table's groups, and gathers what is needed to describe them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gemsift.clustering.gem.fitting import Fitter
from gemsift.clustering.gem.model import GroupMixture
from gemsift.clustering.gem.records import SHAPES
from gemsift.clustering.gem.segments import Segments
from gemsift.clustering.levels import MOST_AT_TOP, gather_families
from gemsift.compute.arrays import Ints, first_few, ranks_by_size
from gemsift.compute.sparse import group_sums
from gemsift.describe.tallies import label_sizes
from gemsift.jobs.request import Request
from gemsift.jobs.reviewing import Judged
from gemsift.jobs.table_text import TableText
from gemsift.reading.fields import Column
from gemsift.reading.guide import Entry
from gemsift.results.findings import Findings, SearchRecord, Trial
from gemsift.results.table_model import Evidence, TableSorter

# Distinct rows that the members to interview and the charts' points are taken from.
_SAMPLE_ROWS = 10_000


def gather_findings(
    request: Request,
    sorter: TableSorter,
    evidence: Evidence,
    judged: Judged,
    entries: Sequence[Entry],
    fitter: Fitter,
    segments: Segments,
    described: Sequence[Column],
    text: TableText | None,
    outliers: Ints,
) -> tuple[Findings, Ints]:
    """The findings, with the groups largest first, and each label's group number from 1.

    `entries` are what the user said of the first labels, and `outliers` the rows with an absurd value.
    A discarded label has the number 0.
    """
    model, labels, following = sorter.model, judged.verdicts.labels, judged.following
    count, names = (
        model.count - sum(entry.discard for entry in entries),
        [entry.name or None for entry in entries],
    )
    numbers = np.pad(ranks_by_size(label_sizes(labels, count)), (0, model.count - count))
    order, groups = np.argsort(numbers[:count]), np.append(numbers - 1, -1).astype(np.int32)[labels]
    complete = evidence.usable.all()
    own = groups if complete else groups[evidence.usable]
    leading = fitter.covering(own, count)
    own = own[leading]
    chosen = leading[(first_few(own) | (np.arange(len(own)) < _SAMPLE_ROWS)) & (own >= 0)]
    priors = None if following else fitter.priors[chosen]
    sample = chosen if complete else np.flatnonzero(evidence.usable)[chosen]
    text_names, text_terms = text.words(groups, evidence.matrix.further) if text else ((), ())
    used = zip(evidence.columns, sorter.absurd(evidence.take(outliers)).T, strict=True)
    families = _families(model)
    findings = Findings(
        used=tuple(_without(column, outliers[absurd]) for column, absurd in used),
        described=tuple(described),
        outcome=request.outcome,
        labels=groups,
        sample=sample,
        log_memberships=model.log_memberships(evidence.matrix[sample], priors)[:, order],
        distances=-judged.verdicts.fits[sample],
        stability=segments.overlaps[order],
        known_names=tuple(names[label] if label < len(names) else None for label in order),
        text_names=text_names,
        text_terms=text_terms,
        families=None if families is None or count <= MOST_AT_TOP else families[order],
        search=_search_record(sorter, segments, fitter, numbers),
        pinned=tuple(tuple(following.pinned(label)) if following else () for label in order),
        banned=np.isin(
            evidence.hashes[sample], evidence.hashes[following.wishes.banned] if following else []
        ),
    )
    return findings, numbers


def _without(column: Column, rows: Ints) -> Column:
    if not len(rows):
        return column
    values = column.values.copy()
    values[rows] = np.nan
    return replace(column, values=values)


def _families(model: GroupMixture) -> Ints | None:
    mixture = model.mixture
    weights = np.exp(mixture.log_weights)
    sizes = np.bincount(model.owners, weights)
    points = np.hstack([mixture.means, np.exp(mixture.log_shares)]) * weights[:, None]
    return gather_families(
        group_sums(points, model.owners, model.count) / sizes[:, None], sizes, _SAMPLE_ROWS
    )


def _search_record(sorter: TableSorter, segments: Segments, fitter: Fitter, numbers: Ints) -> SearchRecord:
    fitted, space = segments.fitted, sorter.space
    model, chains = fitted.model, fitted.chains
    paths = model.coding.restore(fitted.path)
    return SearchRecord(
        trials=tuple(
            Trial(count, value, segments.agreements.get(count)) for count, value in fitted.criteria.items()
        ),
        components=model.mixture.size,
        owners=numbers[model.owners] - 1,
        shape=SHAPES[model.mixture.shape[0]],
        paths={
            field.name: scale.restore(paths[:, :, first])
            for field, scale, first in zip(space.fields, space.scales, space.firsts, strict=True)
            if first in model.coding.numeric
        },
        temperatures=np.array(fitter.options.temperatures if chains else ()),
        traces=chains.traces if chains else np.zeros((0, 0)),
        exchange_rates=chains.exchange_rates if chains else np.zeros(0),
    )
