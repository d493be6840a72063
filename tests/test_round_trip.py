"""What the program writes as BibTeX, RIS and CSL-JSON, it reads again as the same works."""

import csv
import io
from collections import Counter

import pytest

WORKS = "SELECT ?work { ?work a dblp:Publication }"
# A kind is all of a work's classes. dblp's homonym numbers are no part of a name.
FACTS = """SELECT ?work ?title ?authors ?year ?venue (GROUP_CONCAT(STR(?class)) AS ?classes) {
    ?work a dblp:Publication, ?class
    OPTIONAL { ?work rdfs:label ?title } OPTIONAL { ?work op:byline ?authors }
    OPTIONAL { ?work op:year ?year } OPTIONAL { ?work dblp:publishedIn ?venue }
} GROUP BY ?work ?title ?authors ?year ?venue"""


def facts(program):
    found = Counter()
    for row in csv.DictReader(io.StringIO(program.run("query", FACTS, "--format", "csv").stdout, newline="")):
        classes = " ".join(sorted(row["classes"].split()))
        found[row["title"], row["authors"], row["year"], row["venue"], classes] += 1
    return found


@pytest.fixture(scope="module")
def corpus_facts(corpus):
    return facts(corpus)


@pytest.mark.parametrize("syntax", ["bibtex", "ris", "csl"])
def test_the_corpus_keeps_its_titles_authors_years_kinds_and_venues(corpus, corpus_facts, offprint, syntax):
    written = corpus.run("query", WORKS, "--format", syntax).stdout
    offprint.run("load", "-", "--omit", "abstracts", stdin=written)
    again = facts(offprint)
    assert (list(corpus_facts - again)[:5], list(again - corpus_facts)[:5]) == ([], [])
