"""Signatures whose signer is known, and records in which some of them have only a name."""

import gzip
import html
import json
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .labelled import trial
from .records import Record, orcid

SCOPUS_FILES = ["bibx_scopus.csv.gz", "bibliometrix_scopus_sample.csv.gz"]
SCOPUS_SIGNATURES = """
SELECT ?work ?title ?year ?venue ?position ?given ?family ?author ?affiliation WHERE {
  ?work rdfs:label ?title ; dblp:hasSignature ?signature .
  ?signature a dblp:AuthorSignature ; dblp:signatureOrdinal ?position ; dblp:signatureCreator ?author ;
             schema:givenName ?given ; schema:familyName ?family .
  FILTER(CONTAINS(STR(?author), "scopus.com"))
  OPTIONAL { ?signature op:affiliation ?affiliation } OPTIONAL { ?work op:year ?year }
  OPTIONAL { ?work dblp:publishedIn ?venue }
} ORDER BY ?work ?position ?affiliation"""


@dataclass(frozen=True)
class Signature:
    record: str
    position: int
    name: str
    # The IRI of the signer.
    person: str


@dataclass
class Signed:
    signatures: list[Signature]
    # The records, in which the given signatures have the given names and no identifier.
    records: Callable[[dict[Signature, str]], list[Record]]


def dblp_authors(hit: Record) -> list[Record]:
    listed = hit.get("authors", {}).get("author", [])
    return listed if isinstance(listed, list) else [listed]


def of_dblp(folder: Path) -> Signed:
    hits = []
    for path in sorted(folder.iterdir()):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        hits += [hit["info"] for hit in json.loads(content)["result"]["hits"].get("hit", [])]
    signatures = []
    for hit in hits:
        for position, author in enumerate(dblp_authors(hit), 1):
            if "@pid" in author:
                name = re.sub(r" 0\d{3}$", "", html.unescape(author["text"]))
                signatures.append(Signature(hit["key"], position, name, "https://dblp.org/pid/" + author["@pid"]))

    def records(shown: dict[Signature, str]) -> list[Record]:
        replaced = {(signature.record, signature.position): {"text": name} for signature, name in shown.items()}
        rewritten = []
        for hit in hits:
            byline = [replaced.get((hit["key"], place), author) for place, author in enumerate(dblp_authors(hit), 1)]
            rewritten.append({"info": hit | {"authors": {"author": byline}}})
        return rewritten

    return Signed(signatures, records)


def of_scopus(binary: Path, folder: Path) -> Signed:
    """Scopus's table cannot lack one author's id, so each row is written as Crossref's record, with made-up ORCIDs."""
    with trial(binary) as store:
        store.output("load", *(folder / name for name in SCOPUS_FILES))
        rows = store.rows(SCOPUS_SIGNATURES)
    people = {author: str(orcid(8 * n)) for n, author in enumerate(sorted({row["author"] for row in rows}), 1)}
    works: dict[str, Record] = {}
    bylines: dict[str, dict[str, Signature]] = defaultdict(dict)
    affiliations = defaultdict(list)
    for row in rows:
        blank = {"DOI": f"10.5555/{len(works)}", "type": "journal-article", "title": [row["title"]]}
        placed = {"container-title": [row["venue"]], "issued": {"date-parts": [[int(row["year"])]]}}
        doi = works.setdefault(row["work"], blank | placed)["DOI"]
        name = " ".join([*(word[0] + "." for word in re.findall(r"\w+", row["given"])), row["family"]])
        signature = Signature(doi, len(bylines[doi]) + 1, name, people[row["author"]])
        affiliations[bylines[doi].setdefault(row["position"], signature)].append({"name": row["affiliation"]})

    def author(signature: Signature, is_hidden: bool) -> Record:
        given, _, family = signature.name.rpartition(". ")
        named = {"given": given + ".", "family": family, "affiliation": affiliations[signature]}
        return named if is_hidden else named | {"ORCID": signature.person}

    def records(shown: dict[Signature, str]) -> list[Record]:
        return [
            work | {"author": [author(s, s in shown) for s in bylines[work["DOI"]].values()]} for work in works.values()
        ]

    return Signed([signature for byline in bylines.values() for signature in byline.values()], records)
