"""Converting records, and reading the graph with a parser that is not the program's."""

import json

import rdflib
from rdflib import RDF, Literal, Namespace, URIRef

from support.program import ROOT

GOLDEN = ROOT / "tests/golden"
OP = Namespace("https://w3id.org/offprint/ns#")
DBLP = Namespace("https://dblp.org/rdf/schema#")
SWRC = Namespace("http://swrc.ontoware.org/ontology#")
CITO = Namespace("http://purl.org/spar/cito/")


class Graph(rdflib.Graph):
    """A graph that is read by paths such as `dblp:authoredBy/foaf:name`."""

    def __init__(self, turtle=""):
        super().__init__(bind_namespaces="rdflib")
        for prefix, namespace in {"op": OP, "dblp": DBLP, "swrc": SWRC, "cito": CITO}.items():
            self.bind(prefix, namespace)
        self.parse(data=turtle, format="turtle")

    def iri(self, name):
        return URIRef(name) if "://" in name else self.namespace_manager.expand_curie(name)

    def plain(self, term):
        """Numbers and booleans as such, a term of a vocabulary by its prefixed name, and all else as text."""
        if isinstance(term, Literal):
            return term.value if isinstance(term.value, int | float) else str(term)
        return self.qname(term) if str(term).startswith((OP, DBLP, SWRC)) else str(term)

    def at(self, subject, path):
        """The sorted values at the end of a path, one for each way there."""
        nodes = [URIRef(subject)]
        for step in path.split("/"):
            nodes = [found for node in nodes for found in self.objects(node, self.iri(step))]
        return sorted(map(self.plain, nodes))

    def every(self, kind):
        return sorted(map(str, self.subjects(RDF.type, self.iri(kind))))

    def by_position(self, work, path):
        """What each signature of a work has at the end of a path."""
        signatures = sorted(self.at(work, "dblp:hasSignature"), key=lambda node: self.at(node, "dblp:signatureOrdinal"))
        return [self.at(signature, path) for signature in signatures]

    def check(self, subject, expected):
        """`expected` maps paths to a value, or to a list of all of them."""
        listed = {path: sorted(value) if isinstance(value, list) else [value] for path, value in expected.items()}
        found = {path: self.at(subject, path) for path in expected}
        assert found == listed, f"{subject} has {found}, not {listed}"


def convert(program, *documents, options=(), status=0):
    """The graph of documents (dicts, or the text of a file), with the report's entries as its `warnings`."""
    folder = program.store.parent
    paths = [folder / f"document-{number}" for number in range(len(documents))]
    for path, document in zip(paths, documents, strict=True):
        content = document if isinstance(document, str | bytes) else json.dumps(document)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    graph = Graph(program.run("convert", *paths, "--report", folder / "report", *options, status=status).stdout)
    graph.warnings = [json.loads(line) for line in (folder / "report").read_text().splitlines()]
    return graph


def dumped(program):
    return Graph(program.run("dump").stdout)
