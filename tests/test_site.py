"""The pages, in Chromium."""

import json
import re
from urllib.parse import quote

import pytest
import requests
from playwright.sync_api import expect
from support.browser import chromium, watched_page
from support.invented import author, crossref
from support.program import DBLP, SAMPLES
from support.serving import loopback
from support.small_library import ALPHA, ANN, AT_NORTH, ISSN, NORTH, RECORDS, person, work

MARKUP = '<img src=x onerror="alert(1)"> & <script>alert(2)</script>'
SCRIPT_IRI = "javascript:alert(3)"
HOSTILE = f"""
<urn:test:hostile> a dblp:Publication ; rdfs:label {json.dumps(MARKUP)} ; op:titleKey "hostile" ; op:year 2020 ;
  op:byline {json.dumps(MARKUP)} ;
  dcterms:license <{SCRIPT_IRI}> ; owl:sameAs <{SCRIPT_IRI}> ; cito:cites <{SCRIPT_IRI}> .
"""
PROLIFIC = [
    crossref(f"p{year}", f"Report {year}", author=[author("Pat Test")], issued={"date-parts": [[year]]})
    for year in range(1990, 2015)
]
FEDERATED = f"#+ summary: Asks elsewhere\nSELECT ?answer {{ SERVICE <{DBLP}> {{ ?thing ?property ?answer }} }}"


def resource(identifier):
    return f"/resource?iri={quote(identifier, safe='')}"


HEADINGS = {
    "/": "A collection of 39 scholarly works",
    "/search?q=test": "Search",
    "/doi/10.5555/A": "Graph queries",
    "/doi/10.1016/j.parco.2015.03.009": "Scalable connectionless RDMA over unreliable datagrams",
    resource(ANN): "Ann Test",
    resource(ISSN): "Journal of Tests",
    resource(ALPHA): "Alpha Fund",
    resource(NORTH): "North University",
    "/doi/10.5555/x": "doi.org/10.5555/x",
    resource("dblp:Publication"): "dblp:Publication",
    "/queries": "Saved queries",
    "/api/per-year.html": "Works per year",
    "/editor": "Query editor",
    "/ontology": "Vocabulary",
    "/.well-known/void": "Dataset",
}


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def library(new_offprint):
    program = new_offprint()
    program.load(*RECORDS, *PROLIFIC)
    program.run("load", SAMPLES)
    program.run("update", f"INSERT DATA {{ {HOSTILE} }}")
    return program


@pytest.fixture(scope="module")
def server(library):
    with library.serve() as server:
        yield server


@pytest.fixture
def visit(browser, server):
    return lambda path, **options: watched_page(browser, server.url + path, **options)


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def wander(page):
    """From the front page through a search to a work, its author, and the query behind a list."""
    search(page, "ZOES trees")
    page.get_by_role("link", name="Zoë's trees").click()
    expect(page.locator("h1")).to_have_text("Zoë's trees")
    page.locator("#authors").get_by_role("link", name="Ann Test").click()
    expect(page.locator("#works li > a")).to_have_text(["Zoë's trees", "Graph queries at scale", "Graph queries"])
    page.get_by_role("link", name="Query for co-authors").click()
    expect(page.locator("#results tbody a")).to_have_text(["Bob Test", "Cyd Test"])


@pytest.mark.parametrize("javascript", [True, False])
def test_a_visitor_wanders_from_the_front_page(visit, javascript):
    with visit("/", java_script_enabled=javascript) as page:
        wander(page)


def test_the_site_works_behind_a_path_prefix(browser, server):
    def forward(path, body):
        if not path.startswith("/library/"):
            return 404, "text/plain", b"outside the prefix"
        address = server.url + path.removeprefix("/library")
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        reply = (
            requests.post(address, body, headers=form)
            if body
            else requests.get(address, headers={"Accept": "text/html, */*;q=0.1"})
        )
        return reply.status_code, reply.headers["Content-Type"], reply.content

    with loopback(forward) as proxy, watched_page(browser, proxy.url + "/library/") as page:
        wander(page)
        page.get_by_role("link", name="Editor", exact=True).click()
        page.wait_for_load_state()
        page.get_by_role("button", name="Run").click()
        page.locator("#answer a").first.click()
        expect(page.locator("#details")).to_be_visible()
        assert [path for path in proxy.paths if not path.startswith("/library/")] == []


def test_every_kind_of_page_has_its_heading_and_fits_a_phone(visit, server):
    with visit("/", viewport={"width": 360, "height": 700}, color_scheme="dark") as page:
        for path, heading in HEADINGS.items():
            assert page.goto(server.url + path).status == 200, path
            assert page.locator("h1").all_inner_texts() == [heading], path
            assert page.locator("p[role=alert]").all_inner_texts() == [], path
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_the_colours_follow_the_system(visit):
    with visit("/") as page:
        for scheme, is_dark in [("light", False), ("dark", True)]:
            page.emulate_media(color_scheme=scheme)
            red = int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
            assert (red < 128) == is_dark


@pytest.mark.parametrize(
    ("path", "selector", "texts"),
    [
        ("/", "#authors li:first-child", ["Pat Test 25"]),
        ("/", "#funders li:first-child", ["Alpha Fund 3"]),
        ("/doi/10.5555/a", ".byline a:not(.query)", ["Ann Test", "Bob Test", "Cyd Test"]),
        ("/doi/10.5555/a", "#citations li > a", ["Zoë's trees", "Graph queries at scale"]),
        ("/doi/10.5555/a", "#references li:has(.badge) > a", ["Graph queries"]),
        ("/doi/10.5555/a", "#funding li", ["Beta Trust BT-100", "Alpha Fund AF-100, AF-200"]),
        ("/doi/10.5555/a", "#sources tr:has-text('title') td", ["Graph queries", "Title W1"]),
        ("/doi/10.5555/a", "#bibtex pre", [re.compile(r"@article\{[\s\S]*10\.5555/a")]),
        ("/doi/10.5555/a", "#retraction", []),
        (
            "/doi/10.5555/r",
            "#retraction :is(strong, a)",
            ["This work is marked as retracted.", "what each said", "A notice"],
        ),
        ("/doi/10.5555/s", "#retraction strong", ["This work may have been retracted."]),
        ("/doi/10.5555/y", "#citations li > a", ["Graph queries at scale", "Graph queries"]),
        (resource("W1964212654"), "#predictions summary:has-text('codex')", ["codex classifier unvalidated"]),
        (resource(ANN), "#years rect", ["2018: 1", "2020: 1", "2022: 1"]),
        (resource(ANN), "#affiliations a:not(.query)", ["North University"]),
        (resource(ANN), "#namesake-notice", [re.compile(r"1 work of 1 namesake\s+is not counted")]),
        (resource(ANN), "#name-only", []),
        ("/id/person/Bob_Test", "#namesake-notice, #name-only", [re.compile("may be by several people")]),
        (resource(ALPHA), "#works h2", ["3 works"]),
        (resource(NORTH), "#institutions li", ["South Institute 1"]),
        ("/search?q=doi:10.5555/B", "#identified a", ["Graph queries at scale"]),
        ("/search?q=0000-0002-1825-0097", "#identified a", ["Ann Test"]),
        ("/search?q=north+univ", "#institutions li", ["North University 2"]),
        ("/search?q=zzzz", "#nothing", [re.compile("Nothing matches “zzzz”")]),
    ],
)
def test_what_a_page_shows(visit, path, selector, texts):
    with visit(path) as page:
        expect(page.locator(selector)).to_have_text(texts)


def test_a_long_list_is_paged(visit):
    with visit(resource("http://localhost:7878/id/person/Pat_Test")) as page:
        titles = page.locator("#works li > a")
        expect(titles).to_have_text([f"Report {year}" for year in range(2014, 1994, -1)])
        page.locator("#works").get_by_role("link", name="Next").click()
        expect(titles).to_have_text([f"Report {year}" for year in range(1994, 1989, -1)])
        expect(page.locator("#works .pager a")).to_have_text(["Previous"])


def test_an_organisation_that_also_funds_has_a_page_for_each_role(browser, offprint):
    offprint.load(
        work("written", "Written there", 2020, [person("Ann", AT_NORTH)]), crossref("paid", funder=[AT_NORTH])
    )
    with offprint.serve() as server, watched_page(browser, server.url + resource(NORTH)) as page:
        expect(page.locator("#works li > a")).to_have_text(["Written there"])
        page.get_by_role("link", name="works that it funded").click()
        expect(page.locator("#works li > a")).to_have_text(["Title paid"])


def test_a_chart_says_which_early_years_it_leaves_out(offprint):
    recent = [crossref(f"new{number}") for number in range(60)]
    offprint.load(*recent, crossref("old", issued={"date-parts": [[1850]]}))
    with offprint.serve() as server:
        html = server.get("/").text
    assert re.findall(r"<title>(\d+: \d+)", html) == ["2020: 60"]
    assert "Not drawn: 1 before 2011" in html


@pytest.mark.parametrize("path", ["/no/such/page", "/doi/10.5555/unknown", resource("no identifier"), "/queries/nope"])
def test_what_is_unknown_is_a_404_page(server, path):
    response = server.get(path, headers={"Accept": "text/html"})
    assert (response.status_code, "Not found" in response.text) == (404, True)


def test_an_empty_store_says_how_to_load_one(browser, offprint):
    with offprint.serve() as server, watched_page(browser, server.url) as page:
        expect(page.locator("pre")).to_contain_text("offprint load")
        offprint.load(crossref("first"))
        page.reload()
        expect(page.locator("h1")).to_have_text("A collection of 1 scholarly work")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (resource("urn:test:hostile"), MARKUP),
        (resource("urn:test:hostile"), SCRIPT_IRI),
        ("/search?q=hostile", MARKUP),
        (f"/search?q={quote(MARKUP)}", MARKUP),
        ("/queries/site-triples?thing=urn:test:hostile", MARKUP),
        (f"/queries/site-search-works?q={quote(MARKUP)}", "No rows"),
        (f"/editor?query={quote('</textarea>' + MARKUP)}", MARKUP),
    ],
)
def test_markup_and_script_iris_stay_text(visit, path, text):
    with visit(path) as page:
        expect(page.locator("main")).to_contain_text(text)
        expect(page.locator("main img, main script, [href^='javascript:']")).to_have_count(0)


def test_a_form_gives_rows_a_chart_and_a_download(visit):
    with visit("/queries", java_script_enabled=False) as page:
        page.get_by_role("link", name="per-year", exact=True).click()
        page.get_by_label("author").fill(ANN.rpartition("/")[2])
        page.get_by_label("from").fill("2019")
        page.get_by_role("button", name="Run").click()
        expect(page.locator("#results td")).to_have_text(["2020", "1", "2022", "1"])
        expect(page.locator("#results rect")).to_have_text(["2020: 1", "2022: 1"])
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        assert download.value.path().read_text("utf-8-sig").split() == ["year,works", "2020,1", "2022,1"]


def test_a_form_names_a_wrong_value(visit):
    with visit("/queries/per-year?from=soon", expected_status=400) as page:
        expect(page.get_by_role("alert")).to_contain_text('from has to be an integer, not "soon"')


def test_the_form_of_every_saved_query_opens(server):
    html = {"Accept": "text/html"}
    names = re.findall(r'queries(?:/|&#x2f;)([\w-]+)"', server.get("/queries", headers=html).text)
    assert len(names) > 30
    assert [name for name in names if server.get(f"/queries/{name}", headers=html).status_code != 200] == []


def test_only_submitting_a_federated_form_calls_the_other_endpoint(browser, library, tmp_path):
    (tmp_path / "elsewhere.rq").write_text(FEDERATED)
    row = {"answer": {"type": "literal", "value": "from afar"}}
    reply = json.dumps({"head": {"vars": ["answer"]}, "results": {"bindings": [row]}}).encode()
    with (
        loopback(lambda *_: (200, "application/sparql-results+json", reply)) as remote,
        library.serve("--queries", tmp_path, "--service", f"{DBLP}={remote.url}/sparql") as server,
        watched_page(browser, server.url + "/editor?example=elsewhere") as page,
    ):
        for path in ["/api/elsewhere.html", "/queries/elsewhere?page=1"]:
            page.goto(server.url + path)
        assert remote.paths == []
        page.get_by_role("button", name="Run").click()
        expect(page.locator("#results td")).to_have_text(["from afar"])
        expect(page.locator("#results .downloads a")).to_have_count(0)
