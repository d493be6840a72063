"""Fluree and maplib, which are libraries: each runs in a child process that can be ended and started again.

The timed span is one call from Python, inside that process, from the query's text to its whole result in memory:

- Fluree: `Snapshot.query`, on a bulk-loaded and fully indexed ledger on disk. It returns Python's own values.
- maplib: `Model.query(solution_mappings=True)`, in memory, with the objects of every predicate indexed. It returns a
  Polars data frame.

So it has parsing, planning, evaluation and the decoding of terms. Unlike a server's time, it has no HTTP and no CSV:
the CSV that is compared is written afterwards. Python's garbage collector is off.

The child has a network namespace of its own, with no interface up, so it can reach no host.
"""

import math
import os
import shutil
import subprocess
import sys
import time
from importlib.metadata import version
from multiprocessing import Pipe
from pathlib import Path
from typing import Any, TypeVar

from .client import Refused, Timing, typical_seconds
from .data import Dataset, remembered, size
from .program import ENVIRONMENT, anonymous_memory
from .report import say
from .servers import installed

MEMORY_LIMIT = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2
WATCH_SECONDS = 0.1

Started = TypeVar("Started", bound="Embedded")


class Child:
    """One process of `child.py`."""

    def __init__(self, package: str, path: Path, log: Path) -> None:
        self.pipe, theirs = Pipe()
        self.log = log
        offline = [installed("unshare"), "--map-root-user", "--net"]
        with theirs, log.open("wb") as output:
            self.process = subprocess.Popen(
                [*offline, sys.executable, "-m", "harness.child", package, str(path), str(theirs.fileno())],
                cwd=Path(__file__).parents[1],
                env=ENVIRONMENT,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[theirs.fileno()],
            )

    def call(self, method: str, *arguments: str, timeout: float = math.inf) -> Any:
        """A call that panics, or takes too much time or memory, ends the process."""
        deadline = time.monotonic() + timeout
        try:
            self.pipe.send((method, arguments))
            while not self.pipe.poll(WATCH_SECONDS):
                if time.monotonic() > deadline:
                    self.end()
                    raise TimeoutError
                if anonymous_memory(self.process.pid) > MEMORY_LIMIT:
                    self.end()
                    raise Refused(f"it took over {MEMORY_LIMIT / 2**30:.0f} GiB of memory")
            value, error = self.pipe.recv()
        except (EOFError, ConnectionError):
            self.end()
            raise Refused(f"its process ended: {self.log.read_text(errors='replace')[-200:]}") from None
        if error:
            # A panic poisons maplib's lock, so that every later query would fail too.
            if error.startswith("PanicException"):
                self.end()
            raise Refused(error)
        return value

    def end(self) -> None:
        self.process.kill()
        self.process.wait()
        self.pipe.close()


class Embedded:
    name: str
    load: dict[str, Any]

    def __init__(self, package: str, path: Path, data: Dataset, timeout: float) -> None:
        self.package, self.path, self.timeout = package, path, timeout
        self.log = data.folder / f"{package}.log"
        self.version = f"{self.name} {version(package)}"
        self.child: Child | None = None
        self.start_seconds = 0.0

    def __enter__(self: Started) -> Started:
        return self

    def __exit__(self, *_: object) -> None:
        if self.child:
            self.child.end()

    def running(self) -> Child:
        if self.child is None or self.child.process.poll() is not None:
            say(f"starting {self.name}")
            self.child = Child(self.package, self.path, self.log)
            try:
                self.start_seconds = self.child.call("open")
            except Refused as error:
                sys.exit(f"{self.name} did not start: {error}")
        return self.child

    def time(self, query: str) -> Timing:
        child = self.running()

        def run() -> float:
            # A late query is left to finish for as long as starting again would take. It still counts as timed out.
            seconds = float(child.call("query", query, timeout=self.timeout + self.start_seconds))
            if seconds > self.timeout:
                raise TimeoutError
            return seconds

        try:
            return Timing(typical_seconds(run), child.call("answer"))
        except TimeoutError:
            return Timing(self.timeout, timed_out=True)
        except Refused as error:
            return Timing(self.timeout, error=str(error))


class Fluree(Embedded):
    name = "Fluree"

    def __init__(self, data: Dataset, timeout: float) -> None:
        super().__init__("fluree", data.folder / "fluree", data, timeout)
        self.load = remembered(data.folder / "fluree.json", lambda: self.bulk_load(data.triples()))

    def bulk_load(self, triples: Path) -> dict[str, Any]:
        say("loading Fluree")
        shutil.rmtree(self.path, ignore_errors=True)
        child = Child(self.package, self.path, self.log)
        try:
            seconds = child.call("load", str(triples))
        except Refused as error:
            sys.exit(f"Fluree did not load the triples: {error}")
        finally:
            child.end()
        return {"seconds": seconds, "disk": size(self.path), "version": self.version}


class Maplib(Embedded):
    """Its open edition keeps nothing on disk, so every start reads the triples again."""

    name = "maplib"

    def __init__(self, data: Dataset, timeout: float) -> None:
        super().__init__("maplib", data.triples(), data, timeout)
        self.load = remembered(data.folder / "maplib.json", self.measure_load)

    def measure_load(self) -> dict[str, Any]:
        with self:
            memory = anonymous_memory(self.running().process.pid)
        return {"seconds": self.start_seconds, "disk": 0, "memory": memory, "version": self.version}
