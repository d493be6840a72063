"""How loading, refreshing and querying grow with the number of generated works."""

import contextlib
import json
import sys
from statistics import geometric_mean, median
from typing import Any

from generate import json_lines, refreshed
from harness import workload
from harness.constants import constants
from harness.data import Dataset, arguments, generated
from harness.program import Offprint
from harness.report import Report, figure, say
from harness.results import milliseconds
from harness.servers import OffprintServer
from harness.workload import COLLECTION, LOOK_UP

REFRESHED, ROUNDS = 100, 3

Measures = dict[str, Any]


def report_load(data: Dataset, report: Report) -> None:
    load = data.load
    cells = {
        "Works": f"{load['works']:,}" + ("" if data.is_from_this_build else " (another build)"),
        "Triples": f"{load['triples']:,}",
        "Time, s": figure(load["seconds"]),
        "CPU, s": figure(load["cpu_seconds"]),
        "Peak resident, GB": figure(load["peak_resident"] / 1e9),
        "Peak anonymous, GB": figure(load["peak_anonymous"] / 1e9),
        "Disk, bytes a triple": figure(load["disk"] / load["triples"]),
        "Index, bytes a triple": figure(load["index"] / load["triples"]),
    }
    report.row("Loading", cells)


def time_refresh(data: Dataset, offprint: Offprint) -> float:
    """The median of several refreshes, each with records newer than any that an earlier run loaded."""
    path, counter, seconds = data.folder / "refreshed.jsonl", data.folder / "editions.json", []
    for _ in range(ROUNDS):
        edition = 1 + (json.loads(counter.read_text()) if counter.exists() else 0)
        counter.write_text(str(edition))
        path.write_bytes(json_lines(refreshed(data.inputs[0], REFRESHED, edition)))
        usage = offprint.run("load", path)
        if f" {REFRESHED} refreshed" not in usage.said:
            sys.exit(f"Expected {REFRESHED} refreshed records:\n{usage.said}")
        seconds.append(usage.seconds)
    return median(seconds)


def time_queries(data: Dataset, report: Report) -> dict[str, Measures]:
    measured = {}
    with OffprintServer(data.offprint) as server:
        for query in workload.bibliometric(constants(data, server.client)["terms"]):
            timing = server.time(query.text)
            measured[query.name] = {"kind": query.kind, "seconds": timing.seconds, "answered": timing.answered}
            cells = {"Query": query.name, "Kind": query.kind, "ms": milliseconds(timing), "Error": timing.error}
            report.row(f"Queries on {data.works:,} works", cells)
    return measured


def compare_loads(small: Measures, large: Measures, report: Report) -> None:
    growth, ratio = large["works"] / small["works"], large["seconds"] / small["seconds"]
    limit, memory = 1.2 * growth, large["peak_resident"] / 1e9
    report.target(f"Loading {growth:g} times the works", f"{limit:g} times", f"{figure(ratio)} times", ratio <= limit)
    measured = f"{figure(memory)} GB resident, {figure(large['peak_anonymous'] / 1e9)} GB anonymous"
    report.target(f"Memory to load {large['works']:,} works", "1.5 GB", measured, memory < 1.5)


def compare_queries(small: Measures, large: Measures, growth: float, report: Report) -> None:
    for kind, limit in ((COLLECTION, 1.5 * growth), (LOOK_UP, 2)):
        names = [name for name in small if small[name]["kind"] == kind]
        ratios = {name: large[name]["seconds"] / small[name]["seconds"] for name in names}
        failed = {name for name in names if not (small[name]["answered"] and large[name]["answered"])}
        over = [
            f"{name} {'failed' if name in failed else figure(ratio)}"
            for name, ratio in ratios.items()
            if ratio > limit or name in failed
        ]
        mean = figure(geometric_mean(ratios.values()))
        measured = f"{mean} times (geometric mean of {len(ratios)}); over the limit: {', '.join(over) or 'none'}"
        report.target(f"Each {kind} query on {growth:g} times the works", f"{limit:g} times", measured, not over)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000], metavar="WORKS")
    options = parser.parse_args()
    report = Report(options.work, "scale", "Scale")
    small: Measures = {}
    for works in sorted(options.sizes):
        data = generated(options, works)
        report_load(data, report)
        report.record("load", str(works), data.load)
        if small:
            compare_loads(small["load"], data.load, report)
        queries = time_queries(data, report)
        report.record("queries", str(works), queries)
        if small:
            compare_queries(small["queries"], queries, works / small["load"]["works"], report)
        say(f"refreshing {REFRESHED} records")
        # Other benchmarks reuse the smallest store as it was loaded. Larger ones are too large to copy.
        with contextlib.nullcontext(data.offprint) if small else data.copy() as offprint:
            refresh = time_refresh(data, offprint)
        report.row(f"Refreshing {REFRESHED} records", {"Works": f"{works:,}", "Time, s": figure(refresh)})
        report.record("refresh", str(works), refresh)
        if small:
            ratio = refresh / small["refresh"]
            report.target(f"Refreshing among {works:,} works", "3 times", f"{figure(ratio)} times", ratio <= 3)
        small = small or {"load": data.load, "queries": queries, "refresh": refresh}
    print("\n".join([str(report.path), *report.tables["Targets"]]))


if __name__ == "__main__":
    main()
