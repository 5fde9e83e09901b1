"""Suggestions that no post has yet. All posts are made up."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from cct.algorithms.auto.phrases import phrases_of
from cct.algorithms.ordering import MAX_NEW_TAGS
from cct.operations.evaluate import evaluate
from cct.operations.fitting import fit
from cct.operations.messages import Candidate, Options, Scope
from cct.operations.search import suggest_tags
from cct_store.identity import tag_key
from cct_store.records import Kind
from tests.support.repositories import put

START = datetime(2024, 1, 1, tzinfo=UTC)
TITLE = "Water bottles for the long trail: a hiking guide"


def url(name):
    return f"https://example.org/{name}"


def new_tags(ranking):
    return [hit.key for hit in ranking.hits if not hit.post_count]


def ask(call, title=TITLE, tags=(), **options):
    return suggest_tags(call, "ann@site", url("new"), title, tags, START, Options(**{"limit": 50} | options))


@pytest.fixture
def hikes(call):
    put(
        call,
        "site",
        [
            ("ann", url("boots"), "hiking gear", "Boots for hiking", START),
            ("ann", url("tents"), "camping gear", "One tent, one bottle", START),
        ],
    )
    return call


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("The Beatles", {"the beatles", "beatles"}),
        ("Org-mode - Wikipedia", {"org", "mode", "org mode", "wikipedia"}),
        ("Why C++ and Node.js?", {"c++", "node.js", "c++ and node.js", "why c++ and node.js"}),
        ("Knuth's 10 #puzzles", {"knuth", "knuth 10", "knuth 10 puzzles", "puzzles"}),
        ("F#... on .NET.", {"f#", ".net"}),
        ("Чай | 緑茶", {"чай", "緑茶"}),
        ("抹茶、おいしい緑茶の淹れ方について", {"抹茶"}),
        ("2024: the ... & ???", set()),
        ("x" * 500, set()),
    ],
)
def test_a_title_is_cut_at_punctuation_and_never_ends_a_phrase_on_a_function_word(title, expected):
    assert {key for key, phrase in phrases_of(title).items() if not phrase.ragged} == expected


def test_every_phrase_is_its_own_tag_key():
    chance = random.Random(0)
    pieces = [*"ab#_-.'+&/ \t\x00İßﬁ①é", "\u0301", "'s", " - ", "the"]
    for _ in range(2000):
        title = "".join(chance.choices(pieces, k=12))
        assert all(tag_key(key) == key for key in phrases_of(title)), title


def test_a_new_tag_has_no_posts_and_says_where_it_is_from(hikes):
    found = ask(hikes, explain=True)
    assert found.hits[0].key == "hiking"
    assert len(new_tags(found)) == MAX_NEW_TAGS
    [hit] = [hit for hit in found.hits if hit.key == "water bottles"]
    assert (hit.kind, hit.label, hit.sources) == (Kind.TAG, "water bottles", ())
    assert hit.reasons == ("a new tag, taken from the title",)
    assert not any(hit.reasons for hit in ask(hikes).hits)


def test_a_singular_is_offered_only_where_it_is_a_word(hikes):
    assert set(new_tags(ask(hikes, "Bottles"))) == {"bottles", "bottle"}
    assert new_tags(ask(hikes, "Emacs")) == ["emacs"]


@pytest.mark.parametrize(
    ("title", "spelling"), [("Gears", "gear"), ("Cam ping", "camping"), ("DayPack", "day pack")]
)
def test_another_spelling_of_a_tag_in_use_is_not_offered(hikes, title, spelling):
    put(hikes, "site", [("ann", url("bags"), "day-pack", None, START)])
    found = ask(hikes, title)
    assert found.hits[0].key == spelling
    assert title.lower() not in new_tags(found)


def test_new_tags_obey_the_request(hikes):
    assert "water bottles" not in new_tags(ask(hikes, tags=("Water_Bottles",)))
    assert "water bottles" not in new_tags(ask(hikes, exclude_keys=("Water-Bottles",)))
    assert {hit.key for hit in ask(hikes, key_prefix="Water-").hits} == {"water bottles", "water bottle"}
    held = ask(hikes, result_sources=("site",))
    assert {hit.key for hit in held.hits} == {"hiking", "gear", "camping"}


def test_pages_with_new_tags_join_into_the_whole_ranking(hikes):
    whole = ask(hikes).hits
    pages = [ask(hikes, limit=1, offset=offset) for offset in range(len(whole))]
    assert [page.hits[0] for page in pages] == list(whole)
    assert [page.more for page in pages] == [True] * (len(whole) - 1) + [False]
    assert [hit.score for hit in whole] == sorted((hit.score for hit in whole), reverse=True)


def test_popular_tags_follow_where_nothing_points_to_one_in_use(hikes):
    found = suggest_tags(hikes, title="Kayak")
    assert [hit.key for hit in found.hits] == ["kayak", "gear", "camping", "hiking"]
    assert found.fallback


def test_a_tag_that_only_another_source_holds_is_as_new_as_any(hikes):
    before = ask(hikes).hits
    put(hikes, "other", [("bob", url("flask"), "trail guide water", TITLE, START)])
    assert ask(hikes, scope=Scope(("site",))).hits == before


def named_pages(tags_of):
    return [
        (f"u{user}", url(f"{user}-{page}"), tags_of(user, name), name, START + timedelta(days=page))
        for user in range(100)
        for page in range(4)
        for name in [f"name{user}x{page}"]
    ]


def test_new_tags_lead_for_those_who_take_their_tags_from_titles(call):
    put(call, "site", named_pages(lambda user, name: name if user % 2 else f"shelf{user}"))
    fit(call)
    firsts = [suggest_tags(call, f"u{user}@site", url("new"), "Kayak").hits[0].key for user in (1, 2)]
    assert firsts == ["kayak", "shelf2"]


def test_evaluation_counts_a_new_tag_that_the_hidden_post_has(call):
    put(call, "site", named_pages(lambda user, name: name))
    job = evaluate(call, "suggest", (Candidate("auto"), Candidate("popular")))
    assert [measure.value for measure in job.measures if measure.metric == "Recall@5"] == [1, 0]
