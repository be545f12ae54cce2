"""Tell the user's files in an output folder from gemsift's, by the checksums in the last model."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from itertools import chain, count
from pathlib import Path

from gemsift.compute.pace import meanwhile
from gemsift.errors import ModelFileError
from gemsift.jobs.guiding.linking import GUIDE_FILE
from gemsift.results.model_file import MODEL_FILE, kept_model_file
from gemsift.storage import unpack
from gemsift.targets import is_among

_PIECE_BYTES = 2**23

#: A file's bytes, or a function that gives them in pieces as often as it is called.
type Content = bytes | Callable[[], Iterable[bytes]]


def pieces(content: Content) -> Iterable[bytes]:
    return [content] if isinstance(content, bytes) else content()


def checksum(content: Content) -> str:
    digest = sha256()
    for piece in pieces(content):
        digest.update(piece)
    return digest.hexdigest()


def summed(content: Content, name: str, checksums: dict[str, str]) -> Iterator[bytes]:
    """The pieces. Once all have been taken, their checksum is among the others."""
    digest = sha256()
    for piece in pieces(content):
        with meanwhile(partial(digest.update, piece)):
            yield piece
    checksums[name] = digest.hexdigest()


def _stored(path: Path) -> Content:
    def read() -> Iterator[bytes]:
        with path.open("rb") as stream:
            yield from iter(partial(stream.read, _PIECE_BYTES), b"")

    return read


@dataclass(frozen=True)
class EarlierRun:
    """The last model in a folder: its id, or "" if there is none, and the checksums of its run's files."""

    folder: Path
    id: str
    written: Mapping[str, str]

    @staticmethod
    def of(folder: Path) -> EarlierRun:
        try:
            manifest = unpack(folder / MODEL_FILE).manifest
        except ModelFileError:
            manifest = {}
        if isinstance(manifest.get("written"), dict) and str(manifest.get("id", "")).isalnum():
            return EarlierRun(folder, str(manifest["id"]), manifest["written"])
        return EarlierRun(folder, "", {})

    def spare(
        self, files: dict[str, Content], new_id: str, followed: Path | None
    ) -> tuple[dict[str, Content], list[str]]:
        """Copies of the user's files that these would replace, and notes.

        An edited guide stays in place, so the new one is renamed in `files`. The earlier model is kept for
        as long as a guide that stays refers to it.
        """
        guide, guides, notes = files.pop(GUIDE_FILE), [], []
        for name in _guide_names():
            if not self._is_users(name, guide):
                break
            guides.append(self.folder / name)
        if guides:
            notes.append(f"{GUIDE_FILE} has been edited, so it is untouched; this run's guide is {name}.")
        if followed and followed.is_file() and followed.resolve() != (self.folder / name).resolve():
            guides.append(followed)
        kept = {own: self._free_name(own) for own, content in files.items() if self._is_users(own, content)}
        files[name] = guide
        if not self.id and (self.folder / MODEL_FILE).is_file():
            kept[MODEL_FILE] = self._free_name(MODEL_FILE)
        elif self.id not in ("", new_id) and any(self.id.encode() in _letters(path) for path in guides):
            kept[MODEL_FILE] = kept_model_file(self.id)
        notes += [f"The earlier {own} is kept as {copy}." for own, copy in kept.items()]
        return {copy: _stored(self.folder / own) for own, copy in kept.items()}, notes

    def leftovers(self, names: Sequence[str], inputs: Sequence[Path]) -> tuple[list[Path], list[str]]:
        """Of the files that this run lacks: those to remove, as gemsift wrote them, and notes on the rest."""
        paths = (self.folder / name for name in names)
        present = [path for path in paths if path.is_file() and not is_among(path, inputs)]
        stale = [path for path in present if self.written.get(path.name) == checksum(_stored(path))]
        kept = (path.name for path in present if path not in stale)
        return stale, [f"{name} is untouched, and does not describe this run's groups." for name in kept]

    def _is_users(self, name: str, content: Content) -> bool:
        if not (path := self.folder / name).is_file():
            return False
        return (found := checksum(_stored(path))) != self.written.get(name) and found != checksum(content)

    def _free_name(self, name: str) -> str:
        stem, _, suffix = name.rpartition(".")
        options = (f"{stem}.kept-{copy}.{suffix}" for copy in count(1))
        return next(option for option in options if not os.path.lexists(self.folder / option))


def _guide_names() -> Iterator[str]:
    return chain([GUIDE_FILE, "guide.new.toml"], (f"guide.new-{copy}.toml" for copy in count(2)))


def _letters(path: Path) -> bytes:
    """An id shows in these bytes even if the file was saved as UTF-16."""
    return path.read_bytes().replace(b"\0", b"")
