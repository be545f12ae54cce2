"""Vectorizer against TfidfVectorizer, and LSI(200) against TruncatedSVD(200), on all cores.

Each time is the shortest of several runs. TfidfVectorizer runs with its defaults, so it neither stems
nor detects the language. Both SVDs get the same float64 matrix.
"""

from common import chosen, ENGLISH, best_time, header, load, options, show  # isort: skip

from scipy.stats import gmean
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

from gemsift import LSI, Vectorizer

# The last two took no part in tuning. TfidfVectorizer cannot split Chinese, so that set is left out.
SETS = (*ENGLISH, "gnad_de", "scifact", "cranfield", "med")


def time_vectorizers(texts):
    ours, theirs = (
        best_time(lambda m=method: m().fit_transform(texts), 7)[0] for method in (Vectorizer, TfidfVectorizer)
    )
    return ours, theirs, theirs / ours


def time_svds(texts):
    matrix = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    (ours, lsi), (theirs, svd) = (
        best_time(lambda m=method: m(200, random_state=0).fit(matrix), 2) for method in (LSI, TruncatedSVD)
    )
    return (
        ours,
        theirs,
        theirs / ours,
        lsi.explained_variance_ratio_.sum() / svd.explained_variance_ratio_.sum(),
    )


def main():
    parts = {
        "vectorizer": (time_vectorizers, "Vectorizer, s", "TfidfVectorizer, s", "times faster"),
        "lsi": (time_svds, "LSI, s", "TruncatedSVD, s", "times faster", "variance, ours / theirs"),
    }
    arguments = options(__doc__, SETS, parts).parse_args()
    for measure, *titles in chosen(arguments, parts):
        header("set", *titles)
        rows = []
        for name in arguments.sets:
            rows.append(measure(load(arguments.data, name)["text"].to_list()))
            show(name, *map(float, rows[-1]))
        show("**geometric mean**", *gmean(rows))


if __name__ == "__main__":
    main()
