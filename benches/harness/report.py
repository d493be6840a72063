"""Progress on standard error, and results as Markdown and JSON that are rewritten as each one arrives."""

import json
import os
import platform
import shutil
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

STARTED = time.monotonic()


def say(text: str) -> None:
    print(f"[{time.monotonic() - STARTED:5.0f} s] {text}", file=sys.stderr, flush=True)


def require_disk(folder: Path, size: float) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    free = shutil.disk_usage(folder).free
    if free < size:
        sys.exit(f"This needs about {size / 1e9:.1f} GB in {folder}, which has {free / 1e9:.1f} GB free.")


def figure(number: float) -> str:
    """Three significant digits, and never an exponent."""
    decimals = 0 if number >= 100 else 1 if number >= 10 else 2 if number >= 1 else 3
    return f"{number:,.{decimals}f}"


def markdown_row(cells: Iterable[object]) -> str:
    return "| " + " | ".join(" ".join(str(cell).split()).replace("|", "\\|") for cell in cells) + " |"


class Report:
    def __init__(self, folder: Path, name: str, title: str) -> None:
        self.path = folder / f"{name}.md"
        memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
        machine = f"{os.cpu_count()} cores, {memory:.0f} GiB, {platform.system()} {platform.machine()}"
        self.head = f"# {title}\n\n{time.strftime('%Y-%m-%d')}; {machine}."
        self.tables: dict[str, list[str]] = {"Targets": []}
        self.data: dict[str, Any] = {"machine": machine}

    def row(self, table: str, cells: Mapping[str, object], is_news: bool = True) -> None:
        lines = self.tables.setdefault(table, [])
        if not lines:
            lines += [markdown_row(cells), "|---" * len(cells) + "|"]
        lines.append(markdown_row(cells.values()))
        if is_news:
            say(" ".join("; ".join(f"{name}: {value}" for name, value in cells.items() if value != "").split()))
        self.write()

    def target(self, measure: str, target: str, measured: str, is_met: bool) -> None:
        cells = {"Measure": measure, "Target": target, "Measured": measured, "Result": "met" if is_met else "missed"}
        self.data.setdefault("targets", []).append(cells)
        self.row("Targets", cells)

    def record(self, key: str, name: str, value: Any) -> None:
        self.data.setdefault(key, {})[name] = value
        self.write()

    def write(self) -> None:
        tables = [f"## {title}\n\n" + "\n".join(lines) for title, lines in self.tables.items() if lines]
        self.path.write_text("\n\n".join([self.head, *tables]) + "\n")
        self.path.with_suffix(".json").write_text(json.dumps(self.data, indent=1) + "\n")
