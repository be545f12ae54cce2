"""Take members out of a zip without trusting what it says about them."""

import zipfile
import zlib

from gemsift.reading import limits
from gemsift.reading.documents.outline import UnreadableError

ZIP_START = b"PK\x03\x04"
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
DAMAGED = "is damaged or incomplete"
LOCKED = "is encrypted, or locked with a password"


def check_expansion(packed: int, unpacked: int, most: int) -> None:
    if unpacked > most:
        raise UnreadableError(f"unpacks to more than the limit of {most / 2**20:,g} MiB")
    if unpacked > limits.expansion_limit(packed):
        raise UnreadableError(f"expands to more than {limits.MAX_EXPANSION} times its size, the limit")


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.flag_bits & 1:
        raise UnreadableError(LOCKED)
    # zipfile puts no bound on what the other methods unpack.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("is compressed by a method other than Deflate")
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)  # With no size it would unpack first and cut later.
    except ZIP_ERRORS as error:
        raise UnreadableError(DAMAGED) from error
