"""A store under stress: several processes, kill -9 and a full disk."""

import contextlib
import fcntl
import os
import shutil
import subprocess
import time

import pytest
from support.invented import DOI, author, crossref, generation, json_lines, quads, served_titles, titles
from support.program import Offprint, kill_when, start

NOTE = "<http://example.org/note>"


def batch(folder, name, size):
    path = folder / f"{name}.jsonl"
    path.write_text(json_lines(crossref(f"{name}{n}", author=[author(f"Ann Test{n % 50}")]) for n in range(size)))
    return path


def succeeds(process):
    message = process.communicate()[1]
    assert process.returncode == 0, message


@pytest.fixture
def store(two_works, offprint):
    shutil.copytree(two_works.store, offprint.store)
    return offprint


# Several processes


def test_a_server_sees_each_write_with_its_next_query(store):
    with store.serve() as server:
        assert served_titles(server) == ["Title a", "Title b"]
        store.load(crossref("a", "Corrected", month=2), crossref("c"))
        assert served_titles(server) == ["Corrected", "Title b", "Title c"]
        store.run("remove", DOI + "b")
        assert served_titles(server) == ["Corrected", "Title c"]
        store.run("rebuild")
        assert served_titles(server) == ["Corrected", "Title c"]


def test_queries_during_a_load_see_all_of_it_or_none(store, tmp_path):
    with store.serve() as server:
        load, sizes = start(store, "load", batch(tmp_path, "new", 200)), set()
        while load.poll() is None:
            sizes.add(len(served_titles(server)))
            time.sleep(0.01)
        succeeds(load)
        assert sizes <= {2, 202}
        assert len(served_titles(server)) == 202


def test_a_slow_reader_keeps_its_generation_until_it_ends(store, tmp_path):
    store.run("load", batch(tmp_path, "new", 50))
    before = quads(store)
    with subprocess.Popen(store.command("dump"), stdout=subprocess.PIPE, text=True) as dump:
        first = dump.stdout.readline()
        store.run("remove", DOI + "a")
        store.run("rebuild")
        assert set((first + dump.stdout.read()).splitlines()) == before
    store.run("remove", DOI + "b")
    assert len(os.listdir(store.store / "generations")) == 1


def test_loads_at_once_all_land_even_in_a_store_that_they_have_to_make(offprint, tmp_path):
    for load in [start(offprint, "load", batch(tmp_path, name, 20)) for name in "abcd"]:
        succeeds(load)
    assert titles(offprint) == sorted(f"Title {name}{n}" for name in "abcd" for n in range(20))
    offprint.run("verify")


def test_a_second_writer_says_that_it_waits_and_readers_do_not(store):
    with open(store.store / "writer.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        removal = start(store, "remove", DOI + "a")
        assert "Waiting for another write" in removal.stderr.readline()
        assert titles(store) == ["Title a", "Title b"]
    succeeds(removal)
    assert titles(store) == ["Title b"]


# kill -9


def graph_or_nothing(program):
    done = program.run("dump", status=None)
    assert done.returncode == 0 or "there is no store" in done.stderr, done.stderr
    return set(done.stdout.splitlines())


@pytest.mark.parametrize("is_first", [True, False], ids=["first load", "refresh"])
def test_a_killed_load_leaves_the_old_graph_or_the_new_and_then_succeeds(two_works, new_offprint, tmp_path, is_first):
    def fresh():
        program = new_offprint()
        if not is_first:
            shutil.copytree(two_works.store, program.store)
        return program

    works, whole = batch(tmp_path, "new", 150), fresh()
    old = graph_or_nothing(whole)
    whole.run("load", works)
    new, draft = quads(whole), generation(whole).relative_to(whole.store)
    killed = 0
    # Each of these appears at a later step of the write; the lease comes just before the commit.
    for sign in ["format", draft, draft / "index", draft / "graph/CURRENT", draft / "lease"]:
        program = fresh()
        killed += kill_when(start(program, "load", works), (program.store / sign).exists)
        assert graph_or_nothing(program) in (old, new), sign
        program.run("load", works)
        assert quads(program) == new, sign
        assert len(os.listdir(program.store / "generations")) == 1
    assert killed >= 3
    program.run("verify")


def test_a_server_outlives_a_killed_load(store, tmp_path):
    works, draft = batch(tmp_path, "new", 150), generation(store).with_name(str(int(generation(store).name) + 1))
    with store.serve() as server:
        assert kill_when(start(store, "load", works), draft.exists)
        assert len(served_titles(server)) == 2
        store.run("load", works)
        assert len(served_titles(server)) == 152


# A full disk


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "tmpfs", folder], capture_output=True, text=True)
    if mount.returncode:
        pytest.skip(f"cannot mount a small tmpfs: {mount.stderr.strip()}")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@contextlib.contextmanager
def filled(disk, but_kilobytes):
    ballast = disk / "ballast"
    ballast.write_bytes(bytes(max(0, shutil.disk_usage(disk).free - but_kilobytes * 1024)))
    yield
    ballast.unlink()


@pytest.mark.parametrize("is_first", [True, False], ids=["first load", "refresh"])
def test_a_load_that_fills_the_disk_changes_nothing_and_succeeds_with_room(two_works, small_disk, tmp_path, is_first):
    program, works = Offprint(small_disk / "store", two_works.dblp_url), batch(tmp_path, "new", 100)
    if not is_first:
        shutil.copytree(two_works.store, program.store)
    old = graph_or_nothing(program)
    # With more room, the write fails at a later step.
    for room in [0, 8, 64, 200, 400]:
        with filled(small_disk, room):
            assert "No space left" in program.run("load", works, status=1).stderr, room
            assert graph_or_nothing(program) == old, room
    program.run("load", works)
    assert len(titles(program)) == (100 if is_first else 102)
    program.run("verify")


def test_a_server_on_a_full_disk_refuses_writes_goes_on_reading_and_recovers(two_works, small_disk):
    program = Offprint(shutil.copytree(two_works.store, small_disk / "store"), two_works.dblp_url)
    with program.serve(env={"OFFPRINT_WRITE_TOKEN": "test"}) as server:

        def insert(value):
            update = f"INSERT DATA {{ <{DOI}a> {NOTE} {value} }}"
            return server.post("/sparql", data={"update": update}, headers={"Authorization": "Bearer test"})

        for room in [0, 16, 32]:
            with filled(small_disk, room):
                refusal = insert(1)
                assert (refusal.status_code, "No space left" in refusal.text) == (507, True), refusal.text
                assert served_titles(server) == ["Title a", "Title b"]
        assert insert(2).ok
        assert server.rows(f"SELECT ?note {{ ?work {NOTE} ?note }}") == [{"note": 2}]
    program.run("verify")
