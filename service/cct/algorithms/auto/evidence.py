"""What is known of a request's candidates, and how that becomes scores and reasons."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cct.algorithms.auto.network import Network
from cct.algorithms.interface import NewTag, Query, Scores
from cct.algorithms.ordering import best
from cct.algorithms.ranking import reasons
from cct.algorithms.ranking.reasons import MAX_REASONS, Explain
from cct.algorithms.ranking.vectors import Vector
from cct.index.arrays import Rows, Values, among
from cct.index.derived import lazy
from cct.index.snapshot import Snapshot
from cct_store.records import Kind

SHORTLIST = 100
"""Each task shortlists at least this many candidates, if it has them."""
TIER = 1000.0
"""A lead that no signal makes up for."""

Signals = Mapping[str, NDArray[Any] | float]


@dataclass(frozen=True, eq=False)
class Clue:
    """Signals that have one explanation. Each has a value per candidate, or one for the whole request."""

    explain: Explain
    signals: Signals = field(default_factory=dict)
    bonus: Values | float = 0.0
    """Added to the score as it is, for what history cannot teach."""


@dataclass(frozen=True, eq=False)
class Evidence:
    rows: Rows
    """The shortlist, sorted."""
    clues: Sequence[Clue]
    weights: Mapping[str, float]
    """The fixed mix, by signal."""
    everything: Callable[[], Scores]
    """Rough scores for all that there is evidence for, which order the results beyond the shortlist."""
    new_tags: Sequence[str] = ()
    """Candidates that follow the rows. A signal that stops at the rows is zero for them."""

    @lazy
    def names(self) -> tuple[str, ...]:
        return tuple(name for clue in self.clues for name in clue.signals)

    @lazy
    def signals(self) -> Values:
        """A row per candidate and a column per name."""
        columns = np.zeros((len(self.names), len(self.rows) + len(self.new_tags)), np.float32)
        for at, values in enumerate(values for clue in self.clues for values in clue.signals.values()):
            columns[at, : len(values) if isinstance(values, np.ndarray) else None] = values
        return columns.T

    def mixed(self, signals: Values, network: Network | None = None) -> Values:
        fixed: Values = signals @ np.array([self.weights.get(name, 0.0) for name in self.names])
        if network is None or network.names != self.names:
            return fixed
        return fixed + network.correction(signals)

    def scores(self, network: Network | None, depth: int) -> Scores:
        """Within a tier the shortlist comes first, so reading further never changes the order."""
        mixed = self.mixed(self.signals, network) + sum(clue.bonus for clue in self.clues)
        values, of_new = np.split(_bounded(mixed, 0.5), [len(self.rows)])
        new_tags = [
            NewTag(key, score, "a new tag, taken from the title")
            for key, score in zip(self.new_tags, of_new.tolist(), strict=True)
        ]
        if depth < min(SHORTLIST, len(self.rows)):
            return Scores(self.rows, values, lambda row: self._reasons(row, network), new_tags)
        rough = self.everything()
        beyond = ~among(rough.rows, self.rows)
        return Scores(
            np.concatenate([self.rows, rough.rows[beyond]]),
            np.concatenate([values, _bounded(rough.values[beyond], 0)]),
            lambda row: self._reasons(row, network) if row in self.rows else rough.explain(row),
            new_tags,
        )

    def _reasons(self, row: int, network: Network | None) -> list[str]:
        """The clues without which the candidate would lose most."""
        at = int(self.rows.searchsorted(row))
        variants = np.tile(self.signals[at], (len(self.clues) + 1, 1))
        absent = self.signals.min(axis=0, initial=0)
        owners = np.repeat(np.arange(len(self.clues)), [len(clue.signals) for clue in self.clues])
        variants[owners, np.arange(len(owners))] = absent
        scores = self.mixed(variants, network)
        losses = scores[-1] - scores[:-1]
        losses += [np.broadcast_to(clue.bonus, len(self.rows))[at] for clue in self.clues]
        found: list[str] = []
        for clue in np.argsort(-losses, kind="stable").tolist():
            if len(found) >= MAX_REASONS or (found and losses[clue] <= 0):
                break
            found += [reason for reason in self.clues[clue].explain(row) if reason not in found]
        return found


def popularity(snapshot: Snapshot, resources: Rows) -> Clue:
    posts = snapshot.post_counts(Kind.RESOURCE)[resources]
    return Clue(lambda row: [reasons.popularity(snapshot, Kind.RESOURCE, row)], {"posts": np.log(posts)})


def leading(snapshot: Snapshot, query: Query, scores: Vector, count: int) -> Rows:
    """The best rows that the request admits, so that its filters never empty a shortlist."""
    return best(snapshot, query.target, Scores(*scores), count, query.admits)[0]


def _bounded(values: Values, floor: float) -> Values:
    """Keeps the order. The whole part is the tier; the fraction lies between `floor` and half more."""
    tiers = np.maximum(np.round(values / TIER), 0)
    rest = values - tiers * TIER
    # Equal signals may leave a matrix product with different last bits, and must still tie.
    bounded: Values = np.round(tiers + floor + 0.25 + 0.25 * rest / (5 + np.abs(rest)), 9)
    return bounded
