"""Files as people save them: each gives the same graph, or a reject that names the file, the line and the cause."""

import contextlib
import gzip
import json
import os
import random
import subprocess
import sys
import unicodedata

import pyoxigraph as ox
import pytest
import zstandard
from support.files import converter, tar, zipped
from support.invented import as_json, crossref, dblp_hit, json_lines, openalex, quads, titles
from support.program import SAMPLES

RECORDS = [crossref("a"), crossref("b", "Café “b”"), crossref("c")]
TITLES = ["Café “b”", "Title a", "Title c"]
LINES = json_lines(RECORDS)
BYTES = LINES.encode()
PARTS = {f"{number}.json": as_json(record).encode() for number, record in enumerate(RECORDS)}
INDENTED = "".join(as_json(record, indent=2) + "\n" for record in RECORDS)
BOM = "\ufeff"
FINDER_FILE = b"\0\5\x16\7\0\2\0\0Mac OS X"


def xml_record(name, title=None):
    return (
        f'<article key="journals/test/{name}">\n<author>Zo&euml; Test</author>\n'
        f"<title>{title or name}.</title>\n<year>2020</year>\n</article>\n"
    )


@pytest.fixture(scope="module")
def convert(new_offprint, tmp_path_factory):
    return converter(new_offprint(), tmp_path_factory)


@pytest.fixture(scope="module")
def graph(convert):
    plain = convert({"works.jsonl": LINES})
    assert plain.titles == TITLES
    return plain.triples


# Layouts, containers and encodings

SAVED_AS = {
    "array": as_json(RECORDS),
    "indented array": as_json(RECORDS, indent=4),
    "indented documents": INDENTED,
    "documents with nothing between": LINES.replace("\n", ""),
    "escaped letters": "\n".join(map(json.dumps, RECORDS)),
    "a page of the API": as_json({"status": "ok", "message-type": "work-list", "message": {"items": RECORDS}}),
    "envelopes": json_lines({"status": "ok", "message-type": "work", "message": record} for record in RECORDS),
    "CRLF and blank lines": "\r\n" + LINES.replace("\n", "\r\n\r\n"),
    "UTF-16 as PowerShell writes it": (BOM + INDENTED.replace("\n", "\r\n")).encode("utf-16le"),
    "big-endian UTF-16": (BOM + LINES).encode("utf-16be"),
    "joined files with a BOM each": b"".join(BOM.encode() + part for part in PARTS.values()),
    "years and titles as text": json_lines(
        record | {"title": record["title"][0], "issued": {"date-parts": [["2020"]]}} for record in RECORDS
    ),
    "decomposed accents": unicodedata.normalize("NFD", LINES),
    "gzip of several members": gzip.compress(BYTES[:100]) + gzip.compress(BYTES[100:]),
    "zstd of several frames": zstandard.compress(BYTES[:100]) + zstandard.compress(BYTES[100:]),
    "zip from a Mac": zipped({"w/": b"", "__MACOSX/w/._0.json": FINDER_FILE, ".DS_Store": FINDER_FILE} | PARTS),
    "tar with long names": tar({f"./{'deep/' * 40}{name}": part for name, part in PARTS.items()}),
    "joined tars": b"".join(tar({name: part}) for name, part in PARTS.items()),
    "tar.gz of gzips": gzip.compress(tar({name: gzip.compress(part) for name, part in PARTS.items()})),
    "zip of tar.zst of zip": zipped({"x": zstandard.compress(tar({"y": zipped(PARTS)}))}),
    "gzip of UTF-16": gzip.compress(LINES.encode("utf-16")),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_way_of_saving_gives_the_same_graph(convert, graph, form):
    assert convert({"works.dat": SAVED_AS[form]}).triples == graph


@pytest.mark.parametrize("name", ["works", "works.csv", "works.ttl", "works.xml", "WORKS.JSON.GZ"])
def test_records_are_known_by_content_not_by_name(convert, graph, name):
    assert convert({name: LINES}).triples == graph


@pytest.mark.parametrize("form", ["array", "gzip of several members", "zip from a Mac", "tar.gz of gzips"])
def test_standard_input_takes_what_a_file_does(offprint, graph, form):
    assert set(offprint.run("convert", "-", stdin=SAVED_AS[form]).stdout.split("\n")) == graph


def test_a_folder_is_read_at_any_depth_without_its_litter(convert, graph):
    litter = [".DS_Store", ".git/HEAD", "Thumbs.db", "desktop.ini", "README.md", "_SUCCESS", "~$list.xlsx"]
    nested = dict(zip(["a b.json", "é/b.json", "x/y/z/c.json"], PARTS.values(), strict=True))
    assert convert(nested | dict.fromkeys(litter, FINDER_FILE)).triples == graph


def test_a_store_and_a_report_inside_the_folder_are_not_input(offprint):
    folder = offprint.store.parent
    (folder / "works.jsonl").write_bytes(BYTES)
    offprint.run("load", folder, "--report", folder / "report.jsonl")
    assert titles(offprint) == TITLES


def test_links_are_followed_and_a_broken_one_is_named(offprint, tmp_path):
    (tmp_path / ".hidden").write_bytes(BYTES)
    for name, target in {"linked": ".hidden", "broken": "nowhere", "loop": "."}.items():
        (tmp_path / name).symlink_to(target)
    done = offprint.run("load", tmp_path, status=3)
    assert titles(offprint) == TITLES
    assert f"rejected: {tmp_path}/broken" in done.stderr


def test_a_folder_with_nothing_to_read_gets_a_warning(convert):
    assert "holds no file" in convert({".hidden": LINES}).stderr


def test_a_missing_path_fails_before_anything_is_written(offprint):
    assert "nowhere.json" in offprint.run("load", SAMPLES, "nowhere.json", status=1).stderr
    assert not offprint.store.exists()


@pytest.mark.parametrize(
    ("address", "advice"),
    [("10.5555/one", "offprint fetch"), ("02y72wh86", "offprint fetch"), ("https://example.org/1", "save it first")],
)
def test_an_identifier_or_an_address_in_place_of_a_path_is_explained(offprint, address, advice):
    assert advice in offprint.run("load", address, status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        LINES,
        "id,doi,title\nW1,,Café\n",
        f"<dblp>\n{xml_record('a', 'Café')}</dblp>\n",
        '<http://example.org/a> <http://purl.org/dc/elements/1.1/title> "Café" .\n',
    ],
    ids=["json", "csv", "xml", "rdf"],
)
def test_windows_1252_is_rejected_until_it_is_named(convert, text):
    files = {"works": text.encode("cp1252")}
    unnamed = convert(files, status=3)
    assert all("not UTF-8" in reject["message"] and "--encoding" in reject["message"] for reject in unnamed.rejects)
    assert unnamed.titles == []
    named = convert(files, "--encoding", "windows-1252")
    assert named.titles[0].startswith("Café")
    assert named.triples == convert({"works": text}).triples


def test_a_byte_order_mark_wins_over_the_named_encoding(convert, graph):
    assert convert({"works": BOM + LINES}, "--encoding", "latin1").triples == graph


def test_xml_is_read_in_the_encoding_that_it_declares(convert):
    text = f'<?xml version="1.0" encoding="ISO-8859-1"?>\n<dblp>{xml_record("a", "Café &Ouml; <i>k</i>")}</dblp>'
    assert convert({"dblp.xml": text.encode("latin1")}).titles == ["Café Ö k"]


def test_bytes_that_the_named_encoding_lacks_are_reported(convert):
    text = json_lines([crossref("a", "X", author=[])]).encode().replace(b"X", b"\x81 ")
    report = convert({"works": text}, "--encoding", "shift_jis").report
    assert [entry["kind"] for entry in report] == ["replacement-character"]


def test_an_unknown_encoding_is_wrong_usage(offprint):
    assert "klingon" in offprint.run("load", SAMPLES, "--encoding", "klingon", status=2).stderr


# Rejects

NOT_RECORDS = {
    "404.json": ("<!DOCTYPE html>\n<html><head><title>404 Not Found</title></head></html>", "404 Not Found"),
    "body.json": ("Resource not found.", "Resource not found."),
    "error.json": ('{"error": "Invalid query"}', "Invalid query"),
    "empty.json": ("", "empty"),
    "other.json": ('{"name": "a package"}', "not a Crossref, OpenAlex, MetaCan or dblp work"),
    "picture.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
    "list.xlsx": (zipped({"[Content_Types].xml": b"<Types/>"}), "save it as CSV"),
    "works.bz2": (b"BZh91AY&SY\0", "bzip2"),
    "table.csv": ("doi,year\n10.5555/a,2020\n", "id, doi and title"),
    "relative.ttl": ("@prefix ex: <http://example.org/> . ex:a ex:b <c> .", "@base"),
    "bare16.json": (LINES.encode("utf-16le"), "--encoding utf-16le"),
}


def test_what_is_no_record_is_named_and_all_else_loads(convert, graph):
    done = convert({"good.json": LINES} | {name: text for name, (text, _) in NOT_RECORDS.items()}, status=3)
    assert done.triples == graph
    assert sorted(done.places) == sorted((name, 1) for name in NOT_RECORDS)
    for reject in done.rejects:
        assert NOT_RECORDS[reject["file"]][1] in reject["message"]
        assert f"{reject['file']}:1: {reject['message']}" in done.stderr


def test_http_headers_above_the_json_cost_no_record(convert, graph):
    done = convert({"reply": "HTTP/2 200\r\ncontent-type: application/json\r\n\r\n" + as_json(RECORDS)}, status=3)
    assert (done.triples, done.places) == (graph, [("reply", 1)])


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("line", [1, 2, 4])
def test_a_line_cut_at_any_byte_costs_only_its_record(convert, line, newline):
    victim = as_json(crossref("cut", 'A "quoted" {title} \\ [é]', reference=[{"DOI": "10.5555/x"}, {}])).encode()
    files, kept = {}, []
    for length in range(1, len(victim)):
        names = [f"{length}-{number}" for number in range(3)]
        lines = [as_json({"DOI": f"10.5555/{name}", "title": name}).encode() for name in names]
        lines.insert(line - 1, victim[:length])
        files[f"{length:03}"] = newline.join(lines)
        kept += names
    done = convert(files, status=3)
    assert done.titles == sorted(kept)
    assert done.places == [(name, line) for name in files]


def test_many_cut_lines_in_a_row_cost_only_their_records(convert):
    rng, lines, kept, cut = random.Random(1), [], [], []
    for number in range(1, 1001):
        line = as_json(crossref(number, str(number)))
        is_cut = rng.random() < 0.6
        ends = [at + 1 for at, character in enumerate(line[:-1]) if character in '{}[]:,"']
        lines.append(line[: rng.choice(ends)] if is_cut else line)
        (cut if is_cut else kept).append(number)
    done = convert({"works": "\n".join(lines)}, status=3)
    assert sorted(map(int, done.titles)) == kept
    assert sorted(line for _, line in done.places) == cut


def test_a_cut_array_gives_the_records_before_the_cut(convert):
    text = as_json(RECORDS, indent=2)
    done = convert({"works": text[: text.index("Title c")]}, status=3)
    assert done.titles == TITLES[:2]
    assert "cut short" in done.rejects[0]["message"]


def test_a_fault_that_costs_the_rest_of_a_list_says_so(convert):
    done = convert({"works": as_json(RECORDS).replace('“b”"]', '“b”"}')}, status=3)
    assert done.titles == ["Title a"]
    assert "not read beyond" in done.rejects[0]["message"]


def test_a_fault_in_an_indented_document_is_named_by_its_own_line(convert):
    lines = INDENTED.replace('"10.5555/b"', "oops").splitlines()
    done = convert({"works": "\r\n".join(lines)}, status=3)
    assert done.titles == ["Title a", "Title c"]
    assert done.places == [("works", lines.index('  "DOI": oops,') + 1)]


def test_a_reject_in_an_archive_names_its_member(convert):
    done = convert({"all.zip": zipped({"in/more.tgz": gzip.compress(tar({"w.jsonl": BYTES + b"{]\n"}))})}, status=3)
    assert (done.titles, done.places) == (TITLES, [("all.zip!in/more.tgz!w.jsonl", 4)])


PACKERS = {
    "gzip": lambda parts: gzip.compress(b"".join(parts.values())),
    "zstd": lambda parts: zstandard.compress(b"".join(parts.values())),
    "zip": zipped,
    "tar": lambda parts: tar(parts).rstrip(b"\0"),
    "tar.gz": lambda parts: gzip.compress(tar(parts)),
}


@pytest.mark.parametrize("kind", PACKERS)
def test_a_cut_archive_is_never_taken_for_a_whole_one(convert, kind):
    whole = PACKERS[kind](PARTS)
    lengths = {*range(1, len(whole), len(whole) // 40), *range(512, len(whole), 512), len(whole) - 1}
    done = convert({str(length): whole[:length] for length in lengths}, status=3)
    assert {int(name.partition("!")[0]) for name, _ in done.places} == lengths


def test_a_cut_download_gives_the_records_before_the_cut(convert):
    text = json_lines({"DOI": f"10.5555/{number}", "title": f"{number:03}"} for number in range(200)).encode()
    stored = gzip.compress(text, compresslevel=0)
    done = convert({"works.gz": stored[: stored.index(b"10.5555/150")]}, status=3)
    assert done.titles == [f"{number:03}" for number in range(150)]
    assert done.places == [("works.gz", 151)]


@pytest.mark.parametrize("content", [BYTES, tar(PARTS) + bytes(1 << 18)], ids=["gz", "tar.gz"])
def test_a_wrong_checksum_is_reported(convert, content):
    damaged = gzip.compress(content, compresslevel=0).replace(b"Title a", b"Title X")
    assert "checksum" in convert({"works": damaged}, status=3).rejects[0]["message"]


@pytest.mark.parametrize("last", ["", "\n"], ids=["unended", "ended"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_csv_rejects_are_named_by_their_first_line(convert, newline, last):
    text = 'My list\n\nid,doi,title\nbad,,A\nW1,,"Two\nlines"\nbad,,"B\n\nB"\n\n\nW2,,C,spilt\nW3,,D\nbad,,E' + last
    done = convert({"list": text.replace("\n", newline)}, status=3)
    assert done.titles == ["D", "Two lines"]
    assert [line for _, line in done.places] == [4, 7, 12, 14]


@pytest.mark.parametrize("row", ['W2,,"No end,2020', "W2,,Cut sho"], ids=["open quotation", "missing cells"])
def test_a_cut_csv_row_is_not_taken_for_a_whole_one(convert, row):
    done = convert({"list": f"id,doi,title,year\nW1,,A,2020\n{row}\nW3,,C,2020\n"}, status=3)
    assert done.places == [("list", 3)]
    assert set(done.titles) <= {"A", "C"}


def test_a_truncated_export_is_announced(convert):
    done = convert({"list": "id,doi,title,year\nW1,,A,2020\n# TRUNCATED at 1 row\n"})
    assert done.titles == ["A"]
    assert "list:3: the export was cut" in done.stderr


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_xml_rejects_are_named_by_their_first_line(convert, newline):
    keyless, unended = xml_record("b").replace("key=", "id="), xml_record("c").replace("</article>", "")
    head = '<?xml version="1.0"?>\n<!DOCTYPE dblp\n SYSTEM "dblp.dtd">\n<dblp><!-- two\nlines -->\n'
    text = head + xml_record("a") + keyless + unended + xml_record("d") + xml_record("e")[:50]
    done = convert({"dblp.xml": text.replace("\n", newline)}, status=3)
    assert done.titles == ["a", "d"]
    assert [line for _, line in done.places] == [11, 16, 26]


def test_xml_that_ends_between_records_is_reported(convert):
    done = convert({"dblp.xml": f"<dblp>\n{xml_record('a')}"}, status=3)
    assert done.titles == ["a"]
    assert "</dblp>" in done.rejects[0]["message"]


def test_strict_loads_nothing_after_a_reject_but_allows_warnings(offprint):
    offprint.run("load", "--strict", "-", stdin=as_json(crossref("old", issued=None)))
    done = offprint.run("load", "--strict", "-", stdin=LINES + "{", status=1)
    assert "standard input:4" in done.stderr
    assert titles(offprint) == ["Title old"]


def test_the_report_has_a_json_line_for_each_reject_and_warning(convert):
    done = convert({"works": json_lines([crossref("a"), crossref("b", issued=None)]) + "{}\n" * 150}, status=3)
    assert all(entry.pop("message") for entry in done.report)
    warning = {"level": "warning", "file": "works", "line": 2, "kind": "no-year", "record": "10.5555/b"}
    assert done.report == [warning] + [{"level": "reject", "file": "works", "line": n} for n in range(3, 153)]
    assert done.stderr.count("rejected: ") == 100
    assert "150 rejects" in done.stderr


def test_the_report_never_overwrites_an_input(offprint, tmp_path):
    works = tmp_path / "works.jsonl"
    works.write_bytes(BYTES)
    done = offprint.run("load", works, "--report", works, status=None)
    assert works.read_bytes() == BYTES
    assert done.returncode in (1, 2)


# Limits


@pytest.mark.parametrize("opening", ["[", '{"a":'])
def test_deep_nesting_is_refused_by_its_limit(convert, graph, opening):
    done = convert({"works": opening * 200_000 + "\n" + LINES}, status=3)
    assert (done.triples, done.places) == (graph, [("works", 1)])
    assert "limit of 100 levels" in done.rejects[0]["message"]


def test_archives_in_archives_are_refused_by_their_limit(convert):
    content = BYTES
    for _ in range(9):
        content = gzip.compress(content)
    assert "8 layers" in convert({"works": content}, status=3).rejects[0]["message"]


@pytest.mark.parametrize(
    ("opening", "megabytes"),
    [
        ('{"DOI":"10.5555/huge","abstract":"', 2048),
        ('<dblp><article key="journals/test/huge"><title>', 100),
        ('id,doi,title\nW1,,"', 100),
    ],
    ids=["json", "xml", "csv"],
)
def test_a_huge_record_is_refused_by_its_limit_without_being_held(offprint, opening, megabytes):
    process = subprocess.Popen(offprint.command("load", "-"), stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0)
    with contextlib.suppress(BrokenPipeError):
        process.stdin.write(opening.encode())
        megabyte = b"x" * (1 << 20)
        for _ in range(megabytes):
            process.stdin.write(megabyte)
    process.stdin.close()
    assert b"limit of 64 MiB" in process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 3
    assert usage.ru_maxrss < (1 << 30) / (1 if sys.platform == "darwin" else 1024)


def test_a_record_with_thousands_of_authors_is_within_the_limits(convert):
    authors = [{"given": "Ann", "family": f"Test{number}"} for number in range(3000)]
    done = convert({"work": as_json(crossref("many", author=authors))})
    assert sum("#authoredBy> <http://localhost" in triple for triple in done.triples) == 3000


# RDF

TURTLE = """@prefix ex: <http://example.org/> .
ex:a ex:name "Zoë"@en ; ex:rank 1 ; ex:knows [ ex:name "Bo" ] .
"""
RDF_FORMATS = {
    "nt": ox.RdfFormat.N_TRIPLES,
    "nq": ox.RdfFormat.N_QUADS,
    "ttl": ox.RdfFormat.TURTLE,
    "trig": ox.RdfFormat.TRIG,
    "n3": ox.RdfFormat.N3,
    "rdf": ox.RdfFormat.RDF_XML,
    "jsonld": ox.RdfFormat.JSON_LD,
}
GRAPH = "http://example.org/graph"


def in_graph(name):
    graph = ox.NamedNode(name) if name else ox.DefaultGraph()
    return [ox.Quad(*quad.triple, graph) for quad in ox.parse(TURTLE, ox.RdfFormat.TURTLE)]


def canonical(statements):
    dataset = ox.Dataset(statements)
    dataset.canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    return sorted(map(str, dataset))


def held(program):
    return canonical(ox.parse("\n".join(quads(program)), ox.RdfFormat.N_QUADS))


@pytest.mark.parametrize("extension", RDF_FORMATS)
@pytest.mark.parametrize("name", [None, GRAPH], ids=["default", "named"])
def test_rdf_enters_its_graph_once_with_or_without_a_file_name(offprint, tmp_path, extension, name):
    content = ox.serialize(in_graph(None), format=RDF_FORMATS[extension])
    (path := tmp_path / f"data.{extension}").write_bytes(content)
    flags = ["--graph", name] if name else []
    offprint.run("load", path, *flags)
    offprint.run("load", "-", *flags, stdin=gzip.compress(content))
    assert held(offprint) == canonical(in_graph(name))


@pytest.mark.parametrize("extension", ["nq", "trig", "jsonld"])
def test_a_graph_that_the_file_names_wins(offprint, extension):
    content = ox.serialize(in_graph(GRAPH), format=RDF_FORMATS[extension])
    offprint.run("load", "-", "--graph", "http://example.org/other", stdin=content)
    assert held(offprint) == canonical(in_graph(GRAPH))


def test_rdf_saved_again_with_other_line_ends_brings_no_new_blank_nodes(convert):
    assert convert({"a.ttl": TURTLE, "b.ttl": TURTLE.replace("\n", "\r\n")}).triples == convert({"a": TURTLE}).triples


def test_blank_nodes_of_two_files_stay_apart(convert):
    done = convert({f"{name}.nt": f'_:b0 <http://example.org/name> "{name}" .\n' for name in "ab"})
    assert len({triple.split()[0] for triple in done.triples if triple}) == 2


def test_records_stay_in_the_default_graph_beside_named_rdf(offprint, tmp_path):
    (tmp_path / "data.ttl").write_text(TURTLE)
    offprint.run("load", tmp_path, "-", "--graph", GRAPH, stdin=LINES)
    assert titles(offprint) == TITLES
    assert offprint.values(f"SELECT (COUNT(*) AS ?n) {{ GRAPH <{GRAPH}> {{ ?s ?p ?o }} }}") == [4]


def test_a_bad_line_of_n_triples_costs_only_itself(convert):
    line = "<http://example.org/a> <http://purl.org/dc/elements/1.1/title> {} .\n"
    done = convert({"data.nt": "".join(map(line.format, ['"A"', "<no iri>", '"C"']))}, status=3)
    assert (done.titles, done.places) == (["A", "C"], [("data.nt", 2)])


# Anything at all


def mutated(content, rng):
    content = bytearray(content)
    pieces = [b"", b'"', b"{", b"[", b"]", b"}", b"\n", b"<", b"&#0;", b"\\ud800", b"\xff", b"%", b"-", b"9" * 25]
    for _ in range(rng.randint(1, 4)):
        at, source = rng.randrange(len(content) + 1), rng.randrange(len(content) + 1)
        piece = rng.choice([*pieces, "é".encode(), content[source : source + 40]])
        content[at : at + rng.choice([0, 1, 1, 8])] = piece
    return bytes(content)


def test_no_mutated_input_crashes_a_load_or_gives_invalid_rdf(convert):
    seeds = [path.read_bytes() for path in sorted(SAMPLES.iterdir())] + [
        json_lines([openalex(1, "a"), dblp_hit("journals/test/A", {"1/1": "Ann Test"}, "a")]).encode(),
        f"<dblp>\n{xml_record('a')}{xml_record('b')}</dblp>".encode(),
        b'id,doi,title,year,labels_json\nW1,10.5555/a,"A, b",2020,"[{""model"":""m""}]"\n',
        gzip.compress(BYTES, mtime=0),
        zstandard.compress(BYTES),
        zipped(PARTS),
        tar(PARTS).rstrip(b"\0"),
        TURTLE.encode(),
    ]
    named = [ox.Triple(ox.NamedNode(GRAPH), ox.NamedNode(GRAPH), ox.Literal("Zoë", language="en"))]
    seeds += [ox.serialize(named, format=RDF_FORMATS[extension]) for extension in ("rdf", "jsonld")]
    rng = random.Random(1)
    done = convert({f"{n}-{copy}": mutated(seed, rng) for n, seed in enumerate(seeds) for copy in range(80)}, status=3)
    assert "panicked" not in done.stderr
    assert len(list(ox.parse("\n".join(done.triples), ox.RdfFormat.N_TRIPLES))) > 1000


def test_the_corpus_excerpt_with_a_wrong_end_tag_and_the_failed_download_are_named(offprint, data):
    done = offprint.run("load", data / "corpus/dblp/dump-excerpt.xml.gz", data / "not-records", status=3)
    assert "91 works" in done.stderr
    assert "2 rejects" in done.stderr
    assert "<dblp> where </dblp>" in done.stderr
    assert "saved-404-body.txt:1" in done.stderr
