import json
import subprocess
import sys
from dataclasses import asdict, astuple, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gemsift.describe.segments import describe_segments
from gemsift.reading.fields import AMOUNT, DATE


def leaves(value):
    if isinstance(value, dict | tuple):
        return [
            leaf for own in (value.values() if isinstance(value, dict) else value) for leaf in leaves(own)
        ]
    return [value]


@pytest.fixture(scope="session")
def messy(findings, column):
    """Every kind of column, with gaps, and rows that have no group."""

    def build(seed, rows, count):
        random = np.random.default_rng(seed)
        labels = np.r_[np.arange(count), random.integers(-1, count, rows)]

        def gappy(values):
            gaps = random.random(len(labels)) < random.choice([0, 0.3, 1], count)[labels]
            return np.where(gaps, None, values).tolist()

        noisy = labels + random.normal(size=(4, len(labels)))
        used = (
            column("spend", gappy(np.exp(noisy[0]) * (noisy[0] > 0)), AMOUNT, prefix="$"),
            column("joined", gappy(19_000 + (noisy[1] * 50).round()), DATE),
            column("plan", gappy(noisy[2].astype(int).astype(str))),
            column("active", gappy(noisy[3] > 1)),
        )
        outcome = replace(used[seed % 4], field=replace(used[seed % 4].field, name="result"))
        return findings(labels, *used, described=(column("age", gappy(noisy[0])),), outcome=outcome)

    return build


@given(st.integers(0, 9_999), st.integers(0, 80), st.sampled_from([1, 2, 3, 6, 22]))
def test_segments_are_plain_json_with_distinct_names(messy, seed, rows, count):
    found = messy(seed, rows, count)
    portrait = describe_segments(found)
    assert len({group.name.casefold() for group in portrait.groups if group.name.strip()}) == count
    for label, group in enumerate(portrait.groups):
        assert {type(leaf) for leaf in leaves(asdict(group))} <= {str, int, float, bool, type(None)}
        json.dumps(asdict(group), allow_nan=False)
        assert group.size == (found.labels == label).sum()
        chosen = [row for row in (*group.examples, group.borderline) if row]
        assert len(set(chosen)) == len(chosen) == min(group.size, 4 if count > 1 else 3)
        assert {found.labels[row - 1] for row in chosen} == {label}
    sizes = [family.size for family in portrait.families]
    assert sizes == sorted(sizes, reverse=True)
    for family in portrait.families:
        members = [group for group in portrait.groups if group.family == family.family]
        assert (family.groups, family.size) == (tuple(g.group for g in members), sum(g.size for g in members))


@given(st.integers(0, 9_999), st.sampled_from([2, 5, 22]))
def test_the_order_of_the_rows_changes_only_row_numbers(messy, seed, count):
    found = messy(seed, 60, count)
    order = np.random.default_rng(seed).permutation(len(found.labels))

    def moved(*columns):
        return tuple(replace(own, values=own.values[order]) for own in columns)

    shuffled = replace(
        found,
        used=moved(*found.used),
        described=moved(*found.described),
        outcome=moved(found.outcome)[0],
        labels=found.labels[order],
        sample=np.argsort(order)[found.sample],
    )
    before, after = describe_segments(found), describe_segments(shuffled)
    assert before.families == after.families
    for old, new in zip(before.groups, after.groups, strict=True):
        rows = tuple(order[row - 1] + 1 for row in new.examples)
        assert old == replace(new, examples=rows, borderline=new.borderline and order[new.borderline - 1] + 1)


@given(st.integers(0, 9_999))
def test_a_profile_matches_numpy_and_scipy(findings, column, seed):
    random = np.random.default_rng(seed)
    labels = random.integers(-1, 2, 90)
    values = np.where(random.random(90) < 0.1, np.nan, random.poisson(4 + labels))
    (profile,) = describe_segments(findings(labels, column("x", values))).groups[0].profile
    own, rest = (values[(labels == label) & ~np.isnan(values)] for label in (0, 1))
    assert astuple(profile.quartiles) == pytest.approx(np.percentile(own, [25, 50, 75]))
    assert astuple(profile.overall) == pytest.approx(np.percentile(np.r_[own, rest], [25, 50, 75]))
    assert profile.missing == pytest.approx(np.isnan(values[labels == 0]).mean(), abs=1e-4)
    delta = 2 * stats.mannwhitneyu(own, rest).statistic / (len(own) * len(rest)) - 1
    assert profile.contrast == pytest.approx(delta, abs=1e-4)


def test_levels_and_dates_are_readable(findings, column):
    used = column("plan", ["a", "a", "b", None, "b", "b"]), column("joined", [365] * 3 + [None] * 3, DATE)
    first, second = describe_segments(findings([0, 0, 0, 0, 1, 1], *used)).groups
    plan, joined = sorted(first.profile, key=lambda profile: profile.kind)
    assert [astuple(level) for level in plan.levels] == [("b", 0.3333, 0.6), ("a", 0.6667, 0.4)]
    assert (plan.missing, joined.quartiles.median) == (0.25, "1971-01-01")
    assert [(own.missing, own.quartiles) for own in second.profile if own.kind == DATE] == [(1, None)]


def test_central_members_are_near_the_centre_and_complete(findings, column):
    own = np.array([0.7, 0.8, 0.9, 0.75, 0.999, 0.55, 0.1, 0.2])
    found = findings(
        [0] * 6 + [1] * 2,
        column("x", [None, 1, 2, 3, 4, 5, 6, 7]),
        sample=np.arange(8),
        distances=np.array([0, 3, 1, 2, 9, 8, 1, 0.0]),
        log_memberships=np.log([own, 1 - own]).T,
    )
    first, second = describe_segments(found).groups
    assert first.examples == (3, 4, 2)
    assert (first.borderline, first.borderline_group, first.borderline_membership) == (6, 2, 0.45)
    assert (second.examples, second.borderline) == ((8, 7), None)


def test_describing_and_reporting_load_no_slow_library():
    code = "import sys, gemsift.describe.segments, gemsift.report; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"sklearn", "pandas", "scipy.stats"} & set(loaded.split())
