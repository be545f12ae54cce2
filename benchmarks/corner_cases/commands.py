"""Each command's arguments, and the script that a user of its peer would write.

Where another benchmark has the peer's code, its source is copied in, so that the script imports no more.
"""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from inspect import getsource

BERTOPIC = "cluster-bertopic"
USUAL = (300, 3_000, 30_000)
READ = """
import csv, pickle, sys
rows = list(csv.DictReader(open(sys.argv[1], newline="")))
texts = [row.get("text") for row in rows]
"""
PIPELINE = """
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
space = make_pipeline(TfidfVectorizer(stop_words="english", min_df=2), TruncatedSVD(100), Normalizer())
"""
CLUSTER = "pickle.dump(make_pipeline(space, KMeans(8, n_init=10)).fit(texts), open(sys.argv[2], 'wb'))"
ASSIGN = """
labels = pickle.load(open(sys.argv[2], "rb")).predict(texts)
csv.writer(sys.stdout).writerows(zip(texts, labels))
"""
COMPARE = """
from sklearn.cluster import BisectingKMeans
from sklearn.decomposition import NMF
from sklearn.metrics import adjusted_mutual_info_score
vectors, weights = space.fit_transform(texts), space[0].transform(texts)
found = [method(8, n_init=10).fit_predict(vectors) for method in (KMeans, BisectingKMeans)]
found.append(NMF(8, beta_loss="kullback-leibler", solver="mu").fit_transform(weights).argmax(axis=1))
print([adjusted_mutual_info_score([row["label"] for row in rows], labels) for labels in found])
"""
SEGMENT = """
import sys, numpy
from sklearn.mixture import GaussianMixture
table = numpy.loadtxt(sys.argv[1], delimiter=",", skiprows=1)
fits = [GaussianMixture(k, n_init=10).fit(table) for k in range(1, 13)]
print(min(fits, key=lambda fit: fit.bic(table)).predict(table))
"""
TRAIN = """
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC
steps = Pipeline([("words", TfidfVectorizer(ngram_range=(1, 2), min_df=2)), ("model", LinearSVC())])
search = GridSearchCV(steps, {"model": [MultinomialNB(), ComplementNB(), LinearSVC()]}, n_jobs=2)
pickle.dump(search.fit(texts, [row["label"] for row in rows]), open(sys.argv[2], "wb"))
"""
INDEX = "Peer(texts).model.save(sys.argv[2], corpus=texts)"
SEARCH = """
import sys, bm25s, Stemmer
words = bm25s.tokenize(sys.argv[2], stopwords="en", stemmer=Stemmer.Stemmer("english"), return_ids=False)
print(bm25s.BM25.load(sys.argv[1], load_corpus=True, mmap=True).retrieve(words, k=10))
"""
AGREEMENT = """
from sklearn import metrics as m
pair = [[row[name] for row in rows] for name in ("label", "group")]
print(m.adjusted_rand_score(*pair), m.adjusted_mutual_info_score(*pair), m.v_measure_score(*pair))
"""
LEXRANK = """
import re
from types import SimpleNamespace
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.nlp.stemmers import Stemmer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words
topics = {}
for row in rows:
    topics.setdefault(row["topic"], []).extend(re.split(r"(?<=[.!?]) +", row["text"]))
"""
STOP_WORDS = "from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS as words; print(*words)"


@dataclass(frozen=True)
class Case:
    """`lines(inputs, size, arguments)` gives gemsift's arguments and the peer's whole command."""

    peer: str
    lines: Callable
    sizes: tuple[int, int, int] = USUAL


def script(code, *arguments):
    return [sys.executable, "-c", code, *arguments]


def prepare(made, command):
    if not made.exists():
        subprocess.run(command, check=True, capture_output=True)


def cluster(inputs, size, _):
    path, folder = inputs.csv("documents", size), inputs.folder
    peer = script(READ + PIPELINE + CLUSTER, path, folder / f"model{size}.pickle")
    return ["cluster", path, "-o", folder / f"groups{size}"], peer


def against_bertopic(inputs, size, arguments):
    from speed import PEER

    return cluster(inputs, size, arguments)[0], [
        arguments.bertopic,
        "-c",
        PEER,
        inputs.csv("documents", size),
    ]


def segment(inputs, size, _):
    path = inputs.csv("table", size)
    return ["cluster", path, "-o", inputs.folder / f"segments{size}"], script(SEGMENT, path)


def assign(inputs, size, arguments):
    ours, peer = cluster(inputs, USUAL[1], arguments)
    prepare(ours[-1], [sys.executable, "-m", "gemsift", *ours])
    prepare(peer[-1], peer)
    path = inputs.csv("documents", size + 1)
    return ["assign", ours[-1] / "model.gemsift", path], script(READ + ASSIGN, path, peer[-1])


def compare(inputs, size, _):
    path = inputs.csv("documents", size)
    methods = [word for name in ("kmeans", "divisive", "plsi") for word in ("--method", name)]
    return ["compare", path, "--label", "label", "-k", 8, *methods], script(READ + PIPELINE + COMPARE, path)


def train(inputs, size, _):
    path, folder = inputs.csv("documents", size), inputs.folder
    ours = ["train", path, "--label", "label", "-o", folder / "classes.gemsift"]
    return ours, script(READ + TRAIN, path, folder / "classes.pickle")


def index(inputs, size, _):
    from search import Peer

    path, folder = inputs.csv("documents", size), inputs.folder
    # Its Numba backend would compile in every process.
    code = f"{READ}import bm25s, Stemmer\n{getsource(Peer).replace('numba', 'numpy')}{INDEX}"
    ours = ["index", path, "--encoder", "none", "-o", folder / f"words{size}.index"]
    return ours, script(code, path, folder / f"bm25s{size}")


def search(inputs, size, arguments):
    ours, peer = index(inputs, size, arguments)
    prepare(ours[-1], [sys.executable, "-m", "gemsift", *ours])
    prepare(peer[-1], peer)
    query = "blood flow in the boundary layer"
    return ["search", ours[-1], query, "--rank", "bm25"], script(SEARCH, peer[-1], query)


def evaluate_run(inputs, size, _):
    from ranking import PEER, made_up

    run, qrels = made_up(size, inputs.folder)
    return ["evaluate", run, "--qrels", qrels], script(PEER, qrels, run)


def evaluate_groups(inputs, size, _):
    path = inputs.csv("labellings", size)
    return ["evaluate", path, "--truth", "label"], script(READ + AGREEMENT, path)


def extract(inputs, size, arguments):
    from extraction import PEER, SHARED, write_folder

    folder, code = inputs.folder / f"files{size}", inputs.folder / "convert.py"
    if not folder.exists():
        articles = inputs.abstracts["text"].sample(size, seed=0).str.replace_all(". ", ".\n", literal=True)
        write_folder(folder, articles.to_list(), SHARED)
        code.write_text(PEER)
    return ["extract", folder], [arguments.markitdown, code, folder]


def annotate(inputs, size, _):
    from annotation import PIPE

    return ["annotate", path := inputs.csv("reviews", size)], script(PIPE, path)


def sentiment(inputs, size, _):
    from sentiment import VADER_COMMAND

    path = inputs.csv("reviews", size)
    return ["sentiment", path], script(VADER_COMMAND, path, inputs.folder / "vader.csv")


def summarize(inputs, size, _):
    from summaries import WORD, lexrank

    path = inputs.csv("topics", size)
    code = f"{READ}{LEXRANK}WORD = re.compile({WORD.pattern!r})\n{getsource(lexrank)}print(lexrank(topics))"
    return ["summarize", path, "--by", "topic"], script(code, path)


CASES = {
    "cluster": Case("stand-in: tf-idf, SVD and KMeans, with k given and no report", cluster),
    BERTOPIC: Case("BERTopic", against_bertopic),
    "cluster-table": Case("GaussianMixture, 10 starts, k by BIC", segment),
    "assign": Case("stand-in: that pipeline's predict", assign),
    "compare": Case("scikit-learn's three like methods", compare),
    "train": Case("GridSearchCV of three models", train, (300, 2_000, 20_000)),
    "index": Case("bm25s", index),
    "search": Case("bm25s", search),
    "evaluate-run": Case("ir-measures; size in queries", evaluate_run, (20, 200, 2_000)),
    "evaluate-groups": Case("sklearn.metrics", evaluate_groups, (300, 30_000, 300_000)),
    "extract": Case("MarkItDown", extract, (6, 60, 600)),
    "annotate": Case("spaCy's pipe", annotate, (30, 300, 3_000)),
    "sentiment": Case("VADER", sentiment, (300, 10_000, 100_000)),
    "summarize": Case("sumy's LexRank", summarize),
    "stop-words": Case(
        "scikit-learn's list", lambda *_: (["stop-words", "en"], script(STOP_WORDS)), (1, 1, 1)
    ),
}
