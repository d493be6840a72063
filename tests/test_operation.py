"""The server as its operator sees it: health, metrics, the log, and stopping."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor

from support.program import SAMPLES
from support.serving import (
    ENDLESS_SUM,
    LOOK_UP,
    WRITABLE,
    ask,
    living_processes,
    loopback,
    metric,
    start_query,
    update,
    wait_for_busy_workers,
    wait_until,
    workers,
)


def test_health_and_queries_follow_a_load_beside_the_server(offprint):
    with offprint.serve() as server:
        before = server.get("/health").json()
        assert (before["status"], before["works"], server.rows(LOOK_UP)) == ("ok", 0, [])
        offprint.run("load", SAMPLES)
        after = server.get("/health").json()
        assert after["works"] == 5 and after["generation"] > before["generation"]
        assert after["triples"] == len(offprint.run("dump").stdout.splitlines())
        assert server.rows(LOOK_UP) == [{"year": 2015}]


def test_metrics_count_requests_by_route_and_status(samples):
    with samples.serve("--engine=oxigraph") as server:
        for query in (LOOK_UP, LOOK_UP, "SELECT"):
            ask(server, query)
        expected = {
            'offprint_requests_total{route="/sparql",status="200"}': 2,
            'offprint_requests_total{route="/sparql",status="400"}': 1,
            'offprint_request_duration_seconds_count{route="/sparql"}': 3,
            'offprint_jobs_total{outcome="ok"}': 2,
            'offprint_jobs_total{outcome="invalid"}': 1,
            "offprint_oxigraph_evaluations_total": 2,
            "offprint_works": 5,
        }
        assert {series: metric(server, series) for series in expected} == expected
        for path in ("/doi/10.5555/made-up", "/made-up"):
            server.get(path)
        response = server.get("/metrics")
        assert response.headers["Content-Type"].startswith("application/openmetrics-text")
        assert response.text.endswith("# EOF\n") and "made-up" not in response.text


def test_each_request_has_a_log_line_without_its_query(samples):
    with samples.serve("--slow-query=1000") as server:
        server.get("/sparql", params={"query": "ASK { ?private ?p ?o }"})
        ask(server, "SELECT")
        server.get("/nowhere")
        lines = re.findall(r"(?m)^\d{4}-\S+ +INFO (\w+ \S+ \d+) [\d.]+ ms$", server.log)
        assert lines == ["GET /sparql 200", "POST /sparql 400", "GET /nowhere 404"]
        assert "private" not in server.log


def test_a_slow_querys_text_is_logged_on_one_line(samples):
    with samples.serve("--slow-query=0.2", "--timeout=0.3") as server:
        assert ask(server, f"# first\n# second \x1b[31m\n{ENDLESS_SUM}").status_code == 504
        (line,) = [line for line in server.log.splitlines() if "# second" in line]
        assert re.search(r"WARN slow ms=\d+ ", line) and "# first" in line and ENDLESS_SUM in line
        assert "\x1b" not in server.log


def test_sigterm_lets_a_request_finish_and_leaves_no_worker(samples):
    may_answer = threading.Event()

    def answer(path, body):
        may_answer.wait(60)
        return 200, "application/sparql-results+json", b'{"head": {"vars": []}, "results": {"bindings": [{}]}}'

    with loopback(answer) as peer, samples.serve("--service", peer.url) as server, ThreadPoolExecutor() as client:
        under_way = client.submit(ask, server, f"ASK {{ SERVICE <{peer.url}> {{ ?s ?p ?o }} }}")
        wait_until(lambda: peer.paths)
        started = workers(server)
        server.process.terminate()
        wait_until(lambda: "stopping" in server.log)
        may_answer.set()
        assert under_way.result().json()["boolean"] is True
        assert server.process.wait(60) == 0
    assert started
    wait_until(lambda: not started & living_processes().keys())


def test_a_killed_servers_workers_end_too(samples):
    with samples.serve("--timeout=0") as server, start_query(server, ENDLESS_SUM):
        wait_for_busy_workers(server, 1)
        started = workers(server)
        server.process.kill()
    assert started
    wait_until(lambda: not started & living_processes().keys())


def test_an_acknowledged_update_survives_a_kill(offprint):
    for number in range(3):
        with offprint.serve(env=WRITABLE) as server:
            assert update(server, f"INSERT DATA {{ <urn:s> <urn:p> {number} }}").status_code == 204
            server.process.kill()
        assert offprint.values("SELECT ?o { ?s ?p ?o }") == list(range(number + 1))
    offprint.run("verify")


def test_a_port_that_is_taken_names_the_flag(samples):
    with samples.serve() as server:
        assert "--bind" in samples.run("serve", "--bind", server.url.removeprefix("http://"), status=1).stderr


def test_a_port_flag_points_to_bind(offprint):
    assert "--bind 127.0.0.1:PORT" in offprint.run("serve", "--port", "0", status=2).stderr
