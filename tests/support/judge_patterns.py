"""Random queries that rdflib judges. Each function gives a query and its rows, or its triples.

rdflib compares terms of any two kinds where the specification has an error, so an order is only asked of numbers.
It makes a product of integers a decimal, so nothing is multiplied.
It lets a row's values into a nested group, so a filter reads only its own group, except in OPTIONAL and EXISTS.
"""

from rdflib.plugins.sparql import prepareQuery

from support.judge_data import GRAPHS, PROLOGUE, X, as_dataset, spelt


def filled(random, *templates):
    """One of the templates, with a choice made for each marker."""
    markers = {
        "LINK": [":p", ":q", ":r"],
        "THING": [":a", ":b", ":c", ":d", ":e"],
        "NAME": [":g1", ":g2", ":g3", ":absent"],
        "SIGN": ["=", "!=", "<", "<=", ">", ">="],
        "NUMBER": ["1", "2", "2.5", "1.0"],
        "MAYBE": ["", "NOT "],
        "UNIQUE": ["", "DISTINCT "],
    }
    text = random.choice(templates)
    for marker, choices in markers.items():
        while marker in text:
            text = text.replace(marker, random.choice(choices), 1)
    return text


def answer(query, data):
    result = as_dataset(data).query(PROLOGUE + query)
    if result.type == "SELECT":
        # Iterating over the result would skip the rows in which nothing is bound.
        return [tuple(row.get(variable) for variable in result.vars) for row in result.bindings]
    return list(result.graph)


def judged(query, data):
    return query, answer(query, data)


def equality(random):
    """Two patterns, from ?a and from ?b, and a condition that equates their values."""
    first, second, condition = random.choice(
        [
            (":n", ":n", "?x = ?y"),
            (":n", ":m", "?y = ?x"),
            (":n", ":n", "sameTerm(?x, ?y)"),
            (":n", ":m", "?x = ?y + 1"),
            (":t", ":t", "?x = ?y"),
            (":t", ":t", "LCASE(?x) = LCASE(?y)"),
            (":t", ":t", "LCASE(?x) = ?y"),
            (":t", ":t", "STR(?x) = STR(?y)"),
            (":t", ":t", "LCASE(STR(?x)) = LCASE(STR(?y))"),
            (":n", ":t", "STR(?x) = STR(?y)"),
            (":t", ":n", "STRLEN(?x) = ?y"),
            ("LINK", "LINK", "?x = ?y"),
        ]
    )
    rest = random.choice(["", "", " && ?a != ?b", " && ?a != ?b", " && ?b != THING", " || ?a = ?b"])
    return f"?a {first} ?x", f"?b {second} ?y", condition + rest


def equalities(random, data):
    first, second, condition = equality(random)
    pattern = filled(
        random,
        f"{first} . {second} FILTER({condition})",
        f"FILTER({condition}) {first} . ?a LINK ?c . {second}",
        f"{first} OPTIONAL {{ {second} FILTER({condition}) }}",
        f"{first} OPTIONAL {{ ?a LINK ?b . {second} FILTER({condition}) }}",
        f"{first} . {{ {second} }} UNION {{ ?b LINK ?c . {second} }} FILTER({condition})",
    )
    return judged(filled(random, f"SELECT UNIQUE?a ?b ?x ?y {{ {pattern} }}"), data)


def exists(random, data):
    """rdflib hides the outer row from a nested filter, so it is asked about each row apart, given its values.

    The sides of a MINUS always share a variable of their own, as the specification is unclear otherwise.
    """
    first, second, condition = equality(random)
    outer, inner = random.choice(
        [
            (first, f"{second} FILTER({condition})"),
            (first, f"?a LINK ?b . {second} FILTER({condition})"),
            ("?a :n ?x", "?b :n ?y FILTER(?y SIGN ?x)"),
            ("?a :n ?x ; LINK ?c", "?b LINK ?c ; :n ?y FILTER(?y SIGN ?x)"),
            ("?a :n ?x", "?a LINK ?b MINUS { ?b LINK ?d }"),
            ("?a LINK ?c", "?a LINK ?b MINUS { ?b LINK ?c }"),
            ("?a :n ?x", "?a LINK ?b MINUS { ?b :n ?y FILTER(?y SIGN ?x) }"),
            ("?a :n ?x", "{ ?a :m ?y FILTER(?y SIGN ?x) } UNION { ?a LINK ?b . ?b :n ?y FILTER(?y SIGN ?x) }"),
            ("?a LINK ?c", "{ ?a LINK ?c } UNION { ?c LINK THING }"),
            ("?a :n ?x", "?a LINK ?b OPTIONAL { ?b :n ?y FILTER(?y SIGN ?x) } FILTER(!BOUND(?y))"),
            ("?a LINK ?c", "?a LINK ?b OPTIONAL { ?b LINK ?c ; :n ?y } FILTER(BOUND(?y))"),
            ("?a :n ?x", "?a LINK ?b { ?b :m ?y FILTER(?y SIGN ?x) }"),
            ("?a LINK ?c OPTIONAL { ?c :n ?x }", "?a :n ?x"),
            ("?a LINK ?c OPTIONAL { ?c :n ?x }", "?a :m ?y FILTER(?y SIGN ?x)"),
            ("?a LINK ?c", "?a LINK ?b FILTER MAYBEEXISTS { ?b LINK ?c }"),
            ("?a LINK ?c", "GRAPH ?g { ?a LINK ?c }"),
        ]
    )
    outer, inner = filled(random, outer), filled(random, inner)
    dataset, question = as_dataset(data), prepareQuery(f"{PROLOGUE} ASK {{ {inner} }}")
    rows = {True: [], False: []}
    for row in dataset.query(f"{PROLOGUE} SELECT ?a ?c ?x {{ {outer} }}"):
        rows[dataset.query(question, initBindings=row.asdict()).askAnswer].append(tuple(row))
    clause, expected = random.choice(
        [
            (f"FILTER EXISTS {{ {inner} }}", rows[True]),
            (f"FILTER NOT EXISTS {{ {inner} }}", rows[False]),
            (f"BIND(EXISTS {{ {inner} }} AS ?found) FILTER(!?found)", rows[False]),
            (f"FILTER(?a = :a || EXISTS {{ {inner} }})", rows[True] + [row for row in rows[False] if row[0] == X.a]),
        ]
    )
    return f"SELECT ?a ?c ?x {{ {outer} {clause} }}", expected


def random_pattern(random):
    """A pattern that always binds ?a and ?b, and may bind ?c and ?x."""
    return filled(
        random,
        "?a LINK ?b",
        "?a LINK ?b . ?b LINK ?c",
        "?a LINK ?b ; :n ?x FILTER(?x SIGN NUMBER)",
        "?a LINK ?b OPTIONAL { ?b :n ?x }",
        "?a LINK ?b OPTIONAL { ?b LINK ?c }",
        "{ ?a LINK ?b } UNION { ?b LINK ?a ; :n ?x }",
        "?a LINK ?b MINUS { ?b LINK ?c }",
        "?a LINK ?b FILTER MAYBEEXISTS { ?b LINK ?a }",
    )


def clause_order(random, data):
    """Filters after BIND and patterns after OPTIONAL, which a planner may move only where the answer stays."""
    pattern = filled(
        random,
        '?a :t ?t ; LINK ?b . ?c LINK ?b BIND(LCASE(?t) AS ?x) FILTER(CONTAINS(?x, "ab"))',
        "?a :m ?n BIND(?n + 1 AS ?x) ?a LINK ?b FILTER(?x SIGN NUMBER)",
        "?a :m ?n ; LINK ?b BIND(?n + ?n AS ?x) BIND(?x - ?n AS ?c) FILTER(?c SIGN NUMBER && ?a != ?b)",
        "?a LINK ?b BIND(?n + 1 AS ?x) ?a :m ?n FILTER(!BOUND(?x))",
        "?a LINK ?b OPTIONAL { ?b :m ?n } BIND(COALESCE(?n, 1) AS ?x) FILTER(?x SIGN NUMBER)",
        "?a LINK ?b OPTIONAL { ?b :m ?n } BIND(?n + 1 AS ?x) FILTER(!BOUND(?x) || ?x SIGN NUMBER)",
        "?a LINK ?b BIND(?b AS ?c) ?c :n ?x FILTER(?c != THING)",
        "?a LINK ?b . ?c LINK ?b OPTIONAL { ?c :t ?x } ?a LINK THING",
        "?a LINK ?b OPTIONAL { ?b LINK ?c } ?c :n ?x",
        "?a LINK ?b OPTIONAL { ?b LINK ?c } ?a LINK ?c",
        "?a LINK ?b OPTIONAL { ?b :n ?x } ?c :n ?x",
        "?a LINK ?b OPTIONAL { ?b LINK ?c } OPTIONAL { ?a LINK ?c } ?b :n ?x",
        "?a LINK ?b OPTIONAL { ?b LINK ?c OPTIONAL { ?c :n ?x } } ?a LINK ?d FILTER(!BOUND(?x))",
        "?a LINK ?b OPTIONAL { ?b :n ?x FILTER(?c = THING) } ?a LINK ?c",
        "OPTIONAL { ?a LINK THING } ?a LINK ?b",
        "?a LINK ?b MINUS { ?c LINK ?b } ?a LINK ?c",
        "?a LINK ?b OPTIONAL { ?b LINK ?c } FILTER(?c = THING)",
    )
    return judged(f"SELECT ?a ?b ?c ?x {{ {pattern} }}", data)


def hops(random, data):
    stops = [random.choice(["?a", "?a", "THING"]), *(f"?v{at}" for at in range(random.randint(1, 4))), "?b"]
    steps = [random.choice(["LINK", "^LINK"]) for _ in stops[1:]]
    triples = " . ".join(f"{start} {step} {end}" for start, step, end in zip(stops, steps, stops[1:], strict=False))
    pattern = random.choice([triples, f"{triples} FILTER(?v0 != ?b)", f"{stops[0]} {'/'.join(steps)} ?b"])
    query = filled(
        random,
        f"SELECT DISTINCT ?b {{ {pattern} }}",
        f"SELECT DISTINCT ?a ?b {{ {pattern} }}",
        f"SELECT (COUNT(DISTINCT ?b) AS ?n) {{ {pattern} }}",
        f"SELECT (COUNT(DISTINCT ?b) AS ?n) (COUNT(*) AS ?all) {{ {pattern} }}",
        f"SELECT DISTINCT (COUNT(?b) AS ?n) {{ {pattern} }}",
        f"SELECT ?b ?x {{ {{ SELECT DISTINCT ?b {{ {pattern} }} }} ?b :n ?x }}",
    )
    return judged(query, data)


def having(random, data):
    """An alias in HAVING is an extension, so rdflib gets the aggregate itself."""
    pattern = filled(random, "?a LINK ?b ; :m ?x", "?a ?link ?b . ?b :m ?x", "?a :m ?x . ?b LINK ?a")
    aggregate = filled(random, "COUNT(*)", "COUNT(UNIQUE?b)", "SUM(?x)", "MIN(?x)", "MAX(?x)")
    keys, test = random.choice(["?a", "?b", "?a ?b"]), filled(random, "SIGN NUMBER")
    start = f"SELECT {keys} ({aggregate} AS ?n) {{ {pattern} }} GROUP BY {keys}"
    condition = filled(random, f"{aggregate} {test}", f"{aggregate} {test} && COUNT(DISTINCT ?x) SIGN NUMBER")
    # rdflib gives one empty row where there are no groups.
    rows = [row for row in answer(f"{start} HAVING({condition})", data) if row[0] is not None]
    return f"{start} HAVING({condition.replace(aggregate, random.choice([aggregate, '?n']), 1)})", rows


def blank_nodes(random, data):
    query = filled(
        random,
        "SELECT UNIQUE?a { ?a LINK [] }",
        "SELECT ?a ?x { ?a LINK [ :n ?x ] }",
        "SELECT ?a ?b { ?a LINK _:via . _:via LINK ?b }",
        "SELECT ?x { [ LINK [ :t ?x ] ; LINK [] ] }",
        "SELECT ?a ?b { ?a LINK ?b FILTER(isBlank(?a) || !isIRI(?b)) }",
        "SELECT ?a ?x { ?a LINK ?b OPTIONAL { ?b LINK [ :n ?x ] } }",
        "SELECT ?a { ?a LINK ?b MINUS { ?b LINK [] } }",
        "SELECT (COUNT(*) AS ?n) { [] LINK [] }",
        "SELECT ?a (BNODE() AS ?new) { ?a LINK ?b }",
    )
    return judged(query, data)


def random_template(random):
    """It may hold an unbound variable. rdflib would keep a literal as a subject, so none is put there."""
    return filled(random, "?b LINK ?a", "?a LINK ?c . ?a :n ?x", "?a LINK ?b . ?b :new THING", "?a :new [ :to ?b ]")


def construct(random, data):
    plain = filled(random, "CONSTRUCT WHERE { ?a LINK ?b . ?b :n ?x }")
    general = f"CONSTRUCT {{ {random_template(random)} }} WHERE {{ {random_pattern(random)} }}"
    return judged(plain if random.random() < 0.15 else general, data)


def describe(random, data):
    """The specification leaves a description open. Ours is the concise bounded one."""
    pattern, variables = random_pattern(random), random.choice(["?a", "?b", "?a ?c"])
    node = random.choice([None, X.a, X.absent])
    described = {node, *(term for row in answer(f"SELECT {variables} {{ {pattern} }}", data) for term in row)}
    graph = as_dataset(data).default_graph
    triples = {triple for term in described - {None} for triple in graph.cbd(term)}
    return f"DESCRIBE {spelt(node) if node else ''} {variables} {{ {pattern} }}", triples


def named_graphs(random, data):
    """rdflib would fetch what FROM names, so it gets the dataset ready made."""
    inner = random_pattern(random)
    pattern = filled(
        random,
        inner,
        f"GRAPH NAME {{ {inner} }}",
        f"GRAPH ?g {{ {inner} }}",
        f"GRAPH ?g {{ {inner} }} FILTER(?g != NAME)",
        f"VALUES ?g {{ NAME NAME }} GRAPH ?g {{ {inner} }}",
        "?a LINK ?b GRAPH ?g { ?b LINK ?c }",
        "?a LINK ?b OPTIONAL { GRAPH ?g { ?b :n ?x } }",
        "?a LINK ?b MINUS { GRAPH ?h { ?a LINK ?b } }",
        "GRAPH ?g { ?a LINK ?b } GRAPH ?h { ?b LINK ?c } FILTER(?g != ?h)",
        "GRAPH ?g { ?a LINK ?b } GRAPH ?g { ?b LINK ?c }",
        "GRAPH ?g { ?a :source ?g }",
        "GRAPH ?h { ?a :source ?g } GRAPH ?g { ?a ?b ?c }",
        "{ GRAPH NAME { ?a LINK ?b } } UNION { ?a LINK ?b }",
    )
    select = filled(random, "SELECT UNIQUE?g ?a ?b ?c ?x", "SELECT UNIQUE?a ?b", "SELECT (COUNT(*) AS ?n)")
    merged, named = (random.sample(GRAPHS, random.randint(0, 2)) for _ in range(2))
    if random.random() < 0.4 or not merged + named:
        return judged(f"{select} {{ {pattern} }}", data)
    clauses = [f"FROM {spelt(name)}" for name in merged] + [f"FROM NAMED {spelt(name)}" for name in named]
    chosen = {None: set().union(*(data[name] for name in merged))} | {name: data[name] for name in named}
    return f"{select} {' '.join(clauses)} {{ {pattern} }}", answer(f"{select} {{ {pattern} }}", chosen)


def update(random, data):
    """An update, and the data after it.

    rdflib deletes and inserts row by row, so it only builds the triples. All deletions come before all insertions.
    """
    source, target = random.choice([None, None, *GRAPHS]), random.choice([None, None, *GRAPHS])
    pattern = random_pattern(random)
    removal = filled(random, "", "?a LINK ?b", "?a :p ?b ; :q ?b ; :r ?b", "?b :n ?x . ?b LINK ?c")
    addition = random.choice([random_template(random), "" if removal else "?a :new ?b"])
    where = pattern if source is None else f"GRAPH {spelt(source)} {{ {pattern} }}"
    removed, added = (
        set(answer(f"CONSTRUCT {{ {template} }} WHERE {{ {where} }}", data)) if template else set()
        for template in (removal, addition)
    )
    clauses = [
        f"{verb} {{ {template} }}" if target is None else f"{verb} {{ GRAPH {spelt(target)} {{ {template} }} }}"
        for verb, template in [("DELETE", removal), ("INSERT", addition)]
        if template
    ]
    if source is not None and random.random() < 0.5:
        tail = f"USING {spelt(source)} WHERE {{ {pattern} }}"
    else:
        tail = f"WHERE {{ {where} }}"
    return " ".join([*clauses, tail]), data | {target: data[target] - removed | added}
