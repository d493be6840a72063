"""`set`, and what a set selects."""

import csv
import datetime
import io

import openpyxl
import pytest
from support.fetching import ORCID, by, in_crossref
from support.invented import DOI, MINTED, author, crossref, dblp_hit, openalex
from support.small_library import ALPHA, ANN, ISSN, NORTH, RECORDS

PID = "https://dblp.org/pid/"
OTHER_ORCID = "0000-0001-5109-3700"
STAFF = [
    crossref("a", author=[author("Ann Test", ANN)], issued={"date-parts": [[2018]]}),
    crossref("b", author=[author("Ann Test", ANN), author("Zoë Test")]),
    crossref("c", author=[author("Cy D. Test")]),
    dblp_hit("journals/t/W1", {"00/1": "Wei Test 0001"}, "d"),
    dblp_hit("journals/t/W2", {"00/2": "Wei Test 0002"}, "e"),
]


def selected(program, **selection):
    return "".join(sorted(row["work"].removeprefix(DOI) for row in program.rows("works", **selection)))


def make_set(program, *arguments, status=0, **options):
    return list(csv.DictReader(io.StringIO(program.run("set", *arguments, status=status, **options).stdout)))


def members(program, name="lab"):
    return program.values(f'SELECT ?member {{ [] a op:Set ; rdfs:label "{name}" ; op:member ?member }}')


@pytest.fixture
def staff(offprint):
    offprint.load(*STAFF)
    return offprint


def test_a_staff_workbook_is_reported_row_by_row_and_no_namesake_is_guessed(staff, tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["Staff of the Test Group"],
        [],
        ["Surname", "First name", "Room", "ORCID iD", "Start date", "End date"],
        ["Test", "Ann", 12, ANN, datetime.date(2019, 9, 1), "present"],
        ["TEST", "Dr. Zoe"],
        ["Test", "Wei"],
        ["Test", "C."],
        ["Nobody", "Test", None, OTHER_ORCID],
        ["Test", "Cy", None, None, "soon"],
    ]:
        book.active.append(row)
    book.create_sheet("Notes").append(["Last checked in May"])
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.save(tmp_path / "staff.xlsx")
    rows = make_set(staff, "lab", tmp_path / "staff.xlsx", status=3)
    assert [(row["row"], row["status"], row["id"]) for row in rows] == [
        ("4", "found", ANN),
        ("5", "found", "person/Zoë_Test"),
        ("6", "ambiguous", PID + "00/1"),
        ("6", "ambiguous", PID + "00/2"),
        ("7", "ambiguous", "person/Cy_D._Test"),
        ("8", "unknown", ""),
        ("9", "unknown", ""),
    ]
    assert "soon" in rows[-1]["note"] and "Title d" in rows[2]["note"]
    # Ann's work of 2018 is from before her time.
    assert selected(staff, set="lab") == "b"
    assert "no records of 1 of the 3 members" in staff.run("query", "works", "-p", "set=lab").stderr
    left_out = "SELECT ?row { [] op:leftOut ?row }"
    assert staff.values(left_out) == ["Test, C.", "Test, Cy", "Test, Wei"]

    make_set(staff, "lab", "--add", "00/2")
    staff.load(crossref("f", author=[author("Test Nobody", OTHER_ORCID)]))
    assert (selected(staff, set="lab"), staff.values(left_out)) == ("bef", ["Test, C.", "Test, Cy"])


@pytest.mark.parametrize(
    ("typed", "status"),
    [("张伟", "found"), ("Xiaoming Test", "found"), ("García López José", "found"), ("Zoe Mueller", "ambiguous")],
)
def test_another_usual_spelling_finds_the_person(offprint, typed, status):
    spaced = {"given": "José", "family": "García López"}
    offprint.load(crossref("a", author=[*map(author, ["伟 张", "Xiao-Ming Test", "Zoë Müller"]), spaced]))
    [row] = make_set(offprint, "lab", typed, status=None)
    assert row["status"] == status and row["id"]


def test_a_namesake_with_another_orcid_is_somebody_else(staff):
    [row] = make_set(staff, "lab", "-", stdin=f"Name,ORCID\nAnn Test,{OTHER_ORCID}\n", status=3)
    assert row["status"] == "unknown" and selected(staff, set="lab") == ""


@pytest.mark.parametrize("row", ["Ann Test,", "Ann B. Test,0000-0001-5109-3701"])
def test_a_fuller_name_or_a_mistyped_orcid_leaves_a_doubt(staff, row):
    staff.load(crossref("f", author=[author("Ann B. Test", OTHER_ORCID)]))
    rows = make_set(staff, "lab", "-", stdin=f"Name,ORCID\n{row}\n", status=3)
    assert {row["status"] for row in rows} == {"ambiguous"} and members(staff) == []


@pytest.mark.parametrize("headings", ["Name,ROR", "Staff member,ROR", ""])
def test_an_institution_beside_a_person_is_no_member(offprint, headings):
    offprint.load(*RECORDS)
    make_set(offprint, "lab", "-", stdin=f"{headings}\nEve Test,{NORTH}\n")
    assert selected(offprint, set="lab") == "e"


def test_an_identifier_under_another_name_is_pointed_out(staff):
    done = staff.run("set", "lab", "-", stdin=f"Name;ORCID\r\nBo Other;{ANN}\r\n")
    assert "the store calls" in done.stdout and "another name" in done.stderr


def test_someone_who_came_back_has_both_stays(staff):
    make_set(staff, "lab", "-", stdin='name,years\nAnn Test,"2017-2018, since 2021"\n')
    assert selected(staff, set="lab") == "a"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["10.5555/A", "https://doi.org/10.5555/c"], "ac"),
        ([NORTH], "ad"),
        (["South Institute"], "a"),
        ([ALPHA], "abe"),
        ([ISSN, "10.5555/e"], "abe"),
        (["--match", "graph NOT queries"], "e"),
    ],
)
def test_a_set_of_any_kind_selects_its_works(offprint, given, expected):
    offprint.load(*RECORDS)
    make_set(offprint, "x", *given)
    assert selected(offprint, set="x") == expected


def test_a_library_gives_its_entries_with_and_without_a_doi(staff, tmp_path):
    library = tmp_path / "library.bib"
    library.write_text("@article{a, doi={10.5555/a}}\n@book{b, title={No DOI}, author={Test, Bo}, year={1999}}")
    staff.run("load", library)
    make_set(staff, "read", library)
    assert [row["title"] for row in staff.rows("works", set="read")] == ["Title a", "No DOI"]


def test_sets_are_replaced_listed_and_dropped(staff):
    make_set(staff, "lab", ANN)
    make_set(staff, "Lab", "00/1", "10.5555/a")
    make_set(staff, "lab", "Nobody Here", status=3)
    assert [(row["set"], row["people"], row["works"]) for row in make_set(staff)] == [("lab", "1", "1")]
    assert [row["member"] for row in make_set(staff, "lab")] == [DOI + "a", PID + "00/1"]
    assert "did you mean lab" in staff.run("query", "per-year", "-p", "set=labs", status=2).stderr
    assert "there is no file" in staff.run("set", "lab", "staf.xlsx", status=2).stderr
    make_set(staff, "lab", "--drop")
    assert make_set(staff) == [] and selected(staff) == "abcde"
    staff.run("set", "lab", "--drop", status=2)
    staff.run("verify")


def test_members_follow_their_iris_there_and_back(staff):
    staff.load(openalex(7), openalex(8, "old"))
    make_set(staff, "lab", ANN, "person/Zoë_Test", "W7", "10.5555/old")
    staff.load(dblp_hit("journals/t/A", {"00/3": "Ann Test"}, "a"), openalex(7, "g", 2), openalex(8, "new", 2))
    followed = [PID + "00/3", DOI + "g", DOI + "new"]
    assert members(staff) == [MINTED + "person/Zoë_Test", *followed]
    staff.run("correct", "-", stdin="action,subject,object\nsame," + MINTED + "person/Zoë_Test,00/1\n")
    assert members(staff) == [PID + "00/1", *followed]
    staff.run("correct", "-", stdin="action,subject,object\n")
    assert members(staff) == [MINTED + "person/Zoë_Test", *followed]
    staff.run("verify")


def test_a_set_outlives_rebuilds_and_backups(staff, new_offprint):
    make_set(staff, "the lab", "-", stdin="Name,From\nAnn Test,2019\nCy D. Test,\n")
    staff.run("rebuild", "--drop-edits", "--drop-named-graphs", "--base-iri", "https://example.org/id/")
    copy = new_offprint()
    staff.run("backup", copy.store)
    assert selected(staff, set="the lab") == selected(copy, set="The Lab") == "bc"


def test_fetch_fills_a_set_with_a_sheets_years(fetching, registries, tmp_path):
    registries.crossref.add(*(in_crossref(n, 2018 + n, author=by(ORCID)) for n in range(3)), in_crossref(9))
    (tmp_path / "staff.csv").write_text(f"Name,ORCID,From\nAnn Test0,{ORCID},2019\n")
    fetching.fetch(tmp_path / "staff.csv", "--from", "crossref", "--set", "lab")
    assert selected(fetching, set="lab") == "w1w2"
    fetching.fetch("10.5555/w9", "--from", "crossref", "--set", "lab")
    assert selected(fetching, set="lab") == "w1w2w9"
