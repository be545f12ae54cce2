"""What the `encoder` option may name."""

import os
from pathlib import Path

from gemsift.errors import InputError

STATIC, NONE = "static", "none"


def checked_encoder(encoder: str | os.PathLike[str] | None) -> str:
    """The option as it is stored. A folder is kept by its full path."""
    name = NONE if encoder is None else os.fspath(encoder).strip()
    if name.lower() in (STATIC, NONE):
        return name.lower()
    if name and (folder := Path(name).expanduser()).is_dir():
        return str(folder.resolve())
    if "/" not in name:
        raise InputError(
            f"--encoder: {name!r} is not static, none, a folder, or a hub name "
            "such as Xenova/all-MiniLM-L6-v2."
        )
    return name
