"""What joins the entries of a library, and what keeps them apart."""

import pytest
from support.invented import DOI, crossref, objects

CORR = """<dblp><article key="journals/corr/abs-1810-04805" publtype="informal">
<title>Preprint.</title><year>2018</year>
<journal>CoRR</journal><volume>abs/1810.04805</volume></article></dblp>"""


def entry(kind="misc", **fields):
    fields = {"title": "Same", "author": "Test, Ann", "year": 2020} | fields
    return f"@{kind}{{key, {', '.join(f'{name} = {{{value}}}' for name, value in fields.items())}}}\n"


def load(offprint, *texts):
    return [offprint.run("load", "-", stdin=text) for text in texts][-1]


def titles(offprint):
    return offprint.values("SELECT ?title { ?work a dblp:Publication ; dc:title ?title }")


@pytest.mark.parametrize("order", [1, -1])
def test_an_articles_eprint_does_not_annex_a_registrys_preprint(offprint, order):
    offprint.load(crossref("a", "Article"))
    load(offprint, *[CORR, entry("article", doi="10.5555/a", eprint="1810.04805", archiveprefix="arXiv")][::order])
    assert titles(offprint) == ["Article", "Preprint"]


def test_arxivs_own_doi_joins_the_preprint(offprint):
    load(offprint, CORR, entry(doi="10.48550/arXiv.1810.04805"))
    assert titles(offprint) == ["Preprint"]


@pytest.mark.parametrize(
    ("kind", "field", "values"),
    [
        ("techreport", "institution", ["Bank A", "Bank B"]),
        ("inbook", "chapter", ["2", "3"]),
        ("misc", "url", ["https://example.org/2/", "https://example.org/3/"]),
    ],
)
def test_entries_that_differ_in_one_field_stay_two(offprint, kind, field, values):
    load(offprint, "".join(entry(kind, **{field: value}) for value in values))
    assert titles(offprint) == ["Same", "Same"]


def test_mendeleys_stray_identifiers_join_nothing(offprint):
    done = load(offprint, "".join(entry(title=title, pmid=25246403, arxivid="arXiv:1011.1669v3") for title in "AB"))
    assert (titles(offprint), "4 bad-identifier" in done.stderr) == (["A", "B"], True)


@pytest.mark.parametrize("count", [2, 1000])
def test_an_entry_with_several_pubmed_ids_takes_none(offprint, count):
    links = "".join(f"UR  - https://pubmed.ncbi.nlm.nih.gov/{number + 1}\n" for number in range(count))
    assert "1 bad-identifier" in load(offprint, f"TY  - JOUR\nTI  - One\n{links}ER  - \n").stderr
    assert (titles(offprint), offprint.values("SELECT ?id { ?work op:pmid ?id }")) == (["One"], [])


def test_two_titles_under_one_doi_are_reported(offprint):
    chapters = "".join(entry("incollection", title=title, doi="10.5555/book") for title in ["One", "ONE.", "Two"])
    assert "1 repeated-identifier" in load(offprint, chapters).stderr


@pytest.mark.parametrize("syntax", ["bibtex", "ris", "csl"])
def test_our_export_of_an_entry_without_identifier_is_that_entry(offprint, syntax):
    load(
        offprint, entry("online", date="2020-03-04", url="https://example.org/") + entry("techreport", institution="B")
    )
    load(offprint, offprint.run("query", "SELECT ?work { ?work a dblp:Publication }", "--format", syntax).stdout)
    assert titles(offprint) == ["Same", "Same"]


def test_its_digest_names_it(offprint):
    load(offprint, entry())
    [digest] = offprint.values("SELECT ?id { ?record op:sourceId ?id }")
    assert "Same" in offprint.run("show", digest).stdout
    offprint.run("remove", f"work/{digest}")
    assert titles(offprint) == []


@pytest.mark.parametrize("line", ["ID  - 10.5555/a", "UR  - https://doi-org.proxy.example.edu/10.5555/a"])
def test_a_doi_is_found_where_publishers_and_proxies_put_it(offprint, line):
    load(offprint, f"TY  - CHAP\nTI  - One\n{line}\nER  - \n")
    assert objects(offprint, DOI + "a", "dc:title") == ["One"]


def test_no_password_path_or_address_of_mail_reaches_the_graph(offprint):
    load(offprint, entry(url="https://ann:secret@example.org/a", howpublished="/home/secret.pdf"))
    load(
        offprint, "TY  - JOUR\nTI  - One\nAU  - Test, A.\nAD  - Lab. Electronic address: secret@example.org.\nER  - \n"
    )
    assert "secret" not in offprint.run("dump").stdout
    assert offprint.values("SELECT ?text { ?signature op:affiliation ?text }") == ["Lab."]
