"""The SOAP request beside each result gives that result, on the demo."""

import shutil
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import pytest
from lxml import etree

from cct.console.rendering import figure
from cct.soap.application import OPERATIONS
from tests.support.console import console_server, import_demo, main_of, visitor, words

USER = "ochre-quail@linkshelf"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with console_server(tmp_path_factory.mktemp("requests"), import_demo, anonymous_read=True) as server:
        server.client().Merge("tag", "fonts", "font")
        yield server


@pytest.fixture(scope="module")
def admin(server):
    with visitor(server, server.admin) as client:
        yield client


def texts(reply, path):
    return [
        node.text for node in reply.iterfind(".//" + "/".join(f"{{*}}{step}" for step in path.split("/")))
    ]


def linked(part, path, field="key"):
    return [parse_qs(urlsplit(link.get("href")).query)[field][0] for link in part.xpath(path)]


def ranking(part, reply):
    scores = [figure(float(score)) for score in texts(reply, "hit/score")]
    shown = part.xpath(".//li/@data-key"), [words(score) for score in part.find_class("score")]
    reasons = [words(reason) for reason in part.xpath(".//ul[@class='reasons']/li")]
    assert reasons == texts(reply, "hit/reason") != []
    return list(zip(*shown, strict=True)), list(zip(texts(reply, "hit/key"), scores, strict=True))


def timeline(part, reply):
    bars = [int(words(title).rpartition(": ")[2].split()[0]) for title in part.xpath(".//rect/title")]
    return bars, [int(posts) for posts in texts(reply, "point/posts") if posts != "0"]


def statistics(part, reply):
    return sorted(linked(part, ".//a[starts-with(@href, 'posts')]", "source")), texts(reply, "source/name")


NAMES = ".//a[contains(@class, 'name')]"
SHOWN_AND_GIVEN = {
    **dict.fromkeys(("Search", "FindSimilar", "Recommend", "SuggestTags", "DetectAnomalies"), ranking),
    "GetTimeline": timeline,
    "GetStatistics": statistics,
    "ListTags": lambda part, reply: (linked(part, ".//*[@class='cloud']/a"), sorted(texts(reply, "hit/key"))),
    "GetTagGraph": lambda part, reply: (
        sorted(linked(part, ".//svg[@class='graph wide']/a")),
        sorted(texts(reply, "node/key")),
    ),
    "ListPosts": lambda part, reply: (linked(part, NAMES), texts(reply, "post/resource")),
    "Cluster": lambda part, reply: (linked(part.getparent(), NAMES), texts(reply, "member/key")),
    "DetectTrends": lambda part, reply: (linked(part, NAMES), texts(reply, "trend/key")),
    **dict.fromkeys(
        ("SuggestMerges", "ListMerges"),
        lambda part, reply: (linked(part, NAMES)[::2], texts(reply, "merge/key")),
    ),
    "GetJob": lambda part, reply: (part.findtext(".//dd").replace(",", ""), texts(reply, "added")[0]),
    "ListJobs": lambda part, reply: (linked(part, NAMES, "id"), texts(reply, "job/id")),
    "ListAlgorithms": lambda part, reply: (
        part.xpath("section/div/h2/text()"),
        texts(reply, "algorithm/name"),
    ),
}


def check_requests(server, response):
    assert response.status_code == 200
    requests = main_of(response).xpath(".//*[@data-request]")
    assert requests
    for request in requests:
        reply = server.post(request.find(".//pre").text_content().encode())
        assert reply.status_code == 200, reply.text
        part = next(request.iterancestors("section", "main"))
        shown, given = SHOWN_AND_GIVEN[request.get("data-request")](part, etree.fromstring(reply.content))
        assert shown == given != [], request.get("data-request")


@pytest.mark.parametrize(
    "address",
    [
        "",
        "search?text=green+tea&a=auto&b=vsm&b.vsm.weighting=tf&b.vsm.similarity=jaccard&c=folkrank",
        "search?tags=tea&source=tagstream&source=notegraph&since=2025-02-01&until=2025-06-01&a=lm&offset=10",
        f"search?tags=tea,brewing&all=yes&without=essay&user={USER}&from=notegraph&a=bm25",
        "search?text=astronomy&target=user&a=vsm",
        "similar?kind=tag&key=Machine-Learning&target=resource&a=lsi&a.lsi.dimensions=12",
        f"recommend?user={USER}&a=auto&b=rp3",
        "recommend?tags=baking",
        "suggest?title=Green+tea+at+home&tags=brewing",
        "tag?key=aurora",
        f"user?key={USER}&interval=week",
        "posts?source=notegraph&offset=25",
        "clusters",
        "clusters?kind=tag&clusters=5&a=kmeans",
        "trends",
        "trends?start=2025-03-01&end=2025-04-01&a=kleinberg",
        "anomalies",
        "merges",
        "sources",
        "jobs",
        "algorithms",
    ],
)
def test_each_request_on_a_page_gives_the_result_beside_it(server, admin, address):
    check_requests(server, admin.get(f"/{address}"))


def test_each_request_on_the_page_of_a_resource_gives_the_result_beside_it(server, admin):
    first_hit = main_of(admin.get("/search?text=tea")).xpath(NAMES)[0]
    check_requests(server, admin.get(first_hit.get("href")))


def test_the_request_on_the_page_of_a_job_gives_its_report(server, admin):
    first_job = main_of(admin.get("/jobs")).xpath(NAMES)[0]
    check_requests(server, admin.get(first_job.get("href")))


@pytest.mark.parametrize(
    "address", ["search?text=tea", "suggest?title=tea", "clusters?kind=tag", "trends?kind=tag"]
)
def test_each_algorithms_form_has_the_parameters_that_it_takes_there(server, admin, address):
    names = main_of(admin.get(f"/{address}")).xpath(".//select[@name='a']/option/text()")
    assert len(names) > 2
    for name in names:
        page = main_of(admin.get(f"/{address}&a={name}"))
        reply = etree.fromstring(server.post(page.find(".//pre").text_content()).content)
        offered = {field.name: field.value for field in page.xpath(".//*[@class='parameter']//*[@name]")}
        taken = zip(texts(reply, "parameter/name"), texts(reply, "parameter/value"), strict=True)
        assert offered == {f"a.{name}.{parameter}": value for parameter, value in taken}


def test_a_quiet_week_gives_way_to_a_longer_window_unless_it_was_chosen(server, admin):
    address = "/trends?until=2025-05-01&a=kleinberg&tags=gardening"
    assert main_of(admin.get(f"{address}&interval=week")).find_class("empty")
    check_requests(server, widened := admin.get(address))
    assert "so this window is longer" in widened.text


def test_the_fields_of_a_search_reach_its_request(admin):
    page = admin.get(
        '/search?tags="a, b",c&without=d&all=yes&source=tagstream&since=2025-02-01&a=vsm&a.vsm.weighting=tf'
        "&a.vsm.similarity=cosine&a.lsi.dimensions=3"
    )
    request = etree.fromstring(main_of(page).find(".//pre").text_content())
    assert [(etree.QName(node).localname, node.text) for node in request.iter() if not len(node)] == [
        ("tag", "a, b"),
        ("tag", "c"),
        ("excludeTag", "d"),
        ("matchAll", "true"),
        ("algorithm", "vsm"),
        ("name", "weighting"),
        ("value", "tf"),
        ("source", "tagstream"),
        ("since", "2025-02-01T00:00:00Z"),
        ("explain", "true"),
    ]


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
def test_the_curl_command_gives_the_same_hits_whatever_was_typed(server, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    page = main_of(
        server.http.get("/search", params={"text": "tea чай '; touch a; ' $(touch b) `touch c` <&>"})
    )
    command = page.xpath(".//*[@data-curl]//pre")[0].text_content()
    reply = subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True, check=True).stdout
    assert texts(etree.fromstring(reply), "hit/key") == page.xpath(".//li/@data-key") != []
    assert not list(tmp_path.iterdir())


def test_the_client_in_the_reference_runs(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    code = main_of(server.http.get("/reference")).xpath(".//*[@data-client]//pre")[0].text_content()
    code = code.replace("NAME", server.admin[0]).replace("KEY", server.admin[1])
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert len(printed.splitlines()) == 10


def test_the_reference_has_every_operation_and_no_broken_link(server):
    page = main_of(server.http.get("/reference"))
    ids = set(page.xpath(".//@id"))
    assert set(OPERATIONS) <= ids
    assert {link[1:] for link in page.xpath(".//a/@href") if link.startswith("#")} == ids - {"main"}
    assert "target Kind, optional" in words(page.get_element_by_id("Search"))
    assert all(words(meaning) for meaning in page.iter("dd"))


def test_every_link_on_the_home_page_leads_to_an_answer(admin):
    for address in set(main_of(admin.get("/")).xpath(".//section[h2/a]//a/@href")):
        page = main_of(response := admin.get(address))
        assert response.status_code == 200
        assert "?" not in address or not page.find_class("empty"), address


@pytest.mark.parametrize("name", ["search", "similar", "recommend", "suggest"])
def test_every_example_of_a_question_has_hits(admin, name):
    examples = main_of(admin.get(f"/{name}")).find_class("empty")[0].xpath(".//a/@href")
    assert examples
    assert all(main_of(admin.get(address)).find_class("hits") for address in examples)


def test_a_suggested_tag_that_is_new_links_to_no_page(admin):
    [hit] = main_of(admin.get("/suggest?title=Kayak&algorithm=auto")).xpath(".//li[@data-key='kayak']")
    assert "Not yet in use" in words(hit)
    assert not hit.xpath(".//a")
