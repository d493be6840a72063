"""Measures ranked search beside SQLite's FTS5, and times a report.

Quality is nDCG@10 on SciFact's training queries. Times are on generated works: the first 20 hits over HTTP, the text
index's part of a load, and reports on about 10,000 works.

    OFFPRINT_TEST_DATA=DIR python benches/search.py --offprint target/release/offprint --work DIR
"""

import argparse
import csv
import gzip
import http.client
import io
import json
import math
import os
import re
import shutil
import sqlite3
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

from generate import generate
from harness.labelled import Trial, trial
from harness.records import WORDS, person_name
from harness.report import Report, figure
from pages import get, serve

RUNS = 11
REPORTED = 10_000
TEXTS = """SELECT ?title ?authors ?venue ?year ?abstract {
    ?work a dblp:Publication ; rdfs:label ?title ; op:byline ?authors ; dblp:publishedIn ?venue ; op:year ?year
    OPTIONAL { ?work swrc:abstract ?abstract } }"""
# Ours, and the same in FTS5's syntax, where plain words need OR to find works with only some of them.
SEARCHES = {
    "A rare word": (WORDS[20_000], WORDS[20_000]),
    "A common word": ("learning", "learning"),
    "The commonest word": ("of", "of"),
    "Three common words": ("neural graph networks", "neural OR graph OR networks"),
    "Eight words that no work has together": (
        text := f"the design of parallel {WORDS[300]} for {WORDS[4000]} {WORDS[9000]}",
        text.replace(" ", " OR "),
    ),
    "Two phrases": ('"data networks" OR "graph query"', '"data networks" OR "graph query"'),
    "A prefix, without a word": ("optim* NOT survey", "optim* NOT survey"),
    "An author and a word": (f"author:{person_name(50)[1]} data", f"authors:{person_name(50)[1]} data"),
}


def ndcg(found: list[str], relevant: set[str]) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    return sum(gain for gain, one in zip(gains, found, strict=False) if one in relevant) / sum(gains[: len(relevant)])


def first_works(connection: http.client.HTTPConnection, words: str) -> list[str]:
    answer = get(connection, "/api/find-works.csv?" + urlencode({"match": words}), "text/csv")
    return [row["work"] for row in csv.DictReader(io.StringIO(answer.decode("utf-8-sig")))]


def fts5(path: str, columns: list[str], rows: Iterable[Iterable[str]], tokenizer: str) -> sqlite3.Connection:
    database = sqlite3.connect(path)
    database.execute(f"CREATE VIRTUAL TABLE works USING fts5({', '.join(columns)}, tokenize='{tokenizer}')")
    database.executemany(f"INSERT INTO works VALUES ({', '.join('?' * len(columns))})", map(list, rows))
    database.commit()
    return database


def first_rows(database: sqlite3.Connection, search: str) -> list[int]:
    return [row for [row] in database.execute("SELECT rowid FROM works(?) ORDER BY rank LIMIT 20", [search])]


def measure_quality(report: Report, binary: Path, folder: Path) -> None:
    with gzip.open(folder / "scifact-corpus.jsonl.gz", "rt", encoding="utf-8") as lines:
        papers = [json.loads(line) for line in lines]
    lines_of_queries = (folder / "scifact-queries.jsonl").read_text().splitlines()
    queries = {query["_id"]: query["text"] for query in map(json.loads, lines_of_queries)}
    relevant = defaultdict(set)
    for label in csv.DictReader(io.StringIO((folder / "scifact-qrels.tsv").read_text()), delimiter="\t"):
        relevant[label["query-id"]].add(label["corpus-id"])

    def mean(name: str, find: Callable[[str], list[str]]) -> float:
        score = statistics.mean(ndcg(find(queries[query]), wanted) for query, wanted in relevant.items())
        report.row("SciFact", {"Ranking": name, "Queries": len(relevant), "nDCG@10": f"{score:.4f}"})
        return score

    def by_sqlite(database: sqlite3.Connection, words: str) -> list[str]:
        search = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", words))
        return [papers[row - 1]["_id"] for row in first_rows(database, search)]

    for name, tokenizer in [("SQLite", "unicode61"), ("SQLite, with Porter's stems", "porter unicode61")]:
        database = fts5(":memory:", ["title", "text"], ([paper["title"], paper["text"]] for paper in papers), tokenizer)
        mean(name, partial(by_sqlite, database))
    with trial(binary) as store:
        store.load(
            {"DOI": f"10.5555/{paper['_id']}", "type": "journal-article"}
            | {"title": [paper["title"]], "abstract": paper["text"]}
            for paper in papers
        )
        with serve(binary, store.store) as connection:
            score = mean("offprint", lambda words: [iri.rpartition("/")[2] for iri in first_works(connection, words)])
    report.target("nDCG@10 on SciFact", "0.71", f"{score:.4f}", score >= 0.71)


def milliseconds(run: Callable[[], object]) -> float:
    """The median of several runs."""
    times = []
    for _ in range(RUNS):
        started = time.perf_counter()
        run()
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def measure_load(report: Report, name: str, store: Trial, paths: list[Path]) -> None:
    """A search builds a deleted index again by the same code as a load, which runs nothing beside it."""
    shutil.rmtree(store.store, ignore_errors=True)
    load = store.run("load", *paths)
    [text] = store.store.glob("generations/*/text")
    shutil.rmtree(text)
    seconds = store.run("query", "find-works", "--param=match=graph").seconds
    size = sum(file.stat().st_size for file in text.iterdir())
    cells = {"Load, s": load.seconds, "Of that, the text index, s": seconds, "Its size, MB": size / 1e6}
    cells["Load, GB of memory"] = load.peak_anonymous / 1e9
    report.row("Load", {"Works": name} | {label: figure(value) for label, value in cells.items()})
    more = seconds / (load.seconds - seconds)
    report.target(f"More load time, {name}", "15%", f"{more:.1%}", more <= 0.15)


def measure_searches(report: Report, store: Trial, folder: Path) -> None:
    texts, peer = folder / "texts.csv", folder / "fts5.sqlite"
    with texts.open("wb") as file:
        store.run("query", TEXTS, "--format", "csv", output=file)
    peer.unlink(missing_ok=True)
    with texts.open(encoding="utf-8", newline="") as lines:
        rows = csv.reader(lines)
        database = fts5(str(peer), next(rows), rows, "porter unicode61")
    slowest = 0.0
    with serve(store.binary, store.store) as connection:
        for name, (ours, theirs) in SEARCHES.items():
            if not first_works(connection, ours) or not first_rows(database, theirs):
                raise SystemExit(f"{ours} finds nothing")
            median = milliseconds(partial(first_works, connection, ours))
            of_peer = milliseconds(partial(first_rows, database, theirs))
            report.row("The first 20", {"Search": name, "offprint, ms": figure(median), "SQLite, ms": figure(of_peer)})
            slowest = max(slowest, median)
    report.target("The first 20, for the slowest search", "20 ms", f"{slowest:.1f} ms", slowest < 20)


def measure_reports(report: Report, store: Trial, folder: Path, works: int) -> None:
    # Of all kinds of record and all years.
    sample = store.rows(f"SELECT ?work {{ ?work op:doi ?doi }} ORDER BY MD5(?doi) LIMIT {min(REPORTED, works)}")
    store.output("set", "sample", "-", text="".join(row["work"] + "\n" for row in sample))
    authors = store.rows("top-authors")
    counts = [int(row["works"]) for row in authors]
    staff = [row["person"] for at, row in enumerate(authors) if sum(counts[:at]) < REPORTED]
    store.output("set", "staff", "-", text="\n".join(staff))
    selections = {
        "A set of works": "set=sample",
        f"A set of {len(staff)} people": "set=staff",
        "A search": "match=ontology year:2019-2021",
    }
    for name, selection in selections.items():
        cells: dict[str, object] = {"Selection": name, "Works": store.rows("overview", "-p", selection)[0]["works"]}
        for suffix in ["html", "xlsx"]:
            runs = [store.run("report", "-p", selection, "--output", folder / f"report.{suffix}") for _ in range(3)]
            seconds = statistics.median(run.seconds for run in runs)
            cells[f".{suffix}, s"] = figure(seconds)
            if selection == "set=sample":
                report.target(f"A report on {len(sample):,} works as .{suffix}", "5 s", f"{seconds:.1f} s", seconds < 5)
        report.row("Reports", cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--offprint", type=Path, default=Path("offprint"), metavar="PATH", help="the program")
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("--size", type=int, default=1_000_000, metavar="N", help="of generated works; 0 for none")
    parser.add_argument("--keep", action="store_true", help="use the store of the last run, and time no load")
    options = parser.parse_args()
    data = Path(os.environ.get("OFFPRINT_TEST_DATA") or parser.error("OFFPRINT_TEST_DATA is not set"))
    folder = options.work / "search"
    folder.mkdir(parents=True, exist_ok=True)
    report = Report(options.work, "search", "Search and reports")

    measure_quality(report, options.offprint, data / "labelled/search")
    store = Trial(options.offprint, folder / "generated")
    if not options.keep:
        corpus = [data / "corpus" / part for part in ["crossref", "openalex", "dblp/search-api"]]
        measure_load(report, "the corpus", Trial(options.offprint, folder / "corpus"), corpus)
    if options.size:
        if not options.keep:
            measure_load(report, f"{options.size:,} generated", store, [generate(options.work, options.size)])
        measure_searches(report, store, folder)
        measure_reports(report, store, folder, options.size)


if __name__ == "__main__":
    main()
