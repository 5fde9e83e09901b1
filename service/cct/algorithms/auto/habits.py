"""What a user's earlier posts say about the tags of their next one."""

import numpy as np

from cct.algorithms.auto.ballots import DAY, Ballots, latest_positions
from cct.algorithms.auto.evidence import Signals
from cct.algorithms.auto.walks import post_count, rarity, unit_tag_rows
from cct.algorithms.interface import Query
from cct.algorithms.ranking import reasons
from cct.algorithms.ranking.vectors import Vector, row_of
from cct.index.arrays import Rows, Values, among, pair_codes
from cct.index.posts import Posts
from cct.index.snapshot import Snapshot
from cct.index.words import text_words
from cct_store.records import Kind

RECALLED_POSTS = 300
QUOTING_POSTS = 30


class Habits:
    """Each of the user's latest posts votes for its tags, by how recent it is or how like the new post."""

    def __init__(self, snapshot: Snapshot, query: Query, resource_tags: Vector) -> None:
        """`resource_tags` are those that the resource has already, as a unit vector."""
        self._snapshot = snapshot
        self.counts = row_of(snapshot.counts(Kind.USER, Kind.TAG), query.user)
        self._total = post_count(snapshot, Kind.USER, query.user)
        self._ballots = ballots = Ballots(snapshot, Kind.USER, query.user, RECALLED_POSTS, query.time)
        self._resource_tag = snapshot.counts(Kind.RESOURCE, Kind.TAG).take(ballots.posts.resource)
        vectors = unit_tag_rows(snapshot, self._resource_tag.copy())
        self._by_tags: Values = vectors @ resource_tags.dense(snapshot.size(Kind.TAG))
        self._by_words = self._word_cosines(query.words)
        self._by_own_tags = ballots.cosines(resource_tags)
        self._by_given = ballots.cosines(Vector.ones(query.tags))
        self._recency = (ballots.ages + 1) ** -0.5
        self._places = np.sort(ballots.ages).searchsorted(ballots.ages)
        self.recent = ballots.votes(self._recency)
        self.alike = ballots.votes(self._by_tags**2, 0.01)
        self.worded_alike = ballots.votes(self._by_words**2, 0.01)

    def frequency(self, rows: Rows) -> Signals:
        ballots, counts, dated = self._ballots, self.counts.at(rows), self._ballots.posts.dated
        votes = {
            "recent": self.recent,
            "this_season": ballots.votes(1 / (ballots.ages + 30 * DAY)),
            "last_post": ballots.votes((self._places == 0) & dated),
            "last_few": ballots.votes(0.7**self._places * dated),
            "last_many": ballots.votes(0.96**self._places * dated),
        }
        return _rooted(votes, rows) | {
            "used": counts > 0,
            "uses": np.log1p(counts),
            "use_share": np.sqrt(counts / (self._total + 1)),
            "freshness": ballots.greatest(_freshness(ballots.ages)).at(rows),
        }

    def likeness(self, rows: Rows, likely: Vector) -> Signals:
        """`likely` is a first guess at the tags; the user's posts that agree with it show what is missing."""
        ballots, lately = self._ballots, self._recency / self._recency.max(initial=1e-9)
        votes = {
            "alike": self.alike,
            "much_alike": ballots.votes(self._by_tags**6, 0.001),
            "lately_alike": ballots.votes(self._by_tags**2 * lately, 0.001),
            "tagged_alike": ballots.votes(self._by_own_tags**2, 0.02),
            "worded_alike": self.worded_alike,
            "with_given": ballots.votes(self._by_given, 0.3),
            "with_likely": ballots.votes(ballots.cosines(likely) ** 4, 0.01),
        }
        return _rooted(votes, rows) | {
            "closest": ballots.greatest(self._by_tags).at(rows),
            "closest_worded": ballots.greatest(self._by_words).at(rows),
        }

    def adoption(self, rows: Rows) -> Signals:
        """Whether the user gives a tag when others have given it to the resource, and when they have not."""
        ballots, others = self._ballots, self._resource_tag.copy()
        holders = np.repeat(np.arange(others.shape[0]), np.diff(others.indptr))
        own = pair_codes(holders, others.indices).searchsorted(
            pair_codes(ballots.owners, ballots.posts.tags.values)
        )
        others.data[own] -= 1
        posters = self._snapshot.post_counts(Kind.RESOURCE)[ballots.posts.resource]
        others.data = np.sqrt(others.data / posters[holders])
        offered, agreeing = Vector.of_dense(others.sum(axis=0)).at(rows), others.data[own]
        taken, could_agree = ballots.summed(agreeing).at(rows), posters[ballots.owners] > 1
        alone = ballots.summed(could_agree * (agreeing == 0)).at(rows)
        return {
            "adopted": (taken + 0.2) / (offered + 1),
            "declined": np.log1p(np.maximum(offered - taken, 0)),
            "given_alone": np.sqrt(alone / (np.count_nonzero(posters > 1) + 1)),
            "conformity": (np.count_nonzero(agreeing) + 1) / (np.count_nonzero(could_agree) + 2),
        }

    def latest(self, count: int) -> Posts:
        stored = self._ballots.stored
        return (
            self._ballots.posts
            if len(stored) <= count
            else Posts(stored.take(latest_positions(stored, count)))
        )

    def quoting(self) -> float:
        """How often the title holds one of the post's tags, among the latest posts."""
        titles, names = self._snapshot.names("title"), self._snapshot.names(Kind.TAG)
        stored, tags = self._ballots.stored, self._ballots.stored.tags
        latest, quoting = latest_positions(stored, QUOTING_POSTS).tolist(), 0
        for post in latest:
            title = f" {' '.join(text_words(titles[stored.title[post]]))} "
            quoting += any(f" {names[tag]} " in title for tag in tags[post].tolist())
        return (quoting + 0.1) / (len(latest) + 2)

    def summary(self) -> Signals:
        uses = float(self.counts.values.sum())
        return {
            "user_posts": np.log1p(self._total),
            "tags_per_post": np.log1p(uses / max(self._total, 1)),
            "novelty": (len(self.counts.rows) + 1) / (uses + 1),
            "constancy": self.recent.values.max(initial=0),
            "session": np.log1p(np.count_nonzero(self._places == 0)),
            "precedent": self._by_tags.max(initial=0),
            "user_freshness": _freshness(self._ballots.ages).max(initial=0),
        }

    def why_used(self, tag: int) -> list[str]:
        if not (count := self.counts.value(tag)):
            return []
        age = self._ballots.ages[self._ballots.having(tag)].min(initial=np.inf)
        return [reasons.own_use(count, age if np.isfinite(age) else None)]

    def why_alike(self, tag: int) -> list[str]:
        posts = self._ballots.having(tag)
        closeness = Vector(self._ballots.posts.resource[posts], (self._by_tags + self._by_words)[posts])
        return [
            f"you gave it to the similar {reasons.quoted(self._snapshot, Kind.RESOURCE, resource)}"
            for resource in reasons.strongest(closeness, 1).tolist()
        ]

    def _word_cosines(self, words: Rows) -> Values:
        theirs = self._ballots.posts.words
        squares, owners = rarity(self._snapshot, "word", theirs.values) ** 2, theirs.owners
        shared = np.bincount(owners, squares * among(theirs.values, words), len(theirs))
        own = (rarity(self._snapshot, "word", words) ** 2).sum()
        cosines: Values = shared / np.sqrt(np.bincount(owners, squares, len(theirs)) * own + 1e-9)
        return cosines


def _rooted(votes: dict[str, Vector], rows: Rows) -> dict[str, Values]:
    return {name: np.sqrt(shares.at(rows)) for name, shares in votes.items()}


def _freshness(ages: Values) -> Values:
    return np.log1p(3650 * DAY / (ages + 60))
