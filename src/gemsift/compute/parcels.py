"""Values packed for another process, with their large buffers beside the pickle and not in it.

Dask passes a NumPy array from socket to socket as it is. Bytes it copies and searches at every hop.
"""

import io
import pickle
import sys
from typing import Any

import numpy as np

from gemsift.compute.arrays import Bytes

#: A pickle, and then the buffers that it refers to.
type Parcel = tuple[Bytes, ...]

# A smaller buffer is copied in less time than Dask takes to account for it.
_LARGE_BYTES = 2**16
# Polars' own pickle of a shorter column is quicker, and spares an import.
_LONG_ROWS = 256


def pack(value: Any) -> Parcel:
    """The parcel shares memory with the value, which must not change until it has been sent."""
    stream, large = io.BytesIO(), []

    def is_inline(buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes >= _LARGE_BYTES:
            large.append(np.frombuffer(buffer.raw(), np.uint8))
        return buffer.raw().nbytes < _LARGE_BYTES

    _Packer(stream, 5, buffer_callback=is_inline).dump(value)
    return np.frombuffer(stream.getvalue(), np.uint8), *large


def sealed(value: Any) -> Parcel:
    """A parcel that can be sent later, whatever becomes of the value's arrays meanwhile."""
    return tuple(part.copy() if part.flags.writeable else part for part in pack(value))


def size_of(parcel: Parcel) -> int:
    return sum(map(len, parcel))


def unpack(parcel: Parcel) -> Any:
    """Buffers are copied: they arrive unaligned, and a part that is run again must find them unchanged."""
    return pickle.loads(parcel[0].data, buffers=map(np.copy, parcel[1:]))


class _Packer(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Polars would write a column of text out and check it again as it is read."""
        if (polars := sys.modules.get("polars")) is None:
            return NotImplemented
        if type(value) is polars.DataFrame and value.width:
            return polars.DataFrame, (value.to_dict(),)
        if type(value) is polars.Series and value.dtype == polars.String and len(value) >= _LONG_ROWS:
            from gemsift.compute.text_buffers import chunks_of, column_of

            return column_of, (value.name, list(chunks_of(value, lambda own: np.frombuffer(own, np.uint8))))
        return NotImplemented
