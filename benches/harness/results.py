"""One query's times on each engine, and what follows from many."""

from dataclasses import dataclass, field
from statistics import geometric_mean

from .client import Timing
from .report import figure
from .workload import Query

# A difference within both of these together is noise.
NOISE_FACTOR, NOISE_SECONDS = 1.2, 0.0002
# Below this, our time is mostly that of HTTP.
SUBSTANTIAL_SECONDS = 0.002


@dataclass
class Result:
    query: Query
    ours: Timing
    engine: str
    peers: dict[str, Timing] = field(default_factory=dict)
    disagreements: dict[str, str] = field(default_factory=dict)

    def is_comparable(self, peer: str) -> bool:
        """A peer's error or other answer says nothing about its speed. Our own failure counts as our time limit."""
        return not self.peers[peer].error and peer not in self.disagreements

    def is_substantial(self, peer: str) -> bool:
        return max(self.ours.seconds, self.peers[peer].seconds) > SUBSTANTIAL_SECONDS

    def speedup(self, peer: str) -> float:
        return self.peers[peer].seconds / self.ours.seconds

    def is_lost(self, peer: str) -> bool:
        return self.is_comparable(peer) and self.peers[peer].answered and self.speedup(peer) < 1

    def is_lost_beyond_noise(self, peer: str) -> bool:
        return self.is_lost(peer) and self.ours.seconds > self.peers[peer].seconds * NOISE_FACTOR + NOISE_SECONDS


def milliseconds(timing: Timing) -> str:
    return "error" if timing.error else f"{'over ' * timing.timed_out}{figure(timing.seconds * 1000)}"


def mean_speedup(results: list[Result], peer: str) -> tuple[float, str]:
    """The geometric mean, and it in words. Where the peer ran out of time, it is a lower bound."""
    compared = [result for result in results if result.is_comparable(peer)]
    if not compared:
        return 0, "no query to compare"
    mean = geometric_mean(result.speedup(peer) for result in compared)
    cut = sum(result.peers[peer].timed_out for result in compared)
    bound, note = ("at least ", f", {cut} at the peer's time limit") if cut else ("", "")
    return mean, f"{bound}{figure(mean)} times ({len(compared)} queries{note})"
