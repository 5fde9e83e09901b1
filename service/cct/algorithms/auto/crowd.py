"""What other people's posts say about a resource's tags."""

import numpy as np

from cct.algorithms.auto.ballots import DAY, Ballots
from cct.algorithms.auto.evidence import Signals
from cct.algorithms.auto.walks import damped, post_count, reach, unit_tag_rows, unit_tags, without
from cct.algorithms.interface import Query
from cct.algorithms.ranking import reasons
from cct.algorithms.ranking.vectors import Vector, row_of
from cct.index.arrays import Rows
from cct.index.snapshot import Snapshot
from cct_store.records import Kind

CONSULTED_POSTS = 100
SIMILAR_RESOURCES = 30
BUDGET = 10_000


class Crowd:
    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        self._snapshot, self._query = snapshot, query
        self._counts = row_of(snapshot.counts(Kind.RESOURCE, Kind.TAG), query.resource)
        self._posts = post_count(snapshot, Kind.RESOURCE, query.resource)
        self.shares = self._counts.times(1 / (self._posts + 1))
        self.vector = unit_tags(snapshot, self._counts)
        self.company = company(snapshot, self.vector.largest(8), query.resource)

    def signals(self, rows: Rows, used: Vector) -> Signals:
        """`used` are the user's tags: those who tag alike are heard above the rest."""
        snapshot, counts = self._snapshot, self._counts.at(rows)
        ballots = Ballots(snapshot, Kind.RESOURCE, self._query.resource, CONSULTED_POSTS, self._query.time)
        user_tag = unit_tag_rows(snapshot, snapshot.counts(Kind.USER, Kind.TAG).take(ballots.posts.user))
        closeness = user_tag @ unit_tags(snapshot, used).dense(snapshot.size(Kind.TAG))
        return {
            "has": counts > 0,
            "given_count": np.log1p(counts),
            "given_share": np.sqrt(self.shares.at(rows)),
            "given_rank": counts / self._counts.values.max(initial=1),
            "by_peers": np.sqrt(ballots.votes(closeness**2, 0.02).at(rows)),
            "by_recent": np.sqrt(ballots.votes(DAY / (ballots.ages + 30 * DAY), 0.003).at(rows)),
            "by_terse": np.sqrt(ballots.votes(1 / np.maximum(ballots.posts.tags.lengths, 1), 0.3).at(rows)),
        }

    def summary(self) -> Signals:
        return {"resource_posts": np.log1p(self._posts), "consensus": self.shares.values.max(initial=0)}

    def why(self, tag: int) -> list[str]:
        return [reasons.others_use(count)] if (count := self._counts.value(tag)) else []


def company(snapshot: Snapshot, tags: Vector, resource: int | None) -> Vector:
    """The share of posts with each tag, on the other resources that most often have these."""
    found = without(
        reach(snapshot, Kind.TAG, damped(snapshot, Kind.TAG, tags), Kind.RESOURCE, BUDGET), resource
    )
    closest = damped(snapshot, Kind.RESOURCE, found, 0.8, 2).largest(SIMILAR_RESOURCES)
    # One or two resources are too few to show what is usual.
    weights = closest.shares().times(len(closest.rows) / (len(closest.rows) + 2))
    return reach(snapshot, Kind.RESOURCE, damped(snapshot, Kind.RESOURCE, weights, 1), Kind.TAG)
