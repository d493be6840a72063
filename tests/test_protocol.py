"""The SPARQL protocol: how a query is sent, and in which form its answer comes back."""

import csv
import gzip
import io
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import rdflib
import requests
import zstandard
from pyoxigraph import BlankNode, Literal, NamedNode, QueryResultsFormat, RdfFormat, Triple, parse, parse_query_results
from support.program import plain_rows
from support.serving import LOOK_UP, WRITABLE, WRITER, ask, update

TEXT = 'Zoë said "a,b"\n<&>\t😀'
LITERAL = Literal(TEXT, language="en")
ROW = f"SELECT ?iri ?text ?number ?unbound {{ BIND(<urn:a> AS ?iri) BIND({LITERAL} AS ?text) BIND(7 AS ?number) }}"
TRIPLE = Triple(NamedNode("urn:s"), NamedNode("http://example.org/p"), LITERAL)
GRAPH = f"CONSTRUCT {{ {TRIPLE} }} {{}}"
EVERYTHING = "SELECT * { ?s ?p ?o } ORDER BY ?s ?p ?o"

JSON, XML, TSV = "application/sparql-results+json", "application/sparql-results+xml", "text/tab-separated-values"
RDF_FORMATS = {
    "ttl": "text/turtle",
    "nt": "application/n-triples",
    "nq": "application/n-quads",
    "trig": "application/trig",
    "n3": "text/n3",
    "rdf": "application/rdf+xml",
    "jsonld": "application/ld+json",
}


@pytest.fixture(scope="module")
def server(samples):
    with samples.serve() as running:
        yield running


@pytest.fixture(scope="module")
def writable(new_offprint):
    with new_offprint().serve(env=WRITABLE) as running:
        yield running


def media_type_of(response):
    assert response.status_code == 200, response.text
    return response.headers["Content-Type"].partition(";")[0]


@pytest.fixture(params=["Accept", "format=name", "format=type"])
def fetch(request, server):
    """The body of an answer in one format, asked for in each possible way."""

    def in_format(query, name, media_type):
        options = {
            "Accept": {"headers": {"Accept": media_type}},
            "format=name": {"params": {"format": name}, "headers": {"Accept": "image/gif"}},
            "format=type": {"params": {"format": media_type}},
        }
        response = ask(server, query, **options[request.param])
        assert media_type_of(response) == media_type
        assert "accept" in response.headers["Vary"].split(", ")
        return response.content

    return in_format


@pytest.mark.parametrize(("name", "media_type"), [("json", JSON), ("xml", XML), ("tsv", TSV)])
def test_rows_and_booleans_keep_their_terms(fetch, name, media_type):
    results_format = QueryResultsFormat.from_media_type(media_type)
    rows = parse_query_results(fetch(ROW, name, media_type), results_format)
    assert [list(row) for row in rows] == [[NamedNode("urn:a"), LITERAL, Literal(7), None]]
    for query, truth in [("ASK {}", True), ("ASK { FILTER(false) }", False)]:
        assert bool(parse_query_results(fetch(query, name, media_type), results_format)) is truth


def test_csv_holds_plain_values(fetch):
    lines = csv.reader(io.StringIO(fetch(ROW, "csv", "text/csv").decode(), newline=""))
    assert list(lines) == [["iri", "text", "number", "unbound"], ["urn:a", TEXT, "7", ""]]


@pytest.mark.parametrize(("name", "media_type"), RDF_FORMATS.items())
def test_graphs_keep_their_terms(fetch, name, media_type):
    quads = parse(fetch(GRAPH, name, media_type), RdfFormat.from_media_type(media_type))
    assert [quad.triple for quad in quads] == [TRIPLE]


@pytest.mark.parametrize(("query", "name"), [(ROW, "csv"), (ROW, "tsv"), (ROW, "table"), (GRAPH, "ttl")])
def test_text_formats_name_their_charset(server, query, name):
    response = ask(server, query, params={"format": name})
    assert response.headers["Content-Type"].endswith("; charset=utf-8")
    assert "Zoë" in response.text


@pytest.mark.parametrize(
    ("query", "accept", "chosen"),
    [
        (ROW, None, JSON),
        (GRAPH, None, "text/turtle"),
        (GRAPH, f"{JSON}, text/turtle", "text/turtle"),
        (ROW, "text/html, image/gif, *; q=.2, */*; q=.2", JSON),
        (ROW, f"{JSON};q=0, */*", XML),
        (ROW, f"{JSON};q=0.5, {TSV};q=0.9", TSV),
        (ROW, "text/*", "text/csv"),
        (ROW, "TEXT/CSV; charset=utf-8", "text/csv"),
        (ROW, "application/json", JSON),
        (GRAPH, "text/turtle;q=0, */*;q=0.1", "application/n-triples"),
    ],
)
def test_accept_is_negotiated(server, query, accept, chosen):
    assert media_type_of(ask(server, query, headers={"Accept": accept})) == chosen


@pytest.mark.parametrize("accept", ["image/gif", f"{JSON};q=0", "*/*;q=0", "text/turtle"])
def test_an_accept_that_cannot_be_met_lists_what_can(server, accept):
    response = ask(server, ROW, headers={"Accept": accept})
    assert response.status_code == 406
    assert JSON in response.text


@pytest.mark.parametrize(
    ("encoding", "decompress"),
    [("gzip", gzip.decompress), ("zstd", lambda body: zstandard.decompress(body, max_output_size=1 << 24))],
)
def test_a_long_answer_is_streamed_and_compressed(server, encoding, decompress):
    plain = ask(server, EVERYTHING, headers={"Accept-Encoding": "identity"})
    assert plain.headers["Transfer-Encoding"] == "chunked" and "Content-Encoding" not in plain.headers
    packed = ask(server, EVERYTHING, headers={"Accept-Encoding": encoding}, stream=True)
    assert packed.headers["Content-Encoding"] == encoding
    assert decompress(packed.raw.read(decode_content=False)) == plain.content


ONE_LETTER = 'ASK { FILTER(STRLEN("ë") = 1) }'
FORM = "application/x-www-form-urlencoded"


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("GET", {"params": {"query": ONE_LETTER}}),
        ("GET", {"params": {"query": ONE_LETTER + " " * 20_000}}),
        ("POST", {"data": {"query": ONE_LETTER}, "headers": {"Content-Type": f"{FORM}; charset=UTF-8"}}),
        ("POST", {"data": ONE_LETTER.encode(), "headers": {"Content-Type": "application/sparql-query"}}),
        ("POST", {"data": ONE_LETTER.encode("utf-8-sig"), "headers": {"Content-Type": "Application/SPARQL-Query"}}),
        ("POST", {"data": iter([ONE_LETTER.encode()]), "headers": {"Content-Type": "application/sparql-query"}}),
    ],
    ids=["get", "long get", "form with charset", "direct", "byte order mark", "chunked"],
)
def test_every_way_to_send_a_query(server, method, options):
    assert requests.request(method, f"{server.url}/sparql", **options).json()["boolean"] is True


def test_head_gives_the_headers_alone(server):
    response = requests.head(f"{server.url}/sparql", params={"query": LOOK_UP, "format": "csv"})
    assert (media_type_of(response), response.content) == ("text/csv", b"")


@pytest.mark.parametrize(
    ("method", "options", "status", "words"),
    [
        ("GET", {"params": {"query": "SELECT * {\n  ?s ex:p ?o }"}}, 400, "line 2, column 6: the prefix ex: "),
        ("GET", {"params": {"query": "SELECT * {\n?s ?p }"}}, 400, "line 2, column"),
        ("GET", {"params": {"query": ""}}, 400, "line 1"),
        ("GET", {"params": {"query": "DROP ALL"}}, 400, "this is an update"),
        ("GET", {"params": {"query": "ASK { FILTER(<urn:unknown>(1)) }"}}, 400, "urn:unknown"),
        ("GET", {"params": {"update": "DROP ALL"}}, 400, "POST"),
        ("GET", {"params": {"query": ["ASK {}", "ASK {}"]}}, 400, "only one"),
        ("GET", {"params": {"query": "ASK {}", "format": "jsno"}}, 400, "did you mean json"),
        ("GET", {"params": {"query": "ASK {}", "default-graph-uri": "no iri"}}, 400, "not an IRI"),
        ("GET", {"params": {"query": ONE_LETTER.encode("latin-1")}}, 400, "UTF-8"),
        ("POST", {"data": {"qeury": "ASK {}"}}, 400, "`query`"),
        ("POST", {"json": {"query": "ASK {}"}}, 415, "application/sparql-query"),
    ],
)
def test_a_bad_request_gets_a_short_reason(server, method, options, status, words):
    response = requests.request(method, f"{server.url}/sparql", **options)
    assert response.status_code == status
    assert words in response.text and len(response.text) < 200


@pytest.mark.parametrize(
    ("pattern", "hint"),
    [
        ("?work dblp:yearOfPublication ?year FILTER(?year >= 2014)", '"2014"^^xsd:gYear'),
        ("?work dblp:authoredBi ?author", "did you mean dblp:authoredBy"),
    ],
)
def test_an_empty_answer_comes_with_a_hint(samples, server, pattern, hint):
    query = f"SELECT * {{ {pattern} }}"
    response = ask(server, query)
    assert plain_rows(response.json()) == []
    assert hint in response.headers["Offprint-Hint"]
    assert hint in samples.run("query", query).stderr


def test_an_answer_with_rows_has_no_hint(server):
    response = ask(server, LOOK_UP)
    assert plain_rows(response.json()) == [{"year": 2015}]
    assert "Offprint-Hint" not in response.headers


def test_a_querys_own_prefix_wins_over_the_predeclared_one(server):
    assert server.rows("PREFIX dblp: <urn:mine:> SELECT (dblp:a AS ?iri) {}") == [{"iri": "urn:mine:a"}]


def hold(server, data):
    assert update(server, f"DROP ALL ; INSERT DATA {{ {data} }}").status_code == 204


THREE_GRAPHS = "<urn:s> <urn:p> 0 GRAPH <urn:one> { <urn:s> <urn:p> 1 } GRAPH <urn:two> { <urn:s> <urn:p> 2 }"


def test_dataset_parameters_choose_a_querys_graphs(writable):
    hold(writable, THREE_GRAPHS)

    def seen(clause="", **graphs):
        query = f"SELECT ?default ?named {clause} {{ {{ ?s ?p ?default }} UNION {{ GRAPH ?g {{ ?s ?p ?named }} }} }}"
        parameters = {f"{kind}-graph-uri": iris for kind, iris in graphs.items()}
        rows = plain_rows(ask(writable, query, params=parameters).json())
        return sorted(pair for row in rows for pair in row.items())

    assert seen() == [("default", 0), ("named", 1), ("named", 2)]
    assert seen(default=["urn:one", "urn:two"]) == [("default", 1), ("default", 2)]
    assert seen(named="urn:two") == [("named", 2)]
    assert seen("FROM <urn:one> FROM NAMED <urn:one>", default="urn:two") == [("default", 2)]
    assert seen(default="urn:absent") == []


def test_dataset_parameters_choose_an_updates_graphs(writable):
    hold(writable, THREE_GRAPHS)
    using = {"using-graph-uri": "urn:two"}
    assert update(writable, "INSERT { ?s <urn:copy> ?o } WHERE { ?s ?p ?o }", params=using).status_code == 204
    assert writable.rows("SELECT ?o { ?s <urn:copy> ?o }") == [{"o": 2}]
    assert update(writable, "WITH <urn:one> DELETE { ?s ?p ?o } WHERE { ?s ?p ?o }", params=using).status_code == 400


def test_an_update_that_fails_halfway_changes_nothing(writable):
    hold(writable, "<urn:s> <urn:p> 0")
    response = update(writable, "CLEAR DEFAULT ; INSERT DATA { <urn:s> <urn:p> 1 } ; DROP GRAPH <urn:absent>")
    assert response.status_code == 400 and "urn:absent" in response.text
    assert writable.rows("SELECT ?o { ?s ?p ?o }") == [{"o": 0}]


def test_concurrent_updates_lose_no_increment(writable):
    hold(writable, "<urn:counter> <urn:is> 0")
    increment = "DELETE { ?c ?is ?old } INSERT { ?c ?is ?new } WHERE { ?c ?is ?old BIND(?old + 1 AS ?new) }"
    with ThreadPoolExecutor(16) as clients:
        assert set(clients.map(lambda _: update(writable, increment).status_code, range(16 * 5))) == {204}
    assert writable.rows("SELECT ?count { ?c ?is ?count }") == [{"count": 80}]


def test_sparql_12_annotations_triple_terms_and_directions(writable):
    hold(writable, '<urn:s> <urn:p> "نص"@ar--rtl {| <urn:source> <urn:survey> |}')
    annotated = 'VERSION "1.2" SELECT ?by (LANGDIR(?o) AS ?direction) { << ?s <urn:p> ?o >> <urn:source> ?by }'
    assert writable.rows(annotated) == [{"by": "urn:survey", "direction": "rtl"}]
    (stated,) = parse("<urn:s> <urn:p> 'نص'@ar--rtl .", RdfFormat.TURTLE)
    for name in ("json", "xml", "tsv"):
        body = ask(writable, "SELECT * { ?r rdf:reifies ?t FILTER(isTRIPLE(?t)) }", params={"format": name}).content
        (row,) = parse_query_results(body, QueryResultsFormat.from_extension(name))
        assert isinstance(row["r"], BlankNode) and row["t"] == stated.triple


def graph_request(server, method, path, body=None, media_type="text/turtle"):
    return requests.request(method, server.url + path, data=body, headers=WRITER | {"Content-Type": media_type})


def objects_in(server, path):
    return sorted(quad.object.value for quad in parse(server.get(path).content, RdfFormat.TURTLE))


@pytest.mark.parametrize("path", ["/store?graph=urn%3Agraph", "/store/notes/2024"])
def test_a_named_graph_is_made_merged_replaced_and_deleted(writable, path):
    assert writable.get(path).status_code == 404
    for method, value, status, held in [("PUT", 1, 201, ["1"]), ("POST", 2, 204, ["1", "2"]), ("PUT", 3, 204, ["3"])]:
        assert graph_request(writable, method, path, f"<urn:s> <urn:p> {value} .").status_code == status
        assert objects_in(writable, path) == held
    assert [graph_request(writable, "DELETE", path).status_code for _ in range(2)] == [204, 404]


def test_a_post_to_the_store_makes_a_graph_at_its_location(writable):
    location = graph_request(writable, "POST", "/store", "<urn:s> <urn:p> 5 .").headers["Location"]
    assert objects_in(writable, location.removeprefix(writable.url)) == ["5"]
    assert writable.rows(f"SELECT ?o {{ GRAPH <{location}> {{ ?s ?p ?o }} }}") == [{"o": 5}]


@pytest.mark.parametrize(("syntax", "name"), [("nt", "nt"), ("xml", "rdf"), ("json-ld", "jsonld"), ("n3", "n3")])
def test_the_graph_store_reads_what_another_library_wrote(writable, syntax, name):
    body = rdflib.Graph().parse(data=f"{TRIPLE} .", format="nt").serialize(format=syntax, encoding="utf-8")
    assert graph_request(writable, "PUT", f"/store/{name}", body, RDF_FORMATS[name]).status_code == 201
    assert objects_in(writable, f"/store/{name}") == [TEXT]


def test_a_bad_document_leaves_its_graph_as_it_was(writable):
    hold(writable, "<urn:s> <urn:p> 0")
    assert graph_request(writable, "PUT", "/store?default", "<urn:s> <urn:p> 1 . <urn:s> .").status_code == 400
    assert graph_request(writable, "PUT", "/store?default", json.dumps({}), "image/gif").status_code == 415
    assert graph_request(writable, "PUT", "/store?default&graph=urn:one", "").status_code == 400
    assert graph_request(writable, "PATCH", "/store?default", "").status_code == 405
    assert objects_in(writable, "/store?default") == ["0"]


def test_an_iri_with_a_comma_is_one_cell_of_csv(samples):
    query = "SELECT * { VALUES (?a ?b) { (<http://example.org/a,b> 1) } }"
    assert samples.run("query", query, "--format", "csv").stdout == 'a,b\r\n"http://example.org/a,b",1\r\n'
