"""Turns hidden posts into requests whose right answers are known, for learning and for evaluation."""

from dataclasses import dataclass

import numpy as np

from cct.algorithms.interface import Operation, Query
from cct.algorithms.queries import recommend_query, search_query, suggest_query
from cct.index.arrays import Rows, distinct
from cct.index.snapshot import Snapshot
from cct_store.records import Kind


@dataclass(frozen=True, eq=False)
class Case:
    query: Query
    answers: Rows
    """Sorted. Some may be objects that the remaining posts do not hold, which no algorithm can find."""
    post: int
    """The hidden post that it was made from; for a recommendation, the user's first."""


def answerable(task: Operation, whole: Snapshot, rest: Snapshot, hidden: Rows) -> Rows:
    """The hidden posts that make a case: sorted positions among `whole.posts`, which `rest` lacks."""
    posts = whole.posts
    if task is Operation.SUGGEST:
        return hidden[posts.tags.lengths[hidden] > 0]
    hidden = hidden[rest.alive(Kind.RESOURCE)[posts.resource[hidden]]]
    if task is Operation.RECOMMEND:
        return hidden
    tags = posts.tags.take(hidden)
    return hidden[distinct(tags.owners[rest.alive(Kind.TAG)[tags.values]])]


def cases(task: Operation, whole: Snapshot, rest: Snapshot, asked: Rows, limit: int) -> list[Case]:
    """Up to `limit` cases, evenly spaced among answerable posts, as requests on `rest`."""
    if task is not Operation.RECOMMEND:
        make = _search if task is Operation.SEARCH else _suggestion
        return [make(whole, rest, post) for post in spaced(asked, limit).tolist()]
    users = whole.posts.user[asked]
    spans = (
        users.searchsorted(np.array([user, user + 1], users.dtype)) for user in spaced(distinct(users), limit)
    )
    return [_recommendation(whole, rest, asked[start:end]) for start, end in spans]


def foreseen(rest: Snapshot, new_tag: str) -> int:
    """The row that hidden posts gave the tag, or -1: for checking answers, never for finding them."""
    row = rest.names(Kind.TAG).find(new_tag)
    return -1 if row is None else row


def spaced(rows: Rows, limit: int) -> Rows:
    return rows if len(rows) <= limit else rows[np.arange(limit) * len(rows) // limit]


def _held(rest: Snapshot, kind: Kind, row: int) -> int | None:
    return int(row) if rest.alive(kind)[row] else None


def _search(whole: Snapshot, rest: Snapshot, post: int) -> Case:
    tags = whole.posts.tags[post]
    return Case(
        search_query(rest, tags[rest.alive(Kind.TAG)[tags]]), whole.posts.resource[post : post + 1], post
    )


def _recommendation(whole: Snapshot, rest: Snapshot, hidden: Rows) -> Case:
    user = _held(rest, Kind.USER, whole.posts.user[hidden[0]])
    return Case(recommend_query(rest, user), whole.posts.resource[hidden], int(hidden[0]))


def _suggestion(whole: Snapshot, rest: Snapshot, post: int) -> Case:
    posts, table = whole.posts, whole.table
    stored = int(posts.of_stored.searchsorted(np.int32(post)))
    query = suggest_query(
        rest,
        _held(rest, Kind.USER, posts.user[post]),
        _held(rest, Kind.RESOURCE, posts.resource[post]),
        time=int(posts.time[post]),
        title=whole.names("title")[table.title[stored]],
        address=whole.names("address")[table.address[stored]],
    )
    return Case(query, posts.tags[post], post)
