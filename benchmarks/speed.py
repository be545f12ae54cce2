"""The whole command against BERTopic's defaults: wall time and peak memory of each as a process.

gemsift reads the file and writes all its results. BERTopic reads the file and fits; its encoder is
downloaded beforehand. "First run" gives gemsift an empty cache, so it compiles its kernels.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from common import header, options, show

PEER = """
import sys
import pandas
from bertopic import BERTopic
texts = pandas.read_csv(sys.argv[1], keep_default_na=False)["text"].tolist()
BERTopic().fit_transform(texts)
"""
DOWNLOAD = (
    "from sentence_transformers import SentenceTransformer as S; S('sentence-transformers/all-MiniLM-L6-v2')"
)


def measure(*arguments, python=sys.executable, **variables):
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [python, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | variables,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {process.args}")
    return time.perf_counter() - start, usage.ru_maxrss // 1024


def time_gemsift(path, **variables):
    with tempfile.TemporaryDirectory() as folder:
        return measure("-m", "gemsift", "cluster", path, "-o", folder, **variables)


def main():
    parser = options(__doc__, ("bbc_news", "banking77"))
    parser.add_argument(
        "--bertopic",
        default=sys.executable,
        help="a Python that has it; it needs an older, slower tokenizers",
    )
    arguments = parser.parse_args()
    measure("-c", DOWNLOAD, python=arguments.bertopic)
    print(f"gemsift --help: {min(measure('-m', 'gemsift', '--help')[0] for _ in range(3)):.2f} s\n")
    header(
        "set",
        "gemsift, s",
        "BERTopic, s",
        "times faster",
        "gemsift, MB",
        "BERTopic, MB",
        "first run, s",
        "times faster",
    )
    ratios = []
    for name in arguments.sets:
        path = arguments.data / name / "docs.csv.gz"
        with tempfile.TemporaryDirectory() as cache:
            first = time_gemsift(path, NUMBA_CACHE_DIR=cache)[0]
            ours, our_memory = statistics.median_low(
                time_gemsift(path, NUMBA_CACHE_DIR=cache) for _ in range(5)
            )
        theirs, their_memory = measure("-c", PEER, path, python=arguments.bertopic)
        ratios.append(theirs / ours)
        show(
            name,
            f"{ours:.2f}",
            f"{theirs:.1f}",
            f"{theirs / ours:.1f}",
            our_memory,
            their_memory,
            f"{first:.1f}",
            f"{theirs / first:.1f}",
        )
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f} times faster")


if __name__ == "__main__":
    main()
