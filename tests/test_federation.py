"""The bind join: what is sent to an endpoint, and what comes of its answer."""

import json
import re

import pytest
from support.mock_dblp import PREFIXES, MockDblp, Reply, crossref, doi_iri, publication
from support.program import DBLP, Offprint

SERVICE = f"SERVICE <{DBLP}>"
OURS, THEIRS = "?work dblp:doi ?doi .", f"{SERVICE} {{ ?record dblp:doi ?doi }}"
JOIN = f"SELECT ?work ?record {{ {OURS} {THEIRS} }}"
REC = "https://dblp.org/rec/conf/t/"
WORKS = 1500
# We hold w0 to w1499, and dblp has the even ones and as many again that we lack.
KNOWN, UNKNOWN = ({f"https://doi.org/10.5555/w{n}" for n in range(start, WORKS, 2)} for start in (0, 1))


def records(numbers):
    return [f"<{REC}W{n}> dblp:doi <{doi_iri(f'10.5555/w{n}')}> ." for n in numbers]


def sent_dois(*requests):
    return [doi for request in requests for doi in re.findall(r"<(https://doi.org/[^>]*)>", request.query)]


@pytest.fixture(scope="module")
def large_store(new_offprint):
    program = new_offprint()
    program.load(*(crossref(f"10.5555/w{n}", year=2000 + n % 20) for n in range(WORKS)))
    return program.store


@pytest.fixture
def dblp():
    with MockDblp() as endpoint:
        yield endpoint


@pytest.fixture
def large(large_store, dblp):
    dblp.add(*records(range(0, 2 * WORKS, 2)))
    return Offprint(large_store, dblp.url)


@pytest.fixture(scope="module")
def small_store(new_offprint):
    program = new_offprint()
    program.load(crossref("10.5555/w998", authors=["Ann Test", "Bo Test"]), crossref("10.5555/w999"))
    return program.store


@pytest.fixture
def small(small_store, dblp):
    return Offprint(small_store, dblp.url)


def test_a_request_names_just_our_dois_so_a_row_cap_loses_nothing(small, dblp):
    dblp.add(*records(range(1000)))
    dblp.row_cap = 100
    assert sorted(row["record"] for row in small.rows(JOIN)) == [REC + "W998", REC + "W999"]
    assert sorted(sent_dois(*dblp.log)) == ["https://doi.org/10.5555/W998", "https://doi.org/10.5555/W999"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        pytest.param(f"{OURS} {THEIRS}", KNOWN, id="last"),
        pytest.param(f"{THEIRS} {OURS}", KNOWN, id="first"),
        pytest.param(f"{OURS} {{ SELECT DISTINCT ?doi {{ {THEIRS} }} }}", KNOWN, id="subquery"),
        pytest.param(f"{OURS} OPTIONAL {{ {THEIRS} }} FILTER(!BOUND(?record))", UNKNOWN, id="OPTIONAL"),
        pytest.param(f"{OURS} MINUS {{ {THEIRS} }}", UNKNOWN, id="MINUS"),
        pytest.param(f"{OURS} FILTER EXISTS {{ {THEIRS} }}", KNOWN, id="EXISTS"),
        pytest.param(f"{OURS} FILTER NOT EXISTS {{ {THEIRS} }}", UNKNOWN, id="NOT EXISTS"),
        pytest.param(f"{OURS} BIND(EXISTS {{ {THEIRS} }} AS ?has) FILTER(?has)", KNOWN, id="BIND"),
        pytest.param(f"{OURS} BIND(<{DBLP}> AS ?at) SERVICE ?at {{ ?record dblp:doi ?doi }}", KNOWN, id="variable"),
    ],
)
def test_bindings_go_in_batches_wherever_the_service_stands(large, dblp, pattern, expected):
    assert large.values(f"SELECT ?work {{ {pattern} }}") == sorted(expected)
    assert [len(sent_dois(request)) for request in dblp.log] == [1000, 500]
    assert sum(request.rows for request in dblp.log) == len(KNOWN)


def test_a_local_filter_narrows_what_is_sent(large, dblp):
    rows = large.rows(f"SELECT ?work {{ {OURS} ?work op:year ?year {THEIRS} FILTER(?year = 2004) }}")
    assert len(rows) == len(sent_dois(*dblp.log)) == WORKS / 20


def test_without_a_local_match_nothing_is_asked(small, dblp):
    assert small.rows(f"SELECT * {{ {OURS} ?work op:year 1900 {THEIRS} }}") == []
    assert dblp.log == []


def test_a_batch_that_was_cut_short_is_asked_again_in_halves(large, dblp):
    dblp.row_cap = 200
    assert sorted(row["work"] for row in large.rows(JOIN)) == sorted(KNOWN)
    assert len(sent_dois(dblp.log[1])) == 500


NUMBERED = "?s <http://example.org/n> ?x"


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (f"{{ SELECT ?x {{ {SERVICE} {{ {NUMBERED} }} }} ORDER BY ?x LIMIT 1 }}", []),
        (f"{SERVICE} {{ SELECT ?x {{ {NUMBERED} }} ORDER BY ?x LIMIT 1 }}", []),
        (f"{SERVICE} {{ SELECT ?x {{ {NUMBERED} }} ORDER BY ?x OFFSET 1 }}", [2]),
        (f"{{ SELECT (COUNT(?s) AS ?x) {{ {SERVICE} {{ ?s ?p ?o }} }} }}", [2]),
        (f"{SERVICE} {{ SELECT (COUNT(?s) AS ?x) {{ ?s ?p ?o }} }}", [2]),
        (f"{SERVICE} {{ ?s ?p ?o BIND(?o + 1 AS ?x) }}", [2]),
        (f"{SERVICE} {{ ?s ?p 1 OPTIONAL {{ {NUMBERED} }} }}", []),
        (f"{SERVICE} {{ ?s ?p 1 FILTER(!BOUND(?x)) }}", [2]),
    ],
)
def test_nothing_is_pushed_where_it_would_change_the_answer(small, dblp, pattern, expected):
    dblp.add(":one :n 1 . :two :n 2 .")
    assert small.values(f"SELECT ?x {{ VALUES ?x {{ 2 }} {pattern} }}") == expected
    assert ["VALUES" in request.query for request in dblp.log] == [False]


def test_pushed_values_do_not_reach_into_an_earlier_optional(small, dblp):
    dblp.add(":a :p :b ; :r :other . :b :q :c .")
    remote = f"{SERVICE} {{ ?a :p ?b OPTIONAL {{ ?a :r ?c }} ?b :q ?c }}"
    assert small.rows(f"{PREFIXES} SELECT * {{ VALUES (?a ?c) {{ (:a :c) }} {remote} }}") == []


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("SELECT ?x { { SELECT DISTINCT ?x ?o { :a ?p ?o ; :n ?x } } }", [1, 1]),
        ("SELECT ?x { { SELECT ?x { ?s :n ?x } ORDER BY ?x LIMIT 2 } } ORDER BY DESC(?x) LIMIT 1", [2]),
        ("?s :n ?n BIND((?n + 1) * -(?n - 4) AS ?x)", [4, 6, 6]),
        ("{ ?s :n ?x FILTER(!BOUND(?o)) } OPTIONAL { ?s :p ?o }", [1, 2, 3]),
        ("VALUES ?x { 7 } :a :p :b", [7]),
        ("[ :p* :b ; :n ?x ]", [1, 2]),
    ],
)
def test_a_pattern_means_the_same_at_the_endpoint(small, dblp, pattern, expected):
    dblp.add(":a :n 1 ; :p :b . :b :n 2 . :c :n 3 .")
    assert small.values(f"{PREFIXES} SELECT ?x {{ {SERVICE} {{ {pattern} }} }}") == expected


def test_values_do_not_split_the_uses_of_a_blank_node(small, dblp):
    """SPARQL forbids one label in two basic graph patterns, though the mock's parser lets it pass."""
    dblp.add(":a :p :b . :b :q :c .")
    remote = f"{SERVICE} {{ ?x :p+/:q ?c }}"
    assert small.values(f"{PREFIXES} SELECT ?x {{ VALUES ?c {{ :c }} {remote} }}") == ["http://example.org/a"]
    before, after = (set(re.findall(r"_:\w+", part)) for part in dblp.log[0].query.split("VALUES"))
    assert not before & after


def test_under_exists_a_remote_filter_sees_the_outer_row(small, dblp):
    dblp.add(":a :n 2 . :b :n 2 .")
    test = f"FILTER EXISTS {{ {SERVICE} {{ ?s :n ?theirs FILTER(?theirs > ?ours) }} }}"
    assert small.values(f"{PREFIXES} SELECT ?ours {{ VALUES (?s ?ours) {{ (:a 1) (:b 3) }} {test} }}") == [1]


def test_dblps_xsd_int_joins_with_our_integers(small, dblp):
    dblp.add(publication("conf/t/W998", "A Title", 2020, ["10.5555/w998"], [("1/a", "Ann Test"), ("1/b", "Bo Test")]))
    facts = "dblp:doi ?doi ; dblp:numberOfCreators ?count"
    assert small.values(f"SELECT ?count {{ ?work {facts} {SERVICE} {{ ?record {facts} }} }}") == [2]


def test_a_reply_of_the_real_endpoint_is_read(offprint, dblp, data):
    body = (data / "dblp/endpoint-response-2026-10.srj").read_bytes()
    dblp.faults = [Reply(body=body)]
    offprint.dblp_url = dblp.url
    offprint.load(crossref("10.1162/tacl_a_00276"), crossref("10.18653/v1/n19-1423"), crossref("10.5555/other"))
    remote = f"{SERVICE} {{ ?pub dblp:doi ?doi ; dblp:title ?t ; dblp:publishedIn ?venue }}"
    venues = offprint.values(f"SELECT ?venue {{ {OURS} {remote} }}")
    assert venues == ["NAACL-HLT (1)", "Trans. Assoc. Comput. Linguistics"]


def test_blank_nodes_of_two_replies_stay_apart(large, dblp):
    dblp.add(*(f"<{REC}W{n}> dblp:hasSignature [] ." for n in range(0, WORKS, 2)))
    remote = f"{SERVICE} {{ ?record dblp:doi ?doi ; dblp:hasSignature ?signature }}"
    assert large.values(f"SELECT (COUNT(DISTINCT ?signature) AS ?n) {{ {OURS} {remote} }}") == [len(KNOWN)]
    assert len(dblp.log) == 2


def test_our_text_stays_text_in_a_request(small, dblp):
    title = json.dumps('Say "} UNION { ?s ?p ?o }" \\ 100% & more+\nü')
    dblp.add(f":match dblp:title {title} . :other dblp:title 'Other' .")
    query = f"SELECT ?record {{ VALUES ?title {{ {title} }} {SERVICE} {{ ?record dblp:title ?title }} }}"
    assert small.values(query) == ["http://example.org/match"]
    assert dblp.log[0].rows == 1


def test_each_endpoint_of_a_variable_gets_its_own_bindings(small, dblp):
    with MockDblp(":y :at 'other' . :x :at 'wrong' .") as other:
        dblp.add(":x :at 'dblp' . :y :at 'wrong' .")
        pairs = f"VALUES (?endpoint ?s) {{ (<{DBLP}> :x) (<{other.url}> :y) }}"
        query = f"{PREFIXES} SELECT ?at {{ SERVICE ?endpoint {{ ?s :at ?at }} {pairs} }}"
        assert small.values(query, "--service", other.url) == ["dblp", "other"]
        assert [request.rows for request in dblp.log + other.log] == [1, 1]


def test_an_unbound_endpoint_is_an_error(small):
    assert "?nowhere" in small.run("query", "SELECT * { SERVICE ?nowhere { ?s ?p ?o } }", status=1).stderr


def test_a_named_graph_can_stand_for_an_endpoint(offprint, tmp_path):
    dump, flag = tmp_path / "dump.ttl", f"--service={DBLP}=graph:urn:dblp"
    dump.write_text(PREFIXES + "\n".join(records([1, 2])))
    offprint.load(crossref("10.5555/w2"), crossref("10.5555/w3"))
    assert "--graph" in offprint.run("query", JOIN, flag, status=1).stderr
    offprint.run("load", dump, "--graph", "urn:dblp")
    assert offprint.rows(JOIN, flag) == [{"work": "https://doi.org/10.5555/w2", "record": REC + "W2"}]


def test_an_update_can_copy_from_an_endpoint(offprint, dblp):
    dblp.add(*records([1, 2]))
    offprint.dblp_url = dblp.url
    offprint.load(crossref("10.5555/w2"))
    offprint.run("update", f"INSERT {{ ?work <urn:at> ?record }} WHERE {{ {OURS} {THEIRS} }}")
    assert offprint.values("SELECT ?record { ?work <urn:at> ?record }") == [REC + "W2"]
    assert sent_dois(*dblp.log) == [doi_iri("10.5555/w2")]


def test_explain_tells_what_went_where(large, dblp):
    report = large.run("query", JOIN, "--explain").stderr
    assert f"<{DBLP}> (at {dblp.url}): 1500 bindings of ?doi in 2 requests, 750 rows back" in report
    assert "?record <https://dblp.org/rdf/schema#doi> ?doi" in report
