"""Every term has a definition and an example, and the site leads to them."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from rdflib import DCTERMS, RDF, RDFS, SKOS, URIRef
from support.browser import watched_page
from support.graphs import OP, Graph
from support.program import ROOT, SAMPLES, plain_rows
from support.small_library import ALPHA, RECORDS

A, B, E = (f"https://doi.org/10.5555/{suffix}" for suffix in "abe")
GROUPS = "https://w3id.org/offprint/groups#"
OWN_TERMS = """
<urn:test:shelf> rdfs:comment "Where the <b>copy</b> stands." ; rdfs:domain dblp:Publication .
<https://doi.org/10.5555/a> <urn:test:shelf> "top" ; a <urn:test:Favourite> .
"""
IN_USE = """SELECT DISTINCT ?term {
  { ?subject ?term ?value } UNION { ?subject a|dblp:bibtexType|dc:type|datacite:usesIdentifierScheme ?term }
}"""


def declared():
    """The terms that the program names: those of vocab.rs, the mapping's of RDF and RDFS, and its functions."""
    terms = set(re.findall(rf'"({OP}\w+)"', (ROOT / "src/sparql/functions.rs").read_text()))
    source = (ROOT / "src/vocab.rs").read_text()
    for namespace, block in re.findall(r'vocabulary!\(\w+, "(\S+)" \{(.*?)\}', source, re.S):
        terms |= {namespace + name for name in re.findall(r'"([\w-]+)"', block)}
    mapping = "".join(path.read_text() for path in (ROOT / "src/mapping").glob("*.rs") if path.stem != "tests")
    for prefix, constant in re.findall(r"\b(rdfs?)::([A-Z_]+)", mapping):
        first, *others = constant.lower().split("_")
        terms.add({"rdf": RDF, "rdfs": RDFS}[prefix][first + "".join(map(str.title, others))])
    return set(map(URIRef, terms))


def is_score(term):
    return term.startswith(OP + "score_")


@pytest.fixture(scope="module")
def usage():
    return Graph((ROOT / "ontology/usage.ttl").read_text())


@pytest.fixture(scope="module")
def every_format(new_offprint):
    """A server of the samples, one file of each format, and the small library."""
    program = new_offprint()
    program.run("load", SAMPLES, *(path for path in (ROOT / "tests/formats").iterdir() if path.suffix != ".expected"))
    program.load(*RECORDS)
    with program.serve() as server:
        yield server


@pytest.fixture(scope="module")
def in_use(every_format):
    return {URIRef(row["term"]) for row in every_format.rows(IN_USE)}


@pytest.fixture(scope="module")
def library(new_offprint):
    program = new_offprint()
    program.load(*RECORDS)
    program.run("update", f"INSERT DATA {{ {OWN_TERMS} }}")
    with program.serve() as server:
        yield server


@pytest.fixture
def visit(browser, library):
    def visit(path, parameters=None, **options):
        return watched_page(
            browser, library.url + path + (f"?{urlencode(parameters)}" if parameters else ""), **options
        )

    return visit


def test_every_term_has_one_definition_one_example_and_one_group(usage, in_use):
    ours = Graph((ROOT / "ontology/offprint.ttl").read_text())
    for term in declared() | in_use:
        assert len([*ours.objects(term, RDFS.comment), *usage.objects(term, SKOS.scopeNote)]) == 1, term
        shared = OP.score if is_score(term) else term
        assert len(list(usage.objects(shared, SKOS.example))) == 1, term
        (group,) = usage.objects(shared, DCTERMS.subject)
        assert usage.value(group, SKOS.prefLabel), term


def test_the_notes_are_about_the_programs_terms_and_state_no_axioms(usage, in_use):
    terms = declared() | in_use
    assert {subject for subject in usage.subjects() if not subject.startswith(GROUPS)} <= terms
    assert set(usage.predicates()) == {SKOS.scopeNote, SKOS.example, SKOS.prefLabel, DCTERMS.subject}
    for text in [*usage.objects(None, SKOS.scopeNote), *usage.objects(None, SKOS.example)]:
        names = re.findall(r"\b(?!xsd:)[a-z]+:[A-Za-z][\w-]*", re.sub(r'<\S+>|"[^"]*"', "", text))
        assert set(map(usage.iri, names)) <= terms, text


def test_each_example_uses_its_term_and_finds_something_where_the_term_is_in_use(usage, every_format, in_use):
    for term, example in usage.subject_objects(SKOS.example):
        assert usage.qname(term) in example
        rows = every_format.rows(f"SELECT * {{ {example} }} LIMIT 1")
        assert rows or term not in in_use, example


def uses(server, term):
    response = server.get("/api/site-example.json", params={"term": term})
    assert response.status_code == 200, response.text
    return plain_rows(response.json())


def test_the_uses_of_a_property(library):
    rows = uses(library, "schema:funding")
    assert {(row["role"], row["uses"]) for row in rows} == {("property", 4)}
    awards = [(row["subject"], row["valueLabel"]) for row in rows]
    assert awards == [(A, "AF-100"), (A, "AF-200"), (A, "BT-100"), (B, "af 100")]


def test_the_uses_of_a_class(library):
    found = {(row["role"], row["uses"], row["subjectLabel"]) for row in uses(library, "op:Funder")}
    assert found == {("class", 2, "Alpha Fund"), ("class", 2, "Beta Trust")}


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("schema:funder", [("property", 4 + 4)] * 5),  # From works, and from grants.
        ("dblp:Publication", [("class", 8)] * 5),
        ("bibtex:Article", [("value", 7)] * 5),
        ("dblp:Book", []),
    ],
)
def test_all_uses_are_counted_and_five_are_given(library, term, expected):
    assert [(row["role"], row["uses"]) for row in uses(library, term)] == expected


@pytest.mark.parametrize(
    ("term", "words", "count"),
    [("schema:funder", "also from a grant", "8 triples"), ("op:year", "as a number", "7 triples")],
)
def test_a_propertys_link_leads_to_its_definition(visit, term, words, count):
    with visit("/queries/site-triples", {"thing": E}, java_script_enabled=False) as page:
        page.get_by_role("link", name=term, exact=True).first.click()
        expect(page.locator("h1")).to_have_text(term)
        expect(page.locator(".kind")).to_have_text("Property")
        expect(page.locator("#definition")).to_contain_text(words)
        expect(page.locator("#example pre")).to_contain_text(term)
        expect(page.locator("#as-property")).to_contain_text(count)
        page.locator(".onward a").click()
        expect(page.locator(":target dt")).to_have_text(term)


@pytest.mark.parametrize(
    ("term", "kind", "text"),
    [
        (OP.institution, "Property", "Domain dblp:Publication or dblp:Signature Range op:Institution"),
        (OP.score_genre_review, "Property", "?property rdfs:subPropertyOf op:score"),
        (OP.fold, "Function", "op:fold(text) gives"),
        ("https://dblp.org/rdf/schema#Book", "Class", "No triple"),
        ("http://purl.org/dc/dcmitype/Dataset", "Fixed value", "of a data set"),
        ("urn:test:shelf", "Property", "Where the <b>copy</b> stands."),
        ("urn:test:Favourite", "Class", "1 thing of this class"),
    ],
)
def test_each_sort_of_term_has_a_page(visit, term, kind, text):
    with visit("/resource", {"iri": term}) as page:
        expect(page.locator(".kind")).to_have_text(kind)
        expect(page.locator("main")).to_contain_text(text, use_inner_text=True)


def test_the_vocabulary_lists_every_term_once(visit, usage, in_use):
    with visit("/ontology") as page:
        listed = page.locator(".glossary dt a").all_text_contents()
        assert declared() | in_use <= set(map(usage.iri, listed))
        assert len(listed) == len(set(listed))
        assert all(page.locator(".glossary dt + dd").all_text_contents())
        expect(page.locator("#year .example")).to_contain_text("op:year")
        expect(page.locator("#prefixes")).to_contain_text(str(OP))


def test_the_model_is_drawn_with_links_to_its_terms_and_fits_a_phone(visit):
    with visit("/ontology", viewport={"width": 390, "height": 800}) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        model = page.get_by_role("region", name="Diagram of the model")
        drawn = {text for text in model.locator("text").all_text_contents() if ":" in text}
        assert {"dblp:Publication", "schema:funding", "schema:Grant", "op:Funder"} <= drawn
        assert drawn <= set(page.locator(".glossary dt a").all_text_contents())
        expect(model.get_by_role("link", name="schema:funder")).to_have_count(2)
        model.get_by_role("link", name="schema:Grant").click()
        expect(page.locator("h1")).to_have_text("schema:Grant")
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_worked_queries_open_in_the_editor_and_count_works_without_grants(visit, library):
    with visit("/ontology", java_script_enabled=False) as page:
        _, *others = page.locator(".worked pre").all_text_contents()
        page.get_by_role("link", name="Count each funder's works").click()
        funders = library.rows(page.locator("textarea[name=query]").input_value())
    assert [(row["name"], row["works"]) for row in funders] == [("Alpha Fund", 3), ("Beta Trust", 1)]
    assert funders[0]["funder"] == ALPHA
    grants, first_authors, cited = map(library.rows, others)
    assert {row["award"]: row["works"] for row in grants} == {"AF-100": 1, "AF-200": 1, "af 100": 1, "BT-100": 1}
    assert sorted(row["name"] for row in first_authors) == ["Ann Test"] * 4 + ["Bob Test", "Fay Test"]
    citations = {row["cited"][-1]: row["citations"] for row in cited}
    assert citations == {"x": 3, "r": 3, "a": 2, "y": 2, "s": 1}
