"""Writes to a server take turns and share commits, and a store gives back the room of what is dropped."""

import contextlib
import fcntl
import itertools
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import requests
from support.invented import DOI, author, crossref, objects, quads
from support.serving import WRITABLE, metric, update, wait_for_busy_workers, wait_until, workers

NUMBERS = "SELECT ?n { <urn:s> <urn:p> ?n }"
PRODUCT = " ".join(f"VALUES ?v{n} {{ {' '.join(map(str, range(100)))} }}" for n in range(6))
ENDLESS_SUM = f"SELECT (SUM(?v0 * ?v1 * ?v2 * ?v3 * ?v4 * ?v5) AS ?x) {{ {PRODUCT} }}"
ENDLESS = f"INSERT {{ <urn:s> <urn:p> ?x }} WHERE {{ {ENDLESS_SUM} }}"


def insert(number):
    return f"INSERT DATA {{ <urn:s> <urn:p> {number} }}"


@contextlib.contextmanager
def locked(program):
    """As by a `load` in another process."""
    with open(program.store / "writer.lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def in_a_row(program, server, updates):
    """The responses to updates that all wait at once, in this order."""
    with ThreadPoolExecutor(len(updates)) as clients:
        with locked(program):
            responses = []
            for ahead, text in enumerate(updates):
                responses.append(clients.submit(update, server, text))
                wait_for_busy_workers(server, 1)
                wait_until(lambda ahead=ahead: metric(server, "offprint_requests_waiting") == ahead)
        return [response.result() for response in responses]


def test_waiting_writes_share_a_commit_and_each_is_whole_or_absent(offprint):
    tenfold = "INSERT { <urn:s> <urn:p> ?m } WHERE { <urn:s> <urn:p> ?n BIND(10 * ?n AS ?m) }"
    updates = [insert(1), f"{insert(2)} ; DROP GRAPH <urn:absent>", insert(3), "INSERT NOTHING", tenfold]
    with offprint.serve(env=WRITABLE) as server:
        before = metric(server, "offprint_generation")
        assert [response.status_code for response in in_a_row(offprint, server, updates)] == [204, 400, 204, 400, 204]
        assert metric(server, "offprint_generation") - before < 3
    assert offprint.values(NUMBERS) == [1, 3, 10, 30]
    offprint.run("verify")


def test_a_write_that_is_stopped_costs_its_neighbours_nothing(offprint):
    with offprint.serve("--timeout=4", env=WRITABLE) as server:
        first, stopped = in_a_row(offprint, server, [insert(1), f"{insert(2)} ; {ENDLESS}"])
        assert (first.status_code, stopped.status_code in (422, 504)) == (204, True), stopped.text
        assert update(server, insert(3)).status_code == 204
    assert offprint.values(NUMBERS) == [1, 3]


def test_after_a_kill_each_acknowledged_write_is_there_and_no_write_in_part(offprint):
    acknowledged = set()

    def write(server, client):
        with contextlib.suppress(requests.ConnectionError):
            for number in itertools.count(client, 8):
                text = f"{insert(number)} ; INSERT DATA {{ GRAPH <urn:g> {{ <urn:s> <urn:p> {number} }} }}"
                if update(server, text).status_code == 204:
                    acknowledged.add(number)

    with offprint.serve(env=WRITABLE) as server, ThreadPoolExecutor(8) as clients:
        writing = [clients.submit(write, server, client) for client in range(8)]
        try:
            wait_until(lambda: len(acknowledged) >= 60)
        finally:
            for process in [*workers(server), server.process.pid]:
                os.kill(process, signal.SIGKILL)
        for client in writing:
            client.result()
    held = offprint.values(NUMBERS)
    assert acknowledged <= set(held)
    assert offprint.values("SELECT ?n { GRAPH <urn:g> { ?s ?p ?n } }") == held
    offprint.run("verify")


def test_a_writer_that_waits_in_vain_is_told_of_the_other_process(offprint):
    with offprint.serve("--timeout=1", env=WRITABLE) as server:
        with locked(offprint):
            refusal = update(server, insert(1))
        assert refusal.status_code == 503
        assert "another process" in refusal.text and "--workers" not in refusal.text
        assert update(server, insert(2)).status_code == 204
    assert offprint.values(NUMBERS) == [2]


def test_a_writer_that_finds_the_queue_full_is_told_of_the_other_write(offprint):
    with offprint.serve("--timeout=3", "--queue=0", env=WRITABLE) as server, ThreadPoolExecutor() as client:
        client.submit(update, server, ENDLESS)
        wait_for_busy_workers(server, 1)
        refusal = update(server, insert(1))
        assert refusal.status_code == 503
        assert "another write is under way" in refusal.text and "--workers" not in refusal.text


def test_edits_of_many_signatures_of_one_work_outlive_its_refresh(offprint):
    people = [author(f"Ann Test{n}") for n in range(300)]
    offprint.load(crossref("crowd", author=people))
    renaming = """DELETE { ?it dblp:signatureDblpName ?name } INSERT { ?it dblp:signatureDblpName ?new } WHERE {
        ?it dblp:signatureOrdinal ?n ; dblp:signatureDblpName ?name FILTER(?n <= 200) BIND(CONCAT(?name, "!") AS ?new)
    }"""
    for _ in range(2):
        assert "Removed 200 and inserted 200" in offprint.run("update", renaming).stderr
    offprint.load(crossref("crowd", "Newer", month=2, author=people))
    expected = sorted(f"Ann Test{n}" + "!!" * (n < 200) for n in range(300))
    assert objects(offprint, DOI + "crowd", "dblp:hasSignature/dblp:signatureDblpName") == expected
    offprint.run("verify")


def test_the_room_of_a_dropped_graph_comes_back(offprint):
    def size():
        return sum(path.stat().st_size for path in (offprint.store / "generations").rglob("*"))

    offprint.load(crossref("a"))
    before, held = size(), quads(offprint)
    triples = "".join(f'<urn:s{n}> <urn:p> "Text {n}" .\n' for n in range(40_000))
    offprint.run("load", "--graph", "urn:g", "-", stdin=triples)
    assert size() > 20 * before
    offprint.run("update", "DROP GRAPH <urn:g>")
    assert size() < 2 * before
    assert quads(offprint) == held


def test_named_graphs_are_written_in_one_order_whatever_their_history(offprint):
    lines = [f'<urn:s{s}> <urn:p> "{o}" <urn:g{g}> .\n' for g in "ab" for s in "xy" for o in "mn"]
    for part in (lines[1::2], lines[::2]):
        offprint.run("load", "-", stdin="".join(reversed(part)))
    assert offprint.run("dump", "--format=nq").stdout == "".join(lines)
    assert offprint.run("convert", "-", "--format=nq", stdin="".join(reversed(lines))).stdout == "".join(lines)
