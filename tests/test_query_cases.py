"""Ordinary queries that are easily answered wrongly in silence, on both engines.

Expected values come from SPARQL 1.1 and XPath, or from the manual where offprint extends them.
"""

import html
import random
import re
from collections import Counter
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from urllib.parse import parse_qsl, quote, urlencode

import pytest
from support.invented import DOI, MINTED, crossref, dblp_hit
from support.judge_values import COMPARISONS
from support.program import plain_rows
from support.small_library import ALPHA, ANN, ISSN, NORTH, RECORDS

XSD = "http://www.w3.org/2001/XMLSchema#"
PREFIX = "PREFIX : <urn:x:> "
DATA = """
PREFIX : <urn:x:>
:a :p :b ; :q :b ; :r :b ; :v 1 .
:b :q :a , :b ; :r :c .
:c :r :a .
:one { :a :p :b , :c . :b :q :c . :a :in :one }
:two { :a :p :b . :c :q :a . :c :in :one }
:three { :c :r :c }
"""
GUS = "https://dblp.org/pid/12/3456"
BOB = MINTED + "person/Bob_Test"
LIBRARY = [
    *RECORDS,
    dblp_hit("conf/kdd/Test22", {"12/3456": "Gus Test"}, "g", year="2022", type="Conference and Workshop Papers"),
    crossref("june", issued={"date-parts": [[2010, 6]]}),
    crossref("march", issued={"date-parts": [[2024, 3, 2]]}),
    crossref("eve", issued={"date-parts": [[2021, 12, 31]]}),
    crossref("stop.", "A DOI that ends in a full stop"),
]
SAVED = {
    "values": "SELECT ?d { VALUES ?d { ?_doi } }",
    "values-beside": 'SELECT ?d { VALUES ?d { "fixed" ?_doi } }',
    "values-rows": "SELECT ?d ?n { VALUES (?d ?n) { (?_doi 1) } }",
    "values-last": "SELECT ?title { ?work rdfs:label ?title } VALUES ?work { ?_work_iri }",
    "limit": "SELECT ?x { VALUES ?x { 1 2 3 4 5 } } ORDER BY ?x LIMIT ?_n_integer",
    "offset": "SELECT ?x { VALUES ?x { 1 2 3 4 5 } } ORDER BY ?x LIMIT 2 OFFSET ?_n_integer",
    "inner-limit": "SELECT (SUM(?x) AS ?sum) { SELECT ?x { VALUES ?x { 1 2 3 4 5 } } ORDER BY ?x LIMIT ?_n_integer }",
    "in": 'SELECT ?d { VALUES ?d { "a" "b" "c" "d" } FILTER(?d IN (?_doi)) }',
    "not-in": 'SELECT ?d { VALUES ?d { "a" "b" "c" "d" } FILTER(?d NOT IN (?_doi)) }',
    "not-in-beside": 'SELECT ?d { VALUES ?d { "a" "b" "c" "d" } FILTER(?d NOT IN ("d", ?_doi)) }',
    "at-least": "SELECT ?x { VALUES ?x { 1 2 3 } FILTER(?x >= ?_n_integer) }",
    "count-at-least": "SELECT (COUNT(*) AS ?rows) { VALUES ?x { 1 2 3 } FILTER(?x >= ?_n_integer) }",
}


@pytest.fixture(scope="module", params=["auto", "oxigraph"])
def engine(request):
    return ["--engine", request.param]


@pytest.fixture(scope="module")
def graphs(new_offprint, tmp_path_factory):
    path = tmp_path_factory.mktemp("graphs") / "graphs.trig"
    path.write_text(DATA)
    program = new_offprint()
    program.run("load", path)
    return program


@pytest.fixture(scope="module")
def server(graphs, engine):
    with graphs.serve(*engine) as server:
        yield server


@pytest.fixture(scope="module")
def library(new_offprint):
    program = new_offprint()
    program.load(*LIBRARY)
    return program


@pytest.fixture(scope="module")
def site(library, engine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    for name, text in SAVED.items():
        (folder / f"{name}.rq").write_text(text)
    with library.serve(*engine, "--queries", folder) as server:
        yield server


def bindings(server, query):
    response = server.post("/sparql", data={"query": PREFIX + query})
    assert response.status_code == 200, response.text
    return response.json()["results"]["bindings"]


def column(server, query, name="x"):
    return [row[name]["value"] if name in row else None for row in bindings(server, query)]


def term_of(server, expression, pattern=""):
    """The expression's value as a term of SPARQL JSON, or None for an error."""
    [row] = bindings(server, f"SELECT ({expression} AS ?result) {{ {pattern} }}")
    return row.get("result")


def bag(server, variables, pattern):
    """The rows, sorted, each as its local names in one word. An unbound value is a dash."""
    rows = bindings(server, f"SELECT {variables} {{ {pattern} }}")
    names = variables.replace("?", "").split()
    words = ["".join(row[name]["value"] if name in row else "-" for name in names) for row in rows]
    return sorted(word.replace("urn:x:", "") for word in words)


def listed(terms):
    return f"VALUES ?x {{ {' '.join(terms)} }}"


def saved(site, query, **parameters):
    response = site.get(f"/api/{query}", params=parameters)
    assert response.status_code == 200, response.text
    return plain_rows(response.json())


def hints_of(done):
    return [line for line in done.stderr.splitlines() if line.startswith("hint: ")]


# Decimals


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0 / 2.5", "0"),
        ("0.0 / 3", "0"),
        ("0 * 2.5", "0"),
        ("2.5 * 0.0", "0"),
        ("1 / 3", "0.333333333333333333"),
        ("2 / 3", "0.666666666666666667"),
        ("-2 / 3", "-0.666666666666666667"),
        ("2 / -3", "-0.666666666666666667"),
        ("1 / 3 * 0.5", "0.166666666666666666"),
        ("1 / 3 * 3", "0.999999999999999999"),
        ("(1 / 3) * (1 / 3)", "0.111111111111111111"),
        ("1000 / (10 / 3)", "300.00000000000000003"),
        ("(2 / 3) / (1 / 3)", "2.000000000000000003"),
        ("0.000000000000000001 * 0.5", "0"),
        ("0.000000000000000003 * 0.5", "0.000000000000000002"),
        ("0.000000000000000005 * 0.5", "0.000000000000000002"),
        ("-0.000000000000000003 * 0.5", "-0.000000000000000002"),
        ("0.000000000000000005 / 2", "0.000000000000000002"),
        ("0.000000000000000007 / 2", "0.000000000000000004"),
        ("0.0000000001 * 0.0000000001", "0"),
        ("1000000000.5 * 1000000000.5", "1000000001000000000.25"),
        ("1000000000000000000 / 3", "333333333333333333.333333333333333333"),
        ("1 / 0.000000000000000001", "1000000000000000000"),
    ],
)
def test_products_and_quotients_round_half_to_even_at_18_places(server, expression, expected):
    term = term_of(server, expression)
    assert term and (Decimal(term["value"]), term["datatype"]) == (Decimal(expected), XSD + "decimal")


@pytest.mark.parametrize(
    "expression",
    [
        "1 / 0",
        "0 / 0",
        "1.5 / 0.0",
        "1 / (0.0000000001 * 0.0000000001)",
        "100000000000000000.5 * 100000000000000000.5",
        "100000000000000000.5 / 0.000000000000000001",
        '"1" * 0.5',
    ],
)
def test_overflow_division_by_zero_and_text_are_errors(server, expression):
    assert term_of(server, expression) is None


@pytest.mark.parametrize(
    ("expression", "datatype", "value"),
    [
        ("2 * 3", "integer", 6),
        ("6 / 3", "decimal", 2),
        ("0.5 * 4e0", "double", 2),
        ('0.5 * "4"^^xsd:float', "float", 2),
        ('"4"^^xsd:int * 0.5', "decimal", 2),
        ("1e0 / 0", "double", float("inf")),
    ],
)
def test_numbers_are_promoted(server, expression, datatype, value):
    term = term_of(server, expression)
    assert (term["datatype"], float(term["value"])) == (XSD + datatype, value)


@pytest.mark.parametrize(
    ("expression", "values", "expected"),
    [
        ("AVG(?x)", "0 1 1", "0.666666666666666667"),
        ("AVG(?x)", "0.0 0.0", "0"),
        ("AVG(?x)", "0.000000000000000003 0", "0.000000000000000002"),
        ("AVG(DISTINCT ?x)", "0 0 2 3", "1.666666666666666667"),
        ("AVG(?x) * 1.5", "1 1 2", "2"),
        ("AVG(?x / 3)", "1 2", "0.5"),
        ("SUM(?x / 3 * 0.5)", "1 2", "0.5"),
        ("MAX(?x) / AVG(?x)", "1 1 2", "1.5"),
    ],
)
def test_aggregates_round_likewise(server, expression, values, expected):
    term = term_of(server, expression, listed([values]))
    assert term and Decimal(term["value"]) == Decimal(expected)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT ?x { VALUES ?x { 0 1 2 } FILTER(?x / 3 * 0.5 < 0.2) } ORDER BY ?x", ["0", "1"]),
        ("SELECT ?x { VALUES ?x { 1 3 2 } } ORDER BY DESC(?x / 7 * 0.3)", ["3", "2", "1"]),
        ("SELECT ?x { VALUES ?x { 1 } } GROUP BY ?x HAVING(SUM(?x) / 3 * 0.5 > 0)", ["1"]),
        ("SELECT ?x { :a :v ?n OPTIONAL { :a :v ?x FILTER(?n / 3 * 0.5 > 0) } }", ["1"]),
        ("SELECT ?x { :a :v ?x FILTER EXISTS { :a :v ?n FILTER(?n / 3 * 0.5 < ?x) } }", ["1"]),
    ],
)
def test_decimals_round_in_every_clause(server, query, expected):
    assert column(server, query) == expected


def test_an_update_computes_as_a_query_does(offprint, engine):
    update = r"""INSERT { :s :ratio ?r ; :text ?t }
                 WHERE { BIND(1 / 3 * 0.5 AS ?r) BIND(REPLACE("1-2", "(\\d)-(\\d)", "$1_$2") AS ?t) }"""
    offprint.run("update", PREFIX + update, *engine)
    assert offprint.values("SELECT (STR(?o) AS ?x) { <urn:x:s> ?p ?o }") == ["0.166666666666666666", "1_2"]


# REPLACE


def replace(*arguments):
    return "REPLACE(" + ", ".join('"' + text.replace("\\", "\\\\") + '"' for text in arguments) + ")"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("1-2", r"(\d+)-(\d+)", "$1_$2"), "1_2"),
        (("ab", "(a)", "$1x"), "axb"),
        (("ab", "a", "[$0]"), "[a]b"),
        (("ab", "(a)", "$10"), "a0b"),
        (("ab", "(a)", "$01"), "ab"),
        (("ab", "(a)", "[$2]"), "[]b"),
        (("abcdefghijk", "(a)(b)(c)(d)(e)(f)(g)(h)(i)(j)", "$10$11"), "ja1k"),
        (("abcd", "(ab)|(a)", "[1=$1][2=$2]"), "[1=ab][2=]cd"),
        (("5 USD", " USD", r"\$"), "5$"),
        (("a", "(a)", r"\$1"), "$1"),
        (("a/b", "/", r"\\"), "a\\b"),
        (("a", "(a)", r"\\$1"), "\\a"),
        (("abracadabra", "a(.)", "a$1$1"), "abbraccaddabbra"),
        (("abracadabra", "a.*?a", "*"), "*c*bra"),
        (("Zoë", "(ë)", "$1é"), "Zoëé"),
        (("aA", "(a)", "$1_", "i"), "a_A_"),
        (("a.b", ".", "-", "q"), "a-b"),
        (("a/b/c", "/", "$", "q"), "a$b$c"),
        (("a\\b", "\\", "\\\\", "q"), "a\\\\b"),
        (("a(B)", "(b)", "$1", "qi"), "a$1"),
        (("a", "a", "$"), None),
        (("a", "a", "$x"), None),
        (("a", "(a)", "${1}"), None),
        (("a", "a", "$$"), None),
        (("a", "a", "\\"), None),
        (("a", "a", r"\n"), None),
        (("abracadabra", ".*?", "$1"), None),
        (("a", "b*", "-"), None),
        (("a", "", "-"), None),
        (("a", "(", "-"), None),
        (("a", "a", "-", "z"), None),
    ],
)
def test_replace_follows_xpath(server, arguments, expected):
    term = term_of(server, replace(*arguments))
    assert (term and term["value"]) == expected


def test_replace_takes_its_pattern_from_each_row_and_keeps_the_language(server):
    rows = 'VALUES (?from ?to) { ("(a)" "$1_") ("(b)" "$1_") ("(b)" "$") }'
    found = bindings(server, f'SELECT (REPLACE("ab"@en, ?from, ?to) AS ?x) {{ {rows} }} ORDER BY ?from DESC(?to)')
    assert [(row["x"]["value"], row["x"]["xml:lang"]) for row in found if row] == [("a_b", "en"), ("ab_", "en")]


# Paths


@pytest.mark.parametrize(
    ("variables", "pattern", "expected"),
    [
        ("?s ?o", "?s :p|:q ?o", "ab ab ba bb"),
        ("?s ?o", "?s :p|:p ?o", "ab ab"),
        ("?o", ":a :p|:q|:r ?o", "b b b"),
        ("?s", "?s :p|:q :b", "a a b"),
        ("?o", ":a :q|^:q ?o", "b b"),
        ("?s", ":b ^(:p|:r) ?s", "a a"),
        ("?o", ":a (:p|:q)/:r ?o", "c c"),
        ("?o", ":a (:p|:q)/(:q|:r) ?o", "a a b b c c"),
        ("?o", ":a :p|:q/:q ?o", "a b b"),
        ("?n", "?s :v ?n . :a :p|:q :b", "1 1"),
        ("?o", "GRAPH :two { :a :p|:p ?o }", "b b"),
        ("?o", ":a (:p|:q)+ ?o", "a b"),
        ("?o", ":a (:p|:q)? ?o", "a b"),
    ],
)
def test_an_alternative_is_a_union_with_its_repeats(server, variables, pattern, expected):
    assert bag(server, variables, pattern) == expected.split()


def test_an_alternative_counts_as_its_union_does(site):
    [union] = site.rows("SELECT (COUNT(*) AS ?n) { { ?w dblp:authoredBy ?a } UNION { ?w dblp:createdBy ?a } }")
    assert site.rows("SELECT (COUNT(*) AS ?n) { ?w dblp:authoredBy|dblp:createdBy ?a }") == [union]


@pytest.mark.parametrize(
    "pattern",
    [
        "?s !:p ?o",
        "?s !(:p|:absent) ?o",
        "?o !^:p ?s",
        "?o ^!:p ?s",
        "VALUES ?s { :a :b :c } ?s !:p ?o",
        "?s !:p ?o VALUES ?o { :a :b :c 1 }",
        "{ SELECT DISTINCT ?s ?o { ?s ?any ?o } } ?s !:p ?o",
        "VALUES ?s { :a :b :c } OPTIONAL { ?s !:p ?o }",
        "{ :a !:p ?o BIND(:a AS ?s) } UNION { ?s !:p ?o FILTER(?s != :a) }",
        "{ ?s !:p :b BIND(:b AS ?o) } UNION { ?s !:p ?o FILTER(?o != :b) }",
    ],
)
def test_a_negated_path_gives_each_pair_once(server, pattern):
    assert bag(server, "?s ?o", pattern) == ["a1", "ab", "ba", "bb", "bc", "ca"]
    assert column(server, f"SELECT (COUNT(*) AS ?x) {{ {pattern} }}") == ["6"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (":absent :p* ?x", "absent"),
        (":absent :p? ?x", "absent"),
        ("?x :p* :absent", "absent"),
        ("?x :absent? :absent", "absent"),
        (":absent (:p|:q)* ?x", "absent"),
        ('?x :p* "text"', "text"),
        (":absent :p* :absent BIND(1 AS ?x)", "1"),
        ("GRAPH :one { :absent :p* ?x }", "absent"),
        (":absent :p* :other BIND(1 AS ?x)", ""),
        (":absent :p+ ?x", ""),
    ],
)
def test_a_path_of_length_zero_matches_a_constant_that_the_graph_lacks(server, pattern, expected):
    assert bag(server, "?x", pattern) == expected.split()


# Named graphs


@pytest.mark.parametrize(
    ("group", "expected"),
    [
        ("", "one- three- two-"),
        ("VALUES ?x { 1 }", "one1 three1 two1"),
        ("SELECT (COUNT(*) AS ?x) { ?s :p ?o }", "one2 three0 two1"),
        ("SELECT ?x { ?s :p ?x } ORDER BY DESC(?x) LIMIT 1", "onec twob"),
        ("OPTIONAL { ?x :q ?o }", "oneb three- twoc"),
        ("?x :in ?g", "onea"),
        ("?x :q ?o FILTER(!BOUND(?g))", "oneb twoc"),
        ("?x :q ?o MINUS { ?s :p ?other }", "oneb twoc"),
        ("FILTER NOT EXISTS { ?s :p :c }", "three- two-"),
    ],
)
def test_a_graph_variable_runs_its_group_once_for_each_graph(server, group, expected):
    assert bag(server, "?g ?x", f"GRAPH ?g {{ {group} }}") == expected.split()


def test_a_triple_in_two_graphs_is_in_their_merge_once(server):
    assert column(server, "SELECT ?x FROM :one FROM :two { :a :p ?x } ORDER BY ?x") == ["urn:x:b", "urn:x:c"]


def test_an_iri_is_described_even_if_the_pattern_has_no_solution(server):
    query = PREFIX + "DESCRIBE :c ?x { ?x :absent ?o }"
    response = server.post("/sparql", data={"query": query}, headers={"Accept": "application/n-triples"})
    assert response.text.split() == ["<urn:x:c>", "<urn:x:r>", "<urn:x:a>", "."]


@pytest.mark.parametrize("parameter", ["default-graph-uri", "named-graph-uri"])
def test_an_empty_dataset_parameter_is_ignored(server, parameter):
    query = "SELECT (COUNT(*) AS ?n) { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"
    direct = {"Content-Type": "application/sparql-query"}
    for response in [
        server.get("/sparql", params={parameter: "", "query": query}),
        server.post("/sparql", data={parameter: "", "query": query}),
        server.post("/sparql", params={parameter: ""}, data=query, headers=direct),
    ]:
        assert response.status_code == 200, response.text
        assert plain_rows(response.json()) == [{"n": 16}]


def test_an_empty_dataset_parameter_leaves_the_others_and_from_in_force(server):
    count = "SELECT (COUNT(*) AS ?n) {} {{ ?s ?p ?o }}"
    for query, names in [(count.format(""), ["", "urn:x:two"]), (count.format("FROM <urn:x:two>"), [""])]:
        response = server.get("/sparql", params={"default-graph-uri": names, "query": query})
        assert response.status_code == 200, response.text
        assert plain_rows(response.json()) == [{"n": 3}]


def test_a_dataset_parameter_that_is_no_iri_is_refused(server):
    assert server.get("/sparql", params={"default-graph-uri": "no iri", "query": "ASK {}"}).status_code == 400


# Times


def assert_ordered(server, ascending):
    """Sorts the terms, which have no ties, from a shuffled list."""
    rows = [f"({rank} {term})" for rank, term in enumerate(ascending)]
    random.Random(1).shuffle(rows)
    values = f"VALUES (?rank ?x) {{ {' '.join(rows)} }}"
    ranks = [str(rank) for rank in range(len(rows))]
    for modifiers, expected in [("?x", ranks), ("DESC(?x)", ranks[::-1]), ("?x LIMIT 3 OFFSET 1", ranks[1:4])]:
        assert column(server, f"SELECT ?rank {{ {values} }} ORDER BY {modifiers}", "rank") == expected
    for aggregate, expected in [("MIN", ascending[0]), ("MAX", ascending[-1])]:
        assert term_of(server, f"{aggregate}(?x)", values) == term_of(server, expected)


def test_date_times_sort_as_if_those_without_a_zone_were_in_utc(server):
    choose = random.Random(2).choice
    terms = []
    for step in range(300):
        moment = datetime(2020, 1, 1, tzinfo=timezone.utc) + timedelta(minutes=7 * step)
        hours = choose([None, None, -11, -5, 0, 2, 5.5, 13])
        local = moment.replace(tzinfo=None) if hours is None else moment.astimezone(timezone(timedelta(hours=hours)))
        terms.append(f'"{local.isoformat()}"^^xsd:dateTime')
    assert_ordered(server, terms)


@pytest.mark.parametrize(
    ("datatype", "ascending"),
    [
        ("time", "09:00:00+05:00 05:00:00 06:00:00Z 07:00:00 03:00:00-05:00 09:00:00"),
        ("date", "2020-01-01 2020-01-02+10:00 2020-01-02 2020-01-02-05:00 2020-01-03Z 2020-01-04"),
        ("gYear", "-0044 0999 2020+10:00 2020 2020-05:00 12020"),
        ("duration", "-P1M -P1D PT1S PT23H P1D PT25H P27D P1M P32D P2M P364D P1Y P367D P1Y1M"),
        ("dayTimeDuration", "-PT1H PT59M PT1H PT61M P2D P10D"),
        ("yearMonthDuration", "-P1Y P2M P11M P1Y P13M P2Y"),
    ],
)
def test_other_times_and_durations_sort_by_value(server, datatype, ascending):
    assert_ordered(server, [f'"{text}"^^xsd:{datatype}' for text in ascending.split()])


def test_months_that_do_not_compare_with_days_leave_the_days_in_order(server):
    texts = [f"P{days}D" for days in range(20, 130)] + [f"P{months}M" for months in range(1, 5)] * 20
    random.Random(3).shuffle(texts)
    found = column(server, "SELECT ?x { " + listed(f'"{text}"^^xsd:duration' for text in texts) + " } ORDER BY ?x")
    assert Counter(found) == Counter(texts)
    for unit in "DM":
        lengths = [int(text[1:-1]) for text in found if text.endswith(unit)]
        assert lengths == sorted(lengths)


def partial_date(text):
    return f'"{text}"^^xsd:' + ["gYear", "gYearMonth", "date"][text.count("-")]


def first_day(text):
    return date.fromisoformat((text + "-01-01")[:10])


def test_dates_months_and_years_sort_together(server):
    ascending = "2009-12-31 2010 2010-01-02 2010-06 2010-06-02 2017-12 2018 2024-03 2024-03-02 2025"
    assert_ordered(server, [partial_date(text) for text in ascending.split()])


@pytest.mark.parametrize("sign", COMPARISONS)
def test_dates_months_and_years_compare_by_their_first_day(server, sign):
    texts = ["2017", "2017-12", "2017-12-31", "2018", "2018-01", "2018-01-01", "2018-01-02", "2018-02", "2019"]
    terms = " ".join(map(partial_date, texts))
    found = bag(server, "?a ?b", f"VALUES ?a {{ {terms} }} VALUES ?b {{ {terms} }} FILTER(?a {sign} ?b)")
    assert found == sorted(a + b for a in texts for b in texts if COMPARISONS[sign](first_day(a), first_day(b)))


def test_a_year_and_its_first_day_stay_two_terms(server):
    year, day = partial_date("2018"), partial_date("2018-01-01")
    assert term_of(server, f"sameTerm({year}, {day})")["value"] == "false"
    assert term_of(server, f"{year} IN ({day})")["value"] == "true"
    assert term_of(server, "COUNT(DISTINCT ?x)", listed([year, day]))["value"] == "2"


def test_dates_of_publication_sort_and_compare_together(site):
    pattern = "?work schema:datePublished ?x"
    texts = column(site, f"SELECT ?x {{ {pattern} }} ORDER BY DESC(?x)")
    assert {text.count("-") for text in texts} == {0, 1, 2}
    assert texts == sorted(texts, key=first_day, reverse=True)
    assert term_of(site, "MIN(?x)", pattern)["value"] == "2010-06"
    assert term_of(site, "MAX(?x)", pattern)["value"] == "2024-03-02"
    for sign, holds in COMPARISONS.items():
        found = bag(site, "?x", f'{pattern} FILTER(?x {sign} "2018-01-01"^^xsd:date)')
        assert found == sorted(text for text in texts if holds(first_day(text), date(2018, 1, 1))), sign


# Groups


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("2018 2020", "2018 2020"),
        ('"2018"^^xsd:gYear "2020-06"^^xsd:gYearMonth', "2018 2020-06"),
        (":a :b", "urn:x:a urn:x:b"),
        ('"a"@en "b"@en', "a b"),
        ('"a"@en', "a"),
        ('1.5 true "a"@en "b" "c"^^:type :d', "1.5 a b c true urn:x:d"),
    ],
)
def test_group_concat_joins_the_text_of_any_literal_or_iri(server, values, expected):
    for aggregate, separator in [("?x", " "), ('?x; SEPARATOR="|"', "|"), ("DISTINCT ?x", " ")]:
        term = term_of(server, f"GROUP_CONCAT({aggregate})", listed([values]))
        assert term and sorted(term["value"].split(separator)) == expected.split()
        assert "xml:lang" not in term and term.get("datatype", XSD + "string") == XSD + "string"


def test_group_concat_of_stored_values(server):
    rows = server.rows(PREFIX + "SELECT (GROUP_CONCAT(DISTINCT ?o) AS ?x) { ?s ?p ?o } GROUP BY ?s ORDER BY ?s")
    found = [sorted(row.get("x", "").replace("urn:x:", "").split()) for row in rows]
    assert found == [["1", "b"], ["a", "b", "c"], ["a"]]


@pytest.mark.parametrize(
    ("select", "having", "expected"),
    [
        ("(COUNT(*) AS ?n)", "(?n > 1)", "a b"),
        ("(COUNT(*) AS ?n)", "(?n > 1) (?n < 4)", "b"),
        ("(COUNT(DISTINCT ?o) AS ?n)", "(?n < COUNT(*))", "a"),
        ("(COUNT(*) AS ?n) (COUNT(DISTINCT ?o) AS ?m)", "(?n + ?m = 2)", "c"),
        ("(COUNT(*) + 1 AS ?n)", "(?n IN (2, 5))", "a c"),
        ("(STR(?x) AS ?name)", '(STRENDS(?name, "c"))', "c"),
        ("(COUNT(*) AS ?n)", "(BOUND(?n))", "a b c"),
        ("(COUNT(*) AS ?n)", "(?unknown > 1)", ""),
    ],
)
def test_having_sees_the_aliases_of_select(server, select, having, expected):
    assert bag(server, "?x", f"SELECT ?x {select} {{ ?x ?p ?o }} GROUP BY ?x HAVING {having}") == expected.split()


def test_having_sees_an_alias_without_group_by_and_a_filter_sees_none(server):
    assert column(server, "SELECT (COUNT(*) AS ?x) { ?s ?p ?o } HAVING(?x > 1)") == ["8"]
    assert column(server, "SELECT (1 AS ?x) { ?s ?p ?o FILTER(?x = 1) }") == []
    assert column(server, "SELECT (1 AS ?x) { { SELECT (COUNT(*) AS ?n) { ?s ?p ?o } } FILTER(?x = 1) }") == []


# Hints and messages


@pytest.mark.parametrize(
    ("pattern", "named"),
    [
        ("?w dblp:yearOfPublication 2018", "gYear"),
        ('?w dblp:yearOfPublication "2018"', "gYear"),
        ("?w dblp:yearOfPublication ?y FILTER(?y = 2018)", "gYear"),
        ("?w dblp:yearOfPublication ?y FILTER(?y IN (2018))", "gYear"),
        ("?w dblp:yearOfPublication ?y FILTER(?y IN (2018, 2020))", "gYear"),
        ("VALUES ?y { 2018 2020 } ?w dblp:yearOfPublication ?y", "gYear"),
        ('?w dblp:yearOfPublication ?y VALUES ?y { "2018" }', "gYear"),
        ("?w dblp:yearOfPublication ?y FILTER(xsd:integer(?y) > 2000)", "gYear"),
        ("?w a dblp:Publicaton", "dblp:Publication"),
        ("?w a dblp:article ; rdfs:label ?title", "dblp:Article"),
    ],
)
def test_an_answer_that_a_slip_leaves_empty_has_one_hint(library, site, engine, pattern, named):
    query = f"SELECT ?w {{ {pattern} }}"
    response = site.get("/sparql", params={"query": query})
    assert plain_rows(response.json()) == []
    assert named in response.headers.get("Offprint-Hint", "")
    [hint] = hints_of(library.run("query", query, *engine))
    assert named in hint


@pytest.mark.parametrize(
    "pattern",
    [
        '?w dblp:yearOfPublication "1900"^^xsd:gYear',
        '?w dblp:yearOfPublication ?y FILTER(?y IN ("1900"^^xsd:gYear))',
        "?w dblp:yearOfPublication ?y FILTER(xsd:integer(STR(?y)) = 1900)",
        "?w a dblp:Publication ; op:year 1900",
    ],
)
def test_an_answer_that_is_rightly_empty_has_no_hint(site, pattern):
    response = site.get("/sparql", params={"query": f"SELECT ?w {{ {pattern} }}"})
    assert plain_rows(response.json()) == []
    assert "Offprint-Hint" not in response.headers


@pytest.mark.parametrize(
    ("query", "named", "line"),
    [
        ("SELECT ?year ?title (COUNT(*) AS ?n)\n{ ?w op:year ?year ; dc:title ?title }\nGROUP BY ?year", "?title", 1),
        ("# Years\nSELECT ?w\n  ?year\n{ ?w op:year ?year }\nGROUP BY ?w\n", "?year", 3),
        ("PREFIX : <urn:x:>\nSELECT ?year (COUNT(*) AS ?n)\n{\n  ?w op:year ?year\n}", "?year", 2),
        ("SELECT (STR(?year) AS ?text)\n{ ?w op:year ?year }\nGROUP BY ?w", "?year", 1),
        ("SELECT ?year {\n  { SELECT ?year\n    { ?w op:year ?year } GROUP BY ?w }\n}", "?year", 2),
        ("SELECT ?year COUNT(*)\n{ ?w op:year ?year }\nGROUP BY ?year", "COUNT", 1),
        ("SELECT * {\n  ?w op:year ?year .\n  BIND(1 AS ?year)\n  ?w dc:title ?title\n}", "?year", 3),
        ("SELECT * {\n  BIND(1 AS ?n)\n  BIND(2 AS ?m)\n  BIND(3 AS ?n)\n\n}", "?n", 4),
        ("SELECT (1 AS ?year)\n{\n  ?w op:year ?year\n}", "?year", 1),
    ],
)
def test_a_misused_variable_is_named_with_its_line(graphs, server, engine, query, named, line):
    response = server.post("/sparql", data={"query": query})
    done = graphs.run("query", query, *engine, status=None)
    assert response.status_code == 400 and done.returncode != 0
    for message in [response.text, done.stderr]:
        assert named in message and re.search(rf"\bline {line}\b", message), message


# Saved queries


@pytest.mark.parametrize(
    ("query", "parameter", "values", "others"),
    [
        ("search", "q", ["graph", "queries"], {}),
        ("search", "q", ["graph", "trees"], {}),
        ("search", "q", ["graph", "graph"], {}),
        ("search", "from", [2017, 2019], {"q": "graph"}),
        ("search", "to", [2018, 2020], {"q": "graph"}),
        ("find-person", "name", ["ann", "test"], {}),
        ("find-organisation", "name", ["alpha", "fund"], {}),
        ("author-works", "from", [2017, 2019], {"author": ANN}),
        ("venue-works", "from", [2017, 2019], {"venue": ISSN}),
        ("funder-works", "to", [2019, 2021], {"funder": ALPHA}),
        ("award-works", "award", ["AF-100", "af 100"], {}),
        ("most-cited", "from", [2017, 2019], {}),
        ("per-year", "from", [2017, 2019], {}),
        ("per-year", "q", ["graph", "gra"], {}),
        ("work", "work", ["10.5555/a", DOI + "a", "10.5555/b"], {}),
    ],
)
def test_a_repeated_parameter_gives_each_row_once(library, site, engine, query, parameter, values, others):
    def as_rows(rows):
        return [sorted(row.items()) for row in rows]

    def distinct(rows):
        return sorted(map(list, set(map(tuple, rows))))

    alone = [row for value in values for row in as_rows(saved(site, query, **others, **{parameter: value}))]
    assert alone
    assert sorted(as_rows(saved(site, query, **others, **{parameter: values}))) == distinct(alone)
    assert sorted(as_rows(library.rows(query, *engine, **others, **{parameter: values}))) == distinct(alone)


def test_two_authors_of_one_work_list_it_once(site):
    works = [row["work"] for row in saved(site, "author-works", author=[ANN, BOB])]
    assert sorted(works) == [DOI + suffix for suffix in "abcd"]


@pytest.mark.parametrize(
    ("query", "parameters", "expected"),
    [
        ("values", {"doi": "a"}, ["a"]),
        ("values", {"doi": ["a", "b", "a"]}, ["a", "b"]),
        ("values", {"doi": '" } #'}, ['" } #']),
        ("values-beside", {"doi": ["a", "b"]}, ["a", "b", "fixed"]),
        ("values-rows", {"doi": ["a", "b"]}, [1, 1, "a", "b"]),
        ("values-last", {"work": ["10.5555/a", "doi:10.5555/e"]}, ["Graph colours", "Graph queries"]),
        ("limit", {"n": 2}, [1, 2]),
        ("limit", {"n": 0}, []),
        ("offset", {"n": 2}, [3, 4]),
        ("inner-limit", {"n": 3}, [6]),
        ("in", {"doi": ["a", "b"]}, ["a", "b"]),
        ("not-in", {"doi": "a"}, ["b", "c", "d"]),
        ("not-in", {"doi": ["a", "b"]}, ["c", "d"]),
        ("not-in-beside", {"doi": ["a", "b"]}, ["c"]),
        ("at-least", {"n": [1, 2]}, [1, 2, 3]),
        ("count-at-least", {"n": [1, 2]}, [3]),
    ],
)
def test_a_parameter_stands_wherever_a_value_may(site, query, parameters, expected):
    assert sorted((value for row in saved(site, query, **parameters) for value in row.values()), key=str) == expected


@pytest.mark.parametrize("value", ["-1", "many", "1 OFFSET 1"])
def test_a_limit_that_is_no_count_is_refused(site, value):
    assert site.get("/api/limit", params={"n": value}).status_code == 400


def page_text(site, query, parameters):
    """The words of a form's page, without its fields and its SPARQL."""
    response = site.get(f"/queries/{query}", params=parameters, headers={"Accept": "text/html"})
    assert response.status_code == 200
    page = re.sub(r"(?s)<(form|pre)\b.*?</\1>", "", response.text)
    return html.unescape(re.sub(r"<[^>]*>", "", page))


@pytest.mark.parametrize(
    ("query", "parameter", "held", "lacked", "others"),
    [
        ("conflicts", "author", "12/3456", "12/3457", {}),
        ("author-metrics", "author", "12/3456", "12/3457", {}),
        ("find-reviewers", "author", "12/3456", "12/3457", {"q": "graph"}),
        ("author-works", "author", ANN, "0000-0001-5109-3700", {}),
        ("author-works", "author", [ANN, GUS], [ANN, "12/3457"], {}),
        ("coauthors", "author", BOB, MINTED + "person/Bob_Tset", {}),
        ("cited-by", "work", "10.5555/e", "10.5555/lacked", {}),
        ("cited-by", "work", "10.5555/x", "10.5555/lacked", {}),
        ("venue-works", "venue", ISSN, "0003-987X", {}),
        ("funder-works", "funder", ALPHA, "10.13039/555500009", {}),
        ("per-year", "institution", NORTH, "https://ror.org/02mhbdp94", {}),
    ],
)
def test_an_identifier_that_the_store_lacks_is_warned_of(library, site, engine, query, parameter, held, lacked, others):
    def warnings(value):
        """What the command, the route and the form say of the parameter."""
        parameters = {**others, parameter: value}
        pairs = parse_qsl(urlencode(parameters, doseq=True))
        done = library.run("query", query, *engine, *[f"--param={name}={one}" for name, one in pairs])
        response = site.get(f"/api/{query}", params=parameters)
        assert response.status_code == 200
        return done.stderr, response.headers.get("Offprint-Hint", ""), page_text(site, query, parameters)

    stderr, header, quiet_page = warnings(held)
    assert parameter not in stderr and not header
    stderr, header, page = warnings(lacked)
    assert parameter in stderr and parameter in header
    assert f"parameter {parameter} is" in page and f"parameter {parameter} is" not in quiet_page


@pytest.mark.parametrize(
    ("query", "parameter", "iri", "spelling"),
    [
        ("author-works", "author", BOB, "person/Bob_Test"),
        ("author-works", "author", MINTED + "person/Zoë_Test", "person/Zoë_Test"),
        ("author-works", "author", BOB, "{site}/id/person/Bob_Test"),
        ("author-works", "author", MINTED + "person/Zoë_Test", "{site}/id/person/Zo%C3%AB_Test"),
        ("author-works", "author", GUS, "dblp.org/pid/12/3456"),
        ("author-works", "author", GUS, "{site}/resource?iri=" + quote(GUS, safe="")),
        ("author-works", "author", ANN, ANN.removeprefix("https://")),
        ("venue-works", "venue", MINTED + "venue/tree_letters", "venue/tree_letters"),
        ("venue-works", "venue", MINTED + f"issn/{ISSN}", f"issn/{ISSN}"),
        ("venue-works", "venue", MINTED + f"issn/{ISSN}", f"{{site}}/id/issn/{ISSN}"),
        ("venue-works", "venue", "https://dblp.org/streams/conf/kdd", "dblp.org/streams/conf/kdd"),
        ("funder-works", "funder", MINTED + "organisation/Beta_Trust", "organisation/Beta_Trust"),
        ("institution-works", "institution", NORTH, NORTH.removeprefix("https://")),
        ("work", "work", DOI + "a", "doi.org/10.5555/a"),
        ("work", "work", DOI + "a", "{site}/doi/10.5555/a"),
        ("work", "work", DOI + "a", "10.5555/a."),
        ("work", "work", DOI + "a", "https://doi.org/10.5555/a."),
        ("work", "work", DOI + "a", "10.5555/a?via=ihub"),
        ("work", "work", DOI + "a", "https://doi.org/10.5555/a?via%3Dihub"),
        ("work", "work", DOI + "a", "https://publisher.example/doi/10.5555/a"),
        ("work", "work", DOI + "a", "https://publisher.example/doi/full/10.5555/A?download=true"),
        ("work", "work", DOI + "a", "https://publisher.example/article/10.5555/a#section-2"),
        ("work", "work", DOI + "a", "https://publisher.example/doi/10.5555%2Fa"),
    ],
)
def test_what_the_site_prints_or_a_user_pastes_is_understood(site, query, parameter, iri, spelling):
    expected = saved(site, query, **{parameter: iri})
    assert expected
    assert saved(site, query, **{parameter: spelling.format(site=site.url)}) == expected


def test_the_command_understands_them_too(library, engine):
    assert len(library.rows("author-works", *engine, author="person/Bob_Test")) == 3
    assert [row["title"] for row in library.rows("work", *engine, work="10.5555/a.")] == ["Graph queries"]


def test_a_final_full_stop_stays_in_a_doi_that_is_held_with_it(site):
    assert [row["title"] for row in saved(site, "work", work="10.5555/stop.")] == ["A DOI that ends in a full stop"]


def test_an_exists_within_a_group_does_not_see_the_patterns_beside_it(server):
    assert bag(server, "?w ?p", "?w :q ?p { ?w :r ?m FILTER EXISTS { ?p :v ?k } }") == ["ab", "ba", "bb"]
    assert bag(server, "?w ?p", "?w :q ?p { ?w :r ?m FILTER NOT EXISTS { ?p :v ?k } }") == []


@pytest.mark.parametrize(("pattern", "solutions"), [("?w :q []", "2"), ("?w :q/:q ?end", "4")])
def test_different_solutions_are_told_apart_by_their_variables_alone(server, pattern, solutions):
    assert column(server, f"SELECT (COUNT(DISTINCT *) AS ?x) {{ {pattern} }}") == [solutions]


@pytest.mark.parametrize("pattern", ['"^A.$", "i"', "?pattern, ?flags"])
def test_regex_reads_any_string_and_nothing_else(server, pattern):
    values = listed(['"ab"', '"ac"@en', '"bc"', '"ad"^^:odd', ":a", "12"])
    query = f'SELECT ?m {{ {values} VALUES (?pattern ?flags) {{ ("^A.$" "i") }} BIND(REGEX(?x, {pattern}) AS ?m) }}'
    assert Counter(column(server, query, "m")) == {"true": 2, "false": 1, None: 3}


def test_a_row_that_meets_both_equalities_of_a_choice_comes_once(server):
    pattern = "?s :q ?o . ?t :r ?u FILTER(?s = ?t || ?o = ?u)"
    assert bag(server, "?s ?o ?t", pattern) == ["aba", "bab", "bac", "bba", "bbb"]
