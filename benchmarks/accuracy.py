"""The accuracy table: `auto` beside every single algorithm, on public data sets.

The training posts go through `cct import` and `cct fit`; the held-out posts are never imported.
docs/evaluation.md has the protocols.
"""

import argparse
import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from benchmarks import datasets
from benchmarks.report import print_table
from benchmarks.workload import run
from cct.algorithms.auto.cases import spaced
from cct.algorithms.registry import DEFAULT, registered
from cct.evaluation.metrics import DEPTH, Metric, Outcomes, f1, ndcg, recall
from cct.evaluation.protocols import MAX_CASES, is_in_hashed_fifth, latest
from cct.index.arrays import UNDATED
from cct.operations import search
from cct.operations.access import OPERATOR, Call
from cct.operations.evaluate import evaluate
from cct.operations.messages import Candidate, Options
from cct.operations.service import Service
from cct.settings import Settings
from cct_store.identity import identity_of
from cct_store.records import Kind, from_micros

SOURCE = "data"
SIMULATED_SITES = 5


def split(posts, hidden):
    sides = [], []
    for post, is_hidden in zip(posts, hidden, strict=True):
        sides[bool(is_hidden)].append(post)
    return sides


def hashed(read, folder):
    posts = read(folder)
    return split(posts, [is_in_hashed_fifth(post.user, post.resource) for post in posts])


def by_time(read, count, folder):
    posts = read(folder)
    users = np.unique([post.user for post in posts], return_inverse=True)[1]
    times = np.array([UNDATED if post.time is None else post.time for post in posts])
    return split(posts, latest(users, times, np.arange(len(posts)), count))


def suggestions(training, held_out):
    for post in held_out:
        if post.tags:
            request = {"user": f"{post.user}@{SOURCE}", "resource": post.resource, "title": post.title}
            yield request | {"time": from_micros(post.time)}, post.tags


def searches(training, held_out):
    resources, tags = {post.resource for post in training}, {tag for post in training for tag in post.tags}
    asked = [post for post in held_out if post.resource in resources and tags.intersection(post.tags)]
    for post in spaced(np.arange(len(asked)), MAX_CASES):
        yield {"tags": asked[post].tags}, [asked[post].resource]


def recommendations(training, held_out):
    resources, wanted = {post.resource for post in training}, defaultdict(list)
    for post in held_out:
        if post.resource in resources:
            wanted[post.user].append(post.resource)
    for user, answers in wanted.items():
        yield {"user": f"{user}@{SOURCE}"}, answers


@dataclass(frozen=True)
class Task:
    name: str
    cases: Callable
    function: Callable
    soap_name: str
    target: Kind
    metric: Metric


SUGGEST = Task("suggest", suggestions, search.suggest_tags, "SuggestTags", Kind.TAG, f1(5))
SEARCH = Task("search", searches, search.search, "Search", Kind.RESOURCE, ndcg(10))
RECOMMEND = Task("recommend", recommendations, search.recommend, "Recommend", Kind.RESOURCE, ndcg(20))
RECALL = Task("recommend", recommendations, search.recommend, "Recommend", Kind.RESOURCE, recall(50))

SPLITS = (
    ("lastfm", partial(by_time, datasets.lastfm, 1), [SUGGEST]),
    ("bookmarks", partial(by_time, datasets.bookmarks, 500), [SUGGEST]),
    ("movielens", partial(by_time, datasets.movielens, 1), [SUGGEST]),
    ("quantum", partial(by_time, datasets.quantum, 1), [SUGGEST]),
    ("lastfm", partial(hashed, datasets.lastfm), [SEARCH, RECOMMEND]),
    ("delicious", partial(hashed, datasets.delicious), [SEARCH, RECOMMEND]),
    ("citeulike-a", datasets.citeulike, [RECALL]),
)


@contextmanager
def repository(sites):
    """The settings of a disposable repository, with each site's posts imported."""
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        for site, posts in sites.items():
            path = Path(scratch, f"{site}.jsonl")
            path.write_text("".join(json.dumps(as_record(post)) + "\n" for post in posts))
            run(home, "import", path, "--source", site)
        yield Settings(home=home, database_url=None)


def as_record(post):
    time = None if post.time is None else from_micros(post.time).isoformat()
    return {
        "user": post.user,
        "resource": post.resource,
        "tags": post.tags,
        "title": post.title,
        "time": time,
    }


@contextmanager
def in_process(settings):
    with closing(Service(settings)) as service:

        def ask(task, request, algorithm, limit):
            return task.function(
                Call(service, OPERATOR), **request, options=Options(algorithm, limit=limit)
            ).hits

        yield ask


@contextmanager
def through_soap(settings):
    from tests.support.server import running_server

    with running_server(settings) as server:
        client = server.client()

        def ask(task, request, algorithm, limit):
            request = {"tag": list(request["tags"])} if "tags" in request else request
            return client[task.soap_name](**request, options={"algorithm": algorithm, "limit": limit}).hit

        yield ask


def measured(task, cases, ask, algorithm):
    def identities(keys):
        return [identity_of(task.target, key) for key in keys]

    limit = min(DEPTH, int(task.metric.name.partition("@")[2]))
    return Outcomes.of(
        (identities(hit.key for hit in ask(task, request, algorithm, limit)), set(identities(answers)))
        for request, answers in cases
    )


def written(estimate, sign=""):
    return "{:{sign}.3f} [{:{sign}.3f}, {:{sign}.3f}]".format(*estimate, sign=sign)


def accuracy_rows(given):
    for name, divide, tasks in SPLITS:
        tasks = [task for task in tasks if task.name in given.tasks]
        if name not in given.on or not tasks:
            continue
        print(f"Measuring on {name}...", file=sys.stderr)
        training, held_out = divide(given.data)
        with repository({SOURCE: training}) as settings:
            run(settings.home, "fit")
            with (through_soap if given.soap else in_process)(settings) as ask:
                for task in tasks:
                    cases = list(task.cases(training, held_out))
                    cases = [cases[at] for at in spaced(np.arange(len(cases)), given.cases or len(cases))]
                    yield (
                        f"{task.name}, {task.metric.name}",
                        name,
                        len(cases),
                        *compared(task, cases, ask, given),
                    )


def compared(task, cases, ask, given):
    """The default's figure, its lead over the best single algorithm, and each of those."""
    singles = [name for name, each in registered() if task.name in each.operations and name != DEFAULT]
    outcomes = {
        name: measured(task, cases, ask, name) for name in singles if name in (given.algorithms or singles)
    }
    figures = {name: task.metric.estimate(each).value for name, each in outcomes.items()}
    order = sorted(figures, key=figures.get, reverse=True)
    default = measured(task, cases, ask, None)
    return (
        written(task.metric.estimate(default)),
        written(task.metric.gain(outcomes[order[0]], default), "+") if order else "",
        ", ".join(f"`{name}` {figures[name]:.3f}" for name in order),
    )


def merging_rows(given):
    sites, dealt = defaultdict(list), {}
    for post in datasets.lastfm(given.data):
        sites[f"site-{dealt.setdefault(post.user, len(dealt)) % SIMULATED_SITES + 1}"].append(post)
    with repository(sites) as settings, closing(Service(settings)) as service:
        for task in given.tasks:
            job = evaluate(Call(service, OPERATOR), task, (Candidate(DEFAULT),), by_source=True)
            assert job.state == "done", job.error
            for site, measures in groupby(job.measures, lambda measure: measure.source):
                if site:
                    alone, merged, gain = measures
                    yield (
                        f"{task}, {alone.metric}",
                        site,
                        f"{alone.value:.3f}",
                        f"{merged.value:.3f}",
                        written((gain.value, gain.low, gain.high), "+"),
                    )


def main():
    parts = [*dict.fromkeys(name for name, _, _ in SPLITS), "merging"]
    tasks = [task.name for task in (SUGGEST, SEARCH, RECOMMEND)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    parser.add_argument("--on", nargs="+", choices=parts, default=parts, help="default: all")
    parser.add_argument("--tasks", nargs="+", choices=tasks, default=tasks, help="default: all")
    parser.add_argument("--algorithms", nargs="+", help="the single algorithms to compare with; default: all")
    parser.add_argument(
        "--cases", type=int, help="at most this many requests for each figure of the first table"
    )
    parser.add_argument("--soap", action="store_true", help="ask a real server, through a generated client")
    given = parser.parse_args()
    if given.on != ["merging"]:
        print_table(
            f"Accuracy{' through SOAP' if given.soap else ''}, with 95% intervals",
            (
                "Task",
                "Data",
                "Requests",
                "`auto`",
                "Lead over the best single algorithm",
                "Single algorithms",
            ),
            accuracy_rows(given),
        )
        if "citeulike-a" in given.on:
            print("\nciteulike-a's tags come from all its users; published figures use the papers' text.")
    if "merging" in given.on:
        print_table(
            f"What merging gains `auto`: Last.fm's users dealt into {SIMULATED_SITES} simulated sites",
            ("Task", "Site", "Alone", "Merged", "Gain"),
            merging_rows(given),
        )


if __name__ == "__main__":
    main()
