"""The suggest-* queries: what they propose, what they never propose, and that `correct` takes their CSV whole."""

import csv
import io
from collections import Counter

import pytest
from support.invented import DOI, MINTED, author, crossref, dblp_hit, openalex

QUERIES = ["suggest-people", "suggest-organisations", "suggest-venues", "suggest-affiliations"]
PID, FUNDER, ROR = "https://dblp.org/pid/", "https://doi.org/10.13039/", "https://ror.org/"
OPENALEX, STREAM = "https://openalex.org/", "https://dblp.org/streams/"


def orcid(number):
    digits, total = f"{number:015}", 0
    for digit in digits:
        total = (total + int(digit)) * 2
    digits += "0123456789X"[(12 - total % 11) % 11]
    return "https://orcid.org/" + "-".join(digits[at : at + 4] for at in range(0, 16, 4))


def bare(name, kind="person"):
    return f"{MINTED}{kind}/{name.replace(' ', '_')}"


def signed(suffix, *people, **members):
    """A Crossref work by names, or by the arguments of `author`."""
    return crossref(suffix, author=[author(p) if isinstance(p, str) else author(*p) for p in people], **members)


def in_dblp(suffix, people, **members):
    return dblp_hit(f"journals/tests/{suffix}", people, suffix, **members)


def in_openalex(number, name, author_id, orcid=None, institutions=()):
    person = {"id": OPENALEX + author_id, "display_name": name, "orcid": orcid}
    places = [{"ror": ROR + ror, "display_name": title, "country_code": "CA"} for ror, title in institutions]
    return openalex(number, authorships=[{"author": person, "institutions": places}])


def funded(suffix, *funders):
    listed = [{"name": name, "DOI": number and FUNDER + number} for name, number in funders]
    return crossref(suffix, funder=listed)


def in_journal(suffix, title, issn=None):
    return crossref(suffix, **{"container-title": [title], "ISSN": [issn] * bool(issn)})


# Each surname is one case: its records, and all the rows about it.
PEOPLE = {
    "Split": (
        [
            in_dblp("split1", {"1/split": "Zoë Split", "1/friend": "Bob Friend"}, year="2017"),
            in_dblp("split2", {"1/split": "Zoë Split"}, year="2010"),
            dblp_hit("journals/tests/split3", {None: "Zoe Split", "1/friend": "Bob Friend"}, "split3"),
            signed("split4", ("Zoë Split", orcid(1))),
        ],
        {("same", bare("Zoe Split"), PID + "1/split"), ("same", orcid(1), PID + "1/split")},
    ),
    "Shared": (
        [
            in_dblp("shared1", {"1/shared": "Ann Shared 0001", "1/left": "Bob Left"}),
            in_dblp("shared2", {"2/shared": "Ann Shared 0002", "1/right": "Cyd Right"}),
            signed("shared3", "Bob Left", "Ann Shared"),
            signed("shared4", "Ann Shared", "Cyd Right"),
            signed("shared5", "Ann Shared"),
        ],
        {("author", DOI + "shared3#2", PID + "1/shared"), ("author", DOI + "shared4#1", PID + "2/shared")},
    ),
    "Placed": (
        [
            signed("placed1", ("Ann Placed", orcid(2), "North Lab")),
            signed("placed2", ("Ann Placed", orcid(3), "South Lab")),
            signed("placed3", ("Ann Placed", None, "South Lab")),
        ],
        {("author", DOI + "placed3#1", orcid(3))},
    ),
    "Initial": (
        [
            in_dblp("initial1", {"1/initial": "Ann Initial", "1/aide": "Bob Aide"}),
            in_dblp("initial2", {"2/initial": "Abe Initial"}),
            signed("initial(3)#", "B. Aide", "A. Initial"),
        ],
        {("author", DOI + "initial(3)%23#2", PID + "1/initial")},
    ),
    "Middle": (
        [
            in_dblp("middle1", {"1/middle": "Ann B. Middle", "1/mate": "Bob Mate"}),
            signed("middle2", "Ann Middle", "Bob Mate"),
            signed("middle3", "Ann C. Middle", "Bob Mate", "Abe Middle"),
        ],
        {("author", DOI + "middle2#1", PID + "1/middle")},
    ),
    "Accent": (
        [signed("accent1", "Zoe Accent"), signed("accent2", "Zoë Accent")],
        {("same", bare("Zoë Accent"), bare("Zoe Accent"))},
    ),
    "Together": (
        [
            signed("together1", ("Ann Together", orcid(4)), "Ann Together"),
            signed("together2", "Ann Together"),
            signed("together3", ("Ann Together", orcid(4))),
        ],
        set(),
    ),
    "Twice": (
        [
            in_dblp("twice1", {"1/twice": "Ann Twice", "1/pal": "Bob Pal"}),
            signed("twice2", "A. Twice", "Bob Pal", "Ann Twice"),
        ],
        set(),
    ),
    "Pids": ([in_dblp(f"pids{n}", {f"{n}/pids": "Ann Pids", "1/ally": "Bob Ally"}) for n in (1, 2)], set()),
    "Orcids": (
        [
            in_dblp("orcids1", {"1/orcids": "Ann Orcids"}),
            signed("orcids1", ("Ann Orcids", orcid(5))),
            signed("orcids2", ("Ann Orcids", orcid(6))),
        ],
        set(),
    ),
    "Alex": ([in_openalex(1, "Ann Alex", "A1", orcid(7)), in_openalex(2, "Ann Alex", "A2")], set()),
    "Rivals": (
        [
            in_dblp("rivals1", {"1/rivals": "Ann Rivals 0001", "1/peer": "Bob Peer"}),
            signed("rivals2", ("Ann Rivals", orcid(9)), "Bob Peer"),
            signed("rivals3", ("Ann Rivals", orcid(8))),
        ],
        {("same", orcid(9), PID + "1/rivals")},
    ),
}

OTHERS = [
    funded("f1", ("Alpha Fund", "1"), ("Twin Trust", "2"), ("AF", "4")),
    funded("f2", ("Alpha Fund", "1"), ("Twin Trust", "3"), ("North University", "5")),
    funded("f3", ("AF", "1")),
    funded("f4", ("ALPHA FUND.", None), ("Twin Trust", None), ("AF", None), ("Small Gift", None)),
    funded("f5", ("Small Gift", None)),
    funded("f6", ("small gift", None)),
    in_openalex(3, "Dee Test", "A3", institutions=[("0aaaaaa42", "North University")]),
    in_openalex(4, "Dee Test", "A3", institutions=[("0bbbbbb17", "Twin College"), ("0cccccc89", "Twin College")]),
    in_journal("v1", "J Tests"),
    in_journal("v2", "Tree Letters", "1111-1119"),
    in_journal("v3", "TREE LETTERS"),
    in_journal("v4", "Twin Review", "2222-2227"),
    in_journal("v5", "Twin Review", "3333-3335"),
    in_journal("v6", "Twin Review"),
    *(
        signed(
            f"a{n}", ("Eve Test", None, '=Dept. "X", North University, Testville'), ("Fay Test", None, "Twin College")
        )
        for n in range(3)
    ),
    signed("a3", ("Eve Test", None, "North University"), ("Fay Test", None, "?"), ("Gus Test", None, "?")),
]
RECORDS = [record for records, _ in PEOPLE.values() for record in records] + OTHERS


def corrections(rows):
    return {(row["action"], row["subject"], row.get("object")) for row in rows}


@pytest.fixture(scope="module")
def library(new_offprint):
    program = new_offprint()
    program.load(*RECORDS)
    return program


@pytest.fixture(scope="module")
def people(library):
    return library.rows("suggest-people")


@pytest.mark.parametrize("surname", PEOPLE)
def test_people(people, surname):
    assert corrections(row for row in people if surname in row["name"]) == PEOPLE[surname][1]


def test_a_row_shows_its_evidence(people):
    rows = {row["subject"]: row for row in people}
    evidence = {
        "name": "Zoe Split",
        "objectName": "Zoë Split",
        "sharedCoauthors": 1,
        "worksInSameVenue": 2,
        "sharedAffiliation": False,
        "yearsApart": 3,
        "objectWorks": 2,
    }
    assert evidence.items() <= rows[bare("Zoe Split")].items()
    evidence = {"sharedCoauthors": 0, "worksInSameVenue": 0, "sharedAffiliation": True, "title": "Title placed3."}
    assert evidence.items() <= rows[DOI + "placed3#1"].items()
    consequences = [(row["works"], row["objectWorks"]) for row in people]
    assert consequences == sorted(consequences, reverse=True)


@pytest.mark.parametrize(
    ("parameters", "subjects"),
    [
        ({"name": "SPLIT, zoë"}, {bare("Zoe Split"), orcid(1)}),
        ({"name": "Ann Initial"}, {DOI + "initial(3)%23#2"}),
        ({"author": "2/shared"}, {DOI + "shared4#1"}),
        ({"author": orcid(1)}, {orcid(1)}),
        ({"score": 101}, set()),
    ],
)
def test_parameters_narrow_the_people(library, parameters, subjects):
    assert {row["subject"] for row in library.rows("suggest-people", **parameters)} == subjects


def test_organisations(library):
    assert corrections(library.rows("suggest-organisations")) == {
        ("same", bare("ALPHA FUND.", "organisation"), FUNDER + "1"),
        # The other name of a funder with three works, not the main name of one with a single work.
        ("same", bare("AF", "organisation"), FUNDER + "1"),
        ("same", bare("small gift", "organisation"), bare("Small Gift", "organisation")),
        ("same", ROR + "0aaaaaa42", FUNDER + "5"),
    }
    [row] = library.rows("suggest-organisations", name="alpha")
    assert (row["works"], row["objectWorks"]) == (1, 3)


def test_venues(library):
    assert corrections(library.rows("suggest-venues")) == {
        ("same", bare("j tests", "venue"), STREAM + "journals/tests"),
        ("same", bare("tree letters", "venue"), MINTED + "issn/1111-1119"),
    }
    [row] = library.rows("suggest-venues", name="tests")
    assert (row["works"], row["years"], row["objectYears"]) == (1, "2020 to 2020", "2010 to 2020")


def test_affiliations(library):
    assert corrections(library.rows("suggest-affiliations")) == {
        ("affiliation", '=Dept. "X", North University, Testville', ROR + "0aaaaaa42"),
        ("# affiliation", "Twin College", None),
        ("# affiliation", "South Lab", None),
    }
    rows = library.rows("suggest-affiliations", name="north univ", least=1)
    assert [(row["signatures"], row["object"]) for row in rows] == [(3, ROR + "0aaaaaa42"), (1, ROR + "0aaaaaa42")]


@pytest.mark.parametrize("csv_format", ["csv", "excel"])
@pytest.mark.parametrize("query", QUERIES)
def test_applied_rows_are_not_suggested_again(offprint, query, csv_format):
    offprint.load(*RECORDS)
    applied = {row for row in corrections(offprint.rows(query)) if not row[0].startswith("#")}
    summary = offprint.run("correct", "-", stdin=offprint.run("query", query, "--format", csv_format).stdout).stderr
    assert applied and f"{len(applied)} new" in summary and "warning" not in summary
    assert not applied & corrections(offprint.rows(query))


@pytest.fixture(scope="module")
def corpus_files(corpus):
    return {query: corpus.run("query", query, "--format", "csv").stdout for query in QUERIES}


@pytest.mark.parametrize("query", QUERIES)
def test_the_whole_csv_of_the_corpus_is_a_corrections_file(corpus_files, offprint, query):
    # A store keeps rows about what it does not hold, so a tiny one checks the file at a fraction of the cost.
    offprint.load(crossref("a"))
    rows = [row for row in csv.DictReader(io.StringIO(corpus_files[query])) if not row["action"].startswith("#")]
    summary = offprint.run("correct", "-", stdin=corpus_files[query]).stderr
    assert rows and f"{len(rows)} new" in summary.replace(",", "")


def test_the_rows_of_the_corpus_put_nobody_twice_on_a_work(corpus, corpus_files):
    moves = {row["subject"]: row["object"] for row in csv.DictReader(io.StringIO(corpus_files["suggest-people"]))}
    query = """SELECT ?work ?position ?person {
        ?signature a dblp:AuthorSignature ; dblp:signaturePublication ?work ; dblp:signatureCreator ?person ;
                   dblp:signatureOrdinal ?position }"""
    seats, moved = Counter(), set()
    for row in corpus.rows(query):
        work, signer = row["work"], row["person"]
        person = moves.get(f"{work}#{row['position']}", signer)
        while person in moves:
            person = moves[person]
        seats[work, person] += 1
        if person != signer:
            moved.add((work, person))
    assert moved and not [seat for seat in moved if seats[seat] > 1]
