"""Search against bm25s: the quality of each rank, and the speed of BM25, on two threads each.

bm25s has English stop words and Snowball stems, and its Numba backend. Both sides start from raw strings.
Each time is the shortest of several runs, after one that compiles. The large collection joins random pairs
of short texts. Queries are six words, or twenty, from a random place in a random document.
"""

from common import chosen, best_time, header, load, options, show  # isort: skip

import subprocess
import sys
import tempfile
from pathlib import Path

import bm25s
import ir_measures
import numpy as np
import polars as pl
import Stemmer

from gemsift import Index
from gemsift.compute.blocks import threads

JUDGED = ("cranfield", "med", "scifact")
SHORT = ("ag_news", "search_snippets", "stackoverflow", "banking77")
RANKS = ("bm25", "cosine", "cosine-binary", "lsi", "plsi", "hybrid")
THREADS = 2


class Peer:
    def __init__(self, texts):
        self.stemmer, self.model = Stemmer.Stemmer("english"), bm25s.BM25(backend="numba")
        self.model.index(self.read(texts, return_ids=True), show_progress=False)

    def read(self, texts, **more):
        return bm25s.tokenize(texts, stopwords="en", stemmer=self.stemmer, show_progress=False, **more)

    def search(self, queries, top):
        words = self.read(queries, return_ids=False)
        return self.model.retrieve(words, k=top, n_threads=THREADS, show_progress=False)


def gemsift(*arguments):
    command = [sys.executable, "-m", "gemsift", *map(str, arguments), "--jobs", str(THREADS)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def quality(arguments, folder):
    """MAP over the top 1000. The last rank is also run through the command."""
    header("set", "bm25s", *RANKS, "command", "hybrid / bm25s", "nDCG@10, bm25s", "nDCG@10, hybrid")
    ratios = []
    for name in arguments.sets:
        home = arguments.data / name
        documents, queries = (
            pl.read_csv(home / file, infer_schema=False) for file in ("docs.csv.gz", "queries.csv")
        )
        texts = (documents["title"].fill_null("") + "\n\n" + documents["text"].fill_null("")).to_list()
        asked, ids, index = queries["text"].to_list(), documents["id"].to_list(), Index(texts)
        found = [Peer(texts).search(asked, 1000), *(index.search(asked, 1000, rank) for rank in RANKS)]
        runs = [as_run(queries["id"], ids, *hits) for hits in found]
        gemsift("index", home / "docs.csv.gz", "-o", folder / name)
        written = gemsift(
            "search", folder / name, "--queries", home / "queries.csv", "--top", 1000, "--format", "trec"
        )
        runs.append(list(ir_measures.read_trec_run(written)))
        judged = ir_measures.evaluator(
            [ir_measures.AP, ir_measures.nDCG @ 10],
            list(ir_measures.read_trec_qrels(str(home / "qrels.txt"))),
        )
        scores = [judged.calc_aggregate(run) for run in runs]
        maps = [own[ir_measures.AP] for own in scores]
        ratios.append(maps[-2] / maps[0])
        show(name, *maps, ratios[-1], *(scores[at][ir_measures.nDCG @ 10] for at in (0, -2)))
    show("**mean**", *[""] * (len(RANKS) + 2), float(np.mean(ratios)), "", "")


def as_run(query_ids, ids, rows, scores):
    return {
        query: {ids[row]: score for row, score in zip(own.tolist(), values.tolist(), strict=True) if row >= 0}
        for query, own, values in zip(query_ids, rows, scores, strict=True)
    }


def make_queries(texts, count, length=6):
    generator, queries = np.random.default_rng(1), []
    while len(queries) < count:
        words = [word for word in texts[generator.integers(len(texts))].split() if word.isalpha()]
        if len(words) >= length:
            start = generator.integers(len(words) - length + 1)
            queries.append(" ".join(words[start : start + length]))
    return queries


def speed(texts, count, repeats, folder):
    queries = make_queries(texts, count)
    few = queries[: count // 5]
    Peer(texts[:2000]).search(few, 10)
    Index(texts[:2000]).search(few, 10, "bm25")
    header(f"{len(texts):,} documents", "gemsift", "bm25s", "times faster")
    ours, index = best_time(lambda: Index(texts).prepare("bm25"), repeats)
    theirs, peer = best_time(lambda: Peer(texts), repeats)
    show("BM25 index, s", ours, theirs, theirs / ours)
    for title, batches, top in (
        ("a batch, top 10", [queries], 10),
        ("a batch of twenty words each, top 10", [make_queries(texts, count, 20)], 10),
        ("a batch, top 1000", [queries], 1000),
        ("one at a time, top 10", [[query] for query in few], 10),
    ):
        ours = per_query(lambda batch, top=top: index.search(batch, top, "bm25"), batches)
        theirs = per_query(lambda batch, top=top: peer.search(batch, top), batches)
        show(f"BM25 queries, {title}, ms each", ours, theirs, theirs / ours)
    path = folder / "speed.index"
    for title, measure in {
        "the other parts, and saving, s": lambda: best_time(lambda: index.save(path), 1)[0],
        "the file, MB": lambda: round(path.stat().st_size / 1e6),
        "opening it, s": lambda: best_time(lambda: Index.load(path), 3)[0],
        "hybrid queries, one at a time, ms each": lambda: per_query(
            index.search, [[query] for query in few[:30]]
        ),
        "`gemsift search`, start to end, s": lambda: best_time(lambda: gemsift("search", path, few[0]), 2)[0],
    }.items():
        show(title, measure(), "", "")


def per_query(search, batches):
    return 1000 * best_time(lambda: [search(batch) for batch in batches], 3)[0] / sum(map(len, batches))


def small(arguments, folder):
    speed(load(arguments.data, "newsgroups20")["text"].to_list()[: arguments.documents], 2000, 3, folder)


def large(arguments, folder):
    short = [text for name in SHORT for text in load(arguments.data, name)["text"]]
    pairs = np.random.default_rng(0).integers(len(short), size=(arguments.documents, 2)).tolist()
    speed([f"{short[first]} {short[second]}" for first, second in pairs], 1000, 1, folder)


def main():
    parts = {"quality": quality, "small": small, "large": large}
    parser = options(__doc__, JUDGED, parts)
    parser.add_argument("--documents", type=int, default=1_000_000, help="the most to time")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, threads(THREADS):
        for part in chosen(arguments, parts):
            part(arguments, Path(folder))


if __name__ == "__main__":
    main()
