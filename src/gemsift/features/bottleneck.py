"""The agglomerative information bottleneck (Slonim and Tishby, 2000).

With h(x) = x ln x, merging two rows a and b of a joint distribution loses this much mutual information:

    h(Σa + Σb) - h(Σa) - h(Σb) - Σ over classes of [h(a + b) - h(a) - h(b)]
"""

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel

# What a slot's partner is when it names no slot.
_STALE, _EMPTY = -1, -2


def merge_rows(joint: Floats, count: int, window: int) -> Ints:
    """Merge the rows of a joint distribution into `count` groups, always by the pair that loses least.

    Only `window` groups are held at once, and the next row enters after each merge (Baker and McCallum,
    1998), so the most informative rows should come first. Returns the first row of each row's group.
    """
    slots = min(len(joint), max(window, count + 1))
    # The totals are one more class, whose terms have the opposite sign.
    rows = np.ascontiguousarray(np.column_stack([joint, joint.sum(axis=1)]), np.float64)
    masses, logs = np.zeros((2, rows.shape[1], slots))
    parents = np.arange(len(rows))
    state = np.full(slots, np.inf), np.full(slots, _EMPTY, np.int64), np.zeros(slots, np.int64)
    _merge(rows, count, masses, logs, *state, np.zeros(slots), parents)
    while not np.array_equal(parents, roots := parents[parents]):
        parents = roots
    return parents


@kernel
def _merge(
    rows: Floats,
    count: int,
    masses: Floats,
    logs: Floats,
    bounds: Floats,
    partners: Ints,
    firsts: Ints,
    losses: Floats,
    parents: Ints,
) -> None:
    """Point each merged group's first row at that of the group it joins.

    A slot holds a group: its column of `masses`, h of those in `logs`, its first row, and its best partner
    and loss when it was last compared. Every pair is covered by whichever of the two changed last, so the
    lowest bound is the best merge unless its partner has gone stale. No table of pairs is kept.
    """
    entered = 0
    for slot in range(len(bounds)):
        firsts[slot] = entered
        _add(slot, rows[entered], masses, logs)
        _compare(slot, masses, logs, bounds, partners, losses)
        entered += 1
    for _ in range(len(rows) - count):
        kept = int(np.argmin(bounds))
        while partners[kept] == _STALE:
            _compare(kept, masses, logs, bounds, partners, losses)
            kept = int(np.argmin(bounds))
        freed = partners[kept]
        if firsts[freed] < firsts[kept]:
            kept, freed = freed, kept
        parents[firsts[freed]] = firsts[kept]
        _add(kept, masses[:, freed].copy(), masses, logs)
        masses[:, freed] = 0
        for slot in range(len(bounds)):
            if partners[slot] == kept or partners[slot] == freed:
                partners[slot] = _STALE
        bounds[freed], partners[freed] = np.inf, _EMPTY
        _compare(kept, masses, logs, bounds, partners, losses)
        if entered < len(rows):
            firsts[freed] = entered
            _add(freed, rows[entered], masses, logs)
            _compare(freed, masses, logs, bounds, partners, losses)
            entered += 1


@kernel
def _add(slot: int, row: Floats, masses: Floats, logs: Floats) -> None:
    for at in range(len(row)):
        mass = masses[at, slot] + row[at]
        masses[at, slot], logs[at, slot] = mass, mass * np.log(mass) if mass > 0 else 0.0


@kernel
def _compare(slot: int, masses: Floats, logs: Floats, bounds: Floats, partners: Ints, losses: Floats) -> None:
    """Find a slot's best partner, and the loss of merging with it.

    A class that either group lacks adds nothing to the loss, which makes rare words cheap.
    """
    losses[:] = 0
    for at in range(len(masses)):
        own, sign = masses[at, slot], 1.0 if at == len(masses) - 1 else -1.0
        for other in range(len(losses) if own > 0 else 0):
            if masses[at, other] > 0:
                both = own + masses[at, other]
                losses[other] += sign * (both * np.log(both) - logs[at, slot] - logs[at, other])
    bounds[slot], partners[slot] = np.inf, _STALE
    for other in range(len(losses)):
        if other != slot and partners[other] != _EMPTY and losses[other] < bounds[slot]:
            bounds[slot], partners[slot] = losses[other], other
