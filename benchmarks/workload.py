"""Repositories to time, requests drawn from their contents, and a client that adds little to a call."""

import argparse
import http.client
import os
import shutil
import subprocess
import sys
import tempfile
from base64 import b64encode
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from time import perf_counter, sleep

import numpy as np

from benchmarks import datasets, folksonomy
from cct.index.naming import keys, label
from cct.operations.access import OPERATOR, Call
from cct.operations.messages import Options, Post
from cct.operations.service import Service
from cct.operations.views import open_view
from cct.settings import Settings
from cct.soap.examples import request_xml
from cct_store.records import Kind

GENERATED = {"100k": 100_000, "1M": 1_000_000, "10M": 10_000_000}
SCOPED_SOURCE = folksonomy.SITES[0]


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "--on", nargs="+", choices=[*GENERATED, "lastfm"], help="default: 1M, 10M and Last.fm"
    )
    parser.add_argument("--data", type=Path, help="the folder of public data sets, which Last.fm needs")
    parser.add_argument("--keep", type=Path, help="a folder in which repositories are kept between runs")
    given = parser.parse_args()
    given.on = given.on or ["1M", "10M", *(["lastfm"] if given.data else [])]
    if "lastfm" in given.on and not given.data:
        parser.error("Last.fm needs --data")
    return given


def command(home, *words):
    """Starts the `cct` command on a data folder."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("CCT_")}
    return subprocess.Popen(
        [Path(sys.executable).with_name("cct"), *map(str, words)],
        env=environment | {"CCT_HOME": str(home)},
        stdout=subprocess.DEVNULL,
    )


def run(home, *words):
    """Gives the command's seconds and its peak memory in bytes."""
    start = perf_counter()
    _, status, usage = os.wait4(command(home, *words).pid, 0)
    assert status == 0, f"cct {words[0]} failed"
    return perf_counter() - start, usage.ru_maxrss * 1024


def take_peak(process):
    """The most memory that a process has held since the last call. Linux alone keeps that figure."""
    with suppress(OSError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        Path(f"/proc/{process.pid}/clear_refs").write_text("5")
        return int(status.partition("VmHWM:")[2].split()[0]) * 1024
    return process.memory_info().rss


def write_sites(name, data, folder):
    if name in GENERATED:
        return folksonomy.write_sites(folksonomy.generate(GENERATED[name]).rows(), folder)
    rows = (
        (f"u{post.user}", post.resource, ",".join(post.tags), max(0, post.time) // 10**6, post.title)
        for post in datasets.lastfm(data)
    )
    return folksonomy.write_sites(rows, folder)


@contextmanager
def repository(name, given):
    """The settings of a disposable repository of three sites, imported and fitted."""
    with tempfile.TemporaryDirectory() as scratch:
        home, kept = Path(scratch, "home"), given.keep and given.keep / name
        if kept and kept.exists():
            shutil.copytree(kept, home)
        else:
            for site, path in write_sites(name, given.data, Path(scratch, "sites")).items():
                run(home, "import", path, "--source", site)
            if kept:
                shutil.copytree(home, kept)
        yield Settings(home=home, database_url=None)


@dataclass(frozen=True)
class Workload:
    """Distinct requests. Tags, users and resources are drawn as often as they are posted, from one source, so
    that the same requests have answers with and without a scope."""

    searches: list
    users: list
    resources: list
    titles: list
    latest: int

    @classmethod
    def of(cls, settings, size=4_000):
        random = np.random.default_rng(1)
        with closing(Service(settings)) as service:
            snapshot = open_view(Call(service, OPERATOR)).snapshot
            posts, names = snapshot.posts, snapshot.names(Kind.TAG)
            own = np.flatnonzero(posts.source == snapshot.find("source", SCOPED_SOURCE))
            mentions = posts.tags.take(own).values
            searches = {}
            while len(searches) < size:
                searches[
                    tuple(sorted({names[tag] for tag in random.choice(mentions, random.integers(1, 4))}))
                ] = 1
            users, resources = (
                random.permutation(list(dict.fromkeys(column[random.choice(own, size)].tolist())))
                for column in (posts.user, posts.resource)
            )
            return cls(
                [list(searches)[at] for at in random.permutation(size)],
                keys(snapshot, Kind.USER, users),
                keys(snapshot, Kind.RESOURCE, resources),
                [label(snapshot, Kind.RESOURCE, row) for row in resources.tolist()],
                int(posts.time.max()),
            )

    def request(self, operation, turn, options=None):
        tags, user = self.searches[turn % len(self.searches)], self.users[turn % len(self.users)]
        resource, title = self.resources[turn % len(self.resources)], self.titles[turn % len(self.titles)]
        options = options or Options()
        named = {
            "Search": {"tags": tags},
            "FindSimilar": {"kind": Kind.RESOURCE, "key": resource},
            "Recommend": {"user": user},
            "SuggestTags": {"user": user, "resource": resource, "title": title},
            "Cluster": {"kind": Kind.RESOURCE},
            "GetTagGraph": {"kind": Kind.RESOURCE, "key": resource},
            "ListTags": {"prefix": tags[0][:2]},
            "ListPosts": {"tags": tags[:1]},
            "GetTimeline": {"kind": Kind.TAG, "keys": tags},
            "SuggestMerges": {"kind": Kind.TAG},
        }.get(operation, {})
        scoping = (
            {"scope": options.scope}
            if operation in ("GetTimeline", "GetStatistics")
            else {"options": options}
        )
        return request_xml(operation, **named, **scoping).encode()

    def writes(self, mark):
        """Each gives a PutPosts of a new resource, a search that must find it, and its address."""
        for turn in count():
            address, novel = f"https://example.org/{mark}/{turn}", f"{mark}{turn}"
            user = self.users[turn % len(self.users)].rpartition("@")[0]
            post = Post(user, address, (*self.searches[turn % len(self.searches)], novel))
            put = request_xml("PutPosts", source=SCOPED_SOURCE, posts=(post,)).encode()
            yield put, request_xml("Search", tags=(novel,)).encode(), address.encode()


class Connection:
    def __init__(self, port, key):
        self._http = http.client.HTTPConnection("127.0.0.1", port)
        credentials = b64encode(":".join(key).encode()).decode()
        self._headers = {"Content-Type": "text/xml; charset=utf-8", "Authorization": f"Basic {credentials}"}

    def call(self, request):
        """Gives the seconds until the answer was read, and the answer. It asks again while told Busy."""
        start = perf_counter()
        while True:
            self._http.request("POST", "/soap", request, self._headers)
            response = self._http.getresponse()
            reply = response.read()
            if b">Busy<" not in reply:
                assert response.status == 200, reply
                return perf_counter() - start, reply
            sleep(0.1)

    def times(self, requests, budget=3.0):
        """Each call's seconds, for as many as fit in the budget."""
        seconds = []
        for request in requests:
            seconds.append(self.call(request)[0])
            if sum(seconds) > budget and len(seconds) >= 3:
                break
        return seconds
