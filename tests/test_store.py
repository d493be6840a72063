"""Living with a store: refreshing, looking, removing, editing, checking and copying."""

import json
import os
import shutil
import subprocess

import pyoxigraph as ox
import pytest
from support.invented import (
    DOI,
    MINTED,
    author,
    crossref,
    dblp_hit,
    generation,
    json_lines,
    objects,
    openalex,
    quads,
    stats,
    titles,
)
from support.program import SAMPLES, Offprint

A, B = DOI + "a", DOI + "b"
NOTE = "<http://example.org/note>"
GRAPH = "<http://example.org/graph>"
HEAP = [
    crossref("a", "Crossref's title", author=[author("Ann Test")]),
    openalex(1, "a", title="OpenAlex's title", publication_year=2019),
    dblp_hit("journals/test/A20", {"1/1": "Ann Test"}, "a", title="dblp's title."),
    crossref("b", author=[author("Bo Test")], reference=[{"DOI": "10.5555/a"}]),
]


@pytest.fixture(scope="module")
def heap(new_offprint):
    """Work a from three sources, and b, which cites it. Tests only read it."""
    program = new_offprint()
    program.load(*HEAP)
    return program


@pytest.fixture
def store(heap, offprint):
    """A copy of the heap, to change."""
    shutil.copytree(heap.store, offprint.store)
    return offprint


def assert_rebuilds_to_itself(program):
    before = quads(program)
    program.run("rebuild")
    assert quads(program) == before


# Refreshing


def test_a_load_counts_what_is_new_refreshed_and_unchanged(store):
    done = store.load(HEAP[0], crossref("b", "Corrected", month=2), crossref("c"), crossref("c"))
    assert "4 records (3 distinct: 1 new, 1 refreshed, 1 unchanged)" in done.stderr
    assert done.stdout == ""
    assert titles(store) == ["Corrected", "Title c", "dblp's title"]
    assert store.values("SELECT ?name { ?person foaf:name ?name ; a dblp:Creator }") == ["Ann Test", "Zoë Test"]
    assert_rebuilds_to_itself(store)


def test_loading_the_same_or_an_older_version_changes_nothing(store):
    store.load(crossref("b", "Newer", month=2))
    before = quads(store), generation(store)
    store.load(*HEAP)
    assert (quads(store), generation(store)) == before


@pytest.mark.parametrize(
    ("older", "newer"),
    [("2024-01-01T10:00:00+05:30", "2024-01-01T06:00:00Z"), ("2024-01-01T05:00:00", "2024-01-01 06:00:00")],
    ids=["time zones", "a space for the T"],
)
def test_versions_are_compared_as_instants(offprint, older, newer):
    offprint.load(openalex(1, title="Newer", updated_date=newer), openalex(1, title="Older", updated_date=older))
    assert titles(offprint) == ["Newer"]


def test_the_base_iri_and_omissions_are_remembered_until_a_rebuild_changes_them(offprint):
    base = "https://example.org/id/"
    offprint.run("load", "-", "--base-iri", base, "--omit", "abstracts", stdin=json_lines([crossref("a")]))
    offprint.load(crossref("b", abstract="Words."))
    assert objects(offprint, B, "dblp:authoredBy|swrc:abstract") == [base + "person/Zoë_Test"]
    assert "rebuild --base-iri" in offprint.run("load", SAMPLES, "--base-iri", MINTED, status=1).stderr

    offprint.run("update", f'INSERT DATA {{ <{base}person/Zoë_Test> {NOTE} "mine" }}')
    offprint.run("rebuild", "--base-iri", MINTED, "--omit", "none")
    assert objects(offprint, B, f"dblp:authoredBy/{NOTE}|swrc:abstract") == ["Words.", "mine"]
    assert not any(base in quad for quad in quads(offprint))


# show, stats and remove


@pytest.mark.parametrize(
    "name", ["10.5555/A", "doi:10.5555/a", "http://dx.doi.org/10.5555/a", "W1", "journals/test/A20"]
)
def test_show_puts_the_merged_work_beside_each_source(heap, name):
    shown = json.loads(heap.run("show", name, "--json").stdout)
    fields = {field["name"]: field for field in shown["fields"]}
    assert shown["iri"] == A
    assert [record["id"] for record in shown["records"]] == ["journals/test/A20", "10.5555/a", "W1"]
    assert fields["title"]["said"] == ["dblp's title", "Crossref's title", "OpenAlex's title"]
    assert (fields["year"]["merged"], fields["year"]["disputed"]) == ("2020", True)
    assert not fields["kind"]["disputed"]


def test_show_as_a_table_names_the_disagreements(heap):
    table = heap.run("show", "W1").stdout
    assert "OpenAlex's title" in table
    assert "disagree on: title, year" in table


def test_stats_count_sources_overlap_conflicts_and_fields(heap):
    counts = stats(heap)
    assert (counts["works"], counts["records"], counts["works_from_several_sources"]) == (2, 4, 1)
    assert counts["triples"] == len(quads(heap))
    assert counts["records_by_source"] == {"crossref": 2, "dblp": 1, "openalex": 1}
    assert counts["disagreements"] == {"title": 1, "year": 1}
    assert [counts["works_with"][field] for field in ("title", "references", "abstract")] == [2, 1, 0]
    assert ["references", "1", "50.0%"] in [line.split() for line in heap.run("stats").stdout.splitlines()]


def test_remove_drops_every_source_and_what_only_that_work_mentioned(store):
    assert "Removed 3 records" in store.run("remove", "W1", "10.5555/A").stderr
    assert quads(store) == set(store.run("convert", "-", stdin=json_lines(HEAP[3:])).stdout.splitlines())
    assert objects(store, B, "cito:cites") == [A]


def test_remove_drops_nothing_if_one_work_is_unknown(store):
    assert "10.5555/nowhere" in store.run("remove", A, "10.5555/nowhere", status=1).stderr
    assert len(titles(store)) == 2


def test_removing_the_last_work_leaves_nothing_and_works_can_come_back(store, heap):
    store.run("remove", A, B)
    assert quads(store) == set()
    store.load(*HEAP)
    assert quads(store) == quads(heap)


# Edits


def test_insertions_and_deletions_outlive_a_refresh_and_a_rebuild(store):
    store.load(crossref("b", month=2, subject=["kept", "unwanted"]))
    store.run("update", f'INSERT DATA {{ <{B}> {NOTE} "mine" }} ; DELETE DATA {{ <{B}> dc:subject "unwanted" }}')
    store.load(crossref("b", month=3, subject=["kept", "unwanted", "new"]))
    assert objects(store, B, f"dc:subject|{NOTE}") == ["kept", "mine", "new"]
    assert_rebuilds_to_itself(store)


def test_an_inserted_value_stays_when_the_source_gives_it_and_then_drops_it(store):
    store.run("update", f'INSERT DATA {{ <{B}> dc:subject "mine" }}')
    store.load(crossref("b", month=2, subject=["mine"]))
    store.load(crossref("b", month=3, subject=["theirs"]))
    assert objects(store, B, "dc:subject") == ["mine", "theirs"]


@pytest.mark.parametrize(
    "updates",
    [
        [f'DELETE {{ <{B}> dc:title ?old }} INSERT {{ <{B}> dc:title "Mine" }} WHERE {{ <{B}> dc:title ?old }}'],
        [f"DELETE WHERE {{ <{B}> dc:title ?old }}", f'INSERT DATA {{ <{B}> dc:title "Mine" }}'],
    ],
    ids=["at once", "in two updates"],
)
def test_deleting_and_inserting_overrides_whatever_a_source_says_later(store, updates):
    for update in updates:
        store.run("update", update)
    store.load(crossref("b", "Corrected", month=2))
    assert objects(store, B, "dc:title") == ["Mine"]
    assert objects(store, B, "rdfs:label") == ["Corrected"]
    assert_rebuilds_to_itself(store)


def test_inserting_a_deleted_triple_again_hands_the_property_back_to_its_source(store):
    for verb in ("DELETE", "INSERT"):
        store.run("update", f'{verb} DATA {{ <{B}> dc:title "Title b" }}')
    store.load(crossref("b", "Corrected", month=2))
    assert objects(store, B, "dc:title") == ["Corrected"]


def test_edits_follow_a_work_whose_iri_changes(offprint):
    first, authorships = "<https://openalex.org/W7>", [{"raw_author_name": "Ann Test"}]
    offprint.load(openalex(7, authorships=authorships))
    offprint.run(
        "update",
        f"""DELETE {{ ?work dc:title ?old }}
            INSERT {{ ?work dc:title "Mine" . ?signature {NOTE} "checked" . <{B}> {NOTE} ?work }}
            WHERE {{ BIND({first} AS ?work) ?work dc:title ?old ; dblp:hasSignature ?signature }}""",
    )
    for month, suffix in [(2, "given"), (3, "changed")]:
        offprint.load(openalex(7, suffix, month, authorships=authorships))
        assert objects(offprint, DOI + suffix, f"dc:title|dblp:hasSignature/{NOTE}") == ["Mine", "checked"]
        assert objects(offprint, B, NOTE) == [DOI + suffix]
        assert offprint.values("SELECT ?work { ?work dc:title ?any }") == [DOI + suffix]
    assert_rebuilds_to_itself(offprint)


def test_edits_stay_when_their_work_is_removed(store):
    store.run("update", f'INSERT DATA {{ <{B}> {NOTE} "mine" }}')
    store.run("remove", B)
    assert store.values(f"SELECT ?value {{ <{B}> ?property ?value }}") == ["mine"]


def test_loaded_rdf_and_named_graphs_outlive_a_rebuild(store):
    store.run("load", "-", stdin=f'<{B}> {NOTE} [ {NOTE} "loaded" ] . {GRAPH} {{ <{B}> {NOTE} "named" }}')
    store.run("update", "CREATE GRAPH <http://example.org/empty>")
    assert_rebuilds_to_itself(store)
    assert objects(store, B, f"{NOTE}/{NOTE}") == ["loaded"]
    assert store.values("SELECT ?value { GRAPH ?graph { ?work ?property ?value } }") == ["named"]
    assert stats(store)["named_graphs"] == 2


def test_show_names_edited_properties_and_a_rebuild_can_drop_all_edits(store, heap):
    store.run("update", "CLEAR DEFAULT")
    assert "dc:title" in json.loads(store.run("show", B, "--json").stdout)["edited"]
    store.run("rebuild", "--drop-edits")
    assert quads(store) == quads(heap)


def test_an_update_that_fails_halfway_changes_nothing(store, heap):
    store.run("update", f'INSERT DATA {{ <{B}> {NOTE} "mine" }} ; DROP GRAPH {GRAPH}', status=1)
    assert quads(store) == quads(heap)


# verify, rebuild and backup


def test_verify_names_what_was_changed_behind_its_back_and_rebuild_mends_it(store, heap):
    store.run("verify")
    graph, title = ox.Store(generation(store) / "graph"), ox.NamedNode("http://purl.org/dc/elements/1.1/title")
    graph.remove(ox.Quad(ox.NamedNode(B), title, ox.Literal("Title b")))
    graph.add(ox.Quad(ox.NamedNode(B), title, ox.Literal("Forged")))
    graph.flush()
    del graph
    verdict = store.run("verify", status=1).stderr
    assert f'missing: <{B}> {title} "Title b"' in verdict
    assert f'surplus: <{B}> {title} "Forged"' in verdict
    store.run("rebuild")
    store.run("verify")
    assert quads(store) == quads(heap)


def test_a_backup_is_a_whole_store_that_shares_nothing(store, tmp_path):
    store.run("update", f'INSERT DATA {{ <{B}> {NOTE} "mine" GRAPH {GRAPH} {{ <{B}> {NOTE} "named" }} }}')
    before, copy = quads(store), Offprint(tmp_path / "new" / "copy", store.dblp_url)
    store.run("backup", copy.store)
    assert {path.stat().st_nlink for path in copy.store.rglob("*") if path.is_file()} == {1}
    shutil.rmtree(store.store)
    assert quads(copy) == before
    assert_rebuilds_to_itself(copy)


@pytest.mark.parametrize("command", ["backup", "load"])
def test_a_folder_of_other_files_is_left_alone(heap, tmp_path, command):
    (tmp_path / "thesis.tex").write_text("precious")
    program, argument = (heap, tmp_path) if command == "backup" else (Offprint(tmp_path, heap.dblp_url), SAMPLES)
    assert "new or empty folder" in program.run(command, argument, status=1).stderr
    assert os.listdir(tmp_path) == ["thesis.tex"]


# Exit statuses and streams

USE_A_STORE = ["dump", "stats", "verify", "rebuild", "show W1", "remove W1", "query ASK{}", "correct --show"]


@pytest.mark.parametrize("command", USE_A_STORE)
def test_a_missing_store_is_named_and_not_made(offprint, command):
    assert f"no store at {offprint.store}" in offprint.run(*command.split(), status=1).stderr
    assert not offprint.store.exists()


@pytest.mark.parametrize("command", [*USE_A_STORE, "load -", "serve --bind 127.0.0.1:0"])
def test_a_newer_format_is_refused_by_name_and_left_alone(store, command):
    (store.store / "format").write_text("offprint store format 99\n")
    records = (store.store / "records.redb").read_bytes()
    message = store.run(*command.split(), status=1).stderr
    assert "format 99" in message
    assert "newer release" in message
    assert (store.store / "records.redb").read_bytes() == records


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["load"], 2),
        (["load", "-", "--graph", "no iri"], 2),
        (["load", "-", "--omit", "everything"], 2),
        (["dump", "--format", "pdf"], 2),
        (["show", "10.5555/nowhere"], 1),
        (["update", "INSERT nonsense"], 1),
        (["load", "-"], 3),
    ],
)
def test_exit_statuses_tell_failure_from_usage_from_rejects(store, arguments, status):
    done = store.run(*arguments, stdin="{}", status=status)
    assert done.stderr
    assert not done.stdout


WRITE_DATA = [["dump"], ["stats"], ["show", "W1"], ["query", "SELECT * { ?s ?p ?o }"], ["correct", "--show"]]


def run_into(program, arguments, stdout):
    command = program.command(*arguments)
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, text=True, env=program.environment())


@pytest.mark.parametrize("arguments", [*WRITE_DATA, ["convert", SAMPLES], ["dump", "--format", "jsonld"]], ids=str)
def test_a_reader_that_leaves_early_is_no_failure(heap, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing) as pipe:
        done = run_into(heap, arguments, pipe)
    assert (done.returncode, "error" in done.stderr) == (0, False)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this system has no /dev/full")
@pytest.mark.parametrize("arguments", WRITE_DATA, ids=str)
def test_output_that_cannot_be_written_is_a_failure(heap, arguments):
    with open("/dev/full", "w") as full:
        done = run_into(heap, arguments, full)
    assert (done.returncode, "No space left" in done.stderr) == (1, True)
