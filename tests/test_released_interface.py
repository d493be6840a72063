"""What a release has, later versions keep. Additions pass; a failure means that someone's script would break."""

import json
import re
import subprocess

import pytest
import requests
from support.graphs import Graph
from support.invented import DOI, author, crossref, dblp_hit, openalex
from support.program import BINARY, ROOT, SAMPLES

# Add to this file at a release, and never take from it.
RELEASED = json.loads((ROOT / "tests/fixtures/released-interface.json").read_text())
TOKEN = "token-of-this-test"

ANN = author("Ann Test", "https://orcid.org/0000-0002-1825-0097", "Test University")
CROSSREF_ARTICLE = {
    "author": [ANN, {"name": "The Test Consortium"}],
    "original-title": ["Titre"],
    "abstract": "What was tested.",
    "container-title": ["Journal of Tests"],
    "short-container-title": ["J. Tests"],
    "ISSN": ["1234-5679"],
    "volume": "1",
    "issue": "2",
    "article-number": "e3",
    "published-print": {"date-parts": [[2020, 2]]},
    "published-online": {"date-parts": [[2019, 12]]},
    "license": [{"URL": "https://example.org/licence"}],
    "link": [{"URL": "https://example.org/article.pdf"}],
    "funder": [{"name": "Test Trust", "award": ["T-1"]}],
    "reference": [{"DOI": "10.5555/chapter"}, {"unstructured": "A. Test, Notes, 1999"}],
    "relation": {"has-preprint": [{"id": "10.5555/posted-content"}]},
}
CROSSREF_CHAPTER = {
    "type": "book-chapter",
    "editor": [author("Bo Test")],
    "container-title": ["Lecture Notes in Tests", "The Book of Tests"],
    "ISBN": ["9780306406157"],
    "volume": "7",
    "edition-number": "2",
    "publisher-location": "Testville",
}
CROSSREF_EVENT = {
    "name": "Conference on Tests",
    "location": "Testville",
    "sponsor": ["Test Society"],
    "start": {"date-parts": [[2020, 5, 1]]},
    "end": {"date-parts": [[2020, 5, 3]]},
}
OPENALEX_WORK = {
    "authorships": [
        {
            "author": {"id": "https://openalex.org/A1", "display_name": "Ann B. Test", "orcid": ANN["ORCID"]},
            "institutions": [{"ror": "https://ror.org/05dxps055", "display_name": "Test Tech", "country_code": "US"}],
        }
    ],
    "is_authors_truncated": True,
    "ids": {"pmid": "https://pubmed.ncbi.nlm.nih.gov/1"},
    "open_access": {"oa_status": "green"},
    "primary_location": {"source": {"type": "repository", "display_name": "Test Archive"}},
}
METACAN_WORK = {
    "id": "W2",
    "title": "Title W2",
    "retraction": {"nature": "Retraction", "reason": "Error in data", "date": "2021-01-01"},
    "screen": {"opus": {"tier": "T1", "confidence": "high"}},
    "direct_labels": [{"model": "test", "domain": "methods", "categories": ["metaresearch"]}],
}
OTHER_TYPES = ["book", "dataset", "edited-book", "posted-content", "proceedings", "reference-entry", "report"]
RECORDS = [
    crossref("article", **CROSSREF_ARTICLE),
    crossref("chapter", **CROSSREF_CHAPTER),
    crossref("paper", type="proceedings-article", event=CROSSREF_EVENT),
    crossref("doctoral", type="dissertation", institution=[{"name": "Test University"}]),
    crossref("masters", type="dissertation", degree=["MSc"]),
    crossref("notice", **{"update-to": [{"type": "retraction", "DOI": "10.5555/paper"}]}),
    crossref("suspected", "RETRACTED: A test"),
    *[crossref(kind, type=kind) for kind in OTHER_TYPES],
    openalex(1, "archived", **OPENALEX_WORK),
    METACAN_WORK,
    dblp_hit("journals/tests/Test20", {"00/1": "Cy Test"}, ee=[DOI + "listed", "https://www.wikidata.org/entity/Q1"]),
    dblp_hit("journals/tests/Test21", {"00/1": "Cy Test"}, ee="https://example.org/paper"),
]
DBLP_XML = """<dblp><article key="journals/tests/Test22">
<title>Title.</title><year>2022</year><url>db/journals/tests/tests1.html#Test22</url>
</article></dblp>"""

TERMS_IN_USE = {
    "predicates": "SELECT DISTINCT ?term { ?thing ?term ?value }",
    "classes": "SELECT DISTINCT ?term { ?thing a ?term }",
    "values": "SELECT DISTINCT ?term { ?thing dblp:bibtexType|dc:type|datacite:usesIdentifierScheme ?term }",
}


@pytest.fixture(scope="module")
def program(new_offprint):
    program = new_offprint()
    program.run("load", SAMPLES, "-", stdin=DBLP_XML)
    program.load(*RECORDS)
    return program


@pytest.fixture(scope="module")
def server(program):
    with program.serve(env={"OFFPRINT_WRITE_TOKEN": TOKEN}) as server:
        yield server


@pytest.fixture(scope="module")
def api(program):
    """The site's queries are described only where they are given as the user's own."""
    with program.serve("--queries", ROOT / "queries/site") as server:
        return server.get("/openapi.json").json()["paths"]


def help_of(command_line):
    """The arguments before --help are checked, and nothing is run."""
    done = subprocess.run([BINARY, *command_line.split()[1:], "--help"], capture_output=True, text=True)
    assert done.returncode == 0, f"{command_line}: {done.stderr}"
    return done.stdout


def missing(released, present):
    return [item for item in released if item not in present]


def missing_terms(released, iris):
    gone = []
    for name in released:
        prefix, local_name = name.split(":")
        if RELEASED["prefixes"][prefix] + local_name not in iris:
            gone.append(name)
    return gone


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_a_command_keeps_its_flags(command):
    flags = []
    # Descriptions, which may name other flags, are indented further.
    for short, long in re.findall(r"^  (?:(-\w), |    )(--[\w-]+)", help_of(command), re.M):
        flags += [short, long]
    assert missing(RELEASED["flags"][command], flags) == []


@pytest.mark.parametrize("command_line", RELEASED["values"])
def test_an_argument_keeps_its_values(command_line):
    for value in RELEASED["values"][command_line]:
        help_of(f"{command_line} {value}")


@pytest.mark.parametrize("query", RELEASED["query formats"])
def test_an_answer_keeps_its_formats(program, query):
    # These depend on the query, so they are checked only when it runs.
    for name in RELEASED["query formats"][query]:
        program.run("query", query, "--format", name)


@pytest.mark.parametrize("address", RELEASED["routes"])
def test_a_route_keeps_its_methods(server, address):
    for method in RELEASED["routes"][address]:
        path, headers, body = address, {"Authorization": f"Bearer {TOKEN}"}, None
        if method in ("PUT", "POST") and address.startswith("/store"):
            headers["Content-Type"], body = "text/turtle", "<urn:test:a> <urn:test:b> <urn:test:c> ."
        elif method == "POST":
            path, _, body = address.partition("?")
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        response = requests.request(method, server.url + path, headers=headers, data=body, timeout=120)
        assert response.ok, f"{method}: {response.status_code} {response.text}"


@pytest.mark.parametrize("name", RELEASED["saved queries"])
def test_a_saved_query_keeps_its_parameters_and_columns(api, name):
    released = RELEASED["saved queries"][name]
    [operation] = api[f"/api/{name}"].values()
    parameters = [parameter["name"] for parameter in operation["parameters"]]
    assert missing(released["required"] + released["optional"], parameters) == []
    required = [parameter["name"] for parameter in operation["parameters"] if parameter.get("required")]
    assert set(required) <= set(released["required"])
    listed = re.search(r"Rows of ([\w, ]+)", operation["responses"]["200"]["description"])
    columns = listed[1].split(", ") if listed else []
    # Scripts read columns by position, so new ones go at the end.
    assert columns[: len(released["columns"])] == released["columns"]


def test_the_prefixes_need_no_declaration(server):
    for prefix, namespace in RELEASED["prefixes"].items():
        assert server.rows(f"SELECT ({prefix}:name AS ?iri) {{}}") == [{"iri": namespace + "name"}]


def test_the_ontology_keeps_its_terms(server):
    ontology = Graph(server.get("/ontology", headers={"Accept": "text/turtle"}).text)
    assert missing_terms(RELEASED["ontology"], {str(term) for term in ontology.subjects()}) == []


@pytest.mark.parametrize("kind", RELEASED["written"])
def test_the_same_records_still_give_each_term(program, kind):
    assert missing_terms(RELEASED["written"][kind], program.values(TERMS_IN_USE[kind])) == []
