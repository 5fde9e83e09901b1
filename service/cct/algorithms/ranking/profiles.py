"""A request as a vector of counts."""

import numpy as np

from cct.algorithms.interface import Operation, Query
from cct.algorithms.ranking.vectors import Vector, row_of, spread, total
from cct.index.arrays import Rows
from cct.index.snapshot import Snapshot
from cct_store.records import Kind

STATED_RESOURCES = 50
"""How many resources stand for a stated profile, where an algorithm knows only who posted what."""


def named_objects(snapshot: Snapshot, query: Query) -> dict[Kind, Rows]:
    """The rows that the query names, for each kind of which it names any.

    To be recommended anything, a user who never tags is known by their resources.
    """
    single = {Kind.USER: query.user, Kind.RESOURCE: query.resource}
    named: dict[Kind, Rows] = {kind: np.array([row]) for kind, row in single.items() if row is not None}
    is_for_user = query.operation is Operation.RECOMMEND and query.user is not None
    if is_for_user and not len(row_of(snapshot.counts(Kind.USER, Kind.TAG), query.user).rows):
        named = {Kind.RESOURCE: row_of(snapshot.counts(Kind.USER, Kind.RESOURCE), query.user).rows}
    return named | {Kind.TAG: query.tags} if len(query.tags) else named


def described(snapshot: Snapshot, kind: Kind, rows: Rows, terms: Kind) -> Vector:
    """These objects' counts over the objects of a kind. In its own kind, an object stands for itself."""
    return Vector.ones(rows) if kind is terms else spread(snapshot.counts(kind, terms), Vector.ones(rows))


def profile(snapshot: Snapshot, query: Query, terms: Kind) -> Vector:
    """The sum of what the query names.

    A stated profile is raised until its strongest term equals the user's, or a long history would drown it.
    """
    named = named_objects(snapshot, query)
    parts = {kind: described(snapshot, kind, rows, terms) for kind, rows in named.items()}
    if query.user is not None and Kind.TAG in parts:
        history = max(part.values.max(initial=1) for kind, part in parts.items() if kind is not Kind.TAG)
        parts[Kind.TAG] = parts[Kind.TAG].times(history / parts[Kind.TAG].values.max(initial=1))
    return total(list(parts.values()))


def liked_resources(snapshot: Snapshot, query: Query) -> Vector:
    """The user's resources at 1 each, and those most often given the stated tags at up to 1."""
    stated = described(snapshot, Kind.TAG, query.tags, Kind.RESOURCE).largest(STATED_RESOURCES)
    posted = row_of(snapshot.counts(Kind.USER, Kind.RESOURCE), query.user)
    return total([posted, stated.times(1 / stated.values.max(initial=1))])
