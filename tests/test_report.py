"""`report`, workbooks, formatted references and downloads."""

import collections
import csv
import datetime
import gzip
import html
import io
import json
import re
import subprocess

import networkx
import openpyxl
import pytest
from support.invented import DOI, author, crossref, openalex
from support.small_library import ANN, RECORDS

FORMULA = '=HYPERLINK("x") <script>alert(1)</script> & more'
STYLE = """<style xmlns="http://purl.org/net/xbiblio/csl" class="in-text" version="1.0">
<info><title>Test</title><id>test</id><updated>2020-01-01T00:00:00+00:00</updated></info>
<citation><layout><text variable="title"/></layout></citation>
<bibliography><layout suffix="!"><text variable="title" font-style="italic"/></layout></bibliography></style>"""


def sheets(source):
    book = openpyxl.load_workbook(io.BytesIO(source) if isinstance(source, bytes) else source)
    return {sheet.title: list(sheet.values) for sheet in book}


def workbook_of(program, *arguments):
    command = program.command("query", *arguments, "--format", "xlsx")
    done = subprocess.run(command, capture_output=True, env=program.environment(), check=True)
    return openpyxl.load_workbook(io.BytesIO(done.stdout)).active, done.stderr.decode()


def words_of(page):
    return " ".join(html.unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.S)).split())


@pytest.fixture(scope="module")
def library(new_offprint):
    program = new_offprint()
    program.load(*RECORDS, crossref("f", FORMULA.replace("<", "&lt;&#8203;"), author=[author("Ann Test", ANN)]))
    program.run("update", f"DELETE {{ <{DOI}f> rdfs:label ?old }} INSERT {{ <{DOI}f> rdfs:label '{FORMULA}' }} "
                          f"WHERE {{ <{DOI}f> rdfs:label ?old }}")  # fmt: skip
    program.run("set", "lab", ANN, "Nobody Here", status=3)
    return program


@pytest.fixture(scope="module")
def server(library):
    with library.serve() as server:
        yield server


def test_the_page_opens_with_what_it_rests_on_and_stands_alone(library, tmp_path):
    library.run("report", "-p", "set=lab", "-p", "from=2019", "--output", tmp_path / "lab.html")
    page = (tmp_path / "lab.html").read_text()
    opening, rest = words_of(page).split(" Output ", 1)
    for said in ["3 works", "Set lab", "From 2019", "Crossref 3 2024-01-01", "Funder 33%", "unknown: Nobody Here"]:
        assert said in opening
    for said in ["Ann Test 3 3", "Alpha Fund 1 33%", "Graph queries at scale Graph queries retracted", FORMULA]:
        assert said in rest
    assert "Test, A., & Test, B. (2020). Graph queries at scale." in rest
    assert not re.search(r"<script|<img|src=|<link[^>]*href=\"(?!data:)|url\(", page)


def test_the_workbook_has_a_sheet_for_each_table(library, tmp_path):
    library.run("report", "-p", "set=lab", "--output", tmp_path / "lab.xlsx")
    book = sheets(tmp_path / "lab.xlsx")
    assert next(iter(book)) == "About" and ("Set", "lab") in book["About"]
    assert book["By year"] == [("year", "works"), (2018, 1), (2020, 2), (2022, 1)]
    assert [row[1:3] for row in book["Funders"][1:]] == [("Alpha Fund", 2), ("Beta Trust", 1)]
    assert len(book["Works"]) == len(book["Compliance"]) == len(book["References"]) == 5


def test_the_route_gives_the_same_page_and_a_workbook(library, server, tmp_path):
    library.run("report", "-p", "set=lab", "--output", tmp_path / "lab.html")
    response = server.get("/report?set=lab")
    assert response.text == (tmp_path / "lab.html").read_text().rstrip()
    assert "script-src" not in response.headers["Content-Security-Policy"]
    for address in ["/report.xlsx?set=lab", "/report?set=lab&format=xlsx"]:
        response = server.get(address)
        assert "report.xlsx" in response.headers["Content-Disposition"] and "By kind" in sheets(response.content)
    assert "No work of the store meets" in server.get("/report?from=2090").text
    assert [server.get("/report?" + wrong).status_code for wrong in ["sett=lab", "set=x", "style=x"]] == [400] * 3


def test_a_wrong_report_leaves_the_last_one(library, tmp_path):
    (tmp_path / "last.html").write_text("last")
    assert "did you mean from" in library.run("report", "-p", "form=1", "-o", tmp_path / "last.html", status=2).stderr
    assert (tmp_path / "last.html").read_text() == "last"
    assert ".html or .xlsx" in library.run("report", "-o", tmp_path / "report.pdf", status=2).stderr


def test_a_template_and_its_queries_can_be_replaced(library, tmp_path):
    assert "<!doctype html>" in library.run("report", "--show-template").stdout
    (tmp_path / "mine.rq").write_text("SELECT (COUNT(*) AS ?n) { ?work a op:SelectedWork ; cito:cites [] }")
    (tmp_path / "report.html").write_text('{{ table("Mine", "mine").rows[0].n }} {{ args.title }}')
    for output in ["out.html", "out.xlsx"]:
        library.run("report", "--queries", tmp_path, "-p", "to=2018", "-p", "title=<b>", "-o", tmp_path / output)
    assert (tmp_path / "out.html").read_text() == "3 &lt;b&gt;\n"
    assert sheets(tmp_path / "out.xlsx")["Mine"] == [("n",), (3,)]
    (tmp_path / "bad.html").write_text("\n{{ table( }}")
    done = library.run("report", "--template", tmp_path / "bad.html", "-o", tmp_path / "out.html", status=1)
    assert "your template:2" in done.stderr


def test_a_cell_has_its_type_and_text_is_never_a_formula(library):
    values = f"'{FORMULA}' '007' 7 1.5 true '2020-02-03'^^xsd:date 12345678901234567 'NaN'^^xsd:double UNDEF <urn:a>"
    sheet, _ = workbook_of(library, f"SELECT ?value {{ VALUES ?value {{ {values} }} }}")
    day = datetime.datetime(2020, 2, 3)
    assert [cell.value for cell in sheet["A"]] == [
        *["value", FORMULA, "007", 7, 1.5, True, day, "12345678901234567", "NaN", None, "urn:a"]
    ]
    assert sheet["A2"].data_type == "s"


def test_text_too_long_for_a_cell_is_marked_and_reported(library):
    sheet, said = workbook_of(library, f"SELECT ('{'é' * 40_000}' AS ?long) {{}}")
    assert sheet["A2"].value.endswith("[cut short]") and len(sheet["A2"].value) <= 32_767 and "in long" in said


def test_references_are_in_apa_unless_another_style_is_named(offprint, tmp_path):
    facts = {"container-title": ["Journal of Tests"], "volume": "7", "issue": "2", "page": "1-9"}
    offprint.load(crossref("a", "Graph queries", author=[author("Ann B. Test"), author("Zoë Other")], **facts))

    def formatted(*arguments, name="references", status=0):
        done = offprint.run("query", "works", "--format", name, *arguments, status=status)
        return done.stderr if status else done.stdout

    assert formatted() == f"Test, A. B., & Other, Z. (2020). Graph queries. Journal of Tests, 7(2), 1–9. {DOI}a\n"
    assert formatted("-p", "style=ieee").startswith("[1] A. B. Test and Z. Other, “Graph queries,” Journal of Tests,")
    assert "<i>Journal of Tests</i>, <i>7</i>(2)" in formatted(name="references-html")
    (tmp_path / "own.csl").write_text(STYLE)
    assert formatted("-p", f"style={tmp_path / 'own.csl'}") == "Graph queries!\n"
    assert "did you mean ieee" in formatted("-p", "style=ieeee", status=2)
    with offprint.serve() as server:
        assert server.get("/download/works.references", params={"style": tmp_path / "own.csl"}).status_code == 400


@pytest.mark.parametrize("style", ["apa", "mla", "chicago-author-date", "harvard-cite-them-right", "vancouver"])
def test_works_that_are_cited_alike_keep_their_authors(offprint, style):
    bylines = {"Why?": ["Ann Lee", "Bo One", "Cy Two"], "How": ["Ann Lee", "Di Three", "Ed Four"]}
    bylines |= {"What": ["Ed Wang"], "Who": ["Gil Wang"]}
    offprint.load(*(crossref(title, title, author=[*map(author, names)]) for title, names in bylines.items()))
    lines = offprint.run("query", "works", "--format", "references", "-p", f"style={style}").stdout.splitlines()
    for title, names in bylines.items():
        [line] = [line for line in lines if title in line]
        initial, family = names[0][0], names[0].split()[1]
        assert re.search(rf"{family},? {initial}|———", line) and "2020a" not in line and "?." not in line
        assert style == "mla" or all(name.split()[1] in line for name in names)


def test_a_long_list_is_ordered_numbered_and_disambiguated_as_a_short_one(offprint):
    names = [f"Ann Test{first}{second}" for first in "abcdefghijkl" for second in "abcdefghij"]
    records = [crossref(at, f"Title {at * 7 % 120}", author=[author(name)]) for at, name in enumerate(names)]
    offprint.load(*records, crossref("x", "Zebra", author=[author(names[0])]))
    apa = offprint.run("query", "works", "--format", "references").stdout.splitlines()
    assert [line.split(",")[0] for line in apa[1:]] == [name.split()[1] for name in names]
    assert "(2020a). Title 0" in apa[0] and "(2020b). Zebra" in apa[1]
    ieee = offprint.run("query", "works", "--format", "references", "-p", "style=ieee").stdout.splitlines()
    assert [line.split()[0] for line in ieee] == [f"[{number}]" for number in range(1, 122)]


def test_references_keep_text_as_text_and_mark_what_is_retracted(server):
    page = server.get("/download/works.html").text
    assert "<script" not in page and FORMULA in words_of(page).replace("“", '"').replace("”", '"')
    assert [line for line in page.splitlines() if "[Retracted]" in line and DOI + "r" in line]


def test_a_download_has_all_rows_and_a_name(offprint):
    offprint.load(*(crossref(number) for number in range(130)))
    with offprint.serve() as server:
        assert len(server.get("/api/works.csv").text.splitlines()) == 101
        response = server.get("/download/works.csv?page=2")
        assert len(response.text.splitlines()) == 131
        assert response.headers["Content-Disposition"] == 'attachment; filename="works.csv"'
        assert len(sheets(server.get("/download/works.xlsx").content)["Answer"]) == 131
        assert 'filename="works.txt"' in server.get("/download/works.references").headers["Content-Disposition"]
        assert [server.get("/download/" + name).status_code for name in ["works", "wroks.csv"]] == [400, 404]


def test_compliance_and_impact_follow_the_records(offprint):
    def licence(address, *start):
        return {"URL": address, "content-version": "vor", "start": {"date-parts": [start]}}

    cc_by, own = "https://creativecommons.org/licenses/by/4.0/", "https://example.org/terms"
    march = {"issued": {"date-parts": [[2020, 3, 9]]}}
    measured = {"fwci": 3.0, "citation_normalized_percentile": {"value": 0.95}, "open_access": {"oa_status": "hybrid"}}
    fee = {"apc_paid": {"value": 2000, "currency": "EUR", "value_usd": 2200}}
    corresponding = [{"author": {"display_name": "Zoë Test"}, "is_corresponding": True}]
    offprint.load(
        crossref("a", license=[licence(own, 2020, 3, 9), licence(cc_by, 2021, 3, 9)], **march),
        openalex(1, "a", authorships=corresponding, **measured, **fee),
        crossref("b", license=[licence(cc_by, 2020, 2, 1)], **march),
        openalex(2, "b", fwci=0.0, citation_normalized_percentile={"value": 0.15}),
        crossref("c", license=[licence(own, 2021, 1, 1)], **march),
        crossref("d", license=[licence(cc_by, 2020, 6, 1)]),
    )
    columns = ["access", "licenseClass", "embargoMonths", "correspondingAuthors", "paidFee", "paidFeeUsd"]
    assert [[row.get(column) for column in columns] for row in offprint.rows("compliance")] == [
        ["hybrid", "cc-by", 12, "Zoë Test", 2000, 2200],
        [None, "cc-by", 0, None, None, None],
        [None, "other", None, None, None, None],
        [None, "cc-by", None, None, None, None],
    ]
    counts = {"works": 4, "worksWithCount": 0, "worksWithFwci": 2, "worksWithPercentile": 2, "top10": 1, "top1": 0}
    assert offprint.rows("impact") == [counts | {"meanFwci": 1.5, "meanPercentile": 0.55}]


def test_keywords_are_counted_in_any_case_and_topics_by_year(offprint):
    later = {"issued": {"date-parts": [[2021]]}}
    offprint.load(
        crossref("a", subject=["RDF", "rdf", "C++"]),
        crossref("b", subject=["Rdf", "c++", "C"], **later),
        *(openalex(number, primary_topic={"display_name": "Graphs"}) for number in [1, 2]),
    )
    assert offprint.rows("keyword-network") == [{"source": "c++", "target": "rdf", "weight": 2}]
    assert [tuple(row.values()) for row in offprint.rows("keywords-per-year", to=2020)] == [
        ("c++", 2020, 1, 1),
        ("rdf", 2020, 1, 1),
    ]
    assert offprint.rows("topics-per-year") == [{"topic": "Graphs", "year": 2020, "works": 2, "total": 2}]


def dblp_hits(data):
    for path in (data / "corpus/dblp/search-api").iterdir():
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            result = json.load(file)["result"]
        yield from (hit["info"] for hit in result["hits"].get("hit", []))


def test_a_report_on_fifteen_prolific_authors_agrees_with_the_raw_records(data, offprint, tmp_path):
    works_of, names, year_of = collections.defaultdict(set), {}, {}
    for hit in dblp_hits(data):
        listed = hit.get("authors", {}).get("author", [])
        year_of[hit["key"]] = int(hit["year"])
        for person in [] if hit["type"] == "Editorship" else listed if isinstance(listed, list) else [listed]:
            works_of[person["@pid"]].add(hit["key"])
            names[person["@pid"]] = person["text"]
    staff = sorted(works_of, key=lambda pid: (-len(works_of[pid]), pid))[:15]
    first_year = {pid: 2008 + at for at, pid in enumerate(staff) if at % 2}
    with open(tmp_path / "staff.csv", "w", encoding="utf-8", newline="") as file:
        rows = [[names[pid], pid if at % 3 else "", first_year.get(pid)] for at, pid in enumerate(staff)]
        csv.writer(file).writerows([["Name", "dblp", "From"], *rows])
    own = {pid: {key for key in works_of[pid] if year_of[key] >= first_year.get(pid, 0)} for pid in staff}

    offprint.run("load", data / "corpus/dblp/search-api")
    offprint.run("set", "lab", tmp_path / "staff.csv")
    offprint.run("report", "-p", "set=lab", "--output", tmp_path / "lab.xlsx")
    book, keys = sheets(tmp_path / "lab.xlsx"), set().union(*own.values())
    assert len(book["Works"]) - 1 == len(book["References"]) - 1 == len(keys)
    assert dict(book["By year"][1:]) == collections.Counter(year_of[key] for key in keys)
    by_person = {person.split("/pid/")[1]: total for person, *_, total in book["By person"][1:]}
    assert by_person == {pid: len(keys) for pid, keys in own.items() if keys}


def test_two_vendors_exports_give_references_retractions_and_keywords(data, offprint):
    exports = [data / "exports" / name for name in ["pybibx_mcda_scopus.bib.gz", "pybibx_mcda_wos.bib.gz"]]
    offprint.run("load", "--link", *exports)
    most = offprint.rows("top-references", page=1)[0]
    retraction = f"Record ID,OriginalPaperDOI,RetractionNature,RetractionDate\n1,{most['cited']},Retraction,1/2/2026\n"
    offprint.run("load", "-", stdin=retraction)
    citing = {row["work"] for row in offprint.rows("cites-retracted") if row["cited"] == most["cited"]}
    assert len(citing) == most["citedBy"] > 10 and most["reference"]
    network = networkx.parse_graphml(offprint.run("query", "keyword-network", "--format", "graphml").stdout)
    assert "decision" in max(network, key=network.degree)
