"""Posts as ballots: each votes for its tags, with a weight."""

import numpy as np

from cct.algorithms.ranking.vectors import Vector
from cct.index.arrays import NO_ROWS, Mask, Rows, Values
from cct.index.posts import Posts
from cct.index.snapshot import Snapshot
from cct.index.table import PostTable
from cct_store.records import Kind

DAY = 86_400


def latest_positions(stored: PostTable, count: int) -> Rows:
    # Adding one turns UNDATED into the least of times.
    return np.sort(np.argsort(stored.time + 1, kind="stable")[-count:])


class Ballots:
    """The latest posts of one user or one resource."""

    def __init__(self, snapshot: Snapshot, kind: Kind, row: int | None, count: int, time: int) -> None:
        stored = snapshot.stored_of(kind, NO_ROWS if row is None else np.array([row]))
        if len(stored) > count:
            stored = stored.take(latest_positions(stored, count))
        self.stored = stored
        self.posts = posts = Posts(stored)
        self.ages = np.where(posts.dated, np.abs(time - posts.time.astype(float)) / 1e6, np.inf)
        """In seconds. A post dated after `time` is as far off as one dated before."""
        self.owners = posts.tags.owners
        """For each use of a tag, its post."""
        self._tags, self._columns = np.unique(posts.tags.values, return_inverse=True)

    def votes(self, weights: Values | Mask, abstaining: float = 1e-12) -> Vector:
        """Each tag's share of the weight. Abstentions keep a few light votes from looking unanimous."""
        return self.summed(weights[self.owners] / (weights.sum() + abstaining))

    def summed(self, per_use: Values) -> Vector:
        return Vector(self._tags, np.bincount(self._columns, per_use, len(self._tags)).astype(float))

    def greatest(self, per_post: Values) -> Vector:
        greatest = np.zeros(len(self._tags))
        np.maximum.at(greatest, self._columns, per_post[self.owners])
        return Vector(self._tags, greatest)

    def cosines(self, tags: Vector) -> Values:
        """Of each post's own tags with a vector."""
        products = np.bincount(self.owners, tags.at(self._tags)[self._columns], len(self.posts))
        cosines: Values = products / np.sqrt(self.posts.tags.lengths * (tags.values @ tags.values) + 1e-12)
        return cosines

    def having(self, tag: int) -> Rows:
        return self.owners[np.flatnonzero(self.posts.tags.values == tag)]
