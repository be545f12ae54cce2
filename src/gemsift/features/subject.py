"""Find the words that only name what the whole collection is about: its product, its maker.

Such a word is a proper name or a word like "device", is in many documents, and says nothing of what else
they hold: its company is as everyone's. "Excel" among programming questions is no such word, since the
questions around it are about cells and macros.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.features.boilerplate import is_language, sample_of, weighted
from gemsift.features.weighting import document_frequencies, term_counts
from gemsift.language.lexicons import lexicon
from gemsift.language.scanner import GAP_BREAK
from gemsift.language.terms import Terms

# Such a word is in this share of the documents, and makes up this share of all their terms.
_LEAST_SHARE, _LEAST_DOCUMENTS, _LEAST_BULK = 0.05, 15, 0.004
# A collection has no one subject unless some such word makes up this much. In news none reaches 0.01.
_LEADING_BULK = 0.012
# People capitalise a product's name about half the time. German, or a headline, capitalises far more words.
_CAPITALS, _MANY_CAPITALS = 0.25, 0.4
# The cosine of a word's company with everyone else's words. Names of subjects reach 0.85 and those of
# topics seldom 0.75.
_ALIKE = 0.83
# A word that follows such a name in this share of its uses is part of it, as in "Echo Spot".
_ATTACHED, _LEAST_ATTACHED = 0.15, 3


def find_subject(terms: Terms, languages: Sequence[str]) -> Flags:
    """(forms,) whether each is such a word. Documents come in random order."""
    terms = sample_of(terms)
    counts = term_counts(terms.keep(~terms.numbers[terms.form_ids]))
    bulks = np.asarray(counts.sum(axis=0))[0] / max(counts.sum(), 1)
    capitals = np.array([word[0].isupper() for word in terms.tokens.words], bool)[terms.tokens.ids]
    stems = np.where(terms.tokens.gaps == GAP_BREAK, -1, terms.form_terms[terms.form_ids])
    names = _shares(stems, capitals, terms.stem_count) >= _CAPITALS
    names &= capitals[stems >= 0].sum() < _MANY_CAPITALS * (stems >= 0).sum()
    listed = frozenset().union(*(lexicon(code).wares for code in languages))
    wares = np.isin(np.arange(len(names)), terms.form_terms[[form in listed for form in terms.forms]])
    common = document_frequencies(counts) >= max(_LEAST_DOCUMENTS, _LEAST_SHARE * counts.shape[0])
    found = np.flatnonzero(common & (bulks >= _LEAST_BULK) & (names | wares))
    if bulks[found].max(initial=0) >= _LEADING_BULK:
        found = found[_likenesses(counts, found) >= _ALIKE]
    if bulks[found].max(initial=0) < _LEADING_BULK or not is_language(counts):
        return np.zeros(len(terms.forms), bool)
    follows = np.isin(np.roll(terms.form_terms[terms.form_ids], 1), found[names[found]])
    attached = _shares(stems, follows, len(names)) >= _ATTACHED
    attached &= np.bincount(stems + 1, follows, len(names) + 1)[1:] >= _LEAST_ATTACHED
    # "Show" is a name, but "showing" is not.
    written = _shares(terms.form_ids, capitals, len(terms.forms)) >= _CAPITALS / 2
    forms = np.isin(terms.form_terms, [*found, *np.flatnonzero(names & attached)]) & written
    return forms | np.isin(terms.form_terms, found[wares[found]])


def _shares(owners: Ints, flags: Flags, count: int) -> Floats:
    """For each owner from 0, the share of its tokens that are flagged."""
    uses = np.bincount(owners + 1, minlength=count + 1)
    return (np.bincount(owners + 1, flags, count + 1) / np.maximum(uses, 1))[1:]


def _likenesses(counts: csr_matrix, stems: Ints) -> Floats:
    """For each stem, the mean cosine between documents with it and without it, over the root of the same
    within each side. All the stems are left out first. It is 1 where the sides are alike, at any sizes."""
    rest = counts[:, np.setdiff1d(np.arange(counts.shape[1]), stems)]
    rows = weighted(rest)
    filled = (np.diff(rows.indptr) > 0).astype(np.float32)
    holders = (counts[:, stems].T > 0).astype(np.float32)
    inside, sizes = (holders @ rows).toarray(), holders @ filled
    outside, others = np.asarray(rows.sum(axis=0)) - inside, filled.sum() - sizes

    def within(sums: Floats, count: Floats) -> Floats:
        return np.maximum((np.square(sums).sum(axis=1) - count) / np.maximum(count * (count - 1), 1), 1e-9)

    between = (inside * outside).sum(axis=1) / np.maximum(sizes * others, 1)
    alike = between / np.sqrt(within(inside, sizes) * within(outside, others))
    # A name that nearly every document has cannot tell them apart.
    return np.where(others < _LEAST_DOCUMENTS, 1, alike)
