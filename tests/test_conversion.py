"""What one record gives: awkward values, bad fields, and the shapes of each source."""

import csv
import io
import json

import pytest
from rdflib import URIRef
from support.graphs import convert
from support.invented import DOI, MINTED, crossref, dblp_hit, openalex

WORK = DOI + "a"
# ORCID's own fictitious researcher.
ORCID = "https://orcid.org/0000-0002-1825-0097"
ROR = "https://ror.org/0zzzzz192"


def cases(table):
    return pytest.mark.parametrize(("members", "expected"), table.values(), ids=table.keys())


def metacan(**members):
    return {"id": "W1", "doi": "10.5555/a", "title": "A title", "year": 2020, "type": "article"} | members


def prediction(name):
    return f"{MINTED}prediction/doi/10.5555/a/{name}"


def test_a_doi_with_awkward_characters_has_a_valid_iri_and_is_found_by_it(offprint):
    doi, iri = "10.5555/(x)1:2<3::a>4;2-#", DOI + "(x)1:2%3C3::a%3E4;2-%23"
    offprint.load(crossref("a", DOI=doi))
    assert offprint.rows("SELECT * { ?work op:doi ?doi }") == [{"work": iri, "doi": doi}]
    for spelling in (doi, doi.upper(), iri):
        assert "Title a" in offprint.run("show", spelling).stdout


def test_groups_and_single_names_keep_their_place_in_the_byline(offprint):
    authors = [{"name": "Example Consortium"}, {"family": "Solo"}, {"given": "Zoë", "family": "van der Test"}]
    graph = convert(offprint, crossref("a", author=authors))
    names = graph.by_position(WORK, "dblp:signatureCreator/foaf:name")
    assert names == [["Example Consortium"], ["Solo"], ["Zoë van der Test"]]
    assert graph.every("dblp:Group") == [MINTED + "person/Example_Consortium"]
    graph.check(WORK, {"op:byline": "Example Consortium; Solo; Zoë van der Test", "dblp:numberOfCreators": 3})


CHAPTER = {"dblp:publishedInBook": "Testing 2020", "dblp:publishedInStream/rdfs:label": "Lecture Notes in Testing"}
CROSSREF = {
    "references with and without a DOI": (
        {
            "author": [{"family": "Test", "affiliation": []}],
            "reference": [{"key": "a", "DOI": "10.5555/B"}, {"key": "b", "unstructured": "A note"}, {"key": "c"}],
        },
        {"dblp:authoredBy/foaf:name": "Test", "cito:cites": DOI + "b", "op:referenceText": "A note"},
    ),
    "a DOI in free text is cited": (
        {"reference": [{"unstructured": "See doi:10.5555/b"}]},
        {"cito:cites": DOI + "b", "op:referenceText": [], "op:reference/op:citedAs": "See doi:10.5555/b"},
    ),
    "a reference deposited twice over": (
        {"reference": [{"unstructured": "A. Test , Notes . 2010 . A. Test, Notes. 2010."}]},
        {"op:referenceText": "A. Test, Notes. 2010."},
    ),
    "a year alone is no reference": ({"reference": [{"key": "a", "year": "1978"}]}, {"op:referenceText": []}),
    "markup": (
        {"title": ["Fast <i>k</i>-means &amp; n < 5"], "abstract": "<jats:p>One.</jats:p><jats:p>Two.</jats:p>"},
        {"dc:title": "Fast k-means & n < 5", "swrc:abstract": "One. Two.", "op:titleKey": "fast k means n 5"},
    ),
    "subtitle": ({"subtitle": ["a sequel"]}, {"rdfs:label": "Title a: a sequel", "dblp:title": "Title a: a sequel."}),
    "a question takes no full stop": ({"title": ["Why test?"]}, {"dblp:title": "Why test?"}),
    "years in print and online": (
        {"published-print": {"date-parts": [[2021, 2]]}, "published-online": {"date-parts": [[2020, 12, 1]]}},
        {"op:year": 2020, "op:yearPrint": 2021, "op:yearOnline": 2020, "schema:datePublished": "2020"},
    ),
    "unknown is absent": (
        {"author": [], "page": "", "publisher": " ", "container-title": [""], "subject": []},
        dict.fromkeys(["dblp:numberOfCreators", "op:byline", "swrc:pages", "dc:publisher", "swrc:journal"], [])
        | {"op:retracted": [], "op:citedByCount": []},
    ),
    "journal": (
        {"container-title": ["Journal of Tests"], "ISSN": ["2222-2227", "1111-1119"], "volume": "3", "issue": "4"},
        {"swrc:journal": MINTED + "issn/1111-1119", "swrc:journal/dc:title": "Journal of Tests"}
        | {"dblp:publishedInJournalVolume": "3", "swrc:number": "4"},
    ),
    "a chapter's series before its book": (
        {"type": "book-chapter", "container-title": ["Lecture Notes in Testing", "Testing 2020"]},
        CHAPTER,
    ),
    "a chapter's series after its book": (
        {"type": "book-chapter", "container-title": ["Testing 2020", "Lecture Notes in Testing"]},
        CHAPTER,
    ),
    "editors": (
        {"type": "edited-book", "author": [], "editor": [{"given": "Ann", "family": "Test"}]},
        dict.fromkeys(["swrc:editor", "dc:creator", "dblp:editedBy", "dblp:createdBy"], MINTED + "person/Ann_Test")
        | {"dblp:authoredBy": [], "dblp:hasSignature/rdf:type": ["dblp:EditorSignature", "dblp:Signature"]},
    ),
    "an ORCID and an affiliation with a ROR": (
        {"author": [{"family": "Test", "ORCID": ORCID, "affiliation": [{"id": [{"id": ROR, "id-type": "ROR"}]}]}]},
        {"dblp:authoredBy": ORCID, "dblp:hasSignature/op:institution": ROR, "op:institution": ROR},
    ),
    "grants": (
        {"funder": [{"name": "Test Trust", "award": ["T-1", "T-2"]}]},
        {"schema:funding/schema:identifier": ["T-1", "T-2"], "schema:funder/foaf:name": "Test Trust"}
        | {"schema:funding/schema:funder/foaf:name": ["Test Trust"] * 2},
    ),
    "a placeholder is no grant": (
        {"funder": [{"name": "Test Trust", "award": ["N/A", "-"]}]},
        {"schema:funding": [], "schema:funder/foaf:name": "Test Trust"},
    ),
    "a title alone only raises a suspicion": (
        {"title": ["RETRACTED: On tests"]},
        {"op:retractionSuspected": True, "op:retracted": []},
    ),
    "a title about retractions": ({"title": ["Retracted papers in testing"]}, {"op:retractionSuspected": []}),
}


@cases(CROSSREF)
def test_crossref(offprint, members, expected):
    convert(offprint, crossref("a", **members)).check(WORK, expected)


def test_each_crossref_type_has_its_classes(offprint):
    classes = {
        "journal-article": ["dblp:Article", "swrc:Article"],
        "proceedings-article": ["dblp:Inproceedings", "swrc:InProceedings"],
        "book-chapter": ["dblp:Incollection", "swrc:InCollection"],
        "proceedings": ["dblp:Editorship", "swrc:Proceedings"],
        "monograph": ["dblp:Book", "swrc:Book"],
        "dissertation": ["dblp:Book", "swrc:PhDThesis"],
        "report": ["dblp:Informal", "swrc:TechnicalReport"],
        "posted-content": ["dblp:Informal", "swrc:Unpublished"],
        "dataset": ["dblp:Data", "swrc:Misc"],
        "peer-review": ["op:PeerReview", "swrc:Misc"],
        "other": ["swrc:Misc"],
    }
    graph = convert(offprint, [crossref(kind, type=kind) for kind in classes])
    for kind, own in classes.items():
        common = ["dblp:Publication", "http://xmlns.com/foaf/0.1/Document"]
        graph.check(DOI + kind, {"rdf:type": own + common, "op:sourceType": kind})


def test_the_meetings_of_a_conference_are_one_series(offprint):
    acronyms = ["TEST '18", "TEST 2019", "TEST20", "TEST-21", "TEST 47"]
    events = [{"name": "A meeting", "acronym": acronym} for acronym in acronyms]
    graph = convert(offprint, [crossref(n, type="proceedings-article", event=e) for n, e in enumerate(events)])
    assert graph.every("swrc:Conference") == [MINTED + "venue/test"]


@pytest.mark.parametrize(
    ("members", "lost", "warning"),
    [
        ({"issued": {"date-parts": [[None]]}, "created": {"date-parts": [[2007, 3, 1]]}}, "op:year", "no-year"),
        ({"issued": {"date-parts": [[0]]}}, "op:year", "bad-field"),
        ({"title": {"text": "A title"}}, "dc:title", "bad-field"),
        ({"author": "Ann Test"}, "dblp:authoredBy", "bad-field"),
        ({"author": [{"sequence": "first"}]}, "dblp:hasSignature", "nameless-author"),
        ({"author": [{"family": "Test", "ORCID": ORCID[:-1] + "8"}]}, "dblp:authoredBy/dblp:orcid", "bad-identifier"),
        (
            {"author": [{"family": "Test", "ORCID": ORCID}, {"family": "Other", "ORCID": ORCID}]},
            "dblp:authoredBy/dblp:orcid",
            "shared-identifier",
        ),
        ({"is-referenced-by-count": -1}, "op:citedByCount", "bad-field"),
        ({"reference": [{"DOI": "unknown"}]}, "cito:cites", "bad-identifier"),
        ({"license": [{"URL": "ask us"}]}, "dcterms:license", "bad-field"),
    ],
)
def test_a_bad_field_costs_that_field_and_a_warning(offprint, members, lost, warning):
    graph = convert(offprint, crossref("a", page="1-2", **members))
    graph.check(WORK, {lost: [], "swrc:pages": "1-2"})
    assert warning in [entry["kind"] for entry in graph.warnings]


def test_no_value_in_any_field_costs_the_record(offprint):
    fields = {
        crossref: "type title subtitle author editor issued indexed event reference funder license link ISSN ISBN "
        "container-title relation update-to institution abstract resource",
        openalex: "title type authorships publication_date publication_year primary_location biblio grants funders ids "
        "abstract_inverted_index keywords referenced_works open_access updated_date is_retracted primary_topic",
        lambda n, **members: metacan(id=f"W{n}", doi="", **members): "title year type venue funders routes retraction "
        "screen direct_labels prediction machine_scores authors cited_by",
    }
    values = [None, True, -1, 1e300, "", "é<", [], [[]], [None, 1, "x", {}], {}, {"date-parts": [[1e18, "x"]]}]
    spoilt = [(make, {key: value}) for make, keys in fields.items() for key in keys.split() for value in values]
    offprint.load(*[make(number, **members) for number, (make, members) in enumerate(spoilt, 1)])
    assert offprint.values("SELECT (COUNT(*) AS ?works) { ?work a dblp:Publication }") == [len(spoilt)]


def authorship(author, **members):
    return {"authorships": [{"author": author} | members]}


JOURNAL = {"id": "https://openalex.org/S1", "display_name": "Journal of Tests", "issn": ["1111-1119"]}
IN_JOURNAL = {"swrc:journal": JOURNAL["id"], "swrc:journal/dc:title": "Journal of Tests", "dc:publisher": "Test Press"}
GRANT = {"schema:funder/foaf:name": "Test Trust", "schema:funding/schema:identifier": "T-1"}
IN_PROCEEDINGS = {"dblp:bibtexType": "http://purl.org/net/nknouf/ns/bibtex#Inproceedings"}
OPENALEX = {
    "host_venue": ({"host_venue": JOURNAL | {"publisher": "Test Press"}}, IN_JOURNAL),
    "primary_location": (
        {"primary_location": {"source": JOURNAL | {"type": "journal", "host_organization_name": "Test Press"}}},
        IN_JOURNAL,
    ),
    "no source": ({"primary_location": {"source": None}}, {"dblp:publishedInStream": []}),
    "type_crossref": ({"type_crossref": "proceedings-article"}, IN_PROCEEDINGS),
    "conference-paper": ({"type": "conference-paper"}, IN_PROCEEDINGS),
    "grants": ({"grants": [{"funder_display_name": "Test Trust", "award_id": "T-1"}]}, GRANT),
    "funders and awards": (
        {
            "funders": [{"display_name": "Test Trust", "ror": ROR}],
            "awards": [{"funder_display_name": "Test Trust", "funder_award_id": "T-1"}],
        },
        GRANT | {"schema:funder": ROR},
    ),
    "inverted abstract": (
        {"abstract_inverted_index": {"results": [1, 4], "Few": [0], "are": [2], "no": [3]}},
        {"swrc:abstract": "Few results are no results"},
    ),
    "an abstract's heading": (
        {"abstract_inverted_index": {"Abstract": [0], "We": [1], "test.": [2]}},
        {"swrc:abstract": "We test."},
    ),
    "1 January is padding": ({"publication_date": "2020-01-01"}, {"schema:datePublished": "2020"}),
    "an exact date": ({"publication_date": "2020-03-04"}, {"schema:datePublished": "2020-03-04"}),
    "pages": ({"biblio": {"first_page": "7", "last_page": "9"}}, {"dblp:pagination": "7-9"}),
    "topics, access and PubMed": (
        {
            "primary_topic": {"display_name": "Testing", "field": {"display_name": "Computer Science"}},
            "keywords": [{"keyword": "old"}, {"display_name": "new"}],
            "open_access": {"oa_status": "green"},
            "ids": {"pmid": "https://pubmed.ncbi.nlm.nih.gov/123"},
        },
        {"op:topic": "Testing", "op:field": "Computer Science", "dc:subject": ["old", "new"]}
        | {"op:openAccessStatus": "green", "op:pmid": "123"},
    ),
    "an author's institution": (
        authorship(
            {"id": "https://openalex.org/A1", "display_name": "Ann Test"},
            institutions=[{"display_name": "Test University", "ror": ROR, "country_code": "CA"}],
            raw_affiliation_string="Dept. of Tests",
        ),
        {"dblp:authoredBy": "https://openalex.org/A1", "op:institution": ROR, "op:institution/op:country": "CA"}
        | {"dblp:hasSignature/op:affiliation": "Dept. of Tests"},
    ),
    "the unknown author is no person": (
        authorship({"id": "https://openalex.org/A9999999999", "display_name": "NULL"}, raw_author_name="Ann Test"),
        {"dblp:authoredBy": MINTED + "person/Ann_Test"},
    ),
    "a name with the surname first": (
        authorship({"id": None}, raw_author_name="Test, Ann B."),
        {"op:byline": "Ann B. Test", "dblp:authoredBy/op:shortNameKey": "a test"},
    ),
    "a cut byline": (
        authorship({"display_name": "Ann Test"}) | {"is_authors_truncated": True},
        {"op:authorsTruncated": True, "dblp:numberOfCreators": [], "op:byline": "Ann Test"},
    ),
}


@cases(OPENALEX)
def test_openalex(offprint, members, expected):
    convert(offprint, {"meta": {"count": 1}, "results": [openalex(1, "a", **members)]}).check(WORK, expected)


METACAN = {
    "joined names and an empty venue": (
        {"funders": "Office A, U.S. Department of B; Trust C", "venue": ""},
        {"schema:funder/foaf:name": ["Office A, U.S. Department of B", "Trust C"], "dblp:publishedInStream": []},
    ),
    "a row of a list": (
        {"routes": {"ca_aff": True}, "screen": {"n_in": 1, "opus_tier": "T2"}},
        {"op:routeCaAff": True, "op:routeCaFund": [], "op:prediction/op:predictedTier": "T2"}
        | {"op:prediction/op:model": "opus", "op:prediction/op:validationStatus": "unvalidated"},
    ),
    "a row of a cohort": (
        {"authors": [{"name": "Zoë Test", "is_ca": True}, {"name": "Ann Test"}], "score": {"opus": 0.25}},
        {"op:byline": "Zoë Test; Ann Test", "dblp:numberOfCreators": 2}
        | {"op:prediction/op:score_baseline_screening": 0.25},
    ),
    "Canadian authors are only some": (
        {"canadian_authors": [{"id": "A1", "name": "Ann Test", "orcid": ORCID[-19:]}]},
        {"dblp:authoredBy": ORCID, "op:authorsTruncated": True, "dblp:hasSignature/dblp:signatureOrdinal": []},
    ),
    "named scores": (
        {"prediction": {"classifier_version": "v0", "scores": {"codex": {"bibliometrics": 0.5}}}},
        {"op:prediction/op:score_category_bibliometrics": 0.5, "op:prediction/op:modelVersion": "v0"},
    ),
    "a vector of another length is not guessed at": (
        {"prediction": {"genre_scores_codex": [0.5, 0.5]}},
        {"op:prediction": []},
    ),
    "a concern is no retraction": (
        {"is_retracted": False, "retraction": {"nature": "Expression of concern", "reason": "+Data;+Images;"}},
        {"op:retracted": False, "op:noticeNature": "Expression of concern", "op:noticeReason": "Data; Images"},
    ),
    "a retraction that OpenAlex missed": (
        {"is_retracted": False, "retraction": {"nature": "Retraction"}},
        {"op:retracted": True},
    ),
}


@cases(METACAN)
def test_metacan(offprint, members, expected):
    convert(offprint, {"meta": {"page": 1}, "results": [metacan(**members)]}).check(WORK, expected)


def test_a_metacan_export_gives_the_same_graph_as_json_and_as_csv(offprint):
    labels = [{"model": "grok", "categories": ["open_science"], "genre": "review"}]
    row = metacan(title='=1, "quoted"', cited_by=0, route_ca_fund=True, keywords="One; Two", score_gpt=0.5, venue=None)
    cells = row | {"title": "'" + row["title"], "route_ca_fund": "true", "labels_json": json.dumps(labels)}
    table = io.StringIO()
    csv.writer(table, lineterminator="\n").writerows([cells.keys(), cells.values(), ["# TRUNCATED at 1 row"]])
    graph = convert(offprint, table.getvalue())
    graph.check(WORK, {"dc:title": row["title"], "op:routeCaFund": True, "dc:subject": ["One", "Two"]})
    graph.check(prediction("baseline-gpt"), {"op:score_baseline_screening": 0.5})
    graph.check(prediction("direct-grok"), {"op:predictedCategory": "open_science", "op:predictedGenre": "review"})
    assert [entry["kind"] for entry in graph.warnings] == ["truncated"]
    assert set(graph) == set(convert(offprint, {"meta": {}, "results": [row | {"labels": labels}]}))


DBLP_SEARCH = {
    "one author, with an entity and a homonym number": (
        {"authors": {"author": {"@pid": "0/1", "text": "Ann O&apos;Test 0002"}}},
        {"dblp:authoredBy": "https://dblp.org/pid/0/1", "dblp:authoredBy/rdfs:label": "Ann O'Test 0002"}
        | {"dblp:authoredBy/foaf:name": "Ann O'Test", "op:byline": "Ann O'Test"},
    ),
    "the final full stop is dblp's": (
        {"title": "Tests &amp; trials."},
        {"dc:title": "Tests & trials", "dblp:title": "Tests & trials."},
    ),
    "the stream comes from the key": (
        {},
        {"swrc:journal": "https://dblp.org/streams/journals/test", "swrc:journal/dc:title": "J. Tests"}
        | {"owl:sameAs": "https://dblp.org/rec/journals/test/A20"},
    ),
    "the authors of proceedings are editors": (
        {"type": "Editorship", "venue": ["TEST", "Lecture Notes in Testing"]},
        {"dblp:editedBy/foaf:name": "Ann Test", "dblp:authoredBy": []}
        | {"dblp:publishedInSeries": "Lecture Notes in Testing"},
    ),
}


@cases(DBLP_SEARCH)
def test_dblp_search(offprint, members, expected):
    hit = dblp_hit("journals/test/A20", {"0/1": "Ann Test"}, "A", **members)
    convert(offprint, {"result": {"hits": {"@total": "1", "hit": [hit]}}}).check(WORK, expected)


def test_dblp_xml_is_read_with_its_encoding_and_entities(offprint):
    xml = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
        <!DOCTYPE dblp SYSTEM "dblp.dtd">
        <dblp><inproceedings mdate="2021-02-03" key="conf/test/A20">
        <author orcid="{ORCID[-19:]}">Zo&euml; Test 0001</author><author>René Test</author>
        <title>H<sub>2</sub>O &amp; &Aring;ngstr&#246;m.</title><year>2020</year><month>March</month>
        <booktitle>TEST (2)</booktitle><crossref>conf/test/2020</crossref><cite>...</cite><cite>books/test/B19</cite>
        <ee type="oa">https://doi.org/10.5555/A</ee><url>db/conf/test/test2020.html#A20</url></inproceedings>
        <phdthesis key="phd/C18"><title>A thesis.</title><year>2018</year><school>Test University</school></phdthesis>
        <www key="homepages/0/1"><author>René Test</author><title>Home Page</title></www></dblp>"""
    graph = convert(offprint, xml.encode("latin-1"))
    assert graph.every("dblp:Publication") == ["https://dblp.org/rec/phd/C18", WORK]
    assert graph.every("swrc:PhDThesis") == ["https://dblp.org/rec/phd/C18"]
    graph.check(
        WORK,
        {
            "dc:title": "H2O & Ångström",
            "op:byline": "Zoë Test; René Test",
            "dblp:hasSignature/dblp:signatureOrcid": ORCID,
            "schema:datePublished": "2020-03",
            "dblp:publishedInBook": "TEST (2)",
            "swrc:series/rdfs:label": "TEST",
            "dblp:publishedAsPartOf": "https://dblp.org/rec/conf/test/2020",
            "dblp:listedOnTocPage": "https://dblp.org/db/conf/test/test2020",
            "cito:cites": "https://dblp.org/rec/books/test/B19",
            "prov:wasDerivedFrom/op:sourceVersion": "2021-02-03",
        },
    )


def test_the_mangled_doi_of_an_l3s_page_is_mended(offprint):
    page = """PropertyValue
dc:identifier DBLP conf/test/A20 (xsd:string)
dc:identifier DOI doi.org%2F10.5555%2Fa%5F90 (xsd:string)
rdf:type swrc:InProceedings
"""
    convert(offprint, page).check(DOI + "a_90", {"op:doi": "10.5555/a_90"})


def test_rdf_files_that_start_alike_keep_their_blank_nodes_apart(offprint):
    header = "".join(f"<urn:test:s> <urn:test:p> {number} .\n" for number in range(200))
    graph = convert(offprint, *[f'{header}[] <urn:test:name> "{name}" .' for name in ("Ann", "Bo")])
    assert len(set(graph.subjects(URIRef("urn:test:name")))) == 2


def test_openalexs_stand_in_for_a_deleted_work_is_not_cited(offprint):
    cited = ["https://openalex.org/W4285719527", "https://openalex.org/W2"]
    offprint.load({"id": "https://openalex.org/W1", "referenced_works": cited})
    assert offprint.values("SELECT ?cited { ?work cito:cites ?cited }") == cited[1:]
