"""Check the places that a job will write to, before it starts: none may hold anything of the user's."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from gemsift.errors import InputError, OutputError

# A first line or a header that is longer than this is not one that gemsift wrote.
_LONGEST_OPENING = 1 << 26


def is_among(path: Path, files: Sequence[Path]) -> bool:
    return any(os.path.exists(file) and path.samefile(file) for file in files)


def refuse_overwriting(outputs: Iterable[Path], inputs: Sequence[Path]) -> None:
    for output in filter(os.path.exists, outputs):
        if is_among(output, inputs):
            raise InputError(f"Writing {output} would overwrite the input. Choose another place with -o.")


def refuse_foreign(path: Path, is_ours: Callable[[Path], object], what: str, option: str = "-o") -> None:
    """A place must be free, be an empty file, or hold `what` an earlier run wrote."""
    try:
        if not os.path.exists(path) or (path.is_file() and (not path.stat().st_size or is_ours(path))):
            return
    except OSError as error:
        raise OutputError(
            f"Could not read {path}: {error.strerror}. Choose another place with {option}."
        ) from error
    raise InputError(f"{path} exists, and is not {what}. Move it, or choose another place with {option}.")


def opening(path: Path, size: int = 0) -> bytes:
    """So many bytes of a file, and then the rest of that line."""
    with path.open("rb") as stream:
        return stream.read(size) + stream.readline(_LONGEST_OPENING)
