"""Learns a task's mix from the repository's own history: hide some posts, and learn to predict them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from cct.algorithms.auto import hiding, recommend, search, suggest
from cct.algorithms.auto.cases import Case, answerable, cases, foreseen
from cct.algorithms.auto.evidence import Evidence
from cct.algorithms.auto.network import Lesson, Network, train
from cct.algorithms.interface import Operation, Query
from cct.algorithms.queries import narrowed
from cct.index.arrays import among
from cct.index.context import Context, Recipe
from cct.index.snapshot import Snapshot
from cct_store.records import Kind


class Effort(NamedTuple):
    posts_per_case: int
    most_cases: int
    most_when_large: int


EFFORTS = {
    Operation.SEARCH: Effort(12, 3500, 1200),
    Operation.RECOMMEND: Effort(7, 7000, 1200),
    Operation.SUGGEST: Effort(3, 9000, 1500),
}
MIN_LESSONS = 80
LARGE = 100_000
"""Beyond this many posts a case costs more, so fewer are taken, in a single round."""
PILOT_CASES = 300
WIDE_GAIN = 1.2
"""The wider search takes longer, so it must bring this many times more answers within reach."""


@dataclass(frozen=True, eq=False)
class Mix:
    """How a task is answered. It holds weights alone, and nothing of any post."""

    network: Network | None = None
    """None while there is too little history, and the fixed weights stand alone."""
    searches_widely: bool = False

    def gather(self, task: Operation, query: Query, context: Context) -> Evidence:
        if task is Operation.SEARCH:
            return search.gather(query, context, widely=self.searches_widely)
        if task is Operation.RECOMMEND:
            return recommend.gather(query, context)
        return suggest.gather(query, context)


@dataclass(frozen=True)
class MixRecipe(Recipe[Mix]):
    task: Operation

    def fit(self, context: Context) -> Mix:
        mix, lessons = self._study(context.snapshot)
        if len(lessons) < MIN_LESSONS:
            return Mix()
        return replace(mix, network=train(lessons))

    def _study(self, snapshot: Snapshot) -> tuple[Mix, list[Lesson]]:
        """The lessons, and the way of gathering evidence that they were made with."""
        mix, lessons = Mix(), list[Lesson]()
        for turn, (rest, found) in enumerate(_rounds(self.task, snapshot)):
            if self.task is Operation.SEARCH and not turn:
                pilot = found[:: len(found) // PILOT_CASES + 1]
                narrow, wide = (len(self._lessons(Mix(None, each), pilot, rest)) for each in (False, True))
                mix = Mix(searches_widely=wide > WIDE_GAIN * narrow + 5)
            lessons += self._lessons(mix, found, rest)
        return mix, lessons

    def _lessons(self, mix: Mix, found: list[Case], rest: Snapshot) -> list[Lesson]:
        """A case teaches only if a right answer is on its shortlist."""
        lessons = []
        for case in found:
            evidence = mix.gather(self.task, case.query, Context(rest))
            new = np.array([foreseen(rest, tag) for tag in evidence.new_tags], np.int32)
            if (right := among(np.concatenate([evidence.rows, new]), case.answers)).any():
                # Lessons are most of a fit's memory, and three digits are enough to learn from.
                signals = evidence.signals.astype(np.float16)
                lessons.append(Lesson(evidence.names, signals, evidence.mixed(evidence.signals), right))
        return lessons


def _rounds(task: Operation, snapshot: Snapshot) -> Iterator[tuple[Snapshot, list[Case]]]:
    """Each round hides other posts, until there are cases enough."""
    effort, is_large = EFFORTS[task], snapshot.post_total > LARGE
    most = effort.most_when_large if is_large else effort.most_cases
    wanted = min(snapshot.post_total // effort.posts_per_case, most)
    if wanted < MIN_LESSONS:
        return
    splits = {
        Operation.SEARCH: hiding.for_search(snapshot),
        Operation.RECOMMEND: hiding.for_recommend(snapshot),
        Operation.SUGGEST: hiding.for_suggest(snapshot, wanted / (1 if is_large else hiding.STEPS_BACK)),
    }
    for hidden, kept in islice(splits[task], 1 if is_large else None):
        rest = snapshot.subset(kept)
        found = cases(task, snapshot, rest, answerable(task, snapshot, rest, np.flatnonzero(hidden)), wanted)
        if task is Operation.SUGGEST:
            found = [_half_typed(case, rest) if case.post % 5 == 0 else case for case in found]
        elif task is Operation.RECOMMEND:
            found = [case for case in found if case.query.user is not None]
        yield rest, found
        wanted -= len(found)
        if wanted < MIN_LESSONS / 5:
            return


def _half_typed(case: Case, rest: Snapshot) -> Case:
    """The same post with one of its tags given already."""
    known = case.answers[rest.alive(Kind.TAG)[case.answers]]
    if len(known) < 2:
        return case
    given = known[[case.post % len(known)]]
    return replace(case, query=narrowed(replace(case.query, tags=given), lambda rows: rows != given[0]))
