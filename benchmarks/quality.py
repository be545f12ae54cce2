"""Agreement of the groups with the known labels, with k found and with k given.

Every row with text counts, and rows that are set aside count as one group. Only the texts reach the fit.
"""

from common import ENGLISH, LABELLED, header, load, options, show  # isort: skip

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import gemsift


def scores(table, k, encoder, method, seeds):
    """The means over the seeds of the number of groups, AMI and ARI."""
    runs = [
        gemsift.cluster(table["text"], k=k, encoder=encoder, method=method, seed=seed).labels
        for seed in range(seeds)
    ]
    truth = table["label"].to_numpy()
    return np.mean(
        [
            (run.max(), adjusted_mutual_info_score(truth, run), adjusted_rand_score(truth, run))
            for run in runs
        ],
        axis=0,
    )


def main():
    parser = options(__doc__, LABELLED)
    parser.add_argument("--encoder", default="static")
    parser.add_argument(
        "--multilingual-encoder", help="for the sets that are not in English, as BERTopic is run"
    )
    parser.add_argument("--method")
    parser.add_argument("--seeds", type=int, default=1, help="average over the seeds from 0")
    parser.add_argument("--k-given-only", action="store_true")
    arguments = parser.parse_args()
    found = [] if arguments.k_given_only else ["k found", "AMI", "ARI"]
    header("set", "true k", *found, "k given: AMI", "k given: ARI")
    rows = []
    for name in arguments.sets:
        table = load(arguments.data, name)
        k = table["label"].n_unique()
        encoder = (
            arguments.encoder if name in ENGLISH else arguments.multilingual_encoder or arguments.encoder
        )
        count, *unaided = scores(table, None, encoder, arguments.method, arguments.seeds) if found else [None]
        rows.append([*unaided, *scores(table, k, encoder, arguments.method, arguments.seeds)[1:]])
        show(name, k, *([f"{count:.3g}"] if found else []), *rows[-1])
    show("**mean**", "", *([""] if found else []), *np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
