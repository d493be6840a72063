"""Files that are easily taken for something else, or read only in part."""

import gzip
import json
import struct
import zlib

import pytest
from support.files import converter
from support.graphs import convert, dumped
from support.invented import DOI, as_json, author, crossref, json_lines, objects, openalex, quads, stats, titles

WORK = DOI + "a"
JOURNAL = {"source": {"id": "https://openalex.org/S1", "display_name": "Journal of Tests", "type": "journal"}}


@pytest.fixture
def converted(offprint, tmp_path_factory):
    return converter(offprint, tmp_path_factory)


def authorships(*names):
    return [{"author": {"display_name": name}} for name in names]


def sources(program):
    return set(stats(program)["records_by_source"])


# CSL-JSON

CSL_ITEM = {
    "id": "akker2020",
    "type": "article-journal",
    "DOI": "10.5555/a",
    "title": "Tidal pools",
    "container-title": "Journal of Tests",
    "issued": {"date-parts": [["2020"]]},
    "author": [{"family": "Akker", "given": "Joop", "non-dropping-particle": "van den"}, {"literal": "Reef Group"}],
}
CSL_FILES = {
    "an array": as_json([CSL_ITEM, {"id": "quill1999", "type": "book", "title": "Limpets"}], indent=1),
    "one item": as_json(CSL_ITEM),
    "no id": as_json([{member: value for member, value in CSL_ITEM.items() if member != "id"}]),
    "a type that Crossref has too": as_json([CSL_ITEM | {"type": "book"}]),
}


@pytest.mark.parametrize("text", CSL_FILES.values(), ids=CSL_FILES)
def test_csl_is_not_crossref_and_makes_no_work_poorer(offprint, text):
    byline = authorships("Joop van den Akker", "Reef Group")
    offprint.load(openalex(1, "a", title="Tidal pools", authorships=byline, primary_location=JOURNAL))
    offprint.run("load", "-", stdin=text)
    assert sources(offprint) == {"openalex", "csl"}
    dumped(offprint).check(
        WORK,
        {"op:byline": "Joop van den Akker; Reef Group", "dblp:publishedInStream/rdfs:label": "Journal of Tests"}
        | {"rdf:type": ["dblp:Article", "dblp:Publication", "swrc:Article", "http://xmlns.com/foaf/0.1/Document"]},
    )


def test_our_own_csl_loads_again_and_takes_nothing_away(offprint):
    people = [author("Ann Test", "0000-0002-1825-0097", "Test University"), {"name": "Reef Group"}]
    offprint.load(
        crossref("a", author=people, funder=[{"name": "Test Fund"}], **{"container-title": ["Journal of Tests"]}),
        crossref("b", type="proceedings-article", **{"container-title": ["Proceedings of Tests"]}),
        openalex(1, authorships=authorships("Joop van den Akker"), primary_location=JOURNAL),
    )
    before = quads(offprint)
    exported = offprint.run("query", "SELECT ?work { ?work a dblp:Publication }", "--format", "csl").stdout
    offprint.run("load", "-", stdin=exported)
    assert before - quads(offprint) == set()
    assert stats(offprint)["records_by_source"] == {"crossref": 2, "openalex": 1, "csl": 3}
    assert stats(offprint)["works"] == 3


# Tables

WEBSITE_ROW = {
    "id": "https://openalex.org/W1",
    "doi": WORK,
    "title": "Title W1",
    "publication_year": "2020",
    "type": "article",
    "cited_by_count": "12",
    "updated_date": "2026-07-01T10:00:00.123456",
    "primary_location.source.display_name": "Journal of Tests",
    "authorships.author.display_name": "Ann Test|Bo Test",
}


def table(row):
    return f"{','.join(row)}\n{','.join(row.values())}\n"


@pytest.mark.parametrize("left_out", ["", "authorships.author.display_name", "primary_location.source.display_name"])
def test_a_newer_table_of_openalexs_website_leaves_the_whole_record(offprint, left_out):
    offprint.load(openalex(1, "a", authorships=authorships("Ann Test", "Bo Test"), primary_location=JOURNAL))
    offprint.run("load", "-", stdin=table({name: cell for name, cell in WEBSITE_ROW.items() if name != left_out}))
    assert sources(offprint) == {"openalex"}
    dumped(offprint).check(
        WORK, {"op:byline": "Ann Test; Bo Test", "dblp:publishedInStream": "https://openalex.org/S1"}
    )


@pytest.mark.parametrize(
    "row", [WEBSITE_ROW, {"id": "W1", "doi": "10.5555/a", "title": "A title", "year": "2020"}], ids=["site", "MetaCan"]
)
def test_a_column_that_is_not_read_is_named(offprint, row):
    graph = convert(offprint, table(row | {"shelf_mark": "QA76"}))
    assert [warning for warning in graph.warnings if "shelf_mark" in json.dumps(warning)]


def test_a_table_of_no_known_source_is_refused(converted):
    done = converted({"a.json": as_json(crossref("a")), "staff.csv": "id,title,year\n17,Professor,2020\n"}, status=3)
    assert (done.titles, [entry["file"] for entry in done.rejects]) == (["Title a"], ["staff.csv"])


# Long bylines


def collaboration(size, listed, month=1, **members):
    """A work of `size` authors, of whom the record lists the first `listed`."""
    positions = ["first", *["middle"] * (size - 2), "last"]
    byline = [
        {"author_position": position, "author": {"id": f"https://openalex.org/A{n}", "display_name": f"Ann Test{n}"}}
        for n, position in enumerate(positions, 1)
    ]
    return openalex(1, "a", month, authorships=byline[:listed], **members)


def listing(*works):
    return {"meta": {"count": len(works)}, "results": works}


@pytest.mark.parametrize(
    ("size", "listed", "flag"), [(150, 100, [True]), (101, 100, [True]), (100, 100, []), (99, 99, []), (150, 150, [])]
)
def test_a_list_that_stops_at_100_authors_is_flagged(offprint, size, listed, flag):
    graph = convert(offprint, listing(collaboration(size, listed)))
    assert (graph.at(WORK, "op:authorsTruncated"), len(graph.at(WORK, "dblp:authoredBy"))) == (flag, listed)


@pytest.mark.parametrize("order", [1, -1], ids=["cut last", "cut first"])
@pytest.mark.parametrize("month", [1, 2], ids=["as old", "newer"])
def test_a_cut_byline_never_replaces_the_whole(offprint, order, month):
    for document in [collaboration(150, 150), listing(collaboration(150, 100, month))][::order]:
        offprint.load(document)
    assert len(objects(offprint, WORK, "dblp:authoredBy")) == 150
    assert objects(offprint, WORK, "op:authorsTruncated") == []


def test_a_newer_record_with_a_cut_byline_still_refreshes_the_rest(offprint):
    offprint.load(collaboration(150, 150, cited_by_count=1))
    offprint.load(listing(collaboration(150, 100, month=2, cited_by_count=9)))
    assert objects(offprint, WORK, "op:citedByCount") == [9]


# Records with a member that an envelope has too


@pytest.mark.parametrize("member", [{"results": []}, {"items": []}, {"results": [{"note": "x"}]}, {"message": "Hi"}])
@pytest.mark.parametrize("layout", [json_lines, as_json], ids=["lines", "array"])
def test_a_record_is_no_envelope(converted, member, layout):
    records = [crossref("a"), crossref("b") | member, member | crossref("c"), openalex(1) | member]
    done = converted({"works.json": layout(records)})
    assert (done.titles, done.rejects) == (["Title W1", "Title a", "Title b", "Title c"], [])


# Blank nodes


@pytest.mark.parametrize("shared", [0, 120, 5000])
@pytest.mark.parametrize("layout", ['{opening} [] :name "{name}" .', '_:b :is :first . {opening} _:b :name "{name}" .'])
def test_blank_nodes_of_files_that_open_alike_stay_apart(offprint, tmp_path, shared, layout):
    opening = "".join(f":s{number} :p {number} .\n" for number in range(shared))
    for name in "ABA":
        path = tmp_path / f"{name}.ttl"
        path.write_text("@prefix : <http://example.org/> .\n" + layout.format(opening=opening, name=name))
        offprint.run("load", path)
    rows = offprint.rows("SELECT * { ?node <http://example.org/name> ?name } ORDER BY ?name")
    assert [row["name"] for row in rows] == ["A", "B"], "loading a file again adds nothing"
    assert rows[0]["node"] != rows[1]["node"]


# Snapshots and archives

PART = "works/updated_date=2024-01-01/part_0000.gz"
FILES = [{"url": f"s3://openalex/data/{PART}", "meta": {"content_length": 300, "record_count": 2}}]


@pytest.mark.parametrize(
    "companions",
    [
        {
            "works/manifest.json": as_json({"date": "2024-06-25", "entity": "works", "files": FILES}),
            "works/deleted_ids.csv": "work_id,deleted_date\nhttps://openalex.org/W2,2024-06-14\n",
        },
        {
            "works/manifest": as_json({"entries": FILES}, indent=2),
            "merged_ids/works/2024-06-14.csv": "merge_date,id,merge_into_id\n2024-06-14,W2,W1\n",
        },
    ],
    ids=["deleted ids", "merged ids"],
)
def test_a_snapshot_loads_whole_and_without_what_it_deletes(converted, companions):
    part = gzip.compress(json_lines([openalex(1), openalex(2)]).encode())
    done = converted({PART: part} | companions, "--strict")
    assert (done.titles, done.rejects) == (["Title W1"], [])


def test_a_deleted_id_drops_only_the_openalex_record(offprint):
    offprint.load(openalex(1), openalex(2), openalex(3, "a", cited_by_count=7), crossref("a"))
    deleted = "".join(f"https://openalex.org/W{number},2024-06-14\n" for number in (2, 3, 4))
    offprint.run("load", "-", "--strict", stdin="work_id,deleted_date\n" + deleted)
    assert titles(offprint) == ["Title W1", "Title a"]
    assert objects(offprint, WORK, "op:citedByCount") == []
    offprint.run("verify")


def deflate64_zip(name, content):
    """Deflate64 differs from Deflate only in the longest and farthest matches, and this stream has no match."""
    packer = zlib.compressobj(wbits=-15, strategy=zlib.Z_HUFFMAN_ONLY)
    packed = packer.compress(content) + packer.flush()
    version, method, first_day = 21, 9, 33
    sizes = (zlib.crc32(content), len(packed), len(content), len(name))
    common = struct.pack("<5H3I2H", version, 0, method, 0, first_day, *sizes, 0)
    member = b"PK\3\4" + common + name + packed
    directory = b"PK\1\2" + struct.pack("<H", version) + common + bytes(14) + name
    return member + directory + b"PK\5\6" + struct.pack("<4H2IH", 0, 0, 1, 1, len(directory), len(member), 0)


@pytest.mark.parametrize("count", [1, 1000])
def test_a_zip_as_windows_writes_large_ones(converted, count):
    content = json_lines(crossref(number) for number in range(count)).encode()
    done = converted({"works.zip": deflate64_zip(b"works.jsonl", content)}, "--strict")
    assert done.titles == sorted(f"Title {number}" for number in range(count))


# Damaged values


def warned(graph, kind):
    return [warning for warning in graph.warnings if kind in warning.values()]


def in_journal(suffix, name, issn):
    return crossref(suffix, ISSN=[issn], **{"container-title": [name]})


@pytest.mark.parametrize(("issn", "journals"), [("1234-5678", 2), ("1234-567X", 2), ("1234-5679", 1), ("2434-561X", 1)])
def test_only_a_sound_issn_joins_journals(offprint, issn, journals):
    graph = convert(offprint, in_journal("a", "Alpha Journal", issn), in_journal("b", "Beta Quarterly", issn))
    assert len(graph.every("dblp:Journal")) == journals
    assert bool(warned(graph, "bad-identifier")) == (journals == 2)


def with_ror(ror):
    return crossref("a", author=[{"family": "Test", "affiliation": [{"id": [{"id": ror, "id-type": "ROR"}]}]}])


def at_institution(ror):
    return openalex(1, "a", authorships=[{"author": {"display_name": "Ann Test"}, "institutions": [{"ror": ror}]}])


CHECKED = {
    "ISBN-13": (lambda isbn: crossref("a", type="book", ISBN=[isbn]), "9780306406157", "9780306406150"),
    "ISBN-10": (lambda isbn: crossref("a", type="book", ISBN=[isbn]), "080442957X", "0804429571"),
    "Crossref's ROR id": (with_ror, "https://ror.org/05dxps055", "https://ror.org/05dxps056"),
    "OpenAlex's ROR id": (at_institution, "https://ror.org/05dxps055", "https://ror.org/05dxsp055"),
    "OpenAlex's ISSN": (
        lambda issn: openalex(1, "a", primary_location={"source": JOURNAL["source"] | {"issn_l": issn}}),
        "1234-5679",
        "1234-5678",
    ),
    "dblp's ISBN": (
        lambda isbn: f'<dblp><book key="books/t/A"><title>A.</title><year>2020</year><isbn>{isbn}</isbn></book></dblp>',
        "9780306406157",
        "9780306406150",
    ),
}


@pytest.mark.parametrize(("record", "sound", "mistyped"), CHECKED.values(), ids=CHECKED)
def test_a_wrong_check_digit_is_reported_and_not_kept(offprint, record, sound, mistyped):
    graph = convert(offprint, record(sound))
    assert sound in graph.serialize(format="nt") and graph.warnings == []
    graph = convert(offprint, record(mistyped))
    assert mistyped not in graph.serialize(format="nt")
    assert mistyped in json.dumps(warned(graph, "bad-identifier"))


@pytest.mark.parametrize("spell", [json.dumps, as_json], ids=["escaped", "raw"])
@pytest.mark.parametrize(
    ("title", "is_garbled"),
    [
        ("It’s a café".encode().decode("latin-1"), True),
        ("It’s here".encode().decode("windows-1252"), True),
        ("A \x07bell", True),
        ("A \x08backspace", True),
        ("A \x7frubout", True),
        ("It’s a café in SÃO PAULO", False),
        ("A line\nand a\ttab", False),
    ],
    ids=ascii,
)
def test_garbled_text_is_reported(offprint, spell, title, is_garbled):
    graph = convert(offprint, spell(crossref("a", title)))
    assert bool(warned(graph, "garbled-text")) == is_garbled
    assert graph.at(WORK, "dc:title")[0].isprintable()
