"""`fetch` towards services that limit, fail and redirect, and when it is stopped."""

import fcntl
import itertools
import re
import signal
import threading

import pytest
from support.fetching import ORCID, ROR, WITH_KEY, Fetching, by, doi, in_crossref, in_datacite, in_openalex
from support.registries import KEY, OpenAlex, Registries
from support.serving import wait_until
from support.stand_in import Reply

MANY = [doi(number) for number in range(500)]
CROSSREF = ("--from", "crossref")
OPENALEX = ("--from", "openalex")


def in_turn(*replies):
    """A fault that gives these replies to the next requests."""
    waiting = list(replies)
    return lambda _: waiting.pop(0) if waiting else None


def after(count, fault):
    """A fault that lets `count` requests pass first."""
    seen = itertools.count()
    return lambda request: fault(request) if next(seen) >= count else None


def answered(service):
    return [request.target for request in service.log if request.status == 200]


@pytest.fixture
def stocked(registries):
    registries.crossref.add(*map(in_crossref, range(500)))
    registries.openalex.add(*(in_openalex(number, ror=ROR) for number in range(500)))
    return registries


@pytest.fixture
def stall():
    """A fault that answers only when the test ends."""
    release = threading.Event()
    yield lambda _: release.wait(60) and Reply(503)
    release.set()


@pytest.mark.parametrize("mailto", [None, "ann+test@example.org"])
def test_no_limit_of_the_real_crossref_is_passed(offprint, mailto):
    with Registries(crossref_rate=None) as registries:
        registries.crossref.add(*map(in_crossref, range(186 if mailto else 86)))
        environment = {"OFFPRINT_MAILTO": mailto} if mailto else {}
        Fetching(offprint, registries).fetch(*MANY[: 200 if mailto else 100], *CROSSREF, env=environment, status=3)
    assert registries.crossref.statuses() == {200, 404}
    for request in registries.crossref.log:
        assert request.parameters.get("mailto") == mailto
        assert request.headers["User-Agent"].startswith("offprint/")


def test_the_stated_concurrency_is_kept(fetching, stocked):
    headers = stocked.crossref.headers
    stocked.crossref.headers = lambda request: headers(request) | {"x-concurrency-limit": 2}
    stocked.crossref.fault = lambda _: threading.Event().wait(0.1) or None
    fetching.fetch(*MANY, *CROSSREF)
    assert stocked.crossref.most_at_once == 2


def test_retry_after_holds_every_request(fetching, stocked):
    stocked.crossref.fault = in_turn(Reply(429, headers={"retry-after": 2}))
    fetching.fetch(*MANY, *CROSSREF)
    refused, *later = stocked.crossref.log
    assert len(later) == 10 and all(request.arrived - refused.arrived >= 2 for request in later)


@pytest.mark.parametrize("fault", [Reply(429), Reply(500), Reply(504), Reply(body=b'{"message":', withheld=9)])
def test_a_passing_fault_is_outlasted(fetching, stocked, fault):
    stocked.crossref.fault = in_turn(fault)
    fetching.fetch(doi(1), *CROSSREF)
    assert fetching.dois() == {doi(1)}


LASTING = {
    "busy": ("crossref", Reply(503, headers={"retry-after": 0}), 5, "503"),
    "impatient for an hour": ("crossref", Reply(408, headers={"retry-after": 3600}), 1, "wait of 60 minutes"),
    "busy for an hour": ("crossref", Reply(503, headers={"retry-after": 3600}), 1, "wait of 60 minutes"),
    "blocked": ("crossref", Reply(403, b"Blocked"), 1, "Blocked"),
    "failing": ("crossref", Reply(500), 6, "500"),
    "login page": ("crossref", Reply(body=b"<html>Sign in</html>"), 2, "web page"),
    "redirect loop": ("crossref", Reply(302, headers={"location": "/works"}), 12, "circle"),
    "paid plan": ("openalex", OpenAlex.error(429, "Plan upgrade required", "Paid"), 1, "Plan upgrade required"),
}


@pytest.mark.parametrize(("name", "fault", "requests", "message"), LASTING.values(), ids=LASTING)
def test_a_lasting_fault_is_named_and_is_no_unknown_doi(fetching, stocked, name, fault, requests, message):
    stocked.all[name].fault = lambda _: fault
    failed = fetching.fetch(doi(1), "--from", name, status=1)
    assert message in failed.stderr and failed.stdout == ""
    assert len(stocked.all[name].log) == requests
    assert fetching.listed()[doi(1)]["state"] == "unfinished"


def test_a_service_that_refuses_everything_is_soon_left_alone(fetching, stocked):
    stocked.crossref.fault = lambda _: Reply(400)
    fetching.fetch(*MANY, status=1)
    assert len(stocked.crossref.log) < 100
    assert len(fetching.dois()) == 500


def test_dois_that_are_always_refused_cost_no_others(fetching, stocked):
    refused = [doi(number) for number in (17, 18, 19)]
    stocked.crossref.fault = lambda request: Reply(400) if re.search(r"w1[789]\b", request.target) else None
    for targets in (MANY[:60], []):
        failed = fetching.fetch(*targets, "--from", "crossref", status=1)
        assert sorted(re.findall(r"error: asked about (\S+),", failed.stderr)) == refused
    assert len(fetching.dois()) == 57


def test_one_doi_that_is_refused_costs_no_other(fetching, stocked):
    stocked.crossref.fault = lambda request: Reply(400) if doi(77) in request.target else None
    assert f"asked about {doi(77)}" in fetching.fetch(*MANY, *CROSSREF, status=1).stderr
    assert fetching.dois() == set(MANY) - {doi(77)}
    stocked.crossref.fault = None
    stocked.clear_logs()
    fetching.fetch(*MANY, *CROSSREF)
    assert len(stocked.crossref.log) == 1 and fetching.dois() == set(MANY)


def test_a_shorter_request_line_halves_the_batches(fetching, stocked):
    stocked.crossref.fault = lambda request: Reply(414) if request.line_bytes > 600 else None
    fetching.fetch(*MANY, *CROSSREF)
    assert fetching.dois() == set(MANY)


def test_a_page_too_large_is_halved_and_a_lost_cursor_starts_again(fetching, registries):
    crossref = registries.crossref
    crossref.add(*(in_crossref(number, author=by(orcid=ORCID)) for number in range(600)))
    crossref.most_rows = 300
    crossref.fault = after(3, in_turn(crossref.refusal(404, "cursor-invalid", "", "").reply))
    fetching.fetch(ORCID, *CROSSREF)
    assert [request.parameters["rows"] for request in crossref.log] == ["1000", "500"] + ["250"] * 5
    assert len(fetching.dois()) == 600


def test_a_list_that_ends_early_or_never_is_not_called_whole(fetching, stocked):
    stocked.openalex.fault = after(2, in_turn(Reply(body=b'{"meta":{"count":500,"next_cursor":null},"results":[]}')))
    assert "200 of its 500 works" in fetching.fetch(ROR, *OPENALEX, status=3).stderr
    stocked.datacite.add(*(in_datacite(number, orcid=ORCID) for number in range(1000, 2001)))
    stocked.datacite.forgets_cursors = True
    assert "goes in a circle" in fetching.fetch(ORCID, "--from", "datacite", status=1).stderr


@pytest.mark.parametrize("is_announced", [True, False])
def test_a_spent_budget_keeps_what_came_and_the_next_day_goes_on(fetching, stocked, is_announced):
    stocked.openalex.budget, stocked.openalex.announces_budget = 3, is_announced
    stopped = fetching.fetch(ROR, status=1)
    assert "daily budget" in stopped.stderr and "12 hours" in stopped.stderr and "goes on from there" in stopped.stderr
    assert len(stocked.openalex.log) == (3 if is_announced else 4)
    assert len(fetching.dois()) == 300
    stocked.openalex.spent = 0
    fetching.fetch(ROR)
    assert len(fetching.dois()) == 500
    for service in (stocked.openalex, stocked.crossref):
        assert len(answered(service)) == len(set(answered(service)))


def test_a_lost_network_keeps_what_came(fetching, stocked):
    stocked.crossref.fault = after(4, lambda _: Reply(502, withheld=1))
    assert "broke off" in fetching.fetch(*MANY, status=1).stderr
    stocked.crossref.fault = None
    assert "300 new records" in fetching.fetch(*MANY).stderr
    assert (len(answered(stocked.crossref)), len(stocked.openalex.log)) == (10, 5)


@pytest.mark.parametrize("again", [(ROR,), ()], ids=["the same command", "bare"])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_goes_on_at_its_page(fetching, stocked, stall, stop, again):
    stocked.openalex.fault = after(3, stall)
    process = fetching.start(ROR, *OPENALEX)
    wait_until(lambda: len(stocked.openalex.log) == 4)
    assert fetching.listed()[ROR]["state"] == "unfinished"
    process.send_signal(stop)
    process.communicate()
    if stop == signal.SIGINT:
        assert process.returncode == 130 and len(fetching.dois()) == 300
    stocked.openalex.fault = None
    fetching.fetch(*again, *OPENALEX)
    assert len(fetching.dois()) == 500
    assert len(answered(stocked.openalex)) == len(set(answered(stocked.openalex))) == 6


def test_missing_references_go_on_with_the_same_works(fetching, stocked):
    fetching.load(in_crossref(900, reference=[{"DOI": cited} for cited in MANY]))
    stocked.crossref.fault = after(2, lambda _: Reply(403))
    fetching.fetch("missing-references", "--limit", 200, *CROSSREF, status=1)
    stocked.crossref.fault = None
    fetching.fetch("missing-references", "--limit", 200, *CROSSREF)
    assert len(fetching.dois()) == 201


def test_downloading_leaves_the_store_to_others(fetching, stocked):
    release = threading.Event()
    stocked.crossref.fault = after(2, lambda _: release.wait(60) and None)
    with fetching.serve() as server:
        first = fetching.start(*MANY, *CROSSREF)
        wait_until(lambda: len(stocked.crossref.log) > 2)
        with open(fetching.store / "writer.lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        fetching.load(in_crossref(900))
        second = fetching.start(doi(1), *OPENALEX)
        assert "Waiting for another fetch" in second.stderr.readline()
        release.set()
        assert "500 new works" in first.communicate()[1] and "1 new record" in second.communicate()[1]
        assert server.rows("SELECT (COUNT(*) AS ?works) { ?work a dblp:Publication }") == [{"works": 501}]


def assert_secret(key, program, *runs):
    assert all(key not in run.stdout + run.stderr for run in runs)
    assert all(key.encode() not in path.read_bytes() for path in program.store.rglob("*") if path.is_file())


def test_the_key_goes_to_openalex_alone_and_only_in_a_header(fetching, stocked):
    assert_secret(KEY, fetching, fetching.fetch(ROR, doi(900), status=3), fetching.fetch("--list"))
    for name, service in stocked.all.items():
        assert {KEY in str(request.headers) for request in service.log} == {name == "openalex"}
        assert all(KEY not in request.target for request in service.log)


def test_the_key_does_not_follow_a_redirect_to_another_host(fetching, stocked):
    with OpenAlex([in_openalex(1)]) as other:
        stocked.openalex.fault = lambda request: Reply(307, headers={"location": other.url + request.target})
        fetching.fetch(doi(1), *OPENALEX)
        [request] = other.log
        assert KEY not in request.target + str(request.headers)
        stocked.openalex.fault = lambda _: Reply(307, headers={"location": f"{other.url}/works?api_key={KEY}"})
        assert_secret(KEY, fetching, fetching.fetch(doi(1), *OPENALEX, status=1))
        assert len(other.log) == 1


def test_a_key_that_is_refused_or_mistyped_is_not_repeated(fetching, stocked):
    stocked.openalex.fault = lambda request: OpenAlex.error(401, "No", f"{request.headers['Authorization']} is unknown")
    refused = fetching.fetch(doi(1), status=1, env=WITH_KEY)
    assert "does not take the key" in refused.stderr and fetching.dois() == {doi(1)}
    assert_secret(KEY, fetching, refused, fetching.fetch(doi(1), status=2, env={"OPENALEX_API_KEY": f"{KEY}\nx"}))
