"""Values computed from a snapshot, kept for as long as it lives."""

from collections.abc import Callable, Hashable
from contextlib import nullcontext
from functools import cached_property, wraps
from threading import Lock
from typing import Any, Concatenate, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Owner = TypeVar("Owner", bound="Deriving")
Need = tuple[Callable[..., Any], tuple[Hashable, ...]]

MAX_VARIANTS = 32
"""How many argument lists one function keeps values for, since callers choose some of them."""


class lazy(cached_property[Result]):
    """A cached property without Python 3.11's lock, which makes all instances wait for a slow one."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        super().__init__(compute)
        self.lock = nullcontext()


class Deriving:
    def __init__(self) -> None:
        self.derived: dict[Callable[..., Any], dict[tuple[Hashable, ...], Any]] = {}
        self.computing: dict[Hashable, Lock] = {}

    def remember(self, function: Callable[..., Any], arguments: tuple[Hashable, ...], value: object) -> None:
        values = self.derived.setdefault(function, {})
        values[arguments] = value
        for oldest in list(values)[:-MAX_VARIANTS]:
            values.pop(oldest, None)

    def needs(self) -> list[Need]:
        """What requests have had computed here."""
        return [
            (function, given) for function, values in list(self.derived.items()) for given in list(values)
        ]

    def derive(self, needs: list[Need]) -> None:
        """Computes them ahead, so that no request will wait."""
        for function, arguments in needs:
            function(self, *arguments)


def derived(
    compute: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """Computes once per snapshot and arguments, also under threads.

    Arguments are positional, hashable and meaningful on any snapshot: never row numbers.
    """

    @wraps(compute)
    def lookup(owner: Owner, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        try:
            value: Result = owner.derived[lookup][arguments]
        except KeyError:
            with owner.computing.setdefault((lookup, arguments), Lock()):
                values = owner.derived.get(lookup, {})
                value = values[arguments] if arguments in values else compute(owner, *arguments, **named)
                owner.remember(lookup, arguments, value)
                owner.computing.pop((lookup, arguments), None)
        return value

    return lookup
