"""Seeded data and queries for comparing the bind join with plain evaluation.

Each variable holds one kind of value, so that joins often match and ORDER BY has one right result.
"""

import random
import re
from itertools import accumulate

PREFIX = "PREFIX : <http://example.org/>"
NODES = [f":e{number}" for number in range(6)]
VALUES = {"node": NODES, "number": ["0", "1", "2", "3"], "text": ['"x"', '"y"', '"z \\"q\\""']}
VARIABLES = {"node": ["?a", "?b", "?c"], "number": ["?m", "?n"], "text": ["?s"]}
KIND = {variable: kind for kind, variables in VARIABLES.items() for variable in variables}
PREDICATES = {":p": "node", ":q": "node", ":size": "number", ":name": "text"}
PATHS = [":p/:q", ":p|:q", "^:p", ":p+", ":q*", ":p?", "(:p|^:q)+", "!(:p|:size|:name)"]
ENDPOINTS = ["http://one.example/sparql", "http://two.example/sparql"]


def turtle(seed):
    chance = random.Random(seed)
    return "\n".join(
        f"{node} {predicate} {value} ."
        for node in NODES
        for predicate, kind in PREDICATES.items()
        for value in chance.sample(VALUES[kind], chance.choice([0, 1, 1, 2]))
    )


def without_services(query, stores):
    """The query as the standard reads it: each SERVICE replaced by all that its pattern matches at the endpoint.

    GRAPH would be simpler, but oxigraph lets outer variables leak into a MINUS or EXISTS within it.
    """
    while service := re.search(r"SERVICE <(.*?)> ", query):
        depths = accumulate((letter == "{") - (letter == "}") for letter in query[service.end() :])
        end = service.end() + list(depths).index(0) + 1
        solutions = stores[service[1]].query(f"{PREFIX} SELECT * {query[service.end() : end]}")
        names = " ".join(map(str, solutions.variables))
        rows = " ".join(f"({' '.join('UNDEF' if term is None else str(term) for term in row)})" for row in solutions)
        query = f"{query[: service.start()]} {{ SELECT {names} {{ VALUES ({names}) {{ {rows} }} }} }} {query[end:]}"
    return query


def federated_query(seed):
    generator = Generator(seed)
    while True:
        text, scope = generator.group(3, remote=False)
        if "SERVICE" in text and scope and len(text) < 700:
            return f"{PREFIX} SELECT {' '.join(sorted(scope))} {text}"


class Generator:
    """Patterns come as their text and the variables that they have in scope."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.pick = self.chance.choice

    def some(self, variables, most):
        return self.chance.sample(sorted(variables), self.chance.randint(1, min(most, len(variables))))

    def triple(self):
        subject = self.pick(["?a", "?a", "?a", "?b", "?b", "?c"])
        if self.chance.random() < 0.15:
            end = self.pick([node for node in VARIABLES["node"] if node != subject])
            return f"{subject} {self.pick(PATHS)} {end} .", {subject, end}
        predicate, kind = self.pick(list(PREDICATES.items()))
        others = [variable for variable in VARIABLES[kind] if variable != subject]
        value = self.pick(others if self.chance.random() < 0.85 else [*VALUES[kind], "[]"])
        return f"{subject} {predicate} {value} .", {subject, value} & KIND.keys()

    def number(self, scope, depth=2):
        if depth == 0 or self.chance.random() < 0.4:
            return self.pick([*[variable for variable in VARIABLES["number"] if variable in scope] * 3, "1", "2"])
        left, right = self.number(scope, depth - 1), self.number(scope, depth - 1)
        return self.pick([f"({left} + {right})", f"({left} - {right})", f"({left} * {right})", f"(-({left}))"])

    def condition(self, scope, depth, remote):
        variable = self.pick(sorted(scope or KIND))
        value = self.pick(VALUES[KIND[variable]])
        match self.pick(["compare", "compare", "term", "bound", "logic", *["exists"] * 2 * (depth > 0)]):
            case "compare":
                return f"{self.number(scope)} {self.pick(['<', '<=', '!=', '>='])} {self.number(scope)}"
            case "term":
                return self.pick([f"{variable} != {value}", f"{variable} = {value}", f"{variable} NOT IN ({value})"])
            case "bound":
                return f"{self.pick(['', '', '!'])}BOUND({variable})"
            case "logic":
                left, right = (self.condition(scope, depth, remote) for _ in range(2))
                return self.pick([f"({left}) || ({right})", f"({left}) && ({right})", f"!({left})"])
            case _:
                return f"{self.pick(['', 'NOT '])}EXISTS {self.tested(remote)}"

    def tested(self, remote):
        """Only triples and filters: what EXISTS substitutes into other operators, the standard leaves open."""
        text = " ".join(self.triple()[0] for _ in range(self.pick([1, 1, 2])))
        if not remote and self.chance.random() < 0.7:
            text = f"SERVICE <{self.pick(ENDPOINTS)}> {{ {text} }} {self.pick(['', self.triple()[0]])}"
        if self.chance.random() < 0.2:
            text += f" FILTER({self.condition(set(KIND), 0, remote)})"
        return f"{{ {text} }}"

    def values(self):
        variables = self.some(KIND, 2)
        rows = (" ".join(self.pick([*VALUES[KIND[name]], "UNDEF"]) for name in variables) for _ in range(3))
        return f"VALUES ({' '.join(variables)}) {{ {' '.join(f'({row})' for row in rows)} }}", set(variables)

    def subquery(self, depth, remote):
        text, scope = self.group(depth, remote)
        kept = self.some(scope, 3)
        listed, free = " ".join(kept), [name for name in VARIABLES["number"] if name not in scope]
        match self.pick(["plain", "distinct", "limit", *["group"] * bool(free)]):
            case "plain":
                return f"{{ SELECT {listed} {text} }}", set(kept)
            case "distinct":
                return f"{{ SELECT DISTINCT {listed} {text} }}", set(kept)
            case "limit":
                order = " ".join(f"{self.pick(['ASC', 'DESC'])}({name})" for name in kept)
                window = f"LIMIT {self.pick([1, 2, 4])} {self.pick(['', 'OFFSET 1'])}"
                return f"{{ SELECT {listed} {text} ORDER BY {order} {window} }}", set(kept)
            case _:
                count = self.pick(["COUNT(*)", f"COUNT(DISTINCT {self.pick(sorted(scope))})"])
                having = self.pick(["", "", "HAVING (COUNT(*) > 1)"])
                return f"{{ SELECT {listed} ({count} AS {free[0]}) {text} GROUP BY {listed} {having} }}", {
                    *kept,
                    free[0],
                }

    def operand(self, depth, remote):
        nested = ["union", "subquery", "group", *["service"] * 5 * (not remote)] if depth > 0 else []
        match self.pick([*["triple"] * 5, "values", *nested]):
            case "triple":
                return self.triple()
            case "values":
                return self.values()
            case "union":
                (left, one), (right, other) = self.group(depth - 1, remote), self.group(depth - 1, remote)
                return f"{left} UNION {right}", one | other
            case "subquery":
                return self.subquery(depth - 1, remote)
            case "group":
                return self.group(depth - 1, remote)
            case _:
                text, scope = self.group(depth - 1, remote=True)
                return f"SERVICE <{self.pick(ENDPOINTS)}> {text}", scope

    def group(self, depth, remote):
        text, scope = self.operand(depth, remote)
        for _ in range(self.pick([0, 1, 1, 2, 2][: depth + 2])):
            free, added = sorted(KIND.keys() - scope), set()
            nested = ["OPTIONAL", "OPTIONAL", "MINUS"] if depth > 0 else []
            match self.pick(["join", "join", "join", "filter", "filter", *["bind"] * bool(free), *nested]):
                case "join":
                    part, added = self.operand(depth, remote)
                case "filter":
                    part = f"FILTER({self.condition(scope, depth, remote)})"
                case "bind":
                    target = self.pick(free)
                    sources = [name for name in sorted(scope) if KIND[name] == KIND[target]] or VALUES[KIND[target]]
                    value = self.number(scope) if KIND[target] == "number" else self.pick(sources)
                    part, added = f"BIND({value} AS {target})", {target}
                case keyword:
                    inner, variables = self.group(depth - 1, remote)
                    part, added = f"{keyword} {inner}", variables if keyword == "OPTIONAL" else set()
            text, scope = f"{text} {part}", scope | added
        return f"{{ {text} }}", scope
