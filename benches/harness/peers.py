"""The engines that offprint is compared with. What each answered, and how fast, is kept for later runs to reuse."""

import contextlib
import hashlib
import json
from pathlib import Path

from .client import Timing
from .embedded import Fluree, Maplib
from .servers import Oxigraph, Virtuoso

Engine = Oxigraph | Virtuoso | Fluree | Maplib
ENGINES: dict[str, type[Engine]] = {"oxigraph": Oxigraph, "virtuoso": Virtuoso, "fluree": Fluree, "maplib": Maplib}
REUSE_NOTHING, REUSE_TIMEOUTS, REUSE_ALL = "nothing", "timeouts", "all"


class Peer:
    """An engine that starts when it is first needed, and stops with `stack`."""

    def __init__(self, engine: Engine, folder: Path, reuse: str, stack: contextlib.ExitStack) -> None:
        self.engine, self.name = engine, engine.name
        self.folder = folder / "timings" / engine.name
        self.reuse, self.stack = reuse, stack
        self.is_started = False
        self.reused = 0

    def start(self) -> None:
        if not self.is_started:
            self.stack.enter_context(self.engine)
            self.is_started = True

    def time(self, query: str) -> Timing:
        key = f"{self.engine.load['version']}\n{query}"
        path = self.folder / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
        if earlier := self.reusable(path):
            self.reused += 1
            return earlier
        self.start()
        timing = self.engine.time(query)
        self.folder.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.with_suffix(".csv").write_bytes(timing.answer)
        path.write_text(json.dumps(timing.outcome()))
        return timing

    def reusable(self, path: Path) -> Timing | None:
        if self.reuse == REUSE_NOTHING or not path.exists():
            return None
        timing = Timing(**json.loads(path.read_text()))
        if timing.timed_out:
            return timing if timing.seconds >= self.engine.timeout else None
        if self.reuse == REUSE_TIMEOUTS:
            return None
        timing.answer = path.with_suffix(".csv").read_bytes()
        return timing
