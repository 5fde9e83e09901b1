"""Snapshots of some sources, or of some span of time. They keep the whole's row numbers."""

import gc
from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from time import monotonic
from typing import NamedTuple

import numpy as np

from cct.index.arrays import UNDATED, Mask, Times
from cct.index.derived import derived
from cct.index.memory import return_free_memory
from cct.index.snapshot import Snapshot, sorted_by_pair
from cct.index.table import PostTable

SMALL = 5_000
"""Up to this many posts, rebuilding takes so little that no weight needs to lag."""
MAX_SCOPES = 32
SCOPED_POSTS = 1_000_000
"""Cached scopes may hold this many posts, or twice the repository's if that is more."""
IDLE_SECONDS = 10

Sources = tuple[str, ...] | None
"""Sorted names; None for all."""


class Bounds(NamedTuple):
    sources: Sources = None
    span: tuple[int, int] | None = None
    """From the first time, up to but not including the second."""


def narrowest(snapshot: Snapshot, sources: Sources) -> Sources:
    """One name for each distinct scope, so that equal scopes share their matrices and models."""
    if sources is None:
        return None
    held = tuple(sorted({name for name in sources if snapshot.find("source", name) is not None}))
    return None if len(held) == snapshot.count("source") else held


def scoped(
    snapshot: Snapshot, sources: Sources, since: int | None = None, until: int | None = None
) -> Snapshot:
    span = None
    if since is not None or until is not None:
        span = (-UNDATED if since is None else since, UNDATED if until is None else until)
    elif sources is None:
        return snapshot
    base = snapshot.base
    base_bounds = Bounds(sources, _snapped(base, span))
    scoped_base = _scopes(base).get(base_bounds, lambda: Snapshot(base.edition, _part(base, base_bounds)))
    if snapshot is base:
        return scoped_base
    bounds = Bounds(sources, _snapped(snapshot, span))
    return _scopes(snapshot).get((base_bounds, bounds), lambda: _overlaid(snapshot, scoped_base, bounds))


def prepare_like(base: Snapshot, earlier: Snapshot) -> None:
    """Derives on a new base what requests needed on the one that it replaces, and on its source scopes."""
    held = _scopes(earlier)
    needs = {
        bounds.sources: scope.needs()
        for bounds, scope in held.items()
        if isinstance(bounds, Bounds) and bounds.span is None
    }
    # Memory is at its peak while there are two bases.
    held.release_idle()
    base.derive(earlier.needs())
    for sources, needed in needs.items():
        scoped(base, sources).derive(needed)


def _overlaid(snapshot: Snapshot, scoped_base: Snapshot, bounds: Bounds) -> Snapshot:
    scope = Snapshot(snapshot.edition, _part(snapshot, bounds), scoped_base, snapshot.replaced)
    if len(scoped_base.table) <= SMALL or len(scope.table) > len(scoped_base.table):
        return Snapshot(snapshot.edition, sorted_by_pair(scope.stored))
    return scope


def _part(snapshot: Snapshot, bounds: Bounds) -> PostTable:
    table = snapshot.table
    kept: Mask = np.ones(len(table), bool)
    if bounds.sources is not None:
        names = snapshot.names("source")
        kept &= np.array([names[row] in bounds.sources for row in range(len(names))], bool)[table.source]
    if bounds.span is not None:
        kept &= (table.time >= bounds.span[0]) & (table.time < bounds.span[1])
    return table.where(kept)


def _snapped(snapshot: Snapshot, span: tuple[int, int] | None) -> tuple[int, int] | None:
    """Moves each bound up to a post's time, so that "the last 30 days" stays one scope for a while."""
    if span is None:
        return None
    times = _times(snapshot)
    since, until = times[times.searchsorted(span)].tolist()
    return since, until


@derived
def _times(snapshot: Snapshot) -> Times:
    return np.append(np.sort(snapshot.table.time), UNDATED)


class _Scopes:
    """The most recently used, within a budget."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._scopes: OrderedDict[Hashable, tuple[Snapshot, float]] = OrderedDict()
        """Each with the time of its last use."""
        self._lock = Lock()
        # One at a time, so that a burst of new scopes cannot multiply the memory in use.
        self._building = Lock()

    def items(self) -> list[tuple[Hashable, Snapshot]]:
        with self._lock:
            return [(key, scope) for key, (scope, _) in self._scopes.items()]

    def release_idle(self) -> None:
        with self._lock:
            idle = [key for key, (_, used) in self._scopes.items() if monotonic() - used > IDLE_SECONDS]
            for key in idle:
                del self._scopes[key]
        if idle:
            gc.collect()  # What is derived from a scope may refer back to it.
            return_free_memory()

    def get(self, key: Hashable, build: Callable[[], Snapshot]) -> Snapshot:
        if scope := self._used(key):
            return scope
        with self._building:
            scope = self._used(key) or build()
            with self._lock:
                self._scopes[key] = scope, monotonic()
                while len(self._scopes) > MAX_SCOPES or self._posts() > self._budget:
                    self._scopes.popitem(last=False)
        return scope

    def _used(self, key: Hashable) -> Snapshot | None:
        with self._lock:
            if key not in self._scopes:
                return None
            scope, _ = self._scopes.pop(key)
            self._scopes[key] = scope, monotonic()
            return scope

    def _posts(self) -> int:
        # However few its posts, a scope has arrays with a place for every row.
        return sum(len(scope.base.table) + scope.size("resource") // 4 for scope, _ in self._scopes.values())


@derived
def _scopes(snapshot: Snapshot) -> _Scopes:
    return _Scopes(max(SCOPED_POSTS, 2 * len(snapshot.base.table)))
