"""The candidates that `train` compares, for text, for a table, and for both."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf, sqrt

from gemsift.classification import learners
from gemsift.classification.bayes import COMPLEMENT, MULTINOMIAL
from gemsift.classification.learners import Lesson, Linear
from gemsift.classification.views import BANDED, LEVELS, NEARNESS, NUMBERS, POWERS, TERMS

AUTO, BAYES, CENTROID, LINEAR, BLEND = METHODS = ("auto", "naive-bayes", "centroid", "linear", "blend")
#: For rows of about unit length. Half or twice this changes little, so it is not searched.
COST = 0.5
#: Smoothing for tf-idf weights, which are far smaller than counts. A complement's sums are the larger.
MULTINOMIAL_ALPHA, COMPLEMENT_ALPHA = 0.02, 0.2
#: Of the discriminant: on an encoder's vectors, on a table's columns, and on nearness to landmarks.
VECTOR_SHRINKAGE, _CELL_SHRINKAGE, _CURVED_SHRINKAGE = 0.3, 0.002, 0.01


@dataclass(frozen=True, eq=False)
class Member:
    """A learner with its settings, the views that it reads, and whether it needs more than their sums."""

    fit: Callable[[Lesson], Linear]
    views: tuple[str, ...]
    reads_rows: bool = False


@dataclass(frozen=True, eq=False)
class Candidate:
    """Members whose scores are added, with weights that are learned on rows that they have not seen."""

    name: str
    method: str
    members: tuple[Member, ...]


def candidates(method: str, text: bool, encoders: Sequence[str], columns: int) -> list[Candidate]:
    """Those of one method, or all for "auto". `encoders` are views, and `columns` counts the table's."""
    if not columns:
        found = list(_for_text(encoders))
    else:
        found = list(_for_both(encoders, columns) if text else _for_table(columns))
    members = members_of(found)
    found.append(Candidate("blend of all", BLEND, members))
    return [candidate for candidate in found if method in (AUTO, candidate.method)]


def members_of(candidates: Sequence[Candidate]) -> tuple[Member, ...]:
    return tuple(dict.fromkeys(member for candidate in candidates for member in candidate.members))


def views_of(members: Sequence[Member]) -> set[str]:
    return {view for member in members for view in member.views}


def _bayes(model: str, alpha: float) -> Member:
    return Member(partial(learners.word_bayes, model=model, alpha=alpha), (TERMS,))


def _svm(scales: dict[str, float], *, telling: bool = False) -> Member:
    return Member(
        partial(learners.linear_svm, scales=scales, cost=COST, telling=telling), tuple(scales), True
    )


def _discriminant(views: Sequence[str], shrinkage: float) -> Member:
    return Member(
        partial(learners.discriminant, views=views, shrinkage=shrinkage), tuple(views), shrinkage < inf
    )


_MULTINOMIAL, _COMPLEMENT = _bayes(MULTINOMIAL, MULTINOMIAL_ALPHA), _bayes(COMPLEMENT, COMPLEMENT_ALPHA)
_WORD_CENTROID = Member(learners.word_centroid, (TERMS,))
_CELL_BAYES = Member(learners.cell_bayes, (LEVELS, POWERS))
_CELL_CENTROID = _discriminant((NUMBERS, LEVELS), inf)
_CELL_DISCRIMINANT = _discriminant((NUMBERS, LEVELS), _CELL_SHRINKAGE)
_CURVED = _discriminant((NUMBERS, LEVELS, NEARNESS), _CURVED_SHRINKAGE)


def _for_text(encoders: Sequence[str]) -> Iterator[Candidate]:
    plain, telling = _svm({TERMS: 1}), _svm({TERMS: 1}, telling=True)
    yield Candidate("multinomial Naive Bayes", BAYES, (_MULTINOMIAL,))
    yield Candidate("complement Naive Bayes", BAYES, (_COMPLEMENT,))
    yield Candidate("nearest centroid", CENTROID, (_WORD_CENTROID,))
    yield Candidate("linear SVM", LINEAR, (plain,))
    yield Candidate("linear SVM on telling terms", LINEAR, (telling,))
    if encoders:
        plain = _svm(dict.fromkeys((TERMS, *encoders), 1))
        yield Candidate("linear SVM with encoder", LINEAR, (plain,))
        yield Candidate("discriminant on encoder", LINEAR, (_discriminant(encoders, VECTOR_SHRINKAGE),))
    yield Candidate("SVM + complement Bayes", BLEND, (plain, _COMPLEMENT))
    yield Candidate("SVM + multinomial Bayes", BLEND, (plain, _MULTINOMIAL))


def _for_table(columns: int) -> Iterator[Candidate]:
    yield Candidate("Naive Bayes", BAYES, (_CELL_BAYES,))
    yield Candidate("nearest centroid", CENTROID, (_CELL_CENTROID,))
    yield Candidate("linear discriminant", LINEAR, (_CELL_DISCRIMINANT,))
    yield Candidate("linear SVM", LINEAR, (_svm(_cell_scales(columns)),))
    yield Candidate("kernel discriminant", LINEAR, (_CURVED,))


def _for_both(encoders: Sequence[str], columns: int) -> Iterator[Candidate]:
    words = _svm(dict.fromkeys((TERMS, *encoders), 1))
    yield Candidate("Naive Bayes", BAYES, (_MULTINOMIAL, _CELL_BAYES))
    yield Candidate("complement Naive Bayes", BAYES, (_COMPLEMENT, _CELL_BAYES))
    yield Candidate("nearest centroid", CENTROID, (_WORD_CENTROID, _CELL_CENTROID))
    yield Candidate("linear SVM on text alone", LINEAR, (words,))
    yield Candidate("discriminant on columns alone", LINEAR, (_CELL_DISCRIMINANT,))
    yield Candidate("linear SVM", LINEAR, (_svm({TERMS: 1} | _cell_scales(columns)),))
    if encoders:
        scales = dict.fromkeys((TERMS, *encoders), 1.0) | _cell_scales(columns)
        yield Candidate("linear SVM with encoder", LINEAR, (_svm(scales),))
    yield Candidate("SVM + kernel discriminant", BLEND, (words, _CURVED))


def _cell_scales(columns: int) -> dict[str, float]:
    """Brings a row to about unit length."""
    return dict.fromkeys((LEVELS, BANDED, NUMBERS), 1 / sqrt(columns))
