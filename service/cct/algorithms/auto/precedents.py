"""A regression on one user's latest posts, from what a resource is about to the tags that they gave it.

Votes count every similar post again. A regression also learns from the posts that lack a tag.
"""

import numpy as np

from cct.algorithms.auto.evidence import Signals
from cct.algorithms.auto.walks import marked, unit_tag_rows
from cct.index.arrays import NO_ROWS, Rows
from cct.index.posts import Posts
from cct.index.snapshot import Snapshot
from cct_store.records import Kind

PRECEDENTS = 100
SHARED = 0.3
"""The likeness of any two resources, which lets the regression learn the tags that are given to all."""
RIDGE = 0.5


def precedents(snapshot: Snapshot, posts: Posts, resource: int | None, rows: Rows) -> Signals:
    """`posts` are the user's, and `resource` is the one being posted."""
    count, post_tag = len(posts), marked(posts.tags, rows).astype(np.float64)
    resources = np.append(posts.resource, NO_ROWS if resource is None else resource)
    resource_tag = snapshot.counts(Kind.RESOURCE, Kind.TAG).take(resources)
    posters = snapshot.post_counts(Kind.RESOURCE)[resources]
    offered = np.sqrt((resource_tag[:, rows].toarray()[:count] - post_tag) / posters[:count, None])

    vectors = unit_tag_rows(snapshot, resource_tag.sqrt())
    likeness = (vectors @ vectors.T).toarray()[:count] ** 2
    to_new = likeness[:, count:].sum(axis=1)
    weights = np.linalg.solve(likeness[:, :count] + SHARED + RIDGE * np.eye(count), to_new + SHARED)
    fame = np.log(posters[:count])
    as_famous = np.exp(-np.abs(fame - np.log1p(posters[count:].sum())))
    return {
        "regressed": weights @ post_tag,
        "regressed_offer": weights @ offered,
        "on_as_famous": np.sqrt(as_famous @ post_tag / (as_famous.sum() + 0.1)),
        "usual_fame": fame.sum() / max(count, 1),
    }
