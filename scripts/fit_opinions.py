"""Write src/gemsift/language/opinions/fitted.txt: valences for the words that words.txt leaves out.

Run it after editing words.txt. It needs the vaderSentiment package. In order of trust, a word takes
1. the valence of the listed word that it is the adverb, noun or plural of;
2. a part of its valence in VADER's lexicon (Hutto and Gilbert, 2014), unless the word vectors disagree;
3. a hint: its place along a direction in the word vectors, fitted to both lists by ridge regression.
"""

import json
import re
import textwrap
from collections import defaultdict
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

import numpy as np
from scipy.sparse import identity
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict

from gemsift.compute.arrays import unit_rows
from gemsift.features.static import static_vectors
from gemsift.language.lexicons import language_codes, lexicon
from gemsift.language.valence import listed_words, sections

TARGET = Path(__file__).parents[1] / "src/gemsift/language/opinions/fitted.txt"
# VADER rates what a word is about ("war", "gift") as well as opinions, so it counts for less here.
VADER_SHARE, LEAST_VADER = 0.35, 1.0
# Hints are little better than chance, so they give a text a lean but leave it inside the neutral band.
LEAST_FITTED, HINT_SHARE, LARGEST_HINT = 0.5, 0.025, 0.04
# A derived form must be this near its base in the vectors: "badly" is, and "shortly" is not.
LEAST_COSINE = 0.55
# Adjectives with these endings all make adverbs, so these need not be found in a list of words.
ADVERB = re.compile(r"(ful|ous|ive|less|ish|ab|ib|[ae]nt|ing)ly$")


def vectors(words):
    return unit_rows(static_vectors(identity(len(words), np.float32, "csr"), words))


def read_vader():
    lines = (files("vaderSentiment") / "vader_lexicon.txt").read_text(encoding="utf-8").splitlines()
    rated = {word: float(value) for word, value, *_ in (line.split("\t") for line in lines)}
    # Most of its shortest entries are chat abbreviations, which clash with names and codes.
    return {word: value for word, value in rated.items() if is_word(word)}


def is_word(word):
    return len(word) > 3 and word.isascii() and word.isalpha() and word.islower()


def whole_words():
    """The words that the vectors hold in one piece."""
    path = distribution("wordllama").locate_file("wordllama/tokenizers/l2_supercat_tokenizer_config.json")
    pieces = json.loads(path.read_bytes())["model"]["vocab"]
    return sorted(piece[1:] for piece in pieces if piece[0] == "▁" and is_word(piece[1:]))


def derived(own):
    pairs = [
        (base, form)
        for base, value in own.items()
        if abs(value) > 1 and is_word(base) and not base.endswith(("s", "ly", "est"))
        for stem in [base[:-1] + "i" if base.endswith("y") else base]
        for form in (base[:-1] + "y" if base.endswith("le") else stem + "ly", stem + "ness", base + "s")
    ]
    bases, forms = zip(*pairs, strict=True)
    near = (vectors(bases) * vectors(forms)).sum(axis=1) > LEAST_COSINE
    return {form: own[base] for (base, form), kept in zip(pairs, near, strict=True) if kept}


def fit_direction(known, words):
    """Each word's predicted valence, without the offset that the lists' surplus of blame would give."""
    rows, values = vectors(list(known)), np.array(list(known.values()))
    held_out = cross_val_predict(Ridge(), rows, values, cv=5)
    print(f"Signs right in cross-validation: {np.mean((held_out * values > 0)[values != 0]):.3f}")
    predicted = vectors(words) @ Ridge().fit(rows, values).coef_
    return dict(zip(words, predicted - np.median(predicted), strict=True))


def headings(own, reserved):
    """The heading that each further word goes under."""
    vader, common = read_vader(), whole_words()
    fitted = fit_direction(dict(sorted((vader | own).items())), [*common, *vader])
    found = {
        word: f"hint {np.clip(HINT_SHARE * fitted[word], -LARGEST_HINT, LARGEST_HINT):.2f}"
        for word in common
        if abs(fitted[word]) >= LEAST_FITTED
    }
    for word, value in vader.items():
        if abs(value) >= LEAST_VADER and fitted[word] * np.sign(value) > -LEAST_FITTED:
            found[word] = f"{round(4 * VADER_SHARE * value) / 4:g}"
    real = {*vader, *common}
    forms = derived(own).items()
    found |= {word: f"{value:g}" for word, value in forms if word in real or ADVERB.search(word)}
    return {word: heading for word, heading in found.items() if word not in reserved}


def main():
    lists = [(role, value, listed_words(text)) for role, value, text in sections("words")]
    own = {word: value for role, value, words in lists if role == "opinion" for word in words}
    reserved = {word for _, _, words in lists for word in words}
    reserved = reserved.union(*(lexicon(code).function_words for code in language_codes()))
    groups = defaultdict(list)
    for word, heading in sorted(headings(own, reserved).items()):
        groups[heading].append(word)
    parts = [
        "# Made by scripts/fit_opinions.py, partly from VADER's lexicon: see NOTICE. Edit words.txt instead."
    ]
    for heading in sorted(groups, key=lambda name: ("hint" in name, -float(name.split()[-1]))):
        parts.append(f"[{heading}]\n" + textwrap.fill(" ".join(groups[heading]), 110))
    TARGET.write_text("\n\n".join(parts) + "\n", encoding="utf-8")
    print(f"Wrote {sum(map(len, groups.values())):,} words.")


if __name__ == "__main__":
    main()
