"""Every release opens the stores of earlier ones. fixtures/make_store.py says what went into these."""

import tarfile
from collections import Counter

import pytest
from support.fetching import ORCID
from support.invented import DOI, crossref, generation, objects, openalex, quads, stats
from support.program import ROOT, kill_when, start

FIXTURES = ROOT / "tests/fixtures"
EX = "http://example.org/"


@pytest.fixture(params=sorted(FIXTURES.glob("store-format-*.tar.gz")), ids=lambda path: path.name)
def old(request, offprint):
    return unpack(request.param, offprint)


def unpack(fixture, program):
    with tarfile.open(fixture) as archive:
        archive.extractall(program.store.parent, filter="data")
    return program


def assert_holds_what_went_in(program):
    titles = {
        "https://doi.org/10.1145/2831129.2831133": (
            "Overtime: a tool for analyzing performance variation due to network interference"
        ),
        "https://doi.org/10.1016/j.parco.2015.03.009": "Scalable connectionless RDMA over unreliable datagrams",
        "https://doi.org/10.1007/11847366_90": "SHIELD: A Fault-Tolerant MPI for an Infiniband Cluster",
        "https://dblp.org/rec/journals/test/Endpoint": "From the endpoint",
        "https://dblp.org/rec/journals/test/Xml": "From Über XML",
        "https://openalex.org/W3": "From a CSV export",
        DOI + "merged": "From dblp",
        DOI + "edited": "Overridden",
    }
    held = [(row["work"], row["title"]) for row in program.rows("SELECT * { ?work dc:title ?title }")]
    assert sorted(pair for pair in held if pair[0] in titles) == sorted(titles.items())
    assert DOI + "removed" not in dict(held)
    assert objects(program, DOI + "merged", "op:citedByCount") == [7]
    assert objects(program, DOI + "merged", "swrc:abstract") == []
    assert objects(program, DOI + "merged", "^cito:cites/dc:subject") == ["inserted"]
    assert objects(program, DOI + "edited", f"dc:subject|<{EX}note>/<{EX}text>|dblp:authoredBy") == [
        "https://example.org/id/person/Zoë_Test",
        "kept",
        "loaded",
    ]
    assert program.values(f"SELECT ?rank {{ GRAPH <{EX}graph> {{ ?work ?property ?rank }} }}") == [1]
    assert objects(program, DOI + "corrected", "dblp:authoredBy|op:institution") == [
        "https://dblp.org/pid/1/1",
        "https://dblp.org/pid/1/2",
        "https://ror.org/0test0000",
    ]
    assert objects(program, "https://dblp.org/pid/1/1", "dblp:orcid") == []


def test_the_current_format_has_a_fixture(samples):
    for name in ("store", "linked-store"):
        assert (FIXTURES / f"{name}-format-{stats(samples)['format']}.tar.gz").exists()


def test_an_old_store_opens_and_verifies(old):
    records, works = Counter(crossref=5, dblp=4, metacan=3, openalex=2), 12
    if int((old.store / "format").read_text().split()[-1]) > 1:
        # A sample of each format, among which one thesis is in two libraries.
        records.update(bibtex=5, crossref=1, csl=3, datacite=1, dblp=2, lens=1, metacan=1, openalex=2, pubmed=3)
        records.update(ris=2, scopus=4, wos=4)
        works += 28
    assert_holds_what_went_in(old)
    counts = stats(old)
    assert counts["records_by_source"] == records
    assert (counts["works"], counts["corrections"]) == (works, 4)
    # This fails when the mapping has changed and its version has not.
    old.run("verify")


def test_a_killed_migration_is_run_again(new_offprint):
    killed = 0
    # Each of these appears at a later step; the lease comes just before the commit.
    for sign in ["records.sums", "{draft}", "{draft}/index", "{draft}/graph/CURRENT", "{draft}/lease"]:
        program = unpack(FIXTURES / "store-format-1.tar.gz", new_offprint())
        path = program.store / sign.format(draft=f"generations/{int(generation(program).name) + 1}")
        killed += kill_when(start(program, "stats"), path.exists)
        assert_holds_what_went_in(program)
        program.run("verify")
    assert killed >= 3


def test_an_old_store_remembers_which_dois_dblp_did_not_know(old):
    assert "Asked dblp about 0 DOIs" in old.run("enrich").stderr


def test_an_old_store_is_refreshed_and_rebuilt(old):
    newer = crossref("edited", "Newer", month=7, subject=["kept", "deleted"])
    older = crossref("corrected", "Older", indexed={"date-time": "2020-01-01T00:00:00Z"}, author=[])
    assert (
        "1 new, 2 refreshed, 1 unchanged"
        in old.load(
            newer, older, crossref("new"), openalex(2, "given", 2, referenced_works=["https://openalex.org/W1"])
        ).stderr
    )
    assert objects(old, DOI + "given", "dc:subject") == ["inserted"]
    assert_holds_what_went_in(old)
    refreshed = quads(old)
    old.run("rebuild")
    assert quads(old) == refreshed


@pytest.mark.parametrize("fixture", sorted(FIXTURES.glob("linked-store-*.tar.gz")), ids=lambda path: path.name)
def test_an_old_store_keeps_its_targets_registers_links_and_sets(fixture, fetching):
    def assert_holds_what_was_added():
        assert set(old.listed()) == {ORCID, "10.5555/w3", "ror", "retractions"}
        assert objects(old, DOI + "w3", "op:retracted") == [True]
        assert objects(old, DOI + "w3", "op:institution/rdfs:label") == ["Quillbury University"]
        assert objects(old, DOI + "w1", "prov:wasDerivedFrom/op:source") == ["bibtex", "crossref"]
        assert [row["work"] for row in old.rows("works", set="lab")] == [DOI + "w1"]
        assert old.values("SELECT ?row { [] op:leftOut ?row }") == ["Nobody Test"]
        assert [row["work"] for row in old.rows("find-works", match="nested")] == [DOI + "w1"]

    old = unpack(fixture, fetching)
    assert_holds_what_was_added()
    old.run("verify")
    old.run("rebuild")
    assert_holds_what_was_added()
    old.run("link", "--undo")
    assert (stats(old)["works"], objects(old, DOI + "w3", "op:institution")) == (4, [])
