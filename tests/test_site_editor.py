"""The query editor, in Chromium."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from support.browser import chromium, watched_page
from support.serving import DOI, ENDLESS_SUM, LOOK_UP

YEAR = "2015"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(samples):
    with samples.serve() as server:
        yield server


@pytest.fixture
def edit(browser, server):
    return lambda query, **options: watched_page(browser, f"{server.url}/editor?query={quote(query)}", **options)


@pytest.fixture
def with_yasqe(server):
    if server.get("/static/yasqe.min.js").status_code == 404:
        pytest.skip("the program was built without npm")


def run(page):
    page.get_by_role("button", name="Run").click()


def start_typing(page):
    page.locator(".CodeMirror").click()
    page.keyboard.press("Control+a")


def test_a_query_is_typed_and_run_by_keyboard(edit, with_yasqe):
    with edit("ASK {}") as page:
        start_typing(page)
        page.keyboard.type(LOOK_UP)
        expect(page.locator(".cm-error")).to_have_count(0)
        page.keyboard.press("Control+Enter")
        expect(page.locator("#answer td")).to_have_text([YEAR])
        expect(page.get_by_role("status")).to_contain_text("1 row in")
        page.keyboard.press("Tab")
        expect(page.get_by_role("button", name="Run")).to_be_focused()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("?work op:titl", ["op:titleKey"]), ("?work a dblp:Inp", ["dblp:Inproceedings"]), ("?work cit", ["cito:"])],
)
def test_the_stores_own_terms_are_completed(edit, with_yasqe, typed, offered):
    with edit("ASK {}") as page:
        start_typing(page)
        page.keyboard.type("ASK { " + typed, delay=10)
        expect(page.locator(".CodeMirror-hint")).to_have_text(offered)
        page.keyboard.press("Enter")
        expect(page.locator("[name=query]")).to_have_value(f"ASK {{ {typed.rpartition(' ')[0]} {offered[0]}")


@pytest.mark.parametrize("line", ["?work op:year ?year ?more", "FILTER(?year > > 2000 && BOUND(?more))"])
def test_an_error_is_shown_at_its_line(edit, with_yasqe, line):
    with edit(f"SELECT *\nWHERE {{\n  {line}\n}}", expected_status=400) as page:
        run(page)
        expect(page.locator("#messages")).to_contain_text("line 3, column")
        expect(page.locator(".CodeMirror-code > :has(.faulty-line)")).to_contain_text("?more")


def test_a_hint_is_shown(edit):
    with edit("SELECT * { ?work dblp:authorBy ?person }") as page:
        run(page)
        expect(page.locator("#messages")).to_contain_text("dblp:authoredBy")


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("ASK { ?work a dblp:Publication }", "true"),
        (f'CONSTRUCT WHERE {{ ?work op:doi "{DOI}" }}', f'"{DOI}"'),
        ('SELECT ("<img src=x onerror=alert(1)>" AS ?text) {}', "<img src=x onerror=alert(1)>"),
        ("SELECT (<javascript:alert(1)> AS ?iri) {}", "javascript:alert(1)"),
    ],
)
def test_an_answer_is_shown_as_text(edit, query, shown):
    with edit(query) as page:
        run(page)
        expect(page.locator("#answer")).to_contain_text(shown)
        expect(page.locator("#answer img, [href^='javascript:']")).to_have_count(0)


def test_a_query_is_cancelled(edit):
    with edit(ENDLESS_SUM) as page:
        run(page)
        with page.expect_event("requestfailed"):
            page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_role("status")).to_have_text("Cancelled")


def test_an_example_is_shared_by_a_link_that_runs_nothing(edit):
    with edit("ASK {}") as page:
        page.get_by_role("link", name="Works per year").click()
        # Until its script has loaded, the page shares by sending the form.
        page.wait_for_load_state()
        text = page.locator("[name=query]").input_value()
        assert "GROUP BY ?year" in text
        page.get_by_role("button", name="Link to share").click()
        link = page.get_by_label("Link to this query").input_value()
        page.goto("about:blank")
        page.goto(link)
        expect(page.locator("[name=query]")).to_have_value(text)
        expect(page.get_by_role("status")).to_be_empty()
        run(page)
        expect(page.locator("#answer th")).to_have_text(["year", "works"])


def test_without_yasqe_the_text_area_runs_queries(edit):
    with edit("ASK {}") as page:
        page.route("**/yasqe.min.js", lambda route: route.fulfill(content_type="text/javascript", body=""))
        page.reload()
        page.get_by_label("SPARQL query").fill(LOOK_UP)
        page.keyboard.press("Control+Enter")
        expect(page.locator("#answer td")).to_have_text([YEAR])


def test_without_javascript_the_text_area_submits(edit):
    with edit("ASK {}", java_script_enabled=False) as page:
        page.get_by_label("SPARQL query").fill(LOOK_UP)
        run(page)
        expect(page.locator("pre")).to_contain_text(YEAR)
