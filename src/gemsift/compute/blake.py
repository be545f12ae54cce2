"""BLAKE2b (RFC 7693) of many short records, side by side in the processor's vector lanes.

For records of a few hundred bytes, `hashlib` spends most of its time on calls, and holds Python's lock.
"""

import hashlib
from itertools import pairwise
from typing import Any

import numpy as np

from gemsift.compute.arrays import Bytes, Ints, offsets_of
from gemsift.compute.jit import kernel

# Records at a time: their words and states fill about a first-level cache. Odd rows spread over its sets.
_LANES = 104
_BLOCK_BYTES = 128
# Fewer records are a small input, which should not wait for a kernel, or long ones, which `hashlib` suits.
_MANY_RECORDS = 4096
_IV = np.frombuffer(
    bytes.fromhex(
        "6a09e667f3bcc908 bb67ae8584caa73b 3c6ef372fe94f82b a54ff53a5f1d36f1"
        "510e527fade682d1 9b05688c2b3e6c1f 1f83d9abfb41bd6b 5be0cd19137e2179"
    ),
    ">u8",
).astype(np.uint64)
# No key, one pass, and a digest of 8 bytes.
_START = _IV ^ np.array([0x01010008] + [0] * 7, np.uint64)
# The words that each round takes in, and the states that each of its eight steps mixes, in hexadecimal.
_SIGMA = (
    "0123456789abcdef ea489fd61c02b753 b8c052fdae367194 7931dcbe265a40f8 905724afe1bc683d 2c6a0b834d75fe19 "
    "c51fed4a0763928b db7ec13950f4862a 6fe9b308c2d714a5 a2847615fb9e3cd0 0123456789abcdef ea489fd61c02b753"
)
_MIXED = "048c 159d 26ae 37bf 05af 16bc 278d 349e"
_STEPS = np.array(
    [
        [int(digit, 16) for digit in states + words[2 * step : 2 * step + 2]]
        for words in _SIGMA.split()
        for step, states in enumerate(_MIXED.split())
    ]
)


def blake2b(content: bytes, lengths: Any) -> Ints:
    """The 8-byte digests, as little-endian numbers, of records of these lengths that lie end to end."""
    offsets, digests = offsets_of(lengths), np.empty(len(lengths), np.uint64)
    if offsets[-1] != len(content):
        raise ValueError("The lengths do not add up to the content's.")
    if len(lengths) < _MANY_RECORDS:
        records = (memoryview(content)[start:end] for start, end in pairwise(offsets.tolist()))
        return np.frombuffer(b"".join(hashlib.blake2b(own, digest_size=8).digest() for own in records), "<u8")
    block = np.empty(_BLOCK_BYTES, np.uint8)
    rows, lanes = np.empty((40, _LANES), np.uint64), np.empty((2, _LANES), np.int64)
    work = block, block.view("<u8"), rows[:16], rows[16:32], rows[32:], *lanes
    _digest(np.frombuffer(content, np.uint8), offsets, digests, _STEPS, _IV, _START, *work)
    return digests


@kernel
def _digest(
    content: Bytes,
    offsets: Ints,
    digests: Ints,
    steps: Ints,
    iv: Ints,
    start: Ints,
    block: Bytes,
    block_words: Ints,
    words: Ints,
    state: Ints,
    chain: Ints,
    records: Ints,
    done: Ints,
) -> None:
    """Fill `digests`. The arguments from `block` on are working space, with a column for each lane.

    A lane has one of the `records`, of which so many bytes are `done`. Each turn compresses one block of
    every lane's, and a lane whose record has ended takes the next.
    """
    taken = busy = 0
    while taken < len(digests) or busy:
        while taken < len(digests) and busy < len(records):
            records[busy], done[busy] = taken, 0
            for row in range(8):
                chain[row, busy] = start[row]
            taken, busy = taken + 1, busy + 1
        for lane in range(busy):
            first = offsets[records[lane]] + done[lane]
            left = offsets[records[lane] + 1] - first
            own = content[first : first + min(left, _BLOCK_BYTES)]
            for row in range(16):
                block_words[row] = 0
            for at in range(len(own)):
                block[at] = own[at]
            for row in range(16):
                words[row, lane] = block_words[row]
            for row in range(8):
                state[row, lane], state[row + 8, lane] = chain[row, lane], iv[row]
            done[lane] += len(own)
            state[12, lane] ^= np.uint64(done[lane])
            if left <= _BLOCK_BYTES:
                state[14, lane] = ~iv[6]
        for step in range(len(steps)):
            _mix(state, words, steps[step], busy)
        kept = 0
        for lane in range(busy):
            for row in range(8):
                chain[row, kept] = chain[row, lane] ^ state[row, lane] ^ state[row + 8, lane]
            record = records[lane]
            digests[record], records[kept], done[kept] = chain[0, kept], record, done[lane]
            kept += done[lane] < offsets[record + 1] - offsets[record]
        busy = kept


@kernel
def _mix(state: Ints, words: Ints, step: Ints, lanes: int) -> None:
    """The RFC's function G, on the step's four rows of the state and two of the words."""
    first, second, third, fourth = state[step[0]], state[step[1]], state[step[2]], state[step[3]]
    early, late = words[step[4]], words[step[5]]
    for lane in range(lanes):
        a, b, c, d = first[lane], second[lane], third[lane], fourth[lane]
        a += b + early[lane]
        d = (d ^ a) >> 32 | (d ^ a) << 32
        c += d
        b = (b ^ c) >> 24 | (b ^ c) << 40
        a += b + late[lane]
        d = (d ^ a) >> 16 | (d ^ a) << 48
        c += d
        first[lane], second[lane], third[lane], fourth[lane] = a, (b ^ c) >> 63 | (b ^ c) << 1, c, d
