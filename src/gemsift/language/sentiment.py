"""How positive or negative English texts are, by a list of valences and rules for their context."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gemsift.compute.arrays import Flags, Floats, Ints
from gemsift.compute.blocks import map_blocks
from gemsift.language.lexicons import UNDETERMINED, language_codes, lexicon
from gemsift.language.opinion_rules import OPINION, STOP, SYMBOL, add_opinions
from gemsift.language.text_languages import count_flagged, guess_languages
from gemsift.language.tokens import tokenize
from gemsift.language.valence import STOPS, Valences, valences

#: A score nearer to 0 than this is neutral. It is the band that VADER's authors use.
NEUTRAL = 0.05
#: The languages that the lists cover.
COVERED: tuple[str, ...] = ("en",)
# Each text holds this much neutral weight, and each word adds a little. So one "good" scores about a half,
# and a long text scores by the balance and density of its opinions, not by their number.
_RESERVE, _RESERVE_A_WORD = 1.5, 0.05
# Texts scored at once, which bounds the memory that their tokens take.
_BLOCK = 20_000
_EMOJI = re.compile("[\u2600-\u27bf\U0001f300-\U0001faff]")
# The first character comes before any look behind, which makes the search several times faster.
_EMOTICON = re.compile(
    r"[:;=<^](?:(?<=[:;=])(?<!\d.)['-]?[()DP/|\[\]](?![\w/])|(?<=<)(?<!\w.)/?3(?![\w.,])|(?<=\^)_?\^)"
)
_GRADE = re.compile(r"[01A](?<![\w/].)(?:0?/10|/5|\+)(?![\w/])")


@dataclass(frozen=True, eq=False)
class Readings:
    """What the lists make of some texts.

    Attributes:
        scores: (texts,) from -1 to 1, as if every text were English.
        languages: (texts,) each text's language code, or "" if it holds no word or emoji.
    """

    scores: Floats
    languages: np.ndarray


def score_sentiment(texts: Sequence[str], language: str | None = None) -> Floats:
    """Each text's sentiment from -1 to 1, or NaN if it is empty or not in English.

    Args:
        language: The code of the language that all the texts are in. By default each is judged on its own.
    """
    readings = read_sentiment(texts, language)
    return np.where(np.isin(readings.languages, COVERED), readings.scores, np.nan)


def checked_language(language: str | None) -> str | None:
    """The code of "de" or "pt-BR". A language may have a classifier although it has no word lists here."""
    if language is None:
        return None
    found = re.fullmatch(r"([a-z]{2})(?:[-_]\w+)*", language.strip().lower())
    return found[1] if found else lexicon(language).code


def read_sentiment(texts: Sequence[str], language: str | None = None) -> Readings:
    """Scores and languages. A text too short to tell its language takes the commonest of the others'."""
    code = checked_language(language)
    if not len(texts):
        return Readings(np.zeros(0), np.zeros(0, str))
    lists = valences()
    blocks = map_blocks(lambda rows: _read_block(texts[rows], lists, code is None), len(texts), _BLOCK)
    scores, filled, guesses, sure = map(np.concatenate, zip(*blocks, strict=True))
    if code is None:
        usual = np.bincount(guesses[guesses >= 0], minlength=1).argmax()
        # The last serves emoji alone, which mean the same in any language and have no say in the commonest.
        codes = np.array([*language_codes(), UNDETERMINED, "en"])[np.where(sure, guesses, usual)]
    return Readings(scores, np.where(filled, code or codes, ""))


def _read_block(texts: Sequence[str], lists: Valences, detect: bool) -> tuple[Floats, Flags, Ints, Flags]:
    """Each text's score, whether it holds anything, and the results of `guess_languages`."""
    tokens = tokenize(_spell_out(texts, lists))
    word_entries = lists.look_up(tokens.lines)
    sums, sizes = add_opinions(tokens, word_entries[tokens.ids], lists)
    roles = lists.roles[word_entries]
    lengths = count_flagged(tokens, roles != STOP)
    scores = sums / (sizes + _RESERVE + _RESERVE_A_WORD * lengths)
    if not detect:
        return scores, lengths > 0, np.zeros(len(texts), np.int64), np.ones(len(texts), bool)
    english = (roles == OPINION) & (lists.values[word_entries] != 0)
    return scores, lengths > 0, *guess_languages(tokens, english, (roles != STOP) & (roles != SYMBOL))


def _spell_out(texts: Sequence[str], lists: Valences) -> list[str]:
    """The texts with words in place of what tokenising drops: emoji, emoticons and the ends of sentences."""

    def word(symbol: re.Match[str]) -> str:
        return f" {lists.symbols[symbol[0]]} " if symbol[0] in lists.symbols else symbol[0]

    joined = " \0".join([text.replace("\0", " ") if "\0" in text else text for text in texts]) + " "
    joined = _EMOTICON.sub(word, joined if joined.isascii() else _EMOJI.sub(word, joined))
    if "0/" in joined or "A+" in joined:
        joined = _GRADE.sub(word, joined)
    for mark, (stop, _) in STOPS.items():
        joined = joined.replace(f"{mark} ", f"{mark} {stop} ").replace(f"{mark}\n", f"{mark} {stop} ")
    return joined.replace("\n\n", f". {STOPS['.'][0]} ").split("\0")
