"""The same code ranks differently on repositories whose histories differ. All posts are made up."""

import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from cct.algorithms.auto import hiding
from cct.algorithms.auto.learning import Mix, MixRecipe
from cct.algorithms.auto.network import Lesson, train
from cct.algorithms.auto.ranker import Auto
from cct.algorithms.interface import Operation
from cct.algorithms.ordering import best
from cct.algorithms.queries import recommend_query, search_query, suggest_query
from cct.index.building import canonical
from cct.index.context import Context
from cct.index.naming import keys
from cct.operations import fitting
from cct.operations.fitting import fit
from cct.operations.imports import import_data
from cct.operations.messages import Options
from cct.operations.search import recommend
from cct_store.records import Kind, to_micros
from tests.support.repositories import put, snapshot_of

START = datetime(2024, 1, 1, tzinfo=UTC)


def url(name):
    return f"https://example.org/{name}"


def ranked(snapshot, query, count=5):
    rows, _ = best(snapshot, query.target, Auto().score(query, Context(snapshot)), count, query.admits)
    return keys(snapshot, query.target, rows)


def fitted(task, snapshot):
    return MixRecipe(task).fit(Context(canonical(snapshot)))


def test_the_network_learns_a_rule_that_no_linear_mix_can_express():
    generator = np.random.default_rng(0)

    def lesson():
        signals = generator.normal(size=(20, 3))
        products = signals[:, 0] * signals[:, 1]
        return Lesson(("a", "b", "noise"), signals, np.zeros(20), products == products.max())

    network = train([lesson() for _ in range(1000)])
    trials = [lesson() for _ in range(200)]
    assert np.mean([each.right[network.correction(each.signals).argmax()] for each in trials]) > 0.7


def test_the_correction_stays_flat_beyond_what_was_seen():
    signals = np.array([[0.0], [1.0]])
    network = train([Lesson(("a",), signals, np.zeros(2), np.array([False, True]))] * 100)
    low, high, far = network.correction(np.array([[0.0], [1.0], [1e6]]))
    assert low < high == far


@pytest.mark.parametrize(("follows_others", "expected"), [(True, "subject"), (False, "habit")])
def test_suggestions_follow_whichever_the_users_have_followed(call, follows_others, expected):
    """Each user first gave a tag of their own and the catalogue's; their next post has one or the other."""
    chance = random.Random(0)
    posts = [("catalogue", url(page), f"subject{page}", None, START) for page in range(60)]
    for user in range(150):
        early, late = chance.sample(range(60), 2)
        posts += [
            (f"u{user}", url(early), f"habit{user} subject{early}", None, START + timedelta(days=1)),
            (
                f"u{user}",
                url(late),
                f"subject{late}" if follows_others else f"habit{user}",
                None,
                START + timedelta(days=2),
            ),
        ]
    posts += [
        ("me", url(0), "habit subject0", None, START),
        ("catalogue", url("new"), "subject", None, START),
    ]
    put(call, "site", posts)
    snapshot = snapshot_of(call)
    query = suggest_query(
        snapshot,
        snapshot.find(Kind.USER, "me@site"),
        snapshot.find(Kind.RESOURCE, url("new")),
        time=to_micros(START + timedelta(days=1)),
    )
    assert ranked(snapshot, query, 1) == [expected]


def circles(tag_of):
    """Circles of six friends share 30 pages each."""
    chance = random.Random(0)
    return [
        (f"u{circle}-{friend}", url(f"{circle}-{page}"), tag_of(circle, friend, page))
        for circle in range(40)
        for friend in range(6)
        for page in chance.sample(range(30), 12)
    ]


def test_search_goes_through_people_where_most_posts_have_no_tags(call):
    put(call, "site", circles(lambda circle, friend, page: "" if friend else f"circle{circle}"))
    snapshot = snapshot_of(call)
    found = ranked(snapshot, search_query(snapshot, snapshot.find_all(Kind.TAG, ["circle3"])), 20)
    own = keys(
        snapshot, Kind.RESOURCE, snapshot.posts_of(Kind.USER, snapshot.find(Kind.USER, "u3-0@site")).resource
    )
    assert Context(snapshot).model(MixRecipe(Operation.SEARCH)).searches_widely
    assert set(found[:12]) == set(own)
    assert len(found) == 20
    assert all(key.startswith(url("3-")) for key in found)


def test_search_keeps_to_tags_where_they_are_enough(call):
    put(call, "site", circles(lambda circle, friend, page: f"subject{page}"))
    mix = fitted(Operation.SEARCH, snapshot_of(call))
    assert mix.network is not None
    assert not mix.searches_widely


def test_a_large_fit_is_left_to_other_processes_and_learns_the_same(call, monkeypatch):
    put(call, "site", circles(lambda circle, friend, page: f"subject{page}"))
    here = fitted(Operation.SEARCH, snapshot_of(call)).network
    monkeypatch.setattr(fitting, "SHARED_FIT", 0)
    monkeypatch.setattr(MixRecipe, "fit", lambda *_: pytest.fail("It was fitted in this process."))
    assert all(report.seconds > 0 for report in fit(call))
    there = call.service.index.models.slot(MixRecipe(Operation.SEARCH), None).fit.model.network
    assert there.inner == pytest.approx(here.inner, abs=1e-4)


@pytest.mark.parametrize("dated", [True, False])
def test_recommendations_are_learned_with_dates_or_without(call, dated):
    rows = [f"{user},{page},{tag},{'2024-01-01' * dated}" for user, page, tag in circles(lambda *_: "misc")]
    import_data(call, "site", "\n".join(["user,resource,tags,time", *rows]).encode())
    snapshot = snapshot_of(call)
    assert Context(snapshot).model(MixRecipe(Operation.RECOMMEND)).network is not None
    found = ranked(snapshot, recommend_query(snapshot, snapshot.find(Kind.USER, "u3-0@site")))
    assert [key.startswith(url("3-")) for key in found] == [True] * 5


@pytest.mark.parametrize("task", [Operation.SEARCH, Operation.RECOMMEND, Operation.SUGGEST])
def test_a_short_history_leaves_the_fixed_weights(call, task):
    assert vars(fitted(task, snapshot_of(call))) == vars(Mix())
    put(call, "site", circles(lambda *_: "misc")[:100])
    assert vars(fitted(task, snapshot_of(call))) == vars(Mix())


def test_no_hidden_post_is_kept_and_suggestions_never_see_a_users_future(call):
    posts = [
        (*row, None, START + timedelta(hours=at * 7 % 50))
        for at, row in enumerate(circles(lambda *_: "a")[:300])
    ]
    put(call, "site", posts)
    snapshot = canonical(snapshot_of(call))
    users, times = snapshot.posts.user, snapshot.posts.time
    for hidden, kept in [*hiding.for_search(snapshot), *hiding.for_recommend(snapshot)]:
        assert hidden.any()
        assert not (hidden & kept).any()
    for hidden, kept in hiding.for_suggest(snapshot, 50):
        for post in np.flatnonzero(hidden):
            assert (times[kept & (users == users[post])] <= times[post]).all()


def test_recommendations_learn_that_pages_have_their_day(call):
    """Everyone posts one classic and two pages of their own week, so only time tells the weeks apart."""
    chance = random.Random(0)
    posts = [
        (f"u{week}-{user}", url(page), "news", None, START + timedelta(weeks=week))
        for week in range(12)
        for user in range(40)
        for page in ["classic", *(f"{week}-{number}" for number in chance.sample(range(40), 2))]
    ]
    put(call, "site", [*posts, ("me", url("classic"), "news", None, START + timedelta(weeks=7))])
    fit(call)
    hits = recommend(call, "me@site", options=Options(limit=5, explain=True)).hits
    assert [hit.key.startswith(url("7-")) for hit in hits] == [True] * 5
    assert "posted at about the same time as your posts" in hits[0].reasons


def library():
    """A catalogue lists 12 books on each subject. Readers keep some of the first nine, and a few novels."""
    chance = random.Random(0)
    posts = [("catalogue", url(f"novel{book}"), "novel") for book in range(60)]
    for subject in range(30):
        posts += [("catalogue", url(f"{subject}-{book}"), f"subject{subject}") for book in range(12)]
        for reader in range(15):
            books = [f"{subject}-{book}" for book in chance.sample(range(9), 4)]
            books += [f"novel{book}" for book in chance.sample(range(60), 2)]
            posts += [(f"u{subject}-{reader}", url(book), "") for book in books]
    return posts


def test_a_listed_resource_is_recommended_before_anyone_has_kept_it(call):
    put(call, "site", library())
    fit(call)
    for subject in range(5):
        hits = recommend(call, f"u{subject}-0@site", options=Options(limit=8)).hits
        assert all(hit.key.startswith(url(f"{subject}-")) for hit in hits)
        assert sum(hit.post_count == 1 for hit in hits) == 3


@pytest.mark.parametrize("readers_tag", [False, True])
def test_only_a_resource_that_keeps_its_tags_is_made_to_look_new(call, readers_tag):
    put(call, "site", [(user, book, tags or "kept" * readers_tag) for user, book, tags in library()])
    snapshot = canonical(snapshot_of(call))
    listings = snapshot.posts.user == snapshot.find(Kind.USER, "catalogue@site")
    well_known = snapshot.post_counts(Kind.RESOURCE) > 6
    for _, kept in hiding.for_recommend(snapshot):
        readers = snapshot.subset(kept & ~listings).post_counts(Kind.RESOURCE)
        assert (readers[well_known] == 0).any() != readers_tag
