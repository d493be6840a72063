"""Requests a second, with wrk, which costs far less than the servers that it asks."""

import json
import tempfile
from pathlib import Path

from .client import HOST
from .program import run
from .report import say
from .servers import Server, installed

CLIENTS = 16
# The first second of the clock is only a part of one. The connections stay open from warming up to measuring.
WARM_UP_SECONDS = 2


def throughput(server: Server, queries: list[str], seconds: int) -> float:
    """Successful answers a second. Each client sends a request when its last is answered."""
    with tempfile.NamedTemporaryFile("w") as addresses:
        print(*map(server.client.address, queries), sep="\n", file=addresses, flush=True)
        script, url = Path(__file__).with_name("throughput.lua"), f"http://{HOST}:{server.client.port}"
        options = ["-t1", f"-c{CLIENTS}", f"-d{WARM_UP_SECONDS + seconds}s", "-s", script]
        summary = json.loads(run([installed("wrk"), *options, url, "--", addresses.name]).said.splitlines()[-1])
    counts, failed = summary["each_second"], summary["failed"]
    if failed:
        say(f"warning: {server.name} failed {failed:,} of {sum(counts):,} requests")
    return float(sum(counts[WARM_UP_SECONDS:][:seconds]) / seconds * (1 - failed / sum(counts)))
