"""The analyst's loop: themes in complaints, a few examples a class, and a guide on a larger export."""

from common import chosen, by_name, header, load, options, show  # isort: skip

import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from findings import ALEXA, july, points_to
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score
from sklearn.svm import LinearSVC

import gemsift

SETS = ("stackoverflow", "ag_news", "banking77")
EXAMPLES = 5
# A theme counts as found if a group's name matches, and so do at least 40% of that group's sentences.
THEMES = {
    "sound": r"sound|speaker|bass|volume",
    "stopped working": r"(stop\w*|quit|not|n.t) work|died",
    "Wi-Fi": r"wi-?fi|internet|connect",
    "hub and bulb": r"\bhub|bulb",
    "streaming apps": r"netflix|you ?tube|hulu|stream|roku|spotify",
    "home-screen cards": r"screen|\bcards?\b|things to try|scroll",
}
PRODUCTS = r"(?i)^(\W|and|amazon|alexa|echo|dots?|plus|spot|show|fire|tv|stick|devices?|products?)+$"


def theme_of(result, pattern):
    """The group that best matches a pattern, or None."""
    sentences = result.sentences.filter(pl.col("group").is_not_null())
    met = pl.col("text").str.contains(f"(?i){pattern}")
    groups = sentences.filter(pl.col("group_name").str.contains(f"(?i){pattern}")).group_by("group")
    found = groups.agg(share=met.mean(), hits=met.sum()).filter(pl.col("share") >= 0.4).sort("hits", "group")
    return result.groups[found["group"][-1] - 1] if len(found) else None


def complaints(data, sets, seeds):
    header("seed", "themes", "of the six", "named only after a product", *THEMES)
    results = []
    for seed in range(seeds):
        result = gemsift.cluster(data / ALEXA, where="rating <= 3", unit="sentence", seed=seed)
        found = {name: theme_of(result, pattern) for name, pattern in THEMES.items()}
        products = pl.Series([group.name for group in result.groups]).str.contains(PRODUCTS).sum()
        names = [group.name if group else "" for group in found.values()]
        show(seed, len(result.groups), sum(map(bool, names)), products, *names)
        results.append((result.contrasts, found))
    print()
    header("check", "passed", "what it says")
    for contrasts, found in results:
        for theme, product in (("hub and bulb", "Plus"), ("home-screen cards", "Spot")):
            points_to(contrasts, found[theme] and found[theme].group, product)
    july(gemsift.cluster(data / ALEXA).contrasts)


def examples(data, sets, seeds):
    """Each draw takes five random rows of each class. Accuracy is on the other rows."""
    header("set", "unguided AMI", "guided AMI", "gain", "accuracy", "LinearSVC", "gemsift train", "seconds")
    means = []
    for name in sets:
        table = load(data, name)
        means.append(
            np.mean([_draw(table["text"], table["label"].to_numpy(), seed) for seed in range(seeds)], 0)
        )
        show(name, *means[-1])
    show("mean", *np.mean(means, 0))


def _draw(texts, truth, seed):
    generator, classes = np.random.default_rng(seed), np.unique(truth)
    given = {own: generator.choice(np.flatnonzero(truth == own), EXAMPLES, replace=False) for own in classes}
    rows = np.concatenate(list(given.values()))
    others = np.setdiff1d(np.arange(len(truth)), rows)
    with tempfile.TemporaryDirectory() as folder:
        guide = Path(folder) / "guide.toml"
        guide.write_text(
            "".join(f'[[group]]\nname = "{own}"\nrows = {(at + 1).tolist()}\n' for own, at in given.items())
        )
        start = time.perf_counter()
        guided = gemsift.cluster(texts, guide=guide, k=len(classes), seed=seed)
        seconds = time.perf_counter() - start
    unguided = gemsift.cluster(texts, k=len(classes), seed=seed)
    before, after = (adjusted_mutual_info_score(truth, own.labels) for own in (unguided, guided))
    weights = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    trained = gemsift.train({"text": texts[rows], "label": truth[rows]}, text="text", label="label")
    answers = (
        guided.assignments["group_name"].to_numpy(),
        LinearSVC().fit(weights[rows], truth[rows]).predict(weights),
        trained.assign(texts)["group_name"].to_numpy(),
    )
    return before, after, after - before, *((own == truth)[others].mean() for own in answers), seconds


def export(data, sets, seeds):
    """The guide comes from five sixths of the rows, and is followed on all of them, shuffled."""
    header("set", "ARI of the old rows", "with the same name", "new rows that fit no known group")
    tables = {name: load(data, name).select("text") for name in sets}
    tables["alexa_reviews"] = pl.read_csv(data / ALEXA, separator="\t", infer_schema=False)
    tables["marketing_campaign"] = pl.read_csv(data / "marketing_campaign" / "table.csv.gz").drop("label")
    for name, table in tables.items():
        table, order = (
            table.sample(fraction=1, shuffle=True, seed=0),
            np.random.default_rng(0).permutation(len(table)),
        )
        with tempfile.TemporaryDirectory() as folder:
            old = gemsift.cluster(table.head(5 * len(table) // 6), output=folder)
            new = gemsift.cluster(table[order], guide=Path(folder) / "guide.toml")
        places = np.argsort(order)[: len(old.labels)]
        same = old.assignments["group_name"].eq_missing(new.assignments["group_name"][places]).mean()
        show(
            name,
            adjusted_rand_score(old.labels, new.labels[places]),
            same,
            new.changes.unfitting / new.changes.new_rows,
        )


def main():
    parts = by_name(complaints, examples, export)
    parser = options(__doc__, SETS, parts)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    for part in chosen(arguments, parts):
        part(arguments.data, arguments.sets, arguments.seeds)


if __name__ == "__main__":
    main()
