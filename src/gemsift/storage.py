"""Writing files so that none is ever half-written, and the container that models are kept in."""

import io
import json
import math
import mmap
import os
import secrets
import struct
import zipfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from gemsift.errors import ModelFileError, OutputError

#: Raised whenever a release stores something that an earlier one could not read rightly.
FORMAT_VERSION = 1
_MANIFEST = "manifest.json"
# Far above any model that gemsift writes, and low enough to refuse a zip bomb before unpacking it.
_LARGEST_ARCHIVE, _LARGEST_MANIFEST = 2**31, 2**26
#: A manifest that sets this key has its large arrays mapped into memory, not read.
MAPPED = "mapped"
# Reading a smaller array takes a few milliseconds, and verifies its checksum.
_LEAST_MAPPED = 2**23
# A disk takes so much in one go at its full speed.
_CACHED_BYTES = 2**25
# A zip entry's header is 30 bytes, which end in the lengths of its name and of its extra fields.
_ENTRY_HEADER, _ZIP64_FIELD, _PADDING_FIELD, _ALIGNMENT = struct.Struct("<26xHH"), 20, 0xD935, 64


@dataclass(frozen=True, eq=False)
class Contents:
    """What a model file holds. Two parts are joined with `|`."""

    manifest: Mapping[str, Any]
    arrays: Mapping[str, NDArray[Any]]

    def __or__(self, other: Contents) -> Contents:
        return Contents({**self.manifest, **other.manifest}, {**self.arrays, **other.arrays})

    def take(self, name: str, dtype: type, *shape: int | None, within: range | None = None) -> Any:
        """An array that must be finite, of this shape (None for any size), and with values `within`."""
        array: Any = self.arrays[name].astype(dtype, order="C", casting="same_kind", copy=False)
        sizes = zip(shape, array.shape, strict=False)
        fits = array.ndim == len(shape) and all(size in (None, actual) for size, actual in sizes)
        if not (fits and _is_finite(array) and (within is None or _is_within(array, within))):
            raise ValueError(f"its array {name} does not fit the rest")
        return array


def _is_finite(array: NDArray[Any]) -> bool:
    return array.dtype.kind in "biu" or bool(np.isfinite(array).all())


def _is_within(array: NDArray[Any], allowed: range) -> bool:
    if array.size and array.dtype.kind in "iu" and allowed.step == 1:
        return int(array.min()) in allowed and int(array.max()) in allowed
    return bool(np.isin(array, allowed).all())


#: A file's bytes, its pieces, or a function that writes it.
type Content = bytes | Iterable[bytes] | Callable[[BinaryIO], None]


def write_files(files: Mapping[Path, Content], stale: Iterable[Path] = ()) -> None:
    """Write all the files beside their places first, and only then remove the `stale` and move them in.

    The files are written in order, and one that is given in pieces or as a function is never held whole.
    """
    # A link is followed, so that it stays a link.
    drafts = {Path(os.path.realpath(path)): content for path, content in files.items()}
    moves = {path: path.with_name(f".gemsift-{secrets.token_hex(6)}.tmp") for path in drafts}
    path = Path()
    try:
        for path, content in drafts.items():
            if path.exists() and not path.is_file():
                raise OSError(0, "something other than a file is there")
            path.parent.mkdir(parents=True, exist_ok=True)
            with moves[path].open("xb") as stream:
                if path.exists():  # A file that the user made private stays private.
                    moves[path].chmod(path.stat().st_mode & 0o777)
                if callable(content):
                    content(stream)
                else:
                    _write_pieces(stream, [content] if isinstance(content, bytes) else content)
                stream.flush()
                os.fsync(stream.fileno())
        for path in stale:
            path.unlink(missing_ok=True)
        for path, draft in moves.items():
            draft.replace(path)
    except OSError as error:
        raise OutputError(
            f"Could not write {path}: {error.strerror}. Fix that, or choose another place."
        ) from error
    finally:
        for draft in moves.values():
            if os.path.exists(draft):
                draft.unlink()


def _write_pieces(stream: BinaryIO, pieces: Iterable[bytes]) -> None:
    """A long file goes to the disk as it is made, so that it does not fill the system's cache."""
    released = 0
    for piece in pieces:
        stream.write(piece)
        if stream.tell() > released + _CACHED_BYTES and hasattr(os, "posix_fadvise"):
            with suppress(OSError):  # It is only advice.
                os.posix_fadvise(stream.fileno(), 0, released := stream.tell(), os.POSIX_FADV_DONTNEED)


def pack(contents: Contents) -> bytes:
    """A zip of a JSON manifest and .npy arrays. The same content gives the same bytes."""
    pack_into(contents, buffer := io.BytesIO())
    return buffer.getvalue()


def pack_into(contents: Contents, buffer: BinaryIO) -> None:
    with zipfile.ZipFile(buffer, "w") as archive:
        text = json.dumps({"format_version": FORMAT_VERSION, **contents.manifest}, indent=1)
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text)
        for name, array in contents.arrays.items():
            info, mapped = zipfile.ZipInfo(f"{name}.npy"), bool(contents.manifest.get(MAPPED))
            if mapped:
                info.extra = _padding(buffer.tell() + _ENTRY_HEADER.size + len(info.filename) + _ZIP64_FIELD)
            with archive.open(info, "w", force_zip64=mapped) as entry:
                np.save(entry, array, allow_pickle=False)


def _padding(offset: int) -> bytes:
    """An extra field that, written at `offset`, ends where an array is aligned."""
    size = -(offset + 4) % _ALIGNMENT
    return struct.pack("<HH", _PADDING_FIELD, size) + bytes(size)


def unpack(path: Path) -> Contents:
    """The manifest and arrays of a file that `pack` made. Nothing in it is executed."""
    if not path.is_file():
        raise ModelFileError(
            f"There is no model at {path}. Give a model.gemsift file, or the folder that holds one."
        )
    try:
        with path.open("rb") as stream, zipfile.ZipFile(stream) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
            if unpacked > max(_LARGEST_ARCHIVE, path.stat().st_size):
                raise ValueError("it unpacks to more than 2 GiB")
            manifest = json.loads(archive.read(_MANIFEST))
            _check_version(manifest["format_version"], path)
            arrays = {
                entry.filename[:-4]: _mapped_array(stream, entry)
                if manifest.get(MAPPED) and _is_worth_mapping(entry)
                else _array(archive.read(entry))
                for entry in archive.infolist()
                if entry.filename.endswith(".npy")
            }
            return Contents(manifest, arrays)
    except ModelFileError:
        raise
    except Exception as error:  # Between them zipfile, zlib, json and NumPy raise a dozen kinds.
        raise damaged(path, error) from error


def kind_of(path: Path) -> Any:
    """The "kind" in a file's manifest, without reading its arrays; None if it has none."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(_MANIFEST) as manifest:
            return json.loads(manifest.read(_LARGEST_MANIFEST))["kind"]
    except Exception:  # As in `unpack`.
        return None


def restored[Restored](path: Path, restore: Callable[[Contents], Restored]) -> Restored:
    """What a file holds. `restore` raises the usual errors of a wrong key, type or value if it is damaged."""
    stored = unpack(path)
    try:
        return restore(stored)
    except ModelFileError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise damaged(path, error) from error


def damaged(path: Path, cause: Exception) -> ModelFileError:
    detail = (
        f"it lacks {cause}"
        if isinstance(cause, KeyError) and " " not in str(cause)
        else str(cause).strip('"')
    )
    return ModelFileError(
        f"{path} is damaged, or is not a gemsift model ({detail}). Copy it again, or make a new one."
    )


def _array(content: bytes) -> NDArray[Any]:
    return np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)


def _is_worth_mapping(entry: zipfile.ZipInfo) -> bool:
    return entry.compress_type == zipfile.ZIP_STORED and entry.file_size >= _LEAST_MAPPED


def _mapped_array(stream: BinaryIO, entry: zipfile.ZipInfo) -> NDArray[Any]:
    """Copy-on-write, so that the file is safe and the kernels need no second, read-only version."""
    stream.seek(entry.header_offset)
    start = stream.seek(sum(_ENTRY_HEADER.unpack(stream.read(_ENTRY_HEADER.size))), os.SEEK_CUR)
    np.lib.format.read_magic(stream)
    shape, by_column, dtype = np.lib.format.read_array_header_1_0(stream)
    first, end = stream.tell(), start + entry.file_size
    if by_column or first + math.prod(shape) * dtype.itemsize != end:
        raise ValueError(f"{entry.filename} is not as long as it says")
    page = first - first % mmap.ALLOCATIONGRANULARITY
    memory = mmap.mmap(stream.fileno(), end - page, access=mmap.ACCESS_COPY, offset=page)
    return np.require(np.frombuffer(memory, dtype, offset=first - page).reshape(shape), requirements="A")


def _check_version(version: Any, path: Path) -> None:
    if type(version) is not int or version < 1:
        raise ValueError(f"its format version is {version!r}")
    if version > FORMAT_VERSION:
        raise ModelFileError(
            f"{path} was saved by a newer gemsift, in format version {version}; this one reads up to "
            f"version {FORMAT_VERSION}. Upgrade gemsift to open it."
        )
