"""What writes cost, beside stock oxigraph: on the corpus, on works of thousands of authors, and in a large store."""

import argparse
import contextlib
import http.client
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from generate import SEED, json_lines
from harness.client import HOST, Client, table
from harness.data import Dataset, arguments, dataset, generated, size
from harness.program import ENVIRONMENT, Offprint, Usage, free_port, run
from harness.records import Collection, Record
from harness.report import Report, figure
from harness.servers import OffprintServer, Server, installed

TOKEN = "benchmark"
GRAPH = "urn:offprint:bench:named"
SIGNATURES = "?it a <https://dblp.org/rdf/schema#Signature>"
# The store knows that no record gives the first, and has to read the records for the second.
PREDICATES = {"own": "urn:offprint:bench:note", "RDFS": "http://www.w3.org/2000/01/rdf-schema#comment"}
CLIENTS, WRITING_SECONDS = 16, 10
CORRECTIONS, NAMED_TRIPLES, NEW_WORKS, AUTHORS = 5000, 1_000_000, 10_000, 5000


@dataclass
class Pair:
    """The same triples in offprint and in stock oxigraph, in a folder of their own."""

    offprint: Offprint
    folder: Path
    report: Report

    def oxigraph(self, command: str, *flags: object) -> Usage:
        return run([installed("oxigraph"), command, "-l", self.folder / "oxigraph", *flags])

    def rows(self, query: str) -> list[list[str]]:
        with tempfile.TemporaryFile() as answer:
            self.offprint.run("query", query, output=answer)
            answer.seek(0)
            return table(answer.read())[1:]

    def compare(self, job: str, ours: float, theirs: float, most: float) -> None:
        measured = f"{figure(ours / theirs)} times: {figure(ours)} s against {figure(theirs)} s"
        self.report.target(job, f"{most:g} times oxigraph", measured, ours <= most * theirs)


@contextlib.contextmanager
def pair_of(data: Dataset, report: Report) -> Iterator[Pair]:
    with data.copy() as offprint, tempfile.TemporaryDirectory(dir=data.folder) as folder:
        shutil.copytree(data.folder / "stock/oxigraph", Path(folder) / "oxigraph")
        yield Pair(offprint, Path(folder), report)


def expect(is_right: bool, what: str) -> None:
    if not is_right:
        sys.exit(f"Wrong result: {what}")


def first_load(data: Dataset, report: Report) -> None:
    folder = data.folder / "stock"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    pair = Pair(Offprint(data.offprint.binary, folder / "store"), folder, report)
    loading = pair.oxigraph("load", "-f", data.triples()).seconds
    optimising = pair.oxigraph("optimize").seconds
    ours = pair.offprint.run("load", *data.inputs)
    pair.compare("First load; oxigraph loads and optimises", ours.seconds, loading + optimising, 0.5)
    cells = {
        "Load, s": figure(loading),
        "Optimize, s": figure(optimising),
        "offprint's CPU, s": figure(ours.cpu_seconds),
    }
    report.row("Oxigraph's first load", cells)

    def per_triple(path: Path, pattern: str = "**/*") -> float:
        return size(path, pattern) / int(data.load["triples"])

    parts = {"oxigraph's tables": "generations/*/graph/*", "index": "generations/*/index*", "records": "records.*"}
    shares = ", ".join(f"{name} {figure(per_triple(pair.offprint.store, files))}" for name, files in parts.items())
    disk = per_triple(pair.offprint.store)
    measured = f"{figure(disk)} ({shares}); oxigraph {figure(per_triple(folder / 'oxigraph'))}"
    report.target("Disk, bytes a triple", "125", measured, disk <= 125)
    verifying = pair.offprint.run("verify").seconds
    report.target("verify", f"The load's {figure(ours.seconds)} s", f"{figure(verifying)} s", verifying <= ours.seconds)
    shutil.rmtree(pair.offprint.store)


def large_update(pair: Pair) -> None:
    count = int(pair.rows(f"SELECT (COUNT(*) AS ?n) {{ {SIGNATURES} }}")[0][0])
    for name, predicate in PREDICATES.items():
        updates = [
            f"INSERT {{ ?it <{predicate}> 'seen' }} WHERE {{ {SIGNATURES} }}",
            f"DELETE WHERE {{ ?it <{predicate}> 'seen' }}",
        ]
        ours = [pair.offprint.run("update", text) for text in updates]
        expect(
            f"inserted {count} " in ours[0].said and f"Removed {count} " in ours[1].said, ours[0].said + ours[1].said
        )
        theirs = sum(pair.oxigraph("update", "--update", text).seconds for text in updates)
        job = f"INSERT WHERE of {count:,} triples, and deleting them; {name} predicate"
        pair.compare(job, sum(step.seconds for step in ours), theirs, 2)


def writes_a_second(server: Server, path: str) -> float:
    def write(client: int) -> int:
        connection, done = http.client.HTTPConnection(HOST, server.client.port), 0
        headers = {"Content-Type": "application/sparql-update", "Authorization": f"Bearer {TOKEN}"}
        while time.perf_counter() < started + WRITING_SECONDS:
            connection.request("POST", path, f"INSERT DATA {{ <urn:w:{client}:{done}> <urn:written> {done} }}", headers)
            response = connection.getresponse()
            expect(response.read() == b"" and response.status == 204, f"a write got {response.status}")
            done += 1
        return done

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        total = sum(clients.map(write, range(CLIENTS)))
    seconds = time.perf_counter() - started
    held = server.client.rows("SELECT (COUNT(*) AS ?n) { ?s <urn:written> ?o }")
    expect(held == [[str(total)]], f"{server.name} acknowledged {total} writes, and holds {held}")
    return total / seconds


def small_writes(pair: Pair) -> None:
    ENVIRONMENT["OFFPRINT_WRITE_TOKEN"] = TOKEN
    with OffprintServer(pair.offprint) as server:
        ours = writes_a_second(server, "/sparql")
    port = free_port()
    command = [installed("oxigraph"), "serve", "-l", pair.folder / "oxigraph", "--bind", f"{HOST}:{port}"]
    stock = Server(command, Client(port, "/query"), pair.folder / "oxigraph.log", 30)
    stock.name = "oxigraph"
    with stock:
        theirs = writes_a_second(stock, "/update")
    measured = f"{figure(ours)}; oxigraph, which does not sync them, {figure(theirs)}"
    pair.report.target(f"Small durable writes a second, {CLIENTS} clients", "100", measured, ours >= 100)


def one_more_correction(pair: Pair) -> None:
    rounds = 5
    people = pair.rows(f"SELECT ?it {{ ?it a dblp:AmbiguousCreator }} ORDER BY ?it LIMIT {2 * (CORRECTIONS + rounds)}")
    joined = [(people[at][0], people[at + 1][0]) for at in range(0, len(people), 2)]
    path, ours, theirs = pair.folder / "corrections.csv", [], []
    for count in range(CORRECTIONS, CORRECTIONS + rounds + 1):
        path.write_text("action,subject,object\n" + "".join(f'same,"{a}","{b}"\n' for a, b in joined[:count]))
        usage = pair.offprint.run("correct", path)
        expect(count == CORRECTIONS or " 1 new, 0 undone" in usage.said, usage.said)
        ours.append(usage.seconds)
        old, new = joined[count - 1]
        renaming = f"DELETE {{ ?s ?p <{old}> }} INSERT {{ ?s ?p <{new}> }} WHERE {{ ?s ?p <{old}> }}"
        theirs.append(pair.oxigraph("update", "--update", renaming).seconds)
    seconds = median(ours[1:])
    measured = f"{figure(seconds)} s; the first {CORRECTIONS:,}, {figure(ours[0])} s"
    measured += f"; oxigraph renames the person in {figure(median(theirs))} s"
    pair.report.target(f"One more correction, beside {CORRECTIONS:,}", "0.5 s", measured, seconds < 0.5)


def named_graph(pair: Pair) -> None:
    path = pair.folder / "named.nt"
    with path.open("w") as file:
        for number in range(NAMED_TRIPLES):
            value = f"<urn:thing:{number * 7919 % 200_000}>" if number % 2 else f'"The text of triple {number}"'
            file.write(f"<urn:thing:{number // 5}> <urn:property:{number % 5}> {value} .\n")
    before = size(pair.offprint.store)
    loading = pair.offprint.run("load", "--graph", GRAPH, path).seconds
    loaded = size(pair.offprint.store)
    dropping = pair.offprint.run("update", f"DROP GRAPH <{GRAPH}>")
    expect(f"Removed {NAMED_TRIPLES} " in dropping.said, dropping.said)
    theirs = pair.oxigraph("load", "--graph", GRAPH, "-f", path).seconds
    pair.compare("A million triples into a named graph; oxigraph only loads", loading, theirs, 2)
    pair.compare("Dropping that graph, against oxigraph's load of it", dropping.seconds, theirs, 2)
    sizes = {"Before": before, "Loaded": loaded, "Dropped": size(pair.offprint.store)}
    cells = {f"{name}, MB": figure(bytes / 1e6) for name, bytes in sizes.items()}
    cells["Oxigraph's DROP, s"] = figure(pair.oxigraph("update", "--update", f"DROP GRAPH <{GRAPH}>").seconds)
    pair.report.row("The named graph", cells)


def crowded_records(work: int) -> list[Record]:
    """A work of thousands of authors, as Crossref and OpenAlex give it."""
    people = [(f"Given{n}", f"Family{n}", f"Institute {n % 200} of Physics") for n in range(work, work + AUTHORS)]
    doi, title = f"10.5555/crowd{work}", f"Measurement {work}"
    authors = [{"given": given, "family": family, "affiliation": [{"name": place}]} for given, family, place in people]
    authorships = [
        {
            "author": {"id": f"https://openalex.org/A{work + n}", "display_name": f"{given} {family}"},
            "institutions": [{"id": f"https://openalex.org/I{n % 200 + 1}", "display_name": place}],
        }
        for n, (given, family, place) in enumerate(people, 1)
    ]
    return [
        {"DOI": doi, "type": "journal-article", "title": [title], "author": authors},
        {"id": f"https://openalex.org/W{work + 1}", "doi": doi, "title": title, "authorships": authorships},
    ]


def crowded_works(options: argparse.Namespace, report: Report) -> None:
    for works, is_first in ((60, True), (300, True), (300, False)):
        with tempfile.TemporaryDirectory(dir=options.work) as folder:
            path, offprint = Path(folder) / "crowded.jsonl", Offprint(options.offprint, Path(folder) / "store")
            with path.open("wb") as file:
                file.writelines(json_lines(crowded_records(work)) for work in range(works))
            if not is_first:
                offprint.run("update", "INSERT DATA { <urn:s> <urn:p> 1 }")
            load = offprint.run("load", path)
            memory = load.peak_resident / 1e9
            measured = f"{figure(memory)} GB, in {figure(load.seconds)} s"
            job = f"{'Loading' if is_first else 'Adding'} {works} works of {AUTHORS:,} authors"
            report.target(job, "1.5 GB", measured, memory < 1.5)
            where = "{ SELECT ?it { <https://doi.org/10.5555/crowd0> dblp:hasSignature ?it } ORDER BY ?it LIMIT 200 }"
            edits = [offprint.run("update", f"INSERT {{ ?it rdfs:comment {n} }} WHERE {{ {where} }}") for n in (1, 2)]
            expect(all("inserted 200 " in edit.said for edit in edits), edits[0].said)
            seconds = max(edit.seconds for edit in edits)
            report.target(
                "A triple on each of 200 of one work's signatures", "1 s", f"{figure(seconds)} s", seconds < 1
            )


def large_store(options: argparse.Namespace, report: Report) -> None:
    data = generated(options, options.large)
    memory, works = data.load["peak_resident"] / 1e9, data.load["works"]
    measured = f"{figure(memory)} GB, in {figure(data.load['seconds'])} s; {figure(data.load['disk'] / 1e9)} GB on disk"
    report.target(f"Loading {works:,} works", "1.5 GB", measured, memory < 1.5)
    # The store is too large to copy, so each run adds other works.
    counter = data.folder / "added.json"
    start = json.loads(counter.read_text()) if counter.exists() else options.large
    counter.write_text(json.dumps(start + NEW_WORKS))
    collection = Collection(start + NEW_WORKS, f"{SEED}/{start}")
    with tempfile.TemporaryDirectory(dir=options.work) as name:
        folder = Path(name)
        pair, path = Pair(Offprint(options.offprint, folder / "store"), folder, report), folder / "new.jsonl"
        path.write_bytes(
            json_lines([record for n in range(start, start + NEW_WORKS) for _, record in collection.records(n)])
        )
        alone = pair.offprint.run("load", path).seconds
        added = data.offprint.run("load", path)
        expect(f"holds {works - options.large + start + NEW_WORKS:,} works" in added.said, added.said)
        with (folder / "new.nt").open("wb") as triples:
            pair.offprint.run("dump", output=triples)
        theirs = pair.oxigraph("load", "-f", folder / "new.nt").seconds
    measured = f"{figure(added.seconds / alone)} times: {figure(added.seconds)} s against {figure(alone)} s"
    measured += f"; oxigraph loads them alone in {figure(theirs)} s"
    job = f"{NEW_WORKS:,} new works into a store of {start:,}"
    report.target(job, "3 times their load into an empty store", measured, added.seconds <= 3 * alone)


ON_THE_CORPUS: dict[str, Callable[[Pair], None]] = {
    "update": large_update,
    "small": small_writes,
    "correct": one_more_correction,
    "graph": named_graph,
}


def main() -> None:
    parser = arguments(__doc__)
    jobs = ["load", *ON_THE_CORPUS, "crowded", "large"]
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    parser.add_argument("--large", type=int, default=1_000_000, metavar="WORKS", help="the size of the large store")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    report = Report(options.work, "writes", "Writes")
    corpus = dataset(options, "corpus") if set(options.jobs) & {"load", *ON_THE_CORPUS} else None
    if corpus and ("load" in options.jobs or not (corpus.folder / "stock").exists()):
        first_load(corpus, report)
    for name, job in ON_THE_CORPUS.items():
        if corpus and name in options.jobs:
            with pair_of(corpus, report) as pair:
                job(pair)
    if "crowded" in options.jobs:
        crowded_works(options, report)
    if "large" in options.jobs:
        large_store(options, report)
    print("\n".join([str(report.path), *report.tables["Targets"]]))


if __name__ == "__main__":
    main()
