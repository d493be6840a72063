"""ROR and Retraction Watch: what they add to the graph, and how `fetch` gets them."""

import json

import pytest
from support.invented import DOI, author, crossref, objects, openalex, quads, stats
from support.registers import FUNDER, TABLE_PATH, body, hosting, in_schema_1, notice, release, retractions, ror, zipped

BODIES = [
    body(1, "Test System"),
    body(2, "North University", parent=1),
    body(3, "North Hospital", parent=2),
    body(4, "South University"),
    body(5, "Test Foundation", funder=["5", "55"], acronym="TF"),
    body(6, "Directorate of Tests", funder=["6"], parent=5),
    body(7, "Twin Trust", funder=["7"]),
    body(8, "Twin Trust", funder=["7"]),
    body(9, "North Uni", status="withdrawn", successor=2),
    body(10, "Old College", status="inactive", successor=4),
    body(11, "Unmentioned College"),
]


def written_at(number, *places):
    institutions = [[{"ror": ror(place), "display_name": f"Place {place}"}] for place in places]
    authorships = [
        {"author": {"display_name": f"Ann Test{n}"}, "institutions": at} for n, at in enumerate(institutions)
    ]
    return openalex(number, f"w{number}", authorships=authorships)


def funded(suffix, number):
    return crossref(suffix, funder=[{"DOI": FUNDER + number, "name": "A Fund", "award": [f"award {suffix}"]}])


WORKS = [
    written_at(1, 2, 3, 4),
    written_at(2, 3, 10),
    written_at(3, 9),
    funded("f5", "5"),
    funded("f6", "6"),
    funded("f7", "7"),
]


@pytest.fixture(scope="module")
def library(new_offprint):
    program = new_offprint()
    program.load(*WORKS)
    program.load(*BODIES)
    return program


def test_mentioned_organisations_and_their_ancestors_are_described(library):
    described = library.values("SELECT ?it { ?it a foaf:Organization }")
    assert described == sorted([*map(ror, [1, 2, 3, 4, 5, 6, 10]), FUNDER + "7"])
    assert objects(library, ror(3), "rdfs:label|op:country|op:city|op:organisationKind") == [
        "CA",
        "North Hospital",
        "Testville",
        "education",
    ]
    assert objects(library, ror(3), "schema:parentOrganization") == [ror(2)]
    assert objects(library, ror(3), "op:lineage") == [ror(1), ror(2)]
    assert objects(library, ror(10), "op:status|op:successor") == [ror(4), "inactive"]
    assert objects(library, DOI + "w3", "op:institution") == [ror(2)]
    counted = stats(library)
    assert (counted["works"], counted["records"]) == (6, 6)
    assert counted["registries"] == {"ror": {"records": 11, "as_of": "2026-03-01"}}


def test_a_funder_doi_stands_for_its_ror_id(library):
    assert objects(library, DOI + "f5", "schema:funder") == [ror(5)]
    assert objects(library, ror(5), "owl:sameAs") == [FUNDER + "5", FUNDER + "55"]
    assert [row["work"] for row in library.rows("funder-works", funder="10.13039/55")] == [DOI + "f5"]
    for pattern in ("?work schema:funder <{}>", "?work schema:funder ?f FILTER(?f IN (<{}>, <" + FUNDER + "7>))"):
        done = library.run("query", f"SELECT * {{ {pattern.format(FUNDER + '5')} }}")
        assert ror(5) in done.stderr


def test_works_are_given_with_or_without_those_of_parts(library):
    def works(query, **parameters):
        return sorted(row["work"].removeprefix(DOI) for row in library.rows(query, **parameters))

    assert works("institution-works", institution=ror(2)) == ["w1", "w3"]
    assert works("institution-works", institution=ror(2), parts="yes") == ["w1", "w2", "w3"]
    assert works("institution-works", institution=ror(1), parts="yes") == ["w1", "w2", "w3"]
    funded = library.rows("funder-works", funder=ror(5), parts="yes")
    assert sorted(row["awards"] for row in funded) == ["award f5", "award f6"]
    assert [row["partner"] for row in library.rows("institution-partners", institution=ror(2))] == [ror(4)]


@pytest.mark.parametrize("form", ["zip", "folder", "schema 1"])
def test_a_release_is_read_once_in_any_form(library, offprint, tmp_path, form):
    path = tmp_path / "release"
    if form == "zip":
        path.write_bytes(zipped(release(BODIES)))
    elif form == "folder":
        path.mkdir()
        for name, text in release(BODIES).items():
            (path / name).write_text(text)
    else:
        path.write_text(json.dumps([in_schema_1(record) for record in BODIES]))
    said = offprint.run("load", path).stderr
    assert "11 distinct" in said and ("Read 11 records" in said) == (form != "folder")
    offprint.load(*WORKS)
    assert {quad for quad in quads(library) ^ quads(offprint) if "#asOf>" not in quad} == set()


def citing(suffix, *cited):
    return crossref(suffix, reference=[{"DOI": f"10.5555/{other}"} for other in cited])


TABLE = retractions(
    notice("held"),
    notice("CITED", RetractionDOI="10.5555/notice"),
    notice("back"),
    notice("back", "Reinstatement", "6/30/2021 0:00"),
    notice("doubted", "Expression of concern"),
    notice("unmentioned"),
    notice(None, OriginalPaperPubMedID=77),
)
CITERS = [
    citing("a", "held", "cited", "back", "doubted", "sound"),
    citing("notice", "cited"),
    crossref("held"),
    openalex(1, ids={"pmid": "77"}, is_retracted=False),
]


@pytest.mark.parametrize("table_first", [True, False])
def test_retraction_watch_marks_held_and_cited_works(offprint, table_first):
    steps = [lambda: offprint.load(*CITERS), lambda: offprint.run("load", "-", stdin=TABLE)]
    for step in steps[:: -1 if table_first else 1]:
        assert "Warnings" not in step().stderr
    marked = offprint.rows("SELECT * { ?work op:noticeNature ?nature OPTIONAL { ?work op:retracted ?flag } }")
    assert {row["work"].removeprefix(DOI): (row["nature"], row.get("flag")) for row in marked} == {
        "held": ("Retraction", True),
        "cited": ("Retraction", True),
        "back": ("Reinstatement", False),
        "doubted": ("Expression of concern", None),
        "https://openalex.org/W1": ("Retraction", True),
    }
    rows = offprint.rows("cites-retracted")
    assert [(row["work"], row["cited"]) for row in rows] == [(DOI + "a", DOI + "cited"), (DOI + "a", DOI + "held")]
    expected = {"noticeDate": "2020-05-02", "reason": "Error in Data; Paper Mill", "source": "retraction-watch"}
    assert (expected | {"checked": 5, "unchecked": 0, "asOf": "2021-06-30"}).items() <= rows[0].items()
    assert "Retraction Watch" in rows[0]["checkedAgainst"]
    offprint.run("remove", "10.5555/a", "10.5555/notice")
    assert objects(offprint, DOI + "cited", "?any") == []
    offprint.run("verify")


def test_without_the_table_the_answer_says_what_it_rests_on(offprint):
    offprint.load(*CITERS)
    [row] = offprint.rows("cites-retracted")
    assert row == {"checked": 0, "unchecked": 5, "textOnly": 0, "checkedAgainst": "the held records only"}


@pytest.fixture
def host(offprint):
    with hosting(offprint, BODIES, TABLE) as server:
        yield server


def test_fetch_gets_both_and_keeps_them_current(offprint, host):
    offprint.load(*CITERS, crossref("placed", author=[author("Ann Test", affiliation="South University, Canada")]))
    said = offprint.run("fetch", "ror", "retractions", "--link").stderr
    assert "ROR has 11 records" in said and "Retraction Watch has 7 records" in said
    assert objects(offprint, DOI + "placed", "op:institution") == [ror(4)]
    assert [line.split(",")[0] for line in offprint.run("fetch", "--list").stdout.splitlines()] == [
        "target",
        "ror",
        "retractions",
    ]

    host.files[TABLE_PATH] = retractions(notice("held")).encode()
    assert "6 dropped" in offprint.run("fetch").stderr
    assert host.asked.count("/zip") == 1
    assert offprint.values("SELECT ?work { ?work op:retracted true }") == [DOI + "held"]

    offprint.run("fetch", "--forget", "ror", "retractions")
    offprint.run("fetch", status=2)


@pytest.mark.parametrize("sent", [None, b"<html><body>Sign in</body></html>", json.dumps(crossref("x")).encode()])
def test_a_wrong_download_changes_nothing(offprint, host, sent):
    offprint.load(*CITERS)
    offprint.run("fetch", "retractions")
    before = quads(offprint)
    host.files[TABLE_PATH] = sent
    assert "Retraction Watch" in offprint.run("fetch", "retractions", status=1).stderr
    assert quads(offprint) == before
