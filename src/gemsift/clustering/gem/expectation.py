"""The E-step, fused with the gathering of statistics. Rows are taken in blocks that stay in the cache."""

import math

import numpy as np

from gemsift.clustering.gem.records import DIAG, TIED, Mixture, Rows, Survey, Tally
from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel

_BLOCK = 256
# A membership below e to this power, 1e-10, counts as none, which spares most of the work on far components.
_NEGLIGIBLE = -23.0
# Picking out members costs more than it saves once they are this share of the rows.
_PACKED_SHARE = 0.4
_LOG_TAU = math.log(2 * math.pi)


@kernel
def gather(
    rows: Rows,
    first: int,
    last: int,
    mixture: Mixture,
    noise: Floats,
    alpha: float,
    labels: Ints,
    draws: Floats,
    tally: Tally,
) -> float:
    """Add rows `first` to `last` to the tally, and return their weighted log-likelihood.

    A row's memberships are its `labels` entry (-1 for none) if there are labels, and the likelihood is
    then not computed. Otherwise they are its posterior or, if there are uniform `draws`, one component
    drawn from that. With `alpha` above 0 the priors are blended in, and not multiplied in. The likelihood
    is the expected one, had each number been blurred by the variance `noise`.
    """
    count, width = mixture.means.shape
    joint, gaps, spare = np.empty((count, _BLOCK)), np.empty((width, _BLOCK)), np.empty((2, _BLOCK))
    likelihood, live = 0.0, np.empty(count)
    for start in range(first, last, _BLOCK):
        size = min(_BLOCK, last - start)
        if len(labels):
            for j in range(count):
                live[j] = 1.0
                for i in range(size):
                    joint[j, i] = labels[start + i] == j
        else:
            _log_joint(rows, start, size, mixture, noise, alpha == 0, joint, gaps, spare)
            likelihood += _normalise(joint, rows.weights[start : start + size], live, spare)
            if alpha > 0:
                _blend(rows.priors, start, size, alpha, joint, live)
            if len(draws):
                _draw(draws[start : start + size], joint, live, spare[0])
        _add(rows, start, size, mixture, joint, live, tally, gaps, spare)
    return likelihood


@kernel
def fill_log_joints(rows: Rows, first: int, mixture: Mixture, joints: Floats) -> None:
    """joints[j, i] = the log of weight times density times prior, for row first + i in component j."""
    count, width = mixture.means.shape
    joint, gaps, spare = np.empty((count, _BLOCK)), np.empty((width, _BLOCK)), np.empty((2, _BLOCK))
    noise = np.zeros(width)
    for start in range(0, joints.shape[1], _BLOCK):
        size = min(_BLOCK, joints.shape[1] - start)
        _log_joint(rows, first + start, size, mixture, noise, len(rows.priors) > 0, joint, gaps, spare)
        for j in range(count):
            target = joints[j, start:]
            for i in range(size):
                target[i] = joint[j, i]


@kernel
def survey(joints: Floats, first: int, found: Survey) -> None:
    """Fill `found` from row `first` on, from (k, rows) log joints."""
    labels, seconds = found.labels[first:], found.seconds[first:]
    best, second = found.best[first:], found.second[first:]
    for i in range(joints.shape[1]):
        labels[i], seconds[i], best[i], second[i] = 0, 0, -np.inf, -np.inf
    for j in range(len(joints)):
        for i in range(joints.shape[1]):
            value, top, label = joints[j, i], best[i], labels[i]
            seconds[i] = label if value > top else j if value > second[i] else seconds[i]
            second[i] = top if value > top else value if value > second[i] else second[i]
            labels[i], best[i] = j if value > top else label, value if value > top else top


@kernel
def _log_joint(
    rows: Rows,
    start: int,
    size: int,
    mixture: Mixture,
    noise: Floats,
    guided: bool,
    joint: Floats,
    gaps: Floats,
    spare: Floats,
) -> None:
    """joint[j, i] = the log of weight times density of row start + i in component j, and prior if guided."""
    count, width = mixture.means.shape
    complete = _is_complete(rows.patterns[start : start + size])
    # Components that share a covariance need the block whitened only once.
    shared = complete and mixture.shape[0] == TIED
    known = len(rows.priors) - 1
    for j in range(count):
        own, whitener = joint[j], mixture.whiteners[j]
        constant = mixture.log_weights[j] - 0.5 * width * _LOG_TAU
        for a in range(width):
            constant += math.log(whitener[a, a]) - 0.5 * noise[a] * mixture.precisions[j, a, a]
        for i in range(size):
            own[i] = constant
        if j == 0 or not shared:
            _centre(rows.numbers, start, size, mixture.means[j], gaps)
            if not complete:
                _complete(gaps, rows.patterns[start : start + size], mixture.precisions[j], own, spare, False)
            _whiten(gaps, size, whitener, mixture.shape[0] >= DIAG)
        for a in range(width):
            shift = 0.0
            for b in range(a + 1 if shared else 0):
                shift += whitener[a, b] * (mixture.means[j, b] - mixture.means[0, b])
            for i in range(size):
                own[i] -= 0.5 * (gaps[a, i] - shift) * (gaps[a, i] - shift)
        for category in range(len(rows.codes)):
            codes, shares = rows.codes[category, start : start + size], mixture.log_shares[j]
            for i in range(size):
                own[i] += shares[np.uint32(codes[i])]
        if guided and known >= 0:
            for i in range(size):
                own[i] += rows.priors[min(j, known), start + i]


@kernel
def _whiten(gaps: Floats, size: int, whitener: Floats, diagonal: bool) -> None:
    """Multiply by a lower triangular matrix in place, four columns a pass, which saves loads and stores."""
    for a in range(len(gaps) - 1, -1, -1):
        target, scale = gaps[a], whitener[a, a]
        for i in range(size):
            target[i] *= scale
        if diagonal:
            continue
        for b in range(0, a - 3, 4):
            p, q, r, s = whitener[a, b], whitener[a, b + 1], whitener[a, b + 2], whitener[a, b + 3]
            w, x, y, z = gaps[b], gaps[b + 1], gaps[b + 2], gaps[b + 3]
            for i in range(size):
                target[i] += p * w[i] + q * x[i] + r * y[i] + s * z[i]
        for b in range(a - a % 4, a):
            p, w = whitener[a, b], gaps[b]
            for i in range(size):
                target[i] += p * w[i]


@kernel
def _complete(
    gaps: Floats, patterns: Ints, precision: Floats, each: Floats, squares: Floats, tallying: bool
) -> None:
    """Replace each NaN in `gaps` by its expectation given the rest of its row.

    If `tallying`, add the conditional covariances, weighted by `each`, to `squares`. Otherwise add to `each`
    what turns a completed row's log density into that of its observed part. A run of rows with the same
    pattern shares one inverse.
    """
    width, first = len(gaps), 0
    holes, inverse, pulls = np.empty(width, np.uint64), np.empty((width, width)), np.empty(width)
    while first < len(patterns):
        last, count = first + 1, 0
        while last < len(patterns) and patterns[last] == patterns[first]:
            last += 1
        for a in range(width if patterns[first] else 0):
            holes[count] = a
            count += math.isnan(gaps[a, first])
        for a in range(count):
            for b in range(count):
                inverse[a, b] = precision[holes[a], holes[b]]
        correction, mass = 0.5 * (count * _LOG_TAU - _invert(inverse, count)), 0.0
        for i in range(first, last if count else first):
            for a in range(count):
                gaps[holes[a], i] = 0.0
            for a in range(count):
                pull = 0.0
                for b in range(width):
                    pull -= precision[holes[a], b] * gaps[b, i]
                pulls[a] = pull
            for a in range(count):
                expected = 0.0
                for b in range(count):
                    expected += inverse[a, b] * pulls[b]
                gaps[holes[a], i] = expected
            mass += each[i]
            each[i] += 0.0 if tallying else correction
        for a in range(count if tallying else 0):
            for b in range(a + 1):
                squares[holes[a], holes[b]] += mass * inverse[a, b]
        first = last


@kernel
def _invert(matrix: Floats, size: int) -> float:
    """Invert a positive definite corner in place, by Gauss-Jordan, and return its log determinant."""
    determinant = 0.0
    for p in range(size):
        pivot, matrix[p, p] = max(matrix[p, p], 1e-300), 1.0
        determinant += math.log(pivot)
        for b in range(size):
            matrix[p, b] *= 1 / pivot
        for a in range(size):
            if a != p:
                factor, matrix[a, p] = matrix[a, p], 0.0
                for b in range(size):
                    matrix[a, b] -= factor * matrix[p, b]
    return determinant


@kernel
def _normalise(joint: Floats, weights: Floats, live: Floats, spare: Floats) -> float:
    """Turn log joints into memberships, for the components that are `live` in the block."""
    size, top, total = len(weights), spare[0], spare[1]
    for i in range(size):
        top[i], total[i] = joint[0, i], 0.0
    for j in range(1, len(joint)):
        for i in range(size):
            top[i] = joint[j, i] if joint[j, i] > top[i] else top[i]
    for j in range(len(joint)):
        own, near = joint[j], 0
        for i in range(size):
            near += own[i] - top[i] > _NEGLIGIBLE
        live[j] = near
        for i in range(size if near else 0):
            # exp(x) = exp(x / 64) ** 64 by its series, good to 1e-12. Unlike math.exp, this is vectorised.
            x = (own[i] - top[i]) * (1 / 64)
            e = 1 / 720 + x * (1 / 5040 + x * (1 / 40320 + x * (1 / 362880)))
            e = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * e)))))
            e = e * e * e * e
            e = e * e * e * e
            own[i] = e * e * e * e if x > _NEGLIGIBLE / 64 else 0.0
            total[i] += own[i]
    likelihood = 0.0
    for i in range(size):
        likelihood += weights[i] * (top[i] + math.log(total[i]))
        total[i] = 1 / total[i]
    for j in range(len(joint)):
        for i in range(size if live[j] else 0):
            joint[j, i] *= total[i]
    return likelihood


@kernel
def _blend(priors: Floats, start: int, size: int, alpha: float, joint: Floats, live: Floats) -> None:
    """(1 - alpha) times the posterior plus alpha times the prior, which is uniform if none was given."""
    count, known = len(joint), len(priors) - 1
    for i in range(size):
        total = 0.0
        for j in range(count):
            total += math.exp(priors[min(j, known), start + i]) if known >= 0 else 1.0
        for j in range(count):
            prior = math.exp(priors[min(j, known), start + i]) if known >= 0 else 1.0
            joint[j, i] = (1 - alpha) * (joint[j, i] if live[j] else 0.0) + alpha * prior / total
    for j in range(count):
        live[j] = 1.0


@kernel
def _draw(draws: Floats, joint: Floats, live: Floats, reached: Floats) -> None:
    """Give each row wholly to the component in whose stretch of the unit interval its draw falls."""
    for i in range(len(draws)):
        reached[i] = 0.0
    for j in range(len(joint)):
        own = joint[j]
        for i in range(len(draws) if live[j] else 0):
            before = reached[i]
            reached[i] += own[i]
            own[i] = 1.0 if (before <= draws[i]) & (draws[i] < reached[i]) else 0.0


@kernel
def _add(
    rows: Rows,
    start: int,
    size: int,
    mixture: Mixture,
    memberships: Floats,
    live: Floats,
    tally: Tally,
    gaps: Floats,
    spare: Floats,
) -> None:
    """Add a block to the tally. A component's members are first packed together, unless most rows are
    members and none has a gap to fill. Only the lower triangle of the squares is filled."""
    count, width = mixture.means.shape
    members, patterns, weights = np.empty(_BLOCK, np.uint64), np.empty(_BLOCK, np.uint64), np.empty(_BLOCK)
    whole, given = _is_complete(rows.patterns[start : start + size]), rows.weights[start : start + size]
    for j in range(count):
        own, held, mass = memberships[j], 0, 0.0
        for i in range(size if live[j] else 0):
            held += own[i] > 0
        if not held:
            continue
        if whole and held > _PACKED_SHARE * size:
            held = size
            for i in range(size):
                members[i], weights[i] = start + i, own[i] * given[i]
            _centre(rows.numbers, start, size, mixture.means[j], gaps)
        else:
            held = 0
            for i in range(size):
                members[held], weights[held] = start + i, own[i] * given[i]
                held += own[i] > 0
            for a in range(width):
                column, mean = rows.numbers[a], mixture.means[j, a]
                for i in range(held):
                    gaps[a, i] = column[members[i]] - mean
        for i in range(held):
            mass += weights[i]
        tally.masses[j] += mass
        for category in range(len(rows.codes)):
            for i in range(held):
                tally.counts[j, np.uint32(rows.codes[category, members[i]])] += weights[i]
        if not whole:
            for i in range(held):
                patterns[i] = rows.patterns[members[i]]
            _complete(gaps, patterns[:held], mixture.precisions[j], weights, tally.squares[j], True)
        _add_moments(gaps, weights[:held], tally.sums[j], tally.squares[j])


@kernel
def _add_moments(gaps: Floats, weights: Floats, sums: Floats, squares: Floats) -> None:
    """Add the weighted sums and products of the first gaps, two columns by four a pass, which saves loads."""
    last = len(gaps) - 1
    for a in range(last, -1, -2):
        c = max(a - 1, 0)
        for b in range(0, a + 1, 4):
            x, y, z = min(b + 1, last), min(b + 2, last), min(b + 3, last)
            pa = pb = px = py = pz = qc = qb = qx = qy = qz = 0.0
            for i in range(len(weights)):
                p, q = weights[i] * gaps[a, i], weights[i] * gaps[c, i]
                pa, pb, px = pa + p, pb + p * gaps[b, i], px + p * gaps[x, i]
                qc, qb, qx = qc + q, qb + q * gaps[b, i], qx + q * gaps[x, i]
                py, pz = py + p * gaps[y, i], pz + p * gaps[z, i]
                qy, qz = qy + q * gaps[y, i], qz + q * gaps[z, i]
            if b == 0:
                sums[a] += pa
                sums[c] += qc if c < a else 0.0
            upper, lower = (pb, px, py, pz), (qb, qx, qy, qz)
            for at in range(min(4, a + 1 - b)):
                squares[a, b + at] += upper[at]
                if b + at < a:
                    squares[c, b + at] += lower[at]


@kernel
def _is_complete(patterns: Ints) -> bool:
    complete = True
    for i in range(len(patterns)):
        complete &= patterns[i] == 0
    return complete


@kernel
def _centre(numbers: Floats, start: int, size: int, means: Floats, gaps: Floats) -> None:
    for a in range(len(means)):
        column, mean, target = numbers[a, start : start + size], means[a], gaps[a]
        for i in range(size):
            target[i] = column[i] - mean
