"""The pages of things, in Chromium. The records are those of support/site_library.py."""

import json
import re
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
import requests
from playwright.sync_api import expect
from support import linkable
from support.browser import PHONE, saved, watched_page
from support.invented import author, crossref
from support.program import SAMPLES
from support.serving import loopback
from support.site_library import AGENCY, PART, PAT, resource
from support.small_library import ALPHA, ANN, NORTH

MARKUP = '<img src=x onerror="alert(1)"> & </script><script>alert(2)</script>'
SCRIPT_IRI = "javascript:alert(3)"
HOSTILE = f"""
<urn:test:hostile> a dblp:Publication ; rdfs:label {json.dumps(MARKUP)} ; op:titleKey "hostile" ; op:year 2020 ;
  op:byline {json.dumps(MARKUP)} ; dc:subject {json.dumps(MARKUP)}, "hostile" ; dblp:authoredBy <urn:test:person> ;
  dcterms:license <{SCRIPT_IRI}> ; owl:sameAs <{SCRIPT_IRI}> ; cito:cites <{SCRIPT_IRI}> .
<urn:test:person> a dblp:Creator ; rdfs:label {json.dumps(MARKUP)} ; op:nameKey "onerror" .
"""
SITEMAP = "{http://www.sitemaps.org/schemas/sitemap/0.9}"


@pytest.fixture(scope="module")
def samples_site(new_offprint):
    """The samples, and a work whose every text is markup."""
    program = new_offprint()
    program.run("load", SAMPLES)
    program.run("update", f"INSERT DATA {{ {HOSTILE} }}")
    with program.serve() as server:
        yield server


def wander(page):
    """From the front page through a search to a work, its author, her network, and the query behind a list."""
    page.get_by_role("searchbox").fill("ZOES trees")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Zoë's trees").click()
    expect(page.locator("h1")).to_have_text("Zoë's trees")
    page.locator("#authors").get_by_role("link", name="Ann Test").click()
    expect(page.locator("#works li > a")).to_have_text(["Zoë's trees", "Graph queries at scale", "Graph queries"])
    page.get_by_role("link", name="Networks").click()
    page.locator("#edges").get_by_role("link", name="Bob Test").first.click()
    page.get_by_role("link", name="Query for co-authors").click()
    expect(page.locator("#results tbody a")).to_have_text(["Ann Test", "Cyd Test", "Dee Test"])


@pytest.mark.parametrize("javascript", [True, False])
def test_a_visitor_wanders_from_the_front_page(visit, javascript):
    with visit("/", java_script_enabled=javascript) as page:
        wander(page)


def test_the_site_works_behind_a_path_prefix(browser, site):
    def forward(path, body):
        if not path.startswith("/library/"):
            return 404, "text/plain", b"outside the prefix"
        address = site.url + path.removeprefix("/library")
        form = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "text/tab-separated-values"}
        accept = {"Accept": "*/*" if "/api/" in path else "text/html, */*;q=0.1"}
        reply = requests.post(address, body, headers=form) if body else requests.get(address, headers=accept)
        return reply.status_code, reply.headers["Content-Type"], reply.content

    with loopback(forward) as proxy, watched_page(browser, proxy.url + "/library/") as page:
        wander(page)
        page.goto(proxy.url + "/library/queries/conflicts")
        page.get_by_role("combobox", name="reviewer").fill("Bob")
        expect(page.get_by_role("option")).to_contain_text(["Bob Test"])
        page.get_by_role("link", name="Review", exact=True).click()
        expect(page.locator("#progress")).to_contain_text("no match of this kind")
        page.get_by_role("link", name="Editor", exact=True).click()
        page.wait_for_load_state()
        page.get_by_role("button", name="Run").click()
        page.locator("#answer a").first.click()
        expect(page.locator("#details")).to_be_visible()
        assert [path for path in proxy.paths if not path.startswith("/library/")] == []


def test_the_colours_follow_the_system(visit):
    with visit("/") as page:
        for scheme, is_dark in [("light", False), ("dark", True)]:
            page.emulate_media(color_scheme=scheme)
            red = int(re.search(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0])
            assert (red < 128) == is_dark


SHOWN = {
    "/": {"#authors li:first-child": ["Pat Test 25"], "#funders li:first-child": ["Alpha Fund 3"]},
    "/doi/10.5555/a": {
        ".byline a:not(.query)": ["Ann Test", "Bob Test", "Cyd Test"],
        "#citations li > a": ["Zoë's trees", "Graph queries at scale"],
        "#references li:has(.badge) > a": ["Graph queries"],
        "#references li:not(:has(.badge))": [
            f"Not in this collection: doi.org/10.5555/{suffix} · who cites it" for suffix in "xy"
        ],
        "#funding li": ["Beta Trust Grant BT-100", "Alpha Fund Grant AF-100, AF-200"],
        "#times-cited": ["10 by Crossref's count, in its record of 2024-01-01"],
        "#sources tr:has-text('title') td": ["Graph queries", "Title W1"],
        "#retraction, #links": [],
    },
    "/doi/10.5555/b": {"#references li:last-child > *": ["A talk", "Given as text only"]},
    "/doi/10.5555/s": {"#retraction strong": ["This work may have been retracted."]},
    "/doi/10.5555/y": {"#citations li > a": ["Graph queries at scale", "Graph queries"]},
    resource(ANN): {
        "#years rect": ["2018: 1", "2020: 1", "2022: 1"],
        "#affiliations a:not(.query)": ["North University"],
        "#namesake-notice": [re.compile(r"1 work of 1 namesake\s+is not counted")],
        "#namesakes li small:first-of-type": ["1 work · 2020 · Far Academy"],
        "#name-only": [],
    },
    "/id/person/Bob_Test": {"#namesake-notice, #name-only": [re.compile("may be by several people")]},
    "/id/person/Fay_Test": {"#years rect": ["2018: 1"], "#years .note": ["Not drawn: 1 work with no year."]},
    resource(ALPHA): {"#works h2": ["3 works"], "#namesake-notice": []},
    resource(NORTH): {"#institutions li": ["South Institute 1"]},
}


@pytest.mark.parametrize("path", SHOWN)
def test_what_a_page_shows(visit, path):
    with visit(path) as page:
        for selector, texts in SHOWN[path].items():
            expect(page.locator(selector)).to_have_text(texts)


def test_a_retracted_work_leads_to_its_notice_and_back(visit):
    with visit("/doi/10.5555/r") as page:
        expect(page.locator("#retraction strong")).to_have_text("This work is marked as retracted.")
        page.locator("#retraction").get_by_role("link", name="A notice").click()
        page.locator("#details dt:text('Retracts') + dd a").click()
        expect(page).to_have_url(re.compile("/doi/10.5555/r$"))
        page.goto(page.url.replace("doi/10.5555/r", "search?q=graph+author:fay"))
        expect(page.locator("#works .badge")).to_have_text(["Retracted"])


def test_a_funder_opens_in_the_role_that_its_link_came_from_and_names_its_namesakes(visit):
    with visit("/doi/10.5555/compilers") as page:
        page.locator("#funding").get_by_role("link", name="Agency of Testing").click()
        expect(page.locator(".kind")).to_have_text("Funder · Testville · CA")
        expect(page.locator("#works li > a")).to_have_text(["Compilers of C"])
        expect(page.locator("#namesake-notice")).to_contain_text("1 work of 1 namesake is not counted")
        expect(page.locator("#namesakes li > a")).to_have_text(["AOT"])
        page.get_by_role("link", name="See the 1 work written there").click()
        expect(page.locator("#works li > a")).to_have_text(["Sandwiches in C++"])
    for path, part in [("/", "#funders"), ("/queries/top-funders", "#results")]:
        with visit(path) as page:
            expect(page.locator(f"{part} .namesakes")).to_contain_text("under several names")
            page.locator(part).get_by_role("link", name="Agency of Testing").first.click()
            expect(page.locator(".kind")).to_contain_text("Funder")


def test_an_institution_shows_its_parent_and_its_parts(visit):
    with visit(resource(PART)) as page:
        page.locator("#parents").get_by_role("link", name="Agency of Testing").click()
        expect(page.locator("#parts li")).to_have_text(["Office of Trials 1"])
        expect(page.locator("#works h2")).to_have_text("1 work")
        expect(page.locator("#with-parts")).to_have_text("2 works")
        page.locator("#with-parts").click()
        page.get_by_role("link", name="Works", exact=True).click()
        expect(page.locator("#works li > a")).to_have_text(["Compilers of C", "Sandwiches in C++"])


@pytest.mark.parametrize(
    ("work", "link", "kind", "facts"),
    [
        ("compilers", "T-7", "Grant", ["Agency of Testing", "T-7"]),
        ("sandwich", "Conference on Lunch", "Event", ["Testville"]),
    ],
)
def test_a_grant_and_an_event_say_what_they_are(visit, work, link, kind, facts):
    with visit(f"/doi/10.5555/{work}") as page:
        title = page.locator("h1").inner_text()
        page.locator("#funding, #details dt:text('Event') + dd").get_by_role("link", name=link).click()
        expect(page.locator(".kind")).to_have_text(kind)
        expect(page.locator("#details dd")).to_have_text(facts)
        expect(page.locator("#works li > a")).to_have_text([title])


def test_a_works_reference_is_copied_and_saved(visit):
    with visit("/doi/10.5555/a", permissions=["clipboard-read", "clipboard-write"]) as page:
        page.get_by_role("button", name="Copy BibTeX").click()
        expect(page.get_by_role("button", name="Copied")).to_be_visible()
        assert page.evaluate("navigator.clipboard.readText()").startswith("@article{test2018graph,")
        for label, name, sign in [
            ("BibTeX", "work.bib", b"@article{test2018graph,"),
            ("RIS", "work.ris", b"DO  - 10.5555/a"),
            ("CSL-JSON", "work.json", b'"DOI": "10.5555/a"'),
        ]:
            file_name, content = saved(page, page.get_by_role("link", name=f"{label} file"))
            assert (file_name, sign in content) == (name, True)


def test_a_work_has_the_tags_that_zotero_reads_and_json_ld(visit):
    with visit("/doi/10.5555/a") as page:
        tags = page.locator("meta[name^=citation_]").evaluate_all("tags => tags.map(tag => [tag.name, tag.content])")
        linked_data = json.loads(page.locator("script[type='application/ld+json']").text_content())
    assert [(name.removeprefix("citation_"), content) for name, content in tags] == [
        ("title", "Graph queries"),
        *[("author", f"Test, {given}") for given in ["Ann", "Bob", "Cyd"]],
        ("publication_date", "2018"),
        ("journal_title", "Journal of Tests"),
        ("firstpage", "1"),
        ("lastpage", "9"),
        ("publisher", "Test Press"),
        ("doi", "10.5555/a"),
        ("issn", "1234-5679"),
    ]
    assert linked_data == {
        "@context": "https://schema.org",
        "@type": "ScholarlyArticle",
        "@id": "https://doi.org/10.5555/a",
        "name": "Graph queries",
        "author": [{"@type": "Person", "name": f"{given} Test"} for given in ["Ann", "Bob", "Cyd"]],
        "datePublished": "2018",
        "isPartOf": {"@type": "Periodical", "name": "Journal of Tests"},
        "publisher": {"@type": "Organization", "name": "Test Press"},
        "identifier": {"@type": "PropertyValue", "propertyID": "DOI", "value": "10.5555/a"},
        "license": ["https://example.org/one", "https://example.org/two"],
    }


def test_the_sitemap_lists_each_page_at_the_public_address_and_comes_in_parts(offprint):
    def addresses(server, path):
        proxied = {"X-Forwarded-Host": "example.org", "X-Forwarded-Proto": "https", "X-Forwarded-Prefix": "/library"}
        tree = ElementTree.fromstring(server.get(path, headers=proxied).content)
        found = [place.text.removeprefix("https://example.org/library") for place in tree.iter(SITEMAP + "loc")]
        return tree.tag.removeprefix(SITEMAP), found

    offprint.load(crossref("a&b"))
    with offprint.serve() as server:
        assert addresses(server, "/sitemap.xml") == ("urlset", ["/", "/id/person/Zo%C3%AB_Test", "/doi/10.5555/a&b"])
        assert f"Sitemap: {server.url}/sitemap.xml" in server.get("/robots.txt").text.splitlines()
        offprint.load(crossref("many", author=[author(f"Ann Test{number}") for number in range(5000)]))
        kind, parts = addresses(server, "/sitemap.xml")
        assert (kind, len(parts)) == ("sitemapindex", 2)
        assert len({page for part in parts for page in addresses(server, part)[1]}) == 1 + 2 + 5001
        assert server.get("/sitemap.xml?part=3").status_code == 404


def test_pages_say_what_was_linked_and_follow_when_it_is_undone(browser, offprint):
    offprint.load(*linkable.RECORDS)
    offprint.run("link")
    with offprint.serve() as server, watched_page(browser, server.url + "/doi/10.5555/citing") as page:
        expect(page.locator("#references li:has(.linked) > a:first-child")).to_have_text([linkable.TITLE])
        expect(page.locator("#funding li:has(.linked) > a:first-child")).to_have_text(["Testwood Memorial Trust"])
        expect(page.locator("#links")).to_contain_text(f"“{linkable.REFERENCE}” in doi.org/10.5555/citing cites")
        page.locator("#references").get_by_role("link", name=linkable.TITLE).click()
        expect(page.locator("#details dd:has(.linked) > a:first-child")).to_contain_text(["North University"])
        page.locator("#authors").get_by_role("link", name="Zelda Testwood").click()
        expect(page.locator("#links-note")).to_contain_text("stated by no record")
        offprint.run("link", "--undo")
        page.goto(server.url + resource("1/zelda"))
        expect(page.locator("#works h2")).to_have_text("1 work")
        expect(page.locator("#links, #links-note")).to_have_count(0)


def test_a_things_page_leads_to_its_questions_filled_in(visit):
    with visit(resource(ANN)) as page:
        page.locator("#questions").get_by_role("link", name="citations and h-index").click()
        expect(page.get_by_role("checkbox", name="Ann Test")).to_be_checked()
        expect(page.locator("#results td").first).to_have_text("3")
    with visit(resource(AGENCY) + "&role=funder") as page:
        page.locator("#questions").get_by_role("link", name="name one funder").click()
        expect(page.locator("#results tbody a")).to_have_text(["Compilers of C"])


def test_a_long_list_has_a_total_a_last_page_orders_and_a_filter(visit):
    with visit(f"/id/{PAT}", java_script_enabled=False) as page:
        works, titles = page.locator("#works"), page.locator("#works li > a")
        expect(works.locator(".total")).to_have_text("1–20 of 25")
        expect(titles).to_have_text([f"Report {year}" for year in range(2014, 1994, -1)])
        works.get_by_role("link", name="Last").click()
        expect(titles).to_have_text([f"Report {year}" for year in range(1994, 1989, -1)])
        works.get_by_role("link", name="Oldest").click()
        expect(titles).to_have_text([f"Report {year}" for year in range(1990, 2010)])
        works.get_by_role("textbox").fill("1999")
        works.get_by_role("button", name="Filter").click()
        expect(titles).to_have_text(["Report 1999"])
        page.go_back()
        page.locator("#years").get_by_role("link", name="2003: 1").click()
        expect(titles).to_have_text(["Report 2003"])


def test_a_chart_says_which_early_years_it_leaves_out(offprint):
    recent = [crossref(f"new{number}") for number in range(60)]
    offprint.load(*recent, crossref("old", issued={"date-parts": [[1850]]}))
    with offprint.serve() as server:
        html = server.get("/").text
    assert re.findall(r"<title>(\d+: \d+)", html) == ["2020: 60"]
    assert "Not drawn: 1 before 2011" in html


def test_a_models_scores_are_readable_on_a_phone(browser, samples_site):
    with watched_page(browser, samples_site.url + resource("W1964212654"), **PHONE) as page:
        summary = page.locator("#predictions summary:has-text('codex')")
        expect(summary).to_have_text(["codex classifier unvalidated"])
        summary.click()
        broken_words = """all => all.flatMap(label => [...label.firstChild.data.matchAll(/\\w+/g)].filter(word => {
            const range = new Range();
            range.setStart(label.firstChild, word.index);
            range.setEnd(label.firstChild, word.index + word[0].length);
            return range.getClientRects().length > 1;
        }).map(word => word[0]))"""
        labels = page.locator("#predictions details[open] :is(dt, .score > :first-child)")
        assert labels.count() > 10 and labels.evaluate_all(broken_words) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize(
    "path", ["/no/such/page", "/doi/10.5555/unknown", resource("no identifier"), "/queries/nope", "/selection/nope"]
)
def test_what_is_unknown_is_a_404_page(site, path):
    response = site.get(path, headers={"Accept": "text/html"})
    assert (response.status_code, "Not found" in response.text) == (404, True)


def test_an_empty_store_shows_the_ways_in(browser, offprint):
    with offprint.serve() as server, watched_page(browser, server.url) as page:
        expect(page.locator("pre")).to_contain_text(["offprint fetch", "offprint load"])
        expect(page.locator("#load")).to_contain_text("BibTeX, RIS, CSL-JSON")
        for path in ["/search?q=test", "/selection/overview", "/sets", "/sitemap.xml", "/review"]:
            assert server.get(path).status_code == 200, path
        offprint.load(crossref("first"))
        page.reload()
        expect(page.locator("h1")).to_have_text("A collection of 1 scholarly work")


def test_markup_and_script_iris_stay_text(browser, samples_site):
    typed = quote(MARKUP)
    with watched_page(browser, samples_site.url, expected_status=400) as page:
        for path, text in [
            (resource("urn:test:hostile"), MARKUP),
            (resource("urn:test:hostile"), SCRIPT_IRI),
            ("/search?q=onerror", MARKUP),
            (f"/search?q=zzz+{typed}", MARKUP),
            (f"/selection/works?keyword={typed}", MARKUP),
            ("/selection/networks?network=keywords&keyword=hostile", MARKUP),
            ("/selection/people?author=urn:test:person", MARKUP),
            ("/queries/conflicts?author=onerror", MARKUP),
            ("/queries/site-triples?thing=urn:test:hostile", MARKUP),
            ("/queries/works?page-filter=onerror&page-sort=-title", MARKUP),
            (f"/editor?query={quote('</textarea>')}{typed}", MARKUP),
        ]:
            page.goto(samples_site.url + path)
            expect(page.locator("main")).to_contain_text(text)
            expect(page.locator("img, main script, [href^='javascript:']")).to_have_count(0)
        page.goto(samples_site.url + "/queries/conflicts")
        page.get_by_role("combobox", name="author").fill("onerr")
        page.get_by_role("option").click()
        expect(page.locator(".chosen")).to_contain_text(MARKUP)
