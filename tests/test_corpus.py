"""Real records give the numbers that an independent reader counted in them."""

import csv
import gzip
import json
import re
from collections import Counter

import pyoxigraph
import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore

# The `corpus` store also holds the samples.
SAMPLES = {"crossref": 2, "dblp": 1, "metacan": 2}
FROM_DBLP_SEARCH = '?work prov:wasDerivedFrom ?record . FILTER(CONTAINS(STR(?record), "/dblp-search:"))'


def count(program, pattern, of="*"):
    return program.values(f"SELECT (COUNT(DISTINCT {of}) AS ?n) {{ {pattern} }}")[0]


def test_each_work_is_there_once(corpus):
    stats = json.loads(corpus.run("stats", "--json").stdout)
    distinct = {"crossref": 12_704, "openalex": 1_086, "dblp": 19_451}
    assert stats["records_by_source"] == Counter(distinct) + Counter(SAMPLES)
    assert (stats["records"], stats["works"], stats["works_from_several_sources"]) == (33_241 + 5, 32_924 + 5, 316)
    assert count(corpus, "?work a dblp:Publication") == 32_924 + 5


def test_each_source_has_a_work_for_each_record(corpus):
    query = (
        "SELECT ?source (COUNT(DISTINCT ?work) AS ?n) { ?work prov:wasDerivedFrom/op:source ?source } GROUP BY ?source"
    )
    works = {row["source"]: row["n"] - SAMPLES.get(row["source"], 0) for row in corpus.rows(query)}
    assert works == {"crossref": 12_704, "openalex": 1_086, "dblp": 19_451, "metacan": 0}


def test_the_works_of_several_sources_are_those_that_share_a_doi(corpus, data):
    with open(data / "corpus-same-doi.tsv") as table:
        shared = sorted(row["doi"] for row in csv.DictReader(table, delimiter="\t"))
    query = """SELECT ?doi { ?work op:doi ?doi ; prov:wasDerivedFrom/op:source ?source }
               GROUP BY ?doi HAVING (COUNT(DISTINCT ?source) > 1)"""
    assert corpus.values(query) == shared


def test_dblps_people_and_years(corpus):
    pids = '?person a dblp:Creator FILTER(STRSTARTS(STR(?person), "https://dblp.org/pid/"))'
    assert count(corpus, pids) == 35_238
    assert count(corpus, f"?work op:year 2018 . {FROM_DBLP_SEARCH}", "?work") == 1_449
    query = f"""SELECT ?person (COUNT(*) AS ?works) {{ ?work dblp:createdBy ?person . {FROM_DBLP_SEARCH} }}
                GROUP BY ?person ORDER BY DESC(?works) LIMIT 1"""
    assert corpus.rows(query) == [{"person": "https://dblp.org/pid/y/JXuYu", "works": 98}]


def test_every_named_author_entry_is_a_signature(corpus, data):
    with gzip.open(data / "corpus/crossref/cs-envelopes-2019.jsonl.gz") as lines:
        works = [json.loads(line)["message"] for line in lines]
    rows = corpus.rows(
        """SELECT ?doi (COUNT(*) AS ?n) { ?work op:doi ?doi ; dblp:hasSignature [ a dblp:AuthorSignature ] }
           GROUP BY ?doi"""
    )
    signatures = {row["doi"]: row["n"] for row in rows}
    assert len(works) == 7_834
    assert sum(signatures.get(work["DOI"].lower(), 0) for work in works) == 26_000


def test_crossrefs_authors_all_align_with_dblps(corpus):
    both = '?work prov:wasDerivedFrom [ op:source "dblp" ], [ op:source "crossref" ] ; dblp:hasSignature ?signature .'
    # Only Crossref gives a family name.
    assert count(corpus, both + " ?signature schema:familyName []", "?signature") == 1_181
    assert count(corpus, both, "?signature") == 1_181


def test_rdflibs_client_gets_the_ten_most_prolific_authors(corpus):
    authorships = corpus.rows("SELECT ?person { ?work dblp:authoredBy ?person }")
    works = Counter(row["person"] for row in authorships)
    expected = sorted(works.items(), key=lambda entry: (-entry[1], entry[0]))[:10]
    query = """SELECT ?person ?name ?works {
                 { SELECT ?person (COUNT(*) AS ?works) { ?work foaf:maker ?person }
                   GROUP BY ?person ORDER BY DESC(?works) ?person LIMIT 10 }
                 ?person foaf:name ?name
               } ORDER BY DESC(?works) ?person"""
    with corpus.serve() as server:
        rows = list(rdflib.Graph(SPARQLStore(server.url + "/sparql")).query(query))
    assert [(str(row.person), row.works.toPython()) for row in rows] == expected
    assert "Jeffrey Xu Yu" in [str(row["name"]) for row in rows]


@pytest.mark.parametrize(
    ("path", "records", "works", "status"), [("openalex", "1,158", 1_086, 0), ("dblp/dump-excerpt.xml.gz", "91", 91, 3)]
)
def test_the_small_inputs_alone(offprint, data, path, records, works, status):
    summary = offprint.run("load", data / "corpus" / path, status=status).stderr
    assert f"Read {records} records ({works:,} distinct" in summary
    assert count(offprint, "?work a dblp:Publication") == works
    assert bool(re.search(r"dump-excerpt\.xml\.gz:\d+: .*</dblp>", summary)) == (status == 3)


@pytest.mark.parametrize("name", ["person-l222.ttl", "person-l338.ttl"])
def test_dblps_own_turtle_loads_as_it_is(offprint, data, name):
    path = data / "corpus/dblp" / name
    offprint.run("load", path)
    expected = pyoxigraph.Dataset(pyoxigraph.parse(path=path))
    found = pyoxigraph.Dataset(pyoxigraph.parse(offprint.run("dump").stdout, pyoxigraph.RdfFormat.N_TRIPLES))
    for dataset in (expected, found):
        dataset.canonicalize(pyoxigraph.CanonicalizationAlgorithm.UNSTABLE)
    assert len(expected) > 0
    assert set(found) == set(expected)


def test_what_a_failed_download_leaves_is_rejected_by_name(offprint, data):
    assert "saved-404-body.txt:1" in offprint.run("load", data / "not-records", status=3).stderr
