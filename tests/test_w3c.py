"""The W3C SPARQL test suites, over HTTP and on both engines. `pytest -s` shows the counts."""

import csv
from pathlib import Path

import pytest
from pyoxigraph import BlankNode, Literal, NamedNode
from support import w3c_http
from support.serving import WRITABLE
from support.w3c_manifest import cases, dataset_of, quads_of
from support.w3c_results import Table, assert_same_answer, assert_same_rows, read_expected, statement_rows
from support.w3c_systems import Library, Product, Rejected, Remotes

# Each suite's manifest, and how many cases it has.
SUITES = {
    "1.0": ("sparql10/manifest.ttl", 482),
    "query": ("sparql11/manifest-sparql11-query.ttl", 328),
    "update": ("sparql11/manifest-sparql11-update.ttl", 157),
    "results": ("sparql11/manifest-sparql11-results.ttl", 10),
    "federation": ("sparql11/manifest-sparql11-fed.ttl", 10),
    "protocol": ("sparql11/protocol/manifest.ttl", 34),
    "graph-store": ("sparql11/graph-store-protocol/manifest.ttl", 13),
    "service-description": ("sparql11/service-description/manifest.ttl", 3),
}
EVALUATIONS = ("QueryEvaluationTest", "CSVResultFormatTest")
JSON = "application/sparql-results+json"

with open(Path(__file__).with_name("w3c-known-failures.tsv"), newline="") as listing:
    KNOWN_FAILURES = {row["case"]: row["cause"] for row in csv.DictReader(listing, delimiter="\t")}

# Oxigraph's library fails these, and offprint rewrites the query so that it passes.
MENDED = {
    "sparql10/graph/graph-optional",
    "sparql10/graph/graph-variable-scope",
    "sparql10/open-world/date-2",
    "sparql11/aggregates/agg-empty-group-count-graph",
    "sparql11/aggregates/agg-groupconcat-04",
    "sparql11/aggregates/agg-groupconcat-06",
    "sparql11/bindings/graph",
    "sparql11/functions/bnode01",
    "sparql11/negation/graph-minus",
    "sparql11/property-path/zero_or_more_set_end",
    "sparql11/property-path/zero_or_more_set_start",
    "sparql11/property-path/zero_or_one_set_end",
    "sparql11/property-path/zero_or_one_set_start",
}


@pytest.fixture(scope="module")
def suites(data):
    root = data.resolve() / "w3c/sparql"
    return {name: cases((root / manifest).as_uri()) for name, (manifest, _) in SUITES.items()}


@pytest.fixture(scope="module")
def remotes():
    with Remotes() as running:
        yield running


@pytest.fixture(scope="module")
def product(data, new_offprint, remotes):
    program = new_offprint()
    with (
        program.serve("--engine=auto", *remotes.flags, env=WRITABLE) as auto,
        program.serve("--engine=oxigraph", *remotes.flags) as oxigraph,
    ):
        yield Product({"auto": auto, "oxigraph": oxigraph})


def check_syntax(case, system):
    kind = "update" if case.file.endswith(".ru") else "query"
    try:
        system.parse(kind, case.sparql)
    except Rejected:
        if case.kind.startswith("Positive"):
            raise
    else:
        if case.kind.startswith("Negative"):
            raise AssertionError("it was accepted")


def check_query(case, system, engine):
    expected, media_type = read_expected(case.text("mf:result"))
    actual = system.query(f"BASE <{case.file}> {case.sparql}", media_type, engine)
    assert_same_answer(actual, expected, case.sparql, reduced=bool(case.one("mf:resultCardinality")))


def check_update(case, system):
    system.update(f"BASE <{case.file}> {case.sparql}")
    expected = statement_rows(quads_of(dataset_of(case.one("mf:result"))))
    for engine in system.engines:
        default = system.query("SELECT * { ?s ?p ?o }", JSON, engine)
        named = system.query("SELECT * { GRAPH ?g { ?s ?p ?o } }", JSON, engine)
        assert_same_rows(default.rows + named.rows, expected)


def fault(check, *arguments):
    try:
        check(*arguments)
    except AssertionError as error:
        return str(error).strip() or "an assertion failed"


def faults(case, system, remotes):
    """What went wrong, or None, for each time that the case ran."""
    remotes.hold(case)
    if case.kind in EVALUATIONS:
        system.hold(case.dataset)
        return {engine: fault(check_query, case, system, engine) for engine in system.engines}
    if case.kind == "UpdateEvaluationTest":
        system.hold(case.dataset)
        return {"update": fault(check_update, case, system)}
    if "SyntaxTest" in case.kind:
        return {"syntax": fault(check_syntax, case, system)}
    check = w3c_http.check_service_description if case.kind == "ServiceDescriptionTest" else w3c_http.replay
    return {"http": fault(check, case, system)}


@pytest.mark.parametrize("suite", SUITES)
def test_exactly_the_listed_cases_fail(suite, suites, product, remotes):
    assert len(suites[suite]) == SUITES[suite][1]
    surprises, passed, on_our_engine = [], 0, []
    # Cases with the same data follow each other, which saves loading it again.
    for case in sorted(suites[suite], key=lambda case: case.dataset):
        fallbacks = product.fallbacks() if case.kind in EVALUATIONS else None
        outcomes = faults(case, product, remotes)
        if fallbacks is not None:
            on_our_engine.append(product.fallbacks() == fallbacks)
        passed += not any(outcomes.values())
        for run, found in outcomes.items():
            if bool(found) != (case.name in KNOWN_FAILURES):
                surprises.append(f"{case.name} ({run}): {found or 'it passes now; take it off the list'}")
    share = f"; our engine ran {sum(on_our_engine)} of {len(on_our_engine)} queries" if on_our_engine else ""
    print(f"\n{suite}: {passed} of {len(suites[suite])} pass{share}")
    assert not surprises, "\n".join(surprises)


@pytest.mark.parametrize("name", KNOWN_FAILURES)
def test_a_listed_case_fails_in_oxigraphs_library_too(name, suites, remotes):
    (case,) = [case for suite in suites.values() for case in suite if case.name == name]
    assert KNOWN_FAILURES[name]
    assert all(faults(case, Library(remotes), remotes).values())


def test_oxigraphs_library_fails_no_other_evaluation_cases_than_the_mended(suites, remotes):
    """Otherwise its failures above could be our own way of running it."""
    others = [case for name in ("1.0", "query", "update") for case in suites[name] if case.name not in KNOWN_FAILURES]
    evaluations = [case for case in others if "Evaluation" in case.kind]
    assert {case.name for case in evaluations if any(faults(case, Library(remotes), remotes).values())} == MENDED


A, B, ONE, TWO = BlankNode(), BlankNode(), Literal(1), Literal(2)


def column(*terms):
    return Table({"x"}, [{"x": term} for term in terms])


@pytest.mark.parametrize(
    ("actual", "expected", "query", "same"),
    [
        (column(A, A, B), column(B, A, B), "", True),
        (column(A, A), column(A, B), "", False),
        (column(ONE, ONE), column(ONE), "", False),
        (column(Literal("01", datatype=ONE.datatype)), column(ONE), "", True),
        (column(Literal("1")), column(ONE), "", False),
        (column(Literal("urn:a")), column(NamedNode("urn:a")), "", False),
        (column(ONE, TWO), column(TWO, ONE), "SELECT ?x { { SELECT ?x {} ORDER BY ?x } }", True),
        (column(ONE, TWO), column(TWO, ONE), "SELECT ?x {} ORDER BY DESC(?x)", False),
        (column(ONE, TWO), column(TWO, ONE), "SELECT ?x {} ORDER BY ?hidden", False),
        (False, True, "", False),
    ],
)
def test_the_comparison_tells_answers_apart(actual, expected, query, same):
    assert (fault(assert_same_answer, actual, expected, query) is None) == same
