"""Writes seeded, made-up Crossref, OpenAlex and dblp records into DIR/generated-N/records, as zstd JSON Lines."""

import argparse
import io
import json
import shutil
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import zstandard
from harness.records import Collection, Record
from harness.report import require_disk, say

PART = 25_000
SEED = 1
BYTES_A_WORK = 250


def json_lines(records: list[Record]) -> bytes:
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
    return "".join([encode(record) + "\n" for record in records]).encode()


def write_part(folder: Path, works: int, start: int) -> None:
    collection = Collection(works, f"{SEED}/{start}")
    lines: dict[str, list[bytes]] = defaultdict(list)
    for number in range(start, min(start + PART, works)):
        for source, record in collection.records(number):
            lines[source].append(json_lines([record]))
    for source, part in lines.items():
        (folder / f"{source}-{start // PART:04}.jsonl.zst").write_bytes(zstandard.compress(b"".join(part), 1))


def generate(work: Path, works: int) -> Path:
    """The folder of records, which is written unless it is there."""
    folder = work / f"generated-{works}" / "records"
    if not folder.exists():
        require_disk(work, works * BYTES_A_WORK)
        say(f"generating {works:,} works")
        draft = folder.with_suffix(".partial")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        with ProcessPoolExecutor() as pool:
            list(pool.map(partial(write_part, draft, works), range(0, works, PART)))
        draft.rename(folder)
    return folder


def refreshed(folder: Path, count: int, edition: int) -> list[Record]:
    """Newer versions of Crossref records from all over the collection, with another title, count and byline."""
    parts = sorted(folder.glob("crossref-*"))
    records = []
    for index, part in enumerate(parts):
        share = len(range(index, count, len(parts)))
        lines = io.BytesIO(zstandard.decompress(part.read_bytes())).readlines()
        records += [json.loads(line) for line in lines[:: max(len(lines) // max(share, 1), 1)][:share]]
    for record in records:
        record["indexed"] = {"date-time": f"{2026 + edition}-01-01T00:00:00Z"}
        record["title"] = [f"{record['title'][0]}, edition {edition}"]
        record["is-referenced-by-count"] += edition
        record["author"].append({"given": "Ann", "family": f"Test{'x' * edition}"})
    return records


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100_000], metavar="N")
    parser.add_argument("--refreshed", type=int, metavar="N", help="also write newer versions of N records")
    options = parser.parse_args()
    for works in options.sizes:
        folder = generate(options.work, works)
        say(str(folder))
        if options.refreshed:
            folder.with_name("refreshed.jsonl").write_bytes(json_lines(refreshed(folder, options.refreshed, 1)))


if __name__ == "__main__":
    main()
