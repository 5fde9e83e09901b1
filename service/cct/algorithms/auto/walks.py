"""Steps over the repository's counts whose cost is bounded, however large the repository is."""

import numpy as np

from cct.algorithms.ranking.vectors import EMPTY, Vector
from cct.index.arrays import Matrix, Ragged, Rows, Values, among
from cct.index.snapshot import Snapshot
from cct_store.records import Kind

STEP_BUDGET = 50_000
"""About how many posts one step reads."""


def post_count(snapshot: Snapshot, axis: str, row: int | None) -> int:
    return 0 if row is None else int(snapshot.post_counts(axis)[row])


def rarity(snapshot: Snapshot, axis: str, rows: Rows) -> Values:
    """Inverse frequency among posts; always positive."""
    rare: Values = np.log1p(snapshot.post_total / np.maximum(snapshot.post_counts(axis)[rows], 1))
    return rare


def affordable(snapshot: Snapshot, axis: str, start: Vector, budget: int = STEP_BUDGET) -> Vector:
    """The heaviest rows that the budget reaches."""
    costs = snapshot.post_counts(axis)[start.rows]
    if costs.sum() <= budget:
        return start
    order = np.argsort(-start.values, kind="stable")
    kept = np.sort(order[: np.cumsum(costs[order]).searchsorted(budget) + 1])
    return Vector(start.rows[kept], start.values[kept])


def reach(snapshot: Snapshot, axis: str, start: Vector, target: str, budget: int = STEP_BUDGET) -> Vector:
    """The weighted sum of the heaviest rows' counts."""
    if not len(start.rows):
        return EMPTY
    start = affordable(snapshot, axis, start, budget)
    return Vector.of_dense(
        snapshot.counts(axis, target).take(start.rows).T @ start.values.astype(np.float32, copy=False)
    )


def damped(snapshot: Snapshot, axis: str, vector: Vector, power: float = 0.5, lent: int = 0) -> Vector:
    """Divides each value by a power of its row's posts, so that the busiest objects do not decide alone."""
    return vector.times((snapshot.post_counts(axis)[vector.rows] + float(lent)) ** -power)


def peers_by_posts(snapshot: Snapshot, resources: Vector, budget: int = STEP_BUDGET) -> Vector:
    """Users, by about the cosine of their posts with these resources."""
    users = reach(snapshot, Kind.RESOURCE, damped(snapshot, Kind.RESOURCE, resources), Kind.USER, budget)
    return damped(snapshot, Kind.USER, users, lent=3)


def without(vector: Vector, row: int | None) -> Vector:
    return vector if row is None else vector.where(vector.rows != row)


def scaled(vector: Vector) -> Vector:
    """So that the largest value is one."""
    return vector.times(1 / vector.values.max()) if len(vector.rows) else vector


def unit_tags(snapshot: Snapshot, counts: Vector) -> Vector:
    """Tag counts as a vector of unit length in which rare tags weigh more."""
    weighted = counts.times(tag_weights(snapshot, counts.rows))
    return weighted.times(1 / (float(np.linalg.norm(weighted.values)) + 1e-12))


def unit_tag_rows(snapshot: Snapshot, counts: Matrix, *, strictly: bool = False) -> Matrix:
    """As `unit_tags`, for each row of a matrix, in place."""
    counts.data *= tag_weights(snapshot, counts.indices, strictly=strictly)
    lengths = np.diff(counts.indptr)
    squares = np.add.reduceat(np.append(counts.data**2, np.zeros(1)), counts.indptr[:-1])
    counts.data /= np.repeat(np.sqrt(squares), lengths)
    return counts


def marked(lists: Ragged, columns: Rows) -> Values:
    """A dense row for each list, with a one under each of the sorted `columns` that it holds."""
    held = among(lists.values, columns)
    marks = np.zeros((len(lists), len(columns)), np.float32)
    marks[lists.owners[held], columns.searchsorted(lists.values[held])] = 1
    return marks


def tag_weights(snapshot: Snapshot, tags: Rows, *, strictly: bool = False) -> Values:
    """Rare tags tell more, but one that was hardly ever used is more likely a private note or a slip.

    Weighed `strictly`, common tags count for next to nothing.
    """
    posts = snapshot.post_counts(Kind.TAG)[tags].astype(np.float32)
    scarcity = snapshot.post_total / posts
    rare = np.log1p(0.3 * scarcity) ** 1.5 if strictly else np.sqrt(np.log1p(3 * scarcity))
    weights: Values = rare * posts / (posts + 2)
    return weights
