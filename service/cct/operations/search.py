"""The operations that rank: search, similarity, recommendation and tag suggestion."""

from dataclasses import replace
from datetime import UTC, datetime

from cct.algorithms.interface import Operation, Query, Ranker, Scores
from cct.algorithms.queries import (
    narrowed,
    recommend_query,
    search_query,
    similar_query,
    suggest_query,
    text_terms,
)
from cct.algorithms.ranking.popular import standing_in
from cct.algorithms.registry import Choice
from cct.index.words import text_words
from cct.operations.access import Call, requires
from cct.operations.messages import Options, Ranking
from cct.operations.results import Results, chosen
from cct.operations.views import View, find_keys, open_view
from cct_store.errors import InvalidArgument, LimitExceeded
from cct_store.records import Kind, Role, to_micros

MAX_TEXT = 10_000


@requires(Role.READER)
def search(
    call: Call,
    tags: tuple[str, ...] = (),
    text: str | None = None,
    exclude_tags: tuple[str, ...] = (),
    target: Kind | None = None,
    match_all: bool = False,
    user: str | None = None,
    options: Options | None = None,
) -> Ranking:
    text = _checked(text, "text").strip()
    if not tags and not text:
        raise InvalidArgument("Give at least one `tag`, or some `text`, to search for.", "tag")
    request = _Request(call, Operation.SEARCH, target or Kind.RESOURCE, options)
    snapshot = request.view.snapshot
    rows, unknown = find_keys(snapshot, Kind.TAG, tags)
    excluded, unknown_excluded = find_keys(snapshot, Kind.TAG, exclude_tags)
    request.unknown += [*unknown, *unknown_excluded, *_unknown_terms(request.view, text)]
    query = search_query(
        snapshot,
        rows,
        text,
        target=request.target,
        user=request.find(Kind.USER, user),
        excluded_tags=excluded,
        match_all=match_all,
    )
    answerable = (len(query.tags) or len(query.words)) and not (match_all and unknown)
    return request.answer(query if answerable else None)


@requires(Role.READER)
def find_similar(
    call: Call, kind: Kind, key: str, target: Kind | None = None, options: Options | None = None
) -> Ranking:
    request = _Request(call, Operation.SIMILAR, target or kind, options)
    row = request.find(Kind(kind), key)
    return request.answer(None if row is None else similar_query(Kind(kind), row, request.target))


@requires(Role.READER)
def recommend(
    call: Call,
    user: str,
    tags: tuple[str, ...] = (),
    target: Kind | None = None,
    options: Options | None = None,
) -> Ranking:
    request = _Request(call, Operation.RECOMMEND, target or Kind.RESOURCE, options)
    row = request.find(Kind.USER, user)
    profile, unknown = find_keys(request.view.snapshot, Kind.TAG, tags)
    request.unknown += unknown
    query = recommend_query(request.view.snapshot, row, profile, request.target)
    if row is None and not len(profile):
        return request.popular(query, "The user has no posts here and states no known tag.", Scores.none())
    return request.answer(query, "Nothing new is connected to what the user has posted or stated.")


@requires(Role.READER)
def suggest_tags(
    call: Call,
    user: str | None = None,
    resource: str | None = None,
    title: str | None = None,
    tags: tuple[str, ...] = (),
    time: datetime | None = None,
    options: Options | None = None,
) -> Ranking:
    request = _Request(call, Operation.SUGGEST, Kind.TAG, options)
    given, unknown = find_keys(request.view.snapshot, Kind.TAG, tags)
    query = suggest_query(
        request.view.snapshot,
        request.find(Kind.USER, user),
        request.find(Kind.RESOURCE, resource),
        time=to_micros(time or datetime.now(UTC)),
        title=_checked(title, "title"),
        address=_checked(resource, "resource").strip(),
        tags=given,
        unknown_tags=unknown,
    )
    request.unknown += unknown
    return request.answer(query, "Nothing points to a tag in use for this post.")


class _Request:
    def __init__(self, call: Call, operation: Operation, target: Kind, options: Options | None) -> None:
        options = options or Options()
        self.target = Kind(target)
        self.unknown: list[str] = []
        self._choice: Choice[Ranker] = chosen(Ranker, operation, options)  # type: ignore[type-abstract]
        self.view = open_view(call, options.scope)
        self._results = Results(self.view, self.target, options)

    def find(self, kind: Kind, key: str | None) -> int | None:
        row = self.view.find(kind, key)
        if key and row is None:
            self.unknown.append(key)
        return row

    def answer(self, query: Query | None, fallback: str | None = None) -> Ranking:
        """With `fallback`, popular objects stand in, for that reason, if the algorithm finds nothing."""
        if query is None or not self.view.snapshot.post_total:
            return self._results.ranking(self._choice, Scores.none(), self.unknown)
        asked = replace(narrowed(query, self._results.admits), depth=self._results.depth)
        scores = self._choice.algorithm.score(asked, self.view.context)
        ranking = self._results.ranking(self._choice, scores, self.unknown, admits=asked.admits)
        is_known = any(hit.post_count for hit in ranking.hits)
        if fallback and not is_known and not asked.admits(scores.rows).any():
            return self.popular(query, fallback, scores)
        return ranking

    def popular(self, query: Query, reason: str, found: Scores) -> Ranking:
        admits = narrowed(query, self._results.admits).admits
        scores = standing_in(self.view.snapshot, self.target, found)
        fallback = f"{reason} These are the most popular." if admits(scores.rows).any() else None
        return self._results.ranking(self._choice, scores, self.unknown, admits=admits, fallback=fallback)


def _checked(text: str | None, field: str) -> str:
    if text and len(text) > MAX_TEXT:
        raise LimitExceeded(f"`{field}` takes up to {MAX_TEXT:,} characters, not {len(text):,}.", field)
    return text or ""


def _unknown_terms(view: View, text: str) -> list[str]:
    return [
        term
        for term, tags in text_terms(view.snapshot, text).items()
        if not tags and not len(view.snapshot.find_all("word", text_words(term)))
    ]
