"""Whether two answers to a query agree, as far as SPARQL fixes the answer."""

import re
from collections import Counter
from collections.abc import Sequence

from .client import table

Row = tuple[str, ...]

TRUTH = {"true": "1", "false": "0"}
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?")


def spelled(value: str) -> str:
    """One spelling for a number or truth value. Virtuoso writes fractions with six digits."""
    if value.isdigit() or not NUMBER.fullmatch(value):
        return TRUTH.get(value, value)
    return str(int(float(value))) if float(value).is_integer() else f"{float(value):.5g}"


def comparable(query: str, header: Sequence[str], rows: list[list[str]], names: list[str]) -> list[Row]:
    """The named columns, with SAMPLE's choice and GROUP_CONCAT's order taken out."""
    free = dict((name, kind) for kind, name in re.findall(r"\((SAMPLE|GROUP_CONCAT)\(.*?\) AS \?(\w+)\)", query))

    def cell(name: str, value: str) -> str:
        return spelled(value) if name not in free else "" if free[name] == "SAMPLE" else "".join(sorted(value))

    places = [(name, header.index(name)) for name in names]
    return [tuple(cell(name, row[place]) for name, place in places) for row in rows]


def sort_columns(modifiers: str, names: list[str]) -> list[int]:
    """The leading sort keys that are columns of the answer."""
    found, rest = [], modifiers.partition("ORDER BY")[2]
    while (key := re.match(r"\s*(?:(?:DESC|ASC)\(\?(\w+)\)|\?(\w+))", rest)) and (key[1] or key[2]) in names:
        found.append(names.index(key[1] or key[2]))
        rest = rest[key.end() :]
    return found


def disagreement(query: str, ours: bytes, theirs: bytes) -> str | None:
    if ours == theirs:
        return None
    (names, *our_rows), (header, *their_rows) = table(ours) or [[]], table(theirs) or [[]]
    if sorted(names) != sorted(header):
        return f"the columns {', '.join(header)[:200]}"
    if len(our_rows) != len(their_rows):
        return f"{len(their_rows):,} rows, ours {len(our_rows):,}"
    modifiers = query.rpartition("}")[2]
    limit = re.search(r"LIMIT (\d+)", modifiers)
    is_cut = limit is not None and int(limit[1]) == len(our_rows)
    if (is_cut and "ORDER BY" not in modifiers) or sorted(our_rows) == sorted(their_rows):
        return None
    if any(len(row) != len(names) for row in our_rows + their_rows):
        # Stock oxigraph does not quote an IRI that holds a comma, so only whole lines can be compared.
        names = header = ["line"]
        our_rows, their_rows = ([[",".join(row)] for row in rows] for rows in (our_rows, their_rows))
    left, right = comparable(query, names, our_rows, names), comparable(query, header, their_rows, names)
    if is_cut and (keys := sort_columns(modifiers, names)):
        # Of the rows that tie with the last, LIMIT may keep any; only their keys have to agree.
        last = tuple(left[-1][key] for key in keys)
        left, right = (
            [last if tuple(row[key] for key in keys) == last else row for row in rows] for rows in (left, right)
        )
    only_ours, only_theirs = Counter(left) - Counter(right), Counter(right) - Counter(left)
    if not only_ours:
        return None
    example = f"{', '.join(next(iter(only_theirs)))[:200]}; ours {', '.join(next(iter(only_ours)))[:200]}"
    return f"{only_ours.total():,} of {len(left):,} rows, such as {example}"


def graph_disagreement(ours: bytes, theirs: bytes) -> str | None:
    """For N-Triples that one program wrote, without blank nodes."""
    our_triples, their_triples = set(ours.splitlines()), set(theirs.splitlines())
    if our_triples == their_triples:
        return None
    return f"{len(their_triples - our_triples):,} more triples, and {len(our_triples - their_triples):,} missing"
