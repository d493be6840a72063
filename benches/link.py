"""Times `link` beside the load that it follows, and counts what it mends.

The corpus is loaded with ROR and with a table of Retraction Watch that is made from its list of DOIs. The generated
works get 20,000 more by "Wei Wang"s, half of whom have a pid, and a registry of their institutions.

    OFFPRINT_TEST_DATA=DIR python benches/link.py --offprint target/release/offprint --work DIR
"""

import argparse
import csv
import gzip
import os
import random
import shutil
from pathlib import Path

from generate import generate, json_lines
from harness.labelled import Trial
from harness.records import Collection, Record, person_name, ror, word
from harness.report import Report, figure

CORPUS = ["corpus/crossref", "corpus/openalex", "corpus/dblp/search-api"]
NAMESAKES = 20_000
RETRACTION_COLUMNS = (
    "Record ID,Title,Subject,Institution,Journal,Publisher,Country,Author,URLS,ArticleType,RetractionDate,"
    "RetractionDOI,RetractionPubMedID,OriginalPaperDate,OriginalPaperDOI,OriginalPaperPubMedID,RetractionNature,"
    "Reason,Paywalled,Notes,"
)
SUGGESTIONS = ["works", "references", "people", "affiliations", "organisations", "venues"]

PROLIFIC = """SELECT ?person ?key (COUNT(*) AS ?works)
{ ?work dblp:authoredBy ?person . ?person a dblp:Person ; op:nameKey ?key }
GROUP BY ?person ?key ORDER BY DESC(?works) ?person LIMIT 100"""
COUNTS = {
    "Works": "SELECT (COUNT(*) AS ?n) { ?work a dblp:Publication }",
    "Works with an institution": """SELECT (COUNT(DISTINCT ?work) AS ?n) {
        ?work a dblp:Publication ; op:institution [] }""",
    "Of the top five funders, those with NSF's name": """SELECT (COUNT(*) AS ?n) {
        { SELECT ?funder { ?work a dblp:Publication ; schema:funder ?funder }
          GROUP BY ?funder ORDER BY DESC(COUNT(*)) LIMIT 5 }
        ?funder op:nameKey ?key FILTER(?key = "nsf" || CONTAINS(?key, "national science foundation")) }""",
    "Of the 100 most prolific authors, those with a bare name beside them": f"""
        SELECT (COUNT(DISTINCT ?person) AS ?n) {{
        {{ {PROLIFIC} }} [] a dblp:AmbiguousCreator ; op:nameKey ?key }}""",
    "Citations of held works": "SELECT (COUNT(*) AS ?n) { ?work cito:cites [ a dblp:Publication ] }",
    "References in words only": "SELECT (COUNT(*) AS ?n) { ?work op:referenceText ?text }",
}


def write_retractions(dois: Path, table: Path) -> None:
    with gzip.open(dois, "rt", encoding="utf-8") as lines, table.open("w", encoding="utf-8", newline="") as file:
        out = csv.DictWriter(file, RETRACTION_COLUMNS.split(","))
        out.writeheader()
        same = {"RetractionNature": "Retraction", "RetractionDate": "8/21/2026 0:00", "OriginalPaperPubMedID": "0"}
        out.writerows(same | {"Record ID": n, "OriginalPaperDOI": doi.strip()} for n, doi in enumerate(lines, 1))


def namesakes(works: int) -> list[Record]:
    """Each of 2,000 people writes ten works with colleagues of their own, five under a pid and five by name."""
    collection, draw = Collection(works, "namesakes"), random.Random(1)
    records = []
    for number in range(NAMESAKES):
        person, work = number // 10, collection.work(works + number)
        work.authors = [works // 4 + 7 * person + colleague for colleague in draw.sample(range(4), 2)]
        if number % 2:
            record = collection.dblp(work)
            record["info"]["authors"]["author"].append(
                {"@pid": f"wang/{person}", "text": f"Wei Wang 0{person % 1000:03}"}
            )
        else:
            record = collection.crossref(work)
            record["author"] = [dict(zip(("given", "family"), person_name(p), strict=True)) for p in work.authors]
            record["author"].append({"given": "Wei", "family": "Wang"})
        records.append(record)
    return records


def registry(works: int) -> list[Record]:
    places = range(works // 40 + 5)
    names = ([{"value": f"Test University of {word(place).title()}", "types": ["ror_display"]}] for place in places)
    return [{"id": ror(place), "names": name} for place, name in enumerate(names)]


def counts(store: Trial) -> dict[str, int]:
    found = {name: int(store.rows(query)[0]["n"]) for name, query in COUNTS.items()}
    return found | {"Citations of retracted works": sum(bool(row["cited"]) for row in store.rows("cites-retracted"))}


def time_link(report: Report, name: str, store: Trial, works: list[Path], registries: list[Path]) -> dict[str, int]:
    """Returns the counts of the works alone. The load that `link` is held against is theirs, without the registries."""
    shutil.rmtree(store.store, ignore_errors=True)
    load = store.run("load", *works)
    before = counts(store)
    listed = store.run("load", *registries)
    link, again = store.run("link"), store.run("link")
    times = {"Load, s": load, "The registries, s": listed, "`link`, s": link, "`link` again, s": again}
    memory = {"Load, GB": load.peak_anonymous, "`link`, GB": link.peak_anonymous}
    cells = {label: figure(usage.seconds) for label, usage in times.items()}
    report.row("Time", {"Works": name} | cells | {label: figure(size / 1e9) for label, size in memory.items()})
    report.record("said", name, link.said)
    ratio = link.seconds / load.seconds
    report.target(f"`link` against the load, {name}", "1", figure(ratio), ratio <= 1)
    return before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--offprint", type=Path, default=Path("offprint"), metavar="PATH", help="the program")
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("--sizes", type=int, nargs="*", default=[1_000_000], metavar="N", help="of generated works")
    options = parser.parse_args()
    data = Path(os.environ.get("OFFPRINT_TEST_DATA") or parser.error("OFFPRINT_TEST_DATA is not set"))
    folder = options.work / "link"
    folder.mkdir(parents=True, exist_ok=True)
    report = Report(options.work, "link", "Linking")

    store = Trial(options.offprint, folder / "corpus")
    write_retractions(data / "registries/retraction_watch_dois.txt.gz", folder / "retractions.csv")
    registries = [data / "registries/ror-records.jsonl.gz", folder / "retractions.csv"]
    before = time_link(report, "the corpus", store, [data / part for part in CORPUS], registries)
    for name, count in counts(store).items():
        report.row("The corpus", {"Count": name, "As loaded": before[name], "With the registries and `link`": count})
    for name in SUGGESTIONS:
        rows = [row for row in store.rows(f"suggest-{name}") if row["object"]]
        seconds = store.run("query", f"suggest-{name}").seconds
        report.row("Left to review", {"Query": f"`suggest-{name}`", "Rows": len(rows), "s": figure(seconds)})

    for size in options.sizes:
        store = Trial(options.offprint, folder / "generated")
        (folder / "namesakes.jsonl").write_bytes(json_lines(namesakes(size)))
        (folder / "registry.jsonl").write_bytes(json_lines(registry(size)))
        works = [generate(options.work, size), folder / "namesakes.jsonl"]
        time_link(report, f"{size:,} generated", store, works, [folder / "registry.jsonl"])


if __name__ == "__main__":
    main()
