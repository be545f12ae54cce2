"""The language of `--where`: comparisons, joined by and, or, not and brackets. Nothing in it is executed."""

import re
from collections.abc import Callable, Mapping
from functools import reduce
from operator import and_, or_

import numpy as np
import polars as pl

from gemsift.compute.arrays import Flags
from gemsift.errors import InputError
from gemsift.reading.columns import find_column, resolve_columns
from gemsift.reading.comparisons import Cells
from gemsift.reading.limits import MAX_NESTING
from gemsift.reading.wording import excerpt

_TOKEN = re.compile(
    r"""\s*(?:(?P<quoted>"(?:[^"]|"")*"|'(?:[^']|'')*'|`[^`]*`|“[^”]*”|‘[^’]*’)"""
    r"|(?P<sign><=|>=|=<|=>|==|!=|<>|&&|\|\||[<>=≤≥≠()\[\],&|!])"
    r"""|(?P<word>[^\s"'`“‘<>=≤≥≠()\[\],&|!][^\s<>=≤≥≠()\[\],&|!]*))"""
)
_SPELLINGS = {"=<": "<=", "≤": "<=", "=>": ">=", "≥": ">=", "==": "=", "<>": "!=", "≠": "!="}
_SPELLINGS |= {"&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "[": "(", "]": ")"}
_MIRRORS = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
_VERBS = frozenset({*_MIRRORS, "in", "not", "is", "contains", "between"})
_ENDS = frozenset({"and", "or", ")", ""})
_EMPTY = ("empty", "null", "missing", "blank")
_HINT = "Write it like rating <= 3 and plan in (Free, 'Family Plus'), with quotes around awkward names."


def select_rows(table: pl.DataFrame, where: str | None, kinds: Mapping[str, str] | None = None) -> Flags:
    """(rows,) whether each meets the condition. An empty cell meets no comparison, nor its negation."""
    if where is None or not str(where).strip():
        return np.ones(table.height, bool)
    reader = _Condition(table, str(where), kinds or {})
    chosen = reader.either(0)
    reader.expect("", "and, or or the end")
    return chosen.fill_null(False).to_numpy()


class _Condition:
    """Reads a condition and works it out in one pass. Results are Polars booleans, null for unknown."""

    def __init__(self, table: pl.DataFrame, text: str, kinds: Mapping[str, str]) -> None:
        self.table, self.text, self.kinds, self.at = table, text.rstrip(), kinds, 0

    def either(self, depth: int) -> pl.Series:
        return self._joined("or", or_, lambda: self._joined("and", and_, lambda: self._single(depth)))

    def _joined(self, word: str, join: Callable, part: Callable[[], pl.Series]) -> pl.Series:
        result = part()
        while self._take(word):
            result = join(result, part())
        return result

    def _single(self, depth: int) -> pl.Series:
        if depth > MAX_NESTING:
            raise InputError(f"--where is nested more than {MAX_NESTING} deep. Simplify it.")
        if self._take("not"):
            return ~self._single(depth + 1)
        if self._take("("):
            inner = self.either(depth + 1)
            self.expect(")", "a closing bracket")
            return inner
        first = self._column_at_hand() or self._phrase(_VERBS | _ENDS, "a column")
        if find_column(self.table, first) is None and re.match(r"\W?\d", first) and self._peek() in _MIRRORS:
            return self._mirrored(first)
        return self._test(self._cells(first))

    def _mirrored(self, value: str) -> pl.Series:
        """3 >= rating, or 1 < rating < 5."""
        sign = _MIRRORS[self._next()]
        cells = self._cells(self._column_at_hand() or self._phrase(_VERBS | _ENDS, "a column"))
        low = cells.compare(sign, value)
        return low if self._peek() in _ENDS else low & self._test(cells)

    def _test(self, cells: Cells) -> pl.Series:
        if self._peek() in _ENDS:
            return cells.compare("=", "yes")
        if self._peek() in _MIRRORS:
            return cells.compare(self._next(), self._value())
        copula = self._take("is")
        negated = self._take("not")
        if self._take("in"):
            met = reduce(or_, [cells.compare("=", value) for value in self._values()])
        elif self._take("contains"):
            met = cells.contains(self._value())
        elif self._take("between"):
            met = cells.compare(">=", self._value())
            self.expect("and", "and")
            met &= cells.compare("<=", self._value())
        elif copula:
            met = cells.empty() if any(map(self._take, _EMPTY)) else cells.compare("=", self._value())
        else:
            raise self._unexpected("a comparison")
        return ~met if negated else met

    def _cells(self, name: str) -> Cells:
        (column,) = resolve_columns(self.table, name, "--where")
        return Cells(self.table, column, self.kinds.get(column))

    def _column_at_hand(self) -> str | None:
        """A name such as "time in store" or "price ($)" needs no quotes if it is typed as in the header."""
        rest = self.text[self.at :].lstrip()
        names = [
            name for name in self.table.columns if re.match(rf"{re.escape(name)}\s*[<>=!≤≥≠]", rest, re.I)
        ]
        name = max(names, key=len, default=None)
        if name is not None:
            self.at = len(self.text) - len(rest) + len(name)
        return name

    def _value(self) -> str:
        return self._phrase(_ENDS | {*_MIRRORS}, "a value")

    def _values(self) -> list[str]:
        self.expect("(", "a list in brackets")
        values = [self._phrase(frozenset({",", ")", ""}), "a value")]
        while self._take(",") and self._peek() != ")":
            values.append(self._phrase(frozenset({",", ")", ""}), "a value"))
        self.expect(")", "a closing bracket")
        return values

    def _phrase(self, ends: frozenset[str], wanted: str) -> str:
        """What is in quotes, or else everything up to one of `ends`, as it was typed."""
        if (token := _TOKEN.match(self.text, self.at)) and (quoted := token["quoted"]):
            self.at = token.end()
            return quoted[1:-1].replace(quoted[0] * 2, quoted[0])
        start = self.at
        while self._peek() not in ends and self._peek() != "(":
            self._next()
        if self.at == start:
            raise self._unexpected(wanted)
        return self.text[start : self.at].strip()

    def _peek(self) -> str:
        """The next token in its one spelling; "" at the end."""
        if self.at == len(self.text):
            return ""
        if not (token := _TOKEN.match(self.text, self.at)):
            raise InputError(f"--where: the quote in {excerpt(self.text[self.at :])} is never closed.")
        written = token[0].strip().lower()
        return _SPELLINGS.get(written, written)

    def _next(self) -> str:
        word = self._peek()
        if token := _TOKEN.match(self.text, self.at):
            self.at = token.end()
        return word

    def _take(self, word: str) -> bool:
        return self._peek() == word and self._next() == word

    def expect(self, word: str, wanted: str) -> None:
        if not self._take(word):
            raise self._unexpected(wanted)

    def _unexpected(self, wanted: str) -> InputError:
        place = f"at {excerpt(rest)}" if (rest := self.text[self.at :]) else f"after {excerpt(self.text)}"
        return InputError(f"--where: expected {wanted} {place}. {_HINT}")
