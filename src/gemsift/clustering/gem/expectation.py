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
    joint, gaps, spare = _lines(count), _lines(width), _lines(2)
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
    joint, gaps, spare = _lines(count), _lines(width), _lines(2)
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
def _lines(count: int) -> Floats:
    """Room for lines of a block. Each starts on a line of the cache, and they share none of its sets."""
    room = np.empty(count * (_BLOCK + 8) + 8)
    start = -np.int64(room.ctypes.data) % 64 // 8
    return room[start : start + count * (_BLOCK + 8)].reshape(count, _BLOCK + 8)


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
        for a in range(0, width, 2):
            c, shift, next_shift = min(a + 1, width - 1), 0.0, 0.0
            for b in range(c + 1 if shared else 0):
                apart = mixture.means[j, b] - mixture.means[0, b]
                shift, next_shift = shift + whitener[a, b] * apart, next_shift + whitener[c, b] * apart
            half = 0.5 * (c > a)
            for i in range(size):
                own[i] -= 0.5 * (gaps[a, i] - shift) ** 2 + half * (gaps[c, i] - next_shift) ** 2
        _add_shares(rows.codes, start, mixture.log_shares[j], own[:size])
        if guided and known >= 0:
            for i in range(size):
                own[i] += rows.priors[min(j, known), start + i]


@kernel
def _add_shares(codes: Ints, start: int, shares: Floats, own: Floats) -> None:
    """Add the log share of each row's level in every category, four a pass."""
    fours = len(codes) - len(codes) % 4
    for c in range(0, fours, 4):
        w, x, y, z = codes[c, start:], codes[c + 1, start:], codes[c + 2, start:], codes[c + 3, start:]
        for i in range(len(own)):
            first = shares[np.uint32(w[i])] + shares[np.uint32(x[i])]
            own[i] += first + shares[np.uint32(y[i])] + shares[np.uint32(z[i])]
    for c in range(fours, len(codes)):
        w = codes[c, start:]
        for i in range(len(own)):
            own[i] += shares[np.uint32(w[i])]


@kernel
def _count_levels(codes: Ints, members: Ints, weights: Floats, counts: Floats) -> None:
    """Add each member's weight to its levels. Within one category each sum would wait for the last."""
    for c in range(0, len(codes), 4):
        more = len(codes) - c
        for i in range(len(members)):
            row, weight = members[i], weights[i]
            counts[np.uint32(codes[c, row])] += weight
            if more > 1:
                counts[np.uint32(codes[c + 1, row])] += weight
            if more > 2:
                counts[np.uint32(codes[c + 2, row])] += weight
            if more > 3:
                counts[np.uint32(codes[c + 3, row])] += weight


@kernel
def _whiten(gaps: Floats, size: int, whitener: Floats, diagonal: bool) -> None:
    """Multiply by a lower triangular matrix in place, two rows by four columns a pass, which saves loads."""
    for a in range(len(gaps) - 1, 0, -2):
        upper, lower = gaps[a], gaps[a - 1]
        p, q, t = whitener[a, a], whitener[a, a - 1], whitener[a - 1, a - 1]
        for i in range(size):
            upper[i], lower[i] = p * upper[i] + q * lower[i], t * lower[i]
        before = 0 if diagonal else a - 1
        for b in range(0, before - 3, 4):
            p, q, r, s = whitener[a, b], whitener[a, b + 1], whitener[a, b + 2], whitener[a, b + 3]
            row = whitener[a - 1]
            t, u, v, o = row[b], row[b + 1], row[b + 2], row[b + 3]
            for i in range(size):
                w, x, y, z = gaps[b, i], gaps[b + 1, i], gaps[b + 2, i], gaps[b + 3, i]
                upper[i] += p * w + q * x + r * y + s * z
                lower[i] += t * w + u * x + v * y + o * z
        for b in range(before - before % 4, before):
            p, t, source = whitener[a, b], whitener[a - 1, b], gaps[b]
            for i in range(size):
                w = source[i]
                upper[i] += p * w
                lower[i] += t * w
    for i in range(size if len(gaps) % 2 else 0):
        gaps[0, i] *= whitener[0, 0]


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
        correction, mass = 0.5 * (count * _LOG_TAU - _invert(inverse, count, pulls)), 0.0
        if last - first > 2 * count:
            _fill_run(gaps, first, last, holes[:count], inverse, precision)
        else:
            for i in range(first, last):
                _fill_row(gaps, i, holes[:count], inverse, precision, pulls)
        weights = each[first : last if count else first]
        for i in range(len(weights)):
            mass += weights[i]
            weights[i] += 0.0 if tallying else correction
        for a in range(count if tallying else 0):
            for b in range(a + 1):
                squares[holes[a], holes[b]] += mass * inverse[a, b]
        first = last


@kernel
def _fill_row(gaps: Floats, i: int, holes: Ints, inverse: Floats, precision: Floats, pulls: Floats) -> None:
    for a in range(len(holes)):
        gaps[holes[a], i] = 0.0
    for a in range(len(holes)):
        pull = 0.0
        for b in range(len(gaps)):
            pull -= precision[holes[a], b] * gaps[b, i]
        pulls[a] = pull
    for a in range(len(holes)):
        expected = 0.0
        for b in range(len(holes)):
            expected += inverse[a, b] * pulls[b]
        gaps[holes[a], i] = expected


@kernel
def _fill_run(gaps: Floats, first: int, last: int, holes: Ints, inverse: Floats, precision: Floats) -> None:
    """The same for many rows with the same holes, which repay working out each hole's slopes."""
    for a in range(len(holes)):
        target, passed = gaps[holes[a], first:last], 0
        for i in range(len(target)):
            target[i] = 0.0
        for b in range(len(gaps)):
            if passed < len(holes) and holes[passed] == b:
                passed += 1
                continue
            slope, source = 0.0, gaps[b, first:last]
            for c in range(len(holes)):
                slope -= inverse[a, c] * precision[holes[c], b]
            for i in range(len(target)):
                target[i] += slope * source[i]


@kernel
def _invert(matrix: Floats, size: int, column: Floats) -> float:
    """Invert a positive definite corner in place, by sweeps, and return its log determinant."""
    determinant = 0.0
    for p in range(size):
        pivot = max(matrix[p, p], 1e-300)
        determinant += math.log(pivot)
        for b in range(size):
            column[b] = matrix[max(p, b), min(p, b)]
        for a in range(size):
            row, factor = matrix[a], column[a] / pivot
            for b in range(a + 1 if factor else 0):  # Independent columns cost nothing.
                row[b] -= factor * column[b]
        for b in range(size):
            matrix[max(p, b), min(p, b)] = column[b] / pivot
        matrix[p, p] = -1 / pivot
    for a in range(size):
        for b in range(a + 1):
            matrix[a, b] = matrix[b, a] = -matrix[a, b]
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
        # Likewise, log(t) = 16 log(t ** (1 / 16)) by the series of artanh.
        root = math.sqrt(math.sqrt(math.sqrt(math.sqrt(total[i]))))
        z = (root - 1) / (root + 1)
        x = z * z
        e = 1 / 9 + x * (1 / 11 + x * (1 / 13 + x * (1 / 15 + x * (1 / 17))))
        likelihood += weights[i] * (top[i] + 32 * z * (1 + x * (1 / 3 + x * (1 / 5 + x * (1 / 7 + x * e)))))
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
    members, patterns, weights = np.empty(_BLOCK, np.uint64), np.empty(_BLOCK, np.uint64), spare[0]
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
        _count_levels(rows.codes, members[:held], weights, tally.counts[j])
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
