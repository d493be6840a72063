"""Running commands, and measuring the time and memory that they take."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .client import HOST
from .report import say

ENVIRONMENT = {name: value for name, value in os.environ.items() if not re.match(r"(?i)offprint_|\w+_proxy$", name)}
PROGRESS_SECONDS = 20


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    # Resident memory counts the pages of mapped files; anonymous memory, which is sampled, does not.
    peak_resident: int
    peak_anonymous: int
    said: str


def anonymous_memory(pid: int) -> int:
    try:
        found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    except OSError:
        return 0
    return int(found[1]) * 1024 if found else 0


def run(command: Sequence[object], output: IO[bytes] | None = None) -> Usage:
    """Runs a command to its end. Its failure ends the benchmark."""
    words, samples, ended = [str(word) for word in command], [0], threading.Event()
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output or log, stderr=log, env=ENVIRONMENT)

        def watch() -> None:
            while not ended.wait(0.25):
                samples.append(anonymous_memory(process.pid))
                if len(samples) % (PROGRESS_SECONDS * 4) == 0:
                    say(f"  still running, {samples[-1] / 1e9:.1f} GB of anonymous memory")

        threading.Thread(target=watch, daemon=True).start()
        try:
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        finally:
            ended.set()
            process.kill()
        seconds = time.perf_counter() - started
        log.seek(0)
        said = log.read().decode(errors="replace")
    if process.returncode != 0:
        sys.exit(f"{' '.join(words)} ended with status {process.returncode}:\n{said[-2000:]}")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, max(samples), said)


def bound_socket() -> socket.socket:
    held = socket.socket()
    held.bind((HOST, 0))
    return held


def free_port() -> int:
    with bound_socket() as held:
        return int(held.getsockname()[1])


# No benchmark may call dblp, so its endpoint maps to a port that we hold and never listen on.
NO_DBLP = bound_socket()


@dataclass
class Offprint:
    """The program with one store."""

    binary: Path
    store: Path

    def command(self, name: str, *arguments: object) -> list[object]:
        mapping = f"--service=https://sparql.dblp.org/sparql=http://{HOST}:{NO_DBLP.getsockname()[1]}/"
        calls_out = name in ("serve", "query", "update", "report")
        return [self.binary, name, "--store", self.store, *([mapping] if calls_out else []), *arguments]

    def run(self, name: str, *arguments: object, output: IO[bytes] | None = None) -> Usage:
        return run(self.command(name, *arguments), output)
