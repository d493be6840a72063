"""The people, works and venues that queries ask about, picked from the data so that answers are alike in size."""

import json
from typing import Any

from .client import Client
from .data import Dataset, remembered
from .report import say

# For each constant ?x: a pattern, and the number of solutions that the best ?x has.
PICKS = {
    "author": ("?w dblp:authoredBy ?x { SELECT DISTINCT ?x { ?c cito:cites ?v . ?v dblp:authoredBy ?x } }", 50),
    "work": ("?c cito:cites ?x . ?x a dblp:Publication", 100),
    "citing": ("?x cito:cites ?near . ?near cito:cites ?far", 100),
    "venue": ("?w dblp:publishedInStream ?x", 500),
    "funder": ("?w schema:funder ?x ; a dblp:Publication", 100),
    "institution": ("?w op:institution ?x ; a dblp:Publication", 50),
    "subject": ('?w dc:subject ?x ; dc:language "en" ; dblp:numberOfCreators ?n', 5),
}
SAMPLE = 1000


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def pick(client: Client, works: int) -> dict[str, Any]:
    def first(pattern: str) -> str:
        return client.rows(f"SELECT ?x {{ {pattern} }} ORDER BY ?x LIMIT 1")[0][0]

    def nearest(pattern: str, count: int) -> str:
        counts = f"SELECT ?x (COUNT(*) AS ?solutions) {{ {pattern} }} GROUP BY ?x"
        return client.rows(f"SELECT ?x {{ {{ {counts} }} }} ORDER BY ABS(?solutions - {count}) ?x LIMIT 1")[0][0]

    def spread(pattern: str) -> list[str]:
        found = sorted(row[0] for row in client.rows(f"SELECT DISTINCT ?x {{ {pattern} }}"))
        return found[:: max(len(found) // SAMPLE, 1)][:SAMPLE]

    say(f"picking constants from {works:,} works")
    terms = {name: nearest(*wanted) for name, wanted in PICKS.items()}
    terms = {name: literal(value) if name == "subject" else f"<{value}>" for name, value in terms.items()}
    dois = [f"<{doi}>" for doi in spread("?w dblp:doi ?x ; op:year ?year")]
    name = first(f"{terms['author']} dblp:primaryCreatorName ?x")
    terms |= {
        "doi": f"<{first(terms['work'] + ' dblp:doi ?x')}>",
        "dois": " ".join(dois[::10]),
        "authorName": literal(name),
        "name": literal(first(f"{terms['author']} op:nameKey ?x").split()[-1]),
        "award": literal(first(f"?grant schema:funder {terms['funder']} ; schema:identifier ?x")),
        "q": literal("learning"),
    }
    return {"terms": terms, "dois": dois, "people": [f"<{person}>" for person in spread("?x a dblp:Person")]}


def constants(data: Dataset, client: Client) -> dict[str, Any]:
    """`terms` by parameter name, and samples of `dois` and `people`, all in SPARQL's syntax."""
    return remembered(data.folder / "constants.json", lambda: pick(client, data.load["works"]))
