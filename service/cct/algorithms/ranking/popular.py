"""The baseline: what is posted most."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from cct.algorithms.interface import Operation, Query, Ranker, Scores
from cct.algorithms.ranking import reasons
from cct.algorithms.ranking.profiles import described
from cct.algorithms.ranking.searching import through_resources
from cct.algorithms.ranking.vectors import Vector, row_of, total
from cct.index.arrays import Rows
from cct.index.context import Context
from cct.index.snapshot import Snapshot
from cct_store.records import Kind

USER_SHARE = "In tag suggestions, the weight of the user's tags; the resource's have the rest."


class Popular(Ranker):
    """What is posted most, within any stated profile. For tags, the user's and the resource's."""

    operations = (Operation.RECOMMEND, Operation.SUGGEST)

    user_share: float = Field(0.5, ge=0, le=1, description=USER_SHARE)

    def score(self, query: Query, context: Context) -> Scores:
        snapshot = context.snapshot
        if query.operation is Operation.SUGGEST:
            used = row_of(snapshot.counts(Kind.USER, Kind.TAG), query.user)
            own = Scores(*used, lambda tag: [reasons.own_use(used.value(tag))])
            return with_resource_tags(snapshot, own, query.resource, self.user_share)
        if len(query.tags):
            return _most_tagged(snapshot, query.target, query.tags)
        return most_posted(snapshot, query.target)


def most_posted(snapshot: Snapshot, kind: Kind) -> Scores:
    posts = snapshot.post_counts(kind).astype(np.float64)
    return Scores.positive(posts, lambda row: [reasons.popularity(snapshot, kind, row)])


def standing_in(snapshot: Snapshot, kind: Kind, found: Scores) -> Scores:
    """For scores without a row to show. Any new tags among them stay ahead."""
    popular = most_posted(snapshot, kind)
    lead = float(popular.values.max(initial=0))
    return replace(popular, new_tags=[tag._replace(score=lead + tag.score) for tag in found.new_tags])


def with_resource_tags(snapshot: Snapshot, own: Scores, resource: int | None, user_share: float) -> Scores:
    """Mixes a user's weighted tags with a resource's tag counts, each scaled to sum to one."""
    given = row_of(snapshot.counts(Kind.RESOURCE, Kind.TAG), resource)
    by_user = Vector(own.rows, own.values).shares().times(user_share)
    by_resource = given.shares().times(1 - user_share)
    mixed = total([by_user, by_resource])

    def explain(tag: int) -> list[str]:
        mine = own.explain(tag) if by_user.value(tag) else []
        theirs = [reasons.others_use(given.value(tag))] if by_resource.value(tag) else []
        return [*mine, *theirs] if by_user.value(tag) >= by_resource.value(tag) else [*theirs, *mine]

    return Scores(*mixed.where(mixed.values > 0), explain)


def _most_tagged(snapshot: Snapshot, kind: Kind, tags: Rows) -> Scores:
    if kind is Kind.TAG:
        return through_resources(snapshot, _most_tagged(snapshot, Kind.RESOURCE, tags), kind)
    explain = reasons.links(snapshot, kind, Kind.TAG, Vector.ones(tags).at)
    return Scores(*described(snapshot, Kind.TAG, tags, kind), explain)
