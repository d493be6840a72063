"""The Spark job, on two executor processes, against `offprint convert`."""

import filecmp
import gzip
import json
import os
import subprocess
import sys
from pathlib import Path
from string import Template
from typing import Any

import pytest

ROOT = Path(__file__).resolve().parents[1]
BINARY = os.environ.get("OFFPRINT_BIN", str(ROOT / "target/debug/offprint"))
DATA = os.environ.get("OFFPRINT_TEST_DATA")
BASE = "https://graph.example/id/"
DOI = "https://doi.org/10.5555/"
ORCID = "0000-0002-1825-0097"
PID = "https://dblp.org/pid/00/000"
ROR = "https://ror.org/046rm7j60"
SPARK_SETTINGS = {
    "spark.master": "local-cluster[2,1,1024]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
    "spark.task.maxFailures": "1",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
    "spark.cores.max": "2",
    # Short runs do not repay the optimising compiler.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1",
}
OVERLAPPING = [
    "openalex",
    "crossref/commonmeta",
    "dblp/search-api/edbt-2004.json.gz",
    "dblp/search-api/vldbj-2014.json.gz",
]
CORRECTIONS = f"""action,subject,object
same,A1,00/0002
different,A2,{ORCID}
author,10.5555/notice#1,00/0003
affiliation,Université de Test,{ROR}
same,10.5555/absent,10.5555/three
"""


def job(*arguments: object, master: str = SPARK_SETTINGS["spark.master"]) -> subprocess.CompletedProcess[str]:
    settings = " ".join(f"--conf {key}={value}" for key, value in (SPARK_SETTINGS | {"spark.master": master}).items())
    environment = os.environ | {
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_LOCAL_HOSTNAME": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_SUBMIT_ARGS": f"{settings} pyspark-shell",
    }
    command = [sys.executable, str(ROOT / "spark/convert.py"), *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


def offprint(*arguments: object, status: int = 0) -> str:
    done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout


def shell(script: str, *arguments: object) -> str:
    command = ["bash", "-o", "pipefail", "-c", script, "-", *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | {"LC_ALL": "C"}, text=True)


class Conversion:
    """The same input through Spark and through `offprint convert`, with the triples of each sorted in a file."""

    def __init__(self, folder: Path, *arguments: object) -> None:
        self.folder, self.output = folder, folder / "the output"
        self.got, self.expected, self.report = folder / "got.nt", folder / "expected.nt", folder / "report.jsonl"
        self.done = job(*arguments, "--output", self.output, "--offprint", BINARY, "--partitions", 3)
        assert self.done.returncode in (0, 3), self.done.stderr
        self.summary = json.loads((self.output / "summary.json").read_text())
        shell('gzip -dc "$1"/*.nt.gz | sort > "$2"', self.output / "triples", self.got)
        convert = [BINARY, "convert", *arguments, "--report", self.report]
        self.status = int(shell('"${@:2}" | sort -u > "$1"; echo $?', self.expected, *convert))

    def check_triples(self) -> None:
        difference = '{ diff "$1" "$2" || true; } | sed -n 1,40p'
        assert filecmp.cmp(self.expected, self.got, shallow=False), shell(difference, self.expected, self.got)
        assert self.summary["triples"] == int(shell('wc -l < "$1"', self.expected)) > 0
        assert self.done.returncode == self.status

    def check_load(self) -> None:
        store = ["--store", self.folder / "store"]
        offprint("load", *store, self.output / "triples")
        assert int(shell('"$@" | wc -l', BINARY, "dump", *store, "--format", "nt")) == self.summary["triples"]


def crossref(suffix: str, month: int = 1, /, **members: Any) -> dict[str, Any]:
    return {
        "DOI": f"10.5555/{suffix}",
        "type": "journal-article",
        "title": [f"Title\t{suffix} \u2028 of month {month} \U0001f600"],
        "author": [{"given": "Zoë", "family": "Test", "affiliation": [{"name": "Université de Test"}]}],
        "funder": [{"name": "Test Fund", "DOI": "10.13039/5555"}],
        "indexed": {"date-time": f"2024-{month:02}-01T00:00:00Z"},
    } | members


def openalex(number: int, suffix: str, author: str, orcid: str | None, cites: int) -> dict[str, Any]:
    # Under one name, `link` would join those whom a correction keeps apart to third people.
    name = "Ines Apart" if author == "A2" else "Ann Test"
    person = {"id": f"https://openalex.org/{author}", "display_name": name, "orcid": orcid}
    return {
        "id": f"https://openalex.org/W{number}",
        "doi": DOI + suffix,
        "title": f"Title {suffix}",
        "type": "article",
        "publication_year": 2020,
        "authorships": [{"author": person}],
        "referenced_works": [f"https://openalex.org/W{cites}"],
    }


def invented_input(folder: Path) -> Path:
    """Records that bear on each other, each in a file of its own, so that they start in different partitions."""
    dblp = {"key": "journals/test/T20", "doi": "10.5555/one", "title": "Title one.", "type": "Journal Articles"}
    parent = {"type": "Parent", "id": "https://ror.org/00pjdza24", "label": "Test System"}
    placed: dict[str, Any] = {"title": "Sparse tests of sets", "container-title": "J. Tests", "volume": "3"}
    placed |= {"page": "41-49", "issued": {"date-parts": [[2020]]}}
    records = [
        crossref("retracted", 1),
        crossref("retracted", 2),
        crossref("notice", **{"update-to": [{"type": "retraction", "DOI": "10.5555/retracted"}]}),
        crossref("other-notice", **{"update-to": [{"type": "retraction", "DOI": "10.5555/absent"}]}),
        openalex(1, "one", "A1", ORCID, cites=2),
        openalex(2, "two", "A1", None, cites=1),
        openalex(3, "three", "A2", ORCID, cites=9),
        openalex(4, "four", "A2", None, cites=3),
        {"info": dblp | {"year": "2020", "authors": {"author": [{"@pid": "00/0001", "text": "Ann Test"}]}}},
        crossref("prime", aliases=["10.5555/former"]),
        crossref("citing", reference=[{"key": "1", "unstructured": "See doi:10.5555/former."}]),
        {"id": "mine", "type": "article-journal", "title": "Mine", "PMID": "13", "keyword": "joined"},
        openalex(5, "deleted", "A3", None, cites=1),
        {"id": ROR, "name": "Test Tech", "external_ids": {"FundRef": {"all": ["5555"]}}, "relationships": [parent]},
        crossref("original", author=[{"given": "Zelda", "family": "Testwood"}], **placed),
        {"id": "copy", "type": "article-journal", "PMID": "9014", "author": [{"family": "Testwood"}]} | placed,
        crossref(
            "worded", reference=[{"unstructured": "Testwood Z, 2020, J TESTS, V3, P41"}, {"DOI": "10.5555/listed"}]
        ),
    ]
    folder.mkdir()
    (folder / "retractions.csv").write_text(
        "Record ID,OriginalPaperDOI,RetractionNature\n9001,10.5555/listed,Retraction\n"
    )
    (folder / "deleted.csv").write_text("work_id,deleted_date\nhttps://openalex.org/W5,2030-01-01\n")
    for number, record in enumerate(records):
        (folder / f"record {number}.json").write_text(json.dumps(record))
    (folder / "bad.json").write_text('{"DOI": "10.5555/cut", "title": [')
    (folder / "notes.ttl").write_text(
        f"<{DOI}one> a <https://dblp.org/rdf/schema#Publication> ; <urn:test:note> [ <urn:test:n> 01, 1.50, 'é'@FR ] ."
    )
    return folder


@pytest.fixture(scope="module")
def small(tmp_path_factory: pytest.TempPathFactory) -> Conversion:
    folder = tmp_path_factory.mktemp("small")
    formats = [path for path in (ROOT / "tests/formats").iterdir() if path.suffix != ".expected"]
    paths = [ROOT / "samples", *formats, invented_input(folder / "input")]
    if DATA:
        paths += [Path(DATA, "corpus", name) for name in OVERLAPPING]
    store = ["--store", folder / "linked"]
    (folder / "rows.csv").write_text(CORRECTIONS, "utf-8")
    offprint("load", *store, "--base-iri", BASE, *paths, status=3)
    offprint("correct", *store, folder / "rows.csv")
    offprint("link", *store)
    (folder / "rows.csv").write_text(offprint("link", *store, "--show"), "utf-8")
    return Conversion(folder, *paths, "--corrections", folder / "rows.csv", "--base-iri", BASE, "--omit", "abstracts")


def test_the_triples_are_those_of_convert_each_once(small: Conversion) -> None:
    small.check_triples()


@pytest.mark.parametrize(
    ("subject", "rest"),
    [
        pytest.param(f"<{DOI}retracted>", "of month 2", id="the newest version"),
        pytest.param(f"<{DOI}retracted>", 'retracted> "true"', id="a notice"),
        pytest.param(f"<{DOI}one>", f"cites> <{DOI}two>", id="a work's alias"),
        pytest.param(f"<{DOI}citing>", f"cites> <{DOI}prime>", id="a DOI's alias"),
        pytest.param(f"<{DOI}lens>", '"joined"', id="a PubMed id"),
        pytest.param(f"<{DOI}two>", f"authoredBy> <{PID}2>", id="same, of an alias"),
        pytest.param(f"<{DOI}four>", "authoredBy> <https://openalex.org/A2>", id="different"),
        pytest.param(f"<{DOI}notice>", f"authoredBy> <{PID}3>", id="author"),
        pytest.param(f"<{BASE}", f"<{ROR}>", id="affiliation"),
        pytest.param(f"<{DOI}three>", 'retracted> "true"', id="a notice about a merged work"),
        pytest.param(f"<{DOI}original>", 'pmid> "9014"', id="a linked duplicate"),
        pytest.param(f"<{DOI}worded>", f"cites> <{DOI}original>", id="a linked reference"),
        pytest.param(f"<{DOI}original>", f"funder> <{ROR}>", id="a funder's ROR id"),
        pytest.param("<https://ror.org/00pjdza24>", '"Test System"', id="an ancestor"),
        pytest.param(f"<{DOI}listed>", 'retracted> "true"', id="Retraction Watch"),
        pytest.param(f"<{DOI}one>", "<urn:test:note> _:", id="Turtle"),
    ],
)
def test_what_needs_a_shuffle_or_an_option_arrives(small: Conversion, subject: str, rest: str) -> None:
    with small.got.open(encoding="utf-8") as lines:
        assert any(line.startswith(subject) and rest in line for line in lines)


def test_a_deleted_record_is_left_out(small: Conversion) -> None:
    assert f"{DOI}deleted" not in small.got.read_text("utf-8")


def test_rejects_and_warnings_are_reported(small: Conversion) -> None:
    def entries(text: bytes) -> list[dict[str, Any]]:
        return sorted(map(json.loads, text.splitlines()), key=lambda entry: json.dumps(entry, sort_keys=True))

    got = entries(b"".join(gzip.decompress(part.read_bytes()) for part in (small.output / "report").iterdir()))
    rejected = [Path(entry["file"]).name for entry in got if entry["level"] == "reject"]
    assert "bad.json" in rejected
    assert got == entries(small.report.read_bytes())
    assert (small.summary["rejected"], small.summary["warnings"]) == (len(rejected), len(got) - len(rejected))
    assert small.done.returncode == 3
    assert sorted(path.name for path in small.output.iterdir()) == ["report", "summary.json", "triples"]


def test_the_shards_load_into_offprint(small: Conversion) -> None:
    small.check_load()


def test_a_failing_step_fails_the_job(tmp_path: Path) -> None:
    program = tmp_path / "fails after writing"
    program.write_text(f'#!/bin/sh\n"{BINARY}" "$@" && [ "$2" != read ]\n')
    program.chmod(0o755)
    done = job(ROOT / "samples", "--output", tmp_path / "out", "--installed", program, master="local[1]")
    assert done.returncode == 1
    assert "The step `read` failed" in done.stderr
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["{tmp}/absent.json"], 2, "no such file"),
        (["{tmp}"], 2, "lies within the input"),
        (["--output", "{tmp}"], 2, "not an empty folder"),
        (["--output", "{tmp}/out[1]"], 2, "choose another --output"),
        (["--partitions", "0"], 2, "at least 1"),
        (["--omit", "nonsense"], 2, "nonsense"),
        (["--corrections", "{tmp}/bad.csv"], 1, "bad.csv"),
    ],
)
def test_a_mistake_is_named_before_spark_starts(
    tmp_path: Path, arguments: list[str], status: int, message: str
) -> None:
    (tmp_path / "bad.csv").write_text("action,subject,object\nmerge,A1,A2\n")
    mistake = [word.format(tmp=tmp_path) for word in arguments]
    done = job("--offprint", BINARY, "--output", tmp_path / "out", ROOT / "samples", *mistake)
    assert done.returncode == status
    assert message in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bad.csv"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory: pytest.TempPathFactory) -> Conversion:
    if os.environ.get("OFFPRINT_SPARK_CORPUS") != "1":
        pytest.skip("OFFPRINT_SPARK_CORPUS is not 1")
    assert DATA, "OFFPRINT_SPARK_CORPUS needs OFFPRINT_TEST_DATA"
    folders = [Path(DATA, "corpus", name) for name in ("crossref", "openalex", "dblp/search-api")]
    return Conversion(tmp_path_factory.mktemp("corpus"), *folders)


def test_the_corpus_gives_the_triples_of_convert_each_once(corpus: Conversion) -> None:
    corpus.check_triples()
    assert corpus.summary["works"] == 32_924


def test_the_corpus_shards_load_into_offprint(corpus: Conversion) -> None:
    corpus.check_load()


def test_the_corpus_shards_load_into_virtuoso(corpus: Conversion, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.syspath_prepend(ROOT / "benches")
    from harness.client import HOST, Client
    from harness.program import free_port, run
    from harness.servers import GRAPH, Server, installed

    folder, sql_port, http_port = corpus.folder, free_port(), free_port()
    template, settings = Template((ROOT / "benches/harness/virtuoso.ini").read_text()), folder / "virtuoso.ini"
    settings.write_text(template.substitute(folder=folder, sql_port=sql_port, http_port=http_port, cores=2, timeout=0))
    client = Client(http_port, parameters={"default-graph-uri": GRAPH})
    with Server([installed("virtuoso-t"), "-f", "-c", settings], client, folder / "virtuoso.out", 0):
        load = f"ld_dir('{corpus.output / 'triples'}', '*.nt.gz', '{GRAPH}'); rdf_loader_run();"
        run([installed("isql-vt"), f"{HOST}:{sql_port}", "dba", "dba", f"exec={load}"])
        client.reconnect()
        assert client.rows("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }") == [[str(corpus.summary["triples"])]]
