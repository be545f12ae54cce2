"""Check the options that decide how records are represented and grouped."""

import os
import re
from collections.abc import Iterable, Sequence

from gemsift.clustering.methods import METHODS
from gemsift.errors import InputError
from gemsift.features.documents import Wording
from gemsift.features.encoders import NONE, checked_encoder
from gemsift.features.space import GIVEN, LSI, STATIC
from gemsift.jobs.options import PathLike, checked_choices, checked_stemmer, checked_stop_words, whole_number
from gemsift.jobs.request import Settings
from gemsift.language.grammar import Grammar
from gemsift.language.lexicons import lexicon
from gemsift.language.marks import PARTS_OF_SPEECH

# The model holds a score for each term in each group, and the tree a cost for each pair of leaves.
_MOST_GROUPS = 1000


def checked_settings(
    k: int | None,
    method: str | None,
    encoder: PathLike | None,
    has_vectors: bool,
    language: str | None,
    stop_words: Iterable[str] | PathLike | None,
    seed: int,
    stemmer: str,
) -> Settings:
    """The method is "" for the default, which depends on the columns."""
    return Settings(
        None if k is None else whole_number(k, "-k", 1, _MOST_GROUPS),
        "" if method is None else checked_method(method),
        view_names(encoder, has_vectors),
        whole_number(seed, "--seed", 0, 2**32 - 1),
        Wording(
            language and lexicon(language).code, checked_stop_words(stop_words), checked_stemmer(stemmer)
        ),
    )


def checked_method(method: str) -> str:
    """Its name as it is listed. Case, hyphens and the spelling of "neighbour" make no difference."""
    names = {name.replace("-", ""): name for name in METHODS}
    if name := names.get(re.sub(r"[\s_-]", "", str(method).lower()).replace("our", "or")):
        return name
    raise InputError(f"--method: there is no method {method!r}. The methods are {', '.join(METHODS)}.")


def checked_grammar(
    pos: str | Sequence[str] | None, entities: bool, noun_phrases: bool, model: PathLike | None
) -> Grammar | None:
    """None if nothing needs spaCy."""
    tags = checked_choices(pos, [tag.lower() for tag in PARTS_OF_SPEECH], "--pos")
    if tags or entities or noun_phrases:
        name = None if model is None else os.fspath(model)
        return Grammar(tuple(map(str.upper, tags)), bool(entities), bool(noun_phrases), name)
    if model is not None:
        raise InputError("--model serves --pos, --entities and --noun-phrases. Add one, or leave it out.")
    return None


def view_names(encoder: PathLike | None, has_vectors: bool) -> tuple[str, ...]:
    """The views that an `encoder` option stands for."""
    name = checked_encoder(encoder)
    if has_vectors and name not in (STATIC, NONE):
        raise InputError("Give either vectors or a transformer encoder, not both.")
    return (GIVEN,) if has_vectors else {NONE: (LSI,), STATIC: (LSI, STATIC)}.get(name, (LSI, STATIC, name))
