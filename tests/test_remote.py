"""The HTTP client: whom it calls, how it asks, and what it does when an endpoint fails."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from support.mock_dblp import MockDblp, Reply, crossref, doi_iri, error
from support.program import DBLP, Offprint

DOIS = [f"10.5555/w{n}" for n in range(4)]
BUSY = error(503, "Busy", ("Retry-After", "0"))
TIMED_OUT = error(429, "Operation timed out")
STALL = Reply(delay=60)
LATE_ERROR = b"\n !!!!>># An error has occurred while exporting the query result: out of memory"


def join(endpoint=f"<{DBLP}>"):
    return f"SELECT ?work ?record {{ ?work dblp:doi ?doi SERVICE {endpoint} {{ ?record dblp:doi ?doi }} }}"


def redirect(url):
    return Reply(307, headers=(("Location", url),))


@pytest.fixture(scope="module")
def store(new_offprint):
    program = new_offprint()
    program.load(*map(crossref, DOIS))
    return program.store


def new_endpoint():
    return MockDblp(*(f":r{n} dblp:doi <{doi_iri(doi)}> ." for n, doi in enumerate(DOIS)))


@pytest.fixture
def dblp():
    with new_endpoint() as endpoint:
        yield endpoint


@pytest.fixture
def other():
    with new_endpoint() as endpoint:
        yield endpoint


@pytest.fixture
def program(store, dblp):
    return Offprint(store, dblp.url)


def test_a_request_is_a_form_post_that_names_the_product(program, dblp):
    program.rows(join())
    [request] = dblp.log
    assert request.headers["User-Agent"].startswith("offprint/")
    assert request.headers["Content-Type"] == "application/x-www-form-urlencoded"
    assert request.target == "/sparql"


def test_retry_after_is_waited_out(program, dblp):
    dblp.faults = [error(503, "Busy", ("Retry-After", "1"))]
    assert len(program.rows(join())) == 4
    refused, repeated = dblp.log
    assert repeated.arrived - refused.arrived >= 1


@pytest.mark.parametrize(
    ("fault", "batches"), [(TIMED_OUT, [4, 2, 2]), (error(429, "Slow down", ("Retry-After", "0")), [4, 4])]
)
def test_a_429_halves_the_batch_unless_it_asks_for_a_wait(program, dblp, fault, batches):
    dblp.faults = [fault]
    assert len(program.rows(join())) == 4
    assert [request.query.count("doi.org") for request in dblp.log] == batches


FAULTS = {
    "busy for good": ([BUSY] * 9, 3, "503"),
    "busy for an hour": ([error(503, "Busy", ("Retry-After", "3600"))], 1, "3600 s"),
    "times out on any batch": ([TIMED_OUT] * 9, 3, "Operation timed out"),
    "refuses the query": ([error(400, "Invalid SPARQL query")], 1, "Invalid SPARQL query"),
    "fails in a later batch": ([TIMED_OUT, None, error(500, "No memory")], 3, "No memory"),
    "error within the body": ([lambda right: replace(right, body=right.body[:200] + LATE_ERROR)], 1, "out of memory"),
    "error after the body": ([lambda right: replace(right, body=right.body + LATE_ERROR)], 1, "out of memory"),
    "robot check": ([Reply(body=b"<!doctype html><html><title>Are you a bot?</title></html>")], 1, "web page"),
    "empty body": ([Reply()], 1, "no readable"),
    "connection breaks": ([lambda right: replace(right, withheld=10)], 1, "broke off"),
    "row limit": ([lambda right: replace(right, headers=(("X-SPARQL-MaxRows", "1"),))] * 9, 3, "cut its answer"),
}


@pytest.mark.parametrize(("faults", "requests", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_gives_no_rows_and_an_error_that_names_the_endpoint(program, dblp, faults, requests, message):
    dblp.faults = list(faults)
    failed = program.run("query", join(), status=1)
    assert failed.stdout == ""
    assert DBLP in failed.stderr and message in failed.stderr
    assert len(dblp.log) == requests


def test_a_stalled_endpoint_is_given_up_at_the_querys_deadline(program, dblp):
    dblp.faults = [STALL]
    failed = program.run("query", join(), "--timeout", 4, status=1)
    assert DBLP in failed.stderr and "did not answer in time" in failed.stderr


def test_the_server_answers_a_fault_with_502_and_goes_on(program, dblp):
    dblp.faults = [error(500, "No memory")]
    with program.serve() as server:
        response = server.post("/sparql", data={"query": join(), "format": "csv"})
        assert response.status_code == 502 and DBLP in response.text
        assert len(server.rows(join())) == 4


@pytest.mark.parametrize("is_compressed", [False, True])
def test_a_reply_is_capped_after_decompression(program, dblp, is_compressed):
    def padded(right):
        body = right.body + b" " * (2 << 20)
        return (
            Reply(body=gzip.compress(body), headers=(("Content-Encoding", "gzip"),))
            if is_compressed
            else Reply(body=body)
        )

    dblp.faults = [padded, padded]
    assert len(program.rows(join(), "--max-reply-size", 3)) == 4
    assert "--max-reply-size" in program.run("query", join(), "--max-reply-size", 1, status=1).stderr


def test_an_invalid_row_is_reported_and_the_rest_kept(program, dblp):
    dblp.faults = [lambda right: replace(right, body=right.body.replace(b"/r2", b"/r 2"))] * 2
    done = program.run("query", join())
    assert len(done.stdout.splitlines()) == 1 + 3 and done.stderr.count("/r 2") >= 1 and done.stderr.count("\n") == 1
    with program.serve() as server:
        assert "left out" in server.post("/sparql", data={"query": join()}).headers["Offprint-Hint"]


def test_members_after_the_bindings_are_passed_over(program, dblp):
    dblp.faults = [lambda right: replace(right, body=right.body.replace(b']}, "meta"', b'], "ordered": true}, "x"'))]
    assert len(program.rows(join())) == 4


def test_xml_results_are_read(program, dblp):
    row = (
        f"<binding name='doi'><uri>{doi_iri(DOIS[0])}</uri></binding><binding name='record'><uri>urn:r</uri></binding>"
    )
    body = f"""<sparql xmlns="http://www.w3.org/2005/sparql-results#"><head><variable name="record"/>
        <variable name="doi"/></head><results><result>{row}</result></results></sparql>"""
    dblp.faults = [Reply(body=body.encode(), headers=(("Content-Type", "application/sparql-results+xml"),))]
    assert program.rows(join()) == [{"work": "https://doi.org/10.5555/w0", "record": "urn:r"}]


@pytest.mark.parametrize(
    "faults", [[error(500, "No memory")], [TIMED_OUT, None, error(500, "No memory")]], ids=["at once", "halfway"]
)
def test_silent_keeps_our_rows_unextended_and_says_so(program, dblp, faults):
    dblp.faults = list(faults)
    done = program.run("query", join(f"SILENT <{DBLP}>"), "--format", "json")
    assert [list(row) for row in json.loads(done.stdout)["results"]["bindings"]] == [["work"]] * 4
    assert "SILENT" in done.stderr and DBLP in done.stderr


def test_the_server_logs_a_silent_failure(program, dblp):
    dblp.faults = [error(500, "No memory")]
    with program.serve() as server:
        assert len(server.rows(join(f"SILENT <{DBLP}>"))) == 4
        server.get("/health")
        assert "SILENT" in server.log and "No memory" in server.log


@pytest.mark.parametrize("way", ["directly", "by a variable", "by redirect"])
def test_an_endpoint_is_called_only_once_it_is_allowed(program, dblp, other, way):
    dblp.faults = [redirect(other.url)] * 2
    query = {
        "directly": join(f"<{other.url}>"),
        "by a variable": join("?at") + f" VALUES ?at {{ <{other.url}> }}",
        "by redirect": join(),
    }[way]
    assert f"--service {other.url}" in program.run("query", query, status=1).stderr
    assert other.log == []
    assert len(program.rows(query, "--service", other.url)) == 4


def test_silent_does_not_lift_the_allow_list(program, other):
    assert f"--service {other.url}" in program.run("query", join(f"SILENT <{other.url}>")).stderr
    assert other.log == []


def test_a_loop_of_redirects_ends(program, dblp):
    dblp.faults = [redirect(dblp.url)] * 9
    assert DBLP in program.run("query", join(), status=1).stderr
    assert len(dblp.log) == 4


def test_a_mirror_gets_the_requests_for_its_iri(program, dblp, other):
    assert len(program.rows(join(), "--service", f"{DBLP}={other.url}")) == 4
    assert (len(dblp.log), len(other.log)) == (0, 1)


def test_one_server_makes_two_requests_at_once_at_most(program, dblp):
    dblp.faults = [lambda right: replace(right, delay=0.3)] * 6
    with program.serve() as server, ThreadPoolExecutor(6) as clients:
        assert [len(rows) for rows in clients.map(server.rows, [join()] * 6)] == [4] * 6
    assert dblp.most_at_once <= 2
