"""How the most widely used tags go together: on a resource, in a post, and in a user's vocabulary."""

from dataclasses import dataclass

import numpy as np

from cct.algorithms.auto.cases import spaced
from cct.algorithms.auto.evidence import Signals
from cct.algorithms.auto.walks import marked
from cct.algorithms.ranking.vectors import Vector
from cct.index.arrays import Rows, Values, among
from cct.index.derived import derived
from cct.index.snapshot import Snapshot
from cct_store.records import Kind

COMMON_TAGS = 350
FEWEST_USERS = 3
SAMPLED_POSTS = 8_000
SAMPLED_USERS = 3_000
POST_RIDGE = 8
USER_RIDGE = 60


@dataclass(frozen=True, eq=False)
class Associations:
    """Each matrix leads from one of `tags` to another."""

    tags: Rows
    after_others: Values
    """Regression of a post's tags on those that other people gave its resource."""
    in_post: Values
    """The share of one tag's posts that have the other."""
    in_vocabulary: Values
    """Regression of each tag that a user has used on the rest of theirs (Steck's EASE, WWW 2019)."""

    def signals(self, rows: Rows, given: Vector, used: Vector, likely: Vector) -> Signals:
        """`given` are the resource's tags as shares, `used` the user's, and `likely` a first guess."""

        def of_rows(values: Values) -> Values:
            return Vector(self.tags, values).at(rows)

        def through(matrix: Values, start: Values) -> Values:
            held = np.flatnonzero(start)
            return of_rows(start[held].astype(np.float32) @ matrix[held])

        return {
            "common": among(rows, self.tags),
            "after_others": np.sqrt(through(self.after_others, np.sqrt(given.at(self.tags))).clip(min=0)),
            "beside_likely": np.sqrt(
                through(self.in_post, likely.times(likely.values).shares().at(self.tags))
            ),
            "in_vocabulary": np.tanh(3 * through(self.in_vocabulary, np.sign(used.at(self.tags)))),
        }


@derived
def associations(base: Snapshot) -> Associations:
    users = Vector.of_dense(base.counts(Kind.TAG, Kind.USER).lengths.astype(float))
    tags = users.where(users.values >= FEWEST_USERS).largest(COMMON_TAGS).rows
    same = np.eye(len(tags), dtype=np.float32)
    post_tag, post_other = _sampled_posts(base, tags)
    together = post_tag.T @ post_tag
    sample = spaced(np.flatnonzero(base.alive(Kind.USER)), SAMPLED_USERS)
    user_tag = np.sign(base.counts(Kind.USER, Kind.TAG).take(sample)[:, tags].toarray())
    inverse = np.linalg.inv(user_tag.T @ user_tag + USER_RIDGE * same)
    return Associations(
        tags,
        after_others=np.linalg.solve(post_other.T @ post_other + POST_RIDGE * same, post_other.T @ post_tag),
        in_post=(1 - same) * together / (together.diagonal()[:, None] + 1),
        in_vocabulary=same - inverse / inverse.diagonal(),
    )


def _sampled_posts(base: Snapshot, tags: Rows) -> tuple[Values, Values]:
    """A row for each sampled post: its own tags, and the root of each tag's share among other people's.

    Busy users' posts are sampled less, and a row is scaled by the root of the weight that it stands for.
    """
    if not len(tags):
        return np.zeros((0, 0), np.float32), np.zeros((0, 0), np.float32)
    posts = base.posts
    reached = np.cumsum((base.post_counts(Kind.USER)[posts.user] + 2.0) ** -0.5)
    marks, step = np.linspace(0, reached[-1], SAMPLED_POSTS, endpoint=False, retstep=True)
    sample, times = np.unique(reached.searchsorted(marks), return_counts=True)
    own = marked(posts.tags.take(sample), tags)
    resources, places = np.unique(posts.resource[sample], return_inverse=True)
    others = base.counts(Kind.RESOURCE, Kind.TAG).take(resources)[:, tags].toarray()[places] - own
    weights = (step * times).astype(np.float32)[:, None]
    others *= weights / base.post_counts(Kind.RESOURCE)[resources[places], None]
    return own * np.sqrt(weights), np.sqrt(others)
