"""Groups described by the other columns and over time, on generated data."""

import json
import subprocess
import sys
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.sparse import csr_matrix

from gemsift.describe.contrasts import describe_contrasts
from gemsift.reading.fields import AMOUNT, CATEGORY, DATE, NUMBER, TEXT, YES_NO, Column, Field

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

NEW_YEAR = 20_454  # 2026-01-01
PRODUCTS = [f"{colour} {model}" for model in ("Dot", "Plus", "Spot", "Show") for colour in ("Black", "White")]


def read(name, values, kind=None):
    values, levels = np.asarray(values), ()
    if values.dtype.kind == "U":
        names, values = np.unique(values, return_inverse=True)
        kind, levels = CATEGORY, tuple(names.tolist())
    elif values.dtype == bool:
        kind, levels = YES_NO, ("no", "yes")
    kind = kind or (DATE if name.endswith("date") else NUMBER)
    return Column(Field(name, kind, levels), values.astype(float), np.zeros(len(values), bool))


def describe(labels, *columns, copies=None, among=None, **values):
    labels = np.asarray(labels)
    members = labels if labels.ndim == 2 else labels[:, None] == np.arange(labels.max(initial=0) + 1)
    names = [f"g{at + 1}" for at in range(members.shape[1])]
    columns = [*columns, *(read(name, own) for name, own in values.items())]
    return describe_contrasts(csr_matrix(members), names, columns, copies, among=among, unit_noun="review")


def stars(random, means):
    return np.clip(np.rint(random.normal(means, 1)), 1, 5)


def noise(random, rows):
    return {
        "product": random.choice(PRODUCTS, rows, p=np.arange(8, 0, -1) / 36),
        "rating": random.choice([1, 2, 3, 4, 5], rows, p=[0.05, 0.03, 0.05, 0.15, 0.72]),
        "spend": random.lognormal(0, 2, rows) * (random.random(rows) < 0.3),
        "refund": random.random(rows) < 0.08,
        "date": NEW_YEAR + random.integers(0, 180, rows),
    }


def uneven(random, rows, groups):
    sizes = 1 / np.arange(1, groups + 1)
    return random.choice(groups, rows, p=sizes / sizes.sum())


def has_limit(found, words):
    return any(words in limit for limit in found.limits)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_columns_that_say_nothing_seldom_give_a_finding(random):
    runs = [describe(uneven(random, 500, 15), **noise(random, 500)) for _ in range(100)]
    assert sum(bool(found.findings or found.trends) for found in runs) <= 3
    assert has_limit(runs[0], "stands out from chance")
    assert [line.tested for line in runs[0].headlines] == [False] * 3


def test_a_doubled_rate_is_the_only_finding(random):
    labels, columns = uneven(random, 3000, 10), noise(random, 3000)
    churned = random.random(3000) < np.where(labels == 2, 0.4, 0.2)
    found = describe(labels, **columns, churned=churned)
    (finding,) = found.findings
    own, rest = churned[labels == 2], churned[labels != 2]
    assert finding.sentence == (
        f"In “g3”, churned is “yes” for {own.mean():.0%} of reviews ({own.sum()} of {len(own)}), "
        f"against {rest.mean():.0%} of the others ({rest.sum()} of {len(rest):,})."
    )
    assert finding.ratio == pytest.approx(own.mean() / rest.mean())
    assert [cell.stands for cell in found.breakdowns[-1].lines[2].cells] == [-1, 1]
    assert (found.headlines[0].sentence, found.headlines[0].tested) == (finding.sentence, True)


def test_a_small_theme_points_to_the_word_that_its_products_share(random):
    products = np.repeat(PRODUCTS, [120, 100, 30, 20, 35, 25, 40, 30])
    members = random.random((400, 20)) < 0.07
    members[:, 4] = np.isin(np.arange(400), [0, 220, 221, 222, 223, 250, 251, 252, 253])
    members[~members.any(axis=1), 0] = True
    finding = describe(members, product=products).findings[0]
    assert finding.sentence == (
        "“g5” is 16% of reviews with “Plus” in their product (8 of 50), "
        "against 0.3% of the others (1 of 350)."
    )
    assert finding.values == ("Black Plus", "White Plus")


def test_an_effect_of_one_level_is_not_spread_to_its_namesakes(random):
    products = random.choice(PRODUCTS, 2000)
    labels = np.where((products == "White Spot") & (random.random(2000) < 0.4), 3, uneven(random, 2000, 8))
    assert [(own.group, own.level) for own in describe(labels, product=products).findings] == [
        (4, "White Spot")
    ]


def test_tables_hold_the_counts_and_scipys_intervals(random):
    members, columns = random.random((600, 3)) < 0.4, noise(random, 600)
    rating = np.where(random.random(600) < 0.1, np.nan, columns["rating"])
    found = describe(members, rating=rating)
    (table,), known = found.breakdowns, members.any(axis=1) & ~np.isnan(rating)
    assert (found.rows, table.rows) == (members.any(axis=1).sum(), known.sum())
    assert [level.name for level in table.levels] == list("12345")
    assert [share.count for share in found.shares] == members.sum(axis=0).tolist()
    for line, own in zip(table.lines, (members & known[:, None]).T, strict=True):
        mean = stats.ttest_1samp(rating[own], 0).confidence_interval()
        assert (line.mean.value, line.mean.low, line.mean.high) == pytest.approx((rating[own].mean(), *mean))
        for value, cell in enumerate(line.cells, 1):
            level = known & (rating == value)
            share, rate = (stats.binomtest((own & level).sum(), rows.sum()) for rows in (level, own))
            assert (cell.count, cell.share, cell.rate) == (share.k, share.statistic, rate.statistic)
            assert (cell.share_low, cell.share_high) == pytest.approx(share.proportion_ci(method="wilson"))
            assert (cell.rate_low, cell.rate_high) == pytest.approx(rate.proportion_ci(method="wilson"))
    assert has_limit(found, "more than 100%")
    assert has_limit(found, f"leave out {600 - found.rows} reviews")


def test_rare_levels_are_gathered_but_one_with_a_finding_is_shown(random):
    towns = np.r_[[f"town{at}" for at in uneven(random, 5000, 1500)], ["Hamlet"] * 12]
    found = describe(np.r_[random.integers(0, 20, 5000), [7] * 12], town=towns)
    (table,) = found.breakdowns
    assert [level.name for level in table.levels[-2:]] == ["Hamlet", f"{len(set(towns)) - 12:,} others"]
    assert sum(level.overall.count for level in table.levels) == 5012
    assert all(sum(cell.count for cell in line.cells) == line.rows for line in table.lines)
    assert [line.cells[-2].thin for line in table.lines] == [group != 7 for group in range(20)]
    assert not table.lines[0].cells[0].thin
    assert has_limit(found, "values of town")


def test_restated_columns_and_mirrors_give_one_finding(random):
    labels = random.integers(0, 2, 1000)
    rating = stars(random, 3 + labels)
    mood = np.where(rating > 3, "glad", "cross")
    found = describe(labels, rating=rating, score=20 * rating, happy=rating > 2, mood=mood)
    assert [(own.kind, own.column) for own in found.findings] == [("mean", "rating")]
    assert found.survivors > 10


def test_a_rating_speaks_for_the_flag_that_comes_from_it(random):
    labels = random.integers(0, 2, 2000)
    rating = np.where(random.random(2000) < 0.3 * labels, 1, random.integers(3, 6, 2000))
    assert [own.column for own in describe(labels, liked=rating > 2, rating=rating).findings] == ["rating"]


def test_a_column_of_true_labels_gives_a_few_findings(random):
    labels = random.integers(0, 60, 6000)
    truth = np.where(random.random(6000) < 0.8, labels, random.integers(0, 60, 6000))
    found = describe(labels, label=[f"kind{at % 7} class{at}" for at in truth], **noise(random, 6000))
    assert len(found.findings) == 4
    assert all(own.level.endswith(f"class{own.group - 1}") for own in found.findings)
    assert has_limit(found, "largely follow label")


def test_a_trifle_among_many_records_is_no_finding(random):
    labels = random.integers(0, 2, 100_000)
    found = describe(labels, paid=random.random(100_000) < 0.5 + 0.03 * labels)
    assert found.survivors
    assert not found.findings


def test_medians_speak_when_one_value_turns_the_means(random):
    labels = np.repeat([0, 1, 2], 100)
    spend = random.uniform(10, 20, 300) + 8 * (labels == 0)
    spend[-1] = 1e6
    column = read("spend", spend, AMOUNT)
    finding = describe(labels, replace(column, field=replace(column.field, prefix="$"))).findings[0]
    assert (finding.kind, finding.figure.value) == ("median", pytest.approx(np.median(spend[:100])))
    assert finding.sentence.startswith("“g1” has a median spend of $2")


@pytest.mark.parametrize("times", [2, 3, 10])
def test_a_file_that_repeats_itself_has_no_more_evidence(random, times):
    labels, columns = uneven(random, 400, 10), noise(random, 400)
    repeated = {name: np.tile(own, times) for name, own in columns.items()}
    once = describe(labels, **columns)
    found = describe(np.tile(labels, times), copies=np.tile(np.arange(400), times), **repeated)
    assert not found.findings
    assert (found.rows, found.repeats) == (400 * times, 400 * (times - 1))
    assert found.shares[0].count == times * once.shares[0].count
    assert found.shares[0].low == pytest.approx(once.shares[0].low)
    alone = describe(np.tile(labels, times), copies=np.tile(np.arange(400), times), refund=repeated["refund"])
    assert not alone.findings


@pytest.mark.parametrize("listed", [["Black Plus"], ["Black Plus", "White Plus"]])
def test_one_review_posted_many_times_makes_no_finding(random, listed):
    labels, columns, copies = uneven(random, 500, 10), noise(random, 500), np.arange(500).clip(39)
    labels[:40], columns["product"][:40] = 6, np.resize(listed, 40)
    columns["date"][:40], columns["rating"][:40] = NEW_YEAR, 1
    assert describe(labels, **columns).findings
    assert not describe(labels, copies=copies, **columns).findings


def test_the_same_few_words_from_strangers_all_count(random):
    columns, answers = noise(random, 1500), random.integers(0, 6, 1500)
    plan = np.where(random.random(1500) < np.where(answers == 2, 0.7, 0.35), "Free", "Paid")
    found = describe(answers, copies=answers, plan=plan, **columns)
    assert [(own.group, own.level) for own in found.findings] == [(3, "Free")]
    assert found.repeats == 0


def drifting(random, rows=1200):
    """Time from 0 to 1, its dates, and a plan that takes over."""
    time = random.random(rows)
    return (
        time,
        NEW_YEAR + np.floor(180 * time),
        np.where(random.random(rows) < 0.1 + 0.8 * time, "Plus", "Free"),
    )


def test_trends_in_a_share_and_a_rating_are_found(random):
    time, dates, _ = drifting(random)
    labels = np.where(random.random(1200) < 0.25 * time, 8, random.integers(0, 8, 1200))
    rating = stars(random, 3.8 - 0.9 * time)
    found = describe(labels, date=dates, rating=rating, due_date=dates + 3, happy=rating > 3)
    assert {(own.kind, own.group, own.measure) for own in found.trends} == {
        ("trend", 9, None),
        ("trend", None, "rating"),
    }
    timeline = found.timelines[0]
    assert [own.verdict for own in timeline.series] == ["none"] * 8 + ["rising", "falling", "falling"]
    assert (timeline.unit, timeline.periods[1].start, timeline.periods[0].partial) == (
        "week",
        "2026-01-05",
        True,
    )
    week = (dates >= NEW_YEAR + 4) & (dates < NEW_YEAR + 11)
    assert timeline.series[8].points[1].count == (labels[week] == 8).sum()
    assert timeline.series[9].points[1].value == pytest.approx(rating[week].mean())
    assert sum(period.rows for period in timeline.periods) == 1200


def test_a_change_of_mix_is_no_trend(random):
    for _ in range(10):
        _, dates, plan = drifting(random)
        labels = np.where((plan == "Plus") & (random.random(1200) < 0.4), 8, random.integers(0, 8, 1200))
        found = describe(labels, date=dates, plan=plan, rating=stars(random, 2.5 + 1.5 * (plan == "Plus")))
        assert [(own.kind, own.within) for own in found.trends] == [("mix", ("plan",))] * 2
    assert found.trends[0].sentence.startswith("The mix of plan changed over time")


def test_a_trend_against_the_mix_is_found(random):
    time, dates, plan = drifting(random)
    rating = stars(random, 2.7 + 1.5 * (plan == "Plus") - 0.8 * time)
    columns = noise(random, 1200) | {"date": dates, "plan": plan, "rating": rating}
    (trend,) = describe(uneven(random, 1200, 8), **columns).trends
    assert trend.figure.value > trend.against.value
    assert (trend.kind, trend.difference) == ("trend", pytest.approx(-0.37, abs=0.12))
    assert trend.sentence.startswith("Within each plan")


def test_a_product_that_replaces_another_is_mix_but_the_months_name_is_not(random):
    time, dates, _ = drifting(random)
    labels, rating = random.integers(0, 4, 1200), stars(random, 2.5 + 1.5 * time)
    months = dates.astype("datetime64[D]").astype("datetime64[M]").astype(str)
    assert [own.kind for own in describe(labels, date=dates, rating=rating, month=months).trends] == ["trend"]
    model = np.where(time < 0.4, "old", "new")
    found = describe(labels, date=dates, rating=stars(random, 3 + (model == "new")), model=model)
    assert [own.kind for own in found.trends] == ["mix"]


def test_days_that_differ_at_random_make_no_trend(random):
    claims = 0
    for _ in range(40):
        days = random.integers(0, 30, 3000)
        rating = stars(random, 3 + random.normal(0, 0.6, 30)[days])
        found = describe(random.integers(0, 3, 3000), date=NEW_YEAR + 3 * days, rating=rating)
        claims += bool(found.trends)
    assert claims <= 1
    point = found.timelines[0].series[-1].points[3]
    assert point.high - point.low > 2 * 4 * rating.std() / np.sqrt(point.rows)


def test_one_bad_day_is_no_trend(random):
    days = np.r_[random.integers(0, 100, 900), [99] * 200]
    labels = np.r_[random.integers(0, 5, 900), [2] * 200]
    assert not describe(labels, date=NEW_YEAR + days, rating=stars(random, np.where(days == 99, 1, 4))).trends


@pytest.mark.parametrize(
    ("days", "reason"),
    [
        (np.arange(500).clip(0, 290), "one day, 2026-10-18, holds 42% of the reviews (210 of 500)"),
        (np.arange(500) // 100 * 30, "the reviews fall on only 5 days"),
        (np.arange(500) / 1000, "the reviews fall on only 1 day"),
        (np.arange(500) // 50, "the reviews span only 10 days"),
        (np.where(np.arange(500) < 30, np.arange(500), np.nan), "it dates only 30 reviews, repeats apart"),
    ],
)
def test_dates_that_cannot_bear_a_trend_say_so(random, days, reason):
    found = describe(
        random.integers(0, 4, 500), date=NEW_YEAR + days, rating=stars(random, np.linspace(1, 5, 500))
    )
    assert f"No trend can be read from date: {reason}." in found.limits
    assert not found.trends
    assert not found.timelines[0].series


def test_a_stray_date_does_not_stretch_the_calendar(random):
    dates = np.r_[0, NEW_YEAR + random.integers(0, 365, 599)]
    found = describe(random.integers(0, 4, 600), date=dates)
    assert [period.label for period in found.timelines[0].periods] == [f"2026-{n:02}" for n in range(1, 13)]
    assert has_limit(found, "leave out 1 review whose date")


def test_the_order_of_the_rows_and_the_numbers_of_copies_change_nothing(random):
    time, dates, plan = drifting(random)
    members, copies = random.random((1200, 5)) < 0.1 + 0.3 * time[:, None], uneven(random, 1200, 3000)
    columns = noise(random, 1200) | {"date": dates, "plan": plan, "rating": stars(random, 3 + members[:, 1])}
    order = random.permutation(1200)
    found = describe(members, copies=copies, **columns)
    assert found.findings
    assert found == describe(
        members[order], copies=-copies[order], **{name: own[order] for name, own in columns.items()}
    )


def test_without_columns_the_headlines_only_describe():
    unused = [read("body", [np.nan] * 10, TEXT), read("plan", ["Free"] * 10)]
    found = describe([0] * 3 + [1] * 5 + [2, -1], *unused, copies=np.arange(10), among="rating <= 3")
    assert [(line.sentence.removeprefix("Where rating <= 3: "), line.tested) for line in found.headlines] == [
        ("The largest group is “g2”, with 56% of the reviews (5 of 9).", False),
        ("Next come “g1” with 33% (3 of 9) and “g3” with 11% (1 of 9).", False),
        ("In all, 90% (9 of 10) of the reviews fall into 3 groups.", False),
    ]
    for words in ("where rating <= 3", "no dates", "No other column", "those who wrote"):
        assert has_limit(found, words)


@settings(max_examples=120, derandomize=True, deadline=None)
@given(st.sampled_from([0, 1, 2, 5, 60, 300]), st.integers(1, 4), st.integers(0, 10_000))
def test_any_input_gives_valid_json(rows, groups, seed):
    random = np.random.default_rng(seed)
    members = random.random((rows, groups)) < random.choice([0, 0.05, 0.5, 1], groups)
    columns = noise(random, rows) | {"huge": random.normal(size=rows) * 1e300, "tiny": members[:, 0] * 1e-300}
    columns |= {"apart": members[:, 0] + columns["date"] / 100, "late": columns["date"] > NEW_YEAR + 90}
    holed = [read(name, own) for name, own in columns.items()]
    for column in holed:
        column.values[random.random(rows) < random.choice([0, 0, 0.5, 0.97, 1])] = np.nan
    found = describe(members, *holed, copies=random.integers(0, random.choice([1, 9, 9999]), rows))
    json.dumps(asdict(found), allow_nan=False)
    assert 3 <= len(found.headlines) <= 5 or not members.any()


def test_nothing_slow_is_imported_without_columns():
    code = (
        "import sys; from scipy.sparse import eye; from gemsift.describe.contrasts import describe_contrasts;"
        "describe_contrasts(eye(2, format='csr'), 'ab', [], None);"
        "print([name for name in ('scipy.stats', 'scipy.special', 'sklearn') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
