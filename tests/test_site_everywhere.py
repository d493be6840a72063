"""Every kind of page under axe-core and on a phone, and the main paths in Firefox."""

import shutil
import subprocess

import pytest
from marionette_driver.keys import Keys
from playwright.sync_api import expect
from support.browser import PHONE
from support.firefox import firefox
from support.program import ROOT
from support.site_library import AGENCY, PAT, address, resource
from support.small_library import ANN, ISSN

# Each page's heading, and what shows that its scripts have finished.
PAGES = {
    "/": ("A collection of 36 scholarly works", "h1"),
    "/search?q=test": ("Search", "#facets"),
    "/doi/10.5555/A": ("Graph queries", "[data-copies]"),
    "/doi/10.5555/r": ("Graph queries", "#retraction"),
    "/doi/10.5555/x": ("doi.org/10.5555/x", "table"),
    f"/id/{PAT}": ("Pat Test", ".pager"),
    resource(ISSN): ("Journal of Tests", "h1"),
    resource(AGENCY) + "&role=funder": ("Agency of Testing", "#namesakes"),
    resource("schema:funder"): ("schema:funder", "table"),
    "/selection/overview?set=lab": ("lab", ".chips"),
    "/selection/works?author=Ann+Test&from=soon": ("Ann Test", ".matches"),
    "/selection/people?set=lab": ("lab", "#members"),
    "/selection/partners": ("All works", "#funders"),
    "/selection/networks": ("All works", ".frame svg, body:not(:has(#network)), html:not(:has([src*=d3])) #edges"),
    "/selection/downloads": ("All works", "select"),
    "/sets": ("Sets", "#sets"),
    "/review?kind=people": ("Review", "#match"),
    "/queries": ("Saved queries", "h1"),
    "/api/per-year.html": ("Works per year", "figure"),
    "/queries/top-authors": ("The authors with the most works", ".bars"),
    address("/queries/conflicts", author=ANN, reviewer="person/Bob_Test", from_=2018): ("Who should not", ".verdict"),
    "/report?set=lab": ("Report on lab", "h1"),
    "/editor": ("Query editor", "#run"),
    "/ontology": ("Vocabulary", "h1"),
    "/.well-known/void": ("Dataset", "table"),
}
SERIOUS_FAULTS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(fault => ["serious", "critical"].includes(fault.impact))
    .map(fault => `${fault.id}: ${fault.nodes.slice(0, 3).map(node => node.html.slice(0, 200))}`)"""


@pytest.fixture(scope="module")
def axe(tmp_path_factory):
    """The script, at the version that web/package-lock.json pins."""
    if not shutil.which("npm"):
        pytest.skip("npm is not on PATH")
    folder = tmp_path_factory.mktemp("npm")
    for name in ["package.json", "package-lock.json"]:
        shutil.copy(ROOT / "web" / name, folder)
    command = ["npm", "ci", "--include=dev", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / "node_modules/axe-core/axe.min.js").read_text()


@pytest.mark.parametrize("options", [{}, PHONE | {"color_scheme": "dark"}], ids=["wide and light", "narrow and dark"])
def test_every_kind_of_page_has_its_heading_fits_and_has_no_serious_fault(visit, site, axe, options):
    faults = {}
    with visit("/", expected_status=400, **options) as page:
        page.context.add_init_script(axe)
        for path, (heading, last_part) in PAGES.items():
            page.goto(site.url + path)
            expect(page.locator("h1"), path).to_contain_text(heading)
            expect(page.locator(last_part).last, path).to_be_visible()
            if path == "/editor":
                page.get_by_role("button", name="Run").click()
                expect(page.locator("#answer table")).to_be_visible()
            if "conflicts" in path:
                page.locator("#parameter-author").fill("test")
                expect(page.locator(".options li").first).to_be_visible()
            faults[path] = page.evaluate(SERIOUS_FAULTS)
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                faults[path].append("wider than the window")
    assert not any(faults.values()), "\n".join(f"{path}: {fault}" for path in faults for fault in faults[path])


def test_the_main_paths_in_firefox(site, tmp_path):
    with firefox(tmp_path) as fox:
        fox.driver.navigate(site.url)
        fox.find("[type=search]").send_keys("graph" + Keys.ENTER)
        fox.expect("#works h2", "5 works")
        fox.follow("Alpha Fund")
        fox.expect("#works h2", "3 works")
        fox.follow("Downloads")
        fox.follow("RIS")
        assert fox.saved("works.ris").count("TY  -") == 3

        fox.follow("Networks")
        if site.get("/static/d3-force.min.js").ok:
            fox.find("#save-picture").click()
            assert fox.saved("coauthors.svg").count("<circle") == 5

        fox.driver.navigate(site.url + "/queries/conflicts?from=2018")
        for name, typed in [("author", "cyd"), ("reviewer", "bob")]:
            fox.find(f"#parameter-{name}").send_keys(typed)
            fox.find("[role=option]").click()
        fox.find("button.primary").click()
        fox.expect(".verdict strong", "Yes, there is a conflict")

        fox.follow("Review")
        fox.follow("People")
        fox.find("#accept").send_keys("r")
        fox.find("#download").click()
        assert fox.saved("decisions.csv").splitlines()[1].startswith("different,")

        # Firefox fills a form's fields again when it goes back.
        fox.driver.navigate(site.url + "/editor?query=ASK%7B%7D")
        fox.find(".CodeMirror, #editor textarea").click()
        typing = fox.all(".CodeMirror textarea") or fox.all("textarea")
        typing[0].send_keys(Keys.CONTROL + "a")
        typing[0].send_keys("SELECT (6 * 7 AS ?n) {}")
        fox.follow("Sets")
        fox.expect("h1", "Sets")
        fox.driver.go_back()
        fox.find("#run").click()
        fox.expect("#answer td", "42")
