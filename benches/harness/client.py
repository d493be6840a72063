"""Asking a SPARQL endpoint over one kept-alive connection, and timing it."""

import csv
import http.client
import io
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlencode

HOST = "127.0.0.1"
CSV, N_TRIPLES = "text/csv", "application/n-triples"
SLOW_SECONDS = 0.7
REPEAT_SECONDS = 0.15
MAX_RUNS = 50

csv.field_size_limit(2**30)


class Refused(Exception):
    """The endpoint answered with an error."""


@dataclass
class Client:
    port: int
    path: str = "/sparql"
    parameters: dict[str, str] = field(default_factory=dict)
    accept: str = CSV
    connection: http.client.HTTPConnection = field(init=False)

    def __post_init__(self) -> None:
        self.connection = http.client.HTTPConnection(HOST, self.port)

    def address(self, query: str) -> str:
        return f"{self.path}?{urlencode({'query': query} | self.parameters)}"

    def request(self, path: str, form: dict[str, str] | None, timeout: float) -> bytes:
        deadline, connection = time.monotonic() + timeout, self.connection
        headers = {"Accept": self.accept, "Content-Type": "application/x-www-form-urlencoded"} if form else {}
        try:
            if connection.sock is None:
                connection.connect()
            connection.sock.settimeout(timeout)
            connection.request("POST" if form else "GET", path, urlencode(form).encode() if form else None, headers)
            response, pieces = connection.getresponse(), []
            while piece := response.read(1 << 20):
                pieces.append(piece)
                if time.monotonic() > deadline:
                    raise TimeoutError
        except (OSError, http.client.HTTPException):
            connection.close()
            raise
        # Virtuoso marks an answer that it cut short at its time limit.
        if response.getheader("X-SQL-State") == "S1TAT":
            raise TimeoutError
        if response.status != 200:
            first_line = b"".join(pieces).decode(errors="replace").strip().partition("\n")[0]
            raise Refused(f"{response.status} {first_line[:200]}")
        return b"".join(pieces)

    def ask(self, query: str, timeout: float = 300) -> bytes:
        return self.request(self.path, {"query": query} | self.parameters, timeout)

    def rows(self, query: str) -> list[list[str]]:
        return table(self.ask(query))[1:]

    def reconnect(self) -> None:
        """Servers close idle connections, and connecting is no part of a query's time."""
        self.connection.close()
        self.connection.connect()


def table(answer: bytes) -> list[list[str]]:
    """The header, then the rows. A row of one unbound value is an empty line."""
    return [row or [""] for row in csv.reader(io.StringIO(answer.decode(errors="replace"), newline=""))]


@dataclass
class Timing:
    seconds: float
    answer: bytes = b""
    timed_out: bool = False
    error: str = ""

    @property
    def answered(self) -> bool:
        return not self.timed_out and not self.error

    def outcome(self) -> dict[str, object]:
        return {"seconds": self.seconds, "timed_out": self.timed_out, "error": self.error}


def typical_seconds(run: Callable[[], float]) -> float:
    """A slow query's only run; for any other, the median of the runs after a first that warms the caches."""
    first = run()
    if first > SLOW_SECONDS:
        return first
    runs = [run()]
    while sum(runs) < REPEAT_SECONDS and len(runs) + 1 < MAX_RUNS:
        runs.append(run())
    return statistics.median(runs)


def measure(client: Client, query: str, timeout: float) -> Timing:
    answer = b""

    def run() -> float:
        nonlocal answer
        started = time.perf_counter()
        answer = client.ask(query, timeout)
        return time.perf_counter() - started

    try:
        client.reconnect()
        seconds = typical_seconds(run)
    except TimeoutError:
        return Timing(timeout, timed_out=True)
    except (Refused, OSError, http.client.HTTPException) as error:
        return Timing(timeout, error=str(error) or type(error).__name__)
    return Timing(seconds, answer)
