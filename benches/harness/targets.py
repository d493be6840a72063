"""The targets for the speed of queries against each peer."""

from .embedded import Fluree, Maplib
from .report import Report, figure
from .results import Result, mean_speedup
from .servers import Oxigraph, Virtuoso
from .workload import COLLECTION, EXPORT

COLLECTION_TARGETS = {Oxigraph.name: 100, Virtuoso.name: 10}
SPARQLOSCOPE_TARGETS = {Fluree.name: 3, Maplib.name: 10}
BIBLIOMETRIC_TARGETS = {Fluree.name: 30, Maplib.name: 10}
LEAST_SPEEDUP = 0.5


def report_speed_targets(results: list[Result], peers: list[str], report: Report) -> None:
    collection = [result for result in results if result.query.kind == COLLECTION]
    bibliometric = [result for result in collection if result.query.suite == "bibliometric"]
    sparqloscope = [result for result in results if result.query.suite == "sparqloscope"]
    for peer in peers:
        substantial = [result for result in sparqloscope if result.is_substantial(peer)]
        report_mean("Queries over the collection", collection, peer, COLLECTION_TARGETS, report)
        report_mean("Bibliometric queries that join, group and rank", bibliometric, peer, BIBLIOMETRIC_TARGETS, report)
        report_mean("Sparqloscope's queries over 2 ms", substantial, peer, SPARQLOSCOPE_TARGETS, report)
        report_worst(substantial, peer, report)
    if Oxigraph.name in peers:
        lost = [r.query.name for r in results if not r.ours.answered or r.is_lost_beyond_noise(Oxigraph.name)]
        measured = f"slower or failed on {len(lost)} of {len(results)}: {', '.join(lost)}".rstrip(": ")
        report.target("Any one query", "never slower than oxigraph, beyond 20% and 0.2 ms", measured, not lost)


def report_mean(title: str, results: list[Result], peer: str, targets: dict[str, int], report: Report) -> None:
    if results and peer in targets:
        mean, words = mean_speedup(results, peer)
        # An export times the writing of its answer, which differs most between a server and a library.
        others = [result for result in results if result.query.kind != EXPORT]
        if 0 < len(others) < len(results):
            words += f"; without exports, {mean_speedup(others, peer)[1]}"
        report.target(f"{title}, against {peer}", f"{targets[peer]} times as fast", words, mean >= targets[peer])


def report_worst(results: list[Result], peer: str, report: Report) -> None:
    compared = [result for result in results if result.is_comparable(peer)]
    if not compared:
        return
    worst = min(compared, key=lambda result: result.speedup(peer))
    under = sum(result.speedup(peer) < LEAST_SPEEDUP for result in compared)
    measured = f"{under} of {len(compared)} under; worst {figure(worst.speedup(peer))} times, {worst.query.name}"
    title = f"Any one of Sparqloscope's queries over 2 ms, against {peer}"
    report.target(title, "at least half as fast", measured, under == 0)
