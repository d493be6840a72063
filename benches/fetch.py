"""Fetching generated works by DOI from loopback stand-ins that set no limit, beside loading them from disk."""

import argparse
import contextlib
import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from generate import SEED, json_lines
from harness.data import Dataset, arguments
from harness.program import ENVIRONMENT, Offprint, Usage
from harness.records import Collection, doi
from harness.report import Report, figure, require_disk, say

TIME_LIMIT_RATIO, MEMORY_LIMIT_GB = 1.5, 2
BYTES_A_WORK = 3_000
TESTS = Path(__file__).resolve().parents[1] / "tests"


def write_works(folder: Path, works: int) -> None:
    require_disk(folder, works * BYTES_A_WORK)
    say(f"generating {works:,} works")
    collection = Collection(works, str(SEED))
    with (folder / "crossref.jsonl").open("wb") as crossref, (folder / "openalex.jsonl").open("wb") as openalex:
        for number in range(works):
            work = collection.work(number)
            crossref.write(json_lines([collection.crossref(work)]))
            openalex.write(json_lines([collection.openalex(work)]))
    (folder / "dois.txt").write_text("".join(f"{doi(number)}\n" for number in range(works)))


@contextlib.contextmanager
def stand_ins(files: list[Path], requests: dict[str, int]) -> Iterator[list[str]]:
    """The tests' stand-ins, in a process of their own. Gives the flags that lead to them, and counts the requests."""
    command = [sys.executable, "-m", "support.registries", *map(str, files)]
    with subprocess.Popen(command, cwd=TESTS, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout
        yield [f"--api={source}={url}" for source, url in json.loads(process.stdout.readline()).items()]
        requests.update(json.loads(process.communicate()[0]))


def report_run(sources: str, command: str, usage: Usage, requests: int, report: Report) -> None:
    cells = {
        "Sources": sources,
        "Command": command,
        "Requests": f"{requests:,}",
        "Time, s": figure(usage.seconds),
        "Peak resident, GB": figure(usage.peak_resident / 1e9),
    }
    report.row("Runs", cells)
    report.record(command, sources, asdict(usage))


def compare(folder: Path, sources: list[str], options: argparse.Namespace, report: Report) -> None:
    name, files = " and ".join(sources), [folder / f"{source}.jsonl" for source in sources]
    loaded = Dataset(f"{folder.name}/{'-'.join(sources)}", files, options.works, options).load
    report_run(name, "load", Usage(**{field: loaded[field] for field in Usage.__annotations__}), 0, report)
    program, requests = Offprint(options.offprint, folder / "fetched"), dict[str, int]()
    shutil.rmtree(program.store, ignore_errors=True)
    with stand_ins(files, requests) as flags:
        fetched = program.run("fetch", folder / "dois.txt", "--from", ",".join(sources), *flags)
    if not re.search(f"holds {loaded['works']:,} works in {loaded['triples']:,} triples", fetched.said):
        sys.exit(f"The fetched graph is not the loaded one:\n{fetched.said}\n{loaded['said']}")
    report_run(name, "fetch FILE", fetched, sum(requests.values()), report)
    with stand_ins(files, requests) as flags:
        updated = program.run("fetch", *flags)
    report_run(name, "fetch", updated, sum(requests.values()), report)
    shutil.rmtree(program.store)
    ratio, memory = fetched.seconds / loaded["seconds"], fetched.peak_resident / 1e9
    report.target(f"Time, {name}", f"{TIME_LIMIT_RATIO} times a load", figure(ratio), ratio <= TIME_LIMIT_RATIO)
    report.target(f"Memory, {name}", f"{MEMORY_LIMIT_GB} GB", f"{figure(memory)} GB", memory < MEMORY_LIMIT_GB)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--works", type=int, default=100_000, metavar="N")
    # Only times from the same run can be compared.
    parser.set_defaults(reload=True)
    options = parser.parse_args()
    # The one key that the stand-in takes.
    ENVIRONMENT["OPENALEX_API_KEY"] = "key-for-tests-0123456789"
    folder = options.work / f"fetch-{options.works}"
    write_works(folder, options.works)
    report = Report(options.work, "fetch", "Fetching")
    for sources in (["crossref"], ["crossref", "openalex"]):
        compare(folder, sources, options, report)
    print("\n".join([str(report.path), *report.tables["Runs"], *report.tables["Targets"]]))


if __name__ == "__main__":
    main()
