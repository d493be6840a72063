"""Every query's time beside the peers', worst first, as plain text for tuning."""

import math

from .report import figure
from .results import Result, milliseconds


def least_speedup(result: Result) -> float:
    return min((result.speedup(peer) for peer in result.peers if result.is_comparable(peer)), default=math.inf)


def is_suspect(result: Result) -> bool:
    """Whether we failed, or every peer that answered gave another answer."""
    answered = [peer for peer, timing in result.peers.items() if timing.answered]
    return not result.ours.answered or (bool(answered) and len(result.disagreements) == len(answered))


def is_trivial(result: Result) -> bool:
    """Whether the peer that does best against us is only compared with our HTTP."""
    compared = [peer for peer in result.peers if result.is_comparable(peer)]
    return bool(compared) and not result.is_substantial(min(compared, key=result.speedup))


def line(result: Result) -> list[str]:
    cells = [result.query.name, milliseconds(result.ours)]
    for peer, timing in result.peers.items():
        ratio = figure(result.speedup(peer)) if result.is_comparable(peer) else ""
        cells += [milliseconds(timing), "differs" if peer in result.disagreements else ratio]
    notes = {
        "CHECK OUR ANSWER": is_suspect(result),
        "on oxigraph": result.engine == "oxigraph",
        "under 2 ms": is_trivial(result),
    }
    return [*cells, ", ".join(note for note, holds in notes.items() if holds)]


def ranking(results: list[Result]) -> str:
    """Suspect answers come first, and times that only measure HTTP last."""
    header = ["Query", "offprint, ms"]
    for peer in results[0].peers:
        header += [f"{peer}, ms", "times"]
    ranked = sorted(results, key=lambda result: (not is_suspect(result), is_trivial(result), least_speedup(result)))
    rows = [[*header, ""], *map(line, ranked)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *figures, note in rows:
        padded = [cell.rjust(width) for cell, width in zip(figures, widths[1:-1], strict=True)]
        lines.append("  ".join([name.ljust(widths[0]), *padded, note]).rstrip())
    return "\n".join(lines)
