"""Reading the W3C suites' manifests, and the data that they name."""

import re
from pathlib import Path
from urllib.parse import urljoin, urlparse
from urllib.request import url2pathname

from pyoxigraph import DefaultGraph, NamedNode, Store, parse

NAMESPACES = {
    "cnt": "http://www.w3.org/2011/content#",
    "ht": "http://www.w3.org/2011/http#",
    "mf": "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#",
    "qt": "http://www.w3.org/2001/sw/DataAccess/tests/test-query#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "rs": "http://www.w3.org/2001/sw/DataAccess/tests/result-set#",
    "sd": "http://www.w3.org/ns/sparql-service-description#",
    "ut": "http://www.w3.org/2009/sparql/tests/test-update#",
}


def iri(name):
    prefix, local = name.split(":")
    return NamedNode(NAMESPACES[prefix] + local)


def path_of(file_iri):
    return Path(url2pathname(urlparse(file_iri).path))


def read_rdf(file_iri):
    return list(parse(path=path_of(file_iri), base_iri=file_iri, rename_blank_nodes=True))


class Node:
    """A term with the graph that describes it."""

    def __init__(self, store, term):
        self.store, self.term, self.value = store, term, term.value

    @classmethod
    def of_type(cls, quads, name):
        store = Store()
        store.extend(quads)
        return [cls(store, quad.subject) for quad in store.quads_for_pattern(None, iri("rdf:type"), iri(name))]

    def all(self, name):
        return [Node(self.store, quad.object) for quad in self.store.quads_for_pattern(self.term, iri(name), None)]

    def one(self, name):
        return next(iter(self.all(name)), None)

    def text(self, name):
        return (found := self.one(name)) and found.value

    def members(self, name):
        """Of the RDF list under `name`."""
        cell = self.one(name)
        while cell and cell.term != iri("rdf:nil"):
            yield cell.one("rdf:first")
            cell = cell.one("rdf:rest")


class Case(Node):
    def __init__(self, node, manifest_iri):
        super().__init__(node.store, node.term)
        folder = path_of(manifest_iri).parent
        self.name = f"{folder.parent.name}/{folder.name}/{self.value.rpartition('#')[2]}"
        self.kind = self.text("rdf:type").rpartition("#")[2]
        self.action = self.one("mf:action")

    @property
    def file(self):
        """That of its query or update."""
        return self.action.text("qt:query") or self.action.text("ut:request") or self.action.value

    @property
    def sparql(self):
        return path_of(self.file).read_bytes().decode()

    @property
    def dataset(self):
        """What the store holds at the start. Graphs that FROM names are there too, since it fetches nothing."""
        if self.kind in ("QueryEvaluationTest", "CSVResultFormatTest"):
            named = [urljoin(self.file, to) for to in re.findall(r"(?i)\bFROM\s+(?:NAMED\s+)?<(.*?)>", self.sparql)]
            return tuple(sorted({*dataset_of(self.action), *((file, file) for file in named)}))
        return dataset_of(self.action if self.kind == "UpdateEvaluationTest" else self)


def dataset_of(node):
    """Pairs of a graph's name, empty for the default graph, and a file that it holds."""
    pairs = [("", file.value) for file in node.all("qt:data") + node.all("ut:data")]
    pairs += [(file.value, file.value) for file in node.all("qt:graphData")]
    pairs += [(graph.text("rdfs:label"), graph.text("ut:graph")) for graph in node.all("ut:graphData")]
    return tuple(sorted(pairs))


def quads_of(dataset):
    return [
        (*quad.triple, NamedNode(name) if name else DefaultGraph()) for name, file in dataset for quad in read_rdf(file)
    ]


def cases(manifest_iri):
    (manifest,) = Node.of_type(read_rdf(manifest_iri), "mf:Manifest")
    included = [case for other in manifest.members("mf:include") for case in cases(other.value)]
    return included + [Case(entry, manifest_iri) for entry in manifest.members("mf:entries")]
