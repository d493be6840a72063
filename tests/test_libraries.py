"""The files that people already have: their own libraries, and vendors' exports."""

import csv
import io
import json

import openpyxl
import pytest
import rispy
from support.files import converter, tar, zipped
from support.invented import DOI, MINTED, author, crossref, dblp_hit, objects, openalex, quads, stats, titles

EID, UT = "2-s2.0-85000000001", "WOS:000000000000001"
IN_SCOPUS = f"https://www.scopus.com/inward/record.uri?eid={EID}"


def bib(title, key="key", **fields):
    fields = {"author": "Test, Ann", "title": title, "journal": "Journal of Tests", "year": "2020"} | fields
    return f"@article{{{key},\n" + "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items()) + "}\n"


def ris(title, **tags):
    tags = {"TY": "JOUR", "TI": title, "AU": "Test, Ann", "T2": "Journal of Tests", "PY": "2020"} | tags
    return "".join(f"{tag}  - {value}\n" for tag, value in tags.items()) + "ER  - \n"


def csl(title, key="key", **members):
    item = {"id": key, "type": "article-journal", "title": title, "container-title": "Journal of Tests"}
    item |= {"author": [{"family": "Test", "given": "Ann"}], "issued": {"date-parts": [[2020]]}}
    return json.dumps(item | members) + "\n"


def medline(title, pmid=1):
    return f"PMID- {pmid}\nDP  - 2020\nTI  - {title}\nFAU - Test, Ann\nJT  - Journal of Tests\n\n"


def pubmed_xml(*articles):
    """Each article is a PubMed id and a title, and has a line to itself after the first."""
    start, end = "<PubmedArticle><MedlineCitation>", "</MedlineCitation></PubmedArticle>\n"
    body = "<PMID>{}</PMID><Article><ArticleTitle>{}</ArticleTitle></Article>"
    return f"<PubmedArticleSet>\n{''.join(start + body.format(*item) + end for item in articles)}</PubmedArticleSet>"


def wos(title, number=1):
    return f"PT J\nAU Test, A\nTI {title}\nSO JOURNAL OF TESTS\nPY 2020\nUT WOS:{number:015}\nER\n\n"


def table(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def scopus(*names):
    header = ["Authors", "Title", "Year", "Source title", "Cited by", "EID"]
    numbered = enumerate(names, 1)
    return [header, *(["Test A.", name, 2020, "Journal of Tests", 7, f"{EID[:-1]}{n}"] for n, name in numbered)]


WOS_TABLE = [
    ["PT", "AU", "AF", "TI", "SO", "CR", "TC", "PY", "DI", "UT"],
    ["J", "Test, Z; Sample, B", "Test, Zoë; Sample, Bo", '"Tabs" at work', "JOURNAL OF TESTS"]
    + ["Test A, 2001, J TESTS, V1, P1, DOI 10.5555/cited; Test B, 1999, BOOK", 3, 2020, "10.5555/a", UT],
]
PERSONAL = pytest.mark.parametrize("entry", [bib, ris, csl])


@pytest.fixture
def load(offprint, tmp_path):
    """Writes a file, and loads it into the test's store."""

    def run(content, *arguments, name="library", status=0):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return offprint.run("load", *arguments, tmp_path / name, status=status)

    return run


@pytest.fixture
def convert(offprint, tmp_path_factory):
    return converter(offprint, tmp_path_factory)


def works(conversion):
    """The titles of a conversion, without those of its venues."""
    return [title for title in conversion.titles if title.lower() != "journal of tests"]


def every(program, path):
    return program.values(f"SELECT ?value {{ ?work a dblp:Publication ; {path} ?value }}")


@PERSONAL
def test_loading_an_entry_without_an_identifier_again_adds_nothing(offprint, load, entry):
    load(entry("One"))
    before = quads(offprint)
    assert "0 new, 0 refreshed, 1 unchanged" in load(entry("One"), name="copy").stderr
    assert (titles(offprint), quads(offprint)) == (["One"], before)


@pytest.mark.parametrize(
    ("entry", "keywords", "key"), [(bib, "keywords", "key"), (ris, "KW", "ID"), (csl, "keyword", "key")]
)
def test_new_keywords_and_a_new_citation_key_update_an_entry(offprint, load, entry, keywords, key):
    load(entry("One", **{keywords: "old", key: "test2020"}))
    (work,) = offprint.values("SELECT ?work { ?work a dblp:Publication }")
    load(entry("One", **{keywords: "new", key: "test2020one"}))
    assert offprint.rows("SELECT * { ?work dc:subject ?keyword }") == [{"work": work, "keyword": "new"}]
    assert stats(offprint)["records"] == 1


@pytest.mark.parametrize(
    ("entry", "field", "values"),
    [(bib, "number", "12"), (bib, "pages", "19"), (bib, "month", ["jan", "feb"]), (ris, "IS", "12")]
    + [(ris, "VL", "12"), (csl, "issue", "12"), (ris, "SP", "19")],
)
def test_two_editorials_of_one_journal_stay_two(offprint, load, entry, field, values):
    load("".join(entry("Editorial", **{field: value}) for value in values))
    assert titles(offprint) == ["Editorial", "Editorial"]


JOINED = {
    "doi": [bib("A", doi="10.5555/A"), ris("B", DO=DOI + "a"), json.dumps(crossref("a"))],
    "pubmed": [bib("A", pmid="123"), csl("B", note="PMID: 123"), medline("C", 123)],
    "arxiv": [
        bib("A", eprint="2001.00001v2", archiveprefix="arXiv"),
        ris("B", UR="https://arxiv.org/abs/2001.00001"),
        csl("C", DOI="10.48550/arXiv.2001.00001"),
    ],
    "scopus": [table(scopus("A")), ris("B", DB="Scopus", UR=IN_SCOPUS), bib("C", url=IN_SCOPUS)],
    "wos": [wos("A"), ris("B", AN=UT, ID="7"), bib("C", **{"unique-id": UT})],
    "bridge": [medline("A", 123), json.dumps(crossref("a")), bib("C", doi="10.5555/a", pmid="123")],
}


@pytest.mark.parametrize("files", JOINED.values(), ids=JOINED)
def test_records_join_by_an_identifier_in_any_order(new_offprint, files):
    graphs = []
    for first in range(len(files)):
        program = new_offprint()
        for content in files[first:] + files[:first]:
            program.run("load", "-", stdin=content)
        graphs.append(quads(program))
    assert (stats(program)["records"], stats(program)["works"]) == (3, 1)
    assert all(graph == graphs[0] for graph in graphs)


def test_vendors_bibtex_and_ris_do_not_replace_each_other(offprint, load):
    load(bib("A", doi="10.5555/a", source="Scopus", url=IN_SCOPUS, author_keywords="1"))
    load(bib("A", doi="10.5555/a", keywords="2", **{"unique-id": UT}))
    load(ris("A", DO="10.5555/a", DB="Scopus", UR=IN_SCOPUS, KW="3"))
    load(ris("A", DO="10.5555/a", AN=UT, KW="4"))
    assert stats(offprint)["records_by_source"] == {"scopus": 2, "wos": 2}
    assert objects(offprint, DOI + "a", "dc:subject|op:scopusId|op:wosId") == sorted([*"1234", EID, UT])


@PERSONAL
def test_replace_drops_a_deleted_entry_and_a_mended_titles_old_form(offprint, load, entry):
    load(entry("Deleted") + entry("Kept") + entry("Mispelt"))
    load(entry("Kept") + entry("Misspelt"), "--replace")
    assert titles(offprint) == ["Kept", "Misspelt"]
    offprint.run("verify")


def test_without_replace_a_deleted_entry_stays(offprint, load):
    load(bib("Deleted") + bib("Kept"))
    load(bib("Kept"))
    assert titles(offprint) == ["Deleted", "Kept"]


def test_replace_keeps_a_record_until_no_file_gives_it(offprint, load):
    load(bib("Mine") + bib("Shared"), name="mine")
    load(bib("Shared") + bib("Yours"), name="yours")
    load(bib("Mine"), "--replace", name="mine")
    assert titles(offprint) == ["Mine", "Shared", "Yours"]
    load(bib("Yours"), "--replace", name="yours")
    assert titles(offprint) == ["Mine", "Yours"]


def test_replace_drops_nothing_for_a_file_with_rejects(offprint, load):
    load(bib("Damaged") + bib("Deleted") + bib("Kept"))
    load(bib("Damaged {") + bib("Kept"), "--replace", status=3)
    assert titles(offprint) == ["Damaged", "Deleted", "Kept"]


def test_replace_on_a_folder_drops_what_a_deleted_file_gave(offprint, load, tmp_path):
    load(bib("Deleted"), name="old.bib")
    load(bib("Kept"), name="new.bib")
    offprint.run("load", tmp_path)
    (tmp_path / "old.bib").unlink()
    offprint.run("load", "--replace", tmp_path)
    assert titles(offprint) == ["Kept"]


@pytest.mark.parametrize(
    "registry", [crossref("a", "Right"), openalex(1, "a", title="Right")], ids=["crossref", "alex"]
)
@pytest.mark.parametrize(
    "personal",
    [
        bib("Wrong", doi="10.5555/a", year="1999", keywords="mine", volume="5"),
        ris("Wrong", DO="10.5555/a", PY="1999", KW="mine", VL="5"),
        csl("Wrong", DOI="10.5555/a", issued={"date-parts": [[1999]]}, keyword="mine", volume="5"),
    ],
    ids=["bibtex", "ris", "csl"],
)
def test_a_personal_file_adds_to_a_work_and_overrides_nothing(offprint, load, registry, personal):
    offprint.load(registry)
    load(personal)
    found = [every(offprint, path) for path in ("dc:title", "op:year", "dc:subject", "swrc:volume")]
    assert found == [["Right"], [2020], ["mine"], ["5"]]


def test_a_personal_file_leaves_a_registrys_authors_as_they_are(offprint, load):
    offprint.load(crossref("a", author=[author("Ann Test"), author("Bo Sample")]))
    load(bib("A", doi="10.5555/a", author="Sample, B. and Test, A. and Other, Cy"))
    assert every(offprint, "op:byline") == ["Ann Test; Bo Sample"]
    assert every(offprint, "dblp:authoredBy/foaf:name") == ["Ann Test", "Bo Sample"]


PRIVATE = {
    "bibtex": bib("One", **dict.fromkeys(["note", "annote", "annotation", "comment", "owner", "groups"], "secret")),
    "bibtex-paths": bib("One", file=":secret.pdf:PDF", url="file:///secret.pdf", howpublished="C:/secret/one.pdf"),
    "ris": ris("One", **dict.fromkeys(["N1", "RN", "LB", "C1", "U1", "CN"], "secret")),
    "ris-paths": ris("One", L1="secret.pdf", L2="secret.html", L4="secret.png", UR="internal-pdf://secret.pdf"),
    "csl": csl("One", URL="file:///secret.pdf", **dict.fromkeys(["note", "annote", "call-number"], "secret")),
}


@pytest.mark.parametrize("content", PRIVATE.values(), ids=PRIVATE)
def test_private_fields_stay_out_of_the_graph(offprint, load, content):
    load(content, name="secret")
    assert titles(offprint) == ["One"]
    assert [quad for quad in quads(offprint) if "secret" in quad] == []


ROWS = table(scopus("One", "Bad", "Two"))
XML = pubmed_xml((1, "One"), (2, "Bad"), (3, "Two"))
#: Three entries, of which the second is damaged, and the line to be named.
DAMAGED = {
    "bibtex-open-brace": (bib("One") + bib("Bad {") + bib("Two"), 7),
    "bibtex-cut": (bib("One") + "@article{cut,\n" + bib("Two"), 7),
    "ris-without-end": (ris("One") + ris("Bad").replace("ER  - \n", "") + ris("Two"), 7),
    "ris-without-type": (ris("One") + ris("Bad").replace("TY  - JOUR\n", "") + ris("Two"), 7),
    "csl-lines": (csl("One") + csl("Bad")[:30] + "\n" + csl("Two"), 2),
    "csl-list": (f"[\n{csl('One')},{csl('Bad').replace(',', '', 1)},{csl('Two')}]", 3),
    "medline": (medline("One") + medline("Bad", "none") + medline("Two", 3), 7),
    "medline-without-id": (medline("One") + medline("Bad").replace("PMID- 1\n", "") + medline("Two", 3), 7),
    "pubmed-xml-without-id": (XML.replace("<PMID>2</PMID>", ""), 3),
    "pubmed-xml-open-tag": (XML.replace("Bad", "<i>Bad"), 3),
    "wos": (wos("One") + wos("Bad", 2).replace("ER\n", "") + wos("Two", 3), 9),
    "table-long-row": (ROWS.replace("Bad", "Bad, really"), 3),
    "table-open-quote": (ROWS.replace("Bad", '"Bad'), 3),
}


@pytest.mark.parametrize(("content", "line"), DAMAGED.values(), ids=DAMAGED)
def test_a_bad_entry_costs_only_itself_and_is_named_by_file_and_line(convert, content, line):
    done = convert({"library": content}, status=3)
    assert (works(done), done.places) == (["One", "Two"], [("library", line)])
    assert f"library:{line}" in done.stderr


def test_columns_that_are_not_read_are_named_once(convert):
    header, *rows = scopus("One", "Two")
    done = convert({"scopus.csv": table([[*header, "Tradenames", "Shelf"], *([*row, "x", "y"] for row in rows)])})
    (warning,) = [line for line in done.stderr.splitlines() if "not read" in line]
    assert warning.lower().endswith(": tradenames, shelf")
    assert works(done) == ["One", "Two"]


#: A file's start, what it is, and the way out.
UNREAD = [
    ('<?xml version="1.0"?>\n<doi_records><doi_record/></doi_records>', "Crossref's XML", "api.crossref.org"),
    ('<resource xmlns="http://datacite.org/schema/kernel-4"></resource>', "DataCite's XML", "api.datacite.org"),
    ('<?xml version="1.0"?><xml><records><record/></records></xml>', "EndNote", "RIS"),
    ("%0 Journal Article\n%A Test, Ann\n%T One\n", "EndNote", "RIS"),
    ('<rdf:RDF xmlns:z="http://www.zotero.org/namespaces/export#"></rdf:RDF>', "Zotero's RDF", "RIS"),
    ('"Key","Item Type","Publication Year","Author","Title","DOI"\n', "Zotero's table", "RIS"),
    ("SQLite format 3\0", "database", "RIS"),
    ('<modsCollection xmlns="http://www.loc.gov/mods/v3"></modsCollection>', "MODS", "RIS"),
    ("<article><front><article-meta></article-meta></front></article>", "JATS", "PubMed"),
    ("RT Journal Article\nA1 Test, Ann\nT1 One\n", "RefWorks", "RIS"),
    ("Scopus\nEXPORT DATE: 1 May 2024\n\nTest A.\nOne\n", "Scopus's plain text", "CSV"),
    ("1: Test A. One. J Tests. 2020;1:1. PMID: 1.\n", "PubMed's summary", "format PubMed"),
    ("PMID,Title,Authors,Citation,First Author,Journal/Book,DOI\n", "PubMed's table", "format PubMed"),
    ("%PDF-1.7\n", "PDF", "Zotero"),
]


@pytest.mark.parametrize(("content", "what", "way_out"), UNREAD, ids=[what for _, what, _ in UNREAD])
def test_a_known_format_that_is_not_read_is_named_with_the_way_out(convert, content, what, way_out):
    done = convert({"export": content, "library": bib("One")}, status=3)
    assert (works(done), done.places) == (["One"], [("export", 1)])
    assert way_out in done.stderr.partition(what)[2]


TABLES = {
    "scopus": scopus("One"),
    "wos": WOS_TABLE,
    "lens": [["Lens ID", "Title", "Publication Year", "Author/s"], ["000-367-630-842-001", "One", 2020, "Ann Test"]],
    "openalex": [["id", "display_name", "publication_year", "is_retracted"], [openalex(1)["id"], "One", 2020, True]],
    "metacan": [["id", "doi", "title", "year"], ["W1", "10.5555/a", "One", 2020]],
}


@pytest.mark.parametrize("rows", TABLES.values(), ids=TABLES)
def test_a_workbook_gives_what_its_csv_does(convert, rows):
    from_workbook = convert({"export.xlsx": workbook(rows)})
    assert len(works(from_workbook)) == 1
    assert from_workbook.triples == convert({"export.csv": table(rows)}).triples


def test_corrections_may_be_a_workbook(offprint, tmp_path):
    offprint.load(dblp_hit("journals/test/P", {"1/1": "Ann Test"}), crossref("a", author=[author("Ann Test")]))
    rows = [["action", "subject", "object"], ["same", MINTED + "person/Ann_Test", "https://dblp.org/pid/1/1"]]
    (tmp_path / "corrections.xlsx").write_bytes(workbook(rows))
    offprint.run("correct", tmp_path / "corrections.xlsx")
    assert objects(offprint, DOI + "a", "dblp:authoredBy") == ["https://dblp.org/pid/1/1"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_web_of_sciences_tab_delimited_file(offprint, load, encoding):
    # It quotes nothing, and ends each row but the header with a tab.
    header, row = ("\t".join(map(str, cells)) for cells in WOS_TABLE)
    load(f"{header}\r\n{row}\t\r\n".encode(encoding))
    paths = ["dc:title", "op:byline", "op:wosId", "cito:cites", "op:referenceText", "op:citedByCount"]
    expected = ['"Tabs" at work', "Zoë Test; Bo Sample", UT, DOI + "cited", "Test B, 1999, BOOK", 3]
    assert [every(offprint, path) for path in paths] == [[value] for value in expected]


def test_an_older_scopus_row_may_have_more_funding_texts_than_its_header(offprint, load):
    header = ["Authors", "Title", "Year", "Source title", "Funding Text 1", "References", "Publisher", "EID"]
    row = ["Test A., Sample B.", "One", 2019, "J. Tests", "First", "Second", "Third", "Old, B., (1999) Book", "Press"]
    load(table([header, [*row, EID]]))
    found = [every(offprint, path) for path in ("op:byline", "op:referenceText", "dc:publisher", "op:scopusId")]
    assert found == [["A. Test; B. Sample"], ["Old, B., (1999) Book"], ["Press"], [EID]]


@pytest.mark.parametrize(
    ("separator", "references"),
    [
        ("; ", ["Test A.; Sample B., One, J Tests, 1, (2001)", "Other C., Two, (2002)"]),
        ("; ", ["Test AB; Sample B; Other C, One, J Tests, 1, (2001)", "Other C, Two, (2002)"]),
        ("; ", ["Solver API", "Other C., Two, (2002)"]),
        (";\n", ["Test, A., Sample, B., (2000) One", "Other, C., (2002) Two"]),
    ],
    ids=["initials", "bare-initials", "acronym", "a-line-each"],
)
def test_scopuss_references_are_told_apart(offprint, load, separator, references):
    load(ris("One", DB="Scopus", UR=IN_SCOPUS, N1="References: " + separator.join(references)))
    assert every(offprint, "op:referenceText") == sorted(references)


def test_scopuss_link_is_read_where_no_line_end_parts_it_from_the_last_reference(offprint, load):
    load(ris("One", DB="Scopus", N1=f"References: Test, A., (2000) BookUR  - {IN_SCOPUS}"))
    assert (every(offprint, "op:scopusId"), every(offprint, "op:referenceText")) == ([EID], ["Test, A., (2000) Book"])


@pytest.mark.parametrize("pack", [zipped, tar])
def test_each_format_is_read_inside_an_archive(convert, pack):
    texts = [bib("A"), ris("B"), csl("C"), medline("D"), pubmed_xml((2, "E")), wos("F"), table(scopus("G"))]
    members = {f"exports/{at}": text.encode() for at, text in enumerate(texts)}
    members["exports/lens.xlsx"] = workbook(TABLES["lens"])
    packed = convert({"archive": pack(members)})
    assert works(packed) == [*"ABCDEFG", "One"]
    assert packed.triples == convert(members).triples


def test_rispy_reads_the_ris_that_is_written(offprint):
    place = {"container-title": ["Journal of Tests"], "volume": "4", "issue": "2", "page": "10-19"}
    article = crossref("a", "Façades & 100% more", author=[author("Zoë Test"), author("Bo Sample")], **place)
    offprint.load(article, crossref("b", type="book-chapter"))
    text = offprint.run("query", "SELECT ?work { ?work a dblp:Publication } ORDER BY ?work", "--format", "ris").stdout
    first, second = rispy.loads(text)
    expected = {"type_of_reference": "JOUR", "title": "Façades & 100% more", "authors": ["Test, Zoë", "Sample, Bo"]}
    expected |= {"year": "2020", "doi": "10.5555/a", "secondary_title": "Journal of Tests"}
    expected |= {"volume": "4", "number": "2", "start_page": "10", "end_page": "19"}
    assert {name: first.get(name) for name in expected} == expected
    assert (second["type_of_reference"], second["title"]) == ("CHAP", "Title b")


def names(program):
    """Each signature's name and family name, in order."""
    pattern = "?signature dblp:signatureDblpName ?name ; dblp:signatureOrdinal ?n ; schema:familyName ?family"
    return [(row["name"], row["family"]) for row in program.rows(f"SELECT * {{ {pattern} }} ORDER BY ?n")]


@pytest.mark.parametrize(
    "content",
    [
        bib("Title", author=r"T{\"e}st AE and van Sample BC Jr and Ann Other"),
        ris("Title", AU="Tëst AE\nAU  - van Sample BC Jr\nAU  - Other, Ann"),
    ],
)
def test_names_may_have_their_initials_last(offprint, load, content):
    load(content)
    assert names(offprint) == [("AE Tëst", "Tëst"), ("BC van Sample Jr", "van Sample"), ("Ann Other", "Other")]


@pytest.mark.parametrize(
    ("typed", "advice"), [("Wei LI", "put a comma before them"), ("Test AB, Sample C", 'parts names by "and"')]
)
def test_a_name_that_could_be_read_otherwise_is_reported(convert, typed, advice):
    (warning,) = convert({"library.bib": bib("Title", author=typed)}).report
    assert advice in warning["message"]
