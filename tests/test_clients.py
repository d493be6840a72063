"""Standard clients work unchanged."""

import subprocess

import pytest
import SPARQLWrapper
from rdflib import RDF, Dataset, Graph, Literal, Namespace, URIRef
from rdflib.plugins.stores.sparqlstore import SPARQLStore, SPARQLUpdateStore
from SPARQLWrapper.SPARQLExceptions import QueryBadFormed, Unauthorized
from support.program import SAMPLES
from support.serving import DOI, LOOK_UP, WRITABLE, WRITER

DBLP = Namespace("https://dblp.org/rdf/schema#")
OP = Namespace("https://w3id.org/offprint/ns#")
WORK = URIRef(f"https://doi.org/{DOI}")
YEAR = f"CONSTRUCT WHERE {{ <{WORK}> op:year ?year }}"

# The clients' own use of rdflib's older classes.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.fixture(scope="module")
def server(new_offprint):
    with new_offprint().serve(SAMPLES, env=WRITABLE) as running:
        yield running


@pytest.fixture
def endpoint(server):
    return f"{server.url}/sparql"


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
@pytest.mark.parametrize("results", ["xml", "json"])
def test_rdflib_reads(endpoint, method, results):
    graph = Graph(SPARQLStore(endpoint, method=method, returnFormat=results))
    assert len(set(graph.subjects(RDF.type, DBLP.Publication))) == 5
    assert graph.value(WORK, DBLP.yearOfPublication) == Literal(
        "2015", datatype="http://www.w3.org/2001/XMLSchema#gYear"
    )
    assert (WORK, OP.year, Literal(2015)) in graph and (WORK, OP.year, Literal(2016)) not in graph
    assert [row.year.value for row in graph.query(LOOK_UP)] == [2015]


def test_rdflib_constructs(endpoint):
    graph = Graph(SPARQLStore(endpoint))
    assert list(graph.query(YEAR)) == [(WORK, OP.year, Literal(2015))]


@pytest.mark.parametrize("name", [None, "urn:notes"], ids=["default", "named"])
def test_rdflib_writes(endpoint, name):
    store = SPARQLUpdateStore(endpoint, endpoint, headers=dict(WRITER))
    graph = Graph(store, name) if name else Dataset(store, default_union=True)
    note, text, size = URIRef("urn:note"), Literal('Zoë: "read\nit" \\', lang="en"), len(graph)
    graph.add((WORK, note, text))
    assert (list(graph.objects(WORK, note)), len(graph)) == ([text], size + 1)
    graph.update("DELETE { ?s <urn:note> ?o } INSERT { ?s <urn:note> 2 } WHERE { ?s <urn:note> ?o }")
    assert list(graph.objects(WORK, note)) == [Literal(2)]
    graph.remove((None, note, None))
    assert len(graph) == size


def wrapper(endpoint, text, results=SPARQLWrapper.JSON, method=SPARQLWrapper.POST):
    client = SPARQLWrapper.SPARQLWrapper(endpoint, returnFormat=results)
    client.setMethod(method)
    client.setQuery(text)
    return client


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("method", [SPARQLWrapper.GET, SPARQLWrapper.POST])
def test_sparqlwrapper_reads_each_of_its_formats(endpoint, method):
    def answer(query, results):
        return wrapper(endpoint, query, results, method).queryAndConvert()

    assert answer(LOOK_UP, SPARQLWrapper.JSON)["results"]["bindings"][0]["year"]["value"] == "2015"
    assert answer(LOOK_UP, SPARQLWrapper.XML).getElementsByTagName("literal")[0].firstChild.data == "2015"
    assert answer(LOOK_UP, SPARQLWrapper.CSV) == b"year\r\n2015\r\n"
    assert answer(LOOK_UP, SPARQLWrapper.TSV) == b"?year\n2015\n"
    graphs = [answer(YEAR, results) for results in (SPARQLWrapper.XML, SPARQLWrapper.RDFXML, SPARQLWrapper.JSONLD)]
    graphs += [Graph().parse(data=answer(YEAR, name), format=name) for name in (SPARQLWrapper.TURTLE, SPARQLWrapper.N3)]
    for graph in graphs:
        assert list(graph) == [(WORK, OP.year, Literal(2015))]


@pytest.mark.parametrize("encoding", [SPARQLWrapper.URLENCODED, SPARQLWrapper.POSTDIRECTLY])
def test_sparqlwrapper_writes(server, endpoint, encoding):
    client = wrapper(endpoint, f'INSERT DATA {{ <urn:{encoding}> <urn:name> "Zoë" }}')
    client.setRequestMethod(encoding)
    with pytest.raises(Unauthorized):
        client.query()
    client.addCustomHttpHeader("Authorization", WRITER["Authorization"])
    client.query()
    assert server.rows(f"SELECT ?name {{ <urn:{encoding}> ?p ?name }}") == [{"name": "Zoë"}]


def test_sparqlwrapper_sees_a_syntax_error_as_one(endpoint):
    with pytest.raises(QueryBadFormed, match="line 1"):
        wrapper(endpoint, "SELECT * { ?s }").query()


def curl(*arguments):
    command = ["curl", "--silent", "--show-error", "--fail", "--noproxy", "*", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ["--data-urlencode", f"query={LOOK_UP}", "-d", "format=csv"],
        ["--get", "--compressed", "--data-urlencode", f"query={LOOK_UP}", "-H", "Accept: text/csv"],
        [
            "--http1.0",
            "--data-binary",
            LOOK_UP,
            "-H",
            "Content-Type: application/sparql-query",
            "-H",
            "Accept: text/csv",
        ],
    ],
    ids=["form", "get", "direct"],
)
def test_curl_queries(endpoint, arguments):
    assert curl(endpoint, *arguments) == "year\n2015\n"


def test_curl_writes(server, endpoint, tmp_path):
    token, graph, file = (
        ["--oauth2-bearer", *WRITABLE.values()],
        f"{server.url}/store?graph=urn:curl",
        tmp_path / "a.ttl",
    )
    file.write_text("<urn:s> <urn:p> 'put' .")
    curl(*token, graph, "--upload-file", file, "-H", "Content-Type: text/turtle")
    file.write_text("<urn:s> <urn:p> 'form' .")
    curl(*token, graph, "--form", f"file=@{file}")
    curl(*token, endpoint, "--data-urlencode", "update=INSERT DATA { GRAPH <urn:curl> { <urn:s> <urn:p> 'update' } }")
    assert sorted(map(str, Graph().parse(data=curl(graph)).objects())) == ["form", "put", "update"]
