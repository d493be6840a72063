"""Loading a BibTeX library, beside loading the same generated works as Crossref records."""

import sys
from pathlib import Path

from generate import SEED, json_lines
from harness.data import Dataset, arguments
from harness.records import Collection, Record
from harness.report import Report, figure, require_disk, say

TIME_LIMIT_RATIO, MEMORY_LIMIT_GB = 2, 1.5
BYTES_A_WORK = 2_000
TEX_ACCENTS = str.maketrans({"é": r"{\'e}"})


def protected(title: str) -> str:
    """Zotero braces the capitalised words after the first. Generated titles have none, so every third becomes one."""
    words = title.split()
    for position in range(2, len(words), 3):
        words[position] = "{" + words[position].capitalize() + "}"
    return " ".join(words)


def bibtex_entry(record: Record, number: int) -> str:
    is_article = record["type"] == "journal-article"
    year = record["issued"]["date-parts"][0][0]
    names = [f"{author['family']}, {author['given']}" for author in record["author"]]
    has_doi = number % 10 >= 3
    fields = {
        "title": protected(record["title"][0]),
        "volume": record.get("volume"),
        "doi": record["DOI"] if has_doi else None,
        "abstract": record.get("abstract"),
        "journal" if is_article else "booktitle": record["container-title"][0],
        "author": " and ".join(names).translate(TEX_ACCENTS),
        "year": year,
        "keywords": ", ".join(record.get("subject", [])),
        "pages": record["page"].replace("-", "--"),
    }
    key = f"{record['author'][0]['family']}_{record['title'][0].split()[0]}_{year}-{number}".lower()
    lines = [f"@{'article' if is_article else 'inproceedings'}{{{key},"]
    for name, value in fields.items():
        if value:
            lines.append(f"\t{name} = {{{value}}},")
    return "\n".join(lines) + "\n}\n\n"


def write_works(folder: Path, works: int) -> tuple[Path, Path]:
    """One uncompressed file of each format, so that neither load has the easier input."""
    require_disk(folder, works * BYTES_A_WORK)
    say(f"generating {works:,} works")
    crossref_path, bibtex_path = folder / "crossref.jsonl", folder / "library.bib"
    collection = Collection(works, str(SEED))
    with crossref_path.open("wb") as crossref, bibtex_path.open("w", encoding="utf-8") as bibtex:
        for number in range(works):
            record = collection.crossref(collection.work(number))
            crossref.write(json_lines([record]))
            bibtex.write(bibtex_entry(record, number))
    return crossref_path, bibtex_path


def report_load(source: str, data: Dataset, report: Report) -> None:
    load = data.load
    if load["works"] != data.works:
        sys.exit(f"Expected {data.works:,} works from {source}:\n{load['said']}")
    cells = {
        "Source": source,
        "Works": f"{load['works']:,}",
        "Triples": f"{load['triples']:,}",
        "Time, s": figure(load["seconds"]),
        "CPU, s": figure(load["cpu_seconds"]),
        "Peak resident, GB": figure(load["peak_resident"] / 1e9),
        "Peak anonymous, GB": figure(load["peak_anonymous"] / 1e9),
    }
    report.row("Loading", cells)
    report.record("load", source, load)


def compare_loads(crossref: Dataset, bibtex: Dataset, report: Report) -> None:
    entries = f"{bibtex.works:,} BibTeX entries"
    ratio, memory = bibtex.load["seconds"] / crossref.load["seconds"], bibtex.load["peak_resident"] / 1e9
    limit = f"{TIME_LIMIT_RATIO} times as many Crossref records"
    report.target(f"Time to load {entries}", limit, f"{figure(ratio)} times", ratio <= TIME_LIMIT_RATIO)
    measured = f"{figure(memory)} GB resident, {figure(bibtex.load['peak_anonymous'] / 1e9)} GB anonymous"
    report.target(f"Memory to load {entries}", f"{MEMORY_LIMIT_GB} GB", measured, memory < MEMORY_LIMIT_GB)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--works", type=int, default=100_000, metavar="N")
    # Only times from the same run can be compared.
    parser.set_defaults(reload=True)
    options = parser.parse_args()
    name = f"libraries-{options.works}"
    crossref_path, bibtex_path = write_works(options.work / name, options.works)
    report = Report(options.work, "libraries", "Libraries")
    crossref = Dataset(f"{name}/crossref", [crossref_path], options.works, options)
    report_load("Crossref", crossref, report)
    bibtex = Dataset(f"{name}/bibtex", [bibtex_path], options.works, options)
    report_load("BibTeX", bibtex, report)
    compare_loads(crossref, bibtex, report)
    print("\n".join([str(report.path), *report.tables["Targets"]]))


if __name__ == "__main__":
    main()
