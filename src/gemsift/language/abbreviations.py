"""Full stops that do not end a sentence. The lists are model-written, for the larger European languages."""

import re

# These stand before a name or an example, so the sentence always goes on.
_LEADING = frozenset(
    """mr mrs ms mx dr drs prof rev hon gen col capt lt sgt cpl sen gov pres mt messrs mme mlle sr sra srta
    dra dott ing mag dipl hr fr frl e.g i.e eg ie vs v.s cf viz approx incl excl esp attn z.b d.h u.a bzw ca
    vgl bzgl ggf evtl inkl sog zzgl p.ej bijv т.е т.к ул им проф p.s ps pvt""".split()  # noqa: SIM905
)
# These are words too, so they count only before a number.
_NUMBERING = frozenset(
    """no nos nr num fig figs eq sec ch vol p pp art abs tel ext ref op jan feb mar apr jun jul aug sep sept
    oct okt nov dec dez mon tue wed thu fri sat sun rs est max min ver rep""".split()  # noqa: SIM905
)
# These may also end a sentence.
_TRAILING = frozenset(
    """etc inc ltd co corp bros jr st ave blvd rd dept univ al ft lb lbs oz yr yrs hrs mins pkg appt asst govt
    misc tbsp tsp ph.d jan feb aug sept oct nov dec calif fla usw mio mrd str tsd ecc enz тыс млн млрд
    руб""".split()  # noqa: SIM905
)
# A capital on one of these shows a new sentence, as a capital on a name would not.
_OPENERS = frozenset(
    """the a an i it he she we they you this that these those there but and so however if when what why how
    my our his her their its in on at for as after also please thanks thank now then not all is do can yes
    der die das er sie es wir ich ein eine im le la les il elle nous je el los las""".split()  # noqa: SIM905
)
# German and its neighbours write "am 3. Mai" and "die 2. Runde".
_BEFORE_ORDINALS = frozenset(
    "am im vom zum zur beim dem den der die das des bis seit ab und ihren seinen seinem ihrem".split()  # noqa: SIM905
)
_COUNTED = re.compile(
    r"(?:Januar|Jänner|Februar|März|April|Mai|Ju[nl]i|August|Oktober|(?:Sept|Nov|Dez)ember"
    r"|Jahrhunderts?|Minute|Platz)\b"
)
_DOTTED = re.compile(r"(?:[^\W\d_]\.-?)+[^\W\d_]$")
_WORD = re.compile(r"[^\W\d_]+\b(?!\.)")
_OPENING_MARKS = "\"'“‘„«([*"


def goes_on_after(words: list[str], following: str) -> bool:
    """Whether the sentence of `words`, which a full stop follows, goes on with the next word."""
    if not words:
        return False
    written = words[-1].lstrip(_OPENING_MARKS)
    word = written.lower()
    if word in _LEADING:
        return not (written.isupper() and _opens(following))
    if word.isdigit():
        return len(word) <= 3 and _is_ordinal(words, following)
    if word in _NUMBERING and following[0].isdigit():
        return True
    if len(word) == 1 and word.isalpha() and (word.isascii() or written.isupper()):
        initial = written.isupper() and written != "I"
        return len(words) == 1 or (
            (initial or word == "v" or following[1:2] == ".") and not _opens(following)
        )
    if word in _TRAILING or ("." in word and _DOTTED.match(word)):
        return not (_opens(following) or (word == "etc" and following[0].isupper()))
    return False


def _opens(following: str) -> bool:
    word = _WORD.match(following.lstrip(_OPENING_MARKS))
    return word is not None and word[0][0].isupper() and word[0].lower() in _OPENERS


def _is_ordinal(words: list[str], following: str) -> bool:
    """The number of an item in a list, or of a day or a rank."""
    if len(words) == 1 or words[-2][-1] == ":" or _COUNTED.match(following):
        return True
    return words[-2].lower() in _BEFORE_ORDINALS and not _opens(following)
