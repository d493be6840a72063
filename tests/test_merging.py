"""Identity, merging and versions: which records are one thing, and whose word wins."""

import json

import pytest
from support.graphs import SWRC, convert, dumped
from support.invented import DOI, MINTED, author, crossref, dblp_hit, openalex, quads
from support.program import SAMPLES

A, B, NOTICE = DOI + "a", DOI + "b", DOI + "n"
# ORCID's own fictitious researcher, and a valid number from outside the blocks that it assigns.
ORCID, OTHER_ORCID = "https://orcid.org/0000-0002-1825-0097", "https://orcid.org/0000-0000-0000-001X"
PID, OPENALEX = "https://dblp.org/pid/", "https://openalex.org/"
FUNDER = "10.13039/555500000001"
KEY = "journals/test/A20"


@pytest.fixture
def merged(new_offprint):
    """The graph of some records, which must be the same loaded together, one by one, and in reverse."""

    def merge(*records):
        graph = convert(new_offprint(), *records)
        for order in (records, records[::-1]):
            program = new_offprint()
            for record in order:
                program.load(record)
            assert set(dumped(program)) == set(graph)
        return graph

    return merge


def metacan(number, suffix=None, **members):
    return {"id": f"W{number}", "doi": f"10.5555/{suffix}" if suffix else "", "title": "MetaCan's title"} | members


def signed(number, suffix, author_id, orcid=None, **members):
    """An OpenAlex work by one Ann Test."""
    person = {"id": OPENALEX + author_id, "display_name": "Ann Test", "orcid": orcid}
    return openalex(number, suffix, authorships=[{"author": person} | members])


def update(kind, suffix):
    return [{"type": kind, "DOI": f"10.5555/{suffix}"}]


# Works


def test_a_doi_in_any_spelling_is_one_work(merged):
    graph = merged(crossref("AbC"), metacan(1, "abc"), openalex(1, "ABC"))
    assert graph.every("dblp:Publication") == [DOI + "abc"]
    sources = ["crossref", "metacan", "openalex"]
    graph.check(
        DOI + "abc", {"dc:title": "Title AbC", "prov:wasDerivedFrom/op:source": sources, "owl:sameAs": OPENALEX + "W1"}
    )
    assert not list(graph.predicate_objects(graph.iri(OPENALEX + "W1")))


def test_equal_titles_join_nothing(merged):
    graph = merged([crossref(s, "Preface") for s in "ab"], [openalex(n, title="Preface") for n in (1, 2)])
    assert graph.every("dblp:Publication") == [A, B, OPENALEX + "W1", OPENALEX + "W2"]


def test_a_record_without_a_doi_takes_that_of_its_id(merged):
    graph = merged(metacan(1, keywords="Tests"), openalex(1, "a"))
    assert graph.every("dblp:Publication") == [A]
    graph.check(A, {"dc:subject": "Tests"})


def test_two_dois_are_never_one_work_even_under_one_id(merged):
    graph = merged(metacan(1, "b"), openalex(1, "a"))
    assert graph.every("dblp:Publication") == [A, B]
    assert [graph.at(work, "owl:sameAs") for work in (A, B)] == [[OPENALEX + "W1"], []]


def test_an_id_that_changes_its_doi_leaves_nothing_at_the_old_one(merged):
    graph = merged(openalex(1, "a"), openalex(1, "b", month=2))
    assert graph.every("dblp:Publication") == [B]
    assert not [triple for triple in graph if "10.5555/a" in triple[0]]


# Fields


def test_the_best_source_wins_field_by_field(merged):
    graph = merged(
        metacan(1, "a", lang="fr", topic="Testing", type="article", year=2017, keywords="One; Two"),
        openalex(1, "a", language="en", biblio={"volume": "9", "issue": "4"}, publication_year=2018),
        crossref("a", "Crossref's title", volume="3", page="1-9", subject=["Two", "Three"]),
        dblp_hit("conf/test/A21", {}, "a", pages="1:1-1:9", year="2021", type="Conference and Workshop Papers"),
    )
    graph.check(A, {"dc:title": "Title a", "op:year": 2021, "swrc:pages": "1:1-1:9", "swrc:volume": "3"})
    graph.check(A, {"swrc:number": "4", "dc:language": "en", "op:topic": "Testing"})
    graph.check(A, {"dc:subject": ["One", "Two", "Three"], "schema:datePublished": "2021"})
    assert (graph.every("swrc:InProceedings"), graph.every("swrc:Article")) == ([A], [])


def test_crossrefs_title_wins_where_only_punctuation_differs(merged):
    graph = merged(dblp_hit(KEY, {}, "a", title="Tests - a sequel."), crossref("a", "Tests", subtitle=["a sequel"]))
    graph.check(A, {"dc:title": "Tests: a sequel", "dblp:title": "Tests: a sequel."})


def test_the_citation_count_is_the_newest(merged):
    graph = merged(crossref("a", **{"is-referenced-by-count": 9}), openalex(1, "a", month=2, cited_by_count=7))
    graph.check(A, {"op:citedByCount": 7})


# Versions


def test_a_newer_version_replaces_the_old_and_the_old_never_returns(offprint):
    old = crossref("a", "Titel", author=[author("Ann Test"), author("Bo Test")])
    offprint.load(old)
    first = quads(offprint)
    offprint.load(old)
    assert quads(offprint) == first
    offprint.load(crossref("a", "Title", month=2, author=[author("Ann Test")]))
    corrected = quads(offprint)
    dumped(offprint).check(A, {"dc:title": "Title", "dblp:authoredBy/foaf:name": "Ann Test"})
    assert not [line for line in corrected if "Bo_Test" in line or "/a/2>" in line]
    offprint.load(old)
    assert quads(offprint) == corrected


def test_a_dated_version_beats_an_undated_one(merged):
    merged(crossref("a", "Dated"), crossref("a", "Undated, and longer", indexed=None)).check(A, {"dc:title": "Dated"})


def test_of_undated_versions_the_later_load_wins_and_within_a_load_the_fuller(new_offprint):
    brief, full = metacan(1, "a", title="Brief"), metacan(1, "a", title="Full", topic="Testing")
    for order in ([brief, full], [full, brief]):
        program = new_offprint()
        program.load(*order)
        dumped(program).check(A, {"dc:title": "Full"})
    program.load(brief)
    dumped(program).check(A, {"dc:title": "Brief", "op:topic": []})


def test_versions_that_tie_give_one_graph_in_either_order(offprint):
    one, other = metacan(1, "a", title="One"), metacan(1, "a", title="Two")
    assert set(convert(offprint, one, other)) == set(convert(offprint, other, one))


# Retractions and citations

RETRACTED = crossref("a", **{"updated-by": update("retraction", "n")})
RETRACTION = crossref("n", **{"update-to": update("retraction", "a")})


def test_any_sources_retraction_wins_and_show_has_the_disagreement(offprint):
    citing = crossref("b", reference=[{"DOI": "10.5555/A"}])
    offprint.load(RETRACTED, RETRACTION, citing, metacan(1, "a", is_retracted=False))
    assert offprint.rows("SELECT * { ?work op:retracted ?is }") == [{"work": A, "is": True}]
    assert offprint.values("SELECT ?work { ?work cito:cites/op:retracted true }") == [B]
    fields = json.loads(offprint.run("show", "10.5555/a", "--json").stdout)["fields"]
    retracted = next(field for field in fields if field["name"] == "retracted")
    assert (retracted["disputed"], retracted["merged"], retracted["said"]) == (True, "yes", ["yes", "no"])


@pytest.mark.parametrize("record", [RETRACTED, RETRACTION], ids=["the work", "the notice"])
def test_either_side_of_a_retraction_is_enough(offprint, record):
    graph = convert(offprint, record)
    graph.check(A, {"op:retracted": True})
    graph.check(NOTICE, {"cito:retracts": A, "op:retracted": []})
    assert graph.every("dblp:Publication") == ["https://doi.org/" + record["DOI"]]


def test_a_notice_overrules_a_work_that_is_held_until_it_is_removed(offprint):
    offprint.load(metacan(1, "a", is_retracted=False))
    offprint.load(RETRACTION)
    dumped(offprint).check(A, {"op:retracted": True})
    offprint.run("remove", "10.5555/n")
    dumped(offprint).check(A, {"op:retracted": False})


def test_a_correction_marks_nothing(merged):
    corrected = crossref("a", **{"updated-by": update("correction", "n")})
    graph = merged(corrected, crossref("n", **{"update-to": update("correction", "a")}))
    for work in (A, NOTICE):
        graph.check(work, {"op:retracted": [], "cito:retracts": []})


def test_a_citation_follows_its_work_to_a_doi(offprint, merged):
    citing = openalex(1, "a", referenced_works=[OPENALEX + "W2"])
    convert(offprint, citing).check(A, {"cito:cites": OPENALEX + "W2", "cito:cites/rdf:type": []})
    merged(citing, openalex(2, "b")).check(A, {"cito:cites": B, "dcterms:references": B})


def test_a_lesser_sources_references_count_only_with_a_doi(offprint, merged):
    records = [
        crossref("a", reference=[{"DOI": "10.5555/b"}, {"DOI": "10.5555/c"}]),
        openalex(1, "a", referenced_works=[OPENALEX + "W2", OPENALEX + "W3"]),
    ]
    convert(offprint, *records).check(A, {"cito:cites": [B, DOI + "c"]})
    graph = merged(*records, [openalex(2, "b"), openalex(3, "d")])
    graph.check(A, {"cito:cites": [B, DOI + "c", DOI + "d"]})


def test_a_preprint_is_linked_and_stays_a_work_of_its_own(merged):
    published = crossref("b", relation={"has-preprint": [{"id": "10.5555/a", "id-type": "doi"}]})
    graph = merged(crossref("a", type="posted-content"), published)
    assert graph.every("dblp:Publication") == [A, B]
    graph.check(A, {"op:preprintOf": B})


# People


def test_initials_join_nobody_and_a_name_joins_no_identifiers(merged):
    people = [author("Xia Test"), author("Xun Test"), author("Wei Test", ORCID), author("Wei Test", OTHER_ORCID)]
    graph = merged([crossref(n, author=[person]) for n, person in enumerate(people)], crossref("a", author=people[:1]))
    assert graph.every("dblp:Person") == [OTHER_ORCID, ORCID]
    assert graph.every("dblp:AmbiguousCreator") == [MINTED + "person/Xia_Test", MINTED + "person/Xun_Test"]


def test_an_orcid_that_aligns_with_a_pid_stands_for_it_everywhere(merged):
    graph = merged(
        dblp_hit(KEY, {"0/1": "Zoë Test 0001", "0/2": "Bo Other"}, "a"),
        crossref("a", author=[author("B. Other"), author("Zoe Test", ORCID, "Test University")]),
        crossref("b", author=[author("Z. Test", ORCID)]),
    )
    assert graph.every("dblp:Creator") == [PID + "0/1", PID + "0/2"]
    graph.check(B, {"dblp:authoredBy": PID + "0/1"})
    assert graph.by_position(A, "op:affiliation") == [["Test University"], []]
    graph.check(PID + "0/1", {"rdfs:label": "Zoë Test 0001", "foaf:name": "Zoë Test", "op:nameKey": "zoe test"})
    graph.check(PID + "0/1", {"skos:altLabel": ["Z. Test", "Zoe Test"], "owl:sameAs": ORCID, "dblp:orcid": ORCID})


def test_a_position_alone_aligns_nobody(merged):
    graph = merged(dblp_hit(KEY, {"0/1": "Ann Test"}, "a"), crossref("a", author=[author("Bo Other", ORCID)]))
    graph.check(A, {"dblp:authoredBy": PID + "0/1", "dblp:authoredBy/dblp:orcid": []})


def test_an_openalex_author_stands_for_its_orcid_and_then_for_its_pid(merged):
    graph = merged(
        [signed(1, "b", "A1", ORCID), signed(2, "c", "A1")],
        crossref("a", author=[author("Ann Test", ORCID)]),
        dblp_hit(KEY, {"0/1": "Ann Test"}, "a"),
    )
    assert graph.every("dblp:Creator") == [PID + "0/1"]
    graph.check(PID + "0/1", {"owl:sameAs": [OPENALEX + "A1", ORCID]})


def test_an_identifier_seen_with_two_better_ones_stays_itself_and_is_counted(offprint):
    offprint.load(signed(1, "a", "A1", ORCID), signed(3, "c", "A1"))
    dumped(offprint).check(DOI + "c", {"dblp:authoredBy": ORCID})
    offprint.load(signed(2, "b", "A1", OTHER_ORCID))
    graph = dumped(offprint)
    assert [graph.at(DOI + work, "dblp:authoredBy") for work in "abc"] == [[ORCID], [OTHER_ORCID], [OPENALEX + "A1"]]
    (conflict,) = json.loads(offprint.run("stats", "--json").stdout)["identifier_conflicts"]
    assert "A1" in str(conflict)


def test_a_whole_byline_beats_a_cut_one_which_adds_what_it_knows(merged):
    cut = signed(1, "a", "A1", institutions=[{"display_name": "Test University"}]) | {"is_authors_truncated": True}
    graph = merged(cut, metacan(1, "a", authors=[{"name": "Ann Test"}, {"name": "Bo Other"}]))
    graph.check(
        A, {"dblp:numberOfCreators": 2, "op:authorsTruncated": [], "op:institution/foaf:name": "Test University"}
    )
    assert graph.by_position(A, "dblp:signatureCreator") == [[OPENALEX + "A1"], [MINTED + "person/Bo_Other"]]


def test_crossref_gives_an_l3s_page_the_order_of_its_authors(offprint):
    people = "https://dblp.l3s.de/d2r/resource/authors/"
    page = f"PropertyValue\ndc:identifier DBLP {KEY} (xsd:string)\ndc:identifier DOI 10.5555/a (xsd:string)\n"
    page += f"foaf:maker <{people}Ann_Test>\nfoaf:maker <{people}Bo_Other_0001>\nrdf:type swrc:Article\n"
    graph = convert(offprint, page, crossref("a", author=[author("Bo Other"), author("Ann Test")]))
    assert graph.by_position(A, "dblp:signatureCreator") == [[people + "Bo_Other_0001"], [people + "Ann_Test"]]


# Funders and venues


def test_a_funder_with_several_names_has_one_the_commonest(merged):
    names = ["TT", "Test Trust", "Test Trust", "The Test Trust"]
    works = [crossref(n, funder=[{"DOI": FUNDER, "name": name}]) for n, name in enumerate(names)]
    graph = merged(works[:1], works[1:])
    assert graph.every("op:Funder") == ["https://doi.org/" + FUNDER]
    graph.check("https://doi.org/" + FUNDER, {"rdfs:label": "Test Trust", "skos:altLabel": ["TT", "The Test Trust"]})
    assert [graph.at(f"{DOI}{n}", "schema:funder/foaf:name") for n in range(4)] == [["Test Trust"]] * 4


def test_funders_are_united_and_a_name_yields_to_an_identifier(merged):
    graph = merged(
        crossref("a", funder=[{"DOI": FUNDER, "name": "Test Trust"}]), metacan(1, "a", funders="Test Trust; Other")
    )
    graph.check(A, {"schema:funder": ["https://doi.org/" + FUNDER, MINTED + "organisation/Other"]})


def test_an_issn_stands_for_the_least_it_is_listed_with_and_then_for_its_stream(offprint, merged):
    title = {"container-title": ["Journal of Tests"]}
    works = [crossref("a", ISSN=["2222-2227", "1111-1119"], **title), crossref("b", ISSN=["2222-2227"], **title)]
    assert convert(offprint, *works).every("dblp:Stream") == [MINTED + "issn/1111-1119"]
    graph = merged(*works, dblp_hit(KEY, {}, "a"))
    assert graph.every("dblp:Stream") == ["https://dblp.org/streams/journals/test"]
    graph.check(B, {"swrc:journal/dc:title": "J. Tests", "swrc:journal/skos:altLabel": "Journal of Tests"})


def test_a_book_series_issn_never_stands_for_a_conference(merged):
    series = {"type": "book-chapter", "ISSN": ["1111-1119"], "container-title": ["Lecture Notes in Testing", "A book"]}
    graph = merged([crossref("a", **series), crossref("b", **series)], dblp_hit("conf/test/A20", {}, "a"))
    assert [graph.at(work, "swrc:series") for work in (A, B)] == [
        ["https://dblp.org/streams/conf/test"],
        [MINTED + "issn/1111-1119"],
    ]


# What a store holds besides


def test_the_hierarchy_comes_and_goes_with_the_records(offprint):
    offprint.load(crossref("a"))
    assert offprint.values("SELECT ?class { dblp:Article rdfs:subClassOf ?class }") == [
        "https://dblp.org/rdf/schema#Publication"
    ]
    offprint.run("remove", "10.5555/a")
    assert quads(offprint) == set()


@pytest.mark.parametrize(
    ("part", "lost"),
    [
        ("legacy", ["dc:title", "foaf:maker", "dcterms:issued", "dcterms:references", "swrc:pages"]),
        ("scores", ["op:prediction"]),
        ("abstracts", ["swrc:abstract"]),
        ("reference-text", ["op:referenceText"]),
    ],
)
def test_omit_leaves_out_its_part_alone_and_is_remembered(offprint, part, lost):
    cited = [{"DOI": "10.5555/b"}, {"unstructured": "A note"}]
    records = [crossref("a", abstract="Words.", page="1", reference=cited), metacan(1, "a", score_gpt=0.5)]
    whole = convert(offprint, *records)
    offprint.run("load", "-", "--omit", part, stdin=json.dumps(records[0]))
    offprint.load(records[1])
    small = dumped(offprint)
    assert set(small) < set(whole)
    for path in [*lost, "dblp:title", "cito:cites", "swrc:abstract", "op:prediction", "op:referenceText", "dc:title"]:
        assert whole.at(A, path)
        assert small.at(A, path) == ([] if path in lost else whole.at(A, path))
    offprint.run("rebuild", "--omit", "none")
    assert set(dumped(offprint)) == set(whole)


def test_without_legacy_terms_and_abstracts_no_swrc_term_is_left(offprint):
    assert str(SWRC) not in offprint.run("convert", SAMPLES, "--omit", "legacy,abstracts").stdout


def test_the_base_iri_moves_what_is_minted_and_is_remembered(offprint):
    base, records = "https://example.org/id/", [crossref("a"), crossref("b", author=[author("Ann Test")])]
    by_default = offprint.run("convert", "-", stdin=json.dumps(records))
    assert "--base-iri" in by_default.stderr
    offprint.run("load", "-", "--base-iri", base, stdin=json.dumps(records[0]))
    offprint.load(records[1])
    chosen = offprint.run("dump")
    assert set(chosen.stdout.splitlines()) == set(by_default.stdout.replace(MINTED, base).splitlines())
    assert base + "person/Ann_Test" in chosen.stdout
    assert "--base-iri" not in chosen.stderr
