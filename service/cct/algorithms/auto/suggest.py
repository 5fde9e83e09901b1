"""Tags for a post being written: from the user's habits, other people's tags, and the title and address."""

from dataclasses import replace

import numpy as np

from cct.algorithms.auto.associations import associations
from cct.algorithms.auto.crowd import Crowd, company
from cct.algorithms.auto.evidence import SHORTLIST, Clue, Evidence, leading
from cct.algorithms.auto.habits import Habits
from cct.algorithms.auto.naming import Naming
from cct.algorithms.auto.precedents import PRECEDENTS, precedents
from cct.algorithms.auto.standing import standing
from cct.algorithms.auto.wording import Wording, telling
from cct.algorithms.interface import Query, Scores, no_reason
from cct.algorithms.ranking import reasons
from cct.algorithms.ranking.vectors import Vector, total
from cct.index.context import Context
from cct_store.records import Kind

WEIGHTS = {
    "has": 0.3,
    "given_count": 0.5,
    "given_share": 0.8,
    "given_rank": 0.7,
    "by_peers": 1.2,
    "by_recent": 0.3,
    "by_terse": 0.8,
    "recent": 1.0,
    "last_few": 0.6,
    "uses": 0.15,
    "much_alike": 0.5,
    "with_likely": 0.3,
    "with_given": 0.5,
    "closest": 1.5,
    "closest_worded": 1.6,
    "in_title": 0.5,
    "in_address": -0.7,
    "stems": 2.4,
    "within": 0.5,
    "in_longer_tag": -0.4,
    "quoted": 0.5,
    "quoting_habit": 0.3,
    "one_word": 0.5,
    "two_words": 1.1,
    "opens": 0.4,
    "first_clause": 0.3,
    "earliness": 0.4,
    "in_host": -0.7,
    "in_path": 1.1,
    "rarest_word": -0.35,
    "commonest_word": -0.15,
    "any_word": 3.8,
    "company": 1.4,
    "given_company": 2.3,
    "devoted": 0.2,
    "declined": -0.45,
    "given_alone": 2.2,
}


def gather(query: Query, context: Context) -> Evidence:
    snapshot = context.snapshot
    query = replace(query, words=telling(snapshot, query.words))
    crowd, naming, wording = Crowd(snapshot, query), Naming(snapshot, query), Wording(snapshot, query)
    habits = Habits(snapshot, query, crowd.vector)
    given_company = company(snapshot, Vector.ones(query.tags), query.resource)
    by_user = [habits.counts.shares(), habits.recent, habits.alike, habits.worded_alike]
    by_others = [crowd.shares.times(2), crowd.company.times(0.3), given_company]
    rough = total([*by_user, *by_others, *naming.guesses, *wording.guesses])
    rough = rough.where(rough.values > 0)
    rows = np.sort(leading(snapshot, query, rough, SHORTLIST))

    def why_company(tag: int) -> list[str]:
        if given_company.value(tag):
            return [
                f"often goes with {reasons.listed(snapshot, Kind.TAG, query.tags[: reasons.MAX_REASONS])}"
            ]
        return ["often goes with this resource's tags"] if crowd.company.value(tag) else []

    def why_at_all(tag: int) -> list[str]:
        return [reason for clue in clues for reason in clue.explain(tag)]

    likely = rough.largest(10)
    in_company = {
        "company": np.sqrt(crowd.company.at(rows)),
        "given_company": np.sqrt(given_company.at(rows)),
        **associations(context.base).signals(rows, crowd.shares, habits.counts, likely),
    }
    regressed = precedents(snapshot, habits.latest(PRECEDENTS), query.resource, rows)
    clues = [
        Clue(crowd.why, crowd.signals(rows, habits.counts)),
        Clue(habits.why_used, habits.frequency(rows)),
        Clue(habits.why_alike, {**habits.likeness(rows, likely), **regressed}),
        Clue(naming.why, {**naming.resemblance(rows), **naming.quoting(rows, habits.quoting)}),
        Clue(wording.why_predicted, wording.predicting(rows)),
        Clue(why_company, in_company),
        Clue(
            no_reason,
            {**standing(context, rows), **habits.adoption(rows), "given": float(len(query.tags) > 0)},
        ),
        Clue(no_reason, {**habits.summary(), **wording.summary(), **crowd.summary()}),
    ]
    return Evidence(rows, clues, WEIGHTS, lambda: Scores(*rough, why_at_all), naming.new_tags)
