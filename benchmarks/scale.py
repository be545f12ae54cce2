"""Time, memory and quality of `gemsift cluster` as the input grows, and whether it finds a rare group.

A document joins random texts that share a label: two for a short one, and forty for a long one. All are
distinct. Each run is the whole command, from the CSV file to the last file written. The file has no labels.
"""

import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

from common import chosen, by_name, CACHE, header, load, options, show  # isort: skip

import numpy as np
import polars as pl
from speed import DOWNLOAD, PEER, measure

PEER_DOCUMENTS = 20_000
RARE_SHARES = (0.001, 0.004, 0.01)
# A subject that is foreign to programmers' questions, news and search results alike.
RARE_SET, RARE_LABEL = "banking77", "change_pin"


def joined_pairs(table, size):
    return joined(table, size, 2).select("text")


def joined(table, size, count):
    left = table.select("text", "label").sample(size, with_replacement=True, seed=0)
    partners = (pl.col("text").shuffle(seed=seed).over("label") for seed in range(1, count))
    return left.with_columns(text=pl.concat_str("text", *partners, separator=" "))


def distinct(table, size, count):
    found = joined(table, size + size // 4, count).unique("text", maintain_order=True)
    if found.height < size:
        raise SystemExit(f"These sets have too few texts for {size:,} distinct documents.")
    return found.head(size)


def generate(arguments, size, count, rare, path):
    tables = [load(arguments.data, name).select("text", pl.col("label") + name) for name in arguments.sets]
    parts = [distinct(pl.concat(tables), size - rare, count)]
    if rare:
        parts.append(distinct(load(arguments.data, RARE_SET).filter(label=RARE_LABEL), rare, count))
    table = pl.concat(parts)
    np.save(path.with_suffix(".npy"), table["label"].rank("dense").to_numpy())
    table.select("text").write_csv(draft := path.with_suffix(".draft"))
    draft.rename(path)


def apart(function, *arguments):
    """In another process, since a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def documents(arguments, size, count=2, rare=0):
    path = CACHE / f"scale_{'_'.join(arguments.sets)}_{size}_{count}_{rare}.csv"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        apart(generate, arguments, size, count, rare, path)
    return path


def judge(path, folder, rare):
    """The groups found and their AMI; and the recall and precision of the group nearest the rare one."""
    from sklearn.metrics import adjusted_mutual_info_score

    groups = pl.read_csv(Path(folder) / "assignments.csv", columns=["group"])["group"].fill_null(0).to_numpy()
    figures = [int(groups.max()), adjusted_mutual_info_score(np.load(path.with_suffix(".npy")), groups)]
    if rare:
        held = np.bincount(groups[-rare:])
        figures += [held.max() / rare, held.max() / np.count_nonzero(groups == held.argmax())]
    return figures


def cluster(path, rare=0):
    with tempfile.TemporaryDirectory() as folder:
        return *measure("-m", "gemsift", "cluster", path, "-o", folder), *apart(judge, path, folder, rare)


def growth(arguments, size, count):
    header("documents", "file, MB", "seconds", "peak MB", "groups", "AMI")
    runs = []
    for own in (size // 100, size // 10, size):
        path = documents(arguments, own, count)
        if not runs:
            cluster(documents(arguments, 30_000))  # Compiles whatever is not in the cache.
        runs.append(cluster(path))
        show(f"{own:,}", path.stat().st_size // 2**20, f"{runs[-1][0]:.1f}", *runs[-1][1:])
    print(f"\nTen times the documents take {runs[-1][0] / runs[-2][0]:.1f} times as long.")


def short(arguments):
    growth(arguments, arguments.documents, 2)


def long(arguments):
    growth(arguments, arguments.documents // 2, 40)


def rare(arguments):
    header("documents", "rare ones", "seconds", "peak MB", "groups", "AMI", "recall", "precision")
    for size, share in product((arguments.documents // 100, arguments.documents // 10), RARE_SHARES):
        planted = round(share * size)
        seconds, *figures = cluster(documents(arguments, size, rare=planted), planted)
        show(f"{size:,}", planted, f"{seconds:.1f}", *figures)


def assign(arguments):
    header("documents assigned", "seconds", "peak MB")
    with tempfile.TemporaryDirectory() as folder:
        measure("-m", "gemsift", "cluster", documents(arguments, 30_000), "-o", folder)
        for size in (arguments.documents // 10, arguments.documents):
            path, output = documents(arguments, size), Path(folder) / "new.csv"
            seconds, memory = measure("-m", "gemsift", "assign", folder, path, "-o", output)
            show(f"{size:,}", f"{seconds:.1f}", memory)


def peer(arguments):
    """Needs BERTopic."""
    measure("-c", DOWNLOAD)
    seconds, memory = measure("-c", PEER, documents(arguments, PEER_DOCUMENTS))
    header("BERTopic's documents", "seconds", "peak MB")
    show(f"{PEER_DOCUMENTS:,}", f"{seconds:.1f}", memory)


PARTS = by_name(short, long, rare, assign, peer)


def main():
    parser = options(__doc__, ("stackoverflow",), PARTS)
    parser.add_argument("--documents", type=int, default=1_000_000, help="the most; half as many if long")
    arguments = parser.parse_args()
    for part in chosen(arguments, PARTS):
        part(arguments)


if __name__ == "__main__":
    main()
