"""`offprint enrich`: dblp's records for the works that we hold."""

import re
import signal
import subprocess
import threading
from dataclasses import replace

import pytest
from support.mock_dblp import MockDblp, Reply, crossref, error, person, publication
from support.program import DBLP

ORCID = "0000-0002-1825-0097"
ANN, BO = ("1/ann", "Ann Test 0001"), ("1/bo", "Bo Test")
WORK, PID = "<https://doi.org/10.5555/paper>", "https://dblp.org/pid/"


@pytest.fixture
def dblp(offprint):
    paper = publication("conf/old/Test20", "A Title", 2020, ["10.5555/reprint", "10.5555/paper"], [BO, ANN])
    with MockDblp(person(*ANN), person(*BO), paper.replace("streams/conf/old", "streams/conf/new")) as endpoint:
        offprint.dblp_url = endpoint.url
        yield endpoint


@pytest.fixture
def held(offprint, dblp):
    offprint.load(
        crossref("10.5555/paper", authors=["Bo Test", ("Ann Test", ORCID)]),
        crossref("10.5555/unknown", authors=[("Ann Test", ORCID)]),
        {"id": "https://openalex.org/W1", "title": "No DOI", "publication_year": 2014, "authorships": []},
    )
    return offprint


def asked(dblp):
    dois = {doi for request in dblp.log for doi in re.findall(r"doi\.org/([^>]*)>", request.query)}
    dblp.log.clear()
    return {doi.lower() for doi in dois}


def graph(program):
    return sorted(program.run("dump").stdout.splitlines())


def test_an_invalid_iri_costs_its_row_and_not_the_run(held, dblp):
    dblp.faults = [lambda right: replace(right, body=right.body.replace(b"bibtex#Inp", b"bibtex# Inp"))]
    assert "left out" in held.run("enrich").stderr
    assert len(held.rows(f"SELECT * {{ {WORK} dblp:authoredBy ?who FILTER CONTAINS(STR(?who), '/pid/') }}")) == 2


def test_pids_streams_and_keys_arrive(held):
    held.run("enrich")
    signers = f"""SELECT ?who {{ {WORK} dblp:hasSignature [ dblp:signatureOrdinal ?n ; dblp:signatureCreator ?who ] }}
        ORDER BY ?n"""
    assert held.rows(signers) == [{"who": PID + "1/bo"}, {"who": PID + "1/ann"}]
    assert held.rows(f"SELECT * {{ {WORK} dblp:publishedInStream ?stream . ?stream dblp:primaryStreamTitle ?t }}") == [
        {"stream": "https://dblp.org/streams/conf/new", "t": "TEST in full"}
    ]
    assert "https://dblp.org/rec/conf/old/Test20" in held.values(f"SELECT ?same {{ {WORK} owl:sameAs ?same }}")
    assert held.values(f"SELECT ?source {{ {WORK} prov:wasDerivedFrom/op:source ?source }}") == ["crossref", "dblp"]
    assert held.values("SELECT (COUNT(*) AS ?works) { ?work a dblp:Publication }") == [3]


def test_a_pid_reaches_other_works_through_the_orcid(held):
    held.run("enrich")
    assert held.values("SELECT ?who { <https://doi.org/10.5555/unknown> dblp:authoredBy ?who }") == [PID + "1/ann"]


def test_it_reports_what_dblp_did_not_know(held, tmp_path):
    done = held.run("enrich")
    assert done.stdout == "10.5555/unknown\n"
    assert "it knew 1, and did not know 1" in done.stderr and "1 work without a DOI" in done.stderr
    assert held.run("enrich", "--again", "--report", tmp_path / "unknown.txt").stdout == ""
    assert (tmp_path / "unknown.txt").read_text() == "10.5555/unknown\n"


def test_a_second_run_asks_only_about_new_works(held, dblp):
    held.run("enrich")
    assert asked(dblp) == {"10.5555/paper", "10.5555/unknown"}
    held.load(crossref("10.5555/new"))
    assert "Passed over 2 DOIs" in held.run("enrich").stderr
    assert asked(dblp) == {"10.5555/new"}


def test_again_takes_dblps_changes_and_nothing_else(held, dblp):
    held.run("enrich")
    first = graph(held)
    held.run("enrich", "--again")
    assert graph(held) == first
    dblp.add(publication("journals/t/Late", "Indexed Since", 2021, ["10.5555/unknown"], [ANN]))
    assert held.run("enrich", "--again").stdout == ""
    assert held.values("SELECT ?year { <https://doi.org/10.5555/unknown> op:year ?year }") == [2021]


def test_answers_are_records_that_outlive_a_rebuild(held):
    held.run("enrich")
    enriched = graph(held)
    held.run("rebuild")
    assert graph(held) == enriched
    assert any(PID in line for line in enriched)


def test_a_doi_with_reserved_characters_is_found(offprint, dblp):
    doi = "10.5555/(x)1:2<3::a>4;2-#"
    dblp.add(publication("journals/t/Odd", "Odd", 1999, [doi]))
    offprint.load(crossref(doi))
    assert offprint.run("enrich").stdout == ""
    assert offprint.rows("SELECT ?doi ?year { ?work op:doi ?doi ; op:year ?year }") == [{"doi": doi, "year": 1999}]


def test_it_can_ask_a_dump_in_a_named_graph(held, dblp, tmp_path):
    dblp.store.dump(tmp_path / "dump.nq")
    (tmp_path / "dump.nq").rename(tmp_path / "dump.nt")
    held.run("load", tmp_path / "dump.nt", "--graph", "urn:dblp")
    held.run("enrich", "--service", f"{DBLP}=graph:urn:dblp")
    assert held.values(f"SELECT ?who {{ {WORK} dblp:authoredBy ?who }}") == [PID + "1/ann", PID + "1/bo"]
    assert dblp.log == []


def hold_many(offprint, dblp, count):
    """Loads that many works, of which dblp knows every tenth, and gives their DOIs."""
    dois = [f"10.5555/w{n}" for n in range(count)]
    offprint.load(*map(crossref, dois))
    dblp.add(*(publication(f"conf/t/W{n}", "A Title", 2020, [dois[n]], [ANN]) for n in range(0, count, 10)))
    return set(dois)


def enriched_count(offprint):
    return len(offprint.values(f"SELECT ?work {{ ?work dblp:authoredBy <{PID}1/ann> }}"))


def test_a_failed_run_keeps_its_answers_and_the_next_goes_on(offprint, dblp):
    dois = hold_many(offprint, dblp, 300)
    dblp.faults = [None, error(500, "No memory")]
    failed = offprint.run("enrich", status=1)
    assert DBLP in failed.stderr and "200 DOIs are kept" in failed.stderr
    dblp.log.pop()
    answered = asked(dblp)
    resumed = offprint.run("enrich")
    assert asked(dblp) == dois - answered
    assert enriched_count(offprint) == 30
    assert len((failed.stdout + resumed.stdout).split()) == 270, "each unknown DOI is reported by one of the runs"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["interrupted", "killed"])
def test_a_stopped_run_is_resumed(offprint, dblp, stop):
    dois, stalled = hold_many(offprint, dblp, 2100), threading.Event()

    def stall(_):
        stalled.set()
        return Reply(delay=120)

    dblp.faults = [None] * 10 + [stall]
    with subprocess.Popen(offprint.command("enrich"), env=offprint.environment(), stdout=subprocess.DEVNULL) as process:
        stalled.wait(120)
        process.send_signal(stop)
    dblp.log.pop()
    answered = asked(dblp)
    assert len(answered) == 2000
    offprint.run("enrich")
    assert asked(dblp) == dois - answered
    assert enriched_count(offprint) == 210
