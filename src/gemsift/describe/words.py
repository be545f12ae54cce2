"""The words of the documents that groups are described from, and what each can do in a description."""

import string
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.sparse import count_matrix
from gemsift.language.lexicons import lexicon
from gemsift.language.marks import NOUN, Marks
from gemsift.language.scanner import GAP_BREAK
from gemsift.language.spelling import Spelling
from gemsift.language.terms import Terms

# A CONTENT word can be a term or a name. BLOCKED words (numbers, lone letters) end a phrase. The others
# can stand within one: a LINK stays, a PARTICLE stays with the word before it, a SKIPPED word goes,
# and any other FUNCTION word may only follow a link.
CONTENT, NEGATION, LINK, PARTICLE, SKIPPED, FUNCTION, BLOCKED = range(7)
# Enough running text to tell the common terms' parts of speech.
_WORDS_READ = 200_000


@dataclass(frozen=True, eq=False)
class Words:
    """Documents' terms, with what naming needs to know of them.

    Attributes:
        kinds: (forms,) CONTENT, NEGATION and so on.
        determiners: (forms,) whether each is a word like "the" or "my".
        presence: (documents, stems) ones where a document holds a content term.
        usual_forms: (stems,) each term's commonest content form.
        noun_shares: (stems,) the share of each term's uses in which it is plainly a noun.
        marks: The tokens' noun phrases, if groups are to be named by those.
    """

    terms: Terms
    kinds: Ints
    determiners: Flags
    presence: csr_matrix
    spelling: Spelling
    usual_forms: Ints
    noun_shares: Floats
    marks: Marks | None = None

    def term(self, stem: int) -> str:
        return self.spelling.form(self.usual_forms[stem])


def gather_words(terms: Terms, languages: tuple[str, ...], marks: Marks | None = None) -> Words:
    kinds, determiners = _kinds(terms, languages)
    content_terms = np.where(kinds == CONTENT, terms.form_terms, -1)
    presence = count_matrix(terms.form_ids, terms.tokens.offsets, content_terms, terms.stem_count)
    presence.data[:] = 1
    spelling = Spelling.of(terms)
    usual_forms = spelling.usual_forms(kinds == CONTENT)
    if marks is None or marks.roles is None:
        shares, marks = _noun_shares(terms, kinds, determiners), None
    else:
        content = kinds[terms.form_ids] == CONTENT
        shares = _shares(terms, terms.form_ids[content], marks.roles[content] == NOUN)
    return Words(terms, kinds, determiners, presence, spelling, usual_forms, shares, marks)


def _kinds(terms: Terms, languages: tuple[str, ...]) -> tuple[Ints, Flags]:
    """Each form's kind, and whether it is a determiner."""
    kinds, determiners = np.where(terms.form_terms < 0, FUNCTION, CONTENT), np.zeros(len(terms.forms), bool)
    for at, code in enumerate(languages):
        lists, own = lexicon(code), terms.form_languages == at
        known = dict.fromkeys(string.ascii_lowercase, BLOCKED)
        skipped = lists.fillers | lists.determiners | lists.auxiliaries
        for kind, words in (
            (SKIPPED, skipped),
            (LINK, lists.links),
            (PARTICLE, lists.particles),
            (NEGATION, lists.negations),
        ):
            known |= dict.fromkeys(words, kind)
        listed = np.array([known.get(form, -1) for form in terms.forms])
        kinds = np.where(own & (listed >= 0), listed, kinds)
        rows = np.flatnonzero(own & (listed >= 0))
        determiners[rows] = [terms.forms[row] in lists.determiners for row in rows.tolist()]
    return np.where(terms.numbers, BLOCKED, kinds).astype(np.int8), determiners


def _noun_shares(terms: Terms, kinds: Ints, determiners: Flags) -> Floats:
    """For each term, the share of its uses that end a phrase opened by a determiner, as nouns do."""
    forms, gaps = terms.form_ids[:_WORDS_READ], terms.tokens.gaps[:_WORDS_READ]
    content, opener = kinds[forms] == CONTENT, determiners[forms]
    continues = np.roll(content & (gaps != GAP_BREAK), -1)
    opened = np.roll(opener, 1) | (np.roll(opener, 2) & np.roll(content, 1))
    return _shares(terms, forms[content], (opened & ~continues)[content])


def _shares(terms: Terms, forms: Ints, flags: Flags) -> Floats:
    """For each term, the share of these uses of it that are flagged."""
    stems = terms.form_terms[forms]
    uses = np.bincount(stems, minlength=len(terms.stems))
    return np.bincount(stems, flags, len(uses)) / np.maximum(uses, 1)
