"""A service's index, and the work on it that runs in job processes."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, as_completed
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from cct.algorithms.interface import Ranker
from cct.algorithms.registry import DEFAULT, registered
from cct.index.cache_file import FOLDER
from cct.index.context import Recipe
from cct.index.follower import Follower
from cct.index.keeper import Keeper
from cct.index.models import CurrentModels, ModelCache
from cct.index.scopes import Sources
from cct.index.sweeping import sweep
from cct.operations.access import Call, requires
from cct.operations.service import Service, worker_service
from cct.settings import Settings
from cct_store.errors import CctError
from cct_store.records import Role

SHARED_FIT = 20_000
"""Beyond this many posts, fitting the models side by side is worth starting processes for."""


@dataclass(frozen=True, slots=True)
class FitReport:
    model: str
    seconds: float


class Index:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._folder = service.settings.home / FOLDER
        self._keeper: Keeper | None = None
        self.follower = Follower(service.store, self._folder)
        self.models = ModelCache(service.store, self._folder, service.settings.model_memory_mb << 20)

    def start(self) -> None:
        """From now on, rebuilds and fits run in the background, on the service's executor."""
        self.models.submit = lambda *fit: self._submit(_fit_in_worker, *fit)
        self.follower.rebuild_elsewhere = self._await_rebuild
        self._keeper = Keeper(
            self._service.store,
            self.follower,
            self.models,
            lambda: self._submit(_rebuild_in_worker),
            lambda: _recipes(DEFAULT),
        )
        self._keeper.start()

    def close(self) -> None:
        if self._keeper is not None:
            self._keeper.stop()

    def sweep(self) -> None:
        sweep(self._folder, {self.models.slot(recipe, None).file.path for recipe in _recipes(DEFAULT)})

    def side_by_side(self, recipes: Sequence[Recipe[Any]], revision: int) -> Iterator[Recipe[Any]]:
        """Has other processes fit and save the recipes, and gives each when its process is done or dead."""
        futures = {self._submit(_fit_in_worker, recipe, None, revision): recipe for recipe in recipes}
        return map(futures.__getitem__, as_completed(futures))

    def _submit(self, function: Callable[..., None], *arguments: object) -> Future[None]:
        return self._service.executor.submit(function, self._service.settings, *arguments)

    def _await_rebuild(self) -> None:
        # If that process fails, the follower does the work here.
        with suppress(BrokenExecutor, CctError):
            self._submit(_rebuild_in_worker).result()


def open_index(service: Service) -> Index:
    return Index(service)


@requires(Role.ADMIN)
def fit(call: Call) -> list[FitReport]:
    """Fits the ranking algorithms' models at their defaults. No server uses older weights afterwards."""
    index = call.service.index
    snapshot = index.follower.rebuild()
    models, recipes, seconds = CurrentModels(index.models, snapshot, None), _recipes(), {}
    is_shared = snapshot.post_total > SHARED_FIT and not call.service.settings.dask_scheduler
    for recipe in index.side_by_side(recipes, snapshot.revision) if is_shared else recipes:
        # What another process has saved is only read.
        seconds[recipe] = models.fit(recipe, at_least=snapshot.revision).seconds
        index.models.trim()
        call.service.on_progress("Fitting", len(seconds) / len(recipes))
    call.service.store.announce_fit(snapshot.revision)
    index.sweep()
    return [FitReport(str(recipe), seconds[recipe]) for recipe in recipes]


@cache
def _recipes(name: str | None = None) -> tuple[Recipe[Any], ...]:
    rankers = [algorithm() for _, algorithm in registered(name) if issubclass(algorithm, Ranker)]
    return tuple(dict.fromkeys(recipe for ranker in rankers for recipe in ranker.recipes()))


def _rebuild_in_worker(settings: Settings) -> None:
    index = worker_service(settings).index
    index.follower.rebuild()
    index.sweep()


def _fit_in_worker(settings: Settings, recipe: Recipe[Any], sources: Sources, revision: int) -> None:
    index = worker_service(settings).index
    CurrentModels(index.models, index.follower.rebuild(), sources).fit(recipe, at_least=revision)
    index.models.trim()
    index.sweep()
