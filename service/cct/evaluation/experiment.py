"""Runs algorithms on a repository with some of its posts hidden."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cct.algorithms.auto.cases import Case, answerable, cases, foreseen
from cct.algorithms.interface import NewTag, Operation, Query, Ranker
from cct.algorithms.ordering import best, with_new_tags
from cct.algorithms.queries import narrowed
from cct.algorithms.ranking.popular import standing_in
from cct.algorithms.registry import Choice
from cct.evaluation.metrics import DEPTH, Estimate, Outcomes
from cct.evaluation.protocols import MAX_CASES, PROTOCOLS
from cct.index.arrays import Mask, Rows
from cct.index.building import canonical
from cct.index.context import Context
from cct.index.snapshot import Snapshot
from cct_store.errors import InvalidArgument
from cct_store.records import Kind


class Finding(NamedTuple):
    candidate: Choice[Ranker]
    source: str | None
    metric: str
    estimate: Estimate


@dataclass(frozen=True, eq=False)
class Trial:
    """Cases, and the posts from which they are to be answered."""

    known: Snapshot
    cases: Sequence[Case]

    def run(self, ranker: Ranker, after_case: Callable[[], None]) -> Outcomes:
        context, answered = Context(self.known), []
        for case in self.cases:
            answered.append((_ranking(ranker, case.query, context), set(case.answers.tolist())))
            after_case()
        return Outcomes.of(answered)


class Experiment:
    def __init__(self, snapshot: Snapshot, task: Operation, progress: Callable[[float], None]) -> None:
        self._whole, self._task, self._progress = canonical(snapshot), task, progress
        self._protocol = PROTOCOLS[task]
        self._hidden = self._protocol.hidden(self._whole)
        self._known = self._whole.subset(~self._hidden)

    def findings(self, candidates: Sequence[Choice[Ranker]], by_source: bool) -> Iterator[Finding]:
        """Every metric on all the posts; then, by source, each source alone and what merging adds to it."""
        trial = self._trial(self._known, self._answerable(self._known, self._hidden))
        if not trial.cases:
            raise InvalidArgument(
                f"There is too little to evaluate {self._task} on: it takes {self._protocol.needs}. "
                "Import more posts, or widen the scope."
            )
        sources = np.flatnonzero(self._whole.alive("source")).tolist() if by_source else []
        self._runs, self._finished = len(candidates) * (1 + 2 * len(sources)), 0.0
        for candidate in candidates:
            outcomes = self._run(trial, candidate)
            for metric in self._protocol.metrics:
                yield Finding(candidate, None, metric.name, metric.estimate(outcomes))
        for source in sources:
            yield from self._merging(source, candidates)

    def _merging(self, source: int, candidates: Sequence[Choice[Ranker]]) -> Iterator[Finding]:
        """Both sides answer the source's own cases, and choose among the source's own resources."""
        own = self._whole.posts.source == source
        known = self._whole.subset(own & ~self._hidden)
        asked = self._answerable(known, own & self._hidden)
        if not len(asked):
            return
        alone, merged = self._trial(known, asked), self._trial(self._known, asked)
        if self._task is not Operation.SUGGEST:
            held = known.alive(Kind.RESOURCE).__getitem__
            merged = replace(merged, cases=[replace(c, query=narrowed(c.query, held)) for c in merged.cases])
        name, metric = self._whole.names("source")[source], self._protocol.metrics[0]
        for candidate in candidates:
            before, after = self._run(alone, candidate), self._run(merged, candidate)
            yield Finding(candidate, name, metric.name, metric.estimate(before))
            yield Finding(candidate, name, f"{metric.name} merged", metric.estimate(after))
            yield Finding(candidate, name, f"{metric.name} gain", metric.gain(before, after))

    def _answerable(self, known: Snapshot, hidden: Mask) -> Rows:
        return answerable(self._task, self._whole, known, np.flatnonzero(hidden))

    def _trial(self, known: Snapshot, asked: Rows) -> Trial:
        return Trial(known, cases(self._task, self._whole, known, asked, MAX_CASES))

    def _run(self, trial: Trial, candidate: Choice[Ranker]) -> Outcomes:
        def after_case() -> None:
            self._finished += 1 / len(trial.cases)
            self._progress(self._finished / self._runs)

        return trial.run(candidate.algorithm, after_case)


def _ranking(ranker: Ranker, query: Query, context: Context) -> list[int]:
    """What the operation would answer, popular objects standing in where it lets them."""
    snapshot, query = context.snapshot, replace(query, depth=DEPTH)
    scores = ranker.score(query, context)
    rows, values = best(snapshot, query.target, scores, DEPTH, query.admits)
    if not len(rows) and query.operation is not Operation.SEARCH:
        scores = standing_in(snapshot, query.target, scores)
        rows, values = best(snapshot, query.target, scores, DEPTH, query.admits)
    ranked = with_new_tags(rows, values, scores.new_tags)
    return [foreseen(snapshot, each.key) if isinstance(each, NewTag) else each for each in ranked]
