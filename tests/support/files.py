"""Packing files in memory, and converting them."""

import io
import json
import re
import tarfile
import zipfile
from dataclasses import dataclass

TITLE = re.compile(r'<http://purl.org/dc/elements/1.1/title> "(.*)" \.$')


def tar(members):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def zipped(members):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


@dataclass
class Conversion:
    triples: set
    stderr: str
    #: The entries of --report, with their files' names relative to the folder.
    report: list

    @property
    def titles(self):
        return sorted(found[1] for triple in self.triples if (found := TITLE.search(triple)))

    @property
    def rejects(self):
        return [entry for entry in self.report if entry["level"] == "reject"]

    @property
    def places(self):
        return [(entry["file"], entry["line"]) for entry in self.rejects]


def converter(program, tmp_path_factory):
    """A function that writes files, given as names and contents, into a new folder and converts that."""

    def run(files, *arguments, status=0):
        folder = tmp_path_factory.mktemp("input")
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        report = folder.with_suffix(".report")
        done = program.run("convert", folder, "--report", report, *arguments, status=status)
        entries = [json.loads(line) for line in report.read_bytes().splitlines()]
        entries = [entry | {"file": entry["file"].removeprefix(f"{folder}/")} for entry in entries]
        return Conversion(set(done.stdout.split("\n")), done.stderr, entries)

    return run
