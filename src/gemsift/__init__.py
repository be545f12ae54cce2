"""Find the groups in a pile of documents or a table of users, name them, and show them in a report.

>>> result = gemsift.cluster("requests.csv")
>>> result.save("out")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gemsift.compute.forks import watch_forks
from gemsift.errors import GemsiftError, InputError, MissingExtraError, ModelFileError, OutputError

if TYPE_CHECKING:
    from gemsift.clustering.gem.estimator import GEM
    from gemsift.features.lsi import LSI
    from gemsift.features.vectorizer import Vectorizer
    from gemsift.jobs.assign import Assigned, Model, assign, load
    from gemsift.jobs.cluster import cluster
    from gemsift.jobs.compare import compare
    from gemsift.jobs.evaluate import evaluate
    from gemsift.jobs.result import Result
    from gemsift.language.lexicons import stop_words

__version__ = "0.1.0"
__all__ = [
    "GEM",
    "LSI",
    "Assigned",
    "GemsiftError",
    "InputError",
    "MissingExtraError",
    "Model",
    "ModelFileError",
    "OutputError",
    "Result",
    "Vectorizer",
    "assign",
    "cluster",
    "compare",
    "evaluate",
    "load",
    "stop_words",
]

# Imported on first use: scikit-learn alone takes about a second to load.
_HOMES = {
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
    "stop_words": "language.lexicons",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gemsift' has no attribute {name!r}")
    return getattr(import_module(f"gemsift.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


watch_forks()
