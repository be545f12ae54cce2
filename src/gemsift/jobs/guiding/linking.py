"""Open a guide, and the model whose groups it corrects."""

import os
from dataclasses import dataclass
from pathlib import Path

from gemsift.errors import ModelFileError
from gemsift.reading.guide import Guide
from gemsift.reading.guide_file import read_guide
from gemsift.results.model import Codebook
from gemsift.results.model_file import MODEL_FILE, AnySorter, kept_model_file, model_id, read_model

GUIDE_FILE = "guide.toml"


@dataclass(frozen=True, eq=False)
class Linked:
    """A guide, with its model if it has one, and the file that it came from."""

    guide: Guide
    model: tuple[AnySorter, Codebook] | None = None
    path: Path | None = None


def open_guide(path: Path, output: Path | None) -> Linked:
    """The model is looked for beside the guide and in the output folder, also as an earlier run's."""
    path = path / GUIDE_FILE if os.path.isdir(path) else path
    guide = read_guide(path)
    if not (guide.model or guide.model_id):
        if keyed := [entry for entry in guide.groups if entry.key]:
            fix = f'Add model = "{MODEL_FILE}" at the top, or remove the key to make a new group.'
            raise keyed[0].mistake("key", f"a key belongs to a model, but the guide names none. {fix}")
        return Linked(guide, None, path)
    named = path.parent / Path(guide.model or MODEL_FILE).expanduser()
    named = named / MODEL_FILE if os.path.isdir(named) else named
    folders = [named.parent, path.parent, *([output] if output else [])]
    names = [named.name, *([kept_model_file(guide.model_id)] if guide.model_id.isalnum() else [])]
    present = [
        file for file in dict.fromkeys(f / name for f in folders for name in names) if os.path.isfile(file)
    ]
    failure: ModelFileError | None = None
    for file in present:
        try:
            model = read_model(file)
        except ModelFileError as error:
            failure = failure or error
        else:
            if guide.model_id in ("", model_id(*model)):
                return Linked(guide, model, path)
    cause = f"{present[0]} is another run's model" if present else f"there is no model at {named}"
    raise failure or guide.mistake(
        "model",
        f"{cause}. Put the guide beside the {MODEL_FILE} of its own run, or give that file's path here.",
    )
