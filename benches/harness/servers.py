"""Offprint, stock oxigraph and Virtuoso, each serving the same triples on loopback."""

import http.client
import math
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from string import Template
from typing import Any, TypeVar

from .client import HOST, Client, Refused, Timing, measure
from .data import Dataset, remembered, size
from .program import ENVIRONMENT, Offprint, free_port, run
from .report import say

OWN_TIMEOUT = 30
GRAPH = "urn:offprint:bench"

Started = TypeVar("Started", bound="Server")


def installed(program: str) -> str:
    """Also looks beside Python, where pip puts oxigraph."""
    found = shutil.which(program) or shutil.which(program, path=Path(sys.executable).parent)
    return found or sys.exit(f"`{program}` is not installed; benches/requirements.txt lists what is needed.")


class Server:
    name: str
    stops_at_timeout = True

    def __init__(self, command: Sequence[object], client: Client, log: Path, timeout: float) -> None:
        self.command, self.client, self.log, self.timeout = [str(word) for word in command], client, log, timeout

    def __enter__(self: Started) -> Started:
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=ENVIRONMENT, start_new_session=True
            )
        deadline = time.monotonic() + 120
        try:
            while not self.answers(5):
                if self.process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"{self.name} did not start:\n{self.log.read_text()[-2000:]}")
                time.sleep(0.05)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        # The group is the server and its workers. None of them has unsaved writes.
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.client.connection.close()

    def answers(self, timeout: float) -> bool:
        try:
            return bool(self.client.ask("SELECT ?s { ?s ?p ?o } LIMIT 1", timeout))
        except (OSError, Refused, http.client.HTTPException):
            return False

    def is_busy(self) -> bool:
        def ticks() -> int:
            fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
            return int(fields[11]) + int(fields[12])

        before = ticks()
        time.sleep(0.2)
        return ticks() - before > 2

    def time(self, query: str) -> Timing:
        """Leaves the server idle, so that a query that was given up on takes no core from the next."""
        timing = measure(self.client, query, self.timeout)
        if timing.answered:
            return timing
        is_stuck = timing.timed_out and (not self.stops_at_timeout or all(self.is_busy() for _ in range(8)))
        if is_stuck or self.process.poll() is not None:
            self.__exit__()
            self.__enter__()
        return timing


class OffprintServer(Server):
    name = "offprint"

    def __init__(
        self, offprint: Offprint, *arguments: object, timeout: int = OWN_TIMEOUT, max_memory: int = 4096
    ) -> None:
        port, limits = free_port(), ["--timeout", timeout, "--max-memory", max_memory]
        command = offprint.command("serve", "--bind", f"{HOST}:{port}", *limits, *arguments)
        super().__init__(command, Client(port), offprint.store.with_name(f"offprint-{port}.log"), timeout)

    def __exit__(self, *_: object) -> None:
        self.client.connection.close()
        self.process.terminate()
        try:
            self.process.wait(5)
        except subprocess.TimeoutExpired:
            super().__exit__()

    def reference_evaluations(self) -> int:
        self.client.reconnect()
        metrics = self.client.request("/metrics", None, 10).decode()
        return int(re.findall(r"(?m)^offprint_oxigraph_evaluations_total (\d+)", metrics)[0])


class Oxigraph(Server):
    name = "oxigraph"
    stops_at_timeout = False

    def __init__(self, data: Dataset, timeout: float) -> None:
        program, store, port = installed("oxigraph"), data.folder / "oxigraph", free_port()

        def load() -> dict[str, Any]:
            triples = data.triples()
            shutil.rmtree(store, ignore_errors=True)
            say("loading stock oxigraph")
            steps = [run([program, "load", "-l", store, "-f", triples]), run([program, "optimize", "-l", store])]
            version = run([program, "--version"]).said.strip()
            return {"seconds": sum(step.seconds for step in steps), "disk": size(store), "version": version}

        self.load = remembered(data.folder / "oxigraph.json", load)
        command = [program, "serve-read-only", "-l", store, "--bind", f"{HOST}:{port}"]
        super().__init__(command, Client(port, "/query"), data.folder / "oxigraph.log", timeout)


class Virtuoso(Server):
    name = "Virtuoso"

    def __init__(self, data: Dataset, timeout: float) -> None:
        self.folder, self.sql_port, port = data.folder / "virtuoso", free_port(), free_port()
        if not (data.folder / "virtuoso.json").exists():
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir()
        settings = Template(Path(__file__).with_name("virtuoso.ini").read_text()).substitute(
            folder=self.folder, sql_port=self.sql_port, http_port=port, cores=os.cpu_count(), timeout=math.ceil(timeout)
        )
        (self.folder / "virtuoso.ini").write_text(settings)
        command = [installed("virtuoso-t"), "-f", "-c", self.folder / "virtuoso.ini"]
        client = Client(port, parameters={"default-graph-uri": GRAPH})
        super().__init__(command, client, data.folder / "virtuoso.log", timeout)
        self.load = remembered(data.folder / "virtuoso.json", lambda: self.bulk_load(data.triples()))

    def sql(self, statement: str) -> str:
        # The account that every new Virtuoso database has.
        said = run([installed("isql-vt"), f"{HOST}:{self.sql_port}", "dba", "dba", f"exec={statement};"]).said
        return sys.exit(f"Virtuoso refused {statement}:\n{said}") if "*** Error" in said else said

    def bulk_load(self, triples: Path) -> dict[str, Any]:
        say("loading Virtuoso")
        loaders, pieces = os.cpu_count() or 1, self.folder / "pieces"
        pieces.mkdir()
        run(["split", "-n", f"l/{loaders}", "--additional-suffix=.nt", triples, pieces / "piece"])
        with self, ThreadPoolExecutor(loaders) as pool:
            started = time.perf_counter()
            self.sql(f"ld_dir('{pieces}', '*.nt', '{GRAPH}')")
            list(pool.map(self.sql, ["rdf_loader_run()"] * loaders))
            self.sql("checkpoint")
            seconds = time.perf_counter() - started
            faults = self.sql("SELECT ll_error FROM DB.DBA.LOAD_LIST WHERE ll_error IS NOT NULL")
        if "\n0 Rows" not in faults:
            say(f"warning: Virtuoso did not load all triples:\n{faults}")
        shutil.rmtree(pieces)
        version = re.findall(r"Version (\S+)", self.log.read_text())[0]
        return {"seconds": seconds, "disk": size(self.folder, "virtuoso.db"), "version": f"Virtuoso {version}"}

    def __enter__(self) -> "Virtuoso":
        super().__enter__()
        # Reads its indexes into its buffers, as a server that has run for a while has them.
        for index in ("RDF_QUAD", "RDF_QUAD_POGS"):
            self.sql(f"SELECT MAX(S), COUNT(O), MAX(P), MAX(G) FROM DB.DBA.RDF_QUAD TABLE OPTION (INDEX {index})")
        self.sql("SELECT MAX(LENGTH(RO_VAL)) FROM DB.DBA.RDF_OBJ; SELECT MAX(LENGTH(RI_NAME)) FROM DB.DBA.RDF_IRI")
        return self
