"""Tell usable documents from those that say nothing."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from gemsift.compute.arrays import Ints
from gemsift.language.lexicons import UNDETERMINED, lexicon
from gemsift.language.terms import Analyzer, Terms
from gemsift.language.tokens import tokenize

#: Why a document has no group, by the code that `reasons` gives. Code 0 is a usable document.
REASONS = (
    *(None, "no text", "no words", "only function words", "an answer that says nothing"),
    *(
        "only ignored words, such as the product's name",
        "fits no theme",
        "no word of the chosen parts of speech",
    ),
)
ONLY_IGNORED, NO_THEME, NONE_WANTED = 5, 6, 7


def reasons(texts: Sequence[str], terms: Terms, languages: tuple[str, ...]) -> Ints:
    """(documents,) each document's place in REASONS."""
    words = ~terms.numbers
    codes = np.zeros(len(texts), np.int8)
    codes[terms.per_document(words & (terms.form_terms >= 0)) == 0] = 3
    codes[terms.per_document(words) == 0] = 2
    codes[np.isin(terms.per_document(terms.form_hashes), _empty_answers(languages))] = 4
    codes[[row for row in np.flatnonzero(codes == 2).tolist() if not texts[row].strip()]] = 1
    return codes


@cache
def _empty_answers(languages: tuple[str, ...]) -> Ints:
    """The summed word hashes of each empty answer. "n/a" and "none" turn up in forms of any language."""
    hashes = []
    for code in {*languages, "en"} - {UNDETERMINED}:
        terms = Analyzer((code,)).terms(tokenize(lexicon(code).empty_answers))
        hashes.append(terms.per_document(terms.form_hashes))
    found = np.concatenate(hashes)
    return found[found != 0]
