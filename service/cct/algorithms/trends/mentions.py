"""Who mentioned which object in which interval: what trends and timelines count."""

from dataclasses import dataclass

import numpy as np

from cct.algorithms.trends.intervals import Interval
from cct.index.arrays import NO_ROWS, Mask, Rows, among, distinct_pairs, pair_codes, run_starts
from cct.index.posts import Posts
from cct_store.records import Kind


@dataclass(frozen=True, eq=False)
class Mentions:
    """Some dated posts, and the objects of one kind that they name."""

    kind: Kind
    people: int
    """How many users posted in that time, on any topic."""
    interval: Rows
    """For each post, the number of its interval."""
    user: Rows
    source: Rows
    objects: Rows
    """For each mention, the object's row."""
    posts: Rows
    """For each mention, the position of its post."""

    @classmethod
    def of(
        cls, posts: Posts, kind: Kind, interval: Interval, span: tuple[int, int], topic: Rows = NO_ROWS
    ) -> "Mentions":
        """The posts within the span, ends included, that have any tag of the topic, if there is one."""
        kept = (posts.time >= span[0]) & (posts.time <= span[1])
        people = int(np.count_nonzero(np.bincount(posts.user[kept])))
        objects, owners = posts.occurrences(kind)
        named: Mask | bool = True
        if len(topic):
            of_topic = among(posts.tags.values, np.sort(topic))
            kept &= np.bincount(posts.tags.owners[of_topic], minlength=len(posts)) > 0
            if kind is Kind.TAG:
                named = ~of_topic
        chosen = kept[owners] & named
        positions = np.cumsum(kept, dtype=np.int32) - 1
        return cls(
            kind,
            people,
            interval.numbers(posts.time[kept]).astype(np.int32),
            posts.user[kept],
            posts.source[kept],
            objects[chosen],
            positions[owners[chosen]],
        )

    def series(self, rows: Rows) -> dict[int, dict[int, tuple[int, int]]]:
        """For each of these objects, its posts and distinct users in each interval that has any."""
        wanted = np.zeros(max(self.objects.max(initial=0), rows.max(initial=0)) + 1, bool)
        wanted[rows] = True
        chosen = wanted[self.objects]
        posts, origin = self.posts[chosen], self.interval.min(initial=0)
        cells, cell, post_counts = np.unique(
            pair_codes(self.objects[chosen], self.interval[posts] - origin),
            return_inverse=True,
            return_counts=True,
        )
        by_user = distinct_pairs(cell, self.user[posts]) >> 32
        user_counts = np.diff(np.flatnonzero(run_starts(by_user)), append=len(by_user))
        series: dict[int, dict[int, tuple[int, int]]] = {row: {} for row in rows.tolist()}
        columns = (cells >> 32, (cells & 0xFFFFFFFF) + origin, post_counts, user_counts)
        for row, number, *counts in zip(*(column.tolist() for column in columns), strict=True):
            series[row][number] = (counts[0], counts[1])
        return series
