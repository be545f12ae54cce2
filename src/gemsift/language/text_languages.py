"""The language of each text on its own, as against `detection`, which judges a collection."""

from functools import cache

import numpy as np

from gemsift.compute.arrays import Flags, Ints
from gemsift.language.detection import LEAD, USUAL, count_hits, look_up, script_of
from gemsift.language.lexicons import language_codes, lexicon
from gemsift.language.tokens import Tokens

# The first code point past the Latin script and its marks, and the block of Vietnamese letters.
_PAST_LATIN, _VIETNAMESE = 0x370, range(0x1E00, 0x1F00)


def count_flagged(tokens: Tokens, words: Flags) -> Ints:
    """(documents,) how many tokens are among the flagged words."""
    return np.diff(np.searchsorted(np.flatnonzero(words[tokens.ids]), tokens.offsets))


def guess_languages(tokens: Tokens, english: Flags, written: Flags) -> tuple[Ints, Flags]:
    """Each text's likeliest language, as a place in `language_codes`, and whether that is beyond doubt.

    The place is -1 with nothing to go by, and one past the end for a script that no list accounts for.
    One function word may be an accident ("die", "son"), so it takes a lead of two to settle against English.

    Args:
        english: (words,) further words that count for English, since many a review has no function word.
        written: (words,) those that the text's author wrote.
    """
    _, listed, bits = look_up(tokens, np.arange(len(tokens.counts)), language_codes())
    counts = count_hits(tokens, listed, bits).counts
    rivals, against = counts[:, 1:].argmax(axis=1) + 1, counts[:, 1:].max(axis=1).astype(np.int64)
    leads = against - counts[:, 0] - count_flagged(tokens, english).clip(0, LEAD)
    guesses = np.where(leads > 0, rivals, np.where(leads < 0, 0, -1))
    lengths = count_flagged(tokens, written)
    sure = (np.abs(leads) >= LEAD) | ((leads < 0) & (against == 0)) | (lengths == 0)
    if tokens.lines.isascii():
        return guesses, sure
    accented = ~np.fromiter(map(str.isascii, tokens.words), bool, len(tokens.words))
    sure |= (leads > 0) & (count_flagged(tokens, accented) > 0)
    for script, words in _other_scripts(tokens, accented).items():
        rows = np.flatnonzero(2 * count_flagged(tokens, words) > lengths)
        choices = np.array(_languages_in(script), np.int64)
        guesses[rows] = choices[counts[rows][:, choices].argmax(axis=1)] if len(choices) else counts.shape[1]
        sure[rows] = True
    return guesses, sure


def _other_scripts(tokens: Tokens, candidates: Flags) -> dict[str, Flags]:
    """The words of each script but Latin. Kana go with Han, since Japanese mixes them."""
    scripts: dict[str, Flags] = {}
    for at in np.flatnonzero(candidates).tolist():
        letter = tokens.words[at][0]
        if ord(letter) >= _PAST_LATIN and ord(letter) not in _VIETNAMESE:
            script = _writing(letter)
            if script not in scripts:
                scripts[script] = np.zeros(len(candidates), bool)
            scripts[script][at] = True
    # These are Latin letters in another guise.
    return {
        name: words for name, words in scripts.items() if name not in ("LATIN", "FULLWIDTH", "MATHEMATICAL")
    }


def _writing(letter: str) -> str:
    return "CJK" if script_of(letter) in ("HIRAGANA", "KATAKANA") else script_of(letter)


@cache
def _languages_in(script: str) -> list[int]:
    """The places of the languages that are written in a script, the usual one first."""
    codes = language_codes()
    found = [
        at
        for at, code in enumerate(codes)
        if any(_writing(word[0]) == script for word in lexicon(code).function_words)
    ]
    return sorted(found, key=lambda at: codes[at] not in USUAL)
