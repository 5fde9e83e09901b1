"""FolkRank: PageRank on the tag graph, personalised by the request, less what every request would give."""

from collections.abc import Hashable

import numpy as np
from pydantic import Field

from cct.algorithms.interface import Operation, Query, Scores
from cct.algorithms.ranking import reasons
from cct.algorithms.ranking.graph import graph_of
from cct.algorithms.ranking.profiles import named_objects
from cct.algorithms.ranking.searching import Searcher
from cct.algorithms.ranking.spreading import DAMPING, TOLERANCE, Spread, exact, solved
from cct.algorithms.ranking.vectors import Vector, row_of, total
from cct.index.arrays import Rows, Values, padded
from cct.index.context import Context
from cct.index.derived import derived
from cct.index.snapshot import Snapshot
from cct_store.records import Kind

REFINED = 40
"""How many of the leading results are refined by a pull step. It is fixed, so that pages agree."""
FINER = (1, 8, 64)
"""What the tolerance is divided by, in turn, while push reaches fewer results than that."""
OCCASIONAL_BASELINES = 8


class FolkRank(Searcher):
    """Spreads weight from the request's users, tags and resources through the graph of who tagged what.

    Hotho, Jäschke, Schmitz and Stumme, Information Retrieval in Folksonomies: Search and Ranking, 2006.
    """

    operations = (Operation.SEARCH, Operation.SIMILAR, Operation.RECOMMEND, Operation.SUGGEST)
    personalises_itself = True

    damping: float = Field(
        DAMPING, ge=0.01, le=0.99, description="The share of its weight that a node passes on."
    )
    differential: bool = Field(
        True, description="Subtract the weights that a request for everything would give."
    )
    tolerance: float = Field(
        TOLERANCE,
        ge=0,
        le=1,
        description="A node spreads only while it holds more than this per unit of its degree. 0 is exact.",
    )

    def match(self, query: Query, context: Context) -> Scores:
        graph, named = graph_of(context.snapshot), named_objects(context.snapshot, query)
        seeds = {kind: graph.connected(kind, rows) for kind, rows in named.items()}
        seeds = {kind: nodes for kind, nodes in seeds.items() if len(nodes)}
        if not seeds:
            return Scores.none()
        preference = total([Vector.ones(nodes).shares().times(0.5) for nodes in seeds.values()])
        nodes, baseline = graph.nodes[query.target], self._baseline(context, seeds)
        # Results that are not the request's own neighbours get far less weight, so they need a finer push.
        indirect = query.operation is Operation.RECOMMEND or list(seeds) == [query.target]
        for divisor in FINER[indirect:]:
            spread = solved(graph, preference, self.damping, self.tolerance / divisor)
            rows = np.flatnonzero(spread.arrived[nodes] > 0)
            values = spread.weights(nodes[rows]) + baseline[nodes[rows]]
            if not spread.unfinished:
                break
            leading = Vector(rows, values).largest(REFINED, query.admits).rows
            values[rows.searchsorted(leading)] = spread.pulled(nodes[leading]) + baseline[nodes[leading]]
            if len(leading) == REFINED:
                break
        return Scores(rows, values, lambda row: _reasons(context.snapshot, query, spread, baseline, row))

    def _baseline(self, context: Context, seeds: dict[Kind, Rows]) -> Values:
        """What the even part of the preference adds to each node's score."""
        graph = graph_of(context.snapshot)
        # A request that names every node of its kinds differs in nothing from the baseline.
        names_all = all(len(nodes) == graph.connected_counts[kind] for kind, nodes in seeds.items())
        differential = self.differential and not names_all
        choices = tuple(seeds), self.damping, differential
        if self.damping == DAMPING:
            return padded(_usual_baseline(context.base, *choices), graph.size)
        # Were these derived too, every later base would be made to solve for each damping ever asked for.
        kept = _occasional_baselines(context.base)
        if (baseline := kept.get(choices)) is None:
            if len(kept) >= OCCASIONAL_BASELINES:
                kept.clear()
            baseline = kept[choices] = _solved_baseline(context.base, *choices)
        return padded(baseline, graph.size)


def _solved_baseline(base: Snapshot, kinds: tuple[Kind, ...], damping: float, differential: bool) -> Values:
    graph = graph_of(base)
    shares = {kind: (0.5 if kind in kinds else 1) - differential for kind in Kind}
    preference = total(
        [Vector.ones(graph.connected(kind)).shares().times(share) for kind, share in shares.items()]
    )
    return exact(graph, preference, damping).weights(np.arange(graph.size))


_usual_baseline = derived(_solved_baseline)


@derived
def _occasional_baselines(base: Snapshot) -> dict[Hashable, Values]:
    return {}


def _reasons(snapshot: Snapshot, query: Query, spread: Spread, baseline: Values, row: int) -> list[str]:
    """The neighbours that handed the hit most of its score."""
    graph, kind = spread.graph, query.target
    edges = row_of(graph.edges, graph.nodes[kind][row])
    flows = edges.times(spread.weights(edges.rows) / graph.degrees[edges.rows])
    beyond_baseline = Vector(
        edges.rows, flows.values + edges.values * baseline[edges.rows] / graph.degrees[edges.rows]
    )
    leading = reasons.strongest(beyond_baseline)
    if not len(leading):
        leading = reasons.strongest(flows)
    return [reasons.link(snapshot, kind, row, *graph.object_at(node)) for node in leading.tolist()]
