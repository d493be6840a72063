"""The suites of queries, as plain SPARQL that every engine gets alike."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import yaml

from .constants import literal

ROOT = Path(__file__).resolve().parents[2]
COLLECTION, LOOK_UP, EXPORT = "collection", "look-up", "export"
NAMESPACES = {
    "cito": "http://purl.org/spar/cito/",
    "dblp": "https://dblp.org/rdf/schema#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "op": "https://w3id.org/offprint/ns#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "https://schema.org/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "swrc": "http://swrc.ontoware.org/ontology#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
# A query that starts from a given thing is a look-up. One that searches for given text still reads the collection.
SEARCH_PARAMETERS = {"q", "name", "award"}
OWN_WORKS = {
    "author-.*|coauthors": "dblp:authoredBy ?_author_iri",
    "funder-works": "schema:funder ?_funder_iri",
    "institution-.*": "op:institution ?_institution_iri",
    "venue-works": "dblp:publishedInStream ?_venue_iri",
}
LEFT_OUT = {
    "metacan-.*": "the data holds no MetaCan records",
    "suggest-.*": "offprint's matchers answer it, and no other store has them",
    "find-works|sets|set-members": "no other store has the text index or the sets",
}


@dataclass
class Query:
    name: str
    text: str
    kind: str = ""
    left_out: str = ""

    @property
    def suite(self) -> str:
        return self.name.partition("/")[0]


def with_prefixes(text: str) -> str:
    used = [prefix for prefix in NAMESPACES if re.search(rf"\b{prefix}:", text) and f"PREFIX {prefix}:" not in text]
    return "".join(f"PREFIX {prefix}: <{NAMESPACES[prefix]}>\n" for prefix in used) + text


def with_standard_functions(text: str) -> str:
    """Stand-ins for op:hasWords and op:fold, which are exact for one word, and for ASCII."""

    def fold(call: re.Match[str]) -> str:
        if call[1].startswith('"'):
            return literal(" ".join(re.findall(r"\w+", json.loads(call[1]).lower())))
        return f'REPLACE(LCASE({call[1]}), "[^a-z0-9]+", " ")'

    term = r'\?\w+|"[^"]*"'
    words = r'CONTAINS(CONCAT(" ", \1), CONCAT(" ", op:fold(\2)))'
    return re.sub(rf"op:fold\(({term})\)", fold, re.sub(rf"op:hasWords\((.+?), ({term})\)", words, text))


def with_standard_selection(name: str, text: str) -> str:
    """Every work is selected or, in a query about one thing, that thing's."""
    own = next((pattern for names, pattern in OWN_WORKS.items() if re.fullmatch(names, name)), "")
    if name.startswith("institution-"):
        text = text.replace("?__institution_iri", "?_institution_iri")
    text = re.sub(r"FILTER NOT EXISTS \{ \?work op:homeInstitution \?partner \}", "", text)
    text = text.replace("op:selectedAuthor", "dblp:authoredBy").replace("?_parts", '"no"')
    return text.replace("op:SelectedWork", "dblp:Publication" + (own and f" ; {own}"))


def default_term(value: object) -> str:
    if years := re.fullmatch(r"this year - (\d+)", str(value)):
        return str(date.today().year - int(years[1]))
    return json.dumps(value)


def from_file(suite: str, path: Path, terms: dict[str, str]) -> Query:
    """Required parameters get their default or a constant. Optional ones stay unbound."""
    name, source = f"{suite}/{path.stem}", path.read_text()
    decorators = yaml.safe_load("\n".join(re.findall(r"(?m)^#\+(.*)", source))) or {}
    text = re.sub(r"(?m)^\s*#.*\n", "", source).strip()
    text = with_standard_selection(path.stem, text)
    listed = decorators.get("defaults", [])
    listed = listed if isinstance(listed, list) else [listed]
    defaults = {key: default_term(value) for entry in listed for key, value in entry.items()}
    parameter, values = r"\?_([A-Za-z0-9]+)\w*", terms | defaults
    needed = set(re.findall(parameter, text))
    reason = next((reason for pattern, reason in LEFT_OUT.items() if re.fullmatch(pattern, path.stem)), "")
    if unknown := sorted(needed - values.keys()):
        return Query(name, text, left_out=reason or f"no constant for {', '.join(unknown)}")
    text = re.sub(rf"BOUND\({parameter}\)", "true", text)
    # VALUES takes no variable, so an optional parameter is unbound there as UNDEF.
    text = re.sub(r"(VALUES \?\w+ \{ )\?__\w+", r"\1UNDEF", text)
    text = with_standard_functions(re.sub(parameter, lambda found: values[found[1]], text))
    if "pagination" in decorators:
        text = re.sub(r"\s*LIMIT \d+$", "", text) + f"\nLIMIT {decorators['pagination']}"
    if "op:fold" in text or "op:hasWords" in text:
        reason = reason or "it needs our own functions"
    kind = LOOK_UP if needed - SEARCH_PARAMETERS - defaults.keys() else COLLECTION
    return Query(name, with_prefixes(text), kind, reason)


def bibliometric(terms: dict[str, str]) -> list[Query]:
    return [from_file("bibliometric", path, terms) for path in sorted((ROOT / "benches/queries").glob("*.rq"))]


def shipped(terms: dict[str, str]) -> Iterator[Query]:
    for path in sorted((ROOT / "queries").glob("*.rq")):
        if not re.search(r"SERVICE\s+(SILENT\s+)?<|#\+ endpoint", path.read_text()):
            yield from_file("shipped", path, terms)


def sparqloscope(data: Path, predicates: set[str]) -> Iterator[Query]:
    seen: dict[str, str] = {}
    for entry in map(json.loads, (data / "queries/sparqloscope-dblp.jsonl").read_text().splitlines()):
        name, text = entry["id"], entry["sparql"]
        used = re.findall(r"\b(dblp|rdfs?|owl):(\w+)", text)
        absent = [f"{prefix}:{local}" for prefix, local in used if NAMESPACES[prefix] + local not in predicates]
        first = seen.setdefault(text, name)
        reason = f"the graph has no {absent[0]}" if absent else f"the same as {first}" if first != name else ""
        kind = EXPORT if name.startswith("result-size") else COLLECTION
        yield Query(f"sparqloscope/{name}", with_prefixes(text), kind, reason)


def look_ups(constants: dict[str, Any]) -> dict[str, list[str]]:
    """For measuring throughput: each about another work or person."""
    by_doi = ROOT / "benches/queries/01-doi.rq"
    works_of = "SELECT ?work ?title ?year {{ ?work dblp:authoredBy {} ; dblp:title ?title ; op:year ?year }}"
    return {
        "a work by DOI": [with_prefixes(by_doi.read_text().replace("?_doi_iri", doi)) for doi in constants["dois"]],
        "a person's works": [with_prefixes(works_of.format(person)) for person in constants["people"]],
    }
