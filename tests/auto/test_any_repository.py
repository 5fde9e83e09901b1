"""Seeded jumbles of posts, with and without tags, titles and dates, and with writes since the last fit."""

import math
import random
from itertools import product

import pytest

from cct.operations.fitting import fit
from cct.operations.imports import import_data
from cct.operations.messages import Options, Post
from cct.operations.posts import delete_posts
from cct.operations.search import find_similar, recommend, search, suggest_tags
from cct_store.records import Kind
from tests.support.ranking import treat_as_large

WORDS = ("tea", "teas", "green tea", "c++", "++", "чай", "緑茶", "brewing", "brewed")
OPTIONS = Options(explain=True, limit=1000)


def url(chance):
    return f"https://example.org/{chance.choice(('tea', 'brewing'))}/{chance.randrange(4)}"


def some_words(chance):
    return tuple(chance.sample(WORDS, chance.randrange(3)))


def jumble(chance):
    dates = ("", "1956-01-01", "2024-01-01", "2999-01-01")
    rows = [
        f'u{chance.randrange(4)},{url(chance)},"{",".join(some_words(chance))}",{chance.choice(dates)},'
        + " ".join(some_words(chance))
        for _ in range(chance.randrange(1, 12))
    ]
    return "\n".join(["user,resource,tags,time,title", *rows]).encode()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(6))
def test_every_hit_has_posts_or_is_in_the_title_and_has_a_score_and_a_reason(call, monkeypatch, seed):
    treat_as_large(monkeypatch)
    chance = random.Random(seed)
    import_data(call, "site", jumble(chance))
    fit(call)
    import_data(call, "site", jumble(chance))
    delete_posts(call, "site", tuple(Post(f"u{chance.randrange(4)}", url(chance)) for _ in range(5)))
    for target, number in product(Kind, range(4)):
        user, tags, text = f"u{number}@site", some_words(chance), " ".join(some_words(chance))
        subjects = {Kind.USER: user, Kind.RESOURCE: url(chance), Kind.TAG: chance.choice(WORDS)}
        rankings = [
            search(call, tags, text or (None if tags else "tea"), target=target, user=user, options=OPTIONS),
            recommend(call, user, tags, target, OPTIONS),
            suggest_tags(call, user, url(chance), text, tags, options=OPTIONS),
            *(find_similar(call, kind, key, target, OPTIONS) for kind, key in subjects.items()),
        ]
        for hit in (hit for ranking in rankings for hit in ranking.hits):
            assert hit.post_count or (hit.kind is Kind.TAG and hit.key in text), hit
            assert hit.reasons and 0 < hit.score < math.inf, hit
