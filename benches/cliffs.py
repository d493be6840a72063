"""Times queries as people write them beside twins that are tuned for the same answer, on the corpus, through `serve`.

A query is `cliffs/NAME.rq`, and its twin, where it has one, `cliffs/NAME.twin.rq`. The query `graph` reads a named
graph, into which a copy of the store is given the triples that its twin reads in the default graph.
"""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

from harness.answers import disagreement, graph_disagreement
from harness.client import CSV, N_TRIPLES, Timing, table
from harness.data import Dataset, arguments, dataset
from harness.program import Offprint
from harness.report import Report, figure, say
from harness.results import milliseconds
from harness.servers import OffprintServer
from harness.workload import with_prefixes

FOLDER = Path(__file__).with_suffix("")
MAX_MEMORY_MB = 1024
TARGET_SECONDS = 3
TARGET_RATIO = 5
GRAPH_CLIFF = "graph"
NAMED_GRAPH = "urn:offprint:named"
NAMED_TRIPLES = "CONSTRUCT { ?s ?p ?o } { VALUES ?p { dblp:authoredBy dblp:primaryCreatorName } ?s ?p ?o }"


@dataclass
class Cliff:
    name: str
    query: str
    twin: str | None

    @property
    def returns_triples(self) -> bool:
        return bool(re.search(r"(?m)^(DESCRIBE|CONSTRUCT)\b", self.query))


def text_of(path: Path) -> str:
    return with_prefixes(re.sub(r"(?m)^#.*\n", "", path.read_text()))


def cliffs(only: str) -> list[Cliff]:
    found = []
    for path in sorted(FOLDER.glob("*.rq")):
        if not path.name.endswith(".twin.rq") and re.search(only, path.stem):
            twin = path.with_suffix(".twin.rq")
            found.append(Cliff(path.stem, text_of(path), text_of(twin) if twin.exists() else None))
    return found


def timed(server: OffprintServer, query: str) -> tuple[Timing, str]:
    """The time, and it in words."""
    before = server.reference_evaluations()
    timing = server.time(query)
    on_oxigraph = server.reference_evaluations() > before
    words = timing.error or f"{milliseconds(timing)} ms"
    return timing, words + " on oxigraph" * on_oxigraph


def against_twin(cliff: Cliff, timing: Timing, twin: Timing) -> tuple[str, bool]:
    """How a query did beside its twin, and whether that meets the target."""
    if not (timing.answered and twin.answered):
        return "not compared", False
    if cliff.returns_triples:
        how = graph_disagreement(timing.answer, twin.answer)
    else:
        how = disagreement(cliff.query, timing.answer, twin.answer)
    ratio = timing.seconds / twin.seconds
    verdict = f"THE TWIN DIFFERS: {how}" if how else "the same answer"
    return f"{figure(ratio)} times; {verdict}", ratio <= TARGET_RATIO and not how


def measure(cliff: Cliff, server: OffprintServer, report: Report) -> None:
    server.client.accept = N_TRIPLES if cliff.returns_triples else CSV
    timing, measured = timed(server, cliff.query)
    facts = {"query": timing.outcome()}
    target = f"{TARGET_SECONDS} s, {MAX_MEMORY_MB:,} MB"
    is_met = timing.answered and timing.seconds <= TARGET_SECONDS
    if timing.answered:
        rows = timing.answer.splitlines() if cliff.returns_triples else table(timing.answer)[1:]
        measured += f" for {len(rows):,} rows"
    if cliff.twin:
        twin, twin_words = timed(server, cliff.twin)
        comparison, is_close = against_twin(cliff, timing, twin)
        facts["twin"] = twin.outcome()
        target += f", {TARGET_RATIO} times its twin"
        measured += f"; twin {twin_words}; {comparison}"
        is_met = is_met and is_close
    report.record("cliffs", cliff.name, facts)
    report.target(cliff.name, target, measured, is_met)


def serve(offprint: Offprint, options: argparse.Namespace) -> OffprintServer:
    return OffprintServer(offprint, timeout=options.timeout, max_memory=MAX_MEMORY_MB)


def measure_graph(cliff: Cliff, data: Dataset, options: argparse.Namespace, report: Report) -> None:
    say("loading a named graph into a copy of the store")
    with data.copy() as copy:
        triples = copy.store / "named.nt"
        with OffprintServer(data.offprint) as server:
            server.client.accept = N_TRIPLES
            triples.write_bytes(server.client.ask(with_prefixes(NAMED_TRIPLES)))
        copy.run("load", "--graph", NAMED_GRAPH, triples)
        with serve(copy, options) as server:
            measure(cliff, server, report)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="only the queries whose name matches")
    parser.add_argument("--timeout", type=int, default=10, metavar="SECONDS", help="the server's time limit")
    options = parser.parse_args()
    data = dataset(options, "corpus")
    if data is None:
        return
    report = Report(options.work, "cliffs", "Queries beside their twins")
    chosen = cliffs(options.only)
    with serve(data.offprint, options) as server:
        for cliff in chosen:
            if cliff.name != GRAPH_CLIFF:
                measure(cliff, server, report)
    for cliff in chosen:
        if cliff.name == GRAPH_CLIFF:
            measure_graph(cliff, data, options, report)
    print("\n".join([str(report.path), *report.tables["Targets"]]))


if __name__ == "__main__":
    main()
