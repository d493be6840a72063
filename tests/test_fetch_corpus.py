"""The stand-ins beside the services' recorded replies, and real records fetched through them."""

import base64
import gzip
import json
import random
from urllib.parse import urlsplit

import pytest
import requests
from support.fetching import WITH_KEY, Fetching
from support.registries import KEY, Registries
from support.serving import wait_until
from support.stand_in import Reply

POLITE = WITH_KEY | {"OFFPRINT_MAILTO": "ann@example.org"}


def lines(path):
    with gzip.open(path) as file:
        return [json.loads(line) for line in file]


def recorded(data, name):
    """The last reply of a recording."""
    reply = lines(data / "api" / f"{name}.jsonl.gz")[-1]
    return reply | {"body": base64.b64decode(reply["body"]) if reply["body"].startswith("eyJ") else reply["body"]}


def get(service, target):
    with requests.Session() as session:
        session.trust_env = False
        return session.get(service.url + target, timeout=60)


@pytest.mark.parametrize(
    "name",
    [
        "crossref-works-with-one-id",
        "crossref-works-bad-id-warn",
        "crossref-cursor-fails-cursor-value",
        "openalex-rate-limit-status-401",
    ],
)
def test_a_stand_in_answers_as_was_recorded(data, name):
    real = recorded(data, name)
    address = urlsplit(real["url"])
    with Registries(crossref_rate=None) as registries:
        registries.crossref.add(json.loads(recorded(data, "crossref-works-with-one-id")["body"])["message"])
        ours = get(registries.all[name.partition("-")[0]], f"{address.path}?{address.query}")
    assert ours.status_code == real["status"] and set(real["headers"]) <= set(ours.headers)
    assert ours.text == real["body"] or ours.json() == json.loads(real["body"])


def test_the_stand_ins_refuse_what_the_services_do():
    with Registries(crossref_rate=None) as registries:
        crossref, openalex = registries.crossref, registries.openalex
        assert get(crossref, "/works?filter=" + ",".join(["doi:10.5555/long-enough"] * 200)).status_code == 414
        assert 429 in {get(crossref, "/works").status_code for _ in range(20)}
        for target, status in [
            ("filter=doi:" + "|".join(["10.5555/a"] * 101), 400),
            ("filter=doi:10.5555/" + "a" * 8200, 400),
            ("filter=doi:10.5555/a,b", 400),
            ("filter=doi:10.5555/a&cursor=abcd", 401),
            (f"filter=from_updated_date:2026-01-01&api_key={KEY}", 429),
        ]:
            assert get(openalex, f"/works?{target}").status_code == status, target
        assert 429 in {get(openalex, "/works/W1").status_code for _ in range(200)}


def test_recorded_replies_are_read_as_they_came(data, fetching, registries):
    def replay(service, *names):
        bodies = [recorded(data, name)["body"] for name in names]
        service.fault = lambda _: Reply(body=body if isinstance(body := bodies.pop(0), bytes) else body.encode())

    replay(registries.openalex, "openalex-request-single-identifier")
    fetching.fetch("W2162348455", "--from", "openalex")
    replay(registries.datacite, "datacite-dc-dois")
    assert "5 of its" in fetching.fetch("0000-0002-1825-0097", "--from", "datacite", status=3).stderr
    replay(registries.crossref, "crossref-cursor", "crossref-cursor-fails-cursor-value")
    fetching.fetch("0000-0002-1825-0097", "--from", "crossref", status=1)
    first_page = json.loads(recorded(data, "crossref-cursor")["body"])["message"]
    assert registries.crossref.log[1].parameters["cursor"] == first_page["next-cursor"]
    expected = {item["DOI"] for item in first_page["items"]} | {"10.1038/35002501", "10.5281/zenodo.3596961"}
    assert expected <= fetching.dois() and len(fetching.dois()) == 20 + 5 + 1


@pytest.fixture(scope="module")
def wanted(data, new_offprint, tmp_path_factory):
    """Every record of one file of the corpus, a list of 5,000 of their DOIs, and the graph that loading those gives."""
    records = [line["message"] for line in lines(data / "corpus/crossref/cs-envelopes-2019.jsonl.gz")]
    chosen = random.Random(1).sample(records, 5000)
    listed = tmp_path_factory.mktemp("wanted") / "dois.txt"
    listed.write_text("\n".join(record["DOI"] for record in chosen))
    loaded = new_offprint()
    loaded.load(*chosen)
    return records, listed, loaded.run("dump").stdout


def test_5000_dois_take_few_requests_and_earn_no_429(wanted, offprint):
    records, listed, graph = wanted
    with Registries(crossref_rate=None) as registries:
        registries.crossref.add(*records)
        program = Fetching(offprint, registries)
        program.fetch(listed, env=POLITE)
    assert (program.graph() == graph) is True
    assert [len(service.log) for service in registries.all.values()] == [100, 50, 0]
    assert registries.crossref.statuses() == registries.openalex.statuses() == {200}


def test_killed_three_times_it_repeats_only_the_requests_under_way(wanted, offprint):
    records, listed, graph = wanted
    with Registries(crossref_rate=30) as registries:
        registries.crossref.add(*records)
        program, log = Fetching(offprint, registries), registries.crossref.log
        drafts = program.store / "generations"
        for has_come in (lambda: len(log) >= 15, lambda: len(log) >= 60, lambda: any(drafts.glob("*"))):
            process = program.start(listed, env=POLITE)
            wait_until(has_come)
            process.kill()
            process.communicate()
        program.fetch(listed, env=POLITE)
    assert (program.graph() == graph) is True
    assert len(log) <= 100 + 3 * 4 and len(registries.openalex.log) <= 50 + 3 * 4
    assert registries.crossref.statuses() == registries.openalex.statuses() == {200}
