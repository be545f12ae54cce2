"""The words of the documents that groups are described from, and what each can do in a description."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Ints
from gemsift.compute.sparse import count_matrix
from gemsift.language.lexicons import lexicon
from gemsift.language.terms import Terms

# A CONTENT word can be a term or a name. BLOCKED words (numbers, lone letters) end a phrase. The others
# can stand within one: a LINK stays, a PARTICLE stays with the word before it, and a SKIPPED word goes.
CONTENT, NEGATION, LINK, PARTICLE, SKIPPED, BLOCKED = range(6)
# A word is shown in lower case if it is written so at least this often, and is then no proper name.
_LOWER_CASE_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Words:
    """Documents' terms, with what naming needs to know of them.

    Attributes:
        kinds: (forms,) CONTENT, NEGATION and so on.
        presence: (documents, stems) ones where a document holds a content term.
        spellings: (forms,) each form's usual spelling, as a place in `terms.tokens.words`.
        usual_forms: (stems,) each term's commonest content form.
    """

    terms: Terms
    kinds: Ints
    presence: csr_matrix
    spellings: Ints
    usual_forms: Ints

    def spell(self, form: int) -> str:
        """A form as the documents usually write it, without the l' or 's that its term lacks."""
        written, folded = self.terms.tokens.words[self.spellings[form]], self.terms.forms[form]
        if "'" in folded:
            return written
        return max(
            written.replace("’", "'").split("'"), key=lambda part: (part.casefold() == folded, len(part))
        )

    def term(self, stem: int) -> str:
        return self.spell(self.usual_forms[stem])


def gather_words(terms: Terms, languages: tuple[str, ...]) -> Words:
    kinds = _kinds(terms, languages)
    content_terms = np.where(kinds == CONTENT, terms.form_terms, -1)
    presence = count_matrix(terms.form_ids, terms.tokens.offsets, content_terms, len(terms.stems))
    presence.data[:] = 1
    form_counts = np.bincount(terms.form_ids, minlength=len(terms.forms))
    usual_forms = _commonest(content_terms, form_counts, len(terms.stems))
    return Words(terms, kinds, presence, _spellings(terms, form_counts), usual_forms)


def _kinds(terms: Terms, languages: tuple[str, ...]) -> Ints:
    kinds = np.where(terms.form_terms < 0, SKIPPED, CONTENT)
    for at, code in enumerate(languages):
        lists = lexicon(code)
        known = dict.fromkeys("abcdefghijklmnopqrstuvwxyz", BLOCKED)
        known |= dict.fromkeys(lists.fillers | (lists.function_words & known.keys()), SKIPPED)
        for kind, words in (LINK, lists.links), (PARTICLE, lists.particles), (NEGATION, lists.negations):
            known |= dict.fromkeys(words, kind)
        listed = np.array([known.get(form, -1) for form in terms.forms])
        kinds = np.where((terms.form_languages == at) & (listed >= 0), listed, kinds)
    return np.where(terms.numbers, BLOCKED, kinds).astype(np.int8)


def _spellings(terms: Terms, form_counts: Ints) -> Ints:
    """Each form's commonest spelling, or its lower-case one if that is at all common."""
    tokens = terms.tokens
    forms = np.full(len(tokens.words), -1)
    forms[tokens.ids] = terms.form_ids
    counts = np.bincount(tokens.ids, minlength=len(tokens.words))
    lower = np.fromiter(map(str.islower, tokens.words), bool, len(counts))
    favoured = lower & (counts >= _LOWER_CASE_SHARE * form_counts[forms])
    spellings = np.zeros(len(terms.forms), np.int64)
    # In a mix of languages one spelling serves several forms, so each form first takes any of its own.
    spellings[terms.form_ids] = tokens.ids
    best = _commonest(forms, counts + favoured * len(tokens.ids), len(terms.forms))
    return np.where(best >= 0, best, spellings)


def _commonest(owners: Ints, counts: Ints, size: int) -> Ints:
    """For each owner from 0 to size - 1, its item of highest count, or -1."""
    order = np.argsort(counts, kind="stable")
    best = np.full(size + 1, -1)
    best[owners[order]] = order
    return best[:size]
