"""The five samples give the graphs in golden/, and those say what the records say."""

import json
import re

import pytest
from rdflib import XSD, Literal, URIRef
from support.graphs import CITO, GOLDEN, Graph, dumped
from support.program import SAMPLES

RECORDS = sorted(path for path in SAMPLES.iterdir() if path.suffix != ".md")
SHIELD = URIRef("https://doi.org/10.1007/11847366_90")

# The order of MetaCan's score vectors, as it publishes them.
VECTORS = {
    "category": "metaresearch metaepi_narrow metaepi_broad bibliometrics sts scholarly_communication open_science "
    "research_integrity insufficient_payload",
    "domain": "not_metaresearch methods reporting reproducibility evaluation incentives",
    "study_design": "randomized_trial nonrandomized_trial observational systematic_review meta_analysis case_report "
    "qualitative simulation_or_modeling bench_or_experimental theoretical_or_conceptual not_applicable design_other",
    "genre": "empirical review methods commentary editorial protocol dataset software other",
}


def records(source):
    return pytest.mark.parametrize("path", [p for p in RECORDS if p.name.startswith(source)], ids=lambda p: p.stem)


@pytest.fixture(scope="module")
def graph(samples):
    return dumped(samples)


@records("")
def test_a_sample_alone_gives_its_golden_graph_and_the_hierarchy(offprint, path):
    expected = Graph((GOLDEN / f"{path.stem}.ttl").read_text() + (GOLDEN / "hierarchy.ttl").read_text())
    assert set(Graph(offprint.run("convert", path).stdout)) == set(expected)


def test_the_samples_have_5_works_13_authorships_17_citations_and_7_funders(graph):
    assert [len(graph.every(kind)) for kind in ("dblp:Publication", "dblp:AuthorSignature", "op:Funder")] == [5, 13, 7]
    assert len(list(graph.subject_objects(CITO.cites))) == 17


@pytest.mark.parametrize("syntax", ["nt", "ttl", "nq", "trig", "rdf", "jsonld"])
def test_convert_writes_the_bytes_that_load_then_dump_does(offprint, samples, syntax):
    converted = offprint.run("convert", SAMPLES, "--format", syntax).stdout
    assert "Overtime" in converted
    assert converted == samples.run("dump", "--format", syntax).stdout
    assert not offprint.store.exists()


def test_each_statement_of_the_l3s_page_is_in_the_graph(graph):
    mended = {
        "http://dx.doi.org/doi.org%2F10.1007%2F11847366%5F90": [str(SHIELD)],
        "DOI doi.org%2F10.1007%2F11847366%5F90": ["DOI 10.1007/11847366_90"],
        "SHIELD: A Fault-Tolerant MPI for an Infiniband Cluster.": [
            "SHIELD: A Fault-Tolerant MPI for an Infiniband Cluster"
        ],
        "Checkpoint, Consistent recovery, Fault-tolerance, MPI, Infiniband.": [
            *["Checkpoint", "Consistent recovery", "Fault-tolerance", "MPI", "Infiniband"]
        ],
    }
    page = (SAMPLES / "dblp-l3s-HanJKLYKY06.txt").read_text()
    statements = re.findall(r"^(\w+:\w+) <?(.+?)>?(?: \(xsd:(\w+)\))?$", page, re.M)
    assert len(statements) == len(page.partition("PropertyValue\n")[2].splitlines())
    for name, stated, datatype in statements:
        for value in mended.get(stated, [stated]):
            term = Literal(value, datatype=XSD.gYear if datatype == "gYear" else None) if datatype else graph.iri(value)
            assert (SHIELD, graph.iri(name), term) in graph
    assert not [triple for triple in graph if "doi.org%2F" in triple[2]]


def test_the_l3s_page_has_lost_the_order_of_its_authors(graph):
    graph.check(SHIELD, {"dblp:numberOfCreators": 7, "dblp:hasSignature/dblp:signatureOrdinal": []})


@records("crossref")
def test_a_crossref_record_is_in_the_graph(graph, path):
    record = json.loads(path.read_text())["message"]
    work = f"https://doi.org/{record['DOI']}"
    graph.check(
        work,
        {
            "dc:title": ": ".join(record["title"] + record["subtitle"]),
            "dblp:doi": f"https://doi.org/{record['DOI'].upper()}",
            "schema:datePublished": "-".join(f"{part:02}" for part in record["issued"]["date-parts"][0]),
            "swrc:pages": record["page"],
            "dc:publisher": record["publisher"],
            "dcterms:partOf/rdfs:label": record["container-title"],
            "dcterms:license": [entry["URL"] for entry in record.get("license", [])],
            "schema:url": record["resource"]["primary"]["URL"],
            "op:citedByCount": record["is-referenced-by-count"],
            "op:event/schema:name": record["event"]["name"],
            "op:event/schema:location": record["event"]["location"],
            "op:event/op:sponsor": record["event"].get("sponsor", []),
            "cito:cites": [
                f"https://doi.org/{cited['DOI'].lower()}" for cited in record["reference"] if "DOI" in cited
            ],
        },
    )
    authors = record["author"]
    assert graph.by_position(work, "schema:givenName") == [[author["given"]] for author in authors]
    assert graph.by_position(work, "schema:familyName") == [[author["family"]] for author in authors]
    assert graph.by_position(work, "op:affiliation") == [
        [a["name"] for a in author["affiliation"]] for author in authors
    ]


@records("metacan")
def test_a_metacan_record_is_in_the_graph(graph, path):
    record = json.loads(path.read_text())
    plain = {"title": "dc:title", "year": "op:year", "lang": "dc:language", "topic": "op:topic", "field": "op:field"}
    plain |= {"cited_by": "op:citedByCount", "is_retracted": "op:retracted", "has_abstract": "op:hasAbstract"}
    joined = {"ca_institutions": "op:institution/foaf:name", "funders": "schema:funder/foaf:name"}
    joined |= {"keywords": "dc:subject"}
    routes = {"ca_aff": "CaAff", "ca_fund": "CaFund", "ca_venue": "CaVenue", "about_ca": "AboutCa"}
    graph.check(
        f"https://doi.org/{record['doi']}",
        {term: record[key] for key, term in plain.items()}
        | {term: record[key].split("; ") for key, term in joined.items()}
        | {f"op:route{name}": record["routes"][key] for key, name in routes.items()}
        | {"owl:sameAs": f"https://openalex.org/{record['id']}", "swrc:journal/dc:title": record["venue"] or []},
    )


@records("metacan")
def test_each_score_is_under_its_own_label_and_model(graph, path):
    record = json.loads(path.read_text())
    said, baseline = record["prediction"], record["machine_scores"]
    nodes = {graph.at(n, "op:model")[0]: n for n in graph.at(f"https://doi.org/{record['doi']}", "op:prediction")}
    for model in ("codex", "gemma"):
        for facet, labels in VECTORS.items():
            names = [f"op:score_{facet}_{label}" for label in labels.split()]
            graph.check(nodes[model], dict(zip(names, said[f"{facet}_scores_{model}"], strict=True)))
    for model in ("codex", "gemma", "candidate", "consensus"):
        expected = {"op:modelVersion": said["model_version"], "op:validationStatus": said["prediction_status"]}
        expected["op:predictedGenre"] = said[f"genre_{model}"] or []
        expected["op:predictedStudyDesign"] = said[f"study_design_{model}"] or []
        graph.check(nodes[model], expected)
    for model in ("opus", "gpt"):
        expected = {"op:score_baseline_screening": baseline[f"score_{model}"], "op:maturityGatePassed": False}
        graph.check(nodes[model], expected)
