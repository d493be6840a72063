"""What the benchmarks of matching share: a scratch store, the links that it gets, and precision at recall."""

import argparse
import csv
import io
import json
import os
import subprocess
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .program import ENVIRONMENT, Offprint
from .records import Record

Row = dict[str, str]
FITTED, HELD_OUT = "fitted on", "held out"
SOME_REJECTED = 3

csv.field_size_limit(1 << 30)


@dataclass
class Options:
    binary: Path
    data: Path
    # Only of the part that the rules were fitted on, so that the other stays unseen.
    lists_errors: bool


def options(description: str | None) -> Options:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--offprint", type=Path, default=Path("offprint"), metavar="PATH", help="the program")
    parser.add_argument("--errors", action="store_true", help="list the errors in the part that is for fitting")
    arguments = parser.parse_args()
    data = os.environ.get("OFFPRINT_TEST_DATA") or parser.error("OFFPRINT_TEST_DATA is not set")
    return Options(arguments.offprint, Path(data), arguments.errors)


def part_of(key: str) -> str:
    return HELD_OUT if zlib.crc32(key.encode()) % 2 else FITTED


class Trial(Offprint):
    def output(self, name: str, *arguments: object, text: str = "") -> str:
        words = [str(word) for word in self.command(name, *arguments)]
        done = subprocess.run(words, input=text, capture_output=True, encoding="utf-8", env=ENVIRONMENT)
        if done.returncode not in (0, SOME_REJECTED):
            raise SystemExit(f"{' '.join(words)} ended with status {done.returncode}:\n{done.stderr[-2000:]}")
        return done.stdout

    def load(self, records: Iterable[Record]) -> None:
        self.output("load", "--omit", "legacy", "-", text="".join(json.dumps(record) + "\n" for record in records))

    def rows(self, query: str, *arguments: str) -> list[Row]:
        return list(csv.DictReader(io.StringIO(self.output("query", query, "--format", "csv", *arguments))))

    def link(self) -> list[Row]:
        self.output("link")
        return list(csv.DictReader(io.StringIO(self.output("link", "--show"))))


@contextmanager
def trial(binary: Path) -> Iterator[Trial]:
    with tempfile.TemporaryDirectory() as folder:
        yield Trial(binary, Path(folder, "store"))


@dataclass
class Score:
    right: int = 0
    given: int = 0
    wanted: int = 0

    @property
    def precision(self) -> float:
        return self.right / max(1, self.given)

    @property
    def recall(self) -> float:
        return self.right / max(1, self.wanted)

    def add(self, given: set[str], wanted: set[str]) -> None:
        self.right += len(given & wanted)
        self.given += len(given)
        self.wanted += len(wanted)

    def verdict(self, target: tuple[float, float] | None) -> str:
        if target is None:
            return "none"
        is_met = self.precision >= target[0] and self.recall >= target[1]
        return f"{target[0]} at {target[1]}: {'met' if is_met else 'missed'}"

    def __str__(self) -> str:
        return f"{self.precision:.3f} at {self.recall:.3f}"


def print_table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
