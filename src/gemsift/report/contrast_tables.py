"""Each described column's findings, and its table of groups by values, cut to a size that a page can hold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup, escape

from gemsift.reading.fields import YES_NO
from gemsift.report.naming import Names
from gemsift.report.wording import LABEL_LENGTH, NOTHING, number, percent
from gemsift.results.contrasts import Breakdown, Cell, Contrasts, Figure, Finding, GroupLine
from gemsift.results.values import clip, figure, thousands_mark
from gemsift.results.views import Scale

#: A figure over fewer records comes close to giving one of them away, so a page without records omits it.
FEWEST_SHARED = 5
# At about 150 bytes a cell, all the tables stay under 1 MB.
_MOST_CELLS, _MOST_COLUMNS = 5_000, 40
_FEWEST_LINES, _MOST_LINES = 8, 30
# Tables that are open at first: of the columns with most to say.
_OPEN = 2
_SIGNS = {1: "▲ ", -1: "▼ ", 0: ""}
_SIDES = {1: ' class="above"', -1: ' class="below"', 0: ""}


@dataclass(frozen=True)
class ColumnView:
    """A column's findings, each with its intervals in words, and its table.

    Attributes:
        measure: "mean" or "rate" if the table draws one with its interval, else "".
        head: The heading's cells, and `lines` those of each group shown and then of all groups.
        hidden: Values that are left out because few records have them.
    """

    breakdown: Breakdown
    findings: Sequence[tuple[Finding, str]]
    measure: str
    levels: int
    head: Markup
    lines: Sequence[Markup]
    total: Markup
    hidden: int
    is_open: bool


def contrast_parts(contrasts: Contrasts, names: Names, records: bool, readable: bool) -> dict[str, Any]:
    """The columns in the order of their best findings. `readable` makes buttons of the cells."""
    ranks = {own.column: at for at, own in reversed(list(enumerate(contrasts.findings)))}
    places = sorted(
        range(len(contrasts.breakdowns)),
        key=lambda at: ranks.get(contrasts.breakdowns[at].column, len(contrasts.findings)),
    )[:_MOST_COLUMNS]
    across = sum(len(contrasts.breakdowns[at].levels) + 3 for at in places)
    most = min(max(_MOST_CELLS // across, _FEWEST_LINES), _MOST_LINES)
    views = []
    for rank, at in enumerate(places):
        table = _Table(contrasts.breakdowns[at], at if readable else None, 1 if records else FEWEST_SHARED)
        findings = [own for own in contrasts.findings if own.column == table.breakdown.column]
        views.append(table.view(findings, names, most, rank < (_OPEN if findings else 1)))
    return {"views": views}


class _Table:
    """Cells are written here and not in a template, which takes several times as long over thousands."""

    def __init__(self, breakdown: Breakdown, place: int | None, fewest: int) -> None:
        self.breakdown, self.place, self.fewest = breakdown, place, fewest
        self.is_rate = breakdown.kind == YES_NO
        self.overall = breakdown.levels[1].overall if self.is_rate else breakdown.mean
        every = [] if self.is_rate else list(enumerate(breakdown.levels))
        self.levels = [(at, own) for at, own in every if fewest == 1 or (own.overall.count or 0) >= fewest]
        self.hidden = len(every) - len(self.levels)
        self.say = percent if self.is_rate else _mean_wording(breakdown)

    def view(self, findings: list[Finding], names: Names, most: int, is_open: bool) -> ColumnView:
        lines = _chosen(self.breakdown.lines, {own.group for own in findings}, most)
        measures = [self._measure(own) for own in lines]
        axis = _axis([own for own in (*measures, self.overall) if own], self.is_rate)
        rows = [
            Markup(f'<th scope="row">{names.tag(line.group)}</th>{self._cells(line, measure, axis)}')
            for line, measure in zip(lines, measures, strict=True)
        ]
        said = [(own, self._intervals(own)) for own in findings]
        measure = "" if self.overall is None else "rate" if self.is_rate else "mean"
        parts = len(self.levels), self._head(), rows, self._total(axis), self.hidden, is_open
        return ColumnView(self.breakdown, said, measure, *parts)

    def _head(self) -> Markup:
        cells = ""
        if self.overall:
            title = f"Share with {_label(self.breakdown.levels[1].name)}" if self.is_rate else "Mean"
            title = self._button(title, 1) if self.is_rate else title
            cells = f'<th scope="col">Records</th><th scope="col">{title}</th><td class="span"></td>'
        elif self.levels:
            cells = '<th scope="col" class="all">All</th>'
        cells += "".join(
            f'<th scope="col">{self._button(_label(own.name), at)}</th>' for at, own in self.levels
        )
        return Markup(cells)

    def _total(self, axis: Scale) -> Markup:
        rows = self.breakdown.rows
        cells = f'<td class="all">{number(rows)}</td>' if self.levels or self.overall else ""
        if self.overall:
            cells = f"<td>{number(rows)}</td>{self._estimate(self.overall, 0, None, axis)}"
        return Markup(cells + "".join(f"<td>{own.overall.count:,}</td>" for _, own in self.levels))

    def _cells(self, line: GroupLine, measure: Figure | None, axis: Scale) -> str:
        cells = ""
        if measure:
            stands = line.cells[1].stands if self.is_rate else line.stands
            cells = f"<td>{line.rows:,}</td>{self._estimate(measure, stands, line.group, axis)}"
        elif self.levels:
            cells = (
                f'<td class="all">{percent(line.rows / self.breakdown.rows)}<small>{line.rows:,}</small></td>'
            )
        return cells + "".join(self._share(line.cells[at], at, line.group) for at, _ in self.levels)

    def _share(self, cell: Cell, level: int, group: int) -> str:
        text = (
            f"{_SIGNS[cell.stands]}{percent(cell.share)}"
            f"<small>{cell.count:,} · {_percent_range(cell.share_low, cell.share_high)}</small>"
        ).replace("<1%", "&lt;1%")
        text = self._button(text, level, group) if cell.count else text
        return f"<td{_look(cell.thin, cell.stands)}>{text}</td>"

    def _measure(self, line: GroupLine) -> Figure | None:
        if not self.is_rate:
            return line.mean
        yes = line.cells[1]
        return Figure(yes.count, line.rows, yes.rate, yes.rate_low, yes.rate_high, yes.thin)

    def _estimate(self, own: Figure, stands: int, group: int | None, axis: Scale) -> str:
        """A figure's cell, and the cell that draws it."""
        if own.value is None or own.rows < self.fewest or self.overall is None:
            return f'<td class="thin">{NOTHING}</td><td class="span"></td>'
        low, high = (own.value if end is None else end for end in (own.low, own.high))
        detail = "" if own.low is None else f"{self.say(low)} to {self.say(high)}"
        detail = f"{own.count:,} · {_percent_range(low, high)}" if self.is_rate else detail
        text = f"{_SIGNS[stands]}{escape(self.say(own.value))}<small>{escape(detail)}</small>"
        text = self._button(text, 1, group) if own.count and group else text
        places = 100 * axis.place(np.array([low, high, own.value, self.overall.value], float))
        style = "--low:{:.1f}%;--high:{:.1f}%;--value:{:.1f}%;--overall:{:.1f}%".format(*places)
        drawing = f'<td class="span"><div class="whisker" style="{style}"><i></i></div></td>'
        return f"<td{_look(own.thin, stands)}>{text}</td>{drawing}"

    def _button(self, content: str, level: int, group: int | None = None) -> str:
        if self.place is None:
            return content
        which = f'data-column="{self.place}" data-level="{level}"' + (
            f' data-group="{group}"' if group else ""
        )
        return f'<button tabindex="-1" {which}>{content}</button>'

    def _intervals(self, finding: Finding) -> str:
        say = self.say if finding.figure.count is None else percent
        ends = [(own.low, own.high) for own in (finding.figure, finding.against)]
        ranges = [f"{say(low)} to {say(high)}" for low, high in ends if low is not None and high is not None]
        return f"95% intervals: {ranges[0]}, against {ranges[1]}" if len(ranges) == 2 else ""


def _chosen(lines: Sequence[GroupLine], named: set[int | None], most: int) -> list[GroupLine]:
    """Those that findings name, then those that stand out, then the largest; in group order."""

    def rank(line: GroupLine) -> tuple[bool, bool]:
        return line.group not in named, not (line.stands or any(cell.stands for cell in line.cells))

    return sorted(sorted(lines, key=rank)[: max(most, len(named))], key=lambda line: line.group)


def _axis(figures: Sequence[Figure], from_zero: bool) -> Scale:
    """A thin figure's vast interval runs off the end."""
    ends = [own.value for own in figures if own.value is not None]
    ends += [end for own in figures if not own.thin for end in (own.low, own.high) if end is not None]
    low, high = 0 if from_zero else min(ends, default=0), max(ends, default=0)
    return Scale(low, high) if low < high else Scale(low - abs(low) - 1, high + abs(high) + 1)


def _mean_wording(breakdown: Breakdown) -> Callable[[float], str]:
    """To three digits, or to as many more as tell the groups apart."""
    means = [own.mean.value for own in breakdown.lines if own.mean and own.mean.value is not None] or [0.0]
    low, high = min(means), max(means)
    step = min(max(-low, high) / 100, (high - low) / 10 or 1, 1)
    return lambda value: figure(value, step, breakdown.prefix, breakdown.suffix, thousands_mark(low, high))


def _percent_range(low: float, high: float) -> str:
    """An upper end is never shown as none."""
    return (
        f"{100 * low:.0f}–{max(100 * high, 1):.0f}%"
        if high >= 0.02
        else f"{100 * low:.1f}–{max(100 * high, 0.1):.1f}%"
    )


def _look(thin: bool, stands: int) -> str:
    return ' class="thin"' if thin and not stands else _SIDES[stands]


def _label(name: str) -> str:
    return f"<bdi>{escape(clip(name, LABEL_LENGTH))}</bdi>"
