"""Random queries on random data, against a judge that shares no code with either engine.

OFFPRINT_TEST_SEEDS=N tries N datasets.
"""

import contextlib
import io
import os
from random import Random

import pytest
from rdflib import Graph
from rdflib.query import Result
from support import judge_patterns, judge_values
from support.judge_data import PROLOGUE, as_trig, comparable, random_data
from support.serving import WRITABLE, WRITER

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

SEEDS = range(int(os.environ.get("OFFPRINT_TEST_SEEDS", 4)))
QUERIES_OF_A_KIND = 12
UPDATES = 5
KINDS = [
    judge_values.arithmetic,
    judge_values.regular_expressions,
    judge_values.dates,
    judge_values.paths,
    judge_patterns.equalities,
    judge_patterns.exists,
    judge_patterns.clause_order,
    judge_patterns.hops,
    judge_patterns.having,
    judge_patterns.blank_nodes,
    judge_patterns.construct,
    judge_patterns.describe,
    judge_patterns.named_graphs,
]
EVERYTHING = "SELECT ?g ?s ?p ?o { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"


class Engine:
    """A server, and the data that it is known to hold."""

    def __init__(self, name, server, data):
        self.name, self.server, self.data = name, server, data

    def update(self, text):
        self.data = None
        response = self.server.post("/sparql", data={"update": PROLOGUE + text}, headers=WRITER)
        assert response.ok, f"{self.name}: {response.text}\n{text}"

    def hold(self, data):
        if self.data != data:
            self.update(f"DROP NAMED ; DELETE WHERE {{ ?s ?p ?o }} ; INSERT DATA {{ {as_trig(data)} }}")
            self.data = data

    def answer(self, query):
        is_table = query.startswith("SELECT")
        accept = "application/sparql-results+json" if is_table else "application/n-triples"
        response = self.server.post("/sparql", data={"query": PROLOGUE + query}, headers={"Accept": accept})
        assert response.ok, f"{self.name}: {response.text}\n{query}\n{as_trig(self.data or {})}"
        if not is_table:
            return Graph().parse(data=response.content, format="nt")
        result = Result.parse(io.BytesIO(response.content), format="json")
        return [tuple(row.get(variable) for variable in result.vars) for row in result.bindings]

    def faults(self, text, found, expected):
        found, expected = comparable(found), comparable(expected)
        if found == expected:
            return []
        return [f"{self.name}: {text}\n  lacks: {dict(expected - found)}\n  extra: {dict(found - expected)}"]


@pytest.fixture(scope="module")
def engines(new_offprint, tmp_path_factory):
    """The first dataset is loaded, and the others are written over it, so that the index has a patch too."""
    data = random_data(Random(0))
    path = tmp_path_factory.mktemp("judge") / "data.trig"
    path.write_text(PROLOGUE + as_trig(data))
    with contextlib.ExitStack() as stack:
        engines = []
        for name in ["auto", "oxigraph"]:
            serving = new_offprint().serve(path, "--engine", name, env=WRITABLE)
            engines.append(Engine(name, stack.enter_context(serving), data))
        yield engines


def report(faults, data):
    if faults:
        pytest.fail("\n".join([*faults, "", PROLOGUE + as_trig(data)]), pytrace=False)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", SEEDS)
def test_a_query_has_the_judges_answer(engines, seed, kind):
    data = random_data(Random(seed))
    random = Random(f"{seed} {kind.__name__}")
    faults = []
    for _ in range(QUERIES_OF_A_KIND):
        query, expected = kind(random, data)
        for engine in engines:
            engine.hold(data)
            faults += engine.faults(query, engine.answer(query), expected)
    report(faults, data)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_update_leaves_the_judges_data(engines, seed):
    data = random_data(Random(seed))
    random = Random(f"{seed} update")
    for _ in range(UPDATES):
        update, after = judge_patterns.update(random, data)
        expected = [(name, *triple) for name, triples in after.items() for triple in triples]
        for engine in engines:
            engine.hold(data)
            engine.update(update)
            report(engine.faults(update, engine.answer(EVERYTHING), expected), data)
            engine.data = after
        data = after
