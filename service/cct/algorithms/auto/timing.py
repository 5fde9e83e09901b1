"""Whether a resource was posted when the user was posting."""

from dataclasses import dataclass

import numpy as np

from cct.algorithms.auto.evidence import Clue
from cct.index.arrays import UNDATED, Matrix, Rows, Times, Values
from cct.index.context import Context
from cct.index.counts import tally
from cct.index.derived import derived
from cct.index.snapshot import Snapshot
from cct_store.records import Kind

PERIODS = 64
LENT = 0.3
"""The weight of ordinary posts that each resource is lent, so that one or two of its own say little."""


@dataclass(frozen=True, eq=False)
class Calendar:
    """The dated posts in periods that hold about as many each, so that any pace of posting will do."""

    ends: Times
    resource_period: Matrix
    """A post weighs the less, the more its user has. The last row is empty, for resources that are newer."""
    shares: Values
    """Of all the weight, by period."""

    def nearness(self, times: Times, reach: float) -> Values:
        """How near each period is to these times, where the average post's is one."""
        periods = np.arange(len(self.shares))
        kernel = np.exp(-np.abs(periods[:, None] - periods) / reach)
        near = kernel @ np.bincount(self.ends.searchsorted(times), minlength=len(periods))
        usual = near @ self.shares
        return near / usual if usual else np.ones(len(periods))


def timing(context: Context, user: int, resources: Rows) -> Clue:
    calendar = _calendar(context.base)
    times = context.snapshot.stored_of(Kind.USER, np.array([user])).time
    times = np.sort(times[times != UNDATED])
    nearness = {
        "same_days": calendar.nearness(times, 1),
        "same_era": calendar.nearness(times, 10),
        "of_late": calendar.nearness(times[-1:], 4),
    }
    resource_period = calendar.resource_period[resources.clip(max=calendar.resource_period.shape[0] - 1)]
    weights = resource_period @ np.ones(len(calendar.shares)) + LENT
    signals = {name: np.log((resource_period @ near + LENT) / weights) for name, near in nearness.items()}

    def why(resource: int) -> list[str]:
        is_near = signals["same_days"][resources.searchsorted(resource)] > np.log(2)
        return ["posted at about the same time as your posts"] if is_near else []

    return Clue(why, signals)


@derived
def _calendar(base: Snapshot) -> Calendar:
    posts, dated = base.posts, base.posts.dated
    times = posts.time[dated]
    ends = np.unique(np.sort(times)[:: len(times) // PERIODS + 1])
    weights = ((base.post_counts(Kind.USER)[posts.user[dated]] + 3) ** -0.5).astype(np.float32)
    shape = base.size(Kind.RESOURCE) + 1, len(ends) + 1
    resource_period = tally((posts.resource[dated], ends.searchsorted(times)), shape, weights)
    return Calendar(ends, resource_period, resource_period.sum(axis=0) / (weights.sum() or 1))
