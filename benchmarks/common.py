"""What the benchmarks share: the data sets, their options, timing and printing."""

import argparse
import compileall
import os
import time
from importlib.util import find_spec
from pathlib import Path

# These force an older, slower BLAS kernel. They must go before NumPy loads.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)
# An installed package has its bytecode, and an editable one may not.
compileall.compile_dir(Path(find_spec("gemsift").origin).parent, quiet=2)

import polars as pl  # noqa: E402

ENGLISH = (
    "bbc_news",
    "newsgroups20",
    "ag_news",
    "banking77",
    "stackoverflow",
    "search_snippets",
    "reuters_r8",
)
LABELLED = (*ENGLISH, "gnad_de", "thucnews_zh")
TABLES = ("iris", "wine", "penguins", "crabs", "thyroid")
TABLES += ("sipu_s1", "sipu_s2", "sipu_s4", "sipu_a3", "sipu_unbalance")
CACHE = Path(__file__).parent / ".cache"


def options(description, sets, parts=()):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--data", type=Path, required=True, help="the folder that holds SET/docs.csv.gz or table.csv.gz"
    )
    parser.add_argument("--sets", nargs="+", default=sets)
    if parts:
        parser.add_argument("--only", choices=parts)
    return parser


def chosen(arguments, parts):
    """The part that --only names, or else all of them, with a blank line after each."""
    for name in [arguments.only] if arguments.only else parts:
        yield parts[name]
        print()


def by_name(*functions):
    return {function.__name__: function for function in functions}


def load(data, name):
    """The rows of a set that have text."""
    table = pl.read_csv(data / name / "docs.csv.gz", infer_schema=False)
    return table.filter(pl.col("text").str.strip_chars() != "")


def load_table(data, name):
    """A set's measurements, as floats, and its labels. Two penguins have none, and are left out."""
    if name in ("breast_cancer", "digits"):
        from sklearn import datasets

        matrix, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        return pl.DataFrame(matrix), labels
    table = pl.read_csv(data / name / "table.csv.gz", null_values="NA", infer_schema_length=None)
    table = table.drop("island", "sex", "year", strict=False).drop_nulls()
    return table.drop("label").cast(pl.Float64), table["label"].to_numpy()


def best_time(function, repeats):
    """The shortest of several runs, in seconds, and the last run's result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def show(*cells):
    """Print a row of a Markdown table."""
    print(
        "|",
        " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def header(*titles):
    show(*titles)
    print("|" + "---|" * len(titles))
