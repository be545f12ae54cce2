"""A CSR row times a dense matrix, with its sums held in vector registers. Any kernel may call it."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils, types
from numba.extending import intrinsic

# Two vectors of this size fill half of AVX's registers.
_VECTOR_BYTES = 128
_FAST = ("contract",)

_intrinsic: Callable[[Any], Any] = intrinsic


@_intrinsic
def multiply_row(_: Any, indices: Any, data: Any, start: Any, end: Any, right: Any, out: Any) -> Any:
    """Set `out` to the stored values from `start` to `end` times `right`, which has their dtype and C order.

    It takes two vectors of columns at a time, which overlap near the last column. Numba's own loop keeps the
    sums in memory, and takes the columns beyond a multiple of 16 or 32 singly.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        columns, values, matrix, sums = (
            context.make_array(signature.args[at])(context, builder, arguments[at]) for at in (0, 1, 4, 5)
        )
        width, number = builder.extract_value(matrix.shape, 1), context.get_value_type(right.dtype)
        size, whole = right.dtype.bitwidth // 8, width.type
        real = isinstance(right.dtype, types.Float)

        def sweep(vector: Any, firsts: list[Any]) -> None:
            def place(array: Any, offset: Any) -> Any:
                return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())

            totals = [cgutils.alloca_once_value(builder, vector(None)) for _ in firsts]
            with cgutils.for_range(builder, arguments[3], arguments[2]) as loop:
                column, value = (
                    builder.load(builder.gep(own.data, [loop.index])) for own in (columns, values)
                )
                one = builder.insert_element(vector(None), value, cgutils.int32_t(0))
                spread = builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, vector.count)(None))
                row = builder.mul(builder.zext(column, whole), width)
                for first, total in zip(firsts, totals, strict=True):
                    part, so_far = (
                        builder.load(place(matrix, builder.add(row, first)), align=size),
                        builder.load(total),
                    )
                    if real:
                        builder.store(
                            builder.fadd(so_far, builder.fmul(spread, part, flags=_FAST), flags=_FAST), total
                        )
                    else:
                        builder.store(builder.add(so_far, builder.mul(spread, part)), total)
            for first, total in zip(firsts, totals, strict=True):
                builder.store(builder.load(total), place(sums, first), align=size)

        most = _VECTOR_BYTES // size
        for lanes in (1 << power for power in range(most.bit_length())):
            # Each width is served by the most lanes that it can fill.
            fits, last = builder.icmp_signed(">=", width, whole(lanes)), builder.sub(width, whole(lanes))
            if lanes < most:
                fits = builder.and_(fits, builder.icmp_signed("<", width, whole(2 * lanes)))
            with (
                builder.if_then(fits),
                cgutils.for_range_slice(builder, whole(0), width, whole(2 * lanes)) as (at, _),
            ):
                firsts = at, builder.add(at, whole(lanes))
                clamped = [builder.select(builder.icmp_signed("<", own, last), own, last) for own in firsts]
                sweep(ir.VectorType(number, lanes), clamped)

    return types.void(indices, data, start, end, right, out), build
