"""Scores the duplicates that `link` merges, on BibDedupe's three labelled searches and on DBLP-ACM's pairs.

The rules were fitted on the three searches, and DBLP-ACM was kept out. A record is found when it ends in one
work with another of its group, by a link or by an identifier.

    OFFPRINT_TEST_DATA=DIR python benches/duplicates.py --offprint target/release/offprint
"""

import csv
import gzip
import re
from collections import defaultdict
from pathlib import Path

from harness.labelled import Options, Row, Score, Trial, options, print_table, trial

TARGETS = {"stroke": 312, "haematology": 120, "digital_work": 365}
FIELDS = ["title", "author", "year", "journal", "booktitle", "volume", "number", "pages", "doi"]
# A keyword changes no record's identity, and those of a work's records are united.
WORKS = "SELECT ?mark ?work { ?work dc:subject ?mark }"


def read(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def entry(record: Row) -> str:
    values = {name: re.sub(r"[{}\\]", "", record.get(name, "")) for name in FIELDS} | {"keywords": record["ID"]}
    fields = "".join(f"  {name} = {{{value}}},\n" for name, value in values.items() if value not in ("", "UNKNOWN"))
    return f"@{record['ENTRYTYPE']}{{{record['ID']},\n{fields}}}\n"


def works_of(store: Trial, records: list[Row]) -> dict[str, str]:
    """Leaves out a record that another with the same identifier or content has replaced."""
    store.output("load", "--omit", "legacy", "-", text="".join(map(entry, records)))
    store.output("link")
    return {row["mark"]: row["work"] for row in store.rows(WORKS)}


def show(heading: str, records: list[Row]) -> None:
    print(
        heading,
        *(" | ".join(record.get(name, "")[: 120 if name == "title" else 45] for name in FIELDS) for record in records),
        sep="\n    ",
    )


def measure_search(settings: Options, name: str) -> list[object]:
    folder = settings.data / "labelled/duplicates"
    records = {record["ID"]: record for record in read(folder / f"{name}.records_pre_merged.csv.gz")}
    groups = [row["merged_ids"].split(";") for row in read(folder / f"{name}.merged_record_ids.csv.gz")]
    group_of = {mark: mark for mark in records} | {mark: group[0] for group in groups for mark in group}
    with trial(settings.binary) as store:
        works = works_of(store, list(records.values()))

    found = 0
    for group in groups:
        ends = {works[mark] for mark in group if mark in works}
        found += len(group) - max(1, len(ends))
        if settings.lists_errors and len(ends) > 1:
            show("missed", [records[mark] for mark in group if mark in works])
    marks_in = defaultdict(list)
    for mark, work in works.items():
        marks_in[work].append(mark)
    mixed = [marks for marks in marks_in.values() if len({group_of[mark] for mark in marks}) > 1]
    by_link = sum(len({group_of[mark] for mark in marks}) - 1 for marks in mixed)
    loadable = {group_of[mark] for mark, record in records.items() if record["title"] or record["author"]}
    vanished = loadable - {group_of[mark] for mark in works}
    for marks in [*mixed, *([mark] for mark in vanished)] if settings.lists_errors else []:
        show("false", [records[mark] for mark in marks])
    is_met = found >= TARGETS[name] and by_link + len(vanished) <= 1
    verdict = f"{TARGETS[name]}, at most 1 false: {'met' if is_met else 'missed'}"
    return [name, sum(len(group) - 1 for group in groups), found, by_link, len(vanished), verdict]


def measure_pairs(settings: Options) -> Score:
    with gzip.open(settings.data / "labelled/duplicates/DBLP-ACM.valid.txt.gz", "rt", encoding="utf-8") as file:
        pairs = [line.rstrip("\n").split("\t") for line in file]
    marks = {side: f"id{number}" for number, side in enumerate(sorted({side for pair in pairs for side in pair[:2]}))}
    records = []
    for side, mark in marks.items():
        _, title, authors, venue, year = (value.strip() for value in re.split(r"COL \w+ VAL", side))
        names = " and ".join(name.strip().title() for name in authors.split(" , "))
        fields = {"title": title, "author": names, "journal": venue, "year": year}
        records.append({"ID": mark, "ENTRYTYPE": "article"} | fields)
    with trial(settings.binary) as store:
        works = works_of(store, records)
    score = Score()
    for one, other, label in pairs:
        if marks[one] in works and marks[other] in works:
            is_merged = works[marks[one]] == works[marks[other]]
            score.add({"same"} if is_merged else set(), {"same"} if label == "1" else set())
    return score


def main() -> None:
    settings = options(__doc__)
    header = ["Set", "Duplicates", "Found", "False, by a link", "False, by an identifier", "Target"]
    print_table(header, [measure_search(settings, name) for name in TARGETS])
    print(f"\nDBLP-ACM, held out: {measure_pairs(settings)}")


if __name__ == "__main__":
    main()
