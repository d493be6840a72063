"""The examples of the README and the tutorial, run as they are written."""

import re
import shlex

import pytest
from support.fetching import ROR, doi, in_openalex
from support.program import ROOT
from support.registers import body, hosting, notice, retractions

README = (ROOT / "README.md").read_text()
TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    for folder in ("samples", "docs"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def commands(block):
    return [shlex.split(line, comments=True)[1:] for line in block.splitlines()]


def test_the_path_from_a_library_ends_in_a_report_with_works(offprint, checkout):
    from_library, _ = re.findall(r"```sh\n(offprint .*?)```", README, re.DOTALL)
    for command in commands(from_library):
        offprint.run(*command)
    report = (checkout / "lab.html").read_text()
    assert "10.1145/2831129.2831133" in report and "10.1109/clustr.2008.4663777" in report


def test_the_path_from_a_ror_id_ends_in_a_report_with_works(fetching, registries, checkout):
    registries.openalex.add(in_openalex(1, ror=ROR), in_openalex(2))
    _, from_ror = re.findall(r"```sh\n(offprint .*?)```", README, re.DOTALL)
    with hosting(fetching, [body(1, "Test University")], retractions(notice("other"))):
        for command in commands(from_ror):
            fetching.run(*command)
    assert doi(1) in (checkout / "all.html").read_text()


def test_the_tutorial_gets_the_answers_that_are_shown(offprint, checkout):
    steps = re.findall(r"```sh\noffprint (.*?)```(?:\s*```csv\n(.*?)```)?", TUTORIAL, re.DOTALL)
    assert sum(bool(answer) for _, answer in steps) == 4
    for command, answer in steps:
        done = offprint.run(*shlex.split(command))
        if answer:
            assert done.stdout.splitlines() == answer.splitlines()
    assert offprint.rows("cited-by", work=offprint.rows("find-works", match="kernel noise")[0]["work"])


def test_the_readme_leads_to_every_page_of_the_manual():
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in README] == []


def test_the_manual_lists_each_shipped_query_with_its_summary(samples):
    with samples.serve() as server:
        paths = server.get("/openapi.json").json()["paths"]
    shipped = {path[5:]: next(iter(verbs.values()))["summary"] for path, verbs in paths.items() if path[:5] == "/api/"}
    table = (ROOT / "docs/saved-queries.md").read_text().partition("| Group | Query |")[2]
    assert dict(re.findall(r"(?m)^\| \w+ \| `([\w-]+)` \|.*\| (.*) \|$", table)) == shipped


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_between_the_docs_leads_to_a_file_and_its_heading():
    broken, count = [], 0
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
            target = page.parent / file if file else page
            count += 1
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, file, anchor))
    assert count > 20 and broken == []
