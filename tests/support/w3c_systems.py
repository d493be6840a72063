"""What the W3C cases run against: the product, oxigraph's library, and stand-ins for the hosts that they name."""

import re
from urllib.parse import parse_qs, quote, unquote

import pyoxigraph as ox

from support.serving import WRITER, loopback, metric
from support.w3c_manifest import dataset_of, quads_of
from support.w3c_results import read_answer

NAMED_HOSTS = [
    *(f"http://example{number}.org/sparql" for number in ("", 1, 2, 3)),
    "http://example.org/faraway",
    "http://invalid.endpoint.org/sparql",
    "somescheme://www.example.com/THIS-GRAPH-DOES-NOT-EXIST/",
]


class Rejected(AssertionError):
    """It was not parsed."""


def store_of(dataset):
    store = ox.Store()
    store.extend(ox.Quad(*terms) for terms in quads_of(dataset))
    for name in {name for name, _ in dataset if name}:
        store.add_graph(ox.NamedNode(name))
    return store


class Remotes:
    """One loopback server for every host. Those that the current case gives no data answer 404."""

    def __init__(self):
        self.stores = {}
        self.serving = loopback(self.answer)

    def __enter__(self):
        self.server = self.serving.__enter__()
        return self

    def __exit__(self, *error):
        self.serving.__exit__(*error)

    def url(self, iri):
        return f"{self.server.url}/{quote(iri, safe='')}"

    @property
    def flags(self):
        return [f"--service={iri}={self.url(iri)}" for iri in NAMED_HOSTS]

    def hold(self, case):
        services = case.action.all("qt:serviceData") if case.action else []
        self.stores = {service.text("qt:endpoint"): store_of(dataset_of(service)) for service in services}

    def redirected(self, text):
        """For oxigraph's library, which would call any host."""
        assert not re.search(r"(?i)\b(SERVICE|LOAD)\s+(?!\s|(SILENT\s+)?<)", text), "cannot tell whom this would call"
        return re.sub(r"(?i)(\b(?:SERVICE|LOAD)\s*(?:SILENT\s*)?)<(.*?)>", lambda m: f"{m[1]}<{self.url(m[2])}>", text)

    def answer(self, path, body):
        endpoint = unquote(path[1:])
        if endpoint == "http://example.org/faraway":
            return 200, "text/turtle", b"<urn:s> <urn:p> <urn:o> ."
        if endpoint not in self.stores:
            return 404, "text/plain", b"no such endpoint"
        query = parse_qs(body)["query"][0] if body.startswith("query=") else body
        json = ox.QueryResultsFormat.JSON
        return 200, json.media_type, self.stores[endpoint].query(self.redirected(query)).serialize(format=json)


class Product:
    """A server for each engine, on one store. The first takes the writes."""

    # Refusals of something that has been parsed.
    PARSED = re.compile("custom function|there is no graph|exists already|may not|not allowed")

    def __init__(self, servers):
        self.servers, self.server, self.held = servers, servers["auto"], None
        self.engines = list(servers)

    def send(self, server, kind, text, headers):
        headers = {"Content-Type": f"application/sparql-{kind}", **headers}
        response = server.post("/sparql", data=text.encode(), headers=headers)
        if response.status_code == 400 and not self.PARSED.search(response.text):
            raise Rejected(response.text)
        return response

    def hold(self, dataset):
        if dataset == self.held:
            return
        graphs = "".join(f"CREATE GRAPH <{name}> ; " for name in {name for name, _ in dataset if name})
        statements = [
            f"{s} {p} {o} ." if isinstance(graph, ox.DefaultGraph) else f"GRAPH {graph} {{ {s} {p} {o} }}"
            for s, p, o, graph in quads_of(dataset)
        ]
        self.update(f"DROP ALL ; {graphs}INSERT DATA {{ {' '.join(statements)} }}")
        self.held = dataset

    def parse(self, kind, text):
        self.held = None if kind == "update" else self.held
        response = self.send(self.server, kind, text, WRITER)
        if response.status_code >= 500 and not self.PARSED.search(response.text):
            raise RuntimeError(response.text)

    def query(self, text, media_type, engine):
        response = self.send(self.servers[engine], "query", text, {"Accept": media_type})
        assert response.status_code == 200, f"{response.status_code} {response.text}"
        return read_answer(response.content, response.headers["Content-Type"])

    def update(self, text):
        self.held = None
        response = self.send(self.server, "update", text, WRITER)
        assert response.ok, f"{response.status_code} {response.text}"

    def fallbacks(self):
        return metric(self.server, "offprint_oxigraph_evaluations_total")


class Library:
    """pyoxigraph, behind the same methods."""

    engines = ["pyoxigraph"]

    def __init__(self, remotes):
        self.remotes, self.store = remotes, ox.Store()

    def hold(self, dataset):
        self.store = store_of(dataset)

    def parse(self, kind, text):
        try:
            getattr(self.store, kind)(self.remotes.redirected(text), base_iri=self.remotes.url("base"))
        except SyntaxError as error:
            raise Rejected(error) from error
        except (RuntimeError, OSError):
            pass

    def query(self, text, media_type, engine):
        results = self.attempt(self.store.query, text)
        formats = ox.RdfFormat if isinstance(results, ox.QueryTriples) else ox.QueryResultsFormat
        return read_answer(results.serialize(format=formats.from_media_type(media_type)), media_type)

    def update(self, text):
        self.attempt(self.store.update, text)

    def attempt(self, method, text):
        text = self.remotes.redirected(text)
        try:
            return method(text)
        except (SyntaxError, RuntimeError) as error:
            raise AssertionError(error) from error
