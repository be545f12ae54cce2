"""Find the groups in a pile of documents or a table of users, name them, and show them in a report.

>>> result = gemsift.cluster("requests.csv")
>>> result.save("out")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gemsift.compute.forks import watch_forks
from gemsift.errors import GemsiftError, InputError, MissingExtraError, ModelFileError, OutputError

if TYPE_CHECKING:
    from gemsift.classification.naive_bayes import NaiveBayes
    from gemsift.clustering.estimators.buckshot import Buckshot
    from gemsift.clustering.estimators.coclustering import CoClustering
    from gemsift.clustering.estimators.divisive import DivisiveClustering
    from gemsift.clustering.estimators.fuzzy_coclustering import FuzzyCoClustering
    from gemsift.clustering.estimators.genetic import GeneticHierarchy
    from gemsift.clustering.estimators.hac import HAC
    from gemsift.clustering.estimators.mst import MSTClustering
    from gemsift.clustering.estimators.multinomial import MultinomialMixture
    from gemsift.clustering.estimators.nearest_neighbor import NearestNeighborClustering
    from gemsift.clustering.estimators.plsi import PLSI
    from gemsift.clustering.estimators.spherical_kmeans import SphericalKMeans
    from gemsift.clustering.gem.estimator import GEM
    from gemsift.evaluation.shape import coherence
    from gemsift.features.category_lsi import CategoryLSI
    from gemsift.features.factors import SparseFactorAnalysis
    from gemsift.features.lsi import LSI
    from gemsift.features.selection import InformationGain
    from gemsift.features.term_clusters import TermClusters
    from gemsift.features.vectorizer import Vectorizer
    from gemsift.jobs.annotate import annotate
    from gemsift.jobs.assign import Assigned, Classifier, Model, assign, load
    from gemsift.jobs.cluster import cluster
    from gemsift.jobs.compare import compare
    from gemsift.jobs.evaluate import evaluate
    from gemsift.jobs.extract import extract
    from gemsift.jobs.index import index
    from gemsift.jobs.matches import Matches
    from gemsift.jobs.result import Result
    from gemsift.jobs.search import search
    from gemsift.jobs.sentiment import sentiment
    from gemsift.jobs.summarize import summarize
    from gemsift.jobs.train import train
    from gemsift.jobs.training.result import Trained
    from gemsift.language.lexicons import stop_words
    from gemsift.retrieval.index import Index
    from gemsift.retrieval.top import Hits

__version__ = "0.1.0"
__all__ = [
    "GEM",
    "HAC",
    "LSI",
    "PLSI",
    "Assigned",
    "Buckshot",
    "CategoryLSI",
    "Classifier",
    "CoClustering",
    "DivisiveClustering",
    "FuzzyCoClustering",
    "GemsiftError",
    "GeneticHierarchy",
    "Hits",
    "Index",
    "InformationGain",
    "InputError",
    "MSTClustering",
    "Matches",
    "MissingExtraError",
    "Model",
    "ModelFileError",
    "MultinomialMixture",
    "NaiveBayes",
    "NearestNeighborClustering",
    "OutputError",
    "Result",
    "SparseFactorAnalysis",
    "SphericalKMeans",
    "TermClusters",
    "Trained",
    "Vectorizer",
    "annotate",
    "assign",
    "cluster",
    "coherence",
    "compare",
    "evaluate",
    "extract",
    "index",
    "load",
    "search",
    "sentiment",
    "stop_words",
    "summarize",
    "train",
]

# Imported on first use: scikit-learn alone takes about a second to load.
_HOMES = {
    "Buckshot": "clustering.estimators.buckshot",
    "CoClustering": "clustering.estimators.coclustering",
    "DivisiveClustering": "clustering.estimators.divisive",
    "FuzzyCoClustering": "clustering.estimators.fuzzy_coclustering",
    "GeneticHierarchy": "clustering.estimators.genetic",
    "HAC": "clustering.estimators.hac",
    "MSTClustering": "clustering.estimators.mst",
    "MultinomialMixture": "clustering.estimators.multinomial",
    "NearestNeighborClustering": "clustering.estimators.nearest_neighbor",
    "PLSI": "clustering.estimators.plsi",
    "SphericalKMeans": "clustering.estimators.spherical_kmeans",
    "InformationGain": "features.selection",
    "TermClusters": "features.term_clusters",
    "CategoryLSI": "features.category_lsi",
    "SparseFactorAnalysis": "features.factors",
    "coherence": "evaluation.shape",
    "GEM": "clustering.gem.estimator",
    "LSI": "features.lsi",
    "Vectorizer": "features.vectorizer",
    "Assigned": "jobs.assign",
    "Model": "jobs.assign",
    "assign": "jobs.assign",
    "load": "jobs.assign",
    "cluster": "jobs.cluster",
    "compare": "jobs.compare",
    "evaluate": "jobs.evaluate",
    "Result": "jobs.result",
    "Index": "retrieval.index",
    "NaiveBayes": "classification.naive_bayes",
    "index": "jobs.index",
    "search": "jobs.search",
    "train": "jobs.train",
    "extract": "jobs.extract",
    "annotate": "jobs.annotate",
    "sentiment": "jobs.sentiment",
    "summarize": "jobs.summarize",
    "Classifier": "jobs.assign",
    "Trained": "jobs.training.result",
    "Matches": "jobs.matches",
    "Hits": "retrieval.top",
    "stop_words": "language.lexicons",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gemsift' has no attribute {name!r}")
    return getattr(import_module(f"gemsift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


watch_forks()
