"""A server with its defaults, through SOAP: latency, throughput, freshness, restart and memory."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from statistics import median
from time import perf_counter, sleep

import numpy as np

from benchmarks import folksonomy
from benchmarks.report import duration, hardware, megabytes, print_table
from benchmarks.workload import (
    SCOPED_SOURCE,
    Connection,
    Workload,
    arguments,
    command,
    repository,
    run,
    take_peak,
)
from cct.operations.messages import Options, Scope
from cct.soap.examples import request_xml
from cct_store.records import Kind, from_micros
from tests.support.server import running_server

CONNECTIONS = 16
LOAD_SECONDS = 15
WRITES_A_SECOND = 10
IMPORTED_ASSIGNMENTS = 1_000_000
DAY = 86_400 * 10**6


def latencies(connection, workload):
    scopes = Scope(), Scope((SCOPED_SOURCE,)), Scope(since=from_micros(workload.latest - 365 * DAY))
    for operation in ("Search", "FindSimilar", "SuggestTags", "Recommend"):
        medians = []
        for scope in scopes:
            requests = [workload.request(operation, turn, Options(scope=scope)) for turn in range(301)]
            wait_for_fits(connection, requests[0])
            medians.append(duration(median(connection.times(requests[1:]))))
        yield f"{operation}, median: whole / one source / last year", " / ".join(medians)


def wait_for_fits(connection, request):
    while b"modelRevision>0<" in connection.call(request)[1]:
        sleep(0.5)


def throughput(server, workload, writes=()):
    """Searches a second. The connections share one list of requests, so that no two send the same."""
    requests = [workload.request("Search", turn) for turn in range(len(workload.searches))]
    turns, start = count(), perf_counter()

    def keep_searching():
        connection, done = Connection(server.port, server.admin), 0
        while perf_counter() < start + LOAD_SECONDS:
            connection.call(requests[next(turns) % len(requests)])
            done += 1
        return done

    with ThreadPoolExecutor(CONNECTIONS) as threads:
        searching = [threads.submit(keep_searching) for _ in range(CONNECTIONS)]
        writer = Connection(server.port, server.admin)
        for turn, (put, _, _) in enumerate(islice(writes, WRITES_A_SECOND * LOAD_SECONDS)):
            sleep(max(0, start + turn / WRITES_A_SECOND - perf_counter()))
            writer.call(put)
        return sum(future.result() for future in searching) / (perf_counter() - start)


def write_then_find(connection, workload):
    seconds = []
    for put, search, address in islice(workload.writes("found"), 50):
        writing, (searching, reply) = connection.call(put)[0], connection.call(search)
        assert address in reply
        seconds.append(writing + searching)
    return median(seconds)


def slowest_percent_beside(process, connection, workload, after=5.0):
    """Search's 99th percentile and slowest call, while a command runs and the server takes in its result."""
    seconds, turns, end = [], count(), None
    while end is None or perf_counter() < end:
        seconds.append(connection.call(workload.request("Search", next(turns)))[0])
        sleep(0.01)
        if end is None and process.poll() is not None:
            assert process.returncode == 0
            end = perf_counter() + after
    return f"{duration(np.percentile(seconds, 99))} ({duration(max(seconds))})"


def figures(settings):
    home = settings.home
    shutil.rmtree(next(home.glob("cache-*"), home / "none"), ignore_errors=True)
    for title, words in (("First index from the store", "stats"), ("`cct fit`", "fit")):
        seconds, memory = run(home, words)
        yield f"{title} (peak memory)", f"{duration(seconds)} ({megabytes(memory)})"
    workload = Workload.of(settings)
    with running_server(settings) as server:
        key, request = server.admin, workload.request("Search", 0)
        server.stop()
        start = perf_counter()
        server.start()
        connection = Connection(server.port, key)
        connection.call(request)
        yield "Restart to first answer", duration(perf_counter() - start)
        yield from latencies(connection, workload)
        yield f"Searches a second, {CONNECTIONS} connections", f"{throughput(server, workload):,.0f}"
        connection = Connection(server.port, key)
        yield "Weekly trends over all tags", duration(connection.call(request_xml("DetectTrends"))[0])
        clustering = request_xml("Cluster", kind=Kind.RESOURCE)
        yield "Clustering the resources, first call", duration(connection.call(clustering)[0])
        yield "One post written and found, median", duration(write_then_find(connection, workload))
        busy = throughput(server, workload, workload.writes("busy"))
        yield f"Searches a second, with {WRITES_A_SECOND} writes a second", f"{busy:,.0f}"
        connection = Connection(server.port, key)
        refit = command(home, "fit")
        yield "Search during a refit: 99% (slowest)", slowest_percent_beside(refit, connection, workload)
        yield "Peak memory of the serving process so far", megabytes(take_peak(server.workers()[0]))
        path = folksonomy.write_csv(
            home / "more.csv", folksonomy.generate(IMPORTED_ASSIGNMENTS, seed=1).rows()
        )
        connection = Connection(server.port, key)
        importing = command(home, "import", path, "--source", "more")
        yield (
            "Search during an import of 1M: 99% (slowest)",
            slowest_percent_beside(importing, connection, workload),
        )


def main():
    given, columns = arguments(__doc__), {}
    for name in given.on:
        with repository(name, given) as settings:
            columns[name] = dict(figures(settings))
    rows = [(title, *(column[title] for column in columns.values())) for title in columns[given.on[0]]]
    print_table(f"Serving ({hardware()})", ("", *columns), rows)


if __name__ == "__main__":
    main()
