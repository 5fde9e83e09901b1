import gzip
import inspect
import io
import json
import re
from pathlib import Path

import pytest

from cct.cli.app import COMMANDS, Family
from cct.soap.application import OPERATIONS
from tests.support import sites
from tests.support.loopback import Answer, serving

FUNCTIONS = {
    f"{name} {member}".strip(): function
    for name, command in COMMANDS.items()
    for member, function in (command.commands if isinstance(command, Family) else {"": command}).items()
}
QUERIES = [
    *("search tea", "similar tag tea", "recommend ada@portal", "suggest https://example.org/a", "tags"),
    *("posts", "graph tag tea", "cluster", "trends", "timeline tag tea", "anomalies", "stats", "algorithms"),
    *("sources", "jobs", "keys", "merges tag", "suggest-merges tag", "fit", "sources sync", "wsdl"),
]


def resources(cct):
    return sorted(
        {post["resource"].removeprefix("https://example.org/") for post in cct.json("posts")["posts"]}
    )


def test_every_soap_operation_has_a_command():
    source = "".join(map(inspect.getsource, FUNCTIONS.values()))
    imported = set(
        re.findall(r"\w+", "".join(re.findall(r"from cct\.operations\.\w+ import (.*\n)", source)))
    )
    assert {re.sub(r"\B([A-Z])", r"_\1", name).lower() for name in OPERATIONS} <= imported


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_commands_help_has_examples_that_use_its_own_options(name, cct):
    options, _, examples = cct(f"{name} --help").partition("Examples:")
    assert f"cct {name.removesuffix(' list')}" in examples
    for option in re.findall(r" (--?[a-z][a-z-]*)", examples):
        assert f"{option} " in options or f"{option}," in options
    assert ("--json" in options) == (name != "serve")


@pytest.mark.parametrize("filled", [False, True])
def test_every_query_answers_in_words_and_in_json(filled, cct, request):
    if filled:
        request.getfixturevalue("tea")
    for line in QUERIES:
        assert cct(line).strip(), line
        assert isinstance(cct.json(line), dict), line


def test_json_has_the_contracts_names_and_utc_times(cct, tea):
    assert cct.json("search pots -a vsm")["hits"][0]["postCount"] == 1
    assert cct.json("posts -n 1")["posts"][0]["time"] == "2024-02-02T00:00:00Z"
    assert json.loads(cct("--json stats"))["sharedResources"] == 0


def test_the_shared_options_reach_the_operation(cct, tea):
    ranking = cct.json("search tea -a vsm -p weighting=tf --until 2024-01-05 --explain")
    assert {"name": "weighting", "value": "tf"} in ranking["parameters"]
    assert [(hit["label"], hit["postCount"], bool(hit["reasons"])) for hit in ranking["hits"]] == [
        ("Sencha", 1, True)
    ]
    assert [hit["label"] for hit in cct.json("search tea -a vsm --exclude http://example.org/a")["hits"]] == [
        "Teapots"
    ]
    assert cct.json("stats --since 2024-02-01T01:00+02:00")["posts"] == 2


def test_words_that_are_no_tags_are_searched_as_text(cct, tea):
    assert cct.json("search sencha")["hits"][0]["key"] == "https://example.org/a"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("serach", "Did you mean 'search'"),
        ("search tea --limt 3", "--limit"),
        ("search tea --limit many", "integer"),
        ("search tea --since yesterday", "2024-03-01"),
        ("search tea -p dimensions", "NAME=VALUE"),
        ("search tea -a best", "folkrank"),
        ("search tea --source elsewhere", "portal"),
        ("similar thing tea", "resource, user, tag"),
        ("algorithms best", "folkrank"),
        ("import tea.csv missing.csv --source other", "no file 'missing.csv'"),
        ("import tea.csv", "source"),
        ("import tea.csv --source other --format feed", "tea.csv: "),
        ("export posts.pdf", "turtle"),
        ("export missing/posts.csv", "No such file"),
        ("keys create me", "--role"),
        ("sources add a feed URL --every often", "15m"),
        ("sources sync portal", "no feed"),
        ("evaluate search", "posts"),
    ],
)
def test_a_mistake_gets_one_line_that_names_it_and_changes_nothing(line, cause, cct, tea):
    status, out, err = cct.attempt(line)
    assert status != 0
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
    assert cct.json("stats")["posts"] == 4


def test_a_bad_setting_is_named(cct, monkeypatch):
    monkeypatch.setenv("CCT_JOB_PROCESSES", "0")
    assert cct.attempt("stats").err.startswith("cct: CCT_JOB_PROCESSES: ")


def test_a_new_key_is_alone_on_standard_output(cct, service):
    from cct.operations.keys import authenticate

    (key,) = cct("keys create portal --role writer --source portal --read portal --read other").splitlines()
    caller = authenticate(service, "portal", key)
    assert (caller.role, caller.writable, caller.readable) == ("writer", {"portal"}, {"portal", "other"})
    assert key not in cct("keys") + cct("keys --json")
    cct("keys revoke portal")
    assert cct.json("keys") == {"keys": []}


def test_one_bad_file_fails_the_command_but_not_the_other_files(cct, tea):
    Path("notes.txt").write_text("Buy tea.")
    status, out, err = cct.attempt("import notes.txt tea.csv --source other --json")
    assert status == 1
    assert [job["state"] for job in json.loads(out)["jobs"]] == ["failed", "done"]
    assert err.startswith("cct: notes.txt: ")


def test_a_refused_address_does_not_hide_or_stop_the_other_inputs(cct, tea):
    Path("more.csv").write_text("user,resource,tags\nada,https://example.org/more,tea\n")
    status, out, err = cct.attempt("import tea.csv file:///tea.csv more.csv --source other --json")
    assert status == 1
    assert [job["report"]["added"] for job in json.loads(out)["jobs"]] == [4, 1]
    assert "http" in err


def test_a_mistake_that_refuses_every_input_is_told_once(cct, tea):
    status, out, err = cct.attempt("import tea.csv tea.csv --source other --format papyrus")
    assert (status, out, err.count("papyrus")) == (1, "", 1)


def test_a_rejected_record_is_shown_with_its_place(cct):
    Path("a.csv").write_text("user,resource,tags\nada,https://example.org/a,tea\nada,,tea\n")
    assert re.search(r"1 added, 1 rejected\.\n  line 3: ", cct("import a.csv --source portal"))


def test_a_folder_is_imported_without_its_read_me(cct, tea):
    Path("site").mkdir()
    Path("site/README").write_text("These posts are made up.")
    Path("tea.csv").rename("site/tea.csv")
    status, out, err = cct.attempt("import site --source other")
    assert (status, out) == (0, "site/tea.csv (csv): 4 added.\n")
    assert "README" in err


def test_with_replace_several_files_are_one_truth(cct, tea):
    for name in "ad":
        Path(f"{name}.csv").write_text(f"user,resource,tags\nada,https://example.org/{name},tea\n")
    Path("d.gz").write_bytes(gzip.compress(Path("d.csv").read_bytes()))
    assert "unpacked" in cct.attempt("import a.csv d.gz --source portal --replace").err
    cct("import a.csv d.csv --source portal --replace")
    assert resources(cct) == ["a", "c", "d"]
    assert cct.json("posts --user ada@portal")["total"] == 2


def test_an_address_is_imported_and_its_secrets_are_not_repeated(cct, tea):
    answers = {"/tea": Answer(Path("tea.csv").read_bytes())}
    with serving(lambda request: answers.get(request.path, Answer(status=404))) as server:
        url = server.url.replace("//", "//ada:s3cret@")
        status, out, err = cct.attempt(f"import {url}/tea?key=s3cret {url}/s3cret --source other")
    assert (status, "4 added" in out, "404" in err) == (1, True, True)
    assert "s3cret" not in out + err


def test_an_export_restores_its_sources_and_leaves_no_copy_behind(cct, tea, settings):
    assert cct("export") == cct.json("export")["content"]
    assert cct.json("export all.jsonl")["totalBytes"] == Path("all.jsonl").stat().st_size
    before = cct.json("posts")
    cct("sources delete portal")
    assert cct.json("stats")["posts"] == 0
    assert not [path for path in (settings.home / "jobs").rglob("*") if path.is_file()]
    cct("import all.jsonl")
    assert cct.json("posts") == before


def test_a_source_is_synced_with_a_credential_from_standard_input(cct, monkeypatch):
    api = sites.Linkding()
    api.add(3)
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{api.credential}\n"))
    with serving(api) as server:
        added = cct.json(f"sources add links linkding {server.url} --credential - --every 15m -p retries=0")
        assert added["intervalSeconds"] == 900
        assert cct("sources sync") == "links (linkding): 3 added.\n"
        api.faults = [Answer(status=500)]
        assert cct.attempt("sources sync links").status == 1
    assert "Last error: 127.0.0.1 answered 500" in cct("sources")


def test_posts_users_and_resources_are_curated(cct, tea):
    assert cct("posts add https://example.org/d tea --source portal --user eve") == "1 added.\n"
    assert cct("posts delete https://example.org/b --source portal --user ada") == "1 removed.\n"
    assert cct("delete-resource https://example.org/a --source portal") == "2 removed.\n"
    cct("delete-user bob@portal --block")
    assert resources(cct) == ["d"]
    assert "blocked" in cct("import tea.csv --source portal")
    cct("unblock-user bob@portal")
    cct("import tea.csv --source portal")
    assert resources(cct) == ["a", "b", "c", "d"]


def test_a_trend_has_a_sparkline(cct):
    rows = [f"u{n},https://example.org/{n},tea,{1_700_000_000 + n * 40_000}" for n in range(200)]
    rows += [f"v{n},https://example.org/comet,comet,{1_700_000_000 + 199 * 40_000}" for n in range(30)]
    Path("a.csv").write_text("\n".join(["user,resource,tags,time", *rows]))
    cct("import a.csv --source portal")
    assert re.search(r"↑ +comet +▁+█ ", cct("trends"))
