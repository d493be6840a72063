"""An SVG dot chart of query times, on a logarithmic axis."""

import math
from html import escape

from .client import Timing
from .results import Result

LEFT, PLOT, TOP, ROW = 190, 560, 98, 20
# Mid-tone colours that colour-blind readers can tell apart, and a shape for each, on a background of our own.
MARKS = [
    ("#0a84d0", "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0"),
    ("#d9730d", "M-4-4h8v8h-8z"),
    ("#12a37f", "M0-6l5 10h-10z"),
    ("#c4609f", "M0-6l6 6l-6 6l-6-6z"),
    ("#7d8590", "M0 6l5-10h-10z"),
]
STYLE = """svg { font: 12px sans-serif } rect { fill: #fff } text { fill: #1f2328 } line { stroke: #d8dee4 }
@media (prefers-color-scheme: dark) { rect { fill: #0d1117 } text { fill: #e6edf3 } line { stroke: #30363d } }"""


def mark(engine: int, x: float, y: float, is_hollow: bool = False) -> str:
    colour, shape = MARKS[engine]
    fill = "none" if is_hollow else colour
    return f'<path transform="translate({x:.1f} {y})" d="{shape}" fill="{fill}" stroke="{colour}" stroke-width="1.5"/>'


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y + 4}" text-anchor="{anchor}">{escape(words)}</text>'


def shown_timings(result: Result) -> list[Timing | None]:
    peers = [timing if result.is_comparable(peer) else None for peer, timing in result.peers.items()]
    return [None if result.ours.error else result.ours, *peers]


def chart(title: str, results: list[Result]) -> str:
    rows = [(result.query.name.partition("/")[2], shown_timings(result)) for result in results]
    powers = [math.log10(timing.seconds * 1000) for _, timings in rows for timing in timings if timing]
    low, high = math.floor(min(powers, default=0)), math.floor(max(powers, default=0)) + 1
    width, bottom = LEFT + PLOT + 40, TOP + ROW * len(rows)

    def place(power: float) -> float:
        return LEFT + PLOT * (power - low) / (high - low)

    parts = [f'<rect width="{width}" height="{bottom + 24}"/>', text(12, 18, title)]
    for engine, name in enumerate(["offprint", *results[0].peers]):
        parts += [mark(engine, LEFT + 100 * engine, 44), text(LEFT + 100 * engine + 10, 44, name)]
    parts.append(text(LEFT - 5, 66, "Hollow: timed out. Absent: an error, or another answer."))
    for power in range(low, high + 1):
        x = place(power)
        parts.append(f'<line x1="{x:.1f}" x2="{x:.1f}" y1="{TOP - 12}" y2="{bottom - 6}"/>')
        parts.append(text(x, bottom + 6, f"{10**power:,g} ms", "middle"))
    for row, (name, timings) in enumerate(rows):
        y = TOP + ROW * row
        parts += [text(LEFT - 14, y, name, "end"), f'<line x1="{LEFT}" x2="{LEFT + PLOT}" y1="{y}" y2="{y}"/>']
        for engine, timing in enumerate(timings):
            if timing:
                parts.append(mark(engine, place(math.log10(timing.seconds * 1000)), y, timing.timed_out))
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 24}" width="{width}" role="img">'
    return "\n".join([head, f"<title>{escape(title)}</title>", f"<style>{STYLE}</style>", *parts, "</svg>\n"])
