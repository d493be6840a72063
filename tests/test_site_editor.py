"""The query editor, in Chromium."""

import csv
import io
import json
import os
import re
import signal
from urllib.parse import quote

import openpyxl
import pytest
import rdflib
from playwright.sync_api import expect
from support.browser import watched_page
from support.serving import DOI, ENDLESS_ROWS, ENDLESS_SUM, LOOK_UP, workers

YEAR = "2015"
PHONE = {"width": 390, "height": 664}
GRAPH = f'CONSTRUCT WHERE {{ ?work op:doi "{DOI}" }}'
REFUSE_STORAGE = """Object.defineProperty(window, "sessionStorage", {
    get() { throw new DOMException("refused", "SecurityError"); },
})"""


def numbers(count):
    """A query whose rows are the numbers from 1 to `count`, in no set order."""
    thousands = " ".join(map(str, range(0, count, 1000)))
    units = " ".join(map(str, range(1, min(count, 1000) + 1)))
    return f"SELECT (?thousand + ?unit AS ?n) {{ VALUES ?thousand {{ {thousands} }} VALUES ?unit {{ {units} }} }}"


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


@pytest.fixture(params=["yasqe", "text area"])
def page_of_each_build(request, edit):
    with edit("ASK {}") as page:
        if request.param == "yasqe":
            request.getfixturevalue("with_yasqe")
        else:
            remove_yasqe(page)
        yield page


def remove_yasqe(page):
    page.route("**/yasqe.min.js", lambda route: route.fulfill(content_type="text/javascript", body=""))
    page.reload()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def run(page):
    press(page, "Run")


def start_typing(page):
    page.locator(".CodeMirror, [name=query]").filter(visible=True).click()
    page.keyboard.press("Control+a")


def write(page, text):
    start_typing(page)
    page.keyboard.insert_text(text)
    expect_on_screen(page, text)


def expect_on_screen(page, line):
    if page.locator(".CodeMirror").count():
        expect(page.locator(".CodeMirror-line")).to_have_text([line])
    else:
        expect(page.get_by_label("SPARQL query")).to_have_value(line)


def expect_shown_and_sent(page, line):
    expect_on_screen(page, line)
    with page.expect_request("**/sparql") as request:
        run(page)
    assert request.value.post_data_json == {"query": line}


def lines(page):
    return [line.strip() for line in page.locator("[name=query]").input_value().split("\n")]


def column(page, number=1):
    return page.locator(f"#answer td:nth-child({number})")


def download(page, name):
    """The saved file's name and bytes."""
    with page.expect_download() as saved:
        press(page, name)
    assert page.context.pages == [page]
    return saved.value.suggested_filename, saved.value.path().read_bytes()


def read_csv(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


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


def test_enter_after_a_complete_word_starts_a_new_line(edit, with_yasqe):
    longer_words = {
        "SELECT ?workTitle ?work": "?workTitle",
        "ASK { ?work dblp:publishedIn": "dblp:publishedInStream",
        # The vocabulary has this term, and no triple of the store does.
        "ASK { ?work op:score": "op:score_genre_editorial",
        "insert data": "datacite:",
    }
    with edit("ASK {}") as page:
        for line, longer in longer_words.items():
            start_typing(page)
            page.keyboard.type(line[:-1])
            expect(page.locator(".CodeMirror-hints")).to_contain_text(longer)
            page.keyboard.type(line[-1] + "\n")
            assert lines(page) == [line, ""]


def test_enter_starts_a_new_line_while_the_terms_are_on_their_way(edit, with_yasqe):
    with edit("ASK {}") as page:
        page.route("**/site-properties.json", lambda route: None)
        start_typing(page)
        page.keyboard.type("ASK { ?work op")
        expect(page.locator(".CodeMirror-hint")).to_have_text(["op:"])
        with page.expect_request("**/site-properties.json"):
            page.keyboard.type(":year")
        page.keyboard.press("Enter")
        assert lines(page) == ["ASK { ?work op:year", ""]


def test_a_variable_is_completed_only_when_chosen(edit, with_yasqe):
    with edit("ASK {}") as page:
        start_typing(page)
        page.keyboard.type("SELECT ?workTitle ?w")
        expect(page.locator(".CodeMirror-hint")).to_have_text(["?workTitle"])
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        page.keyboard.type(" ?work")
        expect(page.locator(".CodeMirror-hint")).to_have_text(["?workTitle"])
        page.keyboard.press("Enter")
        page.keyboard.type("?work")
        expect(page.locator(".CodeMirror-hint")).to_have_text(["?workTitle"])
        page.keyboard.press("Tab")
        assert lines(page) == ["SELECT ?workTitle ?workTitle ?work", "?work"]
        expect(page.get_by_role("button", name="Run")).to_be_focused()


def test_each_visit_keeps_its_text_through_a_reload_and_going_back(page_of_each_build, server):
    page = page_of_each_build
    write(page, LOOK_UP)
    page.reload()
    expect_shown_and_sent(page, LOOK_UP)
    page.evaluate("window.isSameDocument = true")
    page.goto(f"{server.url}/editor?query={quote(GRAPH)}")
    expect_on_screen(page, GRAPH)
    write(page, "ASK { ?a ?b ?c }")
    page.go_back()
    assert page.evaluate("window.isSameDocument") is None, "the page came from the cache"
    expect_shown_and_sent(page, LOOK_UP)
    page.go_forward()
    expect_shown_and_sent(page, "ASK { ?a ?b ?c }")


def test_text_survives_sharing_and_a_jump_within_the_page(edit):
    with edit("ASK {}") as page:
        press(page, "Link to share")
        write(page, LOOK_UP)
        page.get_by_role("link", name="Skip to the content").press("Enter")
        page.wait_for_function("() => location.hash && history.state")
        page.reload()
        expect_shown_and_sent(page, LOOK_UP)


def test_a_fresh_visit_shows_its_address_and_the_bare_editor_the_last_text(edit, server):
    with edit("ASK {}") as page:
        write(page, LOOK_UP)
        with page.expect_event("load"):
            page.evaluate("location.assign(location.href)")
        expect_on_screen(page, "ASK {}")
        page.goto(server.url + "/editor")
        expect_shown_and_sent(page, LOOK_UP)


def test_text_survives_a_reload_where_storage_is_refused(edit):
    with edit("ASK {}") as page:
        page.add_init_script(REFUSE_STORAGE)
        page.reload()
        write(page, LOOK_UP)
        page.reload()
        expect_shown_and_sent(page, LOOK_UP)


def test_rows_are_saved_in_each_format_whatever_was_typed_since(edit):
    with edit(LOOK_UP) as page:
        run(page)
        expect(page.locator("#downloads button:visible")).to_have_text(["CSV", "Excel", "TSV", "JSON"])
        write(page, GRAPH)

        name, content = download(page, "CSV")
        assert (name, read_csv(content)) == ("answer.csv", [["year"], [YEAR]])
        name, content = download(page, "Excel")
        sheet = openpyxl.load_workbook(io.BytesIO(content)).active
        assert (name, list(sheet.values)) == ("answer.xlsx", [("year",), (int(YEAR),)])
        assert download(page, "TSV") == ("answer.tsv", f"?year\n{YEAR}\n".encode())
        name, content = download(page, "JSON")
        years = [row["year"]["value"] for row in json.loads(content)["results"]["bindings"]]
        assert (name, years) == ("answer.json", [YEAR])


@pytest.mark.filterwarnings("ignore:ConjunctiveGraph is deprecated")
def test_a_graph_is_shown_as_triples_and_saved_in_each_format(edit):
    with edit(GRAPH) as page:
        run(page)
        expect(page.locator("#total")).to_have_text("1 triple")
        expect(page.locator("#answer td:not(:first-child)")).to_have_text(["op:doi", DOI])
        expect(page.locator("#downloads button:visible")).to_have_text(["Turtle", "JSON-LD"])
        for button, expected_name in {"Turtle": "answer.ttl", "JSON-LD": "answer.jsonld"}.items():
            name, content = download(page, button)
            graph = rdflib.Graph().parse(data=content, format=button.lower())
            assert (name, list(graph.objects())) == (expected_name, [rdflib.Literal(DOI)])


def test_a_failing_download_says_so_and_keeps_the_page(edit):
    with edit(LOOK_UP, expected_status=503) as page:
        run(page)
        expect(column(page)).to_have_text([YEAR])
        write(page, GRAPH)
        page.route("**/sparql", lambda route: route.fulfill(status=503, body="the server is busy"))
        press(page, "CSV")
        expect(page.locator("#download-messages")).to_have_text("The CSV file was not saved: the server is busy")
        expect_on_screen(page, GRAPH)
        expect(column(page)).to_have_text([YEAR])


def test_a_long_answer_has_its_first_rows_its_total_and_a_whole_download(edit):
    with edit(numbers(119_000)) as page:
        run(page)
        expect(page.locator("#total")).to_have_text("119,000 rows", timeout=60_000)
        expect(column(page)).to_have_count(50)
        expect(page.locator("#held")).to_contain_text("order and filter cover only the first 50,000 rows")
        _, content = download(page, "CSV")
        assert sorted(int(number) for (number,) in read_csv(content)[1:]) == list(range(1, 119_001))


def test_of_long_rows_only_some_are_held(edit):
    with edit("ASK {}") as page:
        body = "?text\n" + f'"{"x" * 999_999}"\n' * 15
        page.route("**/sparql", lambda route: route.fulfill(content_type="text/tab-separated-values", body=body))
        run(page)
        expect(page.locator("#total")).to_have_text("15 rows")
        expect(page.locator("#held")).to_contain_text(re.compile("only the first (9|10) rows"))
        expect(column(page).first).to_contain_text("999,999 characters in all")


def test_an_answer_that_breaks_off_has_no_total(browser, samples):
    with samples.serve() as server, browser.new_page() as page:
        page.goto(f"{server.url}/editor?query={quote(ENDLESS_ROWS)}")
        run(page)
        expect(page.locator("#total")).to_contain_text("so far", timeout=60_000)
        for worker in workers(server):
            os.kill(worker, signal.SIGKILL)
        expect(page.locator("#messages")).to_contain_text("broke off")
        expect(page.locator("#total")).to_contain_text("total unknown")
        expect(page.get_by_role("status")).to_be_empty()
        expect(page.locator("#answer tbody tr")).to_have_count(50)


def test_an_answer_that_ends_within_a_row_has_no_total(edit):
    with edit("ASK {}") as page:
        page.route("**/sparql", lambda route: route.fulfill(content_type="text/tab-separated-values", body="?n\n1\n2"))
        run(page)
        expect(page.locator("#messages")).to_contain_text("broke off")
        expect(page.locator("#total")).to_have_text("Stopped after 1 row; total unknown")


def test_rows_are_paged_ordered_and_filtered_under_their_downloads(edit):
    def texts(numbers):
        return [str(number) for number in numbers]

    with edit(numbers(120) + " ORDER BY ?n") as page:
        run(page)
        expect(page.locator("#total")).to_have_text("120 rows")
        expect(page.locator("#held")).to_be_hidden()
        assert page.locator("#downloads").bounding_box()["y"] < page.locator("#answer").bounding_box()["y"]
        press(page, "Last")
        expect(page.locator("#pages")).to_contain_text("Page 3 of 3")
        expect(column(page)).to_have_text(texts(range(101, 121)))
        press(page, "Previous")
        expect(column(page)).to_have_text(texts(range(51, 101)))

        page.get_by_role("button", name="n", exact=True).press("Enter")
        expect(page.locator("#answer th")).to_have_attribute("aria-sort", "ascending")
        page.keyboard.press("Space")
        expect(page.locator("#answer th")).to_have_attribute("aria-sort", "descending")
        expect(column(page)).to_have_text(texts(range(120, 70, -1)))

        page.get_by_label("Filter the rows").fill("11")
        expect(column(page)).to_have_text(texts([*range(119, 109, -1), 11]))
        expect(page.locator("#range")).to_have_text("1–11 of 11 matching")


def test_numbers_are_ordered_by_value_and_text_by_the_alphabet(edit):
    with edit('SELECT ?value { VALUES ?value { "Zoë" 10 UNDEF -2 "émile" 9.5 -10 2e1 "adam" 9.25 } }') as page:
        run(page)
        press(page, "value")
        expect(column(page)).to_have_text(["-10", "-2", "9.25", "9.5", "10", "20", "adam", "émile", "Zoë", ""])
        page.get_by_label("Filter the rows").fill("ZOE")
        expect(column(page)).to_have_text(["Zoë"])


def test_terms_are_shown_as_they_are(edit):
    shown = {
        '"plain"': "plain",
        '""': '""',
        "UNDEF": "",
        "-1.5": "-1.5",
        "true": "true xsd:boolean",
        '"2015"^^xsd:gYear': "2015 xsd:gYear",
        '"x"^^<urn:test:type>': "x urn:test:type",
        '"chat"@fr': "chat @fr",
        r'"a\tb\n\"c\" \\n é"': 'a\tb\n"c" \\n é',
        "dblp:Article": "dblp:Article",
        "<<( <urn:test:a> op:year 2015 )>>": "<<( urn:test:a op:year 2015 )>>",
        '<<( <urn:test:a> rdf:reifies <<( <urn:test:b> rdfs:label "x )>> y"@en )>> )>>': (
            '<<( urn:test:a rdf:reifies <<( urn:test:b rdfs:label "x )>> y" @en )>> )>>'
        ),
    }
    with edit(f"SELECT ?term (BNODE() AS ?blank) {{ VALUES ?term {{ {' '.join(shown)} }} }}") as page:
        run(page)
        expect(column(page)).to_have_count(len(shown))
        assert [text.replace("\xa0", " ") for text in column(page).all_text_contents()] == list(shown.values())
        links = column(page).last.get_by_role("link")
        expect(links).to_have_text(["urn:test:a", "rdf:reifies", "urn:test:b", "rdfs:label"])
        expect(links.first).to_have_attribute("href", "./resource?iri=urn%3Atest%3Aa")
        expect(column(page, 2).first).to_have_text(re.compile(r"^_:\w+$"))
        expect(column(page, 2).get_by_role("link")).to_have_count(0)


@pytest.mark.parametrize(
    ("query", "outcome"),
    [("SELECT * { ?subject ?property ?value }", "#answer td"), ("SELECT", "#messages .notice")],
)
def test_on_a_phone_the_outcome_comes_into_view(edit, query, outcome):
    with edit(query, viewport=PHONE, expected_status=400) as page:
        run(page)
        expect(page.locator(outcome).first).to_be_in_viewport(ratio=0.9)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@pytest.mark.parametrize("line", ["?work op:year ?year ?more", "FILTER(?year > > 2000 && BOUND(?more))"])
def test_an_error_is_shown_at_its_line(edit, with_yasqe, line):
    with edit(f"SELECT *\nWHERE {{\n  {line}\n}}", expected_status=400) as page:
        run(page)
        expect(page.locator("#messages")).to_contain_text("line 3, column")
        expect(page.locator(".CodeMirror-code > :has(.faulty-line)")).to_contain_text("?more")


def test_a_hint_is_shown(edit):
    with edit("SELECT * { ?work dblp:authorBy ?person ; <urn:test:é%41> ?other }") as page:
        run(page)
        expect(page.locator("#messages")).to_contain_text("dblp:authoredBy")
        expect(page.locator("#messages")).to_contain_text("<urn:test:é%41>")


def test_an_answer_is_shown_as_text(edit):
    shown = {
        "ASK { ?work a dblp:Publication }": "true",
        GRAPH: DOI,
        'SELECT ("<img src=x onerror=alert(1)>" AS ?text) {}': "<img src=x onerror=alert(1)>",
        "SELECT (<javascript:alert(1)> AS ?iri) {}": "javascript:alert(1)",
    }
    with edit("ASK {}") as page:
        for query, text in shown.items():
            write(page, query)
            run(page)
            expect(page.locator("#answer")).to_contain_text(text)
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
        remove_yasqe(page)
        page.get_by_label("SPARQL query").fill(LOOK_UP)
        page.keyboard.press("Control+Enter")
        expect(page.locator("#answer td")).to_have_text([YEAR])


def test_without_javascript_the_text_area_submits(edit):
    with edit("ASK {}", java_script_enabled=False) as page:
        page.get_by_label("SPARQL query").fill(LOOK_UP)
        run(page)
        expect(page.locator("pre")).to_contain_text(YEAR)
