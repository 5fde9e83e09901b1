"""From scores to an order that is the same wherever and however they were added up."""

from collections.abc import Callable, Iterable

import numpy as np

from cct.algorithms.interface import NewTag, Scores
from cct.index.arrays import Mask, Rows, Values
from cct.index.naming import key_ranks
from cct.index.snapshot import Snapshot
from cct_store.records import Kind

MAX_NEW_TAGS = 5
_KEPT_BITS = 40
_SPARE = 32
"""Most filters drop few rows, so they are first tried on a few more than are wanted."""


def best(
    snapshot: Snapshot, kind: Kind, scores: Scores, count: int, admits: Callable[[Rows], Mask]
) -> tuple[Rows, Values]:
    """The first admitted rows that have posts, by falling score and then by key."""
    rows, values = scores.rows, scores.values
    for reach in (count + _SPARE, 16 * (count + _SPARE), len(rows)):
        leading = _leading(values, reach)
        kept = leading[snapshot.alive(kind)[rows[leading]]]
        kept = kept[admits(rows[kept])]
        if len(kept) >= count + 1 or len(leading) == len(rows):
            break
    kept = kept[_leading(values[kept], count)]
    rows, values = rows[kept], _rounded(values[kept])
    order = np.argsort(-values)
    if (np.diff(values[order]) == 0).any():
        order = np.lexsort((key_ranks(snapshot, kind, rows), -values))
    return rows[order[:count]], values[order[:count]]


def with_new_tags(rows: Rows, values: Values, new_tags: Iterable[NewTag]) -> list[int | NewTag]:
    """Ordered rows with the best few new tags in their places. Of equal scores, tags in use come first."""
    ranked: list[int | NewTag] = rows.tolist()
    for tag in reversed(sorted(new_tags, key=lambda tag: (-tag.score, tag.key))[:MAX_NEW_TAGS]):
        ranked.insert(np.count_nonzero(values >= tag.score), tag)
    return ranked


def _leading(values: Values, count: int) -> Rows:
    """The positions of the highest values, and of any that may tie with the last of them."""
    if count >= len(values) or not count:
        return np.arange(len(values) if count else 0)
    cut = float(np.partition(values, -count)[-count])
    return np.flatnonzero(values >= cut - abs(cut) * 2.0 ** (2 - _KEPT_BITS))


def _rounded(values: Values) -> Values:
    """Drops the last bits, in which equal sums differ when their terms came in another order."""
    mantissas, exponents = np.frexp(values.astype(np.float64))
    rounded: Values = np.ldexp(np.round(np.ldexp(mantissas, _KEPT_BITS)), exponents - _KEPT_BITS)
    return rounded
