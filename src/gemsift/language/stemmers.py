"""The ways to give the forms of a word one term: two stemmers, a dictionary of lemmas, or none."""

from collections.abc import Callable
from functools import cache, lru_cache

import Stemmer

from gemsift.errors import InputError
from gemsift.language.lexicons import Lexicon, fold, language_codes

SNOWBALL, PORTER, LEMMA, NONE = STEMMERS = ("snowball", "porter", "lemma", "none")
# Those of gemsift's languages for which simplemma has no dictionary.
_NO_DICTIONARY = frozenset({"bn", "ja", "ko", "ta", "th", "vi", "zh"})
_WORDS_REMEMBERED = 100_000


def check_stemmer(stemmer: str, language: Lexicon) -> None:
    """Snowball, as the default, takes any language: it leaves whole the words of those that it lacks."""
    if stemmer not in STEMMERS:
        raise InputError(f"There is no stemmer {stemmer!r}. Choose from {', '.join(STEMMERS)}.")
    covered = {PORTER: ["en"], LEMMA: [code for code in language_codes() if code not in _NO_DICTIONARY]}
    if stemmer in covered and language.code not in covered[stemmer]:
        raise InputError(
            f"The stemmer {stemmer!r} cannot read text in {language.name}: it knows only "
            f"{', '.join(covered[stemmer])}. Use --stemmer snowball, or name the language with --language."
        )


def stem_lines(lines: bytes, language: Lexicon, stemmer: str) -> list[bytes]:
    """The stem of each folded word. Hyphens and apostrophes go, so that Wi-Fi and wifi share one."""
    whole = _bare(lines)
    algorithm = {SNOWBALL: language.stemmer, PORTER: PORTER}.get(stemmer)
    if stemmer == LEMMA:
        lemmas = map(lemmatizer(language), lines.decode().split("\n")[:-1])
        stems = _bare(fold("\n".join([*lemmas, ""]), language.code).encode())
    else:
        stems = Stemmer.Stemmer(algorithm, 0).stemWords(whole) if algorithm else whole
    return stems if all(stems) else [stem or word for stem, word in zip(stems, whole, strict=True)]


def word_stemmer(language: Lexicon, stemmer: str) -> Callable[[str], str]:
    """From one word as it is written to its stem."""
    check_stemmer(stemmer, language)

    @lru_cache(_WORDS_REMEMBERED)
    def stem(word: str) -> str:
        return stem_lines(fold(f"{word}\n", language.code).encode(), language, stemmer)[0].decode() or word

    return stem


@cache
def lemmatizer(language: Lexicon) -> Callable[[str], str]:
    """From a folded word to its dictionary form. Negations stay, or "don't" would become "do"."""
    from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy

    code = "nb" if language.code == "no" else language.code
    listed, guessed = DictionaryLookupStrategy().get_lemma, DefaultStrategy().get_lemma

    def lemma(word: str) -> str:
        if not word or word in language.negations:
            return word
        # Folding turned ß into ss and the final ς into σ, but the dictionaries spell them as written.
        word = f"{word[:-1]}ς" if word.endswith("σ") else word
        if code != "de":
            return guessed(word, code) or word
        # A German word is taken for a noun if it can be one: "Haus", and not a form of "hausen".
        noun = word.capitalize()
        return listed(noun.replace("ss", "ß"), code) or guessed(noun, code) or word

    return lemma


def _bare(lines: bytes) -> list[bytes]:
    return lines.translate(None, b"-'").split(b"\n")[:-1]
