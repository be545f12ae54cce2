"""The analyst's keywords, as evidence for groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.language.terms import Analyzer, Terms
from gemsift.language.tokens import tokenize

#: What a match adds to a document's score at strength 1: enough to win unless the rest of the document
#: is plainly about something else.
KEYWORD_SCORE = 6.0


@dataclass(frozen=True)
class Keywords:
    """Words or phrases, and the label and strength of each."""

    phrases: tuple[str, ...] = ()
    labels: tuple[int, ...] = ()
    strengths: tuple[float, ...] = ()

    def scores(self, terms: Terms, analyzer: Analyzer, count: int) -> Floats:
        """(documents, labels) what the keywords add to the scores. Several of one label count once."""
        scores = np.zeros((len(terms.tokens), count), np.float32)
        found = find_phrases(terms, analyzer, self.phrases)
        for rows, label, strength in zip(found, self.labels, self.strengths, strict=True):
            scores[rows, label] = KEYWORD_SCORE * strength
        return scores

    def relabelled(self, labels: Ints) -> Keywords:
        """Under new labels. Those that become -1 are dropped."""
        kept = [at for at, label in enumerate(self.labels) if labels[label] >= 0]
        return Keywords(
            tuple(self.phrases[at] for at in kept),
            tuple(int(labels[self.labels[at]]) for at in kept),
            tuple(self.strengths[at] for at in kept),
        )


def find_phrases(terms: Terms, analyzer: Analyzer, phrases: Sequence[str]) -> list[Ints]:
    """For each phrase, the documents that hold its terms in a row. Function words are passed over."""
    if not phrases:
        return []
    stems = terms.form_terms[terms.form_ids]
    stems, documents = stems[stems >= 0], terms.tokens.documents[stems >= 0]
    numbers = {stem: at for at, stem in enumerate(terms.stems)}
    found: list[Ints] = []
    for spellings in stems_of(analyzer, phrases):
        rows = [_holders(stems, documents, [numbers.get(stem, -1) for stem in own]) for own in spellings]
        found.append(np.unique(np.concatenate(rows)))
    return found


def stems_of(analyzer: Analyzer, phrases: Sequence[str]) -> list[set[tuple[str, ...]]]:
    """Each phrase's terms, as each of the analyzer's languages reads it."""
    found: list[set[tuple[str, ...]]] = [set() for _ in phrases]
    for code in analyzer.languages if phrases else ():
        terms = replace(analyzer, languages=(code,)).terms(tokenize(phrases))
        for own, stems in zip(
            found, np.split(terms.form_terms[terms.form_ids], terms.tokens.offsets[1:-1]), strict=True
        ):
            own.add(tuple(terms.stems[stem] for stem in stems.tolist() if stem >= 0))
    return found


def forms_like(terms: Terms, analyzer: Analyzer, words: Sequence[str]) -> Flags:
    """(forms,) whether each shares a stem with any of the words."""
    if not words:
        return np.zeros(len(terms.form_terms), bool)
    wanted = {stem for spellings in stems_of(analyzer, words) for own in spellings for stem in own}
    return np.array([*(stem in wanted for stem in terms.stems), False])[terms.form_terms]


def _holders(stems: Ints, documents: Ints, phrase: list[int]) -> Ints:
    if not phrase:
        return documents[:0]
    starts = np.flatnonzero(stems[: max(len(stems) - len(phrase) + 1, 0)] == phrase[0])
    for step, stem in enumerate(phrase[1:], 1):
        starts = starts[(stems[starts + step] == stem) & (documents[starts + step] == documents[starts])]
    return documents[starts]
