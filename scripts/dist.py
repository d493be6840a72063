"""Builds the program with its own RocksDB, and packs it with licences, manual pages and completions."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
COMPLETIONS = {
    "bash": "bash-completion/completions/offprint",
    "zsh": "zsh/site-functions/_offprint",
    "fish": "fish/vendor_completions.d/offprint.fish",
}
NPM_PACKAGES = ("@zazuko/yasqe", "d3-dispatch", "d3-force", "d3-quadtree", "d3-timer")
LICENCE_NAMES = ("LICEN", "COPYING", "COPYRIGHT", "NOTICE", "UNLICENSE")


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout


def build() -> tuple[Path, Path]:
    """The program, and the folder of its npm packages."""
    lines = output("cargo", "build", "--locked", "--release", "--message-format=json-render-diagnostics")
    own = [
        message for message in map(json.loads, lines.splitlines()) if message.get("package_id", "").startswith("path")
    ]
    program = next(message["executable"] for message in own if message.get("executable"))
    generated = Path(next(message["out_dir"] for message in own if "out_dir" in message))
    if not (generated / "yasqe.min.js").stat().st_size:
        sys.exit("The site's libraries could not be fetched; see the build's warning.")
    return Path(program), generated / "npm/node_modules"


def linked_crates(host: str) -> list[dict[str, Any]]:
    tree = output("cargo", "tree", "--locked", "--edges=normal,no-proc-macro", "--prefix=none", "--format={p}")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(output("cargo", "metadata", "--locked", "--format-version=1", "--filter-platform", host))
    return [
        crate for crate in packages["packages"] if crate["source"] and (crate["name"], f"v{crate['version']}") in linked
    ]


def notices(crates: list[dict[str, Any]], modules: Path) -> str:
    """Each part with its licence's name, then each different licence text with the parts that carry it."""
    parts = [(crate, Path(crate["manifest_path"]).parent) for crate in crates]
    for package in NPM_PACKAGES:
        parts.append((json.loads((modules / package / "package.json").read_text()), modules / package))
    lines, texts = ["offprint contains these works of others.", ""], dict[str, list[str]]()
    for part, folder in parts:
        name = f"{part['name']} {part['version']}"
        lines.append(f"{name}: {part['license']}")
        for path in sorted(folder.rglob("*")):
            if path.is_file() and (path.name.upper().startswith(LICENCE_NAMES) or path.name.endswith(".LICENSE.txt")):
                texts.setdefault(path.read_text("utf-8", "replace").strip(), []).append(
                    f"{name}, {path.relative_to(folder)}"
                )
    for text, places in texts.items():
        lines += ["", "=" * 80, *places, "=" * 80, "", text]
    return "\n".join(lines) + "\n"


def main() -> None:
    program, modules = build()
    host = output("rustc", "--print", "host-tuple").strip()
    name = f"offprint-{output(program, '--version').split()[1]}-{host}"
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch, name)

        def place(path: str) -> Path:
            (top / path).parent.mkdir(parents=True, exist_ok=True)
            return top / path

        output("strip", "-x", "-o", place("bin/offprint"), program)
        output(program, "manual", place("share/man/man1/offprint.1").parent)
        for shell, path in COMPLETIONS.items():
            place(f"share/{path}").write_text(output(program, "completions", shell), "utf-8")
        place("share/doc/offprint/LICENSE-THIRD-PARTY").write_text(notices(linked_crates(host), modules), "utf-8")
        for file in ("README.md", "ARCHITECTURE.md", "LICENSE-MIT", "LICENSE-APACHE"):
            shutil.copy(ROOT / file, top / "share/doc/offprint")
        for folder in ("docs", "samples"):
            shutil.copytree(ROOT / folder, top / "share/doc/offprint" / folder)
        print(shutil.make_archive(str(ROOT / "dist" / name), "gztar", scratch, name))


if __name__ == "__main__":
    main()
