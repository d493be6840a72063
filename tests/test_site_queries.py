"""The queries behind the pages, on records whose answers can be worked out by eye."""

import json

import pytest
from support.invented import MINTED
from support.program import ROOT, SAMPLES, plain_rows
from support.small_library import ALPHA, ANN, ISSN, NORTH, RECORDS

A, B, C, D, E, R, X, Y = (f"https://doi.org/10.5555/{suffix}" for suffix in "abcderxy")
BY_ANN = {"thing": ANN, "link": "dblp:authoredBy"}
DBLP, OP = "https://dblp.org/rdf/schema#", "https://w3id.org/offprint/ns#"
CITES = "http://purl.org/spar/cito/cites"

# A query, its arguments, the columns to compare, and all its rows in order.
WHOLE_ANSWERS = [
    ("holdings", {}, "works people venues funders institutions", [(8, 7, 2, 2, 2)]),
    ("timeline", {}, "year works", [(2017, 1), (2018, 2), (2019, 1), (2020, 2), (2022, 1)]),
    ("top", {"link": "schema:funder"}, "name works", [("Alpha Fund", 3), ("Beta Trust", 1)]),
    ("works", BY_ANN, "work year", [(C, 2022), (B, 2020), (A, 2018)]),
    ("works", {"thing": ALPHA, "link": "schema:funder"}, "work", [(B,), (E,), (A,)]),
    (
        "works",
        {"thing": ISSN, "link": "dblp:publishedInStream"},
        "work container",
        [(B, "Journal of Tests"), (A, "Journal of Tests")],
    ),
    ("works", {"thing": NORTH, "link": "op:institution"}, "work", [(A,), (D,)]),
    ("works", {"thing": A, "link": "cito:cites"}, "work authors", [(C, "Ann Test"), (B, "Ann Test; Bob Test")]),
    ("years", {"thing": ALPHA, "link": "schema:funder"}, "year works", [(2018, 1), (2020, 2)]),
    ("years", {"thing": "10.5555/s", "link": "cito:cites"}, "year works", [(2022, 1)]),
    ("related", BY_ANN | {"other": "dblp:authoredBy"}, "name works", [("Bob Test", 2), ("Cyd Test", 1)]),
    ("related", {"thing": ALPHA, "link": "schema:funder", "other": "schema:funder"}, "name works", [("Beta Trust", 1)]),
    ("members", {"institution": NORTH}, "name works", [("Ann Test", 1), ("Bob Test", 1), ("Dee Test", 1)]),
    ("signatures", {"work": A}, "position name", [(1, "Ann Test"), (2, "Bob Test"), (3, "Cyd Test")]),
    (
        "references",
        {"work": B},
        "work retracted text",
        [(A, False, None), (R, True, None), (X, None, None), (Y, None, None), (None, None, "A talk")],
    ),
    (
        "funding",
        {"work": A},
        "name award",
        [("Alpha Fund", "AF-100"), ("Alpha Fund", "AF-200"), ("Beta Trust", "BT-100")],
    ),
    (
        "affiliations",
        {"author": ANN},
        "institution name works last",
        [(None, "Dept. of Tests, North University", 1, 2020), (NORTH, "North University", 1, 2018)],
    ),
    ("bearers", {"name": "NORTH university", "class": "foaf:Organization"}, "thing", [(NORTH,)]),
    ("bearers", {"name": "North University", "class": "dblp:Creator"}, "thing", []),
    ("namesakes", {"author": ANN}, "name works", [("Ann Test", 1)]),
    ("homonyms", BY_ANN, "thing works apart", [(MINTED + "person/Ann_Test", 1, 1)]),
    ("total", {"author": ANN, "from": 2019}, "works", [(2,)]),
    (
        "ranking",
        {"link": "dblp:authoredBy", "venue": ISSN},
        "name works",
        [("Ann Test", 2), ("Bob Test", 2), ("Cyd Test", 1)],
    ),
    (
        "names",
        {"words": "alpha AND found*", "name": "alpha found", "class": "foaf:Organization", "link": "schema:funder"},
        "thing works",
        [(ALPHA, 3)],
    ),
    (
        "cards",
        {"thing": [ANN, ALPHA]},
        "role works firstYear lastYear place latestTitle",
        [
            ("funder", 3, 2018, 2020, None, None),
            ("author", 3, 2018, 2022, "Dept. of Tests, North University", "Zoë's trees"),
        ],
    ),
    ("search-works", {"q": "QUERIES graph"}, "work", [(B,), (A,), (R,), (D,)]),
    ("search-works", {"q": "graph queries"}, "work", [(A,), (R,), (D,), (B,)]),
    ("search-works", {"q": "zoes tre"}, "title", [("Zoë's trees",)]),
    ("search-names", {"q": "test ÄNN", "link": "dblp:createdBy"}, "name works", [("Ann Test", 3), ("Ann Test", 1)]),
    ("search-names", {"q": "alpha", "link": "schema:funder"}, "thing works", [(ALPHA, 3)]),
]

# A query, its arguments, the columns to compare, a row that it has, and a first cell that it lacks.
PARTS_OF_ANSWERS = [
    ("classes", {}, "class members", (DBLP + "Publication", 8), DBLP + "Book"),
    ("properties", {}, "property triples", (CITES, 11), OP + "prediction"),
    ("summary", {"thing": "10.5555/A"}, "property value", (OP + "year", 2018), CITES),
    ("triples", {"thing": B}, "property value label", (CITES, A, "Graph queries"), OP + "retracted"),
    ("pages", {}, "thing", (NORTH,), X),
    ("mentions", {"thing": Y}, "subject label property", (B, "Graph queries at scale", CITES), C),
]


@pytest.fixture(scope="module")
def server(new_offprint):
    program = new_offprint()
    program.load(*RECORDS)
    with program.serve() as server:
        yield server


def answer(server, name, arguments, columns):
    response = server.get(f"/api/site-{name}.json", params=arguments)
    assert response.status_code == 200, response.text
    return [tuple(map(row.get, columns.split())) for row in plain_rows(response.json())]


@pytest.mark.parametrize(("name", "arguments", "columns", "expected"), WHOLE_ANSWERS)
def test_whole_answer(server, name, arguments, columns, expected):
    assert answer(server, name, arguments, columns) == expected


@pytest.mark.parametrize(("name", "arguments", "columns", "present", "absent"), PARTS_OF_ANSWERS)
def test_part_of_answer(server, name, arguments, columns, present, absent):
    rows = answer(server, name, arguments, columns)
    assert rows.count(present) == 1
    assert absent not in [row[0] for row in rows]


def test_predictions_carry_their_model_and_status(samples):
    record = json.loads((SAMPLES / "metacan-W1964212654.json").read_text())
    said = record["prediction"]
    rows = samples.rows("site-predictions", work=record["id"])
    genres = [row for row in rows if (row["model"], row.get("facet")) == ("codex", "genre")]
    assert [row["value"] for row in genres] == sorted(said["genre_scores_codex"], reverse=True)
    assert genres[0]["label"] == said["genre_codex"]
    assert {(row["status"], row["version"]) for row in genres} == {(said["prediction_status"], said["model_version"])}


def test_every_query_of_the_site_is_checked():
    checked = {case[0] for case in WHOLE_ANSWERS + PARTS_OF_ANSWERS} | {"predictions"}
    # These need other records, and are checked through their pages.
    checked |= {"contexts", "example", "keywords", "parts"}
    assert checked == {path.stem.removeprefix("site-") for path in (ROOT / "queries/site").glob("site-*.rq")}
