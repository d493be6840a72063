"""Requests a second, with wrk, which costs far less than the servers that it asks."""

import json
import tempfile
from pathlib import Path

from .client import HOST
from .program import run
from .servers import Server, installed

CLIENTS = 16


def throughput(server: Server, queries: list[str], seconds: int) -> float:
    """Successful answers a second, after a second of warming up."""
    with tempfile.NamedTemporaryFile("w") as addresses:
        print(*map(server.client.address, queries), sep="\n", file=addresses, flush=True)
        script, url = Path(__file__).with_name("throughput.lua"), f"http://{HOST}:{server.client.port}"
        for duration in (1, seconds):
            command = [installed("wrk"), "-t1", f"-c{CLIENTS}", f"-d{duration}s", "--timeout=10s", "-s", script, url]
            said = run([*command, "--", addresses.name]).said
    summary = json.loads(said.splitlines()[-1])
    return float((summary["requests"] - summary["refused"]) / summary["microseconds"] * 1e6)
