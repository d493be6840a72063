"""One selection for every query about a collection. The works are those of support/small_library.py."""

import pytest
from support.invented import DOI, MINTED
from support.program import ROOT, plain_rows
from support.small_library import ALPHA, ANN, ISSN, NORTH, RECORDS, SOUTH

SHARED = {"set", "match", "author", "institution", "funder", "venue", "kind", "from", "to", "parts"}
SHARED |= {"coauthor", "partner", "cofunder", "access", "topic", "keyword"}
# About one thing, about things that are no works, or with an `author` of their own.
OTHERS = {"work", "cited-by", "author-affiliations", "conflicts", "find-person", "find-organisation", "sets"}
OTHERS |= {"dblp-author-works", "dblp-coauthors", "dblp-missing-works"}

SELECTIONS = [
    ({}, "abcdenrs"),
    ({"author": ANN}, "abc"),
    ({"author": [ANN, MINTED + "person/Bob_Test"]}, "abcd"),
    ({"author": ANN, "venue": ISSN}, "ab"),
    ({"institution": NORTH}, "ad"),
    ({"institution": [NORTH, SOUTH], "from": 2018}, "a"),
    ({"funder": ALPHA, "to": 2019}, "a"),
    ({"kind": "informal"}, "d"),
    ({"kind": ["Article", "Informal"], "from": [2020, 2022]}, "bce"),
    ({"author": ANN, "coauthor": MINTED + "person/Bob_Test"}, "ab"),
    ({"institution": NORTH, "partner": SOUTH}, "a"),
    ({"funder": ALPHA, "cofunder": "organisation/Beta_Trust"}, "a"),
    ({"kind": "unknown"}, ""),
    ({"access": "GOLD"}, "a"),
    ({"access": ["unknown", "green"], "author": ANN}, "bc"),
    ({"match": "graph query"}, "abdr"),
    ({"match": ["trees", "colours"]}, "ces"),
    ({"set": "lab"}, "bcd"),
    ({"set": ["lab", "read"], "match": "graph"}, "bde"),
    ({"venue": ISSN, "from": 2021}, ""),
]


def total(rows):
    return sum(row["works"] for row in rows)


# How each query counts the works. Those by a required parameter count only where the selection has it.
COUNTS = {
    "works": len,
    "compliance": len,
    "author-works": len,
    "funder-works": len,
    "venue-works": len,
    "institution-works": len,
    "overview": total,
    "per-kind": total,
    "open-access": total,
    "impact": total,
    "author-metrics": total,
    "coverage": lambda rows: rows[0]["of"],
    "sources": lambda rows: total(row for row in rows if row["source"] == "crossref"),
}


@pytest.fixture(scope="module")
def library(new_offprint):
    program = new_offprint()
    program.load(*RECORDS)
    program.run("set", "lab", "-", stdin=f"name,orcid,from\n,{ANN},2019\nDee Test,,\n")
    program.run("set", "north", NORTH)
    program.run("set", "read", "10.5555/e")
    return program


@pytest.fixture(scope="module", params=["auto", "oxigraph"])
def server(library, request):
    with library.serve("--engine", request.param) as server:
        yield server


def answer(server, name, selection):
    response = server.get(f"/download/{name}.json", params=selection)
    assert response.ok, response.text
    return plain_rows(response.json())


@pytest.mark.parametrize(("selection", "works"), SELECTIONS, ids=str)
def test_each_query_counts_the_same_works(server, selection, works):
    assert "".join(sorted(row["work"].removeprefix(DOI) for row in answer(server, "works", selection))) == works
    for name, count in COUNTS.items():
        subject = name.split("-")[0]
        if subject in selection or subject not in SHARED:
            assert count(answer(server, name, selection)) == len(works), name
    # Only s has no year.
    assert total(answer(server, "per-year", selection)) == len(works.replace("s", ""))


def test_every_query_about_a_collection_takes_all_of_the_selection(server):
    paths = server.get("/openapi.json").json()["paths"]
    for name in (path.stem for path in (ROOT / "queries").glob("*.rq") if not path.stem.startswith("suggest-")):
        names = {parameter["name"] for parameter in paths[f"/api/{name}"]["get"]["parameters"]}
        assert (names >= SHARED) == (name not in OTHERS), name


def test_no_query_has_rows_of_works_outside_the_selection(server):
    paths = server.get("/openapi.json").json()["paths"]
    for path in (ROOT / "queries").glob("*.rq"):
        parameters = paths[f"/api/{path.stem}"]["get"]["parameters"]
        is_asked = path.stem not in OTHERS and not path.stem.startswith(("suggest-", "dblp-"))
        if is_asked and not any(parameter.get("required") for parameter in parameters):
            for row in answer(server, path.stem, {"venue": ISSN, "from": 2021}):
                assert not row.get("work") and not row.get("works") and not row.get("weight"), path.stem
                assert path.stem in {"overview", "impact", "coverage", "cites-retracted"}


def test_people_count_in_their_own_years_and_their_own_institutions_are_no_partners(server):
    rows = answer(server, "per-person", {"set": "lab"})
    assert [(row["name"], row["kind"], row["works"]) for row in rows] == [
        ("Ann Test", "Article", 2),
        ("Dee Test", "Informal", 1),
    ]
    assert [row["partner"] for row in answer(server, "partners", {"author": ANN})] == [SOUTH]
    assert [row["partner"] for row in answer(server, "partners", {"institution": SOUTH})] == [NORTH]
    # Bob gives North on one work, and on another only Dee does.
    assert [row["partner"] for row in answer(server, "partners", {"author": MINTED + "person/Bob_Test"})] == [SOUTH]
    assert [row.get("partner") for row in answer(server, "institution-partners", {"set": "north"})][0] == SOUTH


def test_a_users_file_takes_the_selection_and_may_keep_a_name_for_itself(library, tmp_path):
    body = "SELECT ?paper { ?paper a op:SelectedWork ; rdfs:label ?title FILTER(CONTAINS(?title, ?_kind)) }"
    (tmp_path / "mine.rq").write_text(f"#+ selection: {{without: [kind]}}\n{body}")
    assert library.rows("mine", "--queries", tmp_path, kind="scale", set="lab") == [{"paper": DOI + "b"}]
    (tmp_path / "mine.rq").write_text(f"#+ selection: {{withut: [kind]}}\n{body}")
    assert "withut" in library.run("queries", "--queries", tmp_path).stderr


def test_plain_sparql_selects_every_work(server):
    assert server.rows("SELECT (COUNT(*) AS ?works) { ?work a op:SelectedWork }") == [{"works": 8}]


@pytest.mark.parametrize(
    ("name", "selection", "status", "said"),
    [
        ("works", {"kind": "paper"}, 400, "Inproceedings"),
        ("works", {"set": "lbs"}, 400, "no set"),
        ("works", {"from": 2020, "to": 2010}, 200, "after"),
        ("works", {"author": "00/404"}, 200, "knows nothing"),
        ("institution-works", {"institution": NORTH}, 200, 'left out (1); q="north university"'),
        ("works", {"match": "graph -colours"}, 200, "NOT colours"),
        ("institution-works", {"from": 2020}, 200, "without one of institution"),
    ],
)
def test_an_empty_or_wrong_selection_says_why(server, name, selection, status, said):
    response = server.get(f"/api/{name}.json", params=selection)
    assert response.status_code == status and said in response.text + response.headers.get("Offprint-Hint", "")


@pytest.mark.parametrize(
    ("parameter", "is_warned_of"),
    [
        ("topic=Trans", True),
        ("topic=Translation", False),
        ("keyword=compiler", True),
        ("keyword=COMPILERS", False),
        ("author=issn/1234-5679", True),
        ("institution=10.13039/555500001", True),
        ("funder=10.13039/555500001", False),
    ],
)
def test_a_value_that_no_work_has_in_that_role_gets_a_warning(site_store, parameter, is_warned_of):
    assert ("no work has" in site_store.run("query", "overview", "-p", parameter).stderr) == is_warned_of
