"""What was seen of each object in each interval, and what a rate of use would lead one to expect.

A *trial* is one chance for an object to be used: a post or, where users are counted, all that one user posted
in one interval. A trial that names k objects names a given one with probability 1 - (1 - rate)^k. While
people post as much as before, that makes the expectation the object's share times the source's activity. It
stays right when they do not: in a half-finished month each user has had fewer chances to use a tag, and one
who floods the site still adds at most 1 to any expectation.
"""

import numpy as np
from scipy.sparse import csr_array

from cct.algorithms.trends.mentions import Mentions
from cct.index.arrays import Mask, Matrix, Rows, Values, distinct, distinct_pairs, pair_codes, run_starts
from cct.index.counts import tally
from cct.index.derived import lazy

RATES = np.concatenate([[0], np.geomspace(1e-5, 0.5, 50), np.linspace(0.6, 1, 5)])
"""Expectations are tabulated at these rates and interpolated between them."""
MAX_SOURCES = 200
"""Past this many, the quietest sources share one baseline."""


class Activity:
    """Its columns are the intervals that have posts. A *track* is one object on one source."""

    def __init__(self, mentions: Mentions, by_user: bool) -> None:
        self.intervals: Rows = distinct(mentions.interval)
        """The number of each column's interval."""
        width = len(self.intervals)
        trial, cell = _trials(mentions, self.intervals, by_user)
        sources = int(cell[-1]) // width + 1
        uses = distinct_pairs(mentions.objects, trial[mentions.posts])
        used_in = uses.astype(np.int32)

        self.trials: Values = (
            np.bincount(cell, minlength=sources * width).reshape(sources, width).astype(float)
        )
        """Sources by intervals."""
        self.has_baseline: Mask = self.trials.cumsum(axis=1) > self.trials
        """Sources by intervals: whether the source had posts in an earlier one."""
        chances = np.zeros(len(cell), np.int32)
        if by_user:
            np.add.at(chances, used_in, np.int32(1))
        self._reach = _reach(cell, np.maximum(chances, 1), sources, width)

        # Trials are numbered by source and interval, so the uses are in the order that the matrix needs.
        uses -= used_in
        uses += cell[used_in]
        del trial, cell, chances, used_in  # Each array goes early, as most are as long as the uses.
        is_first = run_starts(uses)
        uses = uses[is_first]
        objects, (source, column) = (uses >> 32).astype(np.int32), np.divmod(uses.astype(np.int32), width)
        del uses
        counts = np.diff(np.flatnonzero(np.append(is_first, True))).astype(float)
        tracks = np.flatnonzero(run_starts(objects) | run_starts(source))
        self.counts: Matrix = csr_array(
            (counts, column, np.append(tracks, len(counts)).astype(np.int32)), (len(tracks), width)
        )
        """Tracks by intervals: the trials in which the object was used."""
        self.sources: Rows = source[tracks]
        """Each track's source."""
        heads = np.flatnonzero(run_starts(objects[tracks]))
        self.objects: Rows = objects[tracks][heads]
        """Each object's row in the snapshot."""
        self.tracks: Matrix = csr_array(
            (np.ones(len(tracks)), np.arange(len(tracks)), np.append(heads, len(tracks))),
            (len(heads), len(tracks)),
        )
        """Objects by tracks: multiplying by it sums over sources."""

    def totals(self, weights: Values) -> Values:
        """Each object's counts, weighted by interval and summed."""
        totals: Values = self.tracks @ (self.counts @ weights)
        return totals

    def expected(self, sources: Rows, seen: Values, weights: Values, columns: slice) -> Values:
        """Tracks by these columns: the counts at the rates that explain `seen`, a sum with these weights."""
        steps = len(RATES)
        curves = self._reach @ weights
        # Laid end to end, the sources' curves rise all the way, so that one search serves every track.
        floors = np.cumsum(curves[:, -1] + 1) - (curves[:, -1] + 1)
        ladder = (curves + floors[:, None]).ravel()
        heights = np.minimum(seen, curves[sources, -1]) + floors[sources]
        lower = np.clip(ladder.searchsorted(heights) - 1, sources * steps, sources * steps + steps - 2)
        rise = ladder[lower + 1] - ladder[lower]
        share = np.divide(heights - ladder[lower], rise, out=np.zeros(len(rise)), where=rise > 0)
        reach = self._reach[:, :, columns].reshape(len(ladder), -1)
        expected: Values = reach[lower] + np.diff(reach, axis=0)[lower] * share[:, None]
        return expected


class Tracks:
    """The tracks of some of an activity's objects."""

    def __init__(self, activity: Activity, objects: Rows, since: int = 0) -> None:
        """`since` is the first column that `within` may be asked for."""
        self.activity, self.objects, self._since = activity, objects, since
        chosen = activity.tracks[objects]
        self._summing = chosen[:, chosen.indices]
        self.sources: Rows = activity.sources[chosen.indices]
        self.counts: Matrix = activity.counts[chosen.indices]

    def summed(self, values: Values) -> Values:
        """From a row for each track to a row for each object."""
        sums: Values = self._summing @ values
        return sums

    def within(self, columns: slice) -> Values:
        """The counts of these columns, dense."""
        counts: Values = self._latest[:, columns.start - self._since : columns.stop - self._since].toarray()
        return counts

    @lazy
    def _latest(self) -> Matrix:
        return self.counts[:, self._since :].tocsc()

    @lazy
    def squares(self) -> Matrix:
        """Each count's square, over its source's trials in that interval."""
        counts = self.counts
        squares = self.activity.trials[np.repeat(self.sources, np.diff(counts.indptr)), counts.indices]
        np.divide(counts.data, squares, out=squares)
        squares *= counts.data
        return csr_array((squares, counts.indices, counts.indptr), counts.shape)


def _renumbered(values: Rows) -> Rows:
    """Numbers small values from 0 with no gaps, keeping their order."""
    return (np.cumsum(np.bincount(values) > 0, dtype=np.int32) - 1)[values]


def _pooled(sources: Rows) -> Rows:
    busiest_first = np.argsort(-np.bincount(sources), kind="stable")
    return np.minimum(np.argsort(busiest_first), MAX_SOURCES - 1).astype(np.int32)[sources]


def _trials(mentions: Mentions, intervals: Rows, by_user: bool) -> tuple[Rows, Rows]:
    """Each post's trial, and each trial's cell of sources by intervals, in rising order."""
    column = _renumbered(mentions.interval - intervals[0])
    cells = _pooled(mentions.source) * len(intervals) + column
    trial = np.arange(len(cells), dtype=np.int32)
    if by_user:
        # A person with accounts on several sources is still one trial.
        visits = pair_codes(mentions.user, column)
        order = np.argsort(visits, kind="stable")
        starts = run_starts(visits[order])
        trial[order] = np.cumsum(starts) - 1
        cells = np.minimum.reduceat(cells[order], np.flatnonzero(starts))
    by_cell = np.sort(pair_codes(cells, np.arange(len(cells))))
    places = np.empty(len(cells), np.int32)
    places[by_cell.astype(np.int32)] = np.arange(len(cells))
    return places[trial], (by_cell >> 32).astype(np.int32)


def _reach(cells: Rows, chances: Rows, sources: int, width: int) -> Values:
    """Sources by rates by intervals: the expected number of trials that use an object of that rate."""
    sizes = np.flatnonzero(np.bincount(chances))
    histogram = tally((cells, _renumbered(chances)), (sources * width, len(sizes)))
    reach = histogram @ (1 - (1 - RATES) ** sizes[:, None])
    return np.ascontiguousarray(reach.reshape(sources, width, len(RATES)).transpose(0, 2, 1))
