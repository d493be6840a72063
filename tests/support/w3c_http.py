"""The W3C cases that are about HTTP: protocol, graph store and service description."""

import http.client
from contextlib import closing
from urllib.parse import quote, urlparse

import pyoxigraph as ox

from support.serving import WRITER
from support.w3c_manifest import NAMESPACES, Node
from support.w3c_results import Table, assert_same_answer, read_answer

STATUSES = {"OK": "200", "Created": "201", "NoContent": "204", "NotFound": "404"}

# From the specification's section 3: each property with its domain; the classes and instances.
SERVICE_PROPERTIES = """endpoint feature defaultEntailmentRegime supportedEntailmentProfile extensionFunction
    defaultSupportedEntailmentProfile extensionAggregate languageExtension supportedLanguage propertyFeature
    defaultDataset availableGraphs resultFormat inputFormat"""
DOMAINS = dict.fromkeys(SERVICE_PROPERTIES.split(), "Service") | {
    "defaultGraph": "Dataset",
    "namedGraph": "Dataset",
    "name": "NamedGraph",
    "graph": "NamedGraph",
    "entailmentRegime": "NamedGraph",
}
CLASSES_AND_INSTANCES = """Service Feature Language Function Aggregate EntailmentRegime EntailmentProfile
    GraphCollection Dataset Graph NamedGraph SPARQL10Query SPARQL11Query SPARQL11Update DereferencesURIs
    UnionDefaultGraph RequiresDataset EmptyGraphs BasicFederatedQuery"""


def headers_of(message):
    return {field.text("ht:fieldName"): field.text("ht:fieldValue") for field in message.members("ht:headers")}


def body_of(message):
    body = message.one("ht:body")
    return body and body.text("cnt:chars").encode(body.text("cnt:characterEncoding"))


def replay(case, product):
    """Sends the case's requests byte for byte, which `requests` would not."""
    product.hold(case.dataset)
    location = ""
    with closing(http.client.HTTPConnection(urlparse(product.server.url).netloc)) as connection:
        for request in case.action.members("ht:requests"):
            path = request.text("ht:absolutePath").replace("$LOCATION$", quote(location, safe=""))
            path = "/store" + path[4:] if path.startswith("/gsp") else path.replace("/sparql/", "/sparql", 1)
            connection.request(request.text("ht:methodName"), path, body_of(request), headers_of(request) | WRITER)
            response = connection.getresponse()
            product.held = None if response.status in (201, 204) else product.held
            check_response(response, response.read(), request.one("ht:resp"))
            location = response.headers["Location"] or location


def check_response(response, body, expected):
    names = [status.value.rpartition("#")[2] for status in expected.all("mf:expectedStatus")]
    allowed = tuple(STATUSES.get(name) or name.removeprefix("StatusCode")[0] for name in names)
    assert str(response.status).startswith(allowed), f"{response.status} for {names}: {body}"
    assert response.headers["Location"] or not expected.one("mf:expectedLocation"), "no Location"
    for name, value in headers_of(expected).items():
        assert response.headers[name] == value, f"{name}: {response.headers[name]}"
    media_type = response.headers["Content-Type"]
    if form := expected.text("mf:expectedFormat"):
        answer = read_answer(body, media_type)
        is_rdf = ox.RdfFormat.from_media_type(media_type) is not None
        assert form == ("RDF" if is_rdf else "tabular" if isinstance(answer, Table) else "boolean"), media_type
    if boolean := expected.text("mf:expectedBoolean"):
        assert_same_answer(read_answer(body, media_type), boolean == "true")
    if graph := body_of(expected):
        assert_same_answer(read_answer(body, media_type), read_answer(graph, headers_of(expected)["content-type"]))


def check_service_description(case, product):
    """The manifest only names these three, so their checks are written here."""
    response = product.server.get("/sparql")
    quads = list(ox.parse(response.content, ox.RdfFormat.from_media_type(response.headers["Content-Type"])))
    match case.name.rpartition("/")[2]:
        case "returns-rdf":
            assert response.status_code == 200 and quads
        case "has-endpoint-triple":
            assert [service.text("sd:endpoint") for service in Node.of_type(quads, "sd:Service")] == [response.url]
        case "conforms-to-schema":
            sd = NAMESPACES["sd"]
            for subject, predicate, value, _ in quads:
                if predicate.value.startswith(sd):
                    domain = DOMAINS[predicate.value.removeprefix(sd)]
                    assert subject in [node.term for node in Node.of_type(quads, f"sd:{domain}")]
                    assert not isinstance(value, ox.Literal)
                assert not value.value.startswith(sd) or value.value.removeprefix(sd) in CLASSES_AND_INSTANCES.split()
            assert all(len(dataset.all("sd:defaultGraph")) == 1 for dataset in Node.of_type(quads, "sd:Dataset"))
        case other:
            raise NotImplementedError(other)
