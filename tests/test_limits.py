"""No query takes the server down, or holds up the others."""

import contextlib
import os
import re
import resource
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from support.program import plain_rows
from support.serving import (
    ENDLESS_ROWS,
    ENDLESS_SUM,
    LOOK_UP,
    TRIPLES,
    WRITABLE,
    ask,
    connect,
    living_processes,
    loopback,
    metric,
    start_query,
    update,
    wait_for_busy_workers,
    wait_until,
    workers,
)

TIME, MEMORY, STACK = (504, "--timeout"), (422, "--max-memory"), (422, "stack")
ONE = [{"x": 1}]


def nested(opening, core, closing, depth):
    return opening * depth + core + closing * depth


def repeated(part, count, joint=" "):
    return joint.join(part.replace("#", str(n)).replace("@", str(n + 1)) for n in range(count))


WORK = '?work op:doi "10.1145/2831129.2831133"'
DOUBLINGS = 'BIND("ab" AS ?s0) ' + repeated("BIND(CONCAT(?s#, ?s#) AS ?s@)", 34)
VALUES_PRODUCT = repeated(f"VALUES ?v# {{ {repeated('#', 100)} }}", 6)
MIXED = repeated('# "#"', 1000)

# Each query with its right answer; None where no machine could give that in time.
HARD_QUERIES = {
    "parentheses": (f"SELECT ({nested('(', '1', ')', 1500)} AS ?x) {{}}", ONE),
    "groups": (f"SELECT ?x {nested('{', 'BIND(1 AS ?x)', '}', 880)}", ONE),
    "subselects": (nested("SELECT ?x { ", "BIND(1 AS ?x)", " }", 720), ONE),
    "unions": (f"SELECT (COUNT(*) AS ?x) {{ {repeated('{ BIND(# AS ?n) }', 2000, ' UNION ')} }}", [{"x": 2000}]),
    "disjunctions": (f"SELECT ?x {{ VALUES ?x {{ 1 -1 }} FILTER({repeated('?x = #', 4000, ' || ')}) }}", ONE),
    "substrings": (f"SELECT (STRLEN({nested('SUBSTR(', 'STR(7)', ', 1)', 20)}) AS ?x) {{}}", ONE),
    "optionals": (f"SELECT (1 AS ?x) {{ {WORK} {repeated('OPTIONAL { ?work op:year ?y# }', 160)} }}", ONE),
    "star": (f"SELECT (1 AS ?x) {{ {WORK} {repeated('; op:year ?y#', 160)} }}", ONE),
    "negations": (f"SELECT (1 AS ?x) {{ FILTER({nested('!(', 'false', ')', 25)}) }}", ONE),
    "doubled string": (f"SELECT (STRLEN(?s34) AS ?x) {{ {DOUBLINGS} }}", None),
    "sort": (f"SELECT * {{ {TRIPLES} }} ORDER BY ?l ?i ?f ?c", None),
    "values product": (f"SELECT (SUM(?v0 * ?v1 * ?v2 * ?v3 * ?v4 * ?v5) AS ?x) {{ {VALUES_PRODUCT} }}", None),
    "unbound paths": (f"SELECT * {{ {repeated('?s# (!<urn:p>|^!<urn:p>)+ ?s@ .', 5)} }} ORDER BY ?s5", None),
    "a million parentheses": (f"SELECT ({nested('(', '1', ')', 1_000_000)} AS ?x) {{}}", ONE),
}


@pytest.fixture(scope="module")
def stalled():
    """An endpoint that never answers."""
    over = threading.Event()

    def answer(path, body):
        over.wait()
        return 500, "text/plain", b""

    with loopback(answer) as peer:
        yield peer.url
        over.set()


@pytest.fixture(scope="module", params=["auto", "oxigraph"])
def strict(request, samples, stalled):
    with samples.serve("--engine", request.param, "--timeout=2", "--max-memory=128", "--service", stalled) as server:
        yield server


def beside_look_ups(server, query):
    """The response to the query, during which and after which another client gets right answers."""
    with ThreadPoolExecutor() as client:
        headers = {"Content-Type": "application/sparql-query"}
        hard = client.submit(server.post, "/sparql", data=query, headers=headers)
        done = threading.Event()
        hard.add_done_callback(lambda _: done.set())
        while not done.wait(0.1):
            assert server.rows(LOOK_UP) == [{"year": 2015}]
    assert server.rows(LOOK_UP) == [{"year": 2015}]
    return hard.result()


def assert_stopped(response, *limits):
    assert any(response.status_code == status and words in response.text for status, words in limits), response.text


@pytest.mark.parametrize("name", HARD_QUERIES)
def test_a_hard_query_gets_its_answer_or_a_clear_error(strict, name):
    query, rows = HARD_QUERIES[name]
    response = beside_look_ups(strict, query)
    if response.ok:
        assert plain_rows(response.json()) == rows
    else:
        assert_stopped(response, TIME, MEMORY, STACK)


def test_a_stalled_endpoint_is_given_up(strict, stalled):
    response = beside_look_ups(strict, f"SELECT * {{ SERVICE <{stalled}> {{ ?s ?p ?o }} }}")
    assert_stopped(response, (502, "--timeout"), TIME)


def test_mixed_integers_and_strings_are_sorted(strict):
    for _ in range(10):
        values = [row["x"] for row in strict.rows(f"SELECT ?x {{ VALUES ?x {{ {MIXED} }} }} ORDER BY ?x")]
        numbers, strings = list(range(1000)), sorted(map(str, range(1000)))
        assert values in (numbers + strings, strings + numbers)


def test_a_time_out_after_the_first_rows_breaks_the_transfer(strict):
    for encoding in ("identity", "gzip"):
        response = ask(
            strict, ENDLESS_ROWS, params={"format": "csv"}, headers={"Accept-Encoding": encoding}, stream=True
        )
        assert response.status_code == 200
        with pytest.raises(requests.exceptions.ChunkedEncodingError):
            for _ in response.iter_content(1 << 20):
                pass
    assert "transfer broken off" in strict.log


def test_a_client_that_stops_reading_loses_its_worker_at_the_deadline(strict):
    with start_query(strict, ENDLESS_ROWS) as connection:
        assert connection.recv(12) == b"HTTP/1.1 200"
        wait_for_busy_workers(strict, 0)


def test_the_memory_limit_names_its_flag_and_raising_it_helps(samples):
    query = f"SELECT (STRLEN(?s23) AS ?x) {{ {DOUBLINGS.partition(' BIND(CONCAT(?s23')[0]} }}"
    with samples.serve("--max-memory=16") as server:
        assert_stopped(ask(server, query), MEMORY)
        assert metric(server, 'offprint_jobs_total{outcome="tooheavy"}') == 1
    with samples.serve("--max-memory=1024") as server:
        assert server.rows(query) == [{"x": 2**24}]


def test_the_command_line_has_the_same_limits(samples):
    assert "--timeout" in samples.run("query", ENDLESS_SUM, "--timeout=0.2", status=1).stderr
    assert "--max-memory" in samples.run("query", HARD_QUERIES["doubled string"][0], "--max-memory=16", status=1).stderr


def test_an_update_is_stopped_too_and_changes_nothing(offprint):
    insert = "INSERT DATA { <urn:s> <urn:p> 1 }"
    with offprint.serve("--timeout=3", "--max-memory=128", env=WRITABLE) as server:
        for pattern in (DOUBLINGS, f"{{ {HARD_QUERIES['values product'][0]} }}"):
            endless = f"{insert} ; INSERT {{ <urn:s> <urn:p> ?x, ?s34 }} WHERE {{ {pattern} }}"
            assert_stopped(update(server, endless), TIME, MEMORY)
    with offprint.serve(env=WRITABLE) as server:
        assert server.rows("SELECT * { ?s ?p ?o }") == []
        assert update(server, insert).status_code == 204


def test_a_request_may_be_as_large_as_its_limit_and_no_larger(samples):
    headers = {"Content-Type": "application/sparql-query"}
    largest = b"ASK {} #".ljust(1 << 20, b"x")
    with samples.serve("--max-request-size=1") as server:
        assert server.post("/sparql", data=largest, headers=headers).json()["boolean"] is True
        for body in (largest + b"x", iter([largest] * 5)):
            assert_stopped(server.post("/sparql", data=body, headers=headers), (413, "--max-request-size"))


def test_a_full_queue_answers_503_and_a_waiting_request_gets_its_turn(samples):
    with samples.serve("--workers=1", "--queue=1", "--timeout=0") as server, ThreadPoolExecutor() as client:
        with start_query(server, ENDLESS_SUM):
            wait_for_busy_workers(server, 1)
            waiting = client.submit(server.rows, LOOK_UP)
            wait_until(lambda: metric(server, "offprint_requests_waiting") == 1)
            refused = ask(server, LOOK_UP)
            assert_stopped(refused, (503, "--queue"))
            assert "--workers" in refused.text and int(refused.headers["Retry-After"]) > 0
            assert server.get("/health").status_code == 200
        assert waiting.result() == [{"year": 2015}]


@pytest.mark.parametrize("query", [ENDLESS_SUM, ENDLESS_ROWS], ids=["before its answer", "during its answer"])
def test_a_client_that_leaves_stops_its_query(samples, query):
    with samples.serve("--workers=1", "--timeout=0") as server:
        with start_query(server, query) as connection:
            wait_for_busy_workers(server, 1)
            assert query == ENDLESS_SUM or connection.recv(12) == b"HTTP/1.1 200"
            (worker,) = workers(server)
        wait_until(lambda: worker not in living_processes())
        assert server.rows(LOOK_UP) == [{"year": 2015}]
        assert query == ENDLESS_ROWS or "GET /sparql 499" in server.log


def test_slow_queries_do_not_hold_up_a_quick_one(samples):
    with samples.serve("--timeout=0") as server, start_query(server, ENDLESS_SUM), start_query(server, ENDLESS_SUM):
        wait_for_busy_workers(server, 2)
        assert server.rows(LOOK_UP) == [{"year": 2015}]
        assert metric(server, "offprint_workers_busy") == 2


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGSEGV, signal.SIGABRT], ids=lambda death: death.name)
def test_a_worker_that_dies_costs_one_answer_and_is_logged(samples, death):
    with samples.serve("--workers=1", "--timeout=0") as server, ThreadPoolExecutor() as client:
        lost = client.submit(ask, server, ENDLESS_SUM)
        wait_for_busy_workers(server, 1)
        (worker,) = workers(server)
        # Rust's runtime passes over the first SIGSEGV that is no fault of memory.
        with contextlib.suppress(ProcessLookupError):
            while not lost.done():
                os.kill(worker, death)
                time.sleep(0.01)
        assert_stopped(lost.result(), (500, "ended unexpectedly"))
        assert re.search(f"ERROR .*{death.name}", server.log)
        assert server.rows(LOOK_UP) == [{"year": 2015}]


def test_unfinished_bodies_have_a_budget_that_leaves_room_for_small_requests(samples):
    size, headers = 1 << 20, {"Content-Type": "application/sparql-query"}
    head = f"POST /sparql HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n\r\n".encode()
    large = b"ASK {} #".ljust(size, b"x")
    with samples.serve("--workers=1", "--queue=1", "--max-request-size=1") as server:
        with contextlib.ExitStack() as unfinished:
            for _ in range(10):
                unfinished.enter_context(connect(server)).sendall(head + large[:-1])
            wait_until(lambda: not server.post("/sparql", data=large, headers=headers).ok)
            assert_stopped(server.post("/sparql", data=large, headers=headers), (503, "bodies"))
            assert server.rows(LOOK_UP) == [{"year": 2015}]
        wait_until(lambda: server.post("/sparql", data=large, headers=headers).ok)


def test_connections_have_a_budget(samples):
    least, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(least, 2048), most))
    with samples.serve("--workers=1", "--queue=1") as server:
        with contextlib.ExitStack() as idle:
            for _ in range(1026):
                idle.enter_context(connect(server))
            assert_stopped(server.get("/health"), (503, "1026 connections"))
        wait_until(lambda: server.get("/health").ok)
