"""Where a formula is undefined, an approximation stands in for it, or a model is older than the posts."""

from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import cycle

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array
from scipy.sparse.csgraph import dijkstra

from benchmarks.folksonomy import generate
from cct.algorithms.ranking import svd
from cct.algorithms.ranking.factors import AlsRecipe
from cct.algorithms.ranking.graph import graph_of
from cct.algorithms.ranking.latent import LsiRecipe
from cct.algorithms.ranking.vectors import Vector, total
from cct.operations.fitting import fit
from cct.operations.imports import import_data
from cct.operations.messages import Options, Scope
from cct.operations.posts import delete_posts
from cct.operations.search import find_similar, recommend, search, suggest_tags
from cct.operations.views import open_view
from cct_store.records import Kind
from tests.support.ranking import NOW, address, made_up_posts, options, scores, treat_as_large
from tests.support.repositories import post, put

POSTS = made_up_posts()
A, B, C = map(address, "abc")


def generated(assignments):
    return [(user, url, tags.split(",")) for user, url, tags, *_ in generate(assignments).rows()]


@pytest.mark.parametrize("name", ["vsm", "lsi"])
def test_a_tag_that_every_resource_has_still_finds_them(call, name):
    put(call, "site", [("u", A, "python"), ("u", B, "python web"), ("u", C, "python web grid")])
    assert list(scores(search(call, ("python",), options=options(name)))) == [A, B, C]


def test_lsi_finds_a_resource_under_a_tag_that_only_its_neighbours_have(call):
    put(call, "site", [*POSTS, ("u", A, "sencha")])
    [hit] = [
        hit
        for hit in search(call, ("oolong",), options=options("lsi", explain=True, dimensions=3)).hits
        if hit.key == A
    ]
    assert hit.score > 0.9
    assert hit.reasons == ('tagged "sencha" by 1 person',)


def test_lsi_matches_a_tag_outside_its_dimensions_as_it_is(call):
    put(call, "site", [*POSTS, ("u", A, "moss")])
    assert scores(search(call, ("moss",), options=options("lsi", dimensions=2))) == {A: pytest.approx(1)}


@pytest.mark.parametrize("rebuild", [False, True])
def test_lsi_does_not_match_on_a_deleted_posts_tags_while_its_model_lags(call, monkeypatch, rebuild):
    treat_as_large(monkeypatch)
    doomed = ("u", A, "comet nebula orbit")
    put(call, "site", [*POSTS, doomed, ("v", A, "sencha")])
    fit(call)
    before = scores(search(call, ("comet",), options=options("lsi")))
    delete_posts(call, "site", (post(*doomed),))
    if rebuild:
        call.service.index.follower.rebuild()
    after = search(call, ("comet",), options=options("lsi"))
    assert after.model_revision < after.revision
    assert scores(after).keys() == before.keys() - {A} != before.keys()


@pytest.mark.parametrize("dimensions", [5, 60])
def test_lsis_shortlist_is_the_head_of_its_whole_ranking(call, monkeypatch, dimensions):
    treat_as_large(monkeypatch)
    rows = generated(12_000)
    put(call, "site", rows[50:])
    search(call, tuple(rows[0][2]), options=options("lsi", dimensions=dimensions))
    put(call, "site", rows[:50])
    delete_posts(call, "site", tuple(post(*row) for row in rows[-50:]))
    for (_, _, tags), prefix in zip(rows[:30], cycle([None, address("r/1"), address("r/22")]), strict=False):
        chosen = replace(options("lsi", dimensions=dimensions), key_prefix=prefix)
        whole, head = (
            search(call, tuple(tags), options=replace(chosen, limit=limit)) for limit in (10_000, 5)
        )
        assert (head.hits, head.more) == (whole.hits[:5], len(whole.hits) > 5)


def test_lsi_counts_only_the_posts_within_a_time_bound(call):
    put(
        call,
        "site",
        [*POSTS, ("u", A, "comet", None, NOW - timedelta(days=900)), ("v", A, "sencha", None, NOW)],
    )
    lately = Options("lsi", scope=Scope(since=NOW - timedelta(days=400)), limit=100)
    assert A in scores(search(call, ("comet",), options=options("lsi")))
    assert A not in scores(search(call, ("comet",), options=lately))


@pytest.mark.parametrize("kind", Kind)
def test_a_copy_of_an_object_is_folded_in_where_the_original_lies(call, monkeypatch, kind):
    treat_as_large(monkeypatch)
    put(call, "site", [*POSTS, ("u", A, "moss oolong comet")])
    space = open_view(call).context.model(LsiRecipe(kind, dimensions=4, normalize=False))
    put(call, "site", [("v", B, "lichen oolong comet" if kind is Kind.TAG else "moss oolong comet")])
    view = open_view(call)
    keys = {Kind.RESOURCE: (A, B), Kind.USER: ("u@site", "v@site"), Kind.TAG: ("moss", "lichen")}[kind]
    original, copy = space.unit_vectors(view.snapshot, np.array([view.find(kind, key) for key in keys]))
    assert original @ copy == pytest.approx(1, abs=0.02)


def test_als_folds_in_a_new_resource_by_least_squares(call, monkeypatch):
    treat_as_large(monkeypatch)
    put(call, "site", POSTS)
    model = open_view(call).context.model(AlsRecipe())
    put(call, "site", [("tea0", A, "")])
    view = open_view(call)
    [folded] = model.factors_of(view.snapshot, Kind.RESOURCE, np.array([view.find(Kind.RESOURCE, A)]))
    solved = model.users.fold_in(view.snapshot, Vector.one(view.find(Kind.USER, "tea0@site")))
    assert folded.any()
    assert folded == pytest.approx(solved, abs=1e-5)


def test_als_recommends_nothing_across_circles_that_share_no_resource(call):
    circles = [
        (f"u{circle}-{n % 2}", address(f"{circle}-{n // 2}")) for circle in range(30) for n in range(7)
    ]
    put(call, "site", circles)
    for circle in range(30):
        ranking = recommend(call, f"u{circle}-1@site", options=options("als", factors=4))
        assert ranking.fallback or list(scores(ranking)) == [address(f"{circle}-3")]


def test_vsm_recommends_tags_that_go_with_the_users_on_other_resources(call):
    put(call, "site", [("u", A, "tea"), ("v", B, "tea pot"), ("w", C, "sky")])
    ranking = recommend(call, "u@site", target=Kind.TAG, options=options("vsm"))
    assert (list(scores(ranking)), ranking.fallback) == (["pot"], None)


@pytest.mark.parametrize("shape", [(400, 150), (150, 400)])
@pytest.mark.parametrize("rank", [150, 6])
def test_the_iterative_svd_captures_what_the_exact_one_does(monkeypatch, shape, rank):
    monkeypatch.setattr(svd, "EXACT_UP_TO", 0)
    random = np.random.default_rng(0)
    left, right = (
        random_array(size, density=0.1, rng=random) for size in ((shape[0], rank), (rank, shape[1]))
    )
    matrix = csr_array(left @ right)
    values, vectors = svd.truncated_svd(matrix, 20)
    exact = np.linalg.svd(matrix.toarray(), compute_uv=False)[: min(20, rank)]
    assert values == pytest.approx(exact, rel=0.01)
    assert vectors.T @ vectors == pytest.approx(np.eye(len(exact)), abs=1e-3)
    assert np.square(matrix @ vectors).sum() > 0.999 * np.square(exact).sum()


def test_push_holds_the_exact_top_tens_score_on_every_page_size(call):
    rows = generated(12_000)
    put(call, "site", rows)
    for _, _, tags in rows[:20]:
        exact = scores(search(call, tuple(tags), options=options("folkrank", tolerance=0)))
        pushed = scores(search(call, tuple(tags), options=options("folkrank", limit=10, tolerance=1e-5)))
        assert list(pushed.items()) != list(exact.items())[:10]
        assert sum(exact[key] for key in pushed) >= 0.99 * sum(list(exact.values())[:10])
        longer = scores(search(call, tuple(tags), options=options("folkrank", tolerance=1e-5)))
        assert list(longer)[:10] == list(pushed)


def test_push_gets_past_a_tag_whose_weight_is_spread_too_thin(call):
    put(call, "site", [(f"u{number}", address(number), f"common t{number % 50}") for number in range(300)])
    ranking = search(call, ("common",), options=options("folkrank", tolerance=0.005), target=Kind.TAG)
    assert len(ranking.hits) == 51


def test_folkrank_with_an_overlay_spreads_along_todays_edges(call, monkeypatch):
    treat_as_large(monkeypatch)
    put(call, "site", POSTS[5:])
    fit(call)
    put(call, "site", POSTS[:5])
    delete_posts(call, "site", tuple(post(*row) for row in POSTS[-5:]))

    def lead():
        """The baseline may lag, but is the same for any two tags."""
        first, second = (
            scores(search(call, (tag,), options=options("folkrank"))) for tag in ("oolong", "comet")
        )
        return {key: first[key] - second[key] for key in first}

    overlaid = lead()
    fit(call)
    assert overlaid == pytest.approx(lead(), abs=1e-9)


@pytest.mark.parametrize("measure", ["hops", "shortest"])
def test_a_search_for_paths_that_stops_early_misses_nothing(call, measure):
    rows = generated(3_000)
    put(call, "site", rows)
    graph = graph_of(open_view(call).snapshot)
    lengths = graph.edges.full.astype(float).power(-1)
    for (_, url, _), target in zip(rows[:12], cycle(Kind), strict=False):
        source = graph.nodes[Kind.RESOURCE][open_view(call).find(Kind.RESOURCE, url)]
        whole = np.sort(dijkstra(lengths, indices=source, unweighted=measure == "hops")[graph.nodes[target]])
        ask = partial(find_similar, call, Kind.RESOURCE, url, target)
        every_hit = ask(options("path", measure=measure)).hits
        assert [hit.score for hit in every_hit] == pytest.approx(1 / (1 + whole[whole > 0]))
        assert ask(options("path", limit=5, measure=measure)).hits == every_hit[:5]


def test_a_flow_is_measured_within_its_bounds(call):
    put(call, "site", POSTS)
    whole = scores(
        find_similar(call, Kind.RESOURCE, address("tea1"), options=options("path", measure="flow"))
    )
    narrow = options("path", measure="flow", candidates=4, neighbourhood=6)
    bounded = scores(find_similar(call, Kind.RESOURCE, address("tea1"), options=narrow))
    assert len(bounded) == 4
    assert all(flow <= whole[key] for key, flow in bounded.items())


def test_bll_puts_an_undated_post_with_the_oldest_and_a_far_future_one_last(call):
    import_data(call, "site", f"user,resource,tags,time\nu,{A},undated,\nu,{B},old,2020-01-01\n".encode())
    put(
        call,
        "site",
        [
            ("u", C, "recent", None, NOW - timedelta(days=8)),
            ("u", address("d"), "future", None, NOW.replace(year=2099)),
        ],
    )
    hits = suggest_tags(call, "u@site", time=NOW, options=options("bll", explain=True)).hits
    assert [(hit.key, *hit.reasons) for hit in hits] == [
        ("recent", "you used this tag once, 1 week ago"),
        ("old", "you used this tag once, 4 years ago"),
        ("undated", "you used this tag once"),
        ("future", "you used this tag once"),
    ]
    assert hits[1].score == hits[2].score


def test_a_stated_profile_is_not_drowned_by_a_long_history(call):
    put(call, "site", [*POSTS, *(("keen", address(f"own{number}"), "oolong") for number in range(50))])
    top = list(scores(recommend(call, "keen@site", ("comet",), options=options("vsm", limit=5))))
    assert any("sky" in key for key in top)


def test_reasons_name_what_ranked_the_hit(call):
    put(
        call,
        "site",
        [
            ("u", A, "tea", "Brewing"),
            ("v", A, "tea pot", "Brewing"),
            ("v", B, "pot", "Teapots"),
            ("w", C, "sky"),
        ],
    )

    def reasons(operation, *arguments, name):
        return {
            hit.key: hit.reasons
            for hit in operation(call, *arguments, options=options(name, explain=True)).hits
        }

    assert reasons(search, ("pot", "tea"), name="bm25")[A] == (
        'tagged "tea" by 2 people',
        'tagged "pot" by 1 person',
    )
    assert reasons(search, ("tea",), name="lm") == {A: ('tagged "tea" by 2 people', "posted by 2 people")}
    assert reasons(recommend, "new@site", ("sky",), name="rp3") == {
        C: ("among the resources most often given the stated tags",)
    }
    assert reasons(search, (), "teapots", name="lm") == {B: ('the title has "teapots"',)}
    assert reasons(recommend, "u@site", name="rp3") == {B: ('posted by people who also posted "Brewing"',)}
    assert reasons(find_similar, Kind.USER, "u@site", Kind.RESOURCE, name="path")[A] == ('posted by "u"',)
    assert reasons(suggest_tags, "u@site", B, name="popular") == {
        "pot": ("1 person gave this resource this tag",),
        "tea": ("you used this tag once",),
    }


@pytest.mark.parametrize("seed", range(20))
def test_sparse_vectors_behave_as_dense_ones(seed):
    random = np.random.default_rng(seed)
    dense = random.integers(4, size=(random.integers(5), 30)) * (random.random(30) < random.random()) * 1.0
    summed, expected = total([Vector.of_dense(row) for row in dense]), dense.sum(axis=0)
    assert summed.dense(30).tolist() == summed.at(np.arange(30)).tolist() == expected.tolist()
    admitted = random.random(30) < random.random()
    ranked = [row for row in np.argsort(-expected, kind="stable") if expected[row] and admitted[row]]
    assert summed.largest(3, lambda rows: admitted[rows]).rows.tolist() == sorted(ranked[:3])


@pytest.mark.parametrize("name", ["vsm", "lsi", "folkrank"])
def test_a_user_who_never_tags_is_known_by_their_resources(call, name):
    crowd = [(f"fan{number}", C, "football") for number in range(5)]
    put(call, "site", [("ann", A, "tea"), ("ann", B, "tea green"), *crowd, ("reader", A)])
    found = recommend(call, "reader@site", options=options(name))
    assert (found.hits[0].key, found.fallback) == (B, None)
    assert recommend(call, "reader@site", target=Kind.USER, options=options(name)).hits[0].key == "ann@site"
    stated = recommend(call, "reader@site", ("football",), options=options(name))
    assert set(scores(stated)) == {B, C}
