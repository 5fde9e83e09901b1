"""Array types, and the few vectorised idioms that the index and the algorithms share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.integer[Any]]
"""Row numbers in a vocabulary, or positions in a table."""
Values = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Times = NDArray[np.int64]
"""Microseconds since the epoch, or UNDATED."""
Matrix = Any
"""A `scipy.sparse.csr_array`; scipy ships no types."""

UNDATED = np.iinfo(np.int64).max
"""Later than any date, so that the earliest of several times is a real one if there is any."""
NO_ROWS: Rows = np.empty(0, np.int32)


def run_starts(ordered: NDArray[Any]) -> Mask:
    """Marks the first of each run of equal values."""
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def distinct(values: Rows) -> Rows:
    """As `np.unique`, whose hash table is several times slower than sorting integers."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def among(values: Rows, ordered: Rows) -> Mask:
    """As `np.isin`, for a second argument that is sorted already."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    found: Mask = ordered.take(ordered.searchsorted(values), mode="clip") == values
    return found


def pair_codes(first: Rows, second: Rows) -> Rows:
    """One integer per pair, which sorts as the pair does."""
    codes = np.left_shift(first, 32, dtype=np.int64)
    codes |= second
    return codes


def distinct_pairs(first: Rows, second: Rows) -> Rows:
    """`distinct` of the pairs' codes, sorted in place: there may be as many as there are assignments."""
    codes = pair_codes(first, second)
    codes.sort()
    return codes[run_starts(codes)]


def offsets_of(lengths: Rows) -> Rows:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def spans(starts: Rows, ends: Rows) -> Rows:
    """The ranges from each start to its end, one after another."""
    lengths = ends - starts
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def padded(values: NDArray[Any], length: int, fill: float = 0) -> NDArray[Any]:
    """Extends values that were computed on a snapshot's base to the rows added since."""
    if len(values) == length:
        return values
    return np.concatenate([values, np.full((length - len(values), *values.shape[1:]), fill, values.dtype)])


@dataclass(frozen=True, eq=False)
class Ragged:
    """A list of lists of rows, in two arrays."""

    offsets: Rows
    values: Rows

    @classmethod
    def of_pairs(cls, owners: Rows, values: Rows, size: int) -> "Ragged":
        """Each owner's distinct values, in order."""
        codes = distinct_pairs(owners, values)
        return cls(offsets_of(np.bincount(codes >> 32, minlength=size)), codes.astype(np.int32))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, owner: int) -> Rows:
        return self.values[self.offsets[owner] : self.offsets[owner + 1]]

    @property
    def lengths(self) -> Rows:
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def owners(self) -> Rows:
        """For each value, the list that it is in."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def is_ordered(self) -> bool:
        """Whether each list's values rise, and so are distinct."""
        rising = np.ones(len(self.values) + 1, bool)
        np.greater(self.values[1:], self.values[:-1], out=rising[1:-1])
        rising[self.offsets] = True
        return bool(rising.all())

    def take(self, owners: Rows) -> "Ragged":
        starts, ends = self.offsets[owners], self.offsets[owners + 1]
        return Ragged(offsets_of(ends - starts), self.values[spans(starts, ends)])
