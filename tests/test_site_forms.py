"""The forms of saved queries, in Chromium. The records are those of support/site_library.py."""

import datetime
import json
import re

import pytest
from playwright.sync_api import expect
from support.browser import PHONE, saved, watched_page
from support.invented import crossref
from support.program import DBLP
from support.serving import ENDLESS_SUM, loopback
from support.site_library import PAT, address
from support.small_library import ANN

THIS_YEAR = datetime.datetime.now(datetime.UTC).year
OWN_QUERIES = {
    "elsewhere": f"#+ summary: Asks elsewhere\nSELECT ?answer {{ SERVICE <{DBLP}> {{ ?_thing_iri ?p ?answer }} }}",
    "endless": ENDLESS_SUM.replace("STR(?c)", "?_word, STR(?c)"),
    "ordered": "#+ parameters:\n#+   zeta: Z.\n#+   to: T.\n#+   alpha: A.\n"
    "SELECT ?work { ?work a op:SelectedWork FILTER(?_alpha != ?__zeta) }",
    "numbers": "#+ pagination: 20\nSELECT ?year ?name ?works { ?work op:year ?year ; rdfs:label ?name "
    'BIND(1 AS ?works) FILTER(STRSTARTS(?name, "Report")) } ORDER BY ?year',
    "titles": "CONSTRUCT { ?work rdfs:label ?title } { ?work op:doi '10.5555/a' ; rdfs:label ?title }",
}


@pytest.fixture(scope="module")
def remote():
    """In dblp's place. It fails when asked about `urn:test:broken`, or a second time about `urn:test:once`."""
    row = {"answer": {"type": "literal", "value": "from afar"}}
    reply = json.dumps({"head": {"vars": ["answer"]}, "results": {"bindings": [row]}}).encode()
    asked = []

    def answer(path, body):
        asked.append(path + body)
        fails = "broken" in asked[-1] or ("once" in asked[-1] and sum("once" in one for one in asked) > 1)
        return (400, "text/plain", b"no") if fails else (200, "application/sparql-results+json", reply)

    with loopback(answer) as server:
        yield server


@pytest.fixture(scope="module")
def site(site_store, remote, tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    for name, text in OWN_QUERIES.items():
        (folder / f"{name}.rq").write_text(text)
    with site_store.serve("--queries", folder, "--service", f"{DBLP}={remote.url}/sparql", "--timeout", "3") as server:
        yield server


def field(page, name):
    return page.locator(f"#parameter-{name}")


def run(page):
    with page.expect_navigation():
        page.get_by_role("button", name="Run").click()


def test_the_users_queries_come_first_and_the_sites_own_answer_unlisted(visit, site, site_store):
    with visit("/queries") as page:
        expect(page.locator("section:first-of-type a")).to_have_text(sorted(OWN_QUERIES))
        names = page.locator(".catalogue a").all_inner_texts()
    assert len(names) > 60
    for name in set(names) - {"endless"} - {name for name in names if name.startswith("suggest-")}:
        assert site.get(f"/queries/{name}").status_code == 200, name
    assert "site-" not in " ".join(names) + site.get("/openapi.json").text + site_store.run("queries").stdout
    assert site.get("/api/site-timeline.csv").ok


def test_fields_stand_in_their_declared_order(visit):
    with visit("/queries/ordered") as page:
        expect(page.locator("form > .fields label")).to_have_text(["zeta", "to", "alpha required"])


def test_a_form_gives_rows_a_chart_and_each_download(visit):
    with visit("/queries", java_script_enabled=False) as page:
        page.get_by_role("link", name="per-year", exact=True).click()
        field(page, "author").fill(ANN.rpartition("/")[2])
        field(page, "from").fill("2019")
        run(page)
        expect(page.locator("#results td")).to_have_text(["2020", "1", "2022", "1"])
        expect(page.locator("#results rect")).to_have_text(["2020: 1", "2022: 1"])
        files = dict(saved(page, link) for link in page.locator("#results .downloads a").all())
        assert list(files) == ["per-year.csv", "per-year.xlsx", "per-year.tsv", "per-year.json"]
        assert files["per-year.csv"].decode("utf-8-sig").split() == ["year,works", "2020,1", "2022,1"]
        page.get_by_role("link", name="2022: 1").click()
        expect(page.locator("#works li > a")).to_have_text(["Zoë's trees"])
    with visit("/queries/titles") as page:
        files = dict(saved(page, link) for link in page.locator("#results .downloads a").all())
    assert list(files) == ["titles.ttl", "titles.nt", "titles.jsonld"]
    assert all(b"Graph queries" in content for content in files.values())


def test_a_chart_is_of_the_whole_answer_and_says_what_it_leaves_out(visit):
    with visit("/queries/numbers?page=2") as page:
        expect(page.locator("#results tbody tr")).to_have_count(5)
        expect(page.locator("#results rect")).to_have_text([f"{year}: 1" for year in range(1990, 2015)])
    with visit("/queries/per-year") as page:
        expect(page.locator("figure .note")).to_have_text("Not drawn: 1 work with no year.")


def test_a_long_answer_has_a_total_a_last_page_orders_and_a_filter_below_its_downloads(visit):
    with visit("/queries/numbers", java_script_enabled=False) as page:
        years = page.locator("#results td:first-child")
        expect(page.locator(".total")).to_have_text("1–20 of 25")
        assert page.locator(".downloads").bounding_box()["y"] < page.locator("table").bounding_box()["y"]
        page.get_by_role("link", name="Last").click()
        expect(years).to_have_text([str(year) for year in range(2010, 2015)])
        page.get_by_role("link", name="year", exact=True).click()
        expect(page.locator("[aria-sort=descending]")).to_have_text("year")
        page.get_by_label("Filter the results").fill("REP 201")
        page.keyboard.press("Enter")
        expect(years).to_have_text([str(year) for year in range(2014, 2009, -1)])
        expect(page.locator(".total")).to_have_text("5 with these words")
        page.get_by_label("Filter the results").fill("zzz")
        page.keyboard.press("Enter")
        expect(page.locator(".total")).to_have_text("0 with these words")
    with visit("/queries/top-authors") as page:
        page.locator(".bars a").first.click()
        expect(page.locator("h1")).to_have_text("Pat Test")


@pytest.mark.parametrize(
    ("query", "typed", "marked", "message"),
    [
        ("per-year", {"from": "2O15"}, "from", 'has to be an integer, not "2O15"'),
        ("per-year", {"from": "2020", "to": "2010"}, "from", "2020, which is after to"),
        ("per-year", {"to": "215"}, "to", "a year has four digits"),
        ("per-year", {"set": "labs"}, "set", "did you mean lab"),
        ("institution-works", {}, "institution", "without one of institution, q, set"),
        ("conflicts", {"from": "2015"}, "author", "needs the parameter author"),
        ("conflicts", {"author": "Nobody At All"}, "author", "Nothing here has the name “Nobody At All”"),
        ("conflicts", {"author": ANN, "from": "2999"}, "from", "has not begun"),
        ("conflicts", {"author": "12/3457"}, "author", "which the store knows nothing about"),
    ],
)
def test_a_message_marks_its_field_in_view_on_a_phone_and_the_typing_stays(visit, query, typed, marked, message):
    with visit(f"/queries/{query}", expected_status=400, **PHONE) as page:
        for name, text in typed.items():
            field(page, name).fill(text)
        run(page)
        expect(page.locator("[aria-invalid]")).to_have_id(f"parameter-{marked}")
        expect(field(page, marked)).to_have_accessible_description(re.compile(re.escape(message)))
        expect(page.locator(".remark")).to_be_in_viewport(ratio=1)
        for name, text in typed.items():
            # A person who was recognised stands beside the field, by name.
            assert text in page.evaluate("name => new FormData(document.querySelector('main form')).getAll(name)", name)


def test_an_answer_is_in_view_on_a_phone(visit):
    with visit("/queries/per-kind", **PHONE) as page:
        run(page)
        expect(page.get_by_role("heading", name="Results")).to_be_in_viewport()


def test_an_unknown_identifier_is_warned_of_above_the_answer(visit):
    with visit("/queries/author-metrics?author=12/3457") as page:
        expect(page.locator(".results > .notice")).to_contain_text('"12/3457", which the store knows nothing about')


def test_whatever_the_site_prints_or_a_user_pastes_is_understood(visit, site):
    with visit("/") as page:
        for parameter, text, name in [
            ("author", PAT, "Pat Test"),
            ("author", f"{site.url}/id/{PAT}#works", "Pat Test"),
            ("author", f"{site.url}/resource?iri={ANN}&works=2", "Ann Test"),
            ("venue", "issn/1234-5679", "Journal of Tests"),
            ("work", f"{site.url}/doi/10.5555/c", "Zoë's trees"),
            ("author", f"localhost:7878/id/{PAT}", "Pat Test"),
            ("work", "10.5555/c.", "Zoë's trees"),
            ("work", "Test, A. (2022). Trees (doi:10.5555/C).", "Zoë's trees"),
            ("work", "https://example.org/doi/full/10.5555/c?via=list", "Zoë's trees"),
        ]:
            page.goto(site.url + ("/queries/work" if parameter == "work" else "/queries/works"))
            field(page, parameter).fill(text)
            run(page)
            expect(page.get_by_role("checkbox", name=name), text).to_be_checked()


def test_a_name_is_completed_by_keyboard_with_what_tells_namesakes_apart(visit):
    with visit("/queries/author-works") as page:
        field(page, "author").press_sequentially("test an")
        expect(page.locator(".options li")).to_contain_text(["3 works · 2018–2022", "1 work · 2020 · Far Academy"])
        for key in ["ArrowDown", "ArrowDown", "Enter"]:
            page.keyboard.press(key)
        expect(page.locator(".chosen")).to_have_text(["Ann Testperson/Ann_Test"])
        page.keyboard.press("Enter")
        expect(page.locator("#results tbody a")).to_have_text(["Graph colours"])


def test_without_javascript_names_offer_their_matches_and_a_field_repeats(visit):
    with visit("/queries/find-reviewers", java_script_enabled=False, expected_status=400) as page:
        field(page, "q").fill("graph")
        field(page, "author").fill("Dee")
        page.locator(".field:has(#parameter-author)").get_by_text("Add another").click()
        page.get_by_label("Another author").fill("eve test")
        run(page)
        expect(page.locator(".matches a")).to_have_text(["Dee Test", "Eve Test"])
        for name in ["Dee Test", "Eve Test"]:
            page.locator(".matches").get_by_role("link", name=name).click()
        expect(page.locator(".chosen span")).to_contain_text(["Dee Test", "Eve Test"])
        # Dee wrote with Bob and Cyd, and Eve with an Ann.
        expect(page.locator("#results tbody a")).to_have_text(["Fay Test"])
        page.get_by_role("checkbox", name="Dee Test").uncheck()
        run(page)
        expect(page.locator("#results tbody a")).to_contain_text(["Bob Test"])


def test_with_javascript_a_field_repeats_any_number_of_times(visit):
    with visit("/queries/search") as page:
        field(page, "q").fill("colours")
        page.get_by_text("Add another").first.click()
        for words in ["warm", "notice"]:
            page.get_by_label("Another q").last.fill(words)
        run(page)
        expect(page.locator("#results tbody tr")).to_have_count(3)


@pytest.mark.parametrize(
    ("reviewer", "since", "verdict"),
    [
        (
            "person/Bob_Test",
            2019,
            f"Yes, there is a conflict for Bob Test, from 2019 to {THIS_YEAR}. The evidence: co-author.",
        ),
        ("person/Dee_Test", 2017, "The evidence: same institution."),
        ("person/Eve_Test", 2019, "Possibly a conflict for Eve Test"),
        (
            "person/Cyd_Test",
            2019,
            f"No conflict was found for Cyd Test, from 2019 to {THIS_YEAR}. This rests on 2 works of the author and 0",
        ),
        ("12/3457", 2019, "Unknown for 12/3457"),
    ],
)
def test_conflicts_answers_yes_or_no_with_the_evidence_and_the_years(visit, reviewer, since, verdict):
    with visit(address("/queries/conflicts", author=ANN, reviewer=reviewer, from_=since)) as page:
        expect(page.locator(".verdict")).to_contain_text(verdict)


def test_each_of_two_namesakes_gets_their_own_verdict_on_any_page(visit):
    asked = address(
        "/queries/conflicts", author="person/Bob_Test", reviewer=[ANN, "person/Ann_Test"], from_=2019, page=2
    )
    with visit(asked) as page:
        expect(page.locator(".verdict strong")).to_have_text(["Yes, there is a conflict", "Possibly a conflict"])
    with visit(address("/queries/conflicts", author=ANN, from_=2021)) as page:
        expect(page.locator(".verdict")).to_contain_text("The collection has 1 work of the author from 2021 on.")


def test_a_default_that_was_used_is_shown(visit):
    with visit(address("/queries/conflicts", author=ANN)) as page:
        expect(field(page, "from")).to_have_value(str(THIS_YEAR - 4))
        field(page, "from").fill("")
        run(page)
        expect(page.locator("#defaults")).to_have_text(f"By default, from is {THIS_YEAR - 4}.")


def test_what_others_add_to_an_address_does_not_spoil_its_answer(visit, site):
    with visit("/queries/per-year?from=2022&utm_source=x&fbclid=y") as page:
        expect(page.locator("#results td")).to_have_text(["2022", "1"])
        expect(page.locator(".notice")).to_have_count(0)
        page.goto(page.url + "&autor=x")
        expect(page.locator(".notice")).to_contain_text('"autor", which is no field here')
    assert site.get("/report?from=2022&utm_medium=mail").ok


def test_a_timeout_keeps_the_page_and_its_form(visit):
    with visit("/queries/endless", expected_status=504) as page:
        field(page, "word").fill("kept")
        run(page)
        expect(page.locator("#results").get_by_role("alert")).to_contain_text("3 s")
        expect(field(page, "word")).to_have_value("kept")


def test_only_a_sent_form_calls_the_other_endpoint_and_a_failure_keeps_the_form(visit, site, remote):
    with visit("/editor?example=elsewhere", expected_status=502) as page:
        for path in ["/api/elsewhere.html", "/queries/elsewhere?page=1&thing=urn:test:once"]:
            page.goto(site.url + path)
        assert remote.paths == []
        run(page)
        expect(page.locator("#results td")).to_have_text(["from afar"])
        assert len(remote.paths) == 1
        page.get_by_role("button", name="CSV").click()
        expect(page.locator("#results").get_by_role("alert")).to_contain_text("400")
        expect(field(page, "thing")).to_have_value("urn:test:once")
        field(page, "thing").fill("urn:test:broken")
        run(page)
        expect(page.locator("#results").get_by_role("alert")).to_contain_text("400")


def test_a_failed_download_stays_text_for_a_program(site):
    response = site.get("/download/per-year.csv?from=soon")
    assert (response.status_code, response.headers["Content-Type"]) == (400, "text/plain; charset=utf-8")


def test_going_back_without_the_page_cache_shows_the_form_of_the_answer(browser, offprint):
    offprint.load(crossref("a"), crossref("b", issued={"date-parts": [[2010]]}))
    with offprint.serve() as server, watched_page(browser, server.url + "/queries/works") as page:
        field(page, "author").fill("zoe")
        page.get_by_role("option", name="Zoë Test").click()
        field(page, "to").fill("2015")
        run(page)
        page.get_by_role("link", name="Title b").click()
        page.go_back()
        assert page.evaluate("performance.getEntriesByType('navigation')[0].type") == "back_forward"
        expect(page.get_by_role("checkbox", name="Zoë Test")).to_be_checked()
        expect(field(page, "to")).to_have_value("2015")
        expect(page.locator("#results tbody a")).to_have_text(["Title b"])
