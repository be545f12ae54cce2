"""Sentiment against VADER: accuracy on labelled texts, and speed through Python and the command.

Nothing was fitted to sentiment_sentences. alexa_reviews guided the rules: its reviews of 4 and 5 stars count
as positive, those of 1 and 2 as negative, and its accuracy is the mean over the two. "By sign" counts a score
of 0, or none, as wrong; "outside the band" counts any score within 0.05 of 0 as wrong too. VADER is pure
Python and runs on one thread.
"""

from common import best_time, header, load, options, show  # isort: skip

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import gemsift
from gemsift.language.sentiment import NEUTRAL

SETS = ("sentiment_sentences", "alexa_reviews")
VADER_COMMAND = """
import csv, sys
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer
score = SentimentIntensityAnalyzer().polarity_scores
with open(sys.argv[1], newline="") as source, open(sys.argv[2], "w", newline="") as target:
    csv.writer(target).writerows([*row, score(row[0])["compound"]] for row in csv.reader(source))
"""


def labelled(data, name):
    """The texts, and 1 or -1 for each."""
    if name == "alexa_reviews":
        table = pl.read_csv(data / name / "amazon_alexa.tsv", separator="\t")
        table = table.filter(pl.col("rating") != 3, pl.col("verified_reviews").str.strip_chars() != "")
        return table["verified_reviews"].to_list(), np.sign(table["rating"].to_numpy() - 3)
    table = load(data, name)
    return table["text"].to_list(), np.where(table["label"].to_numpy() == "positive", 1, -1)


def vader(texts):
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    score = SentimentIntensityAnalyzer().polarity_scores
    return np.array([score(text)["compound"] for text in texts])


def ours(texts, model=None):
    return gemsift.sentiment(texts, model=model, jobs=2).scores


def show_accuracy(name, method, scores, signs):
    agreement = scores * signs
    rights = agreement > 0, agreement >= NEUTRAL
    accuracies = [float(np.mean([right[signs == sign].mean() for sign in (1, -1)])) for right in rights]
    show(name, method, *accuracies, float(np.mean(np.abs(scores) < NEUTRAL)), int(np.isnan(scores).sum()))


def measure_accuracy(arguments, methods):
    header("set", "method", "by sign", "outside the band", "share in the band", "rows with no score")
    for name in arguments.sets:
        texts, signs = labelled(arguments.data, name)
        rows = np.random.default_rng(0).permutation(len(texts))[: arguments.sample]
        for method, score in methods.items():
            show_accuracy(name, method, score([texts[row] for row in rows]), signs[rows])


def time_commands(texts):
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "texts.csv"), Path(folder, "scores.csv")
        pl.DataFrame({"text": texts}).write_csv(source)
        commands = [
            ["-m", "gemsift", "sentiment", source, "-o", target, "--jobs", "2"],
            ["-c", VADER_COMMAND, source, Path(folder, "vader.csv")],
        ]
        return [
            best_time(
                lambda c=command: subprocess.run([sys.executable, *c], check=True, capture_output=True), 2
            )[0]
            for command in commands
        ]


def measure_speed(arguments):
    header("texts", "through", "gemsift, s", "VADER, s", "times faster")
    pool = labelled(arguments.data, "alexa_reviews")[0]
    for size in arguments.sizes:
        # The number makes each repeat a different text.
        texts = [f"{pool[at % len(pool)]} {at}" for at in range(size)]
        inside = best_time(lambda t=texts: ours(t), 3)[0], best_time(lambda t=texts: vader(t), 1)[0]
        for through, (own, theirs) in {"Python": inside, "the command": time_commands(texts)}.items():
            show(f"{size:,}", through, own, theirs, theirs / own)


def main():
    parser = options(__doc__, SETS)
    parser.add_argument("--only", choices=["accuracy", "speed"])
    parser.add_argument("--model", help="measure the accuracy of this hub classifier, and nothing else")
    parser.add_argument("--sample", type=int, help="score only so many texts of each set")
    parser.add_argument("--sizes", type=int, nargs="+", default=[3000, 100_000])
    arguments = parser.parse_args()
    if arguments.model:
        measure_accuracy(arguments, {arguments.model: lambda texts: ours(texts, arguments.model)})
        return
    if arguments.only != "speed":
        measure_accuracy(arguments, {"gemsift": ours, "VADER": vader})
        print()
    if arguments.only != "accuracy":
        measure_speed(arguments)


if __name__ == "__main__":
    main()
