"""A request's options: its choice of algorithm, and how results are narrowed, paged and presented."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from cct.algorithms.interface import NewTag, Operation, Scores
from cct.algorithms.ordering import best, with_new_tags
from cct.algorithms.registry import DEFAULT, Choice, Family, choose
from cct.index.arrays import Mask, Rows, Values, among
from cct.index.derived import lazy
from cct.index.naming import keys, keys_start_with, tag_prefix
from cct.operations.hits import summary
from cct.operations.messages import Hit, Options, Parameter, Ranking
from cct.operations.views import View, check_length
from cct_store.errors import InvalidArgument, LimitExceeded, UnknownAlgorithm
from cct_store.identity import tag_key
from cct_store.records import Kind

MAX_LIMIT = 10_000


def chosen(family: type[Family], operation: Operation, options: Options) -> Choice[Family]:
    given = [(parameter.name, parameter.value) for parameter in options.parameters]
    return choose(family, operation, options.algorithm, given)


def parameters_of(choice: Choice[Any]) -> tuple[Parameter, ...]:
    return tuple(Parameter(name, value) for name, value in choice.parameters)


def check_paging(options: Options) -> None:
    for field, value in (("limit", options.limit), ("offset", options.offset)):
        if value < 0:
            raise InvalidArgument(f"`{field}` cannot be negative.", field)
    if options.limit > MAX_LIMIT:
        raise LimitExceeded(f"`limit` is at most {MAX_LIMIT:,}. Use `offset` for further pages.", "limit")


class Results:
    def __init__(self, view: View, kind: Kind, options: Options) -> None:
        check_paging(options)
        check_length(options.exclude_keys, "excludeKey", MAX_LIMIT)
        self.depth = options.offset + options.limit + 1
        self._view = view
        self._kind = kind
        self._options = options
        self._named_by = view.snapshot
        if options.result_sources:
            self._named_by = view.of_sources(options.result_sources, "resultSource")
        excluded = (view.find(kind, key) for key in options.exclude_keys)
        self._excluded = np.array(sorted(row for row in excluded if row is not None), np.int32)

    def admits(self, rows: Rows) -> Mask:
        """Which of these have posts in the scope and pass `resultSource`, `keyPrefix` and `excludeKey`."""
        admitted: Mask = self._view.snapshot.alive(self._kind)[rows]
        if self._options.result_sources:
            admitted &= self._named_by.alive(self._kind)[rows]
        if len(self._excluded):
            admitted &= ~among(rows, self._excluded)
        if prefix := self._options.key_prefix:
            prefix = tag_prefix(prefix) if self._kind is Kind.TAG else prefix
            admitted[admitted] = keys_start_with(self._named_by, self._kind, rows[admitted], prefix)
        return admitted

    def page(
        self, scores: Scores, admits: Callable[[Rows], Mask] | None = None
    ) -> tuple[tuple[Hit, ...], bool]:
        """The page's hits, and whether there is another page. A given `admits` includes our own."""
        rows, values = best(self._named_by, self._kind, scores, self.depth, admits or self.admits)
        ranked = with_new_tags(rows, values, filter(self._admits_new, scores.new_tags))
        shown = ranked[self._options.offset : self.depth - 1]
        known = among(rows, np.array(sorted(row for row in shown if isinstance(row, int)), np.int32))
        hits = iter(self.hits(rows[known], values[known], scores.explain))
        page = tuple(next(hits) if isinstance(each, int) else self._new_hit(each) for each in shown)
        return page, len(ranked) >= self.depth

    def hits(
        self, rows: Rows, scores: Values, explain: Callable[[int], Sequence[str]] | None = None
    ) -> tuple[Hit, ...]:
        snapshot, kind = self._view.snapshot, self._kind
        posts = snapshot.post_counts(kind)[rows].tolist()
        hits = []
        for row, key, score, count in zip(
            rows.tolist(), keys(self._named_by, kind, rows), scores.tolist(), posts, strict=True
        ):
            label, tags, sources = summary(snapshot, kind, row)
            reasons = tuple(explain(row)) if explain and self._options.explain else ()
            hits.append(Hit(kind, key, label, float(score), count, tags, sources, reasons))
        return tuple(hits)

    def ranking(
        self,
        choice: Choice[Any] | str,
        scores: Scores,
        unknown: Iterable[str] = (),
        *,
        admits: Callable[[Rows], Mask] | None = None,
        fallback: str | None = None,
    ) -> Ranking:
        """`choice` is a plain name where an operation has one fixed method."""
        hits, more = self.page(scores, admits)
        name, parameters = (choice, ()) if isinstance(choice, str) else (choice.name, parameters_of(choice))
        revisions = self._view.snapshot.revision, self._view.context.model_revision
        return Ranking(name, parameters, *revisions, more, fallback, tuple(dict.fromkeys(unknown)), hits)

    def _admits_new(self, tag: NewTag) -> bool:
        """No source holds a new tag, so `resultSource` leaves them all out."""
        return (
            not self._options.result_sources
            and tag.key.startswith(tag_prefix(self._options.key_prefix or ""))
            and tag.key not in self._excluded_tags
        )

    @lazy
    def _excluded_tags(self) -> set[str]:
        return set(map(tag_key, self._options.exclude_keys))

    def _new_hit(self, tag: NewTag) -> Hit:
        return Hit(Kind.TAG, tag.key, tag.key, tag.score, 0, (), (), (tag.reason,) * self._options.explain)


def fixed_method(name: str, options: Options) -> str:
    """For an operation that has no choice of algorithm, and should say so rather than ignore one."""
    if options.algorithm not in (None, "", DEFAULT, name):
        advice = f"This operation has no algorithm {options.algorithm!r}. Choose from: {DEFAULT}, {name}."
        raise UnknownAlgorithm(advice, "algorithm")
    if options.parameters:
        raise InvalidArgument("This operation takes no parameters.", options.parameters[0].name)
    return name
