"""Read a zip as a folder. Nothing is unpacked to disk, so the paths inside it are only names."""

import io
import stat
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial

from gemsift.reading import limits
from gemsift.reading.documents.detection import ZIP, detect, named_kind
from gemsift.reading.documents.outline import UnreadableError
from gemsift.reading.documents.zips import DAMAGED, ZIP_ERRORS, check_expansion, read_member
from gemsift.reading.folders import HIDDEN_PREFIXES, Entry, check_size, refused

_UTF8_NAME = 0x800


def with_zips_opened(entries: list[Entry]) -> list[Entry]:
    """Put each zip's files in its place. One that cannot be opened stays, and gives its reason."""
    # Files are loaded in order, so only one zip, and those around it, need be in memory.
    opened = lru_cache(limits.MAX_ARCHIVE_DEPTH + 1)(_open)
    found = []
    for entry in entries:
        prefix = f"{entry.name}/" if len(entries) > 1 else ""
        try:
            found += _Listing(opened).files(entry, prefix, 1)
        except UnreadableError as error:
            found.append(refused(entry.name, entry.file, str(error)))
    return found


def _open(entry: Entry) -> tuple[zipfile.ZipFile | None, int]:
    """The zip, or None for a file that only has the suffix of one; and its size."""
    data = entry.load(limits.MAX_BYTES)
    if detect(data, entry.name) != ZIP:
        return None, len(data)
    try:
        return zipfile.ZipFile(io.BytesIO(data)), len(data)
    except ZIP_ERRORS as error:
        raise UnreadableError(DAMAGED) from error


class _Listing:
    """One zip and those inside it. They share one allowance, so that nesting cannot multiply it."""

    def __init__(self, opened: Callable[[Entry], tuple[zipfile.ZipFile | None, int]]) -> None:
        self.opened = opened
        self.packed = self.unpacked = self.count = 0

    def files(self, entry: Entry, prefix: str, depth: int) -> list[Entry]:
        if not (entry.is_zip or named_kind(entry.name) == ZIP):
            return [entry]
        if depth > limits.MAX_ARCHIVE_DEPTH:
            reason = f"is nested more than {limits.MAX_ARCHIVE_DEPTH} zips deep, the limit"
            return [refused(entry.name, entry.file, reason)]
        try:
            archive, size = self.opened(entry)
        except UnreadableError as error:
            return [refused(entry.name, entry.file, str(error))]
        if archive is None:
            return [entry]
        self._charge(archive.infolist(), size)
        members = sorted(self._members(entry, archive, prefix), key=lambda member: member.name)
        found = [file for member in members for file in self.files(member, f"{member.name}/", depth + 1)]
        return found or [refused(entry.name, entry.file, "is empty")]

    def _charge(self, members: list[zipfile.ZipInfo], size: int) -> None:
        self.packed = self.packed or size
        self.unpacked += sum(member.file_size for member in members)
        self.count += len(members)
        check_expansion(self.packed, self.unpacked, limits.MAX_BYTES)
        if self.count > limits.MAX_ARCHIVE_FILES:
            raise UnreadableError(f"holds more than {limits.MAX_ARCHIVE_FILES:,} files, the limit")

    def _members(self, entry: Entry, archive: zipfile.ZipFile, prefix: str) -> Iterator[Entry]:
        for member in archive.infolist():
            steps = [step for step in _name(member).split("/") if step not in ("", ".", "..")]
            if not steps or member.is_dir() or any(step.startswith(HIDDEN_PREFIXES) for step in steps):
                continue
            name = prefix + "/".join(steps)
            if stat.S_ISLNK(member.external_attr >> 16):
                yield refused(name, entry.file, "is a link, and links in a zip are not followed")
            else:
                yield Entry(name, entry.file, partial(self._load, entry, member))

    def _load(self, entry: Entry, member: zipfile.ZipInfo, most: int) -> bytes:
        check_size(member.file_size, most)
        archive = self.opened(entry)[0]
        if archive is None:
            raise UnreadableError("changed while it was being read")
        return read_member(archive, member)


def _name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and old Windows tools use backslashes."""
    name = member.filename.replace("\\", "/")
    with suppress(UnicodeError):
        return name if member.flag_bits & _UTF8_NAME else name.encode("cp437").decode()
    return name
