"""The collections that are measured. Each keeps its records, store and peers' databases in a folder, for reuse."""

import argparse
import contextlib
import hashlib
import json
import os
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from generate import generate

from .program import Offprint
from .report import require_disk, say

CORPUS_FOLDERS = ["crossref", "openalex", "dblp/search-api"]
CORPUS_WORKS = 33_000
# With room for the files that a load spools.
STORE_BYTES_A_WORK = 25_000


def arguments(description: str | None) -> argparse.ArgumentParser:
    # Leaving by an exception stops the servers.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--offprint", type=absolute, required=True, metavar="PATH", help="a release build")
    parser.add_argument("--work", type=absolute, required=True, metavar="DIR", help="for data, stores and results")
    parser.add_argument("--reload", action="store_true", help="load again, instead of reusing stores and load times")
    parser.add_argument("--reload-store", action="store_true", help="load offprint again, and keep what the peers have")
    return parser


def absolute(path: str) -> Path:
    return Path(path).resolve()


def test_data() -> Path | None:
    return Path(os.environ["OFFPRINT_TEST_DATA"]) if os.environ.get("OFFPRINT_TEST_DATA") else None


def size(path: Path, pattern: str = "**/*") -> int:
    return sum(file.stat().st_size for file in path.glob(pattern) if file.is_file())


def remembered(path: Path, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    if not path.exists():
        path.write_text(json.dumps(compute(), indent=1))
    return dict(json.loads(path.read_text()))


@dataclass
class Dataset:
    name: str
    inputs: list[Path]
    works: int
    options: argparse.Namespace

    def __post_init__(self) -> None:
        # All that derives from one load lies here, and goes with it.
        self.folder: Path = self.options.work / self.name / "loaded"
        self.offprint = Offprint(self.options.offprint, self.folder / "store")
        if self.options.reload or not (self.folder / "load.json").exists():
            shutil.rmtree(self.folder, ignore_errors=True)
            require_disk(self.folder, self.works * STORE_BYTES_A_WORK)
        elif self.options.reload_store:
            self.reload_store()
        self.load = remembered(self.folder / "load.json", self.measure_load)
        self.is_from_this_build = self.load["build"] == self.build()
        if not self.is_from_this_build:
            say(f"note: another build loaded {self.name}; --reload-store loads it again")

    def reload_store(self) -> None:
        record = self.folder / "load.json"
        triples = json.loads(record.read_text())["triples"]
        shutil.rmtree(self.offprint.store, ignore_errors=True)
        load = self.measure_load()
        if load["triples"] != triples:
            sys.exit(f"This build makes {load['triples']:,} triples, and the peers have {triples:,}. Use --reload.")
        record.write_text(json.dumps(load, indent=1))

    def build(self) -> str:
        return hashlib.sha256(self.offprint.binary.read_bytes()).hexdigest()[:12]

    def measure_load(self) -> dict[str, Any]:
        say(f"loading {self.name}")
        usage, store = self.offprint.run("load", *self.inputs), self.offprint.store
        say(usage.said.strip())
        works, triples = (int(count.replace(",", "")) for count in usage.said.split("holds ")[-1].split()[0:4:3])
        sizes = {"disk": size(store), "index": size(store, "generations/*/index*")}
        return asdict(usage) | sizes | {"works": works, "triples": triples, "build": self.build()}

    @contextlib.contextmanager
    def copy(self) -> Iterator[Offprint]:
        """A store that may be written to."""
        require_disk(self.folder, self.load["disk"] * 2)
        with tempfile.TemporaryDirectory(dir=self.folder) as folder:
            self.offprint.run("backup", folder)
            yield Offprint(self.offprint.binary, Path(folder))

    def triples(self) -> Path:
        path = self.folder / "triples.nt"
        if not path.exists():
            require_disk(self.folder, self.load["triples"] * 700)
            say(f"dumping {self.load['triples']:,} triples")
            with path.with_suffix(".partial").open("wb") as output:
                self.offprint.run("dump", output=output)
            path.with_suffix(".partial").rename(path)
        return path


def generated(options: argparse.Namespace, works: int) -> Dataset:
    return Dataset(f"generated-{works}", [generate(options.work, works)], works, options)


def dataset(options: argparse.Namespace, name: str) -> Dataset | None:
    """`corpus` or `generated`. The corpus is not part of the project, and may be absent."""
    if name == "generated":
        return generated(options, options.works)
    if folder := test_data():
        return Dataset("corpus", [folder / "corpus" / part for part in CORPUS_FOLDERS], CORPUS_WORKS, options)
    say("skipped: the corpus, since OFFPRINT_TEST_DATA is not set")
    return None
