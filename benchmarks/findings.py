"""Whether the findings are true: none on shuffled columns, the planted one, and no trend that is only mix.

The groups are those of `gemsift.cluster`. Shuffling and planting change only the described columns, so
each set is grouped once. The themes of the Alexa complaints are picked by keyword.
"""

from common import chosen, by_name, best_time, header, options, show  # isort: skip

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix

import gemsift
from gemsift.describe.contrasts import describe_contrasts
from gemsift.reading.fields import CATEGORY, YES_NO, Column, Field
from gemsift.reading.kinds import detect_column

FEEDBACK = Path(__file__).parents[1] / "examples" / "feedback.csv"
ALEXA = "alexa_reviews/amazon_alexa.tsv"
SETS = ("alexa", "alexa_complaints", "feedback")
THEMES = {"hub and bulbs": r"\bhub|bulb", "home-screen cards": r"cards?\b|home ?screen|things to try"}


@dataclass(frozen=True)
class Case:
    """The arguments of `describe_contrasts`, and the texts."""

    members: np.ndarray
    names: list[str]
    columns: dict[str, Column]
    texts: pl.Series

    def contrasts(self):
        copies = self.texts.str.strip_chars().hash().to_numpy()
        columns = list(self.columns.values())
        return describe_contrasts(csr_matrix(self.members), self.names, columns, copies, unit_noun="review")

    def with_values(self, **values):
        changed = {name: replace(self.columns[name], values=own) for name, own in values.items()}
        return replace(self, columns=self.columns | changed)

    def with_column(self, field, values):
        column = Column(field, values.astype(float), np.zeros(len(values), bool))
        return replace(self, columns=self.columns | {field.name: column})

    def shuffled(self, random):
        return self.with_values(
            **{name: random.permutation(own.values) for name, own in self.columns.items()}
        )


@cache
def grouped(data, name):
    if name == "feedback":
        table, text = pl.read_csv(FEEDBACK, infer_schema=False), "text"
    else:
        table, text = pl.read_csv(data / ALEXA, separator="\t", infer_schema=False), "verified_reviews"
    if name == "alexa_complaints":
        table = table.filter(pl.col("rating").cast(int) <= 3)
    result = gemsift.cluster(table, text=text, jobs=2)
    members = result.labels[:, None] == np.arange(1, len(result.groups) + 1)
    columns = {own: detect_column(table[own])[0] for own in table.columns if own not in (text, "id")}
    return Case(members, [group.name for group in result.groups], columns, table[text].fill_null(""))


def shuffled(data, sets, runs):
    header(
        "set", "groups", "tests", "findings as it is", "runs shuffled", "with any finding", "of the first 20"
    )
    for name in sets:
        case, random = grouped(data, name), np.random.default_rng(0)
        real, results = case.contrasts(), (case.shuffled(random).contrasts() for _ in range(5 * runs))
        false = [bool(found.findings or found.trends) for found in results]
        show(name, len(case.names), real.tests, len(real.findings), len(false), sum(false), sum(false[:20]))


def planted(data, sets, runs):
    """A yes/no column is added to the shuffled ones, and one group has twice the others' rate."""
    header("set", "group's size", "others' rate", "runs", "found", "anything else found")
    for name in sets:
        case, random = grouped(data, name), np.random.default_rng(1)
        for group, rate in ((0, 0.15), (0, 0.3), (len(case.names) // 2, 0.15), (len(case.names) // 2, 0.3)):
            hits = extras = 0
            for _ in range(runs):
                values = random.random(len(case.texts)) < rate * (1 + case.members[:, group])
                found = (
                    case.shuffled(random)
                    .with_column(Field("planted", YES_NO, ("no", "yes")), values)
                    .contrasts()
                )
                right = [own.column == "planted" and own.group == group + 1 for own in found.findings]
                hits, extras = hits + any(right), extras + (not all(right) or bool(found.trends))
            show(name, int(case.members[:, group].sum()), f"{rate:.0%}", runs, hits, extras)


def trends(data, sets, runs):
    """On the example file's groups and dates, with a generated plan and rating."""
    header("rating", "runs", "called rising", "falling", "mix", "nothing")
    case, random = grouped(data, "feedback"), np.random.default_rng(2)
    dates = case.columns["date"].values
    time = (dates - dates.min()) / np.ptp(dates)
    plots = {
        "steady": (0, 0),
        "falls by 1": (0, 1),
        "mix only": (0.8, 0),
        "falls by 1.2, against the mix": (0.8, 1.2),
    }
    for plot, (shift, fall) in plots.items():
        verdicts = []
        for _ in range(runs):
            plus = random.random(len(time)) < 0.5 + shift * (time - 0.5)
            rating = np.rint(random.normal(2.2 + 1.6 * plus - fall * (time - 0.5), 0.9)).clip(1, 5)
            changed = case.with_column(Field("plan", CATEGORY, ("Free", "Plus")), plus).with_values(
                rating=rating
            )
            verdicts.append(changed.contrasts().timelines[0].series[-1].verdict)
        show(plot, runs, *(verdicts.count(verdict) for verdict in ("rising", "falling", "mix", "none")))


def july(found):
    """Takes the `Contrasts` of all the Alexa reviews."""
    claims = [own.sentence for own in found.trends if own.kind == "trend"]
    show("no claim that July improved", not claims, " ".join(claims) or found.timelines[0].obstacle)


def points_to(found, group, product):
    """Takes the `Contrasts` of the Alexa complaints, and a theme's number."""
    own = [own for own in found.findings if own.group == group and own.column == "variation"]
    passed = bool(own) and own[0].difference > 0 and all(product in value for value in own[0].values)
    show(f"a theme points to the {product}", passed, own[0].sentence if own else "")


def alexa(data, sets, runs):
    header("check", "passed", "what it says")
    july(grouped(data, "alexa").contrasts())
    case = grouped(data, "alexa_complaints")
    themes = [case.texts.str.contains(f"(?i){pattern}").to_numpy() for pattern in THEMES.values()]
    found = replace(
        case, members=np.column_stack([*themes, case.members]), names=[*THEMES, *case.names]
    ).contrasts()
    points_to(found, 1, "Plus")
    points_to(found, 2, "Spot")


def speed(data, sets, runs):
    """Alexa reviews drawn with replacement, each as a text of its own, and their dates spread over a year."""
    header("records", "groups", "columns", "seconds")
    case, random = grouped(data, "alexa"), np.random.default_rng(3)
    for records in (20_000, 200_000, 1_000_000):
        rows = random.integers(0, len(case.texts), records)
        values = {name: own.values[rows] for name, own in case.columns.items()}
        values["date"] = values["date"] - random.integers(0, 365, records)
        columns = list(case.with_values(**values).columns.values())
        arguments = csr_matrix(case.members)[rows], case.names, columns, np.arange(records)
        show(
            f"{records:,}",
            len(case.names),
            len(columns),
            best_time(lambda a=arguments: describe_contrasts(*a), 3)[0],
        )


def main():
    parts = by_name(shuffled, planted, trends, alexa, speed)
    parser = options(__doc__, SETS, parts)
    parser.add_argument("--runs", type=int, default=100)
    arguments = parser.parse_args()
    for part in chosen(arguments, parts):
        part(arguments.data, arguments.sets, arguments.runs)


if __name__ == "__main__":
    main()
