"""Small random datasets, and answers in a form that can be compared whoever gave them."""

from collections import Counter
from datetime import datetime, timedelta, timezone
from decimal import Decimal

from rdflib import XSD, BNode, Dataset, Literal, Namespace

X = Namespace("urn:x:")
PROLOGUE = f"PREFIX : <{X}> PREFIX xsd: <{XSD}>\n"
NODES = [X[name] for name in "abcde"]
LINKS = [X.p, X.q, X.r]
GRAPHS = [X.g1, X.g2, X.g3]


def typed(datatype, texts):
    """Literals spelt as given, which has to be the store's canonical form."""
    return [Literal(text, datatype=datatype, normalize=False) for text in texts.split()]


# :n has equal numbers of several types, :m has exact numbers, :t has text, and :at has times.
MIXED = typed(XSD.integer, "0 1 2 3") + typed(XSD.decimal, "1 2 2.5") + typed(XSD.double, "1 2.5")
EXACT = typed(XSD.integer, "-3 0 1 2 7 12") + typed(XSD.decimal, "-0.5 0.3 2.5 0.125 3")
TEXTS = [Literal(text) for text in ["ab", "Ab", "AB", "a-b", "b.ab", "1", "2.5", "12-1", "Éa", "éa", "", "a$b"]]
TEXTS += [Literal("ab", lang="en"), Literal("Ab", lang="en"), Literal("ab", lang="fr")]


def random_time(random):
    moment = datetime(2019, 12, 31, 12) + timedelta(hours=random.randrange(0, 60, 3), seconds=random.choice([0, 0, 61]))
    hours = random.choice([None, 0, 0, 3, -6, 5.5])
    zone = None if hours is None else timezone(timedelta(hours=hours))
    return typed(XSD.dateTime, moment.replace(tzinfo=zone).isoformat().replace("+00:00", "Z"))[0]


def random_triples(random, nodes, links, values):
    choice = random.choice
    triples = {(choice(nodes), choice(LINKS), choice(nodes)) for _ in range(links)}
    for _ in range(values):
        triples.add((choice(nodes), X.n, choice(MIXED)))
        triples.add((choice(nodes), X.m, choice(EXACT)))
        triples.add((choice(nodes), X.t, choice(TEXTS)))
        triples.add((choice(nodes), X.at, random_time(random)))
    return triples


def random_data(random):
    """Maps each graph's name, or None for the default graph, to its triples."""
    data = {None: random_triples(random, [*NODES, BNode("one"), BNode("two")], links=24, values=8)}
    for name in GRAPHS:
        data[name] = random_triples(random, NODES, links=random.randint(4, 12), values=2)
        data[name].add((random.choice(NODES), X.source, random.choice(GRAPHS)))
    return data


def as_trig(data):
    """The data as TriG, which is also the body of an INSERT DATA."""
    blocks = []
    for name, triples in data.items():
        lines = "".join(sorted(" ".join(map(spelt, triple)) + " .\n" for triple in triples))
        blocks.append(lines if name is None else f"GRAPH {spelt(name)} {{\n{lines}}}\n")
    return "".join(blocks)


def spelt(term):
    if isinstance(term, Literal) and term.datatype:
        return f'"{term}"^^xsd:{term.datatype.fragment}'
    return ":" + term.removeprefix(X) if term.startswith(X) and not isinstance(term, Literal) else term.n3()


def as_dataset(data):
    dataset = Dataset()
    for name, triples in data.items():
        graph = dataset.default_graph if name is None else dataset.graph(name)
        for triple in triples:
            graph.add(triple)
    return dataset


def comparable(rows):
    """A bag of rows of text. A blank node is known by the rows that it is in, since its label is free."""
    rows = [tuple(row) for row in rows]
    masked = [tuple(map(text_of, row)) for row in rows]
    places = {}
    for row, texts in zip(rows, masked, strict=True):
        for at, term in enumerate(row):
            if isinstance(term, BNode):
                places.setdefault(term, []).append((at, texts))
    names = {node: f"_:{hash(tuple(sorted(found))) % 10**6}" for node, found in places.items()}
    return Counter(tuple(names.get(term) or text_of(term) for term in row) for row in rows)


def text_of(term):
    if term is None:
        return "UNDEF"
    if isinstance(term, BNode):
        return "_:"
    if not isinstance(term, Literal) or term.datatype is None:
        return spelt(term)
    if term.datatype in (XSD.integer, XSD.decimal, XSD.double):
        number = f"{Decimal(term):f}" if Decimal(term) else "0"
        return f"{number.rstrip('0').rstrip('.') if '.' in number else number}^^{term.datatype.fragment}"
    if term.datatype == XSD.string:
        return spelt(Literal(str(term)))
    return spelt(Literal(str(term), datatype=term.datatype))
