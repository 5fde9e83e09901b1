"""One domain pushed: an account that mostly posts a site which others do not."""

import numpy as np

from cct.algorithms.anomalies.interface import Sign, at, highest
from cct.index.arrays import Rows, distinct, distinct_pairs, pair_codes
from cct.index.snapshot import Snapshot
from cct.index.words import SITE_MARK
from cct_store.records import Kind

PRIOR_POSTS = 6
"""Each user is taken to have posted this many other sites besides, so that a few posts say little."""
KNOWN = (10, 40)
"""A domain is well known once half of a source's users post it, though it takes between so many."""


def promotion(snapshot: Snapshot) -> Sign:
    posts, size = snapshot.posts, snapshot.size(Kind.USER)
    names, domains, owners = _domains(snapshot)
    pairs, pair, counts = np.unique(
        pair_codes(posts.user[owners], domains), return_inverse=True, return_counts=True
    )
    users, domains = pairs >> 32, pairs.astype(np.int32)
    # A page that others post too is one that they vouch for.
    unvouched = np.bincount(pair, snapshot.post_counts(Kind.RESOURCE)[posts.resource[owners]] ** -0.5)
    others = np.bincount(domains)[domains] - 1
    accounts = distinct_pairs(posts.user, posts.source)
    neighbours = np.zeros(size, np.int64)
    np.maximum.at(
        neighbours, accounts >> 32, np.bincount(accounts.astype(np.int32))[accounts.astype(np.int32)]
    )
    obscurity = np.maximum(1 - others / np.clip(neighbours[users] / 2, *KNOWN), 0)
    totals = snapshot.post_counts(Kind.USER)
    values = (unvouched * obscurity / (totals[users] + PRIOR_POSTS)).round(9)
    pushed = highest(users, values, size, domains)

    def reason(user: int) -> str:
        top = pushed[user]
        who = {0: "nobody else posts", 1: "only 1 other user posts"}.get(others[top])
        return (
            f"one domain pushed: {counts[top]:,} of {totals[user]:,} posts lead to {names[domains[top]]}, "
            f"which {who or f'only {others[top]:,} other users post'}"
        )

    return Sign(at(values, pushed), 0.09, reason)


def _domains(snapshot: Snapshot) -> tuple[list[str], Rows, Rows]:
    """The domains' names, longest first, then each mention's domain and post.

    A post mentions its host and the host's parent, so that changing the subdomain hides nothing.
    """
    words, vocabulary = snapshot.posts.words, snapshot.names("word")
    is_site = vocabulary.starting_with(SITE_MARK)[words.values]
    sites, site = np.unique(words.values[is_site], return_inverse=True)
    hosts = [vocabulary[row].removeprefix(SITE_MARK) for row in sites.tolist()]
    parents = [host.partition(".")[2] if host.count(".") > 1 else host for host in hosts]
    names = sorted({*hosts, *parents}, key=lambda name: (-len(name), name))
    numbers = {name: number for number, name in enumerate(names)}
    levels = (np.array([numbers[name] for name in level], np.int32)[site] for level in (hosts, parents))
    mentions = distinct(np.concatenate([pair_codes(words.owners[is_site], level) for level in levels]))
    return names, mentions.astype(np.int32), mentions >> 32
