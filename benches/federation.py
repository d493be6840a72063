"""Joins local DOIs with a loopback endpoint, in offprint and in stock oxigraph, and prints a Markdown table."""

import argparse
import csv
import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

from pyoxigraph import QueryResultsFormat, QuerySolutions, RdfFormat, Store

DBLP = "https://sparql.dblp.org/sparql"
PREFIXES = "PREFIX dblp: <https://dblp.org/rdf/schema#> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n"
QUERY = (
    PREFIXES
    + """SELECT ?work ?record ?title ?year {
    ?work dblp:doi ?doi .
    SERVICE <%s> { ?record dblp:doi ?doi ; dblp:title ?title ; dblp:yearOfPublication ?year } }"""
)
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}


@dataclass
class Traffic:
    requests: int = 0
    rows: int = 0
    size: int = 0


class Endpoint(ThreadingHTTPServer):
    """It sends standard JSON results: stock oxigraph cannot read the `meta` member that dblp adds."""

    def __init__(self, works: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.traffic, self.store = f"http://127.0.0.1:{self.server_port}/sparql", Traffic(), Store()
        records = (
            f"""<https://dblp.org/rec/conf/test/W{n}> dblp:doi <https://doi.org/10.5555/W{n}> ;
            dblp:title "Work {n}." ; dblp:yearOfPublication "{2000 + n % 25}"^^xsd:gYear ."""
            for n in range(works)
        )
        self.store.bulk_load(PREFIXES + "\n".join(records), RdfFormat.TURTLE)


class Handler(BaseHTTPRequestHandler):
    server: Endpoint

    def do_POST(self) -> None:
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        solutions = self.server.store.query(
            parse_qs(text)["query"][0] if "form" in self.headers["Content-Type"] else text
        )
        assert isinstance(solutions, QuerySolutions)
        body = solutions.serialize(format=QueryResultsFormat.JSON) or b""
        traffic = self.server.traffic
        traffic.requests += 1
        traffic.rows += body.count(b'"record":')
        traffic.size += len(body)
        self.send_response(200)
        self.send_header("Content-Type", "application/sparql-results+json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def run(*command: str | Path, stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, env=ENVIRONMENT)
    if done.returncode:
        sys.exit(f"{command[0]} failed: {done.stderr}")
    return done.stdout


def measure(command: list[str | Path], endpoint: Endpoint, runs: int) -> tuple[float, Traffic, list[list[str]]]:
    """The median seconds of a whole command, and the traffic and sorted rows of its last run."""
    seconds = []
    for _ in range(runs):
        endpoint.traffic, start = Traffic(), time.perf_counter()
        output = run(*command)
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), endpoint.traffic, sorted(list(csv.reader(io.StringIO(output)))[1:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--offprint", type=Path, required=True, help="the program, in a release build")
    parser.add_argument("--oxigraph", type=Path, default=Path(sys.executable).with_name("oxigraph"))
    parser.add_argument("--local", type=int, default=1000, help="DOIs in the store")
    parser.add_argument("--remote", type=int, default=100_000, help="works at the endpoint")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    with Endpoint(options.remote) as endpoint, tempfile.TemporaryDirectory() as folder:
        threading.Thread(target=endpoint.serve_forever, daemon=True).start()
        ours, theirs = Path(folder, "offprint"), Path(folder, "oxigraph")
        held = (n * options.remote // options.local for n in range(options.local))
        records = ({"DOI": f"10.5555/w{n}", "type": "journal-article", "title": [f"Work {n}"]} for n in held)
        run(options.offprint, "load", "--store", ours, "-", stdin="\n".join(map(json.dumps, records)))
        triples = run(options.offprint, "dump", "--store", ours, "--format", "nt")
        run(options.oxigraph, "load", "--location", theirs, "--format", "nt", stdin=triples)
        commands: dict[str, list[str | Path]] = {
            "offprint": [options.offprint, "query", "--store", ours, "--format=csv"]
            + [f"--service={DBLP}={endpoint.url}", QUERY % DBLP],
            run(options.oxigraph, "--version").strip(): [options.oxigraph, "query", "--location", theirs]
            + ["--results-format=csv", "--query", QUERY % endpoint.url],
        }
        results = {name: measure(command, endpoint, options.runs) for name, command in commands.items()}
        endpoint.shutdown()

    (our_seconds, _, our_rows), (their_seconds, _, their_rows) = results.values()
    if our_rows != their_rows or len(our_rows) != options.local:
        sys.exit(f"The answers differ: {len(our_rows)} and {len(their_rows)} rows, of {options.local} expected.")
    print(f"{options.local:,} local DOIs, {options.remote:,} remote works; the median of {options.runs} runs.\n")
    print("| Program | Requests | Rows transferred | MB transferred | Seconds |\n|---|--:|--:|--:|--:|")
    for name, (seconds, traffic, _) in results.items():
        print(f"| {name} | {traffic.requests:,} | {traffic.rows:,} | {traffic.size / 1e6:.2f} | {seconds:.3f} |")
    print(f"\nBoth give the same {len(our_rows):,} rows; offprint is {their_seconds / our_seconds:.1f} times as fast.")


if __name__ == "__main__":
    main()
