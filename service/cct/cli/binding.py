"""Turns a plain function into a command.

A parameter of type `Call` gets the open store, and one of type `Scope` or `Options` stands for a whole set of
command-line options. What the function returns is printed, as tables or as JSON.
"""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, get_type_hints

from cct.cli import arguments
from cct.cli.answers import Outcomes
from cct.cli.progress import progress_bar
from cct.cli.terminal import write_json, write_lines
from cct.cli.views import VIEWS
from cct.operations.access import OPERATOR, Call
from cct.operations.messages import Job, Options, Scope
from cct_store.errors import CctError, InvalidArgument

if TYPE_CHECKING:
    from cct.settings import Settings

Subject = TypeVar("Subject")

_BUILDERS: dict[type, Callable[..., object]] = {Scope: arguments.scope, Options: arguments.options}
_KEYWORD = inspect.Parameter.KEYWORD_ONLY


class Failed(Exception):
    """Part of the work failed. The answer is printed all the same, and then the reason."""

    def __init__(self, answer: object, reason: str) -> None:
        self.answer = answer
        self.reason = reason


def bind(function: Callable[..., object]) -> Callable[..., None]:
    def command(**given: Any) -> None:
        try:
            with ExitStack() as stack:
                answer = _apply(function, given, stack)
        except Failed as failure:
            _print(failure.answer, given["as_json"])
            raise InvalidArgument(failure.reason) from None
        if answer is not None:
            _print(answer, given["as_json"])

    parameters = {parameter.name: parameter for parameter in _flattened(function)}
    if get_type_hints(function)["return"] is not type(None):
        parameters.pop("as_json", None)
        parameters["as_json"] = inspect.Parameter(
            "as_json", _KEYWORD, default=False, annotation=arguments.Json
        )
    command.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    command.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
    return command


def finished(job: Job) -> Job:
    """The job, if it did its work."""
    if job.state != "done":
        raise InvalidArgument(_reason(job))
    return job


def all_finished(run: Callable[[Subject], Job], subjects: Sequence[tuple[str, Subject]]) -> Outcomes:
    """The same for a job on each named subject. One that fails or is refused does not stop the others."""
    names, jobs, reasons, refusals = [], [], [], []
    for name, subject in subjects:
        try:
            job = run(subject)
        except CctError as refusal:
            refusals.append(refusal)
            reasons.append(f"{name}: {refusal}")
            continue
        names.append(name)
        jobs.append(job)
        if job.state != "done":
            reasons.append(f"{name}: {_reason(job)}")
    if not jobs and len(set(map(str, refusals))) == 1:
        raise refusals[0]
    outcomes = Outcomes(tuple(names), tuple(jobs))
    if reasons:
        raise Failed(outcomes, " ".join(reasons)) if jobs else InvalidArgument(" ".join(reasons))
    return outcomes


def _reason(job: Job) -> str:
    return job.error or f"The job was {job.state}."


def read_settings() -> "Settings":
    from pydantic import ValidationError

    from cct.settings import Settings

    try:
        return Settings()
    except ValidationError as error:
        first = error.errors()[0]
        raise InvalidArgument(f"CCT_{str(first['loc'][0]).upper()}: {first['msg']}.") from None


@contextmanager
def opened() -> Iterator[Call]:
    from cct.operations.service import Service

    with progress_bar() as advance, closing(Service(read_settings())) as service:
        service.on_progress = advance
        yield Call(service, OPERATOR)


def _flattened(function: Callable[..., object]) -> Iterator[inspect.Parameter]:
    """The function's own parameters, then those of the sets that it names."""
    parameters = inspect.signature(function).parameters.values()
    yield from (p.replace(kind=_KEYWORD) for p in parameters if p.annotation not in (Call, *_BUILDERS))
    for parameter in parameters:
        if parameter.annotation in _BUILDERS:
            yield from _flattened(_BUILDERS[parameter.annotation])


def _apply(function: Callable[..., object], given: dict[str, Any], stack: ExitStack) -> object:
    def value(parameter: inspect.Parameter) -> object:
        if parameter.annotation is Call:
            return stack.enter_context(opened())
        if parameter.annotation in _BUILDERS:
            return _apply(_BUILDERS[parameter.annotation], given, stack)
        return given[parameter.name]

    return function(**{name: value(p) for name, p in inspect.signature(function).parameters.items()})


def _print(answer: object, as_json: bool) -> None:
    if as_json:
        write_json(answer)
    else:
        write_lines(VIEWS[type(answer)](answer))
