"""The examples of the README and the tutorial, run as they are written."""

import re
import shlex
import subprocess

import openpyxl
from support.fetching import ROR, doi, in_openalex
from support.program import ROOT, SAMPLES, Offprint
from support.registers import body, hosting, notice, retractions

README = (ROOT / "README.md").read_text()


def test_the_query_gets_the_answer_that_is_shown(samples):
    command, answer = re.search(r"```sh\n(curl .*?)```\s*```csv\n(.*?)```", README, re.DOTALL).groups()
    with samples.serve() as server:
        words = shlex.split(command.replace("http://127.0.0.1:7878", server.url))
        done = subprocess.run(words, capture_output=True, text=True, check=True, env=Offprint.environment())
    assert done.stdout == answer


def test_the_commands_run(fetching, registries, tmp_path):
    registries.openalex.add(in_openalex(1, ror=ROR), in_openalex(2))
    book = openpyxl.Workbook()
    book.active.append([doi(2)])
    book.save(tmp_path / "list.xlsx")
    lines = re.findall(r"(?m)^offprint ((?:fetch|load|query|set|report) .*)", README)
    paths = {"records/": SAMPLES, "library.bib": ROOT / "tests/formats/library.bib"}
    paths["reading-list.xlsx"] = tmp_path / "list.xlsx"
    paths |= {"staff.xlsx": tmp_path / "staff.xlsx", "lab.html": tmp_path / "lab.html"}
    book.active["A1"] = "Ryan E. Grant"
    book.save(paths["staff.xlsx"])
    commands = [[paths.get(word, word) for word in shlex.split(line, comments=True)] for line in lines]
    with hosting(fetching, [body(1, "Test University")], retractions(notice("other"))):
        outputs = [fetching.run(*command) for command in commands]
    assert "Ryan E. Grant" in outputs[6].stdout and {doi(1), doi(2)} <= fetching.dois()
    assert "Overtime" in outputs[7].stdout and "Overtime" in paths["lab.html"].read_text()


def test_the_tutorial_gets_the_answers_that_are_shown(offprint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tutorial = (ROOT / "docs/tutorial.md").read_text()
    steps = re.findall(r"```sh\noffprint (.*?)```(?:\s*```csv\n(.*?)```)?", tutorial, re.DOTALL)
    assert sum(bool(answer) for _, answer in steps) == 3
    for command, answer in steps:
        done = offprint.run(*(SAMPLES if word == "samples" else word for word in shlex.split(command)))
        if answer:
            assert done.stdout.splitlines() == answer.splitlines()


def test_every_link_between_the_docs_leads_to_a_file():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())]
    assert len(links) > 20
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
