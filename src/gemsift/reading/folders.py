"""List the files of a folder, at any depth, without leaving it."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from gemsift.errors import InputError
from gemsift.reading import limits
from gemsift.reading.decoding import display_name
from gemsift.reading.documents.outline import UnreadableError

# Hidden files, Office's lock files, and what Spark, macOS and Windows leave beside data.
HIDDEN_PREFIXES = (".", "~$", "_SUCCESS", "__MACOSX", "Thumbs.db", "desktop.ini")
# gemsift's results, with the copies that it makes to spare edited ones.
_OUTPUT_NAME = re.compile(
    r"(report|assignments|groups|guide|model|taxonomy|sentences|relations)(\.(new(-\d+)?|kept-\d+|[0-9a-f]{12}))*"
    r"\.(html|csv|json|toml|gemsift|graphml|xlsx)"
)


@dataclass(frozen=True, eq=False)
class Entry:
    """A file in a folder or in a zip.

    Attributes:
        file: The file on disk that is it or holds it, resolved.
        load: Takes the most bytes to accept, and returns the content or raises `UnreadableError`.
        is_zip: Whether it is known to be a zip of files, whatever its name.
        is_file: Whether it is `file` itself, which may be opened and read in chunks.
    """

    name: str
    file: Path | None
    load: Callable[[int], bytes]
    is_zip: bool = False
    is_file: bool = False


def check_size(size: int, most: int) -> None:
    if size > most:
        raise UnreadableError(f"is larger than the limit of {most / 2**20:,g} MiB")


def refused(name: str, file: Path | None, reason: str) -> Entry:
    def load(_: int) -> bytes:
        raise UnreadableError(reason)

    return Entry(name, file, load)


def file_entry(path: Path, name: str) -> Entry:
    return Entry(name, path.resolve(), partial(_load, path), is_file=True)


def _load(path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as stream:
            size = os.fstat(stream.fileno()).st_size
            check_size(size, most)
            data = stream.read(size or most + 1)  # A pipe has no size.
    except OSError as error:
        raise UnreadableError(f"could not be opened: {error.strerror}") from error
    check_size(len(data), most)
    return data


def list_folder(folder: Path, skip: Path | None, prefix: str = "") -> list[Entry]:
    """The visible files, sorted by their relative names, without the output `skip`."""
    root = folder.resolve()
    output = Path(os.path.realpath(skip)) if skip else None
    try:
        return sorted(_walk(root, prefix, root, output), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"The folder {folder} could not be listed: {error.strerror}.") from error


def _walk(folder: Path, prefix: str, root: Path, output: Path | None) -> Iterator[Entry]:
    with os.scandir(folder) as listing:
        found = [item for item in listing if not item.name.startswith(HIDDEN_PREFIXES)]
    has_results = folder == output or (folder != root and any(item.name == "model.gemsift" for item in found))
    for item in found:
        name = prefix + display_name(item.name)
        path = Path(os.path.realpath(item)) if item.is_symlink() else folder / item.name
        if path == output or (has_results and _OUTPUT_NAME.fullmatch(item.name)):
            continue
        if item.is_symlink() and not path.is_relative_to(root):
            yield refused(
                name, path, "is a link that leads out of the folder. To read it, name it as an input"
            )
        elif item.is_dir(follow_symlinks=False):  # A linked folder inside is reached by its own name.
            yield from _subfolder(path, name, root, output)
        # Reading a pipe would hang, but a broken link is a document that the user should hear about.
        elif os.path.isfile(path) or not os.path.exists(path):
            yield Entry(name, path, partial(_load, path), is_file=True)


def _subfolder(folder: Path, name: str, root: Path, output: Path | None) -> list[Entry]:
    if name.count("/") >= limits.MAX_NESTING:
        return [refused(name, None, f"is nested more than {limits.MAX_NESTING} folders deep, the limit")]
    try:
        return list(_walk(folder, name + "/", root, output))
    except OSError as error:
        return [refused(name, None, f"could not be listed: {error.strerror}")]
