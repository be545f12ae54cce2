import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gemsift.describe.headings import headings, split_header
from gemsift.describe.segments import describe_segments
from gemsift.reading.fields import AMOUNT, CATEGORY, COUNT, DATE, NUMBER, YES_NO, Field

HALVES, THIRDS = np.repeat([0, 1], 60), np.repeat([0, 1, 2], 40)


def names(findings):
    return [group.name for group in describe_segments(findings).groups]


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("MonthlyCharges", "monthly charges"),
        ("StreamingTV", "streaming TV"),
        ("HTTPErrors", "HTTP errors"),
        ("net_promoter_score", "net promoter score"),
        ("Petal.Width", "petal width"),
        ("CREDIT_LIMIT", "credit limit"),
        ("NPS", "NPS"),
        ("pH", "pH"),
        ("PM2.5", "PM2.5"),
        ("GrößeÄnderung", "größe änderung"),
        ("الدخل السنوي", "الدخل السنوي"),
    ],
)
def test_headers_split_into_words(header, words):
    assert " ".join(split_header(header)) == words


@pytest.mark.parametrize(
    ("header", "kind", "phrase"),
    [
        ("num_orders", COUNT, "many orders"),
        ("NumCallsWeek", COUNT, "many calls per week"),
        ("signup_dt", DATE, "recent signup date"),
        ("year_birth", NUMBER, "recent birth year"),
        ("visits per year", COUNT, "high visits per year"),
        ("tenure", COUNT, "long tenure"),
        ("weight_kg", NUMBER, "high weight"),
        ("_", NUMBER, "high _"),
    ],
)
def test_a_quantity_has_its_own_word_for_high(header, kind, phrase):
    (heading,) = headings([Field(header, kind)])
    assert heading.ranked(1)[0] == phrase


@pytest.mark.parametrize(
    ("header", "kind", "level", "phrase"),
    [
        ("TechSupport", YES_NO, "1", "with tech support"),
        ("is_active", YES_NO, "true", "active"),
        ("has_car", CATEGORY, "No", "no car"),
        ("verified", CATEGORY, "no", "not verified"),
        ("Contract", CATEGORY, "Month-to-month", "month-to-month contract"),
        ("PaymentMethod", CATEGORY, "Bank transfer", "bank transfer payment"),
        ("marital_status", CATEGORY, "Single", "Single"),
        ("plan", CATEGORY, "B", "plan B"),
        ("plan", CATEGORY, "Family plan", "family plan"),
        ("office", CATEGORY, "New York", "New York office"),
    ],
)
def test_a_level_reads_as_a_phrase(header, kind, level, phrase):
    assert headings([Field(header, kind, ("other", level))])[0].at([1]) == phrase


def test_columns_that_would_read_alike_keep_their_headers():
    fields = [Field("price_usd", NUMBER), Field("price_eur", NUMBER)]
    assert [heading.words for heading in headings(fields)] == ["price_usd", "price_eur"]


def test_low_mid_and_high(findings, column):
    assert names(findings(THIRDS, column("Income", np.arange(120)))) == [
        "Low income",
        "Mid income",
        "High income",
    ]


def test_none_some_and_unknown(findings, column):
    refunds = column("refunds", [0] * 60 + [5, 90] * 30, AMOUNT)
    score = column("score", [None] * 60 + [1, 2] * 30)
    assert names(findings(HALVES, refunds, score)) == ["No refunds, score unknown", "With refunds"]


def test_a_copy_of_a_column_gives_way_to_one_that_says_something_new(findings, column):
    labels = np.repeat([0, 1, 2, 3], 50)
    noise = np.random.default_rng(0).random(200)
    spend = labels // 2 + noise
    partner = column("Partner", (labels % 2 == 1) ^ (noise < 0.05))
    found = findings(labels, column("spend", spend), column("cost", spend), column("fees", spend), partner)
    assert names(found) == [f"{a} spend, {b} partner" for a in ("Low", "High") for b in ("no", "with")]


def test_only_used_columns_name_a_segment(findings, column):
    telling = {"described": (column("age", HALVES),), "outcome": column("churn", HALVES == 1)}
    for group in describe_segments(findings(HALVES, column("x", np.arange(120)), **telling)).groups:
        assert not re.search("age|churn", " ".join((group.name, *group.terms)))


def test_one_huge_value_does_not_make_a_segment_high(findings, column):
    assert names(findings(HALVES, column("pay", [1e12, *range(119)]))) == ["Low pay", "High pay"]


def test_values_take_over_when_words_run_out(blobs):
    found = blobs(50)
    portrait = describe_segments(found)
    assert len({own.name for own in portrait.groups}) == 50
    assert len({own.name for own in portrait.families}) == 12
    for label, group in enumerate(portrait.groups):
        said = re.fullmatch("x near (.*), y near (.*)", group.name.replace("−", "-")).groups()
        medians = [np.median(own.values[found.labels == label]) for own in found.used]
        assert [float(value.replace(",", "")) for value in said] == pytest.approx(medians, abs=51)


def test_noise_does_not_stand_in_for_values(blobs):
    assert not any("noise" in name for name in names(blobs(36, columns=60)))


def test_known_names_stay_and_others_avoid_them(findings, column):
    known = (" =vip ", None, "mid x")
    first, second, third = names(findings(THIRDS, column("x", np.arange(120)), known_names=known))
    assert (first, third) == (" =vip ", "mid x")
    assert second.casefold() != third


def test_text_names_are_joined_with_traits(findings, column):
    text = {"text_names": ("late refund", "app crash"), "text_terms": (("refund",), ("crash",))}
    first = describe_segments(findings(HALVES, column("Spend", HALVES), **text)).groups[0]
    assert (first.name, first.terms) == ("late refund; low spend", ("low Spend", "refund"))


def test_a_single_group_is_all_records(findings, column):
    assert names(findings([0, 0, 0], column("x", [1, 2, 3]))) == ["All records"]


@given(st.integers(0, 9_999), st.integers(2, 7))
def test_every_trait_is_true_of_most_members(findings, column, seed, count):
    random = np.random.default_rng(seed)
    labels = np.r_[np.arange(count), random.choice(count, 150, p=random.dirichlet(np.ones(count)))]
    values = random.poisson(random.exponential(2, count)[labels]).astype(float)
    values[random.random(len(labels)) < random.random(count)[labels] ** 3] = np.nan
    plan = (labels + random.geometric(0.6, len(labels))) % 4
    found = findings(labels, column("x", values, COUNT), column("plan", map(str, plan)))
    middle = np.nanmedian(values)
    truths = {"high x": values >= middle, "low x": values <= middle, "no x": values == 0}
    truths |= {"some x": values > 0, "x missing": np.isnan(values), "mid x": ~np.isnan(values)}
    for label, group in enumerate(describe_segments(found).groups):
        for term in group.terms:
            levels = list(map(int, re.findall(r"\d", term)))
            holds = np.isin(plan, levels) if levels else truths[term.removeprefix("very ")]
            assert holds[labels == label].mean() > 0.5, term
