"""Edits and corrections follow the IRIs that a mended mapping changes. fixtures/make_misread_store.py made them."""

import tarfile

import pytest
from support.invented import DOI, generation, objects, quads
from support.program import ROOT

ORCID = "https://orcid.org/0000-0002-1825-0097"


@pytest.fixture(scope="module")
def upgraded(new_offprint):
    return unpacked(new_offprint())


def unpacked(program):
    with tarfile.open(ROOT / "tests/fixtures/misread-store-format-1.tar.gz") as archive:
        archive.extractall(program.store.parent, filter="data")
    return program


def commented(program, text, path=None):
    """What bears this comment, or what `path` leads to from there."""
    pattern = f'?it rdfs:comment "{text}"' if path is None else f'[] rdfs:comment "{text}" ; {path} ?it'
    return program.values(f"SELECT ?it {{ {pattern} }}")


def test_an_edit_of_a_thing_that_has_split_goes_to_its_largest_part(upgraded):
    assert commented(upgraded, "event", "schema:location") == ["Reykjavik"]


def test_a_deleted_link_to_a_smaller_part_stays_deleted(upgraded):
    assert objects(upgraded, DOI + "limpet1", "op:event/schema:location") == ["Hobart"]
    assert objects(upgraded, DOI + "limpet2", "op:event") == []


def test_edits_follow_a_funder_and_its_grant(upgraded):
    assert commented(upgraded, "funder") == ["https://doi.org/10.13039/555500001"]
    assert commented(upgraded, "grant", "schema:identifier") == ["B2"]


def test_edits_of_a_person_and_links_to_them_follow(upgraded):
    assert commented(upgraded, "person") == [ORCID]
    assert objects(upgraded, DOI + "cited", "rdfs:seeAlso") == [DOI + "cited", ORCID]


def test_an_edit_follows_a_venue_whose_issn_was_wrong(upgraded):
    assert commented(upgraded, "venue", "rdfs:label") == ["Gamma Letters"]


def test_edits_follow_a_cited_doi_that_was_mistyped(upgraded):
    assert commented(upgraded, "cited") == [DOI + "cited"]
    assert objects(upgraded, DOI + "cited", "^cito:cites") == [DOI + "citing"]


def test_a_correction_of_a_venue_that_has_split_applies_to_each_part(upgraded):
    stream = "https://dblp.org/streams/journals/test"
    assert objects(upgraded, stream, "^dblp:publishedInStream") == [DOI + "alpha", DOI + "beta"]


def test_the_upgraded_graph_is_the_one_that_a_rebuild_gives(upgraded):
    graph = quads(upgraded)
    upgraded.run("verify")
    upgraded.run("rebuild")
    assert quads(upgraded) == graph


def test_a_damaged_graph_is_not_upgraded_unasked(offprint):
    table = max(generation(unpacked(offprint)).glob("graph/*.sst"), key=lambda path: path.stat().st_size)
    content = bytearray(table.read_bytes())
    content[20] ^= 0xFF
    table.write_bytes(content)
    for command in ("dump", "verify"):
        assert "damaged" in offprint.run(command, status=1).stderr
    assert (offprint.store / "format").read_text().split()[-1] == "1"
    assert "edits and corrections keep the IRIs" in offprint.run("rebuild").stderr
    assert commented(offprint, "person") != []
