"""Findings built by hand, as a fit of a table would give them."""

from dataclasses import replace

import numpy as np
import pytest

from gemsift.reading.fields import CATEGORY, NUMBER, YES_NO, Column, Field
from gemsift.results.findings import Findings, SearchRecord, Trial


def build_column(name, values, kind=NUMBER, **unit):
    """Strings make a category and booleans a yes/no. None is missing."""
    values, levels = list(values), ()
    known = [value for value in values if value is not None]
    if known and isinstance(known[0], str):
        kind, levels = CATEGORY, tuple(sorted(set(known), key=lambda level: (-known.count(level), level)))
        values = [None if value is None else levels.index(value) for value in values]
    elif known and isinstance(known[0], bool | np.bool_):
        kind, levels = YES_NO, ("No", "Yes")
    return Column(Field(name, kind, levels, **unit), np.array(values, float), np.zeros(len(values), bool))


def build_findings(labels, *used, **changes):
    """Each row is most likely in its own group, and the sample is in a seeded order."""
    labels, random = np.array(labels), np.random.default_rng(0)
    count, sample = labels.max() + 1, random.permutation(np.flatnonzero(labels >= 0))
    logs = -random.uniform(0.5, 12, (len(sample), count))
    logs[np.arange(len(sample)), labels[sample]] = 0
    logs -= np.log(np.exp(logs).sum(axis=1, keepdims=True))
    paths = {
        column.field.name: np.nan_to_num(column.values[random.choice(sample, (4, count))])
        for column in used
        if not column.field.levels
    }
    trials = tuple(Trial(k, 900 + abs(k - count), 0.9 if k == count else None) for k in range(1, count + 3))
    chains = np.array([0, 0.5, 1]), -random.uniform(90, 99, (20, 3)), np.array([0.4, 0.25])
    findings = Findings(
        used=used,
        described=(),
        outcome=None,
        labels=labels,
        sample=sample,
        log_memberships=logs,
        distances=random.uniform(0, 9, len(sample)),
        stability=random.uniform(0.3, 1, count),
        known_names=(None,) * count,
        text_names=(),
        text_terms=(),
        families=np.arange(count) * 12 // count if count > 20 else None,
        search=SearchRecord(trials, int(count), np.arange(count), "full", paths, *chains),
    )
    return replace(findings, **changes)


def build_blobs(count, each=30, columns=2):
    """Round groups on a square grid in the first two columns, and noise in any others."""
    labels, side = np.repeat(np.arange(count), each), int(np.ceil(np.sqrt(count)))
    values = np.random.default_rng(1).normal(0, 600, (max(columns, 2), len(labels)))
    values[:2] += 5_000 * np.array([labels % side, labels // side])
    names = ["x", "y", *(f"noise {at}" for at in range(columns))]
    return build_findings(labels, *map(build_column, names, values[:columns], strict=False))


@pytest.fixture(scope="session")
def column():
    return build_column


@pytest.fixture(scope="session")
def findings():
    return build_findings


@pytest.fixture(scope="session")
def blobs():
    return build_blobs
