"""The shipped queries' answers, worked out from the records in support/small_library.py and from the samples."""

import datetime
import json

import pytest
from support.invented import DOI, MINTED
from support.program import ROOT, SAMPLES, plain_rows
from support.small_library import ALPHA, ANN, AT_NORTH, ISSN, NORTH, RECORDS, SOUTH, alpha, person, work

_ = None
ANNS = [ANN, MINTED + "person/Ann_Test"]
BOB, CYD, DEE, EVE, FAY = (f"{given} Test" for given in ["Bob", "Cyd", "Dee", "Eve", "Fay"])
UNSTATED = "(not stated)"
DEPARTMENT = "Dept. of Tests, North University"

# A query, its arguments, the columns to look at, and all its rows in order. A work is shown by its letter.
ANSWERS = [
    (
        "find-person",
        {"name": "TEST, ánn"},
        "person identified orcid works firstYear lastYear affiliation latestTitle",
        [
            (ANN, True, ANN, 3, 2018, 2022, DEPARTMENT, "Zoë's trees"),
            (ANNS[1], False, _, 1, 2020, 2020, "Far Academy", "Graph colours"),
        ],
    ),
    ("find-person", {"name": "fay"}, "works lastYear affiliation latestTitle", [(2, 2018, _, "Graph queries")]),
    (
        "author-works",
        {"author": ANN},
        "work authors year venue kind citedByCount namesakeWorks",
        [
            ("c", "Ann Test", 2022, "Tree Letters", "Article", 2, 1),
            ("b", "Ann Test; Bob Test", 2020, "Journal of Tests", "Article", 2, 1),
            ("a", "Ann Test; Bob Test; Cyd Test", 2018, "Journal of Tests", "Article", 10, 1),
        ],
    ),
    ("author-works", {"author": ANNS, "from": 2019, "to": 2020}, "work namesakeWorks", [("e", 0), ("b", 0)]),
    (
        "author-metrics",
        {"author": ANN},
        "works firstYear lastYear worksWithCount citations hIndex citingWorksHere namesakeWorks",
        [(3, 2018, 2022, 3, 14, 2, 2, 1)],
    ),
    ("author-metrics", {"author": ANNS}, "works worksWithCount citations hIndex", [(4, 3, 14, 2)]),
    ("author-metrics", {"author": ANNS[1]}, "works worksWithCount citations hIndex namesakeWorks", [(1, 0, _, _, 3)]),
    ("coauthors", {"author": ANN}, "name works firstYear lastYear", [(BOB, 2, 2018, 2020), (CYD, 1, 2018, 2018)]),
    ("coauthors", {"author": ANNS, "from": 2020}, "name works", [(BOB, 1), (EVE, 1)]),
    (
        "author-affiliations",
        {"author": ANN},
        "affiliation institution works lastYear",
        [
            (DEPARTMENT, _, 1, 2020),
            ("North University", NORTH, 1, 2018),
            (UNSTATED, _, 1, 2022),
        ],
    ),
    (
        "work",
        {"work": "W1"},
        "work title year pages publisher doi openAccess retracted citedByCount citedHere funders sources",
        [
            ("a", "Graph queries", 2018, "1-9", "Test Press", "10.5555/a", "gold", False, 10, 2)
            + ({"Alpha Fund", "Beta Trust"}, {"crossref", "openalex"})
        ],
    ),
    ("work", {"work": ["10.5555/d", "10.5555/x"]}, "work kind retracted citedHere", [("d", "Informal", _, 0)]),
    ("search", {"q": "graph queries"}, "work", "ardb"),
    ("search", {"q": "quer GRAPH", "from": 2018}, "work", "abr"),
    ("search", {"q": "zoe"}, "work", "c"),
    ("search", {"q": "raph"}, "work", ""),
    ("cited-by", {"work": "10.5555/a"}, "work citationsReported", [("c", 10), ("b", 10)]),
    ("cited-by", {"work": "10.5555/y"}, "work citationsReported", [("b", _), ("a", _)]),
    ("missing-references", {}, "missing citedHere", [("x", 3), ("y", 2)]),
    ("missing-references", {"venue": ISSN}, "missing citedHere", [("x", 2), ("y", 2)]),
    (
        "conflicts",
        {"author": ANN, "from": 2017},
        "name reason works lastYear example",
        [
            (BOB, "co-author", 2, 2020, "Graph queries at scale"),
            (CYD, "co-author", 1, 2018, "Graph queries"),
            (EVE, "co-author of a namesake", 1, 2020, "Graph colours"),
            (BOB, "same institution", 1, 2018, "North University"),
            (DEE, "same institution", 1, 2017, "North University"),
        ],
    ),
    (
        "conflicts",
        {"author": ANN, "from": 2019},
        "name works conflict fromYear authorWorks personWorks",
        [(BOB, 1, "yes", 2019, 2, 1), (EVE, 1, "possibly", 2019, 2, 1)],
    ),
    *[
        ("conflicts", {"author": author, "reviewer": reviewer, "from": 2019}, "name conflict reason", rows)
        for author, reviewer, rows in [
            (ANN, "person/Bob_Test", [(BOB, "yes", "co-author")]),
            (ANN, ["person/Cyd_Test", "person/Bob_Test"], [(CYD, "no", _), (BOB, "yes", "co-author")]),
            (ANN, ANN, [("Ann Test", "yes", "an author")]),
            # Bob wrote with the Ann who has an ORCID.
            ("person/Bob_Test", "person/Ann_Test", [("Ann Test", "possibly", "co-author")]),
            (ANN, "person/Ann_Test", [("Ann Test", "possibly", "a namesake of an author")]),
            ("12/3457", "12/3457", [(_, "unknown", "an author")]),
            (ANN, "12/3457", [(_, "unknown", _)]),
            ("12/3457", "person/Bob_Test", [(BOB, "unknown", _)]),
            ([ANN, "12/3457"], "person/Cyd_Test", [(CYD, "unknown", _)]),
        ]
    ],
    (
        "find-reviewers",
        {"q": "graph queries"},
        "name works lastYear",
        [(BOB, 3, 2020), ("Ann Test", 2, 2020), (CYD, 2, 2018), (FAY, 1, 2018), (DEE, 1, 2017)],
    ),
    (
        "find-reviewers",
        {"q": "graph", "author": ANN},
        "name latestTitle",
        [(FAY, "Graph queries"), (DEE, "Graph Queries!")],
    ),
    (
        "find-organisation",
        {"name": "north univ"},
        "organisation name kind works",
        [(NORTH, "North University", "institution", 2)],
    ),
    ("find-organisation", {"name": "north"}, "kind works", [("affiliation text", 3), ("institution", 2)]),
    ("find-organisation", {"name": "foundation"}, "organisation name works", [(ALPHA, "Alpha Fund", 3)]),
    (
        "institution-works",
        {"institution": NORTH},
        "work matchedBy affiliation",
        [("a", "identifier", "North University"), ("d", "identifier", "North University")],
    ),
    (
        "institution-works",
        {"institution": NORTH, "q": "north university"},
        "work matchedBy affiliation",
        [("b", "text", DEPARTMENT), ("a", "identifier", "North University"), ("d", "identifier", "North University")],
    ),
    ("institution-works", {"q": ["west college", "far academy"]}, "work matchedBy", [("e", "text"), ("b", "text")]),
    ("institution-works", {"institution": SOUTH, "q": "west"}, "work", "ba"),
    ("institution-works", {}, "work", ""),
    (
        "institution-by-funder",
        {"institution": NORTH, "q": "north university"},
        "name works byTextOnly",
        [("Alpha Fund", 2, 1), (UNSTATED, 1, 0), ("Beta Trust", 1, 0)],
    ),
    (
        "institution-partners",
        {"institution": NORTH, "q": "north university"},
        "partner name works lastYear",
        [(SOUTH, "South Institute", 1, 2018), (_, "West College", 1, 2020)],
    ),
    ("institution-partners", {"q": "west college"}, "name works", [(DEPARTMENT, 1)]),
    ("funder-works", {"funder": ALPHA}, "work awards", [("e", _), ("b", {"af 100"}), ("a", {"AF-100", "AF-200"})]),
    ("award-works", {"award": "af100"}, "work awards", [("b", {"af 100"}), ("a", {"AF-100"})]),
    ("award-works", {"award": "100"}, "work funders", [("b", {"Alpha Fund"}), ("a", {"Alpha Fund", "Beta Trust"})]),
    ("award-works", {"award": "BT-100", "funder": ALPHA}, "work", ""),
    ("award-works", {"award": "-"}, "work", ""),
    (
        "top-funders",
        {},
        "name works firstYear lastYear",
        [("Alpha Fund", 3, 2018, 2020), ("Beta Trust", 1, 2018, 2018)],
    ),
    ("top-funders", {"venue": ISSN, "from": 2019}, "funder works", [(ALPHA, 1)]),
    ("open-access", {}, "status works withLicence", [("unknown", 7, 0), ("gold", 1, 1)]),
    ("open-access", {"institution": [NORTH, SOUTH]}, "status works", [("gold", 1), ("unknown", 1)]),
    ("open-access", {"funder": ALPHA, "q": "north university"}, "status works", [("gold", 1), ("unknown", 1)]),
    ("per-year", {}, "year works", [(2017, 1), (2018, 2), (2019, 1), (2020, 2), (2022, 1)]),
    ("per-year", {"funder": ALPHA, "q": "queries"}, "year works", [(2018, 1), (2020, 1)]),
    ("per-year", {"author": ANNS, "to": 2021}, "year works", [(2018, 1), (2020, 2)]),
    (
        "top-authors",
        {},
        "name works identified",
        [("Ann Test", 3, True), (BOB, 3, False), (CYD, 2, False), (FAY, 2, False)]
        + [("Ann Test", 1, False), (DEE, 1, False), (EVE, 1, False)],
    ),
    ("top-authors", {"venue": ISSN}, "name works", [("Ann Test", 2), (BOB, 2), (CYD, 1)]),
    (
        "top-venues",
        {},
        "name works firstYear lastYear",
        [("Journal of Tests", 2, 2018, 2020), ("Tree Letters", 1, 2022, 2022)],
    ),
    ("top-venues", {"name": "letters"}, "name works", [("Tree Letters", 1)]),
    ("venue-works", {"venue": ISSN}, "work pages", [("b", _), ("a", "1-9")]),
    (
        "most-cited",
        {},
        "work citedByCount citedHere",
        [("a", 10, 2), ("b", 2, 0), ("c", 2, 0), ("r", 1, 3), ("s", _, 1)],
    ),
    ("coauthor-network", {}, "sourceName targetName weight", [(BOB, CYD, 2), (BOB, "Ann Test", 2)]),
    (
        "coauthor-network",
        {"min": 1, "maxAuthors": 2},
        "sourceName targetName weight",
        [("Ann Test", EVE, 1), (BOB, "Ann Test", 1)],
    ),
    (
        "cocitation-network",
        {"min": 2},
        "source target weight",
        [("a", "x", 2), ("r", "x", 2), ("r", "y", 2), ("x", "y", 2)],
    ),
    ("cocitation-network", {"min": 2, "from": 2020}, "sourceTitle targetTitle weight", [("Graph queries", _, 2)]),
    (
        "cites-retracted",
        {},
        "work cited status checked unchecked textOnly",
        [("c", "s", "suspected", 2, 3, 1), ("b", "r", "retracted", 2, 3, 1), ("a", "r", "retracted", 2, 3, 1)],
    ),
    ("cites-retracted", {"work": "10.5555/a"}, "work cited checked unchecked textOnly", [("a", "r", 1, 2, 0)]),
    ("cites-retracted", {"work": "10.5555/n"}, "work checked unchecked", [(_, 1, 0)]),
    ("duplicate-candidates", {}, "work other year otherYear stated", [("a", "d", 2018, 2017, True)]),
    ("duplicate-candidates", {"within": 0}, "work", ""),
    (
        "coverage",
        {},
        "fact works percent",
        [("DOI", 8, 100), ("a record from crossref", 8, 100), ("title", 8, 100), ("authors", 7, 87.5)]
        + [("year", 7, 87.5), ("affiliation text", 4, 50), ("citation count", 4, 50)]
        + [("references with an identifier", 4, 50), ("an author with an ORCID", 3, 37.5)]
        + [("an identified author", 3, 37.5), ("funder", 3, 37.5), ("venue", 3, 37.5)]
        + [("an identified institution", 2, 25), ("award", 2, 25), ("retraction status", 2, 25)]
        + [("a record from openalex", 1, 12.5), ("licence", 1, 12.5), ("open-access status", 1, 12.5)]
        + [("abstract", 0, 0), ("corresponding author", 0, 0), ("field-weighted impact", 0, 0), ("keywords", 0, 0)]
        + [("open licence", 0, 0)],
    ),
    (
        "works",
        {"venue": ISSN},
        "work kind doi openAccess",
        [("b", "Article", "10.5555/b", _), ("a", "Article", "10.5555/a", "gold")],
    ),
    ("find-works", {"match": "colour graph", "from": 2020}, "work", "eb"),
    ("overview", {}, "works firstYear lastYear undated authors venues", [(8, 2017, 2022, 1, 7, 2)]),
    ("sources", {}, "source works newest", [("crossref", 8, "2024-01-01"), ("openalex", 1, "2024-01-01")]),
    ("per-kind", {}, "kind works", [("Article", 7), ("Informal", 1)]),
    (
        "per-person",
        {"author": MINTED + "person/Bob_Test"},
        "name kind works total",
        [(BOB, "Article", 2, 3), (BOB, "Informal", 1, 3)],
    ),
    ("partners", {}, "partner works", [(NORTH, 2), (SOUTH, 1)]),
    ("partner-countries", {"institution": NORTH}, "country works partners", [("unknown", 1, 1)]),
    (
        "compliance",
        {"to": 2018, "author": ANN},
        "work access licenseClass funders",
        [("a", "gold", "other", {"Alpha Fund", "Beta Trust"})],
    ),
    ("impact", {}, "works worksWithCount citations worksWithFwci meanFwci top10", [(8, 4, 15, 0, _, _)]),
    ("coupling-network", {}, "source target weight", [("a", "b", 3), ("b", "c", 2)]),
    (
        "top-references",
        {"author": ANN},
        "cited reference citedBy held retracted",
        [("x", _, 3, False, _), ("a", "Graph queries", 2, True, False), ("r", "Graph queries", 2, True, True)]
        + [("y", _, 2, False, _), (_, "A talk", 1, False, _), ("s", "RETRACTED: Warm trees", 1, True, _)],
    ),
    ("retracted-works", {}, "work status", [("r", "retracted"), ("s", "suspected")]),
]

METACAN = [json.loads(path.read_text()) for path in sorted(SAMPLES.glob("metacan-*.json"))]
METACAN = [record.get("data", record) for record in METACAN]


def cell(row, column):
    value = row.get(column)
    if value and column in ("awards", "funders", "sources"):
        # SPARQL leaves the order within GROUP_CONCAT open.
        parts = value.split("; ")
        assert len(parts) == len(set(parts))
        return set(parts)
    return value.removeprefix(DOI) if isinstance(value, str) else value


def table(rows, columns):
    return [tuple(cell(row, column) for column in columns.split()) for row in rows]


@pytest.fixture(scope="module")
def library(new_offprint):
    program = new_offprint()
    program.load(*RECORDS)
    return program


@pytest.fixture(scope="module", params=["auto", "oxigraph"])
def server(library, request):
    with library.serve("--engine", request.param) as server:
        yield server


@pytest.mark.parametrize(("name", "arguments", "columns", "expected"), ANSWERS, ids=[case[0] for case in ANSWERS])
def test_answer(server, name, arguments, columns, expected):
    response = server.get(f"/api/{name}.json", params=arguments)
    assert response.ok, response.text
    assert table(plain_rows(response.json()), columns) == [tuple(row) for row in expected]


def test_conflicts_look_back_four_years_and_count_undated_works(offprint):
    ann, year = person("Ann", AT_NORTH, orcid=ANN), datetime.datetime.now(datetime.timezone.utc).year
    dated = {"Bob": year - 4, "Cyd": year - 5, "Dee": None}
    offprint.load(*(work(given, "Joint", when, [ann, person(given)]) for given, when in dated.items()))
    assert table(offprint.rows("conflicts", author=ANN), "name") == [(BOB,), (DEE,)]


@pytest.mark.parametrize(("counts", "h_index"), [([0], 0), ([100], 1), ([3, 3, 3, 3], 3), ([9, 4, 2, 2, 2, 0], 2)])
def test_h_index(offprint, counts, h_index):
    offprint.load(*(work(at, "Title", 2020, [person("Ann", orcid=ANN)], count=n) for at, n in enumerate(counts)))
    assert table(offprint.rows("author-metrics", author=ANN), "citations hIndex") == [(sum(counts), h_index)]


def test_funder_works_counts_what_it_leaves_out_under_the_funders_names(offprint):
    funders = [alpha("Alpha Fund"), alpha("AF"), {"name": "alpha fund"}, {"name": "AF"}, {"name": "Beta Trust"}]
    offprint.load(*(work(at, "Title", 2020, [], funder=[funder]) for at, funder in enumerate(funders)))
    assert table(offprint.rows("funder-works", funder=ALPHA), "work namesakeWorks") == [("0", 2), ("1", 2)]


def test_metacan_routes(offprint):
    routes = {"W1": ["ca_aff", "ca_fund"], "W2": ["ca_fund"], "W3": ["about_ca", "ca_venue"]}
    flags = ["ca_aff", "ca_fund", "ca_venue", "about_ca"]
    offprint.load(*({"id": id, "title": id, "routes": {f: f in own for f in flags}} for id, own in routes.items()))
    assert table(offprint.rows("metacan-routes"), "title byAffiliation byFunder byVenue aboutCanada") == [
        (id, *(flag in own for flag in flags)) for id, own in routes.items()
    ]
    for route, titles in {"affiliation": ["W1"], "funder": ["W1", "W2"], "venue": ["W3"], "about": ["W3"]}.items():
        assert [row["title"] for row in offprint.rows("metacan-routes", route=route)] == titles


@pytest.mark.parametrize("least", [0.4, 0.5])
def test_metacan_predicted_gives_the_samples_scores_with_model_and_status(samples, least):
    methods = 2  # Its place in MetaCan's vector of genres.
    expected = [
        (scores[methods], record["title"], model, said["model_version"], said["prediction_status"])
        for record in METACAN
        for said in [record["prediction"]]
        for model in ["codex", "gemma"]
        if (scores := said.get(f"genre_scores_{model}")) and scores[methods] >= least
    ]
    rows = samples.rows("metacan-predicted", label="methods", facet="genre", min=least)
    assert table(rows, "score title model version status") == sorted(expected, reverse=True) != []


def test_metacan_disagreement(offprint):
    said = {
        "genre_codex": "methods",
        "genre_gemma": "empirical",
        "genre_candidate": "review",
        "study_design_codex": "observational",
        "study_design_gemma": "observational",
        "domain_gemma": "reporting",
        "codex_categories": ["sts"],
        "gemma_categories": ["metaresearch", "sts"],
        "prediction_status": "machine_predicted_unvalidated",
    }
    screen = {"opus": {"tier": "T1", "genre": "other"}, "gpt": {"tier": "OUT"}}
    offprint.load({"id": "W1", "title": "One", "routes": {"ca_aff": True}, "prediction": said, "screen": screen})
    assert table(offprint.rows("metacan-disagreement"), "facet model label otherModel otherLabel status") == [
        ("category", "gemma", "metaresearch", "codex", _, "machine_predicted_unvalidated"),
        ("genre", "codex", "methods", "gemma", "empirical", "machine_predicted_unvalidated"),
        ("tier", "gpt", "OUT", "opus", "T1", "unvalidated"),
    ]
    assert table(offprint.rows("metacan-disagreement", facet="tier"), "facet") == [("tier",)]


YU, NSF, TORONTO = "y/JXuYu", "10.13039/100000001", "03dbr7087"
CORPUS_ARGUMENTS = {
    "find-person": {"name": "jeffrey yu"},
    "author-works": {"author": YU},
    "author-metrics": {"author": YU},
    "coauthors": {"author": YU},
    "author-affiliations": {"author": YU},
    "conflicts": {"author": YU, "from": 2015},
    "find-reviewers": {"q": "graph quer", "author": YU},
    "work": {"work": "10.1145/2831129.2831133"},
    "cited-by": {"work": "10.1145/1327452.1327492"},
    "search": {"q": "sparql"},
    "find-works": {"match": "sparql"},
    "find-organisation": {"name": "toronto"},
    "institution-works": {"institution": TORONTO},
    "institution-by-funder": {"institution": TORONTO},
    "institution-partners": {"institution": TORONTO},
    "funder-works": {"funder": NSF},
    "award-works": {"award": "CCF", "funder": NSF},
    "venue-works": {"venue": "https://dblp.org/streams/conf/icde"},
    "metacan-predicted": {"label": "methods"},
}
SHIPPED = sorted(
    path.stem
    for path in (ROOT / "queries").glob("*.rq")
    if not path.stem.startswith(("dblp-", "set", "site-", "suggest-"))
)


def test_every_query_has_a_worked_answer():
    # These have tests of their own, above and in test_report.py.
    apart = ("metacan-", "keyword", "topics-")
    assert {case[0] for case in ANSWERS} == {name for name in SHIPPED if not name.startswith(apart)}


@pytest.mark.parametrize("name", SHIPPED)
def test_runs_on_the_corpus_from_the_read_index_and_repeats_no_row(corpus, name):
    flags = [f"--param={key}={value}" for key, value in CORPUS_ARGUMENTS.get(name, {}).items()]
    done = corpus.run("query", name, "--format", "tsv", "--explain", *flags)
    rows = done.stdout.splitlines()[1:]
    assert len(rows) == len(set(rows)) > 0
    assert done.stderr.startswith("engine: offprint")
