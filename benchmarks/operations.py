"""Every query with every algorithm, through SOAP: on all sources and on one, first call and warm."""

from statistics import median

from benchmarks.report import duration, megabytes, print_table
from benchmarks.serving import wait_for_fits
from benchmarks.workload import SCOPED_SOURCE, Connection, Workload, arguments, repository, run, take_peak
from cct.operations.catalogue import catalogue
from cct.operations.messages import Options, Scope
from tests.support.server import running_server

WITH_ALGORITHMS = {
    "search": "Search",
    "similar": "FindSimilar",
    "recommend": "Recommend",
    "suggest": "SuggestTags",
    "cluster": "Cluster",
    "trend": "DetectTrends",
    "anomaly": "DetectAnomalies",
}
WITHOUT = ("GetTimeline", "GetTagGraph", "ListTags", "ListPosts", "GetStatistics", "SuggestMerges")


def choices():
    for served, operation in WITH_ALGORITHMS.items():
        yield from ((operation, each.name) for each in catalogue().algorithms if served in each.operations)
    yield from ((operation, None) for operation in WITHOUT)


def rows(server, workload):
    [worker] = server.workers()
    for operation, algorithm in choices():
        cells = []
        for scope in (Scope(), Scope((SCOPED_SOURCE,))):
            first, *later = (
                workload.request(operation, turn, Options(algorithm, scope=scope)) for turn in range(101)
            )
            connection = Connection(server.port, server.admin)
            cells.append(duration(connection.call(first)[0]))
            wait_for_fits(connection, first)
            cells.append(duration(median(connection.times(later, budget=1.0))))
        yield operation, f"`{algorithm}`" if algorithm else "", *cells, megabytes(take_peak(worker))


def main():
    given = arguments(__doc__)
    headings = ("Operation", "Algorithm", "First", "Warm", "One source: first", "Warm", "Peak memory")
    for name in given.on:
        with repository(name, given) as settings:
            run(settings.home, "fit")
            workload = Workload.of(settings)
            with running_server(settings) as server:
                Connection(server.port, server.admin).call(workload.request("GetStatistics", 0))
                print_table(f"Every operation, {name}", headings, list(rows(server, workload)))


if __name__ == "__main__":
    main()
