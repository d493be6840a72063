"""Reviewing doubtful matches in Chromium, on a server that allows no writes."""

import csv
import io

import pytest
from playwright.sync_api import expect
from support import linkable
from support.browser import saved, watched_page
from support.invented import DOI, author, crossref

# Each pair has two DOIs, so `link` leaves it to the user.
TITLES = ["Dense tests of shallow sets", "Plain trials of narrow lists", "Quiet proofs of broad claims"]
TWINS = [
    crossref(
        f"{number}{copy}", title, author=[author("Yan Testfield")], **linkable.PLACE | {"page": f"{number}1-{number}9"}
    )
    for number, title in enumerate(TITLES, 1)
    for copy in "ab"
]


def decisions(page):
    name, content = saved(page, page.get_by_role("button", name="Download decisions"))
    assert name == "decisions.csv"
    return content


def test_decisions_are_made_by_key_outlive_the_tab_and_are_a_corrections_file(browser, offprint):
    offprint.load(*TWINS)
    with offprint.serve() as server, watched_page(browser, server.url + "/review") as page:
        expect(page.locator("#progress")).to_have_text("Match 1 of 3; 3 undecided.")
        expect(page.locator("#facts tr:first-child > *")).to_have_text(["Title", TITLES[0], TITLES[0]])
        expect(page.locator("#sides small")).to_have_text(["doi.org/10.5555/1b", "doi.org/10.5555/1a"])
        expect(page.locator("#evidence")).to_contain_text("DOI")
        for key in ["r", "u", "a", "s", "r"]:
            page.keyboard.press(key)
        expect(page.locator("#tally")).to_contain_text("1 accepted and 1 rejected")

        later = page.context.new_page()
        page.close()
        later.goto(server.url + "/review")
        expect(later.locator("#progress")).to_have_text("Match 2 of 3; 1 undecided.")
        later.keyboard.press("ArrowLeft")
        expect(later.get_by_role("button", name="Accept")).to_have_attribute("aria-pressed", "true")
        content = decisions(later)
        assert [row[:3] for row in csv.reader(io.StringIO(content.decode("utf-8-sig")))] == [
            ["action", "subject", "object"],
            ["same", DOI + "1b", DOI + "1a"],
            ["different", DOI + "3b", DOI + "3a"],
        ]
        offprint.run("correct", "--add", "-", stdin=content)
        later.reload()
        expect(later.locator("#progress")).to_have_text("Match 1 of 1; 1 undecided.")
    assert offprint.rows("overview")[0]["works"] == 5


@pytest.mark.parametrize("key", ["a", "r"])
def test_every_kind_of_decision_is_one_that_correct_takes(browser, offprint, key):
    twice = crossref("second", author=[author("Zelda Testwood", affiliation=linkable.AFFILIATION)])
    unnumbered = crossref("unnumbered", author=[], **{"container-title": linkable.PLACE["container-title"]})
    offprint.load(*linkable.RECORDS, twice, unnumbered)
    with offprint.serve() as server, watched_page(browser, server.url + "/review") as page:
        for kind in ["Works", "References", "People", "Affiliations", "Organisations", "Venues"]:
            page.get_by_role("link", name=kind, exact=True).click()
            expect(page.locator("#progress"), kind).to_contain_text("Match 1 of")
            assert all(page.locator("#facts tr:first-child td").all_inner_texts()), kind
            page.keyboard.press(key)
        content = decisions(page)
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert len(rows) == 6 and not any(cell.startswith("=") for row in rows for cell in row.values())
    assert "warning" not in offprint.run("correct", "--add", "-", stdin=content).stderr
    for kind in ["works", "references", "people", "affiliations", "organisations", "venues"]:
        left = {(row["subject"], row.get("object")) for row in offprint.rows(f"suggest-{kind}")}
        assert not left & {(row["subject"].removeprefix("'"), row["object"]) for row in rows}


def test_without_javascript_the_page_names_the_queries(visit):
    with visit("/review", java_script_enabled=False) as page:
        expect(page.get_by_role("link", name="suggest-people")).to_be_visible()
