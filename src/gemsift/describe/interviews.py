"""Whom to interview from each segment: its most central members, and one on its border."""

from dataclasses import dataclass, replace

import numpy as np

from gemsift.compute.arrays import Floats, Ints, members_of
from gemsift.results.findings import Findings

_CENTRAL = 3
# A row's missing cells count against it only beyond what this share of its segment has, since in
# some segments nearly every row lacks something.
_USUAL_GAPS = 0.25


@dataclass(frozen=True)
class Panel:
    """Row numbers, and the group that the borderline member nearly belongs to, all from 1."""

    central: tuple[int, ...]
    borderline: int | None = None
    rival: int | None = None
    rival_membership: float | None = None


def choose_panels(findings: Findings) -> list[Panel]:
    """Central members are those nearest the centre: the highest memberships belong to extreme ones."""
    sample, count = findings.sample, len(findings.stability)
    gaps = np.zeros(len(sample), np.int64)
    for column in findings.used:
        gaps += np.isnan(column.values[sample])
    labels = (
        findings.labels[sample]
        if findings.banned is None
        else np.where(findings.banned, -1, findings.labels[sample])
    )
    panels = [
        _panel(group, sample[own] + 1, gaps[own], findings.distances[own], findings.log_memberships[own])
        for group, own in enumerate(members_of(labels, count))
    ]
    return [_led_by(panel, pins) for panel, pins in zip(panels, findings.pinned or [()] * count, strict=True)]


def _led_by(panel: Panel, pins: tuple[int, ...]) -> Panel:
    rows = dict.fromkeys([*(record + 1 for record in pins), *panel.central])
    return replace(panel, central=tuple(rows)[: max(len(pins), _CENTRAL)])


def _panel(group: int, rows: Ints, gaps: Ints, distances: Floats, logs: Floats) -> Panel:
    if not len(rows):
        return Panel(())
    gaps = np.maximum(gaps, np.sort(gaps)[int(_USUAL_GAPS * (len(gaps) - 1))])
    central = np.lexsort((distances, gaps))[:_CENTRAL]
    rivals = np.where(np.arange(logs.shape[1]) == group, -np.inf, logs)
    with np.errstate(invalid="ignore"):
        margins = np.abs(logs[:, group] - rivals.max(axis=1))
    margins[central] = np.inf
    # A row with gaps is in doubt for want of evidence, which is not the same as lying on a border.
    edge = np.lexsort((margins, gaps, ~np.isfinite(margins)))[0]
    chosen = tuple(rows[central].tolist())
    if not np.isfinite(margins[edge]):
        return Panel(chosen)
    rival = int(rivals[edge].argmax())
    return Panel(chosen, int(rows[edge]), rival + 1, round(float(np.exp(logs[edge, rival])), 3))
