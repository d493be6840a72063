"""A query over data split between the store and two endpoints gives what plain evaluation over all of it gives.

OFFPRINT_TEST_SEEDS=FROM:TO runs other seeds. For a few (4196, 5100) the reference is wrong: oxigraph lets outer
variables leak into what is nested in an OPTIONAL.
"""

import json
import os
from collections import Counter
from contextlib import ExitStack

import pytest
import requests
from pyoxigraph import QueryResultsFormat, Store
from support.federated_queries import ENDPOINTS, federated_query, turtle, without_services
from support.mock_dblp import PREFIXES, MockDblp

SEEDS = range(*map(int, os.environ.get("OFFPRINT_TEST_SEEDS", "0:300").split(":")))


def bag(results):
    def terms(row):
        return frozenset((name, term["type"], term["value"], term.get("datatype")) for name, term in row.items())

    return Counter(map(terms, results["results"]["bindings"]))


def answer(server, query):
    """The rows, or what went wrong."""
    try:
        response = server.post("/sparql", data={"query": query})
    except requests.RequestException:
        return f"a broken transfer: {server.log[-300:]}"
    return bag(response.json()) if response.ok else response.text[:300]


@pytest.fixture
def split(offprint, tmp_path):
    """A server, its endpoints by IRI, and its data in pyoxigraph."""
    local, reference = tmp_path / "local.ttl", Store()
    local.write_text(PREFIXES + turtle("local"))
    offprint.run("load", local)
    reference.load(path=local)
    with ExitStack() as stack:
        endpoints = {iri: stack.enter_context(MockDblp(turtle(iri))) for iri in ENDPOINTS}
        flags = [f"--service={iri}={endpoint.url}" for iri, endpoint in endpoints.items()]
        yield stack.enter_context(offprint.serve(*flags)), endpoints, reference


def test_the_bind_join_changes_no_answer(split):
    server, endpoints, reference = split
    stores = {iri: endpoint.store for iri, endpoint in endpoints.items()}
    wrong, pushed_with_rows = [], 0
    for seed in SEEDS:
        query = federated_query(seed)
        plain = reference.query(without_services(query, stores))
        expected = bag(json.loads(plain.serialize(format=QueryResultsFormat.JSON)))
        if (got := answer(server, query)) != expected:
            got = got if isinstance(got, str) else f"{got.total()} rows"
            wrong.append(f"seed {seed}: expected {expected.total()} rows, got {got}\n  {query}")
        was_pushed = any("VALUES" in request.query for endpoint in endpoints.values() for request in endpoint.log)
        pushed_with_rows += was_pushed and "VALUES" not in query and bool(expected)
        for endpoint in endpoints.values():
            endpoint.log.clear()
    assert not wrong, f"{len(wrong)} differ:\n" + "\n".join(sorted(wrong, key=len)[:25])
    assert pushed_with_rows > len(SEEDS) / 10
