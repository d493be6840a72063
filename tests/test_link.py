"""`link`: what it joins, how the user overrides it, and that it leaves no trace when undone."""

import csv
import io
import json

import pytest
from support.invented import DOI, MINTED, author, crossref, dblp_hit, json_lines, objects, openalex, quads, stats
from support.linkable import AFFILIATION, PLACE, RECORDS, REFERENCE, RETRACTIONS, TITLE, typed
from support.registers import body, ror

PID, PUBMED = "https://dblp.org/pid/", "https://pubmed.ncbi.nlm.nih.gov/"
LINKS = {
    ("same", PUBMED + "1", DOI + "article"),
    ("preprint", DOI + "preprint", DOI + "article"),
    ("erratum", DOI + "erratum", DOI + "article"),
    ("cites", f"{DOI}citing#{REFERENCE}", DOI + "article"),
    ("institution", "'" + AFFILIATION, ror(2)),
    ("same", MINTED + "person/Zelda_Testwood", PID + "1/zelda"),
    ("author", DOI + "article#2", PID + "1/wei"),
    ("same", MINTED + "organisation/Testwood_Memorial_Trust", ror(5)),
    ("same", MINTED + "venue/journal_of_applied_tests", MINTED + "issn/1111-1119"),
}
SUGGESTIONS = [
    f"suggest-{name}" for name in ["works", "references", "people", "affiliations", "organisations", "venues"]
]


def links(program):
    rows = csv.DictReader(io.StringIO(program.run("link", "--show").stdout))
    return {(row["action"], row["subject"], row["object"]) for row in rows if row.get("evidence")}


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows([("action", "subject", "object"), *rows])
    return text.getvalue()


def add(program, *rows, status=0):
    return program.run("correct", "--add", "-", stdin=table(*rows), status=status)


@pytest.fixture
def library(offprint):
    offprint.load(*RECORDS)
    offprint.run("load", "-", stdin=RETRACTIONS)
    return offprint


def test_each_kind_is_linked_and_the_graph_follows(library):
    said = library.run("link").stderr
    assert links(library) == LINKS
    assert "works: 7 before, 6 now" in said and "works with an institution: 0 before, 3 now" in said
    assert "suggest-people 1" in said
    assert objects(library, DOI + "article", "dc:subject") == ["from the copy"]
    assert PUBMED + "1" in objects(library, DOI + "article", "owl:sameAs")
    assert objects(library, DOI + "article", "dblp:authoredBy") == [PID + "1/wei", PID + "1/zelda"]
    assert objects(library, DOI + "article", "^op:preprintOf|^cito:corrects") == [DOI + "erratum", DOI + "preprint"]
    assert objects(library, DOI + "citing", "op:reference/op:citedAs|op:referenceText") == [REFERENCE]
    assert [row["work"] for row in library.rows("cites-retracted")] == [DOI + "citing"]
    assert library.run("correct", "--show").stdout == "action,subject,object\n"
    library.run("verify")


def test_it_is_deterministic_outlives_a_rebuild_and_can_be_undone(library, new_offprint):
    unlinked = quads(library)
    library.run("link")
    linked, shown = quads(library), library.run("link", "--show").stdout
    other = new_offprint()
    other.run("load", "-", stdin=RETRACTIONS)
    other.run("load", "--link", "-", stdin=json_lines(reversed(RECORDS)))
    for program, command in [(library, "link"), (library, "rebuild"), (other, "verify")]:
        program.run(command)
        assert (quads(program), program.run("link", "--show").stdout) == (linked, shown)
    assert "Dropped 9 links" in library.run("link", "--undo").stderr
    assert quads(library) == unlinked


def test_convert_given_the_links_writes_the_same_graph(library, tmp_path):
    library.run("link")
    add(library, ("different", DOI + "preprint", DOI + "article"), ("author", DOI + "stranger#1", "1/other"))
    files = {"records": json_lines(RECORDS), "table": RETRACTIONS, "links": library.run("link", "--show").stdout}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = library.run("convert", tmp_path / "records", tmp_path / "table", "--corrections", tmp_path / "links")
    assert set(done.stdout.splitlines()) == quads(library) and "warning" not in done.stderr


@pytest.mark.parametrize("link", sorted(LINKS))
def test_different_rejects_a_link_now_and_for_good(library, link):
    library.run("link")
    linked = quads(library)
    add(library, ("different", *link[1:]))
    assert links(library) == LINKS - {link} and quads(library) != linked
    library.run("correct", "-", stdin=table())
    assert quads(library) == linked

    add(library, ("different", *link[1:]))
    library.run("link")
    assert link not in links(library)
    suggested = {(row["subject"], row.get("object")) for query in SUGGESTIONS for row in library.rows(query)}
    assert (link[1].lstrip("'"), link[2]) not in suggested


def test_the_users_rows_override_links(library):
    library.run("link")
    add(library, ("institution", AFFILIATION, ror(9)), ("same", MINTED + "person/Wei_Wang", "1/mine"))
    add(library, ("different", DOI + "erratum#1", "1/zelda"))
    for _ in range(2):
        assert objects(library, DOI + "article", "op:institution") == [ror(9)]
        assert PID + "1/mine" in objects(library, DOI + "article", "dblp:authoredBy")
        assert objects(library, DOI + "erratum", "dblp:authoredBy") == [MINTED + "person/Zelda_Testwood"]
        library.run("link")
    assert objects(library, DOI + "preprint", "dblp:authoredBy") == [PID + "1/zelda"]


def test_a_link_gives_way_to_what_a_later_record_states(library):
    library.run("link")
    orcid = "https://orcid.org/0000-0002-1825-0097"
    newer = crossref("article", TITLE, month=2, author=[author("Zelda Testwood"), author("Wei Wang", orcid)], **PLACE)
    assert "offprint link" in library.load(newer, openalex(1, "other", ids={"pmid": "1"})).stderr
    assert objects(library, DOI + "article", "dblp:authoredBy") == [PID + "1/zelda", orcid]
    assert objects(library, DOI + "other", "op:pmid") == ["1"]
    library.run("verify")


def test_only_the_user_merges_two_dois(offprint):
    twins = [crossref(suffix, TITLE, **PLACE) for suffix in ("a", "b")]
    offprint.load(*twins, crossref("c", reference=[{"DOI": "10.5555/b"}]))
    offprint.run("link")
    [row] = offprint.rows("suggest-works")
    assert (row["subject"], row["title"], row["citations"], row["sure"]) == (DOI + "b", TITLE, 1, False)
    assert (
        "works: 3 before, 2 now"
        in offprint.run("correct", "--add", "-", stdin=offprint.run("query", "suggest-works").stdout).stderr
    )
    assert objects(offprint, DOI + "c", "cito:cites") == [DOI + "a"]
    assert offprint.run("show", "10.5555/b").stdout.startswith(DOI + "a")
    assert offprint.rows("suggest-works") == []


def test_a_work_that_the_user_has_edited_is_not_merged_unasked(offprint):
    offprint.load(crossref("a", TITLE, author=[author("Z. Testwood")], **PLACE), typed(1))
    offprint.run("update", f"INSERT DATA {{ <{PUBMED}1> rdfs:comment 'mine' }}")
    offprint.run("link")
    assert objects(offprint, PUBMED + "1", "rdfs:comment") == ["mine"]
    assert [row["subject"] for row in offprint.rows("suggest-works")] == [PUBMED + "1"]


def test_show_gives_the_evidence_and_stats_tells_linked_from_stated(library):
    library.run("link")
    shown = json.loads(library.run("show", "pmid:1", "--json").stdout)["links"]
    evidence = {link["action"]: link["evidence"] for link in shown}
    assert "1 co-author" in evidence["author"] and "its city" in evidence["institution"]
    assert "Zelda_Testwood" in library.run("show", "1/zelda").stdout
    counted = stats(library)
    assert (counted["corrections"], sum(counted["links"].values())) == (0, len(LINKS))
    assert {"count": "works with an institution", "stated": 0, "with_links": 3} in counted["stated_and_linked"]


def test_serve_links_first(library):
    with library.serve("--link") as server:
        assert server.rows("SELECT ?work { ?work op:preprintOf [] }") == [{"work": DOI + "preprint"}]
        assert server.get("/api/suggest-people.csv").text.count(DOI + "stranger#1") == 1


def test_a_namesake_in_another_country_is_not_found_by_its_text(offprint):
    texts = {"cn": "Northeastern University, Shenyang, China", "us": "Northeastern University, Boston, USA"}
    offprint.load(*(crossref(suffix, author=[author("Ann Test", affiliation=text)]) for suffix, text in texts.items()))
    offprint.load(
        body(1, "Northeastern University", "Boston", "US"), body(2, "Northeastern University", "Shenyang", "CN")
    )
    offprint.run("link")
    assert [row["work"] for row in offprint.rows("institution-works", institution=ror(1))] == [DOI + "us"]


def test_an_affiliation_row_shows_what_it_would_catch(offprint):
    texts = ["York University", "York University", "New York University"]
    offprint.load(*(crossref(f"w{n}", author=[author("Ann Test", affiliation=text)]) for n, text in enumerate(texts)))
    [row] = offprint.rows("suggest-affiliations")
    assert (row["signatures"], row["catches"], row["alsoCatches"]) == (2, 3, "New York University")
    rows = table(("affiliation", "york university", ror(1)), ("institution", "york university", ror(1)))
    caught = csv.DictReader(io.StringIO(offprint.run("correct", "--dry-run", "-", stdin=rows).stdout))
    expected = [("2", "York University", "2"), ("2", "New York University", "1"), ("3", "York University", "2")]
    assert [(row["line"], row["catches"], row["signatures"]) for row in caught] == expected
    assert stats(offprint)["corrections"] == 0


def test_added_rows_must_agree_with_those_held(offprint):
    offprint.load(dblp_hit("journals/tests/K1", {"1/a": "Ann Test"}))
    add(offprint, ("same", "1/a", "1/b"))
    assert "1 new, 0 undone, 1 as before" in add(offprint, ("different", "1/a", "1/c")).stderr
    for row in [("same", "1/a", "1/d"), ("same", "1/b", "1/a"), ("different", "1/b", "1/a"), ("same", "1/b", "1/c")]:
        said = add(offprint, row, status=1).stderr
        assert "line 2" in said and "that the store has" in said
    assert stats(offprint)["corrections"] == 2
