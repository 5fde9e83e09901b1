"""Bases and models on disk: reused, shared, kept up to date, and never trusted when damaged."""

import gc
import os
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass

import pytest

from benchmarks.folksonomy import generate, word, write_csv
from cct.index import scopes
from cct.index.building import canonical
from cct.index.cache_file import FOLDER
from cct.index.context import Recipe
from cct.operations.access import OPERATOR, Call
from cct.operations.clusters import cluster
from cct.operations.fitting import fit
from cct.operations.imports import import_data
from cct.operations.messages import Options, Parameter, Scope
from cct.operations.posts import delete_posts
from cct.operations.search import search
from cct.operations.service import Service
from cct.operations.views import open_view
from cct_store.records import Kind
from tests.support.repositories import post, put, snapshot_of

TAGS = (word(0), word(1))
LSI = Options("lsi", (Parameter("dimensions", "8"),))
NEW = "https://example.org/new"


@pytest.fixture
def filled(call, tmp_path):
    """Too large to be rebuilt at every write."""
    import_data(call, "site", write_csv(tmp_path / "site.csv", generate(18_000).rows()))
    return call


def cache_files(settings):
    return {
        path: path.stat().st_mtime_ns for path in (settings.home / FOLDER).iterdir() if path.suffix != ".lock"
    }


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_restart_reuses_the_base_and_the_models(filled, settings):
    before = search(filled, TAGS, options=LSI)
    files = cache_files(settings)
    with closing(Service(settings)) as restarted:
        assert search(Call(restarted, OPERATOR), TAGS, options=LSI) == before
    assert len(files) == 2
    assert cache_files(settings) == files


def test_a_write_costs_no_rebuild_and_is_seen_by_another_process(filled, settings):
    with closing(Service(settings)) as other:
        reader = Call(other, OPERATOR)
        base = snapshot_of(reader).base
        put(filled, "site", [("u1", NEW, "novel")])
        assert [hit.key for hit in search(reader, ("novel",)).hits][:1] == [NEW]
        delete_posts(filled, "site", (post("u1", NEW),))
        assert search(reader, ("novel",)).hits == ()
        assert snapshot_of(reader).base is base


@pytest.mark.parametrize(
    "damage", [lambda content: content[: len(content) // 2], lambda content: content[::-1]]
)
def test_damaged_files_are_rebuilt_without_a_restart(filled, settings, caplog, damage):
    before = search(filled, TAGS, options=LSI)
    for path in cache_files(settings):
        path.write_bytes(damage(path.read_bytes()))
    assert search(filled, TAGS, options=LSI) == before
    assert "unusable" in caplog.text


def test_another_stores_cache_is_not_used(filled, settings, tmp_path):
    assert search(filled, TAGS, options=LSI).hits
    with closing(
        Service(settings.model_copy(update={"database_url": f"sqlite:///{tmp_path}/other"}))
    ) as other:
        put(Call(other, OPERATOR), "site", [("u1", NEW, TAGS), ("u2", NEW + "er", "else")])
        assert [hit.key for hit in search(Call(other, OPERATOR), TAGS, options=LSI).hits] == [NEW]


def test_an_old_base_does_not_keep_deleted_text(filled, settings):
    put(filled, "site", [("u1", NEW, "regretted")])
    filled.service.index.follower.rebuild()
    delete_posts(filled, "site", (post("u1", NEW),))
    base = settings.home / FOLDER / "base"
    assert b"regretted" in base.read_bytes()
    os.utime(base, (0, 0))
    with closing(Service(settings)) as later:
        snapshot_of(Call(later, OPERATOR))
    assert b"regretted" not in base.read_bytes()


def test_a_server_catches_up_by_itself_and_says_how_far_it_lags(filled, settings):
    with closing(Service(settings, background=True)) as service:
        served = Call(service, OPERATOR)
        first = search(served, TAGS, options=LSI)
        assert first.model_revision == first.revision
        put(filled, "site", [("u1", NEW, TAGS)])
        lagging = search(served, TAGS, options=LSI)
        assert lagging.model_revision == first.revision < lagging.revision
        until(lambda: search(served, TAGS, options=LSI).model_revision == lagging.revision)
        until(lambda: search(served, TAGS).model_revision == lagging.revision)
        put(filled, "site", [("u2", NEW, TAGS)])
        fit(filled)
        for options in (LSI, Options(), Options("vsm")):
            answer = search(served, TAGS, options=options)
            assert answer.model_revision == answer.revision


def test_a_server_lets_go_of_a_base_that_it_has_replaced(filled, settings):
    gc.disable()
    try:
        with closing(Service(settings, background=True)) as service:
            served = Call(service, OPERATOR)
            cluster(served, Kind.USER, 2, options=Options("kmeans"))
            replaced = weakref.ref(snapshot_of(served).base)
            put(filled, "site", [("u1", NEW, TAGS)])
            until(lambda: replaced() is None)
            assert snapshot_of(served).find(Kind.RESOURCE, NEW) is not None
    finally:
        gc.enable()


@pytest.mark.parametrize("is_idle", [False, True])
def test_an_idle_scope_makes_room_for_a_new_base_and_is_ready_on_it(filled, monkeypatch, is_idle):
    put(filled, "other", [("ann", NEW, TAGS)])
    fit(filled)
    search(filled, TAGS, options=Options("vsm", scope=Scope(("site",))))
    earlier = snapshot_of(filled)
    scope = weakref.ref(scopes.scoped(earlier, ("site",)))
    needs, base = scope().needs(), canonical(earlier.subset(earlier.posts.dated))
    monkeypatch.setattr(scopes, "IDLE_SECONDS", -1 if is_idle else 3600)
    scopes.prepare_like(base, earlier)
    assert (scope() is None) == is_idle
    assert set(scopes.scoped(base, ("site",)).needs()) >= set(needs) > set()


FITS = []


@dataclass(frozen=True)
class PostTotal(Recipe):
    def fit(self, context):
        time.sleep(0.05)
        FITS.append(context.snapshot.post_total)
        return context.snapshot.post_total


def test_a_model_is_fitted_once_for_many_requests_and_outlasts_other_sources_writes(call):
    def model(_=None):
        return open_view(call, Scope(("site",))).context.model(PostTotal())

    FITS.clear()
    put(call, "site", [("u1", NEW, "a"), ("u2", NEW, "b")])
    put(call, "other", [("u1", NEW, "c")])
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(model, range(4))) == [2] * 4
    put(call, "other", [("u2", NEW, "c")])
    assert (model(), FITS) == (2, [2])
    put(call, "site", [("u3", NEW, "a")])
    assert (model(), FITS) == (3, [2, 3])
