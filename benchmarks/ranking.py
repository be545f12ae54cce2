"""gemsift evaluate against ir-measures, on the same files and the same 21 measures.

The runs are made up, with 1,000 hits and 100 judgements a query, and scores to four decimals, so that some
tie. With --data, BM25's runs on the judged sets are scored too. The last column is the largest difference.
"""

from common import best_time, header, show  # isort: skip

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import ir_measures
import numpy as np
import polars as pl
from ir_measures import AP, RR, IPrec, P, R, Rprec, SetF, SetP, SetR, nDCG

import gemsift

NAMES = {"precision": SetP, "recall": SetR, "F": SetF, "precision@10": P @ 10, "recall@10": R @ 10}
NAMES |= {"MAP": AP, "nDCG": nDCG, "nDCG@10": nDCG @ 10, "R-precision": Rprec, "MRR": RR}
MEASURES = [*NAMES.values(), *(IPrec @ (step / 10) for step in range(11))]
# A script, since the peer's own command cannot parse a measure's name on Python 3.14.
PEER = f"""
import sys
from ir_measures import *
print(calc_aggregate({MEASURES}, read_trec_qrels(sys.argv[1]), read_trec_run(sys.argv[2])))
"""
HITS, JUDGED = 1000, 100
FORMS = ("files", "dicts", "command")


def made_up(queries, folder):
    generator = np.random.default_rng(0)
    docs = generator.integers(0, 8_000_000, (queries, 1)) + np.arange(HITS + JUDGED) * 7919
    scores = -np.sort(-generator.gamma(4, 2, (queries, HITS)).round(4), axis=1)
    ids, ranks = np.arange(queries), np.tile(np.arange(1, HITS + 1), queries)
    run = {"q": ids.repeat(HITS), "0": "Q0", "d": docs[:, :HITS].ravel(), "r": ranks, "s": scores.ravel()}
    places = np.argsort(generator.random(docs.shape) * np.arange(9, 9 + docs.shape[1]), axis=1)[:, :JUDGED]
    judged = np.take_along_axis(docs, places, axis=1).ravel()
    qrels = {"q": ids.repeat(JUDGED), "0": 0, "d": judged, "g": generator.integers(0, 4, len(judged))}
    for name, columns in (("run", run | {"tag": "made-up"}), ("qrels", qrels)):
        pl.DataFrame(columns).write_csv(folder / name, include_header=False, separator=" ")
    return str(folder / "run"), str(folder / "qrels")


def searched(data, folder):
    index = gemsift.index(
        data / "docs.csv.gz", text="text", id="id", encoder="none", output=folder / data.name
    )
    found = gemsift.search(index, queries=data / "queries.csv", rank="bm25", top=HITS, format="trec")
    (folder / "run").write_text(found.as_trec())
    return str(folder / "run"), str(data / "qrels.txt")


def nested(lines):
    queries = {}
    for query, doc, value, *_ in lines:
        queries.setdefault(query, {})[doc] = value
    return queries


def contenders(form, run, qrels):
    if form == "command":
        lines = (["-m", "gemsift", "evaluate", run, "--qrels", qrels], ["-c", PEER, qrels, run])
        return [lambda own=own: subprocess.check_output([sys.executable, *own]) for own in lines]
    if form == "dicts":
        run, qrels = nested(ir_measures.read_trec_run(run)), nested(ir_measures.read_trec_qrels(qrels))
        return lambda: gemsift.evaluate(run, qrels=qrels), lambda: ir_measures.calc_aggregate(
            MEASURES, qrels, run
        )
    return (
        lambda: gemsift.evaluate(run, qrels=qrels),
        lambda: ir_measures.calc_aggregate(
            MEASURES, ir_measures.read_trec_qrels(qrels), ir_measures.read_trec_run(run)
        ),
    )


def measure(title, files, forms):
    for form in forms:
        (ours, scores), (theirs, means) = (best_time(own, 2) for own in contenders(form, *files))
        gap = ""
        if form != "command":
            values = [*(scores[name] for name in NAMES), *scores.curve["precision"]]
            gap = f"{np.abs(np.subtract(values, [means[own] for own in MEASURES])).max():.0e}"
        show(title, form, ours, theirs, theirs / ours, gap)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that holds SET/docs.csv.gz and qrels.txt")
    parser.add_argument("--sets", nargs="+", default=("cranfield", "med", "scifact"))
    parser.add_argument("--queries", nargs="*", type=int, default=(50, 5000))
    parser.add_argument("--only", choices=FORMS)
    arguments = parser.parse_args()
    forms = [arguments.only] if arguments.only else FORMS
    header("run", "from", "gemsift, s", "ir-measures, s", "times faster", "difference")
    with tempfile.TemporaryDirectory() as folder:
        for queries in arguments.queries:
            measure(f"{queries * HITS:,} lines", made_up(queries, Path(folder)), forms)
        for name in arguments.sets if arguments.data else ():
            measure(name, searched(arguments.data / name, Path(folder)), forms)


if __name__ == "__main__":
    main()
