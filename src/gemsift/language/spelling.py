"""How the documents write their terms, so that a reader sees words and never stems."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gemsift.compute.arrays import Flags, Ints, highest_of
from gemsift.language.numbering import split_lines
from gemsift.language.terms import Terms

# A word is shown in lower case if it is written so at least this often, and is then no proper name.
_LOWER_CASE_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Spelling:
    """The counts of the words as written. It holds no documents, and works nothing out until it is asked."""

    lines: str
    counts: Ints
    word_forms: Ints
    form_lines: bytes
    form_terms: Ints

    @staticmethod
    def of(terms: Terms) -> Spelling:
        return Spelling(
            terms.tokens.lines, terms.tokens.counts, terms.word_forms, terms.form_lines, terms.form_terms
        )

    def form(self, form: int) -> str:
        """A form as it is usually written, without the l' or 's that it has lost."""
        written, folded = self._words[self._usual_words[form]], self._forms[form]
        if "'" in folded or ("'" not in written and "’" not in written):
            return written
        return max(
            written.replace("’", "'").split("'"), key=lambda part: (part.casefold() == folded, len(part))
        )

    def usual_forms(self, allowed: Flags | bool = True) -> Ints:
        """(stems,) each term's commonest form among those allowed, or -1."""
        size = int(self.form_terms.max(initial=-1)) + 1
        return _commonest(np.where(allowed, self.form_terms, -1), self._form_counts, self._forms, size)

    @cached_property
    def _forms(self) -> list[str]:
        return split_lines(self.form_lines)

    @cached_property
    def _words(self) -> list[str]:
        return self.lines.split("\n")[:-1]

    @cached_property
    def _form_counts(self) -> Ints:
        return np.bincount(self.word_forms, self.counts, len(self._forms)).astype(np.int64)

    @cached_property
    def _usual_words(self) -> Ints:
        lower = np.fromiter(map(str.islower, self._words), bool, len(self.counts))
        favoured = lower & (self.counts >= _LOWER_CASE_SHARE * self._form_counts[self.word_forms])
        return _commonest(
            self.word_forms, self.counts + favoured * self.counts.sum(), self._words, len(self._forms)
        )


def _commonest(owners: Ints, counts: Ints, items: list[str], size: int) -> Ints:
    """For each owner from 0 to size - 1, its item of highest count, or -1. Ties go alphabetically."""
    highest = np.append(highest_of(owners, counts, size), -1)
    leaders = np.flatnonzero((counts == highest[owners]) & (owners >= 0))
    best = np.full(size, -1)
    best[owners[leaders]] = leaders
    for rival in leaders[best[owners[leaders]] != leaders].tolist():
        best[owners[rival]] = min(best[owners[rival]], rival, key=items.__getitem__)
    return best
