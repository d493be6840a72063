"""What a work's records say of its title, kind, venue, standing, people and references."""

from html import unescape
from urllib.parse import unquote

import pytest
from rdflib import RDFS, URIRef
from support.graphs import Graph, convert, dumped
from support.invented import DOI, MINTED, author, crossref, dblp_hit, objects, openalex
from support.mock_dblp import MockDblp, person, publication

WORK = DOI + "a"
RECORD = "https://dblp.org/rec/"
ORCID = "https://orcid.org/0000-0002-1825-0097"
FUNDER, ROR = "10.13039/555500001", "https://ror.org/05dxps055"


def dblp_xml(tag, key, content="", publtype=None):
    attributes = f'key="{key}"' + (f' publtype="{publtype}"' if publtype else "")
    return f"<dblp><{tag} {attributes}><title>A title.</title><year>2020</year>{content}</{tag}></dblp>"


@pytest.mark.parametrize(
    ("deposited", "printed"),
    [
        ("Growth of<i>Poa annua</i>in sand", "Growth of Poa annua in sand"),
        ("Killing<italic>Escherichia coli</italic>with heat", "Killing Escherichia coli with heat"),
        ("Effects<i>in vitro</i>and<i>in vivo</i>", "Effects in vitro and in vivo"),
        ("Decays of the<mml:math><mml:mi>Z</mml:mi></mml:math>boson", "Decays of the Z boson"),
        ("Uptake of CO\n  <sub>2</sub>\n  by\n  <i>Poa</i>\n  , a grass", "Uptake of CO2 by Poa, a grass"),
        ("Films of Al\n  <sub>2</sub>\n  O\n  <sub>3</sub>\n  on glass", "Films of Al2O3 on glass"),
        ("Counting 10<sup>6</sup> cells", "Counting 10⁶ cells"),
        ("Below 10<sup>−3</sup> m<sup>2</sup>", "Below 10⁻³ m²"),
        ("Fast <i>k</i>-means", "Fast k-means"),
        ("H<sub>2</sub>O and H<sub>2</sub>SO<sub>4</sub>", "H2O and H2SO4"),
        ("The 21<sup>st</sup> century", "The 21st century"),
    ],
)
def test_markup_leaves_the_words_as_they_were_printed(offprint, deposited, printed):
    graph = convert(offprint, crossref("a", deposited, abstract=deposited), openalex(1, "b", title=deposited))
    graph.check(WORK, {"dc:title": printed, "swrc:abstract": printed})
    graph.check(DOI + "b", {"dc:title": printed})


# Events and venues

VAGUE = "the 2018 International Conference"
EVENTS = {
    "two acronyms": ({"name": VAGUE, "acronym": "TIDE '18"}, {"name": VAGUE, "acronym": "LIMP '18"}, 2),
    "two cities": ({"name": VAGUE, "location": "Reykjavik"}, {"name": VAGUE, "location": "Hobart"}, 2),
    "nothing but the name": ({"name": "the 5th annual workshop"}, {"name": "the 5th annual workshop"}, 2),
    "a society's name": ({"name": "the 23rd ACM symposium"}, {"name": "the 23rd ACM symposium"}, 2),
    "an ordinal in words": ({"name": "the twenty-first international conference"},) * 2 + (2,),
    "one acronym": ({"name": VAGUE, "acronym": "TIDE '18"}, {"name": VAGUE, "acronym": "TIDE '18"}, 1),
    "a telling name": ({"name": "2018 Conference on Tides"}, {"name": "2018 Conference on Tides"}, 1),
}


@pytest.mark.parametrize(("first", "second", "count"), EVENTS.values(), ids=EVENTS)
def test_a_name_that_says_nothing_joins_no_events(offprint, first, second, count):
    papers = [
        crossref(suffix, type="proceedings-article", event=event) for suffix, event in [("a", first), ("b", second)]
    ]
    graph = convert(offprint, *papers)
    events = graph.at(WORK, "op:event") + graph.at(DOI + "b", "op:event")
    assert (len(events), len(set(events))) == (2, count)


@pytest.mark.parametrize(
    ("key", "stated", "streams"),
    [
        ("journals/corr/abs-1", ["conf/testw"], ["conf/testw"]),
        ("conf/old/Test20", ["conf/new"], ["conf/new"]),
        ("conf/old/Test20", [], ["conf/old"]),
    ],
)
def test_the_stream_that_dblp_states_outranks_the_key(offprint, key, stated, streams):
    content = "<booktitle>TESTW</booktitle>" + "".join(f"<stream>streams/{stream}</stream>" for stream in stated)
    graph = convert(offprint, dblp_xml("inproceedings", key, content))
    assert graph.at(RECORD + key, "dblp:publishedInStream") == [f"https://dblp.org/streams/{it}" for it in streams]


@pytest.mark.parametrize(
    ("kind", "name", "path"),
    [
        ("conference-paper", "Proceedings of the 2024 Conference on Tests", "dblp:publishedInBook"),
        ("book-chapter", "The Test Book", "dblp:publishedInBook"),
        ("article", "Journal of Tests", "dblp:publishedInStream/rdfs:label"),
    ],
)
def test_openalexs_raw_source_name_is_the_venue_where_it_has_no_other(offprint, kind, name, path):
    graph = convert(offprint, openalex(1, "a", type=kind, primary_location={"source": None, "raw_source_name": name}))
    graph.check(WORK, {"dblp:publishedIn": name, path: name})


@pytest.mark.parametrize(
    "members",
    [
        {"subtype": "preprint", "institution": [{"name": "testRxiv"}], "group-title": "Ecology"},
        {"subtype": "preprint", "institution": {"name": "testRxiv"}},
        {"subtype": "preprint", "group-title": "testRxiv", "publisher": "Center for Tests"},
        {"publisher": "testRxiv"},
    ],
)
def test_a_preprints_server_is_its_venue(offprint, members):
    graph = convert(offprint, crossref("a", type="posted-content", **members))
    graph.check(WORK, {"dblp:publishedInStream/rdfs:label": "testRxiv", "op:institution": []})
    assert graph.every("dblp:Informal") == [WORK]


# Kinds

KINDS = {
    "Article": [openalex(1, "a", type=kind) for kind in ("data-paper", "software-paper", "book-review")],
    "Inproceedings": [openalex(1, "a", type="conference-abstract")],
    "Software": [openalex(1, "a", type="software")],
    "Post": [crossref("a", type="posted-content", subtype=subtype) for subtype in ("blog", "other")],
    "Component": [crossref("a", type="component"), openalex(1, "a", type="supplementary-materials")],
    "Grant": [crossref("a", type="grant"), openalex(1, "a", type="grant")],
    "PeerReview": [crossref("a", type="peer-review"), openalex(1, "a", type="peer-review")],
    "Journal": [crossref("a", type="journal")],
    "Issue": [crossref("a", type="journal-issue"), openalex(1, "a", type="paratext", type_crossref="journal-issue")],
}


@pytest.mark.parametrize(
    ("kind", "record"),
    [pytest.param(kind, record, id=record["type"]) for kind, records in KINDS.items() for record in records],
)
def test_every_work_stays_and_its_kind_tells_it_apart(offprint, kind, record):
    offprint.load(record)
    assert [row.get("kind") for row in offprint.rows("work", work=WORK)] == [kind]


def test_a_grant_has_its_title_people_and_funder(offprint):
    funder = {"name": "Test Fund", "id": [{"id": FUNDER, "id-type": "DOI"}]}
    project = {
        "project-title": [{"title": "A funded test"}],
        "investigator": [author("Bo Test")],
        "lead-investigator": [author("Ann Test")],
        "funding": [{"type": "grant", "funder": funder}],
    }
    graph = convert(offprint, {"DOI": "10.5555/a", "type": "grant", "award": "T-1", "project": [project]})
    graph.check(
        WORK,
        {"dc:title": "A funded test", "op:byline": "Ann Test; Bo Test"}
        | {"schema:funder": "https://doi.org/" + FUNDER, "schema:funding/schema:identifier": "T-1"},
    )


# Retractions


def update(kind, doi, year):
    return {"type": kind, "DOI": f"10.5555/{doi}", "updated": {"date-parts": [[year]]}}


@pytest.mark.parametrize("stated_by", ["the work", "the notices"])
@pytest.mark.parametrize(
    ("notices", "retracted", "suspected", "nature"),
    [
        ({"retraction": 2022}, True, [], "Retraction"),
        ({"removal": 2022}, True, [], "Removal"),
        ({"retraction": 2022, "reinstatement": 2023}, False, [], "Reinstatement"),
        ({"reinstatement": 2023, "removal": 2022}, False, [], "Reinstatement"),
        ({"retraction": 2021, "reinstatement": 2022, "removal": 2023}, True, [], "Removal"),
        ({"withdrawal": 2022}, [], True, "Withdrawal"),
        ({"partial_retraction": 2022}, [], True, "Partial retraction"),
        ({"partial_retraction": 2022, "retraction": 2023}, True, [], "Retraction"),
        ({"correction": 2022}, [], [], []),
    ],
    ids=str,
)
def test_notices_add_up_to_a_standing(offprint, stated_by, notices, retracted, suspected, nature):
    if stated_by == "the work":
        offprint.load(crossref("a", **{"updated-by": [update(kind, kind, year) for kind, year in notices.items()]}))
    else:
        offprint.load(crossref("a"))
        for kind, year in notices.items():
            offprint.load(crossref(kind, **{"update-to": [update(kind, "a", year)]}))
    standing = {"op:retracted": retracted, "op:retractionSuspected": suspected, "op:noticeNature": nature}
    dumped(offprint).check(WORK, standing)


@pytest.mark.parametrize(
    ("tag", "publtype", "kind"),
    [
        ("article", "withdrawn", "Article"),
        ("article", "informal withdrawn", "Informal"),
        ("article", "withdrawn informal", "Informal"),
        ("inproceedings", "withdrawn", "Inproceedings"),
    ],
)
def test_a_work_that_dblp_has_withdrawn_keeps_its_kind(offprint, tag, publtype, kind):
    offprint.run("load", "-", stdin=dblp_xml(tag, "journals/test/A", f"<ee>{WORK}</ee>", publtype))
    assert offprint.values("SELECT ?work { ?work a dblp:Withdrawn }") == [WORK]
    assert [row["kind"] for row in offprint.rows("work", work=WORK)] == [kind]


def test_dblps_search_withdraws_a_work_and_leaves_it_crossrefs_kind(offprint):
    graph = convert(offprint, crossref("a"), dblp_hit("journals/test/A", {}, "a", type="Withdrawn Items"))
    assert graph.every("dblp:Withdrawn") == graph.every("dblp:Article") == [WORK]


def test_enrich_learns_of_a_withdrawal(offprint):
    offprint.load(crossref("a"))
    record = publication("journals/test/A", "Title a", 2020, ["10.5555/a"])
    with MockDblp(record.replace("a dblp:Publication, dblp:Article", "a dblp:Publication, dblp:Withdrawn")) as dblp:
        offprint.dblp_url = dblp.url
        offprint.run("enrich")
    graph = dumped(offprint)
    assert graph.every("dblp:Withdrawn") == graph.every("dblp:Article") == [WORK]


# People and funders


@pytest.mark.parametrize("raw", [ORCID, ORCID.removeprefix("https://orcid.org/")])
def test_openalexs_raw_orcid_identifies_an_author(offprint, raw):
    entry = {"author": {"id": "https://openalex.org/A1", "display_name": "Ann Test", "orcid": None}, "raw_orcid": raw}
    convert(offprint, openalex(1, "a", authorships=[entry])).check(WORK, {"dblp:authoredBy/dblp:orcid": ORCID})


BY_DOI, BY_ROR = {"id": FUNDER, "id-type": "DOI"}, {"id": ROR, "id-type": "ROR"}


@pytest.mark.parametrize("both", [{"id": [BY_DOI, BY_ROR]}, {"id": [BY_ROR, BY_DOI]}, {"DOI": FUNDER, "id": [BY_ROR]}])
def test_a_funder_with_a_doi_and_a_ror_id_is_one_node(offprint, both):
    offprint.load(
        crossref("ror", funder=[{"id": [BY_ROR], "award": ["A1"]}]), crossref("doi", funder=[{"DOI": FUNDER}])
    )
    offprint.load(crossref("both", funder=[{"name": "Test Fund"} | both]))
    [funder] = offprint.values("SELECT DISTINCT ?funder { [] schema:funder ?funder }")
    assert {"https://doi.org/" + FUNDER, ROR} <= set(objects(offprint, funder, "owl:sameAs?"))
    offprint.run("verify")


@pytest.mark.parametrize(
    "spellings",
    [
        ["Ministry of Tests, Trials and Sport", "Ministry of Tests Trials and Sport"],
        ["Ministère des Essais", "MINISTERE DES ESSAIS"],
    ],
)
def test_names_that_fold_alike_vote_together(offprint, spellings):
    names = ["A Programme", *spellings]
    graph = convert(offprint, *(crossref(at, funder=[{"DOI": FUNDER, "name": name}]) for at, name in enumerate(names)))
    [label] = graph.at("https://doi.org/" + FUNDER, "rdfs:label")
    assert label in spellings


@pytest.fixture(scope="module")
def enriched(new_offprint):
    """A server whose people were known by name until dblp gave them pids."""
    program = new_offprint()
    bearers = {"a": ("1/1", "Ann Test 0001"), "b": ("1/2", "Ann Test 0002"), "c": ("1/3", "Zoë O'Test")}
    program.load(*(crossref(suffix, author=[author(name.split(" 0")[0])]) for suffix, (_, name) in bearers.items()))
    assert objects(program, WORK, "dblp:authoredBy") == [MINTED + "person/Ann_Test"]
    records = [publication(f"journals/t/{it}", "A title", 2020, [f"10.5555/{it}"], [bearers[it]]) for it in bearers]
    with MockDblp(*records, *(person(*bearer) for bearer in bearers.values())) as dblp:
        program.run("enrich", "--service", f"https://sparql.dblp.org/sparql={dblp.url}")
    with program.serve() as server:
        yield server


@pytest.mark.parametrize(("name", "pids"), [("Ann_Test", ["1/1", "1/2"]), ("Zoë_O'Test", ["1/3"])])
def test_a_names_address_leads_to_its_bearers_once_they_have_pids(enriched, name, pids):
    reply = enriched.get(f"/id/person/{name}", headers={"Accept": "text/turtle"})
    assert reply.status_code == 200
    bearers = Graph(reply.text).objects(URIRef(f"{MINTED}person/{name}"), RDFS.seeAlso)
    assert sorted(map(str, bearers)) == [f"https://dblp.org/pid/{pid}" for pid in pids]
    page = enriched.get(f"/id/person/{name}", headers={"Accept": "text/html"})
    assert page.status_code == 200
    assert [pid for pid in ("1/1", "1/2", "1/3") if f"pid/{pid}" in unquote(unescape(page.text))] == pids


@pytest.mark.parametrize("media_type", ["text/turtle", "text/html"])
def test_a_name_that_nobody_bears_is_not_found(enriched, media_type):
    assert enriched.get("/id/person/Ann_Other", headers={"Accept": media_type}).status_code == 404


# References

CITED = {
    "an alias": ({"DOI": "10.5555/alias"}, "prime"),
    "an alias in text": ({"unstructured": "Test, A. doi:10.5555/ALIAS."}, "prime"),
    "a full stop": ({"DOI": "10.5555/b-c."}, "b-c"),
    "a typesetter's hyphen": ({"DOI": "10.5555/b\u2010c"}, "b-c"),
    "a dash": ({"DOI": "10.5555/b\u2013c"}, "b-c"),
    "a held DOI that ends in a full stop": ({"DOI": "10.5555/stop."}, "stop."),
    "such a DOI in text": ({"unstructured": "Test, A. (2020). doi:10.5555/stop."}, "stop."),
    "text": ({"unstructured": "Test, A. (2020). Pools. doi:10.5555/B-C."}, "b-c"),
    "a link in brackets": ({"unstructured": "Pools (https://doi.org/10.5555/b-c), 2020"}, "b-c"),
    "brackets of its own": ({"unstructured": "Pools. DOI 10.5555/s(99)1; 2020"}, "s(99)1"),
}


@pytest.mark.parametrize("order", [1, -1], ids=["cited first", "citing first"])
@pytest.mark.parametrize(("reference", "cited"), CITED.values(), ids=CITED)
def test_a_citation_reaches_the_held_work(offprint, order, reference, cited):
    held = [crossref("prime", aliases=["10.5555/alias"]), *map(crossref, ["b-c", "stop.", "s(99)1"])]
    for records in [held, [crossref("a", reference=[{"key": "1"} | reference])]][::order]:
        offprint.load(*records)
    assert objects(offprint, WORK, "cito:cites") == [DOI + cited]
    offprint.run("verify")


def test_a_reference_with_a_doi_keeps_its_wording(offprint):
    references = [
        {"DOI": "10.5555/b", "unstructured": "Test, A. (2019). Pools."},
        {"DOI": "10.5555/c", "author": "Quill", "article-title": "Limpets", "year": "1999"},
        {"DOI": "10.5555/d"},
        {"unstructured": "A letter"},
    ]
    offprint.load(crossref("a", reference=references))
    worded = f"SELECT * {{ <{WORK}> op:reference [ op:referenceTo ?work ; op:citedAs ?text ] }} ORDER BY ?work"
    assert offprint.rows(worded) == [
        {"work": DOI + "b", "text": "Test, A. (2019). Pools."},
        {"work": DOI + "c", "text": "Quill, Limpets, 1999"},
    ]
    dumped(offprint).check(WORK, {"cito:cites": [DOI + it for it in "bcd"], "op:referenceText": "A letter"})
