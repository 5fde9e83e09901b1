"""Resources for a user: what people of like taste posted, and what is tagged like the user's own."""

import numpy as np

from cct.algorithms.auto.evidence import (
    SHORTLIST,
    TIER,
    Clue,
    Evidence,
    Signals,
    leading,
    popularity,
)
from cct.algorithms.auto.taste import Taste
from cct.algorithms.auto.timing import timing
from cct.algorithms.auto.walks import scaled, unit_tag_rows
from cct.algorithms.interface import Query, Scores, no_reason
from cct.algorithms.ranking.lm import log_likelihoods
from cct.algorithms.ranking.vectors import Vector, total
from cct.index.arrays import Rows, among, distinct
from cct.index.context import Context
from cct_store.records import Kind

WEIGHTS = {
    "peers": 0.5,
    "co_posted": 0.5,
    "second_hand": 1.2,
    "posters_by_posts": 5.0,
    "closest_by_posts": 3.0,
    "content_peers": 0.5,
    "niche": 0.8,
    "used_likelihood": 0.1,
    "liked_likelihood": 0.2,
    "specific": 1.3,
    "alike": 0.5,
    "posts": 0.3,
}
QUOTAS = {
    "peers": SHORTLIST,
    "co_posted": 80,
    "second_hand": 60,
    "tag_peers": 40,
    "content_peers": 40,
    "content": 120,
    "niche": 150,
}
"""How many candidates each part of a `Taste` adds to the shortlist."""


def gather(query: Query, context: Context) -> Evidence:
    """Resources with a tag of the stated profile come first."""
    assert query.user is not None
    snapshot, taste = context.snapshot, Taste(context, query.user)
    sources: dict[str, Vector] = {name: getattr(taste, name) for name in QUOTAS}
    stated = log_likelihoods(snapshot, Kind.RESOURCE, query.tags)
    picks = [leading(snapshot, query, sources[name], quota) for name, quota in QUOTAS.items()]
    picks.append(leading(snapshot, query, Vector(stated.rows, stated.values), SHORTLIST))
    rows = distinct(np.concatenate(picks))
    peaks = {name: vector.values.max(initial=1e-12) for name, vector in sources.items()}

    def strengths(*names: str) -> Signals:
        return {name: np.sqrt(sources[name].at(rows) / peaks[name]) for name in names}

    def why_stated(row: int) -> list[str]:
        return [*stated.explain(row)[:1]] if row in stated.rows else []

    def why_at_all(row: int) -> list[str]:
        return why_stated(row) + taste.why_people(row) + taste.why_tags(row) or taste.why_tag_peers(row)

    def everything() -> Scores:
        return Scores(
            *total([*map(scaled, sources.values()), Vector.ones(stated.rows).times(TIER)]), why_at_all
        )

    posts = snapshot.post_counts(Kind.RESOURCE)[rows]
    own_posts = np.log(snapshot.post_counts(Kind.RESOURCE)[taste.sample])
    circumstances = {f"{name}_peak": np.log(peak + 1e-3) for name, peak in peaks.items()} | {
        "own_posts": np.log(len(taste.own.rows)),
        "own_popularity": own_posts.mean(),
        "popularity_gap": np.abs(np.log(posts)[:, None] - own_posts).mean(axis=1),
    }
    clues = [
        Clue(why_stated, bonus=TIER * among(rows, stated.rows).astype(float)),
        Clue(taste.why_people, {**strengths("peers", "co_posted", "second_hand"), **_posters(taste, rows)}),
        Clue(taste.why_tags, {**strengths("content", "niche"), **_tags(taste, rows)}),
        Clue(taste.why_tag_peers, strengths("tag_peers", "content_peers")),
        popularity(snapshot, rows),
        timing(context, query.user, rows),
        Clue(no_reason, circumstances),
    ]
    return Evidence(rows, clues, WEIGHTS, everything)


def _posters(taste: Taste, rows: Rows) -> Signals:
    """How close the people who posted each candidate are to the user."""
    snapshot = taste.snapshot
    resource_user = snapshot.counts(Kind.RESOURCE, Kind.USER).take(rows)
    starts, posts = resource_user.indptr[:-1], np.diff(resource_user.indptr)
    activity = snapshot.post_counts(Kind.USER)[resource_user.indices].astype(np.float32) + 1
    signals = {
        "poster_activity": np.add.reduceat(np.log(activity), starts) / posts,
        "casual_posters": np.log(np.add.reduceat(1 / activity, starts)),
    }
    for name, users in (("posts", taste.users_by_posts), ("tags", taste.users_by_tags)):
        closeness = users.dense(snapshot.size(Kind.USER))[resource_user.indices]
        signals[f"posters_by_{name}"] = np.sqrt(np.add.reduceat(closeness, starts) / posts)
        signals[f"closest_by_{name}"] = np.sqrt(np.maximum.reduceat(closeness, starts))
    return signals


def _tags(taste: Taste, rows: Rows) -> Signals:
    """How each candidate's tags compare with the user's, and with those of the user's resources."""
    snapshot, size = taste.snapshot, taste.snapshot.size(Kind.TAG)
    counts = snapshot.counts(Kind.RESOURCE, Kind.TAG)
    resource_tag, lengths = counts.take(rows), counts.sums[rows] + 3
    signals = {"tags": np.log1p(np.diff(resource_tag.indptr))}
    for name, tags in (("used", taste.used_tags), ("liked", taste.liked_tags)):
        lifts = tags.shares().times(3 * snapshot.post_total / (snapshot.post_counts(Kind.TAG)[tags.rows] + 3))
        logs = Vector(lifts.rows, np.log1p(5 * lifts.values))
        signals[f"{name}_lift"] = np.log1p(10 * (resource_tag @ lifts.dense(size)) / lengths)
        signals[f"{name}_likelihood"] = resource_tag @ logs.dense(size) / lengths
    signals["used_share"] = resource_tag @ Vector.ones(taste.used_tags.rows).dense(size) / lengths
    specific = (
        unit_tag_rows(snapshot, resource_tag.sqrt(), strictly=True) @ taste.specific_vectors.T
    ).toarray()
    vectors = unit_tag_rows(snapshot, resource_tag)
    cosines = (vectors @ taste.sample_vectors.T).toarray()
    return signals | {
        "specific": specific.mean(axis=1),
        "most_specific": specific.max(axis=1),
        "alike": cosines.mean(axis=1),
        "much_alike": np.square(np.square(cosines)).mean(axis=1) ** 0.25,
        "most_alike": cosines.max(axis=1),
        "like_peers": vectors @ taste.peer_tags.dense(size),
    }
