"""Scores the works that `link` finds for references in words, on real references whose DOI is hidden.

Each text is given to a new work, without its DOI. Recall counts those that mean a held work; precision counts every
link, also for a reference to a work that is not held. Cited works fall into two halves by a checksum.

    OFFPRINT_TEST_DATA=DIR python benches/references.py --offprint target/release/offprint
"""

import re
from collections import defaultdict
from pathlib import Path

from harness.labelled import FITTED, HELD_OUT, Options, Score, options, part_of, print_table, trial

TARGET = (0.98, 0.92)
SETS = {
    "The corpus": ["corpus/crossref", "corpus/openalex", "corpus/dblp/search-api"],
    "Web of Science and Scopus": [
        "exports/bibx_bit-pattern-savedrecs.txt.gz",
        "exports/bibx_scopus.csv.gz",
        "exports/bibx_scopus.ris.gz",
        "exports/pybibx_mcda_scopus.bib.gz",
        "exports/pybibx_mcda_wos.bib.gz",
    ],
}
WORDED = """SELECT ?text ?cited ?title (EXISTS { ?cited a dblp:Publication } AS ?held) {
  [] op:citedAs ?text ; op:referenceTo ?cited FILTER(STRSTARTS(STR(?cited), "https://doi.org/"))
  OPTIONAL { ?cited rdfs:label ?title } } ORDER BY ?cited ?text"""
FOUND = """SELECT ?doi ?cited ?title { ?work op:doi ?doi ; cito:cites ?cited FILTER(STRSTARTS(?doi, "10.5555/citing."))
  OPTIONAL { ?cited rdfs:label ?title } }"""
DOI = re.compile(r"(?i)(,? *\bDOI\b|https?://\S*doi\S*|\b10\.\d{4,}\s*(/|%2F)).*")


def measure(settings: Options, paths: list[Path]) -> dict[str, Score]:
    with trial(settings.binary) as store:
        store.output("load", "--omit", "legacy", *paths)
        references = [row | {"text": DOI.sub("", row["text"])} for row in store.rows(WORDED)]
        references = [row for row in references if re.search(r"[A-Za-z]{3}", row["text"])]
        store.load(
            {"DOI": f"10.5555/citing.{number}", "type": "other", "reference": [{"unstructured": row["text"]}]}
            for number, row in enumerate(references)
        )
        store.output("link")
        found = {int(row["doi"].rpartition(".")[2]): row for row in store.rows(FOUND)}
    scores: dict[str, Score] = defaultdict(Score)
    for number, row in enumerate(references):
        given = {found[number]["cited"]} if number in found else set()
        wanted = {row["cited"]} if row["held"] == "true" else set()
        for part in (part_of(row["cited"]), "all"):
            scores[part].add(given, wanted)
        if settings.lists_errors and part_of(row["cited"]) == FITTED and given != wanted:
            linked = f"+ {found[number]['cited']} {found[number]['title'][:80]}" if given else "-"
            print(linked, "<=", row["text"][:260], "==", row["cited"], row["title"][:100])
    return scores


def main() -> None:
    settings = options(__doc__)
    rows = []
    for name, paths in SETS.items():
        scores = measure(settings, [settings.data / path for path in paths])
        whole = scores["all"]
        rows.append([name, whole.wanted, whole, scores[FITTED], scores[HELD_OUT], whole.verdict(TARGET)])
    print_table(["References of", "To held works", "Precision at recall", "Fitted on", "Held out", "Target"], rows)


if __name__ == "__main__":
    main()
