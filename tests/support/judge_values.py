"""Random queries that plain Python judges, because rdflib is off the specification there.

rdflib divides to 28 digits, hands REPLACE to `re.sub` nearly as it is, orders times with and without a zone apart,
and repeats pairs of negated and starred paths. Each function gives a query and its rows.
"""

import decimal
import operator
import re
from collections import Counter
from datetime import datetime, timedelta, timezone
from decimal import Decimal

from rdflib import XSD, Literal, URIRef

from support.judge_data import EXACT, LINKS, X, random_time, spelt

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
WIDE = decimal.Context(prec=100, rounding=decimal.ROUND_HALF_EVEN)
OPERATIONS = {"+": WIDE.add, "-": WIDE.subtract, "*": WIDE.multiply, "/": WIDE.divide}
LARGEST_DECIMAL = Decimal(2**127) / 10**18


def pairs(data, predicate):
    return [(s, o) for s, p, o in data[None] if p == predicate]


def calculate(sign, left, right):
    """An int, a Decimal of 18 places, or None for an error."""
    if left is None or right is None or (sign == "/" and right == 0):
        return None
    exact = OPERATIONS[sign](left, right)
    if sign != "/" and isinstance(left, int) and isinstance(right, int):
        return int(exact)
    return WIDE.quantize(exact, Decimal("1e-18")) if abs(exact) < LARGEST_DECIMAL else None


def random_sum(random, depth):
    """An expression of ?a and ?b, and the function that computes it. A chain is worked from the left."""
    if depth == 0:
        constant = random.choice(EXACT)
        leaves = [("?a", lambda a, b: a), ("?b", lambda a, b: b), (spelt(constant), lambda a, b: constant.value)]
        return random.choice(leaves)
    signs = random.choices(random.choice(["+-", "*/", "*/"]), k=random.randint(1, 2))
    first, *others = [random_sum(random, random.randrange(depth)) for _ in range(len(signs) + 1)]

    def compute(a, b):
        value = first[1](a, b)
        for sign, (_, operand) in zip(signs, others, strict=True):
            value = calculate(sign, value, operand(a, b))
        return value

    rest = "".join(f" {sign} {text}" for sign, (text, _) in zip(signs, others, strict=True))
    return f"({first[0]}{rest})", compute


def literal(value):
    return None if value is None else Literal(value)


def arithmetic(random, data):
    text, compute = random_sum(random, 2)
    numbers = pairs(data, X.m)
    rows = [(s, compute(a.value, b.value)) for s, a in numbers for _, b in numbers]
    pattern = f"?s :m ?a . ?o :m ?b BIND({text} AS ?x)"
    shape = random.choice(["values", "filter", "average"])
    if shape == "values":
        return f"SELECT ?s ?x {{ {pattern} }}", [(s, literal(x)) for s, x in rows]
    rows = [(s, x) for s, x in rows if x is not None]
    if shape == "filter":
        sign = random.choice(list(COMPARISONS))
        return f"SELECT ?s {{ {pattern} FILTER(?x {sign} 1) }}", [(s,) for s, x in rows if COMPARISONS[sign](x, 1)]
    totals, counts = {}, Counter(s for s, _ in rows)
    for s, x in rows:
        totals[s] = calculate("+", totals.get(s, 0), x)
    query = f"SELECT ?s (SUM(?x) AS ?sum) (AVG(?x) AS ?mean) {{ {pattern} FILTER(BOUND(?x)) }} GROUP BY ?s"
    return query, [(s, literal(total), literal(calculate("/", total, counts[s]))) for s, total in totals.items()]


def replaced(text, pattern, replacement, is_plain):
    """XPath's fn:replace, or None for an error."""
    if pattern.search(""):
        return None
    if is_plain:
        return pattern.sub(lambda match: replacement, text)
    pieces = re.findall(r"\\[\\$]|\$\d+|.", replacement)
    if "$" in pieces or "\\" in pieces:
        return None

    def expand(piece, match):
        if not piece.startswith("$"):
            return piece[-1]
        digits, rest = piece[1:], ""
        while int(digits) > max(pattern.groups, 9):
            digits, rest = digits[:-1], digits[-1] + rest
        group = match[int(digits)] if int(digits) <= pattern.groups else None
        return (group or "") + rest

    return pattern.sub(lambda match: "".join(expand(piece, match) for piece in pieces), text)


def regular_expressions(random, data):
    atoms = ["a", "b", "A", "é", ".", "-", r"\d", r"\.", "[ab]", "[^a]", "(a)", "(.)", "(a|b)", r"(\d+)", "b?", "(a*)"]
    source = random.choice(["", "", "^"]) + "".join(random.choices(atoms, k=random.randint(1, 2)))
    source += random.choice(["", "", "", "$", "|b"])
    flags = random.choice(["", "", "", "i", "i", "q"])
    pattern = re.compile(re.escape(source) if flags == "q" else source, re.IGNORECASE if flags == "i" else 0)
    last = f', "{flags}"' if flags else ""
    texts = pairs(data, X.t)
    if random.random() < 0.4:
        query = f"SELECT ?s ?t {{ ?s :t ?t FILTER(REGEX(?t, {Literal(source).n3()}{last})) }}"
        return query, [(s, t) for s, t in texts if pattern.search(t)]
    pieces = ["$0", "$1", "$1", "$2", "_", "x", "1", r"\$", r"\\"] * 3 + ["$", "\\"]
    replacement = "".join(random.choices(pieces, k=random.randint(0, 3)))
    query = f"SELECT ?t (REPLACE(?t, {Literal(source).n3()}, {Literal(replacement).n3()}{last}) AS ?x) {{ ?s :t ?t }}"
    results = [(t, replaced(str(t), pattern, replacement, flags == "q")) for _, t in texts]
    return query, [(t, None if text is None else Literal(text, lang=t.language)) for t, text in results]


def moment(term):
    return datetime.fromisoformat(term.replace("Z", "+00:00"))


def instant(term):
    time = moment(term)
    return time if time.tzinfo else time.replace(tzinfo=timezone.utc)


def dates(random, data):
    times = pairs(data, X.at)
    shape = random.choice(["parts", "filter", "first"])
    if shape == "parts":
        parts = {"YEAR": "year", "MONTH": "month", "DAY": "day", "HOURS": "hour", "MINUTES": "minute"}
        function = random.choice(list(parts))
        query = f"SELECT ?s ({function}(?t) AS ?x) {{ ?s :at ?t }}"
        return query, [(s, Literal(getattr(moment(t), parts[function]))) for s, t in times]
    if shape == "filter":
        sign, bound = random.choice(list(COMPARISONS)), random_time(random)
        # Whether a time with a zone precedes one without is open unless they lie more than 14 hours apart.
        clear = [
            t
            for _, t in times
            if bool(moment(t).tzinfo) == bool(moment(bound).tzinfo)
            or abs(instant(t) - instant(bound)) > timedelta(hours=14)
        ]
        values = " ".join(sorted({spelt(t) for t in clear}))
        query = f"SELECT ?s ?t {{ ?s :at ?t FILTER(?t {sign} {spelt(bound)}) VALUES ?t {{ {values} }} }}"
        return query, [(s, t) for s, t in times if t in clear and COMPARISONS[sign](instant(t), instant(bound))]
    # Two spellings of one instant tie, so only one of each takes part.
    spellings = {instant(t): t for t in sorted((t for _, t in times), key=str)}
    direction, limit = random.choice(["ASC", "DESC"]), random.randint(1, 5)
    values = " ".join(map(spelt, spellings.values()))
    query = f"SELECT DISTINCT ?t {{ ?s :at ?t VALUES ?t {{ {values} }} }} ORDER BY {direction}(?t) LIMIT {limit}"
    return query, [(spellings[time],) for time in sorted(spellings, reverse=direction == "DESC")[:limit]]


def joined(first, second):
    return [(s, o) for s, middle in first for start, o in second if middle == start]


def random_path(random, triples, depth):
    """A path, and the bag of pairs that it connects."""
    shape = random.choice(["link", "link", "!"] if depth == 0 else ["|", "|", "|", "/", "/", "^", "!", "*", "+", "?"])
    if shape == "link":
        link = random.choice(LINKS)
        return spelt(link), [(s, o) for s, p, o in triples if p == link]
    if shape == "!":
        forward, backward = (random.sample(LINKS, count) for count in random.choice([(1, 0), (2, 0), (0, 1), (1, 1)]))
        found = list({(s, o) for s, p, o in triples if forward and p not in forward})
        found += {(o, s) for s, p, o in triples if backward and p not in backward}
        return f"!({'|'.join([*map(spelt, forward), *('^' + spelt(link) for link in backward)])})", found
    text, found = random_path(random, triples, random.randrange(depth))
    if shape == "^":
        return f"^({text})", [(o, s) for s, o in found]
    if shape in "|/":
        other, more = random_path(random, triples, random.randrange(depth))
        return f"({text}{shape}{other})", found + more if shape == "|" else joined(found, more)
    reached = set(found)
    while shape != "?" and (further := set(joined(reached, set(found))) - reached):
        reached |= further
    if shape != "+":
        reached |= {(node, node) for s, _, o in triples for node in (s, o)}
    return f"({text}){shape}", list(reached)


def paths(random, data):
    name = random.choice([None, None, X.g1])
    text, found = random_path(random, data[name], 2)
    node = random.choice(sorted(s for s, _, _ in data[name] if isinstance(s, URIRef)))
    steps = [(s, o) for s, p, o in data[name] if p == X.p]
    variables, pattern, rows = random.choice(
        [
            ("?s ?o", f"?s {text} ?o", found),
            ("?o", f"{spelt(node)} {text} ?o", [(o,) for s, o in found if s == node]),
            ("?s", f"?s {text} {spelt(node)}", [(s,) for s, o in found if o == node]),
            ("?s", f"?s {text} ?s", [(s,) for s, o in found if s == o]),
            ("?s ?o", f"?s :p ?via . ?via {text} ?o", joined(steps, found)),
            ("?s ?o", f"?s :p ?o . ?s {text} ?o", [pair for pair in found if pair in steps]),
        ]
    )
    pattern = pattern if name is None else f"GRAPH {spelt(name)} {{ {pattern} }}"
    if random.random() < 0.25:
        return f"SELECT (COUNT(*) AS ?n) {{ {pattern} }}", [(Literal(len(rows), datatype=XSD.integer),)]
    return f"SELECT {variables} {{ {pattern} }}", rows
