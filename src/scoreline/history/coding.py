"""Names as numbers, from their hashes, which Polars gives for several columns in one call.

Among 100,000 names, the chance that two share a 64-bit hash is under 1e-9.
"""

from collections.abc import Callable
from itertools import count

import numpy as np
import polars as pl

from scoreline.arrays import Ints
from scoreline.compiled import kernel


def encode_hashes(hashes: Ints, name_at: Callable[[int], str]) -> tuple[list[str], Ints, list[int]]:
    """The sorted distinct names, each value's position among them, and each name's first place."""
    codes, firsts = np.empty(len(hashes), np.uint32), np.empty(len(hashes), np.uint32)
    slots = np.zeros(2 << len(hashes).bit_length(), np.uint32)
    places = firsts[: _number(hashes, slots, codes, firsts)].tolist()
    names = [*map(name_at, places)]
    order = sorted(range(len(names)), key=names.__getitem__)
    rank = np.array(order).argsort().astype(np.int32)
    return [names[k] for k in order], rank.take(codes), [places[k] for k in order]


def positions(names: pl.Series, known: list[str]) -> Ints:
    """Each name's position among those known, or −1."""
    names = names if names.dtype == pl.String else names.cast(pl.String)
    distinct, codes, _ = encode_hashes(names.hash().to_numpy(), lambda at: names.item(at) or "")
    position = dict(zip(known, count()))
    return np.array([position.get(name, -1) for name in distinct], np.int64).take(codes)


@kernel
def _number(hashes: Ints, slots: Ints, codes: Ints, firsts: Ints) -> int:
    """Number the hashes as they first appear. A slot holds a number plus one."""
    found, mask = 0, np.uint64(len(slots) - 1)
    for i in range(len(hashes)):
        slot = hashes[i] & mask
        while slots[slot] and hashes[firsts[slots[slot] - 1]] != hashes[i]:
            slot = (slot + np.uint64(1)) & mask
        if not slots[slot]:
            firsts[found] = i
            found += 1
            slots[slot] = found
        codes[i] = slots[slot] - 1
    return found
