"""The saved queries that compare the store with dblp, on a small world whose answers can be read off below."""

import pytest
from support.mock_dblp import MockDblp, crossref, doi_iri, person, publication
from support.program import Offprint

DOI, REC, PID = "https://doi.org/10.5555/", "https://dblp.org/rec/", "https://dblp.org/pid/"
CY_ORCID = "0000-0002-1825-0097"
ANN, BO, CY, DEE = ("1/ann", "Ann Test 0001"), ("1/bo", "Bo Test"), ("1/cy", "Cy Test"), ("1/dee", "Dee Test")
NAMESAKE, SEVERAL = ("2/ann", "Ann Test 0002"), ("3/wei", "Wei Test")

AT_DBLP = [
    *(person(*author) for author in (ANN, BO, DEE, NAMESAKE)),
    person(*CY, orcid=CY_ORCID),
    person(*SEVERAL, kind="AmbiguousCreator"),
    publication("conf/t/Same", "Uber Graphs - a Survey", 2020, ["10.5555/same"], [ANN, BO]),
    publication("conf/t/Title", "Final Title", 2019, ["10.5555/title", "10.5555/reprint"], [ANN, BO]),
    publication("conf/t/Year", "Late", 2019, ["10.5555/year"], [BO, SEVERAL]),
    publication("conf/t/Both", "New", 2017, ["10.5555/both"]),
    publication("conf/t/Keyed", "Keyed", 2015, [], [DEE]),
    publication("journals/t/Ann", "Missing of Ann", 2022, ["10.5555/missing"], [ANN, CY]),
    publication("journals/t/Cy", "Missing of Cy", 2010, [], [CY]),
    publication("journals/t/Dee", "Missing of Dee", 2016, [], [DEE]),
    publication("journals/t/Namesake", "Of Another Ann", 2021, ["10.5555/namesake"], [NAMESAKE]),
    publication("journals/t/Several", "Of Some Wei", 2021, [], [SEVERAL]),
]
# Here Ann and Bo have only names, Cy has an ORCID and no work that dblp knows, and Dee has a pid.
HERE = [
    crossref("10.5555/same", "Über graphs: a survey", 2020, ["Ann Test", "Bo Test"]),
    crossref("10.5555/title", "Working Title", 2019, ["Ann Test", "B. Test"]),
    crossref("10.5555/year", "Late", 2018, ["Bo Test", "Wei Test"]),
    crossref("10.5555/both", "Old", 2016),
    crossref("10.5555/unknown", "Only Ours", 2021, ["Ann Test", ("Cy Test", CY_ORCID)]),
    {"id": "https://openalex.org/W1", "title": "No DOI", "publication_year": 2014, "authorships": []},
]
KEYED = """<dblp><inproceedings key="conf/t/Keyed"><author pid="1/dee">Dee Test</author>
    <title>Keyed.</title><year>2015</year></inproceedings></dblp>"""


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with MockDblp(*AT_DBLP) as dblp:
        program = Offprint(tmp_path_factory.mktemp("world") / "store", dblp.url)
        program.load(*HERE)
        program.run("load", "-", stdin=KEYED)
        yield program, dblp


@pytest.fixture
def ask(world):
    """Columns of a saved query's answer. An author may be given by name."""
    program, dblp = world

    def run(name, columns, **parameters):
        if " " in parameters.get("author", ""):
            [parameters["author"]] = program.values(f'SELECT ?who {{ ?who foaf:name "{parameters["author"]}" }}')
        dblp.log.clear()
        rows = program.rows(name, **parameters)
        assert all("VALUES" in request.query for request in dblp.log), "dblp was asked for everything"
        assert not any("w3id.org/offprint" in request.query for request in dblp.log), "dblp lacks our functions"
        return [tuple(row.get(column) for column in columns.split()) for row in rows]

    return run


def test_has_gives_dblps_record_for_each_work(ask):
    assert ask("dblp-has", "work year record") == [
        (DOI + "same", 2020, REC + "conf/t/Same"),
        (DOI + "title", 2019, REC + "conf/t/Title"),
        (DOI + "year", 2018, REC + "conf/t/Year"),
        (DOI + "both", 2016, REC + "conf/t/Both"),
        (REC + "conf/t/Keyed", 2015, REC + "conf/t/Keyed"),
    ]


def test_lacks_tells_what_it_could_not_check(ask):
    assert ask("dblp-lacks", "work title finding") == [
        (DOI + "unknown", "Only Ours", "DOI not in dblp"),
        ("https://openalex.org/W1", "No DOI", "not checked: no DOI"),
    ]


def test_differences_pass_over_case_accents_and_punctuation(ask):
    assert ask("dblp-differences", "work differs title dblpTitle year dblpYear") == [
        (DOI + "both", "title and year", "Old", "New.", 2016, 2017),
        (DOI + "title", "title", "Working Title", "Final Title.", 2019, 2019),
        (DOI + "year", "year", "Late", "Late.", 2018, 2019),
    ]


@pytest.mark.parametrize(
    ("name", "parameters", "works", "sent"),
    [
        ("dblp-has", {"year": 2018}, ["year"], ["year"]),
        ("dblp-has", {"author": "Bo Test"}, ["same", "year"], ["same", "year"]),
        ("dblp-lacks", {"author": CY_ORCID}, ["unknown"], ["unknown"]),
        ("dblp-lacks", {"year": 2020}, [], ["same"]),
        ("dblp-differences", {"author": "Ann Test"}, ["title"], ["same", "title", "unknown"]),
    ],
)
def test_parameters_narrow_the_answer_and_the_request(ask, world, name, parameters, works, sent):
    assert ask(name, "work", **parameters) == [(DOI + work,) for work in works]
    [request] = world[1].log
    assert request.query.count("https://doi.org/") == len(sent)
    assert all(doi_iri(f"10.5555/{work}") in request.query for work in sent)


def test_missing_works_leave_out_namesakes_and_works_held_under_another_doi(ask):
    rows = ask("dblp-missing-works", "record year link ourAuthors")
    assert [(*row[:3], sorted(row[3].split("; "))) for row in rows] == [
        (REC + "journals/t/Ann", 2022, doi_iri("10.5555/missing"), ["Ann Test 0001", "Cy Test"]),
        (REC + "journals/t/Dee", 2016, None, ["Dee Test"]),
        (REC + "journals/t/Cy", 2010, None, ["Cy Test"]),
    ]


@pytest.mark.parametrize(
    ("parameters", "keys"),
    [({"since": 2016}, ["Ann", "Dee"]), ({"minWorks": 3}, ["Ann"]), ({"author": CY_ORCID}, ["Ann", "Cy"])],
)
def test_missing_works_can_be_narrowed(ask, parameters, keys):
    assert ask("dblp-missing-works", "record", **parameters) == [(f"{REC}journals/t/{key}",) for key in keys]


ANNS_AT_DBLP = [(REC + "journals/t/Ann", "dblp"), (DOI + "same", "both"), (DOI + "title", "both")]


@pytest.mark.parametrize(
    ("author", "works"),
    [
        ("Ann Test", [ANNS_AT_DBLP[0], (DOI + "unknown", "here"), *ANNS_AT_DBLP[1:]]),
        (PID + "1/ann", ANNS_AT_DBLP),
        (PID + "1/dee", [(REC + "journals/t/Dee", "dblp"), (REC + "conf/t/Keyed", "both")]),
        (CY_ORCID, [(REC + "journals/t/Ann", "dblp"), (DOI + "unknown", "here"), (REC + "journals/t/Cy", "dblp")]),
        ("B. Test", [(DOI + "same", "both"), (DOI + "title", "both"), (DOI + "year", "both")]),
        ("Wei Test", [(DOI + "year", "here")]),
    ],
    ids=["by DOIs", "by a pid not held", "by a pid held", "by ORCID", "by an initial", "ambiguous at dblp"],
)
def test_an_authors_works_stand_beside_ours(ask, author, works):
    assert ask("dblp-author-works", "work found", author=author) == works


@pytest.mark.parametrize(
    ("author", "coauthors"),
    [
        ("Ann Test", [(PID + "1/bo", "Bo Test", 2, 2, 2020), (PID + "1/cy", "Cy Test", 1, 0, 2022)]),
        (CY_ORCID, [(PID + "1/ann", "Ann Test 0001", 1, 0, 2022)]),
        (PID + "1/bo", [(PID + "1/ann", "Ann Test 0001", 2, 2, 2020), (PID + "3/wei", "Wei Test", 1, 1, 2019)]),
    ],
)
def test_coauthors_count_each_joint_work_once(ask, author, coauthors):
    assert ask("dblp-coauthors", "coauthor name worksAtDblp worksHere lastYear", author=author) == coauthors
