"""From scores to probabilities that come true as often as they say, learned on rows left out of the fit."""

from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Floats, Ints
from gemsift.compute.jit import kernel

# Pulls each weight toward its start as hard as about one row would, which matters only in tiny samples.
_PULL = 0.1
# A few weights are well known from this many scores, provided that they are those of enough rows.
_ENOUGH_SCORES, _ENOUGH_ROWS = 200_000, 2000
# Keeps the order of a model's scores even where a small sample finds them useless.
_LEAST_WEIGHT = 0.01
_MOST_STEPS, _SETTLED = 30, 0.02
_SURE = 1e-6


@dataclass(frozen=True)
class Calibration:
    """Platt's (1999) correction of the leading class's log odds."""

    slope: float = 1.0
    shift: float = 0.0

    def probabilities(self, scores: Floats) -> Floats:
        """(rows, classes) from log probabilities up to a constant. The leading class stays the leader."""
        leaders, odds, others = _leaders(scores)
        runner_up = others.max(axis=1)
        leading = np.exp(-np.logaddexp(0, -(self.slope * odds + self.shift)))
        leading = np.maximum(leading, runner_up / (1 + runner_up) + _SURE)
        others *= (1 - leading)[:, None]
        others[np.arange(len(scores)), leaders] = leading
        return others


def learn_calibration(scores: Floats, labels: Ints) -> Calibration:
    leaders, odds, _ = _leaders(scores)
    features = np.zeros((len(odds), 2, 2), np.float32)
    features[:, 0, 1], features[:, 1, 1] = odds, 1
    right = (leaders == labels).astype(np.int64)
    slope, shift = _softmax_fit(
        features, right, np.array([1.0, 0.0]), np.array([_LEAST_WEIGHT, -np.inf]), 2.0
    )
    return Calibration(float(slope), float(shift))


def blend_weights(scores: list[Floats], log_priors: Floats, labels: Ints) -> Floats:
    """The weights of each (rows, classes) matrix of scores, then of the prior, that best foretell the labels.

    For one model that is temperature scaling (Guo et al., 2017); for several, stacking (Wolpert, 1992).
    """
    step = -(-len(labels) // max(_ENOUGH_SCORES // len(log_priors), _ENOUGH_ROWS))
    parts = [own[::step] - own[::step].mean(axis=1, keepdims=True) for own in scores]
    spreads = np.array([*(_usual_lead(part) for part in parts), 1.0], np.float32)
    features = np.stack([*parts, np.broadcast_to(log_priors, parts[0].shape)], axis=1, dtype=np.float32)
    start = np.append(np.full(len(parts), 2.0 / len(parts)), 0.5)
    least = np.append(np.full(len(parts), _LEAST_WEIGHT if len(parts) == 1 else 0.0), -np.inf)
    weights = _softmax_fit(features / spreads[:, None], labels[::step], start, least, _PULL)
    if not weights[:-1].any():
        weights[:-1] = _LEAST_WEIGHT
    return weights / spreads


def log_loss(scores: Floats, labels: Ints) -> float:
    """The mean of -ln P(label), with the softmax of the scores as P."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    return float((np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(labels)), labels]).mean())


def _usual_lead(scores: Floats) -> float:
    """The median gap between the best two classes: a unit that no far-off class or row can inflate."""
    leads = np.diff(np.partition(scores, -2, axis=1)[:, -2:])
    return float(np.median(leads) or leads.mean()) or 1.0


def _leaders(scores: Floats) -> tuple[Ints, Floats, Floats]:
    """Each row's best class, its log odds, and how the other classes share what is left."""
    rows, leaders, others = np.arange(len(scores)), scores.argmax(axis=1), scores.astype(np.float64)
    best = others[rows, leaders]
    others[rows, leaders] = -np.inf
    second = others.max(axis=1)
    others = np.exp(others - second[:, None])
    totals = others.sum(axis=1)
    return leaders, (best - second - np.log(totals)).clip(max=-np.log(_SURE)), others / totals[:, None]


def _softmax_fit(features: Floats, labels: Ints, start: Floats, least: Floats, pull: float) -> Floats:
    """Newton's method on (rows, weights, classes) features, with each weight at `least` or above."""
    labels = labels.astype(np.int64)

    def measure(weights: Floats) -> tuple[float, Floats, Floats]:
        gradient, curvature = pull * (weights - start), pull * np.eye(len(weights))
        loss = _add_derivatives(features, labels, weights.astype(np.float32), gradient, curvature)
        return loss + pull * float(((weights - start) ** 2).sum()) / 2, gradient, curvature

    weights, reach = start, 1.0
    loss, gradient, curvature = measure(weights)
    for _ in range(_MOST_STEPS):
        free, step = (weights > least) | (gradient < 0), np.zeros(len(weights))
        step[free] = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        if reach * step @ gradient < _SETTLED:
            break
        trial = np.maximum(weights - reach * step, least)
        if (measured := measure(trial))[0] < loss:
            weights, (loss, gradient, curvature), reach = trial, measured, 1.0
        else:
            reach /= 3
    return weights.copy()


@kernel
def _add_derivatives(
    features: Floats, labels: Ints, weights: Floats, gradient: Floats, curvature: Floats
) -> float:
    """Return the summed softmax loss of `weights · features`, and add its gradient and Hessian."""
    count, classes = features.shape[1:]
    chances, means = np.zeros(classes, np.float32), np.zeros(count)
    loss = 0.0
    for row in range(len(labels)):
        own = features[row]
        for label in range(classes):
            chances[label] = 0
        for one in range(count):
            for label in range(classes):
                chances[label] += weights[one] * own[one, label]
        best, total = chances[0], 0.0
        for label in range(classes):
            best = max(best, chances[label])
        loss += best - chances[labels[row]]
        for label in range(classes):
            chances[label] = np.exp(max(chances[label] - best, np.float32(-40)))
            total += chances[label]
        loss += np.log(total)
        for one in range(count):
            mean = 0.0
            for label in range(classes):
                mean += np.float64(chances[label]) * own[one, label]
            means[one] = mean / total
            gradient[one] += means[one] - own[one, labels[row]]
            for other in range(one + 1):
                product, left, right = np.float32(0), np.float32(means[one]), np.float32(means[other])
                for label in range(classes):
                    product += chances[label] * (own[one, label] - left) * (own[other, label] - right)
                curvature[one, other] += product / total
                curvature[other, one] = curvature[one, other]
    return loss
