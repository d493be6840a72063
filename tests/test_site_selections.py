"""Search, and the views that every list of works has, in Chromium. The records are those of support/site_library.py."""

import csv
import io
import re
from xml.etree import ElementTree

import networkx
import openpyxl
import pytest
from playwright.sync_api import expect
from support.browser import saved, watched_page
from support.invented import author, crossref
from support.site_library import AGENCY, address, resource
from support.small_library import ALPHA, ANN, ISSN, NORTH

SVG = "{http://www.w3.org/2000/svg}"

SEARCHES = {
    "Ida sandwiches": {"#works li > a": ["Sandwiches in C++"], "#works mark": ["Sandwiches", "Ida"]},
    "graph query 2020": {"#works li > a": ["Graph queries at scale"], "#works mark": ["Graph", "queries", "2020"]},
    "C++": {"#works li > a": ["Sandwiches in C++"]},
    "Journal of Tests": {"#venues li > a": ["Journal of Tests"], "#works h2": ["2 works"]},
    "aot": {"#funders li > a": ["AOT", "Agency of Testing"], "#institutions li > a": ["Agency of Testing"]},
    "Test, I.": {"#people li > a": ["Ida Test"]},
    "journal of tests 2020": {"#venues li > a": ["Journal of Tests"], "#works h2": ["1 work"]},
    "north univ": {"#institutions li > a": ["North University"]},
    "mustard": {".context": [re.compile(r"^Abstract: … (Bread comes first\. )*.* the mustard between .* …$")]},
    "loops": {".context mark": ["Loops"]},
    "Ann Test": {
        "#people li small:first-of-type": [
            "3 works · 2018–2022 · Dept. of Tests, North University",
            "1 work · 2020 · Far Academy",
        ]
    },
    "doi:10.5555/B": {"#identified a": ["Graph queries at scale"]},
    "0000-0002-1825-0097": {"#identified a": ["Ann Test"]},
    "colours zzzz": {"#nothing": ["No work has all of “colours zzzz”."], "#works li > a": ["Graph colours"]},
    "zzzz": {"#nothing": ["Nothing matches “zzzz”."]},
}


def test_a_search_finds_works_and_names_and_shows_its_words(visit, site):
    with visit("/") as page:
        for words, shown in SEARCHES.items():
            page.goto(site.url + address("/search", q=words))
            for selector, texts in shown.items():
                expect(page.locator(selector), words).to_have_text(texts)


def test_a_person_has_one_count_and_edited_works_are_named_as_such(visit):
    with visit("/search?q=Pat+Test") as page:
        expect(page.locator("#people li small").first).to_contain_text("25 works, 1 work edited")
        page.locator("#people").get_by_role("link", name="Pat Test").click()
        expect(page.locator("#works h2, #edited h2")).to_have_text(["25 works", "1 work edited"])
        page.goto(page.url.replace("id/person/Pat_Test", "queries/find-person?name=pat"))
        row = dict(zip(*(page.locator(f"#results {tag}").all_inner_texts() for tag in ["th", "td"]), strict=True))
        assert (row["works"], row["edited"]) == ("25", "1")


def test_facets_count_and_narrow_a_search(visit):
    with visit("/search?q=graph", java_script_enabled=False) as page:
        expect(page.locator("#works h2")).to_have_text("5 works")
        for facet, lines in {
            "year": ["2017: 1", "2018: 2", "2020: 2"],
            "kind": ["Articles 4", "Preprints and reports 1"],
            "venue": ["Journal of Tests 2"],
            "funder": ["Alpha Fund 3", "Beta Trust 1"],
            "institution": ["North University 2", "South Institute 1"],
            "access": ["Not stated 4", "Gold 1"],
        }.items():
            expect(page.locator(f"#by-{facet} :is(li, rect)")).to_have_text(lines)
        for name, left in [("Alpha Fund", "3 works"), ("Not stated", "2 works"), ("Journal of Tests", "1 work")]:
            page.locator("#facets").get_by_role("link", name=name).click()
            expect(page.locator("#works h2")).to_have_text(left)
        page.get_by_role("link", name="Remove Not stated").click()
        expect(page.locator("#works li > a")).to_have_text(["Graph queries", "Graph queries at scale"])


@pytest.mark.parametrize(
    ("path", "works", "first_author"),
    [
        ("/search?q=graph", 5, "Bob Test 3"),
        ("/selection/overview?set=lab", 5, "Ann Test 3"),
        (resource(ANN), 3, "Ann Test 3"),
        (resource(ISSN), 2, "Ann Test 2"),
        (resource(ALPHA), 3, "Ann Test"),
        (resource(NORTH), 2, "Bob Test 2"),
    ],
)
def test_each_list_of_works_leads_in_one_click_to_the_same_views(visit, path, works, first_author):
    with visit(path, java_script_enabled=False) as page:
        tabs = page.get_by_role("navigation", name="Views of these works").get_by_role("link")
        links = {tab.inner_text(): tab.evaluate("tab => tab.href") for tab in tabs.all()}
        for view, selector, text in [
            ("Overview", ".holdings li", f"{works} works"),
            ("Works", "#works h2", f"{works} works"),
            ("People", "#people li", first_author),
            ("Partners", "#funders li", "Alpha Fund"),
            ("Venues", "#venues li", "Journal of Tests"),
            ("Topics", "#results", "keyword"),
            ("Networks", "#edges td", "Bob Test"),
            ("Questions", ".catalogue", "per-year"),
            ("Report", ".figures div", f"{works} works"),
            ("Downloads", "#downloads h2", f"All {works} works"),
        ]:
            page.goto(links.pop(view))
            expect(page.locator(selector).first, view).to_contain_text(text, ignore_case=True)
        assert links == {}


def test_a_set_is_listed_and_shows_its_members_topics_and_keywords(visit):
    with visit("/sets") as page:
        expect(page.locator("#sets li")).to_have_text(["lab 2 people"])
        page.get_by_role("link", name="lab").click()
        page.get_by_role("link", name="People", exact=True).click()
        expect(page.locator("#members tbody a")).to_have_text(["Ann Test", "Ida Test"])
        page.locator("#people").get_by_role("link", name="Jo Test: 1 work").click()
        expect(page.locator("#works li > a")).to_have_text(["Compilers of C"])
        page.get_by_role("link", name="Remove Jo Test").click()
        page.get_by_role("link", name="Topics").click()
        expect(page.locator("#topics li")).to_have_text(["Translation 1"])
        expect(page.locator("#keywords li")).to_have_text(["compilers 2", "lunch 2", "loops 1"])
        page.get_by_role("link", name="lunch", exact=True).click()
        expect(page.locator("#works h2")).to_have_text("2 works")


def test_a_partners_count_leads_to_the_joint_works(visit):
    with visit(resource(NORTH)) as page:
        page.get_by_role("link", name="South Institute: 1 work").click()
        expect(page.locator(".chips li")).to_have_text(["Institution North University ×", "With South Institute ×"])
        expect(page.locator("#works li > a")).to_have_text(["Graph queries"])
    with visit(address("/selection/partners", funder=AGENCY)) as page:
        expect(page.locator("#countries li")).to_have_text(["Canada 1"])


def test_the_selection_is_changed_by_name(visit):
    with visit(address("/selection/works", funder=ALPHA)) as page:
        page.get_by_text("Change the selection").click()
        page.get_by_role("combobox", name="author", exact=True).fill("eve")
        page.get_by_role("option", name="Eve Test").click()
        page.get_by_role("button", name="Show").click()
        expect(page.locator(".chips li")).to_have_text(["Author Eve Test ×", "Funder Alpha Fund ×"])
        expect(page.locator("#works li > a")).to_have_text(["Graph colours"])
        expect(page).to_have_url(re.compile(r"works\?author=[^&]+&funder=[^&]+#results$"))


def test_each_download_of_a_selection_is_saved_with_its_works(visit):
    with visit(address("/selection/downloads", author=ANN)) as page:
        files = dict(saved(page, link) for link in page.locator(".files a").all())
        for style in page.locator("#style option").evaluate_all("all => all.map(option => option.value)"):
            page.get_by_label("As a list of references").select_option(style)
            name, references = saved(page, page.get_by_role("button", name="Download"))
            assert (name, references.lower().count(b"graph queries")) == ("works.html", 2), style
    tables = ["works", "per-year", "per-person", "partners", "top-funders", "compliance"]
    networks = [f"{name}-network" for name in ["coauthor", "cocitation", "keyword"]]
    assert set(files) == {
        *[f"{name}.csv" for name in tables + networks],
        *[f"{name}.xlsx" for name in [*tables, "report"]],
        *[f"{name}.graphml" for name in networks],
        *["works.ris", "works.bib", "works.json"],
    }
    for name in tables:
        lines = list(csv.reader(io.StringIO(files[f"{name}.csv"].decode("utf-8-sig"))))
        assert openpyxl.load_workbook(io.BytesIO(files[f"{name}.xlsx"])).active.max_row == len(lines) > 1, name
    assert files["per-year.csv"].decode("utf-8-sig").split() == ["year,works", "2018,1", "2020,1", "2022,1"]
    assert [
        files["works.ris"].count(b"TY  -"),
        files["works.bib"].count(b"@article"),
        files["works.json"].count(b'"DOI"'),
    ] == [3] * 3
    assert networkx.parse_graphml(files["coauthor-network.graphml"]).number_of_edges() == 3
    assert openpyxl.load_workbook(io.BytesIO(files["report.xlsx"]))["Works"].max_row == 4


def test_a_served_report_offers_a_long_list_of_references_by_a_link(visit):
    with visit(address("/report", author=ANN, listed=2)) as page:
        expect(page.locator(".references p")).to_have_count(0)
        page.get_by_role("link", name="Show the report with all 3").click()
        expect(page.locator(".references p")).to_have_count(3)


def needs_pictures(server):
    if server.get("/static/d3-force.min.js").status_code == 404:
        pytest.skip("the program was built without npm")


@pytest.mark.parametrize(
    ("selection", "pairs", "node", "heading"),
    [
        ({"author": ANN}, ["Ann TestBob Test 2", "Ann TestCyd Test 1", "Bob TestCyd Test 1"], "Cyd Test", "Cyd Test"),
        (
            {"network": "cocitations", "min": 2, "from": 2020},
            ["Graph queriesdoi.org/10.5555/x 2"],
            "Graph queries",
            "Graph queries",
        ),
        (
            {"network": "keywords", "funder": AGENCY},
            ["compilersloops 1", "compilerslunch 1", "loopslunch 1"],
            "loops",
            "Selected works",
        ),
    ],
)
def test_a_network_has_a_table_and_nodes_that_link(visit, site, selection, pairs, node, heading):
    needs_pictures(site)
    with visit(address("/selection/networks", **selection)) as page:
        rows = page.locator("#edges tbody tr").all()
        found = [(sorted(row.locator("a").all_inner_texts()), row.locator(".count").inner_text()) for row in rows]
        assert sorted(f"{''.join(names)} {weight}" for names, weight in found) == pairs
        page.locator("#network").get_by_role("link", name=node, exact=True).click()
        expect(page.locator("h1")).to_have_text(heading)


def test_a_large_network_has_clusters_and_labels_apart_says_what_it_leaves_out_and_is_saved(browser, offprint):
    teams = [[author(f"Team{team} Test{member}") for member in range(5)] for team in range(110)]
    # Two joint works in each of the first hundred teams, and one that ties two of them.
    works = [crossref(f"{at}", author=team) for at, team in enumerate(teams + teams[:100])]
    offprint.load(*works, crossref("bridge", author=[teams[0][0], teams[1][0]]))
    with offprint.serve() as server, watched_page(browser, server.url + "/selection/networks") as page:
        needs_pictures(server)
        expect(page.locator("#left-out")).to_contain_text("strongest 1,001 of 1,101 links, between 500 of 550 people")
        expect(page.locator("#network circle")).to_have_count(500)
        labels = page.locator("#network .labels [display=inline] text")
        boxes = labels.evaluate_all("all => all.map(text => text.getBoundingClientRect().toJSON())")
        assert len(boxes) > 20
        for at, a in enumerate(boxes):
            for b in boxes[:at]:
                assert (
                    a["right"] <= b["left"]
                    or b["right"] <= a["left"]
                    or a["bottom"] <= b["top"]
                    or b["bottom"] <= a["top"]
                )

        name, content = saved(page, page.get_by_role("button", name="The picture as SVG"))
        picture = ElementTree.fromstring(content)
        assert (name, len(list(picture.iter(SVG + "text")))) == ("coauthors.svg", len(boxes))
        assert "500 of 550 people" in picture.find(SVG + "desc").text
        colours = {}
        for link in picture.iter(SVG + "a"):
            if link.find(SVG + "circle") is not None:
                team = link.find(SVG + "title").text.split()[0]
                colours.setdefault(team, set()).add(link.find(SVG + "circle").get("fill"))
        assert {len(own) for own in colours.values()} == {1} and len(set.union(*colours.values())) == 11

        dot = page.locator("#network circle").first
        for move in [
            page.get_by_role("button", name="Zoom in").click,
            lambda: page.locator("#network svg").press("ArrowLeft"),
        ]:
            before = dot.get_attribute("cx")
            move()
            expect(dot).not_to_have_attribute("cx", before)


def test_a_report_on_a_typed_name_leads_to_those_who_bear_it(visit):
    with visit("/report?author=Pat+Test", expected_status=400) as page:
        page.get_by_role("link", name="Open the selection").click()
        expect(page.locator("main")).to_contain_text("25 works")
