"""Each way to install gives a program that works far from its source. `make test-install` runs these.

All three build in CARGO_TARGET_DIR, so RocksDB is compiled once. The git route takes what is committed.
"""

import html
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import program
from support.program import ROOT, SAMPLES

pytestmark = pytest.mark.skipif("OFFPRINT_TEST_INSTALL" not in os.environ, reason="`make test-install` runs these")

# What every Linux with glibc, or every macOS, has.
SYSTEM_LIBRARY = (
    r"(libc|libm|libdl|librt|libpthread|libgcc_s|libstdc\+\+|ld-linux[\w-]*)\.so\.\d|/usr/lib/.*|/System/.*"
)


def output(*command):
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout


def unpacked(archive, folder):
    shutil.unpack_archive(archive, folder, "gztar")
    [top] = folder.iterdir()
    return top


def from_git(scratch):
    output("git", "clone", "--quiet", ROOT, scratch / "source")
    output("cargo", "install", "--locked", "--git", (scratch / "source").as_uri(), "--root", scratch / "prefix")
    return scratch / "prefix"


def from_package(scratch):
    # Verifying would compile RocksDB again, for the development profile.
    output("cargo", "package", "--locked", "--no-verify", "--allow-dirty", "--target-dir", scratch / "target")
    [package] = (scratch / "target/package").glob("*.crate")
    output(
        "cargo", "install", "--locked", "--path", unpacked(package, scratch / "source"), "--root", scratch / "prefix"
    )
    return scratch / "prefix"


def from_archive(scratch):
    prefix = unpacked(output(sys.executable, "scripts/dist.py").strip(), scratch / "prefix")
    if sys.platform == "darwin":
        libraries = re.findall(r"^\t(\S+)", output("otool", "-L", prefix / "bin/offprint"), re.M)
    else:
        libraries = re.findall(r"(?:NEEDED|RUNPATH|RPATH)\s+(\S+)", output("objdump", "-p", prefix / "bin/offprint"))
    assert libraries
    assert [name for name in libraries if not re.fullmatch(SYSTEM_LIBRARY, name)] == []
    for path, text in {
        "man/man1/offprint-load.1": "strict",
        "bash-completion/completions/offprint": "--base-iri",
        "doc/offprint/LICENSE-MIT": "Permission is hereby granted",
        "doc/offprint/LICENSE-THIRD-PARTY": "rocksdb/LICENSE.Apache",
    }.items():
        assert text in (prefix / "share" / path).read_text("utf-8")
    return prefix


@pytest.mark.parametrize("install", [from_archive, from_package, from_git])
def test_the_installed_program_loads_answers_and_serves(install, offprint, tmp_path, monkeypatch):
    monkeypatch.setattr(program, "BINARY", str(install(tmp_path) / "bin/offprint"))
    shutil.rmtree(tmp_path / "source", ignore_errors=True)
    monkeypatch.chdir(tmp_path)
    offprint.run("load", shutil.copytree(SAMPLES, Path("records")))
    years = offprint.rows("per-year")
    assert (years[0]["year"], sum(row["works"] for row in years)) == (2006, 5)
    with offprint.serve() as server:
        for path in ("/", "/editor"):
            page = server.get(path, headers={"Accept": "text/html"})
            files = re.findall(r'(?:src|href)="([^"]+\.(?:js|css)[^"]*)"', html.unescape(page.text))
            assert page.ok and files
            for file in files:
                reply = server.get(file.removeprefix("."))
                assert reply.ok and reply.content, file
        assert any("yasqe" in file for file in files)
