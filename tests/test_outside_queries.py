"""Queries that others wrote for dblp and for the L3S export, run on the corpus with only their constants swapped."""

import json
import re

import pytest

SWAPS = {
    r"<https://dblp\.org/streams/conf/sigir>": "<https://dblp.org/streams/conf/icde>",
    r"<http://dblp\.l3s\.de/d2r/resource/journals/\$\{[^>]*>": "<https://dblp.org/streams/journals/tkde>",
    r"<http://dblp\.l3s\.de/d2r/resource/publications/\$\{[^>]*>": "<https://doi.org/10.1145/2831129.2831133>",
    # Claude Shannon, to whose paper of 1948 long chains of citations lead.
    r"<http://dblp\.l3s\.de/d2r/resource/authors/\$\{[^>]*>": "<https://openalex.org/A5108520736>",
    r"\{\{ keyword \}\}": "graph",
    r"Donald E\. Knuth": "Jeffrey Xu Yu",
}

# The queries whose answer is empty or zero, by the reason.
EMPTY = {
    "no record has OpenCitations' identifiers": "MostCitedPublicationsWithKeyword pdf_4",
    "a citation is one triple, not a node between OpenCitations' identifiers": "CitationTypes",
    "nothing is its own type, has a name with a language, or is a blank node": """
        filter-few-results union-constraint-filter-restrictive filter-language-en number-of-blank-nodes""",
    "no work is both in a journal's volume and part of a book": """
        join-2-large-large-with-small-result exists-join-2-large-large-with-small-join-result-1
        exists-join-2-large-large-with-small-join-result-2""",
    "MINUS leaves nothing: every signature has a creator and a name, and every work has a class with a parent": """
        minus-join-2-large-large-with-large-result minus-join-3-star-1 minus-join-3-star-2 minus-join-3-chain-2""",
    "SPARQL cannot sum booleans, and a year has no month or day": "numeric-greater date-month date-day",
    "no record has a venue's former titles": """
        join-2-small-large join-2-large-small optional-join-small-large minus-join-small-large exists-join-small-large
        exists-join-large-small join-xlarge-star-on-small-predicates join-xlarge-chain-on-small-predicates""",
    "no record has the relations between venues": """
        multicolumn-join-small transitive-path-plus transitive-path-plus-fixed-subject
        transitive-path-large-join-and-plus transitive-path-small-join-and-plus""",
}


@pytest.fixture(scope="module")
def queries(data):
    entries = [json.loads(line) for path in sorted(data.glob("queries/*.jsonl")) for line in path.open()]
    texts = {entry["id"]: entry["sparql"] for entry in entries if entry["status"] in ("parses", "template")}
    for constant, ours in SWAPS.items():
        texts = {name: re.sub(constant, ours, text) for name, text in texts.items()}
    return texts


def has_answer(server, query):
    """Whether the first row has anything but zeros. A million may follow it, which are not read."""
    with server.post("/sparql", data={"query": query, "format": "csv"}, stream=True) as response:
        assert response.ok, f"{response.text}\n{query}"
        lines = filter(None, response.iter_lines())
        next(lines)
        return any(value not in (b"", b"0", b'""') for value in next(lines, b"").split(b","))


def test_only_the_known_queries_have_no_answer(corpus, queries):
    assert len(queries) == 139
    with corpus.serve() as server:
        empty = {name for name, query in queries.items() if not has_answer(server, query)}
    known = {name for names in EMPTY.values() for name in names.split()}
    assert (sorted(empty - known), sorted(known - empty)) == ([], [])
