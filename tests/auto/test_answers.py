"""What anyone would expect of the default algorithm on a repository small enough to read."""

from datetime import UTC, datetime, timedelta
from itertools import product

import pytest

from cct.operations.fitting import fit
from cct.operations.messages import Options, Post
from cct.operations.posts import delete_posts
from cct.operations.search import find_similar, recommend, search, suggest_tags
from cct_store.records import Kind
from tests.support.repositories import put

NOW = datetime(2025, 6, 1, tzinfo=UTC)
EXPLAIN = Options(explain=True)


def url(name):
    return f"https://example.org/{name}"


def names(ranking):
    return [hit.key.removeprefix(url("")).removesuffix("@site") for hit in ranking.hits]


def reasons(ranking, name):
    return " | ".join(ranking.hits[names(ranking).index(name)].reasons)


def write(call, *rows):
    put(call, "site", [(user, url(resource), *rest) for user, resource, *rest in rows])


@pytest.fixture
def call(call):
    write(
        call,
        ("ann", "flask", "python web", "Flask in a weekend", NOW - timedelta(days=400)),
        ("ann", "numpy", "python arrays", "Fast arrays", NOW - timedelta(days=8)),
        ("bob", "flask", "python web", "Flask in a weekend", NOW - timedelta(days=30)),
        ("bob", "django", "python web orm", "Django for beginners", NOW - timedelta(days=20)),
        ("bob", "rails", "ruby web orm", "Rails for beginners", NOW - timedelta(days=10)),
        ("cy", "burmese", "python snakes", "The Burmese one", NOW - timedelta(days=9)),
        ("dee", "cobra", "snakes venom", "King cobra", NOW - timedelta(days=7)),
        ("dee", "viper", "snakes venom", "Pit viper", NOW - timedelta(days=6)),
        ("eve", "sourdough", "bread", "A sourdough starter", NOW - timedelta(days=5)),
        ("fay", "sourdough", "bread baking", "A sourdough starter", NOW - timedelta(days=4)),
        ("fay", "rye", "baking", "Dark rye", NOW - timedelta(days=3)),
    )
    fit(call)
    return call


def test_a_search_for_a_tag_puts_its_resources_first(call):
    found = names(search(call, ("python",)))
    assert found[0] == "flask"
    assert set(found[:4]) == {"flask", "numpy", "django", "burmese"}


def test_resources_with_every_tag_come_before_those_with_some(call):
    found = names(search(call, ("python", "orm")))
    assert found[0] == "django"
    assert set(found[1:5]) == {"flask", "numpy", "rails", "burmese"}


def test_a_resource_is_found_under_a_related_tag_and_unrelated_ones_are_not(call):
    found = search(call, ("bread",), options=EXPLAIN)
    assert names(found) == ["sourdough", "rye"]
    assert 'tagged "bread" by 2 people' in reasons(found, "sourdough")
    assert 'related tags: "baking"' in reasons(found, "rye")


def test_text_finds_titles_and_tags(call):
    found = search(call, text="king cobra", options=EXPLAIN)
    assert names(found) == ["cobra"]
    assert 'the title has "king", "cobra"' in reasons(found, "cobra")
    assert names(search(call, text="ruby beginners"))[0] == "rails"


def test_a_tag_named_by_the_text_counts_for_more_than_a_title(call):
    write(call, ("gus", "spiders", "spiders", "Venom"))
    assert names(search(call, text="venom"))[:3] == ["cobra", "viper", "spiders"]


def test_the_user_decides_between_two_senses_of_a_tag(call):
    assert names(search(call, ("python",), user="dee@site"))[0] == "burmese"
    assert names(search(call, ("python",), user="bob@site"))[3] == "burmese"


def test_recommendations_come_from_people_with_the_same_posts(call):
    found = recommend(call, "ann@site", options=EXPLAIN)
    assert names(found)[0] == "django"
    assert not {"flask", "numpy", "sourdough", "rye"} & set(names(found))
    assert 'posted by people who also posted "Flask in a weekend"' in reasons(found, "django")


def test_a_stated_profile_serves_a_newcomer_and_steers_a_member(call):
    newcomer = recommend(call, "new@site", ("venom",))
    assert names(newcomer)[:2] == ["cobra", "viper"]
    assert newcomer.fallback is None
    assert names(recommend(call, "ann@site", ("bread",)))[0] == "sourdough"


def test_suggestions_come_from_the_resource_the_title_and_the_user(call):
    assert names(suggest_tags(call, resource=url("sourdough")))[:2] == ["bread", "baking"]
    assert names(suggest_tags(call, resource=url("new"), title="Why I left Ruby"))[0] == "ruby"
    assert names(suggest_tags(call, tags=("venom",)))[0] == "snakes"
    own = suggest_tags(call, "ann@site", url("new"), time=NOW, options=EXPLAIN)
    assert names(own) == ["python", "arrays", "web"]
    assert "you used this tag once, 1 week ago" in reasons(own, "arrays")


def test_a_title_word_predicts_the_tags_that_it_came_with(call):
    found = suggest_tags(call, title="Sourdough pancakes", options=EXPLAIN)
    assert [hit.key for hit in found.hits if hit.post_count] == ["bread", "baking"]
    assert '"sourdough"' in reasons(found, "bread")


@pytest.mark.parametrize(
    ("kind", "key", "target", "first"),
    [
        (Kind.RESOURCE, url("cobra"), Kind.RESOURCE, "viper"),
        (Kind.RESOURCE, url("cobra"), Kind.USER, "dee"),
        (Kind.RESOURCE, url("sourdough"), Kind.TAG, "bread"),
        (Kind.USER, "ann@site", Kind.USER, "bob"),
        (Kind.USER, "cy@site", Kind.RESOURCE, "burmese"),
        (Kind.USER, "ann@site", Kind.TAG, "python"),
        (Kind.TAG, "venom", Kind.TAG, "snakes"),
        (Kind.TAG, "orm", Kind.USER, "bob"),
        (Kind.TAG, "ruby", Kind.RESOURCE, "rails"),
    ],
)
def test_any_kind_is_compared_with_any_kind(call, kind, key, target, first):
    assert names(find_similar(call, kind, key, target))[0] == first


def test_users_and_tags_are_searched_and_recommended(call):
    assert names(search(call, ("venom",), target=Kind.USER)) == ["dee"]
    assert names(search(call, text="cobra", target=Kind.USER)) == ["dee"]
    assert names(search(call, ("venom",), target=Kind.TAG)) == ["venom", "snakes"]
    assert names(recommend(call, "ann@site", target=Kind.USER))[0] == "bob"
    assert names(recommend(call, "eve@site", target=Kind.TAG)) == ["baking"]


def test_every_hit_has_a_positive_score_and_a_reason(call):
    subjects = {Kind.TAG: "python", Kind.USER: "ann@site", Kind.RESOURCE: url("flask")}
    rankings = [suggest_tags(call, "bob@site", url("numpy"), "Arrays", ("web",), options=EXPLAIN)]
    for target, (kind, key) in product(Kind, subjects.items()):
        rankings += [
            find_similar(call, kind, key, target, EXPLAIN),
            search(call, ("web",), "fast", target=target, user="dee@site", options=EXPLAIN),
            recommend(call, "ann@site", ("bread",), target, EXPLAIN),
        ]
    for ranking in rankings:
        assert ranking.hits
        assert all(hit.score > 0 and hit.reasons for hit in ranking.hits), ranking


def test_posts_without_tags_still_lead_to_recommendations(call):
    write(call, ("gus", "one"), ("hal", "one"), ("hal", "two"))
    assert names(recommend(call, "gus@site")) == ["two"]
    assert names(find_similar(call, Kind.RESOURCE, url("one")))[0] == "two"
    assert suggest_tags(call, "gus@site", url("two")).fallback


def test_a_deleted_post_is_no_evidence(call):
    delete_posts(call, "site", (Post("fay", url("sourdough")),))
    assert names(search(call, ("bread",))) == ["sourdough"]
    assert names(suggest_tags(call, resource=url("sourdough"))) == ["bread"]
