"""How a tag stands in the whole repository, which sets a subject apart from a private label."""

import numpy as np

from cct.algorithms.auto.evidence import Signals
from cct.index.arrays import Rows, Values, padded
from cct.index.context import Context
from cct.index.derived import derived
from cct.index.snapshot import Snapshot
from cct_store.records import Kind


def standing(context: Context, tags: Rows) -> Signals:
    size = context.snapshot.size(Kind.TAG)
    totals = {name: padded(values, size)[tags] for name, values in _totals(context.base).items()}
    return {
        "posts": np.log(context.snapshot.post_counts(Kind.TAG)[tags]),
        "users": np.log(totals["users"].clip(min=1)),
        "resources": np.log(totals["resources"].clip(min=1)),
        "agreed_on": np.log((totals["agreed"] + 0.1) / (totals["agreed"] + totals["passed"] + 1)),
        "devotion": np.log((totals["devoted"] + 0.3) / (totals["users"] + 1)),
        "devoted": np.log(totals["devoted"] + 0.01),
    }


@derived
def _totals(base: Snapshot) -> dict[str, Values]:
    """`agreed` and `passed` count the posts that gave a tag, or did not, where others had given it.

    `devoted` sums the share of each user's posts that have it.
    """
    tag_resource, tag_user = base.counts(Kind.TAG, Kind.RESOURCE), base.counts(Kind.TAG, Kind.USER)
    given, posts = tag_resource.full.data, base.post_counts(Kind.RESOURCE)[tag_resource.full.indices]
    owners = np.repeat(np.arange(base.size(Kind.TAG), dtype=np.int32), tag_resource.lengths)
    totals = {
        "users": tag_user.lengths,
        "resources": tag_resource.lengths,
        "agreed": np.bincount(owners, given * np.sqrt(given - 1) / posts),
        "passed": np.bincount(owners, (posts - given) * np.sqrt(given) / posts),
        "devoted": tag_user.full @ (1 / (base.post_counts(Kind.USER) + 1)),
    }
    return {name: values.astype(np.float32) for name, values in totals.items()}
