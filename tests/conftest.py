import fcntl
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support import site_library
from support.browser import chromium, watched_page
from support.fetching import Fetching
from support.invented import crossref
from support.program import SAMPLES, Offprint
from support.registries import Registries


@pytest.fixture(scope="session")
def no_dblp():
    """The URL of a loopback server that stands where dblp would, and refuses every request."""

    class Refuse(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_error(410, "this test expects no request to dblp")

        do_GET = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Refuse) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/sparql"
        server.shutdown()


@pytest.fixture(scope="session")
def new_offprint(tmp_path_factory, no_dblp):
    """Makes programs that each have a store of their own."""
    return lambda: Offprint(tmp_path_factory.mktemp("offprint") / "store", no_dblp)


@pytest.fixture
def offprint(new_offprint):
    return new_offprint()


@pytest.fixture
def registries():
    """Empty stand-ins for Crossref, OpenAlex and DataCite."""
    with Registries() as stand_ins:
        yield stand_ins


@pytest.fixture
def fetching(offprint, registries):
    return Fetching(offprint, registries)


@pytest.fixture(scope="session")
def samples(new_offprint):
    """The five samples, loaded. Tests only read it."""
    program = new_offprint()
    program.run("load", SAMPLES)
    return program


@pytest.fixture(scope="session")
def two_works(new_offprint):
    """The second came by a refresh, and so lies in the index's patch. Tests only read it."""
    program = new_offprint()
    program.load(crossref("a"))
    program.load(crossref("b"))
    return program


@pytest.fixture(scope="session")
def site_store(new_offprint):
    """The records of support/site_library.py, with the set `lab` of Ann and Ida Test. Tests only read it."""
    program = new_offprint()
    program.load(*site_library.RECORDS)
    program.run("set", "lab", "0000-0002-1825-0097", "Ida Test")
    return program


@pytest.fixture(scope="module")
def site(site_store):
    with site_store.serve() as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, site):
    """Opens a page of `site`."""
    return lambda path, **options: watched_page(browser, site.url + path, **options)


@pytest.fixture(scope="session")
def data():
    """The folder of outside test data."""
    folder = os.environ.get("OFFPRINT_TEST_DATA")
    if not folder:
        pytest.skip("OFFPRINT_TEST_DATA is not set")
    assert Path(folder).is_dir(), f"OFFPRINT_TEST_DATA names {folder}, which is no folder"
    return Path(folder)


@pytest.fixture(scope="session")
def corpus(data, tmp_path_factory, no_dblp, worker_id):
    """The corpus's Crossref, OpenAlex and dblp search records with the samples, loaded once. Tests only read it.

    OFFPRINT_TEST_CORPUS may name a store that holds them already.
    """
    shared = tmp_path_factory.getbasetemp() if worker_id == "master" else tmp_path_factory.getbasetemp().parent
    program = Offprint(os.environ.get("OFFPRINT_TEST_CORPUS", shared / "corpus"), no_dblp)
    with open(shared / "corpus.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.store.exists():
            folders = [data / "corpus" / name for name in ("crossref", "openalex", "dblp/search-api")]
            program.run("load", *folders, SAMPLES)
    return program
