"""A damaged store gives the right answer, or names the damage and what mends it."""

import os
import random
import shutil
import subprocess

import pytest
from support.invented import (
    DOI,
    MINTED,
    TITLES,
    author,
    crossref,
    generation,
    json_lines,
    objects,
    openalex,
    quads,
    served_titles,
    titles,
)
from support.program import Offprint
from support.serving import ask, wait_until

NOTE = "<http://example.org/note>"
GRAPH = "<http://example.org/graph>"
PAGE = 4096


@pytest.fixture
def store(two_works, offprint):
    shutil.copytree(two_works.store, offprint.store)
    return offprint


def rewrite(path, change):
    content = change(path.read_bytes())
    path.unlink()
    path.write_bytes(content)


def flipped(content, at, bits=0xFF):
    return content[:at] + bytes([content[at] ^ bits]) + content[at + 1 :]


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: rewrite(path, lambda content: b""),
    "cut": lambda path: rewrite(path, lambda content: content[: len(content) // 2]),
    "flipped inside": lambda path: rewrite(path, lambda content: flipped(content, len(content) // 3)),
    "flipped at the end": lambda path: rewrite(path, lambda content: flipped(content, len(content) - 9)),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["index", "index.patch"])
def test_a_damaged_read_index_gives_right_answers_and_is_rebuilt(store, name, damage):
    DAMAGE[damage](generation(store) / name)
    first, second = (store.run("query", TITLES, "--format", "csv") for _ in range(2))
    assert first.stdout.splitlines() == second.stdout.splitlines() == ["title", "Title a", "Title b"]
    assert "Rebuilding the index" in first.stderr
    assert second.stderr == ""


@pytest.mark.parametrize("damage", ["deleted", "flipped inside"])
@pytest.mark.parametrize("first", ["dump", "load", "verify"])
def test_other_commands_do_not_trust_a_damaged_read_index(store, two_works, first, damage):
    DAMAGE[damage](generation(store) / "index")
    if first == "load":
        store.load(crossref("c"))
        store.run("remove", DOI + "c")
    elif first == "verify":
        store.run("verify")
    assert quads(store) == quads(two_works)


def test_a_server_rebuilds_a_read_index_that_vanishes(store):
    with store.serve() as server:
        assert served_titles(server) == ["Title a", "Title b"]
        (index := generation(store) / "index").unlink()
        assert served_titles(server) == ["Title a", "Title b"]
        wait_until(index.exists)


def test_a_server_outlives_a_read_index_that_is_cut_in_place(store):
    with store.serve() as server:
        assert served_titles(server) == ["Title a", "Title b"]
        os.truncate(generation(store) / "index", 100)
        assert served_titles(server) == ["Title a", "Title b"]


def damage_tables(folder):
    for table in folder.glob("graph/*.sst"):
        DAMAGE["cut"](table)


@pytest.mark.parametrize("lose", [shutil.rmtree, damage_tables], ids=["deleted", "cut"])
def test_a_lost_graph_is_rebuilt_from_the_records_and_edits(store, lose):
    store.run("update", f'INSERT DATA {{ <{DOI}a> {NOTE} "mine" }}')
    before = quads(store)
    lose(generation(store))
    assert "offprint rebuild" in store.run("verify", status=1).stderr
    store.run("rebuild")
    assert quads(store) == before
    assert objects(store, DOI + "a", NOTE) == ["mine"]


def test_named_graphs_are_not_lost_in_silence_with_their_generation(store):
    store.run("update", f'INSERT DATA {{ GRAPH {GRAPH} {{ <{DOI}a> {NOTE} "named" }} }}')
    shutil.rmtree(generation(store))
    assert "--drop-named-graphs" in store.run("rebuild", status=1).stderr
    store.run("rebuild", "--drop-named-graphs")
    assert titles(store) == ["Title a", "Title b"]


@pytest.mark.parametrize("damage", ["deleted", "emptied", "cut"])
def test_damaged_records_fail_a_write_and_cost_no_graph(store, damage):
    folder = generation(store)
    DAMAGE[damage](store.store / "records.redb")
    assert "backup" in store.load(crossref("c"), status=1).stderr
    assert (folder / "graph").exists()


def test_missing_records_are_damage_and_no_lack_of_a_store(store, tmp_path):
    (store.store / "records.redb").unlink()
    for command in (["query", TITLES], ["stats"], ["verify"], ["rebuild"], ["backup", tmp_path / "copy"], ["serve"]):
        said = store.run(*command, status=1).stderr
        assert "damaged" in said and "restore a backup" in said, command


# What only the user can give back


@pytest.fixture(scope="module")
def precious(two_works, new_offprint):
    """It also has an edit, a correction, a named graph and an empty one."""
    program = copy_of(two_works, new_offprint().store)
    program.run("update", f'INSERT DATA {{ <{DOI}a> {NOTE} "my own words" }}')
    program.run("correct", "-", stdin=f"action,subject,object\nsame,{MINTED}person/Zoë_Test,1/4711\n")
    program.run(
        "update", f'INSERT DATA {{ GRAPH {GRAPH} {{ <{DOI}a> {NOTE} "named", 2 }} }} ; CREATE GRAPH <urn:empty>'
    )
    return program


def copy_of(program, path):
    shutil.rmtree(path, ignore_errors=True)
    return Offprint(shutil.copytree(program.store, path), program.dblp_url)


def change_text(program, old, new):
    path = program.store / "records.redb"
    assert old in path.read_bytes()
    rewrite(path, lambda content: content.replace(old, new))


def test_a_damaged_table_is_named_by_verify_backup_and_a_count(precious, tmp_path):
    count = "SELECT (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } }"
    for table in generation(precious).glob("graph/*.sst"):
        program, within = copy_of(precious, tmp_path / "store"), table.relative_to(precious.store)
        rewrite(program.store / within, lambda content: flipped(content, 5))
        for command in (["verify"], ["backup", tmp_path / "copy"], ["query", count, "--engine=oxigraph"]):
            said = program.run(*command, status=1).stderr
            assert "damaged" in said and str(within) in said, command
        assert not (tmp_path / "copy").exists()


def test_a_rebuild_takes_named_graphs_from_the_index_where_their_tables_are_damaged(precious, tmp_path):
    program = copy_of(precious, tmp_path / "store")
    damage_tables(generation(program))
    assert "`offprint rebuild` derives it anew" in program.run("verify", status=1).stderr
    program.run("rebuild")
    assert quads(program) == quads(precious)
    assert program.values("SELECT ?graph { GRAPH ?graph {} }") == [GRAPH[1:-1], "urn:empty"]


def test_a_rebuild_of_damaged_aliases_leaves_edits_as_they_were(offprint):
    offprint.load(openalex(4711, "a"))
    offprint.run("update", f'INSERT DATA {{ <https://openalex.org/W4711> {NOTE} "mine" }}')
    content, before, mended = (offprint.store / "records.redb").read_bytes(), quads(offprint), 0
    for page in range(PAGE, len(content), PAGE):
        if b"W4711" in content[page : page + PAGE]:
            program = copy_of(offprint, offprint.store.with_name("copy"))
            rewrite(program.store / "records.redb", lambda content, page=page: flipped(content, page + 9))
            mended += "`offprint rebuild` mends it" in program.run("verify", status=None).stderr
            if answer(program, ["rebuild"]) is not None:
                assert quads(program) == before
    assert mended >= 2


def test_a_changed_edit_is_named_and_never_made_true(precious, tmp_path):
    program = copy_of(precious, tmp_path / "store")
    change_text(program, b"my own words", b"my own worms")
    for command in (["verify"], ["rebuild"], ["backup", tmp_path / "copy"]):
        said = program.run(*command, status=1).stderr
        assert "damaged where records.redb keeps your edits" in said and "--drop-edits" in said, command
    assert objects(program, DOI + "a", NOTE) == ["my own words"]
    program.run("rebuild", "--drop-edits")
    assert {quad for quad in quads(precious) if "my own words" not in quad} == quads(program)
    program.run("verify")


def test_a_changed_correction_is_named_and_never_made_true(precious, tmp_path):
    program = copy_of(precious, tmp_path / "store")
    change_text(program, b"1/4711", b"1/4712")
    for command in (["verify"], ["rebuild"], ["correct", "--show"], ["backup", tmp_path / "copy"]):
        said = program.run(*command, status=1).stderr
        assert "damaged" in said and "restore a backup" in said, command


def test_a_header_that_would_lead_to_other_pages_is_named(precious, tmp_path):
    # Byte 16 is how many pages come before the first that holds data.
    for pages in (1, 2, 4, 8):
        program = copy_of(precious, tmp_path / "store")
        rewrite(program.store / "records.redb", lambda content, pages=pages: flipped(content, 16, pages))
        for command in ("dump", "verify", "rebuild"):
            assert "restore a backup" in program.run(command, status=1).stderr


def test_a_server_answers_500_at_damage_and_goes_on(precious, tmp_path):
    program = copy_of(precious, tmp_path / "store")
    for table in generation(program).glob("graph/*.sst"):
        rewrite(table, lambda content: flipped(content, 5))
    with program.serve("--engine=oxigraph") as server:
        response = ask(server, TITLES)
        assert (response.status_code, "damaged" in response.text) == (500, True), response.text
        assert "damaged" in server.log


# One flipped byte anywhere

EVERY_GRAPH = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } } ORDER BY ?g ?s ?p ?o"
DUMP = ["dump", "--format=nq"]
READS = [
    DUMP,
    ["query", EVERY_GRAPH, "--format=csv"],
    ["query", EVERY_GRAPH, "--format=csv", "--engine=oxigraph"],
    ["query", "SELECT ?g { GRAPH ?g {} } ORDER BY ?g", "--format=csv"],
    ["show", DOI + "a", "--json"],
    ["correct", "--show"],
]


def places(path, chance):
    """Most of records.redb is free pages and padding, so there the header and the bytes in use are chosen."""
    content, rounds = path.read_bytes(), int(os.environ.get("OFFPRINT_TEST_FLIPS", 1))
    if path.name != "records.redb":
        return chance.sample(range(len(content)), min(rounds, len(content)))
    in_use = [at for at in range(PAGE, len(content)) if content[at]]
    return chance.sample(range(320), min(320, 8 * rounds)) + chance.sample(in_use, 16 * rounds)


def answer(program, command):
    """`None` where it names damage."""
    done = program.run(*command, status=None)
    assert done.returncode == 0 or (done.returncode == 1 and "damaged" in done.stderr), (command, done.stderr)
    return None if done.returncode else sorted(done.stdout.splitlines())


def test_after_any_flipped_byte_each_command_is_right_or_names_the_damage(precious, tmp_path):
    newer = tmp_path / "newer.jsonl"
    newer.write_text(json_lines([crossref("a", "Newer", month=2, author=[author("Zoë Test"), author("Bo Test")])]))
    writes = [["rebuild"], ["load", newer], ["update", f"DELETE WHERE {{ ?work {NOTE} ?note ; dc:title ?title }}"]]

    def fresh(within=None, at=None):
        program = copy_of(precious, tmp_path / "store")
        if within:
            rewrite(program.store / within, lambda content: flipped(content, at))
        return program

    def after(program, write):
        return answer(program, DUMP) if answer(program, write) is not None else None

    right_reads = [answer(precious, read) for read in READS]
    right_writes = [after(fresh(), write) for write in writes]
    assert all(right_reads + right_writes)
    chance, noticed = random.Random(1), set()
    for path in sorted(filter(os.path.isfile, precious.store.rglob("*"))):
        within = path.relative_to(precious.store)
        for at in places(path, chance):
            print(within, at)
            program, copy = fresh(within, at), Offprint(tmp_path / "copy", precious.dblp_url)
            shutil.rmtree(copy.store, ignore_errors=True)
            if answer(program, ["backup", copy.store]) is not None:
                assert [answer(copy, read) for read in READS] == right_reads
                assert answer(copy, ["verify"]) is not None
            is_sound = answer(fresh(within, at), ["verify"]) is not None
            noticed |= set() if is_sound else {path.suffix or path.name}
            program = fresh(within, at)
            for read, right in chance.sample(list(zip(READS, right_reads, strict=True)), len(READS)):
                assert answer(program, read) in ([right] if is_sound else [right, None]), read
            for write, right in zip(writes, right_writes, strict=True):
                assert after(fresh(within, at), write) in ([right] if is_sound else [right, None]), write
    assert noticed >= {"format", ".redb", ".sst", "CURRENT", "checksums"}


# A read-only file system


def test_a_read_only_store_is_verified_and_copied_and_refuses_writes(precious, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount = subprocess.run(["mount", "-t", "tmpfs", "tmpfs", disk], capture_output=True, text=True)
    if mount.returncode:
        pytest.skip(f"cannot mount a tmpfs: {mount.stderr.strip()}")
    try:
        program = copy_of(precious, disk / "store")
        subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
        assert "Every checksum holds" in program.run("verify").stderr
        program.run("backup", tmp_path / "copy")
        assert quads(Offprint(tmp_path / "copy", program.dblp_url)) == quads(program) == quads(precious)
        assert "cannot write to the store" in program.load(crossref("c"), status=1).stderr
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
