"""The M-step for the numbers, with the covariance prior.

Each covariance has an inverse-Wishart prior whose mean is the pooled covariance, which in turn has one
whose mean is its own diagonal. Both scale with the data, so units do not matter. The priors' strengths and
the shape are those of the highest marginal likelihood ("evidence"), which has a closed form.
"""

import math

import numpy as np

from gemsift.clustering.gem.records import DIAG, FULL, SPHERICAL, TIED, Mixture, Tally
from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.jit import kernel

# In imagined rows, by shape. The pool may stand almost alone; a component never rests on its own rows only.
_WEAKEST, _STRONGEST = (0.25, 1e-5, 0.25, 0.25), 1e6
_STEP = 2.0
# More than one row gains from having a component to itself.
_SHORTFALL = 25.0
_LOG_PI, _LOG_TAU = math.log(math.pi), math.log(2 * math.pi)


@kernel
def update(
    tally: Tally, mixture: Mixture, noise: Floats, shapes: Flags, choose: bool, learn: bool, shrink: bool
) -> float:
    """Set the means and covariances from the tally, whose squares become the scatter about the new means.

    `choose` picks the shape from those allowed, and `learn` the strengths too. Returns the log Occam
    factor, the evidence less the fit of the new covariances; it is 0 unless they `shrink`.
    """
    count, width = mixture.means.shape
    scatters, freedoms, pool = tally.squares, np.empty(count + 1), np.zeros((3, width, width))
    freedoms[count] = 0.0
    for j in range(count):
        mass = max(tally.masses[j], 1e-10)
        for a in range(width):
            mixture.means[j, a] += tally.sums[j, a] / mass
            scatters[j, a, a] += mass * noise[a]
            for b in range(a + 1):
                scatters[j, a, b] -= tally.sums[j, a] * tally.sums[j, b] / mass
                pool[0, a, b] += scatters[j, a, b]
        freedoms[j] = max(mass - 1.0, 1e-3) if shrink else mass
        freedoms[count] += freedoms[j]
    strengths, shape, evidence = mixture.strengths, 0, -np.inf
    while not shapes[shape]:
        shape += 1
    if shrink:
        if learn:
            _climb(TIED, scatters, freedoms, pool, strengths)
        for option in range(len(shapes)):
            if shapes[option] and (choose or option == mixture.shape[0]):
                if learn and option != TIED:
                    _climb(option, scatters, freedoms, pool, strengths)
                value = _evidence(option, scatters, freedoms, pool, strengths)
                if value > evidence:
                    shape, evidence = option, value
    mixture.shape[0] = shape
    _set_covariances(shape, scatters, freedoms, pool, strengths, shrink, mixture)
    if not shrink:
        return 0.0
    for j in range(count):
        evidence -= _fit(scatters[j], freedoms[j], mixture.whiteners[j], mixture.precisions[j])
    return evidence


@kernel
def _climb(shape: int, scatters: Floats, freedoms: Floats, pool: Floats, strengths: Floats) -> None:
    """Move the shape's strength by whole steps for as long as the evidence rises."""
    best = _evidence(shape, scatters, freedoms, pool, strengths)
    for step in (_STEP, 1 / _STEP):
        start = strengths[shape]
        while _WEAKEST[shape] <= strengths[shape] * step <= _STRONGEST:
            strengths[shape] *= step
            value = _evidence(shape, scatters, freedoms, pool, strengths)
            if not value > best + 0.01:
                strengths[shape] /= step
                break
            best = value
        if strengths[shape] != start:
            return


@kernel
def _evidence(shape: int, scatters: Floats, freedoms: Floats, pool: Floats, strengths: Floats) -> float:
    """The log marginal likelihood of the scatters. What is estimated freely pays BIC's price.

    pool[0] is their sum; pool[1] and pool[2] are room to work in.
    """
    count, width = len(scatters), pool.shape[1]
    total, strength = freedoms[count], strengths[shape]
    evidence = -0.5 * (1 if shape == SPHERICAL else width) * math.log(max(total, 1.0))
    if shape >= DIAG:
        run = max(width, 1) if shape == SPHERICAL else 1
        for a in range(0, width, run):
            target = _trace(pool[0], a, run) / (total * run)
            for j in range(count):
                after = math.log(_trace(scatters[j], a, run) + strength * target)
                evidence += _wishart(1, freedoms[j] * run, strength, math.log(target), after)
        return evidence
    diagonal = 0.0
    for a in range(width):
        diagonal += math.log(pool[0, a, a] / total)
    _pool(pool, total, strengths[TIED])
    pooled = _factor(pool[1], pool[2])
    evidence += _wishart(
        width, total, strengths[TIED], diagonal, pooled + width * math.log(total + strengths[TIED])
    )
    if shape == TIED:
        return evidence
    # The components replace the pool's fit with their own.
    evidence += 0.5 * total * (pooled + width * (_LOG_TAU + 1)) - 0.5 * _slack(pool, total, strengths[TIED])
    for j in range(count):
        for a in range(width):
            for b in range(a + 1):
                pool[2, a, b] = scatters[j, a, b] + strength * pool[1, a, b]
        evidence += _wishart(width, freedoms[j], strength, pooled, _factor(pool[2], pool[2]))
    return evidence


@kernel
def _slack(pool: Floats, total: float, strength: float) -> float:
    """total * d less the trace of the pool's scatter over its shrunk covariance, whose factor is pool[2]."""
    width = pool.shape[1]
    _invert(pool[2])
    slack = -strength * width
    for a in range(width):
        for b in range(a + 1):
            slack += strength * pool[2, a, b] ** 2 * pool[0, b, b] / total
    return slack


@kernel
def _wishart(width: int, freedom: float, strength: float, before: float, after: float) -> float:
    """One scatter's evidence, from the log determinants of the prior's mean and the posterior's scale."""
    degrees = strength + width + 1
    evidence = 0.5 * degrees * (before + width * math.log(strength)) - 0.5 * (degrees + freedom) * after
    for a in range(width):
        evidence += math.lgamma(0.5 * (degrees + freedom - a)) - math.lgamma(0.5 * (degrees - a))
    return evidence - 0.5 * freedom * width * _LOG_PI


@kernel
def _set_covariances(
    shape: int,
    scatters: Floats,
    freedoms: Floats,
    pool: Floats,
    strengths: Floats,
    shrink: bool,
    mixture: Mixture,
) -> None:
    """The posterior means, with their whiteners and precisions."""
    count, width = mixture.means.shape
    total, strength = float(freedoms[count]), strengths[shape] * shrink
    _pool(pool, total, strengths[TIED] if shrink else 0.0)
    for j in range(count):
        covariance, whitener, precision = mixture.covariances[j], mixture.whiteners[j], mixture.precisions[j]
        for a in range(width):
            for b in range(a + 1):
                if shape == TIED:
                    value = pool[1, a, b]
                elif shape == FULL or (shape == DIAG and a == b):
                    value = (scatters[j, a, b] + strength * pool[1, a, b]) / (freedoms[j] + strength)
                elif a == b:
                    value = _trace(scatters[j], 0, width) + strength * _trace(pool[1], 0, width) / width
                    value /= freedoms[j] * width + strength
                else:
                    value = 0.0
                covariance[a, b] = covariance[b, a] = value
        if shape == TIED and j > 0:
            for a in range(width):
                for b in range(width):
                    whitener[a, b], precision[a, b] = mixture.whiteners[0, a, b], mixture.precisions[0, a, b]
            continue
        _factor(covariance, whitener)
        _invert(whitener)
        for c in range(width):
            for a in range(c + 1):
                precision[c, a] = 0.0
            for a in range(c + 1):
                for b in range(a + 1 if whitener[c, a] else 0):
                    precision[a, b] += whitener[c, a] * whitener[c, b]
        for a in range(width):
            for b in range(a):
                precision[b, a] = precision[a, b]


@kernel
def _pool(pool: Floats, total: float, strength: float) -> None:
    """pool[1] = the pooled covariance, shrunk toward its diagonal."""
    for a in range(pool.shape[1]):
        for b in range(a + 1):
            pool[1, a, b] = pool[0, a, b] / (total if a == b else total + strength)


@kernel
def _fit(scatter: Floats, freedom: float, whitener: Floats, precision: Floats) -> float:
    """The Gaussian log-likelihood of rows with this scatter."""
    fit = 0.0
    for a in range(len(scatter)):
        fit += freedom * (math.log(whitener[a, a]) - 0.5 * _LOG_TAU) - 0.5 * scatter[a, a] * precision[a, a]
        for b in range(a):
            fit -= scatter[a, b] * precision[a, b]
    return fit


@kernel
def _trace(matrix: Floats, first: int, run: int) -> float:
    trace = 0.0
    for a in range(first, first + run):
        trace += matrix[a, a]
    return trace


@kernel
def _factor(matrix: Floats, lower: Floats) -> float:
    """Cholesky's factor of a lower triangle, which may be done in place. Returns the log determinant."""
    determinant = 0.0
    for a in range(len(matrix)):
        lead = 0  # Leading zeros stay zero, which makes a diagonal matrix cheap.
        while lead < a and matrix[a, lead] == 0:
            lower[a, lead], lead = 0.0, lead + 1
        for b in range(lead, a + 1):
            value = matrix[a, b]
            for c in range(b):
                value -= lower[a, c] * lower[b, c]
            if a == b:
                # Rounding can take a pivot to zero, or below.
                value = max(value, 1e-13 * matrix[a, a], 1e-100)
                determinant += math.log(value)
            lower[a, b] = math.sqrt(value) if a == b else value / lower[b, b]
    return determinant


@kernel
def _invert(lower: Floats) -> None:
    """Invert a lower triangle in place."""
    for a in range(len(lower)):
        scale = lower[a, a] = 1 / lower[a, a]
        for c in range(a):
            factor, lower[a, c] = -scale * lower[a, c], 0.0
            for b in range(c + 1 if factor else 0):
                lower[a, b] += factor * lower[c, b]


@kernel
def update_shares(tally: Tally, mixture: Mixture, overall: Floats, starts: Ints, strength: float) -> float:
    """Set each category's shares, drawn toward the `overall` ones. Its levels run from one start to the next.

    Returns the categories' cost in log-likelihood: BIC's price, but no more than they gain over `overall`,
    so that an idle category of many levels does not hold the number of components down.
    """
    count, cost = len(tally.masses), 0.0
    for category in range(len(starts) - 1):
        first, last, gain, everyone = starts[category], starts[category + 1], 0.0, 0.0
        for j in range(count):
            total = 0.0
            for level in range(first, last):
                total += tally.counts[j, level]
            everyone += total
            for level in range(first, last):
                share = (tally.counts[j, level] + strength * overall[level]) / (total + strength)
                mixture.log_shares[j, level] = math.log(share)
                gain += tally.counts[j, level] * math.log(share / overall[level])
        cost += min(gain, 0.5 * (count - 1) * (last - first - 1) * math.log(max(everyone, 1.0)))
    return cost


@kernel
def draw_means(mixture: Mixture, masses: Floats, normals: Floats, temperature: float) -> None:
    """Move each mean by a draw from N(0, temperature * covariance / mass), made from standard `normals`."""
    for j in range(len(masses)):
        scale = math.sqrt(temperature / max(masses[j], 1.0))
        for a in range(normals.shape[1]):
            for b in range(a):
                normals[j, a] -= mixture.whiteners[j, a, b] * normals[j, b]
            normals[j, a] /= mixture.whiteners[j, a, a]
            mixture.means[j, a] += scale * normals[j, a]


@kernel
def update_weights(masses: Floats, mixture: Mixture, free: bool, least: float) -> float:
    """Set the mixing weights, and return BIC's price for them and the means, in log-likelihood.

    Each row that a component lacks of the `least` is charged for too.
    """
    count, width = mixture.means.shape
    total, cost = 0.0, 0.0
    for j in range(count):
        total += masses[j]
    for j in range(count):
        mixture.log_weights[j] = math.log(max(masses[j], 1e-10) / total if free else 1 / count)
        cost += _SHORTFALL * max(least - masses[j], 0.0)
    return cost + 0.5 * (count * width + free * (count - 1)) * math.log(max(total, 1.0))
