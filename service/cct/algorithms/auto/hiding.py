"""Which posts are hidden for learning. The choice depends on the posts alone, never on how they arrived."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cct.index.alignment import hashes_of
from cct.index.arrays import UNDATED, Mask, Rows, Times, Values
from cct.index.snapshot import Snapshot
from cct_store.records import Kind

ROUNDS = 6
SHARE = 1 / 7
STEPS_BACK = 10
"""The rounds of suggestions, each of which goes further back."""
MOST_HIDDEN = 50
"""Of one user's posts, when recommendations are learned."""
MADE_NEWER = 0.3
"""The share of listed resources that lose posts in a round."""
LISTING_TAGS = 0.8
"""A post with more than this share of its resource's tags is its listing, such as a catalogue's entry."""


class Split(NamedTuple):
    hidden: Mask
    kept: Mask


def for_search(snapshot: Snapshot) -> Iterator[Split]:
    """Another hashed share of the posts in each round."""
    chances = draws(snapshot)
    for turn in range(ROUNDS):
        hidden = (chances - turn / ROUNDS) % 1 < SHARE
        yield Split(hidden, ~hidden)


def for_recommend(snapshot: Snapshot) -> Iterator[Split]:
    """Users lose a hashed share of their posts; a third of them, in turn, lose their latest dated ones.

    Some resources are made to look newer besides.
    """
    posts, chances = snapshot.posts, draws(snapshot)
    own_posts = snapshot.post_counts(Kind.USER)[posts.user]
    shares = np.minimum(SHARE, MOST_HIDDEN / own_posts)
    lateness = (places_from_last(posts.user, posts.time, chances) + chances) / own_posts
    thirds = hashes_of(snapshot, Kind.USER)[posts.user] % 3
    for turn, uptake in enumerate(_uptakes(snapshot, chances)):
        hidden = np.where(posts.dated & (thirds == turn), lateness, (chances - turn / ROUNDS) % 1) < shares
        hidden |= uptake
        yield Split(hidden, ~hidden)


def _uptakes(snapshot: Snapshot, chances: Values) -> Iterator[Mask]:
    """In each round, some listed resources lose their other posts, or part of them, and so look newer.

    Hiding single posts never shows that a resource can be wanted before many have it, so it would stay
    unrecommended for want of posts. One whose tags would go with its posts would only look obscure.
    """
    resources, tags = snapshot.posts.resource, snapshot.posts.tags.lengths
    listings = tags > LISTING_TAGS * np.bincount(resources, tags)[resources]
    uptake = (np.bincount(resources, listings)[resources] > 0) & ~listings
    places = _stirred(hashes_of(snapshot, Kind.RESOURCE))
    for turn in range(ROUNDS):
        ages = (places - turn / ROUNDS) % 1 / MADE_NEWER
        # The power leaves most of them with few posts or none.
        yield uptake & (chances > (ages**4)[resources])


def for_suggest(snapshot: Snapshot, each_round: float) -> Iterator[Split]:
    """Further back in each user's history in each round: by one post, or by several where users are few."""
    posts, chances = snapshot.posts, draws(snapshot)
    # Of two posts with the same time, the one of the less known resource is taken for the later.
    places = places_from_last(
        posts.user, posts.time, chances - snapshot.post_counts(Kind.RESOURCE)[posts.resource]
    )
    own_posts = snapshot.post_counts(Kind.USER)[posts.user]
    turns = places
    if snapshot.count(Kind.USER) < each_round:
        turns = places // np.maximum(own_posts * each_round // len(posts), 1)
    # A user's first post stays, except for a few, which teach what to suggest to a newcomer.
    turns = np.where((places == own_posts - 1) & (chances > 0.25), STEPS_BACK, turns)
    for turn in range(STEPS_BACK):
        yield Split(turns == turn, turns > turn)


def draws(snapshot: Snapshot) -> Values:
    """For each post, a number from 0 to 1 that looks random and depends on its user and resource alone."""
    posts = snapshot.posts
    return _stirred(
        hashes_of(snapshot, Kind.USER)[posts.user] ^ hashes_of(snapshot, Kind.RESOURCE)[posts.resource]
    )


def _stirred(hashes: Rows) -> Values:
    # Multiplying stirs the low bits into the high ones.
    chances: Values = ((hashes * 0x5851F42D4C957F2D).view(np.uint64) >> 32) / 2**32
    return chances


def places_from_last(users: Rows, times: Times, turns: Rows | Values) -> Rows:
    """For each post, how many of its user's follow it. Equal times go by turn; undated posts are first."""
    order = np.lexsort((turns, np.where(times == UNDATED, -UNDATED, times), users))
    places = np.empty(len(users), np.int64)
    places[order] = np.cumsum(np.bincount(users))[users[order]] - 1 - np.arange(len(users))
    return places
