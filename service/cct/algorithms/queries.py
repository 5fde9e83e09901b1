"""Turns what a request names into a query, with the rules on which objects may answer it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from cct.algorithms.interface import Operation, Query
from cct.index.arrays import NO_ROWS, Mask, Rows, among, distinct
from cct.index.snapshot import Snapshot
from cct.index.words import MAX_WORDS, post_words, text_words
from cct_store.identity import tag_key
from cct_store.records import Kind

LONGEST_PHRASE = 4
_PUNCTUATION = ",;:!?\"'()[]“”‘’«»"


def narrowed(query: Query, admits: Callable[[Rows], Mask]) -> Query:
    earlier = query.admits
    return replace(query, admits=lambda rows: earlier(rows) & admits(rows))


def search_query(
    snapshot: Snapshot,
    tags: Rows,
    text: str = "",
    *,
    target: Kind = Kind.RESOURCE,
    user: int | None = None,
    excluded_tags: Rows = NO_ROWS,
    match_all: bool = False,
) -> Query:
    terms = text_terms(snapshot, text)
    named = [tag for term_tags in terms.values() for tag in term_tags]
    words = text_words(text)
    query = Query(
        Operation.SEARCH,
        target,
        tags=np.array(list(dict.fromkeys([*tags.tolist(), *named])), np.int32),
        user=user,
        words=snapshot.find_all("word", words),
        text=tuple(words),
    )
    if len(excluded_tags):
        query = _without(
            query, excluded_tags if target is Kind.TAG else _carriers(snapshot, target, excluded_tags)
        )
    if match_all:
        matching = _matching_all(snapshot, target, tags, terms)
        query = narrowed(query, lambda rows: among(rows, matching))
    return query


def similar_query(kind: Kind, row: int, target: Kind) -> Query:
    query = Query(
        Operation.SIMILAR,
        target,
        tags=np.array([row], np.int32) if kind is Kind.TAG else NO_ROWS,
        user=row if kind is Kind.USER else None,
        resource=row if kind is Kind.RESOURCE else None,
    )
    return _without(query, np.array([row])) if kind is target else query


def recommend_query(
    snapshot: Snapshot, user: int | None, tags: Rows = NO_ROWS, target: Kind = Kind.RESOURCE
) -> Query:
    had = tags if target is Kind.TAG else NO_ROWS
    if user is not None:
        own = np.array([user]) if target is Kind.USER else snapshot.counts(Kind.USER, target).row(user)[0]
        had = np.concatenate([had, own])
    return _without(Query(Operation.RECOMMEND, target, tags=tags, user=user), had)


def suggest_query(
    snapshot: Snapshot,
    user: int | None,
    resource: int | None,
    *,
    time: int,
    title: str | None = None,
    address: str | None = None,
    tags: Rows = NO_ROWS,
    unknown_tags: Sequence[str] = (),
) -> Query:
    words = [*text_words(title or ""), *post_words(None, address)]
    query = Query(
        Operation.SUGGEST,
        Kind.TAG,
        tags=tags,
        user=user,
        resource=resource,
        words=snapshot.find_all("word", words),
        text=tuple(words),
        title=title or "",
        time=time,
        unknown_tags=frozenset(map(tag_key, unknown_tags)),
    )
    return _without(query, tags)


def text_terms(snapshot: Snapshot, text: str) -> dict[str, list[int]]:
    """Each term of a search box, with the tags that it names: alone, or in a phrase with its neighbours."""
    parts = (part.strip(_PUNCTUATION).rstrip(".") for part in text.replace(",", " ").split())
    terms = [term for term in parts if term][:MAX_WORDS]
    alone = [
        _named(snapshot, [term]) or snapshot.find_all(Kind.TAG, text_words(term)).tolist() for term in terms
    ]
    posts = snapshot.post_counts(Kind.TAG)
    found: dict[str, list[int]] = {term: [] for term in terms}
    consumed: set[int] = set()
    for length in range(LONGEST_PHRASE, 1, -1):
        for start in range(len(terms) - length + 1):
            places = range(start, start + length)
            if consumed.issuperset(places) or not (tags := _named(snapshot, terms[start : start + length])):
                continue
            for place in places:
                found[terms[place]] += tags
            # Who types "machine learning" does not mean the tag "machine", if the phrase is the commoner tag.
            if posts[tags].sum() >= min(posts[alone[place]].sum() for place in places):
                consumed.update(places)
    for place, term in enumerate(terms):
        found[term] += [] if place in consumed else alone[place]
    return found


def _named(snapshot: Snapshot, phrase: Sequence[str]) -> list[int]:
    """Sites that allow no spaces in tags have taught people to run words together."""
    spellings = dict.fromkeys(tag_key(joint.join(phrase)) for joint in (" ", ""))
    tags: list[int] = snapshot.find_all(Kind.TAG, spellings).tolist()
    return tags


def _without(query: Query, rows: Rows) -> Query:
    if not len(rows):
        return query
    ordered = np.sort(rows)
    return narrowed(query, lambda candidates: ~among(candidates, ordered))


def _carriers(snapshot: Snapshot, kind: Kind, tags: Rows | Sequence[int]) -> Rows:
    """The resources or users that have any of the tags, sorted."""
    counts = snapshot.counts(Kind.TAG, kind)
    return distinct(np.concatenate([NO_ROWS, *(counts.row(int(tag))[0] for tag in tags)]))


def _matching_all(snapshot: Snapshot, target: Kind, tags: Rows, terms: dict[str, list[int]]) -> Rows:
    """The objects that have every tag and every term. For tags: those of the resources that do."""
    kind = Kind.RESOURCE if target is Kind.TAG else target
    groups = [_carriers(snapshot, kind, [tag]) for tag in tags]
    for term, named in terms.items():
        titled = _titled(snapshot, term)
        if kind is Kind.USER:
            titled = snapshot.counts(Kind.RESOURCE, kind).take(titled).indices
        groups.append(distinct(np.concatenate([_carriers(snapshot, kind, named), titled])))
    matching = _common(groups)
    return matching if kind is target else distinct(snapshot.counts(kind, target).take(matching).indices)


def _titled(snapshot: Snapshot, term: str) -> Rows:
    words = [snapshot.find("word", word) for word in text_words(term)]
    counts = snapshot.counts("word", Kind.RESOURCE)
    return _common([NO_ROWS if word is None else counts.row(word)[0] for word in words])


def _common(groups: list[Rows]) -> Rows:
    common = min(groups, key=len, default=NO_ROWS)
    for group in groups:
        common = common[among(common, group)]
    return common
