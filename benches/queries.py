"""Times offprint beside stock oxigraph, Virtuoso, Fluree and maplib on the same triples, and compares their answers.

The time of offprint, oxigraph or Virtuoso is from sending a query over HTTP to reading the last byte of its CSV. That
of Fluree or maplib is one call inside its own process, from the query's text to the whole result in memory (Python's
values for Fluree, a data frame for maplib), with no HTTP and no CSV. harness/embedded.py has their set-up.
"""

import argparse
import contextlib
import os
import re
from statistics import geometric_mean, median

from generate import json_lines
from harness import workload
from harness.answers import disagreement
from harness.chart import chart
from harness.client import table
from harness.constants import constants
from harness.data import Dataset, arguments, dataset, test_data
from harness.peers import ENGINES, REUSE_ALL, REUSE_NOTHING, REUSE_TIMEOUTS, Engine, Peer
from harness.ranking import ranking
from harness.records import Collection
from harness.report import Report, figure, say
from harness.results import Result, mean_speedup, milliseconds
from harness.servers import OffprintServer, Oxigraph, Server
from harness.targets import report_speed_targets
from harness.throughput import CLIENTS, throughput
from harness.workload import Query

SUITES = ["bibliometric", "shipped", "sparqloscope"]
SMALL_WRITES = 100
THROUGHPUT_ROUNDS = 3
QUICK = {
    "data": ["corpus"],
    "peers": ["fluree", "maplib"],
    "reuse": REUSE_ALL,
    "skip": ["throughput", "writes"],
    "suffix": "-quick",
}


def chosen_queries(options: argparse.Namespace, ours: Server, terms: dict[str, str], report: Report) -> list[Query]:
    queries = workload.bibliometric(terms) if "bibliometric" in options.suites else []
    if "shipped" in options.suites:
        queries += workload.shipped(terms)
    if "sparqloscope" in options.suites:
        if folder := test_data():
            predicates = {row[0] for row in ours.client.rows("SELECT DISTINCT ?p { ?s ?p ?o }")}
            queries += workload.sparqloscope(folder, predicates)
        else:
            queries.append(Query("sparqloscope", "", left_out="OFFPRINT_TEST_DATA is not set"))
    queries = [query for query in queries if re.search(options.only, query.name)]
    for query in queries:
        if query.left_out:
            report.row("Left out", {"Left out": query.name, "Because": query.left_out}, is_news=False)
    return [query for query in queries if not query.left_out]


def compare(query: Query, ours: OffprintServer, peers: list[Peer], report: Report) -> Result:
    before = ours.reference_evaluations()
    timing = ours.time(query.text)
    result = Result(query, timing, "oxigraph" if ours.reference_evaluations() > before else "index")
    for peer in peers:
        theirs = result.peers[peer.name] = peer.time(query.text)
        if timing.answered and theirs.answered and (how := disagreement(query.text, timing.answer, theirs.answer)):
            result.disagreements[peer.name] = how
    timings = {ours.name: timing} | result.peers
    cells = {name: milliseconds(each) + " (differs)" * (name in result.disagreements) for name, each in timings.items()}
    rows = f"{len(table(timing.answer)[1:]):,}"
    report.row("Times in ms", {"Query": query.name, "Kind": query.kind, "Rows": rows, "Ran on": result.engine} | cells)
    for name, how in result.disagreements.items():
        report.row("Disagreements", {"Query": query.name, "Peer": name, "Its answer": how})
    for name, each in timings.items():
        if each.error:
            report.row("Errors", {"Query": query.name, "Engine": name, "Error": each.error})
        each.answer = b""
    for name in filter(result.is_lost, result.peers):
        times = {"Ours, ms": milliseconds(timing), "Its, ms": milliseconds(result.peers[name])}
        report.row("Queries that we lose", {"Query": query.name, "Lost to": name} | times, is_news=False)
    facts = {"kind": query.kind, "engine": result.engine, "disagreements": result.disagreements, "text": query.text}
    outcomes = {name: each.outcome() for name, each in timings.items()}
    report.record("queries", query.name, facts | outcomes)
    return result


def summarise(results: list[Result], peers: list[str], report: Report) -> None:
    for suite, kind in sorted({(result.query.suite, result.query.kind) for result in results}):
        group = [result for result in results if result.query.suite == suite and result.query.kind == kind]
        cells: dict[str, object] = {"Suite": suite, "Kind": kind, "Queries": len(group)}
        cells["On the index"] = sum(result.engine == "index" for result in group)
        cells["Ours, ms"] = figure(geometric_mean(result.ours.seconds * 1000 for result in group))
        report.row("Geometric means", cells | {f"Against {peer}": mean_speedup(group, peer)[1] for peer in peers})
    report_speed_targets(results, peers, report)


def report_load(data: Dataset, peers: list[Engine], report: Report) -> None:
    ours, triples = data.load, data.load["triples"]
    own_name = "offprint, from JSON" + ("" if data.is_from_this_build else " (another build)")
    for name, load in [(own_name, ours), *((peer.load["version"], peer.load) for peer in peers)]:
        disk = figure(load["disk"] / triples) if load["disk"] else "in memory"
        sizes = {"Load, s": figure(load["seconds"]), "Disk, bytes a triple": disk}
        report.row(f"Loading {ours['works']:,} works, {triples:,} triples", {"Engine": name} | sizes)
        report.record("load", name, load)
    for peer in peers:
        if isinstance(peer, Oxigraph):
            ratio = ours["seconds"] / peer.load["seconds"]
            report.target("Load, index included", "at most twice oxigraph's", f"{figure(ratio)} times", ratio <= 2)
    index = ours["index"] / triples
    report.target("Index size", "at most 30 bytes a triple", figure(index), index <= 30)


def report_throughput(servers: list[Server], look_ups: dict[str, list[str]], seconds: int, report: Report) -> None:
    """The engines take turns, so that a slow spell of the machine does not fall on one of them alone."""
    for name, queries in look_ups.items():
        rounds = [{each.name: throughput(each, queries, seconds) for each in servers} for _ in range(THROUGHPUT_ROUNDS)]
        rates = {server.name: median(turn[server.name] for turn in rounds) for server in servers}
        report.record("throughput", name, rounds)
        measured = "; ".join(f"{engine} {rate:,.0f}" for engine, rate in rates.items()) + " a second"
        is_met = rates[OffprintServer.name] >= max(rates.values())
        report.target(f"Looking up {name}, {CLIENTS} clients", "at least either server's", measured, is_met)


def report_writes(data: Dataset, fresh: Server, queries: list[Query], citing: str, report: Report) -> None:
    """Half of the writes load one new work; the others edit a citation into a work that was there."""
    say(f"making {SMALL_WRITES} small writes")
    collection, ratios, writes = Collection(data.works, "small writes"), {}, []
    with data.copy() as copy:
        for number in range(data.works, data.works + SMALL_WRITES // 2):
            record = data.folder / "small-write.jsonl"
            record.write_bytes(json_lines([collection.crossref(collection.work(number))]))
            edit = f"INSERT DATA {{ {citing} cito:cites <https://doi.org/10.5555/edited.{number}> }}"
            writes += [copy.run("load", record).seconds, copy.run("update", edit).seconds]
        with OffprintServer(copy) as written:
            for query in queries:
                before, after = fresh.time(query.text), written.time(query.text)
                ratios[query.name] = after.seconds / before.seconds
                times = {"Fresh": milliseconds(before), "After": milliseconds(after)}
                report.row(f"After {SMALL_WRITES} small writes, in ms", {"Query": query.name} | times)
    report.record("small writes", "seconds", writes)
    report.record("small writes", "ratios", ratios)
    mean, worst = geometric_mean(ratios.values()), max(ratios, key=ratios.__getitem__)
    measured = (
        f"{figure(mean)} times (geometric mean); {sum(ratio > 2 for ratio in ratios.values())} of {len(ratios)} over "
        f"twice; worst {figure(ratios[worst])} times, {worst}; a write takes {figure(median(writes) * 1000)} ms"
    )
    report.target(f"After {SMALL_WRITES} small writes", "within twice the fresh time", measured, mean <= 2)


def time_queries(queries: list[Query], ours: OffprintServer, peers: list[Peer], report: Report) -> list[Result]:
    results = [compare(query, ours, peers, report) for query in queries]
    for peer in peers:
        if peer.reused:
            report.row("Taken from an earlier run", {"Peer": peer.name, "Times reused": peer.reused})
    return results


def draw(data: Dataset, results: list[Result], report: Report) -> None:
    shown = [result for result in results if result.query.suite == "bibliometric"] or results
    title = f"Time to answer: {data.name}, {data.load['triples']:,} triples. Further left is faster."
    report.path.with_suffix(".svg").write_text(chart(title, shown))


def benchmark(data: Dataset, options: argparse.Namespace) -> None:
    name = f"queries-{data.name}{options.suffix}"
    report = Report(options.work, name, f"Queries on {data.name}")
    engines = [ENGINES[peer](data, options.peer_timeout) for peer in options.peers]
    report_load(data, engines, report)
    with OffprintServer(data.offprint) as ours:
        picked = constants(data, ours.client)
        queries = chosen_queries(options, ours, picked["terms"], report)
        with contextlib.ExitStack() as stack:
            peers = [Peer(engine, data.folder, options.reuse, stack) for engine in engines]
            if options.reuse != REUSE_ALL:
                # Or the first engine to be timed shares the machine with the writing back of the loads.
                os.sync()
            if "throughput" not in options.skip:
                for peer in peers:
                    peer.start()
                servers = [engine for engine in engines if isinstance(engine, Server)]
                report_throughput([ours, *servers], workload.look_ups(picked), options.seconds, report)
            results = time_queries(queries, ours, peers, report)
        if results:
            summarise(results, [peer.name for peer in peers], report)
            draw(data, results, report)
        # Sparqloscope's many queries would triple the time of this step.
        answered = [r.query for r in results if r.ours.answered and r.query.suite != "sparqloscope"]
        if answered and "writes" not in options.skip:
            report_writes(data, ours, answered, picked["terms"]["citing"], report)
    if options.quick and results:
        print(ranking(results), end="\n\n")
    print("\n".join([str(report.path), *report.tables["Targets"]]))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--data", nargs="+", choices=["corpus", "generated"], default=["corpus", "generated"])
    parser.add_argument("--works", type=int, default=100_000, help="how many to generate")
    parser.add_argument("--suites", nargs="*", choices=SUITES, default=SUITES)
    parser.add_argument("--only", default="", metavar="REGEX", help="only the queries whose suite/name matches")
    parser.add_argument("--peers", nargs="*", choices=list(ENGINES), default=list(ENGINES))
    parser.add_argument("--peer-timeout", type=float, default=5, metavar="SECONDS", help="then a lower bound")
    parser.add_argument("--seconds", type=int, default=3, help="the length of each run for throughput")
    parser.add_argument("--skip", nargs="+", choices=["throughput", "writes"], default=[])
    parser.add_argument("--suffix", default="", help="for the names of the results, to keep earlier ones")
    parser.add_argument(
        "--reuse",
        choices=[REUSE_NOTHING, REUSE_TIMEOUTS, REUSE_ALL],
        default=REUSE_NOTHING,
        help="which of the peers' times and answers to take from earlier runs",
    )
    parser.add_argument(
        "--quick",
        action="store_true",
        help="for tuning: list the queries worst first, and default to --data corpus --peers fluree maplib "
        "--reuse all --skip throughput writes --suffix=-quick",
    )
    if parser.parse_args().quick:
        parser.set_defaults(**QUICK)
    options = parser.parse_args()
    for name in options.data:
        if data := dataset(options, name):
            benchmark(data, options)


if __name__ == "__main__":
    main()
