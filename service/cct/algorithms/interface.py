"""What every algorithm is, and what a ranking algorithm is asked."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from cct.index.arrays import NO_ROWS, Mask, Rows, Values
from cct.index.context import Context, Recipe
from cct_store.records import Kind


class Operation(StrEnum):
    SEARCH = "search"
    SIMILAR = "similar"
    RECOMMEND = "recommend"
    SUGGEST = "suggest"
    CLUSTER = "cluster"
    TREND = "trend"
    ANOMALY = "anomaly"


class Algorithm(BaseModel):
    """An algorithm with its parameters chosen.

    The fields are the parameters: each is a bool, int, float or Literal with a default, a description and,
    for a number, bounds. The docstring's first paragraph is the description that callers see.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, alias_generator=to_camel, populate_by_name=True
    )

    operations: ClassVar[tuple[Operation, ...]]

    def recipes(self) -> Sequence[Recipe[Any]]:
        """The models to fit ahead of any request."""
        return ()


def _admit_all(rows: Rows) -> Mask:
    return np.ones(len(rows), bool)


@dataclass(frozen=True, eq=False)
class Query:
    """A request in rows of the context's snapshot. Whatever it names has posts there."""

    operation: Operation
    target: Kind
    tags: Rows = field(default_factory=lambda: NO_ROWS)
    """Search: the tags asked for and those that the text names. Recommend: the stated profile. Suggest: those
    that the post has already. Similar: the tag, if that is the object."""
    user: int | None = None
    """Who is asking or posting; for similar, the object."""
    resource: int | None = None
    """What is being posted; for similar, the object."""
    words: Rows = field(default_factory=lambda: NO_ROWS)
    """Search: the text's words that titles hold. Suggest: those of the title and the address."""
    text: tuple[str, ...] = ()
    """All of those words as strings, in order, whether or not the repository holds them."""
    title: str = ""
    """Suggest: the title as it was given."""
    time: int = 0
    """Suggest: when the post is written."""
    unknown_tags: frozenset[str] = frozenset()
    """Suggest: the keys of the post's tags that have no row, which are not to be suggested as new."""
    depth: int = 10
    """How many results the caller will read. The order of the first results must not depend on it."""
    admits: Callable[[Rows], Mask] = _admit_all
    """Which rows may be results. The caller applies it; an algorithm that keeps a shortlist does so first."""

    @property
    def subject(self) -> tuple[Kind, int]:
        """The object that similar ones are wanted for."""
        if self.resource is not None:
            return Kind.RESOURCE, self.resource
        return (Kind.TAG, int(self.tags[0])) if self.user is None else (Kind.USER, self.user)


def no_reason(row: int) -> Sequence[str]:
    return ()


class NewTag(NamedTuple):
    """A suggestion that no post has yet, and that therefore has no row."""

    key: str
    score: float
    reason: str


@dataclass(frozen=True, eq=False)
class Scores:
    """The distinct rows that there is evidence for, in any order. Higher is better."""

    rows: Rows
    values: Values
    explain: Callable[[int], Sequence[str]] = no_reason
    """Why a row ranks as it does. It is called for the hits of an `explain` request alone."""
    new_tags: Sequence[NewTag] = ()
    """Suggest: ranked among the rows by their scores."""

    @classmethod
    def none(cls) -> "Scores":
        return cls(NO_ROWS, np.empty(0))

    @classmethod
    def positive(cls, values: Values, explain: Callable[[int], Sequence[str]] = no_reason) -> "Scores":
        """From a value for every row, where only those above zero are evidence."""
        rows = np.flatnonzero(values > 0)
        return cls(rows, values[rows], explain)


class Ranker(Algorithm):
    """Serves search, similar, recommend or suggest."""

    @abstractmethod
    def score(self, query: Query, context: Context) -> Scores:
        """Scores objects of the query's target kind. The caller filters, sorts, breaks ties and pages."""
