"""The ontology defines the terms that the program uses, and the shapes hold for its graph."""

import re

import pyshacl
import pytest
import rdflib
from rdflib import OWL, RDF, RDFS, SH, URIRef
from support.graphs import GOLDEN, OP, SWRC, Graph, convert, dumped
from support.invented import crossref
from support.program import ROOT, SAMPLES

# pyshacl uses parts of rdflib that rdflib has deprecated.
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

ONTOLOGY = ROOT / "ontology"
# The L3S export has these, and SWRC 0.3 does not.
L3S_INVENTIONS = {SWRC.Journal, SWRC.Collection}

PAPER = "<https://doi.org/10.1145/2831129.2831133>"
SIGNATURE = "<http://localhost:7878/id/signature/doi/10.1145/2831129.2831133/1>"
PERSON = "<http://localhost:7878/id/person/Ann_Gentile>"
VENUE = "<http://localhost:7878/id/venue/sc>"


def declared(vocabulary, namespace):
    """The terms of one vocabulary in vocab.rs, which are all that the mapping can write."""
    block = re.search(rf"vocabulary!\({vocabulary}, \S+ \{{(.*?)\}}", (ROOT / "src/vocab.rs").read_text(), re.S)
    terms = {namespace[name] for name in re.findall(r'"(\w+)"', block[1])}
    assert terms
    return terms


def used(graph, namespace):
    return {term for triple in graph for term in triple if isinstance(term, URIRef) and term.startswith(namespace)}


def violations(graph):
    """The path, or else the kind, of each constraint that the graph breaks."""
    _, report, _ = pyshacl.validate(graph, shacl_graph=str(ONTOLOGY / "shapes.ttl"))
    results = report.subjects(RDF.type, SH.ValidationResult)
    return {report.value(r, SH.resultPath) or report.value(r, SH.sourceConstraintComponent) for r in results}


@pytest.fixture(scope="module")
def ontology():
    return Graph((ONTOLOGY / "offprint.ttl").read_text())


@pytest.fixture(scope="module")
def graph(new_offprint):
    """The five samples, with one of each format."""
    program = new_offprint()
    program.run("load", SAMPLES, *(path for path in (ROOT / "tests/formats").iterdir() if path.suffix != ".expected"))
    return dumped(program)


def test_the_ontology_defines_exactly_the_terms_that_the_program_has(ontology, graph):
    functions = set(map(URIRef, re.findall(rf'"({OP}\w+)"', (ROOT / "src/sparql/functions.rs").read_text())))
    defined = {term for term in ontology.subjects(RDFS.comment) if term.startswith(OP)}
    assert defined == declared("op", OP) | used(graph, OP) | functions


def test_each_term_has_a_label_and_each_property_a_domain_and_a_range(ontology):
    properties = {OWL.DatatypeProperty, OWL.ObjectProperty, OWL.AnnotationProperty}
    for term in used(ontology, OP):
        is_property = ontology.value(term, RDF.type) in properties
        for predicate in [RDFS.label, RDFS.comment, *[RDFS.domain, RDFS.range] * is_property]:
            assert len(list(ontology.objects(term, predicate))) == 1, (term, predicate)


def test_the_samples_keep_to_the_domains_and_ranges(ontology, graph):
    def admits(kind, node):
        union = ontology.value(kind, OWL.unionOf)
        kinds = list(ontology.items(union)) if union else [kind]
        if isinstance(node, rdflib.Literal):
            return (node.datatype or rdflib.XSD.string) in kinds
        # An address on the web is a document without our saying so.
        return kind in (rdflib.FOAF.Document, RDFS.Resource) or any((node, RDF.type, own) in graph for own in kinds)

    stated = [triple for triple in graph if triple[1].startswith(OP) and not triple[0].startswith(OP)]
    assert stated
    for subject, predicate, value in stated:
        assert admits(ontology.value(predicate, RDFS.domain), subject), (subject, predicate)
        assert admits(ontology.value(predicate, RDFS.range), value), (predicate, value)


@pytest.mark.parametrize("name", ["alignment.ttl", "shapes.ttl"])
def test_the_other_files_name_only_terms_that_are_defined(ontology, name):
    assert used(Graph((ONTOLOGY / name).read_text()), OP) <= set(ontology.subjects())


def test_every_swrc_term_is_in_swrc_or_the_l3s_export(data, graph):
    swrc = rdflib.Graph().parse(data / "dblp/swrc.owl", format="xml", publicID=str(SWRC))
    ours = declared("swrc", SWRC) | used(graph, SWRC) | used(Graph((ONTOLOGY / "alignment.ttl").read_text()), SWRC)
    assert ours - set(swrc.subjects()) == L3S_INVENTIONS


def test_the_samples_conform(graph):
    assert violations(graph) == set()


def test_a_graph_without_its_optional_parts_conforms(offprint):
    funded = crossref("a", funder=[{"name": "Test Trust", "award": ["T-1"]}], editor=[{"family": "Test"}])
    sample = (SAMPLES / "metacan-W1964212654.json").read_text()
    assert violations(convert(offprint, funded, sample, options=["--omit", "legacy,scores"])) == set()


@pytest.mark.parametrize(
    ("fault", "path"),
    [
        (f'INSERT DATA {{ {PERSON} rdfs:label "A. Gentile" }}', "rdfs:label"),
        (f"DELETE WHERE {{ {VENUE} rdfs:label ?label }}", "rdfs:label"),
        (f'INSERT DATA {{ {PAPER} dc:subject "" }}', "dc:subject"),
        (f"DELETE DATA {{ {PAPER} op:year 2015 }} ; INSERT DATA {{ {PAPER} op:year 0 }}", "op:year"),
        (f"INSERT DATA {{ {PAPER} op:authorsTruncated true }}", "dblp:numberOfCreators"),
        (f"DELETE WHERE {{ {PAPER} prov:wasDerivedFrom ?record }}", "prov:wasDerivedFrom"),
        (f"DELETE WHERE {{ {SIGNATURE} dblp:signatureCreator ?creator }}", "dblp:signatureCreator"),
        (f"INSERT DATA {{ {PERSON} a dblp:Person }}", "sh:XoneConstraintComponent"),
        (f"INSERT DATA {{ {VENUE} op:year 2015 }}", "sh:ClassConstraintComponent"),
        (f"INSERT DATA {{ {PAPER} schema:funder {VENUE} }}", "schema:funder"),
        ("INSERT DATA { <urn:test:grant> a schema:Grant }", "schema:identifier"),
        (f'INSERT DATA {{ {PAPER} op:predictedGenre "review" }}', "op:model"),
        ("INSERT DATA { <urn:test:guess> a op:Prediction ; op:score_genre_review 2e0 }", "op:score_genre_review"),
    ],
)
def test_a_broken_graph_does_not_conform(fault, path):
    broken = Graph((GOLDEN / "crossref-2831129.2831133.ttl").read_text())
    broken.update(fault)
    assert broken.iri(path) in violations(broken)
