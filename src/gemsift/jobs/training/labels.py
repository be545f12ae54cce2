"""The label column of `train`, the user's priors for it, and columns that give it away."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isfinite

import numpy as np
import polars as pl

from gemsift.classification.splits import FOLDS
from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.errors import InputError
from gemsift.jobs.options import as_names
from gemsift.reading.choices import level_keys
from gemsift.reading.headers import is_blank
from gemsift.reading.measurements import read_labels
from gemsift.reading.wording import counted, listed

type Priors = Mapping[str, float] | str | Sequence[str] | None

# The model holds a weight for each term in each class.
_MOST_CLASSES = 1000
# Below this many rows a column can match the label by luck.
_FEWEST_TO_JUDGE = 20
# A giveaway leaves at most this share of the mistakes of always naming the largest class.
_SLIPS = 0.01


@dataclass(frozen=True, eq=False)
class Labels:
    """Each row's class from 0, largest first, or -1 if it cannot be learned from; and the classes' names."""

    labels: Ints
    names: tuple[str, ...]
    notes: tuple[str, ...]


def read_classes(cells: pl.Series, said: Flags) -> Labels:
    """`said` marks the rows that have a word or a cell to learn from."""
    codes, levels = read_labels(cells)
    labels = np.where(said, codes, -1)
    sizes = np.bincount(labels + 1, minlength=len(levels) + 1)[1:]
    order = sorted(np.flatnonzero(sizes).tolist(), key=lambda at: (-sizes[at], levels[at]))
    names = tuple(levels[at] for at in order)
    _check_classes(cells.name, names, sizes[order], bool(levels))
    ranks = np.full(len(levels) + 1, -1)
    ranks[order] = np.arange(len(order))
    notes = [*_spelling_notes(cells, codes, levels)]
    if silent := int(((codes >= 0) & ~said).sum()):
        lost = [level for level, size in zip(levels, sizes, strict=True) if not size]
        gone = f" No other row is labelled {listed(lost, 5)}." if lost else ""
        notes.append(f"Left out {counted(silent, 'labelled row')} with nothing to learn from.{gone}")
    if rare := [name for name, size in zip(names, sizes[order], strict=True) if size < FOLDS]:
        notes.append(
            f"With fewer than {FOLDS} rows, {counted(len(rare), 'class', 'classes')} could be learned but "
            f"not assessed, and will seldom be predicted: {listed(rare, 8)}."
        )
    return Labels(ranks[labels], names, tuple(notes))


def _check_classes(column: str, names: Sequence[str], sizes: Ints, any_label: bool) -> None:
    if not names:
        what = (
            f'No row with a label in "{column}" has a word or a value'
            if any_label
            else f'"{column}" is empty'
        )
        raise InputError(f"--label: {what}, so there is nothing to learn from. Check the columns you named.")
    if len(names) == 1:
        raise InputError(
            f'--label: every usable row of "{column}" is "{names[0]}". A classifier needs rows of two '
            "classes or more; to find groups without labels, use gemsift cluster."
        )
    lone = int((sizes == 1).sum())
    if lone == len(names) or (2 * lone > sizes.sum() >= _FEWEST_TO_JUDGE) or len(names) > _MOST_CLASSES:
        raise InputError(
            f'--label: "{column}" has {len(names):,} different values in {sizes.sum():,} rows, so it '
            f"looks like an id or a measurement. Name a column of up to {_MOST_CLASSES:,} classes."
        )


def _spelling_notes(cells: pl.Series, codes: Ints, levels: Sequence[str]) -> Iterator[str]:
    written = cells.cast(pl.String)
    if empty := int((codes < 0).sum()):
        marks = written.filter(pl.Series(codes < 0) & ~is_blank(written)).unique().sort().to_list()
        marked = f", or with {listed(marks, 4)}" if marks else ""
        yield f"Left out {counted(empty, 'row')} with no label{marked}."
    spellings = pl.DataFrame({"code": codes, "as": written}).unique().filter(pl.col("code") >= 0)
    merged = spellings.filter(pl.len().over("code") > 1).sort("code", "as")
    if merged.height:
        first = merged["code"][0]
        others = [own for own in merged.filter(code=first)["as"] if own != levels[first]]
        yield (
            f"Merged labels that differ only in case, spacing or the like in "
            f"{counted(merged['code'].n_unique(), 'class', 'classes')}, "
            f'such as {listed(others, 3)} into "{levels[first]}".'
        )


def giveaway(values: Floats, labels: Ints) -> str:
    """ "restates" if each value has one class, "separates" if ranges of values or the gaps do, else ""."""
    if len(labels) < _FEWEST_TO_JUDGE:
        return ""
    classes, codes = int(labels.max()) + 1, np.unique(values, return_inverse=True)[1]
    allowed = _SLIPS * np.count_nonzero(labels)
    pairs, counts = np.unique(codes * classes + labels, return_counts=True)
    majorities = np.zeros(codes.max() + 1, np.int64)
    np.maximum.at(majorities, pairs // classes, counts)
    if len(labels) - majorities.sum() > allowed:
        return ""
    if len(majorities) <= classes + 1:
        return "restates" if FOLDS * len(majorities) <= len(labels) else ""
    # A value that never recurs has one class too, so then the classes must lie in a few runs.
    runs = np.count_nonzero(np.diff(pairs % classes)) + 1
    return "separates" if runs <= classes + 2 * allowed or 20 * len(majorities) <= len(labels) else ""


def read_priors(priors: Priors, names: Sequence[str], shares: Floats) -> Floats | None:
    """(classes,) shares, from "equal", a mapping, or strings such as "spam=0.1".

    Classes that are not named divide what is left as they do in training.
    """
    if priors == "equal" or (not isinstance(priors, Mapping) and as_names(priors) == ("equal",)):
        return np.full(len(names), 1 / len(names))
    if not (given := _given_priors(priors)):
        return None
    places = {key: at for at, key in enumerate(level_keys(pl.Series(names)))}
    chosen = np.full(len(names), np.nan)
    for (name, share), key in zip(
        given.items(), level_keys(pl.Series([own.strip() for own in given])), strict=True
    ):
        if key not in places:
            raise InputError(f'--class-prior: there is no class "{name}". The classes are {listed(names)}.')
        chosen[places[key]] = share
    free, total = np.isnan(chosen), np.nansum(chosen)
    if free.any() and total >= 1:
        others = [name for name, own in zip(names, free, strict=True) if own]
        raise InputError(
            f"--class-prior: the shares add up to {total:g}, which leaves nothing for "
            f"{listed(others, 5)}. Lower them, or name every class."
        )
    chosen[free] = shares[free] / shares[free].sum() * (1 - total)
    return chosen / chosen.sum()


def _given_priors(priors: Priors) -> dict[str, float]:
    pairs = (
        priors.items()
        if isinstance(priors, Mapping)
        else (str(own).rpartition("=")[::2] for own in as_names(priors))
    )
    given = {}
    for name, share in pairs:
        try:
            given[str(name)] = value = float(share)
        except TypeError, ValueError:
            value = 0.0
        if name == "" or not isfinite(value) or value <= 0:
            raise InputError(
                f'--class-prior takes "equal", or CLASS=SHARE with a share above 0, '
                f'such as "spam=0.1"; not {share!r}.'
            )
    return given
