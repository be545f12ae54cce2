"""The tempered search against independent restarts of EM that get the same time, both on one thread.

Both have the same rows, kernels and objective. A run succeeds if it ends within 1 of the best objective that
any run of either reached.
"""

from common import header, load_table, options, show  # isort: skip

import time

import numpy as np

from gemsift.clustering.gem.fitting import Fitter, Options
from gemsift.clustering.gem.moves import Move
from gemsift.clustering.gem.starts import by_seeding
from gemsift.compute.blocks import threads

HARD = ("wine", "crabs", "sipu_s4", "sipu_a3", "sipu_birch1")


def contest(matrix, k, seed):
    """Both objectives, the number of restarts, the chains' exchange rates and the seconds."""
    rows = len(matrix)
    # The sample is the same in every run, so that objectives can be compared.
    search = Fitter(matrix, np.ones(rows), np.zeros((rows, 0)), None, Options(k, merge=False)).search
    problem, search.generator = search.problem, np.random.default_rng(seed)

    def finished(replica):
        return replica.after(problem, Move(replica.state.mixture), 500, 1e-6 * problem.total).state.objective

    start = time.perf_counter()
    tempered = finished(search.solve(k))
    seconds, restarts = time.perf_counter() - start, []
    while time.perf_counter() - start < 2 * seconds:
        restarts.append(finished(by_seeding(problem, search.whole, k, search.generator)))
    return tempered, max(restarts), len(restarts), search.runs[k].exchange_rates, seconds


def main():
    parser = options(__doc__, HARD)
    parser.add_argument("--runs", type=int, default=20)
    arguments = parser.parse_args()
    titles = (
        "tempering succeeds",
        "restarts succeed",
        "mean shortfall of each",
        "restarts a run",
        "exchange rates",
    )
    header("set", "seconds", *titles)
    for name in arguments.sets:
        table, truth = load_table(arguments.data, name)
        with threads(1):
            runs = [contest(table.to_numpy(), len(set(truth)), seed) for seed in range(arguments.runs + 1)][
                1:
            ]
        tempered, restarted, counts, rates, seconds = map(np.array, zip(*runs, strict=True))
        shortfalls = max(tempered.max(), restarted.max()) - np.array([tempered, restarted])
        show(
            name,
            f"{seconds.mean():.2f}",
            *(f"{hits} of {len(runs)}" for hits in (shortfalls < 1).sum(axis=1)),
            ", ".join(f"{mean:.1f}" for mean in shortfalls.mean(axis=1)),
            f"{counts.mean():.1f}",
            ", ".join(f"{rate:.2f}" for rate in rates.mean(axis=0)),
        )


if __name__ == "__main__":
    main()
