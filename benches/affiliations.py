"""Scores the institutions that `link` gives affiliations, on ROR's two test sets and on S2AFF's hard strings.

Recall counts the labels that the part of the registry in the test data has. Precision counts every link. Texts fall
into two halves by a checksum, and all of S2AFF was kept out of the fitting.

    OFFPRINT_TEST_DATA=DIR python benches/affiliations.py --offprint target/release/offprint
"""

import csv
import gzip
import json
import re
from collections import defaultdict
from pathlib import Path

from harness.labelled import FITTED, HELD_OUT, Score, options, part_of, print_table, trial

TARGET = (0.95, 0.80)
SETS = {"Crossref": "crossref_2024_02_19.half.json.gz", "Springer": "springer_2023_10_31.json.gz"}
FOUND = "SELECT ?doi ?institution { ?work op:doi ?doi ; op:institution ?institution }"


def labelled_texts(folder: Path) -> list[tuple[str, str, set[str]]]:
    texts = []
    for name, file in SETS.items():
        rows = json.loads(gzip.decompress((folder / file).read_bytes()))
        texts += [(name, row["affiliation"], set(row["ror_ids"])) for row in rows]
    with gzip.open(folder / "s2aff_gold.csv.gz", "rt", encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            texts.append(("S2AFF", row["original_affiliation"], set(re.findall(r"https://ror.org/\w+", row["labels"]))))
    return texts


def registry_names(path: Path) -> dict[str, str]:
    names = {}
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for record in map(json.loads, lines):
            shown = (name["value"] for name in record.get("names", []) if "ror_display" in name["types"])
            names[record["id"]] = record.get("name") or next(shown)
    return names


def main() -> None:
    settings = options(__doc__)
    registry = settings.data / "registries/ror-records.jsonl.gz"
    names = registry_names(registry)
    texts = labelled_texts(settings.data / "labelled/affiliations")
    found = defaultdict(set)
    with trial(settings.binary) as store:
        store.output("load", "--omit", "legacy", registry)
        authors = ([{"family": f"Test{n}", "affiliation": [{"name": text}]}] for n, (_, text, _) in enumerate(texts))
        store.load({"DOI": f"10.5555/{n}", "type": "other", "author": author} for n, author in enumerate(authors))
        store.output("link")
        for row in store.rows(FOUND):
            found[int(row["doi"].rpartition("/")[2])].add(row["institution"])

    scores: dict[tuple[str, str], Score] = defaultdict(Score)
    for number, (name, text, labels) in enumerate(texts):
        part = part_of(text) if name in SETS else HELD_OUT
        wanted = (labels & names.keys()) | (labels & found[number])
        for key in (part, "all"):
            scores[name, key].add(found[number], wanted)
        if settings.lists_errors and part == FITTED:
            for sign, wrong in (("+", found[number] - wanted), ("-", wanted - found[number])):
                for body in wrong:
                    print(sign, names.get(body), "<=", " ".join(text.split())[:220])
    rows = []
    for name in [*SETS, "S2AFF"]:
        whole, fitted = scores[name, "all"], scores.get((name, FITTED), "")
        rows.append(
            [name, whole.wanted, whole, fitted, scores[name, HELD_OUT], whole.verdict(TARGET if fitted else None)]
        )
    print_table(["Set", "Labels", "Precision at recall", "Fitted on", "Held out", "Target"], rows)


if __name__ == "__main__":
    main()
