"""A table's columns as features: scales, absurd values and redundancy."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import skew

from gemsift.features.fences import fences_of
from gemsift.features.scales import learn_scale
from gemsift.features.table import learn_table_space
from gemsift.reading.fields import AMOUNT, CATEGORY, COUNT, Field
from gemsift.reading.kinds import detect_column

ROWS = 600


def reasons(**cells):
    columns = [detect_column(pl.Series(name, values))[0] for name, values in cells.items()]
    space, found = learn_table_space(columns, np.arange(ROWS), 0)
    return {
        name: why for name, why in found.items() if name not in [field.name for field in space.fields]
    }, space


def test_a_skewed_amount_becomes_symmetric_and_can_be_restored():
    values = np.random.default_rng(0).lognormal(5, 1, 3000)
    scale = learn_scale(Field("x", AMOUNT), values)
    assert abs(skew(scale.features(values)[0])) < 0.3
    probes = np.array([-50.0, 0, 1, 1e6])
    np.testing.assert_allclose(scale.restore(scale.features(probes)[0]), probes, atol=1e-6)


@given(st.sampled_from([1e-4, 1, 1e6]), st.sampled_from([0, 1e6]), st.integers(0, 100))
def test_the_logarithm_does_not_depend_on_unit_or_origin(factor, shift, seed):
    values = np.random.default_rng(seed).lognormal(3, 1, 200)
    moved = (values + shift) * factor
    plain, other = (learn_scale(Field("x", AMOUNT), own).features(own)[0] for own in (values, moved))
    np.testing.assert_allclose(other, plain, atol=1e-6)


def test_a_mostly_zero_amount_is_whether_and_how_much():
    values = np.r_[np.zeros(300), np.random.default_rng(0).lognormal(3, 1, 100)]
    amounts, zeros = learn_scale(Field("x", AMOUNT), values).features(np.array([0, 20, np.nan]))
    assert np.isnan(amounts).tolist() == [True, False, True]
    np.testing.assert_array_equal(zeros, [1, 0, np.nan])


def test_few_counts_are_categories_and_rare_levels_are_one():
    scale = learn_scale(Field("children", COUNT), np.arange(90.0) % 3)
    np.testing.assert_array_equal(scale.features(np.array([0, 2, 7, np.nan]))[0], [0, 2, 2, np.nan])
    scale = learn_scale(Field("town", CATEGORY, tuple("abcd")), np.r_[np.arange(1000.0) % 2, 2, 3])
    assert scale.codes == (0, 1, 4, 4)


@pytest.mark.parametrize("rows", [30, 300, 30_000])
def test_fences_pass_ordinary_values_and_stop_absurd_ones(rows):
    values = np.random.default_rng(0).normal(50_000, 20_000, rows)
    low, high = fences_of(np.append(values, 666_666))
    assert low < values.min() < values.max() < high < 666_666


def test_copies_sums_and_products_are_left_out():
    generator = np.random.default_rng(0)
    a, b, c = generator.uniform(10, 50, (3, ROWS))
    found = reasons(
        total=(a + c).round(2),
        a=a,
        b=b,
        c=c,
        cents=(100 * b).round(),
        cube=c**3,
        bill=a * b * generator.normal(1, 0.005, ROWS),
    )[0]
    assert {name: why.split(" of ")[0] for name, why in found.items()} == {
        "cents": "repeats b",
        "cube": "repeats c",
        "total": "a sum",
        "bill": "a product or ratio",
    }


def test_merely_related_columns_stay():
    generator = np.random.default_rng(0)
    size, side = generator.normal(30, 7, ROWS), np.arange(ROWS) % 2
    cells = {f"x{at}": size * (1 + at / 7) + generator.normal(0, 0.8, ROWS) for at in range(4)}
    cells |= {f"q{at}": np.where(generator.random(ROWS) < 0.93, side, 1 - side) for at in range(3)}
    assert reasons(**cells, far=20 * side + generator.standard_normal(ROWS), side=side)[0] == {}


def test_categories_that_follow_from_other_columns_are_left_out():
    generator = np.random.default_rng(0)
    age, city = generator.integers(18, 80, ROWS), generator.integers(6, size=ROWS)
    found = reasons(
        country=np.array(list("XXYYZZ"))[city],
        city=np.array(list("abcdef"))[city],
        fare=np.array([2.5, 3.1, 4.7, 1.9, 8.2, 6.6])[city],
        age=age,
        band=np.array(["young", "middle", "old"])[np.digitize(age, [30, 60])],
    )[0]
    assert found == {"country": "follows from city", "fare": "follows from city", "band": "bands of age"}


def test_a_level_that_several_columns_share_counts_once():
    generator = np.random.default_rng(0)
    line = generator.choice(["DSL", "fibre", "no line"], ROWS)
    extras = {
        name: np.where(line == "no line", "no line", generator.choice(["on", "off"], ROWS)) for name in "ab"
    }
    space = reasons(line=line, **extras)[1]
    assert [scale.codes.count(None) for scale in space.scales] == [0, 1, 1]


@pytest.mark.parametrize(("width", "banded"), [(8, False), (12, True)])
def test_many_spikes_become_bands_and_leave_no_gaps(width, banded):
    generator = np.random.default_rng(0)
    cells = (generator.random((width, ROWS)) < 0.4) * generator.lognormal(3, 1, (width, ROWS))
    columns = [detect_column(pl.Series(f"x{at}", own))[0] for at, own in enumerate(cells)]
    space = learn_table_space(columns, np.arange(ROWS), 0)[0]
    assert space.categorical.all() == banded
    if banded:
        thirds = np.quantile(cells[0][cells[0] > 0], [1 / 3, 2 / 3], method="lower")
        expected = (cells[0][:, None] > [0, *thirds]).sum(axis=1)
        np.testing.assert_array_equal(space.matrix(columns)[:, 0], expected)
        assert np.isnan(space.scales[0].features(np.array([np.nan]))[0]).all()
