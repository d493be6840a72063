"""Comparing answers: as bags, up to the names of blank nodes, with literals as oxigraph's store spells them."""

import csv
import functools
import io
import re
from collections import Counter
from dataclasses import dataclass

import pyoxigraph as ox

from support.w3c_manifest import Node, path_of, read_rdf

ANY = ox.NamedNode("urn:any")


@dataclass
class Table:
    variables: set
    rows: list
    has_order: bool = True


@functools.cache
def canonical(term):
    store = ox.Store()
    store.add(ox.Quad(ANY, ANY, term))
    return next(iter(store)).object


def shape(rows):
    """Equal for two bags of rows exactly when one is the other with its blank nodes renamed."""
    bag = Counter(frozenset((name, canonical(term)) for name, term in row.items()) for row in rows)
    ground, linked = {}, ox.Dataset()
    for row, count in bag.items():
        if any(isinstance(term, ox.BlankNode) for _, term in row):
            node = ox.BlankNode()
            linked.add(ox.Quad(node, ANY, ox.Literal(count)))
            for name, term in row:
                linked.add(ox.Quad(node, ox.NamedNode(f"urn:column:{name}"), term))
        else:
            ground[row] = count
    linked.canonicalize(ox.CanonicalizationAlgorithm.RDFC_1_0)
    return ground, set(linked)


def statement_rows(statements):
    """Triples or quads as rows, each once."""
    distinct = {tuple(canonical(t) for t in terms if not isinstance(t, ox.DefaultGraph)) for terms in statements}
    return [dict(zip("spog", terms, strict=False)) for terms in distinct]


def read_csv(body):
    names, *lines = csv.reader(io.StringIO(body.decode(), newline=""))

    def term(cell):
        return ox.BlankNode(cell[2:]) if cell.startswith("_:") else ox.Literal(cell)

    return Table(set(names), [{n: term(cell) for n, cell in zip(names, line, strict=True) if cell} for line in lines])


def read_answer(body, media_type):
    """A boolean, or a table of rows or of triples."""
    if media_type.startswith("text/csv"):
        return read_csv(body)
    if media_type.startswith(("text/turtle", "application/n-triples", "application/rdf+xml")):
        triples = ox.parse(body, ox.RdfFormat.from_media_type(media_type))
        return Table(set(), statement_rows(triples), has_order=False)
    results = ox.parse_query_results(body, ox.QueryResultsFormat.from_media_type(media_type))
    if isinstance(results, ox.QueryBoolean):
        return bool(results)
    names = [variable.value for variable in results.variables]
    return Table(set(names), [{name: row[name] for name in names if row[name] is not None} for row in results])


def read_expected(file_iri):
    """The answer in a suite's file, and the media type in which to ask for ours."""
    path = path_of(file_iri)
    if results_format := ox.QueryResultsFormat.from_extension(path.suffix[1:]):
        return read_answer(path.read_bytes(), results_format.media_type), results_format.media_type
    quads = read_rdf(file_iri)
    for results in Node.of_type(quads, "rs:ResultSet"):
        return read_result_set(results), ox.QueryResultsFormat.JSON.media_type
    return Table(set(), statement_rows(quads), has_order=False), "text/turtle"


def read_result_set(results):
    if boolean := results.text("rs:boolean"):
        return boolean == "true"
    solutions = sorted(results.all("rs:solution"), key=lambda solution: int(solution.text("rs:index") or 0))
    rows = [{b.text("rs:variable"): b.one("rs:value").term for b in each.all("rs:binding")} for each in solutions]
    variables = {variable.value for variable in results.all("rs:resultVariable")}
    return Table(variables, rows, has_order=all(solution.one("rs:index") for solution in solutions))


def sort_variables(query):
    """Those of the outermost ORDER BY."""
    text, groups = re.sub(r"(?m)^\s*#.*", "", query), 1
    while groups:
        text, groups = re.subn(r"\{[^{}]*\}", " ", text)
    clause = re.search(r"(?is)ORDER\s+BY(.*?)(?:\bLIMIT\b|\bOFFSET\b|\bVALUES\b|$)", text)
    return set(re.findall(r"[?$](\w+)", clause[1])) if clause else set()


def sequence(table, keys):
    """What ORDER BY fixes: the sort keys if they are all shown, else whole rows. Blank nodes have no order."""
    names = sorted(keys if keys <= table.variables else table.variables)
    return [
        [ANY if isinstance(row.get(name), ox.BlankNode) else canonical(row.get(name, ANY)) for name in names]
        for row in table.rows
    ]


def assert_same_rows(actual, expected):
    def spell(rows):
        return Counter(" ".join(f"?{name}={canonical(row[name])}" for name in sorted(row)) for row in rows)

    if shape(actual) != shape(expected):
        missing, extra = list(spell(expected) - spell(actual)), list(spell(actual) - spell(expected))
        raise AssertionError(f"{len(actual)} rows for {len(expected)}; missing {missing[:3]}, extra {extra[:3]}")


def assert_same_answer(actual, expected, query="", reduced=False):
    """`reduced` allows any repeated row to come less often."""
    if isinstance(expected, bool) or isinstance(actual, bool):
        assert actual == expected, f"{actual} for {expected}"
        return
    assert actual.variables == expected.variables, f"the variables {actual.variables} for {expected.variables}"
    if reduced:
        ours, theirs = shape(actual.rows)[0], shape(expected.rows)[0]
        assert ours.keys() == theirs.keys() and all(ours[row] <= theirs[row] for row in ours), "no reduction of it"
        return
    assert_same_rows(actual.rows, expected.rows)
    if expected.has_order and (keys := sort_variables(query)):
        assert sequence(actual, keys) == sequence(expected, keys), "the right rows in the wrong order"
