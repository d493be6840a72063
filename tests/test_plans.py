"""What people write runs in offprint's own engine, in little memory, and with oxigraph's answer."""

import random
import re

import pytest
from support.invented import author, crossref, dblp_hit
from support.serving import ENDLESS_SUM
from support.small_library import ANN

PREFIX = "PREFIX : <urn:x:> "
TITLES = ["SPARQL engines", "Sparql Engines", "Graph queries", "Graph Queries", "Joins in SPARQL", "Trees", "Paths"]
GRAPHS = """
PREFIX : <urn:x:>
:one { :a :p :b , :c . :b :p :c . :c :name "C" }
:two { :a :p :b . :c :p :a . :a :name "A" }
"""
HOP = "^dblp:authoredBy/dblp:authoredBy"

SHAPES = {
    "an equality": "SELECT ?a ?b { ?a op:titleKey ?x . ?b op:titleKey ?y FILTER(?x = ?y && ?a != ?b) }",
    "an equality through LCASE": """
        SELECT ?a ?b { ?a dblp:title ?x . ?b dblp:title ?y FILTER(LCASE(?x) = LCASE(?y) && ?a != ?b) }""",
    "an equality in OPTIONAL": """
        SELECT ?a ?b { ?a op:titleKey ?x OPTIONAL { ?b op:titleKey ?y FILTER(?x = ?y && ?a != ?b) } }""",
    "an equality in EXISTS": """
        SELECT ?a { ?a op:year 2015 ; op:titleKey ?x
                    FILTER EXISTS { ?b op:titleKey ?y FILTER(?x = ?y && ?a != ?b) } }""",
    "an equality with a sum": """
        SELECT ?a (COUNT(DISTINCT ?b) AS ?n)
        { ?a dblp:publishedInStream ?s ; op:year ?y . ?b dblp:publishedInStream ?s ; op:year ?z FILTER(?z = ?y + 1) }
        GROUP BY ?a ORDER BY DESC(?n) ?a LIMIT 5""",
    "a filter after BIND": """
        SELECT ?w ?c { ?w dc:title ?t ; dblp:authoredBy ?a . ?v dblp:authoredBy ?a ; dblp:authoredBy ?c
                       BIND(LCASE(?t) AS ?l) FILTER(CONTAINS(?l, "sparql")) }""",
    "a pattern after OPTIONAL": """
        SELECT ?w ?v ?t { ?w dblp:publishedInStream ?s . ?v dblp:publishedInStream ?s OPTIONAL { ?v dc:title ?t }
                          ?w op:doi "10.5555/3" }""",
    "works cited together": """
        SELECT ?a ?b (COUNT(*) AS ?n) { ?w cito:cites ?a , ?b FILTER(STR(?a) < STR(?b)) }
        GROUP BY ?a ?b ORDER BY DESC(?n) ?a ?b LIMIT 20""",
    "NOT EXISTS with an inequality": """
        SELECT ?s ?w { ?w dblp:publishedInStream ?s ; op:year ?y
                       FILTER NOT EXISTS { ?v dblp:publishedInStream ?s ; op:year ?z FILTER(?z > ?y) } }""",
    "hops under DISTINCT": f"""
        SELECT (COUNT(DISTINCT ?b) AS ?n) {{ <https://dblp.org/pid/00/1> {HOP}/{HOP}/{HOP}/{HOP} ?b }}""",
    "counted pairs": "SELECT (COUNT(*) AS ?n) { ?a op:year ?y . ?b op:year ?y FILTER(?a != ?b) }",
    "MINUS in EXISTS": """
        SELECT ?w { ?w op:year 2015 FILTER EXISTS { ?w dblp:authoredBy ?a MINUS { ?a dblp:orcid ?o } } }""",
    "UNION in EXISTS": """
        SELECT ?w { ?w op:year ?y FILTER EXISTS {
            { ?w op:yearPrint ?z FILTER(?z != ?y) } UNION { ?w op:yearOnline ?z FILTER(?z != ?y) } } }""",
    "OPTIONAL in EXISTS": """
        SELECT ?w { ?w op:year ?y FILTER EXISTS {
            ?w cito:cites ?v OPTIONAL { ?v op:year ?z FILTER(?z > ?y) } FILTER(!BOUND(?z)) } }""",
    "a subquery in EXISTS": """
        SELECT ?w { ?w op:year 2015 FILTER EXISTS { SELECT ?w { ?w cito:cites ?v } } }""",
    "DESCRIBE with a pattern": """
        DESCRIBE ?w { ?w a dblp:Publication ; dc:title ?t FILTER(CONTAINS(LCASE(?t), "sparql")) }""",
    "DESCRIBE of an IRI": "DESCRIBE <https://doi.org/10.5555/3>",
    "DESCRIBE with FROM": "DESCRIBE :a FROM :one",
    "a named graph": "SELECT ?a ?c { GRAPH :one { ?a :p ?b . ?b :p ?c } }",
    "a path in a named graph": "SELECT ?b { GRAPH :two { :c :p+ ?b } }",
    "every named graph": "SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g",
    "a named graph beside the default one": "SELECT ?w ?name { ?w op:year 2015 GRAPH ?g { ?s :name ?name } }",
    "FROM": "SELECT ?a ?b FROM :one { ?a :p ?b }",
    "FROM twice": "SELECT ?a ?name FROM :one FROM :two { ?a :p/:name ?name }",
    "FROM NAMED": "SELECT ?g ?a ?c FROM :one FROM NAMED :two { ?a :p ?b GRAPH ?g { ?b :p ?c } }",
}


def records():
    """Thirty works by twelve people in three journals, each known to Crossref and to dblp."""
    chance = random.Random(1)
    for number in range(30):
        year, title = 2014 + number % 4, TITLES[number % 7] + " again" * (number > 25) * number
        people = {f"00/{at}": f"Ann Test{chr(97 + at)}" for at in chance.sample(range(12), 1 + number % 2)}
        people = {"00/0": "Ann Testa"} if number == 1 else people
        facts = {
            "author": [author(name, ANN if pid == "00/0" else None) for pid, name in people.items()],
            "reference": [{"DOI": f"10.5555/{cited}"} for cited in chance.sample(range(12), number % 5)],
            "issued": {"date-parts": [[year]]},
            "published-online": {"date-parts": [[year]]},
            "published-print": {"date-parts": [[year + (number % 3 == 0)]]},
        }
        yield crossref(str(number), title, **facts)
        key = f"journals/j{number % 3}/Test{number}"
        yield dblp_hit(key, people, str(number), title=title + ".", year=str(year), venue=f"J. {number % 3}")


def filled(program):
    program.load(*records())
    program.run("load", "-", stdin=GRAPHS)
    return program


@pytest.fixture(scope="module")
def collection(new_offprint):
    return filled(new_offprint())


def own_answer(program, query, *arguments):
    """The lines of an answer, without the header of a table. It has to come from offprint's engine."""
    done = program.run("query", PREFIX + query, "--explain", *format_of(query), *arguments)
    assert re.findall(r"engine: (\w+)", done.stderr) == ["offprint"], done.stderr
    return lines_of(query, done)


def oxigraphs_answer(program, query):
    return lines_of(query, program.run("query", PREFIX + query, "--engine", "oxigraph", *format_of(query)))


def format_of(query):
    return ["--format", "nt" if "DESCRIBE" in query else "csv"]


def lines_of(query, done):
    return done.stdout.splitlines()[0 if "DESCRIBE" in query else 1 :]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_runs_in_our_engine_with_oxigraphs_answer(collection, shape):
    expected = oxigraphs_answer(collection, SHAPES[shape])
    assert expected not in ([], ["0"])
    assert sorted(own_answer(collection, SHAPES[shape])) == sorted(expected)


def test_a_random_sample_is_drawn_anew_from_all_rows(collection):
    query = "SELECT ?w ?t ?n { ?w a dblp:Publication ; dc:title ?t ; dblp:authoredBy/foaf:name ?n }"
    rows = oxigraphs_answer(collection, query)
    first, second = (own_answer(collection, query + " ORDER BY RAND() LIMIT 10") for _ in range(2))
    assert len(set(first)) == 10 and set(first) <= set(rows)
    assert first != second
    assert sorted(own_answer(collection, query + " ORDER BY RAND()")) == sorted(rows)


@pytest.mark.parametrize(
    ("expression", "check"),
    [
        ("RAND()", "?x >= 0 && ?x < 1 && DATATYPE(?x) = xsd:double"),
        ("RAND() + ?year", "?x >= ?year && ?x <= ?year + 1"),
        ("UUID()", 'isIRI(?x) && STRSTARTS(STR(?x), "urn:uuid:")'),
        ("STRUUID()", 'REGEX(?x, "^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")'),
        ("BNODE()", "isBlank(?x)"),
        ("BNODE(STR(?year))", "isBlank(?x)"),
    ],
)
def test_each_row_gets_a_value_of_its_own(collection, expression, check):
    """Nothing reads ?w, and its thirty rows have only four years between them."""
    pattern = f"?w op:year ?year BIND({expression} AS ?x) FILTER({check})"
    query = f"SELECT (COUNT(*) AS ?rows) (COUNT(DISTINCT ?x) AS ?values) {{ {pattern} }}"
    assert own_answer(collection, query) == ["30,30"]
    assert oxigraphs_answer(collection, query) == ["30,30"]


def test_a_random_filter_decides_row_by_row(collection):
    [kept] = own_answer(collection, "SELECT (COUNT(*) AS ?n) { ?a op:year ?x . ?b op:year ?y FILTER(RAND() < 0.5) }")
    assert 300 < int(kept) < 600


@pytest.mark.parametrize(
    "update",
    [
        "INSERT { ?a :twin ?b } WHERE { ?a op:titleKey ?x . ?b op:titleKey ?y FILTER(?x = ?y && ?a != ?b) }",
        "DELETE { ?w cito:cites ?v } INSERT { ?v :citedBy ?w } WHERE { ?w cito:cites ?v ; op:year 2015 }",
        "DELETE WHERE { ?w op:year 2015 ; cito:cites ?v }",
        "WITH :one DELETE { ?a :p ?b } INSERT { ?b :p ?a } WHERE { ?a :p ?b }",
        "INSERT { GRAPH :three { ?a :p ?c } } USING :one USING :two WHERE { ?a :p/:p ?c }",
        # The second operation sees what the first did.
        """INSERT { ?w :old true } WHERE { ?w op:year 2014 } ;
           INSERT { ?v :citedByOld true } WHERE { ?w :old true ; cito:cites ?v }""",
        "DELETE WHERE { ?w op:year 2014 } ; INSERT { ?w :dated true } WHERE { ?w op:year ?year }",
    ],
)
def test_an_update_has_the_same_effect_on_both_engines(collection, new_offprint, update):
    everything = "SELECT ?g ?s ?p ?o { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"
    ours, theirs = filled(new_offprint()), filled(new_offprint())
    ours.run("update", PREFIX + update)
    theirs.run("update", PREFIX + update, "--engine", "oxigraph")
    expected = sorted(oxigraphs_answer(theirs, everything))
    assert expected != sorted(oxigraphs_answer(collection, everything))
    assert sorted(oxigraphs_answer(ours, everything)) == expected
    assert sorted(own_answer(ours, everything)) == expected


MEMBERS = 4500
PAIRS = "?a :in ?group ; :n ?x . ?b :in ?group ; :n ?y"


@pytest.fixture(scope="module")
def crowd(new_offprint):
    """One group, whose members make twenty million pairs."""
    program = new_offprint()
    program.run("load", "-", stdin=PREFIX + "\n" + "".join(f":m{n} :in :group ; :n {n} .\n" for n in range(MEMBERS)))
    return program


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (f"SELECT (COUNT(*) AS ?n) {{ {PAIRS} FILTER(?a != ?b) }}", [MEMBERS * (MEMBERS - 1)]),
        (f"SELECT (COUNT(*) AS ?n) {{ {PAIRS} FILTER(?x < ?y) }}", [MEMBERS * (MEMBERS - 1) // 2]),
        (f"SELECT ?x ?y {{ {PAIRS} }} ORDER BY DESC(?x) ?y LIMIT 2", [f"{MEMBERS - 1},0", f"{MEMBERS - 1},1"]),
        (f"SELECT ?x ?y {{ {PAIRS} }} ORDER BY (?x - ?y) ?x LIMIT 2", [f"0,{MEMBERS - 1}", f"0,{MEMBERS - 2}"]),
        (
            f"SELECT (COUNT(DISTINCT ?x) AS ?n) (COUNT(DISTINCT ?b) AS ?m) {{ {PAIRS} FILTER(?x < ?y) }}",
            [f"{MEMBERS - 1},{MEMBERS - 1}"],
        ),
    ],
    ids=["unequal", "less", "first by two keys", "first by a difference", "two kinds of value"],
)
def test_a_large_join_that_is_counted_or_cut_needs_little_memory(crowd, query, expected):
    assert own_answer(crowd, query, "--max-memory", 128) == list(map(str, expected))


def test_a_query_that_times_out_still_shows_its_plan(collection):
    done = collection.run("query", ENDLESS_SUM, "--explain", "--timeout", 1, status=None)
    assert done.returncode != 0
    assert "engine: offprint" in done.stderr
    assert any("scan" in line for line in done.stderr.splitlines()), done.stderr
