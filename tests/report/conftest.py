"""Hand-built results, and a headless browser to open their reports in."""

import dataclasses
import json
import re
import runpy
import shutil
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_matrix

from gemsift.describe.contrasts import describe_contrasts
from gemsift.describe.segments import describe_segments
from gemsift.reading.fields import AMOUNT, COUNT, DATE
from gemsift.reading.guide import Entry, Guide
from gemsift.report import render_report
from gemsift.results.grouping import DocumentMap, Family, Group, Grouping, Quote, Run, Subgroup
from gemsift.results.review import Review, Stray
from gemsift.results.segments import Segmentation

# Test folders are not packages, so the builders of findings are loaded by path.
BUILDERS = runpy.run_path(str(Path(__file__).parents[1] / "describe" / "conftest.py"))
column, findings, blobs = (BUILDERS[f"build_{name}"] for name in ("column", "findings", "blobs"))
BROWSER_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
HOSTILE = (
    "</script><script>window.ran=1</script><!--<script> {{ 7*191 }} {% raw %}"
    "\"'><img src=x onerror=window.ran=1></title></style>&amp;"
)


def build(texts, labels, names=None, *, families=0, mapped=500, described=()):
    """A result in which `labels` give each text's group, from 1, or None to set it aside."""
    sizes = Counter(label for label in labels if label)
    names = names or [f"subject number {group}" for group in range(1, len(sizes) + 1)]
    table = pl.DataFrame({"group": labels}, schema={"group": pl.Int32}).with_row_index("row", 1)
    grouped = pl.col("group").is_not_null()
    table = table.with_columns(
        subgroup=pl.when((pl.col("group") == 1) & (sizes[1] > 3)).then(1 + pl.col("row") % 2),
        confidence=pl.when(grouped).then(0.5 + pl.col("row") % 50 / 100),
        note=pl.when(~grouped).then(pl.lit("no words")),
        email=pl.lit("private@example.com"),
    )
    groups = tuple(_group(table, texts, number, name, families) for number, name in enumerate(names, 1))
    total = sizes.total()
    distinct = len({text for text, label in zip(texts, labels, strict=True) if label})
    aside = {"no words": len(texts) - total} if total < len(texts) else {}
    return Grouping(
        groups=groups,
        families=tuple(_family(groups, number) for number in range(1, families + 1)),
        assignments=table,
        texts=pl.Series(texts),
        sentences=None,
        map=_map(table.filter(grouped), len(groups), mapped),
        columns={"message": "text", "email": "ignored"},
        notes=("Read as UTF-8.",),
        run=Run(
            "inbox.csv", len(texts), total, distinct, distinct, aside, ("English",), "static", None, 7, "1.2"
        ),
        review=_review(np.array([label or 0 for label in labels]), names, described),
    )


def _review(numbers, names, described):
    """`numbers` give each record's group, from 1, or 0 for none. The last three grouped fit least."""
    rows = np.flatnonzero(numbers)
    members = csr_matrix((np.ones(len(rows), bool), (rows, numbers[rows] - 1)), (len(numbers), len(names)))
    entries = tuple(Entry(f"k-{number}", name) for number, name in enumerate(names, 1))
    return Review(
        guide=Guide("model.gemsift", "0123abcd", groups=entries),
        contrasts=describe_contrasts(members, tuple(names), tuple(described), None),
        changes=None,
        least_fitting=tuple(Stray(row + 1, None, int(numbers[row])) for row in rows[-3:].tolist()),
        columns=tuple(described),
        ids=None,
    )


def _group(table, texts, number, name, families):
    def quoted(rows):
        quotes = tuple(Quote(None, texts[row - 1], row) for row in rows)
        return {"examples": tuple(rows), "quotes": quotes}

    members = table.filter(group=number)
    subgroups = tuple(
        Subgroup(part, f"part {part}", rows.height, (f"detail{part}",), **quoted(rows["row"].head(1)))
        for part in (1, 2)
        if (rows := members.filter(subgroup=part)).height
    )
    return Group(
        group=number,
        name=name,
        size=members.height,
        terms=(f"marker{number}x", "rare"),
        frequent_terms=("common",),
        **quoted(members["row"].head(3).reverse()),
        stability=(0.9, 0.6, 0.3)[(number - 1) % 3],
        family=(number - 1) % families + 1 if families else None,
        subgroups=subgroups,
    )


def _family(groups, number):
    members = [group for group in groups if group.family == number]
    return Family(number, f"family {number}", sum(g.size for g in members), tuple(g.group for g in members))


def _map(grouped, groups, mapped):
    """Each group is a small cloud on a sunflower spiral."""
    random = np.random.default_rng(0)
    steps = np.arange(groups)
    spiral = 0.42 * np.sqrt(steps / groups) * np.exp(2.4j * steps)
    anchors = 0.5 + np.column_stack([spiral.real, spiral.imag])
    shown = grouped[np.sort(random.permutation(grouped.height)[:mapped])]
    positions = anchors[shown["group"].to_numpy() - 1] + random.uniform(-0.04, 0.04, (shown.height, 2))
    rows = shown["row"].to_numpy().astype(np.int64)
    return DocumentMap(rows, positions.astype(np.float32), anchors.astype(np.float32))


def segment(found, **changes):
    """The result that a job would make of these findings, with an id and an ignored column."""
    rows, grouped = len(found.labels), int((found.labels >= 0).sum())
    table = pl.DataFrame({"group": found.labels + 1}).with_row_index("row", 1)
    table = table.with_columns(
        group=pl.col("group").replace(0, None),
        note=pl.when((pl.col("group") == 0) | (pl.col("row") == 1)).then(pl.lit("a note")),
        user=pl.format("user-{}-id", "row"),
        email=pl.lit("private@example.com"),
    )
    roles = {"used": found.used, "described": found.described}
    aside = {"no values": rows - grouped} if grouped < rows else {}
    portrait = describe_segments(found)
    result = Segmentation(
        portrait=portrait,
        assignments=table,
        columns={own.field.name: role for role in roles for own in roles[role]} | {"email": "ignored"},
        kinds={own.field.name: own.field.kind for own in found.used},
        reasons={"email": "an identifier"},
        id_column="user",
        texts=None,
        notes=("Read as UTF-8.",),
        run=Run("users.csv", rows, grouped, grouped, grouped, aside, (), "none", None, 7, "1.2", "gem"),
        review=_review(found.labels + 1, [group.name for group in portrait.groups], found.described),
    )
    return dataclasses.replace(result, **changes)


def _customers():
    """Six segments, every kind of column, and two rows set aside. The last segment has no income."""
    random = np.random.default_rng(0)
    labels = np.r_[np.repeat(np.arange(6), [300, 200, 150, 100, 80, 50]), -1, -1]
    noisy = labels + random.normal(0, 0.6, (5, len(labels)))
    return findings(
        labels,
        column("AnnualIncome", np.where(labels == 5, np.nan, np.exp(9 + noisy[0] / 2)), AMOUNT, prefix="$"),
        column("num_orders", random.poisson(1 + labels % 3 * 4), COUNT),
        column("signup_date", 19_000 - (150 * noisy[1]).round(), DATE),
        column("Plan", np.array(["Pay as you go", "Family", "Business"])[noisy[2].astype(int) % 3].tolist()),
        column("has_app", noisy[3] % 2 > 1.3),
        described=(column("age", random.integers(18, 80, len(labels))),),
        outcome=column("churned", noisy[4] > 2.5),
    )


def _hostile_table():
    labels, long = np.arange(40) % 3, "الدخل السنوي " * 40
    levels = np.array([HOSTILE, "=1+1", long, "W" * 300])[np.arange(40) % 4].tolist()
    used = column(HOSTILE, labels, prefix="<b>"), column(long, levels), column("W" * 300, labels * 2)
    found = findings(labels, *used, outcome=column(HOSTILE, levels), known_names=(HOSTILE, "W" * 300, None))
    table = segment(found, texts=pl.Series([HOSTILE] * 40), reasons={HOSTILE: HOSTILE}, notes=(HOSTILE,))
    return dataclasses.replace(table, assignments=table.assignments.with_columns(user=pl.lit(HOSTILE)))


TABLES = {
    "customers": lambda: segment(_customers()),
    "one segment": lambda: segment(blobs(1)),
    "one row": lambda: segment(blobs(1, each=1)),
    "five rows": lambda: segment(blobs(5, each=1)),
    "one column": lambda: segment(blobs(2, columns=1)),
    "choices": lambda: segment(findings([0, 0, 1] * 9, column("a", "xyz" * 9), column("b", "ppq" * 9))),
    "wide": lambda: segment(blobs(10, columns=200)),
    "many": lambda: segment(blobs(120, each=10, columns=200)),
    "hostile": _hostile_table,
}


@pytest.fixture(scope="session")
def tables():
    """The builders of a table's result."""
    return SimpleNamespace(
        column=column, findings=findings, blobs=blobs, segment=segment, customers=_customers
    )


@pytest.fixture(scope="session", params=TABLES)
def any_table(request):
    return TABLES[request.param]()


@pytest.fixture(scope="session")
def make_grouping():
    return build


@pytest.fixture(scope="session")
def inbox():
    """Three groups of 50, 30 and 10, one repeat, and two rows set aside."""
    texts = [f"My card was declined at shop {n}" for n in range(49)] + ["My card was declined at shop 0"]
    texts += [f"Where is the refund for order {n}?" for n in range(29)] + ["A refund to my CARD, please"]
    texts += [
        "Le CAFÉ est fermé",
        "Un cafe\u0301 noir",
        "Die Straße ist gesperrt",
        "今天天气很好",
        "आधुनिक मानक हिन्दी",
        "مَرْحَبًا بالعالم",
        "ΟΔΟΣ Αθηνάς",
        "I write C++ (mostly)",
        "İstanbul ﬁle",
        "filler " * 200 + "needle at the end",
    ]
    labels = [1] * 50 + [2] * 30 + [3] * 10
    plan = column("plan", ["Plus" if at % 4 == 0 else "Free" for at in range(92)])
    names = ["card declined", "late refund", "Résumé"]
    return build([*texts, "", "👍"], [*labels, None, None], names, described=(plan,))


@pytest.fixture(scope="session")
def crowd():
    """150 groups in 20 families, from 13,000 rows."""
    texts = [f"Request {n} asks why the payment has not arrived in the account yet" for n in range(13_000)]
    return build(texts, [n % 150 + 1 for n in range(13_000)], families=20, mapped=3_000)


@pytest.fixture(scope="session")
def single():
    return build(["Only this"], [1], ["only this"])


@pytest.fixture(scope="session")
def hostile_text():
    return HOSTILE


@pytest.fixture(scope="session")
def hostile():
    """Markup and template syntax in every string that a user can supply."""
    base = build([HOSTILE] * 7, [1, 1, 1, 1, 2, 2, None], [HOSTILE] * 2, families=1)
    words = {"name": HOSTILE, "terms": (HOSTILE,), "quotes": (Quote(HOSTILE, HOSTILE, 1),)}
    replace = dataclasses.replace
    groups = tuple(
        replace(
            g, **words, frequent_terms=(HOSTILE,), subgroups=tuple(replace(s, **words) for s in g.subgroups)
        )
        for g in base.groups
    )
    return replace(
        base,
        groups=groups,
        families=(replace(base.families[0], name=HOSTILE),),
        assignments=base.assignments.with_columns(note=pl.lit(HOSTILE)),
        columns={HOSTILE: "text"},
        notes=(HOSTILE,),
        run=replace(base.run, source=HOSTILE, encoder=HOSTILE, languages=(HOSTILE,), set_aside={HOSTILE: 1}),
    )


@pytest.fixture(scope="session")
def embedded():
    """Read the JSON out of a report."""
    return lambda page: json.loads(re.search(r'id="data">(.*?)</script>', page, re.DOTALL)[1])


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("no chromium on PATH: install it to run the report's browser tests")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def open_report(browser, tmp_path):
    """Open a result's report. Any console error or request for another file fails the test."""
    faults, pages = [], []
    path = tmp_path / "report.html"

    def open_(grouping, width=1280, *, records=True, **options):
        path.write_text(render_report(grouping, records=records), encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 900}, offline=True, **options)
        pages.append(page)
        page.set_default_timeout(10_000)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url != path.as_uri() and faults.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_
    for page in pages:
        page.close()
    assert faults == []
