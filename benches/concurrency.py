"""Look-ups by many clients beside stock oxigraph's server, and right answers for many more during a load."""

import http.client
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from statistics import quantiles

from generate import json_lines
from harness import workload
from harness.answers import disagreement
from harness.client import Client, Refused
from harness.constants import constants
from harness.data import Dataset, arguments, dataset
from harness.records import Collection
from harness.report import Report, figure, say
from harness.servers import OffprintServer, Oxigraph
from harness.throughput import CLIENTS, throughput

MIXED_CLIENTS = 64
MIXED = ("02-author-works", "03-coauthors", "04-per-year", "06-top-venues", "10-cocitation", "13-contains", "19-values")


@dataclass
class Transcript:
    """What one client got. Answers are judged afterwards, when those of the new graph are known."""

    answers: list[tuple[str, bytes, bool]] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    faults: Counter[str] = field(default_factory=Counter)


def keep_asking(
    port: int, groups: list[list[str]], seed: int, loaded: threading.Event, stop: threading.Event
) -> Transcript:
    client, choose, transcript = Client(port), random.Random(seed).choice, Transcript()
    distinct: dict[bytes, bytes] = {}
    while not stop.is_set():
        query, is_after_load, started = choose(choose(groups)), loaded.is_set(), time.perf_counter()
        try:
            answer = client.ask(query, 60)
        except Refused as error:
            transcript.faults[f"refused: {error}"] += 1
        except (OSError, http.client.HTTPException) as error:
            transcript.faults[f"dropped: {type(error).__name__}"] += 1
        else:
            transcript.seconds.append(time.perf_counter() - started)
            transcript.answers.append((query, distinct.setdefault(answer, answer), is_after_load))
    client.connection.close()
    return transcript


def judge(transcripts: list[Transcript], old: dict[str, bytes], new: dict[str, bytes]) -> Counter[str]:
    """An answer is of the old graph or the new; of the new once the load has ended, or the client has seen it."""

    @cache
    def matches(query: str, answer: bytes) -> tuple[bool, ...]:
        return tuple(disagreement(query, expected[query], answer) is None for expected in (old, new))

    verdicts: Counter[str] = Counter()
    for transcript in transcripts:
        has_seen_new = False
        for query, answer, is_after_load in transcript.answers:
            is_old, is_new = matches(query, answer)
            if is_new:
                verdicts["same in both graphs" if is_old else "new graph"] += 1
                has_seen_new |= not is_old
            else:
                verdicts["wrong" if not is_old else "stale" if has_seen_new or is_after_load else "old graph"] += 1
    return verdicts


def during_load(data: Dataset, groups: list[list[str]], old: dict[str, bytes], works: int, report: Report) -> None:
    collection, records = Collection(works, "during a load"), data.folder / "during-load.jsonl"
    numbers = range(data.works, data.works + works)
    records.write_bytes(json_lines([record for number in numbers for _, record in collection.records(number)]))
    loaded, stop = threading.Event(), threading.Event()
    with data.copy() as copy:
        with OffprintServer(copy) as server, ThreadPoolExecutor(MIXED_CLIENTS) as pool:
            say(f"loading {works:,} works beside {MIXED_CLIENTS} clients")
            port = server.client.port
            clients = [pool.submit(keep_asking, port, groups, seed, loaded, stop) for seed in range(MIXED_CLIENTS)]
            try:
                time.sleep(1)
                load = copy.run("load", records)
                loaded.set()
                time.sleep(2)
            finally:
                stop.set()
            transcripts = [client.result() for client in clients]
        with OffprintServer(copy, "--engine", "oxigraph") as reference:
            new = {query: reference.client.ask(query) for query in old}
    verdicts = sum((transcript.faults for transcript in transcripts), judge(transcripts, old, new))
    for verdict, count in sorted(verdicts.items()):
        report.row(f"{MIXED_CLIENTS} clients during a load", {"Answer": verdict, "Count": f"{count:,}"})
    percentiles = quantiles([seconds * 1000 for transcript in transcripts for seconds in transcript.seconds], n=100)
    times = {"Median, ms": percentiles[49], "99th percentile, ms": percentiles[98], "The load, s": load.seconds}
    report.row("Their waiting", {name: figure(value) for name, value in times.items()})
    report.record("during a load", "answers", verdicts)
    report.record("during a load", "times", times)
    right = verdicts["old graph"] + verdicts["new graph"] + verdicts["same in both graphs"]
    is_met = right == verdicts.total() and verdicts["old graph"] > 0 and verdicts["new graph"] > 0
    target = "answers from both graphs, none wrong, refused or dropped"
    report.target(f"{MIXED_CLIENTS} clients during a load", target, f"{right:,} of {verdicts.total():,} right", is_met)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--data", choices=["corpus", "generated"], default="corpus")
    parser.add_argument("--works", type=int, default=100_000, help="how many to generate")
    parser.add_argument("--load", type=int, default=1000, metavar="WORKS", help="how many to load beside the clients")
    parser.add_argument("--seconds", type=int, default=3, help="the length of each run for throughput")
    options = parser.parse_args()
    if not (data := dataset(options, options.data)):
        return
    report = Report(options.work, "concurrency", f"Many clients, on {data.name}")
    with Oxigraph(data, 60) as stock, OffprintServer(data.offprint) as ours:
        picked = constants(data, ours.client)
        by_doi, by_person = workload.look_ups(picked).values()
        own_rate, stock_rate = (throughput(server, by_doi, options.seconds) for server in (ours, stock))
        report.record("throughput", "a work by DOI", {ours.name: own_rate, stock.name: stock_rate})
        measured = f"offprint {own_rate:,.0f}; oxigraph {stock_rate:,.0f} a second"
        report.target(f"DOI look-ups, {CLIENTS} clients", "half of oxigraph's", measured, own_rate >= stock_rate / 2)
        mixed = [query.text for query in workload.bibliometric(picked["terms"]) if query.name.endswith(MIXED)]
        groups = [by_doi[::20], by_person[::20], mixed]
        stock.client.reconnect()
        old = {query: stock.client.ask(query) for group in groups for query in group}
    during_load(data, groups, old, options.load, report)
    print("\n".join([str(report.path), *report.tables["Targets"]]))


if __name__ == "__main__":
    main()
