"""What the words of a post's title and address predict of its tags."""

import numpy as np
from scipy.sparse import csr_array

from cct.algorithms.auto.evidence import Signals
from cct.algorithms.auto.walks import damped, rarity, reach, without
from cct.algorithms.interface import Query
from cct.algorithms.ranking import reasons
from cct.algorithms.ranking.vectors import Vector
from cct.index.arrays import NO_ROWS, Matrix, Rows, distinct, offsets_of
from cct.index.snapshot import Snapshot
from cct.index.words import ADDRESS_MARK, SITE_MARK
from cct_store.records import Kind

EXAMPLES_PER_WORD = 60
NEIGHBOURS = 30
BUDGET = 10_000


class Wording:
    """Each word predicts the tags of the other resources that have it."""

    def __init__(self, snapshot: Snapshot, query: Query) -> None:
        """The query's words are sorted."""
        self._snapshot = snapshot
        # What is known of a word from titles holds for it in addresses too, and the other way round.
        twins = snapshot.find_all("word", map(_twin, query.text))
        self._words = distinct(np.concatenate([query.words, telling(snapshot, twins)]))
        squares = rarity(snapshot, "word", self._words) ** 2
        self._weights = Vector(self._words, squares).shares()
        self._word_tag = self._tags_by_word(query.resource)
        self._predicted = Vector.of_dense(self._word_tag.T @ self._weights.values.astype(np.float32))
        self._neighbours = self._tags_of_neighbours(query.resource)

    @property
    def guesses(self) -> list[Vector]:
        return [self._predicted, self._neighbours]

    def predicting(self, rows: Rows) -> Signals:
        chances, names = self._word_tag[:, rows].toarray(), self._snapshot.names("word")
        is_site = np.array([names[word].startswith(SITE_MARK) for word in self._words.tolist()], bool)
        usual = self._snapshot.post_counts(Kind.TAG)[rows] / self._snapshot.post_total
        return {
            "predicted": np.sqrt(self._predicted.at(rows)),
            "best_word": np.sqrt(chances.max(axis=0, initial=0)),
            "any_word": 1 - np.prod(1 - np.clip(chances - usual, 0, 1), axis=0),
            "word_lift": np.log1p(chances / (usual + 0.002)).sum(axis=0) / (len(chances) + 1) ** 0.5,
            "site": np.sqrt(chances[is_site].sum(axis=0)),
            "neighbours": np.sqrt(self._neighbours.at(rows)),
        }

    def summary(self) -> Signals:
        return {"words": np.log1p(len(self._words)), "best_prediction": self._predicted.values.max(initial=0)}

    def why_predicted(self, tag: int) -> list[str]:
        usual = self._snapshot.post_counts(Kind.TAG)[tag] / self._snapshot.post_total
        gains = self._weights.times(self._word_tag[:, [tag]].toarray()[:, 0] - usual)
        words = reasons.strongest(gains.where(gains.values > gains.values.max(initial=0) / 2), 2)
        if len(words):
            return [f"given to other resources with {spoken(self._snapshot, words)}"]
        predicted = self._neighbours.value(tag) or self._predicted.value(tag)
        return ["given to resources with some of the same words"] if predicted else []

    def _tags_by_word(self, resource: int | None) -> Matrix:
        """For each word, the share of posts with each tag, on a sample of other resources that have it."""
        snapshot = self._snapshot
        holders = [snapshot.counts("word", Kind.RESOURCE).row(word)[0] for word in self._words.tolist()]
        samples = [rows[:: len(rows) // EXAMPLES_PER_WORD + 1] for rows in holders]
        samples = [rows[rows != resource] for rows in samples]
        sizes, examples = np.array([len(rows) for rows in samples], int), np.concatenate([NO_ROWS, *samples])
        weights = 1 / np.repeat(sizes + 1, sizes) / snapshot.post_counts(Kind.RESOURCE)[examples]
        entries = (
            weights.astype(np.float32),
            np.arange(len(examples), dtype=np.int32),
            offsets_of(sizes).astype(np.int32),
        )
        word_example = csr_array(entries, (len(sizes), len(examples)))
        return word_example @ snapshot.counts(Kind.RESOURCE, Kind.TAG).take(examples)

    def _tags_of_neighbours(self, resource: int | None) -> Vector:
        """The tags of the resources whose words are most like these."""
        snapshot = self._snapshot
        rows, shared = without(reach(snapshot, "word", self._weights, Kind.RESOURCE, BUDGET), resource)
        posts = snapshot.post_counts(Kind.RESOURCE)[rows]
        lengths = snapshot.counts(Kind.RESOURCE, "word").sums[rows] / posts
        closest = Vector(rows, (shared / posts) ** 2 / (lengths + 5)).largest(NEIGHBOURS)
        weights = damped(snapshot, Kind.RESOURCE, closest.times(1 / (closest.values.sum() + 0.002)), 1)
        return reach(snapshot, Kind.RESOURCE, weights, Kind.TAG)


def telling(snapshot: Snapshot, words: Rows) -> Rows:
    """Sorted, and without those that most posts have, such as the host of a site's own pages."""
    words = np.sort(words)
    return words[snapshot.post_counts("word")[words] <= max(snapshot.post_total / 2, 2)]


def spoken(snapshot: Snapshot, words: Rows) -> str:
    names = snapshot.names("word")
    bare = [names[word].removeprefix(ADDRESS_MARK).removeprefix(SITE_MARK) for word in words.tolist()]
    return ", ".join(f'"{word}"' for word in dict.fromkeys(bare))


def _twin(word: str) -> str:
    return word[1:] if word.startswith(ADDRESS_MARK) else ADDRESS_MARK + word
