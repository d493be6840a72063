"""Things at their addresses, in RDF; and what the server says about itself."""

from collections import Counter
from urllib.parse import quote

import pytest
from rdflib import OWL, RDF, RDFS, VOID, Graph, Literal, Namespace, URIRef
from support.program import SAMPLES
from support.serving import DOI, WRITABLE, ask

SD = Namespace("http://www.w3.org/ns/sparql-service-description#")
OP = Namespace("https://w3id.org/offprint/ns#")
DBLP = Namespace("https://dblp.org/rdf/schema#")
BASE = "http://localhost:7878/id/"

ODD_NAMES = [
    *("Zoë Test", "测试", "Тест 😀", "O'Test, Jr.", "A/B Test", "A_B Test", "A B Test", "A+B Test", "100% Test"),
    *("A%20B Test", "Why? #Test", "A&B=C;D", 'Ann "Q" Test', "A\\B [Test] {x}|^`", "Test\ue000", "..", "."),
]
ODD_DOIS = ["10.5555/(a)1:2<3::b>4;5-#", "10.5555/50%25?x=y", "10.5555/é+_ z", "10.5555/a//b/", "10.5555/a.ttl"]
ORCID, ROR, ISSN = "0000-0002-1825-0097", "05gq02987", "0264-3561"
IDENTIFIED = {
    "DOI": "10.5555/identified",
    "type": "journal-article",
    "title": ["Identified"],
    "container-title": ["Journal of Tests"],
    "ISSN": [ISSN],
    "author": [
        {
            "given": "Ann",
            "family": "Test",
            "ORCID": f"http://orcid.org/{ORCID}",
            "affiliation": [{"name": "Test University", "id": [{"id": f"https://ror.org/{ROR}", "id-type": "ROR"}]}],
        }
    ],
    "funder": [{"name": "Test Fund", "DOI": "10.13039/100000001"}],
    "reference": [{"key": "1", "DOI": "10.5555/only-cited"}],
}


def odd_record(doi, names):
    return {
        "DOI": doi,
        "type": "journal-article",
        "title": ["Odd"],
        "container-title": [names[0]],
        "author": [{"family": name} for name in names],
        "funder": [{"name": name, "award": [name]} for name in names],
    }


@pytest.fixture(scope="module")
def server(new_offprint):
    program = new_offprint()
    program.load(IDENTIFIED, *(odd_record(doi, ODD_NAMES[n :: len(ODD_DOIS)]) for n, doi in enumerate(ODD_DOIS)))
    with program.serve(SAMPLES) as running:
        yield running


def graph_of(response):
    assert response.status_code == 200 and not response.history, f"{response.url}: {response.text}"
    return Graph().parse(data=response.content, format=response.headers["Content-Type"].partition(";")[0])


@pytest.fixture(scope="module")
def everything(server):
    return graph_of(server.get("/store?default"))


def test_every_minted_iri_resolves_to_its_own_triples(server, everything):
    minted = {term for triple in everything for term in triple if isinstance(term, URIRef) and term.startswith(BASE)}
    labels = {str(everything.value(iri, RDFS.label)) for iri in minted}
    assert {"Zoë Test", "A/B Test", "A_B Test", "100% Test", "Ryan E. Grant"} <= labels

    def resolves(iri):
        response = server.get("/id/" + iri.removeprefix(BASE))
        own = set(everything.triples((iri, None, None))) or set(everything.triples((None, None, iri)))
        return response.ok and own <= set(graph_of(response))

    assert sorted(iri for iri in minted if not resolves(iri)) == []


@pytest.mark.parametrize("doi", [DOI, DOI.upper(), *ODD_DOIS])
def test_a_doi_resolves(server, doi):
    for response in (server.get(f"/doi/{quote(doi)}"), server.get("/resource", params={"iri": doi})):
        assert list(graph_of(response).objects(None, OP.doi)) == [Literal(doi.lower())]


@pytest.mark.parametrize(
    ("identifier", "iri"),
    [
        *((spelling, "https://doi.org/10.1109/cluster.2011.65") for spelling in (
            "10.1109/CLUSTER.2011.65", "doi:10.1109/cluster.2011.65", "https://doi.org/10.1109/CLUSTER.2011.65",
            "http://dx.doi.org/10.1109%2Fcluster.2011.65", "W2128712994", "https://openalex.org/W2128712994",
        )),
        *((spelling, "https://doi.org/10.1007/11847366_90") for spelling in (
            "conf/hpcc/HanJKLYKY06", "https://dblp.org/rec/conf/hpcc/HanJKLYKY06",
            "http://dblp.l3s.de/d2r/resource/publications/conf/hpcc/HanJKLYKY06",
            "http://dblp.rkbexplorer.com/id/conf/hpcc/HanJKLYKY06",
        )),
        (ORCID, f"https://orcid.org/{ORCID}"),
        (f"http://orcid.org/{ORCID}", f"https://orcid.org/{ORCID}"),
        (f"https://ror.org/{ROR}", f"https://ror.org/{ROR}"),
        ("10.13039/100000001", "https://doi.org/10.13039/100000001"),
    ],
)  # fmt: skip
def test_any_identifier_names_its_thing(server, everything, identifier, iri):
    own = set(everything.triples((URIRef(iri), None, None)))
    assert own and own <= set(graph_of(server.get("/resource", params={"iri": identifier})))


def test_an_issn_names_its_journal(server):
    assert (None, RDFS.label, Literal("Journal of Tests")) in graph_of(server.get("/resource", params={"iri": ISSN}))


def test_a_work_comes_with_its_signatures(server):
    graph = graph_of(server.get(f"/doi/{DOI}"))
    assert sorted(ordinal.value for ordinal in graph.objects(None, DBLP.signatureOrdinal)) == [1, 2, 3]


def test_a_work_that_is_only_cited_is_described_by_its_citations(server):
    assert set(graph_of(server.get("/doi/10.5555/only-cited")).subjects()) == {
        URIRef("https://doi.org/10.5555/identified")
    }


@pytest.mark.parametrize("media_type", ["application/ld+json", "application/rdf+xml", "application/n-triples"])
@pytest.mark.parametrize("path", [f"/doi/{DOI}", "/ontology", "/.well-known/void", "/sparql"])
def test_each_description_is_the_same_in_every_format(server, path, media_type):
    response = server.get(path, headers={"Accept": media_type})
    assert response.headers["Content-Type"] == media_type
    assert graph_of(response).isomorphic(graph_of(server.get(path)))


@pytest.mark.parametrize(
    ("path", "status"),
    [("/doi/10.5555/absent", 404), ("/id/person/Nobody", 404), ("/id/x", 404), ("/nowhere", 404), ("/resource", 400)],
)
def test_what_is_not_there_is_refused(server, path, status):
    assert server.get(path).status_code == status


@pytest.mark.parametrize(
    "base", ["https://example.org/id/", "https://example.org/papers/id/", "https://example.org/t/"]
)
def test_iris_under_another_base_resolve(offprint, base):
    with offprint.serve(SAMPLES / "crossref-2831129.2831133.json", "--base-iri", base) as server:
        for path in ("/id/", base.removeprefix("https://example.org")):
            graph = graph_of(server.get(f"{path}person/Ryan_E._Grant", headers={"Host": "example.org"}))
            assert graph.value(URIRef(f"{base}person/Ryan_E._Grant"), RDFS.label) == Literal("Ryan E. Grant")


def test_the_ontology_is_served(server):
    assert (OP.year, RDF.type, OWL.DatatypeProperty) in graph_of(server.get("/ontology"))


def test_void_counts_what_the_graph_holds(server, everything):
    void = graph_of(server.get("/.well-known/void"))
    dataset = void.value(None, RDF.type, VOID.Dataset)

    def partitions(kind, key, count):
        return {void.value(part, key): void.value(part, count).value for part in void.objects(dataset, kind)}

    assert void.value(dataset, VOID.triples).value == len(everything)
    assert partitions(VOID.propertyPartition, VOID.property, VOID.triples) == Counter(p for _, p, _ in everything)
    assert partitions(VOID.classPartition, VOID["class"], VOID.entities) == Counter(everything.objects(None, RDF.type))
    example = void.value(dataset, VOID.uriLookupEndpoint) + quote(void.value(dataset, VOID.exampleResource))
    assert (None, RDF.type, DBLP.Publication) in graph_of(server.get(example.removeprefix(server.url)))


def test_the_service_description_offers_updates_only_with_a_token(server, offprint):
    update = (None, SD.supportedLanguage, SD.SPARQL11Update)
    assert update not in graph_of(server.get("/sparql"))
    with offprint.serve(env=WRITABLE) as writable:
        assert update in graph_of(writable.get("/sparql"))


def test_the_functions_that_the_service_description_lists_exist(server):
    functions = set(graph_of(server.get("/sparql")).objects(None, SD.extensionFunction))
    assert {OP.fold, OP.hasWords} <= functions
    assert ask(server, 'ASK { FILTER(op:fold("Zoë") = "zoe" && op:hasWords("ann test", "Test")) }').json()["boolean"]


@pytest.mark.parametrize(("path", "link"), [("/sparql", SD.endpoint), ("/.well-known/void", VOID.sparqlEndpoint)])
def test_descriptions_give_the_address_that_a_proxy_names(server, path, link):
    forwarded = {"X-Forwarded-Proto": "https", "X-Forwarded-Host": "example.org", "X-Forwarded-Prefix": "/papers"}
    for headers, root in [({}, server.url), (forwarded, "https://example.org/papers")]:
        assert list(graph_of(server.get(path, headers=headers)).objects(None, link)) == [URIRef(f"{root}/sparql")]
