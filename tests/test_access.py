"""Who may read and write, and what a request can make the server reach."""

import json

import pytest
import requests
from support.serving import LOOK_UP, WRITABLE, WRITER, ask, loopback, update

FRIEND, STRANGER = "https://friend.example", "https://stranger.example"
ALLOW_ORIGIN = "Access-Control-Allow-Origin"
PREFLIGHT = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"}
DOCUMENT = "<urn:s> <urn:loaded> 1 ."
WRITES = [
    ("POST", "/sparql", "application/x-www-form-urlencoded", "update=DROP+ALL"),
    ("POST", "/sparql", "application/sparql-update", "DROP ALL"),
    ("PUT", "/store?default", "text/turtle", DOCUMENT),
    ("POST", "/store?default", "text/turtle", DOCUMENT),
    ("DELETE", "/store?default", None, None),
]


@pytest.fixture(scope="module")
def peer():
    """Has a document and an endpoint at every path. Only those under /listed are allowed."""

    def answer(path, body):
        if not body:
            return 200, "text/turtle", DOCUMENT.encode()
        results = {"head": {"vars": ["o"]}, "results": {"bindings": [{"o": {"type": "literal", "value": "far"}}]}}
        return 200, "application/sparql-results+json", json.dumps(results).encode()

    with loopback(answer) as running:
        yield running


@pytest.fixture(scope="module")
def public(samples):
    with samples.serve() as running:
        yield running


@pytest.fixture(scope="module")
def writable(new_offprint, peer):
    with new_offprint().serve("--cors", FRIEND, "--service", f"{peer.url}/listed", env=WRITABLE) as running:
        yield running


def refusals(server, headers):
    """Tries every kind of write, and checks that none was made."""
    before = server.get("/health").json()
    responses = [
        requests.request(method, server.url + path, data=body, headers={"Content-Type": media_type, **headers})
        for method, path, media_type, body in WRITES
    ]
    assert server.get("/health").json() == before
    return responses


@pytest.mark.parametrize("environment", [{}, {"OFFPRINT_WRITE_TOKEN": ""}])
def test_without_a_token_the_server_is_read_only(offprint, environment):
    with offprint.serve(env=environment) as server:
        for response in refusals(server, WRITER) + refusals(server, {"Authorization": "Bearer"}):
            assert response.status_code == 403 and "OFFPRINT_WRITE_TOKEN" in response.text


@pytest.mark.parametrize("sent", [None, "Bearer", "Bearer test-toke", "Bearer test-token2", "Basic test-token"])
def test_a_write_needs_the_token(writable, sent):
    for response in refusals(writable, {"Authorization": sent}):
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert "test-token" not in writable.log


@pytest.mark.parametrize("origin", [STRANGER, "null", f"{FRIEND}.stranger.example"])
def test_a_page_of_another_origin_may_not_write_even_with_the_token(writable, origin):
    for response in refusals(writable, WRITER | {"Origin": origin}):
        assert response.status_code == 403 and "--cors" in response.text


def test_the_servers_own_pages_and_a_named_origin_may_write(writable):
    for origin in (writable.url, FRIEND):
        assert update(writable, "CLEAR ALL", WRITER | {"Origin": origin}).status_code == 204


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:7878", 200), ("stranger.example", 403), ("localhost.stranger.example", 403)],
)
def test_on_loopback_only_loopback_names_are_answered(public, host, status):
    assert ask(public, LOOK_UP, headers={"Host": host}).status_code == status


def test_there_is_no_cors_unless_it_is_asked_for(public):
    preflight = requests.options(f"{public.url}/sparql", headers={"Origin": FRIEND, **PREFLIGHT})
    assert ALLOW_ORIGIN not in preflight.headers
    assert ALLOW_ORIGIN not in ask(public, LOOK_UP, headers={"Origin": FRIEND}).headers


def test_cors_admits_only_the_named_origin(writable):
    assert ask(writable, "ASK {}", headers={"Origin": FRIEND}).headers[ALLOW_ORIGIN] == FRIEND
    assert ALLOW_ORIGIN not in ask(writable, "ASK {}", headers={"Origin": STRANGER}).headers


def test_cors_for_all_covers_preflights_and_errors_but_no_writes(offprint):
    with offprint.serve("--cors", "*", env=WRITABLE) as server:
        preflight = requests.options(f"{server.url}/sparql", headers={"Origin": STRANGER, **PREFLIGHT})
        assert preflight.ok and preflight.headers[ALLOW_ORIGIN] == "*"
        assert "content-type" in preflight.headers["Access-Control-Allow-Headers"]
        malformed = ask(server, "SELECT", headers={"Origin": STRANGER})
        assert (malformed.status_code, malformed.headers[ALLOW_ORIGIN]) == (400, "*")
        assert {response.status_code for response in refusals(server, WRITER | {"Origin": STRANGER})} == {403}


def test_load_and_service_reach_a_listed_address(writable, peer):
    assert update(writable, f"LOAD <{peer.url}/listed> INTO GRAPH <urn:listed>").status_code == 204
    assert writable.rows("SELECT ?o { GRAPH <urn:listed> { ?s ?p ?o } }") == [{"o": 1}]
    assert writable.rows(f"SELECT ?o {{ SERVICE <{peer.url}/listed> {{ ?s ?p ?o }} }}") == [{"o": "far"}]


@pytest.mark.parametrize("place", ["file", "/unlisted", "/listed/more", "/listed?more"])
def test_nothing_reaches_a_file_or_an_unlisted_address(writable, peer, tmp_path, place):
    (tmp_path / "data.ttl").write_text(DOCUMENT)
    iri = (tmp_path / "data.ttl").as_uri() if place == "file" else peer.url + place
    peer.paths.clear()
    for response in (
        update(writable, f"LOAD <{iri}>"),
        update(writable, f"INSERT {{ <urn:s> <urn:loaded> ?o }} WHERE {{ SERVICE <{iri}> {{ ?s ?p ?o }} }}"),
        ask(writable, f"SELECT * {{ SERVICE <{iri}> {{ ?s ?p ?o }} }}"),
        ask(writable, f"SELECT * {{ VALUES ?at {{ <{iri}> }} SERVICE ?at {{ ?s ?p ?o }} }}"),
    ):
        assert response.status_code == 403 and iri in response.text
    assert update(writable, f"LOAD SILENT <{iri}>").status_code == 204
    assert writable.rows(f"SELECT ?o {{ SERVICE SILENT <{iri}> {{ ?s ?p ?o }} }}") == [{}]
    assert writable.rows(f"SELECT * FROM <{iri}> {{ ?s ?p ?o }}") == []
    assert writable.rows("SELECT * { ?s <urn:loaded> ?o }") == []
    assert peer.paths == []


def test_a_json_ld_context_is_not_fetched(writable, peer):
    peer.paths.clear()
    document = json.dumps({"@context": f"{peer.url}/context", "@id": "urn:s", "name": "x"})
    response = writable.post("/store?default", data=document, headers=WRITER | {"Content-Type": "application/ld+json"})
    assert (response.status_code, peer.paths) == (400, [])
