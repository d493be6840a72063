"""Exports that have been through a spreadsheet, a web page or a word processor."""

import pytest
from support.program import ROOT

FORMATS = ROOT / "tests/formats"


def converted(offprint, text, status=0):
    return offprint.run("convert", "-", stdin=text, status=status)


@pytest.mark.parametrize(
    ("sample", "typed", "saved"),
    [
        ("library.ris", "AU  - van der", "AU\xa0\xa0-\xa0van\xa0der"),
        ("library.ris", "AU  - ", "AU  \N{EN DASH} "),
        ("pubmed.nbib", "AD  - ", "AD\xa0\xa0-\xa0"),
        ("pubmed.nbib", "FAU - ", "FAU \N{EN DASH} "),
        ("pubmed.nbib", "\n", "\n\n"),
        ("wos.bib", "Test, Ann; Sample, Bo, ", "Test,\xa0Ann;\xa0Sample,\xa0Bo,\xa0"),
        ("lens.csv", "12345679", '"12,345,679"'),
        ("lens.csv", "2020-11-22", "22/11/2020"),
        ("lens.csv", "2020-11-22", "11/22/2020"),
    ],
)
def test_it_gives_the_graph_of_the_clean_file(offprint, sample, typed, saved):
    clean = (FORMATS / sample).read_text()
    assert typed in clean
    assert converted(offprint, clean.replace(typed, saved)).stdout == converted(offprint, clean).stdout


def test_a_date_that_could_be_either_of_two_gives_its_year_and_a_warning(offprint):
    done = converted(offprint, (FORMATS / "lens.csv").read_text().replace("2020-11-22", "05/03/2020"))
    assert "1 bad-field" in done.stderr
    assert '<https://schema.org/datePublished> "2020"^^' in done.stdout


def test_a_row_of_totals_is_no_work(offprint):
    clean = (FORMATS / "scopus.csv").read_text()
    done = converted(offprint, clean + "Total,,,,,,3,,5,,,,,,,,,,\n", status=3)
    assert "standard input:3" in done.stderr
    assert done.stdout == converted(offprint, clean).stdout
