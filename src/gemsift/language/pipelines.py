"""Find and load a spaCy model, and choose which of its components to run."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from gemsift.errors import InputError, MissingExtraError
from gemsift.language.lexicons import lexicon

# Those of gemsift's languages for which spaCy publishes a small model.
_NEWS = ("ca", "da", "de", "el", "es", "fi", "fr", "it", "ja", "ko", "nl", "pl", "pt", "ro", "ru", "sv", "uk")
_MODELS = {code: f"{code}_core_news_sm" for code in _NEWS}
_MODELS |= {"en": "en_core_web_sm", "zh": "zh_core_web_sm", "no": "nb_core_news_sm"}
_ENTITIES, _TREES = "doc.ents", "token.dep"


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A loaded model, by the name of its package or the full path of its folder."""

    name: str
    nlp: Any

    @property
    def version(self) -> str:
        return str(self.nlp.meta["version"])

    def unneeded(self, *, syntax: bool, entities: bool) -> list[str]:
        """The components to leave out. Tags count as syntax, since their last rules read the tree."""
        finders = self._giving(_ENTITIES, "find entities") if entities else []
        if syntax:
            self._giving(_TREES, "parse sentences")
            return [] if entities else self._giving(_ENTITIES)
        feeders = [
            name
            for name, component in self.nlp.pipeline
            if set(getattr(component, "listening_components", ())) & set(finders)
        ]
        return [name for name in self.nlp.pipe_names if name not in (*finders, *feeders)]

    def _giving(self, annotation: str, purpose: str = "") -> list[str]:
        names = [name for name in self.nlp.pipe_names if annotation in self.nlp.get_pipe_meta(name).assigns]
        if purpose and not names:
            raise InputError(f"The spaCy model {self.name!r} cannot {purpose}. Choose another with --model.")
        return names


def model_for(language: str, model: str | os.PathLike[str] | None) -> str:
    """The model that was asked for, or else spaCy's small one for the language."""
    if model is not None:
        folder = Path(model).expanduser()
        return str(folder.resolve()) if os.path.isfile(folder / "config.cfg") else os.fspath(model)
    if language not in _MODELS:
        raise InputError(
            f"spaCy publishes no model for text in {lexicon(language).name}. Name one of your own with "
            "--model, or name the language with --language if it was mistaken."
        )
    return _MODELS[language]


@cache
def load_pipeline(name: str) -> Pipeline:
    try:
        import spacy
        from thinc.api import use_ops
    except ImportError as error:
        raise MissingExtraError(
            "Tags, entities and relations need spaCy and a model. Install them with: "
            f"pip install 'gemsift[nlp]' && python -m spacy download {name}"
        ) from error
    # spaCy would import any package by this name, and a name can come from a saved file.
    is_folder = os.path.isabs(name) and os.path.isfile(os.path.join(name, "config.cfg"))
    if not is_folder and name not in spacy.util.get_installed_models():
        raise MissingExtraError(_missing(name, spacy.util.get_installed_models()))
    try:
        # The products are most of the work, and NumPy's BLAS does them far faster than spaCy's own.
        with use_ops("numpy", use_blis=False):
            return Pipeline(name, spacy.load(name))
    except Exception as error:  # spaCy has no base class for a bad model.
        raise InputError(f"The spaCy model {name!r} could not be loaded: {error}") from error


def _missing(name: str, installed: list[str]) -> str:
    others = f" Installed: {', '.join(sorted(installed))}." if installed else ""
    if not name.isidentifier():
        return f"There is no spaCy model at {name!r}. Give --model a model's name or its folder.{others}"
    return (
        f"The spaCy model {name} is not installed. Get it with: python -m spacy download {name} "
        f"(or choose another with --model).{others}"
    )
